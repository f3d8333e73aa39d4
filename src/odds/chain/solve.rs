//! Sends chances through a chain, to the states where they come to rest.
//!
//! States are taken in order of flow. Those that can come back to each other are solved together
//! by the elimination of Grassmann, Taksar and Heyman, which never subtracts. Where that would take long, floats
//! are instead passed round the component until next to nothing is left in it.

use std::mem;
use std::rc::Rc;

use super::graph::Graph;
use crate::error::Result;
use crate::odds::components::{UNSEEN, components};
use crate::odds::distribution::{Distribution, LostMass};
use crate::odds::meter::Meter;
use crate::odds::weight::{Weight, product};

const NONE: u32 = u32::MAX;
/// In a component larger than this, fractions are reduced as they pass from state to state.
const SMALL_COMPONENT: usize = 4;
/// One that is no larger than this, or takes no more products than the next figure, is always eliminated.
const LARGE_COMPONENT: usize = 256;
const FEW_PRODUCTS: f64 = 4e6;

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
    /// The share that may be left in a component, as unexplored.
    pub(super) tolerance: f64,
    /// The chances of each of the distributions so far.
    pub(super) chances: Vec<Vec<V>>,
}

impl<V: Weight> Flow<V> {
    pub(super) fn entering(graph: &Graph, entries: impl Iterator<Item = (u32, V)>, tolerance: f64) -> Self {
        let mut arrivals = vec![V::zero(); graph.len() as usize];
        entries.for_each(|(state, weight)| arrivals[state as usize].add(&weight));
        Self {
            arrivals,
            lost_mass: LostMass::default(),
            endless: 0.0,
            known: 0,
            tolerance,
            chances: Vec::new(),
        }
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
        let targets = |state| graph.edges(state).map(|(_, targets)| targets);
        let roots = newly_explored.iter().rev().copied();
        let (mut states, starts) =
            components(&mut vec![UNSEEN; graph.len() as usize], targets, roots, meter)?;
        let passed = states.len();
        self.arrivals.resize(graph.len() as usize, V::zero());
        let mut chances = mem::take(&mut self.chances);
        chances.extend(
            distributions[chances.len()..].iter().map(|it| it.weights.iter().map(&convert).collect()),
        );
        let mut solver = Solver {
            graph,
            chances: chances.iter().zip(distributions).map(|(own, it)| (&own[..], &it.lost_mass)).collect(),
            flow: self,
            places: vec![NONE; graph.len() as usize],
            factors: Factors::default(),
        };
        for &start in starts.iter().rev() {
            match &mut states[start as usize..] {
                [only] => solver.pass_through_one(*only, meter)?,
                component => solver.pass_through(component, meter)?,
            }
            states.truncate(start as usize);
        }
        self.chances = chances;
        Ok(passed)
    }
}

/// A component's equations after elimination, one row for each state.
#[derive(Default)]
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

struct Solver<'a, V> {
    graph: &'a Graph,
    chances: Vec<(&'a [V], &'a LostMass)>,
    flow: &'a mut Flow<V>,
    /// Each state's place in the component being solved.
    places: Vec<u32>,
    factors: Factors<V>,
}

impl<V: Weight> Solver<'_, V> {
    /// For a state that only itself can come back to. Most are such, and need no elimination.
    fn pass_through_one(&mut self, state: u32, meter: &mut Meter<'_>) -> Result<()> {
        let Some((distribution, targets)) = self.graph.edges(state) else { return Ok(()) };
        if targets.contains(&state) {
            let (chances, lost_mass) = self.chances[distribution];
            let (mut staying, mut all_else) = (V::zero(), lost_mass.total());
            for (&target, chance) in targets.iter().zip(chances) {
                if target == state { staying.add(chance) } else { all_else += chance.to_f64() }
            }
            let arrived = &mut self.flow.arrivals[state as usize];
            if all_else == 0.0 {
                self.flow.endless += mem::replace(arrived, V::zero()).to_f64();
                return Ok(());
            }
            meter.spend(2 * arrived.cost())?;
            *arrived = arrived.over(&V::leaving(&staying, all_else).reduced());
        }
        self.places[state as usize] = 0;
        self.send_on(state, meter)?;
        self.places[state as usize] = NONE;
        Ok(())
    }

    /// Each state of the component comes after most of those that it leads to.
    fn pass_through(&mut self, component: &mut [u32], meter: &mut Meter<'_>) -> Result<()> {
        let onward: Vec<_> = if !V::IS_EXACT && component.len() > LARGE_COMPONENT {
            component.iter().rev().copied().collect()
        } else {
            Vec::new()
        };
        // The order of discovery keeps neighbours near each other, so that little fills in.
        component.sort_unstable();
        let component = &*component;
        (0..).zip(component).for_each(|(place, &state)| self.places[state as usize] = place);
        let is_inside = |&target: &u32| self.places[target as usize] != NONE;
        let has_way_out = || {
            let mut all = component.iter().filter_map(|&state| self.graph.edges(state));
            all.any(|(distribution, targets)| {
                !targets.iter().all(is_inside) || !self.chances[distribution].1.is_empty()
            })
        };
        if !has_way_out() {
            for &state in component {
                self.flow.endless +=
                    mem::replace(&mut self.flow.arrivals[state as usize], V::zero()).to_f64();
            }
        } else if onward.is_empty() || !self.circulate(&onward, meter)? {
            self.eliminate(component, meter)?;
            self.count_visits(component, meter)?;
            component.iter().try_for_each(|&state| self.send_on(state, meter))?;
        }
        component.iter().for_each(|&state| self.places[state as usize] = NONE);
        Ok(())
    }

    /// Passes the chances round a component again and again, for as long as that promises to be quicker
    /// than eliminating it. Says whether it has emptied the component.
    fn circulate(&mut self, onward: &[u32], meter: &mut Meter<'_>) -> Result<bool> {
        let (mut edges, mut elimination) = (0.0, 0.0);
        for (&state, (_, targets)) in
            onward.iter().filter_map(|state| Some((state, self.graph.edges(*state)?)))
        {
            // Each row of the factors fills in about as far as its furthest neighbour.
            let places =
                targets.iter().map(|&target| self.places[target as usize]).filter(|&place| place != NONE);
            let width = places.map(|place| place.abs_diff(self.places[state as usize])).max().unwrap_or(0);
            (edges, elimination) =
                (edges + targets.len() as f64, elimination + f64::from(width).powi(2) / 2.0);
        }
        let inside =
            |arrivals: &[V]| onward.iter().map(|&state| arrivals[state as usize].to_f64()).sum::<f64>();
        let (mut left, mut spent) = (inside(&self.flow.arrivals), 0.0);
        let negligible = left * self.flow.tolerance * 1e-3;
        while left > negligible {
            if elimination < FEW_PRODUCTS {
                return Ok(false);
            }
            for &state in onward {
                let visits = mem::replace(&mut self.flow.arrivals[state as usize], V::zero());
                let Some((distribution, targets)) = self.graph.edges(state) else { continue };
                let (chances, lost_mass) = self.chances[distribution];
                self.flow.lost_mass.add(lost_mass, || visits.to_f64());
                targets.iter().zip(chances).for_each(|(&target, chance)| {
                    self.flow.arrivals[target as usize].add(&visits.times(chance))
                });
            }
            meter.spend(edges as u64 / 8)?;
            let before = mem::replace(&mut left, inside(&self.flow.arrivals));
            let still_to_go =
                edges * libm::log(negligible / left) / libm::log((left / before).min(1.0 - 1e-9));
            spent += edges;
            if spent > elimination / 16.0 && still_to_go > elimination {
                return Ok(false);
            }
        }
        self.flow.lost_mass.unexplored += left;
        onward.iter().for_each(|&state| self.flow.arrivals[state as usize] = V::zero());
        Ok(true)
    }

    /// Sends a state's expected visits along the edges that leave its component.
    fn send_on(&mut self, state: u32, meter: &mut Meter<'_>) -> Result<()> {
        let visits = mem::replace(&mut self.flow.arrivals[state as usize], V::zero());
        let Some((distribution, targets)) = self.graph.edges(state) else { return Ok(()) };
        let (chances, lost_mass) = self.chances[distribution];
        meter.spend(1 + visits.cost() * targets.len() as u64 / 4)?;
        self.flow.lost_mass.add(lost_mass, || visits.to_f64());
        let (places, arrivals) = (&*self.places, &mut self.flow.arrivals[..self.places.len()]);
        // The faces of a die give runs of equal chances, and a product of long fractions is worth keeping.
        let (mut latest, mut share) = (None, V::zero());
        for (&target, chance) in targets.iter().zip(chances) {
            if places[target as usize] == NONE {
                if !V::IS_EXACT || latest.replace(chance) != Some(chance) {
                    share = visits.times(chance);
                }
                arrivals[target as usize].add(&share);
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
            let (chances, lost_mass) = self.chances[distribution];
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
