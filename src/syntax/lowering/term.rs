//! The dice term that every notation is read into, and its lowering to a [`Pool`].
//!
//! A reader lowers a term's operands itself, since each notation has its own arithmetic. What can be
//! refused without rolling is refused here, alike for all of them.

use std::cmp::Ordering;

use super::{Language, Lowering};
use crate::error::{Code, Error, Result};
use crate::ir::{Action, Explosion, Modifier, Node, NodeId, Pool, PoolSource, Tally, TallyUse, rules};
use crate::limits::{self, Limits};
use crate::source::Span;
use crate::value::{BinaryOp, Comparison, End, Selection, Test, Value};

/// Dice, or the entries of a group, and what is done to them in order.
pub(crate) struct Term {
    pub(crate) elements: PoolSource,
    /// How many elements there are, if the text says so.
    pub(crate) written: Option<i64>,
    pub(crate) suffixes: Vec<Suffix>,
    pub(crate) span: Span,
}

/// One modifier as it stands in the text, such as the `kh3` of `4d6kh3`.
pub(crate) struct Suffix {
    pub(crate) step: Step,
    /// Its number, if that is a literal.
    pub(crate) written: Option<i64>,
    pub(crate) span: Span,
}

pub(crate) enum Step {
    /// Neighbours that reroll until clear act as one, so that neither brings back what the other cleared.
    Modify(Modifier),
    /// Rerolls until clear, whatever the step before has cleared.
    RerollAfresh(Test<NodeId>),
    /// Advantage or disadvantage: keeps this end of exactly two dice.
    Edge(End),
    Success(Test<NodeId>),
    Failure(Test<NodeId>),
}

/// A number within a term. A literal is checked more strictly: `0d6` is refused, but a computed count may be 0.
#[derive(Clone, Copy)]
pub(crate) struct Operand {
    pub(crate) node: NodeId,
    pub(crate) written: Option<i64>,
}

impl<'a, L: Language<'a>> Lowering<'a, L> {
    pub(crate) fn checked_count(&self, count: Operand) -> Result<NodeId> {
        self.refuse_written_zero(count, "a number of dice")?;
        self.check_written(count, rules::dice_count)
    }

    pub(crate) fn checked_sides(&self, sides: Operand) -> Result<NodeId> {
        self.check_written(sides, crate::pool::rules::sides)
    }

    pub(crate) fn refuse_written_zero(&self, operand: Operand, role: &str) -> Result<()> {
        match operand.written {
            Some(0) => Err(written_zero(role).at(self.source, self.builder.span(operand.node))),
            _ => Ok(()),
        }
    }

    pub(crate) fn term_pool(&mut self, term: Term) -> Result<Pool> {
        let Term { mut elements, mut written, suffixes, span } = term;
        if let Some(excess) = suffixes.get(limits::MODIFIERS) {
            return Err(too_many_modifiers().at(self.source, excess.span));
        }
        if let PoolSource::Dice { count, .. } = &mut elements
            && let Some(edge) = suffixes.iter().find(|suffix| matches!(suffix.step, Step::Edge(_)))
        {
            *count = self.exactly_two(*count, edge.span)?;
        }
        let mut pool = Pool::of(elements);
        for suffix in suffixes {
            if matches!(suffix.step, Step::Modify(Modifier::Explode(style, _)) if style != Explosion::Compound)
            {
                written = None;
            }
            self.check_suffix(&pool, &suffix, written).map_err(|error| error.at(self.source, suffix.span))?;
            self.apply_suffix(&mut pool, suffix);
        }
        self.builder.check_endless(&pool, self.limits).map_err(|error| error.at(self.source, span))?;
        Ok(pool)
    }

    fn check_written<T>(&self, operand: Operand, rule: fn(&Value, Limits) -> Result<T>) -> Result<NodeId> {
        if let Some(written) = operand.written {
            rule(&written.into(), self.limits)
                .map_err(|error| error.at(self.source, self.builder.span(operand.node)))?;
        }
        Ok(operand.node)
    }

    /// The count of dice that advantage or disadvantage is put on, which fails unless it is 2.
    fn exactly_two(&mut self, count: NodeId, span: Span) -> Result<NodeId> {
        let too_few = Error::new(Code::AdvantageOnOne, "advantage and disadvantage need two dice")
            .with_help("write `2d20a` or `2d20d`");
        let too_many = Error::new(Code::AdvantageOnMany, "advantage and disadvantage take only two dice")
            .with_help("keep the best of more with `kh1`, the worst with `kl1`");
        let builder = &mut *self.builder;
        match builder.as_constant(count).and_then(Value::scalar_number).map(|count| count.cmp(&2.into())) {
            Some(Ordering::Less) => return Err(too_few.at(self.source, span)),
            Some(Ordering::Greater) => return Err(too_many.at(self.source, span)),
            Some(Ordering::Equal) => return Ok(count),
            None => {}
        }
        let slot = builder.slot(None);
        let bind = builder.add(Node::SetLocal(slot, count), builder.span(count));
        let branches =
            [(Comparison::Less, too_few), (Comparison::Greater, too_many)].map(|(comparison, error)| {
                let (count, two) = (builder.add(Node::Local(slot), span), builder.constant(2, span));
                (
                    builder.binary(count, BinaryOp::Compare(comparison), two, span),
                    builder.add(Node::Fail(error), span),
                )
            });
        let otherwise = builder.constant(2, span);
        let checked = builder.add(Node::If { branches: branches.into(), otherwise }, span);
        Ok(builder.add(Node::Sequence(vec![bind, checked]), span))
    }

    /// `size` is the number of elements, if it is known.
    fn check_suffix(&self, pool: &Pool, suffix: &Suffix, size: Option<i64>) -> Result<()> {
        match (&suffix.step, &pool.tally) {
            (Step::Success(_), Some(Tally { success: Some(_), .. }))
            | (Step::Failure(_), Some(Tally { failure: Some(_), .. })) => {
                Err(Error::new(Code::Ambiguous, "a term takes one `cs` and one `cf`"))
            }
            (Step::Success(_) | Step::Failure(_), _) => Ok(()),
            (Step::Modify(Modifier::Sort(_)), _) if !matches!(pool.source, PoolSource::Totals(_)) => Ok(()),
            (_, Some(_)) => {
                Err(Error::new(Code::Ambiguous, "the dice are already counted when this modifier applies")
                    .with_help("put `cs` and `cf` last, as in `10d10!cs>=8`"))
            }
            (Step::Modify(Modifier::Select(selection, _)), None) => {
                self.check_selection(*selection, suffix.written, size)
            }
            (Step::Modify(Modifier::Keep(_) | Modifier::Drop(_)), None)
            | (Step::Modify(Modifier::Pick { action: Action::Keep | Action::Drop, .. }), None) => Ok(()),
            _ if matches!(pool.source, PoolSource::Dice { .. }) => Ok(()),
            _ if self.has_compound_dice(pool) => Err(Error::new(Code::UnknownOperator, "each of these dice is made of several rolls, so they take only keep, drop and count modifiers")
                .with_help("a loop can change each, as in `for x in 2d66 do if x == 11 then d66 else x end end`")),
            _ => Err(Error::new(Code::UnknownOperator, "a group takes only keep, drop and count modifiers")
                .with_help("put this one on the dice inside it")),
        }
    }

    /// Whether these are dice such as `2d66` or `3d[1d4, 5]`, which are lowered to one roll that is repeated.
    fn has_compound_dice(&self, pool: &Pool) -> bool {
        let PoolSource::Elements(lists) = &pool.source else { return false };
        matches!(lists[..], [only] if matches!(self.builder[only], Node::Repeat { .. }))
    }

    fn check_selection(&self, selection: Selection, count: Option<i64>, size: Option<i64>) -> Result<()> {
        let is_chat = self.limits == Limits::Chat;
        if is_chat && size == Some(1) {
            let cause = "under the chat limits a keep or drop needs two dice or more";
            return Err(Error::new(Code::AdvantageOnOne, cause));
        }
        let Some(count) = count else { return Ok(()) };
        let (verb, drops_nothing) = match selection {
            Selection::Keep(_) => ("keep", Some(count) == size),
            Selection::Drop(_) => ("drop", count == 0),
        };
        match size {
            Some(size) if count > size => {
                Err(Error::new(Code::KeepsTooMany, format!("cannot {verb} {count} of {size}")))
            }
            _ if is_chat && drops_nothing => {
                Err(Error::new(Code::DropsNothing, "this drops nothing, which the chat limits refuse"))
            }
            _ if count == 0 => Err(written_zero("a number to keep or drop")),
            _ => Ok(()),
        }
    }

    fn apply_suffix(&mut self, pool: &mut Pool, suffix: Suffix) {
        let uncounted = Tally { success: None, failure: None, usage: TallyUse::Count };
        match (suffix.step, pool.modifiers.last_mut()) {
            (Step::Modify(Modifier::RerollUntilClear(tests)), Some(Modifier::RerollUntilClear(adjacent))) => {
                adjacent.extend(tests);
            }
            (Step::Modify(modifier), _) => pool.modifiers.push(modifier),
            (Step::RerollAfresh(test), _) => pool.modifiers.push(Modifier::RerollUntilClear(vec![test])),
            (Step::Edge(end), _) => {
                let one = self.builder.constant(1, suffix.span);
                pool.modifiers.push(Modifier::Select(Selection::Keep(end), one));
            }
            (Step::Success(test), _) => pool.tally.get_or_insert(uncounted).success = Some(test),
            (Step::Failure(test), _) => pool.tally.get_or_insert(uncounted).failure = Some(test),
        }
    }
}

pub(crate) fn too_many_modifiers() -> Error {
    Error::new(Code::Limit, "more than 1,000 modifiers on one term")
}

fn written_zero(role: &str) -> Error {
    Error::new(Code::BadCount, format!("{role} cannot be written as 0"))
}
