//! Rolls that print their working, and how comparisons, calls and lists stand in it.

use super::Lowering;
use crate::error::Result;
use crate::ir::{Audience, Node, NodeId, Piece, Pool};
use crate::syntax::shell::tree::{Id, Syntax};
use crate::syntax::shell::vocabulary::{self, Shown};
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
                this.say_operator(BinaryOp::Compare(comparison));
                let right = this.side(right)?;
                this.show([Piece::plain(": "), Piece::Verdict]);
                Ok(this.builder.binary(left, BinaryOp::Compare(comparison), right, this.span(id)))
            }
            Syntax::Within { value, is_negated, among } => {
                let value = this.side(value)?;
                let test = this.within_values(id, value, is_negated, among)?;
                this.show([Piece::plain(": "), Piece::Verdict]);
                Ok(test)
            }
            _ => {
                let value = this.expression(id)?;
                this.show([Piece::plain(" = "), Piece::ResultTotal]);
                Ok(value)
            }
        })
    }

    /// One side of a comparison: its dice and their total, or only its value.
    fn side(&mut self, id: Id) -> Result<NodeId> {
        let node = match self.tree.bare(id) {
            // An equation prints its own working, above the comparison.
            equation if matches!(self.tree[equation], Syntax::Equation(_)) => self.rolled(equation)?,
            call if matches!(self.tree[call], Syntax::Function(it, _) if it.asks_odds()) => self.value(id)?,
            _ if self.has_dice(id) => self.enclosed("", id, " = ")?,
            _ if self.has_calls(id) => {
                let (node, working) = self.laid_out(|this| this.enclosed("", id, " = "))?;
                self.show([Piece::IfRolled(working, Vec::new())]);
                node
            }
            _ => self.value(id)?,
        };
        Ok(self.shown_by_value(node))
    }

    /// Whether the working shows `id` only by its value, since it neither rolls nor draws.
    pub(super) fn is_shown_whole(&self, id: Id) -> bool {
        self.is_visible()
            && !self.may_roll_dice(id)
            && !self.has_list_verb(id, |shown| shown != Shown::Before)
    }

    /// Whether `id` holds a list verb that is shown in a way that `is_wanted`.
    pub(super) fn has_list_verb(&self, id: Id, is_wanted: fn(Shown) -> bool) -> bool {
        let verbs = self.parsed.tokens_in(self.span(id)).iter().filter(|it| it.token.is_list_verb());
        verbs
            .filter_map(|it| vocabulary::find_verb(&self.text(it.span))?.action)
            .any(|(_, shown)| is_wanted(shown))
    }

    pub(super) fn shown_dice(&mut self, id: Id, pool: Pool) -> NodeId {
        let style = Self::style_of(&pool);
        let node = self.add(Node::Pool(pool), id);
        self.shown(node, |mark| Piece::Dice(mark, style))
    }

    pub(super) fn by_value(&mut self, id: Id) -> Result<NodeId> {
        let node = self.value(id)?;
        Ok(self.shown_by_value(node))
    }

    /// Shows a call by the dice that it rolls.
    pub(super) fn shown_as_call(&mut self, node: NodeId, id: Id) -> NodeId {
        if !self.is_visible() {
            return node;
        }
        let name = if let Syntax::Call(name, _) = self.tree[id] { name } else { self.span(id) };
        let name = self.text(name).into_owned();
        self.shown(node, |mark| Piece::Call(mark, name))
    }

    /// An operand whose elements matter, so that the working does not show them as a sum.
    pub(super) fn listed(&mut self, id: Id) -> Result<NodeId> {
        let is_call = matches!(self.tree[id], Syntax::Call(..));
        let start = self.pieces().len();
        let node = if is_call { self.by_value(id)? } else { self.expression(id)? };
        self.list_since(start);
        Ok(node)
    }
}
