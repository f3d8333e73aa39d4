//! Takes the terms of a race through one action of its body.

use smallvec::SmallVec;

use super::term::{Term, gathered, mass};
use super::{MOST_TERMS, Process, Quit, Race};
use crate::odds::atom::Atom;
use crate::odds::engine::Engine;
use crate::odds::interner::Interner;
use crate::odds::plan::{Action, Id, Op, Probe};
use crate::odds::weight::{Weight, product};
use crate::value::Comparison;

/// For each process that a node reads, how its states look to that node.
pub(super) type Looks = SmallVec<[usize; 4]>;

/// Numbers the ways that the states of one process look to one node.
pub(super) struct Classes {
    /// Without probes, each state is a class of its own.
    probes: Option<Vec<Probe>>,
    numbers: Interner<Atom>,
    of_state: Vec<Option<usize>>,
}

/// Where an action leads from one state of its process.
pub(super) struct Moves {
    targets: Vec<(usize, f64)>,
    unexplored: f64,
}

impl<W: Weight> Engine<'_, '_, W> {
    pub(super) fn act(
        &mut self,
        race: &mut Race,
        action: Action,
        terms: Vec<Term>,
    ) -> Result<Vec<Term>, Quit> {
        let node = &self.plan[action.node];
        let mut writers = node.writes.iter().chain(&action.target).filter_map(|&it| race.process_of(it));
        let first = writers.next();
        let mut after = Vec::new();
        match self.plan.parts(action).filter(|_| writers.any(|other| Some(other) != first)) {
            _ if terms.is_empty() => {}
            Some(arms) if matches!(node.op, Op::If | Op::Case(_)) => {
                for (arm, terms) in arms.into_iter().zip(self.branch(race, action.node, terms)?) {
                    after.extend(self.descend(|engine| engine.act(race, arm, terms))?);
                }
            }
            Some(parts) => {
                let act = |terms, part| self.descend(|engine| engine.act(race, part, terms));
                after = parts.into_iter().try_fold(terms, act)?;
            }
            None => {
                // An action that changes nothing may still fail, so some process has to go through it.
                let read = || node.inputs.variables().find_map(|it| race.process_of(it));
                let process = first.or_else(read).unwrap_or(0);
                for (term, looks) in self.told_apart(race, action.node, Some(process), terms)? {
                    after.extend(self.moved(race, action, process, &term, looks)?);
                }
            }
        }
        Quit::unless(after.len() <= MOST_TERMS)?;
        Ok(after)
    }

    /// The terms that go each way of an `If`, a `Case` or the loop itself.
    pub(super) fn branch(
        &mut self,
        race: &mut Race,
        id: Id,
        terms: Vec<Term>,
    ) -> Result<Vec<Vec<Term>>, Quit> {
        let node = &self.plan[id];
        let mut by_way = vec![Vec::new(); node.operands.len()];
        // Most parts of a term go the same way and are merged again, so only the parts of each are limited.
        let parts = terms.into_iter().map(|term| self.told_apart(race, node.operands[0], None, vec![term]));
        for (term, _) in parts.collect::<Result<Vec<_>, _>>()?.into_iter().flatten() {
            self.load_any(race, &term);
            let ways = self.ways(node)?;
            Quit::unless(ways.lost_mass.faults.is_empty())?;
            race.unexplored += ways.lost_mass.unexplored * term.mass();
            for (terms, chance) in by_way.iter_mut().zip(ways.chances).filter(|(_, chance)| !chance.is_zero())
            {
                terms.push(Term { weight: product(term.weight, chance.to_f64()), ..term.clone() });
            }
        }
        Ok(by_way)
    }

    /// Divides the terms until `node` gives one answer for all the states that a term has of each process but `own`.
    fn told_apart(
        &mut self,
        race: &mut Race,
        node: Id,
        own: Option<usize>,
        terms: Vec<Term>,
    ) -> Result<Vec<(Term, Looks)>, Quit> {
        let mut all: Vec<_> = terms.into_iter().map(|term| (term, Looks::new())).collect();
        for process in (0..race.processes.len()).filter(|&process| Some(process) != own) {
            if !self.plan[node].inputs.variables().any(|it| race.processes[process].variables.contains(&it)) {
                continue;
            }
            for (term, looks) in std::mem::take(&mut all) {
                let mut by_class: Vec<(usize, Vec<_>)> = Vec::new();
                let classes = self.classes(race, node, process, &term.places[process])?;
                for (&place, class) in term.places[process].iter().zip(classes) {
                    match by_class.iter_mut().find(|(known, _)| *known == class) {
                        Some((_, places)) => places.push(place),
                        None => by_class.push((class, vec![place])),
                    }
                    Quit::unless(all.len() + by_class.len() <= MOST_TERMS)?;
                }
                all.extend(by_class.into_iter().map(|(class, places)| {
                    (term.with(process, places.into()), looks.iter().copied().chain([class]).collect())
                }));
            }
        }
        Ok(all)
    }

    /// How each of some states of a process looks to `node`.
    fn classes(
        &mut self,
        race: &mut Race,
        node: Id,
        process: usize,
        places: &[(usize, f64)],
    ) -> Result<Vec<usize>, Quit> {
        let own = &race.processes[process];
        let Classes { probes, numbers, of_state } =
            race.classes.entry((node, process)).or_insert_with(|| {
                let probes = self.plan.probes(race.id, node, &own.variables, &self.atoms);
                Classes {
                    numbers: Interner::new(probes.as_ref().map_or(0, Vec::len)),
                    probes,
                    of_state: Vec::new(),
                }
            });
        self.meter.spend(1 + places.len() as u64 / 8)?;
        let Some(probes) = probes else { return Ok(places.iter().map(|&(state, _)| state).collect()) };
        of_state.resize(own.states.len(), None);
        for &(state, _) in places {
            if of_state[state].is_none() {
                self.load(own.variables.iter().copied(), own.states.get(state));
                let look = probes.iter().map(|probe| self.look(probe)).collect::<Result<Vec<_>, _>>()?;
                of_state[state] = Some(numbers.intern(&look));
            }
        }
        Ok(places.iter().filter_map(|&(state, _)| of_state[state]).collect())
    }

    fn look(&mut self, probe: &Probe) -> Result<Atom, Quit> {
        let own = self.probe(probe.node)?;
        let Some((comparison, bound)) = probe.bound else { return Ok(own) };
        Ok(match (own.inline().zip(self.probe(bound)?.inline()), comparison) {
            (None, _) => own,
            // Whether the greatest of several equals the bound also depends on the side that each is on.
            (Some((own, bound)), Comparison::Equal | Comparison::Unequal) => {
                Atom::whole(own.cmp(&bound) as i64)
            }
            (Some((own, bound)), _) => Atom::whole(comparison.accepts(own.cmp(&bound)).into()),
        })
    }

    /// Gives the variables the values of one of the term's joint states.
    fn load_any(&mut self, race: &Race, term: &Term) {
        for (process, places) in race.processes.iter().zip(&term.places) {
            self.load(process.variables.iter().copied(), process.states.get(places[0].0));
        }
    }

    /// The term after an action of `process`, unless next to nothing is left of it.
    fn moved(
        &mut self,
        race: &mut Race,
        action: Action,
        process: usize,
        term: &Term,
        looks: Looks,
    ) -> Result<Option<Term>, Quit> {
        self.load_any(race, term);
        let (places, key) = (&term.places[process], (action.node, looks));
        let mut known = race.moves.remove(&key).unwrap_or_default();
        known.resize_with(race.processes[process].states.len(), || None);
        for &(state, _) in places.iter() {
            if known[state].is_none() {
                let moves = self.moves(action, &mut race.processes[process], state)?;
                race.edges += moves.targets.len();
                Quit::unless(race.is_worth_it(&self.meter))?;
                known[state] = Some(moves);
            }
        }
        let others = term.mass() / mass(places);
        let mut edges = 0;
        let likely = places.iter().filter_map(|&(state, reach)| {
            let moves = known[state].as_ref().filter(|_| reach >= race.negligible);
            race.unexplored += others * reach * moves.map_or(1.0, |moves| moves.unexplored);
            edges += moves?.targets.len() as u64;
            Some(moves?.targets.iter().map(move |&(target, chance)| (target, product(reach, chance))))
        });
        let next = gathered(likely.flatten(), &mut race.room);
        race.moves.insert(key, known);
        self.meter.spend(4 + places.len() as u64 / 2 + edges / 4)?;
        Ok((!next.is_empty()).then(|| term.with(process, next)))
    }

    fn moves(&mut self, action: Action, process: &mut Process, state: usize) -> Result<Moves, Quit> {
        let node = &self.plan[action.node];
        let mut cells = process.states.get(state).to_vec();
        self.load(process.variables.iter().copied(), &cells);
        let distribution = self.distribution(action.node)?;
        let distribution = self.roll_column(distribution, 0, &node.demand)?;
        let distribution = self.roll_outputs(distribution, &node.outputs, &[])?;
        Quit::unless(distribution.lost_mass.faults.is_empty())?;
        self.meter.spend(2 * distribution.len() as u64)?;
        let targets = distribution.rows().map(|(row, chance)| {
            for (cell, &variable) in cells.iter_mut().zip(&process.variables) {
                *cell = match (node.outputs.position(variable), node.after.demand(variable)) {
                    _ if action.target == Some(variable) => row[0],
                    (Some(output), _) => row[1 + output],
                    (None, Some(demand)) => self.atoms.project(*cell, demand),
                    (None, None) if node.touches.contains(&variable) => Atom::ZERO,
                    (None, None) => *cell,
                };
            }
            (process.states.intern(&cells), chance.to_f64())
        });
        Ok(Moves { targets: targets.collect(), unexplored: distribution.lost_mass.unexplored })
    }
}
