//! Excerpts, which prove some records of a log by a checkpoint.

use std::collections::{BTreeMap, HashSet};

use refseal_bundle::NodeKind;
use refseal_signing::merkle;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::limits::EXCERPT_BYTES;
use crate::signed::{FORMAT, Undecoded};
use crate::{
    CHECKPOINT, CONTENT, Checkpoint, Digest, EXCERPT, FileError, LogError, LogFault, LogNote,
    LogProblem, Reader, SignedRecord, cbor,
};

const README: &str = "README.txt";
const TIMESTAMPS: &str = "timestamps";

/// What an excerpt tells a stranger, in formats 2 and 3. Verification compares it, so once a text is
/// released it can never change.
const README_2: &[u8] = include_bytes!("excerpt-readme-2.txt");
const README_3: &[u8] = include_bytes!("excerpt-readme-3.txt");

/// The file `excerpt`.
#[derive(Serialize, Deserialize)]
pub(crate) struct Excerpt {
    pub format: u64,
    /// By their rising numbers.
    pub records: Vec<ProvedRecord>,
}

/// One record of a log, and its audit path. Before format 3, one of these was the whole file.
#[derive(Serialize, Deserialize)]
pub(crate) struct ProvedRecord {
    pub path: Vec<Digest>,
    pub record: ByteBuf,
    /// The record that withholds it, if one does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub withholding: Option<ByteBuf>,
}

impl Excerpt {
    fn decode(bytes: &[u8]) -> Result<Self, Undecoded> {
        EXCERPT_BYTES.check(bytes.len()).map_err(Undecoded::malformed)?;
        if let Ok(only) = cbor::decode(bytes) {
            return Ok(Self { format: 2, records: vec![only] });
        }
        let excerpt: Self = Undecoded::decode(bytes)?;
        match excerpt.format {
            FORMAT if excerpt.records.is_empty() => Err(Undecoded::malformed("it has no record")),
            FORMAT => Ok(excerpt),
            ..FORMAT => Err(Undecoded::malformed("its format number does not match its fields")),
            newer => Err(Undecoded::Newer(newer)),
        }
    }

    /// The files that it may have for people and for other programs, with their only possible bytes.
    pub(crate) fn aids(&self, checkpoint: &Checkpoint) -> BTreeMap<String, Vec<u8>> {
        if self.format < 3 {
            return [(README.to_owned(), README_2.to_vec())].into();
        }
        let mut aids = BTreeMap::from([(README.to_owned(), README_3.to_vec())]);
        for (number, stamp) in (1..).zip(checkpoint.envelope.unchecked_timestamps()) {
            aids.insert(format!("{TIMESTAMPS}/{number}.tst"), stamp.token.to_vec());
            aids.insert(format!("{TIMESTAMPS}/{number}.data"), stamp.data.to_vec());
        }
        aids
    }
}

impl ProvedRecord {
    /// What is wrong, unless the audit path leads from `signed`, its record, to the checkpoint's root.
    pub(crate) fn problem(&self, signed: &SignedRecord, under: &Checkpoint) -> Option<LogProblem> {
        let (leaf, index) = (signed.id.as_ref(), signed.number - 1);
        if merkle::includes(under.root(), under.size(), leaf, index, &self.path) {
            return None;
        }
        let problem = LogProblem::truncated("the checkpoint does not cover this record");
        Some(problem.in_record(signed.number).in_file(&under.path))
    }
}

/// The note that says which `records` an excerpt shows.
pub(crate) fn note_on<'a>(
    records: impl Iterator<Item = &'a SignedRecord> + Clone,
    under: &Checkpoint,
) -> LogNote {
    let numbers = Vec::from_iter(records.clone().map(|signed| signed.number));
    let without_notes =
        records.filter(|signed| signed.notes_left_out).map(|signed| signed.number).collect();
    LogNote::Excerpt {
        number: numbers.first().copied().unwrap_or_default(),
        numbers,
        without_notes,
        of: under.size(),
    }
}

impl Reader {
    /// The proofs in an excerpt, and the checkpoint that came with it.
    pub(crate) fn excerpt(&self) -> Result<(Excerpt, Checkpoint), LogError> {
        let read = |name| {
            let bytes = self.files.read(name, EXCERPT_BYTES.most + 1);
            bytes.map_err(FileError::at("read", &self.folder.join(name)))
        };
        let checkpoint = Checkpoint::new(&self.folder.join(CHECKPOINT), &read(CHECKPOINT)?)?;
        let excerpt = Excerpt::decode(&read(EXCERPT)?);
        let undecoded =
            |cause| LogError::undecoded(&self.folder.join(EXCERPT), "the excerpt", cause);
        Ok((excerpt.map_err(undecoded)?, checkpoint))
    }

    /// A problem for each file that has no place in an excerpt with these `records` and `aids`.
    pub(crate) fn planted<'a>(
        &self,
        records: impl Iterator<Item = &'a SignedRecord>,
        aids: &BTreeMap<String, Vec<u8>>,
    ) -> Result<Vec<LogProblem>, LogError> {
        let stored = records.flat_map(|signed| signed.record.own_files());
        let stored: HashSet<_> = stored.map(|file| format!("{CONTENT}/{}", file.sha256)).collect();
        // A timestamp that is added later can take the number of an earlier one.
        let is_like = |path: &str, aid: &str| {
            path == aid
                || (path.starts_with(TIMESTAMPS)
                    && aids.contains_key(path)
                    && aid.starts_with(TIMESTAMPS))
        };
        let is_aid = |path: &str| {
            let mut fitting = aids.iter().filter(|(name, _)| is_like(path, name));
            fitting.any(|(_, bytes)| {
                self.files.read(path, bytes.len() as u64 + 1).is_ok_and(|found| found == *bytes)
            })
        };
        let mut problems = Vec::new();
        for node in self.files.nodes()? {
            let is_expected = match (&*node.path, node.kind) {
                (EXCERPT | CHECKPOINT, _) | (CONTENT | TIMESTAMPS, NodeKind::Folder) => true,
                (path, _) => stored.contains(path) || is_aid(path),
            };
            if !is_expected {
                let path = self.folder.join(node.path).display().to_string();
                problems.push(LogFault::Added { path }.into());
            }
        }
        Ok(problems)
    }
}
