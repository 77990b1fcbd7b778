//! Where refseal keeps its own key, and how new keys are written.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use refseal_manifest::FileError;
use refseal_manifest::signing::{PrivateKey, PublicKey, Signer};
use refseal_system::{self as system, PartialFile};

use crate::outcome::Failure;
use crate::terminal::Safe;

/// The folder of the default key and the default `allowed_signers`. It may not exist.
pub fn home() -> Result<PathBuf, Failure> {
    let named = std::env::var_os("REFSEAL_HOME").filter(|home| !home.is_empty());
    named.map(PathBuf::from).or_else(|| Some(system::config_folder()?.join("refseal"))).ok_or_else(
        || {
            Failure::refused("this user has no configuration folder")
                .hint("set REFSEAL_HOME to a folder for refseal's key")
        },
    )
}

/// The path of the key that signs when no other is named.
pub fn default_key() -> Result<PathBuf, Failure> {
    Ok(home()?.join("id_ed25519"))
}

/// The `.pub` file that goes with a private key.
pub fn public_path(private: &Path) -> PathBuf {
    private.with_added_extension("pub")
}

/// Writes a new key to `path` and its `.pub`, making folders as needed. If either exists the error
/// is [`io::ErrorKind::AlreadyExists`], and nothing is written.
pub fn create(path: &Path) -> Result<PublicKey, FileError> {
    let folder = system::folder_of(path);
    let made = system::create_private_folder(folder);
    made.map_err(io::Error::other).map_err(FileError::at("make the folder", folder))?;

    // Whoever loses a race for the default key waits here until the winner has written both files.
    let _lock = system::lock_folder(folder).map_err(FileError::at("write", path))?;
    let public = public_path(path);
    if let Some(taken) = [path, &public].into_iter().find(|path| path.symlink_metadata().is_ok()) {
        let cause = io::Error::new(io::ErrorKind::AlreadyExists, "it already exists");
        return Err(FileError::at("write", taken)(cause));
    }
    let key = PrivateKey::generate().map_err(FileError::at("write", path))?;
    // Reports show this comment as the label of the `.pub` file.
    let comment = Safe(path.file_name().unwrap_or_default().display()).to_string();
    write_new(PartialFile::private(folder), path, &key.to_openssh(&comment))?;
    let line = format!("{} {comment}\n", key.public_key().to_openssh());
    write_new(PartialFile::public(folder), &public, &line)
        .inspect_err(|_| drop(fs::remove_file(path)))?;
    Ok(key.public_key())
}

/// The file appears whole or not at all, and never in place of another.
fn write_new(file: io::Result<PartialFile>, path: &Path, text: &str) -> Result<(), FileError> {
    let write = || {
        let file = file?;
        file.file().write_all(text.as_bytes())?;
        file.rename_if_free(path)?;
        system::sync_folder(system::folder_of(path))
    };
    write().map_err(FileError::at("write", path))
}
