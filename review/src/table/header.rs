//! The names of a table's columns.

use super::Fault;

/// The columns that a verdict rests on, each with the other names that it goes by.
const ESSENTIAL: [(&str, &[&str]); 3] = [
    ("reference", &["referenceurl", "referenceuri", "urireference", "ref", "href"]),
    ("base", &["baseurl", "baseuri"]),
    ("target", &["targeturl", "targeturi"]),
];

/// Column names, reduced to their letters and digits in lower case.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Header(Vec<String>);

impl Header {
    pub(super) fn new(names: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut names: Vec<_> = names.into_iter().map(|name| normalise(name.as_ref())).collect();
        for (essential, aliases) in ESSENTIAL {
            if !names.iter().any(|name| name == essential) {
                let aliased = names.iter_mut().filter(|name| aliases.contains(&name.as_str()));
                aliased.for_each(|name| *name = essential.to_owned());
            }
        }
        Self(names)
    }

    pub(super) fn width(&self) -> usize {
        self.0.len()
    }

    /// The essential columns that are not here.
    pub(super) fn missing(&self) -> impl Iterator<Item = &'static str> {
        let names = ESSENTIAL.into_iter().map(|(name, _)| name);
        names.filter(|essential| !self.0.iter().any(|name| name == essential))
    }

    /// The position of the column with this name, however it is spelled.
    pub(super) fn find(&self, name: &str) -> Result<Option<usize>, Fault> {
        let wanted = normalise(name.as_bytes());
        let mut positions = (0..self.width()).filter(|&at| self.0[at] == wanted);
        match (positions.next(), positions.next()) {
            (found, None) => Ok(found),
            _ => Err(Fault::RepeatedColumn(name.to_owned())),
        }
    }
}

fn normalise(name: &[u8]) -> String {
    let name = String::from_utf8_lossy(name);
    name.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase()).collect()
}
