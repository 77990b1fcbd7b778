//! An import map sends an import elsewhere without changing its binding. That shows only in the files.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use refseal_core::without_fragment;
use refseal_manifest::entry::{Content, Name};
use refseal_manifest::readers::Format;
use refseal_manifest::readers::limits::DOCUMENT_BYTES;
use refseal_manifest::readers::loading::{Load, PageRequest, UnknownCause};
use refseal_manifest::seal::{SealError, SealedFile};

use super::entries::ReleaseComparison;
use crate::crawl::{Crawl, verified_bytes};
use crate::{Change, ChangeCause, Effect, Release};

/// Where one import leads.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct ImportTarget {
    base: String,
    target: String,
    /// Whether only the map gives it that target.
    is_mapped: bool,
}

/// By the path of the importing file, and the specifier. A `srcdoc` can give one several targets.
type Imports = BTreeMap<(String, String), BTreeSet<ImportTarget>>;

fn add(imports: &mut Imports, path: &str, load: &Load) {
    let (base, target) = (load.base.uri().to_owned(), load.request.url().to_owned());
    let key = (path.to_owned(), load.reference.clone());
    imports.entry(key).or_default().insert(ImportTarget {
        base,
        target,
        is_mapped: load.position.is_none(),
    });
}

/// The scripts of one page.
#[derive(Default)]
struct PageScripts {
    /// The imports that stand in the page itself.
    imports: Imports,
    requests: Vec<PageRequest>,
    has_map: bool,
    /// Whether it is not known which imports its maps apply to.
    has_uncertain_map: bool,
}

impl PageScripts {
    /// `None` if the page is not at hand as it was sealed.
    fn of(release: &Release, page: &SealedFile) -> Option<Self> {
        let Content::File(fixity) = page.content else { return None };
        DOCUMENT_BYTES.check(fixity.size).ok()?;
        let bytes = verified_bytes(release.survey()?, &page.path, fixity).ok()?;
        let request = PageRequest::page(&release.manifest().location().address(&page.path));
        let mut scripts = Self::default();
        let loaded = request.read_file(&page.path, &bytes);
        let is_of_map =
            |cause| matches!(cause, UnknownCause::UncertainImportMap | UnknownCause::NotJson);
        scripts.has_uncertain_map = loaded.unknown.iter().any(|unknown| is_of_map(unknown.cause));
        for load in loaded.loads {
            scripts.has_map |=
                load.request.has_import_map() || load.is_import && load.position.is_none();
            if load.is_import {
                add(&mut scripts.imports, &page.path, &load);
            }
            if load.request.destination().is_script() {
                scripts.requests.push(load.request.from_any_page());
            }
        }
        Some(scripts)
    }
}

impl ReleaseComparison<'_> {
    /// Compares the imports under each page of `pairs` that was edited or moved, and has a map.
    pub(super) fn imports(
        &mut self,
        pairs: &[(&SealedFile, &SealedFile)],
    ) -> Result<(), SealError> {
        let (old_release, new_release) = self.compared.releases;
        let old_file_at = |url: &str| old_release.file_at(url);
        let new_file_at = |url: &str| new_release.file_at(url);
        let mut old_crawl = old_release.survey().map(|survey| Crawl::new(survey, &old_file_at));
        let mut new_crawl = new_release.survey().map(|survey| Crawl::new(survey, &new_file_at));
        let (mut followed, mut reported) = (HashSet::new(), HashSet::new());
        for &(was, is) in pairs {
            let is_page = matches!(Format::from_path(&is.path), Some(Format::Html | Format::Xhtml));
            if !is_page || was.content == is.content && !self.has_moved(&was.path, &is.path) {
                continue;
            }
            let Some(mut new) = PageScripts::of(new_release, is) else { continue };
            let old = PageScripts::of(old_release, was);
            let has_old = old.is_some();
            let mut old = old.unwrap_or_default();
            if old.has_uncertain_map || new.has_uncertain_map {
                self.report(Change::unread(Name { path: &is.path, member: None }));
                continue;
            }
            if !old.has_map && !new.has_map {
                continue;
            }
            // Most pages of a site have the same scripts under the same map.
            if followed.insert((old.requests.clone(), new.requests.clone())) {
                for (crawl, page) in [(&mut old_crawl, &mut old), (&mut new_crawl, &mut new)] {
                    let Some(crawl) = crawl else { continue };
                    if !crawl.imports(&page.requests, &mut |path, load| {
                        add(&mut page.imports, path, load)
                    }) {
                        self.report(Change::unread(Name { path: &is.path, member: None }));
                    }
                }
            }
            let changes = match has_old {
                true => self.changed_imports(&old.imports, &new.imports),
                false => self.newly_mapped_imports(was, &new.imports)?,
            };
            for change in changes {
                let binding = &change.binding;
                let key = (
                    binding.document.clone(),
                    binding.reference.clone(),
                    binding.new_target.clone(),
                );
                if reported.insert(key) {
                    self.report(change);
                }
            }
        }
        Ok(())
    }

    fn changed_imports(&self, old: &Imports, new: &Imports) -> Vec<Change> {
        let mut changes = Vec::new();
        for ((old_path, specifier), were) in old {
            let path = self.compared.renamed.get(&**old_path).copied().unwrap_or(old_path);
            for is in new.get(&(path.to_owned(), specifier.clone())).into_iter().flatten() {
                // Where no map is involved, the bindings have been compared.
                let agrees = |was: &ImportTarget| {
                    was.target == is.target
                        || !was.is_mapped && !is.is_mapped
                        || self.follows(Some(&was.target), Some(&is.target))
                };
                if let Some(was) = were.first().filter(|_| !were.iter().any(agrees)) {
                    let sides = [(&*was.base, Some(&*was.target)), (&*is.base, Some(&*is.target))];
                    let verdict = (Effect::Retargeted, Some(ChangeCause::ImportMap));
                    changes.push(Change::new(
                        Name { path, member: None },
                        specifier,
                        sides,
                        verdict,
                    ));
                }
            }
        }
        changes
    }

    /// Without the old `page`, its map is not known. But the old seal binds every address in that
    /// map, so an import that was bound then, and now leads to none of them, may have been retargeted.
    fn newly_mapped_imports(
        &self,
        page: &SealedFile,
        new: &Imports,
    ) -> Result<Vec<Change>, SealError> {
        let (release, mut changes) = (self.compared.releases.0, Vec::new());
        let mut cursor = release.cursor();
        let own = cursor.entry(release.entries(page).end - 1)?;
        let addresses: HashSet<_> = own
            .bindings()
            .filter_map(|binding| Some(without_fragment(binding.target.uri()?).to_owned()))
            .collect();
        for ((path, specifier), targets) in new {
            let is_new =
                |import: &&ImportTarget| import.is_mapped && !addresses.contains(&import.target);
            let Some((is, file)) = targets.iter().find(is_new).zip(self.compared.old.file(path))
            else {
                continue;
            };
            let importer = cursor.entry(release.entries(file).end - 1)?;
            if let Some(was) = importer.bindings().find(|binding| binding.reference == specifier) {
                let sides = [(was.group.base, was.target.uri()), (&*is.base, Some(&*is.target))];
                let verdict = (Effect::Undecided, Some(ChangeCause::ImportMap));
                changes.push(Change::new(Name { path, member: None }, specifier, sides, verdict));
            }
        }
        Ok(changes)
    }
}
