//! Times the odds beside Icepool and Eurydice, and checks that all three agree.
//!
//! - `cargo bench --bench peers` installs the peers under `target/` and prints the whole table.
//! - `cargo bench --bench peers -- --alone` times only rollsh, also at ten times each size.
//! - Any other argument picks the workloads whose names hold it.

mod peers;
mod workloads;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use std::{env, fs};

use cpu_time::ProcessTime;
use rollsh::{Reply, Session};

use peers::Peers;
use workloads::Workload;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Makes this program time one statement, so that the peak memory is that statement's alone.
const TIME_ONE: &str = "--time-one";
/// The three cut explosions off at different depths, all far below this.
const DISAGREEMENT: f64 = 1e-10;

/// What every timer prints: the seconds and perhaps its peak MiB, then a value and a chance a line.
struct Timing {
    seconds: f64,
    mebibytes: Option<f64>,
    chances: BTreeMap<i64, f64>,
}

impl Timing {
    fn of(command: &mut Command) -> Result<Self> {
        let output = output_of(command)?;
        let mut lines = output.lines();
        let mut heading = lines.next().unwrap_or_default().split_whitespace();
        let seconds = heading.next().ok_or("the timer printed nothing")?.parse()?;
        let chances = lines.map(|line| {
            let (value, chance) = line.split_once(' ').ok_or("a line is not a value and a chance")?;
            Ok((value.parse()?, chance.parse()?))
        });
        Ok(Self {
            seconds,
            mebibytes: heading.next().map(str::parse).transpose()?,
            chances: chances.collect::<Result<_>>()?,
        })
    }

    fn ours(statement: &str, exact: &str) -> Result<Self> {
        Self::of(
            Command::new(env::current_exe()?)
                .args([TIME_ONE, statement, exact])
                .current_dir(home().join("programs")),
        )
    }

    fn agrees_with(&self, other: &Self) -> bool {
        let chance = |timing: &Self, value| timing.chances.get(value).copied().unwrap_or(0.0);
        let mut values = self.chances.keys().chain(other.chances.keys());
        values.all(|value| (chance(self, value) - chance(other, value)).abs() < DISAGREEMENT)
    }
}

fn home() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peers")
}

fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(|error| format!("cannot start {command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// The least processor time of three runs, each in a new session, from the text to the finished odds.
fn time_one(statement: &str, exact: &str) -> Result<()> {
    let (mut best, mut last) = (f64::INFINITY, None);
    for _ in 0..3 {
        drop(last.take());
        let mut session = Session::in_memory();
        session.set("exact", exact)?;
        session.set("timeout", "0")?;
        let started = ProcessTime::now();
        last = session.run(statement).pop();
        best = best.min(started.elapsed().as_secs_f64());
    }
    let Some(Reply::Odds(odds)) = last else { return Err(format!("no odds, but {last:?}").into()) };
    println!("{best} {}", peak_mebibytes().map(|peak| peak.to_string()).unwrap_or_default());
    odds.outcomes().iter().for_each(|outcome| println!("{} {:e}", outcome.value(), outcome.chance()));
    Ok(())
}

/// Known only on Linux.
fn peak_mebibytes() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.split_whitespace().next()?.parse::<f64>().ok()? / 1024.0)
}

fn milliseconds(timing: &Timing) -> String {
    let milliseconds = timing.seconds * 1e3;
    format!("{milliseconds:.*}", (2.0 - libm::log10(milliseconds).floor()).max(0.0) as usize)
}

fn memory(timings: &[&Timing]) -> String {
    let peak = timings.iter().filter_map(|timing| timing.mebibytes).reduce(f64::max);
    peak.map_or_else(|| "unknown".to_owned(), |peak| format!("{peak:.0}"))
}

fn alone(workloads: &[Workload]) -> Result<()> {
    println!(
        "| Workload | Floats, ms | Exact, ms | Tenfold, floats, ms | Its peak, MiB |\n|---|--:|--:|--:|--:|"
    );
    for Workload { name, statement, tenfold, .. } in workloads {
        let timings =
            [Timing::ours(statement, "off")?, Timing::ours(statement, "on")?, Timing::ours(tenfold, "off")?];
        println!(
            "| {name} | {} | {} |",
            timings.each_ref().map(milliseconds).join(" | "),
            memory(&[&timings[2]])
        );
    }
    Ok(())
}

fn beside_peers(workloads: &[Workload]) -> Result<()> {
    let peers = Peers::install()?;
    println!("{}\n", peers.versions()?);
    println!(
        "| Workload | Icepool, ms | Eurydice, ms | Floats, ms | Exact, ms | Floats, ratio | Exact, ratio | Peak, MiB |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    let mut logarithms = [0.0; 2];
    for workload @ Workload { name, statement, .. } in workloads {
        let timings = [
            peers.icepool(workload)?,
            peers.eurydice(workload)?,
            Timing::ours(statement, "off")?,
            Timing::ours(statement, "on")?,
        ];
        let [icepool, eurydice, floats, exact] = &timings;
        for (other, timing) in [("Icepool", icepool), ("Eurydice", eurydice), ("the floats", floats)] {
            if !exact.agrees_with(timing) {
                return Err(format!("{name}: the exact odds disagree with {other}").into());
            }
        }
        let ratios = [floats, exact].map(|ours| icepool.seconds.min(eurydice.seconds) / ours.seconds);
        logarithms.iter_mut().zip(ratios).for_each(|(sum, ratio)| *sum += libm::log(ratio));
        let times = timings.each_ref().map(milliseconds).join(" | ");
        println!(
            "| {name} | {times} | {:.0}× | {:.1}× | {} |",
            ratios[0],
            ratios[1],
            memory(&[floats, exact])
        );
    }
    let [floats, exact] = logarithms.map(|sum| libm::exp(sum / workloads.len() as f64));
    println!("| Geometric mean | | | | | {floats:.0}× | {exact:.1}× | |");
    Ok(())
}

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
    if let [flag, statement, exact] = &arguments[..]
        && flag == TIME_ONE
    {
        return time_one(statement, exact);
    }
    // `cargo test --all-targets` runs benchmarks too, without this flag.
    if !has("--bench") {
        return Ok(());
    }
    let picks: Vec<_> = arguments.iter().filter(|argument| !argument.starts_with('-')).collect();
    let mut workloads = workloads::all();
    workloads.retain(|workload| picks.is_empty() || picks.iter().any(|pick| workload.name.contains(*pick)));
    if workloads.is_empty() {
        return Err("no workload has such a name".into());
    }
    if has("--alone") { alone(&workloads) } else { beside_peers(&workloads) }
}
