//! A container, its members and their readers. A member may be of any format, so the table of
//! formats is handed to each container's reader.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::Read;

use encoding_rs::Encoding;
use refseal_bundle::container_root;
use refseal_common::Fixity;
use refseal_core::{Base, BaseSource, Rules, encode_path};
use sha2::{Digest, Sha256};

use super::budget::Budget;
use super::header::Structured;
use super::package::Package;
use crate::archive::{Data, Span};
use crate::limits::Limit;
use crate::{ReadError, ReadOptions, Reading, Revision};

#[derive(Clone, Copy)]
pub(crate) struct FormatReader {
    /// A container's entry is signed with this name.
    pub name: &'static str,
    pub method: Method,
}

pub(crate) type ReadText = fn(&[u8], ReadOptions, &mut Reading) -> Result<(), ReadError>;

/// What a reader is given, and what it makes of that.
#[derive(Clone, Copy)]
pub(crate) enum Method {
    /// A document that people can read as it is.
    Text(ReadText),
    /// The same, if its content says so: the first function is a quick search for the words that
    /// would. A file that fails it, or whose reader finds [`ReadError::OtherFormat`], is only bytes.
    TextIf(fn(&[u8], Revision) -> bool, ReadText),
    /// A text that the second function reads if it is too large to keep in memory.
    LargeText(ReadText, fn(&mut dyn Read, ReadOptions, &mut Reading) -> Result<(), ReadError>),
    /// Any other document, up to this size.
    Binary(Limit, fn(&[u8], &ContainerMember, &Budget, &mut Reading) -> Result<(), ReadError>),
    /// Any other document that is read from its start, and may be of any size.
    Streamed(fn(&mut dyn Read, &ContainerMember, &mut Reading) -> Result<(), ReadError>),
    /// A document that is read in any order, and that may have members too.
    RandomAccess(fn(&mut Container, Span, &mut Reading) -> Result<(), ReadError>),
    /// A container that is read from its start.
    Stream(fn(&mut Container, &mut dyn Read) -> Result<(), ReadError>),
    /// A container that is a ZIP.
    Zip(fn(&mut Container, &Package) -> Result<(), ReadError>),
    /// A format that contains references, and that nothing here reads.
    NoReader,
}

impl FormatReader {
    pub(crate) fn is_text(self) -> bool {
        matches!(self.method, Method::Text(_) | Method::TextIf(..) | Method::LargeText(..))
    }

    pub(crate) fn is_missing(self) -> bool {
        matches!(self.method, Method::NoReader)
    }

    /// Whether a part of an office document with this reader is a whole document that was embedded.
    /// Other text there is the package's own data, or a picture.
    pub(crate) fn is_embeddable(self) -> bool {
        !self.is_text() || self.name == "html"
    }
}

/// One format. Both lists are separated by spaces, and `*` in a media type stands for any text.
pub(crate) struct FormatRow {
    /// The number of the revision that brought it.
    pub since: u64,
    pub reader: FormatReader,
    /// One that starts with `/` is a whole file name.
    pub extensions: &'static str,
    pub media_types: &'static str,
}

impl FormatRow {
    fn matches_path(&self, path: &str) -> bool {
        self.extensions.split_ascii_whitespace().any(|pattern| {
            let name = pattern.strip_prefix('/');
            let ending = name.unwrap_or(pattern).as_bytes();
            let (start, end) = path.as_bytes().split_at(path.len().saturating_sub(ending.len()));
            end.eq_ignore_ascii_case(ending)
                && matches!((name, start.last()), (None, Some(b'.')) | (Some(_), None | Some(b'/')))
        })
    }

    fn matches_media_type(&self, media_type: &str) -> bool {
        let essence = media_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
        self.media_types.split_ascii_whitespace().any(|pattern| match pattern.split_once('*') {
            Some((start, end)) => essence.starts_with(start) && essence.ends_with(end),
            None => essence == pattern,
        })
    }
}

/// The formats, as one revision knows them.
#[derive(Clone, Copy)]
pub(crate) struct FormatTable(pub &'static [FormatRow], pub Revision);

impl FormatTable {
    pub(crate) fn row_of_path(self, path: &str) -> Option<usize> {
        self.0.iter().position(|row| self.1.has(row.since) && row.matches_path(path))
    }

    pub(crate) fn row_of_media_type(self, media_type: &str) -> Option<usize> {
        self.0.iter().position(|row| self.1.has(row.since) && row.matches_media_type(media_type))
    }

    pub(crate) fn by_path(self, path: &str) -> Option<FormatReader> {
        self.row_of_path(path).map(|row| self.0[row].reader)
    }

    pub(crate) fn by_media_type(self, media_type: &str) -> Option<FormatReader> {
        self.row_of_media_type(media_type).map(|row| self.0[row].reader)
    }

    /// The reader that a `Content-Type` calls for. Where it says nothing, the extension of `name` does.
    pub(crate) fn by_header(
        self,
        content_type: &Structured,
        name: Option<&str>,
    ) -> Option<FormatReader> {
        match &*content_type.essence() {
            "" | "application/octet-stream" => self.by_path(name?),
            essence => self.by_media_type(essence),
        }
    }
}

/// A member, or the file of the bundle that contains them all.
#[derive(Clone, Copy)]
pub(crate) struct ContainerMember<'a> {
    /// Its name within its own container.
    pub name: &'a str,
    /// None if it is only bytes.
    pub reader: Option<FormatReader>,
    /// Its outermost base.
    pub base: &'a str,
    pub source: BaseSource,
    /// The rules that the container sets for all its documents.
    pub rules: Option<Rules>,
    /// The base that the container declares for it: an Office file's hyperlink base.
    pub declared: Option<&'a str>,
    /// The URLs that references name it by.
    pub address: Option<&'a str>,
    pub content_id: Option<&'a str>,
    pub charset: Option<&'static Encoding>,
    /// Its size, if that is known before it is read.
    pub size: Option<u64>,
    /// Why it is unread, if the container already tells.
    pub unread: Option<&'a ReadError>,
    /// The ZIP that it is a file of.
    pub package: Option<&'a Package<'a>>,
}

impl<'a> ContainerMember<'a> {
    pub(crate) fn new(
        name: &'a str,
        reader: Option<FormatReader>,
        base: &'a str,
        source: BaseSource,
    ) -> Self {
        let (rules, declared, address, content_id, charset, size, unread) = Default::default();
        Self {
            name,
            reader,
            base,
            source,
            rules,
            declared,
            address,
            content_id,
            charset,
            size,
            unread,
            package: None,
        }
    }
}

/// Takes the members that a container's reader finds.
pub(crate) trait MemberSink {
    /// Reads a member to its end. Damage in its own format leaves it unread. If `content` fails,
    /// the member is not listed, and the error is the caller's to judge.
    fn add(&mut self, member: &ContainerMember, content: &mut dyn Read) -> Result<(), ReadError>;

    /// Lists a member whose content cannot be got at, by the bytes that are stored for it.
    fn add_unread(
        &mut self,
        member: &ContainerMember,
        stored: Fixity,
        why: &ReadError,
    ) -> Result<(), ReadError>;
}

/// A container that is being read.
pub(crate) struct Container<'a> {
    pub own: ContainerMember<'a>,
    /// Whether it is itself a member.
    pub is_nested: bool,
    pub revision: Revision,
    pub formats: FormatTable,
    pub budget: &'a Budget,
    /// The base of the latest page, as it hands it on to a part that was split from it.
    pub latest_page: &'a RefCell<Option<Base>>,
    pub members: &'a mut dyn MemberSink,
}

impl Container<'_> {
    /// The address under which its files lie, if it counts as a folder.
    pub(crate) fn root(&self) -> String {
        let ContainerMember { name, base, address, .. } = self.own;
        match address {
            // An attachment has only a name, and shares its base with the others.
            None if self.is_nested => container_root(base) + &encode_path(name) + "!/",
            address => container_root(address.unwrap_or(base)),
        }
    }

    /// Adds one of the files of `package` as `member`.
    pub(crate) fn add_file(
        &mut self,
        member: ContainerMember,
        package: &Package,
        data: &Data,
    ) -> Result<(), ReadError> {
        let member = ContainerMember { size: Some(data.size), package: Some(package), ..member };
        self.members
            .add(&member, &mut data.open(package.span))
            .map_err(ReadError::in_member(member.name))
    }
}

/// Tells apart the members of a container that may repeat an address.
#[derive(Default)]
pub(crate) struct MemberNames(HashMap<[u8; 32], u32>);

impl MemberNames {
    /// `name` the first time, then `name (2)` and so on.
    pub(crate) fn unique(&mut self, name: &str) -> String {
        let mut name = name.to_owned();
        // An attachment may itself be called `name (2)`.
        loop {
            let count = self.0.entry(Sha256::digest(&name).into()).or_default();
            *count += 1;
            if *count == 1 {
                return name;
            }
            name = format!("{name} ({count})");
        }
    }
}
