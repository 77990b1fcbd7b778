//! The filled cells of a workbook. Repeats share their text, and count as if they did not.

use std::iter;
use std::ops::Range;

use csv::ByteRecord;

use crate::table::TableFault;
use crate::table::error::damaged;
use crate::table::limits::{
    ROW_BYTES, SHEET_COLUMNS, WORKBOOK_BYTES, WORKBOOK_CELLS, WORKBOOK_ROWS, WORKBOOK_SHEETS,
};
use crate::table::record::is_blank;

/// Programs that write a formula often leave it to Excel to work out. Its cell must not pass as blank.
pub(super) const NO_RESULT: &str = "(a formula with no stored result)";

/// Where the text of a cell is in its [`Grid`]. The default is blank.
#[derive(Clone, Copy, Default)]
pub(super) struct CellText {
    start: u32,
    length: u32,
}

#[derive(Default)]
pub(super) struct Grid {
    text: String,
    cells: Vec<CellText>,
    /// Each row that is not empty: its number from 1, and its place in `cells`.
    rows: Vec<(u64, Range<u32>)>,
    /// Each sheet's name, and the position of its first row.
    sheets: Vec<(String, usize)>,
    /// Where the cells of the open row start, and how much text they have.
    row_start: usize,
    row_bytes: u64,
    /// The totals with all repeats written out.
    all_cells: u64,
    all_bytes: u64,
}

impl Grid {
    pub(super) fn begin_sheet(&mut self, name: String) -> Result<(), TableFault> {
        WORKBOOK_SHEETS.check(self.sheets.len() + 1)?;
        self.sheets.push((name, self.rows.len()));
        Ok(())
    }

    /// Stores a text that any number of cells may then have.
    pub(super) fn store(&mut self, text: &str) -> Result<CellText, TableFault> {
        if is_blank(text.as_bytes()) {
            return Ok(CellText::default());
        }
        WORKBOOK_BYTES.check(self.text.len() + text.len())?;
        let stored = CellText { start: self.text.len() as u32, length: text.len() as u32 };
        self.text.push_str(text);
        Ok(stored)
    }

    /// Puts `text` into `count` cells of the open row, the first of them in `column`, from 0.
    pub(super) fn fill(
        &mut self,
        column: u64,
        count: u64,
        text: CellText,
    ) -> Result<(), TableFault> {
        if text.length == 0 {
            return Ok(());
        }
        SHEET_COLUMNS.check(column.saturating_add(count))?;
        let gap = (column as usize).checked_sub(self.cells.len() - self.row_start);
        let gap = gap.ok_or_else(|| damaged("its cells are out of order"))?;
        self.row_bytes += count * u64::from(text.length);
        ROW_BYTES.check(self.row_bytes)?;
        self.cells.extend(iter::repeat_n(CellText::default(), gap));
        self.cells.extend(iter::repeat_n(text, count as usize));
        Ok(())
    }

    /// Ends the open row, which stands for `count` rows from the one with `number` on.
    pub(super) fn end_row(&mut self, number: u64, count: u64) -> Result<(), TableFault> {
        let cells = self.row_start as u32..self.cells.len() as u32;
        if cells.is_empty() {
            return Ok(());
        }
        WORKBOOK_ROWS.check(count.saturating_add(self.rows.len() as u64))?;
        self.all_cells += count * cells.len() as u64;
        self.all_bytes += count * self.row_bytes;
        WORKBOOK_CELLS.check(self.all_cells)?;
        WORKBOOK_BYTES.check(self.all_bytes)?;
        self.rows.extend((0..count).map(|repeat| (number.saturating_add(repeat), cells.clone())));
        (self.row_start, self.row_bytes) = (self.cells.len(), 0);
        Ok(())
    }

    /// Each sheet's name, and the positions of its rows.
    pub(super) fn sheets(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        let ends = self.sheets.iter().skip(1).map(|(_, first)| *first).chain([self.rows.len()]);
        self.sheets.iter().zip(ends).map(|((name, first), end)| (&**name, *first..end))
    }

    /// Whether the row at `position` is stored as a repeat of the one above it.
    pub(super) fn is_repeat(&self, position: usize) -> bool {
        position > 0 && self.rows[position - 1].1 == self.rows[position].1
    }

    /// The number and the cells of the row at `position`.
    pub(super) fn row(&self, position: usize) -> (u64, ByteRecord) {
        let (number, cells) = &self.rows[position];
        let text = |cell: &CellText| &self.text[cell.start as usize..][..cell.length as usize];
        (*number, self.cells[cells.start as usize..cells.end as usize].iter().map(text).collect())
    }
}
