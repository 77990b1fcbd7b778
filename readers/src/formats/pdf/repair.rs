//! Finds a PDF's objects without its cross-references, as viewers do when those are damaged: the
//! file is searched from its start, and the last object of each number counts.

use super::file::{PdfFile, XrefEntry, damaged_table};
use super::object::{Dictionary, Object};
use super::source::find;
use crate::ReadError;
use crate::archive::CUT_SHORT;
use crate::container::limits::PDF_OBJECTS;

/// The most that is looked back from `obj` for the two numbers.
const NUMBERS_BYTES: u64 = 32;

/// Each `obj` and `endobj` takes a few small reads.
const STEPS_PER_KEYWORD: u64 = 128;

/// Turns damage into nothing.
pub(super) fn unless_damaged<T>(result: Result<T, ReadError>) -> Result<Option<T>, ReadError> {
    match result {
        Err(ReadError::Damaged(_)) => Ok(None),
        result => result.map(Some),
    }
}

/// What a search of the file finds beside its objects.
#[derive(Default)]
struct FoundObjects {
    /// The last that names a catalog.
    trailer: Option<Dictionary>,
    /// The number and offset of each, in the file's order.
    object_streams: Vec<(u32, u64)>,
}

impl PdfFile<'_> {
    /// Fills the table, unlocks the file and gives its trailer.
    pub(crate) fn rebuild_table(&mut self) -> Result<Dictionary, ReadError> {
        if self.source.closing(b"%%EOF")?.is_none() && self.source.closing(b"startxref")?.is_none()
        {
            return Err(ReadError::damaged(CUT_SHORT));
        }
        let (mut found, mut at) = (FoundObjects::default(), 0);
        loop {
            let rest = self.source.after(at);
            let keyword = find(rest, b"obj")?;
            if let Some(trailer) = find(rest.part(0..keyword.unwrap_or(u64::MAX)), b"trailer")? {
                let read = self.source.parse(at + trailer, |parser| {
                    parser.eat(b"trailer").and_then(|_| parser.object())
                });
                let trailer = unless_damaged(read)?.map(|(trailer, _)| trailer.into_dictionary());
                found.trailer = trailer.filter(|trailer| trailer.has(b"Root")).or(found.trailer);
            }
            let Some(keyword) = keyword else { break };
            at = self.pass_object(at + keyword, &mut found)?;
        }
        let trailer = found.trailer.ok_or_else(damaged_table)?;
        self.unlock(&trailer)?;
        for (stream, offset) in found.object_streams {
            if self.table.get(&stream) == Some(&XrefEntry::At(offset)) {
                self.index_of(stream, |file, id, _| {
                    if !matches!(file.table.get(&id), Some(&XrefEntry::At(other)) if other >= offset) {
                        file.table.insert(id, XrefEntry::Within(stream));
                    }
                })?;
                PDF_OBJECTS.check(self.table.len())?;
            }
        }
        Ok(trailer)
    }

    /// Notes the object whose `obj` is at `keyword`, if it is one, and gives the offset to go on from.
    fn pass_object(&mut self, keyword: u64, found: &mut FoundObjects) -> Result<u64, ReadError> {
        self.source.spend(STEPS_PER_KEYWORD)?;
        let before = self.source.span.bytes_in(keyword.saturating_sub(NUMBERS_BYTES)..keyword)?;
        let after = keyword + b"obj".len() as u64;
        let Some((id, length)) = numbers_at_end(&before) else { return Ok(after) };
        let offset = keyword - length as u64;
        self.table.insert(id, XrefEntry::At(offset));
        PDF_OBJECTS.check(self.table.len())?;
        // Damage counts only if the catalog leads to it.
        let Some((object, _, end)) = unless_damaged(self.object_at(offset, None))? else {
            return Ok(after);
        };
        let Object::Dictionary(dictionary) = object else { return Ok(end) };
        let data = self.data_after(end, dictionary.get(b"Length").whole_number())?;
        match dictionary.get(b"Type").name() {
            b"ObjStm" => found.object_streams.push((id, offset)),
            b"XRef" if dictionary.has(b"Root") => found.trailer = Some(dictionary),
            _ => {}
        }
        Ok(data.map_or(end, |(_, end)| end))
    }
}

/// If `text` ends with `N G `, N and the length of that.
fn numbers_at_end(text: &[u8]) -> Option<(u32, usize)> {
    fn split_number(text: &[u8]) -> Option<(&[u8], u32)> {
        let text = text.trim_ascii_end();
        let digits = text.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        let (rest, digits) = text.split_at(text.len() - digits);
        Some((rest, str::from_utf8(digits).ok()?.parse().ok()?))
    }
    let (rest, id) = split_number(split_number(text)?.0)?;
    Some((id, text.len() - rest.len()))
}
