//! A gzipped tar is inflated once, since a seal lists files by path and a tar in any order.

use std::io::{BufRead, BufReader, Read, Write};

use flate2::bufread::GzDecoder;

use super::{Span, limits, tar};
use refseal_common::READ_STEP;
use refseal_common::ReadError;

/// The first bytes of a gzip stream.
pub const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Inflates all of `file` into `scratch`. Only the zeros that pad a tape block may follow.
pub fn gunzip(file: Span, scratch: &mut dyn Write) -> Result<(), ReadError> {
    tar::check_is_no_tar(file)?;
    let mut input = BufReader::with_capacity(READ_STEP as usize, file);
    let (mut buffer, mut total) = (vec![0; 4 * READ_STEP as usize], 0);
    while input.fill_buf()?.first() == GZIP_MAGIC.first() {
        let mut decoder = GzDecoder::new(&mut input);
        while let count @ 1.. = decoder.read(&mut buffer)? {
            // Only what has been read counts, so that a large bomb is stopped as soon as a small one.
            let used = file.size() - decoder.get_ref().get_ref().size();
            total += count as u64;
            limits::expanded_from(used).check(total)?;
            scratch.write_all(&buffer[..count]).map_err(ReadError::Io)?;
        }
    }
    match input.bytes().find(|byte| !matches!(byte, Ok(0))).transpose()? {
        Some(_) => Err(ReadError::damaged("it has data after the end of its gzip stream")),
        None => Ok(()),
    }
}
