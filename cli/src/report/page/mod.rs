//! An audit as one HTML file that loads nothing.

mod destination;
mod facts;
mod picture;

use std::collections::HashMap;
use std::fmt;

use askama::Template;
use askama::filters::{Escaper, Html};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
pub use destination::Destination;
use refseal_manifest::Digest;
use refseal_review::{Audited, Finding, Group, Kind, ReportRow, Zone, cut};
use serde_json::json;

use super::limits::{GROUPS, PROBLEMS};
use super::{audited, extent, findings, place};
use crate::count::Count;
use crate::outcome::Failure;
use crate::terminal::Safe;
use crate::{clock, verdict};

const STYLE: &str = include_str!("../../../templates/report.css");
const SCRIPT: &str = include_str!("../../../templates/report.js");

/// How many groups of a kind are in view before the reader unfolds the rest.
const UNFOLDED: usize = 3;
const MOST_GROUPS: usize = GROUPS.most as usize;
const MOST_PROBLEMS: usize = PROBLEMS.most as usize;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    audit: &'a Audited,
    name: &'a str,
    made: String,
    rows: Count,
    policy: String,
}

/// Keeps text from a document, a seal or a user from being markup, or from hiding other text.
#[derive(Clone, Copy)]
struct Escape;

impl Escaper for Escape {
    fn write_escaped_str<W: fmt::Write>(&self, out: W, text: &str) -> fmt::Result {
        Html.write_escaped_str(out, &Safe(text).to_string())
    }
}

/// The page for the bundle that the user calls `name`.
pub fn render(name: &str, audit: &Audited) -> Result<String, Failure> {
    // The page's own style and script are all that a browser will take, should an escape ever fail.
    let [style, script] =
        [STYLE, SCRIPT].map(|text| BASE64_STANDARD.encode(Digest::of(text.as_bytes()).0));
    // The folders above the bundle are the auditor's own business.
    let path = std::path::absolute(name)?;
    let page = Page {
        audit,
        name: &path.file_name().unwrap_or("..".as_ref()).to_string_lossy(),
        rows: Count(audit.rows.len() as u64),
        made: facts::time(clock::creation_time()?),
        policy: format!(
            "default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'; \
             img-src data:; base-uri 'none'; form-action 'none'"
        ),
    };
    Ok(page.render()?)
}

impl Page<'_> {
    fn has_rows(&self, kind: &Kind) -> bool {
        self.audit.rows.iter().any(|row| row.kinds.contains(kind))
    }

    /// The bindings, as JSON for the page's script. It lays out only the rows that are in view.
    fn data(&self) -> String {
        // Documents and bases repeat in row after row, so each text is stored once.
        let (mut texts, mut numbers) = (Vec::new(), HashMap::new());
        let mut number = |text: &str| {
            *numbers.entry(text.to_owned()).or_insert_with(|| {
                texts.push(Safe(text).to_string());
                texts.len() - 1
            })
        };
        let row = |row: &ReportRow| {
            let ReportRow { document, reference, base, from_base, from_reference, .. } = row;
            let cells =
                [document, reference, base, row.base_source.name(), from_base, from_reference];
            let zone = Zone::ALL.iter().position(|(zone, _)| *zone == row.zone);
            json!([cells.map(&mut number), row.line, zone, row.kinds])
        };
        let rows: Vec<_> = self.audit.rows.iter().map(row).collect();
        // Only `</script` and `<!--` mean anything in a script element (HTML §4.12.1.3).
        json!({"texts": texts, "rows": rows}).to_string().replace('<', r"\u003c")
    }
}

/// The other documents of a group, as far as they are known.
fn others(group: &Group<Finding>) -> String {
    let more = if group.documents > group.named.len() as u64 { ", …" } else { "" };
    match &group.named[1..] {
        [] => String::new(),
        others => cut(&format!(": also {}{more}", others.join(", "))),
    }
}
