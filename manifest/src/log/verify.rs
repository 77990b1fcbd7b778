//! Verifying a log or an excerpt.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use super::limits::LISTED_PROBLEMS;
use super::tree::GrowingTree;
use super::walk::Walk;
use super::{Checkpoint, LogError, Reader, SignedRecord};
use crate::signing::PublicKey;
use crate::trust::{Policy, TrustProblem};
use crate::verify::{Checks, Problem, Report, Verified};
use crate::{Count, Digest, Note, Progress};

/// What was read of a log.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// The number of records.
    pub records: u64,
    /// How many of them a trusted checkpoint covers.
    pub checkpointed: u64,
    /// The record's number, if this is an excerpt.
    pub excerpt: Option<u64>,
    /// The number of problems that are counted, and not listed.
    pub unlisted_problems: u64,
    #[serde(skip)]
    reader: Reader,
    #[serde(skip)]
    last: Option<Digest>,
}

/// A log, or an excerpt, that passed every check.
pub type VerifiedLog = Verified<Summary>;

impl VerifiedLog {
    /// Reads the verified records again, oldest first, into `state`. That is given back only if
    /// they were the same records; any that were added since the log was opened are left out.
    pub fn fold<T>(
        &self,
        mut state: T,
        mut each: impl FnMut(&mut T, SignedRecord),
    ) -> Result<T, LogError> {
        let (Summary { reader, last, .. }, mut is_last) = (self.summary(), false);
        reader.unverified_records(|signed| {
            is_last = Some(signed.id) == *last;
            each(&mut state, signed);
            Ok::<_, LogError>(())
        })?;
        let changed = || reader.failed(Problem::truncated("it has changed since it was verified"));
        is_last.then_some(state).ok_or_else(changed)
    }
}

/// The first record, and the number of records, that a key signed. There is one for each key and
/// each number of checkpoints that end before the record, as those records are dated alike.
type Signers = BTreeMap<(usize, PublicKey), (u64, u64)>;

/// A verification in progress.
struct Run<'a> {
    reader: &'a Reader,
    report: Report<Summary>,
    checkpoints: Vec<Checkpoint>,
    signers: Signers,
}

impl Reader {
    /// Checks each record's signature and signer, the chain, every target and stored content, and
    /// that the log extends `checkpoints`, each as it came from being read. What fails goes into the
    /// report; an error means that it could not be checked.
    ///
    /// `progress` hears of the bytes of records.
    pub fn verify(
        &self,
        checks: &Checks,
        checkpoints: impl IntoIterator<Item = Result<Checkpoint, LogError>>,
        progress: &dyn Progress,
    ) -> Result<Report<Summary>, LogError> {
        let refuse = |reason: &str| Err(LogError::Refused(reason.to_owned()));
        if checks.policy.threshold().get() > 1 {
            return refuse("a record has one signer, so no log can meet a threshold above 1");
        } else if checks.id.is_some() || checks.found_at.is_some() {
            return refuse("a log has no id and no base that could be demanded");
        }
        let reader = self.clone();
        let summary = Summary {
            records: 0,
            checkpointed: 0,
            excerpt: None,
            unlisted_problems: 0,
            reader,
            last: None,
        };
        let mut run = Run {
            reader: self,
            report: Report::new(summary),
            checkpoints: Vec::new(),
            signers: Signers::new(),
        };
        let mut given = 0;
        for checkpoint in checkpoints {
            given += 1;
            let checkpoint = run.or_problem(checkpoint)?;
            run.checkpoints.extend(checkpoint);
        }
        let mismatches =
            if self.end.is_some() { run.check_log(progress)? } else { run.check_excerpt(checks)? };
        let mut report = run.check_trust(mismatches, checks.policy);
        let Summary { records, checkpointed, .. } = report.summary;
        // If checkpoints were given and none counts, the problems say so.
        if self.end.is_some() && (given == 0 || (1..records).contains(&checkpointed)) {
            report.notes.push(Note::NoCheckpoint { checkpointed, later: records - checkpointed });
        }
        report.notes.extend(self.torn_writes());
        report.problems.sort_by_key(|problem| problem.record().unwrap_or(u64::MAX));
        Ok(report)
    }
}

impl Run<'_> {
    fn fail(&mut self, problems: impl IntoIterator<Item = Problem>) {
        for problem in problems {
            match LISTED_PROBLEMS.check(self.report.problems.len() + 1) {
                Ok(()) => self.report.problems.push(problem),
                Err(_) => self.report.summary.unlisted_problems += 1,
            }
        }
    }

    /// Turns a file's failed check into a problem of the report.
    fn or_problem<T>(&mut self, read: Result<T, LogError>) -> Result<Option<T>, LogError> {
        let Err(LogError::Failed { path, problem }) = read else { return read.map(Some) };
        self.fail([problem.in_file(&path)]);
        Ok(None)
    }

    fn count_signer(&mut self, number: u64, key: PublicKey) {
        let earlier = self.checkpoints.iter().filter(|it| it.size() < number).count();
        self.signers.entry((earlier, key)).or_insert((number, 0)).1 += 1;
    }

    /// Checks every record. Gives, for each checkpoint, how the log departs from it.
    fn check_log(&mut self, progress: &dyn Progress) -> Result<Vec<Option<Problem>>, LogError> {
        let mut tree = GrowingTree::remembering(self.checkpoints.iter().map(Checkpoint::size));
        for (position, step) in (1..).zip(Walk::new(self.reader, true, progress)) {
            let step = match step {
                Err(LogError::Failed { problem, .. }) => {
                    self.fail([*problem]);
                    break;
                }
                step => step?,
            };
            let id = step.signed.as_ref().map_or_else(|| Digest::of(&step.bytes), |it| it.id);
            (self.report.summary.records, self.report.summary.last) = (position, Some(id));
            self.fail(step.problems);
            step.signed.inspect(|signed| self.count_signer(position, signed.signer.clone()));
            if !self.checkpoints.is_empty() {
                tree.push(id, false);
            }
        }
        Ok(self.checkpoints.iter().map(|checkpoint| checkpoint.problem(&tree)).collect())
    }

    /// The same for an excerpt, whose own checkpoint joins the others.
    fn check_excerpt(&mut self, checks: &Checks) -> Result<Vec<Option<Problem>>, LogError> {
        self.fail((!checks.excerpt).then_some(Problem::LogExcerpt));
        let Some((excerpt, own)) = self.or_problem(self.reader.excerpt())? else {
            return Ok(Vec::new());
        };
        if let Some(other) = self.checkpoints.iter().find(|other| other.size() != own.size()) {
            return Err(LogError::Refused(format!(
                "the excerpt was made for a checkpoint of {}, and {} covers {}",
                Count::of(own.size(), "record"),
                other.path.display(),
                Count(other.size())
            )));
        }
        let (signed, problems) = Walk::new(self.reader, true, &()).check(&excerpt.record)?;
        let Some(signed) = signed else {
            self.fail(problems);
            return Ok(Vec::new());
        };
        self.fail(problems.into_iter().map(|problem| problem.in_record(signed.number)));
        let summary = &mut self.report.summary;
        (summary.records, summary.excerpt, summary.last) =
            (1, Some(signed.number), Some(signed.id));
        self.report.notes.push(Note::Excerpt { number: signed.number, of: own.size() });
        self.checkpoints.push(own);
        self.count_signer(signed.number, signed.signer.clone());
        Ok(self.checkpoints.iter().map(|checkpoint| excerpt.problem(&signed, checkpoint)).collect())
    }

    /// Checks who signed the checkpoints. Then it checks each key of a record, at the earliest time
    /// that a trusted checkpoint proves for that record, or else now.
    fn check_trust(mut self, mismatches: Vec<Option<Problem>>, policy: &Policy) -> Report<Summary> {
        let mut trusted = Vec::<(u64, Option<Timestamp>)>::new();
        for (checkpoint, mismatch) in std::mem::take(&mut self.checkpoints).iter().zip(mismatches) {
            let (judgement, path) = (policy.judge(&checkpoint.envelope), &checkpoint.path);
            if judgement.problems.is_empty() && mismatch.is_none() {
                let counting = judgement.signers.iter().filter(|signer| signer.counts);
                trusted.push((checkpoint.size(), counting.filter_map(|it| it.proven_time).min()));
            }
            let note = |note| Note::OnCheckpoint { path: path.display().to_string(), note };
            self.report.notes.extend(judgement.notes.into_iter().map(note));
            let problems =
                judgement.problems.into_iter().map(|it| Problem::Trust(it).in_file(path));
            self.fail(problems.chain(mismatch));
        }
        let Self { mut report, signers, .. } = self;
        let covered = trusted.iter().map(|(size, _)| *size).max().unwrap_or(0);
        report.summary.checkpointed = covered.min(report.summary.records);

        let mut by_time = BTreeMap::new();
        for ((_, key), (first, count)) in signers {
            let proven = trusted.iter().filter(|it| first <= it.0).filter_map(|it| it.1).min();
            by_time.entry((key, proven)).or_insert((first, 0)).1 += count;
        }
        let mut by_time = Vec::from_iter(by_time);
        by_time.sort_unstable_by_key(|(_, (first, _))| *first);
        for ((key, proven), (first, count)) in by_time {
            let signer = policy.report(key, proven);
            // These are few, and one may be the first bad record, so they are listed past the limit.
            if !signer.counts {
                let problem = Problem::Trust(TrustProblem::Untrusted(signer.clone())).into();
                report.problems.push(Problem::InLog {
                    record: Some(first),
                    later: count - 1,
                    path: None,
                    problem,
                });
            }
            report.signers.push(signer);
        }
        report
    }
}
