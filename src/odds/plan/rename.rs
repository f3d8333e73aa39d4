//! Gives a variable of its own to each passing value of a loop. Processes that only share a name for their
//! temporaries, as the calls of one procedure do, are then seen to be apart.

use rustc_hash::FxHashMap;

use super::{Id, Live, Op, Plan, Variable};

impl Plan {
    /// Where a loop uses one variable for passing values that have nothing to do with each other, gives each value its
    /// own. Needs liveness, and says whether that is now out of date.
    pub(super) fn rename_temporaries(&mut self) -> bool {
        self.rewrite(&mut |plan, id| {
            if !matches!(plan[id].op, Op::Loop(_)) {
                return false;
            }
            let mut assignments = FxHashMap::<Variable, usize>::default();
            for node in plan.below(&[id]) {
                if let Op::Set(variable) = plan[node].op {
                    *assignments.entry(variable).or_default() += 1;
                }
            }
            assignments.retain(|variable, count| *count > 1 && !plan.globals.contains(variable));
            !assignments.is_empty()
                && plan.rewrite_below(id, &mut |plan, id| plan.rename_in(id, &assignments), 0)
        })
    }

    /// Renames each of `variables` from where a sequence sets it afresh, unless it is read after that sequence.
    fn rename_in(&mut self, sequence: Id, variables: &FxHashMap<Variable, usize>) -> bool {
        let mut has_renamed = false;
        let statements =
            if let Op::Sequence = self[sequence].op { self[sequence].operands.to_vec() } else { Vec::new() };
        // Where the latest value of each variable began, going backward.
        let mut starts = FxHashMap::default();
        for (index, &statement) in statements.iter().enumerate().rev() {
            let Op::Set(old) = self[statement].op else { continue };
            let is_live =
                self[statement].inputs.position(old).or(self[sequence].after.position(old)).is_some();
            if is_live || !variables.contains_key(&old) {
                continue;
            }
            let end = starts.insert(old, index).unwrap_or(statements.len());
            let uses: Vec<_> = statements[index..end].iter().flat_map(|&it| self.touching(it, old)).collect();
            if uses.iter().any(|&id| self[id].op.repeats() || matches!(self[id].op, Op::Split(..))) {
                continue;
            }
            let new = self.variable_like(old);
            self.rename(&uses, old, new);
            has_renamed = true;
        }
        has_renamed
    }

    /// Puts `new` for `old` in some nodes, of which each comes before its operands.
    pub(super) fn rename(&mut self, nodes: &[Id], old: Variable, new: Variable) {
        for &id in nodes.iter().rev() {
            match &mut self[id].op {
                Op::Get(variable) | Op::Set(variable) if *variable == old => *variable = new,
                // Liveness starts from what it last found at a loop.
                Op::Loop(details) => details.live_before.clear(),
                Op::For(details) => details.carried = Live::default(),
                _ => {}
            }
            self.derive_effects(id);
        }
    }
}
