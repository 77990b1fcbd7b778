//! Goes through a seal's leaves once: checks their order, their counts and the root, and keeps
//! what is needed to find them again.

use std::sync::atomic::{AtomicU64, Ordering};

use refseal_readers::archive::{ReadAt, Span};

use super::blocks::{Block, BlockReader};
use super::leaf::{self, Commitment, for_each_leaf};
use super::{SealError, SealedFile, Statement};
use crate::bundle::{Exclusions, Globs};
use crate::entry::{Content, Header, Treatment};
use crate::merkle::Tree;
use crate::{Digest, cbor, limits, parallel};
use refseal_common::MemoryLock;

/// What is kept of one entry.
pub(super) struct Row {
    commitment: Commitment,
    path: Box<str>,
    kind: RowKind,
    bindings: u64,
}

enum RowKind {
    File {
        content: Content,
        bytes_only: bool,
    },
    Member,
    /// With the digest of its name.
    BytesOnlyMember(Digest),
}

impl Row {
    pub(crate) fn of(commitment: Commitment, entry: &[u8]) -> Result<Self, SealError> {
        let (header, _): (Header, _) = cbor::decode_first(entry)?;
        limits::PATH_BYTES.check(header.path.len())?;
        if header.path.contains('\0')
            || header.path.split('/').any(|segment| matches!(segment, "" | "." | ".."))
        {
            return Err(SealError::malformed(format_args!(
                "`{}` is no path inside a bundle",
                header.path
            )));
        }
        let kind = match (header.member, header.treatment == Treatment::BytesOnly) {
            (None, bytes_only) => RowKind::File { content: header.content, bytes_only },
            (Some(_), false) => RowKind::Member,
            (Some(name), true) => RowKind::BytesOnlyMember(Digest::of(name.as_bytes())),
        };
        Ok(Self { commitment, path: header.path.into(), kind, bindings: header.bindings })
    }
}

#[derive(Default)]
pub(super) struct Index {
    pub files: Vec<SealedFile>,
    pub leaves: Vec<Commitment>,
    /// The container whose members are being added, and the number of the first.
    pub container: Option<(Box<str>, usize)>,
    pub bindings: u64,
    /// Those of that container so far.
    bytes_only_members: Vec<Digest>,
}

impl Index {
    pub(crate) fn add(&mut self, row: Row) -> Result<(), SealError> {
        let (number, path) = (self.leaves.len(), row.path);
        let start = match self.container.take() {
            Some((container, start)) => (container == path).then_some(start),
            None => self.files.last().is_none_or(|last| last.path < path).then_some(number),
        };
        let start = start.ok_or_else(|| {
            SealError::malformed(format_args!(
                "the entry of {path} is out of order, or is there twice"
            ))
        })?;
        self.leaves.push(row.commitment);
        self.bindings = self.bindings.saturating_add(row.bindings);
        if let RowKind::BytesOnlyMember(name) = row.kind {
            self.bytes_only_members.push(name);
        }
        if let RowKind::File { content, bytes_only } = row.kind {
            self.bytes_only_members.sort_unstable();
            let bytes_only_members = std::mem::take(&mut self.bytes_only_members).into();
            let entries = start..number + 1;
            self.files.push(SealedFile { path, content, bytes_only, entries, bytes_only_members });
        } else {
            self.container = Some((path, start));
        }
        Ok(())
    }

    /// Adds the leaves of a full seal. Gives its first leaf, and the first number in each block.
    pub(crate) fn add_blocks(
        &mut self,
        storage: &(dyn ReadAt + Sync),
        blocks: &[Block],
        statement: &Statement,
        memory: &MemoryLock,
    ) -> Result<((Exclusions, Globs), Vec<usize>), SealError> {
        let met = AtomicU64::new(0);
        let miscounted = || SealError::malformed("its entries are not as many as it states");
        let read = parallel::map(
            parallel::cores(),
            blocks.len(),
            BlockReader::default,
            |reader, index| {
                let _lock = memory.for_size(blocks[index].size as u64);
                reader.read(Span::new(storage), &blocks[index])?;
                let (mut exclusions, mut rows) = (None, Vec::new());
                for_each_leaf(&reader.plain, |leaf, _| {
                    if met.fetch_add(1, Ordering::Relaxed) >= statement.leaves {
                        return Err(miscounted());
                    }
                    match (index, &exclusions) {
                        (0, None) => {
                            exclusions =
                                Some((Commitment::of(leaf), leaf::decode_exclusions(leaf.1)?))
                        }
                        _ => rows.push(Row::of(Commitment::of(leaf), leaf.1)?),
                    }
                    Ok(())
                })?;
                reader.shed();
                Ok::<_, SealError>((exclusions, rows))
            },
        )?;

        let (mut exclusions, mut starts) = (None, Vec::new());
        for (first, rows) in read {
            starts.push(self.leaves.len());
            if let Some((commitment, found)) = first {
                self.leaves.push(commitment);
                exclusions = Some(found);
            }
            rows.into_iter().try_for_each(|row| self.add(row))?;
        }
        if [self.leaves.len() as u64, self.files.len() as u64, self.bindings]
            != [statement.leaves, statement.files, statement.bindings]
        {
            return Err(miscounted());
        }
        if Tree::new(self.leaves.iter().map(|leaf| leaf.to_bytes())).root() != statement.root {
            return Err(SealError::malformed("its entries do not give the root that it states"));
        }
        Ok((exclusions.ok_or_else(miscounted)?, starts))
    }
}
