//! Work spread over threads, with results in a fixed order.

mod in_order;

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

pub use in_order::map_in_order;

/// Parsers of nested formats recurse, as deep as the nesting limit lets them.
const STACK_BYTES: usize = 16 << 20;

const LONGEST_RUN: usize = 128;
const FEWEST_RUNS: usize = 256;

/// Cuts files into runs to deal to threads, since neighbours are read faster by one core. The runs
/// follow from the number of files alone, so no result depends on the number of threads.
pub fn runs<T>(files: &[T]) -> Vec<&[T]> {
    files.chunks((files.len() / FEWEST_RUNS).clamp(1, LONGEST_RUN)).collect()
}

/// One thread for each core. In a browser it is none, and the work is done on the caller's thread.
pub fn cores() -> usize {
    thread::available_parallelism().map_or(0, NonZero::get)
}

/// Runs `job` for each of `0..count` on up to `threads` threads, each with its own `state`.
///
/// The first failure stops further jobs. The error of the lowest failed job is returned, so the
/// outcome does not depend on the number of threads.
pub fn map<S, T: Send, E: Send>(
    threads: usize,
    count: usize,
    state: impl Fn() -> S + Sync,
    job: impl Fn(&mut S, usize) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    let next = AtomicUsize::new(0);
    let work = || {
        let mut state = state();
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            if index >= count {
                return done;
            }
            let result = job(&mut state, index);
            if result.is_err() {
                next.store(count, Ordering::Relaxed);
            }
            done.push((index, result));
        }
    };
    let mut results = thread::scope(|scope| {
        let spawn =
            |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok();
        let workers: Vec<_> = (0..threads.min(count)).map_while(spawn).collect();
        if workers.is_empty() {
            return work();
        }
        workers
            .into_iter()
            .flat_map(|worker| {
                worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .collect()
    });
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
