//! The ZIP that an EPUB, a WACZ or an Office file is.

use super::budget::Budget;
use super::member::Member;
use super::walk::Walk;
use crate::bundle::archive::{Body, Data, Fault, Members, Span, read_container};
use crate::limits::DOCUMENT_BYTES;
use crate::readers::XmlText;

/// What Office wraps an encrypted package in.
const COMPOUND_FILE_MAGIC: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";

pub(super) struct Package<'a> {
    span: Span<'a>,
    members: Members,
    budget: &'a Budget,
}

impl<'a> Package<'a> {
    pub fn open(span: Span<'a>, budget: &'a Budget) -> Result<Self, Fault> {
        if span.bytes_in(0..COMPOUND_FILE_MAGIC.len() as u64)? == COMPOUND_FILE_MAGIC {
            return Err(Fault::damaged("it is encrypted, or in Office's older binary format"));
        }
        let package = Self { span, members: read_container(span)?, budget };
        for member in package.members.all() {
            let reason = match member.body {
                Body::File(_) | Body::Folder => continue,
                Body::Link(_) => "it is a symlink",
                Body::Special(reason) => reason,
            };
            return Err(Fault::in_member(&member.path)(Fault::damaged(reason)));
        }
        budget.foresee(package.files().fold(0, |sum, (_, data)| data.size.saturating_add(sum)))?;
        Ok(package)
    }

    /// Its files, in its own order.
    pub fn files(&self) -> impl Iterator<Item = (&str, &Data)> {
        self.members.all().iter().filter_map(|member| match &member.body {
            Body::File(data) => Some((&*member.path, data)),
            _ => None,
        })
    }

    /// Hands `walk` one of [`files`](Self::files).
    pub fn walk(&self, walk: &mut Walk, member: Member, data: &Data) -> Result<(), Fault> {
        walk.member(&Member { size: Some(data.size), ..member }, data.open(self.span))
            .map_err(Fault::in_member(member.name))
    }

    /// What `read` makes of the XML at `path`, if there is such a file.
    pub fn xml<T>(
        &self,
        path: &str,
        read: impl FnOnce(&roxmltree::Document) -> Result<T, Fault>,
    ) -> Result<Option<T>, Fault> {
        let parse = |data: &Data| {
            let content = self.budget.spending(data.open(self.span));
            let held = self.budget.hold(content, Some(data.size), DOCUMENT_BYTES)?;
            read(&XmlText::new(&held.bytes, None)?.parse()?)
        };
        self.members.file(path).map(parse).transpose().map_err(Fault::in_member(path))
    }
}
