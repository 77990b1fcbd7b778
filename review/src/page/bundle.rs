//! The page of a bundle.

use refseal_core::BaseSource;
use refseal_manifest::bundle::Bundle;
use refseal_manifest::host::candidates;
use refseal_manifest::seal::Seal;
use refseal_manifest::trust::SignerReport;
use refseal_manifest::verify::{Later, Problem, Report, moved_targets};
use refseal_manifest::{Count, FileError, Note};
use serde_json::json;

use super::summary::{Fact, PageSummary, fact, standing, time};
use super::verdict::{Headline, Tone, is_move};
use super::{About, Page};
use crate::{Audited, FindingKind, Verification, Zone};

impl<'a> Page<'a> {
    /// The page of an audit. It lists bindings and findings if the audit kept its
    /// [rows](crate::Keep::Rows).
    pub fn of_audit(audited: &'a Audited, about: &About) -> Self {
        let Audited { verification, counts, .. } = audited;
        let mut summary = summary(verification, audited.fails_verification(), about);
        let verdict = &mut summary.verdict;
        verdict.text += &match audited.describe_denial() {
            Some(denial) => format!(" The audit fails on {denial}."),
            None if audited.fails_verification() => String::new(),
            None => format!(
                " The audit gave {}. A finding is something to review, such as a broken link.",
                audited.describe_findings()
            ),
        };
        if !audited.passes() && !audited.fails_verification() {
            verdict.tone = Tone::Bad;
            verdict.title = match (audited.is_verified(), audited.denied().count()) {
                (false, _) => verdict.title,
                (true, 0) => "Verified, but undecided",
                (true, _) => "Verified, with denied findings",
            };
        }
        if verification.report().is_none() {
            let base = (audited.location.uri(), audited.location.source());
            summary.facts = vec![
                base_fact(base, "as given for this check; no signature covers it"),
                fact("Contents", "", contents(counts.files, counts.bindings)),
            ];
            if counts.not_read.files() > 0 {
                summary
                    .gaps
                    .insert(0, format!("Links in files of some types: {}.", counts.not_read));
            }
        }
        summary.gaps.extend(audited.describe_scripts().map(|scripts| scripts + "."));
        let kinds = FindingKind::ALL.map(|(kind, name, meaning)| {
            json!({"name": name, "meaning": meaning, "denied": audited.denied().any(|denied| denied == kind)})
        });
        let zones = Zone::ALL.map(|(zone, place)| json!({"name": zone, "place": place}));
        let (relative, missing) = (audited.describe_relative(), summary.missing_files());
        let missing: Vec<_> = missing.map(|file| (file, paths_to(file))).collect();
        let words =
            json!({"kinds": kinds, "zones": zones, "relative": relative, "missing": missing});
        let rows = audited.rows.as_ref();
        Self { summary, detail: rows.map(|_| ("audit", words)), rows, stored: Default::default() }
    }

    /// The page of a verdict alone.
    pub fn of_verification(verification: &Verification, about: &About) -> Self {
        let summary = summary(verification, verification.fails(), about);
        Self { summary, detail: None, rows: None, stored: Default::default() }
    }

    /// If `bundle` is an archive, adds the digest of its own bytes, by which a memo can name it.
    pub fn add_archive(&mut self, bundle: &Bundle) -> Result<(), FileError> {
        if let Some(archive) = bundle.archive_fixity()? {
            let remark =
                format!("SHA-256 of the file as received, {}", Count::of(archive.size, "byte"));
            self.summary.facts.push(fact("Archive", archive.sha256, remark));
        }
        Ok(())
    }

    /// If the bundle was found at another address than `seal` has, lists all the targets that move
    /// there. A verdict has only examples.
    pub fn list_moves(&mut self, seal: &Seal) {
        for problem in self.summary.problems.iter_mut().filter(|problem| is_move(problem)) {
            let found = problem["found"].as_str().unwrap_or_default();
            problem["targets"] = json!(moved_targets(seal.unverified_manifest(), found));
        }
    }
}

/// The paths at which a host serves `file`.
fn paths_to(file: &str) -> Vec<&str> {
    let folder = &file[..file.rfind('/').map_or(0, |slash| slash + 1)];
    let paths = [file, file.trim_end_matches(".html"), folder, folder.trim_end_matches('/')];
    paths.into_iter().filter(|path| candidates(path).any(|name| name == file)).collect()
}

fn summary(verification: &Verification, fails: bool, about: &About) -> PageSummary {
    let if_passed = (!fails).then(|| passed(verification.report()));
    let mut summary =
        PageSummary::new(about, if_passed, (verification.problems(), 0), verification.notes());
    if let Some(report) = verification.report() {
        summary.facts = facts(report, about);
        summary.gaps.splice(..0, gaps(report));
    }
    summary
}

fn passed(report: Option<&Report>) -> Headline {
    let Some(summary) = report.map(Report::unverified_summary) else {
        return Headline::new(
            Tone::Caution,
            "Not sealed",
            "It has no seal, so nothing was verified.",
        );
    };
    let mut text = match summary.files {
        1 => "The one sealed file here is as a trusted signer left it.".to_owned(),
        files => format!("The {} sealed files are as a trusted signer left them.", Count(files)),
    };
    if summary.excerpt {
        let all = Count::of(summary.statement.files, "file");
        text += &format!(" This is a part of a bundle of {all}, and says nothing of the rest.");
    }
    Headline::new(Tone::Good, if summary.excerpt { "Verified excerpt" } else { "Verified" }, text)
}

fn gaps(report: &Report) -> Vec<String> {
    let summary = report.unverified_summary();
    let is_unread = |note: &&Note| {
        matches!(note, Note::Unread { .. } | Note::BytesOnly { .. } | Note::NoReader { .. })
    };
    let unread = report.notes().iter().filter(is_unread).count() as u64;
    let others = summary.statement.files.saturating_sub(summary.files);
    let counted = [
        (others, "other file", "of the bundle. This is an excerpt, which leaves them out."),
        (
            summary.excluded,
            "excluded file",
            "that the signer left out of the seal. Changes there go unnoticed.",
        ),
        (summary.apple_double, "AppleDouble file", "that macOS added to the archive."),
        (unread, "unread document", "whose bytes are sealed, but whose references are not."),
    ];
    let counted = counted.into_iter().filter(|(count, ..)| *count > 0);
    let outside = "Content outside the bundle. A seal fixes where a reference leads, not what is \
                   there, and nothing was fetched. Addresses that scripts compute are not seen.";
    let counted = counted.map(|(count, noun, rest)| format!("{} {rest}", Count::of(count, noun)));
    let not_read = (summary.not_read.files() > 0).then(|| {
        format!("Links in files of some types. Their bytes are sealed, but {}.", summary.not_read)
    });
    counted.chain(not_read).chain([outside.to_owned()]).collect()
}

fn facts(report: &Report, about: &About) -> Vec<Fact> {
    let summary = report.unverified_summary();
    let statement = &summary.statement;
    let signers = report.signers().iter();
    let mut facts: Vec<_> = signers
        .clone()
        .map(|signer| fact("Signer", &signer.key, standing(about, signer)))
        .collect();
    let claimed = format!("the signer’s own date is {}", time(statement.created));
    facts.push(
        match signers.filter(|signer| signer.counts).filter_map(|signer| signer.proven_time).min() {
            Some(proven) => {
                fact("Proven time", time(proven), format!("by a trusted timestamp; {claimed}"))
            }
            None => fact("Proven time", "", format!("none; {claimed}")),
        },
    );
    facts.push(base_fact((&statement.base, statement.source), location_check(report)));
    facts.extend(statement.mirrors.iter().map(|mirror| {
        let is_here = summary.found_at_mirror.as_ref() == Some(mirror);
        fact("Mirror", mirror, if is_here { "the bundle was said to be found here" } else { "" })
    }));
    facts.push(fact("Seal", summary.id, ""));
    facts.extend(statement.supersedes.map(|earlier| fact("Supersedes", earlier, "")));
    facts.extend(statement.claims.iter().map(|(name, value)| {
        fact("Claim", format_args!("{name}={value}"), "the signer’s own statement")
    }));
    facts.extend(statement.expires.map(|expires| fact("Expires", time(expires), "")));
    facts.extend(SignerReport::first_renewal(report.signers()).map(|date| {
        fact(
            "Renew by",
            time(date),
            "the proven time is lost then, unless the seal gets a new timestamp",
        )
    }));
    facts.push(fact("Contents", "", contents(summary.files, summary.bindings)));
    let Later { bindings, unread, .. } = summary.later;
    if bindings + unread > 0 {
        let (revision, bindings) = (statement.revision, Count::of(bindings, "more binding"));
        let unread = Count::of(unread, "more unread document");
        let more = format!("sealed at revision {revision}; today’s find {bindings} and {unread}");
        facts.push(fact("Readers", "", more));
    }
    if let Some(patterns) = summary.exclusions.as_ref().filter(|_| statement.document.is_none()) {
        let met = format!("{} left out", Count::of(summary.excluded, "file"));
        facts.push(fact("Exclusions", patterns.join(", "), met));
    }
    if !summary.unserved_patterns.is_empty() {
        let patterns = summary.unserved_patterns.join(", ");
        facts.push(fact("Unserved", patterns, "sealed, and a site may hide them"));
    }
    facts
}

fn contents(files: u64, bindings: u64) -> String {
    format!("{}, {}", Count::of(files, "file"), Count::of(bindings, "binding"))
}

fn base_fact((uri, source): (&str, BaseSource), remark: &str) -> Fact {
    let is_default = source == BaseSource::Default;
    fact("Address", uri, if is_default { "a placeholder, because none was given" } else { remark })
}

fn location_check(report: &Report) -> &'static str {
    let is_elsewhere =
        |problem: &Problem| matches!(problem, Problem::BaseMismatch { path: None, .. });
    if report.problems().iter().any(|problem| matches!(problem, Problem::Trust(_))) {
        "as the seal claims; its signers are not trusted, or too few"
    } else if report.problems().iter().any(is_elsewhere) {
        "signed, but the bundle was found elsewhere; bindings are shown at this address"
    } else if report.unverified_summary().found_at_mirror.is_some() {
        "signed; the bundle was found at a mirror, and bindings are shown at this address"
    } else if report.notes().iter().any(|note| matches!(note, Note::UncheckedLocation { .. })) {
        "signed; nobody said where the bundle was found"
    } else {
        "signed, and the bundle was said to be found there"
    }
}
