//! What a signer states about a bundle's origin, such as its commit, version or DOI.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Deserialize, Serialize, Serializer};

use crate::limits::{CLAIM_BYTES, CLAIMS};

/// A name and a value. It is read from `NAME=VALUE`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    name: String,
    value: String,
}

impl Claim {
    /// A claim, or why it cannot be one.
    pub fn new(name: &str, value: &str) -> Result<Self, String> {
        // A name with a space or a look-alike letter could pass for another in a verdict.
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._/:".contains(&byte);
        if name.is_empty() || !name.bytes().all(is_plain) {
            return Err("a claim's name has ASCII letters, digits and any of `-._/:`".to_owned());
        }
        if value.is_empty() {
            return Err(format!("the claim `{name}` has no value"));
        }
        CLAIM_BYTES.check(name.len() + value.len()).map_err(|exceeded| exceeded.to_string())?;
        Ok(Self { name: name.to_owned(), value: value.to_owned() })
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its value.
    pub fn value(&self) -> &str {
        &self.value
    }
}

impl FromStr for Claim {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
        Self::new(name, value)
    }
}

/// The claims of one seal, each under its own name. Nothing checks that they are true.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "BTreeMap<String, String>")]
pub struct Claims(BTreeMap<String, String>);

impl Claims {
    /// Adds a claim, or says why it cannot be added.
    pub fn add(&mut self, Claim { name, value }: Claim) -> Result<(), String> {
        if self.0.contains_key(&name) {
            return Err(format!("the claim `{name}` is given twice"));
        }
        CLAIMS.check(self.0.len() + 1).map_err(|exceeded| exceeded.to_string())?;
        self.0.insert(name, value);
        Ok(())
    }

    /// The value under `name`.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// Each name and its value, in alphabetical order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each name that has another value in `later`, or is in only one of the two, with both values.
    pub fn changes<'a>(&'a self, later: &'a Self) -> BTreeMap<&'a str, [Option<&'a str>; 2]> {
        let names = self.iter().chain(later.iter()).map(|(name, _)| name);
        let values = names.map(|name| (name, [self.get(name), later.get(name)]));
        values.filter(|(_, [old, new])| old != new).collect()
    }
}

impl TryFrom<BTreeMap<String, String>> for Claims {
    type Error = String;

    fn try_from(map: BTreeMap<String, String>) -> Result<Self, String> {
        let mut claims = Self::default();
        map.iter().try_for_each(|(name, value)| claims.add(Claim::new(name, value)?))?;
        Ok(claims)
    }
}

impl Serialize for Claims {
    /// Deterministic CBOR has shorter keys first.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut pairs: Vec<_> = self.iter().collect();
        pairs.sort_by_key(|(name, _)| name.len());
        serializer.collect_map(pairs)
    }
}
