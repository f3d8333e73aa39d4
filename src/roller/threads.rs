//! Sharing work among the cores.

use std::thread;

use crate::distribution::Progress;

const STACK_BYTES: usize = 8 << 20;

/// Runs `work` on this thread and on others, `threads` in all, and gives what each run gave.
///
/// Each run gets a value of its own from `start`, and only this thread's reports its progress. Other threads
/// may fail to start, so `work` should take jobs until none is left.
pub(crate) fn on_threads<S: Send, T: Send>(
    threads: usize,
    start: impl Fn() -> S,
    report: &mut dyn FnMut(Progress<'_>),
    work: impl Fn(S, &mut dyn FnMut(Progress<'_>)) -> T + Sync,
) -> Vec<T> {
    thread::scope(|scope| {
        let spawn = |_| {
            let (own, thread) = (start(), thread::Builder::new().stack_size(STACK_BYTES));
            thread.spawn_scoped(scope, || work(own, &mut |_| {})).ok()
        };
        let others: Vec<_> = (1..threads).filter_map(spawn).collect();
        let own = work(start(), report);
        let joined =
            others.into_iter().map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        joined.chain([own]).collect()
    })
}
