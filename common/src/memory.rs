//! Only one thread of a job has anything large in memory at a time, so that memory follows the
//! largest document and not the number of cores.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

/// The lock that the threads of one job share. A clone is the same lock.
#[derive(Clone, Default)]
pub struct MemoryLock(Arc<Shared>);

#[derive(Default)]
struct Shared {
    /// The thread that has the lock, once for each of its guards.
    owner: Mutex<Vec<ThreadId>>,
    freed: Condvar,
}

/// The right to have something large in memory. A thread that has one can get another.
pub struct MemoryGuard(MemoryLock);

impl MemoryLock {
    /// A document, an entry or a block of more bytes than this is large.
    pub const LARGE: u64 = 16 << 20;

    /// If `bytes` are large, waits until no other thread has the lock.
    #[inline]
    pub fn for_size(&self, bytes: u64) -> Option<MemoryGuard> {
        (bytes > Self::LARGE).then(|| self.acquire())
    }

    fn acquire(&self) -> MemoryGuard {
        let this_thread = thread::current().id();
        let is_taken = |owner: &mut Vec<_>| owner.last().is_some_and(|id| *id != this_thread);
        let owner = self.0.freed.wait_while(self.owner(), is_taken);
        owner.unwrap_or_else(PoisonError::into_inner).push(this_thread);
        MemoryGuard(self.clone())
    }

    fn owner(&self) -> MutexGuard<'_, Vec<ThreadId>> {
        self.0.owner.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for MemoryGuard {
    fn drop(&mut self) {
        self.0.owner().pop();
        self.0.0.freed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};

    use super::*;

    #[test]
    fn one_thread_of_a_job_has_the_lock_at_a_time_and_other_jobs_do_not_wait() {
        let (lock, inside, large) = (MemoryLock::default(), AtomicU32::new(0), u64::MAX);
        let other_job = MemoryLock::default().for_size(large);
        let work = || {
            for _ in 0..200 {
                let outer = lock.for_size(large);
                assert_eq!(inside.fetch_add(1, Ordering::SeqCst), 0);
                drop(lock.for_size(large));
                thread::yield_now();
                inside.fetch_sub(1, Ordering::SeqCst);
                drop(outer);
            }
        };
        thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(work))));
        assert!(other_job.is_some() && lock.for_size(MemoryLock::LARGE).is_none());
    }
}
