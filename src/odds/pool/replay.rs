//! The odds of any modifier, found by rolling it in every possible way. This is slow, but needs no rule of its own.

use super::shape::{Mixture, Shape};
use crate::error::{Error, Result};
use crate::limits;
use crate::odds::distribution::Collector;
use crate::odds::engine::Engine;
use crate::odds::foresight::Pace;
use crate::odds::meter::{Meter, too_many_outcomes};
use crate::odds::plan::Node;
use crate::odds::weight::Weight;
use crate::pool::{Thrower, Transform};
use crate::reply::Thrown;
use crate::value::{Die, Faces, Value};

/// Gives every sequence of faces in turn, as an odometer does.
struct Odometer<'a, 'm, W> {
    /// For each die so far: which of its choices it shows, and how many it has.
    wheels: Vec<(usize, usize)>,
    read: usize,
    /// The chance of the sequence so far.
    chance: W,
    /// A sequence less likely than this is not followed further.
    least: f64,
    /// Why the sequence was stopped, if it was not for a fault of the roll's.
    stop: Option<Stopped>,
    meter: &'a mut Meter<'m>,
}

enum Stopped {
    TooUnlikely,
    Budget(Error),
}

impl<W: Weight> Odometer<'_, '_, W> {
    /// Which of `choices` the next die shows.
    fn choose(&mut self, choices: usize) -> Result<usize> {
        if self.read == self.wheels.len() {
            if self.chance.to_f64() < self.least {
                self.stop = Some(Stopped::TooUnlikely);
                return Err(too_many_outcomes());
            }
            self.wheels.push((0, choices));
        }
        self.read += 1;
        self.spend(self.chance.cost())?;
        Ok(self.wheels[self.read - 1].0)
    }

    /// Moves on to the next sequence, if there is one.
    fn turn(&mut self) -> bool {
        (self.read, self.chance) = (0, W::one());
        while self.wheels.pop_if(|(choice, choices)| *choice + 1 == *choices).is_some() {}
        self.wheels.last_mut().map(|(choice, _)| *choice += 1).is_some()
    }
}

impl<W: Weight> Thrower for Odometer<'_, '_, W> {
    fn draw(&mut self, faces: &Faces) -> Result<u64> {
        let sides = faces.sides_of(self.choose(faces.written() as usize)? as u64);
        self.chance = self.chance.times(&W::ratio(sides.end - sides.start, faces.len()));
        Ok(sides.start)
    }

    fn spend(&mut self, steps: u64) -> Result<()> {
        self.meter.spend(steps).inspect_err(|error| self.stop = Some(Stopped::Budget(error.clone())))
    }

    /// The throws that are struck out change nothing, so this goes straight to a face that is clear.
    fn throw_until(
        &mut self,
        die: &Die,
        is_clear: &dyn Fn(&Value) -> bool,
        _: u64,
        _: &mut Vec<Thrown>,
    ) -> Result<Value> {
        self.spend(die.faces.written())?;
        let clear: Vec<_> = die.faces.weighted().filter(|(face, _)| is_clear(face)).collect();
        let (face, sides) = &clear[self.choose(clear.len())?];
        self.chance = self.chance.times(&W::ratio(*sides, clear.iter().map(|(_, sides)| sides).sum()));
        Ok(face.clone())
    }
}

impl<W: Weight> Engine<'_, '_, W> {
    pub(super) fn replay(
        &mut self,
        shape: &Shape<W>,
        transform: &Transform,
        node: &Node,
        after: &mut Mixture<W>,
    ) -> Result<()> {
        let lists = self.lists(shape, self.plan[node.operands[0]].demand.needs_order())?;
        let (mut results, mut failures) = (Collector::new(1), Vec::new());
        let mut pace = Pace::new(lists.len(), &self.meter);
        for (done, (list, reach)) in lists.values().enumerate() {
            pace.check(done, &mut self.meter)?;
            let mut start = self.atoms.tray(&self.atoms.elements(list)?);
            start.die = shape.thrown.map(|kind| Die::clone(self.atoms.die(kind)));
            let least = self.horizon.tolerance * 1e-3;
            let mut odometer = Odometer {
                wheels: Vec::new(),
                read: 0,
                chance: W::one(),
                least,
                stop: None,
                meter: &mut self.meter,
            };
            for run in 0.. {
                let mut tray = start.clone();
                let applied = transform.apply(&mut tray, &mut odometer);
                let weight = odometer.chance.times(reach);
                // The first sequence, if it ends, tells about how many there are.
                let expected =
                    odometer.wheels.iter().fold(1, |all: usize, &(_, choices)| all.saturating_mul(choices));
                if run > limits::OUTCOMES || run == 0 && applied.is_ok() && expected > limits::OUTCOMES {
                    return Err(too_many_outcomes());
                }
                match (odometer.stop.take(), applied) {
                    (Some(Stopped::Budget(error)), _) => return Err(error),
                    (Some(Stopped::TooUnlikely), _) => after.lost_mass.unexplored += weight.to_f64(),
                    (None, Err(error)) => failures.push((error, weight.to_f64())),
                    (None, Ok(())) => {
                        tray.copy_kind_to_elements();
                        results.add(
                            &[self.atoms.standing(&tray, node.demand.needs_order())],
                            weight,
                            odometer.meter,
                        )?;
                    }
                }
                if !odometer.turn() {
                    break;
                }
            }
            failures.drain(..).for_each(|(error, chance)| {
                after.lost_mass.fail(self.faults.number(node.site, error), chance)
            });
        }
        self.add_lists(&results.finish_part(), shape.thrown, after)
    }
}
