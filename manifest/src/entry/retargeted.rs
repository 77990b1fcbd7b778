//! A reference that has come to mean something else.

use std::fmt;

use serde::Serialize;

use super::SignedBinding;

/// A reference whose text is the same, but whose base or target is not.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize)]
#[error(
    "`{reference}` is signed with {} from {old_base}, and now has {} from {new_base}",
    Aim(old_target),
    Aim(new_target)
)]
pub struct Retargeted {
    /// The document.
    pub document: String,
    /// The reference.
    pub reference: String,
    /// The signed base.
    pub old_base: String,
    /// The base now.
    pub new_base: String,
    /// The signed target.
    pub old_target: Option<String>,
    /// The target now.
    pub new_target: Option<String>,
}

impl Retargeted {
    pub(crate) fn new(
        document: &str,
        old: SignedBinding,
        new_base: &str,
        new_target: Option<&str>,
    ) -> Self {
        Self {
            document: document.to_owned(),
            reference: old.reference.to_owned(),
            old_base: old.group.base.to_owned(),
            new_base: new_base.to_owned(),
            old_target: old.target.uri().map(str::to_owned),
            new_target: new_target.map(str::to_owned),
        }
    }
}

pub(crate) struct Aim<'a>(pub &'a Option<String>);

impl fmt::Display for Aim<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(target) => write!(f, "the target {target}"),
            None => f.write_str("no target"),
        }
    }
}
