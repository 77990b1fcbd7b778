//! Takes one file apart, level by level, and reads each member by its own format.

use std::cell::RefCell;
use std::io::Read;

use refseal_common::Fixity;
use refseal_core::{Base, BaseSource, Rules};

use crate::archive::Span;
use crate::container::limits::{BUFFERED_BYTES, MEMBERS, NESTING};
use crate::container::{
    Budget, Buffered, Container, ContainerMember, Earning, FormatReader, FormatTable, Hashed,
    MemberSink, Method, Package,
};
use crate::formats::{ROWS, changes};
use crate::limits::{DOCUMENT_BYTES, Exceeded, XML_BYTES};
use crate::{
    Address, Declaration, Document, Format, MemoryLock, ReadError, ReadOptions, Reading, Scope,
    ScopeId,
};

/// A member takes about as long to list as this many bytes of a document take to read.
const BYTES_PER_MEMBER: usize = 1024;

/// How much of a file that is too large to keep in memory is searched for the words that name its format.
const START_BYTES: usize = 1 << 20;

/// A file, open at its start.
pub trait InputFile: Read {
    /// How many bytes it has.
    fn size(&self) -> u64;

    /// Its bytes for random access, if it has that. Otherwise a ZIP or a PDF is kept in memory.
    fn span(&self) -> Option<Span<'_>> {
        None
    }

    /// The most that it may expand to, where an archive around it sets a bound of its own.
    fn allowance(&self) -> u64 {
        u64::MAX
    }

    /// The lock of the job that reads it.
    fn memory(&self) -> MemoryLock {
        MemoryLock::default()
    }

    /// Its size and digest, if it is in memory and they have been taken already.
    fn known_fixity(&self) -> Option<Fixity> {
        None
    }
}

/// A member of a file, or the file itself, as it has just been read.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct FilePart<'a> {
    /// Its path inside the file, with `!/` between the levels. The file itself has none.
    pub member: Option<&'a str>,
    /// Of its content once decoded, or as it is stored if it cannot be decoded.
    pub fixity: Fixity,
    /// What reading it gave.
    pub found: PartContent<'a>,
    /// Its content, if it is a text document, or no document and at most [`SMALL_BYTES`](crate::SMALL_BYTES).
    pub bytes: &'a [u8],
    /// The absolute address that references name it by, if it has one.
    pub address: Option<&'a str>,
    /// The `cid:` URL, not percent-encoded, that also names it, if it is a part of a message.
    pub content_id: Option<&'a str>,
}

/// What reading a [`FilePart`] gave.
#[derive(Clone, Copy)]
pub enum PartContent<'a> {
    /// It is of no format that contains references.
    Bytes,
    /// It was not read, on request.
    Skipped {
        /// Whether its format has a reader.
        has_reader: bool,
    },
    /// It could not be read. The error has a [code](ReadError::code).
    Unread(&'a ReadError),
    /// Its references and bases. The attachments of a PDF came just before it.
    Document(&'a Document),
    /// It is a container with this name in a seal. Its members came just before it.
    Container(&'static str),
}

/// Reads `file` to its end, and calls `each` with its members in their own order, and then with the
/// file itself. From revision 2 on, a member whose path `skips` accepts is not read.
pub fn read_parts(
    format: Format,
    file: &mut dyn InputFile,
    address: Address,
    options: ReadOptions,
    skips: &dyn Fn(&str) -> bool,
    each: &mut dyn FnMut(FilePart) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let budget = &Budget::new(file.size(), file.allowance(), file.memory());
    let latest_page = &RefCell::new(None);
    let (member, depth, members, document) = Default::default();
    let mut walk = PartWalk {
        budget,
        latest_page,
        member,
        depth,
        members,
        rules: address.rules,
        options,
        skips,
        document,
        each,
    };
    let reader = format.reader();
    let own = ContainerMember {
        size: Some(file.size()),
        ..ContainerMember::new("", Some(reader), address.uri, address.source)
    };
    // A ZIP or a PDF is read where it lies, and hashed afterwards.
    let outcome = match (reader.method, file.span()) {
        (Method::Zip(read), Some(span)) => Some(walk.zip(&own, span, read).map(|()| None)),
        (Method::RandomAccess(read), Some(span)) => Some(
            walk.random_access(&own, Span::new(&Earning(span, budget)), address, read)
                .map(|()| None),
        ),
        _ => None,
    };
    let outcome = match (outcome, file.known_fixity()) {
        (Some(outcome), Some(fixity)) => {
            return walk.conclude(&own, outcome, || Ok((fixity, Vec::new())));
        }
        (outcome, _) => outcome,
    };
    let mut content = Hashed::new(file);
    let outcome = outcome.unwrap_or_else(|| match reader.method {
        Method::Zip(_) => walk.read(&own, &mut content),
        _ => walk.read(&own, &mut budget.earning(&mut content)),
    });
    // The file's own failure is no damage, however it is worded.
    walk.conclude(&own, outcome, || content.finish().map_err(ReadError::Io))
}

/// What came of reading a member. The bytes of text are kept for its part.
type PartOutcome<'a> = Result<Option<Buffered<'a>>, ReadError>;

struct PartWalk<'a> {
    budget: &'a Budget,
    latest_page: &'a RefCell<Option<Base>>,
    /// The names of the members that are open, joined by `!/`.
    member: String,
    depth: u32,
    members: u64,
    /// The rules that the signer chose for everything.
    rules: Option<Rules>,
    options: ReadOptions,
    skips: &'a dyn Fn(&str) -> bool,
    document: Document,
    each: &'a mut dyn FnMut(FilePart) -> Result<(), ReadError>,
}

impl MemberSink for PartWalk<'_> {
    fn add(&mut self, member: &ContainerMember, content: &mut dyn Read) -> Result<(), ReadError> {
        let mut content = Hashed::new(self.budget.spending(content));
        self.within(member, |walk| {
            let outcome = walk.read(member, &mut content);
            walk.conclude(member, outcome, || Ok(content.finish()?))
        })
    }

    fn add_unread(
        &mut self,
        member: &ContainerMember,
        stored: Fixity,
        why: &ReadError,
    ) -> Result<(), ReadError> {
        let member = &ContainerMember { unread: Some(why), ..*member };
        self.within(member, |walk| walk.conclude(member, Ok(None), || Ok((stored, Vec::new()))))
    }
}

impl<'a> PartWalk<'a> {
    fn within(
        &mut self,
        member: &ContainerMember,
        read: impl FnOnce(&mut Self) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        self.members += 1;
        MEMBERS.check(self.members)?;
        NESTING.check(self.depth + 1)?;
        let outer = self.member.len();
        self.member.extend([if self.depth > 0 { "!/" } else { "" }, member.name]);
        // Names and bases can be long, inherited, and so repeated at no cost to the file.
        let declared = member.declared.unwrap_or_default();
        self.budget
            .spend(BYTES_PER_MEMBER + self.member.len() + member.base.len() + declared.len())?;
        self.depth += 1;
        let result = read(self).map_err(|error| match error {
            ReadError::Limit(exceeded) => ReadError::LimitInMember(self.member.clone(), exceeded),
            error => error,
        });
        self.depth -= 1;
        self.member.truncate(outer);
        result
    }

    /// Whether the open member is not to be read.
    fn is_skipped(&self) -> bool {
        self.depth > 0
            && self.options.revision.has(changes::BYTES_ONLY_MEMBERS)
            && (self.skips)(&self.member)
    }

    /// Runs the reader of `member`, which fills `self.document` or adds members.
    fn read(&mut self, member: &ContainerMember, content: &mut dyn Read) -> PartOutcome<'a> {
        let Some(reader) = member.reader.filter(|_| member.unread.is_none() && !self.is_skipped())
        else {
            return Ok(None);
        };
        let (budget, rules) = (self.budget, self.rules.or(member.rules));
        let address = Address { uri: member.base, source: member.source, rules };
        let options = ReadOptions { charset: member.charset, ..self.options };
        let mut buffer = |limit| budget.buffer(&mut *content, member.size, limit);
        match reader.method {
            Method::LargeText(read, read_large) => {
                XML_BYTES.check(member.size.unwrap_or(0))?;
                let (start, is_whole) = buffer_start(budget, content, member.size)?;
                if is_whole {
                    self.document.read_text(read, &start.bytes, options, address)?;
                    return Ok(Some(start));
                }
                let _lock = budget.memory.for_size(XML_BYTES.most);
                let mut all = start.bytes.chain(content).take(XML_BYTES.most + 1);
                let read = |reading: &mut _| read_large(&mut all, options, reading);
                let outcome = self.document.fill(options, address, read);
                XML_BYTES.check(XML_BYTES.most + 1 - all.limit())?;
                outcome?;
            }
            Method::Text(read) => {
                let text = buffer(DOCUMENT_BYTES)?;
                self.document.read_text(read, &text.bytes, options, address)?;
                return Ok(Some(text));
            }
            Method::TextIf(may_be, read) => {
                let (text, is_whole) = buffer_start(budget, content, member.size)?;
                let searched = text.bytes.get(..START_BYTES).filter(|_| !is_whole);
                if !may_be(searched.unwrap_or(&text.bytes), options.revision) {
                    return Err(ReadError::OtherFormat);
                } else if !is_whole {
                    // Most files with such names are plain data, which must not stop a seal.
                    return Err(ReadError::Unsupported(Exceeded(DOCUMENT_BYTES).to_string()));
                }
                self.document.read_text(read, &text.bytes, options, address)?;
                return Ok(Some(text));
            }
            Method::Binary(limit, read) => {
                self.document.reading.set_revision(options.revision);
                read(&buffer(limit)?.bytes, member, budget, &mut self.document.reading)?;
                self.document.place(address)?;
            }
            Method::Streamed(read) => {
                self.document.fill(options, address, |reading| read(content, member, reading))?;
            }
            Method::RandomAccess(read) => {
                self.random_access(
                    member,
                    Span::new(&buffer(BUFFERED_BYTES)?.bytes),
                    address,
                    read,
                )?;
            }
            Method::Stream(read) => read(&mut self.container(member), content)?,
            Method::Zip(read) => {
                self.zip(member, Span::new(&buffer(BUFFERED_BYTES)?.bytes), read)?
            }
            Method::NoReader => {
                return Err(ReadError::Unsupported("there is no reader for its format".into()));
            }
        }
        Ok(None)
    }

    fn random_access(
        &mut self,
        member: &ContainerMember,
        span: Span,
        address: Address,
        read: fn(&mut Container, Span, &mut Reading) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        // Its members pass through `self.document` meanwhile.
        let mut reading = Reading::default();
        reading.set_revision(self.options.revision);
        read(&mut self.container(member), span, &mut reading)?;
        self.document.reading = reading;
        self.document.place(address)
    }

    fn zip(
        &mut self,
        member: &ContainerMember,
        span: Span,
        read: fn(&mut Container, &Package) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        let own = Earning(span, self.budget);
        let package =
            Package::open(if self.depth > 0 { span } else { Span::new(&own) }, self.budget)?;
        read(&mut self.container(member), &package)
    }

    fn container<'b>(&'b mut self, own: &ContainerMember<'b>) -> Container<'b> {
        let (budget, latest_page, is_nested) = (self.budget, self.latest_page, self.depth > 0);
        let revision = self.options.revision;
        let formats = FormatTable(ROWS, revision);
        Container { own: *own, is_nested, revision, formats, budget, latest_page, members: self }
    }

    /// Hands on the part of `member` itself. `finish` gives its fixity, and its bytes if it is small.
    fn conclude(
        &mut self,
        member: &ContainerMember,
        outcome: PartOutcome,
        finish: impl FnOnce() -> Result<(Fixity, Vec<u8>), ReadError>,
    ) -> Result<(), ReadError> {
        let (text, failure) = match outcome {
            Ok(text) => (text, None),
            Err(error @ ReadError::OtherFormat) => (None, Some(error)),
            Err(error) if error.code().is_some() => (None, Some(error)),
            Err(error) => return Err(error),
        };
        let (fixity, small) = finish()?;
        let (found, bytes) = match (member.unread.or(failure.as_ref()), member.reader) {
            (Some(ReadError::OtherFormat), _) => (PartContent::Bytes, &*small),
            (Some(why), _) => (PartContent::Unread(why), &*small),
            (None, None) => (PartContent::Bytes, &*small),
            (None, Some(reader)) if self.is_skipped() => {
                (PartContent::Skipped { has_reader: !reader.is_missing() }, &*small)
            }
            (None, Some(FormatReader { name, method: Method::Stream(_) | Method::Zip(_) })) => {
                (PartContent::Container(name), &*small)
            }
            (None, Some(FormatReader { name, .. })) => {
                // Many small documents must not each take the most that one may. Each target repeats its base.
                self.budget.spend_steps(self.document.reading.host_steps)?;
                self.budget.spend(
                    self.document.references().map(|found| found.base.base.uri().len()).sum(),
                )?;
                if matches!(name, "html" | "xhtml") {
                    self.latest_page.replace(Some(handed_on(&self.document)));
                }
                (
                    PartContent::Document(&self.document),
                    text.as_ref().map_or(&[][..], |text| &text.bytes),
                )
            }
        };
        let ContainerMember { address, content_id, .. } = *member;
        let member = (self.depth > 0).then_some(&*self.member);
        (self.each)(FilePart { member, fixity, found, bytes, address, content_id })
    }
}

/// Buffers all of a text if it is within the limit, and else at least its first [`START_BYTES`]. It
/// says which.
fn buffer_start<'a>(
    budget: &'a Budget,
    content: &mut dyn Read,
    size: Option<u64>,
) -> Result<(Buffered<'a>, bool), ReadError> {
    if size.is_some_and(|size| size > DOCUMENT_BYTES.most) {
        return Ok((budget.buffer(content.take(START_BYTES as u64), None, BUFFERED_BYTES)?, false));
    }
    let text = budget.buffer(content.take(DOCUMENT_BYTES.most + 1), size, BUFFERED_BYTES)?;
    let is_whole = DOCUMENT_BYTES.check(text.bytes.len()).is_ok();
    Ok((text, is_whole))
}

/// A page's `<base>`, or else its own.
fn handed_on(page: &Document) -> Base {
    let is_base = |scope: &Scope| {
        scope.parent == ScopeId::DOCUMENT && matches!(scope.declaration, Declaration::Html(_))
    };
    let scope = page.reading().scopes.iter().position(is_base).unwrap_or_default();
    page.base_of(ScopeId(scope as u32)).base.clone().with_source(BaseSource::Encapsulating)
}
