//! Runs html5ever over a page. It stands between the tokenizer and the tree builder, to learn
//! where each tag is written and to stop at the limits.

use std::cell::RefCell;
use std::collections::HashMap;
use std::mem;
use std::rc::Rc;

use ego_tree::{NodeId, Tree};
use html5ever::tendril::StrTendril;
use html5ever::tokenizer::{
    BufferQueue, StartTag, Tag, Token, TokenSink, TokenSinkResult, Tokenizer, TokenizerOpts,
};
use html5ever::tree_builder::{Tracer, TreeBuilder, TreeBuilderOpts};
use html5ever::{LocalName, TokenizerResult, local_name};
use memchr::memchr_iter;

use super::sink::{Tagged, TreeNode, TreePart, TreeReceiver, weight};
use crate::formats::html::lexer::{self, Attributes, MarkupStart};
use crate::formats::html::tags::is_formatting;
use crate::limits::{ATTRIBUTES, Exceeded, HTML_DEPTH, HTML_ELEMENTS, HTML_STEPS};

/// The tokenizer gets this much at a time, which bounds what it does between two checks.
const CHUNK_BYTES: usize = 16 << 10;

/// Costs in steps, of a few nanoseconds each. Those of a kept element, and of text that follows
/// text (which waits in a list inside a table), stand for memory.
const PARSE_STEPS: u64 = 500;
const TOKEN_STEPS: u64 = 30;
const AMPERSAND_STEPS: u64 = 40;
const MORE_TEXT_STEPS: u64 = 50;
const ERROR_STEPS: u64 = 50;
const KEPT_STEPS: u64 = 400;

/// An element of the finished tree that has attributes which matter, or is a `<style>` or `<script>`.
pub(crate) struct TreeElement {
    /// The offset of its start tag.
    pub at: usize,
    /// Its name in lower case.
    pub name: StrTendril,
    pub tagged: Tagged,
    pub position: TreePosition,
}

/// Where a node ended up.
#[derive(Clone, Copy, Default)]
pub(crate) struct TreePosition {
    /// Its place in tree order.
    pub order: u32,
    pub content: TreePart,
}

pub(crate) struct ParsedTree {
    /// In the order of their start tags.
    pub elements: Vec<TreeElement>,
    pub has_noscript: bool,
}

/// Parses a page, adding the work to `steps`.
pub(crate) fn parse(
    text: &str,
    scripting_enabled: bool,
    steps: &mut u64,
) -> Result<ParsedTree, Exceeded> {
    let input = BufferQueue::default();
    let options = TreeBuilderOpts { scripting_enabled, ..TreeBuilderOpts::default() };
    let monitor = Monitor {
        builder: TreeBuilder::new(TreeReceiver::new(*steps + PARSE_STEPS), options),
        bytes: text.as_bytes(),
        input: &input,
        state: RefCell::default(),
    };
    let options = TokenizerOpts { discard_bom: false, ..TokenizerOpts::default() };
    let tokenizer = Tokenizer::new(monitor, options);
    let mut fed = 0;
    while fed < text.len() {
        let end = text.floor_char_boundary(fed + CHUNK_BYTES);
        let ampersands = memchr_iter(b'&', &text.as_bytes()[fed..end]).count() as u64;
        tokenizer.sink.builder.sink.charge(ampersands * AMPERSAND_STEPS);
        input.push_back(text[fed..end].into());
        (fed, tokenizer.sink.state.borrow_mut().fed) = (end, end);
        while !matches!(tokenizer.feed(&input), TokenizerResult::Done) {}
        tokenizer.sink.check_unfinished_tag()?;
    }
    tokenizer.end();
    let (sink, mut state) = (tokenizer.sink.builder.sink, tokenizer.sink.state.into_inner());
    state.exceeded.map_or(Ok(()), Err)?;
    *steps = sink.steps.get();
    let positions = positions(&sink.tree.borrow());
    state.kept.retain_mut(|found| {
        positions.get(&found.tagged.node).map(|&position| found.position = position).is_some()
    });
    Ok(ParsedTree { elements: state.kept, has_noscript: state.has_noscript })
}

/// The position of each node that is in the document.
fn positions(tree: &Tree<TreePart>) -> HashMap<NodeId, TreePosition> {
    let mut positions = HashMap::<_, TreePosition>::new();
    for (node, order) in tree.root().descendants().zip(0..) {
        let within =
            node.parent().map(|parent| positions[&parent.id()].content.max(*parent.value()));
        positions.insert(node.id(), TreePosition { order, content: within.unwrap_or_default() });
    }
    positions
}

struct Monitor<'a> {
    builder: TreeBuilder<Rc<TreeNode>, TreeReceiver>,
    bytes: &'a [u8],
    input: &'a BufferQueue,
    state: RefCell<MonitorState>,
}

#[derive(Default)]
struct MonitorState {
    /// How much of the page the tokenizer has been given.
    fed: usize,
    /// Where the last token ended.
    read: usize,
    /// The value of `read` when the tag after it was last checked.
    checked: Option<usize>,
    /// Parse errors since the last token. Each repeated attribute is one.
    errors: u64,
    /// Elements that may have left a marker in the list of active formatting elements for good.
    markers: u64,
    in_text: bool,
    has_noscript: bool,
    kept: Vec<TreeElement>,
    exceeded: Option<Exceeded>,
}

impl Monitor<'_> {
    /// The offset of the markup that the tokenizer is in. It may have read that `<` already when
    /// it gave the last token, and it gives no token for `</>`.
    fn markup_start(&self, read: usize) -> Option<usize> {
        let from = read.saturating_sub(1);
        let opens = |rest: &[u8]| match rest {
            [b'/', b'>', ..] | [] => false,
            [next, ..] => next.is_ascii_alphabetic() || matches!(next, b'/' | b'!' | b'?'),
        };
        let starts = memchr_iter(b'<', &self.bytes[from..]).map(|at| from + at);
        starts.into_iter().find(|&at| opens(&self.bytes[at + 1..]))
    }

    /// The tokenizer's work on one tag is quadratic in its attributes, and shows in no token.
    fn check_unfinished_tag(&self) -> Result<(), Exceeded> {
        let state = &mut *self.state.borrow_mut();
        state.exceeded.map_or(Ok(()), Err)?;
        HTML_STEPS.check(self.builder.sink.steps.get())?;
        if state.fed - state.read < CHUNK_BYTES
            || state.checked.replace(state.read) == Some(state.read)
        {
            return Ok(());
        }
        match self
            .markup_start(state.read)
            .filter(|&at| at < state.fed)
            .map(|at| lexer::markup(self.bytes, at))
        {
            Some(MarkupStart::Start(name) | MarkupStart::End(name)) => {
                ATTRIBUTES.check(Attributes::new(self.bytes, name.end).count())
            }
            _ => Ok(()),
        }
    }

    /// Charges for the work on a tag that the sink does not get to see.
    fn charge_tag(&self, tag: &Tag, state: &mut MonitorState) -> Result<(), Exceeded> {
        let (sink, attributes) = (&self.builder.sink, tag.attrs.len() as u64);
        ATTRIBUTES.check(attributes)?;
        sink.charge(weight(&tag.attrs) + attributes * (attributes + state.errors) / 4);
        sink.charge_names(tag);
        if is_formatting(tag.name.as_bytes()) {
            sink.charge(state.markers);
            if tag.kind == StartTag {
                let same_name = SameName { name: &tag.name, weight: weight(&tag.attrs), sink };
                self.builder.trace_handles(&same_name);
            }
        }
        state.has_noscript |= tag.name == local_name!("noscript");
        state.markers += u64::from(tag.kind == StartTag)
            & u64::from(matches!(&*tag.name, "applet" | "marquee" | "object" | "template"));
        Ok(())
    }

    /// Keeps the element that the start tag `name` made. Copies of earlier elements come before it.
    fn keep(&self, name: &LocalName, state: &mut MonitorState) {
        let Some((made, tagged)) = self.builder.sink.latest.take() else { return };
        let is_own = made.eq_ignore_ascii_case(name) || *name == local_name!("image");
        if is_own && (!tagged.attributes.is_empty() || tagged.text.is_some()) {
            self.builder.sink.charge(KEPT_STEPS);
            let at = self.markup_start(state.read).unwrap_or(state.read);
            let name = (*made.to_ascii_lowercase()).into();
            state.kept.push(TreeElement { at, name, tagged, position: TreePosition::default() });
        }
    }

    fn forward(
        &self,
        token: Token,
        state: &mut MonitorState,
    ) -> Result<TokenSinkResult<Rc<TreeNode>>, Exceeded> {
        let sink = &self.builder.sink;
        HTML_STEPS.check(sink.steps.get())?;
        if let Token::ParseError(_) = token {
            sink.charge(ERROR_STEPS);
            state.errors += 1;
            return Ok(TokenSinkResult::Continue);
        }
        let mut opened = None;
        if let Token::TagToken(tag) = &token {
            self.charge_tag(tag, state)?;
            opened = (tag.kind == StartTag).then(|| tag.name.clone());
        }
        // NUL and doctypes do not end a run of text in a table.
        let in_text = !matches!(token, Token::TagToken(_) | Token::CommentToken(_));
        let goes_on = mem::replace(&mut state.in_text, in_text) && in_text;
        sink.charge(TOKEN_STEPS + if goes_on { MORE_TEXT_STEPS } else { 0 });
        sink.latest.take();
        let result = self.builder.process_token(token, 1);
        if let Some(name) = opened {
            self.keep(&name, state);
        }
        (state.read, state.errors) = (state.fed - unread(self.input), 0);
        HTML_DEPTH.check(sink.open_elements())?;
        HTML_ELEMENTS.check(sink.elements.get())?;
        Ok(result)
    }
}

impl TokenSink for Monitor<'_> {
    type Handle = Rc<TreeNode>;

    fn process_token(&self, token: Token, _line: u64) -> TokenSinkResult<Rc<TreeNode>> {
        let state = &mut *self.state.borrow_mut();
        let result = state.exceeded.map_or_else(|| self.forward(token, state), Err);
        result.unwrap_or_else(|exceeded| {
            state.exceeded = Some(exceeded);
            TokenSinkResult::Continue
        })
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.builder.adjusted_current_node_present_but_not_in_html_namespace()
    }
}

/// The bytes in the queue: the rest of one chunk, after any that the tokenizer put back.
fn unread(input: &BufferQueue) -> usize {
    let Some(front) = input.pop_front() else { return 0 };
    let length = front.len() + unread(input);
    input.push_front(front);
    length
}

/// Charges for comparing a new formatting element with the active ones of its name, which are
/// those that the tree builder refers to twice.
struct SameName<'a> {
    name: &'a LocalName,
    weight: u64,
    sink: &'a TreeReceiver,
}

impl Tracer for SameName<'_> {
    type Handle = Rc<TreeNode>;

    fn trace_handle(&self, node: &Rc<TreeNode>) {
        let is_active = node.name.local == *self.name && Rc::strong_count(node) > 1;
        self.sink.charge(if is_active { (self.weight + node.weight) / 2 } else { 1 });
    }
}
