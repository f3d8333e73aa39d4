//! Odds that are computed on another thread, and followed from the drawing one.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::time::{Duration, Instant};

use super::answer::Answer;
use super::cache::{Cache, outcome_count};
use crate::budget::Cancel;
use crate::distribution::Progress;
use crate::error::{Code, Error, Result};
use crate::reply::Reply;
use crate::session::Session;

/// Odds with up to this many outcomes are cached before they are shown, and larger ones after.
const MOST_STORED_FIRST: usize = 10_000;
const STACK_BYTES: usize = 8 << 20;

/// One program's odds as they stand.
#[derive(Default)]
pub(super) struct Calculation {
    pub(super) state: State,
    /// The last finished odds, which stay through errors and later runs.
    finished: Option<Arc<Answer>>,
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
    updates: Receiver<Update>,
    pub(super) started: Instant,
    pub(super) settled: f64,
    found: Option<Arc<Answer>>,
}

enum Update {
    Progress(f64, Option<Arc<Answer>>),
    Computed(Arc<Answer>, Duration),
    Recalled(Arc<Answer>),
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
        let (sender, updates) = mpsc::channel();
        let (sandbox, text, cache) = (session.sandbox(), text.to_owned(), cache.cloned());
        let cancel = sandbox.cancel_handle();
        let worker = Worker { sandbox, text, cache, sender };
        // A thread that cannot start, like one that panics, shows as a closed channel.
        let _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| worker.run());
        self.state = State::Running(Box::new(Job {
            cancel,
            updates,
            started: Instant::now(),
            settled: 0.0,
            found: None,
        }));
    }

    /// Takes in what the worker has sent.
    pub(super) fn catch_up(&mut self) {
        while let State::Running(job) = &mut self.state {
            match job.updates.try_recv() {
                Ok(Update::Progress(settled, found)) => {
                    job.settled = settled;
                    job.found = found.or(job.found.take());
                }
                Ok(Update::Computed(answer, time)) => {
                    *self = Self { state: State::Computed(time), finished: Some(answer) };
                }
                Ok(Update::Recalled(answer)) => {
                    *self = Self { state: State::Recalled, finished: Some(answer) }
                }
                Ok(Update::Failed(error)) => self.state = State::Failed(error),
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
    pub(super) fn partial(&self) -> Option<&Arc<Answer>> {
        self.job()?.found.as_ref()
    }

    /// What there is to show, which may belong to an earlier text.
    pub(super) fn shown(&self) -> Option<&Arc<Answer>> {
        self.partial().or(self.finished.as_ref())
    }

    /// The finished odds of the text as it is now.
    pub(super) fn current(&self) -> Option<&Arc<Answer>> {
        self.finished.as_ref().filter(|_| matches!(self.state, State::Computed(_) | State::Recalled))
    }
}

struct Worker {
    sandbox: Session,
    text: String,
    cache: Option<Cache>,
    sender: Sender<Update>,
}

impl Worker {
    fn run(mut self) {
        if let Err(error) = self.answer() {
            self.send(Update::Failed(error));
        }
    }

    /// Nobody is listening if the text has changed since.
    fn send(&self, update: Update) {
        let _ = self.sender.send(update);
    }

    fn answer(&mut self) -> Result<()> {
        let fingerprint = self.sandbox.fingerprint(&self.text)?;
        let cached = self.cache.take().zip(fingerprint);
        if let Some(reply) = cached.as_ref().and_then(|(cache, fingerprint)| cache.get(fingerprint)) {
            self.send(Update::Recalled(Answer::new(reply).into()));
            return Ok(());
        }
        let started = Instant::now();
        let answer = Arc::new(Answer::new(self.calculate()?));
        let update = Update::Computed(answer.clone(), started.elapsed());
        let Some((cache, fingerprint)) = cached else {
            self.send(update);
            return Ok(());
        };
        // What is on the screen is in the cache too, unless storing it would keep the user waiting.
        if outcome_count(&answer.reply) > MOST_STORED_FIRST {
            self.send(update);
            cache.put(&fingerprint, &answer.reply);
        } else {
            cache.put(&fingerprint, &answer.reply);
            self.send(update);
        }
        cache.trim();
        Ok(())
    }

    fn calculate(&mut self) -> Result<Reply> {
        self.sandbox.answer_whole(&self.text, &mut |progress: Progress<'_>| {
            let found = progress.found.filter(|odds| !odds.outcomes.is_empty());
            let found = found.map(|odds| Answer::new(Reply::Odds(odds.clone())).into());
            let _ = self.sender.send(Update::Progress(progress.settled, found));
        })
    }
}
