//! The table in a workbook of Excel (xlsx) or LibreOffice (ods). A row's number serves as its line.
//!
//! A few bytes of a workbook can stand for millions of cells. Spreadsheet libraries expand them before
//! their caller can count, so the cells are read here, and are counted before they are stored.

mod dates;
mod grid;
mod ods;
mod parts;
mod xlsx;

use std::io::Read;
use std::ops::Range;
use std::sync::Arc;

use csv::ByteRecord;
use grid::Grid;
use parts::Parts;

use super::header::TableHeader;
use super::limits::{PREAMBLE_BYTES, WORKBOOK_BYTES};
use super::record::{RecordFormat, TableRecord};
use super::{TableFault, TableOptions};

pub(super) fn is_one(start: &[u8]) -> bool {
    start.starts_with(b"PK\x03\x04")
}

/// The rows below the header of one sheet.
pub(super) struct SheetRows {
    grid: Grid,
    pub header: Arc<TableHeader>,
    /// The cells of the header, which a long table may repeat.
    names: ByteRecord,
    rows: Range<usize>,
}

impl SheetRows {
    /// Reads the one sheet that has a header, or that was chosen. `skipped` gets the names of the
    /// sheets that have cells and no header.
    pub(super) fn read(
        file: impl Read,
        options: &TableOptions,
        skipped: &mut Vec<String>,
    ) -> Result<Self, TableFault> {
        let grid = read_grid(read_all(file)?)?;
        let mut sheets = Vec::from_iter(grid.sheets());
        if let Some(chosen) = &options.sheet {
            let names = sheets.iter().map(|(name, _)| name.to_string()).collect();
            sheets.retain(|(name, _)| name == chosen);
            sheets.first().ok_or(TableFault::NoSuchSheet(names))?;
        }
        let header_in = |row: usize| TableHeader::new(&grid.row(row).1, &options.columns);
        // As in a table of text, a header is short. Its names are repeated for each imported row.
        let is_header = |&row: &usize| {
            !grid.is_repeat(row)
                && PREAMBLE_BYTES.check(grid.row(row).1.as_slice().len()).is_ok()
                && header_in(row).is_plausible()
        };
        let mut tables = Vec::new();
        for (name, rows) in sheets {
            match rows.clone().find(is_header) {
                Some(header_row) => tables.push((name.to_owned(), header_row..rows.end)),
                None if rows.is_empty() => {}
                None => skipped.push(name.to_owned()),
            }
        }
        if tables.len() > 1 {
            return Err(TableFault::UnclearSheet(
                tables.into_iter().map(|(name, _)| name).collect(),
            ));
        }
        let (_, rows) = tables.pop().ok_or(TableFault::NoHeader)?;
        let (header, names) = (Arc::new(header_in(rows.start)), grid.row(rows.start).1);
        Ok(Self { grid, header, names, rows })
    }

    pub(super) fn next(&mut self) -> Option<TableRecord> {
        let mut rows = self.rows.by_ref().map(|row| self.grid.row(row));
        let (line, cells) = rows.find(|(_, cells)| *cells != self.names)?;
        Some(TableRecord { line, header: self.header.clone(), cells, format: RecordFormat::Sheet })
    }
}

fn read_all(file: impl Read) -> Result<Vec<u8>, TableFault> {
    let mut bytes = Vec::new();
    file.take(WORKBOOK_BYTES.most + 1).read_to_end(&mut bytes)?;
    WORKBOOK_BYTES.check(bytes.len())?;
    Ok(bytes)
}

fn read_grid(bytes: Vec<u8>) -> Result<Grid, TableFault> {
    let parts = Parts::open(&bytes)?;
    if parts.has(ods::MANIFEST) { ods::read(&parts) } else { xlsx::read(&parts) }
}
