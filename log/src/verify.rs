//! Verifying a log or an excerpt.

use std::collections::{BTreeMap, BTreeSet};

use crate::dates::{Dates, Proven};
use crate::limits::LISTED_PROBLEMS;
use crate::tree::GrowingTree;
use crate::walk::Walk;
use crate::{Checkpoint, EXCERPT, LogError, RECORDS, Reader, SignedRecord, Summary, Withheld};
use crate::{Count, Digest, LogNote, Progress};
use crate::{LogFault, LogProblem, LogReport};
use refseal_signing::Draft;
use refseal_signing::PublicKey;
use refseal_signing::{Judgement, Policy, TrustProblem};

/// What a log must meet.
#[derive(Clone, Copy)]
pub struct Checks<'a> {
    /// Whose signatures count.
    pub policy: &'a Policy,
    /// Whether an excerpt will do.
    pub excerpt: bool,
    /// Whether every record must have a proven time.
    pub require_timestamp: bool,
    /// Whether a note that could be avoided fails the check too.
    pub strict: bool,
}

impl<'a> Checks<'a> {
    /// A whole log, by signers that `policy` trusts.
    pub fn new(policy: &'a Policy) -> Self {
        Self { policy, excerpt: false, require_timestamp: false, strict: false }
    }
}

/// The first record, and the number of records, that a key signed. There is one for each key and
/// each number of checkpoints that end before the record, as those records are dated alike.
type Signers = BTreeMap<(usize, PublicKey), (u64, u64)>;

/// A verification in progress.
struct Run<'a> {
    reader: &'a Reader,
    report: Draft<Summary>,
    policy: &'a Policy,
    checkpoints: Vec<Checkpoint>,
    /// What the policy makes of each checkpoint's signatures.
    judgements: Vec<Judgement>,
    dates: Dates,
    signers: Signers,
    /// The records that are withheld, and whose content is in the log all the same.
    still_stored: BTreeSet<u64>,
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
    ) -> Result<LogReport, LogError> {
        let refuse = |reason: &str| Err(LogError::Refused(reason.to_owned()));
        if checks.policy.threshold().get() > 1 {
            return refuse("a record has one signer, so no log can meet a threshold above 1");
        }
        let mut run = Run {
            reader: self,
            report: Draft::new(Summary::new(self)),
            policy: checks.policy,
            checkpoints: Vec::new(),
            judgements: Vec::new(),
            dates: Dates::default(),
            signers: Signers::new(),
            still_stored: BTreeSet::new(),
        };
        // That file would make a log of an excerpt, and then no other file would be looked at.
        if checks.excerpt && self.end.is_some() && self.files.open(EXCERPT).is_ok() {
            run.fail([
                LogFault::Added { path: self.folder.join(RECORDS).display().to_string() }.into()
            ]);
        }
        let mut given = 0;
        for checkpoint in checkpoints {
            given += 1;
            let checkpoint = run.or_problem(checkpoint)?;
            run.checkpoints.extend(checkpoint);
        }
        let mismatches =
            if self.end.is_some() { run.check_log(progress)? } else { run.check_excerpt(checks)? };
        let mut report = run.check_trust(mismatches);
        let Summary { records, checkpointed, .. } = report.summary;
        // If checkpoints were given and none counts, the problems say so.
        if self.end.is_some() && (given == 0 || (1..records).contains(&checkpointed)) {
            report
                .notes
                .push(LogNote::NoCheckpoint { checkpointed, later: records - checkpointed });
        }
        report.notes.extend(self.torn_writes());
        if checks.require_timestamp {
            report.problems.extend(undated(&report.summary));
        }
        report.problems.sort_by_key(|problem| problem.record().unwrap_or(u64::MAX));
        Ok(LogReport(report.finish(checks.strict)))
    }
}

impl Run<'_> {
    fn fail(&mut self, problems: impl IntoIterator<Item = LogProblem>) {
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

    fn judge_checkpoints(&mut self) {
        self.judgements =
            self.checkpoints.iter().map(|it| self.policy.judge(&it.envelope)).collect();
        let judged = self.checkpoints.iter().zip(&self.judgements);
        self.dates =
            Dates::under(judged.map(|(checkpoint, judgement)| proven(checkpoint, judgement)));
    }

    fn count(&mut self, number: u64, signed: &SignedRecord) {
        let earlier = self.checkpoints.iter().filter(|it| it.size() < number).count();
        self.signers.entry((earlier, signed.signer.clone())).or_insert((number, 0)).1 += 1;
        self.dates.add(number, signed.record.time);
    }

    fn note_withheld(&mut self, withholding: &SignedRecord) {
        if let Some(Withheld { record, reason, .. }) = withholding.record.withheld.clone() {
            self.report.summary.withheld.entry(record).or_insert(withholding.number);
            let (by, still_stored) = (withholding.number, self.still_stored.contains(&record));
            self.report.notes.push(LogNote::Withheld { record, by, reason, still_stored });
        }
    }

    /// Checks every record. Gives, for each checkpoint, how the log departs from it.
    fn check_log(&mut self, progress: &dyn Progress) -> Result<Vec<Option<LogProblem>>, LogError> {
        self.judge_checkpoints();
        // If the log cannot be searched, the walk says why.
        let withheld = self.reader.unverified_withheld().unwrap_or_default();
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
            if let Some(signed) = &step.signed {
                self.count(position, signed);
                if withheld.contains_key(&position) && self.reader.stores(&signed.record) {
                    self.still_stored.insert(position);
                }
                self.note_withheld(signed);
            }
            if !self.checkpoints.is_empty() {
                tree.push(id, false);
            }
        }
        Ok(self.checkpoints.iter().map(|checkpoint| checkpoint.problem(&tree)).collect())
    }

    /// The same for an excerpt, whose own checkpoint joins the others.
    fn check_excerpt(&mut self, checks: &Checks) -> Result<Vec<Option<LogProblem>>, LogError> {
        self.fail((!checks.excerpt).then_some(LogFault::Excerpt.into()));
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
        self.report.notes.push(LogNote::Excerpt { number: signed.number, of: own.size() });
        self.checkpoints.push(own);
        self.judge_checkpoints();
        self.count(signed.number, &signed);
        self.fail(self.reader.planted(&signed.record)?);
        if excerpt.withholding.is_some() {
            self.still_stored.extend(self.reader.stores(&signed.record).then_some(signed.number));
            self.check_withholding(&signed)?;
        }
        Ok(self.checkpoints.iter().map(|checkpoint| excerpt.problem(&signed, checkpoint)).collect())
    }

    /// Nothing proves that a checkpoint covers the withholding in an excerpt, so its key is judged now.
    fn check_withholding(&mut self, of: &SignedRecord) -> Result<(), LogError> {
        let Some((withholding, _)) = self.reader.withholdings()?.remove(&(of.number, of.id)) else {
            let reason = "the excerpt's second record is not one that withholds the first";
            self.fail([LogProblem::malformed(reason).in_record(of.number)]);
            return Ok(());
        };
        let signer = self.policy.report(withholding.signer.clone(), None);
        let untrusted =
            (!signer.counts).then_some(LogProblem::from(TrustProblem::Untrusted(signer)));
        self.fail(untrusted.map(|problem| problem.in_record(withholding.number)));
        self.note_withheld(&withholding);
        Ok(())
    }

    /// Checks who signed the checkpoints. Then it checks each key of a record, at the earliest time
    /// that a trusted checkpoint proves for that record, or else now.
    fn check_trust(mut self, mismatches: Vec<Option<LogProblem>>) -> Draft<Summary> {
        let (mut covered, mut times) = (0, Vec::new());
        let judged = std::mem::take(&mut self.judgements).into_iter().zip(mismatches).enumerate();
        for (checkpoint, (position, (judgement, mismatch))) in
            std::mem::take(&mut self.checkpoints).iter().zip(judged)
        {
            let path = &checkpoint.path;
            if judgement.problems.is_empty() && mismatch.is_none() {
                covered = covered.max(checkpoint.size());
                times.extend(proven(checkpoint, &judgement));
                self.fail(self.dates.problem(position).map(|problem| problem.in_file(path)));
            }
            let note = |note| LogNote::OnCheckpoint { path: path.display().to_string(), note };
            self.report.notes.extend(judgement.notes.into_iter().map(note));
            let problems =
                judgement.problems.into_iter().map(|it| LogProblem::from(it).in_file(path));
            self.fail(problems.chain(mismatch));
        }
        let Self { mut report, signers, policy, dates, .. } = self;
        report.notes.extend(dates.note());
        report.summary.checkpointed = covered.min(report.summary.records);
        times.sort_unstable_by_key(|proven| (proven.time, std::cmp::Reverse(proven.through)));
        times.dedup_by(|later, earlier| later.through <= earlier.through);
        report.summary.proven = times;

        let mut by_time = BTreeMap::new();
        for ((_, key), (first, count)) in signers {
            let proven = report.summary.proven_time(first);
            by_time.entry((key, proven)).or_insert((first, 0)).1 += count;
        }
        let mut by_time = Vec::from_iter(by_time);
        by_time.sort_unstable_by_key(|(_, (first, _))| *first);
        for ((key, proven), (first, count)) in by_time {
            let signer = policy.report(key, proven);
            // These are few, and one may be the first bad record, so they are listed past the limit.
            if !signer.counts {
                let problem = LogProblem::from(TrustProblem::Untrusted(signer.clone()));
                report.problems.push(problem.in_record(first).and_in_later(count - 1));
            }
            report.signers.push(signer);
        }
        report
    }
}

/// A problem for the records that have no proven time, if there are any.
fn undated(summary: &Summary) -> Option<LogProblem> {
    let undated = summary.proven.last().map_or(0, |proven| proven.through) + 1;
    let (first, last) =
        (undated.max(summary.excerpt.unwrap_or(1)), summary.excerpt.unwrap_or(summary.records));
    (first <= last).then(|| {
        LogProblem::from(LogFault::NoProvenTime).in_record(first).and_in_later(last - first)
    })
}

/// What `checkpoint` proves of the log that it covers.
fn proven(checkpoint: &Checkpoint, judgement: &Judgement) -> Option<Proven> {
    let counting = judgement.signers.iter().filter(|signer| signer.counts);
    let time = counting.filter_map(|signer| signer.proven_time).min()?;
    Some(Proven { through: checkpoint.size(), time })
}
