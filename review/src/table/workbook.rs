//! The table in a workbook of Excel (xlsx) or LibreOffice (ods). A row's number serves as its line.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read, Seek};
use std::sync::Arc;

use calamine::{Data, Ods, Reader, Xlsx};
use csv::ByteRecord;
use refseal_manifest::log::holds_password;

use super::header::Header;
use super::limits::{WORKBOOK_BYTES, WORKBOOK_CELLS};
use super::record::{Format, Record, is_blank};
use super::{Fault, TableOptions};

/// The rows of a sheet that are not empty, by their numbers from 1.
type Rows = BTreeMap<u64, ByteRecord>;

/// Programs that write a formula often leave it to Excel to work out. Its cell must not pass as blank.
const NO_RESULT: &str = "(a formula with no stored result)";

pub(super) fn is_one(start: &[u8]) -> bool {
    start.starts_with(b"PK\x03\x04")
}

/// The header and the rows of the one sheet that has a header, or that was chosen. `skipped` gets
/// the names of the sheets that have cells and no header.
pub(super) fn read(
    bytes: &[u8],
    options: &TableOptions,
    skipped: &mut Vec<String>,
) -> Result<(Arc<Header>, Vec<Record>), Fault> {
    parts(Cursor::new(bytes), |_| {})?;
    let mut sheets = sheets(bytes)?;
    if let Some(chosen) = &options.sheet {
        let names = sheets.iter().map(|(name, _)| name.clone()).collect();
        sheets.retain(|(name, _)| name == chosen);
        sheets.first().ok_or(Fault::NoSuchSheet(names))?;
    }
    let mut tables = Vec::new();
    for (name, rows) in sheets {
        let header = |cells: &ByteRecord| Header::new(cells, &options.columns);
        let has_cells = !rows.is_empty();
        let mut rows = rows.into_iter().skip_while(|(_, cells)| !header(cells).is_plausible());
        let Some((_, names)) = rows.next() else {
            skipped.extend(has_cells.then_some(name));
            continue;
        };
        let header = Arc::new(header(&names));
        let record =
            |(line, cells)| Record { line, header: header.clone(), cells, format: Format::Sheet };
        let records = rows.filter(|(_, cells)| *cells != names).map(record).collect();
        tables.push((name, (header, records)));
    }
    match tables.len() {
        0 => Err(Fault::NoHeader),
        1 => Ok(tables.swap_remove(0).1),
        _ => Err(Fault::UnclearSheet(tables.into_iter().map(|(name, _)| name).collect())),
    }
}

/// Whether any part of it holds a URL with a password, be that in a cell, a link or a comment.
pub(super) fn has_password(file: impl Read + Seek) -> Result<bool, Fault> {
    let mut found = false;
    let holds =
        |part: &[u8]| String::from_utf8_lossy(part).split(['<', '>', '"']).any(holds_password);
    parts(file, |part| found |= holds(part)).map(|()| found)
}

/// Inflates each part, within a limit that the library which parses them does not have.
fn parts(file: impl Read + Seek, mut each: impl FnMut(&[u8])) -> Result<(), Fault> {
    let (mut zip, mut total) = (zip::ZipArchive::new(file).map_err(damaged)?, 0);
    for position in 0..zip.len() {
        let (file, mut part) = (zip.by_index(position).map_err(damaged)?, Vec::new());
        total += file
            .take(WORKBOOK_BYTES.most + 1)
            .read_to_end(&mut part)
            .map_err(damaged::<io::Error>)?;
        WORKBOOK_BYTES.check(total)?;
        each(&part);
    }
    Ok(())
}

fn sheets(bytes: &[u8]) -> Result<Vec<(String, Rows)>, Fault> {
    let (mut sheets, mut filled) = (Vec::new(), Filled::default());
    if memchr::memmem::find(bytes, b"content.xml").is_some() {
        for (name, range) in Ods::new(Cursor::new(bytes)).map_err(damaged)?.worksheets() {
            let ((top, left), mut rows) = (range.start().unwrap_or_default(), Rows::new());
            for (row, column, value) in range.used_cells() {
                filled.add(&mut rows, (top + row as u32, left + column as u32), value)?;
            }
            sheets.push((name, rows));
        }
        return Ok(sheets);
    }
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let worksheets =
        workbook.sheets_metadata().iter().filter(|it| it.typ == calamine::SheetType::WorkSheet);
    for name in Vec::from_iter(worksheets.map(|sheet| sheet.name.clone())) {
        // Cell by cell: the whole range would take memory for every empty cell before a stray one.
        let (mut cells, mut rows) =
            (workbook.worksheet_cells_reader(&name).map_err(damaged)?, Rows::new());
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
            let value = match Data::from(cell.value) {
                Data::Empty if cell.formula.is_some() => Data::String(NO_RESULT.to_owned()),
                value => value,
            };
            filled.add(&mut rows, cell.pos, &value)?;
        }
        sheets.push((name, rows));
    }
    Ok(sheets)
}

/// What the rows of all sheets hold so far.
#[derive(Default)]
struct Filled {
    cells: usize,
    bytes: usize,
}

impl Filled {
    fn add(
        &mut self,
        rows: &mut Rows,
        (row, column): (u32, u32),
        value: &Data,
    ) -> Result<(), Fault> {
        let text = text(value);
        if is_blank(text.as_bytes()) {
            return Ok(());
        }
        let cells = rows.entry(u64::from(row) + 1).or_default();
        let gap = (column as usize).checked_sub(cells.len());
        let gap = gap.ok_or_else(|| damaged("its cells are out of order"))?;
        (self.cells, self.bytes) = (self.cells + gap + 1, self.bytes + text.len());
        WORKBOOK_CELLS.check(self.cells).and(WORKBOOK_BYTES.check(self.bytes))?;
        cells.extend(std::iter::repeat_n("", gap).chain([&*text]));
        Ok(())
    }
}

/// A date is stored as a number of days, which would say nothing to a reader of the log.
fn text(value: &Data) -> String {
    match value {
        Data::DateTime(date) if date.is_datetime() => match date.to_ymd_hms_milli() {
            (_, _, _, hour, minute, second, _) if date.as_f64() < 1.0 => {
                format!("{hour:02}:{minute:02}:{second:02}")
            }
            (year, month, day, 0, 0, 0, _) => format!("{year:04}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")
            }
        },
        other => other.to_string(),
    }
}

fn damaged<E: ToString>(cause: E) -> Fault {
    Fault::DamagedWorkbook(cause.to_string())
}
