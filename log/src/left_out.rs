//! What a capture did not fetch, and why.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Count;

/// Resources that were not fetched, for one reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeftOut {
    /// How many references, or for [`Omission::Unread`] how many documents.
    pub count: u64,
    /// Why.
    pub reason: Omission,
}

/// The reasons of [`LeftOut`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Omission {
    /// The signer asked for the target alone.
    NotAsked,
    /// The capture had reached one of its limits.
    Limit,
    /// The URL holds a password.
    Password,
    /// A document could not be read, so what it loads is not known.
    Unread,
    /// The reference has no `http` or `https` target, so a browser fetches nothing for it either.
    NotHttp,
}

impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let resources = Count::of(self.count, "resource");
        match self.reason {
            Omission::NotAsked => write!(f, "{resources}, as only the target was asked for"),
            Omission::Limit => write!(f, "{resources} past the limits of one capture"),
            Omission::Password => write!(f, "{resources} with a password in the URL"),
            Omission::NotHttp => write!(f, "{resources} with no http or https target"),
            Omission::Unread => {
                write!(f, "what is loaded by {}", Count::of(self.count, "unreadable document"))
            }
        }
    }
}
