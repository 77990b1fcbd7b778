//! Whose signatures count, on checkpoints and on the records under them.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::{Checkpoint, Finding, NoteKind, Problem, ProblemKind, Report};
use crate::count::Count;
use crate::signing::PublicKey;
use crate::trust::{Policy, TrustProblem};

/// A trusted checkpoint that the log agrees with.
#[derive(Clone, Copy)]
pub(super) struct Cover {
    /// The number of records under it.
    pub size: u64,
    /// When a trusted timestamp shows that they existed.
    pub proven: Option<Timestamp>,
}

impl Cover {
    /// Judges the signers and timestamps of `checkpoint`. Gives its cover if they count.
    pub(super) fn of(
        checkpoint: &Checkpoint,
        policy: &Policy,
        report: &mut Report,
    ) -> Option<Self> {
        let judgement = policy.judge(&checkpoint.envelope);
        for note in &judgement.notes {
            let finding = Finding::new(NoteKind::UncheckedTimestamp, note);
            report.notes.push(finding.in_file(&checkpoint.path));
        }
        for problem in &judgement.problems {
            let kind = match problem {
                TrustProblem::BadSignature { .. } => ProblemKind::BadSignature,
                _ => ProblemKind::Untrusted,
            };
            let finding = Problem::new(kind, problem).caused_by(problem.clone());
            report.add(finding.about("the checkpoint").in_file(&checkpoint.path));
        }
        let counting = judgement.signers.iter().filter(|signer| signer.counts);
        let proven = counting.filter_map(|signer| signer.proven_time).min();
        judgement.problems.is_empty().then_some(Self { size: checkpoint.size(), proven })
    }
}

/// Some records that one key signed.
#[derive(Clone, Copy)]
struct Share {
    first: u64,
    count: u64,
}

/// Who signed which records. A key is judged once for each stretch between checkpoints, and only
/// when it is known which of those the log agrees with.
pub(super) struct Signers {
    /// The sizes of the checkpoints, in order.
    boundaries: Vec<u64>,
    shares: BTreeMap<(usize, PublicKey), Share>,
}

impl Signers {
    pub(super) fn between(checkpoints: &[Checkpoint]) -> Self {
        let mut boundaries: Vec<_> = checkpoints.iter().map(Checkpoint::size).collect();
        boundaries.sort_unstable();
        Self { boundaries, shares: BTreeMap::new() }
    }

    pub(super) fn saw(&mut self, number: u64, key: PublicKey) {
        let stretch = self.boundaries.partition_point(|size| *size < number);
        self.shares.entry((stretch, key)).or_insert(Share { first: number, count: 0 }).count += 1;
    }

    /// Judges each key at the earliest time that `covers` prove for its records, or else now.
    pub(super) fn judge(self, covers: &[Cover], policy: &Policy, report: &mut Report) {
        let mut by_time = BTreeMap::new();
        for ((_, key), Share { first, count }) in self.shares {
            let over = covers.iter().filter(|cover| first <= cover.size);
            let proven = over.filter_map(|cover| cover.proven).min();
            by_time.entry((key, proven)).or_insert(Share { first, count: 0 }).count += count;
        }
        let mut shares: Vec<_> = by_time.into_iter().collect();
        shares.sort_unstable_by_key(|(_, share)| share.first);
        for ((key, proven), Share { first, count }) in shares {
            let signer = policy.report(key, proven);
            if !signer.counts {
                let cause = TrustProblem::Untrusted(signer.clone());
                let message = match count - 1 {
                    0 => cause.to_string(),
                    more => format!("{cause}, here and in {}", Count::of(more, "later record")),
                };
                // These are few, and the first of them may be the first bad record: none is dropped.
                let problem = Problem::new(ProblemKind::Untrusted, message).in_record(first);
                report.problems.push(problem.caused_by(cause));
            }
            report.signers.push(signer);
        }
    }
}
