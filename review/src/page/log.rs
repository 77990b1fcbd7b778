//! The page of a log: its verdict, and its timeline.

use refseal_manifest::Count;
use refseal_manifest::log::{LogError, LogReport, Reader, SignedRecord};
use serde_json::json;

use super::stored::StoredFiles;
use super::summary::{Fact, PageSummary, fact, standing};
use super::verdict::{Headline, Tone};
use super::{About, Page, timeline};
use crate::limits::TIMELINE_RECORDS;

impl Page<'_> {
    /// The page of the log that `report` is about. Records are shown up to the first whose signature,
    /// link or target is wrong. `with_content`, it carries the stored files of a log that passed.
    pub fn of_log(
        reader: &Reader,
        report: &LogReport,
        with_content: bool,
        about: &About,
    ) -> Result<Self, LogError> {
        let mut records = Vec::new();
        let mut keep = |signed| {
            records.extend(TIMELINE_RECORDS.check(records.len() + 1).is_ok().then_some(signed));
            Ok(())
        };
        let read = match report.clone().verified() {
            Ok(log) => log.try_each(&mut keep),
            Err(_) => reader.unverified_records(&mut keep).map(drop),
        };
        let mut summary = summary(report, about);
        let shown = Count::of(records.len(), "record");
        match read {
            Err(LogError::Failed { .. }) if !report.passed() => {
                summary
                    .gaps
                    .push(format!("The log is damaged, and the timeline ends after {shown}."));
            }
            Ok(()) if (records.len() as u64) < report.unverified_summary().records => {
                summary
                    .gaps
                    .push(format!("The timeline shows and compares only the first {shown}."));
            }
            read => read?,
        }
        let log = report.unverified_summary();
        let may_show = |signed: &&SignedRecord| {
            with_content && report.passed() && !log.withheld.contains_key(&signed.number)
        };
        let stored = StoredFiles::read(reader, &Vec::from_iter(records.iter().filter(may_show)))?;
        if !stored.left_out.is_empty() {
            let files = Count::of(stored.left_out.len(), "stored file");
            let gap =
                format!("This page has no room for {files}. `refseal log extract` gives all.");
            summary.gaps.push(gap);
        }
        if with_content && !report.passed() {
            summary.gaps.push("What the records stored is shown only once the log passes.".into());
        }
        if log.excerpt.is_some() {
            summary.facts.extend(addresses(&records));
        }
        let items = timeline::items(records, &stored, report, about);
        Ok(Self { summary, detail: Some(("records", json!(items))), rows: None, stored })
    }
}

/// The targets of an excerpt's first few records, which its verdict names.
fn addresses(records: &[SignedRecord]) -> impl Iterator<Item = Fact> {
    let first = records.iter().filter(|signed| !signed.erased).take(3);
    first.map(|signed| {
        fact("Address", signed.record.binding.target(), format!("record {}", signed.number))
    })
}

fn summary(report: &LogReport, about: &About) -> PageSummary {
    let log = report.unverified_summary();
    let records = Count::of(log.records, "record");
    let (title, part) = match log.excerpt {
        Some(_) => ("Verified excerpt", " This is a part of a log, and says nothing of the rest."),
        None => ("Verified", ""),
    };
    let text =
        format!("Trusted signers wrote what is shown here: {records}, unchanged since.{part}");
    let if_passed = report.passed().then(|| Headline::new(Tone::Good, title, text));
    let problems = (report.problems(), log.unlisted_problems);
    let mut summary = PageSummary::new(about, if_passed, problems, report.notes());
    let truth = "Whether a record is true. It shows what its signer says they did and got, and \
                 its time is the signer’s own unless a timestamp proves it.";
    summary.gaps.insert(0, truth.to_owned());
    let mut signers: Vec<_> = report
        .signers()
        .iter()
        .map(|signer| (signer.key.clone(), standing(about, signer)))
        .collect();
    signers.sort();
    signers.dedup();
    summary.facts.extend(signers.into_iter().map(|(key, standing)| fact("Signer", key, standing)));
    let covered = format!("{records}, {} under a trusted checkpoint", Count(log.checkpointed));
    summary.facts.push(fact("Contents", "", covered));
    summary
}
