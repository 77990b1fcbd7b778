//! The references that do not follow their bundle, a line for each target.

use std::collections::BTreeMap;

use refseal_manifest::Count;
use refseal_manifest::verify::Retargeted;
use refseal_review::{Change, ChangeCause, Changes, Effect, Release, cut};
use serde_json::{Value, json};

use super::{LimitArgs, extent, place};
use crate::outcome::Failure;
use crate::terminal::{BAD, CAUTION, Out};

/// Prints the largest groups of each effect and cause. The `lines` of a planned move come from its release.
pub fn print(
    changes: &Changes,
    lines: Option<&Release>,
    shown: LimitArgs,
    out: &mut Out,
) -> Result<(), Failure> {
    for (&(effect, reason), groups) in &changes.groups {
        let is_of_documents = matches!(effect, Effect::Unread | Effect::BytesOnly)
            || reason == Some(ChangeCause::OlderRevision);
        let noun = if is_of_documents { "document" } else { "reference" };
        let why = match reason {
            Some(reason) => reason.words(),
            None if effect == Effect::Unread => "whose references could not be compared",
            None if effect == Effect::BytesOnly => "whose references were not compared, on request",
            None => "inside the bundle",
        };
        let (style, label) = (if effect.fails() { BAD } else { CAUTION }, json!(effect));
        let heading = format!("{} {why}", Count::of(groups.count(), noun));
        out.labelled(style, label.as_str().unwrap_or_default(), heading)?;
        // Any one of these may be a new script from a third party, and a seal does not say which.
        let limit = match (effect, reason) {
            (Effect::Added, Some(ChangeCause::Outside)) => shown.limit.unwrap_or(usize::MAX),
            _ => shown.limit(),
        };
        let (largest, rest) = groups.largest(limit);
        let mut last_bases = None;
        for group in largest {
            let binding = &group.first.binding;
            let extent = extent(group).map(|extent| format!(" ({extent})")).unwrap_or_default();
            let line = lines.map(|lines| lines.line_of(binding)).transpose()?.flatten();
            let sentence = sentence(&group.first, lines.is_some());
            out.line(format_args!("  {}{sentence}{extent}", place(&binding.document, line)))?;
            // In a move, the two addresses above the list say it all.
            let (old, new) = (&binding.old_base, &binding.new_base);
            if lines.is_none()
                && effect.fails()
                && old != new
                && last_bases.replace((old, new)) != Some((old, new))
            {
                out.line(format_args!("    its base was {}, is now {}", cut(old), cut(new)))?;
            }
        }
        if rest > 0 && limit > 0 {
            out.line(format_args!("  and {} more", Count(rest)))?;
        }
    }
    Ok(())
}

/// For JSON: the counts of the effects that fail, and of `others`.
pub fn counts(changes: &Changes, others: &[Effect]) -> Value {
    let effects = [Effect::Retargeted, Effect::Undecided, Effect::Unread].iter().chain(others);
    let effects = effects
        .chain([&Effect::BytesOnly].into_iter().filter(|effect| changes.count(**effect) > 0));
    json!(effects.map(|effect| (effect, changes.count(*effect))).collect::<BTreeMap<_, _>>())
}

fn sentence(change: &Change, is_planned: bool) -> String {
    let Retargeted { reference, old_target, new_target, .. } = &change.binding;
    let reference = cut(reference);
    let [old, new] =
        [old_target, new_target].map(|target| cut(target.as_deref().unwrap_or("no target")));
    let clause = match change.effect {
        _ if change.is_of_document() => return String::new(),
        _ if old_target.is_none() && new_target.is_none() => " has no target".to_owned(),
        Effect::Added | Effect::Removed if reference == old || reference == new => String::new(),
        Effect::Added => format!(" means {new}"),
        Effect::Removed => format!(" meant {old}"),
        _ if !is_planned => format!(" meant {old}, now means {new}"),
        _ if old_target != new_target => format!(" means {old}, would mean {new}"),
        _ if reference == old => " would stay in the old place".to_owned(),
        _ => format!(" would still mean {old}, in the old place"),
    };
    format!(": `{reference}`{clause}")
}
