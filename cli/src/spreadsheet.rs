//! CSV in which no cell can run as a formula.

use std::borrow::Cow;
use std::io::{self, Write};

use crate::terminal::safe_text;

/// Writes rows of text.
pub struct Sheet<W: Write>(csv::Writer<W>);

impl<W: Write> Sheet<W> {
    /// Starts a sheet with its header row.
    pub fn new(out: W, header: &[&str]) -> io::Result<Self> {
        let mut sheet = Self(csv::Writer::from_writer(out));
        sheet.row(header)?;
        Ok(sheet)
    }

    /// Writes one row. A cell that a spreadsheet would evaluate gets a leading apostrophe.
    pub fn row(&mut self, cells: &[&str]) -> io::Result<()> {
        cells.iter().try_for_each(|cell| self.0.write_field(&*inert(cell)))?;
        Ok(self.0.write_record(None::<&[u8]>)?)
    }

    /// The stream that rows go to.
    pub fn out(&self) -> &W {
        self.0.get_ref()
    }

    /// Writes what is still buffered.
    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Spreadsheets in many locales split on semicolons whatever the quoting, so what follows one is
/// guarded like the start of a cell.
fn inert(cell: &str) -> Cow<'_, str> {
    let is_formula =
        |part: &str| part.trim_start_matches([' ', '"', '\'']).starts_with(['=', '+', '-', '@']);
    let guard = |part: &str| format!("{}{part}", if is_formula(part) { "'" } else { "" });
    let cell = safe_text(cell);
    if !cell.split(';').any(is_formula) {
        return cell;
    }
    cell.split(';').map(guard).collect::<Vec<_>>().join(";").into()
}

#[cfg(test)]
mod tests {
    use super::inert;

    #[test]
    fn no_cell_starts_a_formula() {
        for (cell, written) in [
            ("a.html?x=1", "a.html?x=1"),
            ("=1+1", "'=1+1"),
            (" @SUM(A1)", "' @SUM(A1)"),
            ("\t=1", "\\t=1"),
            ("a;=1", "a;'=1"),
            ("'-1", "''-1"),
        ] {
            assert_eq!(inert(cell), written);
        }
    }
}
