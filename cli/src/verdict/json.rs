//! A verdict as JSON.

use std::fmt::Display;

use refseal_core::{BaseSource, Rules};
use refseal_manifest::seal::Claims;
use refseal_manifest::trust::SignerReport;
use refseal_manifest::verify::{Later, Report};
use refseal_manifest::{Digest, NotRead};
use serde::Serialize;

use super::checked::Checked;

/// A problem or a note, with its sentence beside its fields.
#[derive(Serialize)]
pub struct Worded<'a, T> {
    #[serde(flatten)]
    fields: &'a T,
    message: String,
}

impl<'a, T: Display> Worded<'a, T> {
    pub fn all(items: &'a [T]) -> Vec<Self> {
        items.iter().map(|fields| Self { fields, message: fields.to_string() }).collect()
    }
}

#[derive(Serialize)]
#[serde(bound = "")]
pub struct Json<'a, S: Checked> {
    ok: bool,
    problems: Vec<Worded<'a, S::Problem>>,
    notes: Vec<Worded<'a, S::Note>>,
    #[serde(flatten)]
    stated: Stated<'a>,
}

/// What the seal states is null if the seal did not open.
#[derive(Default, Serialize)]
struct Stated<'a> {
    base: Option<&'a str>,
    base_source: Option<BaseSource>,
    mirrors: Option<&'a [String]>,
    found_at_mirror: Option<&'a str>,
    left_at_base: Option<u64>,
    files: Option<u64>,
    bindings: Option<u64>,
    signers: &'a [SignerReport],
    id: Option<Digest>,
    created: Option<jiff::Timestamp>,
    expires: Option<jiff::Timestamp>,
    renew_by: Option<jiff::Timestamp>,
    claims: Option<&'a Claims>,
    supersedes: Option<Digest>,
    rules: Option<Rules>,
    exclusions: Option<&'a [String]>,
    excluded: Option<u64>,
    unserved_patterns: Option<&'a [String]>,
    unserved: Option<u64>,
    apple_double: Option<u64>,
    not_read: Option<&'a NotRead>,
    excerpt: Option<Excerpt>,
    revision: Option<u64>,
    later: Option<Later>,
}

#[derive(Serialize)]
struct Excerpt {
    files: u64,
    of: u64,
}

impl<'a, S: Checked> Json<'a, S> {
    pub fn of(report: &'a Report<S>, ok: bool) -> Self {
        let (problems, notes) = (Worded::all(report.problems()), Worded::all(report.notes()));
        Self { ok, problems, notes, stated: Stated::of(report) }
    }

    pub fn of_damage(damage: &'a S::Problem) -> Self {
        Self { problems: Worded::all(std::slice::from_ref(damage)), ..Self::unchecked() }
    }

    /// The same keys, for a bundle that has no seal.
    pub fn unchecked() -> Self {
        Self { ok: false, problems: Vec::new(), notes: Vec::new(), stated: Stated::default() }
    }
}

impl<'a> Stated<'a> {
    fn of(report: &'a Report<impl Checked>) -> Self {
        let summary = report.unverified_summary().seal();
        let statement = &summary.statement;
        Self {
            base: Some(&statement.base),
            base_source: Some(statement.source),
            mirrors: Some(&statement.mirrors),
            found_at_mirror: summary.found_at_mirror.as_deref(),
            left_at_base: Some(summary.left_behind),
            files: Some(summary.files),
            bindings: Some(summary.bindings),
            signers: report.signers(),
            id: Some(summary.id),
            created: Some(statement.created),
            expires: statement.expires,
            renew_by: SignerReport::first_renewal(report.signers()),
            claims: Some(&statement.claims),
            supersedes: statement.supersedes,
            rules: statement.rules,
            exclusions: summary.exclusions.as_deref(),
            excluded: Some(summary.excluded),
            unserved_patterns: Some(&summary.unserved_patterns),
            unserved: Some(report.unverified_summary().unserved()),
            apple_double: Some(summary.apple_double),
            not_read: Some(&summary.not_read),
            revision: Some(statement.revision),
            later: Some(summary.later),
            excerpt: summary
                .excerpt
                .then_some(Excerpt { files: summary.files, of: statement.files }),
        }
    }
}
