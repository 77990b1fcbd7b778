//! The names of a table's columns.

use foldhash::HashMap;

use super::{Column, TableFault};

/// The columns that a verdict rests on, each with the other names that it goes by.
const ESSENTIAL: [(&str, &[&str]); 3] = [
    ("reference", &["referenceurl", "referenceuri", "urireference", "ref", "href"]),
    ("base", &["baseurl", "baseuri"]),
    ("target", &["targeturl", "targeturi"]),
];

/// Every column that has a meaning to a check or an import.
pub(super) const FIELDS: [&str; 10] = [
    "reference",
    "base",
    "target",
    "rules",
    "base_source",
    "encoding",
    "action",
    "note",
    "time",
    "sha256",
];

/// Column names.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct TableHeader {
    /// As the table writes them.
    written: Vec<String>,
    /// The positions of the columns, by the key that each is found by. One whose field was given to
    /// another column has no key.
    positions: HashMap<String, Vec<usize>>,
}

impl TableHeader {
    pub(super) fn new(
        names: impl IntoIterator<Item = impl AsRef<[u8]>>,
        chosen: &[Column],
    ) -> Self {
        let text = |name: &[u8]| String::from_utf8_lossy(name).trim().to_owned();
        let written: Vec<_> = names.into_iter().map(|name| text(name.as_ref())).collect();
        let key = |name: &String| {
            let own = normalise(name);
            if let Some(column) = chosen.iter().find(|column| is_named(name, column)) {
                return Some(column.field.clone());
            }
            let essential = ESSENTIAL.iter().find(|(_, aliases)| aliases.contains(&&*own));
            let key = essential.map_or(own, |(field, _)| (*field).to_owned());
            chosen.iter().all(|column| column.field != key).then_some(key)
        };
        let mut positions = HashMap::<_, Vec<_>>::default();
        for (position, name) in written.iter().enumerate() {
            if let Some(key) = key(name) {
                positions.entry(key).or_default().push(position);
            }
        }
        Self { written, positions }
    }

    pub(super) fn width(&self) -> usize {
        self.written.len()
    }

    /// Whether this row can be the header: it names at least two of the three essential columns.
    pub(super) fn is_plausible(&self) -> bool {
        self.missing().count() <= 1
    }

    /// The essential columns that are not here.
    pub(super) fn missing(&self) -> impl Iterator<Item = &'static str> {
        let names = ESSENTIAL.into_iter().map(|(name, _)| name);
        names.filter(|essential| !self.positions.contains_key(*essential))
    }

    /// Whether it has the column that was chosen.
    pub(super) fn has(&self, column: &Column) -> bool {
        self.written.iter().any(|name| is_named(name, column))
    }

    /// The name of the column at this position, as it is written or else by its number.
    pub(super) fn name(&self, position: usize) -> String {
        let written = self.written.get(position).filter(|name| !name.is_empty()).cloned();
        written.unwrap_or_else(|| format!("column {}", position + 1))
    }

    /// The position of the column with this name, however it is spelled.
    pub(super) fn find(&self, name: &str) -> Result<Option<usize>, TableFault> {
        let columns = match self.positions.get(&normalise(name)).map(Vec::as_slice) {
            None | Some([]) => return Ok(None),
            Some([only]) => return Ok(Some(*only)),
            Some([one, other, ..]) => [self.name(*one), self.name(*other)],
        };
        Err(match normalise(&columns[0]) == normalise(&columns[1]) {
            true => TableFault::RepeatedColumn(name.to_owned()),
            false => TableFault::UnclearColumn { field: name.to_owned(), columns },
        })
    }
}

/// A name such as `#` has no letter or digit to compare.
fn is_named(written: &str, Column { name, .. }: &Column) -> bool {
    written == name || (!normalise(name).is_empty() && normalise(written) == normalise(name))
}

/// The letters and digits of `name`, in lower case.
pub(super) fn normalise(name: &str) -> String {
    if name.is_ascii() {
        let mut name = name.to_ascii_lowercase();
        name.retain(|c| c.is_ascii_alphanumeric());
        return name;
    }
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
