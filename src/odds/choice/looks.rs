//! Sorts the options of a choice by what a test at the start of its body can tell of them.
//!
//! In `best some in subsets $tiles do if sum $some == $total then … else false end end`, options with the same sum
//! look alike. The test is run once for each look, and all the options that it rules out share one row.

use std::rc::Rc;
use std::sync::Arc;

use crate::error::Result;
use crate::odds::atom::{Atom, Element};
use crate::odds::engine::Engine;
use crate::odds::interner::Interner;
use crate::odds::plan::{Id, Op, Plan, Variable};
use crate::odds::weight::Weight;

/// So few options are as quickly tried one by one.
const FEW_OPTIONS: usize = 8;

/// The look of each of some options, to the test of one body.
pub(super) struct Looks {
    body: Id,
    options: Arc<[Element]>,
    numbers: Rc<[usize]>,
}

impl<W: Weight> Engine<'_, '_, W> {
    /// The look of each option, numbered in the order met. `None` if that would spare nothing. It changes `variable`.
    pub(super) fn looks(
        &mut self,
        body: Id,
        variable: Variable,
        options: &Arc<[Element]>,
    ) -> Result<Option<Rc<[usize]>>> {
        if let Some(latest) = &self.means.looks
            && latest.body == body
            && Arc::ptr_eq(&latest.options, options)
        {
            return Ok(Some(latest.numbers.clone()));
        }
        let probes = if options.len() > FEW_OPTIONS { probes(self.plan, body, variable) } else { Vec::new() };
        if probes.is_empty() {
            return Ok(None);
        }
        let (mut known, mut look) = (Interner::new(probes.len()), vec![Atom::ZERO; probes.len()]);
        let mut numbers = Vec::with_capacity(options.len());
        for option in options.iter() {
            self.variables[variable.0] = option.value;
            for (cell, &probe) in look.iter_mut().zip(&probes) {
                *cell = self.probe(probe)?;
            }
            numbers.push(known.intern(&look));
        }
        let looks = Looks { body, options: options.clone(), numbers: numbers.into() };
        Ok(Some(self.means.looks.insert(looks).numbers.clone()))
    }
}

/// If `body` is a pure test with an arm that ignores `variable`: the largest parts of the test that read only that.
fn probes(plan: &Plan, body: Id, variable: Variable) -> Vec<Id> {
    let reads = |id: &Id| plan[*id].touches.contains(&variable);
    let (mut probes, mut waiting) = (Vec::new(), Vec::new());
    if let (Op::If | Op::Case(_), [test, arms @ ..]) = (&plan[body].op, &*plan[body].operands)
        && plan[*test].is_pure()
        && !arms.iter().all(reads)
    {
        waiting.push(*test);
    }
    while let Some(id) = waiting.pop() {
        match *plan[id].touches {
            [only] if only == variable => probes.push(id),
            _ => waiting.extend(plan[id].operands.iter().copied().filter(reads)),
        }
    }
    probes
}
