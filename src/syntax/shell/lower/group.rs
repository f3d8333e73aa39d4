//! Groups: `{1d8, 1d6}kh1`, `{3d4+2d6}kh2` and `{X}`.

use super::Lowering;
use crate::error::Result;
use crate::ir::{Node, NodeId, Piece, Pool, PoolSource};
use crate::syntax::shell::token::Suffix;
use crate::syntax::shell::tree::{Id, Modifier, Syntax, Term};
use crate::value::{BinaryOp, UnaryOp};

impl Lowering<'_> {
    pub(super) fn group(&mut self, id: Id, entries: &[Id], modifiers: &[Modifier]) -> Result<NodeId> {
        if let &[only] = entries {
            if let Some(terms) = self.added_terms(only) {
                return self.merged(id, &terms, modifiers);
            }
            if modifiers.is_empty() {
                return self.single_entry(id, only);
            }
        }
        let lowered = entries.iter().map(|&entry| self.laid_out_if_shown(entry));
        let (totals, layouts): (Vec<_>, Vec<_>) = lowered.collect::<Result<Vec<_>>>()?.into_iter().unzip();
        let pool =
            self.modified(Pool::of(PoolSource::Totals(totals)), modifiers, Some(entries.len() as i64))?;
        let node = self.add(Node::Pool(pool), id);
        Ok(self.between("{", "}", |this| this.shown(node, |mark| Piece::Entries(mark, layouts))))
    }

    fn laid_out_if_shown(&mut self, entry: Id) -> Result<(NodeId, Vec<Piece>)> {
        match self.layout {
            Some(_) => self.laid_out(|this| this.expression(entry)),
            None => Ok((self.expression(entry)?, Vec::new())),
        }
    }

    fn single_entry(&mut self, id: Id, entry: Id) -> Result<NodeId> {
        match &self.tree[entry] {
            Syntax::Compare(dice, comparison, target)
                if self.formula.is_some() && matches!(self.tree[*dice], Syntax::Term(_)) =>
            {
                return self.counted(id, *dice, *comparison, *target);
            }
            // `{{X}}` is X, even where `{X}` would count dice.
            Syntax::Group(inner, modifiers) if inner.len() == 1 && modifiers.is_empty() => {
                return self.nested(entry, |this| this.total_of(id, inner[0]));
            }
            _ => {}
        }
        self.total_of(id, entry)
    }

    fn total_of(&mut self, id: Id, entry: Id) -> Result<NodeId> {
        if self.formula.is_some() && !self.has_dice(entry) {
            let node = self.value(entry)?;
            let total = self.add(Node::Unary(UnaryOp::Total, node), id);
            return Ok(self.shown_by_value(total));
        }
        let node = self.between("(", ")", |this| this.expression(entry))?;
        Ok(self.add(Node::Unary(UnaryOp::Total, node), id))
    }

    /// The terms of an entry that only adds dice.
    fn added_terms(&self, entry: Id) -> Option<Vec<Id>> {
        let terms = match &self.tree[entry] {
            Syntax::Chain(first, links) if links.iter().all(|&(operator, _)| operator == BinaryOp::Add) => {
                std::iter::once(*first).chain(links.iter().map(|&(_, term)| term)).collect()
            }
            _ => vec![entry],
        };
        let counts = |modifier: &Modifier| matches!(modifier.suffix, Suffix::Success(_) | Suffix::Failure(_));
        terms
            .iter()
            .all(|&id| self.term_within(id).is_some_and(|term| !term.modifiers.iter().any(counts)))
            .then_some(terms)
    }

    /// The dice term that `id` is, under any label or parentheses.
    fn term_within(&self, mut id: Id) -> Option<&Term> {
        loop {
            match &self.tree[id] {
                Syntax::Term(term) => return Some(term),
                Syntax::Labelled(inner, _) | Syntax::Parenthesized(inner) | Syntax::Shortcut(inner) => {
                    id = *inner
                }
                _ => return None,
            }
        }
    }

    fn merged(&mut self, id: Id, terms: &[Id], modifiers: &[Modifier]) -> Result<NodeId> {
        let size = terms.iter().try_fold(0i64, |size, &id| {
            let term = self.term_within(id).filter(|term| term.modifiers.is_empty())?;
            size.checked_add(term.count.map_or(Some(1), |count| self.written_integer(count))?)
        });
        let dice = Pool::of(PoolSource::Elements(self.gathered(|this| this.values(terms))?));
        let pool = self.modified(dice, modifiers, size)?;
        Ok(self.between("{", "}", |this| this.shown_dice(pool, id)))
    }
}
