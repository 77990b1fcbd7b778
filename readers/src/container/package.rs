//! The ZIP that an EPUB, a WACZ or an Office file is.

use super::budget::Budget;
use crate::ReadError;
use crate::archive::{Body, Data, Members, Span, read_container};
use crate::limits::DOCUMENT_BYTES;

/// What Office wraps an encrypted package in.
const COMPOUND_FILE_MAGIC: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";

pub(crate) struct Package<'a> {
    pub span: Span<'a>,
    members: Members,
    budget: &'a Budget,
}

impl<'a> Package<'a> {
    pub(crate) fn open(span: Span<'a>, budget: &'a Budget) -> Result<Self, ReadError> {
        if span.bytes_in(0..COMPOUND_FILE_MAGIC.len() as u64)? == COMPOUND_FILE_MAGIC {
            return Err(ReadError::Unsupported(
                "it is encrypted, or in Office's older binary format".into(),
            ));
        }
        let package = Self { span, members: read_container(span)?, budget };
        for member in package.members.all() {
            let reason = match member.body {
                Body::File(_) | Body::Folder => continue,
                Body::Link(_) => "it is a symlink",
                Body::Special(reason) => reason,
            };
            return Err(ReadError::in_member(&member.path)(ReadError::Unsupported(reason.into())));
        }
        budget.foresee(package.files().fold(0, |sum, (_, data)| data.size.saturating_add(sum)))?;
        Ok(package)
    }

    /// Its files, in its own order.
    pub(crate) fn files(&self) -> impl Iterator<Item = (&str, &Data)> {
        self.members.all().iter().filter_map(|member| match &member.body {
            Body::File(data) => Some((&*member.path, data)),
            _ => None,
        })
    }

    /// What `read` makes of the document at `path`, if there is such a file.
    pub(crate) fn read_file<T>(
        &self,
        path: &str,
        read: impl FnOnce(&[u8]) -> Result<T, ReadError>,
    ) -> Result<Option<T>, ReadError> {
        let read = |data: &Data| {
            let content = self.budget.spending(data.open(self.span));
            read(&self.budget.hold(content, Some(data.size), DOCUMENT_BYTES)?.bytes)
        };
        self.members.file(path).map(read).transpose().map_err(ReadError::in_member(path))
    }
}
