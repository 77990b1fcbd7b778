//! What an audit wants to know of a document besides its references. None of it is signed.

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
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AmbiguityCause {
    /// The page has another first `<base>`, or none, when scripts are off.
    #[error("whether this <base> applies depends on whether scripts are on")]
    ScriptsOff,
    /// The page's own Content Security Policy may forbid its `<base>`.
    #[error("the page's base-uri policy may forbid this <base>")]
    ContentSecurityPolicy,
    /// A `<base>` in Markdown or in a feed's content, which is ignored.
    #[error("most renderers strip this <base>, and some keep it")]
    BaseInFragment,
    /// An `xml:base` in SVG or XHTML, which is ignored.
    #[error("browsers ignore this xml:base, and XML tools follow it")]
    XmlBaseIgnored,
    /// A relative resource comes before the `<base>`, and keeps the earlier base.
    #[error("browsers load an earlier resource without this <base>, and other tools apply it")]
    ResourceBeforeBase,
    /// A JSON-LD context at another address, whose terms are not known.
    #[error(
        "this context is not fetched, and it may make references of values that are read as text"
    )]
    RemoteContext,
}
