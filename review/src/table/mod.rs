//! Checks records that were kept elsewhere: tables with the columns reference, base and target.

mod cause;
mod claim;
mod delimited;
mod error;
mod guard;
mod header;
mod import;
mod json_lines;
mod limits;
mod options;
mod record;
mod row;
mod workbook;

use std::io::{BufRead, BufReader, Cursor, Read};

pub use cause::Cause;
pub use claim::Verdict;
use delimited::Delimited;
use encoding_rs_io::DecodeReaderBytesBuilder;
pub use error::{Fault, TableError};
use header::Header;
pub use import::{LeftOutRow, TableImport};
use json_lines::JsonLines;
pub use options::{Column, TableOptions, TextEncoding};
use refseal_core::Rules;
pub use row::Row;
use workbook::SheetRows;

type Input<'a> = Box<dyn Read + 'a>;

/// The rows of a CSV, TSV, JSON Lines, xlsx or ods file, each judged as it is read.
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
    /// The rules of the rows that name none.
    rules: Rules,
    /// The chosen columns that no header has shown yet.
    unseen: Vec<Column>,
    /// The sheets of a workbook that have cells and no header.
    skipped_sheets: Vec<String>,
    /// What the rows so far have cost.
    host_steps: u64,
    has_rows: bool,
    ended: bool,
}

enum Records<'a> {
    Delimited(Box<Delimited<'a>>),
    JsonLines(JsonLines<'a>),
    Sheet(Box<SheetRows>),
}

impl<'a> Table<'a> {
    /// Reads `input` as far as its header.
    pub fn new(input: impl Read + 'a) -> Result<Self, TableError> {
        Self::with(input, &TableOptions::default())
    }

    /// As [`new`](Self::new), with what the user says of the table.
    pub fn with(input: impl Read + 'a, options: &TableOptions) -> Result<Self, TableError> {
        let (mut input, mut skipped_sheets) = (BufReader::new(input), Vec::new());
        let records = if workbook::is_one(input.fill_buf()?) {
            Records::Sheet(Box::new(SheetRows::read(input, options, &mut skipped_sheets)?))
        } else if options.sheet.is_some() {
            return Err(Fault::NoSuchSheet(Vec::new()).into());
        } else {
            let (mut text, mut start) = (decode(input, options), Vec::new());
            text.by_ref().take(limits::PREAMBLE_BYTES.most).read_to_end(&mut start)?;
            let (input, columns) =
                (Box::new(Cursor::new(start.clone()).chain(text)), &options.columns);
            match start.trim_ascii_start().first() {
                None => return Err(Fault::NoRows.into()),
                Some(b'{') => Records::JsonLines(JsonLines::new(input, columns.clone())),
                Some(_) => Records::Delimited(Box::new(Delimited::new(&start, input, columns)?)),
            }
        };
        let (rules, unseen) = (options.rules.unwrap_or(Rules::Rfc3986), options.columns.clone());
        let table = Self {
            records,
            rules,
            unseen,
            skipped_sheets,
            host_steps: 0,
            has_rows: false,
            ended: false,
        };
        let lacking =
            table.header().and_then(|header| table.unseen.iter().find(|it| !header.has(it)));
        match lacking {
            Some(column) => Err(Fault::NoSuchColumn(column.name.clone()).into()),
            None => Ok(table),
        }
    }

    /// Which of reference, base and target the header lacks. At most one may be missing.
    pub fn missing_column(&self) -> Option<&'static str> {
        self.header()?.missing().next()
    }

    /// The sheets of a workbook that were not read because they have no header.
    pub fn skipped_sheets(&self) -> &[String] {
        &self.skipped_sheets
    }

    /// Each row of JSON Lines has a header of its own.
    fn header(&self) -> Option<&Header> {
        match &self.records {
            Records::Delimited(records) => Some(records.header()),
            Records::Sheet(records) => Some(&records.header),
            Records::JsonLines(_) => None,
        }
    }

    fn row(&mut self) -> Result<Option<Row>, TableError> {
        let record = match &mut self.records {
            Records::Delimited(records) => records.next()?,
            Records::JsonLines(records) => records.next()?,
            Records::Sheet(records) => records.next(),
        };
        match (record, self.unseen.first()) {
            (Some(record), _) => {
                self.unseen.retain(|column| !record.header.has(column));
                Row::judge(record, self.rules, &mut self.host_steps).map(Some)
            }
            _ if !self.has_rows => Err(Fault::NoRows.into()),
            (None, Some(column)) => Err(Fault::NoSuchColumn(column.name.clone()).into()),
            (None, None) => Ok(None),
        }
    }
}

fn decode<R: Read>(input: R, options: &TableOptions) -> impl Read + use<R> {
    let mut builder = DecodeReaderBytesBuilder::new();
    let encoding = options.encoding.map(|it| it.0).filter(|it| *it != encoding_rs::UTF_8);
    builder.encoding(encoding).bom_override(true).utf8_passthru(true).strip_bom(true).build(input)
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
