//! Lays out the working of a roll while it is lowered: `(d6: 6 + 5 + ~1~ + 3) + 2 = 16`.

use super::{Id, Language, Lowering};
use crate::error::Result;
use crate::ir::{DiceStyle, MarkId, Node, NodeId, Piece, Pool, PoolSource, TallyUse};
use crate::reply::Role;
use crate::source::Span;
use crate::value::{BinaryOp, UnaryOp, Value};

pub(crate) enum Working {
    /// What is being lowered is not shown, so it adds no pieces and marks no nodes.
    Hidden,
    Visible(Vec<Piece>),
}

impl<'a, L: Language<'a>> Lowering<'a, L> {
    pub(crate) fn is_visible(&self) -> bool {
        matches!(self.working, Working::Visible(_))
    }

    /// The working so far.
    pub(crate) fn pieces(&mut self) -> &mut [Piece] {
        match &mut self.working {
            Working::Visible(pieces) => pieces,
            Working::Hidden => &mut [],
        }
    }

    /// Lowers with a working of its own, and gives that too.
    pub(crate) fn laid_out<T>(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Vec<Piece>)> {
        let outer = std::mem::replace(&mut self.working, Working::Visible(Vec::with_capacity(8)));
        let lowered = lower(self);
        match std::mem::replace(&mut self.working, outer) {
            Working::Visible(pieces) => Ok((lowered?, pieces)),
            Working::Hidden => Ok((lowered?, Vec::new())),
        }
    }

    /// Lowers something that is no part of the working.
    pub(crate) fn hidden<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.working, Working::Hidden);
        let lowered = lower(self);
        self.working = outer;
        lowered
    }

    /// An expression that is no part of the working.
    pub(crate) fn value(&mut self, id: Id) -> Result<NodeId> {
        self.hidden(|this| L::expression(this, id))
    }

    pub(crate) fn show(&mut self, pieces: impl IntoIterator<Item = Piece>) {
        if let Working::Visible(layout) = &mut self.working {
            layout.extend(pieces);
        }
    }

    pub(crate) fn say(&mut self, text: &'static str) {
        self.show([Piece::plain(text)]);
    }

    /// `text` is called only if there is a working.
    pub(crate) fn say_with(&mut self, role: Role, text: impl FnOnce(&Self) -> String) {
        if self.is_visible() {
            self.show([Piece::Text(role, text(self).into())]);
        }
    }

    pub(crate) fn say_label(&mut self, label: Span) {
        self.say_with(Role::Faint, |this| format!(" {}", this.source.slice(label)));
    }

    pub(crate) fn say_prefix(&mut self, operator: UnaryOp) {
        self.say(match operator {
            UnaryOp::Negate => "-",
            UnaryOp::Not => "not ",
            _ => "",
        });
    }

    pub(crate) fn say_operator(&mut self, operator: BinaryOp) {
        self.say(match operator {
            BinaryOp::Add => " + ",
            BinaryOp::Subtract => " - ",
            BinaryOp::Multiply => " * ",
            BinaryOp::Divide => " / ",
            BinaryOp::FloorDivide => " // ",
            BinaryOp::Modulo | BinaryOp::Remainder => " % ",
            BinaryOp::Compare(comparison) => {
                return self.show([" ", comparison.symbol(), " "].map(Piece::plain));
            }
            _ => " ^ ",
        });
    }

    /// Lowers something that the working shows between two texts.
    pub(crate) fn between<T>(
        &mut self,
        open: &'static str,
        close: &'static str,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.show((!open.is_empty()).then(|| Piece::plain(open)));
        let lowered = lower(self);
        self.say(close);
        lowered
    }

    /// The same for an expression.
    pub(crate) fn enclosed(&mut self, open: &'static str, id: Id, close: &'static str) -> Result<NodeId> {
        self.between(open, close, |this| L::expression(this, id))
    }

    /// Lowers expressions that the working shows with a text between them.
    pub(crate) fn joined(&mut self, ids: &[Id], between: &'static str) -> Result<Vec<NodeId>> {
        let lower = |(index, &id)| {
            self.show((index > 0).then(|| Piece::plain(between)));
            L::expression(self, id)
        };
        ids.iter().enumerate().map(lower).collect()
    }

    /// `a and b`, or `a or b`, which `stops_at` the first operand that is true.
    pub(crate) fn logic(&mut self, id: Id, stops_at: bool, operands: &[Id]) -> Result<NodeId> {
        let operands = self.joined(operands, if stops_at { " or " } else { " and " })?;
        Ok(self.add(Node::Logic { stops_at, operands }, id))
    }

    /// Marks `node` for the piece that shows it, if there is a working.
    pub(crate) fn shown(&mut self, node: NodeId, piece: impl FnOnce(MarkId) -> Piece) -> NodeId {
        let Working::Visible(layout) = &mut self.working else { return node };
        let (node, mark) = self.builder.marked(node);
        layout.push(piece(mark));
        node
    }

    pub(crate) fn shown_by_value(&mut self, node: NodeId) -> NodeId {
        self.shown(node, Piece::Total)
    }

    pub(crate) fn shown_constant(&mut self, value: impl Into<Value>, id: Id) -> NodeId {
        let value = value.into();
        self.show(self.is_visible().then(|| Piece::Constant(value.clone())));
        self.add(Node::Constant(value), id)
    }

    /// Dice are shown as a sum, unless they are counted.
    pub(crate) fn style_of(pool: &Pool) -> DiceStyle {
        let is_counted = pool.tally.as_ref().is_some_and(|tally| tally.usage == TallyUse::Count);
        if is_counted { DiceStyle::Listed } else { DiceStyle::Added }
    }

    /// Shows the operand that was laid out after the first `start` pieces by its elements, not as a sum.
    pub(crate) fn list_since(&mut self, start: usize) {
        match &mut self.pieces()[start..] {
            [Piece::Dice(_, style)] => *style = DiceStyle::Listed,
            [piece] if let Piece::Total(mark) = *piece => *piece = Piece::Value(mark),
            _ => {}
        }
    }

    /// A group such as `{1d8, 1d6}kh1`. `modify` makes the pool of its entries' totals.
    pub(crate) fn group_of_totals(
        &mut self,
        id: Id,
        entries: &[Id],
        modify: impl FnOnce(&mut Self, PoolSource) -> Result<Pool>,
    ) -> Result<NodeId> {
        let lower = |&entry| match self.is_visible() {
            true => self.laid_out(|this| L::expression(this, entry)),
            false => Ok((L::expression(self, entry)?, Vec::new())),
        };
        let (totals, layouts): (Vec<_>, Vec<_>) = entries.iter().map(lower).collect::<Result<_>>()?;
        let pool = modify(self, PoolSource::Totals(totals))?;
        let node = self.add(Node::Pool(pool), id);
        Ok(self.between("{", "}", |this| this.shown(node, |mark| Piece::Entries(mark, layouts))))
    }
}
