//! The parts of a workbook's ZIP, and the XML in them as a stream.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytes;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use refseal_manifest::bundle::archive::{Body, Data, Span, read_container};
use refseal_manifest::readers::limits::XML_DEPTH;

use crate::table::TableFault;
use crate::table::error::damaged;
use crate::table::limits::{ROW_BYTES, WORKBOOK_BYTES, WORKBOOK_NAME_BYTES};

pub(super) struct Parts<'a> {
    zip: Span<'a>,
    /// By their names in lower case.
    files: BTreeMap<String, Data>,
}

/// One step through an XML part. Names are local ones.
pub(super) enum XmlStep<'a> {
    Start(&'a str, Tag<'a>),
    Text(&'a str),
    End(&'a str),
}

pub(super) struct Tag<'a>(&'a BytesStart<'a>);

impl<'a> Parts<'a> {
    pub(super) fn open(zip: &'a Vec<u8>) -> Result<Self, TableFault> {
        let (zip, mut files, mut total) = (Span::new(zip), BTreeMap::new(), 0_u64);
        for member in read_container(zip).map_err(damaged)?.all() {
            match &member.body {
                Body::File(data) => {
                    // No member gives more bytes than it states.
                    total = total.saturating_add(data.size);
                    WORKBOOK_BYTES.check(total)?;
                    // Some writers on Windows use its separator, and Excel accepts that.
                    let name = member.path.to_ascii_lowercase().replace('\\', "/");
                    if files.insert(name, data.clone()).is_some() {
                        return Err(damaged(format!("it has two parts `{}`", member.path)));
                    }
                }
                Body::Special(reason) => return Err(damaged(reason)),
                _ => {}
            }
        }
        Ok(Self { zip, files })
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.files.contains_key(&name.to_ascii_lowercase())
    }

    pub(super) fn content(&self, name: &str) -> Result<impl BufRead, TableFault> {
        let data = self.files.get(&name.to_ascii_lowercase());
        let data = data.ok_or_else(|| damaged(format!("it has no `{name}`")))?;
        Ok(BufReader::new(data.open(self.zip)))
    }

    /// Calls `each` with the markup of a part, in order.
    pub(super) fn read(
        &self,
        name: &str,
        mut each: impl FnMut(XmlStep) -> Result<(), TableFault>,
    ) -> Result<(), TableFault> {
        let text = BufReader::new(DecodeReaderBytes::new(self.content(name)?));
        let (mut reader, mut buffer) = (Reader::from_reader(text.take(0)), Vec::new());
        reader.config_mut().expand_empty_elements = true;
        let mut depth = 0_u64;
        loop {
            // One tag or text is in memory as a whole.
            reader.get_mut().set_limit(ROW_BYTES.most + 1);
            buffer.clear();
            let event = reader.read_event_into(&mut buffer);
            ROW_BYTES.check(ROW_BYTES.most + 1 - reader.get_ref().limit())?;
            match event.map_err(|error| damaged(format!("`{name}`: {error}")))? {
                Event::Start(tag) => {
                    depth += 1;
                    XML_DEPTH.check(depth)?;
                    each(XmlStep::Start(tag.local_name().as_ref(), Tag(&tag)))?;
                }
                Event::End(tag) => {
                    depth -= 1;
                    each(XmlStep::End(tag.local_name().as_ref()))?;
                }
                Event::Text(text) => each(XmlStep::Text(&text.xml10_content()))?,
                Event::CData(text) => each(XmlStep::Text(&text.xml10_content()))?,
                Event::GeneralRef(entity) => {
                    let character = entity.resolve_char_ref().map_err(damaged)?.map(String::from);
                    let text = character.as_deref().or(resolve_xml_entity(&entity));
                    each(XmlStep::Text(text.ok_or_else(|| damaged("it has an unknown entity"))?))?;
                }
                Event::Eof if depth == 0 => return Ok(()),
                Event::Eof => return Err(damaged(format!("`{name}` is cut short"))),
                _ => {}
            }
        }
    }
}

impl Tag<'_> {
    /// The value of the first attribute with this local name.
    pub(super) fn get(&self, name: &str) -> Result<Option<String>, TableFault> {
        for attribute in self.0.attributes().with_checks(false) {
            let attribute = attribute.map_err(damaged)?;
            if attribute.key.local_name().as_ref() == name {
                let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(damaged)?;
                return Ok(Some(value.into_owned()));
            }
        }
        Ok(None)
    }

    /// The same for a value that names something. It is empty if there is none.
    pub(super) fn name(&self, attribute: &str) -> Result<String, TableFault> {
        let name = self.get(attribute)?.unwrap_or_default();
        WORKBOOK_NAME_BYTES.check(name.len())?;
        Ok(name)
    }

    pub(super) fn number(&self, name: &str) -> Result<Option<u64>, TableFault> {
        let number = self.get(name)?.map(|text| text.trim().parse()).transpose();
        number.map_err(|_| damaged(format!("an attribute `{name}` is no number")))
    }
}

/// Adds to the text of one cell.
pub(super) fn append(cell: &mut String, text: &str) -> Result<(), TableFault> {
    ROW_BYTES.check(cell.len() + text.len())?;
    cell.push_str(text);
    Ok(())
}
