//! The clock that both sides of the rolling benchmark use.

use std::hint::black_box;
use std::time::Instant;

/// Calls a second in the best of many short bursts, so that other work on the machine counts
/// little, and the mean of what the calls gave.
pub(crate) fn rate_and_mean(mut roll: impl FnMut() -> i64) -> (f64, f64) {
    const BURSTS: u32 = 200;
    const CALLS: u32 = 500;
    let (mut best, mut sum) = (f64::INFINITY, 0);
    for _ in 0..BURSTS {
        let start = Instant::now();
        for _ in 0..CALLS {
            sum += black_box(roll());
        }
        best = best.min(start.elapsed().as_secs_f64());
    }
    (f64::from(CALLS) / best, sum as f64 / f64::from(BURSTS * CALLS))
}
