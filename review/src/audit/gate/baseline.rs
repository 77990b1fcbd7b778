//! The findings of an earlier audit.

use std::collections::{BTreeMap, HashMap};
use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use refseal_manifest::Digest;
use serde::Deserialize;

use super::GateError;
use crate::audit::{Finding, FindingKind};

/// Findings that are known. Each accepts one finding of a later audit, on whatever line, that has
/// its kind, document, reference and target and no further use.
#[derive(Clone, Debug, Default)]
pub struct Baseline(HashMap<Digest, Vec<BTreeMap<String, u32>>>);

#[derive(Deserialize)]
#[serde(expecting = "an object with `findings`")]
struct Earlier {
    findings: Vec<KnownFinding>,
}

#[derive(Deserialize)]
#[serde(expecting = "a finding")]
struct KnownFinding {
    kind: String,
    document: String,
    reference: Option<String>,
    base: Option<String>,
    target: Option<String>,
    message: String,
    uses: BTreeMap<String, u32>,
}

impl Baseline {
    /// Reads a JSON object whose `findings` are serialized [`Finding`]s. No bytes at all are a
    /// baseline that accepts nothing.
    pub fn read(json: impl Read) -> Result<Self, GateError> {
        let mut text = BufReader::new(DecodeReaderBytesBuilder::new().build(json));
        let mut baseline = Self::default();
        if text.fill_buf()?.is_empty() {
            return Ok(baseline);
        }
        let earlier: Earlier = serde_json::from_reader(text)
            .map_err(|cause| GateError::Baseline(cause.to_string()))?;
        for KnownFinding { kind, document, reference, base, target, message, uses } in
            earlier.findings
        {
            let key = digest(&kind, &document, [&reference, &base, &target], &message);
            baseline.0.entry(key).or_default().push(uses);
        }
        Ok(baseline)
    }

    /// How many of its findings have not been met again as they were.
    pub fn unused(&self) -> u64 {
        self.0.values().map(|known| known.len() as u64).sum()
    }

    pub(super) fn take(&mut self, finding: &Finding) -> bool {
        let Some(known) = self.0.get_mut(&identity(finding)) else { return false };
        let covers = |known: &BTreeMap<String, u32>| {
            finding.uses.iter().all(|(name, count)| known.get(*name) >= Some(count))
        };
        known.iter().position(covers).map(|at| known.remove(at)).is_some()
    }
}

/// What stays the same of a finding when its line moves.
pub(crate) fn identity(finding: &Finding) -> Digest {
    let Finding { kind, document, reference, base, target, message, .. } = finding;
    digest(kind.name(), document, [reference, base, target], message)
}

fn digest(kind: &str, document: &str, binding: [&Option<String>; 3], message: &str) -> Digest {
    let [reference, base, target] = binding;
    // Only the message names the other target, the other file, or the content that a file has.
    let is_told_apart =
        [FindingKind::Ambiguous, FindingKind::NameClash, FindingKind::WrongIntegrity]
            .map(FindingKind::name);
    let message = is_told_apart.contains(&kind).then_some(message);
    let base = base.as_ref().filter(|_| target.is_none());
    let fields = serde_json::json!([kind, document, reference, base, target, message]);
    Digest::of(fields.to_string().as_bytes())
}
