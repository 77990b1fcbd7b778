//! The tree, and how a parser builds it.

use std::rc::Rc;
use std::slice;

use crate::ReadError;
use crate::limits::{DATA_DEPTH, DATA_VALUES, Exceeded};

/// A value. YAML's aliases share theirs.
#[derive(Clone)]
pub(crate) enum DataNode {
    /// A string, and its offset.
    Text(Rc<str>, u32),
    List(Rc<[DataNode]>),
    /// Keys and values in turn.
    Map(Rc<[DataNode]>),
    Flag(bool),
    /// Anything else, or nothing.
    Other,
}

impl DataNode {
    pub(crate) fn text(&self) -> Option<(&str, usize)> {
        if let Self::Text(text, at) = self { Some((text, *at as usize)) } else { None }
    }

    /// The string, or else an empty one.
    pub(crate) fn as_str(&self) -> &str {
        self.text().map_or("", |(text, _)| text)
    }

    pub(crate) fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// The items of a list, or else the value itself.
    pub(crate) fn one_or_more(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { slice::from_ref(self) }
    }

    pub(crate) fn flag(&self) -> Option<bool> {
        if let Self::Flag(flag) = self { Some(*flag) } else { None }
    }

    /// The strings that are not empty at the end of a way such as `icons/*/src`, with their offsets.
    /// `*` stands for every item or member.
    pub(crate) fn texts_at(&self, way: &str) -> impl Iterator<Item = (&str, usize)> {
        let nodes = way.split('/').fold(vec![self], |nodes, step| match step {
            "*" => nodes.iter().flat_map(|node| node.values().chain(node.items())).collect(),
            name => nodes.iter().map(|node| node.get(name)).collect(),
        });
        nodes.into_iter().filter_map(Self::text).filter(|(text, _)| !text.is_empty())
    }

    pub(crate) fn members(&self) -> impl DoubleEndedIterator<Item = (&str, &Self)> {
        let pairs = if let Self::Map(nodes) = self { nodes.as_chunks().0 } else { &[] };
        pairs.iter().map(|[key, value]| (key.as_str(), value))
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &Self> {
        self.members().map(|(_, value)| value)
    }

    /// The last member of this name, as in browsers.
    pub(crate) fn get(&self, name: &str) -> &Self {
        self.members().rfind(|(key, _)| *key == name).map_or(&Self::Other, |(_, value)| value)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.members().any(|(key, _)| key == name)
    }
}

/// A document up to its first error. That part may show whether the error matters.
pub(crate) struct ParsedData {
    pub root: DataNode,
    pub error: Option<ReadError>,
}

impl ParsedData {
    pub(crate) fn whole(self) -> Result<DataNode, ReadError> {
        self.error.map_or(Ok(self.root), Err)
    }

    /// For a text that is ignored if it is damaged.
    pub(crate) fn or_nothing(self) -> Result<DataNode, Exceeded> {
        match self.error {
            None => Ok(self.root),
            Some(ReadError::Limit(exceeded)) => Err(exceeded),
            Some(_) => Ok(DataNode::Other),
        }
    }
}

#[derive(Default)]
pub(super) struct Builder {
    /// The children of all that is open.
    nodes: Vec<DataNode>,
    /// For each open map or list, whether it is a map, and where its children start.
    open: Vec<(bool, usize)>,
    values: usize,
}

impl Builder {
    pub(super) fn open(&mut self, is_map: bool) -> Result<(), Exceeded> {
        DATA_DEPTH.check(self.open.len() + 1)?;
        self.open.push((is_map, self.nodes.len()));
        self.values += 1;
        DATA_VALUES.check(self.values)
    }

    pub(super) fn add(&mut self, node: DataNode) -> Result<(), Exceeded> {
        // Long lists of numbers are usual, and nothing needs them. One node stands for a run of them.
        if let (DataNode::Other | DataNode::Flag(_), Some(&(false, start))) =
            (&node, self.open.last())
        {
            if !matches!(self.nodes[start..].last(), Some(DataNode::Other)) {
                self.nodes.push(DataNode::Other);
            }
            return Ok(());
        }
        self.nodes.push(node);
        self.values += 1;
        DATA_VALUES.check(self.values)
    }

    /// Closes the innermost map or list, and gives it to be changed.
    pub(super) fn close(&mut self) -> Option<&mut DataNode> {
        let (is_map, start) = self.open.pop()?;
        let children = self.nodes.drain(start..).collect();
        self.nodes.push(if is_map { DataNode::Map(children) } else { DataNode::List(children) });
        self.nodes.last_mut()
    }

    pub(super) fn finish(mut self, error: Option<ReadError>) -> ParsedData {
        while self.close().is_some() {}
        ParsedData { root: self.nodes.pop().unwrap_or(DataNode::Other), error }
    }
}
