//! The digests of the files that pages name in `integrity` attributes.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::sync::Mutex;

use refseal_manifest::readers::HashFunction;
use sha2::{Digest, Sha256, Sha384, Sha512};

use super::index::FileState;
use super::{Audit, lock};

/// By path, each in the order of [`HashFunction`]. Every page of a site may name the same file.
#[derive(Default)]
pub(super) struct Digests(Mutex<HashMap<String, Option<[Vec<u8>; 3]>>>);

impl Audit {
    /// `None` if the file at `path` can no longer be read as it was verified.
    pub(super) fn digest(&self, path: String, function: HashFunction) -> Option<Vec<u8>> {
        let mut known = lock(&self.digests.0);
        let digests = known.entry(path).or_insert_with_key(|path| self.hash(path));
        Some(digests.as_ref()?[function as usize].clone())
    }

    fn hash(&self, path: &str) -> Option<[Vec<u8>; 3]> {
        let FileState::Read(verified) = self.file(path)?.state else { return None };
        let mut file = BufReader::new(self.survey.open(path).ok()?);
        let (mut sha256, mut sha384, mut sha512) = (Sha256::new(), Sha384::new(), Sha512::new());
        while let bytes @ [_, ..] = file.fill_buf().ok()? {
            sha256.update(bytes);
            sha384.update(bytes);
            sha512.update(bytes);
            let length = bytes.len();
            file.consume(length);
        }
        let digests =
            [sha256.finalize().to_vec(), sha384.finalize().to_vec(), sha512.finalize().to_vec()];
        (digests[0] == verified.sha256.0).then_some(digests)
    }
}
