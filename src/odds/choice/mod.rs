//! `best` and `worst`: finds the mean under each option, and then goes on under the one that is taken.
//!
//! While choosing, only means are kept. [`expand`] turns a node into a row of [`equations`], which may go round
//! in cycles. The odds under the options that are taken then come from the engine, like any others.

mod adviser;
mod equations;
mod expand;
mod looks;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(crate) use self::adviser::{Advice, Adviser};
use self::equations::{Equations, Rows, Status};
use self::looks::Looks;
use super::atom::{Atom, Element};
use super::distribution::{Distribution, LostMass};
use super::engine::{Engine, Gathering, Stop};
use super::foresight::{Scout, Stopwatch};
use super::interner::Interner;
use super::meter::Meter;
use super::plan::{Choice, Id, Node, Op, Site};
use super::weight::Weight;
use crate::distribution::Options;
use crate::error::{Code, Error, Result, with_commas};
use crate::pool::subsets_by;
use crate::value::End;

/// Once so many positions are found, and again at four times as many, it is checked whether the rest can matter.
const FIRST_CHECK: usize = 1 << 12;
const MOST_POSITIONS: usize = 4_000_000;
/// The most turns that it may take to come to a position, by the shortest way.
const MOST_TURNS: usize = 100_000;
/// A game may be endless, so a scout plays no more turns of it than this.
const SCOUTED_TURNS: usize = 200;
/// A chance of winning that is nearer than this to 0 or 1 has too few digits to give the chance of losing.
const NEARLY_CERTAIN: f64 = 1e-4;

const END_THE_GAME: &str = "limit the number of turns, or put a cap on what can be won";

/// The index of the option to take, and the mean under each.
type Verdict = (usize, Vec<f64>);

/// The positions met so far, with their means.
#[derive(Default)]
pub(super) struct Means {
    equations: Equations,
    /// For each node, its positions by the values of its inputs.
    tables: Vec<Option<(Interner<Atom>, Vec<u32>)>>,
    /// For each position, its node and its number in that one's table.
    origins: Vec<(u32, u32)>,
    subsets: FxHashMap<Atom, Arc<[Element]>>,
    /// Positions with the same options tend to be explored one after another, so the latest are enough.
    looks: Option<Looks>,
    searches: u32,
    /// The choices whose options are being weighed, with the values of their inputs.
    open: Vec<(Site, Vec<Atom>)>,
    /// Whether too much of some roll was unexplored for its mean to be trusted.
    is_short: bool,
    /// What it has reserved.
    bytes: usize,
}

impl Means {
    pub(super) fn clear(&mut self, meter: &mut Meter<'_>) {
        meter.release(std::mem::take(self).bytes);
    }

    #[inline]
    fn position(&mut self, node: Id, inputs: &[Atom]) -> u32 {
        if self.tables.len() <= node.0 {
            self.tables.resize(node.0 + 1, None);
        }
        let (keys, positions) =
            self.tables[node.0].get_or_insert_with(|| (Interner::new(inputs.len()), Vec::new()));
        let number = keys.intern(inputs);
        if number == positions.len() {
            positions.push(self.equations.add_position());
            self.origins.push((node.0 as u32, number as u32));
        }
        positions[number]
    }

    fn reserve(&mut self, meter: &mut Meter<'_>) -> Result<()> {
        let tables = self.tables.iter().flatten().map(|(keys, _)| keys.len() * (12 + keys.bytes_per_row()));
        let bytes = self.equations.bytes() + tables.sum::<usize>();
        meter.release(std::mem::replace(&mut self.bytes, bytes));
        meter.reserve(bytes)
    }
}

fn no_options() -> Error {
    Error::new(Code::BadCount, "there are no options to choose from")
        .with_help("test for an empty list first, or add an option that does nothing")
}

impl<'p, W: Weight> Engine<'p, '_, W> {
    /// The odds of a `Choice` under the option that it takes, or for a `Pick` that option.
    pub(super) fn chosen(&mut self, node: &'p Node) -> Result<Distribution<W>> {
        let choosing = if let Op::Pick = node.op { &self.plan[node.operands[0]] } else { node };
        let Op::Choice(choice) = choosing.op else { return Err(super::lost_track()) };
        let option = match self.weigh(choosing, choice) {
            Ok(_) if self.means.is_short => {
                return Ok(Distribution::all_lost(LostMass::unexplored(1.0)));
            }
            Ok((options, (taken, _))) => options[taken].value,
            Err(stop) => return stop.into_distribution(),
        };
        if let Op::Pick = node.op {
            return Ok(Distribution::certain(&[self.atoms.project(option, &node.demand)]));
        }
        let mut results = Gathering::of(node);
        self.preserving(&[choice.variable], |engine| {
            engine.variables[choice.variable.0] = option;
            engine.repeatedly(|engine| engine.gather_node(&mut results, node.operands[1], &W::one()))
        })?;
        Ok(results.rows.finish())
    }

    /// The options of a choice, and which to take.
    fn weigh(&mut self, node: &'p Node, choice: Choice) -> Result<(Arc<[Element]>, Verdict), Stop> {
        let options = self.options(node, choice)?;
        let opened = (node.site, node.inputs.variables().map(|input| self.variables[input.0]).collect());
        if self.means.open.contains(&opened) {
            return Err(self.plan.blame(node.site, needs_own_odds()).into());
        }
        self.means.open.push(opened);
        let compared =
            self.compare(node.operands[1], choice, options.iter().map(|option| option.value), node.site);
        self.means.open.pop();
        Ok((options, compared?))
    }

    pub(super) fn compare(
        &mut self,
        body: Id,
        choice: Choice,
        options: impl Iterator<Item = Atom>,
        site: Site,
    ) -> Result<Verdict, Stop> {
        let mut rows = Rows::default();
        self.repeatedly(|engine| {
            engine.preserving(&[choice.variable], |engine| {
                options.into_iter().try_for_each(|option| {
                    engine.variables[choice.variable.0] = option;
                    engine.add_row(body, &mut rows)
                })
            })?;
            engine.settle(&rows.targets, site)
        })?;
        if rows.rows.is_empty() {
            return Err(Stop::Fault(self.faults.number(site, no_options())));
        }
        Ok(self.means.equations.choose(&rows, choice.end))
    }

    /// The odds of a call that yields only truths follow from its mean. `None` if they would have too few digits.
    pub(super) fn truths_of_call(
        &mut self,
        function: usize,
        arguments: &[Atom],
        site: Site,
    ) -> Result<Option<Distribution<W>>> {
        let mut rows = Rows {
            targets: vec![self.position_of_call(function, arguments)],
            factors: vec![1.0],
            ..Rows::default()
        };
        rows.rows.push(equations::Equation { terms: 0..1, ..Default::default() });
        if let Err(stop) = self.settle(&rows.targets, site) {
            return stop.into_distribution().map(Some);
        }
        let chance = self.means.equations.choose(&rows, End::Highest).1[0];
        let chances = W::from_f64(1.0 - chance).zip(W::from_f64(chance));
        let chances = chances
            .filter(|_| !self.means.is_short && (NEARLY_CERTAIN..1.0 - NEARLY_CERTAIN).contains(&chance));
        Ok(chances
            .map(|(no, yes)| Distribution::of_distinct([(Atom::FALSE, no), (Atom::TRUE, yes)].into_iter())))
    }

    /// The options of the choice that the question opens with, if it comes to one before any dice.
    pub(super) fn opening_options(&mut self) -> Result<Option<Options>> {
        let variables = self.variables.clone();
        let found = self.open(self.plan.root);
        self.variables = variables;
        match found {
            Err(Stop::Halt(error)) => Err(error),
            found => Ok(found.ok().flatten()),
        }
    }

    fn open(&mut self, mut id: Id) -> Result<Option<Options>, Stop> {
        for _ in 0..crate::limits::CALLS {
            let first = self.first_to_roll(id)?;
            let node = &self.plan[first];
            id = match node.op {
                Op::Choice(choice) => {
                    let (options, (taken, means)) = self.weigh(node, choice)?;
                    let values = options
                        .iter()
                        .map(|option| self.atoms.value(option.value))
                        .collect::<Result<Vec<_>>>()?;
                    let name = self.plan.name(choice.variable).map(ToString::to_string).unwrap_or_default();
                    let are_chances = self.plan.yields_truth(node.operands[1]);
                    return Ok(Some(Options::new(name, values, means, taken, choice.end, are_chances)));
                }
                Op::Call { function, .. } if node.operands.iter().all(|&it| self.plan[it].is_pure()) => {
                    let arguments =
                        node.operands.iter().map(|&it| self.value(it)).collect::<Result<Vec<_>, _>>()?;
                    let function = &self.plan.functions[function];
                    self.load(function.parameters.iter().copied(), &arguments);
                    function.recursive_body
                }
                Op::Set(_) | Op::Unary(crate::value::UnaryOp::Total) => node.operands[0],
                _ => break,
            };
        }
        Ok(None)
    }

    fn options(&mut self, node: &Node, choice: Choice) -> Result<Arc<[Element]>, Stop> {
        let list = self.value(node.operands[0])?;
        if choice.is_subsets { self.subsets(list, node.site) } else { Ok(self.atoms.elements(list)?) }
    }

    /// Each value is a list.
    pub(super) fn subsets(&mut self, list: Atom, site: Site) -> Result<Arc<[Element]>, Stop> {
        if let Some(known) = self.means.subsets.get(&list) {
            return Ok(known.clone());
        }
        let subsets = subsets_by(&self.atoms.elements(list)?, &|a, b| self.atoms.rank(a.value, b.value));
        let subsets = self.at(site, subsets)?;
        let subsets: Arc<[_]> = subsets.map(|subset| Element::plain(self.atoms.list(subset, true))).collect();
        self.meter.spend(2 * subsets.len() as u64)?;
        self.meter.reserve(64 + size_of_val(&*subsets))?;
        self.means.subsets.insert(list, subsets.clone());
        Ok(subsets)
    }

    #[inline]
    fn position_of_call(&mut self, function: usize, arguments: &[Atom]) -> u32 {
        let function = &self.plan.functions[function];
        let input = |(input, demand)| {
            let argument = function.parameters.iter().position(|&parameter| parameter == input);
            self.atoms
                .project(argument.map_or_else(|| self.variables[input.0], |index| arguments[index]), demand)
        };
        let inputs: SmallVec<[Atom; 8]> =
            self.plan[function.recursive_body].inputs.iter().map(input).collect();
        self.means.position(function.recursive_body, &inputs)
    }

    /// A roll that may fail has no mean, and the choice fails with it.
    #[inline]
    fn check_whole(&mut self, lost_mass: &LostMass) -> Result<(), Stop> {
        match (!lost_mass.is_empty()).then(|| self.without_statistics(lost_mass)).flatten() {
            Some(lost_mass) if let [(fault, _), ..] = lost_mass.faults[..] => return Err(Stop::Fault(fault)),
            Some(_) => self.means.is_short = true,
            None => {}
        }
        Ok(())
    }

    /// Finds the means of `roots`. A failure at any position that they lead to ends the calculation.
    fn settle(&mut self, roots: &[u32], site: Site) -> Result<(), Stop> {
        if roots.iter().all(|&root| self.means.equations.positions[root as usize].status == Status::Solved) {
            return Ok(());
        }
        self.encounters.loop_or_call = true;
        let variables = self.variables.clone();
        let settled = self.repeatedly(|engine| engine.explore_and_solve(roots));
        self.variables = variables;
        settled.map_err(|stop| match stop {
            Stop::Fault(fault)
                if self.faults[fault].is_outgrown() && self.faults[fault].code() != Code::Limit =>
            {
                let error = self.faults[fault].clone();
                let message = format!(
                    "{}, if the choices go on long enough, so the mean may grow without end",
                    error.message()
                );
                Stop::Halt(error.with_message(message).with_help(END_THE_GAME))
            }
            Stop::Fault(fault) => Stop::Halt(self.faults[fault].clone()),
            Stop::Halt(error) if error.code() != Code::Interrupted => {
                Stop::Halt(self.plan.blame(site, error))
            }
            interrupted => interrupted,
        })
    }

    /// Breadth first, until no position is left or no way of playing is likely to come to those that are.
    fn explore_and_solve(&mut self, roots: &[u32]) -> Result<(), Stop> {
        // Searches number their marks down from the top, because solving leaves small ones behind.
        self.means.searches += 1;
        let (search, tolerance) = (u32::MAX - self.means.searches, self.horizon.tolerance * 1e-3);
        let add = |equations: &mut Equations, found: &mut Vec<u32>, target: u32| {
            let position = &mut equations.positions[target as usize];
            if position.status != Status::Solved && std::mem::replace(&mut position.mark, search) != search {
                found.push(target);
            }
        };
        let (mut found, mut rows, mut escapes) = (Vec::new(), Rows::default(), None);
        roots.iter().for_each(|&root| add(&mut self.means.equations, &mut found, root));
        let (mut next, mut next_check, mut turns, mut end_of_turn) = (0, FIRST_CHECK, 0, 0);
        let mut stopwatch = Stopwatch::new(&self.meter);
        while let Some(&position) = found.get(next).filter(|_| escapes.is_none()) {
            match self.means.equations.positions[position as usize].status {
                Status::Unexplored => self.explore_position(position, &mut rows)?,
                Status::Exploring => return Err(needs_own_odds().into()),
                _ => {}
            }
            for index in 0..self.means.equations.targets(position).len() {
                let target = self.means.equations.targets(position)[index];
                add(&mut self.means.equations, &mut found, target);
            }
            next += 1;
            if next > end_of_turn {
                (turns, end_of_turn) = (turns + 1, found.len() - 1);
            }
            if next % 1024 == 0 {
                self.means.reserve(&mut self.meter)?;
                self.meter.set_positions(self.means.origins.len());
            }
            if next == next_check {
                next_check *= 4;
                escapes = self.means.equations.escapes(&found[..next], roots, tolerance, &mut self.meter)?;
            }
            if escapes.is_none()
                && let Some(scout) = Scout::if_due(&mut stopwatch, next, &self.meter)
            {
                self.scout_positions(scout, roots)?;
            }
            if found.len() > MOST_POSITIONS || turns > MOST_TURNS {
                return Err(too_many_positions(turns).into());
            }
        }
        self.means.equations.solve(roots, &mut self.meter)?;
        if let Some(escapes) = escapes {
            let doubtful = found.into_iter().filter(|&position| escapes[position as usize] > tolerance);
            doubtful.for_each(|position| self.means.equations.reopen(position));
        }
        Ok(())
    }

    /// Plays from `roots` many times with options taken at random, and refuses the game if that shows it to be too large.
    #[cold]
    fn scout_positions(&mut self, mut scout: Scout, roots: &[u32]) -> Result<(), Stop> {
        let mut rows = Rows::default();
        while scout.next_walk(&mut self.meter)? {
            if scout.states() > MOST_POSITIONS {
                return Err(too_many_positions(0).into());
            }
            let (mut next, mut walk) = (scout.any(roots).copied(), Vec::new());
            for _ in 0..SCOUTED_TURNS {
                let Some(position) = next.filter(|_| scout.has_time(&self.meter)) else { break };
                walk.push(position.into());
                self.write_rows(position, &mut rows)?;
                // An option that ends the game shows nothing more of it.
                rows.rows.retain(|row| !row.terms.is_empty());
                next = scout.any(&rows.rows).and_then(|row| {
                    let terms = row.terms.start as usize..row.terms.end as usize;
                    let taken = scout.pick(rows.factors[terms.clone()].iter().map(|factor| factor.abs()))?;
                    Some(rows.targets[terms.start + taken])
                });
            }
            scout.visit_far_half(&walk);
        }
        Ok(())
    }

    fn explore_position(&mut self, position: u32, rows: &mut Rows) -> Result<(), Stop> {
        self.means.equations.positions[position as usize].status = Status::Exploring;
        let seeks = self.write_rows(position, rows)?;
        self.means.equations.set_rows(position, seeks, rows);
        Ok(())
    }

    /// Replaces `rows` by those of a position, and gives the end that it seeks.
    fn write_rows(&mut self, position: u32, rows: &mut Rows) -> Result<End, Stop> {
        let (node, number) = self.means.origins[position as usize];
        let (id, table) = (Id(node as usize), self.means.tables[node as usize].as_ref());
        let inputs = table.map_or(&[][..], |(keys, _)| keys.get(number as usize));
        self.plan[id]
            .inputs
            .variables()
            .zip(inputs)
            .for_each(|(input, &value)| self.variables[input.0] = value);
        rows.clear();
        let seeks = self.add_rows_of(id, rows)?;
        self.meter.spend(2 + (rows.rows.len() + rows.targets.len()) as u64 / 2)?;
        Ok(seeks)
    }
}

fn needs_own_odds() -> Error {
    Error::new(
        Code::NoOdds,
        "this choice comes round to itself in a way that needs its whole odds, and not just its mean",
    )
    .with_help(
        "a call that goes round may come last, or be added to, subtracted, multiplied or put under `not`",
    )
}

fn too_many_positions(turns: usize) -> Error {
    if turns > MOST_TURNS {
        let message = format!(
            "these choices can go on for more than {} turns, so the mean may grow without end",
            with_commas(MOST_TURNS as u64)
        );
        return Error::new(Code::NeverStops, message).with_help(END_THE_GAME);
    }
    Error::new(
        Code::NoOdds,
        format!("these choices lead to more than {} positions", with_commas(MOST_POSITIONS as u64)),
    )
    .with_help("try a smaller game, or pass the procedure only what the best choice depends on")
}
