//! The ZIP that an EPUB, a WACZ or an office document is.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::io::Read;

use super::budget::Budget;
use crate::ReadError;
use crate::archive::{Body, Data, Members, Span, read_container};
use crate::limits::DOCUMENT_BYTES;

/// What Office wraps an encrypted package in.
const COMPOUND_FILE_MAGIC: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";

pub(crate) struct Package<'a> {
    pub span: Span<'a>,
    members: Members,
    /// The position of each file, by its path in lower case.
    by_name: OnceCell<HashMap<String, usize>>,
    budget: &'a Budget,
}

impl<'a> Package<'a> {
    pub(crate) fn open(span: Span<'a>, budget: &'a Budget) -> Result<Self, ReadError> {
        if span.bytes_in(0..COMPOUND_FILE_MAGIC.len() as u64)? == COMPOUND_FILE_MAGIC {
            return Err(ReadError::Unsupported(
                "it is encrypted, or in Office's older binary format".into(),
            ));
        }
        let package =
            Self { span, members: read_container(span)?, by_name: OnceCell::new(), budget };
        for member in package.members.all() {
            if member.path.contains('\\') {
                let flaw = "has a backslash, which only some programs take for a slash";
                let path = &member.path;
                return Err(ReadError::Ambiguous(format!(
                    "the path of its member `{path}` {flaw}"
                )));
            }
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

    /// The path of the first file that has this name in any letter case.
    pub(crate) fn find(&self, name: &str) -> Option<&str> {
        let by_name = self.by_name.get_or_init(|| {
            let all = self.members.all().iter().enumerate().rev();
            let files = all.filter(|(_, member)| matches!(member.body, Body::File(_)));
            files.map(|(index, file)| (file.path.to_ascii_lowercase(), index)).collect()
        });
        by_name.get(&name.to_ascii_lowercase()).map(|&index| &*self.members.all()[index].path)
    }

    /// What `read` makes of the document at `path`, if there is such a file.
    pub(crate) fn read_file<T>(
        &self,
        path: &str,
        read: impl FnOnce(&[u8]) -> Result<T, ReadError>,
    ) -> Result<Option<T>, ReadError> {
        let size = self.members.file(path).map(|data| data.size);
        self.stream_file(path, |content| {
            read(&self.budget.buffer(content, size, DOCUMENT_BYTES)?.bytes)
        })
    }

    /// As [`read_file`](Self::read_file), for one of any size.
    pub(crate) fn stream_file<T>(
        &self,
        path: &str,
        read: impl FnOnce(&mut dyn Read) -> Result<T, ReadError>,
    ) -> Result<Option<T>, ReadError> {
        let read = |data: &Data| read(&mut self.budget.spending(data.open(self.span)));
        self.members.file(path).map(read).transpose().map_err(ReadError::in_member(path))
    }
}
