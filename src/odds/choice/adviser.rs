//! Tells the roller which option to take.
//!
//! A game asks again at every turn. So the plan takes the locals as unknowns, and the positions that
//! it has solved are kept from one question to the next.

use super::Means;
use crate::budget::Budget;
use crate::distribution::Progress;
use crate::error::{Code, Error, Result};
use crate::ir::{Boosts, FixedNames, Names, Slot};
use crate::limits;
use crate::odds::atom::Atoms;
use crate::odds::engine::{Engine, Horizon, Stop};
use crate::odds::meter::{Meter, Unbilled};
use crate::odds::plan::{Choice, Plan};
use crate::odds::{Goal, Question};
use crate::value::{End, Value};

/// Nothing is shown on the way, so one round goes as far as it takes.
const HORIZON: Horizon =
    Horizon { tolerance: 1e-15, levels: limits::CALLS, loop_steps: u64::MAX, gives_up_at: None };

/// The index of the option to take, and the mean under each.
pub(crate) struct Advice {
    pub(crate) taken: usize,
    pub(crate) means: Vec<f64>,
    /// Whether the means are those of truths.
    pub(crate) are_chances: bool,
}

/// It holds for one choice, for as long as the globals and the stack that this reads stay the same.
pub(crate) struct Adviser {
    plan: Plan,
    atoms: Atoms,
    means: Means,
    /// The choice's variable, then each local that is an unknown of the plan.
    slots: Vec<Slot>,
    /// The locals that it was planned for.
    locals: Vec<Option<Value>>,
}

impl Adviser {
    /// The question's root is the body of a choice, which binds `slot` to one of `options`.
    pub(crate) fn new(
        question: &Question<'_>,
        (slot, boosts): (Slot, Boosts),
        options: &[Value],
        names: &mut dyn Names,
        budget: &mut Budget,
    ) -> Result<Self> {
        let given = question.locals.iter().flatten().chain(question.stack).chain(options);
        let (program, names) = &mut FixedNames::of(question.program, question.root, given.clone(), names)?;
        let is_set = |own: &Slot| *own != slot && matches!(question.locals.get(own.index()), Some(Some(_)));
        let mut slots: Vec<_> = program.slots_read(question.root).into_iter().filter(is_set).collect();
        slots.sort_by_cached_key(|slot| slot.index());
        slots.dedup();
        slots.insert(0, slot);
        let mut plan_for = |slots: &[Slot]| {
            let mut atoms = Atoms::new(Unbilled::default());
            given.clone().for_each(|value| _ = atoms.intern(value));
            let question = Question { program, goal: Goal::Means(slots, boosts), ..*question };
            let plan = Plan::new(&question, names, &mut atoms, &mut Meter::new(budget, &mut |_| {}))?;
            Ok(Self {
                plan,
                atoms,
                means: Means::default(),
                slots: slots.to_vec(),
                locals: question.locals.to_vec(),
            })
        };
        // A recursion that passes on a `roll` argument needs to know the locals that this reads.
        plan_for(&slots).or_else(|_: Error| plan_for(&slots[..1]))
    }

    /// Whether its plan also holds for these locals and options. `read` are the slots that the body reads.
    pub(crate) fn suits(&mut self, locals: &[Option<Value>], read: &[Slot], options: &[Value]) -> bool {
        let is_alike = |slot: &Slot| match (&self.locals[slot.index()], &locals[slot.index()]) {
            _ if *slot == self.slots[0] => true,
            (Some(_), Some(_)) if self.slots.contains(slot) => true,
            (then, now) => then == now,
        };
        let kinds = |atoms: &Atoms| (atoms.are_numeric(), atoms.has_huge_number(), atoms.text_fields().len());
        let before = kinds(&self.atoms);
        locals.iter().flatten().chain(options).for_each(|value| _ = self.atoms.intern(value));
        read.iter().all(is_alike) && kinds(&self.atoms) == before
    }

    /// After an error it is of no further use.
    pub(crate) fn advise(
        mut self,
        locals: &[Option<Value>],
        options: &[Value],
        end: End,
        budget: &mut Budget,
    ) -> Result<(Advice, Self)> {
        let (mut silent, root) = (|_: Progress<'_>| {}, &self.plan[self.plan.root]);
        let mut engine = Engine::<f64>::new(&self.plan, self.atoms, Meter::new(budget, &mut silent), HORIZON);
        engine.means = self.means;
        for (slot, unknown) in self.slots.iter().zip(&self.plan.unknowns).skip(1) {
            engine.variables[unknown.0] =
                engine.atoms.intern(locals[slot.index()].as_ref().unwrap_or(&Value::ZERO));
        }
        let options: Vec<_> = options.iter().map(|option| engine.atoms.intern(option)).collect();
        let choice = Choice { variable: self.plan.unknowns[0], end, is_subsets: false };
        let (taken, means) = match engine.compare(self.plan.root, choice, options.into_iter(), root.site) {
            Ok(_) if engine.means.is_short => {
                Err(Error::new(Code::NoOdds, "the means of these options cannot be settled"))
            }
            Ok(found) => Ok(found),
            Err(Stop::Fault(fault)) => Err(engine.faults[fault].clone()),
            Err(Stop::Halt(error)) => Err(error),
        }?;
        (self.atoms, self.means) = engine.into_memory();
        Ok((Advice { taken, means, are_chances: self.plan.yields_truth(self.plan.root) }, self))
    }
}
