//! JSON Lines: one object a line, whose keys name its columns.

use std::fmt;
use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::Value;

use super::header::TableHeader;
use super::limits::ROW_BYTES;
use super::record::{RecordFormat, TableRecord, is_blank};
use super::{Column, TableError, TableFault, TableInput};

pub(super) struct JsonLines<'a> {
    input: BufReader<TableInput<'a>>,
    chosen: Vec<Column>,
    line: u64,
    text: Vec<u8>,
}

impl<'a> JsonLines<'a> {
    pub(super) fn new(input: TableInput<'a>, chosen: Vec<Column>) -> Self {
        Self { input: BufReader::new(input), chosen, line: 0, text: Vec::new() }
    }

    pub(super) fn next(&mut self) -> Result<Option<TableRecord>, TableError> {
        loop {
            self.text.clear();
            self.line += 1;
            if self.input.by_ref().take(ROW_BYTES.most + 1).read_until(b'\n', &mut self.text)? == 0
            {
                return Ok(None);
            }
            if !is_blank(&self.text) {
                return self.record().map(Some).map_err(|fault| fault.on(self.line));
            }
        }
    }

    fn record(&self) -> Result<TableRecord, TableFault> {
        ROW_BYTES.check(self.text.len())?;
        let text = str::from_utf8(&self.text).map_err(|_| TableFault::NotUtf8("line".into()))?;
        // Files joined by `cat` keep their byte order marks.
        let mut parser =
            serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}').trim_end());
        let members =
            parser.deserialize_map(JsonMembers).and_then(|all| parser.end().map(|()| all));
        let members = members.map_err(|error| TableFault::Json { column: error.column() })?;

        let header = TableHeader::new(members.iter().map(|(key, _)| key), &self.chosen);
        for name in ["reference", "base", "target"] {
            let value = header.find(name)?.map(|at| &members[at].1);
            if value.is_some_and(|value| !value.is_string() && !value.is_null()) {
                return Err(TableFault::NotText(name.into()));
            }
        }
        let has_reference = header.find("reference")?.is_some_and(|at| members[at].1.is_string());
        let cells = members.into_iter().map(|(_, value)| match value {
            Value::Null => String::new(),
            Value::String(text) => text,
            other => other.to_string(),
        });
        Ok(TableRecord {
            line: self.line,
            header: Arc::new(header),
            cells: cells.collect(),
            format: RecordFormat::Json { has_reference },
        })
    }
}

/// Every member of an object. A map would keep one of two targets and hide the other.
struct JsonMembers;

impl<'de> Visitor<'de> for JsonMembers {
    type Value = Vec<(String, Value)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
