//! A mailbox (RFC 4155): messages, each after a line that starts with `From `. They are streamed, since
//! mail-parser's reader buffers a line and a message with no bound.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use refseal_core::BaseSource;

use super::mime::THIS_MESSAGE;
use crate::ReadError;
use crate::container::{Container, ContainerMember};

const SEPARATOR: &[u8] = b"From ";

/// A longer line is passed on in pieces.
const PIECE_BYTES: u64 = 1 << 16;

pub(super) fn read(mailbox: &mut Container, content: &mut dyn Read) -> Result<(), ReadError> {
    let mut messages = Messages {
        input: BufReader::with_capacity(PIECE_BYTES as usize, content),
        piece: Cursor::default(),
        ended: false,
        has_next: false,
    };
    if messages.input.fill_buf()?.starts_with(b"\xef\xbb\xbf") {
        messages.input.consume(3);
    }
    let mut before = Vec::new();
    messages.by_ref().take(PIECE_BYTES).read_to_end(&mut before)?;
    if !messages.ended || !before.trim_ascii().is_empty() {
        return Err(ReadError::damaged("it does not start with the `From ` line of a mailbox"));
    }
    // Each message has the base that it would have as a file in the mailbox's place.
    let (base, source) = match mailbox.own {
        own if mailbox.is_nested => (own.base, own.source),
        _ => (THIS_MESSAGE, BaseSource::Default),
    };
    let (reader, mut number) = (mailbox.formats.by_media_type("message/rfc822"), 0_u64);
    while messages.has_next {
        (messages.ended, number) = (false, number + 1);
        mailbox.members.add(
            &ContainerMember::new(&format!("message-{number}"), reader, base, source),
            &mut messages,
        )?;
    }
    Ok(())
}

/// Reads up to the next separator.
struct Messages<R> {
    input: R,
    piece: Cursor<Vec<u8>>,
    ended: bool,
    has_next: bool,
}

impl<R: BufRead> Messages<R> {
    /// Fills `piece` with the next line. An empty line belongs to a separator that follows it, so it
    /// is taken together with the line after it.
    fn advance(&mut self) -> io::Result<()> {
        self.piece.set_position(0);
        let piece = self.piece.get_mut();
        let starts_line = piece.last().is_none_or(|&last| last == b'\n');
        piece.clear();
        let mut start;
        loop {
            start = piece.len();
            self.input.by_ref().take(PIECE_BYTES).read_until(b'\n', piece)?;
            if !matches!(&piece[start..], b"\n" | b"\r\n")
                || !starts_line
                || start as u64 >= PIECE_BYTES
            {
                break;
            }
        }
        let line = &piece[start..];
        let quotes = line.iter().take_while(|&&byte| byte == b'>').count();
        let is_from = starts_line && line[quotes..].starts_with(SEPARATOR);
        if is_from && quotes > 0 {
            piece.remove(start);
        } else if is_from && !is_prose(line) || line.is_empty() {
            (self.ended, self.has_next) = (true, is_from);
            if is_from && !line.ends_with(b"\n") {
                self.input.skip_until(b'\n')?;
            }
            piece
                .truncate(start - if piece[..start].ends_with(b"\r\n") { 2 } else { start.min(1) });
        }
        Ok(())
    }
}

/// Whether a line that starts with `From ` goes on with words, and no date. Mutt leaves those in a body.
fn is_prose(line: &[u8]) -> bool {
    line[SEPARATOR.len()..].trim_ascii().contains(&b' ') && !line.iter().any(u8::is_ascii_digit)
}

impl<R: BufRead> Read for Messages<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.piece.position() == self.piece.get_ref().len() as u64 && !self.ended {
            self.advance()?;
        }
        self.piece.read(buffer)
    }
}
