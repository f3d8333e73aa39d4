//! Explosions.
//!
//! Every chain of explosions ends in one die that does not explode. So `n` exploding dice are `n`
//! dice that show the other faces, and a random number that show the exploding ones: a plain
//! pool again, which can be summed, counted or kept from like any other. Where positions are read, the
//! dice are parted in that way only between one such position and the next.

use std::rc::Rc;

use super::group::{Group, given};
use super::modify::Parted;
use super::shape::{Mixture, Shape};
use crate::error::Result;
use crate::limits;
use crate::odds::atom::{Atom, Atoms, Kind};
use crate::odds::distribution::{Collector, Distribution};
use crate::odds::engine::Engine;
use crate::odds::lost_track;
use crate::odds::meter::too_many_outcomes;
use crate::odds::plan::{Node, Site};
use crate::odds::query::Demand;
use crate::odds::weight::{Weight, binomial, product};
use crate::pool::Explosion;
use crate::value::Test;

/// The dice that explosions add.
struct Added<W> {
    kind: Kind,
    /// The one that ends a chain.
    last: Rc<Distribution<W>>,
    /// Each one before it, and the chances that a die is one of these and is not.
    exploding: Rc<Distribution<W>>,
    goes_on: W,
    stops: W,
}

/// The places between which the order of a pool does not matter.
enum Cuts {
    /// These, ascending.
    At(Vec<u64>),
    Everywhere,
}

impl Cuts {
    fn for_demand(demand: &Demand, atoms: &Atoms) -> Self {
        let mut cuts = Vec::new();
        if *demand == Demand::Ordered
            || !demand.queries().iter().all(|&id| atoms.query(id).add_cuts(&mut cuts))
        {
            return Self::Everywhere;
        }
        cuts.sort();
        Self::At(cuts)
    }

    fn after(&self, place: u64) -> Option<u64> {
        match self {
            Self::At(cuts) => cuts.iter().copied().find(|&cut| cut > place),
            Self::Everywhere => Some(place + 1),
        }
    }
}

impl<W: Weight> Engine<'_, '_, W> {
    pub(super) fn explode(
        &mut self,
        mut shape: Shape<W>,
        explosion: Explosion,
        test: Option<Test>,
        node: &Node,
        after: &mut Mixture<W>,
    ) -> Result<()> {
        let (kind, site) = (shape.thrown.ok_or_else(lost_track)?, node.site);
        let test = test.unwrap_or_else(|| self.atoms.die(kind).faces.shows_top());
        let fresh = self.fresh(kind, site)?;
        // With `!o` no added die explodes, whatever it shows.
        let mut again = self
            .part(&fresh, &if explosion == Explosion::Once { Test::Any(Vec::new()) } else { test.clone() })?;
        if explosion == Explosion::CompoundPenetrate {
            for die in [&mut again.passing, &mut again.others] {
                let mut lower = Collector::new(1);
                self.pair_up(die, &Distribution::certain(&[Atom::whole(-1)]), site, &mut lower, add_numbers)?;
                *die = lower.finish_part();
            }
        }
        if explosion.compounds() {
            let tolerance = self.horizon.tolerance / shape.most().max(1) as f64;
            self.change_dice(&mut shape, |engine, die, _| {
                engine.compound(die, &test, &again, tolerance, site)
            })?;
            return self.add_shape(after, shape);
        }

        let ((mut exploding, goes_on), (mut last, stops)) = (given(again.passing), given(again.others));
        if explosion == Explosion::Penetrate {
            for die in [&mut exploding, &mut last] {
                *die = Rc::new(self.map(die, site, |atoms, face| add_numbers(atoms, face, Atom::whole(-1)))?);
            }
        }
        let added = Added { kind, last, exploding, goes_on, stops };
        let cuts = Cuts::for_demand(&node.demand, &self.atoms);
        let mut throws = Vec::new();
        if let ([group], Explosion::Add, None) = (&*shape.groups, explosion, cuts.after(0))
            && group.die == fresh
        {
            // The first throws are no different from the added ones.
            let throw =
                |(count, weight): &(u64, W)| (Shape::new(weight.times(&shape.weight), Vec::new()), *count);
            throws.extend(group.counts.iter().rev().map(throw));
        } else {
            let faces = shape.faces().map(|face| face.value);
            let exploding = Vec::from_iter(faces.filter(|&face| test.passes(&self.atoms.element(face))));
            for (fixed, chance) in shape.with_fixed_counts(&mut self.meter)? {
                let parts = fixed.parts(|place| cuts.after(place)).into_iter().map(|part| part.group);
                let (parts, reach) = (Shape::new(W::one(), parts.collect()), shape.weight.times(&chance));
                for (chains, chance, throw) in self.divided(&parts, &exploding, 0..u64::MAX)? {
                    throws.push((Shape { weight: reach.times(&chance), ..throw }, chains));
                }
            }
        }
        while let Some((throw, chains)) = throws.pop() {
            let place = throw.most();
            match cuts.after(place).filter(|_| chains > 0) {
                None => self.add_chains(Shape { thrown: Some(kind), ..throw }, chains, &added, after)?,
                Some(_) if throw.mass() < self.horizon.tolerance * 1e-3 => {
                    after.lost_mass.unexplored += throw.mass()
                }
                // Each open chain adds at least one more die.
                Some(cut) => {
                    let dice = chains.min(cut - place);
                    let chances = binomial(dice, &added.goes_on, &added.stops, &mut self.meter)?;
                    for (exploded, chance) in (0..).zip(chances).filter(|(_, chance)| !chance.is_zero()) {
                        let mut longer = Shape { weight: throw.weight.times(&chance), ..throw.clone() };
                        longer.push(Group::of(exploded, added.exploding.clone(), Some(kind)));
                        longer.push(Group::of(dice - exploded, added.last.clone(), Some(kind)));
                        self.meter.spend(2 * longer.groups.len() as u64)?;
                        throws.push((longer, chains - dice + exploded));
                    }
                }
            }
        }
        Ok(())
    }

    fn add_chains(
        &mut self,
        mut shape: Shape<W>,
        chains: u64,
        added: &Added<W>,
        after: &mut Mixture<W>,
    ) -> Result<()> {
        if chains > 0 && !added.goes_on.is_zero() {
            let (goes_on, stops) = (added.goes_on.to_f64(), added.stops.to_f64());
            let (floats, unexplored) = negative_binomial(chains, goes_on, stops, self.horizon.tolerance)?;
            self.meter.spend(floats.len() as u64)?;
            after.lost_mass.unexplored += product(shape.mass(), unexplored);
            let chances = W::explosions(chains, &added.goes_on, floats, &mut self.meter)?;
            shape.push(Group {
                die: added.exploding.clone(),
                counts: (0..).zip(chances).collect(),
                kind: Some(added.kind),
                deck_size: None,
            });
        }
        shape.push(Group::of(chains, added.last.clone(), Some(added.kind)));
        self.add_shape(after, shape)
    }

    fn compound(
        &mut self,
        die: &Distribution<W>,
        test: &Test,
        again: &Parted<W>,
        tolerance: f64,
        site: Site,
    ) -> Result<Rc<Distribution<W>>> {
        let Parted { passing: mut going, others } = self.part(die, test)?;
        let mut totals = Collector::new(1);
        totals.mix(&others, &W::one(), &mut self.meter)?;
        while going.mass() > tolerance {
            self.pair_up(&going, &again.others, site, &mut totals, add_numbers)?;
            totals.lost_mass.add(&again.others.lost_mass, || going.mass());
            totals.lost_mass.add(&again.passing.lost_mass, || going.mass());
            let mut further = Collector::new(1);
            self.pair_up(&going, &again.passing, site, &mut further, add_numbers)?;
            going = further.finish_part();
            totals.lost_mass.add(&going.lost_mass, || 1.0);
        }
        totals.lost_mass.unexplored += going.mass();
        Ok(Rc::new(totals.finish_part()))
    }
}

/// Unlike `+`, this never joins text.
fn add_numbers(atoms: &mut Atoms, a: Atom, b: Atom) -> Result<Atom> {
    let sum = atoms.scalar(a)?.to_number()?.plus(atoms.scalar(b)?.to_number()?)?;
    Ok(atoms.intern(&sum.into()))
}

/// The chances that 0, 1, 2… dice explode before `chains` have not, and the chance of more, which
/// is under `tolerance`. Built outward from the mode, since the first chance may be out of range.
fn negative_binomial(chains: u64, goes_on: f64, stops: f64, tolerance: f64) -> Result<(Vec<f64>, f64)> {
    let ratio = |exploded: usize| goes_on * (chains as f64 + exploded as f64) / (exploded + 1) as f64;
    let mode = ((chains - 1) as f64 * goes_on / stops) as usize;
    if mode > limits::OUTCOMES {
        return Err(too_many_outcomes());
    }
    let mut chances = vec![1.0; mode + 1];
    for exploded in (0..mode).rev() {
        chances[exploded] = product(chances[exploded + 1], ratio(exploded).recip());
    }
    let mut last = 1.0;
    let negligible = (tolerance * stops * 1e-18).max(1e-299);
    while last > negligible {
        if chances.len() > limits::OUTCOMES {
            return Err(too_many_outcomes());
        }
        last = product(last, ratio(chances.len() - 1));
        chances.push(last);
    }
    let scale = chances.iter().sum::<f64>().recip();
    chances.iter_mut().for_each(|chance| *chance = product(*chance, scale));
    let mut beyond = chances.pop().unwrap_or(0.0);
    while let Some(chance) = chances.pop_if(|chance| beyond + *chance < tolerance) {
        beyond += chance;
    }
    Ok((chances, beyond))
}
