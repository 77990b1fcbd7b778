//! The page of a log: a timeline of its records.

use std::collections::HashMap;

use refseal_manifest::host::before;
use refseal_manifest::log::{self, Fetch, LogError, Reader, Record, RecordedBinding, SignedRecord};
use refseal_manifest::verify::Report;
use refseal_manifest::{Count, Fixity};
use serde::Serialize;
use serde_json::json;

use super::summary::{Fact, Summary, Tone, Verdict, fact, standing, time};
use super::{About, Page};
use crate::audit::why_base_won;

/// `LogRecord` in `viewer/types.js`.
#[derive(Serialize)]
struct Item {
    number: u64,
    time: String,
    action: String,
    link: Link,
    redirects: Vec<Link>,
    resources: Vec<Link>,
    facts: Vec<Fact>,
    /// What later records say of it, each with that record's number.
    later: Vec<(u64, String)>,
}

#[derive(Serialize)]
struct Link {
    reference: String,
    base: String,
    why: &'static str,
    target: String,
    /// What came of asking for it.
    outcome: String,
}

impl Page<'_> {
    /// The page of the log that `report` is about. If it is `strict`, a note fails it. Records are
    /// shown up to the first whose signature, link or target is wrong.
    pub fn of_log(
        reader: &Reader,
        report: &Report<log::Summary>,
        strict: bool,
        about: &About,
    ) -> Result<Self, LogError> {
        let mut records = Vec::new();
        let read = match report.clone().verified() {
            Ok(log) => log.fold((), |(), signed| records.push(signed)),
            Err(_) => reader
                .unverified_records(|signed| {
                    records.push(signed);
                    Ok(())
                })
                .map(drop),
        };
        let mut summary = summary(report, strict, about);
        match read {
            Err(LogError::Failed { .. }) if !report.holds() => summary.gaps.push(format!(
                "The timeline ends where the log is damaged, after {}.",
                Count::of(records.len(), "record")
            )),
            read => read?,
        }
        let mut items: Vec<_> = records.iter().map(|it| item(it, report, about)).collect();
        add_later_changes(&records, &mut items);
        Ok(Self { summary, detail: Some(("records", json!(items))), rows: None })
    }
}

fn summary(report: &Report<log::Summary>, strict: bool, about: &About) -> Summary {
    let log = report.unverified_summary();
    let records = Count::of(log.records, "record");
    let verdict = if !report.holds() || strict && report.notes().iter().any(|it| it.is_avoidable())
    {
        Verdict::of_failure(about, report.problems(), log.unlisted_problems)
    } else {
        let text = format!("Trusted signers wrote what is shown here: {records}, unchanged since.");
        Verdict::new(Tone::Good, "Verified", text)
    };
    let mut summary = Summary::new(about, verdict, report.problems(), report.notes());
    let truth = "Whether a record is true. It shows what its signer says they did and got, and \
                 its time is the signer’s own unless a timestamp proves it.";
    summary.gaps.insert(0, truth.to_owned());
    let mut signers: Vec<_> =
        report.signers().iter().map(|it| (it.key.clone(), standing(about, it))).collect();
    signers.sort();
    signers.dedup();
    summary.facts.extend(signers.into_iter().map(|(key, standing)| fact("Signer", key, standing)));
    let covered = format!("{records}, {} under a trusted checkpoint", Count(log.checkpointed));
    summary.facts.push(fact("Contents", "", covered));
    summary
}

fn item(signed: &SignedRecord, report: &Report<log::Summary>, about: &About) -> Item {
    let Record { binding, fetch, content, .. } = &signed.record;
    let redirects = fetch.iter().flat_map(|fetch| &fetch.redirects);
    Item {
        number: signed.number,
        time: time(signed.record.time),
        action: signed.record.action.to_string(),
        link: link(binding, fetch.as_ref().map(|it| outcome(it, *content)).unwrap_or_default()),
        redirects: redirects.map(|it| link(&it.binding, format!("status {}", it.status))).collect(),
        resources: Vec::new(),
        facts: facts(signed, report, about),
        later: Vec::new(),
    }
}

fn link(binding: &RecordedBinding, outcome: String) -> Link {
    Link {
        reference: binding.reference().to_owned(),
        base: binding.base().uri.clone(),
        why: why_base_won(binding.base().source),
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

fn facts(signed: &SignedRecord, report: &Report<log::Summary>, about: &About) -> Vec<Fact> {
    let Record { note, content, document, imported, .. } = &signed.record;
    let judged = report.signers().iter().filter(|it| it.key == signed.signer);
    let mut standings: Vec<_> = judged.map(|signer| standing(about, signer)).collect();
    standings.dedup();
    let mut facts = vec![fact("Signer", &signed.signer, standings.join(", later "))];
    facts.extend(content.map(|it| fact("Content", it.sha256, Count::of(it.size, "byte"))));
    facts.extend(document.iter().map(|document| {
        let seal = document.seal.map(|id| format!(", under the seal {id}")).unwrap_or_default();
        let remark = format!("SHA-256 {}{seal}", document.content.sha256);
        fact("Found in", document.path.as_deref().unwrap_or_default(), remark)
    }));
    facts.extend(imported.iter().map(|imported| {
        let claim =
            imported.claimed_time.as_ref().map(|it| format!(", which claims the time {it}"));
        let source = format!("from line {} of a table{}", imported.line, claim.unwrap_or_default());
        fact("Imported", "", source)
    }));
    facts.extend(note.iter().map(|note| fact("Note", "", note)));
    facts
}

/// Tells each fetch what the next fetch of its target found.
fn add_later_changes(records: &[SignedRecord], items: &mut [Item]) {
    let mut latest = HashMap::new();
    for (position, later) in records.iter().enumerate() {
        let target = before(later.record.binding.target(), &['#']);
        let Some(fetch) = &later.record.fetch else { continue };
        let Some(earlier) = latest.insert(target, position) else { continue };
        let is_same = records[earlier].record.content == later.record.content;
        let found = match fetch.succeeded() {
            true if is_same => "the same content".to_owned(),
            true => "other content".to_owned(),
            false => outcome(fetch, None),
        };
        items[earlier].later.push((later.number, format!("fetched again: {found}")));
    }
}
