//! The cells of an OpenDocument spreadsheet (ODF 1.3 part 3, §9.1).

use super::grid::{Grid, NO_RESULT};
use super::parts::{Parts, Tag, XmlStep, append};
use crate::table::TableFault;
use crate::table::error::damaged;
use crate::table::limits::{ROW_BYTES, WORKBOOK_BYTES};

pub(super) const MANIFEST: &str = "META-INF/manifest.xml";

pub(super) fn read(parts: &Parts) -> Result<Grid, TableFault> {
    parts.read(MANIFEST, |markup| match markup {
        XmlStep::Start("encryption-data", _) => Err(TableFault::OldWorkbook),
        _ => Ok(()),
    })?;
    let mut reader = OdsReader::default();
    parts.read("content.xml", |markup| reader.take(markup))?;
    if !reader.is_spreadsheet {
        return Err(damaged("it is another kind of OpenDocument file"));
    }
    Ok(reader.grid)
}

#[derive(Default)]
struct OdsReader {
    grid: Grid,
    is_spreadsheet: bool,
    /// The number of rows above the open one, and how many that stands for.
    rows_above: u64,
    row_count: u64,
    column: u64,
    cell: Option<OdsCell>,
    /// How many elements are open whose content is no part of a sheet's cells.
    skipped: usize,
    /// How many spaces have been stated by their number.
    spaces: u64,
}

struct OdsCell {
    count: u64,
    /// The value in its attributes, of which its paragraphs are only the display.
    value: Option<String>,
    has_formula: bool,
    text: String,
    paragraphs: usize,
    /// How many elements are open in it.
    depth: usize,
}

impl OdsReader {
    fn take(&mut self, markup: XmlStep) -> Result<(), TableFault> {
        match markup {
            XmlStep::Start(..) if self.skipped > 0 => self.skipped += 1,
            XmlStep::End(_) if self.skipped > 0 => self.skipped -= 1,
            XmlStep::Text(_) if self.skipped > 0 => {}
            _ if self.cell.is_some() => self.take_in_cell(markup)?,
            XmlStep::Start("spreadsheet", _) => self.is_spreadsheet = true,
            XmlStep::Start("shapes" | "dde-links" | "tracked-changes", _) => self.skipped = 1,
            XmlStep::Start("table", tag) => {
                self.grid.begin_sheet(tag.name("name")?)?;
                self.rows_above = 0;
            }
            XmlStep::Start("table-row", tag) => {
                (self.row_count, self.column) = (count(&tag, "number-rows-repeated")?, 0);
            }
            XmlStep::End("table-row") => {
                self.grid.end_row(self.rows_above.saturating_add(1), self.row_count.max(1))?;
                self.rows_above = self.rows_above.saturating_add(self.row_count);
            }
            XmlStep::Start("table-cell" | "covered-table-cell", tag) => {
                self.cell = Some(OdsCell::begin(&tag)?);
            }
            _ => {}
        }
        Ok(())
    }

    fn take_in_cell(&mut self, markup: XmlStep) -> Result<(), TableFault> {
        let Some(cell) = &mut self.cell else { return Ok(()) };
        match markup {
            XmlStep::Start("p" | "h", _) if cell.depth == 0 => {
                append(&mut cell.text, if cell.paragraphs > 0 { "\n" } else { "" })?;
                (cell.paragraphs, cell.depth) = (cell.paragraphs + 1, 1);
            }
            // A comment, or a drawing that is anchored to the cell.
            XmlStep::Start(name, _) if cell.depth == 0 || name == "annotation" => self.skipped = 1,
            XmlStep::Start(name, tag) => {
                cell.depth += 1;
                match name {
                    "s" => {
                        let spaces = count(&tag, "c")?;
                        ROW_BYTES.check(spaces)?;
                        self.spaces += spaces;
                        WORKBOOK_BYTES.check(self.spaces)?;
                        append(&mut cell.text, &" ".repeat(spaces as usize))?;
                    }
                    "tab" => append(&mut cell.text, "\t")?,
                    "line-break" => append(&mut cell.text, "\n")?,
                    _ => {}
                }
            }
            XmlStep::Text(text) if cell.depth > 0 => append(&mut cell.text, text)?,
            XmlStep::Text(_) => {}
            XmlStep::End(_) if cell.depth > 0 => cell.depth -= 1,
            XmlStep::End(_) => {
                let text = self.grid.store(cell.content())?;
                self.grid.fill(self.column, cell.count, text)?;
                self.column = self.column.saturating_add(cell.count);
                self.cell = None;
            }
        }
        Ok(())
    }
}

impl OdsCell {
    fn begin(tag: &Tag) -> Result<Self, TableFault> {
        let value = match tag.get("value-type")?.as_deref() {
            None => None,
            Some("float" | "percentage" | "currency") => tag.get("value")?,
            Some(kind) => tag.get(&format!("{kind}-value"))?,
        };
        Ok(Self {
            count: count(tag, "number-columns-repeated")?,
            // LibreOffice gives an error such as `#N/A` an empty value.
            value: value.filter(|value| !value.is_empty()),
            has_formula: tag.get("formula")?.is_some(),
            text: String::new(),
            paragraphs: 0,
            depth: 0,
        })
    }

    fn content(&self) -> &str {
        match &self.value {
            Some(value) => value,
            None if self.has_formula && self.paragraphs == 0 => NO_RESULT,
            None => &self.text,
        }
    }
}

fn count(tag: &Tag, name: &str) -> Result<u64, TableFault> {
    Ok(tag.number(name)?.unwrap_or(1).max(1))
}
