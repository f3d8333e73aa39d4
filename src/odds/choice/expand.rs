//! Turns the mean of a node into a row of the equations, with a term for each position that it comes to.
//!
//! A position is a recursive call, or a choice that has one, with the values that it depends on.

use smallvec::SmallVec;

use super::equations::{Equation, Rows};
use super::no_options;
use crate::error::{Code, Error};
use crate::odds::atom::Atom;
use crate::odds::engine::{Engine, Stop, grows_in_tail, unbounded_mean};
use crate::odds::plan::{Id, Node, Op};
use crate::odds::query::Demand;
use crate::odds::weight::Weight;
use crate::value::{BinaryOp, End, UnaryOp};

impl<'p, W: Weight> Engine<'p, '_, W> {
    /// Adds a row for each option, if the node starts with a choice, and otherwise one for the node.
    /// Gives the end that is sought. It leaves the variables changed.
    pub(super) fn add_rows_of(&mut self, id: Id, rows: &mut Rows) -> Result<End, Stop> {
        let id = self.first_to_roll(id)?;
        let node = &self.plan[id];
        let Op::Choice(choice) = node.op else { return self.add_row(id, rows).map(|()| End::Highest) };
        let options = self.options(node, choice)?;
        if options.is_empty() {
            return Err(Stop::Fault(self.faults.number(node.site, no_options())));
        }
        let (body, variable) = (node.operands[1], choice.variable);
        let Some(looks) = self.looks(body, variable, &options)? else {
            for option in options.iter() {
                self.variables[variable.0] = option.value;
                self.add_row(body, rows)?;
            }
            return Ok(choice.end);
        };
        // The options that need a row, each with its arm. An arm that does not read the option needs only one.
        let (mut needed, mut shared) = (Vec::new(), Vec::new());
        for alike in looks.iter() {
            self.variables[variable.0] = options[alike[0]].value;
            let arm = self.arm(&self.plan[body])?;
            if self.plan[arm].touches.contains(&variable) {
                needed.extend(alike.iter().map(|&place| (place, arm)));
            } else if !shared.contains(&arm) {
                shared.push(arm);
                needed.push((alike[0], arm));
            }
        }
        // Among equals the first option wins.
        needed.sort_by_cached_key(|&(place, _)| place);
        for (place, arm) in needed {
            self.variables[variable.0] = options[place].value;
            self.add_row(arm, rows)?;
        }
        Ok(choice.end)
    }

    /// Runs the statements and branches at the start of a node that roll nothing, and gives the node that is left.
    pub(super) fn first_to_roll(&mut self, mut id: Id) -> Result<Id, Stop> {
        loop {
            let node = &self.plan[id];
            id = match (&node.op, &*node.operands) {
                (Op::Sequence, [earlier @ .., last])
                    if earlier.iter().all(|&it| self.plan[it].is_certain) =>
                {
                    earlier.iter().try_for_each(|&statement| self.value(statement).map(drop))?;
                    *last
                }
                (Op::If | Op::Case(_), &[subject, ..]) if self.plan[subject].is_pure() => self.arm(node)?,
                _ => return Ok(id),
            };
        }
    }

    pub(super) fn add_row(&mut self, id: Id, rows: &mut Rows) -> Result<(), Stop> {
        let (start, mut row) = (rows.targets.len() as u32, Equation::default());
        row.can_end = self.add_mean(id, 1.0, &mut row, rows)?;
        rows.rows.push(Equation { terms: start..rows.targets.len() as u32, ..row });
        Ok(())
    }

    /// Adds the mean of a node, times `factor`. Says whether it may end without coming to a position.
    fn add_mean(
        &mut self,
        mut id: Id,
        factor: f64,
        row: &mut Equation,
        rows: &mut Rows,
    ) -> Result<bool, Stop> {
        while let (Op::If | Op::Case(_), &[subject, ..]) = (&self.plan[id].op, &*self.plan[id].operands)
            && self.plan[subject].is_pure()
        {
            id = self.arm(&self.plan[id])?;
        }
        if self.plan[id].has_call {
            return self.descend(|engine| engine.add_calls(id, factor, row, rows));
        }
        self.add_plain_mean(id, factor, row)
    }

    /// [`Self::add_mean`] for a node with calls. Where its mean is no sum of theirs, it needs their whole odds.
    fn add_calls(&mut self, id: Id, factor: f64, row: &mut Equation, rows: &mut Rows) -> Result<bool, Stop> {
        let node = &self.plan[id];
        match (&node.op, &*node.operands) {
            (&Op::Call { function, .. }, arguments)
                if arguments.iter().all(|&it| self.plan[it].is_pure()) =>
            {
                let arguments =
                    arguments.iter().map(|&it| self.value(it)).collect::<Result<SmallVec<[_; 8]>, _>>()?;
                rows.targets.push(self.position_of_call(function, &arguments));
                rows.factors.push(factor);
                Ok(false)
            }
            (&Op::Call { function, .. }, arguments) => {
                let all = self.combinations(arguments)?;
                self.check_whole(&all.lost_mass)?;
                for (arguments, chance) in all.rows {
                    rows.targets.push(self.position_of_call(function, &arguments));
                    rows.factors.push(factor * chance.to_f64());
                }
                Ok(false)
            }
            (Op::Choice(_), _) => {
                let inputs: SmallVec<[_; 8]> = node
                    .inputs
                    .iter()
                    .map(|(it, demand)| self.atoms.project(self.variables[it.0], demand))
                    .collect();
                rows.targets.push(self.means.position(id, &inputs));
                rows.factors.push(factor);
                Ok(false)
            }
            _ if let Some((tested, is_negated)) = self.plan.as_truth_test(id)
                && self.plan.yields_truth(tested) =>
            {
                if is_negated {
                    add_constant(row, factor);
                }
                self.add_mean(tested, if is_negated { -factor } else { factor }, row, rows)
            }
            (Op::If | Op::Case(_), [_, arms @ ..]) => {
                let ways = self.ways(node)?;
                self.check_whole(&ways.lost_mass)?;
                let mut taken = arms.iter().zip(&ways.chances).filter(|(_, chance)| !chance.is_zero());
                taken.try_fold(false, |can_end, (&arm, chance)| {
                    Ok(self.add_mean(arm, factor * chance.to_f64(), row, rows)? | can_end)
                })
            }
            (Op::Sequence, _) => {
                self.preserving(&node.writes, |engine| engine.add_sequence(node, factor, row, rows))
            }
            (Op::Set(_) | Op::Unary(UnaryOp::Total | UnaryOp::Plus), &[operand]) => {
                self.add_mean(operand, factor, row, rows)
            }
            (Op::Unary(UnaryOp::Negate), &[operand]) => self.add_mean(operand, -factor, row, rows),
            (Op::Chain(operators), operands) if self.is_linear(operators, operands) => {
                self.add_chain(node, operators, factor, row, rows)
            }
            _ => self.add_plain_mean(id, factor, row),
        }
    }

    fn add_sequence(
        &mut self,
        node: &'p Node,
        factor: f64,
        row: &mut Equation,
        rows: &mut Rows,
    ) -> Result<bool, Stop> {
        let (mut earlier, last) =
            (&node.operands[..node.operands.len() - 1], node.operands[node.operands.len() - 1]);
        while let [first, rest @ ..] = earlier
            && self.plan[*first].is_certain
        {
            self.value(*first)?;
            earlier = rest;
        }
        let (columns, states) = match *earlier {
            [] => return self.add_mean(last, factor, row, rows),
            [only] => (&self.plan[only].outputs, self.distribution(only)?),
            _ => (
                &self.plan[last].inputs,
                self.statements(earlier, &Demand::Nothing, &self.plan[last].inputs)?,
            ),
        };
        let states = self.roll_outputs(states, columns, &[])?;
        self.check_whole(&states.lost_mass)?;
        self.meter.spend(states.len() as u64)?;
        states.rows().try_fold(false, |can_end, (state, chance)| {
            self.load(columns.variables(), &state[1..]);
            Ok(self.add_mean(last, factor * chance.to_f64(), row, rows)? | can_end)
        })
    }

    /// Whether calls are only added, subtracted, multiplied by what has no call, and divided by what is certain.
    fn is_linear(&self, operators: &[BinaryOp], operands: &[Id]) -> bool {
        let mut has_call = self.plan[operands[0]].has_call;
        operators.iter().zip(&operands[1..]).enumerate().all(|(index, (operator, &operand))| {
            let right = &self.plan[operand];
            let had_call = std::mem::replace(&mut has_call, right.has_call);
            has_call |= had_call;
            match operator {
                BinaryOp::Add | BinaryOp::Increase | BinaryOp::Subtract => true,
                BinaryOp::Multiply => !right.has_call || index == 0 && !had_call,
                BinaryOp::Divide => right.is_pure(),
                _ => false,
            }
        })
    }

    /// The operands are independent, so the mean of a product is the product of the means.
    fn add_chain(
        &mut self,
        node: &Node,
        operators: &[BinaryOp],
        mut factor: f64,
        row: &mut Equation,
        rows: &mut Rows,
    ) -> Result<bool, Stop> {
        let (mut can_end, mut first) = (true, node.operands[0]);
        for (&operator, &operand) in operators.iter().zip(&node.operands[1..]).rev() {
            match operator {
                BinaryOp::Multiply | BinaryOp::Divide => {
                    let scale = if self.plan[operand].has_call {
                        std::mem::replace(&mut first, operand)
                    } else {
                        operand
                    };
                    let mut own = Equation::default();
                    self.add_plain_mean(scale, 1.0, &mut own)?;
                    if operator == BinaryOp::Divide && own.constant == 0.0 {
                        let failure = operator.apply(&1.into(), &0.into()).map(|_| false);
                        return self.at(node.site, failure);
                    }
                    factor *= if operator == BinaryOp::Divide { own.constant.recip() } else { own.constant };
                }
                BinaryOp::Subtract => can_end &= self.add_mean(operand, -factor, row, rows)?,
                _ => can_end &= self.add_mean(operand, factor, row, rows)?,
            }
        }
        Ok(self.add_mean(first, factor, row, rows)? & can_end)
    }

    /// Takes a node's mean from its odds.
    #[inline]
    fn add_plain_mean(&mut self, id: Id, factor: f64, row: &mut Equation) -> Result<bool, Stop> {
        let node = &self.plan[id];
        if node.is_pure() {
            let value = self.value(id)?;
            let term = factor * self.number(value, node)?;
            add_constant(row, term);
            return Ok(true);
        }
        let values = self.distribution(id)?;
        let values = self.roll_column(values, 0, &Demand::Total)?;
        self.check_whole(&values.lost_mass)?;
        if !values.lost_mass.is_empty() {
            let term = |(value, chance): (Atom, &W)| Some((value.inline()? as f64, chance.to_f64()));
            if grows_in_tail(values.values().filter_map(term), values.lost_mass.total()) {
                return Err(self.plan.blame(node.site, unbounded_mean()).into());
            }
        }
        self.meter.spend(values.len() as u64)?;
        for (value, chance) in values.values() {
            let term = factor * chance.to_f64() * self.number(value, node)?;
            add_constant(row, term);
        }
        Ok(true)
    }

    #[inline]
    fn number(&mut self, value: Atom, node: &Node) -> Result<f64, Stop> {
        if let Some(small) = value.as_small_number() {
            return Ok(small as f64);
        }
        let total = self.atoms.project(value, &Demand::Total);
        let number = self.atoms.scalar(total).and_then(|total| {
            total.scalar_number().ok_or_else(|| {
                let message = format!(
                    "a choice goes by the mean, so it needs a number or a truth, not `{}`",
                    crate::error::excerpt(&total.to_string())
                );
                Error::new(Code::Calculation, message)
                    .with_help("compare it, as in `… == \"win\"`, or give each result a score")
            })
        });
        self.at(node.site, number).map(|number| number.to_f64())
    }
}

#[inline]
fn add_constant(row: &mut Equation, term: f64) {
    row.constant += term;
    row.size += term.abs() as f32;
}
