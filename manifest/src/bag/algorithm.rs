//! The checksums of a bag's manifests. They only show that the bag is valid: a seal has its own digests.

use std::io::{self, BufRead, BufReader, Read};

use sha2::digest::DynDigest;

#[derive(Clone, Copy)]
pub(super) struct Algorithm {
    /// As it is in the name of a manifest.
    pub name: &'static str,
    start: fn() -> Box<dyn DynDigest>,
}

impl Algorithm {
    pub(super) const ALL: [Self; 6] = [
        Self::of::<md5::Md5>("md5"),
        Self::of::<sha1::Sha1>("sha1"),
        Self::of::<sha2::Sha224>("sha224"),
        Self::of::<sha2::Sha256>("sha256"),
        Self::of::<sha2::Sha384>("sha384"),
        Self::of::<sha2::Sha512>("sha512"),
    ];

    const fn of<D: DynDigest + Default + 'static>(name: &'static str) -> Self {
        Self { name, start: || Box::new(D::default()) }
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|algorithm| algorithm.name == name)
    }
}

/// Reads `content` once, and gives each of its checksums in lower-case hexadecimal.
pub(super) fn checksums(
    content: impl Read,
    algorithms: impl Iterator<Item = Algorithm>,
) -> io::Result<Vec<String>> {
    let mut hashers: Vec<_> = algorithms.map(|algorithm| (algorithm.start)()).collect();
    let mut content = BufReader::with_capacity(1 << 16, content);
    while let bytes @ [_, ..] = content.fill_buf()? {
        hashers.iter_mut().for_each(|hasher| hasher.update(bytes));
        let length = bytes.len();
        content.consume(length);
    }
    Ok(hashers.into_iter().map(|hasher| hex::encode(hasher.finalize())).collect())
}
