//! `--remember`: the file that keeps the newest seal of each base from one run to the next.

use std::io::{self, Read};
use std::path::Path;

use encoding_rs::UTF_8;
use refseal_common::disk::{Lock, open_regular};
use refseal_core::BaseSource;
use refseal_manifest::FileError;
use refseal_manifest::seal::NewestSeals;
use refseal_manifest::verify::Summary;

use crate::outcome::Failure;

/// Reads the file. One that is not there yet remembers nothing. An empty one is refused: a full disk
/// or a failed copy leaves that, and the monitor would start afresh unseen.
pub fn read(path: &Path) -> Result<NewestSeals, Failure> {
    let mut bytes = Vec::new();
    match open_regular(path).and_then(|file| file.bytes().read_to_end(&mut bytes)) {
        // A link that dangles may lead to a disk that is not mounted.
        Err(cause) if cause.kind() == io::ErrorKind::NotFound && !path.is_symlink() => {
            return Ok(NewestSeals::default());
        }
        read => drop(read.map_err(FileError::at("read", path))?),
    }
    let text = UTF_8.decode(&bytes).0;
    serde_json::from_str(&text).map_err(|cause| {
        Failure::refused(format_args!("{} is not a file of --remember: {cause}", path.display()))
            .hint("restore it from a copy, or name a new file to start afresh")
    })
}

/// Adds a seal that has passed. Of several runs at once, none undoes another's work.
pub fn add(path: &Path, passed: &Summary) -> Result<(), Failure> {
    if passed.statement.source == BaseSource::Default {
        return Err(Failure::refused(
            "--remember keeps a seal for each base, and this seal has none",
        )
        .hint("seal with --base URL, or demand this one seal with --id"));
    }
    let lock = Lock::acquire(path)?;
    let before = read(path)?;
    let mut after = before.clone();
    after.remember(passed.id, &passed.statement, passed.found_at_mirror.as_deref());
    if after != before {
        let text = serde_json::to_string_pretty(&after)?;
        lock.replace(|out| writeln!(out, "{text}"))?;
    }
    Ok(())
}
