//! Only one thread at a time holds anything large, so that memory follows the largest document and
//! not the number of cores.

use std::cell::RefCell;
use std::rc::{Rc, Weak};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The right to hold something large in memory. A thread that has it may acquire it again.
pub struct MemoryLock {
    _guard: Rc<MutexGuard<'static, ()>>,
}

impl MemoryLock {
    /// A document, an entry or a block of more bytes than this is large.
    pub const LARGE: u64 = 16 << 20;

    /// If `bytes` are large, waits until no other thread has the lock.
    #[inline]
    pub fn for_size(bytes: u64) -> Option<Self> {
        (bytes > Self::LARGE).then(Self::acquire)
    }

    fn acquire() -> Self {
        static LOCK: Mutex<()> = Mutex::new(());
        thread_local!(static HELD: RefCell<Weak<MutexGuard<'static, ()>>> = RefCell::default());
        let guard = HELD.with_borrow(Weak::upgrade).unwrap_or_else(|| {
            let guard = Rc::new(LOCK.lock().unwrap_or_else(PoisonError::into_inner));
            HELD.set(Rc::downgrade(&guard));
            guard
        });
        Self { _guard: guard }
    }
}
