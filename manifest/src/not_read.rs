//! Counts the files in which no reference was looked for, although their type may have some.

use std::collections::BTreeMap;
use std::fmt;

use refseal_common::Count;
use refseal_readers::{Format, Revision};
use refseal_seal::Manifest;
use refseal_seal::entry::Content;
use serde::Serialize;

/// The types that are known to have no references. Any other type is counted.
const WITHOUT_REFERENCES: &[&str] = &[
    // Images. An SVG is a document.
    "apng", "avif", "bmp", "cur", "gif", "heic", "heif", "ico", "jfif", "jp2", "jpeg", "jpg", "jxl",
    "png", "tif", "tiff", "webp", //
    // Fonts.
    "eot", "otf", "ttc", "ttf", "woff", "woff2", //
    // Sound and video. QuickTime's `.mov` is left out, since it can name other movies.
    "aac", "flac", "m4a", "mp3", "mp4", "oga", "ogg", "ogv", "opus", "wav", "webm", //
    // Plain text.
    "csv", "log", "text", "tsv", "txt",
];

/// The key of the files that have no extension.
const NO_EXTENSION: &str = "(none)";

/// How many files were taken as plain bytes, by their extension in lower case: `{".blend": 2}`.
/// A document that is unread, or sealed as bytes only, has a [note](crate::Note) instead.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct NotRead(BTreeMap<String, u64>);

impl NotRead {
    /// The count for the files of a seal.
    pub fn of(manifest: &Manifest) -> Self {
        let files = manifest.files().iter().filter(|file| file.is_plain_bytes);
        let mut counts = Self::default();
        files.for_each(|file| {
            counts.add(&file.path, file.content, manifest.statement().reader_revision())
        });
        counts
    }

    /// Takes in a file that was taken as plain bytes by the readers of `revision`.
    pub fn add(&mut self, path: &str, content: Content, revision: Revision) {
        // An empty file has nothing in it, and a symlink that is not followed has a note.
        if !matches!(content, Content::File(fixity) if fixity.size > 0) {
            return;
        }
        // A script is plain bytes only after a search that found nothing.
        if Format::from_path_at(path, revision) == Some(Format::Script) {
            return;
        }
        let name = path.rsplit('/').next().unwrap_or(path);
        let key = match name.rsplit_once('.') {
            None => NO_EXTENSION.to_owned(),
            Some((_, extension)) => {
                if WITHOUT_REFERENCES.iter().any(|known| extension.eq_ignore_ascii_case(known)) {
                    return;
                }
                format!(".{}", extension.to_ascii_lowercase())
            }
        };
        *self.0.entry(key).or_default() += 1;
    }

    /// Takes in the count of further files.
    pub fn merge(&mut self, other: Self) {
        for (extension, files) in other.0 {
            *self.0.entry(extension).or_default() += files;
        }
    }

    /// The number of files.
    pub fn files(&self) -> u64 {
        self.0.values().sum()
    }
}

/// As in `links were not looked for in 3 files: 2 .blend, 1 .json`, with the largest counts first.
impl fmt::Display for NotRead {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 12;
        let mut counts: Vec<_> = self.0.iter().collect();
        counts.sort_by_key(|(_, files)| std::cmp::Reverse(**files));
        let describe = |(extension, files): &(&String, &u64)| match extension.as_str() {
            NO_EXTENSION => format!("{} with no extension", Count(**files)),
            _ => format!("{} {extension}", Count(**files)),
        };
        let mut parts: Vec<_> = counts.iter().take(SHOWN).map(describe).collect();
        if counts.len() > SHOWN {
            parts.push(Count::of(counts.len() - SHOWN, "other type"));
        }
        write!(
            f,
            "links were not looked for in {}: {}",
            Count::of(self.files(), "file"),
            parts.join(", ")
        )
    }
}
