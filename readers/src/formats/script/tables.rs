//! The JSON that a `<script>` gives to the browser itself: import maps and speculation rules. A
//! browser ignores one that is not JSON.

use super::specifier::{is_address, role};
use crate::formats::data::{self, Node, Parsed};
use crate::limits::Exceeded;
use crate::reading::Source;
use crate::{ReadError, Reading, Role, ScopeId};

/// HTML §8.1.5.2. Keys are only matched against specifiers, and nothing is loaded from them.
pub(crate) fn import_map(
    source: &Source,
    scope: ScopeId,
    out: &mut Reading,
) -> Result<(), Exceeded> {
    let root = parse(source)?;
    let maps = [root.get("imports")].into_iter().chain(root.get("scopes").values());
    let addresses = maps.flat_map(Node::values).filter_map(Node::text);
    addresses
        .filter(|(address, _)| is_address(address))
        .try_for_each(|(address, at)| out.push(address, scope, role(address), source.line(at)))
}

/// The pages that a browser is asked to fetch ahead of time.
pub(crate) fn speculation_rules(
    source: &Source,
    scope: ScopeId,
    out: &mut Reading,
) -> Result<(), Exceeded> {
    let root = parse(source)?;
    let urls = root.values().flat_map(Node::items).flat_map(|rule| rule.get("urls").items());
    urls.filter_map(Node::text)
        .try_for_each(|(url, at)| out.push(url, scope, Role::Link, source.line(at)))
}

fn parse(source: &Source) -> Result<Node, Exceeded> {
    match data::json(source.text) {
        Parsed { root, error: None } => Ok(root),
        Parsed { error: Some(ReadError::Limit(exceeded)), .. } => Err(exceeded),
        Parsed { .. } => Ok(Node::Other),
    }
}
