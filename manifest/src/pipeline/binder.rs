//! Makes the sorted set of bindings of a document.

use std::ops::Range;

use refseal_common::{MemoryGuard, MemoryLock};
use refseal_core::Unresolvable;
use refseal_readers::{Document, DocumentBase, Reference};

use super::{Item, past};
use crate::Error;
use crate::entry::{Entry, Group, Header, Target};
use crate::limits::{self, Exceeded};

/// What a binding or a base adds to an entry beside its text, at most.
const BINDING_FRAMING: usize = 32;
const BASE_FRAMING: usize = 128;

/// Working space that serves many documents in turn.
pub(crate) struct Binder {
    memory: MemoryLock,
    targets: Targets,
    encoded: Vec<u8>,
}

/// The targets of one document.
#[derive(Default)]
struct Targets {
    /// All of them, end to end.
    text: String,
    spans: Vec<Result<Range<u32>, Unresolvable>>,
}

/// Fields in the order of sorting.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key<'a> {
    base: u32,
    /// The start of the reference, padded with zeros. Numbers compare sooner than texts.
    start: [u64; 3],
    reference: &'a str,
    /// One reference can resolve in one place and not in another: with a target first, then under
    /// an unresolvable base, then undecodable.
    obstacle: u8,
}

impl<'a> Key<'a> {
    fn of(reference: Reference<'a>) -> Self {
        let (text, mut start) = (reference.text.as_bytes(), [[0; 8]; 3]);
        let length = text.len().min(size_of_val(&start));
        start.as_flattened_mut()[..length].copy_from_slice(&text[..length]);
        let obstacle = match reference.obstacle() {
            None => 0,
            Some(Unresolvable::UnresolvableBase) => 1,
            Some(_) => 2,
        };
        let (base, start) = (reference.base_index as u32, start.map(u64::from_be_bytes));
        Self { base, start, reference: reference.text, obstacle }
    }
}

impl Item<'_> {
    /// Its entry, encoded as a seal signs it.
    pub fn encoded_entry(&self) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        Binder::new(&MemoryLock::default()).bind(self, |_, encoded| {
            bytes = encoded.to_vec();
            Ok(())
        })?;
        Ok(bytes)
    }
}

impl Binder {
    pub(crate) fn new(memory: &MemoryLock) -> Self {
        Self { memory: memory.clone(), targets: Targets::default(), encoded: Vec::new() }
    }

    /// Calls `take` with the entry of `item` and its encoding.
    pub(crate) fn bind(
        &mut self,
        item: &Item,
        take: impl FnOnce(&Entry, &[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut lock = None;
        let groups =
            item.document.map(|document| self.targets.groups(document, &self.memory, &mut lock));
        let taken = groups.transpose().map_err(past(item.name)).and_then(|groups| {
            let groups = groups.unwrap_or_default();
            let header = Header {
                path: item.name.path,
                member: item.name.member,
                content: item.content,
                treatment: item.treatment,
                bindings: groups.iter().map(|group| group.bindings.len() as u64).sum(),
            };
            let entry = Entry { header, groups };
            entry.encode(&mut self.encoded);
            take(&entry, &self.encoded)
        });
        if lock.is_some() {
            *self = Self::new(&self.memory);
        }
        taken
    }
}

impl Targets {
    /// Resolves every distinct reference. It takes the `lock` once they grow large.
    fn groups<'a>(
        &'a mut self,
        document: &'a Document,
        memory: &MemoryLock,
        lock: &mut Option<MemoryGuard>,
    ) -> Result<Vec<Group<'a>>, Exceeded> {
        let keys = distinct(document);
        let bases = document.bases();
        let base_bytes = |base: &DocumentBase| {
            base.base.uri().len() + base.declared.as_ref().map_or(0, String::len) + BASE_FRAMING
        };
        let mut bytes: usize = bases.iter().map(base_bytes).sum();

        self.text.clear();
        self.spans.clear();
        for key in &keys {
            let start = self.text.len();
            let resolved = match key.obstacle {
                0 => bases[key.base as usize].base.resolve_into(key.reference, &mut self.text),
                1 => Err(Unresolvable::UnresolvableBase),
                _ => Err(Unresolvable::Undecodable),
            };
            bytes += key.reference.len() + (self.text.len() - start) + BINDING_FRAMING;
            limits::BINDING_BYTES.check(bytes)?;
            if lock.is_none() {
                *lock = memory.for_size(bytes as u64);
            }
            self.spans.push(resolved.map(|()| start as u32..self.text.len() as u32));
        }

        let mut groups: Vec<Group> = bases.iter().map(empty_group).collect();
        let mut targets = self.spans.iter().map(|target| match target {
            Ok(range) => Target::Resolved(&self.text[range.start as usize..range.end as usize]),
            Err(reason) => Target::None { reason: *reason },
        });
        for run in keys.chunk_by(|a, b| a.base == b.base) {
            let bindings = &mut groups[run[0].base as usize].bindings;
            bindings.reserve_exact(run.len());
            bindings.extend(run.iter().map(|key| key.reference).zip(&mut targets));
        }
        Ok(groups)
    }
}

fn distinct(document: &Document) -> Vec<Key<'_>> {
    let (mut keys, mut position) = (Vec::with_capacity(document.reading().occurrences.len()), 0);
    document.for_each_with_first(|reference, first| {
        if first == position {
            keys.push(Key::of(reference));
        }
        position += 1;
    });
    keys.sort_unstable();
    keys
}

fn empty_group(base: &DocumentBase) -> Group<'_> {
    Group {
        base: base.base.uri(),
        source: base.base.source(),
        parent: base.parent,
        declared: base.declared.as_deref(),
        encoding: base.base.encoding_name(),
        bindings: Vec::new(),
    }
}
