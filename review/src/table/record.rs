//! The cells of one row, before they mean anything.

use std::sync::Arc;

use csv::ByteRecord;

use super::TableFault;
use super::header::TableHeader;

#[derive(Debug)]
pub(super) struct TableRecord {
    /// Where it starts, from 1.
    pub line: u64,
    pub header: Arc<TableHeader>,
    /// Bytes, so that another encoding matters only in a column that someone reads.
    pub cells: ByteRecord,
    pub format: RecordFormat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RecordFormat {
    /// Its cells may be guarded against running as formulas.
    Csv,
    /// Its cells come from a workbook, and are text as they stand.
    Sheet,
    /// Its reference is a string, or else null or absent.
    Json { has_reference: bool },
}

impl TableRecord {
    /// The cell in the named column, unless it is absent or blank.
    pub(super) fn cell(&self, name: &str) -> Result<Option<&str>, TableFault> {
        let cell = self.header.find(name)?.and_then(|at| self.cells.get(at));
        let text = cell.filter(|cell| !is_blank(cell)).map(str::from_utf8).transpose();
        text.map_err(|_| TableFault::NotUtf8(name.to_owned()))
    }

    /// The reference cell, if it is blank and may mean the empty reference of `href=""`. CSV has no
    /// null, so there the row must show that a program wrote it, by naming the source of its base.
    pub(super) fn blank_reference(&self) -> Result<Option<&str>, TableFault> {
        let is_meant = match self.format {
            RecordFormat::Csv | RecordFormat::Sheet => self.cell("base_source")?.is_some(),
            RecordFormat::Json { has_reference } => has_reference,
        };
        let cell = self.header.find("reference")?.and_then(|at| self.cells.get(at));
        Ok(cell
            .filter(|cell| is_meant && is_blank(cell))
            .and_then(|cell| str::from_utf8(cell).ok()))
    }

    /// Whether something stands to the right of the last column, as it does after a stray separator.
    pub(super) fn has_surplus(&self) -> bool {
        self.format != RecordFormat::Sheet
            && !self.cells.iter().skip(self.header.width()).all(is_blank)
    }
}

pub(super) fn is_blank(cell: &[u8]) -> bool {
    cell.trim_ascii().is_empty()
}
