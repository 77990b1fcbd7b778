//! Goes through a seal's leaves once: checks their order, their counts and the root, and keeps
//! what is needed to find them again.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use refseal_bundle::limits::PATH_BYTES;
use refseal_bundle::{Exclusions, Globs};
use refseal_common::{Digest, MemoryLock, ReadAt, Span, parallel};
use refseal_signing::cbor;
use refseal_signing::merkle::Tree;

use super::blocks::{Block, BlockReader};
use super::entry::{Content, Header, Treatment};
use super::leaf::{self, Commitment, for_each_leaf};
use super::statement::Statement;
use crate::SealError;

/// One file that a seal lists.
#[derive(Clone, Debug)]
pub struct SealedFile {
    /// Its path in the bundle.
    pub path: Box<str>,
    /// What is there.
    pub content: Content,
    /// Whether the signer asked that it not be read.
    pub bytes_only: bool,
    /// Whether it was taken for a file of no format with references, so that none were looked for.
    pub is_plain_bytes: bool,
    /// Whether it is a document that a host need not serve, and whose references are not signed.
    pub is_unserved: bool,
    /// Whether it, or a member of it, is signed as unread.
    pub has_unread: bool,
    /// The numbers of its entries, for [`Cursor::entry`](crate::Cursor::entry): those of its members, then its own.
    pub entries: Range<usize>,
    /// The digests of the names of the members that the signer asked not to read, sorted.
    bytes_only_members: Box<[Digest]>,
}

impl SealedFile {
    /// Whether the signer asked that it, or a member of it, not be read.
    pub fn has_bytes_only(&self) -> bool {
        self.bytes_only || !self.bytes_only_members.is_empty()
    }

    /// Whether the signer asked that this member, or else the file itself, not be read.
    pub fn is_bytes_only(&self, member: Option<&str>) -> bool {
        member.map_or(self.bytes_only, |member| {
            self.bytes_only_members.binary_search(&Digest::of(member.as_bytes())).is_ok()
        })
    }
}

/// What is kept of one entry.
pub(crate) struct Row {
    commitment: Commitment,
    path: Box<str>,
    kind: RowKind,
    bindings: u64,
    is_unread: bool,
}

enum RowKind {
    File {
        content: Content,
        bytes_only: bool,
        is_plain_bytes: bool,
        is_unserved: bool,
    },
    Member,
    /// With the digest of its name.
    BytesOnlyMember(Digest),
}

impl Row {
    pub(crate) fn of(commitment: Commitment, entry: &[u8]) -> Result<Self, SealError> {
        let (header, _): (Header, _) = cbor::decode_first(entry)?;
        PATH_BYTES.check(header.path.len())?;
        if header.path.contains('\0')
            || header.path.split('/').any(|segment| matches!(segment, "" | "." | ".."))
        {
            return Err(SealError::malformed(format_args!(
                "`{}` is no path inside a bundle",
                header.path
            )));
        }
        let is_plain_bytes = header.treatment == Treatment::Bytes;
        let is_unserved = header.treatment == Treatment::Unserved;
        let is_unread = matches!(header.treatment, Treatment::Unread(_));
        let kind = match (header.member, header.treatment == Treatment::BytesOnly) {
            (None, bytes_only) => {
                RowKind::File { content: header.content, bytes_only, is_plain_bytes, is_unserved }
            }
            (Some(_), false) => RowKind::Member,
            (Some(name), true) => RowKind::BytesOnlyMember(Digest::of(name.as_bytes())),
        };
        Ok(Self {
            commitment,
            path: header.path.into(),
            kind,
            bindings: header.bindings,
            is_unread,
        })
    }
}

#[derive(Default)]
pub(crate) struct Index {
    pub files: Vec<SealedFile>,
    pub leaves: Vec<Commitment>,
    /// The container whose members are being added, and the number of the first.
    pub container: Option<(Box<str>, usize)>,
    pub bindings: u64,
    /// Those of that container so far.
    bytes_only_members: Vec<Digest>,
    has_unread: bool,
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
        self.has_unread |= row.is_unread;
        if let RowKind::BytesOnlyMember(name) = row.kind {
            self.bytes_only_members.push(name);
        }
        if let RowKind::File { content, bytes_only, is_plain_bytes, is_unserved } = row.kind {
            self.bytes_only_members.sort_unstable();
            let bytes_only_members = std::mem::take(&mut self.bytes_only_members).into();
            let entries = start..number + 1;
            self.files.push(SealedFile {
                path,
                content,
                bytes_only,
                is_plain_bytes,
                is_unserved,
                has_unread: std::mem::take(&mut self.has_unread),
                entries,
                bytes_only_members,
            });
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
                reader.free_if_large();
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
