//! A faster way to roll plain notation for its total alone, with whole numbers only.

mod buffer;
mod term;

use self::buffer::FaceBuffer;
use self::term::{Held, PlainTerm};
use super::simulate::{Counts, check_size};
use crate::budget::Budget;
use crate::error::Result;
use crate::ir::{
    Explosion, Modifier, Node, NodeId, Pool, PoolSource, Program, Sides, Tally, TallyUse, rules,
};
use crate::limits::Limits;
use crate::pool::Measure;
use crate::random::Dice;
use crate::value::{BinaryOp, Comparison, Test, Value, overflow};

/// Beyond these the roller is used, which also knows every limit.
const MOST_DICE: u64 = 100_000;
const MOST_SIDES: i64 = 1 << 16;
const MOST_LEVELS: usize = 32;
/// Trials are worked out side by side, this many at a time, which keeps the inner loops tight.
pub(super) const BLOCK: usize = 64;

pub(super) struct Quick {
    root: Formula,
    is_truth: bool,
    terms: Vec<PlainTerm>,
}

enum Formula {
    Constant(i64),
    /// An index into the terms.
    Term(usize),
    Chain(Box<Formula>, Vec<(Operator, Formula)>),
}

#[derive(Clone, Copy)]
enum Operator {
    Add,
    Subtract,
    Multiply,
    Compare(Comparison),
}

impl Quick {
    pub(super) fn of(program: &Program, root: NodeId, limits: Limits) -> Option<Self> {
        let mut recognizer = Recognizer { program, limits, terms: Vec::new() };
        let root = recognizer.formula(root, 0)?;
        let is_truth = matches!(&root, Formula::Chain(_, links) if matches!(links.last(), Some((Operator::Compare(_), _))));
        let dice: usize = recognizer.terms.iter().map(|term| term.count.max(1_000)).sum();
        (dice as u64 <= MOST_DICE).then_some(Self { root, is_truth, terms: recognizer.terms })
    }

    pub(super) fn roll(
        &self,
        trials: u64,
        dice: &mut Dice,
        budget: &mut Budget,
        counts: &mut Counts,
    ) -> Result<()> {
        const WINDOW: usize = 1 << 12;
        let mut block = Trials {
            buffers: self.terms.iter().map(|term| FaceBuffer::new(term.sides)).collect(),
            held: Held::new(),
            dice,
        };
        let steps = 1 + self.terms.iter().map(|term| term.count as u64 / 16).sum::<u64>() + self.root.size();
        let value = |total: i64| if self.is_truth { Value::Truth(total != 0) } else { total.into() };
        // Totals near the first are counted in an array, and only stragglers in the map.
        let (mut near, mut lowest) = (vec![0u64; WINDOW], None);
        let ended = (0..trials).step_by(BLOCK).try_for_each(|done| {
            budget.renew();
            budget.spend(BLOCK as u64 * steps)?;
            let totals = block.totals(&self.root, &self.terms)?;
            let lowest = *lowest.get_or_insert(totals[0].saturating_sub(WINDOW as i64 / 2));
            for &total in &totals[..(trials - done).min(BLOCK as u64) as usize] {
                match total.checked_sub(lowest).and_then(|offset| near.get_mut(usize::try_from(offset).ok()?))
                {
                    Some(count) => *count += 1,
                    None => *counts.entry(value(total)).or_default() += 1,
                }
            }
            Ok(())
        });
        // A simulation that is stopped gives what it has, which without these would be only the stragglers.
        for (offset, count) in near.into_iter().enumerate().filter(|&(_, count)| count > 0) {
            *counts.entry(value(lowest.unwrap_or(0) + offset as i64)).or_default() += count;
        }
        ended.and_then(|()| check_size(counts.len(), 0))
    }
}

impl Formula {
    fn size(&self) -> u64 {
        match self {
            Self::Chain(first, links) => {
                first.size() + links.iter().map(|(_, operand)| operand.size()).sum::<u64>()
            }
            _ => 1,
        }
    }
}

struct Recognizer<'a> {
    program: &'a Program,
    limits: Limits,
    terms: Vec<PlainTerm>,
}

impl Recognizer<'_> {
    fn constant(&self, id: NodeId) -> Option<i64> {
        if let Node::Constant(Value::Number(number)) = &self.program[id] { number.to_integer() } else { None }
    }

    fn formula(&mut self, id: NodeId, level: usize) -> Option<Formula> {
        match &self.program[id] {
            _ if level > MOST_LEVELS => None,
            Node::Constant(_) => self.constant(id).map(Formula::Constant),
            Node::Measure(Measure::Sum, operand) => self.formula(*operand, level + 1),
            Node::Chain(first, links) => {
                let first = self.formula(*first, level + 1)?;
                let links = links.iter().map(|&(operator, operand)| {
                    let operator = match operator {
                        BinaryOp::Add | BinaryOp::Increase => Operator::Add,
                        BinaryOp::Subtract => Operator::Subtract,
                        BinaryOp::Multiply => Operator::Multiply,
                        BinaryOp::Compare(comparison) => Operator::Compare(comparison),
                        _ => return None,
                    };
                    Some((operator, self.formula(operand, level + 1)?))
                });
                Some(Formula::Chain(Box::new(first), links.collect::<Option<_>>()?))
            }
            Node::Pool(pool) => {
                self.terms.push(self.term(pool)?);
                Some(Formula::Term(self.terms.len() - 1))
            }
            _ => None,
        }
    }

    fn term(&self, pool: &Pool) -> Option<PlainTerm> {
        let PoolSource::Dice { count, sides: Sides::Numbered(sides), bonus: 0 } = pool.source else {
            return None;
        };
        let count = rules::dice_count(&self.constant(count)?.into(), self.limits).ok()? as usize;
        let sides = crate::pool::rules::sides(&self.constant(sides)?.into(), self.limits)
            .ok()
            .filter(|sides| (2..=MOST_SIDES).contains(sides))?;
        let (explodes, rest) = match &pool.modifiers[..] {
            [Modifier::Explode(Explosion::Add, None), rest @ ..] => (true, rest),
            all => (false, all),
        };
        let selection = match *rest {
            [] => None,
            [Modifier::Select(selection, named)] => {
                Some((selection, u64::try_from(self.constant(named)?).ok()?))
            }
            _ => return None,
        };
        let success = match &pool.tally {
            None => None,
            Some(Tally {
                success: Some(Test::Compare(comparison, target)),
                failure: None,
                usage: TallyUse::Count,
            }) => Some((*comparison, self.constant(*target)?)),
            Some(_) => return None,
        };
        Some(PlainTerm { count, sides: sides as u32, explodes, selection, success })
    }
}

struct Trials<'a> {
    buffers: Vec<FaceBuffer>,
    held: Held,
    dice: &'a mut Dice,
}

impl Trials<'_> {
    fn totals(&mut self, formula: &Formula, terms: &[PlainTerm]) -> Result<[i64; BLOCK]> {
        match formula {
            Formula::Constant(constant) => Ok([*constant; BLOCK]),
            Formula::Term(index) => {
                let (term, buffer) = (&terms[*index], &mut self.buffers[*index]);
                let mut totals = [0; BLOCK];
                if let (1, false, None, None) = (term.count, term.explodes, term.selection, term.success) {
                    totals
                        .iter_mut()
                        .zip(buffer.take(BLOCK, self.dice)?)
                        .for_each(|(total, &mut face)| *total = face.into());
                } else {
                    for total in &mut totals {
                        *total = term.roll(buffer, &mut self.held, self.dice)?;
                    }
                }
                Ok(totals)
            }
            Formula::Chain(first, links) => {
                let mut left = self.totals(first, terms)?;
                for (operator, operand) in links {
                    let right = self.totals(operand, terms)?;
                    match *operator {
                        Operator::Add => combine(&mut left, &right, i64::overflowing_add),
                        Operator::Subtract => combine(&mut left, &right, i64::overflowing_sub),
                        Operator::Multiply => combine(&mut left, &right, i64::overflowing_mul),
                        Operator::Compare(comparison) => {
                            combine(&mut left, &right, |a, b| (comparison.accepts(a.cmp(&b)).into(), false))
                        }
                    }?;
                }
                Ok(left)
            }
        }
    }
}

/// `apply` gives a result, and whether it overflowed.
#[inline]
fn combine(
    left: &mut [i64; BLOCK],
    right: &[i64; BLOCK],
    apply: impl Fn(i64, i64) -> (i64, bool),
) -> Result<()> {
    let mut has_overflowed = false;
    for (left, &right) in left.iter_mut().zip(right) {
        let (result, overflowed) = apply(*left, right);
        *left = result;
        has_overflowed |= overflowed;
    }
    if has_overflowed { Err(overflow()) } else { Ok(()) }
}
