//! What a verdict on a site says beyond one on a folder.

use std::fmt;

use refseal_manifest::Note;
use refseal_manifest::signing::{Gap, Report, Subject};
use refseal_manifest::verify::{Later, Problem, Summary};
use serde::Serialize;

/// Everything that the check of a site found.
pub type SiteReport = Report<SiteSummary>;

/// What a site's seal states, and what the site left unchecked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SiteSummary {
    /// What the seal states.
    pub seal: Summary,
    /// The number of files that the host does not serve, as the seal allows.
    pub unserved: u64,
}

impl Subject for SiteSummary {
    type Problem = SiteProblem;
    type Note = SiteNote;
}

/// A check of a site that failed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SiteProblem {
    /// The failure, as it would be for a folder.
    #[serde(flatten)]
    pub problem: Problem,
    /// What the server did to a file that is changed or missing, where that can be told.
    #[serde(flatten)]
    pub cause: Option<SiteCause>,
}

impl SiteProblem {
    pub(crate) fn changed(path: &str, cause: SiteCause) -> Self {
        Self { problem: Problem::changed(path.to_owned(), None), cause: Some(cause) }
    }

    pub(crate) fn missing(path: &str, cause: Option<SiteCause>) -> Self {
        Self { problem: Problem::Missing { path: path.to_owned(), cause: None }, cause }
    }

    /// The file at `path` is redirected from `signed` to `found`, on another origin.
    pub(crate) fn other_origin(path: &str, signed: String, found: String) -> Self {
        let path = Some(path.to_owned());
        Problem::BaseMismatch { path, signed, found, moved: 0, targets: Vec::new() }.into()
    }
}

impl From<Problem> for SiteProblem {
    fn from(problem: Problem) -> Self {
        Self { problem, cause: None }
    }
}

impl fmt::Display for SiteProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.cause {
            Some(cause) => write!(f, "{}: {cause}", self.problem),
            None => self.problem.fmt(f),
        }
    }
}

/// What a server did to a file that is changed or missing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize)]
#[serde(tag = "cause", content = "now", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SiteCause {
    /// It sends far more bytes than were signed. The rest were not fetched.
    #[error("it is much longer than the sealed file")]
    Longer,
    /// It answers with this status, and not with the file.
    #[error("the server refuses it with status {0}")]
    Withheld(u16),
    /// It redirects to this address, and sends other bytes from there.
    #[error("the server redirects it to {0}, which has other bytes")]
    Redirected(String),
    /// It sends other bytes at this address, which visitors use for the file.
    #[error("other bytes are served at {0}")]
    OtherAddress(String),
    /// It sends an error at this address, which visitors use for the file.
    #[error("the server answers with an error at {0}")]
    NotAt(String),
    /// It sends other bytes to clients that accept this content coding.
    #[error("other bytes are served in the content coding {0}")]
    Coding(String),
    /// It sends the file with a header that has this effect.
    #[error("{0}")]
    Header(String),
}

/// Something that a passing verdict on a site does not cover.
#[derive(Clone, Debug, thiserror::Error, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SiteNote {
    /// A copy was checked at another address than a signed one, as was asked.
    #[error(
        "the location was not checked: {found} was taken as a staging copy, and its targets are those at {base}"
    )]
    #[serde(rename = "unchecked-location")]
    Staging {
        /// The signed base.
        base: String,
        /// Where the copy is.
        found: String,
    },
    /// A site has no listing.
    #[error(
        "files that were added to the site cannot be seen over HTTP unless a sealed file leads to them; error pages, and what other visitors get, were not checked"
    )]
    UnseenAdditions,
    /// There is nothing at an address that stands for a sealed file, such as its folder's.
    #[error(
        "{path}: the server answers with status {status} at {address}, so visitors do not get it there"
    )]
    UnservedAddress {
        /// The file.
        path: String,
        /// The address.
        address: String,
        /// The server's status.
        status: u16,
    },
    /// A reference leads to no sealed file, and the site shows its page for unknown paths there.
    #[error("{path}: the server shows its page for unknown paths here, which is not sealed")]
    FallbackPage {
        /// Where the reference leads.
        path: String,
    },
    /// The site sends a header that may change what visitors get.
    #[error("the server sends the header `{header}`, whose effect was not checked")]
    UncheckedHeader {
        /// The header's name, with the part of its value that matters.
        header: String,
    },
    /// A file at a mirror loads something from the signed base.
    #[error("{address} is loaded from the base and not from this mirror, so it was not checked")]
    UncheckedLoad {
        /// What is loaded.
        address: String,
    },
    /// The seal has no trusted signer, and so does not get to say what is fetched.
    #[error("no file was fetched, because the seal's signers do not meet the policy")]
    UnfetchedSite,
    /// The site gave no answer for a file, in a verdict that fails on others.
    #[error("{path}: not checked: {reason}")]
    Unfetched {
        /// The file.
        path: String,
        /// Why it could not be fetched.
        reason: String,
    },
    /// What a verdict on a folder would note too.
    #[error("{0}")]
    #[serde(untagged)]
    Seal(Note),
}

impl Gap for SiteNote {
    /// No site can be listed, and a staging copy passes only if it was asked for.
    fn is_avoidable(&self) -> bool {
        match self {
            Self::Seal(note) => note.is_avoidable(),
            Self::UnseenAdditions | Self::Staging { .. } => false,
            _ => true,
        }
    }
}

/// What was found at some addresses.
#[derive(Default)]
pub(crate) struct SiteFindings {
    pub problems: Vec<SiteProblem>,
    pub notes: Vec<SiteNote>,
    pub later: Later,
    pub unserved: u64,
}
