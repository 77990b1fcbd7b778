//! What a seal lists. Paths and digests are kept in memory; bindings are read on demand.

use std::ops::Range;

use refseal_bundle::{Exclusions, Globs, Location, host};
use refseal_common::{Digest, MemoryGuard, MemoryLock, SharedBytes, Span};

use super::blocks::{self, Block, BlockReader};
use super::entry::Entry;
use super::excerpt;
pub use super::index::SealedFile;
use super::index::{Index, Row};
use super::leaf::{Commitment, Leaf, for_each_leaf};
use super::statement::Statement;
use crate::SealError;

/// Every file of a bundle with its bindings, or the chosen files of an excerpt.
pub struct Manifest {
    storage: SharedBytes,
    statement: Statement,
    location: Location,
    exclusions: Option<Exclusions>,
    unserved: Globs,
    files: Vec<SealedFile>,
    bindings: u64,
    /// In a full seal, the exclusions are number 0.
    pub(crate) leaves: Vec<Commitment>,
    body: Body,
    memory: MemoryLock,
}

enum Body {
    /// The blocks, and the number of the first leaf in each.
    Blocks(Vec<Block>, Vec<usize>),
    /// The entries, which an excerpt stores uncompressed.
    Excerpt(Vec<Vec<u8>>),
}

impl Manifest {
    pub(crate) fn read(
        storage: SharedBytes,
        offset: u64,
        statement: Statement,
        location: Location,
    ) -> Result<Self, SealError> {
        let whole = Span::new(&*storage);
        let first = whole.bytes_in(offset..offset + 1)?;
        let (mut index, memory) = (Index::default(), MemoryLock::default());
        let (exclusions, unserved, body) =
            if first.first().copied().is_some_and(excerpt::starts_with) {
                let (leaves, entries): (Vec<_>, Vec<_>) =
                    excerpt::read(whole.part(offset..u64::MAX), &statement)?.into_iter().unzip();
                for (commitment, entry) in leaves.into_iter().zip(&entries) {
                    index.add(Row::of(commitment, entry)?)?;
                }
                (None, Globs::default(), Body::Excerpt(entries))
            } else {
                let blocks = blocks::locate(whole, offset, &statement)?;
                let ((exclusions, unserved), starts) =
                    index.add_blocks(&*storage, &blocks, &statement, &memory)?;
                if statement.version < 2 && !unserved.patterns().is_empty() {
                    return Err(SealError::malformed("format 1 has no unserved files"));
                }
                (Some(exclusions), unserved, Body::Blocks(blocks, starts))
            };
        let Index { files, leaves, container, bindings, .. } = index;
        if container.is_some() {
            return Err(SealError::malformed(
                "it lists members of a container that it does not list",
            ));
        }
        if statement
            .document
            .as_ref()
            .is_some_and(|name| !matches!(&*files, [only] if *only.path == **name))
        {
            return Err(SealError::malformed(
                "it is of one document, but does not list just that one",
            ));
        }
        Ok(Self {
            storage,
            statement,
            location,
            exclusions,
            unserved,
            files,
            bindings,
            leaves,
            body,
            memory,
        })
    }

    /// All the bytes of the seal.
    pub(crate) fn bytes(&self) -> Span<'_> {
        Span::new(&*self.storage)
    }

    /// The signed statement. Its counts are those of the whole bundle, also in an excerpt.
    pub fn statement(&self) -> &Statement {
        &self.statement
    }

    /// Where the bundle is published.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// What the seal leaves out. An excerpt does not tell.
    pub fn exclusions(&self) -> Option<&Exclusions> {
        self.exclusions.as_ref()
    }

    /// The files that are sealed, and that a host need not serve. An excerpt has none.
    pub fn unserved(&self) -> &Globs {
        &self.unserved
    }

    /// What a verifier passes over. For an excerpt, that is the defaults which hide none of its files.
    pub fn exclusions_in_force(&self) -> Exclusions {
        self.exclusions.clone().unwrap_or_else(|| {
            let paths = self.files.iter().map(|file| &*file.path);
            Exclusions::defaults_keeping(self.statement.reader_revision(), paths)
        })
    }

    /// Whether it lists only chosen files.
    pub fn is_excerpt(&self) -> bool {
        matches!(self.body, Body::Excerpt(_))
    }

    /// The files, sorted by path.
    pub fn files(&self) -> &[SealedFile] {
        &self.files
    }

    /// The number of bindings in those files.
    pub fn bindings(&self) -> u64 {
        self.bindings
    }

    /// The file at `path`.
    pub fn file(&self, path: &str) -> Option<&SealedFile> {
        self.files
            .binary_search_by(|file| (*file.path).cmp(path))
            .ok()
            .map(|index| &self.files[index])
    }

    /// The path of the file that a static host would serve for `path`, or else `path` itself.
    pub fn served<'a>(&'a self, path: &'a str) -> &'a str {
        host::candidates(path).find_map(|name| self.file(&name)).map_or(path, |file| &file.path)
    }

    /// The numbers of all the entries, for [`Cursor::entry`].
    pub fn entries(&self) -> Range<usize> {
        self.files.first().map_or(0, |file| file.entries.start)
            ..self.files.last().map_or(0, |file| file.entries.end)
    }

    /// The digest of an entry's encoding. Equal digests mean equal entries, in any two seals.
    pub fn entry_digest(&self, number: usize) -> Digest {
        self.leaves[number].digest
    }

    /// The lock that the threads which work on this seal share.
    pub fn memory(&self) -> &MemoryLock {
        &self.memory
    }

    /// Waits for the lock if reading the entries of `file` takes a large block.
    pub fn lock_for(&self, file: &SealedFile) -> Option<MemoryGuard> {
        let Body::Blocks(blocks, starts) = &self.body else { return None };
        let loaded = block_of(starts, file.entries.start)..=block_of(starts, file.entries.end - 1);
        self.memory.for_size(blocks[loaded].iter().map(|block| block.size as u64).max()?)
    }

    /// A way to read entries. It keeps one block, so reading in order is cheapest.
    pub fn cursor(&self) -> Cursor<'_> {
        Cursor { manifest: self, reader: BlockReader::default(), loaded: 0..0, spans: Vec::new() }
    }
}

/// The block that contains the leaf with this number, given the first number in each.
fn block_of(starts: &[usize], number: usize) -> usize {
    starts.partition_point(|start| *start <= number) - 1
}

/// Reads the entries of a [`Manifest`].
pub struct Cursor<'a> {
    manifest: &'a Manifest,
    reader: BlockReader,
    /// The numbers of the leaves in the reader's block, and where their bytes lie.
    loaded: Range<usize>,
    spans: Vec<Range<usize>>,
}

impl Cursor<'_> {
    /// The entry with this number, which must be one of [`Manifest::entries`].
    pub fn entry(&mut self, number: usize) -> Result<Entry<'_>, SealError> {
        let entry = self.entry_with_defects(number)?;
        match entry.defect() {
            Some(defect) => {
                Err(SealError::malformed(format_args!("the entry of {} {defect}", entry.name())))
            }
            None => Ok(entry),
        }
    }

    /// The same as it is signed, even if no bundle could give it.
    pub fn entry_with_defects(&mut self, number: usize) -> Result<Entry<'_>, SealError> {
        Ok(Entry::decode(self.bytes(number)?)?)
    }

    /// Frees its block if that is large.
    pub fn free_if_large(&mut self) {
        if self.reader.free_if_large() {
            self.loaded = 0..0;
        }
    }

    pub(crate) fn bytes(&mut self, number: usize) -> Result<&[u8], SealError> {
        let (blocks, starts) = match &self.manifest.body {
            Body::Blocks(blocks, starts) => (blocks, starts),
            Body::Excerpt(entries) => return Ok(&entries[number]),
        };
        if !self.loaded.contains(&number) {
            self.loaded = 0..0;
            self.spans.clear();
            let block = block_of(starts, number);
            self.reader.read(self.manifest.bytes(), &blocks[block])?;
            for_each_leaf(&self.reader.plain, |Leaf(_, bytes), end| {
                self.spans.push(end - bytes.len()..end);
                Ok(())
            })?;
            self.loaded = starts[block]..starts[block] + self.spans.len();
        }
        Ok(&self.reader.plain[self.spans[number - self.loaded.start].clone()])
    }
}
