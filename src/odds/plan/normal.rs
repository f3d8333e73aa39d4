//! Small rewrites that give equal programs one form. The linker makes others as it goes: it follows
//! copies, folds constants, takes filters into readings, unrolls loops and gathers single draws.

use std::cell::OnceCell;

use super::numeric::Numeric;
use super::{Id, ListReading, Op, Plan};
use crate::ir::LoopStart;
use crate::odds::atom::{Atom, Atoms};
use crate::odds::query::{Demand, QueryId};
use crate::value::BinaryOp;

impl Plan {
    pub(super) fn normalise(&mut self, atoms: &Atoms) {
        let numeric = OnceCell::new();
        let numeric = |plan: &Self| numeric.get_or_init(|| Numeric::of(plan, atoms));
        let is_numeric = |plan: &Self, id| atoms.are_numeric() || numeric(plan).has(id);
        let mut reads = vec![0; self.variables];
        (0..self.len()).filter_map(|id| self.as_variable(Id(id))).for_each(|variable| reads[variable.0] += 1);
        self.rewrite(&mut |plan, id| match &plan[id].op {
            // A `+=` that can meet no text is a plain `+`, for which there are quicker ways.
            Op::Chain(operators)
                if operators[..] == [BinaryOp::Increase] && is_numeric(plan, plan[id].operands[1]) =>
            {
                plan[id].op = Op::Chain(vec![BinaryOp::Add]);
                false
            }
            &Op::Read(ListReading::Known(query))
                if let Some(operator) = atoms.query(query).extreme_operator() =>
            {
                match plan[plan[id].operands[0]].op {
                    Op::Elements if is_numeric(plan, id) => {
                        plan.take_extremes_apart(id, query, operator, atoms)
                    }
                    Op::Sequence if is_numeric(plan, id) => plan.keep_extreme_so_far(id, operator),
                    _ => None,
                }
                .is_some()
            }
            Op::Set(_) => {
                plan.set_after_operands(id, |plan, id| numeric(plan).cannot_fail(plan, id)).is_some()
            }
            Op::Sequence if plan[id].has_call => plan.unname_last_call(id, &reads).is_some(),
            Op::Sequence => {
                let statements = plan[id].operands.len();
                (0..statements).rev().filter_map(|index| plan.name_tested_element(id, index)).count() > 0
            }
            _ => false,
        });
    }

    /// Moves the statements that work out the position and the amount of `$list[$i] += X` before that assignment.
    /// A position that is a simple formula takes the place of its temporary, so that it is seen to be the same in `X`.
    fn set_after_operands(&mut self, id: Id, cannot_fail: impl Fn(&Self, Id) -> bool) -> Option<()> {
        let (&replace, earlier) = self.statements(&self[id].operands[0]).split_last()?;
        if earlier.is_empty() || !matches!(self[replace].op, Op::Replace) {
            return None;
        }
        let (mut statements, site) = (earlier.to_vec(), self[id].site);
        if let (&Op::Set(temporary), &[formula]) = (&self[statements[0]].op, &*self[statements[0]].operands)
            && cannot_fail(self, formula)
            && !self[formula].touches.contains(&temporary)
            && statements[1..].iter().chain([&replace]).all(|&later| {
                self[statements[0]].touches.iter().all(|&variable| !self.changes_within(later, variable))
            })
        {
            for read in self.touching(replace, temporary) {
                if self.as_variable(read).is_some() {
                    let formula = self.copy(formula, 0);
                    self.overwrite(read, formula);
                }
            }
            self.derive_all_effects(replace);
        }
        // Likewise a formula for the new element, so that `let q[$i] = $q[$i] + 1` is seen to add to it.
        let (new, last) = (self[replace].operands[2], *statements.last()?);
        if let (&Op::Set(temporary), &[formula]) = (&self[last].op, &*self[last].operands)
            && self.as_variable(new) == Some(temporary)
            && self.name(temporary).is_none()
            && self[formula].is_pure()
        {
            statements.pop();
            self[replace].operands[2] = formula;
            self.derive_effects(replace);
        }
        statements.push(self.add(self[id].op.clone(), &[replace], site));
        (self[id].op, self[id].operands) = (Op::Sequence, statements.into());
        Some(())
    }

    /// For `max(for … end)`: lets the unrolled passes keep only the greatest result so far, which can be a counter.
    fn keep_extreme_so_far(&mut self, id: Id, operator: BinaryOp) -> Option<()> {
        let passes = self[id].operands[0];
        let results =
            self.as_variable(*self[passes].operands.last()?).filter(|it| self.pass_results.contains(it))?;
        let sets = self[passes].operands.iter().filter(|&&it| self.changes_itself(it, results));
        // The first gives the empty list, and each of the others adds one result to it.
        let joins = Vec::from_iter(sets.skip(1).map(|&set| self[set].operands[0]));
        self[*joins.first()?].operands.remove(0);
        for &join in &joins[1..] {
            self[join].operands[1] = self[self[join].operands[1]].operands[0];
            self[join].op = Op::Chain(vec![operator]);
        }
        self.derive_all_effects(passes);
        Some(())
    }

    /// Turns `max(append [0] $p)` into the greater of 0 and `max($p)`, which can be split off the pool.
    fn take_extremes_apart(
        &mut self,
        id: Id,
        query: QueryId,
        operator: BinaryOp,
        atoms: &Atoms,
    ) -> Option<()> {
        let (list, site) = (self[id].operands[0], self[id].site);
        let [first, second] = *self[list].operands else { return None };
        let (bound, pool) = if self.as_constant(first).is_some() { (first, second) } else { (second, first) };
        let [only] = *atoms.elements(self.as_constant(bound)?).ok()? else { return None };
        let mut views = std::iter::successors(Some(pool), |&it| self[it].operands.first().copied());
        let named = views.find(|&it| !matches!(self[it].op, Op::View(_) | Op::Pair(_)))?;
        self.as_variable(named).filter(|_| self[pool].is_pure())?;
        only.value.inline()?;
        let [size, extreme] = [QueryId::SIZE, query].map(|query| {
            let pool = self.copy(pool, 0);
            self.read(query, pool, site)
        });
        let both = [self.constant(only.value, site), extreme];
        let operands = [size, self.binary(operator, &both, site), self.constant(only.value, site)];
        (self[id].op, self[id].operands) = (Op::If, operands[..].into());
        Some(())
    }

    /// Where statement `index` is a loop that tests `$p[$n]`, and that element is read again after it, keeps the
    /// element in a variable. All that is seen of the elements that the loop passes is then its test.
    fn name_tested_element(&mut self, sequence: Id, index: usize) -> Option<()> {
        let id = self[sequence].operands[index];
        self.as_loop(id).filter(|details| details.starts_with == LoopStart::Condition)?;
        let [condition, body] = *self[id].operands else { return None };
        let as_element = |read: Id| match (&self[read].op, &*self[read].operands) {
            (Op::Read(ListReading::Element), &[list, position]) => {
                Some([self.as_variable(list)?, self.as_variable(position)?])
            }
            _ => None,
        };
        let mut path = std::iter::successors(Some(condition), |&it| self[it].operands.first().copied());
        let tested = path.find(|&it| !matches!(self[it].op, Op::Chain(_) | Op::Unary(_) | Op::Field(_)))?;
        let element = as_element(tested).filter(|_| self[condition].is_pure())?;
        let later = self[sequence].operands[index + 1..].iter().copied();
        let later =
            Vec::from_iter(later.take_while(|&it| element.iter().all(|&own| !self.changes_within(it, own))));
        let mut reads =
            Vec::from_iter(later.iter().flat_map(|&statement| self.touching(statement, element[0])));
        reads.retain(|&read| as_element(read) == Some(element));
        if reads.is_empty() {
            return None;
        }
        let (name, site) = (self.variable(), self[id].site);
        let [first, next] = [(); 2].map(|()| {
            let read = self.copy(tested, 0);
            self.assign(name, read)
        });
        for read in reads.into_iter().chain([tested]) {
            self.make_leaf(read, Op::Get(name));
        }
        self[id].operands[1] = self.sequence(&[body, next], site);
        self[sequence].operands.insert(index, first);
        self.derive_all_effects(sequence);
        Some(())
    }

    /// Turns `let rest = .turn($n); 1 + $rest` into `1 + .turn($n)`, so that the call is seen to come last.
    /// `reads` has the number of nodes that read each variable.
    fn unname_last_call(&mut self, sequence: Id, reads: &[usize]) -> Option<()> {
        let [.., naming, last] = *self[sequence].operands else { return None };
        let (Op::Set(name), &[call]) = (&self[naming].op, &*self[naming].operands) else { return None };
        let name =
            Some(*name).filter(|name| reads.get(name.0) == Some(&1) && !self.globals.contains(name))?;
        let is_apart = self[last].touches.iter().all(|variable| !self[call].writes.contains(variable));
        if !self[call].has_call || !self[last].is_pure() || !is_apart {
            return None;
        }
        let mut path = vec![last];
        while let Some(&id) = path.last().filter(|&&id| self.as_variable(id) != Some(name)) {
            let is_arithmetic = matches!(self[id].op, Op::Unary(_) | Op::Chain(_));
            let mut operands = self[id].operands.iter().filter(|_| is_arithmetic);
            path.push(*operands.find(|&&operand| self[operand].touches.contains(&name))?);
        }
        let read = path.pop()?;
        self.overwrite(read, call);
        path.into_iter().rev().for_each(|id| self.derive_effects(id));
        self[sequence].operands.retain(|statement| *statement != naming);
        Some(())
    }

    /// Turns lists that are joined only to be totalled into a sum. Needs liveness, which stays right.
    pub(super) fn make_sums_of_joins(&mut self) {
        for id in (0..self.len()).map(Id) {
            let node = &self[id];
            if node.adds_up != Some(QueryId::SUM) || node.demand != Demand::Total || node.operands.len() < 2 {
                continue;
            }
            for operand in node.operands.clone() {
                if let (Op::Totals, &[only]) = (&self[operand].op, &*self[operand].operands) {
                    self.overwrite(operand, only);
                }
            }
            (self[id].op, self[id].adds_up) =
                (Op::Chain(vec![BinaryOp::Add; self[id].operands.len() - 1]), None);
        }
    }

    /// Drops the statements that cannot fail and leave nothing that is read, such as the binding of a copy.
    /// Needs liveness, and says whether that is now out of date.
    pub(super) fn drop_idle_statements(&mut self) -> bool {
        let mut has_dropped_read = self.drop_unread_counts();
        self.rewrite(&mut |plan, id| {
            let (Op::Sequence, [earlier @ .., last]) = (&plan[id].op, &*plan[id].operands) else {
                return false;
            };
            let (idle, mut kept): (Vec<Id>, Vec<Id>) =
                earlier.iter().partition(|&&statement| plan.is_idle(statement));
            has_dropped_read |=
                idle.iter().any(|&it| plan[it].touches != plan[it].writes || !plan[it].inputs.is_empty());
            kept.push(*last);
            plan[id].operands = kept.into();
            !idle.is_empty()
        });
        has_dropped_read
    }

    /// Makes `x = x + a` start from 0 where liveness has found that the old `x` is not needed. What set that value may
    /// be dropped, and a later rewrite could hide the update from liveness.
    fn drop_unread_counts(&mut self) -> bool {
        self.rewrite(&mut |plan, id| match plan.as_update(id) {
            Some((_, old)) if plan[old].demand == Demand::Nothing => {
                plan.make_leaf(old, Op::Constant(Atom::ZERO));
                plan.derive_effects(old);
                plan.derive_effects(plan[id].operands[0]);
                true
            }
            _ => false,
        })
    }

    fn is_idle(&self, statement: Id) -> bool {
        let mut waiting = smallvec::SmallVec::<[Id; 4]>::from_elem(statement, 1);
        while let Some(node) = waiting.pop().map(|id| &self[id]) {
            let cannot_fail = matches!(
                node.op,
                Op::Sequence
                    | Op::Set(_)
                    | Op::Constant(_)
                    | Op::Get(_)
                    | Op::Totals
                    | Op::Elements
                    | Op::Pair(_)
                    | Op::View(_)
            );
            if !cannot_fail || node.demand != Demand::Nothing {
                return false;
            }
            waiting.extend_from_slice(&node.operands);
        }
        true
    }
}
