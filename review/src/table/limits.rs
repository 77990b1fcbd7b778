//! Limits on a table. Rows of text are read one at a time, so their number has none.

use refseal_manifest::limits::Limit;

/// This much is tried with every separator. A title is a few lines.
pub(super) const PREAMBLE_BYTES: Limit =
    Limit { what: "bytes above a table's header", most: 256 << 10 };

/// A row is kept in memory. This is room for three of the longest URLs, and for notes.
pub(super) const ROW_BYTES: Limit = Limit { what: "bytes in a row of a table", most: 8 << 20 };

/// A workbook is kept in memory. This is room for 250,000 usual rows, as Excel writes them.
pub(super) const WORKBOOK_BYTES: Limit =
    Limit { what: "uncompressed bytes in a workbook", most: 256 << 20 };

/// Forty columns for each of those rows. Blank cells before a filled one count.
pub(super) const WORKBOOK_CELLS: Limit = Limit { what: "cells in a workbook", most: 10_000_000 };

/// About as many as one sheet of Excel has. Empty rows do not count, and repeated ones do.
pub(super) const WORKBOOK_ROWS: Limit = Limit { what: "rows in a workbook", most: 1_100_000 };

/// Real workbooks have a few hundred at most.
pub(super) const WORKBOOK_SHEETS: Limit = Limit { what: "sheets in a workbook", most: 10_000 };

/// Excel and LibreOffice have no more.
pub(super) const SHEET_COLUMNS: Limit = Limit { what: "columns in a sheet", most: 16_384 };

/// Those of sheets and of their parts are kept, and are quoted in messages. Excel allows 31 characters.
pub(super) const WORKBOOK_NAME_BYTES: Limit =
    Limit { what: "bytes in a name in a workbook", most: 1 << 10 };
