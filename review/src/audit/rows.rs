//! Every file, base, binding and finding of an audit, kept for its page.
//!
//! `viewer/types.js` says what each column contains.

use refseal_core::BaseSource;

use super::words::why_base_won;
use super::{Finding, Zone};
use crate::columns::{Columns, TextList, Texts};

/// One file, or one member of a container.
#[derive(Default)]
pub(super) struct FileRow {
    pub name: String,
    /// The address that references name a member by.
    pub address: Option<String>,
    /// How it was read, if it is a document.
    pub reading: Option<String>,
    pub bases: Vec<BaseRow>,
    pub bindings: Vec<BindingRow>,
    /// The texts of its bindings, which have their positions.
    pub texts: TextList,
}

impl FileRow {
    /// Roughly the memory that it takes.
    pub(super) fn bytes(&self) -> usize {
        let length = |text: &Option<String>| text.as_ref().map_or(0, String::len);
        let base = |row: &BaseRow| size_of_val(row) + row.uri.len() + length(&row.declared);
        let bindings = self.bindings.capacity() * size_of::<BindingRow>() + self.texts.bytes();
        self.bases.iter().map(base).sum::<usize>() + bindings
    }
}

pub(super) struct BaseRow {
    pub uri: String,
    pub source: BaseSource,
    pub declared: Option<String>,
    pub line: Option<u32>,
}

pub(super) struct BindingRow {
    /// The position of its base among its file's.
    pub base: u32,
    pub line: Option<u32>,
    pub reference: u32,
    /// The two parts of its target. Apart, those of a large site are a tenth of its targets.
    pub address: u32,
    pub fragment: u32,
    /// How many UTF-16 units at the start of the target came from the base.
    pub from_base: u32,
    pub zone: Zone,
    /// The file that the target names, or else its path; outside the bundle its path, host or scheme.
    pub place: u32,
    /// A bit for each kind of finding about it.
    pub kinds: u32,
}

/// The tables of a page.
pub(crate) struct Rows {
    pub texts: Texts,
    files: Columns,
    bases: Columns,
    bindings: Columns,
    findings: Columns,
}

impl Default for Rows {
    fn default() -> Self {
        Self {
            texts: Texts::default(),
            files: Columns::new(&["name", "address", "reading"]),
            bases: Columns::new(&["file", "uri", "why", "declared", "line"]),
            bindings: Columns::new(&[
                "base",
                "line",
                "reference",
                "address",
                "fragment",
                "fromBase",
                "zone",
                "place",
                "kinds",
            ]),
            findings: Columns::new(&[
                "kind",
                "file",
                "line",
                "message",
                "reference",
                "base",
                "why",
                "baseLine",
                "target",
                "subject",
                "accepted",
                "before",
                "marked",
                "after",
            ]),
        }
    }
}

impl Rows {
    pub(crate) fn tables(&self) -> [(&'static str, &Columns); 4] {
        let Self { files, bases, bindings, findings, .. } = self;
        [("files", files), ("bases", bases), ("bindings", bindings), ("findings", findings)]
    }

    pub(super) fn add_file(&mut self, file: &FileRow) {
        let Self { texts, files, bases, bindings, .. } = self;
        let (name, first_base) = (texts.add(&*file.name), bases.rows());
        let row = [name, texts.add(file.address.as_deref()), texts.add(file.reading.as_deref())];
        files.push(&row, texts);
        for base in &file.bases {
            let row = [
                name,
                texts.add(&*base.uri),
                texts.add(why_base_won(base.source)),
                texts.add(base.declared.as_deref()),
                base.line.unwrap_or(0),
            ];
            bases.push(&row, texts);
        }
        for binding in &file.bindings {
            let row = [
                first_base + binding.base,
                binding.line.unwrap_or(0),
                texts.add(file.texts.get(binding.reference)),
                texts.add(file.texts.get(binding.address)),
                texts.add(file.texts.get(binding.fragment)),
                binding.from_base,
                binding.zone as u32,
                texts.add(file.texts.get(binding.place)),
                binding.kinds,
            ];
            bindings.push(&row, texts);
        }
    }

    pub(super) fn add_finding(&mut self, finding: &Finding) {
        let (texts, snippet) = (&mut self.texts, finding.snippet.as_ref());
        let accepted = finding.accepted.map(|why| why.words());
        let row = [
            finding.kind as u32,
            texts.add(&*finding.document),
            finding.line.unwrap_or(0),
            texts.add(&*finding.message),
            texts.add(finding.reference.as_deref()),
            texts.add(finding.base.as_deref()),
            texts.add(finding.base_source.map(why_base_won)),
            finding.base_line.unwrap_or(0),
            texts.add(finding.target.as_deref()),
            // Those that are accepted make groups of their own.
            texts.add(&*format!("{}{}", finding.subject, accepted.unwrap_or_default())),
            texts.add(accepted),
            texts.add(snippet.map(|snippet| &*snippet.before)),
            texts.add(snippet.map(|snippet| &*snippet.marked)),
            texts.add(snippet.map(|snippet| &*snippet.after)),
        ];
        self.findings.push(&row, texts);
    }
}
