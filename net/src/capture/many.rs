//! Many targets: several hosts at once, and one target at a time from each. A browser spends most
//! of its time without requests, so several may show pages of one host.

use std::collections::BTreeMap;
use std::sync::{Mutex, mpsc};
use std::thread;

use super::fetcher::{FetchError, Fetched, Fetcher, Job};
use super::limits::HOSTS_AT_ONCE;
use crate::browser::limits::PAGES_AT_ONCE;
use crate::url;

impl Fetcher {
    /// Fetches the target of each job, and hands `done` its position and result as
    /// soon as there is one. An error from `done` stops further requests.
    pub fn fetch_all<E>(
        &self,
        jobs: &[Job],
        mut done: impl FnMut(usize, Result<Fetched, FetchError>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut by_host = BTreeMap::<_, Vec<_>>::new();
        for (position, job) in jobs.iter().enumerate() {
            let own_queue = job.browser.map(|_| position);
            by_host.entry((own_queue, url::host(job.target))).or_default().push(position);
        }
        let uses_browser = jobs.iter().any(|job| job.browser.is_some());
        let at_once = if uses_browser { PAGES_AT_ONCE } else { HOSTS_AT_ONCE };
        let workers = by_host.len().min(at_once.most as usize);
        let queues = Mutex::new(by_host.into_values());
        let next_queue = || queues.lock().ok()?.next();
        thread::scope(|scope| {
            let (sender, results) = mpsc::sync_channel(0);
            for sender in std::iter::repeat_n(sender, workers) {
                let worker = thread::Builder::new().spawn_scoped(scope, move || {
                    std::iter::from_fn(next_queue).flatten().try_for_each(|position| {
                        sender.send((position, self.fetch(&jobs[position]))).ok()
                    })
                });
                if let Err(error) = worker {
                    return done(0, Err(FetchError::Thread(error)));
                }
            }
            results.into_iter().try_for_each(|(position, fetched)| done(position, fetched))
        })
    }
}
