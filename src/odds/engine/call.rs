//! Calls that were not inlined, which is to say recursion.

use std::hash::{Hash, Hasher};
use std::mem::take;

use rustc_hash::FxHasher;

use super::Engine;
use super::flow::Gathering;
use crate::error::{Code, Result};
use crate::limits;
use crate::odds::atom::Atom;
use crate::odds::distribution::{Distribution, LostMass};
use crate::odds::foresight::{Scout, Stopwatch};
use crate::odds::plan::{Id, Node};
use crate::odds::weight::Weight;

/// The least memory that remembering one call takes.
const BYTES_PER_CALL: usize = 256;

/// A call about to start: its body, the variables, and how many calls lead to it.
#[derive(Clone)]
struct Entry {
    /// A hash of what the call would be remembered by.
    caller: u64,
    body: Id,
    variables: Vec<Atom>,
    levels: usize,
}

#[derive(Default)]
pub(super) struct Calls {
    /// How many calls lead to the node at hand.
    pub(super) levels: usize,
    /// The most levels that a call below the node at hand has asked for.
    pub(super) deepest: usize,
    /// The outermost call at hand, the time since it began, and how many calls it has led to.
    outermost: Option<(Entry, Stopwatch, usize)>,
    /// For a scout, calls are only noted here, and left unexplored.
    noted: Option<Vec<Entry>>,
}

impl<W: Weight> Engine<'_, '_, W> {
    pub(super) fn call(&mut self, node: &Node, function: usize, levels: usize) -> Result<Distribution<W>> {
        self.encounters.loop_or_call = true;
        self.calls.deepest = self.calls.deepest.max(self.calls.levels + levels);
        let is_too_deep = self.calls.levels + levels > limits::CALLS;
        if self.horizon.gives_up_at.is_some_and(|steps| is_too_deep || self.meter.steps() > steps) {
            return Err(limits::too_many_calls());
        }
        if is_too_deep {
            return Ok(Distribution::failing(self.faults.number(node.site, limits::too_many_calls())));
        }
        if self.calls.levels + levels > self.horizon.levels {
            self.encounters.end_of_levels = true;
            return Ok(Distribution::all_lost(LostMass::unexplored(1.0)));
        }

        let (index, function) = (function, &self.plan.functions[function]);
        let follows_from_mean = !W::IS_EXACT
            && self.plan.has_choice
            && function.yields_truth
            && node.outputs.is_empty()
            && self.calls.levels == 0;
        let arguments = self.combinations(&node.operands)?;
        let mut results = Gathering::of(node);
        results.rows.lost_mass = arguments.lost_mass;
        let is_outermost = self.calls.levels == 0;
        let mut caller = FxHasher::default();
        node.site.hash(&mut caller);
        node.inputs.variables().for_each(|input| self.variables[input.0].hash(&mut caller));
        (self.calls.levels, self.open_repeats) = (self.calls.levels + levels, self.open_repeats + 1);
        for (arguments, reach) in arguments.rows {
            if follows_from_mean && let Some(truths) = self.truths_of_call(index, &arguments, node.site)? {
                self.gather(&mut results, &node.outputs, &truths, &reach)?;
                continue;
            }
            let distribution = self.preserving(&function.parameters, |engine| {
                engine.load(function.parameters.iter().copied(), &arguments);
                if engine.note_call(caller.finish(), function.body, is_outermost)? {
                    return Ok(Distribution::all_lost(LostMass::unexplored(1.0)).into());
                }
                let (body, distribution) = (&engine.plan[function.body], engine.distribution(function.body)?);
                // What the calls of a function together want of it may be more than this one does.
                engine.roll_column(distribution, 0, &body.demand)
            })?;
            self.gather(&mut results, &self.plan[function.body].outputs, &distribution, &reach)?;
        }
        (self.calls.levels, self.open_repeats) = (self.calls.levels - levels, self.open_repeats - 1);

        // Where calls branch, each level would otherwise double the outcomes.
        let distribution = results.rows.finish();
        let is_cut = distribution.lost_mass.unexplored > 0.0
            || distribution
                .lost_mass
                .faults
                .iter()
                .any(|&(fault, _)| self.faults[fault].code() == Code::Limit);
        Ok(if is_cut { distribution.pruned(self.horizon.tolerance) } else { distribution })
    }

    /// Counts a call whose arguments are loaded, and refuses the recursion if it shows that it cannot end within the limits.
    /// Says whether the call is only a scout's.
    fn note_call(&mut self, caller: u64, body: Id, is_outermost: bool) -> Result<bool> {
        let entry = || Entry { caller, body, variables: self.variables.clone(), levels: self.calls.levels };
        if let Some(noted) = &mut self.calls.noted {
            noted.push(entry());
            return Ok(true);
        }
        // Choices have a scout of their own, and a try at following every call soon gives up by itself.
        if is_outermost && !self.plan.has_choice && self.horizon.gives_up_at.is_none() {
            self.calls.outermost = Some((entry(), Stopwatch::new(&self.meter), 0));
        }
        let Some((outermost, stopwatch, calls)) = &mut self.calls.outermost else { return Ok(false) };
        *calls += 1;
        if let Some(scout) = Scout::if_due(stopwatch, *calls, &self.meter) {
            // What a scout works out has its calls cut off, so none of it may be kept.
            let (from, variables, encounters) = (outermost.clone(), self.variables.clone(), self.encounters);
            let kept = (
                take(&mut self.calls),
                take(&mut self.memos),
                take(&mut self.conditions),
                take(&mut self.loops),
            );
            let verdict = self.scout_calls(scout, &from);
            (self.calls, self.memos, self.conditions, self.loops) = kept;
            (self.variables, self.encounters) = (variables, encounters);
            verdict?;
        }
        Ok(false)
    }

    /// Walks from call to call. All within the horizon will be worked out, however unlikely, so any way is as good as another.
    #[cold]
    fn scout_calls(&mut self, mut scout: Scout, from: &Entry) -> Result<()> {
        while scout.next_walk(&mut self.meter)? {
            self.meter.fits(scout.states().saturating_mul(BYTES_PER_CALL))?;
            let (mut next, mut callers) = (Some(from.clone()), Vec::new());
            while let Some(Entry { caller, body, variables, levels }) =
                next.filter(|_| scout.has_time(&self.meter))
            {
                callers.push(caller);
                self.variables = variables;
                self.calls = Calls { levels, noted: Some(Vec::new()), ..Calls::default() };
                let worked_out = self.distribution(body);
                self.memos.clear(&mut self.meter);
                worked_out?;
                next = scout.any(self.calls.noted.as_deref().unwrap_or_default()).cloned();
            }
            scout.visit_far_half(&callers);
        }
        Ok(())
    }
}
