//! The payload of a BagIt bag (RFC 8493) as a bundle. Repositories change the tag files around it.

use std::io;
use std::sync::Arc;

use crate::{BundleError, Exclusions, Files, Node, NodeKind, Opened};

/// The tag file that makes a folder a bag.
pub const BAG_DECLARATION: &str = "bagit.txt";

/// The folder of a bag that contains its payload.
pub const PAYLOAD_FOLDER: &str = "data/";

/// A bag's files, with paths that start in its payload.
pub(crate) struct Payload(pub Arc<dyn Files>);

impl Payload {
    /// The nodes of the payload, and the paths of the tag files.
    pub(crate) fn split(&self) -> Result<(Vec<Node>, Vec<String>), BundleError> {
        let (mut payload, mut tag_files) = (Vec::new(), Vec::new());
        for Node { path, kind } in self.0.nodes(&Exclusions::only(&[])?)? {
            if let Some(inside) = path.strip_prefix(PAYLOAD_FOLDER) {
                payload.push(Node { path: inside.to_owned(), kind });
            } else if matches!(kind, NodeKind::Folder) {
                continue;
            } else if may_be_in_payload(&path) {
                return Err(BundleError::BesidePayload(path));
            } else {
                tag_files.push(path);
            }
        }
        tag_files.sort_unstable();
        Ok((payload, tag_files))
    }
}

/// Some systems ignore letter case. Windows also ignores final dots and spaces, and splits at `\` and `:`.
fn may_be_in_payload(path: &str) -> bool {
    let top = path.split(['/', '\\', ':']).next().unwrap_or_default();
    top.trim_end_matches(['.', ' ']).eq_ignore_ascii_case("data")
}

impl Files for Payload {
    fn nodes(&self, _: &Exclusions) -> Result<Vec<Node>, BundleError> {
        Ok(self.split()?.0)
    }

    fn open(&self, path: &str) -> io::Result<Opened<'_>> {
        self.0.open(&[PAYLOAD_FOLDER, path].concat())
    }
}
