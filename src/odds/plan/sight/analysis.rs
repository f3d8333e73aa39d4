//! Finds the sight of each card. It goes backward, and adds to what is seen of a variable at each read.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Eye, Input, MOST_PROBES, Sight};
use crate::error::Result;
use crate::limits;
use crate::odds::atom::{Atoms, Element};
use crate::odds::meter::Meter;
use crate::odds::plan::singles::Singles;
use crate::odds::plan::{Id, ListReading, Op, Plan, Variable};
use crate::odds::query::{Demand, ListChange};
use crate::pool::{Modifier, Step};

struct SightAnalysis<'a> {
    plan: &'a mut Plan,
    singles: Singles,
    seen: Vec<Sight>,
    /// For an arm of an `If` that tests one variable: what is seen of that variable within the arm.
    seen_in_arm: FxHashMap<Id, Sight>,
    /// The loops that every roll goes through exactly once.
    unconditional: Vec<Id>,
    changes: usize,
    /// For a constant, what is seen of it. For a node that reads a named list, what is seen of that afterwards.
    found: FxHashMap<Id, Sight>,
}

impl Plan {
    /// Merges the cards of each constant list, and gives each `for` its sight. Returns what is still
    /// looked at in a named list after each node that reads it. Needs liveness.
    pub(in crate::odds::plan) fn merge_cards(
        &mut self,
        atoms: &mut Atoms,
        meter: &mut Meter<'_>,
    ) -> Result<FxHashMap<Id, Sight>> {
        let has_cards = self.nodes.iter().any(|node| {
            matches!(
                node.op,
                Op::Modify(Modifier::Draw(_) | Modifier::Shuffle) | Op::Split(_, ListReading::Deal, _)
            )
        });
        if !has_cards && !self.nodes.iter().any(|node| matches!(&node.op, Op::For(it) if it.is_by_element()))
        {
            return Ok(FxHashMap::default());
        }
        let singles = self.singles(atoms, meter)?;
        let (seen, roots) = (vec![Sight::blind(); self.variables], self.roots());
        let unconditional = if roots.len() == 1 { self.unconditional() } else { Vec::new() };
        let mut analysis = SightAnalysis {
            seen_in_arm: FxHashMap::default(),
            unconditional,
            plan: self,
            singles,
            seen,
            changes: 0,
            found: FxHashMap::default(),
        };
        loop {
            let changes = analysis.changes;
            roots.iter().try_for_each(|&root| analysis.visit(root, &Sight::WHOLE, atoms, meter, 0))?;
            if roots.len() == 1 || analysis.changes == changes {
                break;
            }
        }
        let (found, mut eye) = (analysis.found, Eye::default());
        for (&id, sight) in found.iter().filter(|(_, sight)| has_cards && !sight.is_whole()) {
            let Some(list) = self.as_constant(id).filter(|&list| atoms.is_list(list)) else { continue };
            let mut cards = atoms.elements(list)?.to_vec();
            for Element { value, .. } in cards.iter_mut().filter(|card| card.kind.is_none()) {
                *value = eye.stand_in(*value, sight, self, atoms, meter)?;
            }
            self[id].op = Op::Constant(atoms.list(cards, true));
        }
        Ok(found)
    }

    /// The loops of the question that stand in no branch and in no other loop.
    fn unconditional(&self) -> Vec<Id> {
        let (mut loops, mut waiting) = (Vec::new(), vec![self.root]);
        while let Some(id) = waiting.pop() {
            match self[id].op {
                Op::Loop(_) => loops.push(id),
                Op::If | Op::Case(_) => waiting.push(self[id].operands[0]),
                ref op if !op.repeats() => waiting.extend(&self[id].operands),
                _ => {}
            }
        }
        loops
    }
}

impl SightAnalysis<'_> {
    fn see(&mut self, variable: Variable, sight: &Sight) {
        self.changes += usize::from(self.seen[variable.0].include(sight));
    }

    fn visit(
        &mut self,
        id: Id,
        sight: &Sight,
        atoms: &Atoms,
        meter: &mut Meter<'_>,
        depth: usize,
    ) -> Result<()> {
        meter.spend(2)?;
        let node = &self.plan[id];
        // The sum of several cards shows them all.
        let sight =
            if node.demand == Demand::Total && !self.singles.nodes[id.0] { &Sight::WHOLE } else { sight };
        match (&node.op, &*node.touches) {
            (Op::Constant(_), _) => {
                self.found.insert(id, sight.clone());
                return Ok(());
            }
            (&Op::Get(variable), _) => {
                self.see(variable, sight);
                return Ok(());
            }
            // A list is no probe, since it would show all of each card in it.
            (Op::Elements | Op::Totals, _) => {}
            (_, &[only]) if node.is_pure() && self.singles.variables[only.0] => {
                self.see(only, &Sight::of(id, Input::Variable(only), sight));
                return Ok(());
            }
            _ => {}
        }
        let operands = node.operands.clone();
        // Whatever reads the variable after the loop finds only values that have failed its condition.
        if let Some(variable) = self.tested_variable(id).filter(|_| self.unconditional.contains(&id)) {
            self.seen[variable.0] =
                Sight::of(operands[0], Input::Guard(variable, false), &self.seen[variable.0]);
        }
        // What goes round is visited until nothing more is seen.
        let once = self.plan[id].run_once().len();
        let mut visit = |analysis: &mut Self, indices: Range<usize>| {
            indices.rev().try_for_each(|index| {
                let list = analysis.plan.as_variable(operands[index]).filter(|_| index == 0);
                if let Some(list) = list.filter(|list| !analysis.singles.variables[list.0]) {
                    analysis.found.insert(id, analysis.seen[list.0].clone());
                }
                let sight = analysis.of_operand(id, index, sight, atoms);
                analysis.guarded(id, index, |analysis| {
                    limits::with_stack(depth, || {
                        analysis.visit(operands[index], &sight, atoms, meter, depth + 1)
                    })
                })
            })
        };
        let mut changes = None;
        while changes.replace(self.changes) != Some(self.changes) {
            visit(self, once..operands.len())?;
        }
        visit(self, 0..once)
    }

    /// The one variable that the condition of an `If` or a loop depends on, if that holds a single card.
    fn tested_variable(&self, id: Id) -> Option<Variable> {
        let node = Some(&self.plan[id]).filter(|node| matches!(node.op, Op::If | Op::Loop(_)))?;
        let condition = &self.plan[node.operands[0]];
        let &[only] = &*condition.touches else { return None };
        (condition.is_pure() && self.singles.variables[only.0]).then_some(only)
    }

    /// Visits an operand. An arm of an `If` sees the tested variable only for those values that lead into it.
    fn guarded(&mut self, id: Id, index: usize, visit: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let (condition, arm) = (self.plan[id].operands[0], self.plan[id].operands[index]);
        let is_arm = index > 0 && matches!(self.plan[id].op, Op::If) && !self.plan[arm].has_call;
        let only_reads =
            |it: &Variable| self.plan[arm].touches.contains(it) && !self.plan[arm].writes.contains(it);
        let Some(variable) = self.tested_variable(id).filter(|it| is_arm && only_reads(it)) else {
            return visit(self);
        };
        let own = self.seen_in_arm.remove(&arm).unwrap_or_else(Sight::blind);
        let outer = std::mem::replace(&mut self.seen[variable.0], own);
        visit(self)?;
        let own = std::mem::replace(&mut self.seen[variable.0], outer);
        self.see(variable, &Sight::of(condition, Input::Guard(variable, index == 1), &own));
        self.seen_in_arm.insert(arm, own);
        Ok(())
    }

    /// What is seen of one operand of a node, given what is seen of the node.
    fn of_operand(&mut self, id: Id, index: usize, sight: &Sight, atoms: &Atoms) -> Sight {
        let node = &self.plan[id];
        let is_last = index + 1 == node.operands.len();
        let step = |operands: &[Id], then: &Sight| {
            let constants: Vec<_> = operands.iter().map(|&operand| self.plan.as_constant(operand)).collect();
            let is_alone =
                constants[index].is_none() && constants.iter().flatten().count() + 1 == constants.len();
            if is_alone {
                Sight::of(id, Input::Operand(Rc::new((node.op.clone(), constants))), then)
            } else {
                Sight::WHOLE
            }
        };
        match (&node.op, index) {
            (Op::Set(variable), _) => {
                let mut both = self.seen[variable.0].clone();
                both.include(sight);
                both
            }
            (Op::Sequence, _) if !is_last => Sight::blind(),
            (Op::Loop(_), 1..) => Sight::blind(),
            (Op::Sequence | Op::Attempt | Op::Totals | Op::Elements, _)
            | (Op::If | Op::Case(_) | Op::Repeat, 1..) => sight.clone(),
            (Op::For(_), _) if is_last => sight.clone(),
            (Op::For(details), _) if details.is_by_element() => {
                let seen = self.seen[details.bound[0].0].clone();
                if let Op::For(details) = &mut self.plan[id].op {
                    details.sight = seen.clone();
                }
                seen
            }
            (Op::Call { function, .. }, _) => {
                self.seen[self.plan.functions[*function].parameters[index].0].clone()
            }
            (Op::If | Op::Case(_), 0) => step(&node.operands[..1], &Sight::WHOLE),
            (Op::Unary(_) | Op::Field(_) | Op::Chain(_), _) if node.operands.len() <= MOST_PROBES => {
                step(&node.operands, sight)
            }
            (Op::Read(ListReading::Known(query)), _) if query.only_counts => {
                step(&node.operands, &Sight::WHOLE)
            }
            (Op::Read(ListReading::Known(query)), _) if atoms.query(*query).position().is_some() => {
                sight.clone()
            }
            (
                Op::Read(ListReading::Element)
                | Op::Split(_, ListReading::Deal, _)
                | Op::View(ListChange::Step(Step::Reverse) | ListChange::Slice(..)),
                0,
            ) => sight.clone(),
            (
                Op::Modify(Modifier::Draw(_) | Modifier::Shuffle | Modifier::Slice(..) | Modifier::Reverse),
                0,
            ) => sight.clone(),
            (Op::IsList | Op::IsUnset, _) => Sight::blind(),
            _ => Sight::WHOLE,
        }
    }
}
