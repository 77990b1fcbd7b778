//! Judges the bases and the bindings of one document.

mod bases;
mod integrity;
mod loads;
mod other_rules;
mod targets;
mod uses;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use refseal_core::{Base, Reach, is_same_document, without_fragment};
use refseal_manifest::Item;
use refseal_manifest::document::Document;
use refseal_manifest::entry::{Name, Treatment};
use refseal_manifest::limits::{BINDING_BYTES, Exceeded};
use refseal_manifest::readers::loading::Loaded;
use refseal_manifest::readers::{Destination, Format, Reading};

use self::uses::{Grouped, Uses};
use super::assumptions::Assumptions;
use super::counts::DocumentCounts;
use super::lookup::{AtTarget, Boundary};
use super::rows::{BaseRow, BindingRow, FileRow};
use super::snippet::SourceLines;
use super::{Audit, Finding, FindingKind, Keep, Undecided, Zone};
use crate::limits::{FINDING_BYTES, SNIPPETS};

/// What one file or member adds to an audit.
#[derive(Default)]
pub(super) struct Examined {
    pub findings: Vec<Finding>,
    /// How many more findings of each kind there are, past [`FINDING_BYTES`].
    pub unlisted: BTreeMap<FindingKind, u64>,
    pub bindings: DocumentCounts,
    /// What it leaves undecided, but for [`Undecided::Unread`], which its findings show.
    pub undecided: Vec<Undecided>,
    /// Whether it is a page that runs a script.
    pub runs_scripts: bool,
    /// The outside targets that `integrity` pins, and what they are loaded as.
    pub pinned: Vec<(Destination, String)>,
    /// The bases that it declares for a browser.
    pub declared_bases: Vec<String>,
    /// `None` if no rows are wanted.
    pub row: Option<FileRow>,
    pub assumed: Assumptions,
}

impl Examined {
    /// Roughly the memory that it takes.
    pub(super) fn bytes(&self) -> usize {
        let findings: usize = self.findings.iter().map(Finding::bytes).sum();
        let urls = self.pinned.iter().map(|(_, url)| url).chain(&self.declared_bases);
        size_of::<Self>()
            + urls.map(String::len).sum::<usize>()
            + findings
            + self.row.as_ref().map_or(0, FileRow::bytes)
            + self.assumed.bytes()
    }
}

struct Examiner<'a> {
    audit: &'a Audit,
    name: Name<'a>,
    document: &'a Document,
    boundary: Boundary<'a>,
    /// What is at the document's own address, where about half of all references lead.
    itself: AtTarget<'a>,
    /// One for each of the document's bases.
    states: Vec<BaseState>,
    schema_ids: HashSet<&'a str>,
    examined: Examined,
    /// How many findings have been measured, and their bytes.
    measured: (usize, usize),
    listed_kinds: BTreeSet<FindingKind>,
}

#[derive(Clone, Copy, Default)]
struct BaseState {
    /// It lies outside the document's boundary.
    foreign: bool,
    /// It owes nothing to where the bundle is.
    fixed: bool,
    /// Only the default base gives it an address.
    unknown: bool,
    /// The line that declares it.
    line: Option<u32>,
}

/// A reference or a base declaration, where it is written.
#[derive(Clone, Copy)]
struct Written<'a> {
    text: &'a str,
    line: Option<u32>,
    /// The position of its base.
    base: usize,
    target: Option<&'a str>,
}

pub(super) fn loads_of(item: &Item) -> Loaded {
    item.document.map(Loaded::of).unwrap_or_default()
}

/// `loaded` is the [`loads_of`] the item.
pub(super) fn examine(audit: &Audit, item: &Item, loaded: &Loaded) -> Result<Examined, Exceeded> {
    let row = (audit.keep == Keep::Rows).then(|| file_row(item));
    let Some(document) = item.document else { return Ok(Examined { row, ..unread(item) }) };
    let boundary = audit.boundary(item, document.bases()[0].base.uri());
    let own = BaseState { fixed: matches!(boundary, Boundary::Capture(_)), ..BaseState::default() };
    let (name, states, examined) = (item.name, vec![own], Examined { row, ..Examined::default() });
    let mut examiner = Examiner {
        audit,
        name,
        document,
        itself: audit.look_up(&boundary, document.bases()[0].base.uri()),
        boundary,
        states,
        schema_ids: bases::schema_ids(document),
        examined,
        measured: (0, 0),
        listed_kinds: BTreeSet::new(),
    };
    examiner.judge_bases();
    // With no seal, nothing has yet checked the limit on the document's bindings.
    let (mut target_bytes, mut target) = (0, String::new());
    for uses in Grouped::of(document).bindings() {
        target_bytes += examiner.judge_binding(&uses, &mut target);
        BINDING_BYTES.check(target_bytes)?;
        examiner.limit_findings();
    }
    examiner.judge_loads(loaded);
    let Examiner { mut examined, states, .. } = examiner;
    let is_page = matches!(document.reading().reader, "xhtml" | "svg")
        || matches!(Format::from_path(name.path), Some(Format::Html | Format::Xhtml));
    if name.member.is_none() && is_page {
        let scopes = document.reading().scopes().map(|(scope, _)| scope);
        let declaring = scopes.filter(|scope| document.declared_in(*scope).is_some());
        examined
            .declared_bases
            .extend(declaring.map(|scope| document.base_of(scope).base.uri().to_owned()));
    }
    if let Some(row) = &mut examined.row {
        row.bases.extend(document.bases().iter().zip(states).map(|(scope, state)| BaseRow {
            uri: scope.base.uri().to_owned(),
            source: scope.base.source(),
            declared: scope.declared.clone(),
            line: state.line,
        }));
    }
    examined.findings.sort_by_key(|finding| finding.line);
    examined.findings.shrink_to_fit();
    add_snippets(&mut examined.findings, item.source, document.reading());
    Ok(examined)
}

impl<'a> Examiner<'a> {
    /// Past the limit, a new finding is only counted, unless it is the first of its kind.
    fn limit_findings(&mut self) {
        let ((count, bytes), examined) = (&mut self.measured, &mut self.examined);
        if examined.findings.len() == *count {
            return;
        }
        for finding in examined.findings.split_off(*count) {
            if self.listed_kinds.insert(finding.kind) || FINDING_BYTES.check(*bytes).is_ok() {
                *bytes += finding.bytes();
                examined.findings.push(finding);
            } else {
                *examined.unlisted.entry(finding.kind).or_default() += 1;
            }
        }
        *count = examined.findings.len();
    }

    fn base(&self, position: usize) -> &'a Base {
        &self.document.bases()[position].base
    }

    /// Gives the length of its target, which it writes into `buffer`.
    fn judge_binding(&mut self, uses: &Uses, buffer: &mut String) -> usize {
        let (earlier, first) = (self.examined.findings.len(), uses.first());
        let (text, base, line) = (first.text, &first.base.base, first.occurrence.line);
        buffer.clear();
        let resolved = first.obstacle().map_or_else(|| base.resolve_into(text, buffer), Err);
        let target = resolved.map(|()| buffer.as_str());
        let written = Written { text, line, base: first.base_index, target: target.ok() };
        let reach = base.reach(text);
        let is_relative = target.is_ok() && reach != Reach::Absolute;
        let (zone, destination) = match target {
            Ok(target) => self.judge_target(uses, written, target, reach),
            Err(reason) => {
                self.judge_no_target(uses, written, reason);
                (Zone::NoTarget, None)
            }
        };
        let names_own_part = zone == Zone::SameDocument && is_same_document(text);
        let follows_bundle = is_relative && !self.states[written.base].fixed && !names_own_part;
        self.examined.bindings.relative += u32::from(follows_bundle);
        self.examined.bindings.zones[zone as usize] += 1;
        for finding in &mut self.examined.findings[earlier..] {
            finding.uses = uses.count(finding.kind);
        }

        if let Some(row) = &mut self.examined.row {
            let findings = self.examined.findings[earlier..].iter();
            let from_base = |target: &str| {
                let bytes = base.inherited_bytes(text, target);
                let start = &target[..bytes];
                if start.is_ascii() { bytes } else { start.encode_utf16().count() }
            };
            let file = || self.audit.file_or_path_at(&self.boundary, written.target?);
            let place = destination.map(Cow::from).or_else(file);
            let parts = written.target.map(|uri| uri.split_at(without_fragment(uri).len()));
            let (address, fragment) = parts.unzip();
            let above = row.bindings.last().map_or((0, 0), |above| (above.address, above.place));
            row.bindings.push(BindingRow {
                base: written.base as u32,
                line,
                reference: row.texts.push(text),
                address: row.texts.push_unless_at(above.0, address),
                fragment: row.texts.push(fragment),
                from_base: written.target.map_or(0, from_base) as u32,
                zone,
                place: row.texts.push_unless_at(above.1, place.as_deref()),
                kinds: findings.fold(0, |kinds, found| kinds | 1 << found.kind as u32),
            });
        }
        written.target.map_or(0, str::len)
    }

    /// Adds a finding. Those with the same message are one group, unless the caller adds to its subject.
    fn report(&mut self, kind: FindingKind, written: Written, message: String) -> &mut Finding {
        let base = self.base(written.base);
        self.examined.findings.push_mut(Finding {
            line: written.line,
            reference: Some(written.text.to_owned()),
            base: Some(base.uri().to_owned()),
            base_source: Some(base.source()),
            base_line: self.states[written.base].line,
            rules: Some(base.rules()),
            target: written.target.map(str::to_owned),
            ..Finding::of_file(kind, self.name, message)
        })
    }
}

fn file_row(item: &Item) -> FileRow {
    let reading = match item.treatment {
        Treatment::Read { reader, rules } => Some(format!("read as {reader}, by {rules} rules")),
        Treatment::Container(kind) => Some(format!("opened as {kind}")),
        Treatment::Unread(_) | Treatment::BytesOnly | Treatment::Unserved => {
            Some("not read".to_owned())
        }
        Treatment::Bytes => None,
    };
    let address = item.address.map(str::to_owned);
    FileRow { name: item.name.to_string(), address, reading, ..FileRow::default() }
}

fn unread(item: &Item) -> Examined {
    let mut examined = Examined::default();
    let message = match &item.treatment {
        Treatment::Unread(reason) => reason.to_string(),
        Treatment::BytesOnly => "it is taken as bytes only, on request".to_owned(),
        _ => return examined,
    };
    let finding =
        examined.findings.push_mut(Finding::of_file(FindingKind::Unread, item.name, message));
    finding.undecided = Some(Undecided::Unread);
    examined
}

/// The limit is for each kind, so that many findings of one leave the others their snippets.
fn add_snippets(findings: &mut [Finding], bytes: &[u8], reading: &Reading) {
    let mut source = None;
    let mut given = [0; FindingKind::ALL.len()];
    for finding in findings {
        let Some((line, reference)) = finding.line.zip(finding.reference.as_ref()) else {
            continue;
        };
        given[finding.kind as usize] += 1;
        if SNIPPETS.check(given[finding.kind as usize]).is_ok() {
            let source =
                source.get_or_insert_with(|| SourceLines::new(bytes, reading.query_encoding()));
            finding.snippet = source.snippet(line, reference);
        }
    }
}
