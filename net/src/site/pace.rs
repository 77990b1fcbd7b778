//! How long a body may take.

use std::io::{self, ErrorKind, Read};
use std::time::{Duration, Instant};

use super::limits::SECONDS_PER_MIB;

/// The time in which `bytes` must have come, from a server that may be silent for `silence`.
pub(crate) fn allowance(silence: Duration, bytes: u64) -> Duration {
    silence + Duration::from_secs((bytes >> 10) * SECONDS_PER_MIB.most / 1024)
}

/// A body that must keep up as it comes. A seal's size is not known beforehand, and the allowance
/// for the largest one is hours.
pub(crate) struct Paced<R> {
    body: R,
    silence: Duration,
    start: Instant,
    bytes: u64,
}

impl<R> Paced<R> {
    pub(crate) fn new(body: R, silence: Duration) -> Self {
        Self { body, silence, start: Instant::now(), bytes: 0 }
    }
}

impl<R: Read> Read for Paced<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.body.read(buffer)?;
        self.bytes += count as u64;
        if count > 0 && self.start.elapsed() > allowance(self.silence, self.bytes) {
            return Err(ErrorKind::TimedOut.into());
        }
        Ok(count)
    }
}
