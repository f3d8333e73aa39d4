//! Finds what a program can tell of a card, so that cards which it cannot tell apart become one.
//!
//! To `(draw $pack).rank == 14` a pack has two kinds of card, and 245 ways to be partly dealt.
//! The analysis goes backward, and what is seen of a variable only ever grows on the way.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Id, ListReading, Op, Plan, Variable};
use crate::error::Result;
use crate::limits;
use crate::odds::atom::{Atom, Atoms, Element};
use crate::odds::bytecode::{Bytecode, Failure};
use crate::odds::meter::Meter;
use crate::odds::query::{Demand, ListChange};
use crate::pool::{Modifier, Step};

/// A sight with more probes than this is taken to see everything.
const MOST_PROBES: usize = 128;

/// All that is looked at in a value, or in each element of a list. Without probes, it is the value itself.
#[derive(Clone, Debug, Default)]
pub(in crate::odds) struct Sight(Option<Rc<[Probe]>>);

/// Something that is worked out from a value alone.
#[derive(Clone, Debug)]
struct Probe {
    node: Id,
    input: Input,
    /// What is looked at in the result.
    then: Sight,
}

#[derive(Clone, Debug)]
enum Input {
    /// The node is pure, and reads only this.
    Variable(Variable),
    /// The value is the one operand of this operation that is not a constant.
    Operand(Rc<(Op, Vec<Option<Atom>>)>),
}

impl Probe {
    /// Whether the two work out the same, as the copies of a node in an unrolled loop do.
    fn is_like(&self, other: &Self) -> bool {
        let (Input::Operand(own), Input::Operand(others)) = (&self.input, &other.input) else {
            return self.node == other.node;
        };
        self.node == other.node
            || own.1 == others.1
                && match (&own.0, &others.0) {
                    (Op::If, Op::If) => true,
                    (Op::Case(a), Op::Case(b)) => Arc::ptr_eq(a, b),
                    (Op::Unary(a), Op::Unary(b)) => a == b,
                    (Op::Chain(a), Op::Chain(b)) => a == b,
                    (Op::Field(a), Op::Field(b)) => a == b,
                    (Op::Read(ListReading::Known(a)), Op::Read(ListReading::Known(b))) => a == b,
                    _ => false,
                }
    }
}

impl Sight {
    pub(super) const WHOLE: Self = Self(None);

    fn blind() -> Self {
        Self(Some(Rc::new([])))
    }

    fn of(node: Id, input: Input, then: &Self) -> Self {
        let then = if then.size() < MOST_PROBES / 2 { then.clone() } else { Self::WHOLE };
        Self(Some(Rc::new([Probe { node, input, then }])))
    }

    pub(in crate::odds) fn is_whole(&self) -> bool {
        self.0.is_none()
    }

    fn size(&self) -> usize {
        self.0.iter().flat_map(|probes| probes.iter()).map(|probe| 1 + probe.then.size()).sum()
    }

    /// Widens this to see all that `other` does, and says whether that changed it.
    fn include(&mut self, other: &Self) -> bool {
        let (Some(own), Some(others)) = (&self.0, &other.0) else { return self.0.take().is_some() };
        let (mut probes, mut has_changed) = (own.to_vec(), false);
        for probe in others.iter() {
            match probes.iter_mut().find(|known| known.is_like(probe)) {
                Some(known) => has_changed |= known.then.include(&probe.then),
                None => {
                    probes.push(probe.clone());
                    has_changed = true;
                }
            }
        }
        *self = Some(Self(Some(probes.into()))).filter(|it| it.size() <= MOST_PROBES).unwrap_or_default();
        has_changed
    }
}

/// Sorts values into those that look alike to a sight, and remembers one for each look.
#[derive(Default)]
pub(in crate::odds) struct Eye {
    bytecode: Bytecode,
    variables: Vec<Atom>,
    /// By the address of a sight's probes: the first value that looked each way, and what stands for each value.
    firsts: FxHashMap<(*const Probe, Vec<Atom>), Atom>,
    known: FxHashMap<(*const Probe, Atom), Atom>,
}

impl Eye {
    /// The one value that stands for all that look like `face`. `sight` has to outlive this eye.
    pub(in crate::odds) fn stand_in(
        &mut self,
        face: Atom,
        sight: &Sight,
        plan: &Plan,
        atoms: &mut Atoms,
        meter: &mut Meter<'_>,
    ) -> Result<Atom> {
        let Some(probes) = &sight.0 else { return Ok(face) };
        if let Some(&known) = self.known.get(&(probes.as_ptr(), face)) {
            return Ok(known);
        }
        // A truth turns into a number when a list of it is totalled, which the probes would not show.
        if matches!(face, Atom::TRUE | Atom::FALSE) || atoms.scalar(face).is_err() {
            return Ok(face);
        }
        let mut look = Vec::new();
        self.variables.resize(plan.variables, Atom::UNSET);
        self.look(face, sight, &mut look, plan, atoms, meter)?;
        meter.spend(4 + look.len() as u64)?;
        meter.reserve(128 + size_of_val(&*look))?;
        let first = *self.firsts.entry((probes.as_ptr(), look)).or_insert(face);
        self.known.insert((probes.as_ptr(), face), first);
        Ok(first)
    }

    fn look(
        &mut self,
        value: Atom,
        sight: &Sight,
        look: &mut Vec<Atom>,
        plan: &Plan,
        atoms: &mut Atoms,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        let Some(probes) = sight.0.as_ref().filter(|_| !atoms.is_list(value)) else {
            look.push(value);
            return Ok(());
        };
        for Probe { node, input, then } in probes.iter() {
            let result = match input {
                Input::Operand(operation) => apply(&operation.0, &operation.1, value, atoms).ok(),
                Input::Variable(variable) => {
                    self.variables[variable.0] = value;
                    match self.bytecode.run(*node, plan, atoms, &mut self.variables, meter) {
                        Err(Failure::Halt(error)) => return Err(error),
                        other => other.ok(),
                    }
                }
            };
            match result.filter(|&result| atoms.checked(result).is_ok()) {
                Some(result) => self.look(result, then, look, plan, atoms, meter)?,
                // A value that fails stands alone, so that the error is its own.
                None => look.extend([Atom::UNSET, value]),
            }
        }
        Ok(())
    }
}

fn apply(op: &Op, operands: &[Option<Atom>], value: Atom, atoms: &mut Atoms) -> Result<Atom> {
    let operands: Vec<_> =
        operands.iter().map(|it| atoms.project(it.unwrap_or(value), &Demand::Total)).collect();
    match op {
        Op::If | Op::Case(_) => op.way(value, atoms).map(|way| Atom::whole(way as i64)),
        Op::Chain(operators) => (operators.iter().zip(&operands[1..]))
            .try_fold(operands[0], |left, (&operator, &right)| atoms.binary(left, operator, right)),
        _ => op.apply(&operands, &Demand::Total, atoms),
    }
}

struct SightAnalysis<'a> {
    plan: &'a mut Plan,
    /// For each node and each variable, whether it is never a list, or always a list of one.
    single_nodes: Vec<bool>,
    single_variables: Vec<bool>,
    seen: Vec<Sight>,
    changes: usize,
    /// For a constant, what is seen of it. For a node that reads a named list, what is seen of that afterwards.
    found: FxHashMap<Id, Sight>,
}

impl Plan {
    /// Merges the cards of each constant list, and gives each `for` its sight. Returns what is still
    /// looked at in a named list after each node that reads it. Needs liveness.
    pub(super) fn merge_cards(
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
        if !has_cards && !self.nodes.iter().any(|node| matches!(node.op, Op::For(_))) {
            return Ok(FxHashMap::default());
        }
        let (single_nodes, single_variables) = self.singles(atoms, meter)?;
        let (seen, roots) = (vec![Sight::blind(); self.variables], self.roots());
        let mut analysis = SightAnalysis {
            plan: self,
            single_nodes,
            single_variables,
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

    fn singles(&self, atoms: &Atoms, meter: &mut Meter<'_>) -> Result<(Vec<bool>, Vec<bool>)> {
        let (mut nodes, mut variables) = (vec![true; self.len()], vec![true; self.variables]);
        self.functions
            .iter()
            .flat_map(|it| &it.parameters)
            .chain(&self.unknowns)
            .for_each(|it| variables[it.0] = false);
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            meter.spend(self.len() as u64 / 4)?;
            for (index, node) in self.nodes.iter().enumerate() {
                let are_single = |operands: &[Id]| operands.iter().all(|operand| nodes[operand.0]);
                let is_single = match &node.op {
                    &Op::Constant(atom) => {
                        !atoms.is_list(atom) || atoms.elements(atom).is_ok_and(|it| it.len() == 1)
                    }
                    Op::Get(variable) => variables[variable.0],
                    Op::Set(_) | Op::Sequence | Op::Attempt => {
                        are_single(&node.operands[node.operands.len() - 1..])
                    }
                    Op::If | Op::Case(_) | Op::Choice(_) => are_single(&node.operands[1..]),
                    Op::Modify(Modifier::Draw(_)) | Op::Split(_, ListReading::Deal, _) => {
                        self.as_constant(node.operands[1]) == Some(Atom::whole(1))
                    }
                    Op::Totals => node.operands.len() == 1,
                    op => matches!(
                        op,
                        Op::Unary(_)
                            | Op::Chain(_)
                            | Op::Field(_)
                            | Op::Record(_)
                            | Op::Read(_)
                            | Op::Fail(_)
                    ),
                };
                let plural = match &node.op {
                    Op::Set(variable) if !is_single => Some(variable),
                    Op::Split(variable, ListReading::Deal, _) => Some(variable),
                    Op::For(details) if details.is_subsets => details.bound.first(),
                    Op::Choice(choice) if choice.is_subsets => Some(&choice.variable),
                    _ => None,
                };
                has_changed |= plural.is_some_and(|variable| std::mem::take(&mut variables[variable.0]));
                has_changed |= !is_single && std::mem::take(&mut nodes[index]);
            }
        }
        Ok((nodes, variables))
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
            if node.demand == Demand::Total && !self.single_nodes[id.0] { &Sight::WHOLE } else { sight };
        match (&node.op, &*node.touches) {
            (Op::Constant(_), _) => {
                self.found.insert(id, sight.clone());
                return Ok(());
            }
            (&Op::Get(variable), _) => {
                self.see(variable, sight);
                return Ok(());
            }
            (_, &[only]) if node.is_pure() && self.single_variables[only.0] => {
                self.see(only, &Sight::of(id, Input::Variable(only), sight));
                return Ok(());
            }
            _ => {}
        }
        let operands = node.operands.clone();
        // What goes round is visited until nothing more is seen.
        let once = match node.op {
            Op::Loop(_) => 0,
            Op::For(_) | Op::Repeat => operands.len() - 1,
            _ => operands.len(),
        };
        let mut visit = |analysis: &mut Self, indices: Range<usize>| {
            indices.rev().try_for_each(|index| {
                if let Some(list) = analysis.plan.as_variable(operands[index]).filter(|_| index == 0) {
                    analysis.found.insert(id, analysis.seen[list.0].clone());
                }
                let sight = analysis.of_operand(id, index, sight, atoms);
                limits::with_stack(depth, || analysis.visit(operands[index], &sight, atoms, meter, depth + 1))
            })
        };
        let mut changes = None;
        while changes.replace(self.changes) != Some(self.changes) {
            visit(self, once..operands.len())?;
        }
        visit(self, 0..once)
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
            (Op::For(details), _) if details.faces_from.is_none() && !details.is_subsets => {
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
