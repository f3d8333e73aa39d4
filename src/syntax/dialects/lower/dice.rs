//! The parts from which each dialect builds its dice terms and groups.

use super::Lowering;
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{self, DiceStyle, Node, NodeId, Piece, Pool, PoolSource};
use crate::syntax::dialects::token::{Bracket, NamedDie};
use crate::syntax::dialects::tree::{Dice, Id, Modifier, Sides, Syntax};
use crate::syntax::lowering::term::{Operand, Step, Suffix, Term};
use crate::value::{BinaryOp, Comparison, Rounding, Test};

/// A number, and whether it is added or taken off.
type Addend = (BinaryOp, Id);

impl Lowering<'_> {
    /// The error for a modifier that cannot stand where it does. `why` follows its spelling.
    pub(crate) fn refuse(&self, modifier: &Modifier, why: &str) -> Error {
        let cause = format!("`{}` {why}", excerpt(self.source.slice(modifier.span)));
        Error::new(Code::UnknownOperator, cause).at(self.source, modifier.span)
    }

    /// A modifier's number, which is 1 if it is left out.
    pub(crate) fn number_of(&mut self, modifier: &Modifier) -> Result<NodeId> {
        match modifier.number {
            Some(number) => self.value(number),
            None => Ok(self.builder.constant(1, modifier.span)),
        }
    }

    /// A modifier's sign and number as a test, which is for equality if there is no sign.
    pub(crate) fn test_of(&mut self, modifier: &Modifier) -> Result<Test<NodeId>> {
        Ok(Test::Compare(modifier.sign.unwrap_or(Comparison::Equal), self.number_of(modifier)?))
    }

    /// The same, if the modifier has a number.
    pub(crate) fn given_test(&mut self, modifier: &Modifier) -> Result<Option<Test<NodeId>>> {
        modifier.number.map(|_| self.test_of(modifier)).transpose()
    }

    /// Passes what any of the `tests` does.
    pub(crate) fn any(tests: Vec<Test<NodeId>>) -> Test<NodeId> {
        <[_; 1]>::try_from(tests).map_or_else(Test::Any, |[only]| only)
    }

    /// Passes what `test` passes and `exception` does not.
    pub(crate) fn unless(test: Test<NodeId>, exception: Test<NodeId>) -> Test<NodeId> {
        Test::Not(Box::new(Test::Any(vec![Test::Not(Box::new(test)), exception])))
    }

    /// A count or a number of sides, made whole if the dialect has a `rounding` for that.
    pub(crate) fn whole(&mut self, id: Id, rounding: Option<Rounding>) -> Result<NodeId> {
        Ok(match (self.number(id), rounding) {
            (Some(number), Some(rounding)) => self.builder.constant(rounding.apply(number), self.span(id)),
            (None, Some(rounding)) => {
                let number = self.value(id)?;
                self.rounded(rounding, number)
            }
            (_, None) => self.value(id)?,
        })
    }

    pub(crate) fn count_of(&mut self, id: Id, dice: &Dice, rounding: Option<Rounding>) -> Result<NodeId> {
        match dice.count {
            Some(count) => self.whole(count, rounding),
            None => Ok(self.builder.constant(1, self.span(id))),
        }
    }

    /// `count` dice of the kind that `dice` names.
    pub(crate) fn dice_source(
        &mut self,
        id: Id,
        count: NodeId,
        dice: &Dice,
        rounding: Option<Rounding>,
    ) -> Result<PoolSource> {
        let span = self.span(id);
        let mut faces = |faces: &[i64]| faces.iter().map(|&face| self.builder.constant(face, span)).collect();
        let sides = match dice.sides {
            Sides::Named(NamedDie::Percentile) => ir::Sides::Numbered(self.builder.constant(100, span)),
            Sides::Named(NamedDie::Fate) => ir::Sides::Fate,
            Sides::Named(NamedDie::SparseFate) => ir::Sides::Custom(faces(&[-1, 0, 0, 0, 0, 1])),
            Sides::Named(NamedDie::Coin) => ir::Sides::Custom(faces(&[0, 1])),
            Sides::Named(NamedDie::Tens) => {
                ir::Sides::Custom(faces(&[0, 10, 20, 30, 40, 50, 60, 70, 80, 90]))
            }
            Sides::Given(list) if let Syntax::Group(Bracket::Square, faces) = &self.tree[list] => {
                ir::Sides::Custom(self.hidden(|this| this.joined(faces, ""))?)
            }
            // Sheets write `0d0` for no dice.
            Sides::Given(sides)
                if self.integer(sides) == Some(0)
                    && dice.count.and_then(|it| self.integer(it)) == Some(0) =>
            {
                ir::Sides::Fate
            }
            Sides::Given(sides) => {
                let sides = Operand { node: self.whole(sides, rounding)?, written: self.integer(sides) };
                ir::Sides::Numbered(self.checked_sides(sides)?)
            }
        };
        Ok(PoolSource::Dice { count, sides, bonus: 0 })
    }

    /// The pool of `elements` after the `steps`, each of which comes with the modifier that asked for it.
    pub(crate) fn pool(
        &mut self,
        id: Id,
        elements: PoolSource,
        steps: Vec<(Step, &Modifier)>,
    ) -> Result<Pool> {
        let suffix =
            |(step, modifier): (Step, &Modifier)| Suffix { step, written: None, span: modifier.span };
        let suffixes = steps.into_iter().map(suffix).collect();
        let span = self.span(id);
        self.term_pool(Term { elements, written: None, suffixes, span })
    }

    /// Adds a pool of dice to the program and to the working.
    pub(crate) fn shown_dice(&mut self, id: Id, pool: Pool) -> NodeId {
        let style = Self::style_of(&pool);
        self.shown_as(id, pool, style)
    }

    pub(crate) fn shown_in_braces(&mut self, id: Id, pool: Pool) -> NodeId {
        self.between("{", "}", |this| this.shown_dice(id, pool))
    }

    pub(crate) fn shown_as(&mut self, id: Id, pool: Pool, style: DiceStyle) -> NodeId {
        let mut node = self.add(Node::Pool(pool), id);
        let end = self.span(id).end();
        if let Some((slot, _)) = self.state.natural.take_if(|(_, first_die)| *first_die <= end) {
            node = self.add(Node::SetLocal(slot, node), id);
        }
        self.shown(node, |mark| Piece::Dice(mark, style))
    }

    /// The single dice of several terms. The natural value is left to the pool that they go into.
    pub(crate) fn merged_dice(&mut self, terms: &[Id]) -> Result<PoolSource> {
        let natural = self.state.natural.take();
        let dice = self.hidden(|this| this.joined(terms, ""));
        self.state.natural = natural;
        dice.map(PoolSource::Elements)
    }

    /// The dice terms that an entry adds, and the numbers that it adds or takes off, if it does no more.
    pub(crate) fn dice_and_numbers(&self, entry: Id) -> Option<(Vec<Id>, Vec<Addend>)> {
        let is_number = |id| matches!(self.tree[self.tree.bare(id)], Syntax::Inline(_)) || !self.has_dice(id);
        let (numbers, dice): (Vec<_>, Vec<_>) =
            self.tree.addends(self.tree.bare(entry)).into_iter().partition(|&(_, id)| is_number(id));
        let term = |(operator, id)| (operator == BinaryOp::Add && self.tree.dice(id).is_some()).then_some(id);
        Some((dice.into_iter().map(term).collect::<Option<_>>()?, numbers))
    }

    /// The entries of `{…}`, which is the only bracket that most dialects let hold several.
    pub(crate) fn braced(&self, group: Id) -> Result<Vec<Id>> {
        match &self.tree[group] {
            Syntax::Group(Bracket::Curly, entries) if !entries.is_empty() => Ok(entries.clone()),
            Syntax::Group(_, entries) if entries.is_empty() => {
                Err(self.blame(group, Error::new(Code::Syntax, "these brackets are empty")))
            }
            _ => Err(self.blame(group, Error::new(Code::Syntax, "a group is written in braces: `{a, b}`"))),
        }
    }
}
