//! When the next request to a site may start.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// The gap between requests after a first "too many requests". Each further one doubles it.
const FIRST_GAP: Duration = Duration::from_millis(25);

/// Slower than any rate limit that would let a site's own visitors load a page.
const WIDEST_GAP: Duration = Duration::from_secs(2);

/// Shared by all requests, because a server that asks one to wait means them all.
pub(super) struct Throttle(Mutex<Schedule>);

struct Schedule {
    next_start: Instant,
    gap: Duration,
    last_slowed: Instant,
}

impl Throttle {
    pub(super) fn new() -> Self {
        let now = Instant::now();
        Self(Mutex::new(Schedule { next_start: now, gap: Duration::ZERO, last_slowed: now }))
    }

    /// Waits until a request may start, and gives that time.
    pub(super) fn wait_for_turn(&self) -> Instant {
        loop {
            let (mut schedule, now) = (self.schedule(), Instant::now());
            let wait = schedule.next_start.saturating_duration_since(now);
            if wait.is_zero() {
                schedule.next_start = now + schedule.gap;
                return now;
            }
            drop(schedule);
            std::thread::sleep(wait);
        }
    }

    /// Starts no request for `wait`.
    pub(super) fn pause(&self, wait: Duration) {
        let mut schedule = self.schedule();
        schedule.next_start = schedule.next_start.max(Instant::now() + wait);
    }

    /// Widens the gap, unless that was already done after the refused request `started`.
    pub(super) fn slow_down(&self, started: Instant) {
        let (mut schedule, now) = (self.schedule(), Instant::now());
        if started >= schedule.last_slowed {
            schedule.gap = (schedule.gap * 2).clamp(FIRST_GAP, WIDEST_GAP);
            schedule.next_start = schedule.next_start.max(now + schedule.gap);
            schedule.last_slowed = now;
        }
    }

    /// Narrows the gap a little, after a request that was answered.
    pub(super) fn speed_up(&self) {
        let mut schedule = self.schedule();
        schedule.gap = schedule.gap * 9 / 10;
    }

    fn schedule(&self) -> MutexGuard<'_, Schedule> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
