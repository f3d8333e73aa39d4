//! Sends chances through a chain, to the states where they come to rest.
//!
//! States are taken in order of flow. Those that can come back to each other are solved together
//! by the elimination of Grassmann, Taksar and Heyman, which never subtracts.

use std::mem;
use std::rc::Rc;

use super::graph::Graph;
use crate::error::Result;
use crate::odds::distribution::{Distribution, LostMass};
use crate::odds::meter::Meter;
use crate::odds::weight::{Weight, product};

const NONE: u32 = u32::MAX;
/// In a component larger than this, fractions are reduced as they pass from state to state.
const SMALL_COMPONENT: usize = 4;

/// Chances on their way through a chain. They wait at states that are not explored, and can be
/// sent on once those are.
pub(super) struct Flow<V> {
    /// The chance that waits at each state. At an exit it stays for good.
    pub(super) arrivals: Vec<V>,
    pub(super) lost_mass: LostMass,
    /// The chance of ending up among states that have no way out.
    pub(super) endless: f64,
    /// How many states were explored when it last moved.
    pub(super) known: usize,
}

impl<V: Weight> Flow<V> {
    pub(super) fn entering(graph: &Graph, entries: impl Iterator<Item = (u32, V)>) -> Self {
        let mut arrivals = vec![V::zero(); graph.len() as usize];
        entries.for_each(|(state, weight)| arrivals[state as usize].add(&weight));
        Self { arrivals, lost_mass: LostMass::default(), endless: 0.0, known: 0 }
    }

    /// Sends on all that waits at explored states, and gives how many states it passed through.
    /// `convert` allows a quick look in floats at a chain of fractions.
    pub(super) fn advance<W: Weight>(
        &mut self,
        graph: &Graph,
        distributions: &[Rc<Distribution<W>>],
        convert: impl Fn(&W) -> V,
        meter: &mut Meter<'_>,
    ) -> Result<usize> {
        // Most edges lead to later states, so from the latest back each search stays short and near.
        let newly_explored = &graph.expansions()[mem::replace(&mut self.known, graph.expanded())..];
        let (mut states, starts) = components(graph, newly_explored.iter().rev().copied(), meter)?;
        let passed = states.len();
        self.arrivals.resize(graph.len() as usize, V::zero());
        let mut solver = Solver {
            graph,
            chances: distributions
                .iter()
                .map(|distribution| {
                    (distribution.weights.iter().map(&convert).collect(), &distribution.lost_mass)
                })
                .collect(),
            flow: self,
            places: vec![NONE; graph.len() as usize],
            factors: Factors::default(),
        };
        for &start in starts.iter().rev() {
            let component = &mut states[start as usize..];
            // The order of discovery keeps neighbours near each other, so that little fills in.
            component.sort_unstable();
            solver.pass_through(component, meter)?;
            states.truncate(start as usize);
        }
        Ok(passed)
    }
}

/// Tarjan's algorithm: the explored states, each strongly connected component after all that it
/// leads to, and where each component starts.
fn components(
    graph: &Graph,
    roots: impl Iterator<Item = u32>,
    meter: &mut Meter<'_>,
) -> Result<(Vec<u32>, Vec<u32>)> {
    const UNSEEN: u32 = 0;
    // The least number that each state is known to reach; `NONE` once its component is complete.
    let mut lowest = vec![UNSEEN; graph.len() as usize];
    let (mut states, mut starts, mut open) = (Vec::new(), Vec::new(), Vec::new());
    let mut path: Vec<(u32, u32, std::slice::Iter<'_, u32>)> = Vec::new();
    for root in roots {
        let mut next = Some(root).filter(|&root| lowest[root as usize] == UNSEEN);
        loop {
            if let Some(state) = next.take() {
                lowest[state as usize] = NONE;
                if let Some((_, targets)) = graph.edges(state) {
                    meter.spend(1 + targets.len() as u64 / 8)?;
                    open.push(state);
                    lowest[state as usize] = open.len() as u32;
                    path.push((state, open.len() as u32, targets.iter()));
                }
            }
            let Some((state, number, targets)) = path.last_mut() else { break };
            let mut least = lowest[*state as usize];
            while let Some(&target) = targets.as_slice().first() {
                if lowest[target as usize] == UNSEEN {
                    next = Some(target);
                    break;
                }
                least = least.min(lowest[target as usize]);
                targets.next();
            }
            lowest[*state as usize] = least;
            if next.is_none() {
                if least == *number {
                    starts.push(states.len() as u32);
                    states.extend(
                        open.drain(least as usize - 1..).inspect(|&state| lowest[state as usize] = NONE),
                    );
                }
                path.pop();
            }
        }
    }
    Ok((states, starts))
}

/// A component's equations after elimination, one row for each state.
struct Factors<V> {
    /// Each row's chances of going to earlier states, then of going to later ones once it leaves.
    cells: Vec<(u32, V)>,
    rows: Vec<FactorRow<V>>,
    /// The row being worked on, dense; all zero in between.
    work: Vec<V>,
}

struct FactorRow<V> {
    start: usize,
    middle: usize,
    end: usize,
    /// The chance of not coming back by way of earlier states.
    leaving: V,
    /// The share of that which leaves the component.
    outward: f64,
}

impl<V> Default for Factors<V> {
    fn default() -> Self {
        Self { cells: Vec::new(), rows: Vec::new(), work: Vec::new() }
    }
}

struct Solver<'a, V> {
    graph: &'a Graph,
    chances: Vec<(Vec<V>, &'a LostMass)>,
    flow: &'a mut Flow<V>,
    /// Each state's place in the component being solved.
    places: Vec<u32>,
    factors: Factors<V>,
}

impl<V: Weight> Solver<'_, V> {
    fn pass_through(&mut self, component: &[u32], meter: &mut Meter<'_>) -> Result<()> {
        (0..).zip(component).for_each(|(place, &state)| self.places[state as usize] = place);
        let is_inside = |&target: &u32| self.places[target as usize] != NONE;
        let has_cycle = match *component {
            [only] => self.graph.edges(only).is_some_and(|(_, targets)| targets.contains(&only)),
            _ => true,
        };
        let has_way_out = || {
            let mut all = component.iter().filter_map(|&state| self.graph.edges(state));
            all.any(|(distribution, targets)| {
                !targets.iter().all(is_inside) || !self.chances[distribution].1.is_empty()
            })
        };
        if has_cycle && !has_way_out() {
            for &state in component {
                self.flow.endless +=
                    mem::replace(&mut self.flow.arrivals[state as usize], V::zero()).to_f64();
            }
        } else {
            if has_cycle {
                self.eliminate(component, meter)?;
                self.count_visits(component, meter)?;
            }
            component.iter().try_for_each(|&state| self.send_on(state, meter))?;
        }
        component.iter().for_each(|&state| self.places[state as usize] = NONE);
        Ok(())
    }

    /// Sends a state's expected visits along the edges that leave its component.
    fn send_on(&mut self, state: u32, meter: &mut Meter<'_>) -> Result<()> {
        let visits = mem::replace(&mut self.flow.arrivals[state as usize], V::zero());
        let Some((distribution, targets)) = self.graph.edges(state) else { return Ok(()) };
        let (chances, lost_mass) = &self.chances[distribution];
        meter.spend(1 + visits.cost() * targets.len() as u64 / 4)?;
        self.flow.lost_mass.add(lost_mass, || visits.to_f64());
        let (places, arrivals) = (&*self.places, &mut self.flow.arrivals[..self.places.len()]);
        for (&target, chance) in targets.iter().zip(chances) {
            if places[target as usize] == NONE {
                arrivals[target as usize].add(&visits.times(chance));
            }
        }
        Ok(())
    }

    fn eliminate(&mut self, component: &[u32], meter: &mut Meter<'_>) -> Result<()> {
        let Factors { cells, rows, work } = &mut self.factors;
        cells.clear();
        rows.clear();
        work.resize(work.len().max(component.len()), V::zero());
        let mut bytes = 0;
        for (own, (distribution, targets)) in
            component.iter().filter_map(|&state| self.graph.edges(state)).enumerate()
        {
            let (chances, lost_mass) = &self.chances[distribution];
            let (mut first, mut last, mut outward) = (own, own, lost_mass.total());
            for (&target, chance) in targets.iter().zip(chances) {
                match self.places[target as usize] {
                    NONE => outward += chance.to_f64(),
                    place => {
                        work[place as usize].add(chance);
                        (first, last) = (first.min(place as usize), last.max(place as usize));
                    }
                }
            }
            let start = cells.len();
            for earlier in first..own {
                if work[earlier].is_zero() {
                    continue;
                }
                let (chance, row) = (mem::replace(&mut work[earlier], V::zero()).reduced(), &rows[earlier]);
                let onward = &cells[row.middle..row.end];
                meter.spend(1 + chance.cost() * onward.len() as u64 / 8)?;
                onward.iter().for_each(|(place, share)| work[*place as usize].add(&chance.times(share)));
                last = onward.last().map_or(last, |&(place, _)| last.max(place as usize));
                outward += product(chance.to_f64(), row.outward);
                cells.push((earlier as u32, chance));
            }
            let (middle, staying) = (cells.len(), mem::replace(&mut work[own], V::zero()));
            let all_else = outward + work[own + 1..=last].iter().map(V::to_f64).sum::<f64>();
            let leaving = V::leaving(&staying, all_else).reduced();
            for (later, chance) in
                work[..=last].iter_mut().enumerate().skip(own + 1).filter(|(_, chance)| !chance.is_zero())
            {
                meter.spend(chance.cost())?;
                cells.push((later as u32, mem::replace(chance, V::zero()).over(&leaving).reduced()));
            }
            bytes += (cells.len() - start) * (2 * size_of::<(u32, V)>() + leaving.heap_bytes());
            meter.fits(bytes)?;
            meter.spend((last - first) as u64 / 16)?;
            rows.push(FactorRow { start, middle, end: cells.len(), leaving, outward: outward / all_else });
        }
        Ok(())
    }

    /// Turns the chance of entering at each state into the number of visits that it can expect.
    fn count_visits(&mut self, component: &[u32], meter: &mut Meter<'_>) -> Result<()> {
        let (Factors { cells, rows, .. }, arrivals) = (&self.factors, &mut self.flow.arrivals);
        let mut spread = |state: u32, divisor: Option<&V>, cells: &[(u32, V)]| {
            let mut own = mem::replace(&mut arrivals[state as usize], V::zero());
            if own.is_zero() {
                return Ok(());
            }
            own = divisor.map(|divisor| own.over(divisor)).unwrap_or(own);
            own = if component.len() > SMALL_COMPONENT { own.reduced() } else { own };
            cells.iter().for_each(|(place, share)| {
                arrivals[component[*place as usize] as usize].add(&own.times(share))
            });
            let steps = own.cost() * (1 + cells.len() as u64 / 4);
            arrivals[state as usize] = own;
            meter.spend(steps)
        };
        for (&state, row) in component.iter().zip(rows) {
            spread(state, None, &cells[row.middle..row.end])?;
        }
        for (&state, row) in component.iter().zip(rows).rev() {
            spread(state, Some(&row.leaving), &cells[row.start..row.middle])?;
        }
        Ok(())
    }
}
