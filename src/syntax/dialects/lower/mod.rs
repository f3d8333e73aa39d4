//! From a formula's tree to the IR, with its working. The dialect says what its dice terms mean.

mod arithmetic;
mod constant;
mod dice;

use rustc_hash::FxHashMap;

use super::Semantics;
use super::parse::Parsed;
use super::token::{Bracket, Leaf};
use super::tree::{Dice, Id, Syntax, Tree};
use crate::error::{Code, Error, Result};
use crate::ir::{Callee, Node, NodeId, Piece, Slot};
use crate::limits;
use crate::source::Span;
use crate::syntax::lowering::term::too_many_modifiers;
use crate::syntax::lowering::{self, Language};
use crate::value::{BinaryOp, UnaryOp, Value};

pub(super) type Lowering<'a> = lowering::Lowering<'a, State<'a>>;

pub(super) struct State<'a> {
    semantics: &'a dyn Semantics,
    /// The attributes that get their values only when the line runs, each as it is written.
    pub(super) attributes: Option<&'a FxHashMap<String, Slot>>,
    /// The slot for the natural roll. The first dice term that ends at or after this offset fills it.
    pub(super) natural: Option<(Slot, usize)>,
    /// A dice term that is rolled already: the slot of the face to take for it, and its working.
    pub(super) stand_in: Option<(Id, Slot, Vec<Piece>)>,
    /// The first thing met that the shell's own notation reads otherwise.
    pub(super) difference: Option<&'static str>,
}

impl<'a> State<'a> {
    pub(super) fn new(semantics: &'a dyn Semantics) -> Self {
        Self { semantics, attributes: None, natural: None, stand_in: None, difference: None }
    }
}

impl<'a> Language<'a> for State<'a> {
    type Syntax = Syntax;
    type Parsed = Parsed;

    fn tree(parsed: &Parsed) -> &Tree {
        &parsed.tree
    }

    fn expression(lowering: &mut Lowering<'a>, id: Id) -> Result<NodeId> {
        lowering.expression(id)
    }
}

impl Lowering<'_> {
    pub(super) fn has_dice(&self, id: Id) -> bool {
        self.parsed.scanned.tokens_in(self.span(id)).any(|(token, _)| token.rolls_dice())
    }

    pub(super) fn note_difference(&mut self, how: &'static str) {
        self.state.difference.get_or_insert(how);
    }

    pub(super) fn expression(&mut self, id: Id) -> Result<NodeId> {
        if let Some(value) = self.folded(id)? {
            return Ok(self.shown_constant(value, id));
        }
        let semantics = self.state.semantics;
        match &self.tree[id] {
            Syntax::Leaf(leaf) => self.leaf(id, *leaf),
            Syntax::Dice(Dice { modifiers, .. }) | Syntax::Modified(_, modifiers)
                if let Some(excess) = modifiers.get(limits::MODIFIERS) =>
            {
                Err(too_many_modifiers().at(self.source, excess.span))
            }
            Syntax::Dice(_)
                if let Some((_, face, shown)) = self.state.stand_in.clone().filter(|it| it.0 == id) =>
            {
                self.show(shown);
                Ok(self.add(Node::Local(face), id))
            }
            Syntax::Dice(dice) => semantics.dice(self, id, dice),
            Syntax::Chain(first, links) => self.chain(id, *first, links),
            Syntax::Compare(first, links) => {
                let links = links.iter().map(|&(sign, right)| (BinaryOp::Compare(sign), right));
                self.chain(id, *first, &links.collect::<Vec<_>>())
            }
            Syntax::Logic { stops_at, operands } => self.logic(id, *stops_at, operands),
            Syntax::Labelled(inner, labels) => {
                let node = self.expression(*inner)?;
                labels.iter().for_each(|&label| self.say_label(label));
                Ok(node)
            }
            _ => self.nested(id, |this| this.nested_expression(id)),
        }
    }

    /// The expressions that count as a level of nesting.
    fn nested_expression(&mut self, id: Id) -> Result<NodeId> {
        let semantics = self.state.semantics;
        match &self.tree[id] {
            Syntax::Parenthesized(inner) => self.enclosed("(", *inner, ")"),
            Syntax::Inline(inner) => self.total_of(id, *inner),
            Syntax::Group(Bracket::Inline, _) => {
                Err(self.blame(id, Error::new(Code::Syntax, "`[[…]]` holds one formula")))
            }
            Syntax::Group(..) => semantics.group(self, id, id, &[]),
            Syntax::Modified(group, modifiers) => semantics.group(self, id, *group, modifiers),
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
        let span = self.span(id);
        let value: Value = match leaf {
            Leaf::Number(number) => self.written(Some(number), id)?.into(),
            Leaf::Truth(truth) => truth.into(),
            Leaf::Text => self.source.slice(span).trim_matches(['"', '“', '”', '„']).into(),
            _ if let Some(number) = self.state.semantics.known(leaf) => number.into(),
            _ => {
                let bound = self.state.attributes.and_then(|slots| slots.get(self.source.slice(span)));
                let node =
                    bound.map_or_else(|| self.state.semantics.variable(leaf), |&slot| Ok(Node::Local(slot)));
                let node = self.add(node.map_err(|error| self.blame(id, error))?, id);
                return Ok(self.shown_by_value(node));
            }
        };
        Ok(self.shown_constant(value, id))
    }

    /// Roll20's `2t[loot]` calls `.loot`, since a random table is stored as a procedure.
    fn table(&mut self, id: Id, count: Id, token: Span) -> Result<NodeId> {
        let name = super::attributes::name_of(&self.text(token)["t[".len()..]);
        let mut node = self.add(Node::Call(Callee::Procedure(name), Vec::new()), id);
        if self.integer(count) != Some(1) {
            let count = self.value(count)?;
            node = self.add(Node::Repeat { count, body: node }, id);
        }
        let node = self.add(Node::Operand(node), id);
        Ok(self.shown(node, Piece::Value))
    }
}
