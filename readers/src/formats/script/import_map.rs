//! Import maps (HTML §8.1.5). A map works like a redirect: the binding of an import stays what the
//! URL standard gives, and the map is applied afterwards.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use refseal_core::{Base, BaseSource, Rules};
use sha2::{Digest, Sha256};

use super::specifier::parse_alone;
use crate::formats::data::{self, DataNode};

/// The address for each specifier. One with none is blocked.
type Specifiers = BTreeMap<String, Option<String>>;

/// The import maps of one page, merged.
#[derive(Clone, Debug, Default)]
pub struct ImportMap {
    /// The specifiers of each scope. Those at the top level have the empty scope.
    scopes: BTreeMap<String, Specifiers>,
    /// A digest of `scopes`. Every request for a script is hashed and compared with its map.
    identity: [u8; 32],
}

impl ImportMap {
    /// Adds the map in `text`, from a page with this `base`. Earlier entries stay. Gives false, and
    /// adds nothing, if a browser rejects the map.
    pub fn add(&mut self, text: &str, base: &Base) -> bool {
        let Some(scopes) = parse(text, base) else { return false };
        for (scope, mut specifiers) in scopes {
            let known = self.scopes.entry(scope.clone()).or_default();
            specifiers.retain(|specifier, _| !known.contains_key(specifier));
            let added = serde_json::json!([self.identity, scope, specifiers]).to_string();
            known.extend(specifiers);
            self.identity = Sha256::digest(added).into();
        }
        true
    }

    /// Whether it changes no import.
    pub fn is_empty(&self) -> bool {
        self.scopes.is_empty()
    }

    /// Whether it changes the target of an import that has one without it.
    pub(crate) fn redirects_urls(&self) -> bool {
        self.scopes.values().flat_map(Specifiers::keys).any(|key| parse_alone(key).is_some())
    }

    /// Where an import of `specifier` leads in a script with this `base`. `None` if the import fails.
    pub fn resolve(&self, specifier: &str, base: &Base) -> Option<String> {
        let url = as_url(specifier, base);
        let key = url.as_deref().unwrap_or(specifier);
        let has_prefixes = url.as_deref().is_none_or(has_special_scheme);
        for scope in prefixes(base.uri()).chain([""]) {
            let Some(specifiers) = self.scopes.get(scope) else { continue };
            let mut keys = prefixes(key).take(if has_prefixes { usize::MAX } else { 1 });
            let Some((prefix, address)) = keys.find_map(|key| specifiers.get_key_value(key)) else {
                continue;
            };
            let address = address.as_deref()?;
            if prefix == key {
                return Some(address.to_owned());
            }
            let folder = Base::new(address, BaseSource::Retrieval, Rules::Whatwg).ok()?;
            let target = folder.resolve(&key[prefix.len()..]).ok()?;
            // The rest of a specifier may not climb out of the folder.
            return target.starts_with(address).then_some(target);
        }
        url
    }
}

impl PartialEq for ImportMap {
    fn eq(&self, other: &Self) -> bool {
        self.identity == other.identity
    }
}

impl Eq for ImportMap {}

impl Hash for ImportMap {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity.hash(state);
    }
}

/// `text` itself, and then each start of it that ends in a slash, the longest first.
fn prefixes(text: &str) -> impl Iterator<Item = &str> {
    [text].into_iter().chain(text.rmatch_indices('/').map(|(slash, _)| &text[..=slash]))
}

/// "Parse an import map string". Scopes with no entry are left out.
fn parse(text: &str, base: &Base) -> Option<BTreeMap<String, Specifiers>> {
    let root = data::json(text).whole().ok()?;
    let is_object = |node: &DataNode| matches!(node, DataNode::Map(_));
    let is_valid = |name: &&str| !root.has(name) || is_object(root.get(name));
    if !is_object(&root) || !["imports", "scopes", "integrity"].iter().all(is_valid) {
        return None;
    }
    let mut scopes = BTreeMap::from([(String::new(), specifiers(root.get("imports"), base))]);
    for (prefix, entries) in root.get("scopes").members() {
        if !is_object(entries) {
            return None;
        }
        if let Ok(prefix) = base.resolve(prefix) {
            scopes.insert(prefix, specifiers(entries, base));
        }
    }
    scopes.retain(|_, specifiers| !specifiers.is_empty());
    Some(scopes)
}

/// "Sort and normalize a module specifier map".
fn specifiers(entries: &DataNode, base: &Base) -> Specifiers {
    let mut specifiers = Specifiers::new();
    for (key, value) in entries.members().filter(|(key, _)| !key.is_empty()) {
        let address = value.text().and_then(|(address, _)| as_url(address, base));
        let address = address.filter(|address| !key.ends_with('/') || address.ends_with('/'));
        specifiers.insert(as_url(key, base).unwrap_or_else(|| key.to_owned()), address);
    }
    specifiers
}

/// "Resolve a URL-like module specifier". One with a scheme takes nothing from the base.
fn as_url(specifier: &str, base: &Base) -> Option<String> {
    if ["/", "./", "../"].iter().any(|start| specifier.starts_with(start)) {
        return base.resolve(specifier).ok();
    }
    parse_alone(specifier)
}

fn has_special_scheme(url: &str) -> bool {
    matches!(url.split(':').next(), Some("http" | "https" | "ws" | "wss" | "ftp" | "file"))
}
