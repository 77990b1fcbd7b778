//! Where a PDF's objects are: its cross-reference tables and streams (ISO 32000 §7.5). Viewers
//! repair damaged ones each in its own way, so none is repaired here.

use std::collections::HashSet;

use lopdf::{Dictionary, Object};

use super::file::{Entry, File, damaged_table};
use super::syntax::Parser;
use crate::ReadError;
use crate::container::limits::PDF_OBJECTS;
use crate::error::CUT_SHORT;

/// The entries of one update, and how many all updates have had.
#[derive(Default)]
struct Section {
    entries: Vec<(u32, Entry)>,
    total: u64,
}

impl Section {
    fn add(&mut self, id: u64, entry: Entry) -> Result<(), ReadError> {
        self.total += 1;
        PDF_OBJECTS.check(self.total)?;
        // Some writers mark a number that they skip as in use, at offset zero.
        let entry = if entry == Entry::At(0) { Entry::Free } else { entry };
        self.entries.push((id.try_into().map_err(|_| damaged_table())?, entry));
        Ok(())
    }
}

impl File<'_> {
    /// Fills the table from the newest update back, and gives the newest trailer.
    pub(crate) fn read_cross_references(&mut self) -> Result<Dictionary, ReadError> {
        let mut next = Some(self.last_section()?);
        let (mut section, mut seen, mut newest) = (Section::default(), HashSet::new(), None);
        while let Some(offset) = next.filter(|offset| seen.insert(*offset)) {
            let trailer = match self.table_at(offset, &mut section)? {
                Some(trailer) => trailer,
                None => self.xref_stream_at(offset, &mut section)?,
            };
            // A hybrid file's table lists as free the objects that only its stream has.
            if let Some(offset) = offset_in(&trailer, b"XRefStm") {
                self.xref_stream_at(offset, &mut section)?;
                section.entries.sort_by_key(|(_, entry)| *entry == Entry::Free);
            }
            for (id, entry) in section.entries.drain(..) {
                self.table.entry(id).or_insert(entry);
            }
            next = offset_in(&trailer, b"Prev").filter(|offset| *offset > 0);
            newest.get_or_insert(trailer);
        }
        newest.ok_or_else(damaged_table)
    }

    fn last_section(&self) -> Result<u64, ReadError> {
        let keyword = memchr::memmem::rfind(self.bytes, b"startxref");
        let keyword = keyword.ok_or_else(|| ReadError::damaged(CUT_SHORT))?;
        let mut parser = Parser::at(self.bytes, keyword as u64, &self.steps);
        let offset = parser.eat(b"startxref").and_then(|_| parser.number())?;
        // A later update that has lost its end must not pass for the earlier document.
        let is_last = memchr::memmem::find(parser.rest, b" obj").is_none();
        offset.filter(|_| is_last).ok_or_else(|| ReadError::damaged(CUT_SHORT))
    }

    /// Reads a table and gives its trailer, if a table is what lies at `offset`.
    fn table_at(
        &self,
        offset: u64,
        section: &mut Section,
    ) -> Result<Option<Dictionary>, ReadError> {
        let mut parser = Parser::at(self.bytes, offset, &self.steps);
        if !parser.eat(b"xref")? {
            return Ok(None);
        }
        while !parser.eat(b"trailer")? {
            let (first, count) =
                parser.number()?.zip(parser.number()?).ok_or_else(damaged_table)?;
            for id in first..first.saturating_add(count) {
                match (parser.number()?, parser.number()?, parser.word()?) {
                    (Some(offset), Some(_), b"n") => section.add(id, Entry::At(offset))?,
                    (Some(_), Some(_), b"f") => section.add(id, Entry::Free)?,
                    _ => return Err(damaged_table()),
                }
            }
        }
        let Object::Dictionary(trailer) = parser.object()? else { return Err(damaged_table()) };
        Ok(Some(trailer))
    }

    fn xref_stream_at(
        &mut self,
        offset: u64,
        section: &mut Section,
    ) -> Result<Dictionary, ReadError> {
        let (trailer, content) = self.stream_at(offset, None)?;
        let Some(&[a @ 0..=8, b @ 1..=8, c @ 0..=8]) = numbers(&trailer, b"W").as_deref() else {
            return Err(damaged_table());
        };
        let whole = || Some(vec![0, offset_in(&trailer, b"Size")?]);
        let ranges = numbers(&trailer, b"Index").or_else(whole).ok_or_else(damaged_table)?;
        let mut rows = content.chunks_exact((a + b + c) as usize);
        let number = |bytes: &[u8]| bytes.iter().fold(0, |sum, &byte| sum << 8 | u64::from(byte));
        for id in ranges.chunks_exact(2).flat_map(|range| range[0]..range[0] + range[1]) {
            let (kind, rest) = rows.next().ok_or_else(damaged_table)?.split_at(a as usize);
            let place = number(&rest[..b as usize]);
            let entry = match if kind.is_empty() { 1 } else { number(kind) } {
                1 => Entry::At(place),
                2 => Entry::Within(place.try_into().map_err(|_| damaged_table())?),
                _ => Entry::Free,
            };
            section.add(id, entry)?;
        }
        Ok(trailer)
    }
}

fn whole_number(value: &Object) -> Option<u64> {
    value.as_i64().ok()?.try_into().ok()
}

fn offset_in(trailer: &Dictionary, key: &[u8]) -> Option<u64> {
    whole_number(trailer.get(key).ok()?)
}

fn numbers(trailer: &Dictionary, key: &[u8]) -> Option<Vec<u64>> {
    trailer.get(key).ok()?.as_array().ok()?.iter().map(whole_number).collect()
}
