//! Which JSON Pointers (RFC 6901) lead to something in a document.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use percent_encoding::percent_decode_str;

use super::tree::DataNode;

/// Tells a map or a list from the others of its document. Any other value is 0.
pub(crate) type NodeId = usize;

/// The structure of a JSON or YAML document, without its values.
#[derive(Clone, Debug, Default)]
pub struct JsonPointers {
    children: HashMap<(NodeId, Box<str>), NodeId>,
    /// The lists whose positions are not known, since the tree leaves out numbers and the like.
    inexact: HashSet<NodeId>,
    root: NodeId,
}

impl DataNode {
    pub(crate) fn id(&self) -> NodeId {
        match self {
            Self::List(nodes) | Self::Map(nodes) => Rc::as_ptr(nodes).addr(),
            _ => 0,
        }
    }
}

impl JsonPointers {
    pub(crate) fn of(root: &DataNode) -> Self {
        let mut pointers = Self { root: root.id(), ..Self::default() };
        // YAML's aliases share their nodes.
        let (mut waiting, mut seen) = (vec![root], HashSet::from([0]));
        while let Some(node) = waiting.pop() {
            if !seen.insert(node.id()) {
                continue;
            }
            if node.items().iter().any(|item| matches!(item, DataNode::Other)) {
                pointers.inexact.insert(node.id());
            }
            let members = node.members().map(|(key, value)| (key.into(), value));
            let items =
                node.items().iter().enumerate().map(|(at, item)| (at.to_string().into(), item));
            for (key, child) in members.chain(items) {
                pointers.children.insert((node.id(), key), child.id());
                waiting.push(child);
            }
        }
        pointers
    }

    /// Whether `fragment` is a pointer, and leads to nothing.
    pub fn lacks(&self, fragment: &str) -> bool {
        self.lacks_under(self.root, fragment)
    }

    pub(crate) fn lacks_under(&self, mut node: NodeId, fragment: &str) -> bool {
        let pointer = percent_decode_str(fragment).decode_utf8_lossy();
        let Some(steps) = pointer.strip_prefix('/') else { return false };
        for step in steps.split('/') {
            if self.inexact.contains(&node) {
                return false;
            }
            let key = step.replace("~1", "/").replace("~0", "~");
            match self.children.get(&(node, key.into())) {
                Some(child) => node = *child,
                None => return true,
            }
        }
        false
    }
}
