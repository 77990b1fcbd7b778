//! CSV and its relatives, with whichever separator makes a header of a row near the top.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::sync::Arc;

use csv::{ByteRecord, Reader, ReaderBuilder};

use super::header::TableHeader;
use super::limits::ROW_BYTES;
use super::record::{RecordFormat, TableRecord, is_blank};
use super::{Column, TableError, TableFault, TableInput};

const SEPARATORS: [u8; 4] = *b",;\t|";

/// What a row has room for from the start.
const USUAL_ROW_BYTES: usize = 512;
const USUAL_CELLS: usize = 16;

pub(super) struct Delimited<'a> {
    reader: Reader<Recorder<'a>>,
    header: Arc<TableHeader>,
    /// The header's cells, to know it again where two tables were joined.
    header_cells: ByteRecord,
    /// The line on which the unread text starts.
    line: u64,
    /// Whether the text read so far ends with a carriage return.
    after_return: bool,
}

impl<'a> Delimited<'a> {
    /// `start` is a copy of the beginning of `input`.
    pub(super) fn new(
        start: &[u8],
        input: TableInput<'a>,
        chosen: &[Column],
    ) -> Result<Self, TableError> {
        let (separator, rows_above, header_cells) =
            find_header(start, chosen).ok_or_else(|| why_no_header(start))?;
        let mut table = Self {
            reader: reader(separator, Recorder { input, unread: VecDeque::new() }),
            header: Arc::new(TableHeader::new(&header_cells, chosen)),
            header_cells,
            line: 1,
            after_return: false,
        };
        for _ in 0..=rows_above {
            table.read()?;
        }
        Ok(table)
    }

    pub(super) fn header(&self) -> &TableHeader {
        &self.header
    }

    pub(super) fn next(&mut self) -> Result<Option<TableRecord>, TableError> {
        while let Some((line, cells)) = self.read()? {
            if !cells.iter().all(is_blank) && !self.repeats_header(&cells) {
                return Ok(Some(TableRecord {
                    line,
                    header: self.header.clone(),
                    cells,
                    format: RecordFormat::Csv,
                }));
            }
        }
        Ok(None)
    }

    fn repeats_header(&self, cells: &ByteRecord) -> bool {
        let cells =
            cells.iter().map(|cell| cell.strip_prefix("\u{feff}".as_bytes()).unwrap_or(cell));
        cells.eq(&self.header_cells)
    }

    /// The next row of any kind, and the line on which it starts.
    fn read(&mut self) -> Result<Option<(u64, ByteRecord)>, TableError> {
        let (mut cells, start) = (
            ByteRecord::with_capacity(USUAL_ROW_BYTES, USUAL_CELLS),
            self.reader.position().byte(),
        );
        let found = self.reader.read_byte_record(&mut cells);
        if !found.map_err(|error| TableFault::Io(error.into()).on(self.line))? {
            return Ok(None);
        }
        let length = (self.reader.position().byte() - start) as usize;
        let mut raw = vec![0; length];
        self.reader.get_mut().unread.read_exact(&mut raw).expect("the parser has taken them in");
        let (empty_lines, row) =
            raw.split_at(raw.iter().take_while(|byte| is_newline(byte)).count());
        self.count_lines(empty_lines);
        let line = self.line;
        self.count_lines(row);
        if !quotes_are_closed(&cells, row) {
            return Err(TableFault::UnclosedQuote.on(line));
        }
        Ok(Some((line, cells)))
    }

    /// The parser's own count skips empty lines and lags after CRLF.
    fn count_lines(&mut self, text: &[u8]) {
        for at in memchr::memchr2_iter(b'\r', b'\n', text) {
            let after_return = text[..at].last().map_or(self.after_return, |last| *last == b'\r');
            self.line += u64::from(text[at] == b'\r' || !after_return);
        }
        self.after_return = text.last().map_or(self.after_return, |last| *last == b'\r');
    }
}

fn reader<R: Read>(separator: u8, input: R) -> Reader<R> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(input)
}

/// The first row that names at least two of the three columns: its separator, position and cells.
fn find_header(start: &[u8], chosen: &[Column]) -> Option<(u8, usize, ByteRecord)> {
    // Excel's way to name the separator.
    let declared = start.strip_prefix(b"sep=").and_then(|rest| rest.first().copied());
    let candidates = declared.into_iter().chain(SEPARATORS).filter_map(|separator| {
        let rows = reader(separator, start).into_byte_records().map_while(Result::ok);
        let scored =
            rows.enumerate().map(|(at, cells)| (TableHeader::new(&cells, chosen), at, cells));
        let (header, at, cells) = scored.into_iter().find(|(header, ..)| header.is_plausible())?;
        Some(((at, header.missing().count()), (separator, at, cells)))
    });
    candidates.min_by_key(|(rank, _)| *rank).map(|(_, header)| header)
}

fn why_no_header(start: &[u8]) -> TableFault {
    match start.trim_ascii_start() {
        [0xD0, 0xCF, 0x11, 0xE0, ..] => TableFault::OldWorkbook,
        [b'[', ..] => TableFault::JsonArray,
        _ if memchr::memmem::find(start, b"\n{\"").is_some() => TableFault::TextAboveJson,
        _ => TableFault::NoHeader,
    }
}

/// The parser forgives a stray quote by taking the following rows into the cell, where nothing would
/// check them. So a cell of several lines must be quoted exactly as RFC 4180 says.
fn quotes_are_closed(cells: &ByteRecord, mut row: &[u8]) -> bool {
    cells.iter().filter(|cell| memchr::memchr2(b'\r', b'\n', cell).is_some()).all(|cell| {
        let pieces: Vec<&[u8]> = cell.split(|&byte| byte == b'"').collect();
        let quoted = [b"\"", &pieces.join(&b"\"\""[..])[..], b"\""].concat();
        memchr::memmem::find(row, &quoted).map(|at| row = &row[at + quoted.len()..]).is_some()
    })
}

fn is_newline(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

/// Keeps what the parser has taken in and not yet returned as a row, and bounds it.
struct Recorder<'a> {
    input: TableInput<'a>,
    unread: VecDeque<u8>,
}

impl Read for Recorder<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        ROW_BYTES.check(self.unread.len()).map_err(io::Error::other)?;
        let length = self.input.read(buffer)?;
        self.unread.extend(&buffer[..length]);
        Ok(length)
    }
}
