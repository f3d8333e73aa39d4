//! Calls that were not inlined, which is to say recursion.

use super::Engine;
use super::flow::Gathering;
use crate::error::{Code, Result};
use crate::limits;
use crate::odds::distribution::{Distribution, LostMass};
use crate::odds::plan::Node;
use crate::odds::weight::Weight;

#[derive(Default)]
pub(super) struct CallDepth {
    /// How many calls lead to the node at hand.
    pub(super) levels: usize,
    /// The most levels that a call below the node at hand has asked for.
    pub(super) deepest: usize,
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
        (self.calls.levels, self.open_repeats) = (self.calls.levels + levels, self.open_repeats + 1);
        for (arguments, reach) in arguments.rows {
            if follows_from_mean && let Some(truths) = self.truths_of_call(index, &arguments, node.site)? {
                self.gather(&mut results, &node.outputs, &truths, &reach)?;
                continue;
            }
            let distribution = self.preserving(&function.parameters, |engine| {
                engine.load(function.parameters.iter().copied(), &arguments);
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
}
