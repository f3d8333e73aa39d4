//! Works backward through a plan to find what is wanted of each node and variable.

use super::{Change, Id, Op, Plan, Variable, Variables};
use crate::error::Result;
use crate::ir::LoopStart;
use crate::limits;
use crate::odds::atom::Atoms;
use crate::odds::meter::Meter;
use crate::odds::query::{Demand, Gauge, Query, QueryId, Step};
use crate::value::Comparison;

/// A list that is wanted through more keeps or more queries than this is wanted whole. Otherwise
/// a loop that shortens it would ask for ever more.
const MOST_STEPS: usize = 4;
const MOST_QUERIES: usize = 64;

/// Variables that will be read, in order, each with what will be wanted of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::odds) struct Live(Vec<(Variable, Demand)>);

impl Live {
    pub(in crate::odds) fn len(&self) -> usize {
        self.0.len()
    }

    pub(in crate::odds) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(in crate::odds) fn iter(&self) -> impl Iterator<Item = (Variable, &Demand)> {
        self.0.iter().map(|(variable, demand)| (*variable, demand))
    }

    pub(in crate::odds) fn variables(&self) -> impl Iterator<Item = Variable> + Clone {
        self.0.iter().map(|&(variable, _)| variable)
    }

    fn search(&self, variable: Variable) -> Result<usize, usize> {
        self.0.binary_search_by_key(&variable, |&(known, _)| known)
    }

    pub(in crate::odds) fn position(&self, variable: Variable) -> Option<usize> {
        self.search(variable).ok()
    }

    pub(in crate::odds) fn demand(&self, variable: Variable) -> Option<&Demand> {
        self.position(variable).map(|index| &self.0[index].1)
    }

    fn take(&mut self, variable: Variable) -> Demand {
        self.position(variable).map_or(Demand::Nothing, |index| self.0.remove(index).1)
    }

    /// Says whether anything changed, as the next does.
    fn want(&mut self, variable: Variable, demand: &Demand) -> bool {
        match self.search(variable) {
            Ok(index) => self.0[index].1.include(demand),
            Err(_) if *demand == Demand::Nothing => false,
            Err(index) => {
                self.0.insert(index, (variable, demand.clone()));
                true
            }
        }
    }

    fn include(&mut self, other: &Self) -> bool {
        other.iter().fold(false, |changed, (variable, demand)| self.want(variable, demand) | changed)
    }

    fn among(&self, variables: &[Variable]) -> Self {
        Self(
            variables
                .iter()
                .filter_map(|&variable| Some((variable, self.demand(variable)?.clone())))
                .collect(),
        )
    }
}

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
    depth: usize,
    loops: usize,
}

pub(super) fn analyse(plan: &mut Plan, atoms: &mut Atoms, meter: &mut Meter<'_>) -> Result<()> {
    let contracts = vec![Contract::default(); plan.functions.len()];
    let mut analysis = Analysis { plan, atoms, meter, contracts, has_changed: true, depth: 0, loops: 0 };
    while std::mem::take(&mut analysis.has_changed) {
        analysis.visit(analysis.plan.root, &Demand::Total, &mut Live::default())?;
        for function in 0..analysis.contracts.len() {
            let Contract { result, after: mut live, .. } = analysis.contracts[function].clone();
            analysis.visit(analysis.plan.functions[function].body, &result, &mut live)?;
            analysis.has_changed |= analysis.contracts[function].before.include(&live);
        }
    }
    Ok(())
}

impl Analysis<'_, '_> {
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

    /// Says whether an operand binds something that is read later, where only statements may.
    fn mark(&mut self, id: Id, demand: &Demand, live: &mut Live) -> Result<bool> {
        self.meter.spend(2 + (live.len() + self.plan[id].touches.len()) as u64)?;
        let outputs = live.among(&self.plan[id].writes);
        self.depth += 1;
        let escapes = limits::with_stack(self.depth, || self.operands(id, demand, live));
        self.depth -= 1;
        let node = &mut self.plan[id];
        node.inputs =
            node.touches.iter().copied().filter(|&variable| live.position(variable).is_some()).collect();
        (node.demand, node.outputs) = (demand.clone(), outputs);
        escapes
    }

    fn operands(&mut self, id: Id, demand: &Demand, live: &mut Live) -> Result<bool> {
        let operands = self.plan[id].operands.clone();
        let is_wanted = *demand != Demand::Nothing;
        let if_wanted = |demand| if is_wanted { demand } else { Demand::Nothing };
        let (first, rest) = match self.plan[id].op {
            Op::Get(variable) => {
                self.plan[id].is_last_use = live.position(variable).is_none();
                live.want(variable, demand);
                return Ok(false);
            }
            Op::Set(variable) => return self.assignment(id, variable, demand, live).map(|()| false),
            Op::Sequence => return self.sequence(&operands, demand, live).map(|()| false),
            Op::If => return self.choice(&operands, demand, live),
            Op::Loop(_) => return self.looping(id, live),
            Op::Repeat => return self.repeat(&operands, &if_wanted(Demand::Total), live),
            Op::Call { function, .. } => return self.call(function, &operands, demand, live),
            Op::Constant(_) | Op::Fail(_) | Op::Unary(_) | Op::Chain(_) | Op::RepeatCount | Op::Dice(..) => {
                (Demand::Total, Demand::Total)
            }
            Op::IsList | Op::IsUnset => (Demand::summary([]), Demand::Nothing),
            Op::Stack(_) => (Demand::Whole, Demand::Whole),
            Op::Totals => (if_wanted(Demand::Total), if_wanted(Demand::Total)),
            Op::Elements => {
                let adds_up = self.additive_query(demand, &operands);
                self.plan[id].adds_up = adds_up;
                let each = if_wanted(adds_up.map_or_else(|| demand.clone().with_elements(), Demand::of));
                (each.clone(), each)
            }
            Op::Modify(Change::RerollInPlace(comparison)) => {
                (self.before_reroll(comparison, operands[1], demand), Demand::Total)
            }
            Op::Modify(_) | Op::Tally { .. } => (Demand::Whole, Demand::Total),
            Op::View(step) => (self.before_step(step, demand), Demand::Nothing),
            Op::Read(query) => (Demand::of(query), Demand::Nothing),
        };
        let mut escapes = false;
        for (index, &operand) in operands.iter().enumerate().rev() {
            escapes |= if index == 0 && self.plan.continues_term(id) {
                self.mark(operand, &first, live)?
            } else {
                self.operand(operand, if index == 0 { &first } else { &rest }, live)?
            };
        }
        Ok(escapes)
    }

    fn operand(&mut self, id: Id, demand: &Demand, live: &mut Live) -> Result<bool> {
        self.visit(id, demand, live)?;
        Ok(!self.plan[id].outputs.is_empty())
    }

    fn additive_query(&self, demand: &Demand, operands: &[Id]) -> Option<QueryId> {
        let id = match (demand, demand.queries()) {
            (Demand::Classes(_) | Demand::Whole, _) | (_, [_, _, ..]) => return None,
            (_, []) => QueryId::SIZE,
            (_, [id]) => *id,
        };
        let query = self.atoms.query(id);
        let may_join = id == QueryId::SUM && self.atoms.has_text();
        // Plain dice are better summed together, where only the whole sum has to fit.
        let is_plain = operands.iter().all(|&operand| matches!(self.plan[operand].op, Op::Dice(..)));
        (query.steps.is_empty() && query.gauge.is_additive() && !may_join && !is_plain).then_some(id)
    }

    fn before_step(&mut self, step: Step, demand: &Demand) -> Demand {
        let queries = demand.queries();
        if *demand == Demand::Nothing {
            Demand::Nothing
        } else if demand.keeps_elements()
            || queries.len() > MOST_QUERIES
            || queries.iter().any(|&id| self.atoms.query(id).steps.len() >= MOST_STEPS)
        {
            Demand::Whole
        } else {
            Demand::summary(queries.iter().map(|&query| self.atoms.query_before(step, query)))
        }
    }

    /// A list that is rerolled and then only counted needs no more than the tests can tell.
    fn before_reroll(&mut self, comparison: Comparison, target: Id, demand: &Demand) -> Demand {
        let Some(target) = self.plan.as_constant(target).and_then(|target| self.atoms.scalar(target).ok())
        else {
            return Demand::Whole;
        };
        let gauge = Gauge::tally(Some(comparison), None, vec![target]);
        let mut wanted = Demand::of(self.atoms.query_id(Query { steps: Vec::new(), gauge })).with_elements();
        wanted.include(demand);
        wanted
    }

    fn assignment(&mut self, id: Id, variable: Variable, demand: &Demand, live: &mut Live) -> Result<()> {
        let mut wanted = live.take(variable);
        wanted.include(demand);
        let value = self.plan[id].operands[0];
        self.visit(value, &wanted, live)?;
        // A count of rounds that nothing reads would make a finite loop endless. Only text or a
        // huge number could make its sum fail, so without those its old value is not needed.
        if wanted == Demand::Nothing
            && self.loops > 0
            && !self.atoms.has_text()
            && !self.atoms.has_huge_number()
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

    fn sequence(&mut self, statements: &[Id], demand: &Demand, live: &mut Live) -> Result<()> {
        let mut first_writes = rustc_hash::FxHashMap::default();
        for (index, &statement) in statements.iter().enumerate().rev() {
            first_writes.extend(self.plan[statement].writes.iter().map(|variable| (variable.0, index)));
        }
        for (index, &statement) in statements.iter().enumerate().rev() {
            let is_written =
                |variable: &Variable| first_writes.get(&variable.0).is_some_and(|&first| first <= index);
            let carried = live.among(&live.variables().filter(is_written).collect::<Variables>());
            self.visit(
                statement,
                if index + 1 == statements.len() { demand } else { &Demand::Nothing },
                live,
            )?;
            self.plan[statement].carried = carried;
        }
        Ok(())
    }

    fn choice(&mut self, operands: &[Id], demand: &Demand, live: &mut Live) -> Result<bool> {
        let (after, mut escapes) = (live.clone(), false);
        self.visit(operands[operands.len() - 1], demand, live)?;
        for pair in operands.chunks_exact(2).rev() {
            let mut taken = after.clone();
            self.visit(pair[1], demand, &mut taken)?;
            live.include(&taken);
            escapes |= self.operand(pair[0], &Demand::Total, live)?;
        }
        Ok(escapes)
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
            contract.result.include(demand) | contract.after.include(&live.among(&self.plan.shared));
        let before = contract.before.clone();
        live.include(&before.among(&self.plan.shared));
        let mut escapes = false;
        for (index, &argument) in arguments.iter().enumerate().rev() {
            let wanted = before.demand(self.plan.functions[function].parameters[index]);
            escapes |= self.operand(argument, wanted.unwrap_or(&Demand::Nothing), live)?;
        }
        Ok(escapes)
    }
}
