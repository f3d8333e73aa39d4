//! Gives a variable of its own to each element of a list, so that processes which never
//! meet, such as players in one list, are seen to be apart.

use rustc_hash::FxHashMap;

use super::{Id, ListReading, MOST_NODES, Op, Plan, Variable};
use crate::ir::rules;
use crate::odds::atom::{Atom, Atoms};
use crate::odds::query::Demand;
use crate::pool::{Modifier, Sides};
use crate::value::{BinaryOp, End, List, UnaryOp};

/// A longer list stays whole if the positions in it vary, unless some of its elements are never read.
const FEW_ELEMENTS: usize = 8;
const MOST_ELEMENTS: usize = 128;
/// A sum along a longer pool is quicker by splits, which keep it as a dense row.
const LONG_POOL: u64 = 128;

impl Plan {
    /// Gives a variable to each element of the short lists that are changed place by place.
    pub(super) fn take_lists_apart(&mut self, atoms: &Atoms) {
        let mut lists = Vec::new();
        for node in &self.nodes {
            match node.op {
                Op::Loop(_) => lists.extend_from_slice(&node.writes),
                Op::Replace => lists.extend(self.as_variable(node.operands[0])),
                _ => {}
            }
        }
        lists.sort();
        lists.dedup();
        for list in lists {
            let Some((length, has_varying_position)) = self.fixed_length(list, atoms) else { continue };
            if has_varying_position && self.fix_positions(list, length, atoms).is_none() {
                continue;
            }
            let elements: Vec<_> = (0..length).map(|_| self.variable_like(list)).collect();
            // Reads come last, since the other two look for them.
            self.rewrite(&mut |plan, id| plan.unroll_over(id, list, &elements).is_some());
            self.rewrite(&mut |plan, id| plan.set_elements(id, list, &elements, atoms).is_some());
            self.rewrite(&mut |plan, id| plan.read_element(id, list, &elements, atoms).is_some());
            self.rewrite(&mut |plan, id| {
                let is_read = plan.as_variable(id) == Some(list);
                if is_read {
                    let whole = plan.list_of(&elements, id);
                    plan[id] = plan[whole].clone();
                }
                is_read
            });
        }
    }

    /// Gives a variable to each die of a pool that is only read at many fixed positions. The dice are independent,
    /// so each can then be forgotten by itself. Needs liveness, and says whether that is now out of date.
    pub(super) fn take_dice_apart(&mut self, atoms: &Atoms) -> bool {
        let sets = (0..self.len()).map(Id).filter(|&id| {
            matches!(self[id].op, Op::Set(_)) && matches!(self[self[id].operands[0]].op, Op::Dice(..))
        });
        let changed = Vec::from_iter(sets).into_iter().filter_map(|set| self.name_dice(set, atoms));
        let changed = Vec::from_iter(changed.flatten());
        self.refresh(&changed)
    }

    /// Gives the nodes that it has changed.
    fn name_dice(&mut self, set: Id, atoms: &Atoms) -> Option<Vec<Id>> {
        let (&Op::Set(pool), dice) = (&self[set].op, self[self[set].operands[0]].clone()) else {
            return None;
        };
        let is_plain = dice.operands.iter().all(|&it| self.as_constant(it).is_some());
        let is_read_in_many_ways =
            dice.demand.queries().len() > FEW_ELEMENTS && self[set].demand == Demand::Nothing;
        if !is_plain || !is_read_in_many_ways || self.is_set_outside(pool) {
            return None;
        }
        let count = u64::try_from(self.as_constant(dice.operands[0])?.small()?).ok()?;
        let (mut reads, mut others) = (Vec::new(), Vec::new());
        for id in self.all_touching(pool) {
            match (&self[id].op, &*self[id].operands) {
                (&Op::Read(ListReading::Known(query)), &[list]) if self.as_variable(list) == Some(pool) => {
                    reads.push((id, List::index(atoms.query(query).position()?, count).ok()?));
                }
                (Op::Set(_), &[value]) if self.as_constant(value) == Some(Atom::UNSET) => {}
                (op, _) if matches!(op, Op::Get(_)) || self.changes_itself(id, pool) => others.push(id),
                _ => {}
            }
        }
        let is_one_long_pass = count > LONG_POOL && reads.len() as u64 <= 2 * count;
        if !others.contains(&set) || others.len() != reads.len() + 1 || is_one_long_pass {
            return None;
        }
        // The pool itself stays, unread, since it may be over a limit.
        let (mut statements, mut names) = (vec![self[set].operands[0]], FxHashMap::default());
        for &(read, index) in &reads {
            let name = *names.entry(index).or_insert_with(|| {
                let mut operands = Vec::from_iter(dice.operands.iter().map(|&it| self.copy(it, 0)));
                operands[0] = self.constant(Atom::whole(1), dice.site);
                let (name, die) = (self.variable_like(pool), self.add(dice.op.clone(), &operands, dice.site));
                statements.push(self.assign_total(name, die));
                name
            });
            self.make_leaf(read, Op::Get(name));
        }
        (self[set].op, self[set].operands) = (Op::Sequence, statements.into());
        Some(reads.into_iter().map(|(read, _)| read).chain([set]).collect())
    }

    /// The length of the list in a variable, if it is always the same and some assignment goes place by place.
    /// With it comes whether one of those places varies.
    fn fixed_length(&self, list: Variable, atoms: &Atoms) -> Option<(usize, bool)> {
        if self.is_set_outside(list) {
            return None;
        }
        let (mut lengths, mut positions, mut is_by_place) = (Vec::new(), Vec::new(), false);
        let (mut varies, mut is_in_loop) = (false, false);
        for id in self.all_touching(list) {
            is_in_loop |= matches!(self[id].op, Op::Loop(_)) && self[id].writes.contains(&list);
            match &self[id].op {
                Op::Set(own) if *own == list => {}
                Op::IsUnset => return None,
                _ if self.changes_itself(id, list) => return None,
                _ => continue,
            }
            let value = self.path_to_result(self[id].operands[0]).last()?;
            match (&self[value].op, &*self[value].operands) {
                (Op::Constant(Atom::UNSET), _) => {}
                (Op::Constant(_), _) => lengths.push(self.plain_elements(value, atoms)?.len()),
                (Op::Totals, operands) => lengths.push(operands.len()),
                _ if let Some(count) = self.independent_rolls(value) => lengths.push(count),
                (Op::Replace, &[old, position, new])
                    if self[position].is_pure() && !self[position].touches.is_empty() =>
                {
                    (self.as_variable(old) == Some(list) && self[new].writes.is_empty()).then_some(())?;
                    (is_by_place, varies) = (true, true);
                }
                (Op::Replace, &[old, position, new]) => {
                    if self.as_variable(old) != Some(list) {
                        lengths.push(self.plain_elements(old, atoms)?.len());
                    }
                    positions
                        .push(self.as_constant(position)?.small().filter(|_| self[new].writes.is_empty())?);
                    is_by_place = true;
                }
                _ if self.goes_through(value, list) => is_by_place = true,
                _ => return None,
            }
        }
        let length = *lengths.first().filter(|&length| lengths.iter().all(|other| other == length))?;
        let are_within = positions.iter().all(|&position| List::index(position, length as u64).is_ok());
        // Copies for each position pay only in a `while`, which may be run as a race, or where they let elements go.
        let pays =
            !varies || is_in_loop && length <= FEW_ELEMENTS || self.is_read_at_fixed_places(list, atoms);
        (is_by_place
            && are_within
            && pays
            && self.len() < MOST_NODES
            && (2..=MOST_ELEMENTS).contains(&length))
        .then_some((length, varies))
    }

    /// Whether a list is only read at fixed positions, but for the old values of the elements that are changed.
    fn is_read_at_fixed_places(&self, list: Variable, atoms: &Atoms) -> bool {
        let (mut fixed, mut varying, mut changes, mut all) = (0, 0, 0, 0);
        for id in self.all_touching(list) {
            let is_of_list = self[id].operands.first().is_some_and(|&it| self.as_variable(it) == Some(list));
            match self[id].op {
                Op::Get(_) => all += 1,
                _ if !is_of_list => {}
                Op::Read(ListReading::Known(query)) if atoms.query(query).position().is_some() => fixed += 1,
                Op::Read(ListReading::Element) => varying += 1,
                Op::Replace => changes += 1,
                _ => {}
            }
        }
        fixed > 0 && varying <= changes && all == fixed + varying + changes
    }

    /// How many rolls a node makes, if they are alike and independent, and nothing can tell them from a list of totals.
    fn independent_rolls(&self, id: Id) -> Option<usize> {
        let (&count, others) = self[id].operands.split_first()?;
        let are_alike = match self[id].op {
            Op::Repeat => self[id].writes.is_empty(),
            // Only a reroll asks what die a number came from.
            Op::Dice(Sides::Numbered(_), _) => {
                self[others[0]].is_pure()
                    && !self
                        .nodes
                        .iter()
                        .any(|node| matches!(node.op, Op::Modify(Modifier::RerollInPlace(_))))
            }
            _ => false,
        };
        let count = u64::try_from(self.as_constant(count)?.small()?).ok()?;
        (are_alike && rules::dice_count(&(count as i64).into(), self.limits).is_ok())
            .then_some(count as usize)
    }

    /// One of the [`Self::independent_rolls`] of a node.
    fn one_roll(&mut self, rolls: Id) -> Id {
        let roll = self.copy(rolls, 0);
        if let Op::Repeat = self[roll].op {
            return self[roll].operands[1];
        }
        self[roll].operands[0] = self.constant(Atom::whole(1), self[roll].site);
        roll
    }

    /// The elements of a constant list, unless some are dice.
    fn plain_elements(&self, id: Id, atoms: &Atoms) -> Option<Vec<Atom>> {
        let elements = atoms.elements(self.as_constant(id).filter(|&atom| atoms.is_list(atom))?).ok()?;
        elements.iter().map(|element| element.kind.is_none().then_some(element.value)).collect()
    }

    /// Whether a node is a `for` over the elements of a list that it does not otherwise touch.
    pub(super) fn goes_through(&self, id: Id, list: Variable) -> bool {
        matches!((&self[id].op, &*self[id].operands), (Op::For(details), &[over, body])
            if details.is_by_element()
                && self.as_variable(over) == Some(list)
                && !self[body].touches.contains(&list))
    }

    fn list_of(&mut self, elements: &[Variable], at: Id) -> Id {
        let site = self[at].site;
        let operands: Vec<_> = elements.iter().map(|&element| self.get(element, site)).collect();
        self.add(Op::Totals, &operands, site)
    }

    fn assign_total(&mut self, variable: Variable, value: Id) -> Id {
        let is_total = matches!(self[value].op, Op::Chain(_));
        let total =
            if is_total { value } else { self.add(Op::Unary(UnaryOp::Total), &[value], self[value].site) };
        self.assign(variable, total)
    }

    /// Makes a node stand for some statements and then for the list of `elements`.
    fn yield_list(&mut self, id: Id, mut statements: Vec<Id>, elements: &[Variable]) {
        let list = self.list_of(elements, id);
        self.assembled.retain(|&whole| whole != id);
        self.assembled.push(list);
        statements.push(list);
        let sequence = self.sequence(&statements, self[id].site);
        self[id] = self[sequence].clone();
    }

    fn unroll_over(&mut self, id: Id, list: Variable, elements: &[Variable]) -> Option<()> {
        let (Op::For(details), true) = (&self[id].op, self.goes_through(id, list)) else { return None };
        let (bound, body, site) = (details.bound[0], self[id].operands[1], self[id].site);
        let (mut statements, mut results) = (Vec::new(), Vec::new());
        for &element in elements {
            let (value, pass, result) = (self.get(element, site), self.copy(body, 0), self.variable());
            statements.extend([self.assign(bound, value), self.assign_total(result, pass)]);
            results.push(result);
        }
        self.yield_list(id, statements, &results);
        Some(())
    }

    /// Makes the value of an assignment to the list assign its elements, and drops the assignment itself.
    fn set_elements(&mut self, id: Id, list: Variable, elements: &[Variable], atoms: &Atoms) -> Option<()> {
        matches!(self[id].op, Op::Set(own) if own == list).then_some(())?;
        let path: Vec<_> = self.path_to_result(self[id].operands[0]).collect();
        let (value, site) = (*path.last()?, self[id].site);
        let (op, operands) = (self[value].op.clone(), self[value].operands.clone());
        let rolls = self
            .independent_rolls(value)
            .map(|count| Vec::from_iter((0..count).map(|_| Some(self.one_roll(value)))));
        let mut constants = |list| {
            let values = self.plain_elements(list, atoms)?;
            Some(values.into_iter().map(|value| Some(self.constant(value, site))).collect::<Vec<_>>())
        };
        let news = match (&op, &*operands) {
            (Op::Totals, operands) => operands.iter().copied().map(Some).collect(),
            (Op::Replace, &[old, position, new]) => {
                let mut news = constants(old).unwrap_or_else(|| vec![None; elements.len()]);
                let index = List::index(self.as_constant(position)?.small()?, elements.len() as u64).ok()?;
                news[index as usize] = Some(new);
                news
            }
            _ => rolls.or_else(|| constants(value)).unwrap_or_default(),
        };
        // All the new elements are worked out before the first is changed.
        let (mut statements, mut changes) = (Vec::new(), Vec::new());
        let are_several = news.iter().flatten().count() > 1 && !self[value].touches.is_empty();
        for (element, new) in elements.iter().zip(news).filter_map(|(&element, new)| Some((element, new?))) {
            let target = if are_several { self.variable() } else { element };
            statements.push(self.assign_total(target, new));
            if are_several {
                let new = self.get(target, site);
                changes.push(self.assign(element, new));
            }
        }
        statements.append(&mut changes);
        if !statements.is_empty() {
            self.yield_list(value, statements, elements);
        }
        path.iter().rev().for_each(|&id| self.derive_effects(id));
        self[id] = self[path[0]].clone();
        Some(())
    }

    fn read_element(&mut self, id: Id, list: Variable, elements: &[Variable], atoms: &Atoms) -> Option<()> {
        (self.as_variable(*self[id].operands.first()?) == Some(list)).then_some(())?;
        let position = match self[id].op {
            // A count then sees each element only through its own test.
            Op::Read(ListReading::Known(query)) if query.only_counts => {
                let site = self[id].site;
                let counts = elements.iter().map(|&element| {
                    let value = self.get(element, site);
                    self.add(Op::Read(ListReading::Known(query)), &[value], site)
                });
                self[id].operands = counts.collect();
                self[id].op = Op::Chain(vec![BinaryOp::Add; elements.len() - 1]);
                return Some(());
            }
            // Several extremes are then taken in step, one element at a time.
            Op::Read(ListReading::Known(query))
                if let Some(end) = atoms.query(query).extreme().filter(|_| atoms.are_numeric()) =>
            {
                let (site, operator) =
                    (self[id].site, if end == End::Highest { BinaryOp::Max } else { BinaryOp::Min });
                self[id].operands = elements.iter().map(|&element| self.get(element, site)).collect();
                self[id].op = Op::Chain(vec![operator; elements.len() - 1]);
                return Some(());
            }
            Op::Read(ListReading::Known(query)) => atoms.query(query).position(),
            Op::Read(ListReading::Element) => self.as_constant(self[id].operands[1])?.small(),
            _ => None,
        };
        let element = elements[List::index(position?, elements.len() as u64).ok()? as usize];
        self.make_leaf(id, Op::Get(element));
        Some(())
    }
}
