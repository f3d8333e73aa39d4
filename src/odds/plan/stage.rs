//! Finds how little of a loop's state each part of its body depends on.
//!
//! `hp = hp - 1d6` does the same to every `hp`, and `min(3, $troops)` is the same for most
//! `troops`. So the dice of a stage are worked out once for all the states that look alike to it.

use super::{Id, Live, Node, Op, Plan, Variable, Variables};
use crate::limits;
use crate::odds::query::Demand;

/// Longer bodies are not grouped, since that takes the square of their length.
const MOST_STATEMENTS: usize = 200;

/// Statements whose effect depends only on their probes and pinned variables.
#[derive(Clone, Debug, Default)]
pub(in crate::odds) struct LoopStage {
    /// Pure nodes that give the same value on entering the stage as where they stand.
    pub(in crate::odds) probes: Vec<Id>,
    pub(in crate::odds) pinned: Vec<Variable>,
    /// Variables that are otherwise only added to.
    pub(in crate::odds) counters: Vec<Variable>,
}

/// A counter that the whole loop at most compares with constants.
#[derive(Clone, Copy, Debug)]
pub(in crate::odds) struct MonotoneCounter {
    pub(in crate::odds) variable: Variable,
    /// The least and the greatest of those constants.
    pub(in crate::odds) bounds: Option<(i64, i64)>,
}

/// How statements use their variables.
#[derive(Default)]
struct Uses {
    probes: Vec<Id>,
    /// Read after they may have changed.
    reread: Vec<Variable>,
    replaced: Vec<Variable>,
    updated: Vec<Variable>,
}

fn note(variables: &mut Vec<Variable>, variable: Variable) {
    if !variables.contains(&variable) {
        variables.push(variable);
    }
}

impl Plan {
    fn loops(&self) -> Vec<Id> {
        (0..self.len())
            .map(Id)
            .filter(|&id| self.as_loop(id).is_some_and(|it| !it.live_before.is_empty()))
            .collect()
    }

    /// Makes a stage of each group of statements that meets no other. Failing that, starts a new stage wherever a
    /// statement looks at a counter that an earlier one moved, as long as no passing value has to be carried over.
    /// Says whether any loop was split.
    pub(super) fn split_loops(&mut self) -> bool {
        let mut has_split = false;
        for id in self.loops() {
            let [condition, body] = *self[id].operands else { continue };
            let state = self.as_loop(id).map(|details| details.live_before[0].clone()).unwrap_or_default();
            let mut stages: Vec<Vec<Id>> = vec![Vec::new()];
            let (mut uses, mut written, mut may_cut) = (Uses::default(), Vec::new(), false);
            // What the body has written so far, and will read.
            let mut carried = Live::default();
            let statements = self.effects_of(body);
            for &statement in &statements {
                uses.reread.clear();
                let moved: Vec<_> =
                    uses.updated.iter().copied().filter(|it| !uses.replaced.contains(it)).collect();
                self.find_uses(statement, &mut written, &mut uses, 0);
                if may_cut && uses.reread.iter().any(|variable| moved.contains(variable)) {
                    stages.push(Vec::new());
                    (uses, written) = Default::default();
                    self.find_uses(statement, &mut written, &mut uses, 0);
                }
                stages.last_mut().into_iter().for_each(|stage| stage.push(statement));
                carried.pass(&self[statement]);
                may_cut = carried.variables().all(|variable| state.position(variable).is_some());
            }
            let groups = self.independent_groups(&statements);
            let stages = if groups.len() > 1 { groups } else { stages };
            if stages.len() > 1 {
                let site = self[id].site;
                let stages = stages.iter().map(|statements| self.sequence(statements, site));
                self[id].operands = [condition].into_iter().chain(stages).collect();
                has_split = true;
            }
        }
        has_split
    }

    /// The statements of a body, with the blocks opened whose values nothing reads.
    fn effects_of(&self, body: Id) -> Vec<Id> {
        let (mut statements, mut waiting) = (Vec::new(), vec![body]);
        while let Some(id) = waiting.pop() {
            let node = &self[id];
            match node.op {
                Op::Sequence => waiting.extend(node.operands.iter().rev()),
                Op::Set(_)
                    if let Node { op: Op::Sequence, demand: Demand::Nothing, .. } =
                        self[node.operands[0]] =>
                {
                    waiting.push(node.operands[0])
                }
                _ => statements.push(id),
            }
        }
        statements
    }

    fn meet(&self, a: Id, b: Id) -> bool {
        [(a, b), (b, a)].iter().any(|&(a, b)| self[a].writes.iter().any(|it| self[b].touches.contains(it)))
    }

    /// The statements of a body in groups, of which none changes what another touches, and each rolls dice.
    fn independent_groups(&self, statements: &[Id]) -> Vec<Vec<Id>> {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for (index, &statement) in
            statements.iter().enumerate().filter(|_| statements.len() <= MOST_STATEMENTS)
        {
            let met = groups
                .extract_if(.., |group| group.iter().any(|&other| self.meet(statement, statements[other])));
            let group = met.flatten().chain([index]).collect();
            groups.push(group);
        }
        let rolls = |index: &usize| {
            !self[statements[*index]].is_certain && !self[statements[*index]].outputs.is_empty()
        };
        let (mut groups, others): (Vec<_>, Vec<_>) =
            groups.into_iter().partition(|group| group.iter().any(rolls));
        if let Some(first) = groups.first_mut() {
            first.extend(others.concat());
        }
        groups.iter_mut().for_each(|group| group.sort());
        groups.iter().map(|group| group.iter().map(|&index| statements[index]).collect()).collect()
    }

    pub(super) fn describe_loops(&mut self) {
        for id in self.loops() {
            let lazy = self.as_loop(id).map(|details| details.lazy.clone()).unwrap_or_default();
            lazy.iter().for_each(|&pool| _ = self.mark_cursor(id, pool));
            let stages: Vec<_> = self[id].operands[1..].iter().map(|&body| self.stage(body, &lazy)).collect();
            let mut counters: Variables = stages.iter().flat_map(|stage| stage.counters.clone()).collect();
            counters.sort();
            counters.dedup();
            counters.retain(|counter| stages.iter().all(|stage| !stage.pinned.contains(counter)));
            let bounded = counters.into_iter().filter_map(|counter| self.as_compared(id, counter)).collect();
            if let Op::Loop(details) = &mut self[id].op {
                (details.stages, details.counters) = (stages, bounded);
            }
        }
    }

    /// A pool that is `lazy` has no value to probe.
    fn stage(&self, body: Id, lazy: &[Variable]) -> LoopStage {
        let mut uses = Uses::default();
        self.find_uses(body, &mut lazy.to_vec(), &mut uses, 0);
        let mut stage = LoopStage { probes: uses.probes, ..LoopStage::default() };
        for variable in self[body].inputs.variables() {
            if uses.reread.contains(&variable) || uses.replaced.contains(&variable) {
                stage.pinned.push(variable);
            } else if uses.updated.contains(&variable) {
                stage.counters.push(variable);
            }
        }
        stage
    }

    /// `written` holds what may have changed since the stage began.
    fn find_uses(&self, id: Id, written: &mut Vec<Variable>, uses: &mut Uses, depth: usize) {
        let node = &self[id];
        if node.touches.is_empty() {
            return;
        }
        if node.is_pure() && !node.touches.iter().any(|variable| written.contains(variable)) {
            uses.probes.push(id);
            return;
        }
        let visit = |operand, written: &mut _, uses: &mut _| {
            limits::with_stack(depth, || self.find_uses(operand, written, uses, depth + 1));
        };
        match node.op {
            Op::Get(variable) => note(&mut uses.reread, variable),
            Op::Set(_) if let Some((variable, old)) = self.as_counting(id) => {
                let terms = self[node.operands[0]].operands.iter();
                terms.filter(|&&term| term != old).for_each(|&term| visit(term, written, uses));
                note(&mut uses.updated, variable);
            }
            // A statistic is of the values themselves, and its assignments are its own.
            Op::Statistic(_) | Op::Pick => {
                node.inputs.variables().for_each(|variable| note(&mut uses.reread, variable))
            }
            Op::If | Op::Case(_) => {
                visit(node.operands[0], written, uses);
                let before = written.clone();
                node.operands[1..].iter().for_each(|&operand| visit(operand, &mut before.clone(), uses));
            }
            _ => {
                if node.op.repeats() {
                    node.writes.iter().for_each(|&variable| note(written, variable));
                }
                node.operands.iter().for_each(|&operand| visit(operand, written, uses));
                match node.op {
                    Op::Set(variable)
                    | Op::Split(variable, ..)
                    | Op::Choice(super::Choice { variable, .. }) => note(&mut uses.replaced, variable),
                    Op::For(ref details) => {
                        details.bound.iter().for_each(|&variable| note(&mut uses.replaced, variable))
                    }
                    Op::Call { .. } => {
                        self.globals.iter().for_each(|&global| note(&mut uses.replaced, global))
                    }
                    _ => {}
                }
            }
        }
        node.writes.iter().for_each(|&variable| note(written, variable));
    }

    /// An update whose new value goes nowhere but into its variable.
    fn as_counting(&self, id: Id) -> Option<(Variable, Id)> {
        self.as_update(id).filter(|_| self[id].demand == Demand::Nothing)
    }

    /// A variable with its bounds, if the loop `id` only counts with it and compares it with constants.
    fn as_compared(&self, id: Id, variable: Variable) -> Option<MonotoneCounter> {
        let (mut targets, mut other_reads) = (Vec::new(), 0);
        for node in self.touching(id, variable) {
            let reads = |side: usize| self.as_variable(self[node].operands[side]) == Some(variable);
            match self[node].op {
                Op::Get(_) => other_reads += 1,
                Op::Call { .. } => return None,
                Op::Set(own) if own == variable => other_reads -= self.as_counting(node).and(Some(1))?,
                _ if let Some((_, _, target)) = self.as_test(node).filter(|&(side, ..)| reads(side)) => {
                    targets.push(target);
                    other_reads -= 1;
                }
                _ => {}
            }
        }
        let bounds = targets.iter().copied().min().zip(targets.iter().copied().max());
        (other_reads == 0).then_some(MonotoneCounter { variable, bounds })
    }
}
