//! Many targets: several hosts at once, and one target at a time from each.

use std::collections::BTreeMap;
use std::sync::{Mutex, mpsc};
use std::thread;

use refseal_manifest::Progress;

use super::fetcher::{Fetched, Fetcher, Job};
use super::limits::HOSTS_AT_ONCE;
use super::url;
use crate::outcome::Failure;
use crate::progress::Bar;

impl Fetcher {
    /// Fetches the target of each job, and hands `done` its position and result as
    /// soon as there is one. The first error stops further requests.
    pub fn fetch_all(
        &self,
        jobs: &[Job],
        mut done: impl FnMut(usize, Fetched) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let mut by_host = BTreeMap::<_, Vec<_>>::new();
        for (position, job) in jobs.iter().enumerate() {
            by_host.entry(url::host(job.target)).or_default().push(position);
        }
        let workers = by_host.len().min(HOSTS_AT_ONCE.most as usize);
        let queues = Mutex::new(by_host.into_values());
        let next_queue = || queues.lock().ok()?.next();
        let bar = Bar::new("fetching", "targets");
        bar.start(jobs.len() as u64);
        thread::scope(|scope| {
            let (sender, results) = mpsc::sync_channel(0);
            for sender in std::iter::repeat_n(sender, workers) {
                thread::Builder::new().spawn_scoped(scope, move || {
                    std::iter::from_fn(next_queue).flatten().try_for_each(|position| {
                        sender.send((position, self.fetch(&jobs[position]))).ok()
                    })
                })?;
            }
            results.into_iter().try_for_each(|(position, fetched)| {
                bar.advance(1);
                done(position, fetched?)
            })
        })
    }
}
