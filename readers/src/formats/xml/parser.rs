//! The elements of an XML document, one at a time, with no tree in memory. quick-xml splits the
//! markup, and leaves names, entities and most checks to its caller. Nothing outside the text is read.

use std::collections::{HashSet, VecDeque};
use std::io::{BufRead, Cursor};
use std::mem;
use std::rc::Rc;

use quick_xml::errors::IllFormedError;
use quick_xml::events::{BytesEnd, BytesStart, Event};
use quick_xml::{Error, Reader};

use super::doctype::Doctype;
use super::element::{
    Text, XML_NAMESPACE, XmlAttribute, XmlElement, check_characters, continues_name, malformed,
    require, split_name, starts_name,
};
use super::input::{TextPosition, XmlInput};
use super::tag::{has_repeat, is_declaration, written_attributes};
use crate::ReadError;
use crate::limits::{XML_BUFFERED_NODES, XML_DEPTH, XML_NAMESPACES};

const XMLNS_NAMESPACE: &str = "http://www.w3.org/2000/xmlns/";

pub(super) const LATE_DECLARATION: &str = "an XML declaration that is not at the start";

pub(crate) struct XmlParser<'a> {
    reader: Reader<XmlInput<'a>>,
    buffer: Vec<u8>,
    pub(super) doctype: Doctype,
    /// Each `xml-stylesheet` instruction outside the root element so far, with its offset.
    pub(super) stylesheets: Vec<(String, usize)>,
    /// The prefixes in scope, innermost last. The first gives unprefixed elements no namespace.
    prefixes: Vec<(Box<str>, Rc<str>)>,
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

struct OpenElement {
    /// How many prefixes were in scope around it.
    prefixes: usize,
    /// Its position in `pending`.
    pending: Option<usize>,
    has_markup: bool,
}

impl<'a> XmlParser<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let mut parser = Self::of_stream(text.as_bytes());
        if let Some(length) = parser.doctype.tolerance.odd_declaration(text) {
            parser.reader.get_mut().consume(length);
        }
        parser
    }

    /// `text` is in UTF-8.
    pub(super) fn of_stream(text: impl BufRead + 'a) -> Self {
        let mut reader = Reader::from_reader(XmlInput::new(text));
        reader.config_mut().check_comments = true;
        reader.config_mut().expand_empty_elements = true;
        let (buffer, stylesheets, open, pending) = Default::default();
        let doctype = Doctype::default();
        let prefixes = vec![("".into(), "".into())];
        Self {
            reader,
            buffer,
            doctype,
            stylesheets,
            prefixes,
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
                input.kept_from = input.position.offset;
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
        let TextPosition { offset, line, column } = self.reader.get_ref().position;
        let mut buffer = mem::take(&mut self.buffer);
        buffer.clear();
        let goes_on = self.event(&mut buffer, offset);
        self.buffer = buffer;
        let place = |detail: &str| format!("{detail} at line {line}, column {column}");
        self.doctype.tolerance.place_flaw(place);
        goes_on.map_err(|error| {
            self.reader.get_mut().failure.take().unwrap_or_else(|| error.reworded(place))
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
            open.has_markup |= matches!(event, Event::Start(_) | Event::Comment(_) | Event::PI(_));
        }
        match &event {
            Event::DocType(_) => {}
            Event::GeneralRef(name) => self.doctype.tolerance.check_entity_name(name),
            Event::Start(tag) => self.doctype.tolerance.check_text(tag)?,
            _ => check_characters(&event)?,
        }
        let had_begun = self.has_begun;
        self.has_begun |= !matches!(event, Event::Text(_));
        match event {
            Event::Start(tag) | Event::Empty(tag) => self.start(&tag, at)?,
            Event::End(_) => {
                self.prefixes.truncate(self.open.pop().map_or(1, |open| open.prefixes))
            }
            Event::Text(text) if self.open.is_empty() && text.trim_ascii().is_empty() => {}
            Event::Text(text) => {
                require(!text.contains("]]>"), "a ]]> in text")?;
                self.text(&text.xml10_content(), at)?;
            }
            Event::CData(text) => self.text(&text.xml10_content(), at)?,
            Event::GeneralRef(name) => {
                let (input, mut characters) = (self.reader.get_mut(), String::new());
                match self.doctype.expand(&name, input.entities.len(), &mut characters)? {
                    Some(markup) => input.entities.push(Cursor::new(markup.into())),
                    None => self.text(&characters, at)?,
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

    fn text(&mut self, text: &str, at: usize) -> Result<(), ReadError> {
        let open = self.open.last().ok_or_else(|| malformed("text outside the root element"))?;
        if let Some(index) = open.pending {
            let empty = || Box::new(Text { all: String::new(), leading: 0, at });
            let own = self.pending[index].text.get_or_insert_with(empty);
            own.all.push_str(text);
            own.leading += if open.has_markup { 0 } else { text.len() };
        }
        Ok(())
    }

    fn start(&mut self, tag: &BytesStart, at: usize) -> Result<(), ReadError> {
        let (depth, name, end) =
            (self.open.len(), tag.name().0, self.reader.get_ref().position.offset);
        require(!mem::replace(&mut self.has_root, true) || depth > 0, "a second root element")?;
        XML_DEPTH.check(depth + 1)?;
        self.open.push(OpenElement {
            prefixes: self.prefixes.len(),
            pending: Some(self.pending.len()),
            has_markup: false,
        });

        let defaults = self.doctype.defaults.get(name).cloned();
        let mut written = written_attributes(tag, name.len())?;
        if let Some(defaults) = &defaults {
            let given: HashSet<_> = written.iter().map(|(name, ..)| *name).collect();
            for (name, value) in defaults.iter().filter(|(name, _)| !given.contains(name.as_str()))
            {
                self.doctype.count_added(name.len() + value.len(), 0)?;
                self.doctype.tolerance.check_text(value)?;
                written.push((name, value, 0));
            }
        }
        let mut attributes = Vec::with_capacity(written.len());
        for (name, text, offset) in written {
            let mut value = String::with_capacity(text.len());
            self.doctype.attribute_value(text, 0, &mut value)?;
            match split_name(name)? {
                ("xmlns", prefix) => self.declare(prefix, &value)?,
                (_, "xmlns") => self.declare("", &value)?,
                // What an entity gives stands where the entity does.
                name => attributes.push((name, value, end.min(at + "<".len() + offset))),
            }
        }

        let attributes = attributes.into_iter().map(|((prefix, name), value, at)| {
            let namespace = match prefix {
                "" => None,
                "xml" => Some(XML_NAMESPACE.into()),
                _ => Some(self.namespace(prefix)?),
            };
            Ok(XmlAttribute { namespace, name: name.into(), value, at })
        });
        let attributes: Box<[_]> = attributes.collect::<Result<_, ReadError>>()?;
        require(!has_repeat(&attributes), "a repeated attribute")?;
        self.pending_nodes += 1 + attributes.len();
        XML_BUFFERED_NODES.check(self.pending_nodes)?;
        let (prefix, name) = split_name(name)?;
        let namespace =
            if prefix == "xml" { XML_NAMESPACE.into() } else { self.namespace(prefix)? };
        self.pending.push_back(XmlElement {
            namespace,
            name: name.into(),
            attributes,
            depth,
            at,
            text: None,
        });
        Ok(())
    }

    /// Namespaces in XML §3.
    fn declare(&mut self, prefix: &str, uri: &str) -> Result<(), ReadError> {
        require(
            uri != XMLNS_NAMESPACE && (prefix == "xml") == (uri == XML_NAMESPACE),
            "a reserved namespace",
        )?;
        let own = &self.prefixes[self.open.last().map_or(0, |open| open.prefixes)..];
        require(own.iter().all(|(other, _)| **other != *prefix), "a repeated attribute")?;
        XML_NAMESPACES.check(self.prefixes.len())?;
        if prefix != "xml" {
            let shared = self.prefixes.iter().find(|(_, other)| **other == *uri);
            self.prefixes
                .push((prefix.into(), shared.map_or_else(|| uri.into(), |(_, uri)| uri.clone())));
        }
        Ok(())
    }

    fn namespace(&self, prefix: &str) -> Result<Rc<str>, ReadError> {
        let found = self.prefixes.iter().rfind(|(other, _)| **other == *prefix);
        found.map(|(_, uri)| uri.clone()).ok_or_else(|| malformed("an undeclared namespace prefix"))
    }
}
