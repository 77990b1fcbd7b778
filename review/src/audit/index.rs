//! What the first reading learns: every file, every member's address, and their anchors.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use percent_encoding::percent_decode_str;
use refseal_core::{Rules, without_fragment, without_query};
use refseal_manifest::document::Document;
use refseal_manifest::entry::{Content, Treatment};
use refseal_manifest::readers::loading::is_passive_in_frame;
use refseal_manifest::readers::{Destination, Format};
use refseal_manifest::{Fixity, Item};

use super::Finding;
use super::catalogs::Catalog;
use super::fragment::KnownAnchors;

/// The files of the bundle, in the order of their paths.
pub(super) struct FileIndex(pub Vec<IndexedFile>);

#[derive(Default)]
pub(super) struct IndexedFile {
    pub state: FileState,
    /// Whether it has references, or may have some that were not read.
    pub has_references: bool,
    /// Whether it was read as HTML, just as a browser reads it when it is visited.
    pub is_page: bool,
    /// Roughly the memory that its findings would take if every reference and base had one.
    pub weight: usize,
    pub anchors: KnownAnchors,
    /// Itself or its members, until the audit takes them.
    pub catalogs: Vec<Catalog>,
    members: Option<Box<MemberIndex>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum FileState {
    /// It is listed, and its turn to be read may not have come.
    Expected,
    /// It was read, and had this size and digest.
    Read(Fixity),
    /// It is a symlink that is not followed.
    Link,
    /// It is not in the seal, or could not be read to its end.
    #[default]
    Unknown,
}

impl FileState {
    pub(super) fn of(item: &Item) -> Self {
        if let Content::File(fixity) = item.content { Self::Read(fixity) } else { Self::Link }
    }
}

#[derive(Default)]
struct MemberIndex {
    /// By each address that names one.
    anchors: HashMap<String, KnownAnchors>,
    /// By the same addresses, the destinations for which nothing in a member was missed.
    read_as: HashMap<String, Vec<Destination>>,
    /// The names of those that are EPUBs or report packages themselves.
    books: HashSet<String>,
}

impl FileIndex {
    /// What is known before any file is read, from whether each is a symlink.
    pub(super) fn as_listed(links: impl Iterator<Item = bool>) -> Self {
        let state = |is_link| if is_link { FileState::Link } else { FileState::Expected };
        Self(
            links
                .map(|is_link| IndexedFile { state: state(is_link), ..IndexedFile::default() })
                .collect(),
        )
    }

    /// Whether each file turned out as [`as_listed`](Self::as_listed) has it.
    pub(super) fn is_as_listed(&self, links: impl Iterator<Item = bool>) -> bool {
        let mut files = self.0.iter().zip(links);
        files.all(|(file, link)| {
            matches!((file.state, link), (FileState::Read(_), false) | (FileState::Link, true))
        })
    }
}

impl IndexedFile {
    /// Takes in the file itself, or one of its members.
    pub(super) fn add(&mut self, item: &Item, anchors: KnownAnchors) {
        self.weight += 2 * size_of::<Finding>() + item.document.map_or(0, weight);
        self.catalogs.extend(Catalog::of(item));
        let Some(member) = item.name.member else {
            self.state = FileState::of(item);
            self.has_references = item.treatment != Treatment::Bytes;
            self.is_page = item.treatment
                == Treatment::Read { reader: "html", rules: Rules::Whatwg }
                && Format::from_path(item.name.path) == Some(Format::Html);
            self.anchors = anchors;
            return;
        };
        let members = self.members.get_or_insert_default();
        if matches!(item.treatment, Treatment::Container("epub" | "report-package")) {
            members.books.insert(member.to_owned());
        }
        let read_as = covered_destinations(item, member);
        for name in item.address.map(key).into_iter().chain(item.content_id.map(Cow::from)) {
            let covered = members.read_as.entry(name.to_string()).or_insert(read_as.clone());
            covered.retain(|destination| read_as.contains(destination));
            // Of two captures of one address, nothing says which a reader gets.
            let known = members.anchors.entry(name.into_owned());
            known.and_modify(|known| *known = KnownAnchors::default()).or_insert(anchors.clone());
        }
    }

    pub(super) fn has_members(&self) -> bool {
        self.members.is_some()
    }

    /// The anchors of the member at `address`, if there is one.
    pub(super) fn member(&self, address: &str) -> Option<&KnownAnchors> {
        self.members.as_ref()?.anchors.get(&*key(address))
    }

    /// Whether the member at `address`, if there is one, was read as a browser reads a `destination`.
    pub(super) fn is_member_read_as(
        &self,
        address: &str,
        destination: Destination,
    ) -> Option<bool> {
        Some(self.members.as_ref()?.read_as.get(&*key(address))?.contains(&destination))
    }

    /// The path of `member` within the innermost EPUB that is a member too, if it lies in one.
    pub(super) fn path_in_book<'m>(&self, member: &'m str) -> Option<&'m str> {
        let books = &self.members.as_ref()?.books;
        let mut splits = member.rmatch_indices("!/").map(|(at, _)| at);
        splits.find(|&at| books.contains(&member[..at])).map(|at| &member[at + 2..])
    }
}

/// What `member` can be loaded as without loading anything that its reader did not find.
fn covered_destinations(item: &Item, member: &str) -> Vec<Destination> {
    use Destination::{Document, Manifest, Module, Script, Style, Worker};
    let is_whole =
        matches!(item.content, Content::File(fixity) if fixity.size == item.source.len() as u64);
    let name = item.address.map_or(member, without_query);
    let lacks = |words: &[&str]| {
        is_whole
            && words.iter().all(|word| memchr::memmem::find(item.source, word.as_bytes()).is_none())
    };
    let is_covered = |destination: &Destination| {
        let reader = match item.treatment {
            Treatment::Read { reader, .. } => reader,
            // It has a finding of its own.
            Treatment::Unread(_) | Treatment::BytesOnly => return true,
            // A script with no reference is only bytes.
            _ if Format::from_path(name) == Some(Format::Script) => "script",
            _ => "",
        };
        match (destination, reader) {
            (Script | Module | Worker, "script") | (Style, "css") | (Manifest, "web-manifest") => {
                true
            }
            (Document, "html" | "xhtml" | "svg" | "pdf") => true,
            (Document, "") if is_passive_in_frame(name) => true,
            (Document, _) => lacks(&["<"]),
            (Style, _) => lacks(&["(", "@"]),
            (Manifest, _) => lacks(&["{"]),
            _ => lacks(&["port", "Worker", "\0"]),
        }
    };
    [Document, Script, Module, Worker, Style, Manifest].into_iter().filter(is_covered).collect()
}

fn weight(document: &Document) -> usize {
    let references =
        document.references().map(|found| found.text.len() + found.base.base.uri().len());
    let bases = document.bases().iter().map(|scope| scope.base.uri().len());
    references.chain(bases).map(|bytes| size_of::<Finding>() + 4 * bytes).sum()
}

fn key(address: &str) -> Cow<'_, str> {
    percent_decode_str(without_fragment(address)).decode_utf8_lossy()
}
