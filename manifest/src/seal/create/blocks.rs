//! Salts a seal's leaves and packs them into zstd blocks, which wait in a temporary file.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use hmac::{Hmac, KeyInit, Mac};
use refseal_common::MemoryLock;
use refseal_system as system;
use serde_bytes::Bytes;
use sha2::Sha256;
use zstd::bulk::Compressor;

use crate::seal::leaf::{Commitment, Leaf};
use crate::signing::{SignError, Signer};
use crate::{Digest, cbor};

/// No COSE or SSH structure starts like this, so the signature over it is of use for nothing else.
const SECRET_LABEL: &[u8] = b"refseal salt secret\0";

/// A block is closed once it has this many bytes: enough to compress well, and little to
/// decompress for the sake of one entry.
const FULL_BLOCK: usize = 1 << 20;
const ZSTD_LEVEL: i32 = 1;

/// Holds finished blocks, in whatever order threads finish them, until the head can be written.
/// The file has no name, so nothing is left behind however the process ends.
pub(super) struct Spool {
    file: File,
    end: AtomicU64,
    uncompressed: AtomicU64,
}

/// A run of leaves that has been spooled.
#[derive(Default)]
pub(super) struct Spooled {
    pub leaves: Vec<Commitment>,
    pub blocks: Vec<Range<u64>>,
}

impl Spool {
    pub(crate) fn new(folder: &Path) -> io::Result<Self> {
        Ok(Self {
            file: system::scratch_for(folder)?,
            end: AtomicU64::new(0),
            uncompressed: AtomicU64::new(0),
        })
    }

    /// The size of all the leaves in it so far.
    pub(crate) fn uncompressed(&self) -> u64 {
        self.uncompressed.load(Ordering::Relaxed)
    }

    fn add(&self, block: &[u8]) -> io::Result<Range<u64>> {
        let start = self.end.fetch_add(block.len() as u64, Ordering::Relaxed);
        system::write_all_at(&self.file, block, start).map(|()| start..start + block.len() as u64)
    }

    /// Writes `blocks` in their order.
    pub(crate) fn copy(&self, blocks: &[Range<u64>], out: &mut dyn Write) -> io::Result<()> {
        let (mut file, mut buffer) = (&self.file, Vec::new());
        blocks.iter().try_for_each(|block| {
            buffer.resize((block.end - block.start) as usize, 0);
            file.seek(SeekFrom::Start(block.start))?;
            file.read_exact(&mut buffer)?;
            out.write_all(&buffer)
        })
    }
}

/// One thread's way of turning leaves into blocks.
pub(super) struct BlockWriter<'a> {
    spool: &'a Spool,
    salter: &'a Salter,
    compressor: Compressor<'static>,
    plain: Vec<u8>,
    frame: Vec<u8>,
    run: Spooled,
}

impl<'a> BlockWriter<'a> {
    pub(crate) fn new(spool: &'a Spool, salter: &'a Salter) -> Self {
        let compressor = Compressor::new(ZSTD_LEVEL).expect("the level is valid");
        Self {
            spool,
            salter,
            compressor,
            plain: Vec::new(),
            frame: Vec::new(),
            run: Spooled::default(),
        }
    }

    pub(crate) fn push(&mut self, bytes: &[u8]) -> io::Result<()> {
        let commitment = self.salter.commit(bytes);
        cbor::append(&mut self.plain, &Leaf(commitment.salt, bytes));
        self.run.leaves.push(commitment);
        if self.plain.len() >= FULL_BLOCK { self.close_block() } else { Ok(()) }
    }

    /// Ends the run of leaves pushed since the last call.
    pub(crate) fn finish_run(&mut self) -> io::Result<Spooled> {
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
pub(super) struct Salter(Hmac<Sha256>);

impl Salter {
    pub(crate) fn new(signer: &dyn Signer, created: jiff::Timestamp) -> Result<Self, SignError> {
        let label = [SECRET_LABEL, &created.as_second().to_be_bytes()].concat();
        let mut secret = [0; 32];
        match signer.derive_secret(&label)? {
            Some(derived) => secret = derived.0,
            None => getrandom::fill(&mut secret)
                .map_err(|cause| SignError::Signer(format!("no random numbers: {cause}")))?,
        }
        Ok(Self(Hmac::new_from_slice(&secret).expect("HMAC takes a key of any length")))
    }

    pub(crate) fn commit(&self, bytes: &[u8]) -> Commitment {
        let digest = Digest::of(bytes);
        let tag = self.0.clone().chain_update(digest).finalize().into_bytes();
        Commitment { salt: std::array::from_fn(|index| tag[index]), digest }
    }
}
