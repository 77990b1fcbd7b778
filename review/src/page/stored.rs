//! The files of a log that its page carries, so that a reader can see and save them.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use refseal_manifest::log::{Fetch, LogError, Reader, Record, Shown, SignedRecord, file_name};
use refseal_manifest::{Digest, Fixity};
use serde::Serialize;

use crate::limits::{SHOWN_TEXT_BYTES, STORED_BYTES};

/// The first bytes of PNG, JPEG and GIF. An SVG is markup, and is never shown.
const BITMAPS: [&[u8]; 3] = [b"\x89PNG", b"\xff\xd8\xff", b"GIF8"];

/// Each was compared with its digest as it was read.
#[derive(Default)]
pub(super) struct StoredFiles {
    /// One after another, in the order of `sizes`.
    pub bytes: Vec<u8>,
    pub sizes: Vec<(Digest, u64)>,
    /// The files for which there was no room.
    pub left_out: HashSet<Digest>,
    places: HashMap<Digest, Range<usize>>,
    /// The text of each record whose content may be shown, if it has any.
    texts: HashMap<u64, Option<String>>,
    /// The bytes of the files and the texts.
    used: u64,
}

/// `StoredFile` in `viewer/types.js`.
#[derive(Serialize)]
pub(super) struct FileLink {
    sha256: Digest,
    name: Option<String>,
}

impl StoredFiles {
    /// Reads the files of `records`. Resources get the room that the records' own files leave.
    pub(super) fn read(reader: &Reader, records: &[&SignedRecord]) -> Result<Self, LogError> {
        let mut stored = Self::default();
        for SignedRecord { number, record, .. } in records {
            let rendered = record.rendering.iter().flat_map(|rendering| rendering.files());
            for file in rendered.map(|(_, file)| file).chain(record.content) {
                stored.add(reader, file)?;
            }
            let text = stored.text_of(record).filter(|text| stored.reserve(text.len() as u64));
            stored.texts.insert(*number, text);
        }
        let resources = records.iter().flat_map(|signed| &signed.record.resources);
        for file in resources.filter_map(|resource| resource.content) {
            stored.add(reader, file)?;
        }
        Ok(stored)
    }

    fn reserve(&mut self, bytes: u64) -> bool {
        let fits = STORED_BYTES.check(self.used.saturating_add(bytes)).is_ok();
        self.used += if fits { bytes } else { 0 };
        fits
    }

    fn add(&mut self, reader: &Reader, file: Fixity) -> Result<(), LogError> {
        if self.places.contains_key(&file.sha256) {
            return Ok(());
        }
        if !self.reserve(file.size) {
            self.left_out.insert(file.sha256);
            return Ok(());
        }
        let start = self.bytes.len();
        reader.copy_stored(file, &mut self.bytes)?;
        self.places.insert(file.sha256, start..self.bytes.len());
        self.sizes.push((file.sha256, file.size));
        Ok(())
    }

    fn get(&self, file: Fixity) -> Option<&[u8]> {
        Some(&self.bytes[self.places.get(&file.sha256)?.clone()])
    }

    /// What a browser showed, or else the text of the body.
    fn text_of(&self, record: &Record) -> Option<String> {
        let mut text = match record.rendering.as_ref().and_then(|rendering| rendering.text) {
            Some(file) => String::from_utf8_lossy(self.get(file)?).into_owned(),
            None => {
                let (capture, body) = (record.capture()?, self.get(record.content?)?);
                Shown::in_body(&capture, record.binding.target(), body)?.text().to_owned()
            }
        };
        if SHOWN_TEXT_BYTES.check(text.len()).is_err() {
            text.truncate(text.floor_char_boundary(SHOWN_TEXT_BYTES.most as usize));
            text += "\n[The text is cut short here. Save the file to read all of it.]";
        }
        Some(text)
    }

    pub(super) fn text(&self, signed: &SignedRecord) -> Option<String> {
        self.texts.get(&signed.number)?.clone()
    }

    /// The bytes of `file`, unless this record's content is not to be shown. Another record may have
    /// the same file.
    fn shown(&self, signed: &SignedRecord, file: Fixity) -> Option<&[u8]> {
        self.get(file).filter(|_| self.texts.contains_key(&signed.number))
    }

    /// The browser's picture of the page, or else the content if that is a bitmap.
    pub(super) fn picture(&self, signed: &SignedRecord) -> Option<Digest> {
        let taken = signed.record.rendering.as_ref().and_then(|rendering| rendering.picture);
        let file = taken.or(signed.record.content)?;
        let bytes = self.shown(signed, file)?;
        BITMAPS.iter().any(|start| bytes.starts_with(start)).then_some(file.sha256)
    }

    /// `file`, which `url` gave. It is saved as it is stored, so that it has its digest.
    pub(super) fn link(
        &self,
        signed: &SignedRecord,
        file: Fixity,
        (url, fetch): (&str, Option<&Fetch>),
    ) -> FileLink {
        let ending = match fetch.and_then(|fetch| fetch.content_coding.as_deref()) {
            None | Some("identity") => "",
            Some("gzip") => ".gz",
            Some(_) => ".bin",
        };
        let name = |bytes| format!("{}-{}{ending}", signed.number, file_name(url, fetch, bytes));
        FileLink { sha256: file.sha256, name: self.shown(signed, file).map(name) }
    }
}
