//! Turns a composition into a program.
//!
//! A roll gets a slot only if it is used twice, so that a hundred handles added up become one flat sum.

use super::composition::{Block, Composition, Operation, RollId, Step, Usage};
use crate::error::Result;
use crate::ir::{Builder, LoopStart, Node, NodeId, Pool, Program, Sides, Slot};
use crate::source::{Origin, Source, Span};
use crate::syntax::dice_language::{Inputs, Type};
use crate::value::{BinaryOp, Comparison, UnaryOp, Value};

/// A deeper expression is cut by a slot, since back ends recurse over operands.
const DEEPEST: usize = 24;

pub(super) fn program(composition: &Composition, body: &Block, mut inputs: Inputs) -> Result<Program> {
    let mut builder = Builder::default();
    let variables = composition.variables.iter().map(|_| builder.slot(None)).collect();
    let mut lowering = Lowering { composition, builder, variables, places: Vec::new() };
    for roll in &composition.rolls {
        lowering.places.push(match &roll.operation {
            Operation::Constant(value) => Place::Constant(value.clone()),
            Operation::Input { name, default } => {
                Place::Constant(inputs.declare(name, Type::of(default))?.unwrap_or_else(|| default.clone()))
            }
            _ => Place::Nowhere,
        });
    }
    inputs.finish()?;
    let root = lowering.block(body);
    Ok(lowering.builder.finish(Source::new(Origin::Typed, ""), root))
}

struct Lowering<'a> {
    composition: &'a Composition,
    builder: Builder,
    variables: Vec<Slot>,
    /// Where each roll's value is to be had.
    places: Vec<Place>,
}

enum Place {
    Nowhere,
    Constant(Value),
    Slot(Slot),
    Pending(Expression),
}

/// A chain that more operators may yet join.
struct Expression {
    first: NodeId,
    rest: Vec<(BinaryOp, NodeId)>,
    depth: usize,
}

impl Lowering<'_> {
    fn add(&mut self, node: Node) -> NodeId {
        self.builder.add(node, Span::default())
    }

    fn leaf(&mut self, node: Node, depth: usize) -> Expression {
        Expression { first: self.add(node), rest: Vec::new(), depth }
    }

    fn block(&mut self, block: &Block) -> NodeId {
        let mut steps = self.steps(block);
        steps.push(self.operand(block.result).0);
        if let [only] = steps[..] { only } else { self.add(Node::Sequence(steps)) }
    }

    fn steps(&mut self, block: &Block) -> Vec<NodeId> {
        block.steps.iter().filter_map(|step| self.step(step)).collect()
    }

    fn step(&mut self, step: &Step) -> Option<NodeId> {
        let node = match step {
            &Step::Roll(id) => {
                let roll = &self.composition.rolls[id.0];
                let expression = self.expression(&roll.operation)?;
                if roll.usage == Usage::Once && expression.depth < DEEPEST {
                    self.places[id.0] = Place::Pending(expression);
                    return None;
                }
                let slot = self.builder.slot(None);
                self.places[id.0] = Place::Slot(slot);
                Node::SetLocal(slot, self.close(expression))
            }
            &Step::Assign(variable, value) => {
                Node::SetLocal(self.variables[variable.0], self.operand(value).0)
            }
            Step::DoWhile(body) => {
                let steps = self.steps(body);
                let (condition, _) = self.operand(body.result);
                Node::Loop { condition, body: self.add(Node::Sequence(steps)), starts_with: LoopStart::Body }
            }
        };
        Some(self.add(node))
    }

    /// `None` for what is known before anything is rolled.
    fn expression(&mut self, operation: &Operation) -> Option<Expression> {
        Some(match operation {
            Operation::Constant(_) | Operation::Input { .. } => return None,
            Operation::Read(variable) => self.leaf(Node::Local(self.variables[variable.0]), 0),
            &Operation::Dice { count, sides } => {
                let ((count, count_depth), (sides, sides_depth)) = (self.operand(count), self.operand(sides));
                let total = self.dice(count, sides);
                self.leaf(total, count_depth.max(sides_depth) + 1)
            }
            Operation::Weighted(choices) => {
                let choice = self.weighted(choices);
                self.leaf(choice, 1)
            }
            &Operation::Unary(operator, operand) => {
                let (operand, depth) = self.operand(operand);
                self.leaf(Node::Unary(operator, operand), depth + 1)
            }
            &Operation::Binary(left, operator, right) => {
                let mut chain = self.take(left);
                let (right, depth) = self.operand(right);
                chain.rest.push((operator, right));
                Expression { depth: chain.depth.max(depth + 1), ..chain }
            }
            Operation::If { condition, then, otherwise } => {
                let (condition, depth) = self.operand(*condition);
                let (branches, otherwise) = (vec![(condition, self.block(then))], self.block(otherwise));
                self.leaf(Node::If { branches, otherwise }, depth + 1)
            }
        })
    }

    fn dice(&mut self, count: NodeId, sides: NodeId) -> Node {
        Node::Unary(UnaryOp::Total, self.add(Node::Pool(Pool::dice(count, Sides::Numbered(sides)))))
    }

    /// A die picks one half of the choices, and so on down to one.
    fn weighted(&mut self, choices: &[(Value, i64)]) -> Node {
        if let [(value, _)] = choices {
            return Node::Constant(value.clone());
        }
        let (first, second) = choices.split_at(choices.len() / 2);
        let weight = |choices: &[(Value, i64)]| choices.iter().map(|(_, weight)| weight).sum::<i64>();
        let [one, sides, bound] =
            [1, weight(choices), weight(first)].map(|n| self.add(Node::Constant(n.into())));
        let die = self.dice(one, sides);
        let die = self.add(die);
        let picks_first = self.add(Node::Chain(die, vec![(BinaryOp::Compare(Comparison::AtMost), bound)]));
        let [first, otherwise] = [first, second].map(|half| {
            let choice = self.weighted(half);
            self.add(choice)
        });
        Node::If { branches: vec![(picks_first, first)], otherwise }
    }

    fn take(&mut self, id: RollId) -> Expression {
        let node = match &self.places[id.0] {
            Place::Constant(value) => Node::Constant(value.clone()),
            Place::Slot(slot) => Node::Local(*slot),
            _ => match std::mem::replace(&mut self.places[id.0], Place::Nowhere) {
                Place::Pending(expression) => return expression,
                _ => unreachable!("a roll is made before it is used, and kept if it is used twice"),
            },
        };
        self.leaf(node, 0)
    }

    /// The node for a roll's value, and its depth.
    fn operand(&mut self, id: RollId) -> (NodeId, usize) {
        let expression = self.take(id);
        let depth = expression.depth;
        (self.close(expression), depth)
    }

    fn close(&mut self, Expression { first, rest, .. }: Expression) -> NodeId {
        if rest.is_empty() { first } else { self.add(Node::Chain(first, rest)) }
    }
}
