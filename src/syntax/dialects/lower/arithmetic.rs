//! Operators and functions, JavaScript's among them.

use super::Lowering;
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Node, NodeId, Piece};
use crate::pool::Measure;
use crate::reply::Role;
use crate::source::Span;
use crate::syntax::dialects::token::{Function, word_at};
use crate::syntax::dialects::tree::Id;
use crate::value::{BinaryOp, Number, Rounding, UnaryOp};

impl Lowering<'_> {
    pub(super) fn unary(&mut self, id: Id, operator: UnaryOp, operand: Id) -> Result<NodeId> {
        self.say_prefix(operator);
        let operand = self.expression(operand)?;
        let folded = self.builder.as_constant(operand).and_then(|value| operator.apply(value).ok());
        Ok(self.add(folded.map_or(Node::Unary(operator, operand), Node::Constant), id))
    }

    pub(super) fn chain(&mut self, id: Id, first: Id, links: &[(BinaryOp, Id)]) -> Result<NodeId> {
        let first = self.expression(first)?;
        self.chain_onto(id, first, links)
    }

    pub(crate) fn chain_onto(
        &mut self,
        id: Id,
        mut first: NodeId,
        links: &[(BinaryOp, Id)],
    ) -> Result<NodeId> {
        let (mut steps, mut lowered) = (Vec::new(), Vec::with_capacity(links.len()));
        for &(operator, operand) in links {
            self.say_operator(operator);
            let operand = self.expression(operand)?;
            if operator == BinaryOp::Remainder {
                let left = self.chained(id, first, std::mem::take(&mut lowered));
                first = self.remainder(id, left, operand, &mut steps);
            } else {
                lowered.push((operator, operand));
            }
        }
        let last = self.chained(id, first, lowered);
        Ok(self.sequence(id, steps, last))
    }

    fn chained(&mut self, id: Id, first: NodeId, links: Vec<(BinaryOp, NodeId)>) -> NodeId {
        if links.is_empty() { first } else { self.add(Node::Chain(first, links), id) }
    }

    /// JavaScript's `%`, which is `sign(a) * (abs(a) mod abs(b))`. Binding `a` is one of the `steps`,
    /// so that a long run of remainders stays flat.
    fn remainder(&mut self, id: Id, left: NodeId, right: NodeId, steps: &mut Vec<NodeId>) -> NodeId {
        let (bind, sign, size) = self.sign_and_magnitude(left);
        steps.push(bind);
        let divisor = self.add(Node::Unary(UnaryOp::Abs, right), id);
        self.add(Node::Chain(size, vec![(BinaryOp::Modulo, divisor), (BinaryOp::Multiply, sign)]), id)
    }

    /// A node that binds `number`, and two that then give its sign and its absolute value.
    pub(crate) fn sign_and_magnitude(&mut self, number: NodeId) -> (NodeId, NodeId, NodeId) {
        let span = self.builder.span(number);
        let number = self.builder.add(Node::Unary(UnaryOp::Plus, number), span);
        let (slot, bind) = self.temporary(number);
        let [sign, size] = [UnaryOp::Sign, UnaryOp::Abs].map(|operator| {
            let bound = self.builder.add(Node::Local(slot), span);
            self.builder.add(Node::Unary(operator, bound), span)
        });
        (bind, sign, size)
    }

    pub(crate) fn truncated(&mut self, number: NodeId) -> NodeId {
        let span = self.builder.span(number);
        let (bind, sign, size) = self.sign_and_magnitude(number);
        let whole = self.rounded(Rounding::Floor, size);
        let signed = self.builder.binary(whole, BinaryOp::Multiply, sign, span);
        self.builder.add(Node::Sequence(vec![bind, signed]), span)
    }

    pub(crate) fn rounded(&mut self, rounding: Rounding, number: NodeId) -> NodeId {
        self.builder.add(Node::Unary(UnaryOp::Round(rounding), number), self.builder.span(number))
    }

    pub(super) fn call(&mut self, id: Id, function: Function, arguments: &[Id]) -> Result<NodeId> {
        let span = self.span(id);
        let name = word_at(&self.text(span)).to_lowercase();
        self.show([Piece::Text(Role::Plain, name.clone().into()), Piece::plain("(")]);
        let start = self.pieces().len();
        let operands = self.joined(arguments, ", ")?;
        let node = match (function, &operands[..]) {
            (Function::Unary(operator), &[only]) => self.add(Node::Unary(operator, only), id),
            (Function::Unary(UnaryOp::Round(Rounding::Nearest)), &[number, _]) => {
                self.rounded_to(number, arguments[1], span)?
            }
            (Function::RoundHalfUp, &[only]) => {
                let half = self.builder.constant(Number::fraction(1, 2)?, span);
                let raised = self.builder.binary(only, BinaryOp::Add, half, span);
                self.rounded(Rounding::Floor, raised)
            }
            (Function::Truncate, &[only]) => self.truncated(only),
            (Function::Extreme(end), &[list]) if self.state.semantics.has_lists() => {
                self.list_since(start);
                self.add(Node::Measure(Measure::Extreme(end), list), id)
            }
            (Function::Extreme(_), &[only]) => {
                self.note_difference("`min` and `max` of one operand are its total");
                self.add(Node::Unary(UnaryOp::Total, only), id)
            }
            (Function::Extreme(end), [first, others @ ..]) => {
                let operator = BinaryOp::extreme(end);
                self.add(Node::Chain(*first, others.iter().map(|&other| (operator, other)).collect()), id)
            }
            (Function::Pow, &[left, right]) => self.builder.binary(left, BinaryOp::Power, right, span),
            (Function::Modulo, &[left, right]) => self.builder.binary(left, BinaryOp::Modulo, right, span),
            (Function::Sqrt, [_]) => {
                let cause = format!("`{}` may be irrational", excerpt(self.source.slice(span)));
                let help = "take roots only of statistics and numbers, and round them";
                return Err(self.blame(id, Error::new(Code::Calculation, cause).with_help(help)));
            }
            _ => {
                let is_binary = matches!(function, Function::Pow | Function::Modulo);
                let takes = if is_binary { "two numbers" } else { "one number" };
                return Err(self.blame(id, Error::new(Code::Arguments, format!("`{name}` takes {takes}"))));
            }
        };
        self.say(")");
        Ok(node)
    }

    /// `round(x, 1)`
    fn rounded_to(&mut self, number: NodeId, places: Id, span: Span) -> Result<NodeId> {
        let Some(count @ 0..=15) = self.integer(places) else {
            let cause = "`round` takes 0 to 15 decimal places, and no dice for them";
            return Err(self.blame(places, Error::new(Code::Arguments, cause)));
        };
        let [up, down] = [(); 2].map(|()| self.builder.constant(10_i64.pow(count as u32), span));
        let scaled = self.builder.binary(number, BinaryOp::Multiply, up, span);
        let whole = self.rounded(Rounding::Nearest, scaled);
        Ok(self.builder.binary(whole, BinaryOp::Divide, down, span))
    }
}
