//! Compares the bindings of a file in one seal with those of its partner in the other.

use std::collections::HashMap;

use refseal_core::Base;
use refseal_manifest::entry::{
    Entry, Members, Relocate, SignedBinding, Treatment, changed_bindings,
};
use refseal_manifest::host::uses_base;
use refseal_manifest::host::{follows, place};
use refseal_manifest::seal::{Cursor, Manifest, SealError, SealedFile};

use super::Diff;
use crate::change::{ABSENT, Side};
use crate::{Change, Effect, Reason};

/// The numbers of an old entry and a new one.
pub(super) type Numbers = (Option<usize>, Option<usize>);

pub(super) type Cursors<'a> = (Cursor<'a>, Cursor<'a>);

pub(super) struct Comparison<'a> {
    pub old: &'a Manifest,
    pub new: &'a Manifest,
    /// The new path of each renamed file.
    pub renamed: HashMap<&'a str, &'a str>,
    pub diff: Diff,
    pub each: &'a mut dyn FnMut(&Change),
    pub edits: Vec<Edit>,
}

/// A document that lost or gained references, which may have gone to another or come from one.
#[derive(Clone, Copy)]
pub(super) struct Edit {
    pub numbers: Numbers,
    pub lost: Share,
    pub gained: Share,
}

/// How many of a document's references.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Share {
    None,
    Some,
    Most,
}

impl Share {
    fn of(count: u64, entry: Option<&Entry>) -> Self {
        match entry {
            Some(entry) if 2 * count > entry.header.bindings => Self::Most,
            _ if count > 0 => Self::Some,
            _ => Self::None,
        }
    }
}

pub(super) fn read<'c>(
    (was, is): Numbers,
    (old, new): &'c mut Cursors,
) -> Result<(Option<Entry<'c>>, Option<Entry<'c>>), SealError> {
    Ok((was.map(|it| old.entry(it)).transpose()?, is.map(|it| new.entry(it)).transpose()?))
}

pub(super) fn side(binding: SignedBinding<'_>) -> Side<'_> {
    (binding.group.base, binding.target.uri())
}

impl Comparison<'_> {
    pub(super) fn report(&mut self, change: Change) {
        self.diff.changes.add(&change);
        (self.each)(&change);
    }

    pub(super) fn files(
        &mut self,
        was: Option<&SealedFile>,
        is: Option<&SealedFile>,
        cursors: &mut Cursors,
    ) -> Result<(), SealError> {
        let [old, new] = [was, is].map(|file| file.map_or(0..0, |file| file.entries.clone()));
        if let Some((was, is)) = was.zip(is)
            && was.content == is.content
            && !self.has_moved(&was.path, &is.path)
        {
            let digests = old.clone().map(|number| self.old.entry_digest(number));
            if digests.eq(new.clone().map(|number| self.new.entry_digest(number))) {
                return Ok(());
            }
            // The same bytes at the same address mean the same, whoever reads them or does not.
            let (was, is) = (cursors.0.entry(old.end - 1)?, cursors.1.entry(new.end - 1)?);
            if self.has_other_readers() || was.is_unread() || is.is_unread() {
                self.note_uncovered(&was, &is);
                return Ok(());
            }
        }
        if was.zip(is).is_some_and(|(was, is)| was.content == is.content)
            && self.has_other_readers()
        {
            let was = cursors.0.entry(old.end - 1)?;
            for number in new {
                let is = cursors.1.entry(number)?;
                if is.header.member.is_none() {
                    self.note_uncovered(&was, &is);
                }
                if is.is_unread() {
                    self.report(Change::unread(&is));
                }
                self.replay(&was, &is);
            }
            return Ok(());
        }
        let mut members = Members::default();
        for number in old {
            members.add(&cursors.0.entry(number)?, number);
        }
        for number in new {
            let entry = cursors.1.entry(number)?;
            let partner = members.take(&entry);
            let old = partner.map(|it| cursors.0.entry(it)).transpose()?;
            self.entries(old.as_ref(), Some(&entry), (partner, Some(number)));
        }
        for number in members.rest() {
            self.entries(Some(&cursors.0.entry(number)?), None, (Some(number), None));
        }
        Ok(())
    }

    fn has_moved(&self, was: &str, is: &str) -> bool {
        self.old.location().address(was) != self.new.location().address(is)
    }

    fn note_uncovered(&mut self, old: &Entry, new: &Entry) -> bool {
        let is_read =
            |entry: &Entry| !entry.is_unread() && entry.header.treatment != Treatment::Bytes;
        let is_uncovered = is_read(old) && !is_read(new);
        self.diff.uncovered.extend(is_uncovered.then(|| new.name().to_string()));
        is_uncovered
    }

    fn entries(&mut self, old: Option<&Entry>, new: Option<&Entry>, numbers: Numbers) {
        match (old, new) {
            (Some(old), Some(new)) if !self.is_comparable(old, new) => return,
            (None, Some(new)) if new.is_unread() => self.report(Change::unread(new)),
            _ => {}
        }
        let (mut removed, mut added) = (0, 0);
        for (was, is) in changed_bindings(old, new) {
            match (old.zip(was), new.zip(is)) {
                (Some(old), Some(new)) => self.bindings(old, new),
                (Some(old), None) => {
                    removed += 1;
                    self.one_sided(Effect::Removed, old);
                }
                (None, Some(new)) => {
                    added += 1;
                    self.one_sided(Effect::Added, new);
                }
                (None, None) => {}
            }
        }
        let is_gone_unread = old.is_some_and(Entry::is_unread) && new.is_none();
        let lost = if is_gone_unread { Share::Most } else { Share::of(removed, old) };
        let gained = Share::of(added, new);
        if (lost, gained) != (Share::None, Share::None) {
            self.edits.push(Edit { numbers, lost, gained });
        }
    }

    /// Deals with two entries whose lists of bindings do not show what changed.
    fn is_comparable(&mut self, old: &Entry, new: &Entry) -> bool {
        let (was, is) = (&old.header, &new.header);
        let differs = was.content != is.content || self.has_moved(was.path, is.path);
        let is_new_unread = self.note_uncovered(old, new) || new.is_unread();
        if differs && (old.is_unread() || is_new_unread) {
            self.diff.unread.extend(old.is_unread().then(|| new.name().to_string()));
            self.report(Change::unread(new));
        } else if self.has_other_readers() && was.content == is.content {
            self.replay(old, new);
            return false;
        }
        !is_new_unread
    }

    /// What the new readers see in the bytes of `new` is what the old seal would hold, in the file of `old`.
    fn replay(&mut self, old: &Entry, new: &Entry) {
        let now = self.new.location().address(new.header.path);
        let before = self.old.location().address(old.header.path);
        let signed = old.groups.first().filter(|_| old.header.member == new.header.member);
        let address = signed.map(|group| group.base.to_owned());
        let Some(address) = address.or_else(|| new.address_with_file_at(&now, &before)) else {
            return;
        };
        new.replay_at(&address, |at| {
            let then = (at.new_base.map_or("", Base::uri), at.new_target);
            self.judge(then, (new, at.binding), || moved_cause(old, new, at.binding));
        });
    }

    fn has_other_readers(&self) -> bool {
        let (old, new) = (self.old.statement(), self.new.statement());
        old.revision != new.revision && old.rules == new.rules
    }

    fn one_sided(&mut self, effect: Effect, (entry, binding): (&Entry, SignedBinding)) {
        let (manifest, sides) = match effect {
            Effect::Added => (self.new, [ABSENT, side(binding)]),
            _ => (self.old, [side(binding), ABSENT]),
        };
        let inside = binding.target.uri().and_then(|target| place(manifest.location(), target));
        let cause = inside.is_none().then_some(Reason::Outside);
        self.report(Change::new(entry, binding.reference, sides, (effect, cause)));
    }

    fn bindings(
        &mut self,
        (old, was): (&Entry, SignedBinding),
        (new, is): (&Entry, SignedBinding),
    ) {
        // Readers that now follow other rules have not changed what the old document meant.
        let rules = new.rules().filter(|_| self.has_other_readers() && old.rules() != new.rules());
        let base = rules.and_then(|by| Base::located(was.group.base, was.group.source, by).ok());
        let again = base.and_then(|base| base.resolve(was.reference).ok());
        self.judge((was.group.base, again.as_deref().or(was.target.uri())), (new, is), || {
            if was.group.base == is.group.base {
                Reason::Rules
            } else if old.declarations(was.group).eq(new.declarations(is.group)) {
                moved_cause(old, new, is)
            } else {
                Reason::DeclaredBase
            }
        });
    }

    fn judge(&mut self, was: Side, (new, is): (&Entry, SignedBinding), cause: impl Fn() -> Reason) {
        let verdict = match (was.1, is.target.uri()) {
            _ if is_same(is.reference, was, side(is)) => return,
            (None, None) => (Effect::Undecided, Some(Reason::NoTarget)),
            (old, new) if self.follows(old, new) => (Effect::Follows, None),
            _ => (Effect::Retargeted, Some(cause())),
        };
        self.report(Change::new(new, is.reference, [was, side(is)], verdict));
    }

    pub(super) fn follows(&self, old: Option<&str>, new: Option<&str>) -> bool {
        follows((self.old.location(), old), (self.new.location(), new), |was, is| {
            self.renamed.get(self.old.served(was)) == Some(&self.new.served(is))
        })
    }
}

/// Whether `reference` is known to lead to the same address on both sides.
pub(super) fn is_same(reference: &str, old: Side, new: Side) -> bool {
    old.1 == new.1 && (old.1.is_some() || old.0 == new.0 || !uses_base(reference, old.0))
}

/// Why a binding has another target, though its document declares the same base.
fn moved_cause(old: &Entry, new: &Entry, is: SignedBinding) -> Reason {
    let base = new.rules().and_then(|by| Base::located(is.group.base, is.group.source, by).ok());
    match base.map(|base| Reason::of(&base, is.reference, new, is.group)) {
        _ if old.header.path != new.header.path => Reason::DocumentMoved,
        Some(Reason::Absolute | Reason::AbsoluteBase) | None => Reason::Rules,
        Some(reason) => reason,
    }
}
