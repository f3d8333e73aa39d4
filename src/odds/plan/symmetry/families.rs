//! Joins the nodes and variables of a plan into families, within which values flow or are compared for equality.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::limits;
use crate::odds::atom::{Atom, Atoms};
use crate::odds::plan::{Id, ListReading, Op, Plan, Variable};
use crate::odds::query::{Demand, ListChange, Query, QueryId, Reader};
use crate::pool::{Measure, Modifier, Pairing, Sides, Step, TallyUse};
use crate::value::{BinaryOp, Comparison, ReadAs, Test, UnaryOp};

#[derive(Clone, Copy)]
pub(super) enum Member {
    /// The value of a node or a variable, or each element of it.
    Node(Id),
    Variable(Variable),
    /// The positions of a list that has a cell for each face, as `$seen` has in `$seen[1d20] += 1`.
    Positions(Variable),
}

pub(super) struct Families<'a> {
    pub(super) plan: &'a Plan,
    /// A union-find forest of the members.
    parents: Vec<usize>,
    /// The lists that have a cell for each face, with their lengths.
    pub(super) by_face: FxHashMap<Variable, usize>,
    /// The nodes that the question comes to.
    pub(super) nodes: Vec<Id>,
    /// Those whose values are made or read in any other way, as by arithmetic.
    pub(super) told_apart: Vec<Id>,
    /// Those whose sum is read. That is a face if they are single.
    pub(super) summed: Vec<Id>,
    /// Each loop that may relabel, and the nodes whose values wait for it to end. Relabelling would miss those.
    pub(super) loops: Vec<(Id, Vec<Id>)>,
}

/// What a node does with its operands.
enum Use {
    /// Its value comes from these operands, and the others are told apart.
    HandsOn(Range<usize>),
    /// It only compares or counts them.
    Equates,
    TellsApart,
}

impl<'a> Families<'a> {
    pub(super) fn of(plan: &'a Plan, atoms: &Atoms) -> Self {
        let mut by_face = FxHashMap::default();
        for node in plan.nodes.iter().filter(|node| matches!(node.op, Op::Replace)) {
            if let Some(list) = plan.as_variable(node.operands[0]) {
                by_face.entry(list).or_insert_with(|| plan.length_by_face(list, atoms));
            }
        }
        let mut families = Self {
            plan,
            parents: (0..plan.len() + 2 * plan.variables).collect(),
            by_face: by_face.into_iter().filter_map(|(list, length)| Some((list, length?))).collect(),
            nodes: Vec::new(),
            told_apart: vec![plan.root],
            summed: Vec::new(),
            loops: Vec::new(),
        };
        families.visit(plan.root, Some(&[]), atoms, 0);
        families
    }

    /// The number of a member's family.
    pub(super) fn find(&mut self, member: Member) -> usize {
        let mut number = match member {
            Member::Node(id) => id.0,
            Member::Variable(variable) => self.plan.len() + 2 * variable.0,
            Member::Positions(list) => self.plan.len() + 2 * list.0 + 1,
        };
        while self.parents[number] != number {
            self.parents[number] = self.parents[self.parents[number]];
            number = self.parents[number];
        }
        number
    }

    /// Makes one family of `other` and those of `nodes` whose values are used.
    fn join(&mut self, nodes: &[Id], other: Option<Member>) {
        let plan = self.plan;
        let used = nodes.iter().filter(|&&id| plan[id].demand != Demand::Nothing).map(|&id| Member::Node(id));
        let mut members = used.chain(other);
        let Some(first) = members.next() else { return };
        for member in members {
            let family = self.find(member);
            self.parents[family] = self.find(first);
        }
    }

    /// `waiting` are the nodes whose values wait for this one. It is `None` where no loop may relabel: within a
    /// `for` or a `repeat`, since that could tie their passes to each other.
    fn visit(&mut self, id: Id, waiting: Option<&[Id]>, atoms: &Atoms, depth: usize) {
        let node = &self.plan[id];
        self.nodes.push(id);
        self.summed.extend((node.demand == Demand::Total).then_some(id));
        self.relate(id, atoms);
        if let (Op::Loop(_), Some(waiting)) = (&node.op, waiting) {
            self.loops.push((id, waiting.to_vec()));
        }
        let longer;
        let waiting = match node.op {
            Op::Sequence | Op::Set(_) | Op::If | Op::Case(_) | Op::Loop(_) | Op::Attempt => waiting,
            Op::For(_) | Op::Repeat => None,
            _ if node.is_certain => None,
            _ => {
                longer = waiting.map(|waiting| [waiting, &node.operands].concat());
                longer.as_deref()
            }
        };
        for &operand in &node.operands {
            limits::with_stack(depth, || self.visit(operand, waiting, atoms, depth + 1));
        }
    }

    fn relate(&mut self, id: Id, atoms: &Atoms) {
        let plan = self.plan;
        let (op, operands) = (&plan[id].op, &plan[id].operands[..]);
        match op {
            &Op::Get(variable) => return self.join(&[id], Some(Member::Variable(variable))),
            &Op::Set(variable) | &Op::Split(variable, ..) => {
                self.join(&operands[..1], Some(Member::Variable(variable)))
            }
            Op::For(details) => {
                details.bound.iter().for_each(|&it| self.join(&operands[..1], Some(Member::Variable(it))));
                if details.is_by_element() {
                    return self.join(&[id, operands[1]], None);
                }
            }
            _ => {}
        }
        if let Op::Read(ListReading::Known(QueryId::SUM))
        | Op::Split(_, ListReading::Known(QueryId::SUM), _) = op
        {
            self.summed.push(operands[0]);
        }
        if is_access(op)
            && let Some(list) = plan.as_variable(operands[0]).filter(|list| self.by_face.contains_key(list))
        {
            self.join(&operands[1..2], Some(Member::Positions(list)));
            return self.told_apart.extend([id, operands[0]].iter().chain(&operands[2..]));
        }
        match use_of(op, operands.len(), atoms) {
            Use::HandsOn(sources) => {
                self.join(&[&[id], &operands[sources.clone()]].concat(), None);
                self.told_apart.extend(operands[..sources.start].iter().chain(&operands[sources.end..]));
            }
            Use::Equates => {
                self.join(operands, None);
                self.told_apart.push(id);
            }
            Use::TellsApart => self.told_apart.extend([id].iter().chain(operands)),
        }
    }
}

impl Plan {
    /// The length of a variable's list, if its cells start out alike and only positions that vary can tell them apart.
    fn length_by_face(&self, list: Variable, atoms: &Atoms) -> Option<usize> {
        let (mut lengths, mut accessed) = (Vec::new(), Vec::new());
        // Each node comes before its operands.
        for id in self.touching(self.root, list) {
            let node = &self[id];
            match node.op {
                Op::Set(own) if own == list && !node.demand.needs_order() => {
                    match self[node.operands[0]].op {
                        Op::Constant(Atom::UNSET) => {}
                        Op::Constant(start) => {
                            let cells = atoms.elements(start).ok()?;
                            lengths.push(cells.iter().all(|cell| *cell == cells[0]).then_some(cells.len())?);
                        }
                        Op::Replace => {
                            let old = self[node.operands[0]].operands[0];
                            accessed.push(Some(old).filter(|&old| self.as_variable(old) == Some(list))?);
                        }
                        _ => return None,
                    }
                }
                Op::Read(_) | Op::Split(..) if is_access(&node.op) => accessed.push(node.operands[0]),
                Op::Get(_) if node.demand.needs_order() && !accessed.contains(&id) => return None,
                Op::Set(_) | Op::For(_) if self.changes_itself(id, list) => return None,
                _ => {}
            }
        }
        lengths.dedup();
        if let [length] = lengths[..] { Some(length) } else { None }
    }
}

/// Whether it reads or replaces one element, at the position that its second operand gives.
fn is_access(op: &Op) -> bool {
    matches!(op, Op::Replace | Op::Read(ListReading::Element) | Op::Split(_, ListReading::Element, _))
}

fn use_of(op: &Op, operands: usize, atoms: &Atoms) -> Use {
    let (all, first) = (Use::HandsOn(0..operands), Use::HandsOn(0..1));
    match op {
        // These are the sources of a family's values.
        Op::Constant(_) | Op::Fail(_) | Op::Reject | Op::Dice(Sides::Numbered(_), 0) => Use::HandsOn(0..0),
        Op::Set(_)
        | Op::Sequence
        | Op::Attempt
        | Op::Totals
        | Op::Elements
        | Op::Field(_)
        | Op::Unary(UnaryOp::Total) => all,
        Op::Pair(pairing) if *pairing != Pairing::Beaten => all,
        Op::Modify(Modifier::Keep(test) | Modifier::Drop(test)) if only_equates(test) => all,
        Op::If | Op::Case(_) | Op::Repeat => Use::HandsOn(1..operands),
        Op::IsList | Op::IsUnset => Use::Equates,
        Op::Chain(operators)
            if let [BinaryOp::Compare(Comparison::Equal | Comparison::Unequal)] = operators[..] =>
        {
            Use::Equates
        }
        Op::View(change) if ignores_labels(change) => first,
        Op::Modify(Modifier::FirstOfEach | Modifier::Matched | Modifier::Reverse | Modifier::Slice(..)) => {
            first
        }
        Op::Modify(Modifier::Draw(_) | Modifier::Shuffle) => first,
        Op::Read(reading) | Op::Split(_, reading, _) => match reading {
            ListReading::Element | ListReading::Slice | ListReading::Deal | ListReading::Classes(_) => first,
            ListReading::Tally(filters, tally)
                if filters.is_empty()
                    && tally.usage == TallyUse::Count
                    && [&tally.success, &tally.failure].into_iter().flatten().all(only_equates) =>
            {
                Use::Equates
            }
            ListReading::Known(QueryId::SUM) => first,
            ListReading::Known(query) => match atoms.query(*query) {
                Query { changes, .. } if !changes.iter().all(ignores_labels) => Use::TellsApart,
                Query { reader: Reader::Element(_), .. } => first,
                Query { reader: Reader::Measure(Measure::Size | Measure::Matches), .. } => Use::Equates,
                _ => Use::TellsApart,
            },
            _ => Use::TellsApart,
        },
        _ => Use::TellsApart,
    }
}

fn only_equates(test: &Test<ReadAs>) -> bool {
    match test {
        Test::Not(test) => only_equates(test),
        _ => matches!(test, Test::Among(_) | Test::Compare(Comparison::Equal | Comparison::Unequal, _)),
    }
}

fn ignores_labels(change: &ListChange) -> bool {
    matches!(
        change,
        ListChange::Slice(..) | ListChange::Step(Step::FirstOfEach | Step::Matched | Step::Reverse)
    )
}
