//! Times tyche and caith. It is built as a crate of its own, outside the product's dependencies.
//!
//! Given a roll in each one's spelling, it prints a rate and a mean for tyche, for caith, and for
//! tyche parsed once.

mod rate;

use std::hint::black_box;

use rate::rate_and_mean;
use tyche::Expr;
use tyche::dice::roller::FastRand;

fn main() {
    let spellings: Vec<String> = std::env::args().skip(1).collect();
    let mut dice = FastRand::default();
    let mut total = |roll: &Expr| i64::from(roll.eval(&mut dice).unwrap().calc().unwrap());
    let parsed: Expr = spellings[0].parse().unwrap();
    let figures = [
        rate_and_mean(|| total(&black_box(&spellings[0]).parse().unwrap())),
        rate_and_mean(|| {
            let result = caith::Roller::new(black_box(&spellings[1])).unwrap().roll().unwrap();
            result.as_single().unwrap().get_total()
        }),
        rate_and_mean(|| total(black_box(&parsed))),
    ];
    for (rate, mean) in figures {
        println!("{rate} {mean}");
    }
}
