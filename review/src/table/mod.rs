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

pub use cause::RowCause;
pub use claim::RowVerdict;
use delimited::Delimited;
use encoding_rs_io::DecodeReaderBytesBuilder;
pub use error::{TableError, TableFault};
use header::TableHeader;
pub use import::{LeftOutRow, TableImport};
use json_lines::JsonLines;
pub use options::{Column, TableOptions, TextEncoding};
use refseal_core::Rules;
pub use row::TableRow;
use workbook::SheetRows;

type TableInput<'a> = Box<dyn Read + 'a>;

/// The rows of a CSV, TSV, JSON Lines, xlsx or ods file, each judged as it is read.
///
/// The first error ends the rows. A table without a row yields an error, so that it cannot pass.
///
/// ```
/// use refseal_review::{RowVerdict, Table};
///
/// let csv = "Reference;Base;Target\n../b;https://example.org/a/;https://example.org/b\n../b;;\n";
/// let rows = Table::new(csv.as_bytes())?.collect::<Result<Vec<_>, _>>()?;
/// assert_eq!([rows[0].verdict(), rows[1].verdict()], [RowVerdict::Complete, RowVerdict::NoBase]);
/// # Ok::<(), refseal_review::TableError>(())
/// ```
pub struct Table<'a> {
    records: TableRecords<'a>,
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

enum TableRecords<'a> {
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
            TableRecords::Sheet(Box::new(SheetRows::read(input, options, &mut skipped_sheets)?))
        } else if options.sheet.is_some() {
            return Err(TableFault::NoSuchSheet(Vec::new()).into());
        } else {
            let (mut text, mut start) = (decode(input, options), Vec::new());
            text.by_ref().take(limits::PREAMBLE_BYTES.most).read_to_end(&mut start)?;
            let (input, columns) =
                (Box::new(Cursor::new(start.clone()).chain(text)), &options.columns);
            match start.trim_ascii_start().first() {
                None => return Err(TableFault::NoRows.into()),
                Some(b'{') => TableRecords::JsonLines(JsonLines::new(input, columns.clone())),
                Some(_) => {
                    TableRecords::Delimited(Box::new(Delimited::new(&start, input, columns)?))
                }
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
        let lacking = table
            .header()
            .and_then(|header| table.unseen.iter().find(|column| !header.has(column)));
        match lacking {
            Some(column) => Err(TableFault::NoSuchColumn(column.name.clone()).into()),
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
    fn header(&self) -> Option<&TableHeader> {
        match &self.records {
            TableRecords::Delimited(records) => Some(records.header()),
            TableRecords::Sheet(records) => Some(&records.header),
            TableRecords::JsonLines(_) => None,
        }
    }

    fn row(&mut self) -> Result<Option<TableRow>, TableError> {
        let record = match &mut self.records {
            TableRecords::Delimited(records) => records.next()?,
            TableRecords::JsonLines(records) => records.next()?,
            TableRecords::Sheet(records) => records.next(),
        };
        match (record, self.unseen.first()) {
            (Some(record), _) => {
                self.unseen.retain(|column| !record.header.has(column));
                TableRow::judge(record, self.rules, &mut self.host_steps).map(Some)
            }
            _ if !self.has_rows => Err(TableFault::NoRows.into()),
            (None, Some(column)) => Err(TableFault::NoSuchColumn(column.name.clone()).into()),
            (None, None) => Ok(None),
        }
    }
}

fn decode<R: Read>(input: R, options: &TableOptions) -> impl Read + use<R> {
    let mut builder = DecodeReaderBytesBuilder::new();
    let encoding =
        options.encoding.map(|chosen| chosen.0).filter(|chosen| *chosen != encoding_rs::UTF_8);
    builder.encoding(encoding).bom_override(true).utf8_passthru(true).strip_bom(true).build(input)
}

impl Iterator for Table<'_> {
    type Item = Result<TableRow, TableError>;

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
