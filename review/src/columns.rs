//! Tables of millions of rows, in a form that a browser takes in without parsing them.
//!
//! Every cell is a 32-bit number. A text is stored once, and its cells have its position.

use std::collections::HashMap;
use std::io::{self, Write};

use refseal_manifest::limits::Exceeded;
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::limits::PAGE_BYTES;

/// The texts of all tables. Position 0 stands for no text.
#[derive(Default)]
pub(crate) struct Texts {
    positions: HashMap<Box<str>, u32>,
    /// The bytes of the texts, and of the rows that have been stored.
    bytes: usize,
}

impl Texts {
    pub(crate) fn add<'a>(&mut self, text: impl Into<Option<&'a str>>) -> u32 {
        let Some(text) = text.into() else { return 0 };
        if let Some(position) = self.positions.get(text) {
            return *position;
        }
        let position = self.positions.len() as u32 + 1;
        self.bytes += text.len();
        // Past the limit no page is written, so nothing more need be kept.
        if self.check().is_ok() {
            self.positions.insert(text.into(), position);
        }
        position
    }

    pub(crate) fn check(&self) -> Result<(), Exceeded> {
        PAGE_BYTES.check(self.bytes)
    }
}

impl Serialize for Texts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut texts = vec![""; self.positions.len() + 1];
        self.positions.iter().for_each(|(text, position)| texts[*position as usize] = text);
        texts.serialize(serializer)
    }
}

/// One table. It serializes as its shape, and [`write`](Self::write) gives its cells.
pub(crate) struct Columns {
    names: &'static [&'static str],
    cells: Vec<u32>,
}

impl Columns {
    pub(crate) fn new(names: &'static [&'static str]) -> Self {
        Self { names, cells: Vec::new() }
    }

    pub(crate) fn rows(&self) -> u32 {
        (self.cells.len() / self.names.len()) as u32
    }

    pub(crate) fn push(&mut self, row: &[u32], texts: &mut Texts) {
        assert_eq!(row.len(), self.names.len());
        texts.bytes += size_of_val(row);
        if texts.check().is_ok() {
            self.cells.extend(row);
        }
    }

    /// Writes column after column, since cells of one column are alike and compress well.
    pub(crate) fn write(&self, out: &mut impl Write) -> io::Result<()> {
        (0..self.names.len()).try_for_each(|column| {
            let cells = self.cells.iter().skip(column).step_by(self.names.len());
            out.write_all(&cells.flat_map(|cell| cell.to_le_bytes()).collect::<Vec<_>>())
        })
    }
}

impl Serialize for Columns {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("columns", self.names)?;
        map.serialize_entry("rows", &self.rows())?;
        map.end()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_the_limit_nothing_is_kept_and_the_check_fails() {
        let mut texts = Texts { bytes: PAGE_BYTES.most as usize - 6, ..Texts::default() };
        let mut table = Columns::new(&["text"]);
        for text in ["a", "b", "c"] {
            table.push(&[texts.add(text)], &mut texts);
        }
        assert_eq!((table.rows(), texts.positions.len()), (1, 2));
        assert!(texts.check().is_err());
    }
}
