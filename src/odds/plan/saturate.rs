//! Stops a count at the last value that the program can tell from those beyond it.
//!
//! In `while $a < 3 or $b < 3 do … $a += 1 … end`, every `a` from 3 on plays the same part. Without a cap, the loop would
//! have a state for each. The elements of a list are capped alike, as in `while max($hp) > 0 do $hp[1d4] -= 1d6 end`.

use std::cmp::Ordering;

use super::numeric::Numeric;
use super::{Id, ListReading, Op, Plan, Variable};
use crate::limits;
use crate::odds::atom::{Atom, Atoms};
use crate::odds::query::Reader;
use crate::pool::Measure;
use crate::value::{BinaryOp, Comparison, End, Test, UnaryOp, Value};

/// What is told of a value.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Nothing,
    /// How it compares with constants.
    Test(Caps),
    All,
}

/// The values at which a falling count and a rising one may stop.
#[derive(Clone, Copy, PartialEq)]
struct Caps {
    least: i64,
    greatest: i64,
}

impl Caps {
    /// A truth is a comparison with 0.
    const OF_TRUTH: Self = Self { least: -1, greatest: 1 };

    fn of(comparison: Comparison, target: i64) -> Option<Self> {
        let differs = |side| i64::from(comparison.accepts(side) != comparison.accepts(Ordering::Equal));
        let least = target.checked_sub(differs(Ordering::Less))?;
        Some(Self { least, greatest: target.checked_add(differs(Ordering::Greater))? })
    }

    fn of_value(comparison: Comparison, target: &Value) -> Option<Self> {
        Self::of(comparison, target.scalar_number()?.to_integer()?)
    }

    fn of_targets<'a>(targets: impl IntoIterator<Item = &'a Value>) -> Option<Self> {
        let mut each = targets.into_iter().map(|target| Self::of_value(Comparison::Equal, target));
        let first = each.next()??;
        each.try_fold(first, |all, caps| Some(all.with(caps?)))
    }

    fn with(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), greatest: self.greatest.max(other.greatest) }
    }
}

/// Goes through all that touches one variable, and gives up if more is told of it than how it compares.
struct Count<'a> {
    plan: &'a Plan,
    atoms: &'a Atoms,
    variable: Variable,
    is_list: bool,
    /// The end that it moves toward, and the sums that move it.
    toward: Option<End>,
    sums: Vec<Id>,
    caps: Option<Caps>,
}

impl Plan {
    pub(super) fn saturate_counts(&mut self, atoms: &Atoms) {
        for id in (0..self.len()).map(Id) {
            let Some(&condition) = self.as_loop(id).and(self[id].operands.first()) else { continue };
            for variable in self[id].writes.clone() {
                let Some(count) = Count::of(self, atoms, variable, id, condition) else { continue };
                let Count { toward: Some(toward), caps: Some(caps), sums, is_list, .. } = count else {
                    continue;
                };
                let (operator, cap, range) = match toward {
                    End::Highest => (BinaryOp::Min, caps.greatest, i64::MIN..=caps.greatest),
                    End::Lowest => (BinaryOp::Max, caps.least, caps.least..=i64::MAX),
                };
                // The chain caps a number itself, so that the body still only adds to it, and serves many states at once.
                if !is_list && let Op::Loop(details) = &mut self[id].op {
                    details.caps.push((variable, range));
                    continue;
                }
                for sum in sums {
                    let site = self[sum].site;
                    let operands = [self.copy(sum, 0), self.constant(Atom::whole(cap), site)];
                    let capped = self.binary(operator, &operands, site);
                    self.overwrite(sum, capped);
                }
            }
        }
    }

    fn only_read_in(&self, id: Id, variable: Variable) -> bool {
        let reads = |nodes: Vec<Id>| nodes.into_iter().filter(|&it| self.as_variable(it).is_some()).count();
        reads(self.touching(id, variable)) == reads(self.all_touching(variable).collect())
    }
}

impl<'a> Count<'a> {
    /// `None` too if a cap is of no use to the loop `id`: it never reads the variable, starts it
    /// afresh, or stops as it gets to the cap.
    fn of(plan: &'a Plan, atoms: &'a Atoms, variable: Variable, id: Id, condition: Id) -> Option<Self> {
        if plan.globals.contains(&variable) {
            return None;
        }
        let replaces = |it: Id| {
            matches!(plan[it].op, Op::Replace) && plan.as_variable(plan[it].operands[0]) == Some(variable)
        };
        let inside = plan.touching(id, variable);
        let is_list = inside.iter().any(|&it| replaces(it));
        let mut count = Self { plan, atoms, variable, is_list, toward: None, sums: Vec::new(), caps: None };
        count.visit(id, Use::Nothing, 0)?;
        let is_carried =
            inside.iter().filter(|&&it| plan.changes_itself(it, variable)).count() == count.sums.len();
        let toward = count.toward.filter(|_| count.caps.is_some() && is_carried)?;
        // A `break` sets a flag that the condition reads.
        let breaks = |&it: &Id| {
            matches!((&plan[it].op, &*plan[it].operands), (Op::If, &[test, then, _])
                if count.truth_at_cap(test, toward, 0) == Some(true)
                    && plan[then].writes.iter().any(|&flag| plan.name(flag).is_none() && plan[condition].touches.contains(&flag)))
        };
        if count.truth_at_cap(condition, toward, 0) == Some(false) || inside.iter().any(breaks) {
            return None;
        }
        let sums = std::mem::take(&mut count.sums);
        plan.roots().into_iter().try_for_each(|root| count.visit(root, Use::All, 0))?;
        let are_numbers = || {
            let numeric = Numeric::of(plan, atoms);
            sums.iter().all(|&sum| numeric.has(sum))
        };
        (!is_list || atoms.are_numeric() || are_numbers()).then_some(Self { sums, ..count })
    }

    fn visit(&mut self, id: Id, wanted: Use, depth: usize) -> Option<()> {
        let plan = self.plan;
        let (node, variable) = (&plan[id], self.variable);
        if !node.touches.contains(&variable) {
            return Some(());
        }
        let mut uses = vec![Use::All; node.operands.len()];
        match &node.op {
            Op::Get(_) if self.is_list => return (wanted == Use::Nothing).then_some(()),
            Op::Get(_) => return self.read(wanted),
            Op::Set(own) if *own == variable => {
                self.read(wanted).filter(|()| !self.is_list || wanted == Use::Nothing)?;
                if let Some(others) = self.change(node.operands[0]) {
                    return others.into_iter().try_for_each(|it| self.visit(it, Use::All, depth + 1));
                }
            }
            _ if plan.changes_itself(id, variable) => return None,
            Op::Sequence => {
                uses.fill(Use::Nothing);
                *uses.last_mut()? = wanted;
            }
            Op::If | Op::Loop(_) | Op::Case(_) => {
                uses.fill(if matches!(node.op, Op::Loop(_)) { Use::Nothing } else { wanted });
                uses[0] = match &node.op {
                    Op::Case(lookup) => Caps::of_targets(lookup.bounds()).map_or(Use::All, Use::Test),
                    _ => Use::Test(Caps::OF_TRUTH),
                };
            }
            // What the body tells of its variable, it tells of the list's elements.
            Op::For(details) if self.is_list && plan.goes_through(id, variable) => {
                let (variable, body) = (details.bound[0], node.operands[1]);
                let mut element = Self { variable, is_list: false, sums: Vec::new(), ..*self };
                element.visit(body, if wanted == Use::Nothing { wanted } else { Use::All }, depth + 1)?;
                self.caps = element.caps;
                return (!plan.changes_within(body, variable) && plan.only_read_in(id, variable))
                    .then_some(());
            }
            Op::Repeat | Op::For(_) if wanted == Use::Nothing => *uses.last_mut()? = wanted,
            Op::Unary(UnaryOp::Total) => uses[0] = wanted,
            Op::Unary(UnaryOp::Not | UnaryOp::IsTrue) => uses[0] = Use::Test(Caps::OF_TRUTH),
            Op::Chain(operators)
                if operators.iter().all(|it| matches!(it, BinaryOp::Min | BinaryOp::Max)) =>
            {
                uses.fill(wanted)
            }
            Op::Chain(_) if let Some((side, comparison, target)) = self.plan.as_test(id) => {
                uses[side] = Use::Test(Caps::of(comparison, target)?)
            }
            Op::Read(reading) if self.is_list && plan.as_variable(node.operands[0]) == Some(variable) => {
                self.read(self.use_of_elements(reading, wanted)?)?;
                return node.operands[1..].iter().try_for_each(|&it| self.visit(it, Use::All, depth + 1));
            }
            _ => {}
        }
        let mut operands = node.operands.iter().zip(uses);
        operands.try_for_each(|(&it, wanted)| limits::with_stack(depth, || self.visit(it, wanted, depth + 1)))
    }

    fn read(&mut self, wanted: Use) -> Option<()> {
        if let Use::Test(caps) = wanted {
            self.caps = Some(self.caps.map_or(caps, |earlier| earlier.with(caps)));
        }
        (wanted != Use::All).then_some(())
    }

    fn use_of_elements(&self, reading: &ListReading, wanted: Use) -> Option<Use> {
        let query = match reading {
            ListReading::Element => return Some(wanted),
            ListReading::Known(query) => self.atoms.query(*query),
            _ => return None,
        };
        let caps = match &query.reader {
            _ if !query.changes.is_empty() => return None,
            Reader::Element(_) | Reader::Measure(Measure::Extreme(_)) => return Some(wanted),
            Reader::Measure(Measure::Size) => return Some(Use::Nothing),
            Reader::Tally(tally)
                if tally.failure.is_none() && matches!(reading, ListReading::Known(it) if it.only_counts) =>
            {
                match tally.success.as_ref()? {
                    Test::Compare(comparison, target) => Caps::of_value(*comparison, target),
                    Test::Among(list) => Caps::of_targets(list.clone().into_list().iter()),
                    _ => None,
                }
            }
            _ => None,
        };
        caps.map(Use::Test)
    }

    /// If a new `value` moves the variable the one way that it moves, notes that, and gives all else that it reads.
    fn change(&mut self, value: Id) -> Option<Vec<Id>> {
        let (plan, mut others) = (self.plan, Vec::new());
        let is_variable = |id| plan.as_variable(id) == Some(self.variable);
        let (sum, position) = match (&plan[value].op, &*plan[value].operands) {
            (Op::Replace, &[list, position, new]) if is_variable(list) && plan[value].writes.is_empty() => {
                (new, Some(position))
            }
            _ if self.is_list => return None,
            _ => (value, None),
        };
        let is_old = |term: Id| match (&plan[term].op, &*plan[term].operands, position) {
            (_, _, None) => is_variable(term),
            (Op::Read(ListReading::Element), &[list, at], Some(position)) => {
                is_variable(list) && plan.are_same(at, position)
            }
            (_, _, Some(position)) if let Some(at) = plan.as_constant(position).and_then(Atom::small) => {
                plan.as_fixed_element(term, self.atoms) == Some((self.variable, at))
            }
            _ => false,
        };
        matches!(plan[sum].op, Op::Chain(_)).then_some(())?;
        let (_, old) = plan.terms(sum).find(|&(sign, term)| sign == BinaryOp::Add && is_old(term))?;
        let mut toward = self.toward;
        for (sign, amount) in plan.terms(sum).filter(|&(_, term)| term != old) {
            let end = match sign {
                BinaryOp::Add => End::Highest,
                BinaryOp::Subtract => End::Lowest,
                _ => return None,
            };
            (*toward.get_or_insert(end) == end && plan.is_never_negative(amount, self.atoms)).then_some(())?;
            others.push(amount);
        }
        self.toward = toward;
        self.sums.push(sum);
        others.extend(position);
        Some(others)
    }

    /// The truth of a test once the variable, or one of its elements, is past every constant, if that settles it.
    fn truth_at_cap(&self, id: Id, toward: End, depth: usize) -> Option<bool> {
        let node = &self.plan[id];
        let truth = |id| limits::with_stack(depth, || self.truth_at_cap(id, toward, depth + 1));
        match (&node.op, &*node.operands) {
            (&Op::Constant(atom), _) => self.atoms.is_true(atom).ok(),
            (Op::Unary(operator @ (UnaryOp::Not | UnaryOp::IsTrue)), &[test]) => {
                Some(truth(test)? != (*operator == UnaryOp::Not))
            }
            (Op::If, &[test, then, otherwise]) => match truth(test) {
                Some(holds) => truth(if holds { then } else { otherwise }),
                None => truth(then).filter(|&it| Some(it) == truth(otherwise)),
            },
            _ => {
                let (side, comparison, _) = self.plan.as_test(id)?;
                let side = &self.plan[node.operands[side]];
                let is_at_cap = match side.op {
                    Op::Get(_) | Op::Set(_) => true,
                    Op::Read(ListReading::Known(query)) => self.atoms.query(query).extreme() == Some(toward),
                    _ => false,
                };
                let order = if toward == End::Highest { Ordering::Greater } else { Ordering::Less };
                (is_at_cap && side.touches.contains(&self.variable)).then(|| comparison.accepts(order))
            }
        }
    }
}
