//! Receives html5ever's tree. It keeps the shape and the attributes that matter, and counts steps.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use ego_tree::{NodeId, NodeMut, Tree};
use html5ever::tendril::StrTendril;
use html5ever::tokenizer::Tag;
use html5ever::tree_builder::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::{Attribute, ExpandedName, QualName, local_name, ns};

use crate::formats::html::element::Space;
use crate::formats::html::name::Attr;
use crate::formats::html::tags::is_formatting;

/// The cost of making or copying an element, and of each of its attributes, in steps.
const ELEMENT_STEPS: u64 = 20;
const ATTRIBUTE_STEPS: u64 = 8;

/// What a node is part of. Where these nest, the greatest counts.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TreePart {
    #[default]
    Document,
    /// A template that declares a shadow tree.
    Shadow,
    Template,
}

/// A node that the tree builder can still reach.
pub(crate) struct TreeNode {
    pub id: NodeId,
    pub name: QualName,
    /// The cost of copying and comparing its attributes, in steps.
    pub weight: u64,
    /// The names of the attributes that it has.
    names: Cell<u64>,
    may_contain_html: bool,
    text: Option<Rc<RefCell<String>>>,
    /// The cost of comparing its name, which SVG and MathML do letter by letter.
    name_steps: u64,
    /// How many [long names](long_names) it keeps alive.
    long_names: u64,
    /// The sum of those over all nodes. Its owners are also the count of nodes.
    all_long_names: Rc<Cell<u64>>,
}

impl Drop for TreeNode {
    fn drop(&mut self) {
        self.all_long_names.update(|all| all - self.long_names);
    }
}

/// What one start tag gave to one node.
pub(crate) struct Tagged {
    pub node: NodeId,
    pub space: Space,
    pub attributes: Box<[(Attr, StrTendril)]>,
    /// The text of a `<style>` or a `<script>`.
    pub text: Option<Rc<RefCell<String>>>,
}

pub(crate) struct TreeReceiver {
    /// Each node stores only what its children are part of.
    pub tree: RefCell<Tree<TreePart>>,
    pub steps: Cell<u64>,
    /// The element that was made or given attributes last.
    pub latest: RefCell<Option<(html5ever::LocalName, Tagged)>>,
    pub elements: Cell<u64>,
    /// The document, which also stands in for comments: they never join the tree.
    document: Rc<TreeNode>,
    long_names: Rc<Cell<u64>>,
}

impl TreeReceiver {
    pub(crate) fn new(steps: u64) -> Self {
        let tree = Tree::new(TreePart::Document);
        let document = TreeNode {
            id: tree.root().id(),
            name: QualName::new(None, ns!(), local_name!("")),
            weight: 0,
            names: Cell::new(0),
            may_contain_html: false,
            text: None,
            name_steps: 1,
            long_names: 0,
            all_long_names: Rc::default(),
        };
        Self {
            tree: RefCell::new(tree),
            steps: Cell::new(steps),
            latest: RefCell::new(None),
            elements: Cell::new(0),
            document: Rc::new(document),
            long_names: Rc::default(),
        }
    }

    #[inline]
    pub(crate) fn charge(&self, steps: u64) {
        self.steps.set(self.steps.get() + steps);
    }

    /// How many elements are open, or waiting to be opened again.
    pub(crate) fn open_elements(&self) -> usize {
        Rc::strong_count(&self.long_names) - 1
    }

    /// Charges for finding the long names of a tag among those that are alive.
    pub(crate) fn charge_names(&self, tag: &Tag) {
        self.charge(long_names(&tag.name, &tag.attrs) * self.long_names.get());
    }

    fn give(&self, node: &TreeNode, attributes: Vec<Attribute>) {
        let new = attributes.into_iter().filter_map(|Attribute { name, value }| {
            let name = match name.ns {
                ns!() => Attr::of(&name.local)?,
                ns!(xlink) if name.local == local_name!("href") => Attr::XlinkHref,
                _ => return None,
            };
            let names = node.names.replace(node.names.get() | name.bit());
            (name == Attr::Handler || names & name.bit() == 0).then_some((name, value))
        });
        let space = match node.name.ns {
            ns!(svg) => Space::Svg,
            ns!(mathml) => Space::MathMl,
            _ => Space::Html,
        };
        let tagged =
            Tagged { node: node.id, space, attributes: new.collect(), text: node.text.clone() };
        self.latest.replace(Some((node.name.local.clone(), tagged)));
    }

    fn with_node<T>(&self, id: NodeId, change: impl FnOnce(&mut NodeMut<TreePart>) -> T) -> T {
        change(
            &mut self
                .tree
                .borrow_mut()
                .get_mut(id)
                .expect("no node is ever taken out of the arena"),
        )
    }

    fn has_parent(&self, node: &TreeNode) -> bool {
        self.with_node(node.id, |node| node.parent().is_some())
    }

    /// Text and comments do not join the tree.
    fn element_in(&self, child: &NodeOrText<Rc<TreeNode>>) -> Option<NodeId> {
        match child {
            NodeOrText::AppendNode(node) if node.id != self.document.id => Some(node.id),
            _ => None,
        }
    }
}

/// The cost of copying and comparing these attributes, in steps.
pub(crate) fn weight(attributes: &[Attribute]) -> u64 {
    let steps = |attribute: &Attribute| ATTRIBUTE_STEPS + attribute.value.len() as u64 / 64;
    ELEMENT_STEPS + attributes.iter().map(steps).sum::<u64>()
}

/// html5ever keeps names of over seven bytes in a table of fixed size, which at worst is one list.
fn long_names(name: &str, attributes: &[Attribute]) -> u64 {
    let names = attributes.iter().map(|attribute| &*attribute.name.local).chain([name]);
    names.filter(|name| name.len() > 7).count() as u64
}

fn template_content(attributes: &[Attribute]) -> TreePart {
    let is_shadow = attributes.iter().any(|Attribute { name, value }| {
        name.local == local_name!("shadowrootmode")
            && ["open", "closed"].iter().any(|mode| mode.eq_ignore_ascii_case(value))
    });
    if is_shadow { TreePart::Shadow } else { TreePart::Template }
}

impl TreeSink for TreeReceiver {
    type Handle = Rc<TreeNode>;
    type Output = Self;
    type ElemName<'a> = ExpandedName<'a>;

    fn finish(self) -> Self {
        self
    }

    fn get_document(&self) -> Rc<TreeNode> {
        self.document.clone()
    }

    // Every search of the open elements calls one of these two for each element that it passes.

    fn elem_name<'a>(&'a self, target: &'a Rc<TreeNode>) -> ExpandedName<'a> {
        self.charge(target.name_steps);
        target.name.expanded()
    }

    fn same_node(&self, x: &Rc<TreeNode>, y: &Rc<TreeNode>) -> bool {
        self.charge(1);
        Rc::ptr_eq(x, y)
    }

    fn create_element(
        &self,
        name: QualName,
        attrs: Vec<Attribute>,
        flags: ElementFlags,
    ) -> Rc<TreeNode> {
        let children = if flags.template { template_content(&attrs) } else { TreePart::Document };
        // The tree builder keeps the tag of a formatting element, in order to open it again.
        let kept = if is_formatting(name.local.as_bytes()) { &attrs[..] } else { &[] };
        let node = TreeNode {
            id: self.tree.borrow_mut().orphan(children).id(),
            weight: weight(&attrs),
            names: Cell::new(0),
            may_contain_html: flags.mathml_annotation_xml_integration_point,
            text: matches!(name.local, local_name!("style") | local_name!("script"))
                .then(Rc::default),
            name_steps: 1 + name.local.len() as u64 / 8,
            long_names: long_names(&name.local, kept),
            all_long_names: self.long_names.clone(),
            name,
        };
        self.long_names.update(|all| all + node.long_names);
        self.charge(node.weight);
        self.elements.set(self.elements.get() + 1);
        self.give(&node, attrs);
        Rc::new(node)
    }

    fn add_attrs_if_missing(&self, target: &Rc<TreeNode>, attrs: Vec<Attribute>) {
        self.give(target, attrs);
    }

    fn create_comment(&self, _: StrTendril) -> Rc<TreeNode> {
        self.get_document()
    }

    fn create_pi(&self, _: StrTendril, _: StrTendril) -> Rc<TreeNode> {
        self.get_document()
    }

    fn append(&self, parent: &Rc<TreeNode>, child: NodeOrText<Rc<TreeNode>>) {
        if let Some(child) = self.element_in(&child) {
            self.with_node(parent.id, |parent| _ = parent.append_id(child));
        } else if let (Some(kept), NodeOrText::AppendText(text)) = (&parent.text, child) {
            kept.borrow_mut().push_str(&text);
        }
    }

    fn append_before_sibling(&self, sibling: &Rc<TreeNode>, child: NodeOrText<Rc<TreeNode>>) {
        if let Some(child) = self.element_in(&child).filter(|_| self.has_parent(sibling)) {
            self.with_node(sibling.id, |sibling| _ = sibling.insert_id_before(child));
        }
    }

    fn append_based_on_parent_node(
        &self,
        table: &Rc<TreeNode>,
        below: &Rc<TreeNode>,
        child: NodeOrText<Rc<TreeNode>>,
    ) {
        if self.has_parent(table) {
            self.append_before_sibling(table, child);
        } else {
            self.append(below, child);
        }
    }

    fn remove_from_parent(&self, target: &Rc<TreeNode>) {
        self.with_node(target.id, |node| node.detach());
    }

    fn reparent_children(&self, node: &Rc<TreeNode>, new_parent: &Rc<TreeNode>) {
        self.charge(self.with_node(node.id, |node| 2 * node.as_ref().children().count() as u64));
        self.with_node(new_parent.id, |parent| parent.reparent_from_id_append(node.id));
    }

    fn get_template_contents(&self, template: &Rc<TreeNode>) -> Rc<TreeNode> {
        template.clone()
    }

    fn is_mathml_annotation_xml_integration_point(&self, node: &Rc<TreeNode>) -> bool {
        node.may_contain_html
    }

    /// A shadow tree stays in the template that declares it, as [`TreePart::Shadow`].
    fn allow_declarative_shadow_roots(&self, _: &Rc<TreeNode>) -> bool {
        false
    }

    fn parse_error(&self, _: Cow<'static, str>) {}

    fn set_quirks_mode(&self, _: QuirksMode) {}

    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}
}
