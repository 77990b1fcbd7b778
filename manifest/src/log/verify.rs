//! Verifying a log or an excerpt.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::contents::Contents;
use super::excerpt::CHECKPOINT;
use super::reader::{Reader, Step};
use super::signers::{Cover, Signers};
use super::tree::Frontier;
use super::{Checkpoint, Excerpt, Finding, LogError, NoteKind, Problem, ProblemKind, Report};
use crate::Progress;
use crate::count::Count;
use crate::digest::Digest;
use crate::trust::Policy;

/// What to hold a log against.
#[derive(Clone, Copy)]
pub struct Checks<'a> {
    /// Whose signatures count. A record has one signer, so the threshold must be 1.
    pub policy: &'a Policy,
    /// The files of checkpoints that the log must extend.
    pub checkpoints: &'a [PathBuf],
    /// Whether an excerpt may stand in for a whole log.
    pub accept_excerpt: bool,
    /// Hears of the bytes of records that have been checked.
    pub progress: &'a dyn Progress,
}

impl<'a> Checks<'a> {
    /// A whole log, against `policy` and no checkpoint.
    pub fn new(policy: &'a Policy) -> Self {
        Self { policy, checkpoints: &[], accept_excerpt: false, progress: &() }
    }
}

/// Checks each record's signature and signer, the chain, every target, stored content and the
/// checkpoints. What fails goes into the report; an error means that it could not be checked.
pub fn verify(folder: &Path, checks: &Checks) -> Result<Report, LogError> {
    if checks.policy.threshold().get() > 1 {
        let reason = "a record has one signer, so no log can meet a threshold above 1";
        return Err(LogError::Refused(reason.to_owned()));
    }
    let (mut report, mut checkpoints) = (Report::default(), Vec::new());
    for path in checks.checkpoints {
        checkpoints.extend(reported(Checkpoint::read(path), &mut report)?);
    }
    let last = if Excerpt::is_in(folder) {
        verify_excerpt(folder, checkpoints, checks, &mut report)?
    } else {
        verify_whole(folder, &checkpoints, checks, &mut report)?
    };
    Ok(report.conclude(folder, last))
}

/// Turns a file's failed check into a problem of the report.
fn reported<T>(read: Result<T, LogError>, report: &mut Report) -> Result<Option<T>, LogError> {
    let Err(LogError::Failed { path, problem }) = read else { return read.map(Some) };
    report.add(problem.in_file(&path));
    Ok(None)
}

/// Gives the id of the last record.
fn verify_whole(
    folder: &Path,
    checkpoints: &[Checkpoint],
    checks: &Checks,
    report: &mut Report,
) -> Result<Option<Digest>, LogError> {
    let reader = Reader::open(folder)?;
    let mut roots: BTreeMap<_, _> = checkpoints.iter().map(|it| (it.size(), None)).collect();
    let wanted = roots.keys().copied().max().unwrap_or(0);
    let (mut signers, mut tree, mut last) =
        (Signers::between(checkpoints), Frontier::default(), None);
    let ending = reader.walk(Some(&Contents::of(folder)), checks.progress, |position, step| {
        let id = step.signed.as_ref().map_or_else(|| Digest::of(&step.bytes), |signed| signed.id);
        (report.records, last) = (position, Some(id));
        step.problems.into_iter().for_each(|problem| report.add(problem));
        if let Some(signed) = step.signed {
            signers.saw(position, signed.signer);
        }
        if position <= wanted {
            tree.push(id, false);
            roots.entry(position).and_modify(|root| *root = Some(tree.root()));
        }
        ControlFlow::Continue(())
    })?;
    ending.into_iter().for_each(|problem| report.add(problem));

    let mut covers = Vec::new();
    for checkpoint in checkpoints {
        let cover = Cover::of(checkpoint, checks.policy, report);
        match checkpoint.against(report.records, roots[&checkpoint.size()]) {
            Some(problem) => report.add(problem),
            None => covers.extend(cover),
        }
    }
    signers.judge(&covers, checks.policy, report);
    report.checkpointed = covers.iter().map(|cover| cover.size).max().unwrap_or(0);
    report.notes.extend(uncovered(report.records, report.checkpointed, checks));
    report.notes.extend(reader.torn_writes());
    Ok(last)
}

fn uncovered(records: u64, covered: u64, checks: &Checks) -> Option<Finding<NoteKind>> {
    let unseen = "cannot tell whether records were removed from the end";
    if checks.checkpoints.is_empty() {
        let message = format!("with no checkpoint, refseal {unseen}");
        return Some(Finding::new(NoteKind::NoCheckpoint, message));
    }
    (0 < covered && covered < records).then(|| {
        let later = Count::of(records - covered, "record");
        let message = format!("no checkpoint covers the last {later}, so refseal {unseen}");
        Finding::new(NoteKind::NoCheckpoint, message)
    })
}

/// Gives the id of the record.
fn verify_excerpt(
    folder: &Path,
    mut checkpoints: Vec<Checkpoint>,
    checks: &Checks,
    report: &mut Report,
) -> Result<Option<Digest>, LogError> {
    if !checks.accept_excerpt {
        report.add(Problem::new(ProblemKind::Truncated, "this is an excerpt, not a whole log"));
    }
    let own = reported(Checkpoint::read(&folder.join(CHECKPOINT)), report)?;
    let Some((own, excerpt)) = own.zip(reported(Excerpt::read(folder), report)?) else {
        return Ok(None);
    };
    if let Some(other) = checkpoints.iter().find(|other| other.size() != own.size()) {
        return Err(LogError::Refused(format!(
            "the excerpt was made for a checkpoint of {}, and {} covers {}",
            Count::of(own.size(), "record"),
            other.path.display(),
            Count(other.size())
        )));
    }
    let (signed, problems) = Step::examine(&excerpt.record, Some(&Contents::of(folder)))?;
    report.excerpt = signed.as_ref().map(|signed| signed.number);
    problems
        .into_iter()
        .for_each(|problem| report.add(Problem { record: report.excerpt, ..problem }));
    let Some(signed) = signed else { return Ok(None) };
    report.notes.push(Excerpt::note(signed.number, &own));
    checkpoints.push(own);

    let mut covers = Vec::new();
    for checkpoint in &checkpoints {
        let cover = Cover::of(checkpoint, checks.policy, report);
        match excerpt.prove(&signed, checkpoint) {
            Err(problem) => report.add(problem),
            Ok(()) => covers.extend(cover),
        }
    }
    let mut signers = Signers::between(&checkpoints);
    signers.saw(signed.number, signed.signer);
    signers.judge(&covers, checks.policy, report);
    (report.records, report.checkpointed) = (1, u64::from(!covers.is_empty()));
    Ok(Some(signed.id))
}
