//! The renderers whose links are bound.

use pulldown_cmark::Options;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// With no extension.
    CommonMark,
    /// CommonMark with footnotes.
    Plain,
    /// GitHub Flavored Markdown, with footnotes.
    GitHub,
    /// GitHub's, but with all of its raw HTML.
    Jupyter,
    /// Python-Markdown, with the extensions that Material for MkDocs recommends.
    MkDocs,
    Mdx,
}

impl Dialect {
    /// The tables and footnotes of MkDocs and MDX are flattened before they are parsed.
    pub(super) fn options(self) -> Options {
        match self {
            Self::CommonMark | Self::MkDocs | Self::Mdx => Options::empty(),
            Self::Plain => Options::ENABLE_FOOTNOTES,
            Self::GitHub | Self::Jupyter => Options::ENABLE_FOOTNOTES | Options::ENABLE_TABLES,
        }
    }

    pub(super) fn links_bare_addresses(self) -> bool {
        !matches!(self, Self::CommonMark | Self::Plain)
    }
}
