//! The shape of a document tree, without names, attributes or text.

/// A node, by its position. The document is the first.
pub type Id = u32;

/// The document is no node's child or sibling, so in those links its id stands for none.
pub const DOCUMENT: Id = 0;

#[derive(Clone, Copy, Default)]
struct Links {
    parent: Option<Id>,
    first: Id,
    last: Id,
    previous: Id,
    next: Id,
    children: Content,
}

/// What a node is part of. Where these nest, the greatest holds.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    #[default]
    Document,
    /// A template that declares a shadow tree.
    Shadow,
    Template,
}

/// Where a node ended up.
#[derive(Clone, Copy, Default)]
pub struct Position {
    /// Its place in tree order.
    pub order: u32,
    pub content: Content,
}

pub struct Shape(Vec<Links>);

impl Default for Shape {
    fn default() -> Self {
        Self(vec![Links::default()])
    }
}

impl Shape {
    pub fn add(&mut self, children: Content) -> Id {
        self.0.push(Links { children, ..Links::default() });
        self.0.len() as Id - 1
    }

    pub fn parent(&self, node: Id) -> Option<Id> {
        self.0[node as usize].parent
    }

    pub fn first_child(&self, node: Id) -> Option<Id> {
        Some(self.0[node as usize].first).filter(|&child| child != DOCUMENT)
    }

    /// Moves `node` under `parent`: before its child `next`, or else last.
    pub fn insert(&mut self, node: Id, parent: Id, next: Option<Id>) {
        self.detach(node);
        let previous = next.map_or(self.0[parent as usize].last, |id| self.0[id as usize].previous);
        self.0[node as usize].parent = Some(parent);
        self.join(parent, previous, node);
        self.join(parent, node, next.unwrap_or(DOCUMENT));
    }

    pub fn detach(&mut self, node: Id) {
        let Links { previous, next, .. } = self.0[node as usize];
        if let Some(parent) = self.0[node as usize].parent.take() {
            self.join(parent, previous, next);
        }
    }

    fn join(&mut self, parent: Id, left: Id, right: Id) {
        match left {
            DOCUMENT => self.0[parent as usize].first = right,
            _ => self.0[left as usize].next = right,
        }
        match right {
            DOCUMENT => self.0[parent as usize].last = left,
            _ => self.0[right as usize].previous = left,
        }
    }

    /// The position of each node that is in the document, by id.
    pub fn positions(&self) -> Vec<Option<Position>> {
        let mut positions = vec![None; self.0.len()];
        let mut pending = vec![(DOCUMENT, Content::Document)];
        let mut order = 0;
        while let Some((node, content)) = pending.pop() {
            positions[node as usize] = Some(Position { order, content });
            order += 1;
            let Links { first, next, children, .. } = self.0[node as usize];
            let later = [(next, content), (first, content.max(children))];
            pending.extend(later.into_iter().filter(|&(id, _)| id != DOCUMENT));
        }
        positions
    }
}
