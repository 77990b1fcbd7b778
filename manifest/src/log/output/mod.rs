//! Taking what a verified log stores out of it, as ordinary files or as a web archive.

mod extract;
mod names;
mod wacz;
mod warc;

use std::io::{self, Write};
use std::path::Path;

pub use extract::{Extracted, Index};
use refseal_readers::archive::Span;
pub use warc::Exported;

use super::{CONTENT, LogError, VerifiedLog};
use crate::verify::Problem;
use crate::{FileError, Fixity, Hashing};

impl VerifiedLog {
    /// A copy would make an excerpt fail, and in a log it would outlast a withholding.
    fn refuse_inside(&self, output: &Path) -> Result<(), LogError> {
        let folder = &self.summary().reader.folder;
        let absolute = std::path::absolute(output).map_err(FileError::at("write", output))?;
        let real = absolute.ancestors().find_map(|it| it.canonicalize().ok());
        if real.zip(folder.canonicalize().ok()).is_some_and(|(real, own)| real.starts_with(own)) {
            let (output, folder) = (output.display(), folder.display());
            return Err(LogError::Refused(format!(
                "cannot write {output}: it must be outside {folder}, which it is a copy of"
            )));
        }
        Ok(())
    }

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
