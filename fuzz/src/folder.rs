//! Several files in one input. Each is a [`SEPARATOR`], a name, a newline and the content.

use std::io::{self, Cursor, Write};

use refseal_manifest::bundle::{BundleError, Exclusions, Files, Node, NodeKind, Opened};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::seals::{SEPARATOR, separated};

/// The name and the content of each file. Of two with one name, only the first can be opened.
#[derive(Clone, Default)]
pub struct Folder(pub Vec<(String, Vec<u8>)>);

impl Folder {
    /// The files in `input`.
    pub fn parse(input: &[u8]) -> Self {
        let file = |part: &[u8]| {
            let end = part.iter().position(|byte| *byte == b'\n')?;
            Some((str::from_utf8(&part[..end]).ok()?.to_owned(), part[end + 1..].to_vec()))
        };
        Self(separated(input).into_iter().filter_map(file).collect())
    }

    /// The input that stands for these files.
    pub fn to_input(&self) -> Vec<u8> {
        let parts = self.0.iter().map(|(name, bytes)| [&SEPARATOR, name.as_bytes(), b"\n", bytes]);
        parts.flatten().flatten().copied().collect()
    }

    /// The content of the file `name`.
    pub fn get(&self, name: &str) -> Option<&[u8]> {
        self.0.iter().find(|(found, _)| found == name).map(|(_, bytes)| &bytes[..])
    }

    fn zip(&self) -> Option<Vec<u8>> {
        let options = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored);
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in &self.0 {
            zip.start_file(name.as_str(), options).ok()?;
            zip.write_all(bytes).ok()?;
        }
        Some(zip.finish().ok()?.into_inner())
    }
}

impl Files for Folder {
    /// Leaves out the names that no folder on a disk could have.
    fn nodes(&self, _: &Exclusions) -> Result<Vec<Node>, BundleError> {
        let is_possible = |path: &str| {
            path.split('/').all(|segment| !matches!(segment, "" | "." | ".."))
                && path.match_indices('/').all(|(slash, _)| self.get(&path[..slash]).is_none())
        };
        let mut paths = Vec::from_iter(self.0.iter().map(|(path, _)| path.clone()));
        paths.retain(|path| is_possible(path));
        paths.sort();
        paths.dedup();
        Ok(paths.into_iter().map(|path| Node { path, kind: NodeKind::File }).collect())
    }

    fn open(&self, name: &str) -> io::Result<Opened<'_>> {
        Ok(Opened::whole(self.get(name).ok_or(io::ErrorKind::NotFound)?.to_vec()))
    }
}

/// A ZIP of the files in `input` if it starts with one, or else `input` itself. A changed byte in a
/// real ZIP would only break a checksum, and never reach the parser of a member.
pub fn zip_if_folder(input: &[u8]) -> Vec<u8> {
    if input.starts_with(&SEPARATOR) {
        return Folder::parse(input).zip().unwrap_or_default();
    }
    input.to_vec()
}
