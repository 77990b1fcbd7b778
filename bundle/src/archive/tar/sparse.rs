//! Sparse files in a tar, which are stored without their runs of zeros.

use std::io::{self, Read};

use super::extensions::decimal;
use super::header::{BLOCK, is_zeros, number};
use crate::archive::limits;
use refseal_common::ReadError;

/// The offset and length of each stretch that is stored.
#[derive(Clone, Default)]
pub(crate) struct Sparse(Vec<(u64, u64)>);

fn damaged() -> ReadError {
    ReadError::unusual("a map of holes with stretches that are out of place")
}

impl Sparse {
    /// The map in and after an old GNU header, and the file's full size.
    pub(crate) fn of_gnu(
        header: &[u8; BLOCK],
        input: &mut dyn Read,
    ) -> Result<(Self, u64), ReadError> {
        let (mut map, mut block) = (Self::default(), [0; BLOCK]);
        let mut more = map.extend(&header[386..482], header[482])?;
        while more {
            limits::TAR_HEADER_BYTES.check(map.0.len() * 24)?;
            input.read_exact(&mut block)?;
            more = map.extend(&block[..504], block[504])?;
        }
        Ok((map, number(&header[483..495])?))
    }

    /// Adds the stretches of one block, and says whether another follows.
    fn extend(&mut self, mut slots: &[u8], more: u8) -> Result<bool, ReadError> {
        while let Some((slot, rest)) = slots.split_at_checked(24)
            && slot[0] != 0
            && slot[12] != 0
        {
            self.0.push((number(&slot[..12])?, number(&slot[12..])?));
            slots = rest;
        }
        let is_whole = if more == 0 { is_zeros(slots) } else { slots.is_empty() };
        if is_whole { Ok(more != 0) } else { Err(damaged()) }
    }

    /// The map of pax form 1.0, which opens the data: a count and then pairs, one number a line.
    pub(crate) fn of_pax(input: &mut dyn Read) -> Result<Self, ReadError> {
        let (mut numbers, mut digits, mut block) = (Vec::new(), Vec::new(), [0; BLOCK]);
        for blocks in 1.. {
            limits::TAR_HEADER_BYTES.check(blocks * BLOCK)?;
            input.read_exact(&mut block)?;
            for byte in block {
                if byte != b'\n' {
                    digits.push(byte);
                    continue;
                }
                numbers.push(decimal(&std::mem::take(&mut digits)).ok_or_else(damaged)?);
                if numbers[0].checked_mul(2) == Some(numbers.len() as u64 - 1) {
                    let pairs = numbers[1..].chunks(2).map(|pair| (pair[0], pair[1]));
                    return Ok(Self(pairs.collect()));
                }
            }
        }
        Err(damaged())
    }

    /// The map, if its stretches are in order, end at `size`, and add up to what is `stored`. GNU
    /// tar reads each from the start of a block, and other programs where the last one ended.
    pub(crate) fn checked(self, stored: u64, size: u64) -> Result<Self, ReadError> {
        let totals = self.0.iter().try_fold((0, 0), |(end, total), &(offset, length)| {
            let is_in_place = offset >= end && (length == 0 || total % BLOCK as u64 == 0);
            Some((offset.checked_add(length).filter(|_| is_in_place)?, total + length))
        });
        if totals == Some((size, stored)) { Ok(self) } else { Err(damaged()) }
    }

    pub(crate) fn memory(&self) -> usize {
        size_of_val(&*self.0)
    }

    /// The `size` bytes of the file, with its holes filled in.
    pub(crate) fn expand<'a>(&'a self, stored: impl Read + 'a, size: u64) -> impl Read + 'a {
        Expanded { stretches: &self.0, stored, at: 0 }.take(size)
    }
}

struct Expanded<'a, R> {
    stretches: &'a [(u64, u64)],
    stored: R,
    at: u64,
}

impl<R: Read> Read for Expanded<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let done = self.stretches.partition_point(|(offset, length)| offset + length <= self.at);
        let count = match self.stretches.get(done).copied().unwrap_or((u64::MAX, 0)) {
            (offset, _) if self.at < offset => io::repeat(0).take(offset - self.at).read(buffer),
            (offset, length) => (&mut self.stored).take(offset + length - self.at).read(buffer),
        };
        count.inspect(|count| self.at += *count as u64)
    }
}
