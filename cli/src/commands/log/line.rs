//! A record as programs read it: one line of JSON, or one row of CSV.

use jiff::Timestamp;
use refseal_core::{BaseSource, Rules};
use refseal_manifest::log::{
    Fetch, FetchFailure, Imported, LeftOut, RecordedBase, RecordedBinding, Rendering, Response,
    SignedRecord, SourceDocument, Withheld,
};
use refseal_manifest::signing::PublicKey;
use refseal_manifest::{Digest, Fixity};
use serde::Serialize;

#[derive(Serialize)]
struct Binding<'a> {
    reference: &'a str,
    base: &'a str,
    base_source: BaseSource,
    rules: Rules,
    target: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    encoding: Option<&'a str>,
    /// How the base came about, unless it was simply given.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    bases: Vec<&'a RecordedBase>,
}

impl<'a> Binding<'a> {
    fn of(binding: &'a RecordedBinding) -> Self {
        let is_derived = binding.bases().count() > 1;
        Self {
            reference: binding.reference(),
            base: &binding.base().uri,
            base_source: binding.base().source,
            rules: binding.rules(),
            target: binding.target(),
            encoding: binding.base().encoding.as_deref(),
            bases: binding.bases().filter(|_| is_derived).collect(),
        }
    }
}

#[derive(Serialize)]
struct Hop<'a> {
    status: u16,
    #[serde(flatten)]
    binding: Binding<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    response: Option<&'a Response>,
}

/// What a target gave.
#[derive(Serialize)]
struct Got<'a> {
    sha256: Option<Digest>,
    size: Option<u64>,
    status: Option<u16>,
    media_type: Option<&'a str>,
    content_coding: Option<&'a str>,
    redirects: Vec<Hop<'a>>,
    failure: Option<&'a FetchFailure>,
    response: Option<&'a Response>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fetched: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    method: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    request: &'a [(String, String)],
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    recoded: bool,
}

impl<'a> Got<'a> {
    fn of(fetch: Option<&'a Fetch>, content: Option<Fixity>) -> Self {
        let redirects = fetch.iter().flat_map(|fetch| &fetch.redirects).map(|hop| Hop {
            status: hop.status,
            binding: Binding::of(&hop.binding),
            response: hop.response.as_ref(),
        });
        Self {
            sha256: content.map(|content| content.sha256),
            size: content.map(|content| content.size),
            status: fetch.and_then(|fetch| fetch.status),
            media_type: fetch.and_then(|fetch| fetch.media_type.as_deref()),
            content_coding: fetch.and_then(|fetch| fetch.content_coding.as_deref()),
            redirects: redirects.collect(),
            failure: fetch.and_then(|fetch| fetch.failure.as_ref()),
            response: fetch.and_then(|fetch| fetch.response.as_ref()),
            fetched: fetch.and_then(|fetch| fetch.time).map(|time| format!("{time:.3}")),
            method: fetch.and_then(|fetch| fetch.method.as_deref()),
            request: fetch.map_or(&[], |fetch| &fetch.request),
            recoded: fetch.is_some_and(|fetch| fetch.recoded),
        }
    }
}

#[derive(Serialize)]
struct Resource<'a> {
    parent: Option<usize>,
    #[serde(flatten)]
    binding: Binding<'a>,
    #[serde(flatten)]
    got: Got<'a>,
}

/// A record as one line of JSON.
#[derive(Serialize)]
pub struct Line<'a> {
    record: u64,
    #[serde(flatten)]
    binding: Binding<'a>,
    action: &'a str,
    time: String,
    #[serde(flatten)]
    got: Got<'a>,
    from: Option<&'a SourceDocument>,
    note: Option<&'a str>,
    imported: Option<&'a Imported>,
    signer: PublicKey,
    pub proven_time: Option<Timestamp>,
    resources: Vec<Resource<'a>>,
    left_out: &'a [LeftOut],
    rendering: Option<&'a Rendering>,
    withholds: Option<&'a Withheld>,
    pub withheld_by: Option<u64>,
    erased: bool,
    notes_left_out: bool,
    removed: &'a [String],
    format: u64,
    software: Option<&'a str>,
}

impl<'a> Line<'a> {
    pub fn of(
        signed: &'a SignedRecord,
        proven_time: Option<Timestamp>,
        withheld_by: Option<u64>,
    ) -> Self {
        let record = &signed.record;
        let resources = record.resources.iter().map(|resource| Resource {
            parent: resource.parent,
            binding: Binding::of(&resource.binding),
            got: Got::of(Some(&resource.fetch), resource.content),
        });
        Self {
            record: signed.number,
            binding: Binding::of(&record.binding),
            action: record.action.as_str(),
            time: format!("{:.3}", record.time),
            got: Got::of(record.fetch.as_ref(), record.content),
            from: record.document.as_ref(),
            note: record.note.as_deref(),
            imported: record.imported.as_ref(),
            signer: signed.signer.clone(),
            proven_time,
            resources: resources.collect(),
            left_out: &record.left_out,
            rendering: record.rendering.as_deref(),
            withholds: record.withheld.as_ref(),
            withheld_by,
            erased: signed.erased,
            notes_left_out: signed.notes_left_out,
            removed: &record.removed,
            format: signed.format,
            software: signed.software.as_deref(),
        }
    }
}

type Cell = fn(&Line) -> Option<String>;

/// The name and the cell of each column of CSV.
pub const COLUMNS: [(&str, Cell); 22] = [
    ("record", |line| cell(line.record)),
    ("time", |line| cell(&line.time)),
    ("action", |line| cell(line.action)),
    ("reference", |line| cell(line.binding.reference)),
    ("base", |line| cell(line.binding.base)),
    ("base_source", |line| cell(line.binding.base_source)),
    ("rules", |line| cell(line.binding.rules)),
    ("encoding", |line| cell(line.binding.encoding?)),
    ("target", |line| cell(line.binding.target)),
    ("redirected_to", |line| cell(line.got.redirects.last()?.binding.target)),
    ("status", |line| cell(line.got.status?)),
    ("media_type", |line| cell(line.got.media_type?)),
    ("failure", |line| cell(&line.got.failure?.reason)),
    ("size", |line| cell(line.got.size?)),
    ("sha256", |line| cell(line.got.sha256?)),
    ("note", |line| cell(line.note?)),
    ("imported", |line| line.imported.and(cell("yes"))),
    ("claimed_time", |line| line.imported?.claimed_time.clone()),
    ("signer", |line| cell(&line.signer)),
    ("proven_time", |line| cell(line.proven_time?)),
    ("resources", |line| line.got.status.and(cell(line.resources.len()))),
    ("withheld_by", |line| cell(line.withheld_by?)),
];

pub fn cell(value: impl ToString) -> Option<String> {
    Some(value.to_string())
}
