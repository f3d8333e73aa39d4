//! Watches work on a known number of items.

use super::{Growth, Lap, Stopwatch, too_slow};
use crate::error::Result;
use crate::odds::meter::Meter;

/// A shorter lap tells too little, and so does one that takes less memory than the memos may.
const LEAST_SECONDS: f64 = 0.2;
const LEAST_BYTES: usize = 128 << 20;
/// Work is refused if it would need this many times what is left, where its items cost the same or ever more.
const STEADY_MARGIN: f64 = 2.0;
const RISING_MARGIN: f64 = 1.25;
/// Growth may level off, so it is foreseen only up to so many times the items that are done.
const FURTHEST_GROWTH: f64 = 16.0;
/// The items to come are taken to cost this share of what the dearest that is foreseen will.
const SHARE_OF_PEAK: f64 = 0.75;

/// How the costs of the items to come compare with those of the latest.
enum Costs {
    Even,
    /// They may rise to a peak and fall again, as those of dealing a whole deck do.
    Uneven,
    Growing(Growth),
}

pub(in crate::odds) struct Pace {
    total: usize,
    costs: Costs,
    /// How many times as many items are taken to follow these.
    repeats: usize,
    stopwatch: Stopwatch,
    earlier: Option<Lap>,
}

impl Pace {
    pub(in crate::odds) fn new(total: usize, meter: &Meter<'_>) -> Self {
        Self { total, costs: Costs::Even, repeats: 0, stopwatch: Stopwatch::new(meter), earlier: None }
    }

    pub(in crate::odds) fn uneven(total: usize, meter: &Meter<'_>) -> Self {
        Self { costs: Costs::Uneven, ..Self::new(total, meter) }
    }

    /// For faces or dice that are only counted and added, so that each leaves more states than the one before.
    pub(in crate::odds) fn growing(total: usize, meter: &Meter<'_>) -> Self {
        Self { costs: Costs::Growing(Growth::default()), ..Self::new(total, meter) }
    }

    /// For the states of one step of a loop that has `steps_left` after it. States grow fewer towards the end of a
    /// loop, so only half of those steps are taken to be as long as this.
    pub(in crate::odds) fn of_step(states: usize, steps_left: usize, meter: &Meter<'_>) -> Self {
        Self { repeats: steps_left / 2, ..Self::new(states, meter) }
    }

    /// The same, with what has been spent so far left out.
    pub(in crate::odds) fn restarted(self, meter: &Meter<'_>) -> Self {
        Self { stopwatch: Stopwatch::new(meter), ..self }
    }

    /// Refuses the work if the items after the first `done` are sure to need too much time or memory.
    #[inline]
    pub(in crate::odds) fn check(&mut self, done: usize, meter: &mut Meter<'_>) -> Result<()> {
        if self.stopwatch.is_due(meter) { self.judge(done, meter) } else { Ok(()) }
    }

    #[cold]
    fn judge(&mut self, done: usize, meter: &mut Meter<'_>) -> Result<()> {
        let Some(lap) = self.stopwatch.look(done, meter) else { return Ok(()) };
        let items = self.items_to_go(&lap, done);
        let Some(earlier) = self.earlier.replace(lap) else { return Ok(()) };
        // Early items are often the dearest, since they fill the memos. So nothing is refused while they get cheaper.
        let margin = |now: f64, before: f64| match (now / lap.items as f64) / (before / earlier.items as f64)
        {
            1.25.. => RISING_MARGIN,
            0.75.. => STEADY_MARGIN,
            _ => f64::INFINITY,
        };
        let seconds = lap.seconds / lap.items as f64 * (items + self.total as f64 * self.repeats as f64);
        let allowed = margin(lap.steps as f64, earlier.steps as f64) * lap.time_left.as_secs_f64();
        if lap.seconds > LEAST_SECONDS && seconds > allowed {
            return Err(too_slow("some", seconds, lap.timeout));
        }
        if lap.bytes > LEAST_BYTES {
            let bytes = lap.bytes as f64 / lap.items as f64 * items;
            meter.fits((bytes / margin(lap.bytes as f64, earlier.bytes as f64)) as usize)?;
        }
        Ok(())
    }

    /// How many items like those of the lap the rest is worth.
    fn items_to_go(&mut self, lap: &Lap, done: usize) -> f64 {
        let (left, half) = (self.total.saturating_sub(done) as f64, self.total as f64 / 2.0);
        match &mut self.costs {
            Costs::Even => left,
            Costs::Uneven => left / 4.0,
            Costs::Growing(growth) => {
                let (items, middle) = (lap.items as f64, done as f64 - lap.items as f64 / 2.0);
                let until = half.min(FURTHEST_GROWTH * done as f64);
                left * (SHARE_OF_PEAK * growth.foresee(lap.steps as f64 / items, middle, until)).max(1.0)
            }
        }
    }
}
