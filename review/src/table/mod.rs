//! Checks records that were kept elsewhere: tables with the columns reference, base and target.

mod cause;
mod claim;
mod delimited;
mod error;
mod guard;
mod header;
mod json_lines;
mod limits;
mod record;
mod row;

use std::io::{Cursor, Read};

pub use cause::Cause;
pub use claim::Verdict;
use delimited::Delimited;
use encoding_rs_io::DecodeReaderBytesBuilder;
pub use error::{Fault, TableError};
use json_lines::JsonLines;
pub use row::Row;

type Input<'a> = Box<dyn Read + 'a>;

/// The rows of a CSV, TSV or JSON Lines file, each judged as it is read.
///
/// The first error ends the rows. A table without a row yields an error, so that it cannot pass.
///
/// ```
/// use refseal_review::{Table, Verdict};
///
/// let csv = "Reference;Base;Target\n../b;https://example.org/a/;https://example.org/b\n../b;;\n";
/// let rows = Table::new(csv.as_bytes())?.collect::<Result<Vec<_>, _>>()?;
/// assert_eq!([rows[0].verdict(), rows[1].verdict()], [Verdict::Complete, Verdict::NoBase]);
/// # Ok::<(), refseal_review::TableError>(())
/// ```
pub struct Table<'a> {
    records: Records<'a>,
    /// What the rows so far have cost.
    host_steps: u64,
    has_rows: bool,
    ended: bool,
}

enum Records<'a> {
    Delimited(Box<Delimited<'a>>),
    JsonLines(JsonLines<'a>),
}

impl<'a> Table<'a> {
    /// Reads `input` as far as its header.
    pub fn new(input: impl Read + 'a) -> Result<Self, TableError> {
        let mut text =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
        let mut start = Vec::new();
        text.by_ref().take(limits::PREAMBLE_BYTES.most).read_to_end(&mut start)?;
        let input: Input = Box::new(Cursor::new(start.clone()).chain(text));
        let records = match start.trim_ascii_start().first() {
            None => return Err(Fault::NoRows.into()),
            Some(b'{') => Records::JsonLines(JsonLines::new(input)),
            Some(_) => Records::Delimited(Box::new(Delimited::new(&start, input)?)),
        };
        Ok(Self { records, host_steps: 0, has_rows: false, ended: false })
    }

    /// Which of reference, base and target the header lacks. At most one may be missing.
    pub fn missing_column(&self) -> Option<&'static str> {
        match &self.records {
            Records::Delimited(records) => records.header().missing().next(),
            Records::JsonLines(_) => None,
        }
    }

    fn row(&mut self) -> Result<Option<Row>, TableError> {
        let record = match &mut self.records {
            Records::Delimited(records) => records.next()?,
            Records::JsonLines(records) => records.next()?,
        };
        match record {
            Some(record) => Row::judge(record, &mut self.host_steps).map(Some),
            None if self.has_rows => Ok(None),
            None => Err(Fault::NoRows.into()),
        }
    }
}

impl Iterator for Table<'_> {
    type Item = Result<Row, TableError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ended {
            return None;
        }
        let row = self.row().transpose();
        self.has_rows = true;
        self.ended = !matches!(row, Some(Ok(_)));
        row
    }
}
