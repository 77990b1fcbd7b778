//! Compares the bindings of a file in one seal with those of its partner in the other.

use std::collections::HashMap;

use refseal_core::Base;
use refseal_manifest::entry::{
    Entry, Members, Relocate, SignedBinding, Treatment, changed_bindings,
};
use refseal_manifest::host::uses_base;
use refseal_manifest::host::{follows, place};
use refseal_manifest::readers::Revision;
use refseal_manifest::seal::{Manifest, SealError, SealedFile};

use crate::change::{ABSENT, Side};
use crate::older::{had_no_reader, may_have_missed};
use crate::release::ReleaseCursor;
use crate::{Change, ChangeCause, Effect, Release};

/// The numbers of an old entry and a new one.
pub(super) type EntryNumbers = (Option<usize>, Option<usize>);

pub(super) type Cursors<'a> = (ReleaseCursor<'a>, ReleaseCursor<'a>);

/// What all threads of a comparison share.
pub(super) struct ComparedReleases<'a> {
    pub releases: (&'a Release<'a>, &'a Release<'a>),
    pub old: &'a Manifest,
    pub new: &'a Manifest,
    /// The new path of each renamed file.
    pub renamed: HashMap<&'a str, &'a str>,
    /// The old and new path of each renamed folder, with their slashes.
    pub folders: Vec<(&'a str, &'a str)>,
    /// Whether references that follow the bundle are reported, and not only counted.
    pub lists_all: bool,
}

/// What a comparison finds beside the changes that it reports.
#[derive(Default)]
pub(super) struct ComparisonTotals {
    pub uncovered: Vec<String>,
    pub unread: Vec<String>,
    pub followed: u64,
    pub edits: Vec<EditedDocument>,
}

impl ComparisonTotals {
    pub(super) fn then(mut self, later: Self) -> Self {
        self.uncovered.extend(later.uncovered);
        self.unread.extend(later.unread);
        self.followed += later.followed;
        self.edits.extend(later.edits);
        self
    }
}

pub(super) struct ReleaseComparison<'a> {
    pub compared: &'a ComparedReleases<'a>,
    pub totals: ComparisonTotals,
    /// Whether the two files that are being compared were read by different revisions.
    has_other_readers: bool,
    report: &'a mut dyn FnMut(Change),
}

/// A document that lost or gained references, which may have gone to another or come from one.
#[derive(Clone, Copy)]
pub(super) struct EditedDocument {
    pub numbers: EntryNumbers,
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
    (was, is): EntryNumbers,
    (old, new): &'c mut Cursors,
) -> Result<(Option<Entry<'c>>, Option<Entry<'c>>), SealError> {
    Ok((
        was.map(|number| old.entry(number)).transpose()?,
        is.map(|number| new.entry(number)).transpose()?,
    ))
}

pub(super) fn side(binding: SignedBinding<'_>) -> Side<'_> {
    (binding.group.base, binding.target.uri())
}

impl<'a> ReleaseComparison<'a> {
    pub(super) fn new(
        compared: &'a ComparedReleases<'a>,
        totals: ComparisonTotals,
        report: &'a mut dyn FnMut(Change),
    ) -> Self {
        Self { compared, totals, has_other_readers: false, report }
    }

    pub(super) fn report(&mut self, change: Change) {
        (self.report)(change);
    }

    pub(super) fn files(
        &mut self,
        was: Option<&SealedFile>,
        is: Option<&SealedFile>,
        cursors: &mut Cursors,
    ) -> Result<(), SealError> {
        let (old_release, new_release) = self.compared.releases;
        let old = was.map_or(0..0, |file| old_release.entries(file));
        let new = is.map_or(0..0, |file| new_release.entries(file));
        let revisions = was
            .map(|file| old_release.revision_of(file))
            .zip(is.map(|file| new_release.revision_of(file)));
        self.has_other_readers = revisions.is_some_and(|(old, new)| old != new)
            && self.compared.old.statement().rules == self.compared.new.statement().rules;
        if let Some(is) = is
            && self.may_hide_a_change(was, is, cursors)?
        {
            self.report(Change::of_older_revision(&is.path));
            if cursors.1.entry(new.end - 1)?.header.treatment == Treatment::Bytes {
                return Ok(());
            }
        }
        if let Some((was, is)) = was.zip(is)
            && was.content == is.content
            && !self.has_moved(&was.path, &is.path)
        {
            let digests = old.clone().map(|number| old_release.entry_digest(number));
            if digests.eq(new.clone().map(|number| new_release.entry_digest(number))) {
                return Ok(());
            }
            // The same bytes at the same address mean the same, whoever reads them or does not.
            let (was, is) = (cursors.0.entry(old.end - 1)?, cursors.1.entry(new.end - 1)?);
            if self.has_other_readers || was.is_unread() || is.is_unread() {
                self.note_uncovered(&was, &is);
                return Ok(());
            }
        }
        if was.zip(is).is_some_and(|(was, is)| was.content == is.content) && self.has_other_readers
        {
            let was = cursors.0.entry(old.end - 1)?;
            for number in new {
                let is = cursors.1.entry(number)?;
                if is.header.member.is_none() {
                    self.note_uncovered(&was, &is);
                }
                if is.is_unread() {
                    self.report(Change::unread(is.name()));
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
            let old = partner.map(|number| cursors.0.entry(number)).transpose()?;
            self.entries(old.as_ref(), Some(&entry), (partner, Some(number)));
        }
        for number in members.rest() {
            self.entries(Some(&cursors.0.entry(number)?), None, (Some(number), None));
        }
        Ok(())
    }

    /// Whether a reference that an older revision did not read may be retargeted.
    fn may_hide_a_change(
        &self,
        was: Option<&SealedFile>,
        is: &SealedFile,
        cursors: &mut Cursors,
    ) -> Result<bool, SealError> {
        let (old_release, new_release) = self.compared.releases;
        let new_revision = new_release.revision_of(is);
        let old_revision = was.map_or(Revision::CURRENT, |was| old_release.revision_of(was));
        if old_revision.min(new_revision) == Revision::CURRENT {
            return Ok(false);
        }
        let new = cursors.1.entry(new_release.entries(is).end - 1)?;
        let Some(was) = was else { return Ok(had_no_reader(&new, new_revision)) };
        let has_moved = self.has_moved(&was.path, &is.path);
        // Today's entry of the same bytes shows what the old seal lacks.
        if was.content == is.content && (!has_moved || new_revision == Revision::CURRENT) {
            return Ok(false);
        }
        let old = cursors.0.entry(old_release.entries(was).end - 1)?;
        let [old_bases, new_bases] = [&old, &new].map(|entry| {
            entry.groups.iter().filter(|group| group.declared.is_some()).map(|group| group.base)
        });
        let has_other_bases = has_moved || old_bases.ne(new_bases);
        let hides = |entry, revision| {
            had_no_reader(entry, revision) || has_other_bases && may_have_missed(entry, revision)
        };
        Ok(hides(&old, old_revision) || hides(&new, new_revision))
    }

    pub(super) fn has_moved(&self, was: &str, is: &str) -> bool {
        self.compared.old.location().address(was) != self.compared.new.location().address(is)
    }

    fn note_uncovered(&mut self, old: &Entry, new: &Entry) -> bool {
        let is_read =
            |entry: &Entry| !entry.is_unread() && entry.header.treatment != Treatment::Bytes;
        let is_uncovered = is_read(old) && !is_read(new);
        self.totals.uncovered.extend(is_uncovered.then(|| new.name().to_string()));
        is_uncovered
    }

    fn entries(&mut self, old: Option<&Entry>, new: Option<&Entry>, numbers: EntryNumbers) {
        match (old, new) {
            (Some(old), Some(new)) if !self.is_comparable(old, new) => return,
            (None, Some(new)) if new.is_unread() => self.report(Change::unread(new.name())),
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
            self.totals.edits.push(EditedDocument { numbers, lost, gained });
        }
    }

    /// Deals with two entries whose lists of bindings do not show what changed.
    fn is_comparable(&mut self, old: &Entry, new: &Entry) -> bool {
        let (was, is) = (&old.header, &new.header);
        let differs = was.content != is.content || self.has_moved(was.path, is.path);
        let is_new_unread = self.note_uncovered(old, new) || new.is_unread();
        if differs && (old.is_unread() || is_new_unread) {
            self.totals.unread.extend(old.is_unread().then(|| new.name().to_string()));
            self.report(Change::unread(new.name()));
        } else if self.has_other_readers && was.content == is.content {
            self.replay(old, new);
            return false;
        }
        !is_new_unread
    }

    /// What the new readers see in the bytes of `new` is what the old seal would have, in the file of `old`.
    fn replay(&mut self, old: &Entry, new: &Entry) {
        let now = self.compared.new.location().address(new.header.path);
        let before = self.compared.old.location().address(old.header.path);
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

    fn one_sided(&mut self, effect: Effect, (entry, binding): (&Entry, SignedBinding)) {
        let (manifest, sides) = match effect {
            Effect::Added => (self.compared.new, [ABSENT, side(binding)]),
            _ => (self.compared.old, [side(binding), ABSENT]),
        };
        let inside = binding.target.uri().and_then(|target| place(manifest.location(), target));
        let cause = inside.is_none().then_some(ChangeCause::Outside);
        self.report(Change::new(entry.name(), binding.reference, sides, (effect, cause)));
    }

    fn bindings(
        &mut self,
        (old, was): (&Entry, SignedBinding),
        (new, is): (&Entry, SignedBinding),
    ) {
        // Readers that now follow other rules have not changed what the old document meant.
        let rules = new.rules().filter(|_| self.has_other_readers && old.rules() != new.rules());
        let base = rules.and_then(|by| Base::located(was.group.base, was.group.source, by).ok());
        let again = base.and_then(|base| base.resolve(was.reference).ok());
        self.judge((was.group.base, again.as_deref().or(was.target.uri())), (new, is), || {
            if was.group.base == is.group.base {
                ChangeCause::Rules
            } else if old.declarations(was.group).eq(new.declarations(is.group)) {
                moved_cause(old, new, is)
            } else {
                ChangeCause::DeclaredBase
            }
        });
    }

    fn judge(
        &mut self,
        was: Side,
        (new, is): (&Entry, SignedBinding),
        cause: impl Fn() -> ChangeCause,
    ) {
        let verdict = match (was.1, is.target.uri()) {
            _ if is_same(is.reference, was, side(is)) => return,
            (None, None) => (Effect::Undecided, Some(ChangeCause::NoTarget)),
            (old, new) if self.follows(old, new) => (Effect::Follows, None),
            _ => (Effect::Retargeted, Some(cause())),
        };
        if verdict.0 == Effect::Follows && !self.compared.lists_all {
            self.totals.followed += 1;
        } else {
            self.report(Change::new(new.name(), is.reference, [was, side(is)], verdict));
        }
    }

    pub(super) fn follows(&self, old: Option<&str>, new: Option<&str>) -> bool {
        follows(
            (self.compared.old.location(), old),
            (self.compared.new.location(), new),
            |was, is| {
                let is_in_renamed_folder = |(from, to): &(&str, &str)| {
                    was.strip_prefix(from).is_some_and(|rest| is.strip_prefix(to) == Some(rest))
                };
                match self.compared.renamed.get(self.compared.old.served(was)) {
                    Some(new_path) => *new_path == self.compared.new.served(is),
                    // The file is gone, or never was there.
                    None => self.compared.folders.iter().any(is_in_renamed_folder),
                }
            },
        )
    }
}

/// Whether `reference` is known to lead to the same address on both sides.
pub(super) fn is_same(reference: &str, old: Side, new: Side) -> bool {
    old.1 == new.1 && (old.1.is_some() || old.0 == new.0 || !uses_base(reference, old.0))
}

/// Why a binding has another target, though its document declares the same base.
fn moved_cause(old: &Entry, new: &Entry, is: SignedBinding) -> ChangeCause {
    let base = new.rules().and_then(|by| Base::located(is.group.base, is.group.source, by).ok());
    match base.map(|base| ChangeCause::of(&base, is.reference, new, is.group)) {
        _ if old.header.path != new.header.path => ChangeCause::DocumentMoved,
        Some(ChangeCause::Absolute | ChangeCause::AbsoluteBase) | None => ChangeCause::Rules,
        Some(reason) => reason,
    }
}
