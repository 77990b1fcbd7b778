//! The JSON that a `<script>` gives to the browser itself: import maps and speculation rules.

use refseal_core::without_query;

use super::specifier::{is_address, role};
use crate::formats::data::{self, DataNode, ParsedData};
use crate::limits::Exceeded;
use crate::reading::{Source, UnboundKind, UnknownCause};
use crate::{Destination, ReadError, Reading, Role, ScopeId};

/// HTML §8.1.5.2. Keys are only matched against specifiers, and nothing is loaded from them.
pub(crate) fn import_map(
    source: &Source,
    scope: ScopeId,
    out: &mut Reading,
) -> Result<(), Exceeded> {
    let root = parse(source, scope, out)?;
    let maps = [root.get("imports")].into_iter().chain(root.get("scopes").values());
    for (address, at) in maps.flat_map(DataNode::values).filter_map(DataNode::text) {
        // An import says what it wants, so the name is all that tells it here.
        let destination = match without_query(address).rsplit('.').next() {
            Some("json") => Destination::Other,
            Some("css") => Destination::Style,
            _ => Destination::Module,
        };
        if is_address(address) {
            out.push_as(address, scope, (role(address), destination), source.line(at))?;
        }
    }
    Ok(())
}

/// The pages that a browser is asked to fetch ahead of time.
pub(crate) fn speculation_rules(
    source: &Source,
    scope: ScopeId,
    out: &mut Reading,
) -> Result<(), Exceeded> {
    let root = parse(source, scope, out)?;
    for rule in root.values().flat_map(DataNode::items) {
        if !rule.has("urls") {
            let unknown = UnboundKind::Unknown(UnknownCause::SpeculationPattern);
            out.note(unknown, "", scope, source.line(0));
        }
        for (url, at) in rule.get("urls").items().iter().filter_map(DataNode::text) {
            out.push_as(url, scope, (Role::Resource, Destination::Document), source.line(at))?;
        }
    }
    Ok(())
}

/// A browser takes some JSON that this parser does not, such as half a surrogate pair.
fn parse(source: &Source, scope: ScopeId, out: &mut Reading) -> Result<DataNode, Exceeded> {
    match data::json(source.text) {
        ParsedData { root, error: None } => Ok(root),
        ParsedData { error: Some(ReadError::Limit(exceeded)), .. } => Err(exceeded),
        ParsedData { .. } => {
            out.note(UnboundKind::Unknown(UnknownCause::NotJson), "", scope, source.line(0));
            Ok(DataNode::Other)
        }
    }
}
