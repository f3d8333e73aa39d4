//! Gives a variable of its own to each element of a list, so that independent elements, such as the players in one
//! list, are not multiplied out.

mod dice;
mod positions;

use super::{Id, ListReading, MOST_NODES, Op, Plan, Variable};
use crate::ir::rules;
use crate::odds::atom::{Atom, Atoms};
use crate::pool::{Modifier, Sides};
use crate::value::{BinaryOp, List, UnaryOp};

/// A longer list stays whole if the positions in it vary, unless some of its elements are never read.
const FEW_ELEMENTS: usize = 8;
const MOST_ELEMENTS: usize = 128;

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
            let Some(length) = self.prepare_list(list, atoms) else { continue };
            let elements: Vec<_> = (0..length).map(|_| self.variable_like(list)).collect();
            // Loops and assignments come first, since they are recognised by their reads of the whole list.
            self.rewrite(&mut |plan, id| plan.unroll_over(id, list, &elements).is_some());
            self.rewrite(&mut |plan, id| plan.set_elements(id, list, &elements, atoms).is_some());
            self.rewrite(&mut |plan, id| plan.read_element(id, list, &elements, atoms).is_some());
            self.rewrite(&mut |plan, id| {
                let is_read = plan.as_variable(id) == Some(list);
                if is_read {
                    let whole = plan.list_of(&elements, id);
                    plan.overwrite(id, whole);
                }
                is_read
            });
        }
    }

    /// Makes the positions in a list constants, and gives its length. `None` if it has to stay whole.
    fn prepare_list(&mut self, list: Variable, atoms: &Atoms) -> Option<usize> {
        let (length, varies) = self.fixed_length(list, atoms).filter(|_| self.len() < MOST_NODES)?;
        if varies {
            self.fix_positions(list, length, atoms)?;
            // A position may be left, or the value of an assignment may have become a branch.
            self.fixed_length(list, atoms).filter(|&(_, still_varies)| !still_varies)?;
        }
        Some(length)
    }

    /// The length of the list in a variable, if it is always the same and some assignment goes place by place.
    /// With it comes whether one of those places varies.
    fn fixed_length(&self, list: Variable, atoms: &Atoms) -> Option<(usize, bool)> {
        if self.is_set_outside(list) {
            return None;
        }
        let (mut lengths, mut positions) = (Vec::new(), Vec::new());
        let (mut varies, mut is_in_loop, mut is_mapped, mut is_pool) = (false, false, false, false);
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
                _ if let Some(count) = self.independent_rolls(value) => {
                    lengths.push(count);
                    is_pool = true;
                }
                (Op::Replace, &[old, position, new])
                    if self[position].is_pure() && !self[position].touches.is_empty() =>
                {
                    (self.as_variable(old) == Some(list) && self[new].writes.is_empty()).then_some(())?;
                    varies = true;
                }
                (Op::Replace, &[old, position, new]) => {
                    if self.as_variable(old) != Some(list) {
                        lengths.push(self.plain_elements(old, atoms)?.len());
                    }
                    positions
                        .push(self.as_constant(position)?.small().filter(|_| self[new].writes.is_empty())?);
                }
                _ if self.goes_through(value, list) => is_mapped = true,
                _ => return None,
            }
        }
        let length = *lengths.first().filter(|&length| lengths.iter().all(|other| other == length))?;
        let are_within = positions.iter().all(|&position| List::index(position, length as u64).is_ok());
        // A list that only a `for` changes may have no order, which saves far more once it is long or rolled.
        let is_by_place = varies || !positions.is_empty() || is_mapped && !is_pool && length <= FEW_ELEMENTS;
        // A copy for each position pays only if a `while` may then be run as a race, or if unread elements drop out.
        let pays =
            !varies || is_in_loop && length <= FEW_ELEMENTS || self.is_read_at_fixed_places(list, atoms);
        (is_by_place && are_within && pays && (2..=MOST_ELEMENTS).contains(&length))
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
                _ if self.as_fixed_element(id, atoms).is_some() => fixed += 1,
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

    /// Overwrites a node with some statements, followed by the list of `elements`.
    fn yield_list(&mut self, id: Id, mut statements: Vec<Id>, elements: &[Variable]) {
        let list = self.list_of(elements, id);
        self.assembled.retain(|&whole| whole != id);
        self.assembled.push(list);
        statements.push(list);
        let sequence = self.sequence(&statements, self[id].site);
        self.overwrite(id, sequence);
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
        self.overwrite(id, path[0]);
        Some(())
    }

    fn read_element(&mut self, id: Id, list: Variable, elements: &[Variable], atoms: &Atoms) -> Option<()> {
        (self.as_variable(*self[id].operands.first()?) == Some(list)).then_some(())?;
        if let Some((_, position)) = self.as_fixed_element(id, atoms) {
            let index = List::index(position, elements.len() as u64).ok()?;
            self.make_leaf(id, Op::Get(elements[index as usize]));
            return Some(());
        }
        // A count or an extreme becomes a chain over the elements, so that it need not know them all at once.
        let (&Op::Read(ListReading::Known(query)), site) = (&self[id].op, self[id].site) else { return None };
        let extreme = atoms.query(query).extreme_operator().filter(|_| atoms.are_numeric());
        let operator = extreme.or(query.only_counts.then_some(BinaryOp::Add))?;
        let terms = elements.iter().map(|&element| {
            let value = self.get(element, site);
            if query.only_counts { self.read(query, value, site) } else { value }
        });
        self[id].operands = terms.collect();
        self[id].op = Op::Chain(vec![operator; elements.len() - 1]);
        Some(())
    }
}
