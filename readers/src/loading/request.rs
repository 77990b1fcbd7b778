//! A request, its answer, and what follows from that.

use std::sync::Arc;

use encoding_rs::Encoding;
use refseal_core::{Base, BaseSource, Rules, without_fragment};

use crate::formats::script::ImportMap;
use crate::reading::UnknownCause;
use crate::{Destination, Document};

/// A request of a browser, with all that decides how the answer is read. Equal requests load the same.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PageRequest {
    pub(super) url: String,
    pub(super) destination: Destination,
    /// For a page, whether it is shown in a frame.
    pub(super) is_framed: bool,
    /// For a script or a style, its encoding unless it declares one. `None` means UTF-8.
    pub(super) encoding: Option<&'static Encoding>,
    /// For a script, the import map of its page.
    pub(super) import_map: Option<Arc<ImportMap>>,
    /// For a script, the folder of the page or worker that runs it.
    pub(super) page_folder: Option<String>,
}

impl PageRequest {
    /// The request for a page that a visitor opens.
    pub fn page(url: &str) -> Self {
        Self::new(url, Destination::Document)
    }

    /// A request that inherits nothing from a page, such as one that a header makes.
    pub fn new(url: &str, destination: Destination) -> Self {
        Self {
            url: without_fragment(url).to_owned(),
            destination,
            is_framed: false,
            encoding: None,
            import_map: None,
            page_folder: None,
        }
    }

    /// What is requested, without a fragment.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// What it is loaded as.
    pub fn destination(&self) -> Destination {
        self.destination
    }

    /// Whether the answer can make a browser load something else.
    pub fn may_load_more(&self) -> bool {
        self.destination.may_load_more()
    }

    /// Whether the visitor is sent there, as by a refresh, so that it is no part of the page.
    pub fn leaves_page(&self) -> bool {
        self.destination == Destination::Document && !self.is_framed
    }

    /// Whether it is for a script of a page that has an import map.
    pub fn has_import_map(&self) -> bool {
        self.import_map.is_some()
    }

    /// The same request from any page. Its answer loads the same, but for a load that
    /// [depends on the page](Load::depends_on_page).
    #[must_use]
    pub fn from_any_page(&self) -> Self {
        Self { page_folder: None, ..self.clone() }
    }

    /// For a script, the same request from a page at `address`. Any other request stays as it is.
    #[must_use]
    pub fn on_page_at(&self, address: &str) -> Self {
        if !matches!(self.destination, Destination::Script | Destination::Module) {
            return self.clone();
        }
        let page = Base::located(address, BaseSource::Retrieval, Rules::Whatwg);
        Self { page_folder: page.ok().and_then(|page| page.resolve(".").ok()), ..self.clone() }
    }

    pub(super) fn page_base(&self) -> Option<Base> {
        Base::located(self.page_folder.as_deref()?, BaseSource::Retrieval, Rules::Whatwg).ok()
    }
}

/// What a server answered.
#[derive(Clone, Copy, Debug)]
pub struct Served<'a> {
    /// The address that answered, after any redirects.
    pub address: &'a str,
    /// The values of `Content-Type`, joined by commas.
    pub media_type: Option<&'a str>,
    /// The body, with no content coding.
    pub body: &'a [u8],
}

/// One thing that a document loads.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Load {
    /// What the browser asks for, after any import map.
    pub request: PageRequest,
    /// The reference as written.
    pub reference: String,
    /// The base that it is resolved against.
    pub base: Base,
    /// Its line, or that of the `data:` URL that contains it.
    pub line: Option<u32>,
    /// Its position in the document's [`references`](Document::references), if it is one of them
    /// and has the same target there.
    pub position: Option<usize>,
    /// Whether it is an import, to which import maps apply.
    pub is_import: bool,
    /// Whether it is a refresh, which a seal binds as a link.
    pub is_refresh: bool,
    /// Whether `integrity` makes every browser refuse other content.
    pub is_pinned: bool,
    /// Whether its base is the page or worker that runs the script, as with `new Worker("a.js")`.
    pub depends_on_page: bool,
}

impl Load {
    /// This load of a script, when the same script is run by the page that made `request`. So a
    /// script that many pages share is read once.
    pub fn on_page_of(&self, request: &PageRequest) -> Option<Self> {
        let mut load = self.clone();
        let Some(folder) = &request.page_folder else { return Some(load) };
        if load.request.page_folder.is_some() {
            load.request.page_folder = Some(folder.clone());
        }
        if load.depends_on_page {
            load.base = request.page_base()?;
            load.request.url =
                without_fragment(&load.base.resolve(&load.reference).ok()?).to_owned();
        }
        Some(load)
    }
}

/// Something of which it is not known what it loads.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnknownLoad {
    /// Why.
    pub cause: UnknownCause,
    /// Its line, unless it is the whole document.
    pub line: Option<u32>,
}

/// What one answer makes a browser load.
#[derive(Default)]
#[non_exhaustive]
pub struct Loaded {
    /// Each load, repeats included. Those of its `data:` documents are among them.
    pub loads: Vec<Load>,
    /// What could not be followed.
    pub unknown: Vec<UnknownLoad>,
    /// Whether it runs a script, which may compute further addresses.
    pub runs_scripts: bool,
    /// The answer as it was read, if it was read here.
    pub document: Option<Document>,
    /// Roughly the memory that the loads take, and the bytes that were read to find them.
    pub(super) cost: usize,
}
