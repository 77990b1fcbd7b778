//! The catalog of an XBRL package, which sends the addresses of its taxonomy to its own files.

use std::collections::{BTreeSet, HashMap};

use refseal_manifest::Item;

/// Taxonomy Packages 1.0 §3.3. No program uses a catalog in another place without being told to.
const CATALOG: &str = "/META-INF/catalog.xml";

/// One catalog.
#[derive(Clone, Default)]
pub(super) struct Catalog {
    /// The address of its package's folder, without the final slash.
    folder: String,
    whole: HashMap<String, String>,
    prefixes: HashMap<String, String>,
    prefix_lengths: BTreeSet<usize>,
}

impl Catalog {
    pub(super) fn is_at(path: &str) -> bool {
        path.ends_with(CATALOG) || path == &CATALOG[1..]
    }

    pub(super) fn of(item: &Item) -> Option<Self> {
        let document = item.document?;
        let folder = document.bases()[0].base.uri().strip_suffix(CATALOG)?;
        let mut catalog = Self { folder: folder.to_owned(), ..Self::default() };
        for (from, is_prefix, reference) in document.remappings() {
            let Ok(target) = reference.target() else { continue };
            let entries = if is_prefix { &mut catalog.prefixes } else { &mut catalog.whole };
            entries.entry(from.to_owned()).or_insert(target);
            catalog.prefix_lengths.insert(from.len());
        }
        Some(catalog)
    }

    /// XML Catalogs §7.2.2: a whole address counts first, and then the longest prefix.
    fn apply(&self, address: &str) -> Option<String> {
        let by_prefix = |&length: &usize| {
            let (start, rest) = address.split_at_checked(length)?;
            Some(format!("{}{rest}", self.prefixes.get(start)?))
        };
        let mut lengths = self.prefix_lengths.range(..=address.len()).rev();
        self.whole.get(address).cloned().or_else(|| lengths.find_map(by_prefix))
    }
}

/// The catalogs of a bundle, by the addresses of their packages.
#[derive(Default)]
pub(super) struct Catalogs {
    by_folder: HashMap<String, Catalog>,
    /// Whether the bundle has one that has not been read yet.
    pub is_pending: bool,
}

impl Catalogs {
    pub(super) fn pending(is_pending: bool) -> Self {
        Self { is_pending, ..Self::default() }
    }

    pub(super) fn new(catalogs: impl Iterator<Item = Catalog>) -> Self {
        let by_folder = catalogs.map(|catalog| (catalog.folder.clone(), catalog)).collect();
        Self { by_folder, is_pending: false }
    }

    /// Where the package that the document at `own` is in sends `address`, if it does.
    pub(super) fn apply(&self, own: &str, address: &str) -> Option<String> {
        let mut folders = own.rmatch_indices('/').map(|(end, _)| &own[..end]);
        folders.find_map(|folder| self.by_folder.get(folder))?.apply(address)
    }
}
