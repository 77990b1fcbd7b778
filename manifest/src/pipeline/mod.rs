//! From a file to what it holds. Sealing, verifying and auditing all read files through here.

mod survey;

use std::io;

use refseal_core::Rules;
pub use survey::{Settings, Survey, survey};

use crate::bundle::{Listed, Opened, Unfollowed, What};
use crate::containers::{self, Kind};
use crate::disk::FileError;
use crate::document::{Address, Document};
use crate::entry::{Content, Name, Treatment};
use crate::limits::{self, Exceeded};
use crate::readers::{self, ReadError, ReadOptions};
use crate::turn::Turn;
use crate::{Digest, Error, Fixity, Location};

/// Whoever seals looks for private keys in files of up to this size.
pub(crate) const SMALL_BYTES: u64 = 64 << 10;

/// One file, or one member of a container, as it has just been read.
pub struct Item<'a> {
    /// Its path, and its path inside a container.
    pub name: Name<'a>,
    /// What is there.
    pub content: Content,
    /// How it was read.
    pub treatment: Treatment<'a>,
    /// Its references and bases, if it was read as a document.
    pub document: Option<&'a Document>,
    /// The bytes that `document` was read from, if it is text. Whatever is not read as a document
    /// or a container has its bytes here too, if they are at most 64 KiB.
    pub source: &'a [u8],
    /// Why it is not followed, if it is a symlink.
    pub unfollowed: Option<Unfollowed>,
    /// The absolute address that references name it by, if it is a member and has one.
    pub address: Option<&'a str>,
    /// The `cid:` URL, not percent-encoded, that also names it, if it is a part of a message.
    pub content_id: Option<&'a str>,
}

impl<'a> Item<'a> {
    /// An item that was not read as a document.
    pub(crate) fn bare(name: Name<'a>, content: Content, treatment: Treatment<'a>) -> Self {
        Self {
            name,
            content,
            treatment,
            document: None,
            source: &[],
            unfollowed: None,
            address: None,
            content_id: None,
        }
    }
}

/// Looks on while a bundle is read.
#[derive(Clone, Copy)]
pub struct Observer<'a> {
    /// Whether documents are read with lines, anchors and ambiguities, which is slower.
    pub detail: bool,
    /// Called for each item, from several threads and in no fixed order.
    pub each: &'a (dyn Fn(&Item) + Sync),
}

/// Takes the items of one file: a container's members in its own order, and the file itself last.
pub(crate) type Sink<'a> = &'a mut dyn FnMut(&Item) -> Result<(), Error>;

/// Opens the file that is being read, from its start, as often as it is called.
pub(crate) type Open<'a> = &'a dyn Fn() -> io::Result<Opened<'a>>;

/// One thread's way through the pipeline, with buffers that serve file after file.
pub(crate) struct Pipeline<'a> {
    location: &'a Location,
    rules: Option<Rules>,
    detail: bool,
    buffer: Vec<u8>,
    document: Document,
}

impl<'a> Pipeline<'a> {
    pub fn new(location: &'a Location, rules: Option<Rules>, detail: bool) -> Self {
        Self { location, rules, detail, buffer: Vec::new(), document: Document::default() }
    }

    /// Reads whatever is listed.
    pub fn read(
        &mut self,
        file: &Listed,
        open: Open,
        bytes_only: bool,
        sink: Sink,
    ) -> Result<(), Error> {
        match &file.what {
            What::File | What::Alias(_) => self.file(&file.path, open, bytes_only, sink),
            What::Link(text, why) => {
                let name = Name { path: &file.path, member: None };
                sink(&Item {
                    unfollowed: Some(*why),
                    ..Item::bare(name, Content::Link(Digest::of(text)), Treatment::Bytes)
                })
            }
            What::Special(_) => file.check_sealable(),
        }
    }

    fn file(&mut self, path: &str, open: Open, bytes_only: bool, sink: Sink) -> Result<(), Error> {
        let name = Name { path, member: None };
        let unreadable = FileError::at("read", path);
        let mut opened = open().map_err(&unreadable)?;
        let kind = Kind::of_path(path);
        let Some(kind) = kind.filter(|_| !bytes_only) else {
            let treatment = if kind.is_some() { Treatment::BytesOnly } else { Treatment::Bytes };
            let (fixity, source) = if opened.size() <= SMALL_BYTES {
                let bytes = opened.read_all(&mut self.buffer).map_err(unreadable)?;
                (Fixity::of(bytes), bytes)
            } else {
                (opened.fixity().map_err(unreadable)?, &[][..])
            };
            return sink(&Item { source, ..Item::bare(name, Content::File(fixity), treatment) });
        };
        let address = Address {
            uri: &self.location.address(path),
            source: self.location.source(),
            rules: self.rules,
        };
        let Kind::Text(format) = kind else {
            // A container's documents may be of any size, so their working space is not kept.
            return containers::read(path, kind, opened, address, self.detail, sink);
        };

        let size = opened.size();
        limits::DOCUMENT_BYTES.check(size).map_err(past(name))?;
        let turn = Turn::for_size(size);
        let bytes = opened.read_all(&mut self.buffer).map_err(unreadable)?;
        let options = ReadOptions { charset: None, detail: self.detail };
        let read = readers::read(format, bytes, options, &mut self.document.reading);
        let item = Item::bare(name, Content::File(Fixity::of(bytes)), Treatment::Bytes);
        let result = emit(Item { source: bytes, ..item }, read, &mut self.document, address, sink);
        if turn.is_some() {
            (self.buffer, self.document) = Default::default();
        }
        result
    }
}

/// Hands `sink` the `item` of a document whose reader has just filled `document` and said `read`.
pub(crate) fn emit(
    item: Item,
    read: Result<(), ReadError>,
    document: &mut Document,
    address: Address,
    sink: Sink,
) -> Result<(), Error> {
    match read.and_then(|()| document.place(address)) {
        Ok(()) => {
            let treatment =
                Treatment::Read { reader: document.reading().reader, rules: document.rules() };
            sink(&Item { document: Some(document), treatment, ..item })
        }
        Err(ReadError::Unreadable(reason)) => {
            sink(&Item { treatment: Treatment::Unread(reason.into()), ..item })
        }
        Err(ReadError::Limit(exceeded)) => Err(past(item.name)(exceeded)),
    }
}

/// For `map_err`: says which document is past a limit.
pub(crate) fn past(name: Name<'_>) -> impl Fn(Exceeded) -> Error {
    move |exceeded| Error::Document {
        path: name.path.to_owned(),
        member: name.member.map(str::to_owned),
        exceeded,
    }
}
