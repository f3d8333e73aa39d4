//! What a program can tell of a card, so that cards which it cannot tell apart become one.
//!
//! To `(draw $pack).rank == 14` a pack has two kinds of card, and 245 ways to be partly dealt.

mod analysis;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Id, Op, Plan, Variable};
use crate::error::Result;
use crate::odds::atom::{Atom, Atoms};
use crate::odds::bytecode::{Bytecode, Failure};
use crate::odds::meter::Meter;
use crate::odds::query::Demand;

/// A sight with more probes than this is taken to see everything.
const MOST_PROBES: usize = 256;

/// All that is looked at in a value, or in each element of a list. Without probes, it is the value itself.
#[derive(Clone, Debug, Default)]
pub(in crate::odds) struct Sight(Option<Rc<[Probe]>>);

/// Something that is worked out from a value alone.
#[derive(Clone, Debug)]
struct Probe {
    node: Id,
    input: Input,
    /// What is looked at in the result.
    then: Sight,
}

#[derive(Clone, Debug)]
enum Input {
    /// The node is pure, and reads only this.
    Variable(Variable),
    /// The node is such a test of this. If it has this truth, what is looked at next is the value itself.
    Guard(Variable, bool),
    /// The value is the one operand of this operation that is not a constant.
    Operand(Rc<(Op, Vec<Option<Atom>>)>),
}

impl Probe {
    /// Whether the two work out the same, as the copies of a node in an unrolled loop do.
    fn is_like(&self, other: &Self) -> bool {
        let is_same = self.node == other.node;
        match (&self.input, &other.input) {
            (Input::Operand(own), Input::Operand(others)) => {
                is_same || own.1 == others.1 && own.0.is_like(&others.0)
            }
            (Input::Variable(_), Input::Variable(_)) => is_same,
            (Input::Guard(_, own), Input::Guard(_, others)) => is_same && own == others,
            _ => false,
        }
    }
}

impl Sight {
    pub(super) const WHOLE: Self = Self(None);

    fn blind() -> Self {
        Self(Some(Rc::new([])))
    }

    fn of(node: Id, input: Input, then: &Self) -> Self {
        let then = if then.size() < MOST_PROBES / 2 { then.clone() } else { Self::WHOLE };
        Self(Some(Rc::new([Probe { node, input, then }])))
    }

    pub(in crate::odds) fn is_whole(&self) -> bool {
        self.0.is_none()
    }

    fn size(&self) -> usize {
        self.0.iter().flat_map(|probes| probes.iter()).map(|probe| 1 + probe.then.size()).sum()
    }

    /// Widens this to see all that `other` does, and says whether that changed it.
    fn include(&mut self, other: &Self) -> bool {
        let (Some(own), Some(others)) = (&self.0, &other.0) else { return self.0.take().is_some() };
        let (mut probes, mut has_changed) = (own.to_vec(), false);
        for probe in others.iter() {
            match probes.iter_mut().find(|known| known.is_like(probe)) {
                Some(known) => has_changed |= known.then.include(&probe.then),
                None => {
                    probes.push(probe.clone());
                    has_changed = true;
                }
            }
        }
        *self = Some(Self(Some(probes.into()))).filter(|it| it.size() <= MOST_PROBES).unwrap_or_default();
        has_changed
    }
}

/// Sorts values into those that look alike to a sight, and remembers one for each look.
#[derive(Default)]
pub(in crate::odds) struct Eye {
    bytecode: Bytecode,
    variables: Vec<Atom>,
    /// By the address of a sight's probes: the first value that looked each way, and what stands for each value.
    firsts: FxHashMap<(*const Probe, Vec<Atom>), Atom>,
    known: FxHashMap<(*const Probe, Atom), Atom>,
}

impl Eye {
    /// The one value that stands for all that look like `face`. `sight` has to outlive this eye.
    pub(in crate::odds) fn stand_in(
        &mut self,
        face: Atom,
        sight: &Sight,
        plan: &Plan,
        atoms: &mut Atoms,
        meter: &mut Meter<'_>,
    ) -> Result<Atom> {
        let Some(probes) = &sight.0 else { return Ok(face) };
        if let Some(&known) = self.known.get(&(probes.as_ptr(), face)) {
            return Ok(known);
        }
        // A truth turns into a number when a list of it is totalled, which the probes would not show.
        if matches!(face, Atom::TRUE | Atom::FALSE) || atoms.scalar(face).is_err() {
            return Ok(face);
        }
        let mut look = Vec::new();
        self.variables.resize(plan.variables, Atom::UNSET);
        self.look(face, sight, &mut look, plan, atoms, meter)?;
        meter.spend(4 + look.len() as u64)?;
        meter.reserve(128 + size_of_val(&*look))?;
        let first = *self.firsts.entry((probes.as_ptr(), look)).or_insert(face);
        self.known.insert((probes.as_ptr(), face), first);
        Ok(first)
    }

    fn look(
        &mut self,
        value: Atom,
        sight: &Sight,
        look: &mut Vec<Atom>,
        plan: &Plan,
        atoms: &mut Atoms,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        let Some(probes) = sight.0.as_ref().filter(|_| !atoms.is_list(value)) else {
            look.push(value);
            return Ok(());
        };
        for Probe { node, input, then } in probes.iter() {
            let result = match input {
                Input::Operand(operation) => apply(&operation.0, &operation.1, value, atoms).ok(),
                Input::Variable(variable) | Input::Guard(variable, _) => {
                    self.variables[variable.0] = value;
                    match self.bytecode.run(*node, plan, atoms, &mut self.variables, meter) {
                        Err(Failure::Halt(error)) => return Err(error),
                        other => other.ok(),
                    }
                }
            };
            match (result.filter(|&result| atoms.checked(result).is_ok()), input) {
                (Some(result), Input::Guard(_, wanted)) if let Ok(truth) = atoms.is_true(result) => {
                    look.push(Atom::truth(truth));
                    if truth == *wanted {
                        self.look(value, then, look, plan, atoms, meter)?;
                    }
                }
                (Some(result), Input::Variable(_) | Input::Operand(_)) => {
                    self.look(result, then, look, plan, atoms, meter)?
                }
                // A value that fails stands alone, so that the error is its own.
                _ => look.extend([Atom::UNSET, value]),
            }
        }
        Ok(())
    }
}

fn apply(op: &Op, operands: &[Option<Atom>], value: Atom, atoms: &mut Atoms) -> Result<Atom> {
    let operands: Vec<_> =
        operands.iter().map(|it| atoms.project(it.unwrap_or(value), &Demand::Total)).collect();
    match op {
        Op::If | Op::Case(_) => op.way(value, atoms).map(|way| Atom::whole(way as i64)),
        Op::Chain(operators) => (operators.iter().zip(&operands[1..]))
            .try_fold(operands[0], |left, (&operator, &right)| atoms.binary(left, operator, right)),
        _ => op.apply(&operands, &Demand::Total, atoms),
    }
}
