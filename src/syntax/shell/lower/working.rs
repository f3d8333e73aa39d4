//! Lays out the working of a roll: `(d6: 6 + 5 + ~1~ + 3) + 2 = 16`.

use super::Lowering;
use crate::error::Result;
use crate::ir::{Audience, DiceStyle, MarkId, Node, NodeId, Piece};
use crate::reply::{Note, Role, Topic};
use crate::syntax::shell::tree::{Id, Sides, Syntax};
use crate::value::{BinaryOp, Comparison, Value};

impl Lowering<'_> {
    /// An expression that prints its working.
    pub(super) fn working(&mut self, whole: Id) -> Result<NodeId> {
        let id = self.tree.bare(whole);
        self.offer_equation(id);
        let (value, mut layout) = self.laid_out(|this| match this.tree[id] {
            Syntax::Compare(left, comparison, right) => {
                this.offer_count(left, comparison, right);
                let left = this.side(left)?;
                this.say_operator(BinaryOp::Compare(comparison));
                let right = this.side(right)?;
                this.show([Piece::plain(": "), Piece::Verdict]);
                Ok(this.builder.binary(left, BinaryOp::Compare(comparison), right, this.tree.span(id)))
            }
            _ => {
                let value = this.expression(id)?;
                this.show([Piece::plain(" = "), Piece::ResultTotal]);
                Ok(value)
            }
        })?;
        layout.extend(self.comment(whole));
        Ok(self.print(value, Audience::OwnLine, layout, id))
    }

    pub(in crate::syntax::shell) fn comment(&self, id: Id) -> Option<Piece> {
        self.parsed.comment_after(self.tree.span(id), self.source).map(|text| Piece::Comment(text.to_owned()))
    }

    /// Lowers with a working of its own, and gives that too.
    pub(in crate::syntax::shell) fn laid_out<T>(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Vec<Piece>)> {
        let outer = self.layout.replace(Vec::with_capacity(8));
        let lowered = lower(self);
        let layout = std::mem::replace(&mut self.layout, outer).unwrap_or_default();
        Ok((lowered?, layout))
    }

    /// One side of a comparison: its dice and their total, or only its value.
    pub(in crate::syntax::shell) fn side(&mut self, id: Id) -> Result<NodeId> {
        if matches!(self.tree[self.tree.bare(id)], Syntax::Equation(_)) {
            // An equation prints its own working, above the comparison.
            let node = self.rolled(self.tree.bare(id))?;
            return Ok(self.shown_by_value(node));
        }
        if !self.has_dice(id) {
            let node = self.value(id)?;
            return Ok(self.shown_by_value(node));
        }
        let node = self.expression(id)?;
        self.say(" = ");
        Ok(self.shown_by_value(node))
    }

    pub(super) fn show(&mut self, pieces: impl IntoIterator<Item = Piece>) {
        if let Some(layout) = &mut self.layout {
            layout.extend(pieces);
        }
    }

    pub(in crate::syntax::shell) fn say(&mut self, text: &'static str) {
        self.show([Piece::plain(text)]);
    }

    pub(super) fn say_with(&mut self, role: Role, text: impl FnOnce(&Self) -> String) {
        if self.layout.is_some() {
            self.show([Piece::Text(role, text(self).into())]);
        }
    }

    pub(in crate::syntax::shell) fn say_operator(&mut self, operator: BinaryOp) {
        self.say(match operator {
            BinaryOp::Add => " + ",
            BinaryOp::Subtract => " - ",
            BinaryOp::Multiply => " * ",
            BinaryOp::Divide => " / ",
            BinaryOp::FloorDivide => " // ",
            BinaryOp::Modulo => " % ",
            BinaryOp::Compare(comparison) => {
                return self.show([" ", comparison.symbol(), " "].map(Piece::plain));
            }
            _ => " ^ ",
        });
    }

    pub(super) fn between<T>(
        &mut self,
        open: &'static str,
        close: &'static str,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.say(open);
        let lowered = lower(self);
        self.say(close);
        lowered
    }

    pub(super) fn joined(
        &mut self,
        ids: &[Id],
        between: &'static str,
        lower: fn(&mut Self, Id) -> Result<NodeId>,
    ) -> Result<Vec<NodeId>> {
        let lower = |(index, &id)| {
            self.say(if index == 0 { "" } else { between });
            lower(self, id)
        };
        ids.iter().enumerate().map(lower).collect()
    }

    /// Marks `node` for the piece that shows it, if there is a working.
    pub(in crate::syntax::shell) fn shown(
        &mut self,
        node: NodeId,
        piece: impl FnOnce(MarkId) -> Piece,
    ) -> NodeId {
        let Some(layout) = &mut self.layout else { return node };
        let (node, mark) = self.builder.marked(node);
        layout.push(piece(mark));
        node
    }

    pub(in crate::syntax::shell) fn shown_by_value(&mut self, node: NodeId) -> NodeId {
        self.shown(node, Piece::Total)
    }

    pub(super) fn shown_constant(&mut self, value: Value, id: Id) -> NodeId {
        if let Some(layout) = &mut self.layout {
            layout.push(Piece::Constant(value.clone()));
        }
        self.add(Node::Constant(value), id)
    }

    /// An operand whose elements matter, so that the working does not show them as a sum.
    pub(super) fn listed(&mut self, id: Id) -> Result<NodeId> {
        let start = self.layout.as_ref().map_or(0, Vec::len);
        let node = self.expression(id)?;
        match self.layout.as_mut().map(|layout| &mut layout[start..]) {
            Some([Piece::Dice(_, style)]) => *style = DiceStyle::Listed,
            Some([piece]) => {
                if let Piece::Total(mark) = *piece {
                    *piece = Piece::Value(mark);
                }
            }
            _ => {}
        }
        Ok(node)
    }

    /// Other tools count the dice of `10d10>=8`.
    fn offer_count(&mut self, left: Id, comparison: Comparison, right: Id) {
        if let (Syntax::Term(term), &Syntax::Integer(target)) = (&self.tree[left], &self.tree[right])
            && let (Some(count), Sides::Numbered(sides)) = (term.count, &term.sides)
            && let (Syntax::Integer(3..), &Syntax::Integer(sides)) = (&self.tree[count], &self.tree[*sides])
            && (1..=sides).contains(&target)
            && comparison != Comparison::Unequal
        {
            let counted = format!("{}cs{}{target}", self.text(self.tree.span(left)), comparison.symbol());
            self.notes.push(Note::new(
                Topic::TotalTested,
                format!("this tests the total; `{counted}` counts the dice that pass"),
            ));
        }
    }

    /// `(d6 + d8) + 2` means something else in an equation.
    fn offer_equation(&mut self, id: Id) {
        let Syntax::Chain(first, links) = &self.tree[id] else { return };
        let is_term = |id: Id| matches!(self.tree[id], Syntax::Term(_));
        let is_group = |id: Id| match (&self.tree[id], &self.tree[self.tree.bare(id)]) {
            (Syntax::Parenthesized(_), Syntax::Chain(first, links)) => {
                links
                    .iter()
                    .map(|&(_, operand)| operand)
                    .chain([*first])
                    .filter(|&operand| is_term(operand))
                    .count()
                    > 1
            }
            _ => false,
        };
        let adds = links.iter().any(|(operator, _)| matches!(operator, BinaryOp::Add | BinaryOp::Subtract));
        if adds && (is_group(*first) || links.iter().any(|&(_, operand)| is_group(operand))) {
            let text = "this is ordinary arithmetic; with `eq` in front, what is outside the parentheses goes on each dice term";
            self.notes.push(Note::new(Topic::Equation, text));
        }
    }
}
