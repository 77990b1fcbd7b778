//! Taking what a verified log stores out of it, as ordinary files or as a web archive.

mod extract;
mod names;
mod wacz;
mod warc;

use std::io::{self, Write};

pub use extract::{Extracted, Index};
use refseal_readers::archive::Span;
pub use warc::Exported;

use super::{CONTENT, LogError, VerifiedLog};
use crate::verify::Problem;
use crate::{FileError, Fixity, Hashing};

impl VerifiedLog {
    /// Copies a stored file to `out`, and fails if it is no longer what was verified.
    fn copy(&self, content: Fixity, out: &mut dyn Write) -> Result<(), LogError> {
        let (reader, name) = (&self.summary().reader, format!("{CONTENT}/{}", content.sha256));
        let (path, mut copy) = (reader.folder.join(&name), Hashing::new(out));
        let copied =
            reader.files.open(&name).and_then(|it| io::copy(&mut Span::new(&*it), &mut copy));
        copied.map_err(FileError::at("copy", &path))?;
        let changed = || Problem::truncated("its content has changed since it was verified");
        (copy.fixity() == content).then_some(()).ok_or_else(|| LogError::failed(path, changed()))
    }
}
