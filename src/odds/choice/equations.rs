//! The means of a game's positions as equations, and their solution.
//!
//! Each position has one row for each option: a constant, plus other positions' means times their chances.
//! Positions are solved component by component. One with cycles is swept until nothing changes, and where few
//! edges close its cycles, Newton's method on those skips most of the sweeps.

use std::ops::Range;

use crate::error::{Code, Error, Result};
use crate::odds::components::{UNSEEN, components};
use crate::odds::meter::Meter;
use crate::value::End;

/// Means that differ by no more than this share of their terms are equal.
const TIE: f64 = 1e-12;
/// A sweep that changes no mean by more than this share of its terms has settled.
const SETTLED: f64 = 2e-15;
/// Newton's method is for cycles that at most so many positions close, and is given up after so many steps.
const MOST_CLOSING: usize = 48;
const MOST_NEWTON_STEPS: usize = 40;
/// A component gets this many sweeps, or more while they have read fewer terms than the next figure.
const MOST_SWEEPS: usize = 5_000;
const MOST_TERMS: usize = 50_000_000;

/// The mean under one option.
#[derive(Clone, Default)]
pub(super) struct Equation {
    pub(super) constant: f64,
    /// The sum of the sizes of the constant's terms, which bounds its rounding error.
    pub(super) size: f32,
    /// Whether the game may end without coming to another position.
    pub(super) can_end: bool,
    pub(super) terms: Range<u32>,
}

/// Rows, with their terms.
#[derive(Default)]
pub(super) struct Rows {
    pub(super) rows: Vec<Equation>,
    pub(super) targets: Vec<u32>,
    pub(super) factors: Vec<f64>,
}

impl Rows {
    pub(super) fn clear(&mut self) {
        self.rows.clear();
        self.targets.clear();
        self.factors.clear();
    }

    #[inline]
    fn terms(&self, row: &Equation) -> impl Iterator<Item = (usize, f64)> {
        let range = row.terms.start as usize..row.terms.end as usize;
        self.targets[range.clone()]
            .iter()
            .map(|&target| target as usize)
            .zip(self.factors[range].iter().copied())
    }

    /// A row's mean, and the sum of the sizes of its terms.
    #[inline]
    fn mean(&self, row: &Equation, means: &[f64]) -> (f64, f64) {
        self.terms(row).fold((row.constant, row.size.into()), |(mean, size), (target, factor)| {
            let term = factor * means[target];
            (mean + term, size + term.abs())
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Status {
    Unexplored,
    Exploring,
    Explored,
    Solving,
    Solved,
}

pub(super) struct Position {
    pub(super) status: Status,
    /// The latest search that came to it. While it is being solved, its place in its component.
    pub(super) mark: u32,
    seeks: End,
    rows: Range<u32>,
    /// Where ties could be broken so that play never ends, a position with a lower rank is nearer to the end.
    rank: u32,
}

#[derive(Default)]
pub(super) struct Equations {
    pub(super) positions: Vec<Position>,
    all: Rows,
    means: Vec<f64>,
    lowest: Vec<u32>,
    ranks: u32,
}

/// A component, each position after most of those that it leads to, and the row that each takes.
struct Policy<'a> {
    members: &'a [u32],
    taken: Vec<usize>,
}

/// How much better `a` is than `b`.
#[inline]
fn gain(seeks: End, a: f64, b: f64) -> f64 {
    if seeks == End::Highest { a - b } else { b - a }
}

impl Equations {
    pub(super) fn add_position(&mut self) -> u32 {
        self.positions.push(Position {
            status: Status::Unexplored,
            mark: 0,
            seeks: End::Highest,
            rows: 0..0,
            rank: 0,
        });
        self.means.push(0.0);
        self.lowest.push(UNSEEN);
        self.positions.len() as u32 - 1
    }

    pub(super) fn bytes(&self) -> usize {
        let per_position = size_of::<Position>() + 32;
        self.positions.capacity() * per_position
            + self.all.rows.capacity() * size_of::<Equation>()
            + self.all.targets.capacity() * 12
    }

    /// Of the rows without terms only the best is kept.
    pub(super) fn set_rows(&mut self, position: u32, seeks: End, own: &Rows) {
        let (first, shift) = (self.all.rows.len() as u32, self.all.targets.len() as u32);
        let constants = own.rows.iter().filter(|row| row.terms.is_empty());
        let best = constants
            .reduce(|best, row| if gain(seeks, row.constant, best.constant) > 0.0 { row } else { best });
        let kept = own
            .rows
            .iter()
            .filter(|&row| !row.terms.is_empty() || best.is_some_and(|best| std::ptr::eq(best, row)));
        self.all.rows.extend(
            kept.map(|row| Equation { terms: row.terms.start + shift..row.terms.end + shift, ..*row }),
        );
        self.all.targets.extend_from_slice(&own.targets);
        self.all.factors.extend_from_slice(&own.factors);
        let position = &mut self.positions[position as usize];
        (position.status, position.seeks, position.rows) =
            (Status::Explored, seeks, first..self.all.rows.len() as u32);
    }

    #[inline]
    fn rows(&self, position: u32) -> &[Equation] {
        let rows = &self.positions[position as usize].rows;
        &self.all.rows[rows.start as usize..rows.end as usize]
    }

    /// The positions that any option leads to.
    pub(super) fn targets(&self, position: u32) -> &[u32] {
        match self.rows(position) {
            [] => &[],
            rows => &self.all.targets[rows[0].terms.start as usize..rows[rows.len() - 1].terms.end as usize],
        }
    }

    /// For rows whose positions are solved: which one to take, and the mean of each. Among equals the first
    /// wins, unless that could keep the game from ending.
    pub(super) fn choose(&self, options: &Rows, seeks: End) -> (usize, Vec<f64>) {
        let rank = |row: &Equation| {
            let ranks = options.terms(row).map(|(target, _)| self.positions[target].rank);
            if row.can_end { 0 } else { ranks.min().unwrap_or(0) }
        };
        let taken =
            self.best_rows(options, &options.rows, seeks).min_by_key(|&index| rank(&options.rows[index]));
        (taken.unwrap_or(0), options.rows.iter().map(|row| options.mean(row, &self.means).0).collect())
    }

    fn best_rows(&self, all: &Rows, rows: &[Equation], seeks: End) -> impl Iterator<Item = usize> {
        let means = rows.iter().map(move |row| all.mean(row, &self.means));
        let best =
            means.clone().reduce(|best, own| if gain(seeks, own.0, best.0) > 0.0 { own } else { best });
        let (best, best_size) = best.unwrap_or_default();
        means
            .enumerate()
            .filter(move |(_, (mean, size))| gain(seeks, best, *mean) <= TIE * size.max(best_size))
            .map(|it| it.0)
    }

    /// For each position, how likely any way of playing can make it to come to one that is not explored.
    /// `found` are the positions that matter, the nearest first. `None` if that is above `tolerance` for a root.
    pub(super) fn escapes(
        &self,
        found: &[u32],
        roots: &[u32],
        tolerance: f64,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Vec<f64>>> {
        let mut escapes: Vec<_> =
            self.positions.iter().map(|it| f64::from(it.status == Status::Unexplored)).collect();
        for _ in 0..MOST_SWEEPS {
            let mut has_grown = false;
            meter.spend(found.len() as u64)?;
            for &position in found.iter().rev() {
                let escape =
                    |row| self.all.terms(row).map(|(target, factor)| factor.abs() * escapes[target]).sum();
                let (most, own) = (
                    self.rows(position).iter().map(escape).fold(0.0, f64::max),
                    &mut escapes[position as usize],
                );
                has_grown |= most > *own * 1.001;
                *own = own.max(most.min(1.0));
            }
            if roots.iter().any(|&root| escapes[root as usize] > tolerance) {
                break;
            } else if !has_grown {
                return Ok(Some(escapes));
            }
        }
        Ok(None)
    }

    /// Takes back the mean of a position that lies too near to the unexplored ones to be trusted.
    pub(super) fn reopen(&mut self, position: u32) {
        self.lowest[position as usize] = UNSEEN;
        let status = &mut self.positions[position as usize].status;
        *status = if *status == Status::Solved { Status::Explored } else { *status };
    }

    /// Solves all that `roots` lead to. A position that is not explored counts as 0.
    pub(super) fn solve(&mut self, roots: &[u32], meter: &mut Meter<'_>) -> Result<()> {
        let mut lowest = std::mem::take(&mut self.lowest);
        let targets = |position: u32| {
            (self.positions[position as usize].status == Status::Explored).then(|| self.targets(position))
        };
        let found = components(&mut lowest, targets, roots.iter().copied(), meter);
        self.lowest = lowest;
        let (positions, starts) = found?;
        for (index, &start) in starts.iter().enumerate() {
            let members = &positions
                [start as usize..starts.get(index + 1).map_or(positions.len(), |&end| end as usize)];
            match *members {
                [only] if !self.targets(only).contains(&only) => {
                    let (seeks, means) = (
                        self.positions[only as usize].seeks,
                        self.rows(only).iter().map(|row| self.all.mean(row, &self.means).0),
                    );
                    self.means[only as usize] =
                        means.reduce(if seeks == End::Highest { f64::max } else { f64::min }).unwrap_or(0.0);
                }
                _ => self.solve_cycles(members, meter)?,
            }
            members.iter().for_each(|&member| self.positions[member as usize].status = Status::Solved);
        }
        Ok(())
    }

    /// Only ways of playing that end count. So where there are others, it starts from the means of one that
    /// ends, and takes another option only for a gain. If play then stops ending, the gains have no end.
    fn solve_cycles(&mut self, members: &[u32], meter: &mut Meter<'_>) -> Result<()> {
        for (place, &member) in (0..).zip(members) {
            let position = &mut self.positions[member as usize];
            (position.status, position.mark) = (Status::Solving, place);
        }
        let mut policy = Policy { members, taken: vec![0; members.len()] };
        let may_stay = self
            .ways_out(members, meter, |position, leads_out| {
                self.rows(position).iter().all(leads_out).then_some(0)
            })?
            .len()
            < members.len();
        if may_stay {
            let ways_out = self.ways_out(members, meter, |position, leads_out| {
                self.rows(position).iter().position(leads_out)
            })?;
            if ways_out.len() < members.len() {
                return Err(Error::new(Code::NeverStops, "these calls never end, whatever is chosen")
                    .with_help("give the procedure a way to stop"));
            }
            ways_out.into_iter().for_each(|(place, row)| policy.taken[place] = row);
            self.settle(&mut policy, false, false, meter)?;
        }
        self.settle(&mut policy, true, may_stay, meter)?;
        if may_stay {
            self.rank_ties(members, meter)?;
        }
        Ok(())
    }

    /// The places of the members from which the component can be left, nearest to the exit first, each with the row that
    /// `row_of` gives. That is told which rows may lead out, or to a member that was found before.
    fn ways_out(
        &self,
        members: &[u32],
        meter: &mut Meter<'_>,
        row_of: impl Fn(u32, &dyn Fn(&Equation) -> bool) -> Option<usize>,
    ) -> Result<Vec<(usize, usize)>> {
        let (mut found, mut is_found) = (Vec::new(), vec![false; members.len()]);
        let mut waiting: Vec<_> = (0..members.len()).collect();
        loop {
            let before = waiting.len();
            meter.spend(before as u64)?;
            waiting.retain(|&place| {
                let is_out =
                    |target: &Position| target.status != Status::Solving || is_found[target.mark as usize];
                let leads_out = |row: &Equation| {
                    row.can_end || self.all.terms(row).any(|(target, _)| is_out(&self.positions[target]))
                };
                let row = row_of(members[place], &leads_out);
                found.extend(row.map(|row| (place, row)));
                is_found[place] = row.is_some();
                row.is_none()
            });
            if waiting.len() == before {
                return Ok(found);
            }
            waiting.reverse();
        }
    }

    fn always_ends(&self, policy: &Policy<'_>, meter: &mut Meter<'_>) -> Result<bool> {
        let ways_out = self.ways_out(policy.members, meter, |position, leads_out| {
            leads_out(&self.rows(position)[policy.taken[self.positions[position as usize].mark as usize]])
                .then_some(0)
        })?;
        Ok(ways_out.len() == policy.members.len())
    }

    /// If taking the first of the best options everywhere would never end, ranks the members by how soon their best options can.
    fn rank_ties(&mut self, members: &[u32], meter: &mut Meter<'_>) -> Result<()> {
        let best = |position: u32| {
            self.best_rows(&self.all, self.rows(position), self.positions[position as usize].seeks)
        };
        let firsts = Policy {
            members,
            taken: members.iter().map(|&member| best(member).next().unwrap_or(0)).collect(),
        };
        if !self.always_ends(&firsts, meter)? {
            let ways_out = self.ways_out(members, meter, |position, leads_out| {
                best(position).find(|&row| leads_out(&self.rows(position)[row]))
            })?;
            for (place, _) in ways_out {
                self.ranks += 1;
                self.positions[members[place] as usize].rank = self.ranks;
            }
        }
        Ok(())
    }

    fn settle(
        &mut self,
        policy: &mut Policy<'_>,
        may_switch: bool,
        may_stay: bool,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        let closing = self.closing_places(policy.members);
        let terms: usize = policy.members.iter().map(|&member| 1 + self.targets(member).len()).sum();
        for sweep in 0..MOST_SWEEPS.max(MOST_TERMS / terms) {
            meter.spend(1 + terms as u64 / 8)?;
            let before: Vec<_> =
                closing.iter().map(|&place| self.means[policy.members[place] as usize]).collect();
            let (has_changed, has_switched) = self.sweep(policy, may_switch);
            if policy.members.iter().any(|&member| !self.means[member as usize].is_finite())
                || may_stay && has_switched && !self.always_ends(policy, meter)?
            {
                break;
            } else if !has_changed {
                return Ok(());
            }
            // The sweep after a step carries it to the other members, and shows whether it was the last.
            if !closing.is_empty() && sweep < 2 * MOST_NEWTON_STEPS && sweep % 2 == 0 {
                meter.spend((terms * closing.len()) as u64 / 16)?;
                self.newton_step(policy, &closing, &before);
            }
        }
        let is_opposed = policy
            .members
            .iter()
            .flat_map(|&it| self.rows(it))
            .any(|row| self.all.terms(row).any(|(_, factor)| factor < 0.0));
        let message = if is_opposed {
            "this cycle of choices never settles"
        } else {
            "the mean of this choice grows without end"
        };
        Err(Error::new(Code::NeverStops, message).with_help(super::END_THE_GAME))
    }

    /// The members whose means a sweep reads before it has worked them out, if they are few.
    fn closing_places(&self, members: &[u32]) -> Vec<usize> {
        let mut closing = Vec::new();
        for (place, &member) in members.iter().enumerate() {
            for target in self.targets(member).iter().map(|&target| &self.positions[target as usize]) {
                if target.status == Status::Solving
                    && target.mark as usize >= place
                    && !closing.contains(&(target.mark as usize))
                {
                    closing.push(target.mark as usize);
                }
            }
            if closing.len() > MOST_CLOSING {
                return Vec::new();
            }
        }
        closing
    }

    /// Works each member's mean out anew. Says whether any changed, and whether any took another option.
    fn sweep(&mut self, policy: &mut Policy<'_>, may_switch: bool) -> (bool, bool) {
        let (mut has_changed, mut has_switched) = (false, false);
        for (&member, taken) in policy.members.iter().zip(&mut policy.taken) {
            let (rows, seeks, before) = (self.rows(member), self.positions[member as usize].seeks, *taken);
            let (mut mean, mut size) = self.all.mean(&rows[before], &self.means);
            for (index, row) in rows.iter().enumerate().filter(|&(index, _)| may_switch && index != before) {
                let other = self.all.mean(row, &self.means);
                if gain(seeks, other.0, mean) > TIE / 16.0 * size.max(other.1) {
                    ((mean, size), *taken, has_switched) = (other, index, true);
                }
            }
            has_changed |= (mean - self.means[member as usize]).abs() > SETTLED * size;
            self.means[member as usize] = mean;
        }
        (has_changed, has_switched)
    }

    /// Moves the `closing` members to where sweeping under this policy would take them in the end. The latest
    /// sweep moved them from `before`. It does nothing if there is no such end.
    fn newton_step(&mut self, policy: &Policy<'_>, closing: &[usize], before: &[f64]) {
        let width = closing.len();
        // How each member's mean after a sweep depends on each closing member's before it.
        let mut slopes = vec![0.0; policy.members.len() * width];
        for (place, (&member, &taken)) in policy.members.iter().zip(&policy.taken).enumerate() {
            let (earlier, own) = slopes.split_at_mut(place * width);
            for (target, factor) in self.all.terms(&self.rows(member)[taken]) {
                match self.positions[target].mark as usize {
                    _ if self.positions[target].status != Status::Solving => {}
                    other if other < place => {
                        own.iter_mut()
                            .zip(&earlier[other * width..][..width])
                            .for_each(|(own, slope)| *own += factor * slope);
                    }
                    other => closing
                        .iter()
                        .position(|&it| it == other)
                        .into_iter()
                        .for_each(|column| own[column] += factor),
                }
            }
        }
        let equation = |(index, &place): (usize, &usize)| -> Vec<f64> {
            let factors =
                (0..width).map(|column| f64::from(column == index) - slopes[place * width + column]);
            factors.chain([self.means[policy.members[place] as usize] - before[index]]).collect()
        };
        let mut system: Vec<_> = closing.iter().enumerate().map(equation).collect();
        for pivot in 0..width {
            // Every pivot is positive just when the sweeps converge.
            let row = system[pivot].clone();
            if row[pivot] < 1e-14 {
                return;
            }
            for (_, other) in system.iter_mut().enumerate().filter(|&(index, _)| index != pivot) {
                let share = other[pivot] / row[pivot];
                other.iter_mut().zip(&row).for_each(|(cell, own)| *cell -= share * own);
            }
        }
        for (index, &place) in closing.iter().enumerate() {
            self.means[policy.members[place] as usize] =
                before[index] + system[index][width] / system[index][index];
        }
    }
}
