//! A document that was edited and given another name has no sure partner. So each reference that
//! one document lost and another gained is compared by its text.

use std::collections::HashMap;

use refseal_core::without_query;
use refseal_manifest::entry::{Entry, SignedBinding, changed_bindings};
use refseal_manifest::seal::SealError;

use super::entries::{EditedDocument, ReleaseComparison, Share, is_same, read, side};
use crate::{Change, ChangeCause, Effect};

/// Roughly the memory for removed references. Any more are compared in further rounds.
const ROUND_BYTES: usize = 128 << 20;

/// What a removed reference meant.
struct Meaning {
    base: String,
    target: Option<String>,
    is_own_document: bool,
}

/// What suggests that the document which lost a reference is the one which gained it. Two edits that
/// have none of this in common are only edits.
#[derive(PartialEq, Eq, Hash)]
enum Clue {
    /// The one is new, or most of its references are.
    Came,
    /// The other is gone, or most of its references are.
    Went,
    /// Both have this name.
    Name(String),
}

impl Clue {
    fn name(entry: &Entry) -> Self {
        let name = entry.name().to_string();
        let mut segments = name.rsplit('/');
        // An index page goes by the name of its folder.
        let name = segments.find(|segment| !segment.starts_with("index.")).unwrap_or_default();
        Self::Name(name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned())
    }
}

/// Two meanings of one text are enough, since no binding can agree with both.
type Removed = HashMap<Clue, HashMap<String, Vec<Meaning>>>;

impl ReleaseComparison<'_> {
    pub(super) fn by_text(&mut self) -> Result<(), SealError> {
        let edits = std::mem::take(&mut self.totals.edits);
        if edits.iter().all(|edit| {
            edit.gained == Share::None && edit.lost != Share::Most || edit.numbers.1.is_none()
        }) {
            return Ok(());
        }
        let mut cursors = (self.compared.releases.0.cursor(), self.compared.releases.1.cursor());
        let (mut removed, mut bytes) = (Removed::new(), 0);
        for edit in edits.iter().filter(|edit| edit.lost != Share::None) {
            let (Some(old), new) = read(edit.numbers, &mut cursors)? else { continue };
            if old.is_unread() && new.is_none() {
                self.report(Change::unread(old.name()));
            }
            let pairs = changed_bindings(Some(&old), new.as_ref());
            let lost: Vec<_> = pairs.filter_map(|(was, is)| was.filter(|_| is.is_none())).collect();
            let went = (edit.lost == Share::Most).then_some(Clue::Went);
            for clue in [Clue::Came, Clue::name(&old)].into_iter().chain(went) {
                let meanings = removed.entry(clue).or_default();
                bytes += lost.iter().map(|&was| remember(meanings, &old, was)).sum::<usize>();
            }
            if bytes > ROUND_BYTES {
                self.compare_added(&edits, std::mem::take(&mut removed))?;
                bytes = 0;
            }
        }
        self.compare_added(&edits, removed)
    }

    fn compare_added(
        &mut self,
        edits: &[EditedDocument],
        removed: Removed,
    ) -> Result<(), SealError> {
        let mut cursors = (self.compared.releases.0.cursor(), self.compared.releases.1.cursor());
        for edit in edits.iter().filter(|edit| edit.gained != Share::None && !removed.is_empty()) {
            let (old, Some(new)) = read(edit.numbers, &mut cursors)? else { continue };
            let came = (edit.gained == Share::Most).then_some(Clue::Came);
            let clues = [Clue::Went, Clue::name(&new)].into_iter().chain(came);
            let lists: Vec<_> = clues.filter_map(|clue| removed.get(&clue)).collect();
            for pair in changed_bindings(old.as_ref(), Some(&new)) {
                let (None, Some(is)) = pair else { continue };
                let agrees = |was: &Meaning| {
                    (was.is_own_document && is_own_document(&new, is))
                        || is_same(is.reference, was.side(), side(is))
                        || self.follows(was.target.as_deref(), is.target.uri())
                };
                let mut meanings = lists.iter().filter_map(|list| list.get(is.reference)).flatten();
                if let Some(was) = meanings.find(|meaning| !agrees(meaning)) {
                    let verdict = (Effect::Undecided, Some(ChangeCause::MaybeMoved));
                    self.report(Change::new(
                        new.name(),
                        is.reference,
                        [was.side(), side(is)],
                        verdict,
                    ));
                }
            }
        }
        Ok(())
    }
}

/// Adds what `was` meant, if that is news. Gives roughly the memory that this takes.
fn remember(
    meanings: &mut HashMap<String, Vec<Meaning>>,
    old: &Entry,
    was: SignedBinding,
) -> usize {
    let known = meanings.entry(was.reference.to_owned()).or_default();
    let ((base, target), is_own_document) = (side(was), is_own_document(old, was));
    let is_known = |meaning: &Meaning| {
        meaning.is_own_document && is_own_document
            || is_same(was.reference, meaning.side(), side(was))
    };
    if known.len() >= 2 || known.iter().any(is_known) {
        return 0;
    }
    known.push(Meaning {
        base: base.to_owned(),
        target: target.map(str::to_owned),
        is_own_document,
    });
    256 + was.reference.len() + base.len() + target.map_or(0, str::len)
}

impl Meaning {
    fn side(&self) -> (&str, Option<&str>) {
        (&self.base, self.target.as_deref())
    }
}

fn is_own_document(entry: &Entry, binding: SignedBinding) -> bool {
    let address = |uri| without_query(uri);
    binding.target.uri().map(address) == Some(address(entry.groups[0].base))
}
