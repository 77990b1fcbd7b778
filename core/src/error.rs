//! Why a base is refused, and why a reference has no target.

use serde::{Deserialize, Serialize};
use thiserror::Error;

/// Why a reference has no target. These reasons are signed, so they are few and carry no detail.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Error, Serialize, Deserialize,
)]
#[serde(rename_all = "kebab-case")]
pub enum Unresolvable {
    /// The rules do not accept the text as a reference.
    #[error("it is not a valid reference under these rules")]
    Invalid,
    /// The reference is relative, and the base, like `mailto:a@example.org`, has no hierarchy.
    #[error("it is relative, and its base has no path to resolve it against")]
    OpaqueBase,
    /// The target has no authority and a path that starts with `//`, which RFC 3986 §3.3 forbids.
    #[error("the path of its target would start with // and be mistaken for a host")]
    AmbiguousTarget,
    /// The reference has bytes that its document's encoding does not define.
    #[error("it has bytes that cannot be decoded")]
    Undecodable,
    /// The base declared for the reference does not resolve.
    #[error("the base declared for it does not resolve")]
    UnresolvableBase,
}

/// Why a text is not a URI reference under the RFCs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum SyntaxError {
    /// A character stands where the grammar does not allow it.
    #[error("{character:?} is not allowed in the {component}")]
    Character {
        /// The first such character.
        character: char,
        /// The component that contains it.
        component: &'static str,
    },
    /// A percent sign starts no escape.
    #[error("a % is not followed by two hex digits")]
    Escape,
    /// What precedes the first colon cannot be a scheme.
    #[error("the text before the first colon is not a scheme")]
    Scheme,
    /// A host in brackets is malformed.
    #[error("the host in brackets is not an IP address")]
    IpLiteral,
}

/// Why a text cannot serve as a base.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum BaseError {
    /// It is itself relative.
    #[error("it has no scheme, such as https:")]
    NoScheme,
    /// It breaks the RFC's grammar.
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
    /// The WHATWG parser fails on it, which it does only in the authority.
    #[error("its host or port is missing or not valid")]
    Authority,
}
