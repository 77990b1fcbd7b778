//! How much of the base a target depends on.

use crate::components::{Components, without_query};
use crate::rfc::{rfc1808, rfc2396, rfc3986};
use crate::whatwg::input;
use crate::{Base, Rules};

/// How much of the base a target depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    /// None of it.
    Absolute,
    /// Only the scheme.
    Network,
    /// The scheme and the authority.
    Root,
    /// The reference is merged with the base's folder.
    Path {
        /// The most levels that it ever climbs above that folder, surplus `..` included.
        up: usize,
    },
    /// The whole path: the reference is empty, or only a query or a fragment.
    Document,
}

impl Base {
    /// How much of this base the target of `reference` depends on, as the rules parse the reference.
    ///
    /// Unlike the target, this shows a `..` that climbs past the root.
    pub fn reach(&self, reference: &str) -> Reach {
        if reference.starts_with('#') {
            return Reach::Document;
        }
        match self.rules() {
            Rules::Whatwg => whatwg(self.scheme(), &input::clean(reference)),
            Rules::Rfc3986 => generic(&Components::split(reference)),
            Rules::Rfc3986Nonstrict => {
                generic(&rfc3986::parse(&self.components(), reference, false))
            }
            Rules::Rfc1808 => {
                let r = rfc1808::parse(reference).parts;
                generic(&Components { authority: rfc1808::filled(r.authority), ..r })
            }
            Rules::Rfc1630 | Rules::Rfc2396 => {
                let r = Components::split(reference);
                match generic(&r) {
                    // These merge a lone query with the folder.
                    Reach::Document if !rfc2396::is_current_document(&r) => Reach::Path { up: 0 },
                    reach => reach,
                }
            }
        }
    }
}

fn generic(r: &Components) -> Reach {
    if r.scheme.is_some() {
        Reach::Absolute
    } else if r.authority.is_some() {
        Reach::Network
    } else if r.path.starts_with('/') {
        Reach::Root
    } else if r.path.is_empty() {
        Reach::Document
    } else {
        climb(r.path.split('/'))
    }
}

fn whatwg(base_scheme: &str, reference: &str) -> Reach {
    let special = input::is_special(base_scheme);
    let is_slash = |c| c == '/' || (special && c == '\\');
    let (rest, with_authority) = match input::scheme(reference) {
        None => (reference, Reach::Network),
        Some((scheme, rest)) if special && scheme.eq_ignore_ascii_case(base_scheme) => {
            (rest, Reach::Absolute)
        }
        Some(_) => return Reach::Absolute,
    };
    let path = without_query(rest);
    match path.strip_prefix(is_slash) {
        Some(rest) if rest.starts_with(is_slash) => with_authority,
        Some(_) => Reach::Root,
        None if path.is_empty() => Reach::Document,
        None if base_scheme == "file" && input::starts_with_drive(path) => Reach::Root,
        None => climb(path.split(is_slash).map(input::dots)),
    }
}

fn climb<'a>(segments: impl Iterator<Item = &'a str>) -> Reach {
    let (mut up, mut down) = (0, 0_usize);
    for segment in segments {
        match segment {
            "." => {}
            ".." if down == 0 => up += 1,
            ".." => down -= 1,
            _ => down += 1,
        }
    }
    Reach::Path { up }
}
