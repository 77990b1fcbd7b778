//! How long work tells its caller how far it is.

/// Is told how far long work is. `()` shows nothing.
pub trait Progress: Sync {
    /// The work has `total` items.
    fn start(&self, _total: u64) {}

    /// Another `done` items are finished. This is called from several threads.
    fn advance(&self, _done: u64) {}
}

impl Progress for () {}
