//! What the user says of a table that the table does not say itself.

use std::str::FromStr;

use encoding_rs::Encoding;
use refseal_core::Rules;

use super::header::{FIELDS, normalise};

/// How to read a table.
#[derive(Clone, Debug, Default)]
pub struct TableOptions {
    /// The rules of the rows that name none, in place of RFC 3986.
    pub rules: Option<Rules>,
    /// The encoding of its text, unless that starts with a byte order mark.
    pub encoding: Option<TextEncoding>,
    /// Columns that have a field under another name.
    pub columns: Vec<Column>,
    /// The name of the sheet to read in a workbook.
    pub sheet: Option<String>,
}

/// An encoding, parsed from one of its names in the Encoding Standard.
#[derive(Clone, Copy, Debug)]
pub struct TextEncoding(pub(super) &'static Encoding);

impl FromStr for TextEncoding {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let encoding = Encoding::for_label_no_replacement(name.as_bytes());
        encoding.map(Self).ok_or("expected an encoding such as windows-1252, shift_jis or utf-16le")
    }
}

/// The choice of the column that has a field, parsed from `FIELD=NAME`.
#[derive(Clone, Debug)]
pub struct Column {
    pub(super) field: String,
    pub(super) name: String,
}

impl FromStr for Column {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_field = |field: &String| FIELDS.iter().any(|known| normalise(known) == *field);
        let (field, name) = text.split_once('=').unwrap_or_default();
        let field =
            Some(normalise(field)).filter(|field| is_field(field) && !name.trim().is_empty());
        let expected =
            || format!("expected FIELD=NAME, where FIELD is one of {}", FIELDS.join(", "));
        Ok(Self { field: field.ok_or_else(expected)?, name: name.to_owned() })
    }
}
