//! A seal does not say what a reference is for. So a link that becomes a script shows only in the
//! documents themselves.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::{Mutex, PoisonError};

use refseal_manifest::bundle::Bundle;
use refseal_manifest::host::place;
use refseal_manifest::readers::{Destination, Role};
use refseal_manifest::seal::{Cursor, Manifest, SealError, SealedFile, VerifiedSeal};
use refseal_manifest::{Item, Survey};
use serde::Serialize;

use super::Diff;

/// A target outside the bundle that edited documents load, and that they already referred to.
#[derive(Clone, Debug, Serialize)]
pub struct Load {
    /// The target.
    pub target: String,
    /// Those documents.
    pub documents: Vec<String>,
}

/// What edited documents now do with the outside targets that they kept.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Loads {
    /// What they did not load before, or loaded as something else.
    pub new: Vec<Load>,
    /// What they load, where their old versions are not at hand.
    pub maybe_new: Vec<Load>,
    /// The documents whose new versions are not at hand.
    pub not_compared: Vec<String>,
}

/// Compares what the changed files of `diff` load. Each seal comes with its bundle, if that is at
/// hand. A file there counts only if it is as sealed.
pub fn loads(
    diff: &Diff,
    sides: [(&VerifiedSeal, Option<&Bundle>); 2],
) -> Result<Loads, SealError> {
    let [mut old, mut new] = sides.map(|(seal, bundle)| Side {
        manifest: seal.manifest(),
        cursor: seal.manifest().cursor(),
        survey: bundle.and_then(|bundle| Survey::as_sealed(bundle, seal.seal()).ok()),
    });
    let old_paths: HashMap<_, _> = diff.renamed.iter().map(|it| (&it.to, &it.from)).collect();
    let (mut found, mut not_compared) = ([const { BTreeMap::new() }; 2], Vec::new());
    for path in &diff.changed {
        let was = old.manifest.file(old_paths.get(path).unwrap_or(&path));
        let Some((was, is)) = was.zip(new.manifest.file(path)) else { continue };
        let kept = &old.outside(was)? & &new.outside(is)?;
        if kept.is_empty() {
            continue;
        }
        let Some(now) = new.loaded(is) else {
            not_compared.push(path.clone());
            continue;
        };
        let before = old.loaded(was);
        let is_new = |load: &&(String, _)| {
            kept.contains(&load.0) && !before.as_ref().is_some_and(|it| it.contains(*load))
        };
        let targets: BTreeSet<_> = now.iter().filter(is_new).map(|(target, _)| target).collect();
        for target in targets {
            let list = &mut found[usize::from(before.is_none())];
            list.entry(target.clone()).or_insert_with(Vec::new).push(path.clone());
        }
    }
    let [new, maybe_new] = found.map(|list| {
        list.into_iter().map(|(target, documents)| Load { target, documents }).collect()
    });
    Ok(Loads { new, maybe_new, not_compared })
}

struct Side<'a> {
    manifest: &'a Manifest,
    cursor: Cursor<'a>,
    survey: Option<Survey<'a>>,
}

impl Side<'_> {
    /// The signed targets of `file` that lie outside the bundle.
    fn outside(&mut self, file: &SealedFile) -> Result<HashSet<String>, SealError> {
        let mut outside = HashSet::new();
        for number in file.entries.clone() {
            let entry = self.cursor.entry(number)?;
            let targets = entry.bindings().filter_map(|binding| binding.target.uri());
            let targets = targets.filter(|it| place(self.manifest.location(), it).is_none());
            outside.extend(targets.map(str::to_owned));
        }
        Ok(outside)
    }

    /// The targets that `file` loads, and as what. `None` if it cannot be read as it was sealed.
    fn loaded(&self, file: &SealedFile) -> Option<HashSet<(String, Destination)>> {
        let found = Mutex::new((HashSet::new(), false));
        let each = |item: &Item| {
            let (loads, is_sealed) = &mut *found.lock().unwrap_or_else(PoisonError::into_inner);
            let references = item.document.into_iter().flat_map(|it| it.references());
            let loaded =
                references.filter(|it| matches!(it.occurrence.role, Role::Resource | Role::Prefix));
            loads.extend(
                loaded.filter_map(|it| Some((it.target().ok()?, it.occurrence.destination))),
            );
            *is_sealed = item.name.member.is_none() && item.content == file.content;
            Ok(())
        };
        self.survey.as_ref()?.read(&[&file.path], false, &(), &each).ok()?;
        let (loads, is_sealed) = found.into_inner().unwrap_or_else(PoisonError::into_inner);
        is_sealed.then_some(loads)
    }
}
