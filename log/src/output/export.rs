//! Writing a log as a web archive, in the format that the file's name asks for.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use refseal_common::disk;

use super::wacz;
use super::warc::{Exported, WarcWriter};
use crate::{FileError, LogError, VerifiedLog};

impl VerifiedLog {
    /// Writes the new file `output`: a gzipped WARC, or a WACZ if its name ends in `.wacz`.
    pub fn export(&self, output: &Path) -> Result<Exported, LogError> {
        let name = output.to_string_lossy().to_ascii_lowercase();
        let refuse =
            |reason| Err(LogError::Refused(format!("cannot write {}: {reason}", output.display())));
        if !name.ends_with(".wacz") && !name.ends_with(".warc.gz") {
            return refuse("its name must end in .warc.gz or .wacz");
        } else if output.symlink_metadata().is_ok() {
            return refuse("it exists already");
        }
        self.reader().refuse_inside(output)?;
        let (unwritable, folder) = (FileError::at("write", output), disk::folder_of(output));
        let partial = refseal_system::PartialFile::new(folder, ".partial-").map_err(&unwritable)?;
        let warc = |out: &mut dyn Write| WarcWriter::write(self, out, output);
        let mut file = BufWriter::new(partial.file());
        let exported = match name.ends_with(".wacz") {
            true => wacz::write(&mut file, output, warc)?,
            false => warc(&mut file)?.0,
        };
        file.into_inner().map_err(io::Error::from).map_err(&unwritable)?;
        partial.rename_if_free(output).map_err(&unwritable)?;
        Ok(exported)
    }
}
