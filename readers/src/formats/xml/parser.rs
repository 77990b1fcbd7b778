//! The elements of an XML document, one at a time, with no tree in memory. quick-xml splits the
//! markup, and leaves names, entities and most checks to its caller. Nothing outside the text is read.

use std::borrow::Cow;
use std::collections::{HashSet, VecDeque};
use std::io::{BufRead, Cursor};
use std::mem;

use quick_xml::errors::IllFormedError;
use quick_xml::events::{BytesEnd, BytesStart, Event};
use quick_xml::{Error, Reader};

use super::checked_tags::CheckedTags;
use super::doctype::Doctype;
use super::element::{
    Text, XmlAttribute, XmlElement, check_characters, continues_name, malformed, require,
    split_name, starts_name,
};
use super::input::{TextPosition, XmlInput};
use super::prefixes::Prefixes;
use super::tag::{CheckedAttribute, PerAttribute, has_repeat, is_declaration, written_attributes};
use crate::ReadError;
use crate::limits::{XML_BUFFERED_NODES, XML_DEPTH};

pub(super) const LATE_DECLARATION: &str = "an XML declaration that is not at the start";

pub(crate) struct XmlParser<'a> {
    reader: Reader<XmlInput<'a>>,
    buffer: Vec<u8>,
    pub(super) doctype: Doctype,
    /// Each `xml-stylesheet` instruction outside the root element so far, with its offset.
    pub(super) stylesheets: Vec<(String, usize)>,
    pub(super) wanted: Wanted,
    prefixes: Prefixes,
    checked: CheckedTags,
    /// The values of the latest tag's attributes, end to end.
    values: String,
    open: Vec<OpenElement>,
    /// Elements that were read ahead, to get at the text of the first.
    pending: VecDeque<XmlElement>,
    pending_nodes: usize,
    has_root: bool,
    /// Whether anything but whitespace has been read.
    has_begun: bool,
    /// Whether whitespace came before the XML declaration. That is for the caller to judge.
    pub(super) has_late_declaration: bool,
}

/// Which elements the parser yields. It checks the others just the same.
#[derive(Clone, Copy)]
pub(crate) enum Wanted {
    All,
    /// Those that have one of these local names, or an attribute that has.
    Named(&'static [&'static str]),
    /// Those that have an attribute whose namespace ends like this.
    InNamespace(&'static str),
}

impl Wanted {
    #[inline]
    fn includes(self, name: &str, attributes: &[CheckedAttribute]) -> bool {
        match self {
            Self::All => true,
            Self::Named(names) => {
                names.contains(&name) || attributes.iter().any(|one| names.contains(&one.name))
            }
            Self::InNamespace(end) => {
                attributes.iter().flat_map(|one| &one.namespace).any(|uri| uri.ends_with(end))
            }
        }
    }
}

struct OpenElement {
    /// How many prefixes were in scope around it.
    prefixes: usize,
    /// Its position in `pending`.
    pending: Option<usize>,
    has_markup: bool,
}

impl<'a> XmlParser<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let mut parser = Self::of(XmlInput::new(text));
        if let Some(length) = parser.doctype.tolerance.odd_declaration(text) {
            parser.reader.get_mut().consume(length);
        }
        parser
    }

    /// `text` is in UTF-8.
    pub(super) fn of_stream(text: impl BufRead + 'a) -> Self {
        Self::of(XmlInput::of_stream(text))
    }

    fn of(input: XmlInput<'a>) -> Self {
        let mut reader = Reader::from_reader(input);
        reader.config_mut().check_comments = true;
        let (buffer, stylesheets, open, pending) = Default::default();
        let doctype = Doctype::default();
        Self {
            reader,
            buffer,
            doctype,
            stylesheets,
            wanted: Wanted::All,
            prefixes: Prefixes::new(),
            checked: CheckedTags::default(),
            values: String::new(),
            open,
            pending,
            pending_nodes: 0,
            has_root: false,
            has_begun: false,
            has_late_declaration: false,
        }
    }

    /// The next element in document order, with its text if `wants_text` says so.
    pub(crate) fn next(
        &mut self,
        wants_text: impl FnOnce(&XmlElement) -> bool,
    ) -> Result<Option<XmlElement>, ReadError> {
        if self.pending.is_empty() {
            self.pending_nodes = 0;
            let mut goes_on = true;
            while self.pending.is_empty() && goes_on {
                let input = self.reader.get_mut();
                input.kept_from = input.offset();
                goes_on = self.step()?;
            }
            match self.pending.front() {
                Some(element @ &XmlElement { depth, .. }) if wants_text(element) => {
                    while self.open.len() > depth && self.step()? {}
                }
                _ => self.open.last_mut().map_or((), |open| open.pending = None),
            }
        }
        Ok(self.pending.pop_front())
    }

    /// Reads one piece of markup or text, unless the document has ended.
    fn step(&mut self) -> Result<bool, ReadError> {
        let offset = self.reader.get_mut().mark();
        let mut buffer = mem::take(&mut self.buffer);
        buffer.clear();
        let goes_on = self.event(&mut buffer, offset);
        self.buffer = buffer;
        let input = self.reader.get_mut();
        let place = |detail: &str, TextPosition { line, column, .. }| {
            format!("{detail} at line {line}, column {column}")
        };
        self.doctype.tolerance.place_flaw(|detail| place(detail, input.marked()));
        goes_on.map_err(|error| {
            let failure = input.failure.take();
            failure.unwrap_or_else(|| error.reworded(|detail| place(detail, input.marked())))
        })
    }

    fn event(&mut self, buffer: &mut Vec<u8>, at: usize) -> Result<bool, ReadError> {
        let event = match self.reader.read_event_into(buffer) {
            Ok(event) => event,
            Err(Error::IllFormed(IllFormedError::MismatchedEndTag { expected, found })) => {
                let closes = self.doctype.tolerance.closes(&expected, &found);
                require(closes, "an end tag that does not match")?;
                Event::End(BytesEnd::new(found))
            }
            Err(Error::IllFormed(IllFormedError::UnclosedReference)) => {
                return Err(malformed("an & that starts no entity"));
            }
            Err(_) => return Err(malformed("a syntax error")),
        };
        if let Some(open) = self.open.last_mut() {
            open.has_markup |= matches!(
                event,
                Event::Start(_) | Event::Empty(_) | Event::Comment(_) | Event::PI(_)
            );
        }
        match &event {
            Event::DocType(_) => {}
            Event::GeneralRef(name) => self.doctype.tolerance.check_entity_name(name),
            Event::Start(tag) | Event::Empty(tag) => self.doctype.tolerance.check_text(tag)?,
            _ => check_characters(&event)?,
        }
        let had_begun = self.has_begun;
        self.has_begun |= !matches!(event, Event::Text(_));
        match event {
            Event::Start(tag) => self.start(&tag, at)?,
            Event::Empty(tag) => self.start(&tag, at).map(|()| self.end())?,
            Event::End(_) => self.end(),
            Event::Text(text) if self.open.is_empty() && text.trim_ascii().is_empty() => {}
            Event::Text(text) => {
                require(!text.contains('>') || !text.contains("]]>"), "a ]]> in text")?;
                self.text(|| text.xml10_content(), at)?;
            }
            Event::CData(text) => self.text(|| text.xml10_content(), at)?,
            Event::GeneralRef(name) => {
                let (input, mut characters) = (self.reader.get_mut(), String::new());
                match self.doctype.expand(&name, input.entities.len(), &mut characters)? {
                    Some(markup) => input.entities.push(Cursor::new(markup.into())),
                    None => self.text(|| characters.into(), at)?,
                }
            }
            Event::Comment(_) => {}
            Event::Decl(declaration) => {
                self.has_late_declaration = at > 0;
                require(!had_begun, LATE_DECLARATION)?;
                require(is_declaration(&declaration), "a damaged XML declaration")?;
            }
            Event::PI(instruction) => {
                let target = instruction.split(|c| !continues_name(c)).next().unwrap_or_default();
                require(
                    target.starts_with(starts_name) && !target.eq_ignore_ascii_case("xml"),
                    "a name that XML forbids",
                )?;
                if target == "xml-stylesheet" && self.open.is_empty() {
                    self.stylesheets.push((format!("<?{}?>", &*instruction), at));
                }
            }
            Event::DocType(_) => {
                let is_first = !self.has_root && !self.doctype.is_present;
                require(
                    is_first && buffer.starts_with(b"<!DOCTYPE"),
                    "a misplaced or misspelt doctype",
                )?;
                self.doctype.at = at;
                self.doctype.parse(&String::from_utf8_lossy(buffer))?;
            }
            Event::Eof => {
                require(self.has_root, "no root element")?;
                return require(self.open.is_empty(), "an element that does not end")
                    .map(|()| false);
            }
        }
        Ok(true)
    }

    fn text<'t>(
        &mut self,
        text: impl FnOnce() -> Cow<'t, str>,
        at: usize,
    ) -> Result<(), ReadError> {
        let open = self.open.last().ok_or_else(|| malformed("text outside the root element"))?;
        if let Some(index) = open.pending {
            let empty = || Box::new(Text { all: String::new(), leading: 0, at });
            let own = self.pending[index].text.get_or_insert_with(empty);
            let text = text();
            own.all.push_str(&text);
            own.leading += if open.has_markup { 0 } else { text.len() };
        }
        Ok(())
    }

    fn start(&mut self, tag: &BytesStart, at: usize) -> Result<(), ReadError> {
        let depth = self.open.len();
        require(!mem::replace(&mut self.has_root, true) || depth > 0, "a second root element")?;
        XML_DEPTH.check(depth + 1)?;
        let (prefixes, version) = (self.prefixes.len(), self.prefixes.version);
        // Entities and defaults count towards limits each time that they are used.
        let may_be_skipped = self.pending.is_empty() && !self.doctype.is_present;
        let mut pending = None;
        if !(may_be_skipped && self.checked.contains(tag, version)) {
            match self.element(tag, depth, at)? {
                Some(element) => {
                    pending = Some(self.pending.len());
                    self.pending_nodes += 1 + element.attributes.len();
                    self.pending.push_back(element);
                }
                // One that declares a prefix has changed the version, and so is never found.
                None => self.checked.insert(tag, version),
            }
        }
        self.open.push(OpenElement { prefixes, pending, has_markup: false });
        Ok(())
    }

    /// Checks a start tag, and gives its element if that is wanted.
    fn element(
        &mut self,
        tag: &BytesStart,
        depth: usize,
        at: usize,
    ) -> Result<Option<XmlElement>, ReadError> {
        let (name, end, outer) =
            (tag.name().0, self.reader.get_ref().offset(), self.prefixes.len());
        let defaults = self.doctype.defaults.get(name).cloned();
        let mut written = PerAttribute::new();
        written_attributes(tag, name.len(), &mut written)?;
        if let Some(defaults) = &defaults {
            let given: HashSet<_> = written.iter().map(|(name, ..)| *name).collect();
            for (name, value) in defaults.iter().filter(|(name, _)| !given.contains(name.as_str()))
            {
                self.doctype.count_added(name.len() + value.len(), 0)?;
                self.doctype.tolerance.check_text(value)?;
                written.push((name, value, 0));
            }
        }
        let mut attributes = PerAttribute::new();
        self.values.clear();
        for &(name, text, offset) in &written {
            let start = self.values.len();
            self.doctype.attribute_value(text, 0, &mut self.values)?;
            match split_name(name)? {
                ("xmlns", prefix) => self.prefixes.declare(outer, prefix, &self.values[start..])?,
                (_, "xmlns") => self.prefixes.declare(outer, "", &self.values[start..])?,
                (prefix, name) => attributes.push(CheckedAttribute {
                    prefix,
                    namespace: None,
                    name,
                    value: start..self.values.len(),
                    // What an entity gives stands where the entity does.
                    at: end.min(at + "<".len() + offset),
                }),
            }
        }
        for attribute in attributes.iter_mut().filter(|attribute| !attribute.prefix.is_empty()) {
            attribute.namespace = Some(self.prefixes.namespace(attribute.prefix)?);
        }
        require(!has_repeat(&attributes), "a repeated attribute")?;
        XML_BUFFERED_NODES.check(self.pending_nodes + 1 + attributes.len())?;
        let (prefix, name) = split_name(name)?;
        let namespace = self.prefixes.namespace(prefix)?;

        // What lies inside an element whose text is being read is kept with it.
        if self.pending.is_empty() && !self.wanted.includes(name, &attributes) {
            return Ok(None);
        }
        let copy = |CheckedAttribute { namespace, name, value, at, .. }| XmlAttribute {
            namespace,
            name: name.into(),
            value: self.values[value].to_owned(),
            at,
        };
        let (name, attributes) = (name.into(), attributes.into_iter().map(copy).collect());
        Ok(Some(XmlElement { namespace, name, attributes, depth, at, text: None }))
    }

    fn end(&mut self) {
        self.prefixes.truncate(self.open.pop().map_or(1, |open| open.prefixes));
    }
}
