//! All that the verifier can do outside itself: read the files that it was given, and answer.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use refseal_manifest::Progress;

/// The two functions that a browser provides.
#[derive(Clone, Copy, Debug)]
pub struct Browser {
    /// Reads from the file with a number, at an offset. Gives the number of bytes, unless it fails.
    pub read: fn(u32, u64, &mut [u8]) -> Option<usize>,
    /// Sends a message to the page.
    pub send: fn(MessageKind, &[u8]),
}

/// What a message is. `verifier/worker.js` lists these in the same order.
#[derive(Clone, Copy, Debug)]
pub enum MessageKind {
    /// A step's name and how many percent of it are done, as JSON.
    Progress,
    /// The viewer's data. A later page replaces it.
    Page,
    /// Why no check could be made.
    Refusal,
}

/// Tells the page how far one step has come.
pub(crate) struct StepProgress {
    browser: Browser,
    name: &'static str,
    done: AtomicU64,
    total: AtomicU64,
}

impl StepProgress {
    pub(crate) fn new(browser: Browser, name: &'static str) -> Self {
        let step = Self { browser, name, done: 0.into(), total: 0.into() };
        step.tell(0);
        step
    }

    fn tell(&self, percent: u64) {
        let message = serde_json::json!({"step": self.name, "percent": percent});
        (self.browser.send)(MessageKind::Progress, message.to_string().as_bytes());
    }
}

impl Progress for StepProgress {
    fn start(&self, total: u64) {
        self.total.store(total, Relaxed);
    }

    fn advance(&self, more: u64) {
        let earlier = self.done.fetch_add(more, Relaxed);
        let percent = |done: u64| 100 * done / self.total.load(Relaxed).max(1);
        if percent(earlier + more) > percent(earlier) {
            self.tell(percent(earlier + more));
        }
    }
}
