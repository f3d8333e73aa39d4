//! From a formula's tree to the IR, with its working. The dialect says what its dice terms mean.

mod arithmetic;
mod constant;
mod dice;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Notation;
use super::parse::Parsed;
use super::token::{Bracket, Function, Leaf};
use super::tree::{Dice, Id, Syntax, Tree};
use crate::error::{Code, Error, Result};
use crate::ir::{Builder, Callee, Node, NodeId, Piece, Slot};
use crate::limits::{self, Limits};
use crate::reply::Role;
use crate::source::{Source, Span};
use crate::syntax::Cleaned;
use crate::syntax::term::{Working, too_many_modifiers};
use crate::value::{BinaryOp, Number, UnaryOp, Value};

pub(super) struct Lowering<'a> {
    notation: &'a dyn Notation,
    pub(super) parsed: &'a Parsed,
    pub(super) tree: &'a Tree,
    pub(super) source: &'a Arc<Source>,
    limits: Limits,
    pub(super) builder: &'a mut Builder,
    pub(super) working: Working,
    depth: usize,
    /// The attributes that get their values only when the line runs, each as it is written.
    pub(super) attributes: Option<&'a FxHashMap<String, Slot>>,
    /// The slot for the natural roll. The first dice term that ends at or after this offset fills it.
    pub(super) natural: Option<(Slot, usize)>,
    /// A dice term that is rolled already: the slot of the face to take for it, and its working.
    pub(super) stand_in: Option<(Id, Slot, Vec<Piece>)>,
    /// The first thing met that the shell's own notation reads otherwise.
    pub(super) difference: Option<&'static str>,
}

impl<'a> Lowering<'a> {
    pub(super) fn new(
        notation: &'a dyn Notation,
        parsed: &'a Parsed,
        source: &'a Arc<Source>,
        limits: Limits,
        builder: &'a mut Builder,
    ) -> Self {
        Self {
            notation,
            parsed,
            tree: &parsed.tree,
            source,
            limits,
            builder,
            working: Working::default(),
            depth: 0,
            attributes: None,
            natural: None,
            stand_in: None,
            difference: None,
        }
    }

    pub(super) fn add(&mut self, node: Node, id: Id) -> NodeId {
        self.builder.add(node, self.tree.span(id))
    }

    pub(super) fn blame(&self, id: Id, error: Error) -> Error {
        error.at(self.source, self.tree.span(id))
    }

    pub(super) fn has_dice(&self, id: Id) -> bool {
        self.parsed.scanned.tokens_in(self.tree.span(id)).any(|(token, _)| token.rolls_dice())
    }

    pub(super) fn note_difference(&mut self, how: &'static str) {
        self.difference.get_or_insert(how);
    }

    /// A slot for `value`, and the node that fills it.
    pub(super) fn temporary(&mut self, value: NodeId) -> (Slot, NodeId) {
        let slot = self.builder.slot(None);
        (slot, self.builder.add(Node::SetLocal(slot, value), self.builder.span(value)))
    }

    /// Lowers with a working of its own, and gives that too.
    pub(super) fn laid_out<T>(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Vec<Piece>)> {
        let outer = self.working.replace(Working::visible());
        let lowered = lower(self);
        let own = self.working.replace(outer);
        Ok((lowered?, own.into_pieces()))
    }

    /// Lowers what is no part of the working.
    pub(super) fn hidden<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.working.replace(Working::default());
        let lowered = lower(self);
        self.working.replace(outer);
        lowered
    }

    pub(super) fn value(&mut self, id: Id) -> Result<NodeId> {
        self.hidden(|this| this.expression(id))
    }

    pub(super) fn between<T>(
        &mut self,
        open: &'static str,
        close: &'static str,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.working.say(open);
        let lowered = lower(self);
        self.working.say(close);
        lowered
    }

    /// Lowers an expression that the working shows between two texts.
    pub(super) fn enclosed(&mut self, open: &'static str, id: Id, close: &'static str) -> Result<NodeId> {
        self.between(open, close, |this| this.expression(id))
    }

    pub(super) fn shown_by_value(&mut self, node: NodeId) -> NodeId {
        self.working.shown(self.builder, node, Piece::Total)
    }

    fn joined(&mut self, ids: &[Id], between: &'static str) -> Result<Vec<NodeId>> {
        let lower = |(index, &id)| {
            self.working.show((index > 0).then(|| Piece::plain(between)));
            self.expression(id)
        };
        ids.iter().enumerate().map(lower).collect()
    }

    pub(super) fn expression(&mut self, id: Id) -> Result<NodeId> {
        if matches!(self.tree[id], Syntax::Call(Function::RoundHalfUp, _)) {
            self.note_difference("`round` sends a half upwards");
        }
        if let Some(value) = self.folded(id)? {
            return Ok(self.working.constant(self.builder, value.into(), self.tree.span(id)));
        }
        let notation = self.notation;
        match &self.tree[id] {
            Syntax::Leaf(leaf) => self.leaf(id, *leaf),
            Syntax::Dice(Dice { modifiers, .. }) | Syntax::Modified(_, modifiers)
                if let Some(excess) = modifiers.get(limits::MODIFIERS) =>
            {
                Err(too_many_modifiers().at(self.source, excess.span))
            }
            Syntax::Dice(_) if let Some((_, face, shown)) = self.stand_in.clone().filter(|it| it.0 == id) => {
                self.working.show(shown);
                Ok(self.add(Node::Local(face), id))
            }
            Syntax::Dice(dice) => notation.dice(self, id, dice),
            Syntax::Chain(first, links) => self.chain(id, *first, links),
            Syntax::Compare(first, links) => {
                let links = links.iter().map(|&(sign, right)| (BinaryOp::Compare(sign), right));
                self.chain(id, *first, &links.collect::<Vec<_>>())
            }
            Syntax::Logic { stops_at, operands } => {
                let operands = self.joined(operands, if *stops_at { " or " } else { " and " })?;
                Ok(self.add(Node::Logic { stops_at: *stops_at, operands }, id))
            }
            Syntax::Labelled(inner, labels) => {
                let node = self.expression(*inner)?;
                let label = |&span| Piece::Text(Role::Faint, format!(" {}", self.source.slice(span)).into());
                self.working.show(labels.iter().map(label));
                Ok(node)
            }
            _ if self.depth == limits::DEPTH => {
                let start = self.tree.span(id).start();
                Err(limits::too_deep().at(self.source, Span::new(start, start + 1)))
            }
            _ => {
                self.depth += 1;
                let lowered = limits::with_stack(self.depth, || self.nesting(id));
                self.depth -= 1;
                lowered
            }
        }
    }

    /// The expressions that count as a level of nesting.
    fn nesting(&mut self, id: Id) -> Result<NodeId> {
        let notation = self.notation;
        match &self.tree[id] {
            Syntax::Parenthesized(inner) => self.enclosed("(", *inner, ")"),
            Syntax::Inline(inner) => self.total_of(id, *inner),
            Syntax::Group(Bracket::Inline, _) => {
                Err(self.blame(id, Error::new(Code::Syntax, "`[[…]]` holds one formula")))
            }
            Syntax::Group(..) => notation.group(self, id, id, &[]),
            Syntax::Modified(group, modifiers) => notation.group(self, id, *group, modifiers),
            Syntax::Table(count, name) => self.table(id, *count, *name),
            Syntax::Call(function, arguments) => self.call(id, *function, arguments),
            Syntax::Unary(operator, operand) => self.unary(id, *operator, *operand),
            Syntax::Power(base, exponent) => self.chain(id, *base, &[(BinaryOp::Power, *exponent)]),
            Syntax::Choice(condition, yes, no) => {
                let (condition, yes, no) = (self.value(*condition)?, self.value(*yes)?, self.value(*no)?);
                let choice = self.add(Node::If { branches: vec![(condition, yes)], otherwise: no }, id);
                Ok(self.shown_by_value(choice))
            }
            _ => Err(self.blame(id, Error::new(Code::Syntax, "a repeat can only start a formula"))),
        }
    }

    /// The total of `inner`, which the working shows as one number if it has no dice.
    pub(super) fn total_of(&mut self, id: Id, inner: Id) -> Result<NodeId> {
        if self.has_dice(inner) {
            let node = self.enclosed("(", inner, ")")?;
            return Ok(self.add(Node::Unary(UnaryOp::Total, node), id));
        }
        let node = self.value(inner)?;
        let total = self.add(Node::Unary(UnaryOp::Total, node), id);
        Ok(self.shown_by_value(total))
    }

    fn leaf(&mut self, id: Id, leaf: Leaf) -> Result<NodeId> {
        let span = self.tree.span(id);
        let chat = Number::whole(-limits::CHAT_NUMBER)..=Number::whole(limits::CHAT_NUMBER);
        let value: Value = match leaf {
            Leaf::Number(number) if self.limits == Limits::Chat && !chat.contains(&number) => {
                let cause = "this number is beyond 1,000,000, the chat limit";
                return Err(self.blame(id, Error::new(Code::NumberTooLarge, cause)));
            }
            Leaf::Number(number) => number.into(),
            Leaf::Truth(truth) => truth.into(),
            Leaf::Text => self.source.slice(span).trim_matches(['"', '“', '”', '„']).into(),
            _ if let Some(number) = self.notation.known(leaf) => number.into(),
            _ => {
                let bound = self.attributes.and_then(|slots| slots.get(self.source.slice(span)));
                let node = bound.map_or_else(|| self.notation.variable(leaf), |&slot| Ok(Node::Local(slot)));
                let node = self.add(node.map_err(|error| self.blame(id, error))?, id);
                return Ok(self.shown_by_value(node));
            }
        };
        Ok(self.working.constant(self.builder, value, span))
    }

    /// Roll20's `2t[loot]` calls `.loot`, since a random table is stored as a procedure.
    fn table(&mut self, id: Id, count: Id, token: Span) -> Result<NodeId> {
        let cleaned = Cleaned::new(self.source.slice(token));
        let name = super::attributes::name_of(&cleaned.text()["t[".len()..]);
        let mut node = self.add(Node::Call(Callee::Procedure(name), Vec::new()), id);
        if self.integer(count) != Some(1) {
            let count = self.value(count)?;
            node = self.add(Node::Repeat { count, body: node }, id);
        }
        let node = self.add(Node::Operand(node), id);
        Ok(self.working.shown(self.builder, node, Piece::Value))
    }
}
