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

/// The places of the options that look alike, for each look.
type Alike = Rc<[Vec<usize>]>;

/// How some options look to the test of one body.
pub(super) struct Looks {
    body: Id,
    options: Arc<[Element]>,
    alike: Alike,
}

impl<W: Weight> Engine<'_, '_, W> {
    /// Sorts the options by their looks. `None` if that would spare nothing. It changes `variable`.
    pub(super) fn looks(
        &mut self,
        body: Id,
        variable: Variable,
        options: &Arc<[Element]>,
    ) -> Result<Option<Alike>> {
        if let Some(latest) = &self.means.looks
            && latest.body == body
            && Arc::ptr_eq(&latest.options, options)
        {
            return Ok(Some(latest.alike.clone()));
        }
        let probes = if options.len() > FEW_OPTIONS { probes(self.plan, body, variable) } else { Vec::new() };
        if probes.is_empty() {
            return Ok(None);
        }
        let (mut known, mut look) = (Interner::new(probes.len()), vec![Atom::ZERO; probes.len()]);
        let mut alike = Vec::new();
        for (place, option) in options.iter().enumerate() {
            self.variables[variable.0] = option.value;
            for (cell, &probe) in look.iter_mut().zip(&probes) {
                *cell = self.probe(probe)?;
            }
            let number = known.intern(&look);
            alike.resize_with(known.len(), Vec::new);
            alike[number].push(place);
        }
        let looks = Looks { body, options: options.clone(), alike: alike.into() };
        Ok(Some(self.means.looks.insert(looks).alike.clone()))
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
