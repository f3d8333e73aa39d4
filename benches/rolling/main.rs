//! Rolling and simulating beside tyche and caith: `cargo bench --bench rolling`.
//!
//! The figures for one thread need `taskset`, which Linux has.

#[path = "../peers/process.rs"]
mod process;
mod rate;

use std::env;
use std::hint::black_box;
use std::process::Command;
use std::time::Instant;

use process::{Result, build, output_of};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rate::rate_and_mean;
use rollsh::{Reply, Session};

const PEERS: &str = "[dependencies]\ntyche = \"=0.3.1\"\ncaith = \"=4.2.4\"\n\
                     [profile.release]\nlto = true\ncodegen-units = 1\n";

/// Our spelling, tyche's, caith's, and how many trials take about half a second.
const WORKLOADS: [(&str, &str, &str, u64); 4] = [
    ("1d20+5", "1d20+5", "1d20+5", 100_000_000),
    ("4d6kh3", "4d6kh3", "4d6K3", 30_000_000),
    ("10d6!", "10d6x", "10d6ie6", 12_000_000),
    ("100d6", "100d6", "100d6", 5_000_000),
];

fn main() -> Result<()> {
    if let [_, flag, statement] = &env::args().collect::<Vec<_>>()[..]
        && flag == "--time"
    {
        println!("{}", seconds(statement));
        return Ok(());
    }
    let peers = build("rolling/peer_timer.rs", PEERS)?;
    println!(
        "| Roll | tyche | caith | `roll_total` | Ratio | `roll` | tyche parsed once | `simulate`, one thread | Ratio | All cores |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
    for (ours, tyche, caith, trials) in WORKLOADS {
        let theirs = numbers(Command::new(&peers).args([tyche, caith]))?;
        let [tyche, tyche_mean, caith, caith_mean, parsed_once, _] = theirs[..] else {
            return Err("no figures".into());
        };
        let (total, mean) =
            rate_and_mean(|| rollsh::roll_total(black_box(ours)).map_or(0, |total| whole(&total)));
        let (working, _) =
            rate_and_mean(|| rollsh::roll(black_box(ours)).map_or(0, |roll| whole(roll.value())));
        if [tyche_mean, caith_mean].iter().any(|theirs| (theirs / mean - 1.0).abs() > 0.01) {
            return Err(format!("{ours}: the means differ: {mean}, {tyche_mean}, {caith_mean}").into());
        }
        let simulate = format!("simulate {trials} {ours}");
        let [one, all] = least_seconds([(&simulate, Cores::One), (&simulate, Cores::All)])?
            .map(|seconds| trials as f64 / seconds);
        let [a, b, c, d, e, f] =
            [tyche, caith, total, working, parsed_once, one].map(|rate| format!("{:.2}M", rate / 1e6));
        let (parsing, simulating) = (total / tyche.max(caith), one / parsed_once);
        println!(
            "| `{ours}` | {a} | {b} | {c} | {parsing:.1}× | {d} | {e} | {f} | {simulating:.1}× | {:.2}× |",
            all / one
        );
    }
    // tyche cannot count successes, so it only adds the same dice.
    let [tyche, _, caith, ..] = numbers(Command::new(&peers).args(["10d10", "10d10 t8"]))?[..] else {
        return Err("no figures".into());
    };
    let (count, _) =
        rate_and_mean(|| rollsh::roll_total(black_box("10d10cs>=8")).map_or(0, |total| whole(&total)));
    println!("\n| Other figure | Value |\n|---|--:|");
    println!("| `roll_total` of `10d10cs>=8`, beside tyche's `10d10` | {:.1}× |", count / tyche);
    println!("| The same, beside caith's count | {:.1}× |", count / caith);
    let mut generator = Xoshiro256PlusPlus::seed_from_u64(1);
    let (bare, _) = rate_and_mean(|| (0..100).map(|_| i64::from(generator.random_range(1..=6_u32))).sum());
    println!("| A bare loop that rolls `100d6` on the same generator | {:.2}M |", bare / 1e6);
    let (large, small) = ("sum 1000000d6kh500000", "sum 100000d6kh50000");
    let [slow, quick] = least_seconds([(large, Cores::All), (small, Cores::All)])?;
    println!("| The time of `{large}` over that of `{small}` | {:.1}× |", slow / quick);
    Ok(())
}

fn whole(value: &rollsh::Value) -> i64 {
    value.to_number().map_or(0, rollsh::Number::numerator)
}

#[derive(Clone, Copy)]
enum Cores {
    One,
    All,
}

/// The best time of each of two statements. They take turns, so that a busy moment slows both, and each
/// run has a new process, so that neither finds its memory already mapped.
fn least_seconds(pair: [(&str, Cores); 2]) -> Result<[f64; 2]> {
    let this = env::current_exe()?;
    let mut least = [f64::INFINITY; 2];
    for _ in 0..15 {
        for (least, (statement, cores)) in least.iter_mut().zip(pair) {
            let mut command = match cores {
                Cores::One => {
                    let mut pinned = Command::new("taskset");
                    pinned.args(["-c", "0"]).arg(&this);
                    pinned
                }
                Cores::All => Command::new(&this),
            };
            *least = least.min(*numbers(command.args(["--time", statement]))?.first().ok_or("no figure")?);
        }
    }
    Ok(least)
}

fn seconds(statement: &str) -> f64 {
    let mut session = Session::in_memory();
    session.run("set rng xoshiro");
    let start = Instant::now();
    let replies = session.run(statement);
    let elapsed = start.elapsed().as_secs_f64();
    assert!(matches!(replies[..], [Reply::Odds(_) | Reply::Result(_)]), "{}", replies[0]);
    elapsed
}

fn numbers(command: &mut Command) -> Result<Vec<f64>> {
    output_of(command)?.split_whitespace().map(|word| Ok(word.parse()?)).collect()
}
