//! The rule sets and base sources, with the names under which they are signed.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The algorithm that resolves a reference.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "kebab-case")]
pub enum Rules {
    /// The partial form of RFC 1630 (1994).
    Rfc1630,
    /// RFC 1808 §4 (1995).
    Rfc1808,
    /// RFC 2396 §5.2 (1998).
    Rfc2396,
    /// RFC 3986 §5.2 (2005), with non-ASCII characters as in RFC 3987.
    Rfc3986,
    /// RFC 3986, ignoring a scheme that repeats the base's.
    Rfc3986Nonstrict,
    /// The WHATWG URL Standard: what browsers do.
    #[default]
    Whatwg,
}

/// Why a base applies (RFC 3986 §5.1). An earlier variant wins over a later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BaseSource {
    /// The document declares it (§5.1.1).
    Embedded,
    /// The message or document around this one gives it (§5.1.2).
    Encapsulating,
    /// It is the address that the document is retrieved from (§5.1.3).
    Retrieval,
    /// The application supplies it because there is no other (§5.1.4).
    Default,
}

/// Text that names no rule set, or no base source.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown {kind} {given:?}: expected one of {known}")]
pub struct UnknownName {
    kind: &'static str,
    given: String,
    known: String,
}

macro_rules! names {
    ($type:ty, $kind:literal: $($variant:ident $name:literal),*) => {
        impl $type {
            /// Every one, in order.
            pub const ALL: [Self; [$($name),*].len()] = [$(Self::$variant),*];

            /// The name in seals, records and reports, and on the command line.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }

        impl FromStr for $type {
            type Err = UnknownName;

            fn from_str(text: &str) -> Result<Self, UnknownName> {
                let found = Self::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(text));
                found.ok_or_else(|| UnknownName {
                    kind: $kind,
                    given: text.to_owned(),
                    known: Self::ALL.map(Self::name).join(", "),
                })
            }
        }
    };
}

names!(Rules, "rule set": Rfc1630 "rfc1630", Rfc1808 "rfc1808", Rfc2396 "rfc2396", Rfc3986 "rfc3986",
    Rfc3986Nonstrict "rfc3986-nonstrict", Whatwg "whatwg");
names!(BaseSource, "base source": Embedded "embedded", Encapsulating "encapsulating",
    Retrieval "retrieval", Default "default");
