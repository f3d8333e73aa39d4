//! Finds out beforehand that arithmetic on independent rolls has too many outcomes.
//!
//! Products, fractions and numbers far apart seldom give the same result twice, so their outcomes multiply. How far
//! depends on the very numbers, so some results are worked out at random and counted by a [`Census`].

use std::hash::BuildHasher;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rustc_hash::FxBuildHasher;

use super::Census;
use crate::error::Result;
use crate::limits;
use crate::odds::meter::{Meter, too_many_outcomes};
use crate::value::{BinaryOp, Value};

/// With so many samples, a count near the limit on outcomes is uncertain by about 3%. The margin is far wider.
const SAMPLES: usize = 1 << 17;
const MARGIN: f64 = 1.25;
/// Most formulas show after so many that they are nowhere near the limit.
const FIRST_SAMPLES: usize = 1 << 13;
/// An operator is sampled for every so many pairs of the work at hand, so that sampling is a small part of it.
const PAIRS_PER_OPERATOR: usize = 16 * SAMPLES;

/// How many operators of a formula are worth sampling, if the next has to try so many pairs.
pub(in crate::odds) fn operators_to_sample(pairs: usize) -> usize {
    (pairs / PAIRS_PER_OPERATOR).min(16)
}

/// Refuses a formula that has too many outcomes after any of its `operators`. `operand` gives a value of the operand
/// of some number, where a share from 0 up to 1 says which.
pub(in crate::odds) fn check_formula(
    operators: &[BinaryOp],
    operand: &dyn Fn(usize, f64) -> Result<Value>,
    meter: &mut Meter<'_>,
) -> Result<()> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut censuses = vec![Census::default(); operators.len()];
    for sample in 1..=SAMPLES {
        if sample == FIRST_SAMPLES && censuses.iter().all(|census| census.states() < limits::OUTCOMES / 8) {
            break;
        }
        let mut result = operand(0, random.random());
        for ((number, operator), census) in (1..).zip(operators).zip(&mut censuses) {
            result = result.and_then(|left| operator.apply(&left, &operand(number, random.random())?));
            let Ok(value) = &result else { break };
            meter.spend(4 + value.text_bytes() as u64 / 32)?;
            census.start_walk();
            census.visit(FxBuildHasher.hash_one(value));
        }
    }
    let is_too_many = |census: &Census| census.states() as f64 > MARGIN * limits::OUTCOMES as f64;
    if censuses.iter().any(is_too_many) { Err(too_many_outcomes()) } else { Ok(()) }
}
