//! JSON (RFC 8259).

use std::fmt;

use memchr::{memchr, memchr2};
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::tree::{Builder, DataNode, ParsedData};
use crate::ReadError;
use crate::limits::Exceeded;

pub(crate) fn parse(text: &str) -> ParsedData {
    let mut values =
        Values { tree: Builder::default(), text: text.as_bytes(), at: 0, exceeded: None };
    let mut parser = serde_json::Deserializer::from_str(text);
    let error = values.deserialize(&mut parser).and_then(|()| parser.end()).err();
    let damage = error.map(|error| ReadError::damaged(format!("it is not JSON: {error}")));
    values.tree.finish(values.exceeded.map(ReadError::Limit).or(damage))
}

struct Values<'a> {
    tree: Builder,
    text: &'a [u8],
    /// The end of the latest string.
    at: usize,
    exceeded: Option<Exceeded>,
}

impl Values<'_> {
    /// The offset of the string that the parser has just read, which it does not tell.
    fn next_string(&mut self) -> u32 {
        let start = self.at + memchr(b'"', &self.text[self.at..]).unwrap_or_default();
        self.at = start + 1;
        while let Some(length) = memchr2(b'"', b'\\', &self.text[self.at..]) {
            self.at += length + 1;
            if self.text[self.at - 1] == b'"' {
                break;
            }
            self.at += 1;
        }
        start as u32
    }

    fn build<E: de::Error>(
        &mut self,
        step: impl FnOnce(&mut Builder) -> Result<(), Exceeded>,
    ) -> Result<(), E> {
        step(&mut self.tree).map_err(|exceeded| E::custom(self.exceeded.insert(exceeded)))
    }
}

impl<'de> DeserializeSeed<'de> for &mut Values<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Values<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value")
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.build(|tree| tree.add(DataNode::Other))
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<(), E> {
        self.build(|tree| tree.add(DataNode::Flag(flag)))
    }

    fn visit_i64<E: de::Error>(self, _: i64) -> Result<(), E> {
        self.visit_unit()
    }

    fn visit_u64<E: de::Error>(self, _: u64) -> Result<(), E> {
        self.visit_unit()
    }

    fn visit_f64<E: de::Error>(self, _: f64) -> Result<(), E> {
        self.visit_unit()
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        let node = DataNode::Text(text.into(), self.next_string());
        self.build(|tree| tree.add(node))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.build(|tree| tree.open(false))?;
        while items.next_element_seed(&mut *self)?.is_some() {}
        self.tree.close();
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        self.build(|tree| tree.open(true))?;
        while members.next_key_seed(&mut *self)?.is_some() {
            members.next_value_seed(&mut *self)?;
        }
        self.tree.close();
        Ok(())
    }
}
