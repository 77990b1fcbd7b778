//! Taking what a verified log stores out of it, as ordinary files or as a web archive.

mod export;
mod extract;
mod names;
mod wacz;
mod warc;

use std::io::Write;
use std::path::Path;

pub use extract::{Extracted, Index};
pub use warc::Exported;

use super::{LogError, VerifiedLog};
use crate::{FileError, Fixity};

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
        self.summary().reader.copy_stored(content, out)
    }
}
