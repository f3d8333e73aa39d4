//! `roll`, and what may end a roll: `adv`, `dis`, `crit` and a comment.

use super::Lowering;
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Audience, Node, NodeId, Piece, Pool, PoolSource, Written};
use crate::limits::Limits;
use crate::source::Span;
use crate::syntax::shell::token::{Spanned, Token};
use crate::syntax::shell::tree::{Boost, Id, Syntax};
use crate::value::End;

impl Lowering<'_> {
    /// `id` as `roll` prints it.
    pub(in crate::syntax::shell) fn rolled(&mut self, id: Id) -> Result<NodeId> {
        match &self.tree[id] {
            // A repeat prints the comment after each of its rolls, so none is added here.
            &Syntax::Roll(inner) if matches!(self.tree[inner], Syntax::Repeat(..)) => self.rolled(inner),
            Syntax::Repeat(..) => self.control(id),
            _ => self.commented(id, |this| this.uncommented_roll(id)),
        }
    }

    fn uncommented_roll(&mut self, id: Id) -> Result<NodeId> {
        if let Some(inner) = self.inline_roll(id) {
            return self.nested(id, |this| this.rolled(inner));
        }
        match &self.tree[id] {
            // `2#.attack` prints what two calls would.
            &Syntax::Rerun(call) if matches!(self.tree[call], Syntax::Call(..)) => {
                self.nested(id, |this| this.call_and_value(call, Audience::IfSilent))
            }
            &Syntax::Roll(inner) | &Syntax::Rerun(inner) => self.nested(id, |this| this.rolled(inner)),
            Syntax::Rolls(rolls) if let Some((edge, roll)) = self.edge_before_roll(rolls) => {
                self.boosted(id, &[edge], |this| this.rolled(roll))
            }
            Syntax::Rolls(rolls) => {
                self.refuse_spaced_modifier(rolls)?;
                self.refuse_edge_as_aside(rolls)?;
                let rolls = rolls.iter().map(|&roll| self.one_of_several(roll)).collect::<Result<_>>()?;
                Ok(self.add(Node::Pool(Pool::of(PoolSource::Totals(rolls))), id))
            }
            Syntax::Boosted(inner, boosts) => self.boosted(id, boosts, |this| this.rolled(*inner)),
            &Syntax::Conditioned(value, condition) => {
                self.conditioned(id, condition, |this| this.rolled(value))
            }
            Syntax::Equation(span) => {
                let equation = self.equation(*span)?;
                self.builder.note_written(equation, Written::InOtherNotation { holes: Vec::new() });
                Ok(equation)
            }
            &Syntax::Embedded(notation, span) => self.nested(id, |this| this.embedded(notation, span)),
            Syntax::Call(..) => self.call_and_value(id, Audience::UnlessPrinted),
            Syntax::Choice(_) => {
                let choice = self.control(id)?;
                Ok(self.print(choice, Audience::UnlessPrinted, vec![Piece::Result], id))
            }
            Syntax::For(_) | Syntax::Check(_) | Syntax::Run(_) => self.control(id),
            _ if self.is_only_text(id) => Err(self
                .blame(id, Error::new(Code::NotARoll, "a text is not a roll").with_help("leave out `roll`"))),
            _ if self.limits == Limits::Chat && !self.may_roll_dice(id) => {
                Err(self.blame(id, Error::new(Code::NotARoll, "under the chat limits a roll needs dice")))
            }
            _ => self.working(id),
        }
    }

    /// The `adv` and the `1d20+5` of `r adv 1d20+5`. Before other dice, `adv` is a roll of its own.
    pub(super) fn edge_before_roll(&self, rolls: &[Id]) -> Option<(Boost, Id)> {
        let &[edge, roll] = rolls else { return None };
        let [Spanned { token: Token::Edge(kept), .. }] = *self.parsed.tokens_in(self.span(edge)) else {
            return None;
        };
        self.has_d20(self.span(roll)).then_some((Boost::Edge(kept), roll))
    }

    fn has_d20(&self, span: Span) -> bool {
        let is_d20 = |pair: &[Spanned]| {
            matches!(pair[0].token, Token::Die | Token::Dice) && pair[1].token == Token::Integer(20)
        };
        self.parsed.tokens_in(span).windows(2).any(is_d20)
    }

    /// The X of `[[X]]`.
    pub(super) fn inline_roll(&self, id: Id) -> Option<Id> {
        let only = |id| match &self.tree[id] {
            Syntax::List(entries) if entries.len() == 1 => entries[0].single(),
            _ => None,
        };
        only(id).and_then(only)
    }

    fn one_of_several(&mut self, roll: Id) -> Result<NodeId> {
        if self.has_dice(roll) {
            return self.rolled(roll);
        }
        let (span, text) = (self.span(roll), self.text_of(roll));
        let mut error =
            Error::new(Code::NotARoll, format!("`{}` follows a roll, but holds no dice", excerpt(&text)));
        // The last digits of `10 000`.
        if let [.., Spanned { token: Token::Integer(_), span: first, .. }, _] = *self
            .parsed
            .tokens_in(Span::new(span.start().saturating_sub(5), span.start() + 1))
            .iter()
            .filter(|it| it.token != Token::Gap)
            .copied()
            .collect::<Vec<_>>()
            && text == "000"
        {
            error = error.with_fix(first.to(span), format!("{}{text}", self.text(first)), "for one number");
        }
        Err(self.blame(roll, error.with_fix(span, format!("+ {text}"), "to add it")))
    }

    /// A call that prints for itself, then its value and working for `audience`.
    pub(super) fn call_and_value(&mut self, id: Id, audience: Audience) -> Result<NodeId> {
        let call = self.control(id)?;
        let (call, mut working) = self.laid_out(|this| Ok(this.shown_as_call(call, id)))?;
        working.extend([Piece::plain(" = "), Piece::ResultTotal]);
        Ok(self.print(call, audience, vec![Piece::IfRolled(working, vec![Piece::Result])], id))
    }

    pub(super) fn boosted(
        &mut self,
        id: Id,
        boosts: &[Boost],
        lower: impl FnOnce(&mut Self) -> Result<NodeId>,
    ) -> Result<NodeId> {
        let node = self.nested(id, lower)?;
        Ok(self.with_boosts(node, boosts, id))
    }

    pub(super) fn with_boosts(&mut self, mut node: NodeId, boosts: &[Boost], id: Id) -> NodeId {
        let kinds = [Boost::Edge(End::Highest), Boost::Edge(End::Lowest), Boost::Critical];
        for kind in kinds.into_iter().filter(|kind| boosts.contains(kind)) {
            node = self.add(Node::Boosted(kind, node), id);
        }
        node
    }

    /// Lowers a statement, and has the comment after it printed. If nested statements end at the same comment,
    /// only the outermost prints it.
    pub(super) fn commented(
        &mut self,
        id: Id,
        lower: impl FnOnce(&mut Self) -> Result<NodeId>,
    ) -> Result<NodeId> {
        let end = Some(self.span(id).end());
        let Some(comment) = self.comment(id).filter(|_| self.state.commented_end != end) else {
            return lower(self);
        };
        self.refuse_spaced_repeat(id)?;
        let outer = std::mem::replace(&mut self.state.commented_end, end);
        let node = lower(self)?;
        self.state.commented_end = outer;
        // The reader of a script finds each `set modifier` by its node, so that node cannot be wrapped.
        if self.builder[node].reading_set().is_some() {
            return Ok(node);
        }
        Ok(self.print(node, Audience::Comment, vec![Piece::Comment(comment)], id))
    }

    /// The words after a roll, and then what follows any `#`.
    pub(super) fn comment(&self, id: Id) -> Option<String> {
        let first = self.parsed.comment_after(self.span(id), self.source)?;
        match self.parsed.comment_after(first.span, self.source).filter(|_| !first.has_hash) {
            Some(second) => Some(format!("{} # {}", first.text, second.text)),
            None => Some(first.text.to_owned()),
        }
    }
}
