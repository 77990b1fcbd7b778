//! Verifying a log or an excerpt.

use std::collections::{BTreeMap, BTreeSet};

use refseal_signing::{Draft, Judgement, Policy, PublicKey, TrustProblem};

use crate::checkpoint::LogRoots;
use crate::dates::{Dates, Proven};
use crate::limits::LISTED_PROBLEMS;
use crate::parts::Gap;
use crate::signed::unchecked_id;
use crate::walk::{CheckedRecord, Walk};
use crate::{
    CONTENT, Checkpoint, Count, EXCERPT, LogError, LogFault, LogNote, LogProblem, LogReport,
    Progress, RECORDS, Reader, SignedRecord, Summary, Withheld, excerpt,
};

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
struct LogCheck<'a> {
    reader: &'a Reader,
    report: Draft<Summary>,
    policy: &'a Policy,
    checkpoints: Vec<Checkpoint>,
    /// What the policy makes of each checkpoint's signatures.
    judgements: Vec<Judgement>,
    dates: Dates,
    signers: Signers,
    /// The withheld records of which a stored file is in the log all the same, and those of which a part is.
    with_content: BTreeSet<u64>,
    with_parts: BTreeSet<u64>,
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
        let mut run = LogCheck {
            reader: self,
            report: Draft::new(Summary::new(self)),
            policy: checks.policy,
            checkpoints: Vec::new(),
            judgements: Vec::new(),
            dates: Dates::default(),
            signers: Signers::new(),
            with_content: BTreeSet::new(),
            with_parts: BTreeSet::new(),
        };
        // That file would make a log of an excerpt, and then no other file would be looked at.
        if checks.excerpt && self.end.is_some() && self.files.contains(EXCERPT) {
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
        report.notes.extend(self.notes_on_folder());
        if checks.require_timestamp {
            report.problems.extend(undated(&report.summary));
        }
        report.problems.sort_by_key(|problem| problem.record().unwrap_or(u64::MAX));
        Ok(LogReport(report.finish(checks.strict)))
    }
}

impl LogCheck<'_> {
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
        self.judgements = self
            .checkpoints
            .iter()
            .map(|checkpoint| self.policy.judge(&checkpoint.envelope))
            .collect();
        let judged = self.checkpoints.iter().zip(&self.judgements);
        self.dates =
            Dates::under(judged.map(|(checkpoint, judgement)| proven(checkpoint, judgement)));
    }

    fn count(&mut self, number: u64, signed: &SignedRecord) {
        let earlier =
            self.checkpoints.iter().filter(|checkpoint| checkpoint.size() < number).count();
        self.signers.entry((earlier, signed.signer.clone())).or_insert((number, 0)).1 += 1;
        self.dates.add(number, signed.record.time);
    }

    /// Remembers what is left of `signed`, which another record is said to withhold.
    fn look_for_remains(&mut self, signed: &SignedRecord) {
        let first = signed.record.stored().next();
        if first
            .is_some_and(|file| self.reader.files.contains(&format!("{CONTENT}/{}", file.sha256)))
        {
            self.with_content.insert(signed.number);
        }
        if !signed.erased || signed.gap == Some(Gap::Altered) {
            self.with_parts.insert(signed.number);
        }
    }

    fn note_withheld(&mut self, withholding: &SignedRecord) {
        let Some(Withheld { record, whole, reason, .. }) = withholding.record.withheld.clone()
        else {
            return;
        };
        let (by, summary) = (withholding.number, &mut self.report.summary);
        if whole && summary.erased.insert(record) {
            summary.withheld.insert(record, by);
        }
        summary.withheld.entry(record).or_insert(by);
        let still_stored =
            self.with_content.contains(&record) || (whole && self.with_parts.contains(&record));
        self.report.notes.push(LogNote::Withheld { record, by, whole, reason, still_stored });
    }

    /// Checks every record. Gives, for each checkpoint, how the log departs from it.
    fn check_log(&mut self, progress: &dyn Progress) -> Result<Vec<Vec<LogProblem>>, LogError> {
        self.judge_checkpoints();
        // If the log cannot be searched, the walk says why.
        let withheld = self.reader.unverified_withheld().unwrap_or_default();
        let (mut roots, mut walk) =
            (LogRoots::under(&self.checkpoints), Walk::new(self.reader, true, progress));
        for (position, step) in (1..).zip(&mut walk) {
            let (CheckedRecord { signed, problems }, frame) = match step {
                Err(LogError::Failed { problem, .. }) => {
                    self.fail([*problem]);
                    break;
                }
                step => step?,
            };
            let id = signed.as_ref().map_or_else(|| unchecked_id(&frame.body), |signed| signed.id);
            (self.report.summary.records, self.report.summary.last) = (position, Some(id));
            self.fail(problems.into_iter().map(|problem| problem.in_record(position)));
            if let Some(signed) = &signed {
                self.count(position, signed);
                if withheld.contains_key(&position) {
                    self.look_for_remains(signed);
                }
                self.note_withheld(signed);
            }
            if !self.checkpoints.is_empty() {
                roots.push(id, false);
            }
        }
        walk.late_withholdings().iter().for_each(|late| self.check_unplaced(&late.signed));
        Ok(self
            .checkpoints
            .iter()
            .map(|checkpoint| Vec::from_iter(checkpoint.problem(&roots)))
            .collect())
    }

    /// The same for an excerpt, whose own checkpoint joins the others.
    fn check_excerpt(&mut self, checks: &Checks) -> Result<Vec<Vec<LogProblem>>, LogError> {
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
        let (walk, mut records) = (Walk::new(self.reader, true, &()), Vec::<SignedRecord>::new());
        for proved in &excerpt.records {
            let CheckedRecord { signed, mut problems } = walk.check(&proved.record, 0)?;
            let Some(signed) = signed else {
                self.fail(problems);
                return Ok(Vec::new());
            };
            if records.last().is_some_and(|last| last.number >= signed.number) {
                problems
                    .push(LogProblem::malformed("the excerpt does not list its records in order"));
            }
            self.fail(problems.into_iter().map(|problem| problem.in_record(signed.number)));
            records.push(signed);
        }
        let summary = &mut self.report.summary;
        summary.excerpt_records = records.iter().map(|signed| signed.number).collect();
        (summary.records, summary.excerpt) =
            (records.len() as u64, summary.excerpt_records.first().copied());
        summary.last = records.last().map(|signed| signed.id);
        self.report.notes.push(excerpt::note_on(records.iter(), &own));
        let planted = self.reader.planted(records.iter(), &excerpt.aids(&own))?;
        self.checkpoints.push(own);
        self.judge_checkpoints();
        self.fail(planted);
        let proved = || excerpt.records.iter().zip(&records);
        for (proved, signed) in proved() {
            self.count(signed.number, signed);
            proved.withholding.iter().for_each(|body| self.check_withholding(body, signed));
        }
        let mismatches =
            |under| proved().filter_map(|(proved, signed)| proved.problem(signed, under)).collect();
        Ok(self.checkpoints.iter().map(mismatches).collect())
    }

    /// Checks the record in `body`, which an excerpt gives as the one that withholds `of`.
    fn check_withholding(&mut self, body: &[u8], of: &SignedRecord) {
        let withholds_it = |withholding: &SignedRecord| {
            let withheld = withholding.record.withheld.as_ref();
            withheld.is_some_and(|withheld| (withheld.record, withheld.id) == (of.number, of.id))
                && withholding.gap.is_none_or(|gap| gap == Gap::Absent)
        };
        let Some(withholding) = SignedRecord::decode(body).ok().filter(withholds_it) else {
            let reason =
                "the excerpt says that it is withheld, but not by a record that withholds it";
            return self.fail([LogProblem::malformed(reason).in_record(of.number)]);
        };
        self.look_for_remains(of);
        self.check_unplaced(&withholding);
    }

    /// Nothing proves that a checkpoint covers this withholding, so its key is judged now.
    fn check_unplaced(&mut self, withholding: &SignedRecord) {
        let signer = self.policy.report(withholding.signer.clone(), None);
        if !signer.counts {
            self.fail([
                LogProblem::from(TrustProblem::Untrusted(signer)).in_record(withholding.number)
            ]);
        }
        self.note_withheld(withholding);
    }

    /// Checks who signed the checkpoints. Then it checks each key of a record, at the earliest time
    /// that a trusted checkpoint proves for that record, or else now.
    fn check_trust(mut self, mismatches: Vec<Vec<LogProblem>>) -> Draft<Summary> {
        let (mut covered, mut times) = (0, Vec::new());
        let judged = std::mem::take(&mut self.judgements).into_iter().zip(mismatches).enumerate();
        for (checkpoint, (position, (judgement, mismatch))) in
            std::mem::take(&mut self.checkpoints).iter().zip(judged)
        {
            let path = &checkpoint.path;
            if judgement.problems.is_empty() && mismatch.is_empty() {
                let renew_by = &mut self.report.summary.renew_by;
                *renew_by = judgement.renew_by().into_iter().chain(*renew_by).min();
                covered = covered.max(checkpoint.size());
                self.report.summary.authorities.extend(judgement.authorities.clone());
                times.extend(proven(checkpoint, &judgement));
                self.fail(self.dates.problem(position).map(|problem| problem.in_file(path)));
            }
            let note = |note| LogNote::OnCheckpoint { path: path.display().to_string(), note };
            self.report.notes.extend(judgement.notes.into_iter().map(note));
            let problems = judgement
                .problems
                .into_iter()
                .map(|problem| LogProblem::from(problem).in_file(path));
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
    let dated = summary.proven.last().map_or(0, |proven| proven.through);
    // One checkpoint covers all the records of an excerpt.
    let (first, count) = match summary.excerpt {
        Some(first) => (first, if first > dated { summary.records } else { 0 }),
        None => (dated + 1, summary.records.saturating_sub(dated)),
    };
    (count > 0)
        .then(|| LogProblem::from(LogFault::NoProvenTime).in_record(first).and_in_later(count - 1))
}

/// What `checkpoint` proves of the log that it covers.
fn proven(checkpoint: &Checkpoint, judgement: &Judgement) -> Option<Proven> {
    let counting = judgement.signers.iter().filter(|signer| signer.counts);
    let time = counting.filter_map(|signer| signer.proven_time).min()?;
    Some(Proven { through: checkpoint.size(), time })
}
