//! Works backward through a plan to find what is wanted of each node and variable.

mod demands;

use smallvec::SmallVec;

use self::demands::if_wanted;
use super::numeric::Numeric;
use super::{Function, Id, ListReading, Live, Op, Plan, Variable, Variables, merge_into};
use crate::error::Result;
use crate::ir::LoopStart;
use crate::limits;
use crate::odds::atom::Atoms;
use crate::odds::meter::Meter;
use crate::odds::query::{Demand, ListChange};

/// What all calls of a function together want of it, and what it then needs.
#[derive(Clone, Default)]
struct Contract {
    result: Demand,
    after: Live,
    before: Live,
}

struct Analysis<'a, 'm> {
    plan: &'a mut Plan,
    atoms: &'a mut Atoms,
    meter: &'a mut Meter<'m>,
    contracts: Vec<Contract>,
    has_changed: bool,
    /// Whether anything in the plan reads the order of a list.
    reads_order: bool,
    /// Worked out when a loop first needs it.
    numeric: Option<Numeric>,
    /// The latest value met that a loop or a recursion hands on to its next pass.
    growing: Option<Id>,
    depth: usize,
    loops: usize,
}

pub(super) fn analyse(plan: &mut Plan, atoms: &mut Atoms, meter: &mut Meter<'_>) -> Result<()> {
    let contracts = vec![Contract::default(); plan.functions.len()];
    let reads_order = plan.wanted.needs_order()
        || plan.nodes.iter().any(|node| match &node.op {
            Op::Read(ListReading::Known(query)) | Op::Split(_, ListReading::Known(query), _) => {
                query.needs_order
            }
            Op::Read(ListReading::Element) | Op::Split(_, ListReading::Element | ListReading::Slice, _) => {
                true
            }
            Op::For(_) | Op::Choice(_) | Op::Replace | Op::View(ListChange::Slice(..)) => true,
            op => matches!(op, Op::Modify(modifier) if modifier.reads_order()),
        });
    let mut analysis = Analysis {
        reads_order,
        plan,
        atoms,
        meter,
        contracts,
        has_changed: true,
        numeric: None,
        growing: None,
        depth: 0,
        loops: 0,
    };
    while std::mem::take(&mut analysis.has_changed) {
        analysis.visit(analysis.plan.root, &analysis.plan.wanted.clone(), &mut Live::default())?;
        for function in 0..analysis.contracts.len() {
            let Function { body, recursive_body, .. } = analysis.plan.functions[function];
            for body in [body].into_iter().chain((recursive_body != body).then_some(recursive_body)) {
                let Contract { result, after: mut live, .. } = analysis.contracts[function].clone();
                analysis.visit(body, &result, &mut live)?;
                analysis.has_changed |= analysis.contracts[function].before.include(&live);
            }
        }
    }
    Ok(())
}

impl Analysis<'_, '_> {
    fn numeric(&mut self) -> &Numeric {
        self.numeric.get_or_insert_with(|| Numeric::of(self.plan, self.atoms))
    }

    /// Turns `live` from what is live after the node into what is live before it.
    fn visit(&mut self, id: Id, demand: &Demand, live: &mut Live) -> Result<()> {
        let after = (!self.plan[id].writes.is_empty()).then(|| live.clone());
        if self.mark(id, demand, live)? {
            self.plan.spill(id);
            *live = after.unwrap_or_default();
            self.mark(id, demand, live)?;
        }
        Ok(())
    }

    /// Records what is wanted of a node and what is live round it. Says whether it has to be spilled,
    /// because an operand sets a variable that is read later.
    fn mark(&mut self, id: Id, demand: &Demand, live: &mut Live) -> Result<bool> {
        self.meter.spend(2 + (live.len() + self.plan[id].touches.len()) as u64)?;
        let node = &mut self.plan[id];
        node.after.set_among(live, &node.touches);
        let variables = self.plan.variables;
        self.depth += 1;
        let escapes = limits::with_stack(self.depth, || self.operands(id, demand, live));
        self.depth -= 1;
        // An operand that was spilled writes temporaries now, and so this node does too.
        if self.plan.variables > variables {
            self.plan.derive_effects(id);
        }
        let node = &mut self.plan[id];
        node.inputs.set_among(live, &node.touches);
        node.outputs.set_among(&node.after, &node.writes);
        node.demand = demand.clone();
        self.plan[id].shared = self.shared(id);
        escapes
    }

    /// The inputs of a node that it cannot hand on to one operand to read once.
    fn shared(&self, id: Id) -> Variables {
        let node = &self.plan[id];
        let mut shared = Variables::new();
        let mut share = |variable| {
            if node.inputs.position(variable).is_some() {
                merge_into(&mut shared, &[variable]);
            }
        };
        for (index, operand) in node.operands.iter().map(|&operand| &self.plan[operand]).enumerate() {
            match &node.op {
                // A sequence rolls them as it goes.
                Op::Sequence => break,
                Op::Split(..) if index == 0 => continue,
                Op::For(_) | Op::Repeat if index + 1 < node.operands.len() => {
                    operand.read_again().for_each(&mut share)
                }
                Op::Loop(details) => operand
                    .touches
                    .iter()
                    .copied()
                    .filter(|it| !details.lazy.contains(it))
                    .for_each(&mut share),
                op if op.repeats() => operand.touches.iter().copied().for_each(&mut share),
                _ => operand.read_again().for_each(&mut share),
            }
            // A pool within another is never worked out by itself.
            if operand.op.is_pool() {
                operand.shared.iter().copied().for_each(&mut share);
            }
        }
        match node.op {
            Op::Call { .. } => self.plan.globals.iter().copied().for_each(share),
            Op::For(_) => node.writes.iter().copied().for_each(share),
            _ => {}
        }
        shared
    }

    fn operands(&mut self, id: Id, demand: &Demand, live: &mut Live) -> Result<bool> {
        let operands = SmallVec::<[Id; 8]>::from_slice(&self.plan[id].operands);
        match self.plan[id].op {
            Op::Get(variable) => _ = live.want(variable, demand),
            Op::Set(variable) => self.assignment(id, variable, demand, live)?,
            Op::Sequence => {
                for (index, &statement) in operands.iter().enumerate().rev() {
                    self.visit(
                        statement,
                        if index + 1 == operands.len() { demand } else { &Demand::Nothing },
                        live,
                    )?;
                }
            }
            Op::Attempt => self.visit(operands[0], demand, live)?,
            Op::Choice(choice) => {
                let mut wanted = Demand::Total;
                wanted.include(demand);
                self.visit(operands[1], &wanted, live)?;
                live.take(choice.variable);
                self.visit(operands[0], &Demand::elements(!choice.is_subsets), live)?;
            }
            Op::Statistic(_) | Op::Pick => {
                for operand in operands {
                    let mut inside = Live::default();
                    self.visit(operand, &Demand::Total, &mut inside)?;
                    live.include(&inside);
                }
            }
            Op::If | Op::Case(_) => return self.branches(&operands, demand, live),
            Op::Loop(_) => return self.looping(id, live),
            Op::For(_) => return self.for_each(id, demand, live),
            Op::Repeat => return self.repeat(&operands, &if_wanted(demand, Demand::Total), live),
            Op::Call { function, .. } => return self.call(function, &operands, demand, live),
            _ => {
                let demands = self.demands(id, demand);
                let mut escapes = false;
                for (index, &operand) in operands.iter().enumerate().rev() {
                    let demand = demands.get(index).or(demands.last()).unwrap_or(&Demand::Total);
                    escapes |= if index == 0 && self.plan.continues_term(id) {
                        self.mark(operand, demand, live)?
                    } else {
                        self.operand(operand, demand, live)?
                    };
                }
                return Ok(escapes);
            }
        }
        Ok(false)
    }

    fn operand(&mut self, id: Id, demand: &Demand, live: &mut Live) -> Result<bool> {
        self.visit(id, demand, live)?;
        Ok(!self.plan[id].outputs.is_empty())
    }

    fn assignment(&mut self, id: Id, variable: Variable, demand: &Demand, live: &mut Live) -> Result<()> {
        let mut wanted = live.take(variable);
        wanted.include(demand);
        let value = self.plan[id].operands[0];
        let is_parameter = || self.plan.functions.iter().any(|it| it.parameters.contains(&variable));
        let may_grow = self.loops > 0 || self.plan.tied_lists.contains(&variable);
        if may_grow && (self.plan[value].touches.contains(&variable) || is_parameter()) {
            self.growing = self.plan.path_to_result(value).last();
        }
        self.visit(value, &wanted, live)?;
        // If nothing reads `x` after `x = x + a`, and the sum cannot fail, the old `x` is not needed. Keeping it
        // would multiply the states, and give a finite loop endless ones.
        if wanted == Demand::Nothing
            && self.atoms.sums_are_safe()
            && let Some((_, old)) = self.plan.as_update(id)
            && self.plan[value]
                .operands
                .iter()
                .all(|&term| term == old || !self.plan[term].touches.contains(&variable))
        {
            live.take(variable);
            self.plan[old].demand = Demand::Nothing;
        }
        Ok(())
    }

    fn branches(&mut self, operands: &[Id], demand: &Demand, live: &mut Live) -> Result<bool> {
        let after = std::mem::take(live);
        for &arm in &operands[1..] {
            let mut taken = after.clone();
            self.visit(arm, demand, &mut taken)?;
            live.include(&taken);
        }
        self.operand(operands[0], &Demand::Total, live)
    }

    fn for_each(&mut self, id: Id, demand: &Demand, live: &mut Live) -> Result<bool> {
        let (Op::For(mut details), Some((&body, lists))) =
            (self.plan[id].op.clone(), self.plan[id].operands.split_last())
        else {
            return Ok(false);
        };
        let lists = lists.to_vec();
        // Starting from the last visit's result keeps nested loops from taking exponential time.
        live.include(&details.carried);
        self.loops += 1;
        loop {
            let mut before = live.clone();
            self.visit(body, &if_wanted(demand, Demand::Total), &mut before)?;
            details.bound.iter().for_each(|&variable| _ = before.take(variable));
            if !live.include(&before) {
                break;
            }
        }
        self.loops -= 1;
        details.carried = live.among(&self.plan[id].writes);
        let mut commutes = |variable| {
            let numeric = self.numeric.get_or_insert_with(|| Numeric::of(self.plan, self.atoms));
            self.plan.only_accumulates(body, variable, numeric)
        };
        let needs_order = details.is_by_element()
            && (demand.needs_order() || !details.carried.variables().all(&mut commutes));
        self.plan[id].op = Op::For(details);
        lists.into_iter().rev().try_fold(false, |escapes, list| {
            Ok(self.operand(list, &Demand::elements(needs_order), live)? | escapes)
        })
    }

    fn looping(&mut self, id: Id, live: &mut Live) -> Result<bool> {
        let operands = self.plan[id].operands.clone();
        // Starting from the last visit's result keeps nested loops from taking exponential time.
        let mut before = self.plan.as_loop(id).map(|details| details.live_before.clone()).unwrap_or_default();
        before.resize(operands.len(), Live::default());
        self.loops += 1;
        let escapes = loop {
            let mut here = live.clone();
            here.include(&before[1]);
            let escapes = self.operand(operands[0], &Demand::Total, &mut here)?;
            before[0] = here.clone();
            for stage in (2..operands.len()).rev() {
                self.visit(operands[stage], &Demand::Nothing, &mut here)?;
                before[stage] = here.clone();
            }
            self.visit(operands[1], &Demand::Nothing, &mut here)?;
            if !before[1].include(&here) {
                break escapes;
            }
        };
        self.loops -= 1;
        if let Op::Loop(details) = &mut self.plan[id].op {
            *live = before[usize::from(details.starts_with == LoopStart::Body)].clone();
            details.live_before = before;
        }
        let lazy = self.plan[id]
            .writes
            .iter()
            .copied()
            .filter(|&pool| self.plan.may_stay_lazy(id, pool, |_| false))
            .collect();
        if let Op::Loop(details) = &mut self.plan[id].op {
            details.lazy = lazy;
        }
        Ok(escapes)
    }

    fn repeat(&mut self, operands: &[Id], each: &Demand, live: &mut Live) -> Result<bool> {
        let (count, body) = (operands[0], operands[1]);
        let escapes = self.operand(body, each, live)?;
        let feeds_itself = !live.among(&self.plan[body].writes).is_empty();
        Ok(self.operand(count, &Demand::Total, live)? | escapes | feeds_itself)
    }

    fn call(&mut self, function: usize, arguments: &[Id], demand: &Demand, live: &mut Live) -> Result<bool> {
        let contract = &mut self.contracts[function];
        self.has_changed |=
            contract.result.include(demand) | contract.after.include(&live.among(&self.plan.globals));
        let before = contract.before.clone();
        live.include(&before.among(&self.plan.globals));
        let mut escapes = false;
        for (index, &argument) in arguments.iter().enumerate().rev() {
            let wanted = before.demand(self.plan.functions[function].parameters[index]);
            self.growing = self.plan.path_to_result(argument).last();
            escapes |= self.operand(argument, wanted.unwrap_or(&Demand::Nothing), live)?;
        }
        Ok(escapes)
    }
}
