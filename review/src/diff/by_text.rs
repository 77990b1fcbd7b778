//! A document that was edited and given another name has no sure partner. So each reference that
//! went with one document and came with another is compared by its text.

use std::collections::HashMap;

use refseal_manifest::entry::{Entry, SignedBinding, changed_bindings};
use refseal_manifest::host::before;
use refseal_manifest::seal::SealError;

use super::entries::{Comparison, Numbers, is_same, read, side};
use crate::change::is_unread;
use crate::{Change, Effect, Reason};

/// Roughly the memory for removed references. Any more are compared in further rounds.
const ROUND_BYTES: usize = 128 << 20;

/// What a removed reference meant.
struct Meaning {
    base: String,
    target: Option<String>,
    is_own_document: bool,
}

/// Two meanings of one text are enough, since no binding can agree with both.
type Removed = HashMap<String, Vec<Meaning>>;

impl Comparison<'_> {
    pub(super) fn by_text(&mut self) -> Result<(), SealError> {
        let unsure = std::mem::take(&mut self.unsure);
        if unsure.iter().all(|(_, new)| new.is_none()) {
            return Ok(());
        }
        let mut cursors = (self.old.cursor(), self.new.cursor());
        let (mut removed, mut bytes) = (Removed::new(), 0);
        for &numbers in unsure.iter().filter(|(old, _)| old.is_some()) {
            let (Some(old), new) = read(numbers, &mut cursors)? else { continue };
            if is_unread(&old) && new.is_none() {
                self.report(Change::unread(&old));
            }
            for pair in changed_bindings(Some(&old), new.as_ref()) {
                let (Some(was), None) = pair else { continue };
                let known = removed.entry(was.reference.to_owned()).or_default();
                let ((base, target), is_own_document) = (side(was), is_own_document(&old, was));
                let is_new = |it: &Meaning| {
                    !(it.is_own_document && is_own_document
                        || is_same(was.reference, it.side(), side(was)))
                };
                if known.len() < 2 && known.iter().all(is_new) {
                    bytes += 256 + was.reference.len() + base.len() + target.map_or(0, str::len);
                    let (base, target) = (base.to_owned(), target.map(str::to_owned));
                    known.push(Meaning { base, target, is_own_document });
                }
            }
            if bytes > ROUND_BYTES {
                self.compare_added(&unsure, std::mem::take(&mut removed))?;
                bytes = 0;
            }
        }
        self.compare_added(&unsure, removed)
    }

    fn compare_added(&mut self, unsure: &[Numbers], removed: Removed) -> Result<(), SealError> {
        let mut cursors = (self.old.cursor(), self.new.cursor());
        for &numbers in unsure.iter().filter(|(_, new)| new.is_some() && !removed.is_empty()) {
            let (old, Some(new)) = read(numbers, &mut cursors)? else { continue };
            for pair in changed_bindings(old.as_ref(), Some(&new)) {
                let (None, Some(is)) = pair else { continue };
                let agrees = |was: &Meaning| {
                    (was.is_own_document && is_own_document(&new, is))
                        || is_same(is.reference, was.side(), side(is))
                        || self.follows(was.target.as_deref(), is.target.uri())
                };
                if let Some(was) =
                    removed.get(is.reference).into_iter().flatten().find(|it| !agrees(it))
                {
                    let verdict = (Effect::Undecided, Some(Reason::MaybeMoved));
                    self.report(Change::new(&new, is.reference, [was.side(), side(is)], verdict));
                }
            }
        }
        Ok(())
    }
}

impl Meaning {
    fn side(&self) -> (&str, Option<&str>) {
        (&self.base, self.target.as_deref())
    }
}

fn is_own_document(entry: &Entry, binding: SignedBinding) -> bool {
    let address = |uri| before(uri, &['?', '#']);
    binding.target.uri().map(address) == Some(address(entry.groups[0].base))
}
