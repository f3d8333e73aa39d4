//! Timing odds in a process of their own, ours and the peers' alike.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use cpu_time::ProcessTime;
use rollsh::{Reply, Session};

use crate::process::{Result, output_of};

/// Makes this program time one statement, so that the peak memory is that statement's alone.
const TIME_ONE: &str = "--time-one";
/// The tools cut explosions off at different depths, all far below this.
const DISAGREEMENT: f64 = 1e-10;
/// A peer is run up to three times, unless its runs have taken this many seconds.
const PATIENCE: f64 = 2.0;

/// What every timer prints: the seconds and perhaps its peak MiB, then a line for each outcome.
/// That has a value, a chance and, where there are several outputs, the number of its output.
pub(crate) struct Timing {
    pub(crate) seconds: f64,
    mebibytes: Option<f64>,
    pub(crate) chances: BTreeMap<(usize, String), f64>,
}

impl Timing {
    fn of(command: &mut Command) -> Result<Self> {
        let output = output_of(command)?;
        let mut lines = output.lines();
        let mut heading = lines.next().unwrap_or_default().split_whitespace();
        let seconds = heading.next().ok_or("the timer printed nothing")?.parse()?;
        let chances = lines.map(|line| match Vec::from_iter(line.split(' '))[..] {
            [value, chance] => Ok(((0, value.to_owned()), chance.parse()?)),
            [value, chance, output] => Ok(((output.parse()?, value.to_owned()), chance.parse()?)),
            _ => Err("a line is not a value and a chance".into()),
        });
        Ok(Self {
            seconds,
            mebibytes: heading.next().map(str::parse).transpose()?,
            chances: chances.collect::<Result<_>>()?,
        })
    }

    pub(crate) fn ours(statement: &str, exact: &str) -> Result<Self> {
        Self::of(
            Command::new(env::current_exe()?)
                .args([TIME_ONE, statement, exact])
                .current_dir(home().join("programs")),
        )
    }

    pub(crate) fn agrees_with(&self, other: &Self) -> bool {
        let chance = |timing: &Self, value| timing.chances.get(value).copied().unwrap_or(0.0);
        let mut values = self.chances.keys().chain(other.chances.keys());
        values.all(|value| (chance(self, value) - chance(other, value)).abs() < DISAGREEMENT)
    }
}

/// Prints rows that compare our times with a peer's, and then the geometric mean and the worst of the ratios.
pub(crate) struct Comparison {
    peers: usize,
    ratios: Vec<[f64; 2]>,
}

impl Comparison {
    pub(crate) fn start(subject: &str, peers: &[&str]) -> Self {
        let times: String = peers.iter().map(|peer| format!(" {peer}, ms |")).collect();
        println!("| {subject} |{times} Floats, ms | Exact, ms | Floats, ratio | Exact, ratio | Peak, MiB |");
        println!("|---|{}", "--:|".repeat(peers.len() + 5));
        Self { peers: peers.len(), ratios: Vec::new() }
    }

    pub(crate) fn add(&mut self, name: &str, statement: &str, peers: &[Timing]) -> Result<()> {
        let (floats, exact) = (Timing::ours(statement, "off")?, Timing::ours(statement, "on")?);
        if !peers.iter().chain([&floats]).all(|other| exact.agrees_with(other)) {
            return Err(format!("{name}: the exact odds disagree with a peer or with the floats").into());
        }
        let fastest = peers.iter().map(|peer| peer.seconds).fold(f64::INFINITY, f64::min);
        let ratios = [&floats, &exact].map(|ours| fastest / ours.seconds);
        let times: Vec<_> = peers.iter().chain([&floats, &exact]).map(milliseconds).collect();
        println!(
            "| {name} | {} | {:.1}× | {:.1}× | {} |",
            times.join(" | "),
            ratios[0],
            ratios[1],
            memory(&[&floats, &exact])
        );
        self.ratios.push(ratios);
        Ok(())
    }

    pub(crate) fn finish(self) {
        let mean = |mode: usize| geometric_mean(self.ratios.iter().map(|ratios| ratios[mode]));
        let worst = |mode: usize| self.ratios.iter().map(|ratios| ratios[mode]).fold(f64::INFINITY, f64::min);
        let blanks = " |".repeat(self.peers + 2);
        println!("| **Geometric mean** |{blanks} {:.1}× | {:.1}× | |", mean(0), mean(1));
        println!("| **Worst** |{blanks} {:.1}× | {:.1}× | |\n", worst(0), worst(1));
    }
}

pub(crate) fn geometric_mean(ratios: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = ratios.len() as f64;
    libm::exp(ratios.map(libm::log).sum::<f64>() / count)
}

pub(crate) fn home() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peers")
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
    let outputs = match last {
        Some(Reply::Odds(odds)) => vec![odds],
        Some(Reply::Outputs(outputs)) => outputs,
        other => return Err(format!("no odds, but {other:?}").into()),
    };
    println!("{best} {}", peak_mebibytes().map(|peak| peak.to_string()).unwrap_or_default());
    for (output, odds) in outputs.iter().enumerate() {
        odds.outcomes().iter().for_each(|one| println!("{} {:e} {output}", one.value(), one.chance()));
    }
    Ok(())
}

/// Known only on Linux.
fn peak_mebibytes() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.split_whitespace().next()?.parse::<f64>().ok()? / 1024.0)
}

pub(crate) fn milliseconds(timing: &Timing) -> String {
    let milliseconds = timing.seconds * 1e3;
    format!("{milliseconds:.*}", (2.0 - libm::log10(milliseconds).floor()).max(0.0) as usize)
}

pub(crate) fn memory(timings: &[&Timing]) -> String {
    let peak = timings.iter().filter_map(|timing| timing.mebibytes).reduce(f64::max);
    peak.map_or_else(|| "unknown".to_owned(), |peak| format!("{peak:.0}"))
}

pub(crate) fn best_of_runs(command: &mut Command) -> Result<Timing> {
    let mut best = Timing::of(command)?;
    for runs in 1..3 {
        if best.seconds * f64::from(runs) < PATIENCE {
            best.seconds = best.seconds.min(Timing::of(command)?.seconds);
        }
    }
    Ok(best)
}

/// The words that pick what to time. `None` if this process has nothing more to do.
pub(crate) fn picks() -> Result<Option<Vec<String>>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    if let [flag, statement, exact] = &arguments[..]
        && flag == TIME_ONE
    {
        return time_one(statement, exact).map(|()| None);
    }
    // `cargo test --all-targets` runs benchmarks too, without this flag.
    let is_benchmark = arguments.iter().any(|argument| argument == "--bench");
    Ok(is_benchmark.then(|| arguments.into_iter().filter(|argument| !argument.starts_with('-')).collect()))
}
