//! What an audit wants to know of a document besides its references. None of it is signed.

use std::fmt;

/// A place where the programs that read a document would choose different bases.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ambiguity {
    /// Why they differ.
    pub cause: AmbiguityCause,
    /// The line of the declaration, from 1.
    pub line: Option<u32>,
    /// The base declaration that some follow and others do not, as written.
    pub declaration: String,
}

/// Why programs choose different bases. It displays as a clause about the declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AmbiguityCause {
    /// The page has another first `<base>`, or none, when scripts are off.
    ScriptsOff,
    /// The page's own Content Security Policy may forbid its `<base>`.
    ContentSecurityPolicy,
    /// A `<base>` in Markdown or in a feed's content, which is ignored.
    BaseInFragment,
    /// An `xml:base` in SVG or XHTML, which is ignored.
    XmlBaseIgnored,
    /// A relative resource comes before the `<base>`, and keeps the earlier base.
    ResourceBeforeBase,
}

impl fmt::Display for AmbiguityCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ScriptsOff => "whether this <base> holds depends on whether scripts are on",
            Self::ContentSecurityPolicy => "the page's base-uri policy may forbid this <base>",
            Self::BaseInFragment => "most renderers strip this <base>, and some keep it",
            Self::XmlBaseIgnored => "browsers ignore this xml:base, and XML tools follow it",
            Self::ResourceBeforeBase => {
                "browsers load an earlier resource without this <base>, and other tools apply it"
            }
        })
    }
}
