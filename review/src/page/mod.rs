//! An audit, a verdict or a log as the data of the viewer, and as one HTML file with both.

mod bundle;
mod html;
mod log;
mod releases;
mod stored;
mod summary;
mod timeline;
mod verdict;

use std::io::{self, BufWriter, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use jiff::Timestamp;
use refseal_manifest::Digest;
use refseal_manifest::limits::Exceeded;
use serde::Serialize;
use serde_json::Value;

use self::stored::StoredFiles;
use self::summary::PageSummary;
use self::verdict::Tone;
use crate::audit::Rows;
use crate::columns::{Columns, Texts};
use crate::limits::PAGE_BYTES;

/// What a page says of itself.
#[derive(Clone, Copy, Debug)]
pub struct About<'a> {
    /// What the reader calls the bundle or the log.
    pub name: &'a str,
    /// When it was checked.
    pub made: Timestamp,
    /// Who checked it.
    pub checker: Checker<'a>,
}

/// Who made the check that a page shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checker<'a> {
    /// Someone who hands the page on as a report.
    Auditor {
        /// The comment under which their policy lists their own key.
        own_key: &'a str,
    },
    /// The page's reader, in a browser.
    Reader {
        /// Whether they named any key to trust.
        has_keys: bool,
    },
}

/// All that the viewer shows of one check.
pub struct Page<'a> {
    summary: PageSummary,
    /// An audit's words for its tables, or a log's records, under their key.
    detail: Option<(&'static str, Value)>,
    rows: Option<&'a Rows>,
    stored: StoredFiles,
}

/// `Head` in `viewer/types.js`.
#[derive(Serialize)]
struct PageHead<'a> {
    #[serde(flatten)]
    summary: &'a PageSummary,
    #[serde(flatten)]
    detail: std::collections::BTreeMap<&'static str, &'a Value>,
    texts: Option<&'a Texts>,
    tables: &'a [(&'static str, &'a Columns)],
    stored: &'a [(Digest, u64)],
}

impl Page<'_> {
    /// How every report starts.
    pub const START: &'static str = "<!doctype html>\n<!-- refseal audit report -->";

    /// Adds a sentence to the list of what the verdict does not cover.
    pub fn add_gap(&mut self, gap: String) {
        self.summary.gaps.insert(0, gap);
    }

    /// Says in the verdict that these files, which came with what was checked, were not checked.
    pub fn add_unchecked(&mut self, names: &str) {
        let verdict = &mut self.summary.verdict;
        verdict.text += &format!(
            " Only {} was checked, and not what came with it: {names}.",
            self.summary.name
        );
        if verdict.tone == Tone::Good {
            verdict.title = "Verified, but not the files beside it";
        }
    }

    /// The viewer's input: a line of JSON, spaces up to a multiple of four bytes, and then the cells
    /// of the tables and the bytes of the stored files that the JSON lists.
    pub fn data(&self) -> Result<Vec<u8>, Exceeded> {
        let mut data = Vec::new();
        self.write_data(&mut data).map(|()| data)
    }

    /// One HTML file with the viewer and this data in it. It loads nothing.
    pub fn html(&self) -> Result<String, Exceeded> {
        let mut gzip = GzEncoder::new(Vec::new(), Compression::new(3));
        self.write_data(&mut gzip)?;
        Ok(html::report(self.summary.verdict.title, &gzip.finish().expect(IN_MEMORY)))
    }

    /// `memory` must take every write.
    fn write_data(&self, memory: &mut dyn Write) -> Result<(), Exceeded> {
        self.rows.map_or(Ok(()), |rows| rows.texts.check())?;
        let tables: Vec<_> = self.rows.iter().flat_map(|rows| rows.tables()).collect();
        let head = PageHead {
            summary: &self.summary,
            detail: self.detail.iter().map(|(key, value)| (*key, value)).collect(),
            texts: self.rows.map(|rows| &rows.texts),
            tables: &tables,
            stored: &self.stored.sizes,
        };
        let mut out = BufWriter::with_capacity(1 << 16, CountedWrites { inner: memory, bytes: 0 });
        let mut write = || {
            serde_json::to_writer(&mut out, &head)?;
            out.flush()?;
            out.write_all(&b"   \n"[out.get_ref().bytes % 4..])?;
            tables.iter().try_for_each(|(_, table)| table.write(&mut out))?;
            out.write_all(&self.stored.bytes)?;
            out.flush()
        };
        write().expect(IN_MEMORY);
        PAGE_BYTES.check(out.get_ref().bytes)
    }
}

const IN_MEMORY: &str = "memory takes every write";

struct CountedWrites<'a> {
    inner: &'a mut dyn Write,
    bytes: usize,
}

impl Write for CountedWrites<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.inner.write(bytes).inspect(|count| self.bytes += count)
    }

    /// Flushing a compressor would end its block early.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
