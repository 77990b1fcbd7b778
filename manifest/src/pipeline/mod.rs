//! From a file to what it contains. Sealing, verifying and auditing all read files through here.

mod allowance;
mod binder;
mod invented;
mod settings;

use std::io::{self, Read};

use allowance::Allowance;
pub(crate) use binder::Binder;
pub(crate) use invented::invented;
use refseal_bundle::archive::Span;
use refseal_common::MemoryLock;
use refseal_core::Rules;
use refseal_readers::{
    Address, Document, FilePart, Format, InputFile, PartContent, ReadError, ReadOptions, Revision,
    SMALL_BYTES, read_parts,
};
use refseal_seal::OpenFile;
pub use settings::Settings;

use crate::FileError;
use crate::bundle::{Listed, ListedKind, Listing, Opened, Unfollowed};
use crate::entry::{Content, Name, Reason, Treatment};
use crate::limits::{self, Exceeded};
use crate::{Digest, Error, Fixity, Location};

/// One file, or one member of a container, as it has just been read.
#[derive(Clone, Copy)]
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
    /// Whether the current revision may read its file otherwise. All items of a file agree on it.
    pub(crate) is_outdated: bool,
    /// Whether it is bytes only, and of a format that has no reader.
    pub(crate) lacks_reader: bool,
}

impl<'a> Item<'a> {
    fn new(name: Name<'a>, content: Content, found: PartContent<'a>, source: &'a [u8]) -> Self {
        let (treatment, document) = match found {
            PartContent::Bytes => (Treatment::Bytes, None),
            PartContent::Skipped { .. } => (Treatment::BytesOnly, None),
            PartContent::Unread(error) => (Treatment::Unread(Reason::of(error)), None),
            PartContent::Container(name) => (Treatment::Container(name), None),
            PartContent::Document(document) => {
                let reader = document.reading().reader;
                (Treatment::Read { reader, rules: document.rules() }, Some(document))
            }
        };
        let lacks_reader = matches!(found, PartContent::Skipped { has_reader: false });
        let (unfollowed, address, content_id, is_outdated) = Default::default();
        Self {
            name,
            content,
            treatment,
            document,
            source,
            unfollowed,
            address,
            content_id,
            is_outdated,
            lacks_reader,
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

/// Whether the signer asked that this member of the file, or else the file itself, not be read.
pub(crate) type BytesOnly<'a> = &'a dyn Fn(Option<&str>) -> bool;

/// One thread's way through the pipeline, with buffers that serve file after file.
pub(crate) struct Pipeline<'a> {
    location: &'a Location,
    rules: Option<Rules>,
    options: ReadOptions,
    allowance: Allowance,
    memory: MemoryLock,
    buffer: Vec<u8>,
    document: Document,
}

impl<'a> Pipeline<'a> {
    pub(crate) fn new(
        location: &'a Location,
        rules: Option<Rules>,
        revision: Revision,
        detail: bool,
        listing: &Listing,
        memory: &MemoryLock,
    ) -> Self {
        let options = ReadOptions { charset: None, detail, revision };
        let (allowance, memory) = (Allowance::new(listing, revision), memory.clone());
        let (buffer, document) = Default::default();
        Self { location, rules, options, allowance, memory, buffer, document }
    }

    /// Reads whatever is listed.
    pub(crate) fn read(
        &mut self,
        file: &Listed,
        open: OpenFile,
        bytes_only: BytesOnly,
        sink: Sink,
    ) -> Result<(), Error> {
        match &file.kind {
            ListedKind::File | ListedKind::Alias(_) => {
                self.file(&file.path, open, bytes_only, sink)
            }
            ListedKind::Link(text, why) => {
                let name = Name { path: &file.path, member: None };
                sink(&Item {
                    unfollowed: Some(*why),
                    ..Item::new(name, Content::Link(Digest::of(text)), PartContent::Bytes, &[])
                })
            }
            ListedKind::Special(_) => Ok(file.check_sealable()?),
        }
    }

    fn file(
        &mut self,
        path: &str,
        open: OpenFile,
        bytes_only: BytesOnly,
        sink: Sink,
    ) -> Result<(), Error> {
        let name = Name { path, member: None };
        let unreadable = FileError::at("read", path);
        let mut opened = open().map_err(&unreadable)?;
        let (size, mut format) = (opened.size(), Format::from_path_at(path, self.options.revision));
        let known_fixity = opened.known_fixity();
        let fixity_of = |bytes: &[u8]| known_fixity.unwrap_or_else(|| Fixity::of(bytes));
        let is_older = self.options.revision < Revision::CURRENT;
        let is_skipped = bytes_only(None);
        let mut has_new_format = is_older && !is_skipped && format != Format::from_path(path);
        // A small file that is not read is in memory anyway, so looking at its start costs nothing.
        let mut small = None;
        if size <= SMALL_BYTES && (format.is_none() || is_skipped) {
            small = Some(opened.read_all(&mut self.buffer).map_err(&unreadable)?);
        }
        if format.is_none() {
            let start = match small {
                Some(bytes) => bytes,
                None => &start_of(&opened, open).map_err(&unreadable)?,
            };
            format = Format::from_start(path, start, self.options.revision);
            has_new_format |= is_older
                && !is_skipped
                && Format::from_start(path, start, Revision::CURRENT).is_some();
        }
        let Some(format) = format.filter(|_| !is_skipped) else {
            let found = format.map_or(PartContent::Bytes, |format| PartContent::Skipped {
                has_reader: format.has_reader(),
            });
            let (fixity, source) = match small {
                Some(bytes) => (fixity_of(bytes), bytes),
                None => (opened.fixity().map_err(unreadable)?, &[][..]),
            };
            return sink(&Item {
                is_outdated: has_new_format,
                ..Item::new(name, Content::File(fixity), found, source)
            });
        };
        if small.is_some() {
            opened = open().map_err(&unreadable)?;
        }
        let address = Address {
            uri: &self.location.address(path),
            source: self.location.source(),
            rules: self.rules,
        };
        if !format.is_text() || size > limits::DOCUMENT_BYTES.most {
            let mut each = |part: FilePart| {
                let item = Item::new(
                    Name { path, member: part.member },
                    Content::File(part.fixity),
                    part.found,
                    part.bytes,
                );
                let item = Item {
                    address: part.address,
                    content_id: part.content_id,
                    is_outdated: is_older,
                    ..item
                };
                sink(&item).map_err(|error| ReadError::Stop(Box::new(error)))
            };
            return read_parts(
                format,
                &mut File { opened, allowance: self.allowance.share(size), memory: &self.memory },
                address,
                self.options,
                &|member| bytes_only(Some(member)),
                &mut each,
            )
            .map_err(refusal(path));
        }

        let lock = self.memory.for_size(size);
        let bytes = opened.read_all(&mut self.buffer).map_err(unreadable)?;
        let mut emit = |found: PartContent, is_outdated: bool| {
            let item = Item::new(name, Content::File(fixity_of(bytes)), found, bytes);
            sink(&Item { is_outdated: is_outdated || has_new_format, ..item })
        };
        let result = match self.document.read_another(format, bytes, self.options, address) {
            Ok(()) => {
                emit(PartContent::Document(&self.document), self.document.reading().is_outdated())
            }
            Err(ReadError::OtherFormat) => emit(PartContent::Bytes, is_older),
            Err(error) if error.code().is_some() => emit(PartContent::Unread(&error), is_older),
            Err(error) => Err(refusal(path)(error)),
        };
        if lock.is_some() {
            (self.buffer, self.document) = Default::default();
        }
        result
    }
}

/// The first bytes of a file that is open, and that is still to be read from its start.
fn start_of(opened: &Opened, open: OpenFile) -> io::Result<Vec<u8>> {
    let (count, mut start) = (Format::START_BYTES as u64, Vec::new());
    match opened.span() {
        Some(span) => span.bytes_in(0..count),
        None => open()?.take(count).read_to_end(&mut start).map(|_| start),
    }
}

/// A file as the readers take it.
struct File<'a> {
    opened: Opened<'a>,
    allowance: u64,
    memory: &'a MemoryLock,
}

impl Read for File<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.opened.read(buffer)
    }
}

impl InputFile for File<'_> {
    fn size(&self) -> u64 {
        self.opened.size()
    }

    fn span(&self) -> Option<Span<'_>> {
        self.opened.span()
    }

    fn allowance(&self) -> u64 {
        self.allowance
    }

    fn known_fixity(&self) -> Option<Fixity> {
        self.opened.known_fixity()
    }

    fn memory(&self) -> MemoryLock {
        self.memory.clone()
    }
}

/// Hands on a file that the readers have refused, as unread.
pub(crate) fn as_unread(
    path: &str,
    open: OpenFile,
    refusal: &Error,
    sink: Sink,
) -> Result<(), Error> {
    let fixity = open().and_then(Opened::fixity).map_err(FileError::at("read", path))?;
    let (name, why) = (Name { path, member: None }, ReadError::Unsupported(refusal.to_string()));
    sink(&Item::new(name, Content::File(fixity), PartContent::Unread(&why), &[]))
}

/// For `map_err`: why the file at `path` gets no entry.
fn refusal(path: &str) -> impl Fn(ReadError) -> Error {
    move |error| match error {
        ReadError::Limit(exceeded) => past(Name { path, member: None })(exceeded),
        ReadError::LimitInMember(member, exceeded) => {
            past(Name { path, member: Some(&member) })(exceeded)
        }
        ReadError::Stop(error) => *error.downcast().expect("only a sink stops the work"),
        ReadError::Io(error) => FileError::at("read", path)(error).into(),
        error => FileError::at("read", path)(error.into()).into(),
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
