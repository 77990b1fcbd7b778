//! A log's records as the viewer lists them.

use std::collections::HashMap;

use refseal_manifest::log::{
    Fetch, Imported, LogNote, LogReport, Pin, Record, RecordedBase, RecordedBinding, SignedRecord,
    TargetState,
};
use refseal_manifest::{Count, Fixity};
use serde::Serialize;

use super::About;
use super::summary::{Fact, fact, standing, time};
use crate::audit::why_base_won;

/// `LogRecord` in `viewer/types.js`.
#[derive(Serialize)]
pub(super) struct Item {
    number: u64,
    time: String,
    action: String,
    link: Link,
    redirects: Vec<Link>,
    resources: Vec<Link>,
    facts: Vec<Fact>,
    later: Vec<Later>,
}

#[derive(Serialize)]
struct Link {
    reference: String,
    base: String,
    why: String,
    target: String,
    /// What came of asking for it.
    outcome: String,
}

/// What a later record says of one.
#[derive(Serialize)]
struct Later {
    record: u64,
    /// `withheld`, or the verdict of a new fetch.
    verdict: &'static str,
    details: Vec<String>,
}

pub(super) fn items(records: Vec<SignedRecord>, report: &LogReport, about: &About) -> Vec<Item> {
    let mut later = HashMap::<u64, Vec<Later>>::new();
    let mut items = Vec::from_iter(records.iter().map(|signed| item(signed, report, about)));
    // As `recheck` does, each fetch is compared with the one that pinned its target.
    let mut pins = HashMap::<String, Pin>::new();
    for pin in records.into_iter().filter_map(|signed| Pin::of(signed.number, signed.record)) {
        let earlier = pins.get(pin.target());
        if let Some(found) = earlier.map(|earlier| earlier.compare(&pin.capture)) {
            let differences = found.differences.iter().filter(|it| it.verdict.is_some());
            let mut details = Vec::from_iter(differences.map(ToString::to_string));
            details
                .extend((found.verdict == TargetState::Unchanged).then(|| "fetched again".into()));
            let (record, verdict) = (pin.number, found.verdict.name());
            later.entry(found.record).or_default().push(Later { record, verdict, details });
        }
        if earlier.is_none_or(|earlier| pin.replaces(earlier)) {
            pins.insert(pin.target().to_owned(), pin);
        }
    }
    for note in report.notes() {
        if let LogNote::Withheld { record, by, reason, still_stored, whole } = note {
            let but = if *still_stored { ", but is still stored" } else { "" };
            let details = vec![format!(
                "{}{but}: {reason}",
                if *whole { "it is erased" } else { "its stored content is withheld" }
            )];
            later.entry(*record).or_default().push(Later {
                record: *by,
                verdict: "withheld",
                details,
            });
        }
    }
    for item in &mut items {
        item.later = later.remove(&item.number).unwrap_or_default();
        item.later.sort_by_key(|later| later.record);
    }
    items
}

fn item(signed: &SignedRecord, report: &LogReport, about: &About) -> Item {
    let Record { binding, fetch, content, resources, .. } = &signed.record;
    let redirects = fetch.iter().flat_map(|fetch| &fetch.redirects);
    let resources = resources.iter().map(|it| {
        let hops = it.fetch.redirects.iter().map(|hop| hop.binding.target());
        let route: String = hops.map(|target| format!("redirected to {target}, ")).collect();
        link(&it.binding, route + &outcome(&it.fetch, it.content))
    });
    Item {
        number: signed.number,
        time: time(signed.record.time),
        action: signed.record.action.to_string(),
        link: link(binding, fetch.as_ref().map(|it| outcome(it, *content)).unwrap_or_default()),
        redirects: redirects.map(|it| link(&it.binding, format!("status {}", it.status))).collect(),
        resources: resources.collect(),
        facts: facts(signed, report, about),
        later: Vec::new(),
    }
}

fn link(binding: &RecordedBinding, outcome: String) -> Link {
    let RecordedBase { uri, source, .. } = binding.base();
    let has_none = binding.has_no_base();
    Link {
        reference: binding.reference().to_owned(),
        base: if has_none { String::new() } else { uri.clone() },
        why: if has_none { "none: the reference is absolute" } else { why_base_won(*source) }
            .into(),
        target: binding.target().to_owned(),
        outcome,
    }
}

fn outcome(fetch: &Fetch, content: Option<Fixity>) -> String {
    let parts = [
        fetch.status.map(|status| format!("status {status}")),
        fetch.media_type.clone(),
        content.map(|content| Count::of(content.size, "byte")),
        fetch.failure.as_ref().map(|failure| format!("failed: {}", failure.reason)),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn facts(signed: &SignedRecord, report: &LogReport, about: &About) -> Vec<Fact> {
    let Record { note, content, document, imported, fetch, left_out, withheld, .. } =
        &signed.record;
    let judged = report.signers().iter().filter(|it| it.key == signed.signer);
    let mut standings: Vec<_> = judged.map(|signer| standing(about, signer)).collect();
    standings.dedup();
    let mut facts = Vec::from_iter(left_out.iter().map(|it| fact("Left out", "", it)));
    facts.push(fact("Signer", &signed.signer, standings.join(", later ")));
    facts.push(match report.unverified_summary().proven_time(signed.number) {
        Some(proven) => fact("Proven time", time(proven), "it existed by then"),
        None => fact("Proven time", "", "none: no trusted timestamp covers it"),
    });
    let server = fetch.as_ref().and_then(|fetch| fetch.response.as_ref()?.server.as_ref());
    facts.extend(server.map(|address| fact("Server", address, "")));
    facts.extend(content.map(|it| fact("Content", it.sha256, Count::of(it.size, "byte"))));
    facts.extend(document.iter().map(|document| {
        let seal = document.seal.map(|id| format!(", under the seal {id}")).unwrap_or_default();
        let remark = format!("SHA-256 {}{seal}", document.content.sha256);
        fact("Found in", document.path.as_deref().unwrap_or_default(), remark)
    }));
    if let Some(imported @ Imported { columns, .. }) = imported {
        facts.push(fact("Imported", "", imported.origin(fetch.is_some())));
        facts.extend(
            columns.iter().map(|(name, text)| fact("Column", "", format!("{name}: {text}"))),
        );
    }
    facts.extend(withheld.iter().map(|it| {
        fact("Withholds", "", format!("the content of record {}: {}", it.record, it.reason))
    }));
    facts.extend(note.iter().map(|note| fact("Note", "", note)));
    facts
}
