//! YAML 1.2, with the merge keys of 1.1.

use std::collections::{HashMap, HashSet};
use std::slice;

use granit_parser::{Event, Parser, ScalarStyle};

use super::tree::{Builder, DataNode, ParsedData};
use crate::ReadError;
use crate::limits::YAML_ALIAS_BYTES;

/// What a value counts as beside its text, towards the limit on aliases.
const VALUE_BYTES: usize = 16;

/// The root is the list of the stream's documents.
pub(crate) fn parse(text: &str) -> ParsedData {
    let mut tree = Builder::default();
    let error = build(text, &mut tree).err();
    tree.finish(error)
}

fn build(text: &str, tree: &mut Builder) -> Result<(), ReadError> {
    // Sizes are those with aliases expanded.
    let (mut size, mut aliased) = (0, 0);
    let (mut anchors, mut open) = (HashMap::new(), Vec::new());
    tree.open(false)?;
    for next in Parser::new_from_str(text) {
        let (event, span) =
            next.map_err(|error| ReadError::damaged(format!("it is not YAML: {error}")))?;
        size += VALUE_BYTES;
        match event {
            Event::Scalar { value, style, anchor_id, .. } => {
                let node = match (style, &*value) {
                    (ScalarStyle::Plain { .. }, "" | "~" | "null" | "Null" | "NULL") => {
                        DataNode::Other
                    }
                    (_, text) => {
                        DataNode::Text(text.into(), span.start.byte_offset().unwrap_or(0) as u32)
                    }
                };
                size += value.len();
                anchors.insert(anchor_id, (node.clone(), VALUE_BYTES + value.len()));
                tree.add(node)?;
            }
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                tree.open(matches!(event, Event::MappingStart { .. }))?;
                open.push((anchor_id, size));
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                if let Some(((anchor_id, start), node)) = open.pop().zip(tree.close()) {
                    merge(node);
                    anchors.insert(anchor_id, (node.clone(), size - start));
                }
            }
            Event::Alias { anchor_id, .. } => {
                // An alias inside its own anchor adds nothing new.
                let (node, own) = anchors.get(&anchor_id).cloned().unwrap_or((DataNode::Other, 0));
                (size, aliased) = (size + own, aliased + own);
                YAML_ALIAS_BYTES.check(aliased)?;
                tree.add(node)?;
            }
            _ => {}
        }
    }
    Ok(())
}

/// Puts the members of the maps under `<<` in its place, unless their names are taken.
fn merge(map: &mut DataNode) {
    let sources = match map.get("<<") {
        DataNode::List(sources) => sources,
        source @ DataNode::Map(_) => slice::from_ref(source),
        _ => return,
    };
    let mut names = HashSet::from(["<<"]);
    let members = map.members().rev().chain(sources.iter().flat_map(DataNode::members));
    let kept = members.filter(|(name, _)| names.insert(name));
    *map = DataNode::Map(
        kept.flat_map(|(name, value)| [DataNode::Text(name.into(), 0), value.clone()]).collect(),
    );
}
