//! Tables of millions of rows, in a form that a browser takes in without parsing them.
//!
//! Every cell is a 32-bit number. A text is stored once, and its cells have its position.

use std::hash::BuildHasher;
use std::io::{self, Write};

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use refseal_manifest::limits::Exceeded;
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::limits::PAGE_BYTES;

/// Texts that lie end to end, and so take no allocation each. Position 0 stands for no text.
#[derive(Default)]
pub(crate) struct TextList {
    all: String,
    ends: Vec<u32>,
}

impl TextList {
    pub(crate) fn push<'a>(&mut self, text: impl Into<Option<&'a str>>) -> u32 {
        let Some(text) = text.into() else { return 0 };
        self.all.push_str(text);
        self.ends.push(self.all.len() as u32);
        self.ends.len() as u32
    }

    /// As [`push`](Self::push), but gives `likely` if the text is there already.
    pub(crate) fn push_unless_at(&mut self, likely: u32, text: Option<&str>) -> u32 {
        if self.get(likely) == text { likely } else { self.push(text) }
    }

    pub(crate) fn get(&self, position: u32) -> Option<&str> {
        let index = (position as usize).checked_sub(1)?;
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        Some(&self.all[start as usize..self.ends[index] as usize])
    }

    /// The memory that it takes.
    pub(crate) fn bytes(&self) -> usize {
        self.all.capacity() + self.ends.capacity() * size_of::<u32>()
    }
}

/// Texts and rows are kept in parts of this many. One vector that keeps doubling would leave as much
/// free memory behind as it takes.
const PART: u32 = 1 << 13;

/// The texts of all tables, each once.
#[derive(Default)]
pub(crate) struct Texts {
    parts: Vec<TextList>,
    positions: HashTable<u32>,
    hasher: RandomState,
    /// The bytes of the texts, and of the rows that have been stored.
    bytes: usize,
}

impl Texts {
    pub(crate) fn add<'a>(&mut self, text: impl Into<Option<&'a str>>) -> u32 {
        let Some(text) = text.into() else { return 0 };
        let hash = self.hasher.hash_one(Some(text));
        if let Some(position) =
            self.positions.find(hash, |&at| text_at(&self.parts, at) == Some(text))
        {
            return *position;
        }
        self.bytes += text.len();
        // Past the limit no page is written, so nothing more need be kept.
        if self.check().is_err() {
            return 0;
        }
        let position = self.positions.len() as u32 + 1;
        if position % PART == 1 {
            if let Some(full) = self.parts.last_mut() {
                full.all.shrink_to_fit();
            }
            self.parts.push(TextList::default());
        }
        self.parts[(position - 1) as usize / PART as usize].push(text);
        self.positions
            .insert_unique(hash, position, |&at| self.hasher.hash_one(text_at(&self.parts, at)));
        position
    }

    pub(crate) fn check(&self) -> Result<(), Exceeded> {
        PAGE_BYTES.check(self.bytes)
    }
}

fn text_at(parts: &[TextList], position: u32) -> Option<&str> {
    let index = position.checked_sub(1)?;
    parts[(index / PART) as usize].get(index % PART + 1)
}

impl Serialize for Texts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let positions = 0..=self.positions.len() as u32;
        serializer.collect_seq(positions.map(|at| text_at(&self.parts, at).unwrap_or_default()))
    }
}

/// One table. It serializes as its shape, and [`write`](Self::write) gives its cells.
pub(crate) struct Columns {
    names: &'static [&'static str],
    /// Each part has every column.
    parts: Vec<Vec<Column>>,
    rows: u32,
}

/// Most cells are close to the one above, and only that step is kept for them.
#[derive(Clone, Default)]
struct Column {
    /// One for each cell. [`FAR`] stands for the next of `far`.
    steps: Vec<i8>,
    far: Vec<u32>,
    last: u32,
}

const FAR: i8 = i8::MIN;

impl Column {
    fn push(&mut self, cell: u32) {
        let step = i8::try_from(cell.wrapping_sub(self.last).cast_signed()).unwrap_or(FAR);
        self.steps.push(step);
        if step == FAR {
            self.far.push(cell);
        }
        self.last = cell;
    }

    fn cells(&self) -> impl Iterator<Item = u32> {
        let mut far = self.far.iter();
        self.steps.iter().scan(0_u32, move |cell, &step| {
            *cell = if step == FAR { *far.next()? } else { cell.wrapping_add_signed(step.into()) };
            Some(*cell)
        })
    }
}

impl Columns {
    pub(crate) fn new(names: &'static [&'static str]) -> Self {
        Self { names, parts: Vec::new(), rows: 0 }
    }

    pub(crate) fn rows(&self) -> u32 {
        self.rows
    }

    pub(crate) fn push(&mut self, row: &[u32], texts: &mut Texts) {
        assert_eq!(row.len(), self.names.len());
        texts.bytes += size_of_val(row);
        if texts.check().is_ok() {
            if self.rows.is_multiple_of(PART) {
                self.parts
                    .last_mut()
                    .into_iter()
                    .flatten()
                    .for_each(|full| full.far.shrink_to_fit());
                self.parts.push(vec![Column::default(); row.len()]);
            }
            let columns = &mut self.parts[(self.rows / PART) as usize];
            columns.iter_mut().zip(row).for_each(|(column, cell)| column.push(*cell));
            self.rows += 1;
        }
    }

    /// Writes column after column, since cells of one column are alike and compress well.
    pub(crate) fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let column = |index: usize| self.parts.iter().flat_map(move |part| part[index].cells());
        let mut cells = (0..self.names.len()).flat_map(column);
        cells.try_for_each(|cell| out.write_all(&cell.to_le_bytes()))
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

    #[test]
    fn each_text_is_kept_once_and_at_its_position() {
        let (mut texts, all) =
            (Texts::default(), Vec::from_iter((1..3 * PART).map(|n| n.to_string())));
        for text in all.iter().chain(&all) {
            assert_eq!(texts.add(&**text).to_string(), *text);
        }
        assert_eq!(
            serde_json::json!(texts),
            serde_json::json!([vec![String::new()], all].concat())
        );
    }

    #[test]
    fn cells_are_written_as_they_were_given_whatever_their_steps() {
        let cells = [0, 127, 0, 128, 0, u32::MAX, 0, 1 << 31, (1 << 31) - 128, (1 << 31) - 255, 5];
        let cells = cells.repeat(PART as usize / 4);
        let (mut table, mut written) = (Columns::new(&["a", "b"]), Vec::new());
        cells.iter().for_each(|&cell| table.push(&[cell, !cell], &mut Texts::default()));
        table.write(&mut written).unwrap();
        let expected = cells.iter().copied().chain(cells.iter().map(|cell| !cell));
        assert_eq!(written, Vec::from_iter(expected.flat_map(u32::to_le_bytes)));
    }
}
