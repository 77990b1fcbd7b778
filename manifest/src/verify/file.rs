//! Holds one file against its signed entries.

use std::collections::{HashMap, HashSet, VecDeque};

use super::change::{self, Edit};
use super::compare_entries::Comparison;
use super::later::{Known, Later};
use super::{Cause, Checks, Problem};
use crate::FileError;
use crate::bundle::{Listed, ListedKind};
use crate::entry::{Content, Entry, Members, Treatment};
use crate::note::Coverage;
use crate::pipeline::{Binder, Item, Open, Pipeline, as_unread};
use crate::readers::Revision;
use crate::seal::{self, Cursor, Manifest, SealError, SealedFile};
use crate::{Digest, Error, Hashing, Note};

/// What there is to say about one file.
#[derive(Debug, Default)]
pub(super) struct Findings {
    pub problems: Vec<Problem>,
    pub notes: Vec<Note>,
    pub later: Later,
    /// The files that a site does not serve, as the seal allows.
    pub unserved: u64,
}

impl Findings {
    pub(super) fn add(&mut self, other: Self) {
        self.problems.extend(other.problems);
        self.notes.extend(other.notes);
        self.later += other.later;
        self.unserved += other.unserved;
    }
}

/// One thread's way of checking files.
pub(super) struct Checker<'a> {
    manifest: &'a Manifest,
    checks: &'a Checks<'a>,
    coverage: &'a Coverage<'a>,
    cursor: Cursor<'a>,
    /// Reads at the seal's revision.
    builder: Builder<'a>,
    /// Reads at the current one, where that may differ.
    today: Pipeline<'a>,
}

struct Builder<'a> {
    pipeline: Pipeline<'a>,
    binder: Binder,
    /// Present if the seal is of format 1, which signs a sentence for each unread document.
    sentences: Option<Cursor<'a>>,
}

/// A file as it was found.
#[derive(Clone, Copy)]
struct Found<'a> {
    sealed: &'a SealedFile,
    listed: &'a Listed,
    open: Open<'a>,
}

impl Builder<'_> {
    /// Builds the file's entries again, and calls `each` with every one and its digest.
    fn rebuild(
        &mut self,
        file: Found,
        mut each: impl FnMut(&Item, &Entry, Digest) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut sentences = None;
        self.pipeline.read(
            file.listed,
            file.open,
            &|member| file.sealed.is_bytes_only(member),
            &mut |item| {
                let sentence;
                let mut item = *item;
                // The wording of a sentence is never compared, so the entry is built with the signed one.
                if let (Treatment::Unread(reason), Some(cursor)) =
                    (&mut item.treatment, &mut self.sentences)
                {
                    let sentences =
                        sentences.get_or_insert_with(|| signed_sentences(cursor, file.sealed));
                    let signed = sentences.get_mut(&item.name.member.map(str::to_owned));
                    sentence = signed.and_then(VecDeque::pop_front).unwrap_or_default();
                    reason.signed = &sentence;
                }
                self.binder.bind(&item, |entry, encoded| each(&item, entry, Digest::of(encoded)))
            },
        )
    }
}

/// The sentences of the unread entries of `file`, by member. An entry that does not decode has none,
/// and is reported when it is compared.
fn signed_sentences(
    cursor: &mut Cursor,
    file: &SealedFile,
) -> HashMap<Option<String>, VecDeque<String>> {
    let mut sentences = HashMap::<_, VecDeque<_>>::new();
    for number in file.entries.clone() {
        if let Ok(Entry { header, .. }) = decode(cursor, number)
            && let Treatment::Unread(reason) = header.treatment
        {
            sentences
                .entry(header.member.map(str::to_owned))
                .or_default()
                .push_back(reason.signed.to_owned());
        }
    }
    cursor.shed();
    sentences
}

impl<'a> Checker<'a> {
    pub(crate) fn new(
        manifest: &'a Manifest,
        checks: &'a Checks<'a>,
        coverage: &'a Coverage<'a>,
    ) -> Self {
        let detail = checks.observer.is_some_and(|observer| observer.detail);
        let statement = manifest.statement();
        let [pipeline, today] = [statement.reader_revision(), Revision::CURRENT].map(|revision| {
            Pipeline::new(
                manifest.location(),
                statement.rules,
                revision,
                detail,
                coverage.listing,
                &manifest.memory,
            )
        });
        let sentences = (statement.version == 1).then(|| manifest.cursor());
        let builder = Builder { pipeline, binder: Binder::new(&manifest.memory), sentences };
        Self { manifest, checks, coverage, cursor: manifest.cursor(), builder, today }
    }

    /// Checks what is `listed` at the path of `sealed`.
    pub(crate) fn check<'f>(
        &mut self,
        sealed: &'f SealedFile,
        listed: &'f Listed,
        open: Open<'f>,
    ) -> Result<Findings, Error> {
        let mut findings = Findings::default();
        let replaced = match (&listed.kind, sealed.content) {
            (ListedKind::Special(what), _) => Some(*what),
            (ListedKind::Link(..), Content::File(_)) => {
                Some("it is now a symlink that is not followed")
            }
            (ListedKind::File | ListedKind::Alias(_), Content::Link(_)) => {
                Some("it was sealed as a symlink, and is now a file")
            }
            _ => None,
        };
        let cause = match replaced {
            Some(what) => Some(Cause::Replaced(what)),
            None => match self.compare(Found { sealed, listed, open }, &mut findings) {
                Err(Error::File(error)) if refseal_common::is_damage(&error.cause) => {
                    Some(Cause::Damaged(error.cause.to_string()))
                }
                compared => compared.map(|()| None)?,
            },
        };
        findings
            .problems
            .extend(cause.map(|cause| Problem::changed(listed.path.clone(), Some(cause))));
        Ok(findings)
    }

    fn compare(&mut self, file: Found, findings: &mut Findings) -> Result<(), Error> {
        let (mut digests, mut content, mut invented) = (Vec::new(), None, Vec::new());
        let mut outdated = None::<Known>;
        let rebuilt = self.builder.rebuild(file, |item, entry, digest| {
            if item.is_outdated {
                outdated.get_or_insert_default().add(entry);
            } else if let Some(observer) = self.checks.observer {
                (observer.each)(item);
            }
            self.coverage.note(entry, item, &mut findings.notes);
            invented.extend(seal::invented(self.manifest.location(), item));
            digests.push(digest);
            content = Some(item.content);
            Ok(())
        });
        if let Err(refusal @ (Error::Document { .. } | Error::Ambiguous { .. })) = rebuilt {
            return self.compare_bytes(file, refusal, findings);
        }
        rebuilt?;
        if let Some(known) = outdated {
            findings.later = self.read_as_today(file, &known)?;
        }
        if content == Some(file.sealed.content) {
            findings.problems.extend(invented.into_iter().map(Problem::invented));
        }
        if digests.iter().copied().eq(file
            .sealed
            .entries
            .clone()
            .map(|number| self.manifest.entry_digest(number)))
        {
            return Ok(());
        }

        let _lock = self.manifest.lock_for(file.sealed);
        let explained = if content == Some(file.sealed.content) {
            self.explain_entries(file, &digests, findings)
        } else {
            let mut edit = Edit::default();
            let paired = self.pair(file, &digests, |signed, rebuilt| edit.add(signed, rebuilt));
            findings.problems.push(edit.into_problem(
                file.listed.path.clone(),
                change::cause(file.sealed.content, file.open),
            ));
            paired
        };
        self.cursor.shed();
        if let Err(Error::Seal(damage @ SealError::Malformed(_))) = explained {
            findings.problems.push(Problem::Malformed {
                path: Some(file.listed.path.clone()),
                reason: damage.to_string(),
            });
            return Ok(());
        }
        explained
    }

    /// Shows the observer what today's readers find, and counts what of that is not `known`.
    fn read_as_today(&mut self, file: Found, known: &Known) -> Result<Later, Error> {
        let mut later = Later::default();
        let mut take = |item: &Item| {
            self.builder.binder.bind(item, |entry, _| {
                later += known.lacks(entry);
                self.checks.observer.inspect(|observer| (observer.each)(item));
                Ok(())
            })
        };
        let bytes_only = |member: Option<&str>| file.sealed.is_bytes_only(member);
        let read = self.today.read(file.listed, file.open, &bytes_only, &mut take);
        if let Some(refusal) = Error::refusal_in(read)? {
            as_unread(&file.listed.path, file.open, &refusal, &mut take)?;
        }
        Ok(later)
    }

    /// The bytes are as sealed, so the signer's readers saw them otherwise, or the signer lied.
    fn explain_entries(
        &mut self,
        file: Found,
        digests: &[Digest],
        findings: &mut Findings,
    ) -> Result<(), Error> {
        let (older, accept_drift, location) =
            (self.is_older(), self.checks.accept_drift, self.manifest.location());
        let mut comparison = Comparison { older, accept_drift, location, findings };
        self.pair(file, digests, |signed, rebuilt| comparison.compare(signed, rebuilt))?;
        if !older && findings.problems.is_empty() {
            let reason = "its members are not listed as the container has them".to_owned();
            findings
                .problems
                .push(Problem::Malformed { path: Some(file.listed.path.clone()), reason });
        }
        Ok(())
    }

    /// Today's readers refuse the file. If its bytes differ, that is the verdict all the same.
    fn compare_bytes(
        &self,
        file: Found,
        refusal: Error,
        findings: &mut Findings,
    ) -> Result<(), Error> {
        let path = file.listed.path.clone();
        let fixity = (file.open)()
            .and_then(|opened| Hashing::new(opened).finish())
            .map_err(FileError::at("read", &file.listed.path))?;
        if Content::File(fixity) != file.sealed.content {
            findings
                .problems
                .push(Problem::changed(path, Some(Cause::Refused(refusal.to_string()))));
        } else if self.is_older() {
            findings.notes.push(Note::OlderReader {
                path,
                difference: format!("only its bytes were checked: {refusal}"),
            });
        } else {
            return Err(refusal);
        }
        Ok(())
    }

    /// Whether the seal's revision is one whose entries today's readers cannot give exactly.
    fn is_older(&self) -> bool {
        self.manifest.statement().reader_revision() < Revision::OLDEST_EXACT
    }

    /// Calls `each` with the signed and the rebuilt entry of every member that differs, and of the
    /// file itself. The file is read again, so that no entry is ever kept for this.
    fn pair(
        &mut self,
        file: Found,
        rebuilt: &[Digest],
        mut each: impl FnMut(Option<&Entry>, Option<&Entry>),
    ) -> Result<(), Error> {
        let rebuilt: HashSet<_> = rebuilt.iter().collect();
        let (mut shared, mut unmatched) = (HashSet::new(), Members::default());
        for number in file.sealed.entries.clone() {
            let digest = self.manifest.entry_digest(number);
            if rebuilt.contains(&digest) {
                shared.insert(digest);
            } else {
                unmatched.add(&decode(&mut self.cursor, number)?, number);
            }
        }
        self.builder.rebuild(file, |_, entry, digest| {
            if !shared.contains(&digest) {
                let partner = unmatched.take(entry).map(|number| decode(&mut self.cursor, number));
                each(partner.transpose()?.as_ref(), Some(entry));
            }
            Ok(())
        })?;
        for number in unmatched.rest() {
            each(Some(&decode(&mut self.cursor, number)?), None);
        }
        Ok(())
    }
}

/// An entry as it is signed, defects and all: naming them is the work at hand.
fn decode<'c>(cursor: &'c mut Cursor, number: usize) -> Result<Entry<'c>, SealError> {
    Ok(Entry::decode(cursor.bytes(number)?)?)
}
