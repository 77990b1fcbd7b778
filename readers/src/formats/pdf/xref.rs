//! Where a PDF's objects are: its cross-reference tables and streams (ISO 32000 §7.5).

use std::collections::HashSet;

use super::file::{PdfFile, XrefEntry, damaged_table};
use super::object::{Dictionary, Object};
use super::syntax::PdfParser;
use crate::ReadError;
use crate::archive::CUT_SHORT;
use crate::container::limits::PDF_OBJECTS;

/// The entries of one update, and how many the updates read before it had.
#[derive(Default)]
struct Section {
    entries: Vec<(u32, XrefEntry)>,
    others: usize,
}

impl Section {
    fn add(&mut self, id: u64, entry: XrefEntry) -> Result<(), ReadError> {
        PDF_OBJECTS.check(self.others + self.entries.len() + 1)?;
        // Some writers mark a number that they skip as in use, at offset zero.
        let entry = if entry == XrefEntry::At(0) { XrefEntry::Free } else { entry };
        self.entries.push((id.try_into().map_err(|_| damaged_table())?, entry));
        Ok(())
    }
}

impl PdfFile<'_> {
    /// Fills the table from the newest update back, and gives the newest trailer.
    pub(crate) fn read_cross_references(&mut self) -> Result<Dictionary, ReadError> {
        let mut next = Some(self.last_section()?);
        let (mut section, mut seen, mut newest) = (Section::default(), HashSet::new(), None);
        while let Some(offset) = next.filter(|offset| seen.insert(*offset)) {
            let trailer = match self.source.parse(offset, |parser| table(parser, &mut section))?.0 {
                Some(trailer) => trailer,
                None => self.xref_stream_at(offset, &mut section)?,
            };
            // A hybrid file's table lists as free the objects that only its stream has.
            if let Some(offset) = trailer.get(b"XRefStm").whole_number() {
                self.xref_stream_at(offset, &mut section)?;
                section.entries.sort_by_key(|(_, entry)| *entry == XrefEntry::Free);
            }
            section.others += section.entries.len();
            self.table.reserve(section.entries.len());
            for (id, entry) in section.entries.drain(..) {
                self.table.entry(id).or_insert(entry);
            }
            next = trailer.get(b"Prev").whole_number().filter(|offset| *offset > 0);
            newest.get_or_insert(trailer);
        }
        newest.ok_or_else(damaged_table)
    }

    fn last_section(&self) -> Result<u64, ReadError> {
        let cut_short = || ReadError::damaged(CUT_SHORT);
        let keyword = self.source.closing(b"startxref")?.ok_or_else(cut_short)?;
        let (offset, _) = self
            .source
            .parse(keyword, |parser| parser.eat(b"startxref").and_then(|_| parser.number()))?;
        offset.ok_or_else(cut_short)
    }

    fn xref_stream_at(
        &mut self,
        offset: u64,
        section: &mut Section,
    ) -> Result<Dictionary, ReadError> {
        let (trailer, stream) = self.stream_at(offset, None)?;
        let content = stream.content(self.source.budget)?;
        let Some(&[a @ 0..=8, b @ 1..=8, c @ 0..=8]) = numbers(&trailer, b"W").as_deref() else {
            return Err(damaged_table());
        };
        let whole = || Some(vec![0, trailer.get(b"Size").whole_number()?]);
        let ranges = numbers(&trailer, b"Index").or_else(whole).ok_or_else(damaged_table)?;
        let mut rows = content.chunks_exact((a + b + c) as usize);
        let number = |bytes: &[u8]| bytes.iter().fold(0, |sum, &byte| sum << 8 | u64::from(byte));
        for id in ranges.chunks_exact(2).flat_map(|range| range[0]..range[0] + range[1]) {
            let (kind, rest) = rows.next().ok_or_else(damaged_table)?.split_at(a as usize);
            let place = number(&rest[..b as usize]);
            let entry = match if kind.is_empty() { 1 } else { number(kind) } {
                1 => XrefEntry::At(place),
                2 => XrefEntry::Within(place.try_into().map_err(|_| damaged_table())?),
                _ => XrefEntry::Free,
            };
            section.add(id, entry)?;
        }
        Ok(trailer)
    }
}

/// Reads a table and gives its trailer, if a table is what comes next.
fn table(parser: &mut PdfParser, section: &mut Section) -> Result<Option<Dictionary>, ReadError> {
    if !parser.eat(b"xref")? {
        return Ok(None);
    }
    // This may be a second try, with more of the file.
    section.entries.clear();
    while !parser.eat(b"trailer")? {
        let (first, count) = parser.number()?.zip(parser.number()?).ok_or_else(damaged_table)?;
        for id in first..first.saturating_add(count) {
            match (parser.number()?, parser.number()?, parser.word()?) {
                (Some(offset), Some(_), b"n") => section.add(id, XrefEntry::At(offset))?,
                (Some(_), Some(_), b"f") => section.add(id, XrefEntry::Free)?,
                _ => return Err(damaged_table()),
            }
        }
    }
    let Object::Dictionary(trailer) = parser.object()? else { return Err(damaged_table()) };
    Ok(Some(trailer))
}

fn numbers(trailer: &Dictionary, key: &[u8]) -> Option<Vec<u64>> {
    let Object::Array(values) = trailer.get(key) else { return None };
    values.iter().map(Object::whole_number).collect()
}
