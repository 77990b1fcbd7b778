//! The page that compares two releases.

use refseal_manifest::Count;
use refseal_manifest::bundle::Globs;
use refseal_manifest::seal::SealError;
use serde_json::{Value, json};

use super::summary::{Fact, PageSummary, fact, standing, time};
use super::verdict::{Headline, Tone};
use super::{About, Page};
use crate::limits::PAGE_CHANGES;
use crate::{Change, Diff, Effect, Release, SealOrder, diff};

impl Page<'_> {
    /// The page of [`diff`] for these releases. With `excerpt`, the files that an excerpt leaves out
    /// do not fail it.
    pub fn of_diff(
        old: &Release,
        new: &Release,
        bytes_only: &Globs,
        excerpt: bool,
        about: &About,
    ) -> Result<Self, SealError> {
        // Those that fail come first, so that no number of others can push one out.
        let (mut lists, mut total) = ([Vec::new(), Vec::new()], 0);
        let mut list = |change: &Change| {
            let list = &mut lists[usize::from(!change.effect.fails())];
            total += 1;
            if PAGE_CHANGES.check(list.len() + 1).is_ok() {
                list.push(reference_row(change));
            }
        };
        let found = diff(old, new, bytes_only, Some(&mut list))?;
        let mut references = lists.concat();
        references.truncate(PAGE_CHANGES.most as usize);

        let none: &[String] = &[];
        let mut summary = PageSummary::new(about, Some(headline(&found, excerpt)), (none, 0), none);
        summary.verdict.steps = next_step(&found, excerpt).into_iter().collect();
        summary.facts = [
            facts(["Old seal", "Old address", "Old signer"], old, about),
            facts(["New seal", "New address", "New signer"], new, about),
        ]
        .into_iter()
        .flatten()
        .collect();
        summary.facts.push(fact("Order", "", found.order));
        summary.gaps.splice(..0, gaps(&found, total - references.len()));
        let comparison = json!({"references": references, "files": file_rows(&found)});
        Ok(Self {
            summary,
            detail: Some(("comparison", comparison)),
            rows: None,
            stored: Default::default(),
        })
    }
}

fn headline(found: &Diff, excerpt: bool) -> Headline {
    let (tone, title) = if found.passes(excerpt) {
        (Tone::Good, "No reference was retargeted")
    } else if found.order == SealOrder::Reversed {
        (Tone::Bad, "The releases are in the wrong order")
    } else if found.changes.count(Effect::Retargeted) > 0 {
        (Tone::Bad, "References were retargeted")
    } else {
        (Tone::Bad, "References may have been retargeted")
    };
    let counts = found.describe_changes();
    let text = format!(
        "{counts}. A reference is retargeted if it reads the same and leads somewhere else."
    );
    Headline::new(tone, title, text)
}

fn next_step(found: &Diff, excerpt: bool) -> Option<&'static str> {
    if found.passes(excerpt) {
        None
    } else if found.order == SealOrder::Reversed {
        Some("Check which release is the later one, and compare them in that order.")
    } else {
        Some(
            "Ask the signer whether each change that is marked in red is meant. Until then, do not take those references to mean what they did.",
        )
    }
}

fn facts(labels: [&'static str; 3], release: &Release, about: &About) -> Vec<Fact> {
    let [seal_label, address_label, signer_label] = labels;
    let (seal, statement) = (release.seal(), release.manifest().statement());
    let expires = statement.expires.map(|expires| format!("; it expires {}", time(expires)));
    let dated =
        format!("dated {} by its signer{}", time(statement.created), expires.unwrap_or_default());
    let mut facts =
        vec![fact(seal_label, seal.seal().id(), dated), fact(address_label, &statement.base, "")];
    let signers = seal.judgement().signers.iter();
    facts.extend(signers.map(|signer| fact(signer_label, &signer.key, standing(about, signer))));
    facts
}

fn gaps(found: &Diff, unlisted: usize) -> Vec<String> {
    let counted = [
        (found.not_compared, "file", "that an excerpt leaves out."),
        (found.changes.count(Effect::BytesOnly), "document", "taken as bytes only, on request."),
        (
            found.loads.not_compared.len() as u64,
            "edited document",
            "in which a link may have become a script. Only the files would show that.",
        ),
        (unlisted as u64, "more change", "that this page has no room for."),
    ];
    let counted = counted.into_iter().filter(|(count, ..)| *count > 0);
    let files = "Whether the files that you have are as sealed. This page compares what the two seals sign.";
    let gaps = counted.map(|(count, noun, rest)| format!("{} {rest}", Count::of(count, noun)));
    gaps.chain([files.to_owned()]).collect()
}

/// `ReferenceChange` in `viewer/types.js`.
fn reference_row(change: &Change) -> Value {
    let mut row = json!(change);
    row["fails"] = change.effect.fails().into();
    row["why"] = json!(change.cause.map(|cause| cause.words()));
    row
}

/// `FileChange` in `viewer/types.js`.
fn file_rows(found: &Diff) -> Vec<Value> {
    let row = |what: &str, path: &str, detail: &str| json!({"what": what, "path": path, "detail": detail});
    let mut rows = Vec::new();
    for (targets, remark) in
        [(&found.loads.new, "now loads"), (&found.loads.maybe_new, "may newly load")]
    {
        for (target, documents) in targets {
            rows.extend(
                documents.iter().map(|path| row("loads", path, &format!("{remark} {target}"))),
            );
        }
    }
    let no_longer_read = "its references are no longer read";
    rows.extend(found.uncovered.iter().map(|path| row("uncovered", path, no_longer_read)));
    for (what, paths) in
        [("changed", &found.changed), ("added", &found.added), ("removed", &found.removed)]
    {
        rows.extend(paths.iter().map(|path| row(what, path, "")));
    }
    rows.extend(found.renamed.iter().map(|(from, to)| row("renamed", to, &format!("was {from}"))));
    rows
}
