//! A gzipped WARC has a gzip member for each record. Those bounds still apply where a record's length is wrong.

use std::io::{self, BufRead, Cursor, Read};

use crate::coding::GzipMembers;
use crate::container::Budget;

const RECORD_START: &[u8] = b"WARC/1.";

/// Inflates a WARC, and stops before each member that starts a record.
pub(super) struct Inflated<'a, R> {
    members: GzipMembers<R>,
    budget: &'a Budget,
    /// The first bytes of the current member.
    start: Cursor<Vec<u8>>,
    is_stopped: bool,
    has_failed: bool,
}

impl<'a, R: BufRead> Inflated<'a, R> {
    pub(crate) fn new(input: R, budget: &'a Budget) -> Self {
        let members = GzipMembers::new(input);
        Self { members, budget, start: Cursor::default(), is_stopped: false, has_failed: false }
    }

    /// Whether the gzip stream itself is damaged or cut short.
    pub(crate) fn has_failed(&self) -> bool {
        self.has_failed
    }

    /// Goes on after a stop, and says whether there was one.
    pub(crate) fn resume(&mut self) -> bool {
        std::mem::take(&mut self.is_stopped)
    }

    fn inflate(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !self.is_stopped && !buffer.is_empty() {
            match (&mut self.start).chain(self.members.current()).read(buffer)? {
                0 if !self.members.rest().fill_buf()?.is_empty() => self.members.advance(),
                count => return Ok(count),
            }
            let mut start = Vec::new();
            self.members.current().take(RECORD_START.len() as u64).read_to_end(&mut start)?;
            (self.is_stopped, self.start) = (start == RECORD_START, Cursor::new(start));
        }
        Ok(0)
    }
}

impl<R: BufRead> Read for Inflated<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inflate(buffer).inspect_err(|_| self.has_failed = true)?;
        self.budget.spend(count).map_err(crate::ReadError::Limit)?;
        Ok(count)
    }
}
