//! Takes one file apart, level by level, and hands the sink an item for each member.

use std::io::Read;

use refseal_core::{Base, BaseSource, Rules};

use super::budget::{Budget, Earning, Held};
use super::limits::{HELD_BYTES, MEMBERS, NESTING};
use super::member::Member;
use super::package::Package;
use super::tap::Tap;
use super::{Kind, epub, http, mime, office, pdf, wacz, warc};
use crate::bundle::Opened;
use crate::bundle::archive::{Fault, Span};
use crate::disk::FileError;
use crate::document::{Address, Document};
use crate::entry::{Content, Name, Treatment};
use crate::limits::DOCUMENT_BYTES;
use crate::pipeline::{self, Item, Sink};
use crate::readers::{self, Declaration, Format, ReadOptions, Scope, ScopeId};
use crate::{Error, Fixity};

/// An entry takes about as long to make as this many bytes of a document take to read.
const MEMBER_COST: usize = 1024;

/// Reads the file at `path`, which is of any `kind` but text.
pub(crate) fn read(
    path: &str,
    kind: Kind,
    mut opened: Opened,
    address: Address,
    detail: bool,
    sink: Sink,
) -> Result<(), Error> {
    let size = opened.size();
    let budget = Budget::new(size, opened.allowance());
    let mut walk = Walk {
        budget: &budget,
        page: None,
        path,
        member: String::new(),
        depth: 0,
        members: 0,
        rules: address.rules,
        detail,
        document: Document::default(),
        sink,
    };
    let file =
        Member { size: Some(size), ..Member::new(path, Some(kind), address.uri, address.source) };
    let span = opened.span().filter(|_| kind.is_package());
    let outcome = span.map(|span| walk.package(kind, &file, span).map(|()| None));
    let mut tap = Tap::new(&mut opened);
    let outcome = outcome.unwrap_or_else(|| match kind.is_package() {
        true => walk.contents(&file, &mut tap),
        false => walk.contents(&file, &mut budget.earning(&mut tap)),
    });
    // The file's own failure is no damage, however it is worded.
    let fixity = || tap.finish().map_err(Fault::Io);
    walk.conclude(&file, outcome, fixity).map_err(|fault| match walk.located(fault) {
        Fault::Stop(error) => *error.downcast().expect("only an `Error` stops the work"),
        Fault::Ambiguous(reason) => Error::Ambiguous { path: path.to_owned(), reason },
        fault => FileError::at("read", path)(fault.into()).into(),
    })
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Stop(Box::new(error))
    }
}

/// What came of reading a member. The bytes of text are kept for its item.
type Outcome<'a> = Result<Option<Held<'a>>, Fault>;

pub(super) struct Walk<'a> {
    pub budget: &'a Budget,
    /// The base of the latest page, as it hands it on to a part that was split from it.
    pub page: Option<Base>,
    path: &'a str,
    /// The names of the members that are open, joined by `!/`.
    member: String,
    depth: u32,
    members: u64,
    /// The rules that the signer chose for everything.
    rules: Option<Rules>,
    detail: bool,
    document: Document,
    sink: Sink<'a>,
}

impl<'a> Walk<'a> {
    /// Whether the container being read is itself a member.
    pub fn is_nested(&self) -> bool {
        self.depth > 0
    }

    /// Reads a member to its end. Damage in its own format leaves it unread; a failure of
    /// `content` gives it no item, and is the caller's to judge.
    pub fn member(&mut self, member: &Member, content: impl Read) -> Result<(), Fault> {
        let mut tap = Tap::new(self.budget.spending(content));
        self.within(member, |walk| {
            let outcome = walk.contents(member, &mut tap);
            walk.conclude(member, outcome, || Ok(tap.finish()?))
        })
    }

    /// Lists a member whose content cannot be got at, by the bytes that are stored for it.
    pub fn unread(&mut self, member: &Member, stored: Fixity, reason: &str) -> Result<(), Fault> {
        self.within(member, |walk| {
            walk.conclude(member, Err(Fault::damaged(reason)), || Ok(stored))
        })
    }

    fn within(
        &mut self,
        member: &Member,
        read: impl FnOnce(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.members += 1;
        MEMBERS.check(self.members)?;
        NESTING.check(self.depth + 1)?;
        let outer = self.member.len();
        self.member.extend([if self.is_nested() { "!/" } else { "" }, member.name]);
        // Names and bases can be long, inherited, and so repeated at no cost to the file.
        let declared = member.declared.unwrap_or_default();
        self.budget.spend(MEMBER_COST + self.member.len() + member.base.len() + declared.len())?;
        self.depth += 1;
        let result = read(self).map_err(|fault| self.located(fault));
        self.depth -= 1;
        self.member.truncate(outer);
        result
    }

    /// Runs the reader of `member`, which fills `self.document` or calls back for each member.
    fn contents(&mut self, member: &Member, content: &mut dyn Read) -> Outcome<'a> {
        let (budget, reading) = (self.budget, &mut self.document.reading);
        if let Some(reason) = member.unread {
            return Err(Fault::damaged(reason));
        }
        let Some(kind) = member.kind else { return Ok(None) };
        let mut hold = |limit| budget.hold(&mut *content, member.size, limit);
        match kind {
            Kind::Text(format) => {
                let text = hold(DOCUMENT_BYTES)?;
                let options = ReadOptions { charset: member.charset, detail: self.detail };
                readers::read(format, &text.bytes, options, reading)?;
                return Ok(Some(text));
            }
            Kind::Http => http::read_header(&hold(DOCUMENT_BYTES)?.bytes, reading)?,
            Kind::Relationships | Kind::WordText => {
                office::read_part(member, &hold(DOCUMENT_BYTES)?.bytes, reading)?;
            }
            Kind::Pdf => pdf::read(&hold(HELD_BYTES)?.bytes, budget, reading)?,
            Kind::Mime => mime::read(self, member, &hold(HELD_BYTES)?.bytes)?,
            Kind::Warc => warc::read(self, content)?,
            Kind::Office | Kind::Epub | Kind::Wacz => {
                let held = hold(HELD_BYTES)?;
                self.package(kind, member, Span::new(&held.bytes))?;
            }
        }
        Ok(None)
    }

    fn package(&mut self, kind: Kind, member: &Member, span: Span) -> Result<(), Fault> {
        let own = Earning(span, self.budget);
        let span = if self.is_nested() { span } else { Span::new(&own) };
        let package = Package::open(span, self.budget)?;
        match kind {
            Kind::Epub => epub::read(self, member, &package),
            Kind::Wacz => wacz::read(self, member, &package),
            _ => office::read(self, member, &package),
        }
    }

    /// Hands the sink the item of `member` itself.
    fn conclude(
        &mut self,
        member: &Member,
        outcome: Outcome,
        fixity: impl FnOnce() -> Result<Fixity, Fault>,
    ) -> Result<(), Fault> {
        let outcome = match outcome {
            Ok(text) => Ok(text),
            Err(Fault::Damaged(reason)) => Err(reason),
            // Whoever seals a capture or a message cannot mend what others put in it.
            Err(Fault::Ambiguous(reason)) if self.is_nested() => Err(reason),
            Err(fault) => return Err(fault),
        };
        let name = Name { path: self.path, member: self.is_nested().then_some(&self.member) };
        let item = Item {
            address: member.address,
            content_id: member.content_id,
            ..Item::bare(name, Content::File(fixity()?), Treatment::Bytes)
        };
        let treatment = match (outcome, member.kind.map(Kind::container_name)) {
            (Err(reason), _) => Treatment::Unread(reason.into()),
            (Ok(_), None) => Treatment::Bytes,
            (Ok(_), Some(Some(container))) => Treatment::Container(container),
            (Ok(text), Some(None)) => {
                let item = Item { source: text.as_ref().map_or(&[], |text| &text.bytes), ..item };
                let rules = self.rules.or(member.rules);
                let address = Address { uri: member.base, source: member.source, rules };
                let mut sink = |item: &Item| {
                    if let Some(document) = item.document {
                        self.budget.spend_on_bindings(document).map_err(pipeline::past(name))?;
                        if let Some(Kind::Text(Format::Html | Format::Xhtml)) = member.kind {
                            self.page = Some(handed_on(document));
                        }
                    }
                    (self.sink)(item)
                };
                return Ok(pipeline::emit(item, Ok(()), &mut self.document, address, &mut sink)?);
            }
        };
        Ok((self.sink)(&Item { treatment, ..item })?)
    }

    /// Says which member is past a limit, while it is still known.
    fn located(&self, fault: Fault) -> Fault {
        let name = Name { path: self.path, member: self.is_nested().then_some(&self.member) };
        if let Fault::Limit(exceeded) = fault {
            pipeline::past(name)(exceeded).into()
        } else {
            fault
        }
    }
}

/// A page's `<base>`, or else its own.
fn handed_on(page: &Document) -> Base {
    let is_base = |scope: &Scope| {
        scope.parent == ScopeId::DOCUMENT && matches!(scope.declaration, Declaration::Html(_))
    };
    let scope = page.reading().scopes.iter().position(is_base).unwrap_or_default();
    page.base_of(ScopeId(scope as u32)).base.clone().with_source(BaseSource::Encapsulating)
}
