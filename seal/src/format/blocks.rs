//! Reads a seal's leaves from their zstd blocks, one block at a time.

use std::io::{self, BufReader, Read};
use std::ops::Range;

use refseal_common::{Digest, Hashing, MemoryLock, Span};
use refseal_signing::cbor;
use zstd::bulk::Decompressor;

use super::statement::Statement;
use crate::{SealError, limits};

/// Where a block's zstd frame lies. Its digest makes a later read as sure as the first.
pub(crate) struct Block {
    frame: Range<u64>,
    digest: Digest,
    pub size: usize,
}

/// Finds the blocks that start at `offset`, and compares them with the statement. Nothing is
/// decompressed.
pub(crate) fn locate(
    seal: Span,
    mut offset: u64,
    statement: &Statement,
) -> Result<Vec<Block>, SealError> {
    let (stated, found) = (statement.blocks.size, seal.size().saturating_sub(offset));
    if found != stated {
        let cause = if found < stated { "it is cut short" } else { "it has bytes after its end" };
        return Err(SealError::malformed(format_args!(
            "{cause}: {found} bytes of entries, where {stated} are signed"
        )));
    }
    let end = offset + stated;
    let mut stream = BufReader::with_capacity(1 << 16, Hashing::new(seal.part(offset..end)));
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
pub(crate) struct BlockReader {
    decompressor: Decompressor<'static>,
    frame: Vec<u8>,
    /// The block that was read last.
    pub plain: Vec<u8>,
}

impl BlockReader {
    /// Frees the block if it is large, and says whether it was.
    pub(crate) fn free_if_large(&mut self) -> bool {
        let large = self.plain.capacity() as u64 > MemoryLock::LARGE;
        if large {
            (self.plain, self.frame) = Default::default();
        }
        large
    }

    pub(crate) fn read(&mut self, seal: Span, block: &Block) -> Result<(), SealError> {
        self.frame.resize((block.frame.end - block.frame.start) as usize, 0);
        seal.part(block.frame.clone()).read_exact(&mut self.frame)?;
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
