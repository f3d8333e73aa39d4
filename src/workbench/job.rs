//! Odds that are computed on another thread, and followed from the drawing one.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::time::{Duration, Instant};

use super::cache::Cache;
use super::profile::Profile;
use crate::budget::Cancel;
use crate::distribution::{Odds, Progress};
use crate::error::{Code, Error, Result};
use crate::session::Session;
use crate::syntax::dice_language;

/// Outcomes.
const QUICKLY_STORED: usize = 10_000;
const STACK_BYTES: usize = 8 << 20;

/// One program's odds as they stand.
#[derive(Default)]
pub(super) struct Calculation {
    pub(super) state: State,
    /// The last finished odds, which stay through errors and later runs.
    finished: Option<Profile>,
}

#[derive(Default)]
pub(super) enum State {
    /// There is no statement yet.
    #[default]
    Blank,
    Running(Box<Job>),
    Computed(Duration),
    Recalled,
    Failed(Error),
}

/// Dropping it cancels the work.
pub(super) struct Job {
    cancel: Cancel,
    news: Receiver<News>,
    pub(super) started: Instant,
    pub(super) settled: f64,
    found: Option<Profile>,
}

enum News {
    Progress(f64, Option<Profile>),
    Computed(Profile, Duration),
    Recalled(Profile),
    Failed(Error),
}

impl Drop for Job {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

impl Calculation {
    /// Abandons any run for one on `text`.
    pub(super) fn start(&mut self, session: &mut Session, text: &str, cache: Option<&Cache>) {
        if text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#')) {
            *self = Self::default();
            return;
        }
        let (sender, news) = mpsc::channel();
        let cancel = Cancel::new();
        let (sandbox, text, cache) = (session.sandbox(), without_odds_verb(text), cache.cloned());
        let worker = Worker { sandbox, text, cache, cancel: cancel.clone(), sender };
        // A thread that cannot start, like one that panics, shows as a closed channel.
        let _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| worker.run());
        self.state = State::Running(Box::new(Job {
            cancel,
            news,
            started: Instant::now(),
            settled: 0.0,
            found: None,
        }));
    }

    /// Takes in what the worker has sent.
    pub(super) fn catch_up(&mut self) {
        while let State::Running(job) = &mut self.state {
            match job.news.try_recv() {
                Ok(News::Progress(settled, found)) => {
                    job.settled = settled;
                    job.found = found.or(job.found.take());
                }
                Ok(News::Computed(profile, time)) => {
                    *self = Self { state: State::Computed(time), finished: Some(profile) };
                }
                Ok(News::Recalled(profile)) => {
                    *self = Self { state: State::Recalled, finished: Some(profile) }
                }
                Ok(News::Failed(error)) => self.state = State::Failed(error),
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => {
                    self.state = State::Failed(Error::new(Code::Internal, "the calculation broke off"));
                }
            }
        }
    }

    pub(super) fn job(&self) -> Option<&Job> {
        if let State::Running(job) = &self.state { Some(job) } else { None }
    }

    pub(super) fn error(&self) -> Option<&Error> {
        if let State::Failed(error) = &self.state { Some(error) } else { None }
    }

    /// Asks the run to end with what it has found. False if there is none.
    pub(super) fn stop(&self) -> bool {
        self.job().inspect(|job| job.cancel.cancel()).is_some()
    }

    /// The outcomes that the current run has found so far.
    pub(super) fn partial(&self) -> Option<&Profile> {
        self.job()?.found.as_ref()
    }

    /// What there is to show, which may belong to an earlier text.
    pub(super) fn shown(&self) -> Option<&Profile> {
        self.partial().or(self.finished.as_ref())
    }

    /// The finished odds of the text as it is now.
    pub(super) fn current(&self) -> Option<&Profile> {
        self.finished.as_ref().filter(|_| matches!(self.state, State::Computed(_) | State::Recalled))
    }
}

/// A last line `odds X`, typed from habit, as `roll X`: that reads X alike, and moves no error's place.
fn without_odds_verb(text: &str) -> String {
    let last = text.trim_end().rsplit('\n').next().unwrap_or_default().trim_start();
    let start = text.trim_end().len() - last.len();
    match last.split_at_checked("odds ".len()) {
        Some((verb, _)) if verb.eq_ignore_ascii_case("odds ") && !dice_language::is_program(text) => {
            format!("{}roll {}", &text[..start], &text[start + verb.len()..])
        }
        _ => text.to_owned(),
    }
}

struct Worker {
    sandbox: Session,
    text: String,
    cache: Option<Cache>,
    cancel: Cancel,
    sender: Sender<News>,
}

impl Worker {
    fn run(mut self) {
        if let Err(error) = self.answer() {
            self.send(News::Failed(error));
        }
    }

    /// Nobody is listening if the text has changed since.
    fn send(&self, news: News) {
        let _ = self.sender.send(news);
    }

    fn answer(&mut self) -> Result<()> {
        let fingerprint = self.sandbox.fingerprint(&self.text)?;
        if let Some(odds) = self.cache.as_ref().and_then(|cache| cache.get(&fingerprint)) {
            self.send(News::Recalled(Profile::new(odds.into())));
            return Ok(());
        }
        let started = Instant::now();
        let odds = Arc::new(self.calculate()?);
        let mut news = Some(News::Computed(Profile::new(odds.clone()), started.elapsed()));
        // What is on the screen is in the cache too, unless storing it would keep the user waiting.
        news.take_if(|_| odds.outcomes.len() > QUICKLY_STORED).into_iter().for_each(|news| self.send(news));
        self.cache.iter().for_each(|cache| cache.put(&fingerprint, &odds));
        news.into_iter().for_each(|news| self.send(news));
        self.cache.iter().for_each(Cache::trim);
        Ok(())
    }

    fn calculate(&mut self) -> Result<Odds> {
        self.sandbox.odds_of(&self.text, &self.cancel, &mut |progress: Progress<'_>| {
            let found = progress.found.filter(|odds| !odds.outcomes.is_empty());
            let found = found.map(|odds| Profile::new(odds.clone().into()));
            let _ = self.sender.send(News::Progress(progress.settled, found));
        })
    }
}
