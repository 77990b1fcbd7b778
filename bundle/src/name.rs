//! The names of things in a bundle.

use std::fmt;

/// The name of the seal that travels inside a folder or an archive.
pub const SEAL_NAME: &str = "manifest.seal";

/// The name of a file, or of a member of one: `path`, or `path!/member`.
#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    /// The file's path in the bundle.
    pub path: &'a str,
    /// The path inside that file.
    pub member: Option<&'a str>,
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.path)?;
        self.member.map_or(Ok(()), |member| write!(f, "!/{member}"))
    }
}
