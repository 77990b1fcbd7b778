//! The cells of an Excel workbook (ECMA-376 part 1, §18).

use std::collections::{HashMap, HashSet};

use super::dates::DateStyles;
use super::grid::{CellText, Grid, NO_RESULT};
use super::parts::{Parts, XmlStep, append};
use crate::table::TableFault;
use crate::table::error::damaged;
use crate::table::limits::{WORKBOOK_CELLS, WORKBOOK_SHEETS};

pub(super) fn read(parts: &Parts) -> Result<Grid, TableFault> {
    let book = related(parts, "", |_, kind| kind == "officeDocument")?.into_values().next();
    let book = book.ok_or_else(|| damaged("it names no workbook"))?.1;
    let (mut sheets, mut from_1904) = (Vec::new(), false);
    parts.read(&book, |markup| {
        match markup {
            XmlStep::Start("sheet", tag) => {
                WORKBOOK_SHEETS.check(sheets.len() + 1)?;
                sheets.push([tag.name("name")?, tag.name("id")?]);
            }
            XmlStep::Start("workbookPr", tag) => {
                from_1904 |= matches!(tag.get("date1904")?.as_deref(), Some("1" | "true"));
            }
            _ => {}
        }
        Ok(())
    })?;
    if sheets.is_empty() {
        return Err(damaged("it has no sheets"));
    }
    let ids: HashSet<_> = sheets.iter().map(|[_, id]| &**id).collect();
    let is_wanted =
        |id: &str, kind: &str| ids.contains(id) || matches!(kind, "styles" | "sharedStrings");
    let targets = related(parts, &book, is_wanted)?;
    let part_of = |wanted| {
        let named = targets.values().find(|(kind, _)| kind == wanted).map(|(_, path)| path.clone());
        Some(named.unwrap_or(format!("xl/{wanted}.xml"))).filter(|path| parts.has(path))
    };

    let mut grid = Grid::default();
    let strings = part_of("sharedStrings").map(|path| shared_strings(parts, &path, &mut grid));
    let strings = strings.transpose()?.unwrap_or_default();
    let dates = DateStyles::read(parts, part_of("styles").as_deref(), from_1904)?;
    let mut read_parts = HashSet::new();
    for [name, id] in &sheets {
        let (kind, path) =
            targets.get(id).ok_or_else(|| damaged(format!("its sheet `{name}` has no part")))?;
        if kind != "worksheet" {
            continue;
        }
        if !read_parts.insert(path.to_ascii_lowercase()) {
            return Err(damaged(format!("several of its sheets name the part `{path}`")));
        }
        grid.begin_sheet(name.clone())?;
        let (row, column, cell) = Default::default();
        let mut sheet =
            SheetReader { grid: &mut grid, strings: &strings, dates: &dates, row, column, cell };
        parts.read(path, |markup| sheet.take(markup))?;
    }
    Ok(grid)
}

/// The kind and the path of the wanted parts that `source` is related to, by their ids.
fn related(
    parts: &Parts,
    source: &str,
    is_wanted: impl Fn(&str, &str) -> bool,
) -> Result<HashMap<String, (String, String)>, TableFault> {
    let (folder, name) = source.split_at(source.rfind('/').map_or(0, |slash| slash + 1));
    let mut found = HashMap::new();
    parts.read(&format!("{folder}_rels/{name}.rels"), |markup| {
        let XmlStep::Start("Relationship", tag) = markup else { return Ok(()) };
        let [id, kind] = [tag.name("Id")?, tag.name("Type")?];
        let kind = kind.rsplit('/').next().unwrap_or_default();
        if is_wanted(&id, kind) {
            found.insert(id, (kind.to_owned(), join(folder, &tag.name("Target")?)));
        }
        // Besides its sheets, a workbook has its styles and its strings.
        Ok(WORKBOOK_SHEETS.check(found.len().saturating_sub(2))?)
    })?;
    Ok(found)
}

fn join(folder: &str, target: &str) -> String {
    let folder = if target.starts_with('/') { "" } else { folder };
    let mut segments = Vec::new();
    for segment in folder.split('/').chain(target.split(['/', '\\'])) {
        match segment {
            "" | "." => {}
            ".." => _ = segments.pop(),
            name => segments.push(name),
        }
    }
    segments.join("/")
}

fn shared_strings(parts: &Parts, path: &str, grid: &mut Grid) -> Result<Vec<CellText>, TableFault> {
    let (mut strings, mut string) = (Vec::new(), StoredText::default());
    parts.read(path, |markup| {
        if !matches!(markup, XmlStep::End("si")) {
            return string.take(&markup);
        }
        WORKBOOK_CELLS.check(strings.len() + 1)?;
        strings.push(grid.store(&unescape(&std::mem::take(&mut string).text))?);
        Ok(())
    })?;
    Ok(strings)
}

/// The text of a value, or of a string with its runs and without its phonetic hints.
#[derive(Default)]
struct StoredText {
    text: String,
    is_present: bool,
    is_open: bool,
    is_hint: bool,
}

impl StoredText {
    fn take(&mut self, markup: &XmlStep) -> Result<(), TableFault> {
        match markup {
            XmlStep::Start("t" | "v", _) => (self.is_present, self.is_open) = (true, true),
            XmlStep::End("t" | "v") => self.is_open = false,
            XmlStep::Start("rPh", _) => self.is_hint = true,
            XmlStep::End("rPh") => self.is_hint = false,
            XmlStep::Text(text) if self.is_open && !self.is_hint => append(&mut self.text, text)?,
            _ => {}
        }
        Ok(())
    }
}

/// §22.9.2.19: `_x000D_` stands for a character that XML cannot carry.
fn unescape(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("_x") {
        let digits = after.get(..5).and_then(|code| code.strip_suffix('_'));
        let code = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        plain += before;
        match code.and_then(char::from_u32) {
            Some(character) => {
                plain.push(character);
                rest = &after[5..];
            }
            None => {
                plain += "_x";
                rest = after;
            }
        }
    }
    plain + rest
}

struct SheetReader<'a> {
    grid: &'a mut Grid,
    strings: &'a [CellText],
    dates: &'a DateStyles,
    /// The open row's number from 1, and the next column from 0.
    row: u64,
    column: u64,
    cell: Option<XlsxCell>,
}

struct XlsxCell {
    kind: String,
    style: u64,
    has_formula: bool,
    value: StoredText,
}

impl SheetReader<'_> {
    fn take(&mut self, markup: XmlStep) -> Result<(), TableFault> {
        match (&markup, &mut self.cell) {
            (XmlStep::Start("row", tag), None) => {
                self.row = tag.number("r")?.unwrap_or(self.row.saturating_add(1));
                self.column = 0;
            }
            (XmlStep::End("row"), None) => self.grid.end_row(self.row, 1)?,
            (XmlStep::Start("c", tag), None) => {
                self.column = tag.get("r")?.and_then(|name| column(&name)).unwrap_or(self.column);
                self.cell = Some(XlsxCell {
                    kind: tag.get("t")?.unwrap_or_default(),
                    style: tag.number("s")?.unwrap_or(0),
                    has_formula: false,
                    value: StoredText::default(),
                });
            }
            (XmlStep::End("c"), Some(_)) => self.end_cell()?,
            (XmlStep::Start("f", _), Some(cell)) => cell.has_formula = true,
            (_, Some(cell)) => cell.value.take(&markup)?,
            (_, None) => {}
        }
        Ok(())
    }

    fn end_cell(&mut self) -> Result<(), TableFault> {
        let Some(XlsxCell { kind, style, has_formula, value }) = self.cell.take() else {
            return Ok(());
        };
        let is_string = matches!(&*kind, "str" | "inlineStr") && value.is_present;
        let text = match (&*kind, value.text.trim()) {
            _ if is_string => self.grid.store(&unescape(&value.text))?,
            (_, "") if has_formula => self.grid.store(NO_RESULT)?,
            (_, "") => CellText::default(),
            ("s", index) => {
                let string = index.parse().ok().and_then(|index: usize| self.strings.get(index));
                *string.ok_or_else(|| damaged("a cell names a string that it does not have"))?
            }
            ("b", flag) => self.grid.store(if flag == "0" { "false" } else { "true" })?,
            ("" | "n", number) if let Ok(number) = number.parse::<f64>() => {
                self.grid.store(&self.dates.show(number, style))?
            }
            (_, other) => self.grid.store(other)?,
        };
        self.grid.fill(self.column, 1, text)?;
        self.column = self.column.saturating_add(1);
        Ok(())
    }
}

/// The column, from 0, of a cell with a name such as `AB12`.
fn column(name: &str) -> Option<u64> {
    let letters = name.bytes().take_while(u8::is_ascii_alphabetic);
    let digits = letters.map(|letter| u64::from(letter.to_ascii_uppercase() - b'A') + 1);
    digits.fold(0_u64, |sum, digit| sum.saturating_mul(26).saturating_add(digit)).checked_sub(1)
}
