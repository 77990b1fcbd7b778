//! Frictionless data packages (Data Package 1 and 2), which name their files by path or by URL.

use encoding_rs::UTF_8;
use refseal_core::{Components, Rules, encode_path};

use super::data::DataNode;
use crate::limits::Exceeded;
use crate::reading::Source;
use crate::{Reading, Role, ScopeId};

/// The way to each path. A resource's own `path` may be a list.
const PATHS: &[(&str, Role)] = &[
    ("$schema", Role::Name),
    ("homepage", Role::Link),
    ("image", Role::Link),
    ("contributors/*/path", Role::Link),
    ("licenses/*/path", Role::Link),
    ("sources/*/path", Role::Link),
    ("resources/*/$schema", Role::Name),
    ("resources/*/path", Role::Resource),
    ("resources/*/path/*", Role::Resource),
    ("resources/*/url", Role::Resource),
    ("resources/*/schema", Role::Schema),
    ("resources/*/dialect", Role::Schema),
    ("resources/*/licenses/*/path", Role::Link),
    ("resources/*/sources/*/path", Role::Link),
];

pub(super) fn is_one(root: &DataNode) -> bool {
    root.has("resources")
}

pub(super) fn references(
    root: &DataNode,
    source: &Source,
    out: &mut Reading,
) -> Result<(), Exceeded> {
    (out.reader, out.rules, out.scopes[0].encoding) = ("data-package", Rules::Rfc3986, UTF_8);
    for (way, role) in PATHS {
        for (path, at) in root.texts_at(way) {
            let is_url = Components::split(path).scheme.is_some() && path.contains("://");
            let reference = if is_url { path.into() } else { encode_path(path) };
            out.push(&reference, ScopeId::DOCUMENT, *role, source.line(at))?;
        }
    }
    Ok(())
}
