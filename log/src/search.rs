//! Finding the records that mention a name, however it is spelled in an address or a page.

use std::collections::HashMap;
use std::io::Read;

use encoding_rs::{UTF_8, WINDOWS_1252};
use percent_encoding::percent_decode_str;
use refseal_bundle::archive::limits::expanded_from;
use refseal_bundle::archive::{Body, read_zip};
use refseal_readers::limits::DOCUMENT_BYTES;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use crate::http::MediaType;
use crate::{CONTENT, Digest, Fetch, Fixity, Reader, Record, Span};

/// What a search makes of a record. Of two, the later in this order counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mention {
    /// All its text was searched, and the words are not in it.
    No,
    /// They are not in what was searched, but it has a document, such as a PDF, that could not be.
    Unknown,
    /// They are in its addresses, headers, notes or stored text.
    Yes,
}

/// A search of one log for some words.
pub struct TextSearch<'a> {
    reader: &'a Reader,
    words: String,
    /// What came of each stored file. Many records share styles and scripts.
    files: HashMap<Digest, Mention>,
}

/// `text` in lower case, with one space for whatever stands between its letters and digits. So
/// `Jane Doe` is found in `/people/jane-doe`.
fn folded(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for character in text.nfkc().flat_map(char::to_lowercase) {
        if character.is_alphanumeric() {
            folded.push(if character == 'ς' { 'σ' } else { character });
        } else if !folded.ends_with(' ') {
            folded.push(' ');
        }
    }
    folded
}

/// `markup` with `filler` in the place of each tag.
fn without_tags(markup: &str, filler: &str) -> String {
    let pieces =
        markup.split('<').map(|piece| piece.split_once('>').map_or(piece, |(_, text)| text));
    Vec::from_iter(pieces).join(filler)
}

impl<'a> TextSearch<'a> {
    /// A search for `words`, in any letter case. There is none if they have no letter or digit.
    pub fn new(reader: &'a Reader, words: &str) -> Option<Self> {
        let words = folded(words).trim().to_owned();
        (!words.is_empty()).then(|| Self { reader, words, files: HashMap::new() })
    }

    /// Whether `record`, or a file that is stored for it, mentions the words.
    pub fn mention_in(&mut self, record: &Record) -> Mention {
        if serde_json::to_value(record).is_ok_and(|fields| self.is_in_json(&fields)) {
            return Mention::Yes;
        }
        let fetches: HashMap<_, _> =
            record.fetches().filter_map(|(_, fetch, body)| Some((body?.sha256, fetch))).collect();
        let picture = record.rendering.as_ref().and_then(|rendering| rendering.picture);
        let in_file = |file: Fixity| {
            let known = self.files.get(&file.sha256).copied();
            let mention = known
                .unwrap_or_else(|| self.mention_in_file(file, fetches.get(&file.sha256).copied()));
            self.files.insert(file.sha256, mention);
            mention
        };
        record
            .stored()
            .filter(|file| Some(*file) != picture)
            .map(in_file)
            .max()
            .unwrap_or(Mention::No)
    }

    fn is_in_json(&self, value: &Value) -> bool {
        match value {
            Value::String(text) => self.is_in(text),
            Value::Array(items) => items.iter().any(|item| self.is_in_json(item)),
            Value::Object(members) => members.values().any(|member| self.is_in_json(member)),
            _ => false,
        }
    }

    /// Whether the words are in `text` as it stands, or as a browser shows it.
    fn is_in(&self, text: &str) -> bool {
        let has_words =
            |text: &str| folded(&html_escape::decode_html_entities(text)).contains(&self.words);
        has_words(text)
            || (text.contains('%') && has_words(&percent_decode_str(text).decode_utf8_lossy()))
            || (text.contains('<')
                && ["", " "].iter().any(|filler| has_words(&without_tags(text, filler))))
    }

    fn mention_in_file(&self, file: Fixity, fetch: Option<&Fetch>) -> Mention {
        let media_type = fetch.and_then(|fetch| MediaType::extract(fetch.media_type.as_deref()?));
        let essence = media_type.as_ref().map_or("", |media_type| &media_type.essence);
        if ["image/", "audio/", "video/", "font/"].iter().any(|kind| essence.starts_with(kind))
            && !essence.ends_with("xml")
        {
            return Mention::No;
        }
        let sent = match self
            .reader
            .files
            .read(&format!("{CONTENT}/{}", file.sha256), DOCUMENT_BYTES.most)
        {
            Ok(sent) if sent.len() as u64 == file.size => sent,
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Mention::No,
            _ => return Mention::Unknown,
        };
        let Some(bytes) = fetch.map_or(Some(sent.as_slice().into()), |fetch| fetch.decoded(&sent))
        else {
            return Mention::Unknown;
        };
        if bytes.starts_with(b"PK\x03\x04") {
            return self.mention_in_zip(&bytes.into_owned()).unwrap_or(Mention::Unknown);
        }
        let fallback = || match str::from_utf8(&bytes) {
            Ok(_) => UTF_8,
            Err(_) => crate::loading::declared_encoding(&bytes).unwrap_or(WINDOWS_1252),
        };
        let (text, ..) = media_type
            .and_then(|media_type| media_type.charset)
            .unwrap_or_else(fallback)
            .decode(&bytes);
        if self.is_in(&text) || serde_json::from_str(&text).is_ok_and(|json| self.is_in_json(&json))
        {
            Mention::Yes
        } else if text.starts_with("%PDF") || text.contains('\0') {
            Mention::Unknown
        } else {
            Mention::No
        }
    }

    /// Searches the XML of an Office, OpenDocument or EPUB file.
    fn mention_in_zip(&self, bytes: &Vec<u8>) -> Option<Mention> {
        let (span, mut inflated, mut mention) = (Span::new(bytes), 0_u64, Mention::No);
        for member in read_zip(span, None).ok()?.all() {
            let Body::File(data) = &member.body else { continue };
            inflated = inflated.saturating_add(data.size);
            expanded_from(span.size()).check(inflated).and(DOCUMENT_BYTES.check(data.size)).ok()?;
            let mut text = String::new();
            match data.open(span).read_to_string(&mut text) {
                Ok(_) if self.is_in(&text) => return Some(Mention::Yes),
                Ok(_) => {}
                Err(_) => mention = Mention::Unknown,
            }
        }
        Some(mention)
    }
}
