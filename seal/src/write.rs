//! Writes the body of a seal: salted leaves in zstd blocks, or the proofs of an excerpt.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use hmac::{Hmac, KeyInit, Mac};
use refseal_bundle::{BundleError, Exclusions, Globs};
use refseal_common::{Digest, FileError, MemoryLock};
use refseal_signing::merkle::Tree;
use refseal_signing::{SignError, Signer, cbor};
use refseal_system as system;
use serde_bytes::Bytes;
use sha2::Sha256;
use zstd::bulk::Compressor;

use crate::format::excerpt::ProvenLeaf;
use crate::format::leaf::{self, Commitment, Leaf};
use crate::{Manifest, SealError, SealedFile, limits};

/// No COSE or SSH structure starts like this, so the signature over it is of use for nothing else.
const SECRET_LABEL: &[u8] = b"refseal salt secret\0";

/// A block is closed once it has this many bytes: enough to compress well, and little to
/// decompress for the sake of one entry.
const FULL_BLOCK: usize = 1 << 20;
const ZSTD_LEVEL: i32 = 1;

/// Keeps finished blocks, in whatever order threads finish them, until the head can be written.
/// The file has no name, so nothing is left behind however the process ends.
pub struct Spool {
    file: File,
    salter: Salter,
    end: AtomicU64,
    uncompressed: AtomicU64,
}

/// A run of leaves that has been spooled.
#[derive(Default)]
pub struct Spooled {
    leaves: Vec<Commitment>,
    blocks: Vec<Range<u64>>,
}

impl Spooled {
    /// Adds the run that comes next.
    pub fn append(&mut self, later: Self) {
        self.leaves.extend(later.leaves);
        self.blocks.extend(later.blocks);
    }

    /// The number of its leaves.
    pub fn leaves(&self) -> u64 {
        self.leaves.len() as u64
    }

    /// The Merkle root of its leaves.
    pub fn root(&self) -> Digest {
        Tree::new(self.leaves.iter().map(|leaf| leaf.to_bytes())).root()
    }
}

impl Spool {
    /// A spool for the seal that `signer` writes to `output` at the time `created`.
    pub fn new(
        output: &Path,
        signer: &dyn Signer,
        created: jiff::Timestamp,
    ) -> Result<Self, SealError> {
        Ok(Self {
            file: system::scratch_for(system::folder_of(output))
                .map_err(FileError::at("write", output))?,
            salter: Salter::new(signer, created)?,
            end: AtomicU64::new(0),
            uncompressed: AtomicU64::new(0),
        })
    }

    /// The size of all the leaves in it so far.
    pub fn uncompressed(&self) -> u64 {
        self.uncompressed.load(Ordering::Relaxed)
    }

    fn add(&self, block: &[u8]) -> io::Result<Range<u64>> {
        let start = self.end.fetch_add(block.len() as u64, Ordering::Relaxed);
        system::write_all_at(&self.file, block, start).map(|()| start..start + block.len() as u64)
    }

    /// Writes the blocks of `run` in their order.
    pub fn copy(&self, run: &Spooled, out: &mut dyn Write) -> io::Result<()> {
        let (mut file, mut buffer) = (&self.file, Vec::new());
        run.blocks.iter().try_for_each(|block| {
            buffer.resize((block.end - block.start) as usize, 0);
            file.seek(SeekFrom::Start(block.start))?;
            file.read_exact(&mut buffer)?;
            out.write_all(&buffer)
        })
    }
}

/// One thread's way of turning leaves into blocks.
pub struct BlockWriter<'a> {
    spool: &'a Spool,
    compressor: Compressor<'static>,
    plain: Vec<u8>,
    frame: Vec<u8>,
    run: Spooled,
}

impl<'a> BlockWriter<'a> {
    /// A writer of blocks into `spool`.
    pub fn new(spool: &'a Spool) -> Self {
        let compressor = Compressor::new(ZSTD_LEVEL).expect("the level is valid");
        Self { spool, compressor, plain: Vec::new(), frame: Vec::new(), run: Spooled::default() }
    }

    /// Adds a leaf: the exclusions first, and then each encoded entry.
    pub fn push(&mut self, bytes: &[u8]) -> io::Result<()> {
        let commitment = self.spool.salter.commit(bytes);
        cbor::append(&mut self.plain, &Leaf(commitment.salt, bytes));
        self.run.leaves.push(commitment);
        if self.plain.len() >= FULL_BLOCK { self.close_block() } else { Ok(()) }
    }

    /// Ends the run of leaves pushed since the last call.
    pub fn finish_run(&mut self) -> io::Result<Spooled> {
        if !self.plain.is_empty() {
            self.close_block()?;
        }
        Ok(std::mem::take(&mut self.run))
    }

    fn close_block(&mut self) -> io::Result<()> {
        self.frame.clear();
        self.frame.reserve_exact(zstd::zstd_safe::compress_bound(self.plain.len()));
        self.compressor.compress_to_buffer(&self.plain, &mut self.frame)?;
        self.spool.uncompressed.fetch_add(self.plain.len() as u64, Ordering::Relaxed);
        self.plain.clear();
        cbor::append(&mut self.plain, &Bytes::new(&self.frame));
        self.run.blocks.push(self.spool.add(&self.plain)?);
        self.plain.clear();
        if self.plain.capacity() as u64 > MemoryLock::LARGE {
            (self.plain, self.frame) = Default::default();
        }
        Ok(())
    }
}

/// Makes salts from a secret that only the signer can derive, so that sealing is reproducible, or
/// else from a random one.
struct Salter(Hmac<Sha256>);

impl Salter {
    fn new(signer: &dyn Signer, created: jiff::Timestamp) -> Result<Self, SignError> {
        let label = [SECRET_LABEL, &created.as_second().to_be_bytes()].concat();
        let mut secret = [0; 32];
        match signer.derive_secret(&label)? {
            Some(derived) => secret = derived.0,
            None => getrandom::fill(&mut secret)
                .map_err(|cause| SignError::Signer(format!("no random numbers: {cause}")))?,
        }
        Ok(Self(Hmac::new_from_slice(&secret).expect("HMAC takes a key of any length")))
    }

    fn commit(&self, bytes: &[u8]) -> Commitment {
        let digest = Digest::of(bytes);
        let tag = self.0.clone().chain_update(digest).finalize().into_bytes();
        Commitment { salt: std::array::from_fn(|index| tag[index]), digest }
    }
}

/// The bytes of a seal's first leaf.
pub fn first_leaf(exclusions: &Exclusions, unserved: &Globs) -> Vec<u8> {
    leaf::encode_exclusions(exclusions, unserved)
}

/// The body of the excerpt that contains `files`, which are in the seal's order.
pub fn excerpt_body(manifest: &Manifest, files: &[&SealedFile]) -> Result<Vec<u8>, SealError> {
    let chosen: Vec<_> = files
        .iter()
        .flat_map(|file| file.entries.clone().map(move |number| (file, number)))
        .collect();
    let (mut tree, mut numbers) =
        (Tree::default(), chosen.iter().map(|(_, number)| *number).peekable());
    for (number, leaf) in manifest.leaves.iter().enumerate() {
        match numbers.next_if_eq(&number) {
            Some(_) => tree.push_proven(&leaf.to_bytes()),
            None => tree.push(&leaf.to_bytes()),
        }
    }
    let (mut cursor, mut leaves, mut size) = (manifest.cursor(), Vec::new(), 0);
    for ((file, number), proof) in chosen.into_iter().zip(tree.proofs()) {
        let (salt, entry) = (manifest.leaves[number].salt, cursor.bytes(number)?.to_vec());
        let leaf = ProvenLeaf { index: number as u64, salt, entry, proof };
        size += cbor::encode(&leaf).len() + 1;
        limits::EXCERPT_BYTES
            .check(size)
            .map_err(|exceeded| BundleError::Limit { path: file.path.to_string(), exceeded })?;
        leaves.push(leaf);
    }
    Ok(cbor::encode(&leaves))
}
