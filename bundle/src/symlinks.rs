//! Follows symlinks among a bundle's own nodes and never on disk, so that a folder, its copy and
//! its archive all list alike, and nothing outside is ever read.

use std::collections::HashMap;
use std::rc::Rc;

use refseal_common::{Exceeded, Limit};

use crate::{BundleError, Exclusions, ListedKind, Listing, Node, NodeKind, Unfollowed, limits};

/// As many links as Linux follows in one path.
const MOST_HOPS: u32 = 40;

/// Where a link leads: a path with no link in it, and how many links it took to get there.
type Destination = Result<(Rc<str>, u32), Unfollowed>;

pub(super) struct Tree<'a> {
    /// Sorted by path.
    nodes: &'a [Node],
    exclusions: &'a Exclusions,
    destinations: HashMap<&'a str, Destination>,
    limit: Limit,
    reached: u64,
}

impl<'a> Tree<'a> {
    pub(crate) fn new(nodes: &'a [Node], exclusions: &'a Exclusions) -> Self {
        let stored = nodes.iter().filter(|node| matches!(node.kind, NodeKind::File)).count() as u64;
        let most = limits::LINKED_PATHS.most + limits::LINKED_PATHS_PER_FILE * stored;
        Self {
            nodes,
            exclusions,
            destinations: HashMap::new(),
            limit: Limit { most, ..limits::LINKED_PATHS },
            reached: 0,
        }
    }

    /// Lists what a reader gets at the path of `link`.
    pub(crate) fn expand(
        &mut self,
        link: &'a Node,
        listing: &mut Listing,
    ) -> Result<(), BundleError> {
        self.place(link.path.clone(), link, &mut Vec::new(), listing)
    }

    /// Lists `node` at `path`. `through` lists the links that `path` has passed through.
    fn place(
        &mut self,
        path: String,
        node: &'a Node,
        through: &mut Vec<&'a str>,
        listing: &mut Listing,
    ) -> Result<(), BundleError> {
        let past = |exceeded: Exceeded| BundleError::Links {
            path: through.first().map_or(&*path, |link| link).to_owned(),
            exceeded,
        };
        self.reached += 1;
        self.limit.check(self.reached).map_err(past)?;
        let text = match &node.kind {
            NodeKind::Folder => return Ok(()),
            NodeKind::File => {
                return listing.add(
                    self.exclusions,
                    path,
                    ListedKind::Alias(node.path.as_str().into()),
                );
            }
            NodeKind::Special(reason) => {
                return listing.add(self.exclusions, path, ListedKind::Special(reason));
            }
            NodeKind::Link(text) => text,
        };
        if self.exclusions.covers(&path) {
            listing.excluded += 1;
            return Ok(());
        }
        let destination = self.follow(node, text, 0).and_then(|(real, _)| {
            let loops = through.len() >= MOST_HOPS as usize
                || through.iter().chain([&&*node.path]).any(|link| contains(&real, link));
            if loops { Err(Unfollowed::Loops) } else { Ok(real) }
        });
        let real = match destination {
            Ok(real) => real,
            Err(why) => {
                return listing.add(self.exclusions, path, ListedKind::Link(text.clone(), why));
            }
        };
        if self.is_folder(&real) {
            listing.linked_folders.insert(path.clone(), real.to_string());
        }
        through.push(&node.path);
        for inner in self.find(&real).into_iter().chain(self.under(&real)) {
            if !self.is_excluded(inner) {
                self.place([&path, &inner.path[real.len()..]].concat(), inner, through, listing)?;
            }
        }
        through.pop();
        Ok(())
    }

    /// Where `link` leads. Each link is worked out once, so chains cost no more than their text.
    fn follow(&mut self, link: &'a Node, text: &[u8], depth: u32) -> Destination {
        if let Some(known) = self.destinations.get(&*link.path) {
            return known.clone();
        }
        if depth > MOST_HOPS {
            return Err(Unfollowed::Loops);
        }
        self.destinations.insert(&link.path, Err(Unfollowed::Loops));
        let destination = self.walk(link, text, depth);
        self.destinations.insert(&link.path, destination.clone());
        destination
    }

    /// POSIX pathname resolution of `text`, from the folder of `link`.
    fn walk(&mut self, link: &Node, text: &[u8], depth: u32) -> Destination {
        if text.starts_with(b"/") {
            return Err(Unfollowed::Leaves);
        }
        let text =
            str::from_utf8(text).ok().filter(|text| !text.is_empty()).ok_or(Unfollowed::Dangles)?;
        let (mut at, mut hops) = (parent(&link.path).to_owned(), 1);
        for segment in text.split('/') {
            if !self.is_folder(&at) {
                return Err(Unfollowed::Dangles);
            }
            match segment {
                "" | "." => continue,
                ".." if at.is_empty() => return Err(Unfollowed::Leaves),
                ".." => at.truncate(parent(&at).len()),
                name if at.is_empty() => at.push_str(name),
                name => at.extend(["/", name]),
            }
            let node = self.find(&at);
            if self.exclusions.covers(&at) || node.is_some_and(|node| self.is_excluded(node)) {
                return Err(Unfollowed::Excluded);
            }
            if let Some(next @ Node { kind: NodeKind::Link(text), .. }) = node {
                let (real, more) = self.follow(next, text, depth + 1)?;
                (at, hops) = (real.to_string(), hops + more);
            }
            if hops > MOST_HOPS {
                return Err(Unfollowed::Loops);
            }
        }
        match self.find(&at).map(|node| &node.kind) {
            Some(NodeKind::File | NodeKind::Special(_)) => Ok((at.into(), hops)),
            _ if !self.is_folder(&at) => Err(Unfollowed::Dangles),
            _ if self.exclusions.covers(&format!("{at}/")) => Err(Unfollowed::Excluded),
            _ => Ok((at.into(), hops)),
        }
    }

    fn is_excluded(&self, node: &Node) -> bool {
        match node.kind {
            NodeKind::File => self.exclusions.covers_file(&node.path),
            NodeKind::Folder => self.exclusions.covers(&format!("{}/", node.path)),
            NodeKind::Link(_) | NodeKind::Special(_) => self.exclusions.covers(&node.path),
        }
    }

    fn is_folder(&self, path: &str) -> bool {
        match self.find(path) {
            Some(node) => matches!(node.kind, NodeKind::Folder),
            None => path.is_empty() || !self.under(path).is_empty(),
        }
    }

    fn find(&self, path: &str) -> Option<&'a Node> {
        self.nodes
            .binary_search_by(|node| node.path.as_str().cmp(path))
            .ok()
            .map(|index| &self.nodes[index])
    }

    /// Every node below `folder`, at any depth.
    fn under(&self, folder: &str) -> &'a [Node] {
        let prefix = format!("{folder}/");
        let rest = &self.nodes[self.nodes.partition_point(|node| node.path < prefix)..];
        &rest[..rest.partition_point(|node| node.path.starts_with(&prefix))]
    }
}

fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

fn contains(folder: &str, path: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}
