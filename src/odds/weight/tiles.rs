//! Convolution of long rows of floats, a tile at a time.
//!
//! In a bell curve most products are far too small to change the sum that they belong to. The
//! least and greatest chance in each tile show which, so the far tails keep their accuracy.

use super::convolution::by_terms;
use super::float::{FLOOR, greater};
use crate::error::Result;
use crate::odds::foresight::Pace;
use crate::odds::meter::Meter;

const TILE: usize = 32;
/// So many sums fit in the processor's registers.
const LANES: usize = 16;
/// With both sides times this, which is 2^499, no product overflows or is subnormal.
const SCALE: f64 = f64::from_bits((1023 + 499) << 52);
const SCALED_FLOOR: f64 = FLOOR * SCALE * SCALE;
/// Fewer terms or products than these are not worth setting up for.
const FEW_TERMS: usize = 8;
const FEW_PRODUCTS: usize = 1024;

pub(super) fn by_tiles(sums: &mut [f64], a: &[f64], b: &[f64], meter: &mut Meter<'_>) -> Result<()> {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    if short.len() < FEW_TERMS || short.len() * long.len() < FEW_PRODUCTS {
        return by_terms(sums, a, b, meter);
    }
    let terms: Vec<_> = short.iter().map(|chance| chance * SCALE).collect();
    let peaks: Vec<_> = terms.chunks(TILE).map(|tile| extremes(tile).1).collect();
    let mut padded = vec![0.0; (long.len().div_ceil(TILE) + 2) * TILE];
    padded[TILE..].iter_mut().zip(long).for_each(|(scaled, chance)| *scaled = chance * SCALE);
    // Window `n` is the part of `long` that a tile of terms multiplies to reach the sums `n` tiles further on.
    let windows: Vec<_> =
        padded.array_windows::<{ 2 * TILE }>().step_by(TILE).map(|all| (all, extremes(&all[1..]))).collect();

    let mut pace = Pace::new(sums.len() / TILE, meter);
    for (here, sums) in sums.chunks_mut(TILE).enumerate() {
        pace.check(here, meter)?;
        let tiles = (here + 1).saturating_sub(windows.len())..peaks.len().min(here + 1);
        let bounds = |tile: usize| {
            let (_, (least, most)) = windows[here - tile];
            (peaks[tile] * least, peaks[tile] * most)
        };
        // Every sum here is at least this much.
        let certain = tiles.clone().map(|tile| bounds(tile).0).fold(0.0, greater);
        let least = if certain > 0.0 { SCALED_FLOOR } else { 0.0 };
        let negligible = greater(certain * f64::EPSILON / terms.len() as f64, least);

        meter.spend(1 + tiles.len() as u64 / 8)?;
        let mut found = [[0.0; LANES]; TILE / LANES];
        // In a square, each product with a term before the middle has a twin, so half of those are doubled.
        let middle = if std::ptr::eq(a, b) { here / 2 } else { 0 };
        let tiles = tiles.filter(|&tile| here - tile >= middle && bounds(tile).1 > negligible);
        for tile in tiles.clone().take_while(|&tile| tile < middle) {
            meter.spend(4)?;
            add_products(&mut found, &terms[tile * TILE..], windows[here - tile].0);
        }
        found.as_flattened_mut().iter_mut().for_each(|sum| *sum *= 2.0);
        for tile in tiles.skip_while(|&tile| tile < middle) {
            meter.spend(4)?;
            let window = windows[here - tile].0;
            let without_twins =
                || std::array::from_fn(|place| if place < TILE { 0.0 } else { window[place] });
            let window = if here - tile == middle { &without_twins() } else { window };
            add_products(&mut found, &terms[tile * TILE..], window);
        }
        for (sum, &found) in sums.iter_mut().zip(found.as_flattened()) {
            *sum += greater(found, if found > 0.0 { SCALED_FLOOR } else { least }) / (SCALE * SCALE);
        }
    }
    Ok(())
}

/// Takes a tile from the start of `terms`.
#[inline(never)]
fn add_products(sums: &mut [[f64; LANES]; TILE / LANES], terms: &[f64], window: &[f64; 2 * TILE]) {
    for (part, sums) in sums.iter_mut().enumerate() {
        let mut lanes = *sums;
        let factors = window[part * LANES + 1..][..TILE + LANES - 1].array_windows::<LANES>().rev();
        for (term, factors) in terms.iter().zip(factors) {
            lanes = std::array::from_fn(|lane| lanes[lane] + term * factors[lane]);
        }
        *sums = lanes;
    }
}

fn extremes(chances: &[f64]) -> (f64, f64) {
    chances.iter().fold((f64::MAX, 0.0), |(least, most), &chance| {
        (if chance < least { chance } else { least }, greater(most, chance))
    })
}
