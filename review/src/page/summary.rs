//! What a reader sees first, of a bundle or a log: the verdict, the facts, and what is not covered.

use std::fmt::Display;

use jiff::Timestamp;
use refseal_manifest::Count;
use refseal_manifest::log::{LogFault, LogProblem};
use refseal_manifest::trust::{SignerReport, Standing, TrustProblem};
use refseal_manifest::verify::Problem;
use serde::Serialize;
use serde_json::{Value, json};

use super::{About, Checker};

#[derive(Serialize)]
pub(super) struct Summary {
    name: String,
    made: String,
    pub verdict: Verdict,
    pub facts: Vec<Fact>,
    /// What the verdict does not cover, beside the notes.
    pub gaps: Vec<String>,
    problems: Vec<Value>,
    notes: Vec<Value>,
}

#[derive(Serialize)]
pub(super) struct Verdict {
    pub tone: Tone,
    pub title: &'static str,
    pub text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Tone {
    Good,
    /// Nothing has failed, and nothing has been shown.
    Caution,
    Bad,
}

/// A label, an exact value if there is one, and a remark.
#[derive(Serialize)]
pub(super) struct Fact(&'static str, String, String);

pub(super) fn fact(label: &'static str, value: impl Display, remark: impl Display) -> Fact {
    Fact(label, value.to_string(), remark.to_string())
}

pub(super) fn time(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M:%S UTC").to_string()
}

impl Summary {
    pub(super) fn new(
        about: &About,
        verdict: Verdict,
        problems: &[impl Serialize + Display],
        notes: &[impl Serialize + Display],
    ) -> Self {
        let own = match about.checker {
            Checker::Auditor { .. } => {
                "This report itself. It is not signed, so anyone could have written or edited it. \
                 To rely on the verdict, check the files yourself."
            }
            Checker::Reader { .. } => {
                "What a browser does not show of a folder: symlinks, which it follows or leaves \
                 out, names that are not valid text, backslashes in the names of folders, and \
                 files that came after you chose it. An archive has none of these limits."
            }
        };
        Self {
            name: about.name.to_owned(),
            made: format!("refseal {}, {}", env!("CARGO_PKG_VERSION"), time(about.made)),
            verdict,
            facts: Vec::new(),
            gaps: vec![own.to_owned()],
            problems: problems.iter().map(worded).collect(),
            notes: notes.iter().map(worded).collect(),
        }
    }

    pub(super) fn missing_files(&self) -> impl Iterator<Item = &str> {
        let missing = self.problems.iter().filter(|problem| problem["kind"] == "missing");
        missing.filter_map(|problem| problem["path"].as_str())
    }
}

/// A problem or a note as `--json` has it.
fn worded(item: &(impl Serialize + Display)) -> Value {
    let mut fields = json!(item);
    fields["message"] = item.to_string().into();
    fields
}

impl Verdict {
    pub(super) fn new(tone: Tone, title: &'static str, text: impl Into<String>) -> Self {
        Self { tone, title, text: text.into() }
    }

    /// The verdict if verification fails. `unlisted` counts the problems that are not in `problems`.
    pub(super) fn of_failure(about: &About, problems: &[impl AboutTrust], unlisted: u64) -> Self {
        let count = Count::of(problems.len() as u64 + unlisted, "problem");
        let only_strangers = !problems.is_empty() && problems.iter().all(is_unknown_signer);
        match about.checker {
            Checker::Reader { has_keys: false } if only_strangers => Self::new(
                Tone::Caution,
                "Not verified: you have not said whom you trust",
                "It is signed with the key below, but anyone can make a key and sign anything. \
                 Ask the sender for their key or its fingerprint, by another route than the files \
                 came, and enter it under “Signer’s key”.",
            ),
            Checker::Reader { has_keys: true } if only_strangers => Self::new(
                Tone::Bad,
                "Verification failed",
                "It is not signed with a key that you gave. Do not rely on it. Ask the sender \
                 whether the key below is theirs, by another route than the files came.",
            ),
            _ => Self::new(
                Tone::Bad,
                "Verification failed",
                match problems {
                    [] => "The check was strict, and its verdict does not cover everything.".into(),
                    _ => format!("It has {count}. A problem is a check that failed."),
                },
            ),
        }
    }
}

/// A problem of a seal or of a log, which may be one of trust.
pub(super) trait AboutTrust {
    fn trust(&self) -> Option<&TrustProblem>;
}

impl AboutTrust for Problem {
    fn trust(&self) -> Option<&TrustProblem> {
        if let Self::Trust(problem) = self { Some(problem) } else { None }
    }
}

impl AboutTrust for LogProblem {
    fn trust(&self) -> Option<&TrustProblem> {
        if let LogFault::Trust(problem) = &self.fault { Some(problem) } else { None }
    }
}

fn is_unknown_signer(problem: &impl AboutTrust) -> bool {
    matches!(problem.trust(), Some(TrustProblem::Untrusted(signer)) if signer.standing == Standing::Unknown)
}

/// What the policy calls a signer, and whether their signature counts.
pub(super) fn standing(about: &About, signer: &SignerReport) -> String {
    // A report is passed on, so it names a trust file without the auditor's folders.
    let mut signer = signer.clone();
    if let Some(path) = signer.listed_in.as_mut().filter(|list| !list.contains("://")) {
        path.drain(..path.rfind(['/', '\\']).map_or(0, |slash| slash + 1));
    }
    let name = match signer.name() {
        Some(own_key)
            if signer.listed_in.is_none()
                && about.checker == (Checker::Auditor { own_key: &own_key }) =>
        {
            Some("the auditor’s own key".to_owned())
        }
        name => name,
    };
    let name: String = name.into_iter().chain(signer.voucher()).map(|part| part + ", ").collect();
    let touch = if signer.touched == Some(false) { ", signed without a touch" } else { "" };
    format!("{name}{}{touch}", signer.standing)
}
