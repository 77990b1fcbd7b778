//! What a capture did not fetch, and why.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Count;

/// Resources that were not fetched, for one reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeftOut {
    /// How many references, or how many documents for a reason that is about a document.
    pub count: u64,
    /// Why.
    pub reason: Omission,
}

/// The reasons of [`LeftOut`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Omission {
    /// The signer asked for the target alone.
    NotAsked,
    /// The capture had reached one of its limits.
    Limit,
    /// The URL contains a password.
    Password,
    /// A document could not be read, so what it loads is not known.
    Unread,
    /// The reference has no `http` or `https` target, so a browser fetches nothing for it either.
    NotHttp,
    /// The URL was erased from the log before.
    Erased,
    /// A document has scripts, and no browser ran them. What they would show is not known.
    Scripts,
    /// A playlist of audio or video was fetched without its segments.
    Segments,
    /// The target redirected to a login form, so the page behind it was not seen.
    Login,
}

impl Omission {
    /// Whether it is something that no plain fetch can get, however often it is repeated.
    pub fn is_blind_spot(self) -> bool {
        matches!(self, Self::Scripts | Self::Segments | Self::Login)
    }
}

impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let resources = Count::of(self.count, "resource");
        match self.reason {
            Omission::NotAsked => write!(f, "{resources}, as only the target was asked for"),
            Omission::Limit => write!(f, "{resources} past the limits of one capture"),
            Omission::Password => write!(f, "{resources} with a password in the URL"),
            Omission::Erased => write!(f, "{resources} whose address was erased from this log"),
            Omission::NotHttp => write!(f, "{resources} with no http or https target"),
            Omission::Scripts => {
                write!(
                    f,
                    "what the scripts of {} show: they were not run",
                    Count::of(self.count, "document")
                )
            }
            Omission::Segments => {
                write!(f, "the segments of {}", Count::of(self.count, "playlist"))
            }
            Omission::Login => f.write_str("the page itself: it redirects to a login form"),
            Omission::Unread => {
                write!(f, "what is loaded by {}", Count::of(self.count, "unreadable document"))
            }
        }
    }
}
