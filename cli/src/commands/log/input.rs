//! A file to read that the user names, which may be a pipe.

use std::io::{self, Read};
use std::path::Path;

use refseal_manifest::FileError;

/// Opens `path`, or standard input for `-`, and gives what messages call it.
pub fn open(path: &Path) -> Result<(&Path, Box<dyn Read>), FileError> {
    if path == "-" {
        return Ok((Path::new("standard input"), Box::new(io::stdin())));
    }
    let file = if path.is_dir() {
        Err(io::Error::other("it is a folder"))
    } else {
        refseal_system::open_input(path)
    };
    Ok((path, Box::new(file.map_err(FileError::at("read", path))?)))
}
