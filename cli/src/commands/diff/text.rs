//! The difference between two seals, for people.

use std::io;

use refseal_manifest::Count;
use refseal_manifest::seal::{Manifest, VerifiedSeal};
use refseal_manifest::trust::SignerReport;
use refseal_review::{Diff, LoadChanges, SealOrder, cut};

use super::Args;
use crate::outcome::{Outcome, Verdict};
use crate::report::changes;
use crate::terminal::{self, BAD, CAUTION, GOOD, LABEL, Out};

pub fn print(
    old: &VerifiedSeal,
    new: &VerifiedSeal,
    diff: &Diff,
    args: &Args,
    out: &mut Out,
) -> Outcome {
    for (label, seal) in [("old", old), ("new", new)] {
        let (id, created) = (seal.seal().id(), seal.manifest().statement().created);
        out.labelled(LABEL, label, format_args!("{id}, dated {created} by its signer"))?;
        if let Some(expires) = seal.manifest().statement().expires {
            out.labelled(LABEL, "expires", format_args!("the {label} seal, at {expires}"))?;
        }
    }
    out.labelled(LABEL, "order", diff.order)?;
    signers(old, new, out)?;
    claims(old.manifest(), new.manifest(), out)?;
    settings(old.manifest(), new.manifest(), out)?;
    for (side, seal) in [("old", old), ("new", new)] {
        for note in &seal.judgement().notes {
            out.labelled(CAUTION, "note", format_args!("in the {side} seal, {note}"))?;
        }
    }
    files(diff, args.shown.limit(), out)?;
    changes::print(&diff.changes, None, args.shown, out)?;
    loads(&diff.loads, out)?;

    if let Some(path) = &args.html {
        out.labelled(LABEL, "report", path.display())?;
    }
    let passes = diff.passes(args.excerpt);
    let (style, label) = if passes { (GOOD, "ok") } else { (BAD, "failed") };
    let reversed = if diff.order == SealOrder::Reversed { "the seals are reversed; " } else { "" };
    out.labelled(style, label, format_args!("{reversed}{}", diff.describe_changes()))?;
    if diff.not_compared > 0 && !args.excerpt {
        io::Write::flush(out)?;
        terminal::hint("if an excerpt is what you expect, pass --excerpt");
    }
    if diff.order == SealOrder::Reversed {
        io::Write::flush(out)?;
        terminal::hint(
            "give the earlier seal first; publishing the second one would roll the bundle back",
        );
    }
    Ok(Verdict::of(passes))
}

fn loads(loads: &LoadChanges, out: &mut Out) -> io::Result<()> {
    for (list, remark) in [
        (&loads.new, "which was only linked to, or loaded as something else"),
        (&loads.maybe_new, "which may only have been linked to; the old bundle would show"),
    ] {
        for (target, documents) in list {
            let others = match documents.len() - 1 {
                0 => String::new(),
                more => format!(" and {}", Count::of(more, "more document")),
            };
            let (first, target) = (&documents[0], cut(target));
            out.labelled(CAUTION, "loads", format_args!("{first}{others}: {target}, {remark}"))?;
        }
    }
    if loads.not_compared.is_empty() {
        return Ok(());
    }
    let documents = Count::of(loads.not_compared.len(), "edited document");
    let note = format!(
        "whether a link to the outside became a script or the like was not compared in {documents}; \
         that needs the bundles"
    );
    out.labelled(CAUTION, "note", note)
}

fn claims(old: &Manifest, new: &Manifest, out: &mut Out) -> io::Result<()> {
    let (old, new) = (old.statement(), new.statement());
    for (name, values) in old.claims.changes(&new.claims) {
        let [was, is] =
            values.map(|value| value.map_or("absent".to_owned(), |text| format!("{text:?}")));
        out.labelled(LABEL, "signer claims", format_args!("{name} was {was}, is now {is}"))?;
    }
    if old.expires != new.expires {
        let [was, is] =
            [old, new].map(|one| one.expires.map_or("never".to_owned(), |time| time.to_string()));
        out.labelled(LABEL, "expires", format_args!("was {was}, is now {is}"))?;
    }
    Ok(())
}

/// A keyless signer has a new key each time.
fn is_same_signer(old: &SignerReport, new: &SignerReport) -> bool {
    match (&old.identity, &new.identity) {
        (Some(old), Some(new)) => (&old.name, &old.issuer) == (&new.name, &new.issuer),
        _ => old.key.is_same_key(&new.key),
    }
}

fn signers(old: &VerifiedSeal, new: &VerifiedSeal, out: &mut Out) -> io::Result<()> {
    let (old, new) = (&old.judgement().signers, &new.judgement().signers);
    for signer in old.iter().filter(|was| !new.iter().any(|is| is_same_signer(was, is))) {
        out.labelled(CAUTION, "signer", format_args!("{signer}; of the old seal only"))?;
    }
    new.iter().try_for_each(|signer| match old.iter().any(|was| is_same_signer(was, signer)) {
        true => out.labelled(LABEL, "signer", format_args!("{signer}; of both")),
        false => out.labelled(CAUTION, "signer", format_args!("{signer}; of the new seal only")),
    })
}

fn settings(old: &Manifest, new: &Manifest, out: &mut Out) -> io::Result<()> {
    let base = |seal: &Manifest| Some(seal.statement().base.clone());
    let exclusions =
        |seal: &Manifest| Some(seal.exclusions()?.all().collect::<Vec<_>>().join(", "));
    fn listed(all: &[String]) -> String {
        if all.is_empty() { "none".to_owned() } else { all.join(", ") }
    }
    let mirrors = |seal: &Manifest| Some(listed(&seal.statement().mirrors));
    let unserved =
        |seal: &Manifest| (!seal.is_excerpt()).then(|| listed(seal.unserved().patterns()));
    let rules = |seal: &Manifest| {
        Some(
            seal.statement()
                .rules
                .map_or("each format's own".to_owned(), |rules| rules.to_string()),
        )
    };
    let revision = |seal: &Manifest| Some(seal.statement().revision.to_string());
    if base(old) == base(new) {
        out.labelled(LABEL, "base", &new.statement().base)?;
    }
    let settings: [(_, fn(&Manifest) -> _); 6] = [
        ("base", base),
        ("mirrors", mirrors),
        ("exclusions", exclusions),
        ("unserved", unserved),
        ("rules", rules),
        ("reader revision", revision),
    ];
    for (label, of) in settings {
        if let Some((old, new)) = of(old).zip(of(new)).filter(|(old, new)| old != new) {
            out.labelled(CAUTION, label, format_args!("was {old}; is now {new}"))?;
        }
    }
    Ok(())
}

fn files(diff: &Diff, limit: usize, out: &mut Out) -> io::Result<()> {
    let renamed: Vec<_> = diff.renamed.iter().map(|(from, to)| format!("{from} to {to}")).collect();
    for (style, label, paths, remark) in [
        (LABEL, "added", &diff.added, ""),
        (LABEL, "removed", &diff.removed, ""),
        (LABEL, "changed", &diff.changed, ""),
        (LABEL, "renamed", &renamed, ""),
        (CAUTION, "uncovered", &diff.uncovered, ": its references are no longer read"),
    ] {
        for path in paths.iter().take(limit) {
            out.labelled(style, label, format_args!("{path}{remark}"))?;
        }
        if let rest @ 1.. = paths.len().saturating_sub(limit) {
            out.labelled(
                style,
                label,
                Count::of(rest, if limit == 0 { "file" } else { "more file" }),
            )?;
        }
    }
    Ok(())
}
