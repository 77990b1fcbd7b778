//! A seal does not say what a reference is for. So a link that becomes a script shows only in the
//! documents themselves.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Mutex;

use refseal_manifest::Item;
use refseal_manifest::host::place;
use refseal_manifest::readers::{Destination, Role};
use refseal_manifest::seal::{SealError, SealedFile};
use serde::{Serialize, Serializer};

use super::entries::Cursors;
use crate::release::ReleaseCursor;
use crate::{Release, lock};

/// What edited documents now do with the outside targets that they kept.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct LoadChanges {
    /// Each target that they did not load before, or loaded as something else, with those documents.
    #[serde(serialize_with = "as_list")]
    pub new: BTreeMap<String, Vec<String>>,
    /// Likewise what they load, where their old versions are not at hand.
    #[serde(serialize_with = "as_list")]
    pub maybe_new: BTreeMap<String, Vec<String>>,
    /// The documents whose new versions are not at hand.
    pub not_compared: Vec<String>,
}

fn as_list<S: Serializer>(
    targets: &BTreeMap<String, Vec<String>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let item = |(target, documents)| serde_json::json!({"target": target, "documents": documents});
    serializer.collect_seq(targets.iter().map(item))
}

impl LoadChanges {
    /// Compares what the edited file `is` loads with what `was` did.
    pub(super) fn compare(
        &mut self,
        (old, was): (&Release, &SealedFile),
        (new, is): (&Release, &SealedFile),
        cursors: &mut Cursors,
    ) -> Result<(), SealError> {
        let kept = &outside_targets(old, was, &mut cursors.0)?
            & &outside_targets(new, is, &mut cursors.1)?;
        if kept.is_empty() {
            return Ok(());
        }
        let Some(now) = loaded(new, is) else {
            self.not_compared.push(is.path.to_string());
            return Ok(());
        };
        let before = loaded(old, was);
        let list = if before.is_some() { &mut self.new } else { &mut self.maybe_new };
        let before = before.unwrap_or_default();
        let targets: BTreeSet<_> = now.difference(&before).map(|(target, _)| target).collect();
        for target in targets.into_iter().filter(|target| kept.contains(*target)) {
            list.entry(target.clone()).or_default().push(is.path.to_string());
        }
        Ok(())
    }
}

fn outside_targets(
    release: &Release,
    file: &SealedFile,
    cursor: &mut ReleaseCursor,
) -> Result<HashSet<String>, SealError> {
    let mut outside = HashSet::new();
    for number in release.entries(file) {
        let entry = cursor.entry(number)?;
        let targets = entry.bindings().filter_map(|binding| binding.target.uri());
        let targets =
            targets.filter(|target| place(release.manifest().location(), target).is_none());
        outside.extend(targets.map(str::to_owned));
    }
    Ok(outside)
}

/// The targets that `file` loads, and as what. `None` if it cannot be read as it was sealed.
fn loaded(release: &Release, file: &SealedFile) -> Option<HashSet<(String, Destination)>> {
    let found = Mutex::new((HashSet::new(), false));
    let each = |item: &Item| {
        let (loads, is_sealed) = &mut *lock(&found);
        for reference in item.document.into_iter().flat_map(|document| document.references()) {
            if matches!(reference.occurrence.role, Role::Resource | Role::Prefix) {
                loads.extend(
                    reference.target().map(|target| (target, reference.occurrence.destination)),
                );
            }
        }
        *is_sealed = item.name.member.is_none() && item.content == file.content;
        Ok(())
    };
    release.survey()?.read(&[&file.path], false, &(), &each).ok()?;
    let (loads, is_sealed) = std::mem::take(&mut *lock(&found));
    is_sealed.then_some(loads)
}
