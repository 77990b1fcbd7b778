//! Web application manifests: the members that browsers resolve against the manifest's address.

use encoding_rs::UTF_8;

use super::data::{self, DataNode};
use crate::limits::Exceeded;
use crate::reading::Source;
use crate::{ReadError, ReadOptions, Reading, Role, ScopeId};

/// The way to each URL.
const URLS: &[(&str, Role)] = &[
    ("start_url", Role::Link),
    ("scope", Role::Name),
    ("icons/*/src", Role::Resource),
    ("icons_localized/*/*/src", Role::Resource),
    ("screenshots/*/src", Role::Resource),
    ("shortcuts/*/url", Role::Link),
    ("shortcuts/*/icons/*/src", Role::Resource),
    ("shortcuts/*/icons_localized/*/*/src", Role::Resource),
    ("related_applications/*/url", Role::Link),
    ("share_target/action", Role::FormAction),
    ("file_handlers/*/action", Role::Link),
    ("file_handlers/*/icons/*/src", Role::Resource),
    ("protocol_handlers/*/url", Role::FormAction),
    ("note_taking/new_note_url", Role::Link),
    ("lock_screen/start_url", Role::Link),
    ("tab_strip/new_tab_button/url", Role::Link),
    ("serviceworker/src", Role::Resource),
];

pub(super) const NAME: &str = "web-manifest";

pub(super) fn read(bytes: &[u8], options: ReadOptions, out: &mut Reading) -> Result<(), ReadError> {
    let text = out.begin_text(NAME, bytes, options, |_| None)?;
    Ok(references(&data::json(&text).whole()?, &Source::whole(&text, options.detail), out)?)
}

/// Whether a `manifest.json` is one. Bundlers and browser extensions use the name too.
pub(super) fn is_one(root: &DataNode) -> bool {
    root.has("start_url") || root.get("icons").items().iter().any(|icon| icon.has("src"))
}

pub(super) fn references(
    root: &DataNode,
    source: &Source,
    out: &mut Reading,
) -> Result<(), Exceeded> {
    (out.reader, out.scopes[0].encoding) = (NAME, UTF_8);
    for (path, role) in URLS {
        for (url, at) in root.texts_at(path) {
            out.push(url, ScopeId::DOCUMENT, *role, source.line(at))?;
        }
    }
    Ok(())
}
