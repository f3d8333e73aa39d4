//! Replays transcripts. Each case runs with an empty home, beside copies of `examples/` and of the
//! files in `tests/cases/files/`.
//!
//! ```text
//! ## title        starts a case
//! // text         a comment
//! @faces 9,1,8    the dice for this run of the binary
//! @flags ARGS     more arguments for this run
//! >> statement    a line of standard input; \u{200b} stands for that character
//! .. more         another line of the same statement
//! $ ARGS          a whole run with these arguments and no input
//! @restart        the lines below go to a new run with the same home
//! ! text          an error is reported here, and its message holds the text (any case)
//! ? mean 7/2      checks the odds above, read with --format json; also `sd`, `outcomes` (how many),
//! ? P 18 1/216    and the chance of one outcome, written as JSON. With --exact the fraction must match.
//! anything else   a line of standard output; `...` matches any text, and alone any lines
//! ```
//!
//! A run with `?` lines prints JSON, so it may have neither `!` lines nor any output but `...`.

use std::path::Path;
use std::sync::Mutex;
use std::{fs, thread};

use super::{Finished, Sandbox, odds_check};

pub(crate) struct Case {
    title: String,
    runs: Vec<Run>,
}

#[derive(Default)]
struct Run {
    arguments: Vec<String>,
    input: String,
    output: Vec<String>,
    errors: Vec<String>,
    /// The checks of each `odds` reply.
    odds: Vec<Vec<String>>,
    is_one_shot: bool,
}

/// The cases of a `.cases` file.
pub(crate) fn read(file: &Path) -> Vec<Case> {
    let (name, text) =
        (file.file_name().unwrap().display(), format!("\n{}", fs::read_to_string(file).unwrap()));
    let cases = text.split("\n## ").skip(1).map(|case| case.split_once('\n').unwrap_or((case, "")));
    let cases: Vec<_> =
        cases.map(|(title, transcript)| Case::new(format!("{name}: {title}"), transcript)).collect();
    assert!(!cases.is_empty(), "{name} holds no cases");
    cases
}

/// Replays every case, on all cores, and fails with all that went wrong.
#[track_caller]
pub(crate) fn replay(cases: &[Case]) {
    let due = Mutex::new(cases.iter());
    let work = || {
        let taken = std::iter::from_fn(|| due.lock().unwrap().next());
        Vec::from_iter(taken.filter_map(|case| case.replay().err()))
    };
    let mut faults: Vec<_> = thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    faults.sort();
    assert!(faults.is_empty(), "{} of {} failed\n\n{}", faults.len(), cases.len(), faults.join("\n\n"));
}

impl Case {
    pub(crate) fn new(title: String, transcript: &str) -> Self {
        let (mut runs, mut run) = (Vec::new(), Run::default());
        let mut previous = "";
        for line in transcript.lines().filter(|line| !line.trim().is_empty()) {
            let (mark, rest) = line.split_once(' ').unwrap_or((line, ""));
            let starts_run = match mark {
                "//" => continue,
                "@restart" => true,
                "$" => run.is_one_shot || !run.input.is_empty(),
                "@faces" | "@flags" | ">>" => run.is_one_shot,
                _ => false,
            };
            if starts_run {
                runs.push(std::mem::take(&mut run));
            }
            match mark {
                "@restart" => {}
                "@faces" => run.arguments.push(format!("--faces={rest}")),
                "@flags" | "$" => {
                    run.arguments.extend(split_arguments(rest));
                    run.is_one_shot = mark == "$";
                }
                ">>" | ".." => run.input += &(unescape(rest) + "\n"),
                "!" => run.errors.push(rest.to_lowercase()),
                "?" if previous == "?" => run.odds.last_mut().unwrap().push(rest.to_owned()),
                "?" => run.odds.push(vec![rest.to_owned()]),
                _ => run.output.push(line.to_owned()),
            }
            previous = mark;
        }
        runs.push(run);
        Self { title, runs }
    }

    pub(crate) fn replay(&self) -> Result<(), String> {
        let sandbox = Sandbox::new();
        sandbox.copy("tests/cases/files", "");
        sandbox.copy("examples", "examples");
        self.replay_in(&sandbox)
    }

    pub(crate) fn replay_in(&self, sandbox: &Sandbox) -> Result<(), String> {
        let outcome = self.runs.iter().try_for_each(|run| run.replay(sandbox));
        outcome.map_err(|fault| format!("## {}\n{fault}", self.title))
    }
}

fn split_arguments(text: &str) -> Vec<String> {
    shlex::split(text).unwrap_or_else(|| panic!("a quote is left open in: {text}"))
}

fn unescape(text: &str) -> String {
    let escape = text.split_once("\\u{").and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
    let Some((before, (digits, after))) = escape else { return text.to_owned() };
    let character = char::from_u32(u32::from_str_radix(digits, 16).unwrap()).unwrap();
    format!("{before}{character}{}", unescape(after))
}

impl Run {
    fn replay(&self, sandbox: &Sandbox) -> Result<(), String> {
        if !(self.odds.is_empty() || (self.output.iter().all(|line| line == "...") && self.errors.is_empty()))
        {
            return Err("a run with `?` lines cannot check output or errors; split it by @restart".to_owned());
        }
        let mut arguments = if self.odds.is_empty() { vec![] } else { vec!["--format", "json"] };
        arguments.extend(self.arguments.iter().map(String::as_str));
        let Finished { status, stdout, stderr } = sandbox.pipe(&arguments, &self.input);
        if status != Some(i32::from(!self.errors.is_empty())) {
            return Err(format!("exit status {status:?}\n{stdout:.700}{stderr:.1500}"));
        }
        if !self.odds.is_empty() {
            return odds_check::check(&self.odds, &stdout, arguments.contains(&"--exact"));
        }
        let reports = format!("\n{stderr}").to_lowercase();
        let reports: Vec<_> = reports.split("\nerror[").skip(1).map(|rest| format!("error[{rest}")).collect();
        if reports.len() != self.errors.len()
            || self.errors.iter().zip(&reports).any(|(wanted, report)| !report.contains(wanted))
        {
            return Err(format!("expected errors {:?}, got:\n{stderr:.3000}", self.errors));
        }
        let lines: Vec<_> = stdout.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
        if !lines_match(&self.output, &lines) {
            return Err(format!("expected:\n{}\ngot:\n{stdout:.3000}", self.output.join("\n")));
        }
        Ok(())
    }
}

fn lines_match(patterns: &[String], lines: &[&str]) -> bool {
    match (patterns, lines) {
        ([first, rest @ ..], _) if first == "..." => {
            (0..=lines.len()).any(|n| lines_match(rest, &lines[n..]))
        }
        ([pattern, rest @ ..], [line, after @ ..]) => line_matches(pattern, line) && lines_match(rest, after),
        _ => patterns.is_empty() && lines.is_empty(),
    }
}

fn line_matches(pattern: &str, line: &str) -> bool {
    let Some((start, rest)) = pattern.split_once("...") else { return pattern == line };
    line.strip_prefix(start)
        .is_some_and(|line| (0..=line.len()).filter_map(|n| line.get(n..)).any(|end| line_matches(rest, end)))
}
