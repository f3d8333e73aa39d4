//! Lays out the working of a roll: `(d6: 6 + 5 + ~1~ + 3) + 2 = 16`.

use super::Lowering;
use crate::error::Result;
use crate::ir::{Audience, MarkId, NodeId, Piece};
use crate::reply::Role;
use crate::syntax::shell::token::{Spanned, Token};
use crate::syntax::shell::tree::{Id, Syntax};
use crate::syntax::shell::vocabulary::{self, Shown};
use crate::syntax::term::Working;
use crate::value::BinaryOp;

impl Lowering<'_> {
    /// An expression that prints its working.
    pub(super) fn working(&mut self, id: Id) -> Result<NodeId> {
        let (value, mut layout) = self.worked_out(id)?;
        // One value is no working, so `r $bonus` does not print `3 = 3`.
        if let [Piece::Constant(_) | Piece::Total(_) | Piece::Call(..), _, Piece::ResultTotal] = layout[..] {
            layout = vec![Piece::IfRolled(layout, vec![Piece::ResultTotal])];
        }
        Ok(self.print(value, Audience::OwnLine, layout, self.tree.bare(id)))
    }

    /// The same for one that may turn out to roll nothing, and then prints only its value.
    pub(super) fn working_if_rolled(&mut self, id: Id) -> Result<NodeId> {
        let (value, layout) = self.worked_out(id)?;
        Ok(self.print(value, Audience::OwnLine, vec![Piece::IfRolled(layout, vec![Piece::Result])], id))
    }

    fn worked_out(&mut self, id: Id) -> Result<(NodeId, Vec<Piece>)> {
        let id = self.tree.bare(id);
        self.laid_out(|this| match this.tree[id] {
            Syntax::Compare(left, comparison, right) => {
                this.refuse_misread_operators(id, left, &[(BinaryOp::Compare(comparison), right)])?;
                let left = this.side(left)?;
                this.working.say_operator(BinaryOp::Compare(comparison));
                let right = this.side(right)?;
                this.working.show([Piece::plain(": "), Piece::Verdict]);
                Ok(this.builder.binary(left, BinaryOp::Compare(comparison), right, this.tree.span(id)))
            }
            Syntax::Within { value, is_negated, among } => {
                let value = this.side(value)?;
                let test = this.within_values(id, value, is_negated, among)?;
                this.working.show([Piece::plain(": "), Piece::Verdict]);
                Ok(test)
            }
            _ => {
                let value = this.expression(id)?;
                this.working.show([Piece::plain(" = "), Piece::ResultTotal]);
                Ok(value)
            }
        })
    }

    /// Lowers with a working of its own, and gives that too.
    pub(super) fn laid_out<T>(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Vec<Piece>)> {
        let outer = self.working.replace(Working::visible());
        let lowered = lower(self);
        let layout = self.working.replace(outer).into_pieces();
        Ok((lowered?, layout))
    }

    /// Lowers something that is no part of the working.
    pub(super) fn hidden<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.working.replace(Working::default());
        let lowered = lower(self);
        self.working = outer;
        lowered
    }

    /// One side of a comparison: its dice and their total, or only its value.
    fn side(&mut self, id: Id) -> Result<NodeId> {
        let node = match self.tree.bare(id) {
            // An equation prints its own working, above the comparison.
            equation if matches!(self.tree[equation], Syntax::Equation(_)) => self.rolled(equation)?,
            call if matches!(self.tree[call], Syntax::Function(it, _) if it.asks_odds()) => self.value(id)?,
            _ if self.has_dice(id) => self.between("", " = ", |this| this.expression(id))?,
            _ if self.has_calls(id) => {
                let (node, working) =
                    self.laid_out(|this| this.between("", " = ", |this| this.expression(id)))?;
                self.working.show([Piece::IfRolled(working, Vec::new())]);
                node
            }
            _ => self.value(id)?,
        };
        Ok(self.shown_by_value(node))
    }

    /// Whether the working shows `id` only by its value, since it neither rolls nor draws.
    pub(super) fn is_shown_whole(&self, id: Id) -> bool {
        let shows_change = |it: &Spanned| {
            let verb = matches!(it.token, Token::UnaryVerb | Token::TestVerb | Token::BinaryVerb)
                .then(|| vocabulary::find_verb(&self.text(it.span)));
            verb.flatten().and_then(|verb| verb.action).is_some_and(|(_, shown)| shown != Shown::Before)
        };
        self.working.is_visible()
            && !self.has_dice(id)
            && !self.has_calls(id)
            && !self.parsed.tokens_in(self.tree.span(id)).iter().any(shows_change)
    }

    pub(super) fn by_value(&mut self, id: Id) -> Result<NodeId> {
        let node = self.value(id)?;
        Ok(self.shown_by_value(node))
    }

    pub(super) fn say_with(&mut self, role: Role, text: impl FnOnce(&Self) -> String) {
        if self.working.is_visible() {
            self.working.show([Piece::Text(role, text(self).into())]);
        }
    }

    pub(super) fn between<T>(
        &mut self,
        open: &'static str,
        close: &'static str,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        if !open.is_empty() {
            self.working.say(open);
        }
        let lowered = lower(self);
        self.working.say(close);
        lowered
    }

    pub(super) fn joined(
        &mut self,
        ids: &[Id],
        between: &'static str,
        lower: fn(&mut Self, Id) -> Result<NodeId>,
    ) -> Result<Vec<NodeId>> {
        let lower = |(index, &id)| {
            self.working.say(if index == 0 { "" } else { between });
            lower(self, id)
        };
        ids.iter().enumerate().map(lower).collect()
    }

    /// Marks `node` for the piece that shows it, if there is a working.
    pub(super) fn shown(&mut self, node: NodeId, piece: impl FnOnce(MarkId) -> Piece) -> NodeId {
        self.working.shown(self.builder, node, piece)
    }

    pub(super) fn shown_by_value(&mut self, node: NodeId) -> NodeId {
        self.shown(node, Piece::Total)
    }

    /// Shows a call by the dice that it rolls.
    pub(super) fn shown_as_call(&mut self, node: NodeId, id: Id) -> NodeId {
        if !self.working.is_visible() {
            return node;
        }
        let name = if let Syntax::Call(name, _) = self.tree[id] { name } else { self.tree.span(id) };
        let name = self.text(name).into_owned();
        self.shown(node, |mark| Piece::Call(mark, name))
    }

    /// An operand whose elements matter, so that the working does not show them as a sum.
    pub(super) fn listed(&mut self, id: Id) -> Result<NodeId> {
        let is_call = matches!(self.tree[id], Syntax::Call(..));
        let start = self.working.len();
        let node = if is_call { self.by_value(id)? } else { self.expression(id)? };
        self.working.listed_since(start);
        Ok(node)
    }
}
