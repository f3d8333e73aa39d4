//! Watches a walk that has no bound on one side, such as a gambler's purse.
//!
//! Far beyond the constants that it is compared with, one value of a counter is like another. Nothing lies ahead
//! that could end the walk, so the chance that is still in it falls no faster than it has, and mostly ever more slowly.

use super::Stopwatch;
use crate::error::{Code, Error, Result};
use crate::odds::meter::Meter;

/// A shorter lap tells too little.
const LEAST_SECONDS: f64 = 0.2;
/// A walk is spreading if its distances grow by this factor in a lap.
const SPREADING: f64 = 1.03;
/// A fall that has been slowing is taken to slow for two more laps, up to this factor in each.
const MOST_SLOWING: f64 = 4.0;

pub(in crate::odds) struct Tail {
    stopwatch: Stopwatch,
    latest: Option<Look>,
}

/// How a walk stood at the end of a lap.
struct Look {
    explored: usize,
    left: f64,
    distances: Vec<f64>,
    /// If it was spreading: how far the logarithm of `left` fell for each state since the look before.
    fall: Option<f64>,
}

impl Tail {
    pub(in crate::odds) fn new(meter: &Meter<'_>) -> Self {
        Self { stopwatch: Stopwatch::new(meter), latest: None }
    }

    /// Starts timing afresh, after work that was not the walk's own.
    pub(in crate::odds) fn restart(&mut self, meter: &Meter<'_>) {
        self.stopwatch = Stopwatch::new(meter);
    }

    /// Refuses a walk in which the chance `left` will not fall to `tolerance` in time. `distances` gives how far each of
    /// its counters is beyond its bounds on average, or `None` if anything else could end it.
    pub(in crate::odds) fn check(
        &mut self,
        explored: usize,
        [left, tolerance]: [f64; 2],
        distances: impl FnOnce() -> Option<Vec<f64>>,
        meter: &Meter<'_>,
    ) -> Result<()> {
        let Some(lap) = self.stopwatch.lap(explored, meter) else { return Ok(()) };
        let Some(distances) = distances() else { return Ok(()) };
        let earlier = self.latest.take();
        let look = self.latest.insert(Look { explored, left, distances, fall: None });
        let Some(earlier) = earlier else { return Ok(()) };
        if !earlier.distances.iter().zip(&look.distances).all(|(then, now)| *now > SPREADING * then) {
            return Ok(());
        }
        let states = (explored - earlier.explored) as f64;
        let fall = *look.fall.insert(libm::log(earlier.left / left).max(0.0) / states);
        let Some(earlier_fall) = earlier.fall else { return Ok(()) };
        let slowing = if earlier_fall > fall { (earlier_fall / fall).min(MOST_SLOWING) } else { 1.0 };
        let laps = libm::log(left / tolerance) / (fall * states) * slowing * slowing;
        if lap.seconds < LEAST_SECONDS || laps * lap.seconds < lap.time_left.as_secs_f64() {
            return Ok(());
        }
        let timeout = lap.timeout.as_secs_f64();
        let message = format!(
            "this loop can go ever further, and too seldom ends for its odds to settle within the timeout of {timeout} s"
        );
        Err(Error::new(Code::NoOdds, message))
    }
}
