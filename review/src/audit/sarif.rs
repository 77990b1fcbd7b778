//! An audit as SARIF 2.1.0, which code scanning services and editors read.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use refseal_manifest::Count;
use serde_json::{Value, json};

use super::gate::identity;
use super::{AuditOptions, Audited, Finding, FindingKind, cut, words};
use crate::limits::SARIF_RESULTS;

/// What else fails an audit, with its meaning. A reader of the log alone must learn of it too.
const OTHER_RULES: [(&str, &str); 3] = [
    ("verification", "the bundle is not as trusted signers sealed it"),
    ("undecided", "what could not be decided may hide a denied finding"),
    ("left-out", "the audit has more results than code scanning accepts"),
];

const PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Where a bundle lies, from the folder that the log's paths start at.
enum SarifPaths {
    /// Its files lie under this folder, which may be empty.
    Under(String),
    /// It is this archive.
    Packed(String),
}

/// The log of one run.
pub struct Sarif {
    text: String,
    files: SarifPaths,
    deny: Vec<FindingKind>,
    has_baseline: bool,
    /// The results of denied findings and those of the others, each up to the limit.
    results: [Vec<String>; 2],
    /// How many findings were added, without the accepted ones.
    findings: u64,
}

impl Sarif {
    /// How every log starts.
    pub const START: &str = concat!(
        r#"{"$schema":"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"#,
        r#"sarif-schema-2.1.0.json","version":"2.1.0","runs":[{"tool":{"driver":{"name":"refseal","#
    );

    /// Starts the log of an audit whose files lie under `folder`. That has `/` as separator, starts
    /// where the log's paths do, and may be empty.
    pub fn of_folder(folder: String, options: &AuditOptions) -> Self {
        Self::new(SarifPaths::Under(folder), options)
    }

    /// The same for the archive at `path`.
    pub fn of_archive(path: String, options: &AuditOptions) -> Self {
        Self::new(SarifPaths::Packed(path), options)
    }

    fn new(files: SarifPaths, options: &AuditOptions) -> Self {
        let kinds = FindingKind::ALL.into_iter().map(|(_, name, meaning)| (name, meaning));
        let rule = |(id, text)| json!({"id": id, "shortDescription": {"text": text}});
        let rules = Value::from_iter(kinds.chain(OTHER_RULES).map(rule));
        let (start, version) = (Self::START, env!("CARGO_PKG_VERSION"));
        let text = format!(r#"{start}"version":"{version}","rules":{rules}}}}},"results":["#);
        let (deny, has_baseline) = (options.deny.clone(), options.baseline.is_some());
        Self { text, files, deny, has_baseline, results: Default::default(), findings: 0 }
    }

    /// Adds a finding, unless it is accepted. GitHub would show a suppressed result as an open alert.
    pub fn add(&mut self, finding: &Finding) {
        let Finding { kind, document, reference, target, message, .. } = finding;
        if finding.is_accepted() {
            return;
        }
        self.findings += 1;
        let (level, list) = if self.deny.contains(kind) { ("error", 0) } else { ("warning", 1) };
        if SARIF_RESULTS.check(self.results[list].len()).is_err() {
            return;
        }
        let subject = target.as_ref().or(reference.as_ref());
        let subject = subject.map(|text| format!(", {}", cut(text))).unwrap_or_default();
        let text = format!("{document}{subject}: {}.", cut(message));
        let mut result = self.result(kind.name(), level, &text, finding.file());
        // The lines of a member are not those of the file that contains it.
        let has_lines = matches!(self.files, SarifPaths::Under(_)) && finding.file() == document;
        if let Some(line) = finding.line.filter(|_| has_lines) {
            result["locations"][0]["physicalLocation"]["region"] = json!({"startLine": line});
        }
        result["partialFingerprints"] = json!({"finding/v1": identity(finding).to_string()});
        self.results[list].push(result.to_string());
    }

    /// Adds what else fails the audit, and gives the whole log.
    pub fn finish(mut self, audited: &Audited) -> String {
        let [verification, undecided, left_out] = OTHER_RULES.map(|(name, _)| name);
        let problems = audited.verification.problems().iter().map(ToString::to_string);
        let notes = audited.verification.failing_notes();
        let faults =
            problems.chain(notes.map(ToString::to_string)).map(|text| (verification, text));
        let unsure = audited.may_be_denied().map(words::undecided);
        let unsure = unsure.map(|what| (undecided, format!("{what} may hide denied findings")));
        let [errors, warnings] = std::mem::take(&mut self.results);
        let others = unsure.chain(faults).map(|(rule, text)| {
            self.result(rule, "error", &format!("{}.", cut(&text)), "").to_string()
        });
        let others: Vec<_> = others.collect();
        let total = self.findings + others.len() as u64;
        let mut results = [others, errors, warnings].concat();
        if SARIF_RESULTS.check(total).is_err() {
            results.truncate(SARIF_RESULTS.most as usize - 1);
            let rest = Count::of(total - results.len() as u64, "more result");
            let text = format!("{rest} did not fit; `refseal audit --json` lists all.");
            results.push(self.result(left_out, "warning", &text, "").to_string());
        }
        format!("{}\n{}\n]}}]}}\n", self.text, results.join(",\n"))
    }

    fn result(&self, rule: &str, level: &str, text: &str, file: &str) -> Value {
        let path = match &self.files {
            SarifPaths::Under(folder) if folder.is_empty() && file.is_empty() => ".",
            SarifPaths::Under(folder) if folder.is_empty() => file,
            SarifPaths::Under(folder) => &format!("{folder}/{file}"),
            SarifPaths::Packed(archive) => archive,
        };
        let uri = utf8_percent_encode(path, PATH).to_string();
        let mut result = json!({
            "ruleId": rule,
            "level": level,
            "message": {"text": plain(text)},
            "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}}}],
        });
        if self.has_baseline {
            result["baselineState"] = "new".into();
        }
        result
    }
}

/// In a message, braces mark placeholders (§3.11.5) and brackets mark links (§3.11.6).
fn plain(text: &str) -> String {
    let escapes = [("\\", "\\\\"), ("[", "\\["), ("]", "\\]"), ("{", "{{"), ("}", "}}")];
    escapes.into_iter().fold(text.to_owned(), |text, (mark, escape)| text.replace(mark, escape))
}
