//! A log's records as the viewer lists them.

use std::collections::HashMap;

use refseal_manifest::log::{
    Fetch, Imported, LogNote, LogReport, Pin, Record, RecordedBase, RecordedBinding, Redirect,
    SignedRecord, TargetState, Withheld,
};
use refseal_manifest::{Count, Digest, Fixity};
use serde::Serialize;

use super::About;
use super::stored::{FileLink, StoredFiles};
use super::summary::{Fact, fact, standing, time};
use crate::audit::why_base_won;

/// `LogRecord` in `viewer/types.js`.
#[derive(Serialize)]
pub(super) struct TimelineRecord {
    number: u64,
    time: String,
    action: String,
    link: Option<LogLink>,
    resources: Vec<LogLink>,
    picture: Option<Digest>,
    text: Option<String>,
    rendered: Vec<FileLink>,
    facts: Vec<Fact>,
    later: Vec<LaterRecord>,
}

#[derive(Serialize)]
struct LogLink {
    reference: String,
    bases: Vec<ChainedBase>,
    target: String,
    answers: Vec<AddressAnswer>,
    file: Option<FileLink>,
}

#[derive(Serialize)]
struct ChainedBase {
    uri: String,
    why: &'static str,
    declared: Option<String>,
}

/// What came of asking one address.
#[derive(Serialize)]
struct AddressAnswer {
    address: String,
    outcome: String,
}

/// What a later record says of one.
#[derive(Serialize)]
struct LaterRecord {
    record: u64,
    /// `withheld`, or the verdict of a new fetch.
    verdict: &'static str,
    details: Vec<String>,
}

pub(super) fn items(
    records: Vec<SignedRecord>,
    stored: &StoredFiles,
    report: &LogReport,
    about: &About,
) -> Vec<TimelineRecord> {
    let mut later = HashMap::<u64, Vec<LaterRecord>>::new();
    let mut items =
        Vec::from_iter(records.iter().map(|signed| item(signed, stored, report, about)));
    // As `recheck` does, each fetch is compared with the one that pinned its target.
    let mut pins = HashMap::<String, Pin>::new();
    for pin in records.into_iter().filter_map(|signed| Pin::of(signed.number, signed.record)) {
        let earlier = pins.get(pin.target());
        if let Some(found) = earlier.map(|earlier| earlier.compare(&pin.capture)) {
            let differences = found.differences.iter().filter(|change| change.verdict.is_some());
            let mut details = Vec::from_iter(differences.map(ToString::to_string));
            details
                .extend((found.verdict == TargetState::Unchanged).then(|| "fetched again".into()));
            let (record, verdict) = (pin.number, found.verdict.name());
            later.entry(found.record).or_default().push(LaterRecord { record, verdict, details });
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
            later.entry(*record).or_default().push(LaterRecord {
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

fn item(
    signed: &SignedRecord,
    stored: &StoredFiles,
    report: &LogReport,
    about: &About,
) -> TimelineRecord {
    let Record { binding, fetch, content, resources, rendering, .. } = &signed.record;
    let link = |binding: &RecordedBinding, fetch: Option<&Fetch>, content: Option<Fixity>| {
        let target = binding.target();
        let url = fetch.map_or(target, |fetch| fetch.final_target(target));
        LogLink {
            reference: binding.reference().to_owned(),
            bases: bases(binding),
            target: target.to_owned(),
            answers: fetch.map(|fetch| answers(target, fetch, content)).unwrap_or_default(),
            file: content.map(|file| stored.link(signed, file, (url, fetch))),
        }
    };
    let resources =
        resources.iter().map(|loaded| link(&loaded.binding, Some(&loaded.fetch), loaded.content));
    let rendered = rendering.iter().flat_map(|rendering| {
        let named = [("picture.png", rendering.picture), ("text.txt", rendering.text)];
        named.into_iter().filter_map(|(name, file)| Some(stored.link(signed, file?, (name, None))))
    });
    TimelineRecord {
        number: signed.number,
        time: time(signed.record.time),
        action: signed.record.action.to_string(),
        link: (!signed.erased).then(|| link(binding, fetch.as_ref(), *content)),
        resources: resources.collect(),
        picture: stored.picture(signed),
        text: stored.text(signed),
        rendered: rendered.collect(),
        facts: facts(signed, report, about),
        later: Vec::new(),
    }
}

fn bases(binding: &RecordedBinding) -> Vec<ChainedBase> {
    let chained = |base: &RecordedBase| ChainedBase {
        uri: base.uri.clone(),
        why: why_base_won(base.source),
        declared: base.declared.clone(),
    };
    if binding.has_no_base() { Vec::new() } else { binding.bases().map(chained).collect() }
}

/// A redirect is the answer of the address that was asked, and leads to the next one.
fn answers(target: &str, fetch: &Fetch, content: Option<Fixity>) -> Vec<AddressAnswer> {
    let (mut answers, mut address) = (Vec::new(), target);
    for Redirect { status, binding, .. } in &fetch.redirects {
        let outcome = format!("status {status}, a redirect to `{}`", binding.reference());
        answers.push(AddressAnswer { address: address.to_owned(), outcome });
        address = binding.target();
    }
    answers.push(AddressAnswer { address: address.to_owned(), outcome: outcome(fetch, content) });
    answers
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
    let Record { note, rendering, removed, document, imported, fetch, left_out, withheld, .. } =
        &signed.record;
    let judged = report.signers().iter().filter(|signer| signer.key == signed.signer);
    let mut standings: Vec<_> = judged.map(|signer| standing(about, signer)).collect();
    standings.dedup();
    let mut facts = Vec::from_iter(left_out.iter().map(|omission| fact("Left out", "", omission)));
    facts.push(fact("Signer", &signed.signer, standings.join(", later ")));
    facts.push(match report.unverified_summary().proven_time(signed.number) {
        Some(proven) => fact("Proven time", time(proven), "it existed by then"),
        None => fact("Proven time", "", "none: no trusted timestamp covers it"),
    });
    let server = fetch.as_ref().and_then(|fetch| fetch.response.as_ref()?.server.as_ref());
    facts.extend(server.map(|address| fact("Server", address, "")));
    if let Some(shown) = rendering {
        let profile = if shown.profile { ", with the cookies of a signed-in person" } else { "" };
        let window = format!("{} by {} pixels", shown.width, shown.height);
        facts.push(fact(
            "Browser",
            "",
            format!("{}, {window}, language {}{profile}", shown.browser, shown.language),
        ));
        facts.extend(shown.gaps().map(|gap| fact("Left out", "", gap)));
    }
    if !removed.is_empty() {
        facts.push(fact("Removed", "", format!("the values of {}", removed.join(", "))));
    }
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
    facts.extend(withheld.iter().map(|Withheld { record, reason, whole, .. }| {
        let part = if *whole { "all" } else { "the content" };
        fact("Withholds", "", format!("{part} of record {record}: {reason}"))
    }));
    facts.extend(note.iter().map(|note| fact("Note", "", note)));
    facts
}
