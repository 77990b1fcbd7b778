//! Leaves in zstd blocks: spooled as they are made, and read back one block at a time.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use serde_bytes::Bytes;
use zstd::bulk::{Compressor, Decompressor};

use super::leaf::{Commitment, Leaf, Salter};
use super::storage::Storage;
use super::{SealError, Statement};
use crate::readers::MemoryLock;
use crate::{Digest, Hashing, cbor, limits};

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
    pub fn new(folder: &Path) -> io::Result<Self> {
        Ok(Self {
            file: tempfile::tempfile_in(folder)?,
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
        self.file.write_all_at(block, start).map(|()| start..start + block.len() as u64)
    }

    /// Writes `blocks` in their order.
    pub fn copy(&self, blocks: &[Range<u64>], out: &mut dyn Write) -> io::Result<()> {
        let mut buffer = Vec::new();
        blocks.iter().try_for_each(|block| {
            buffer.resize((block.end - block.start) as usize, 0);
            self.file.read_exact_at(&mut buffer, block.start)?;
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
    pub fn new(spool: &'a Spool, salter: &'a Salter) -> Self {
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

    pub fn push(&mut self, bytes: &[u8]) -> io::Result<()> {
        let commitment = self.salter.commit(bytes);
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

/// Where a block's zstd frame lies. Its digest makes a later read as sure as the first.
pub(super) struct Block {
    frame: Range<u64>,
    digest: Digest,
    pub size: usize,
}

/// Finds the blocks that start at `offset`, and holds them against the statement. Nothing is
/// decompressed.
pub(super) fn locate(
    storage: &Storage,
    mut offset: u64,
    statement: &Statement,
) -> Result<Vec<Block>, SealError> {
    let (stated, found) = (statement.blocks.size, storage.size()?.saturating_sub(offset));
    if found != stated {
        let cause = if found < stated { "it is cut short" } else { "it has bytes after its end" };
        return Err(SealError::malformed(format_args!(
            "{cause}: {found} bytes of entries, where {stated} are signed"
        )));
    }
    let end = offset + stated;
    let mut stream = BufReader::with_capacity(1 << 16, Hashing::new(storage.tail(offset)));
    let mut blocks = Vec::new();
    let mut frame_all = || {
        while offset < end {
            let (frame, length) =
                cbor::read_bytes((&mut stream).take(2 * limits::BLOCK_BYTES.most))?;
            offset += length as u64;
            let size = zstd::zstd_safe::get_frame_content_size(&frame)
                .ok()
                .flatten()
                .filter(|size| *size > 0);
            let size =
                size.ok_or_else(|| SealError::malformed("a block does not state its size"))?;
            limits::BLOCK_BYTES.check(size)?;
            blocks.push(Block {
                frame: offset - frame.len() as u64..offset,
                digest: Digest::of(&frame),
                size: size as usize,
            });
        }
        Ok::<_, SealError>(())
    };
    let framed = frame_all();
    if stream.into_inner().finish()? != statement.blocks {
        return Err(SealError::Altered("its entries are not the ones that were signed".to_owned()));
    }
    framed?;
    if blocks.iter().map(|block| block.size as u64).sum::<u64>() != statement.size {
        return Err(SealError::malformed("its blocks do not have the size that it states"));
    }
    Ok(blocks)
}

/// One thread's way of turning blocks into leaves.
#[derive(Default)]
pub(super) struct BlockReader {
    decompressor: Decompressor<'static>,
    frame: Vec<u8>,
    /// The block that was read last.
    pub plain: Vec<u8>,
}

impl BlockReader {
    /// Frees the block if it is large, and says whether it was.
    pub fn shed(&mut self) -> bool {
        let large = self.plain.capacity() as u64 > MemoryLock::LARGE;
        if large {
            (self.plain, self.frame) = Default::default();
        }
        large
    }

    pub fn read(&mut self, storage: &Storage, block: &Block) -> Result<(), SealError> {
        self.frame.resize((block.frame.end - block.frame.start) as usize, 0);
        storage.tail(block.frame.start).read_exact(&mut self.frame)?;
        if Digest::of(&self.frame) != block.digest {
            return Err(io::Error::other("it changed while it was being read").into());
        }
        self.plain.clear();
        self.plain.reserve_exact(block.size);
        let one_frame =
            zstd::zstd_safe::find_frame_compressed_size(&self.frame) == Ok(self.frame.len());
        match self.decompressor.decompress_to_buffer(&self.frame, &mut self.plain) {
            Ok(size) if one_frame && size == block.size => Ok(()),
            _ => Err(SealError::malformed(
                "a block is not one zstd frame of the size that it states",
            )),
        }
    }
}
