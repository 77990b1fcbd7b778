//! Jobs on several threads whose items are handed on in one order, with few of them in memory.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;

/// A job that has this many items waits for its turn.
const MOST_ITEMS: usize = 4096;

/// So does one that has finished, if the items of this many others are waiting.
const MOST_FINISHED: usize = 8;

/// As [`map`](super::map), for jobs that also yield items. `each` gets all those of the first job, then
/// those of the second, and so on. A job may wait while it yields, so it must have no lock then.
pub fn map_in_order<S, I: Send, T: Send, E: Send>(
    threads: usize,
    count: usize,
    state: impl Fn() -> S + Sync,
    job: impl Fn(&mut S, usize, &mut dyn FnMut(I)) -> Result<T, E> + Sync,
    each: &mut (dyn FnMut(I) + Send),
) -> Result<Vec<T>, E> {
    let queue = Mutex::new(Queue { turn: 0, finished: BTreeMap::new(), each });
    let (queue, turn_changed) = (&queue, &Condvar::new());
    super::map(threads, count, state, |state, index| {
        let mut items = JobItems { index, items: Vec::new(), queue, turn_changed };
        job(state, index, &mut |item| {
            items.items.push(item);
            if items.items.len() >= MOST_ITEMS {
                items.hand_on(false);
            }
        })
    })
}

struct Queue<'a, I> {
    /// The job whose items come next.
    turn: usize,
    /// The last items of later jobs.
    finished: BTreeMap<usize, Vec<I>>,
    each: &'a mut (dyn FnMut(I) + Send),
}

struct JobItems<'q, 'a, I> {
    index: usize,
    items: Vec<I>,
    queue: &'q Mutex<Queue<'a, I>>,
    turn_changed: &'q Condvar,
}

impl<I> JobItems<'_, '_, I> {
    fn hand_on(&mut self, has_finished: bool) {
        let must_wait = |queue: &mut Queue<I>| {
            queue.turn != self.index && !(has_finished && queue.finished.len() < MOST_FINISHED)
        };
        let queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        let queue = self.turn_changed.wait_while(queue, must_wait);
        let Queue { turn, finished, each } = &mut *queue.unwrap_or_else(PoisonError::into_inner);
        if !has_finished {
            return self.items.drain(..).for_each(each);
        }
        finished.insert(self.index, std::mem::take(&mut self.items));
        while let Some(items) = finished.remove(turn) {
            *turn += 1;
            // The others wake once the lock is free, also if `each` panics.
            self.turn_changed.notify_all();
            if !thread::panicking() {
                items.into_iter().for_each(&mut *each);
            }
        }
    }
}

/// However a job ends, the next one gets its turn.
impl<I> Drop for JobItems<'_, '_, I> {
    fn drop(&mut self) {
        self.hand_on(true);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Jobs of very different sizes, some of which have no item.
    fn size(job: usize) -> usize {
        [0, 3 * MOST_ITEMS + 1, 1, MOST_ITEMS, 0, 0, 7][job % 7]
    }

    #[test]
    fn the_items_come_in_the_order_of_their_jobs_on_any_number_of_threads() {
        let expected = (0..100).flat_map(|job| (0..size(job)).map(move |item| (job, item)));
        for threads in [0, 1, 2, 7] {
            let mut items = Vec::new();
            let job = |(): &mut (), job, give: &mut dyn FnMut(_)| {
                (0..size(job)).for_each(|item| give((job, item)));
                Ok::<_, ()>(job)
            };
            let results = map_in_order(threads, 100, || (), job, &mut |item| items.push(item));
            assert_eq!(results, Ok((0..100).collect()));
            assert!(items.into_iter().eq(expected.clone()));
        }
    }

    #[test]
    fn a_job_that_fails_or_panics_leaves_no_other_waiting() {
        let run = |panics: bool| {
            let job = |(): &mut (), job, give: &mut dyn FnMut(_)| {
                assert!(job != 14 || !panics);
                (0..size(job)).for_each(give);
                if job == 14 { Err(job) } else { Ok(()) }
            };
            map_in_order(4, 100, || (), job, &mut |_| ())
        };
        assert_eq!(run(false), Err(14));
        assert!(std::panic::catch_unwind(|| run(true)).is_err());
    }
}
