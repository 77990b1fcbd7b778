//! What a reader sees first, of a bundle or a log: the verdict, the facts, and what is not covered.

use std::fmt::Display;

use jiff::Timestamp;
use refseal_manifest::trust::SignerReport;
use serde::Serialize;
use serde_json::{Value, json};

use super::verdict::Headline;
use super::{About, Checker};

#[derive(Serialize)]
pub(super) struct PageSummary {
    pub name: String,
    made: String,
    pub verdict: Headline,
    pub facts: Vec<Fact>,
    /// What the verdict does not cover, beside the notes.
    pub gaps: Vec<String>,
    pub problems: Vec<Value>,
    notes: Vec<Value>,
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

impl PageSummary {
    /// `if_passed` is the headline of a check that did not fail. `unlisted` counts the problems that
    /// are not in `problems`.
    pub(super) fn new(
        about: &About,
        if_passed: Option<Headline>,
        (problems, unlisted): (&[impl Serialize + Display], u64),
        notes: &[impl Serialize + Display],
    ) -> Self {
        let problems: Vec<_> = problems.iter().map(worded).collect();
        let notes: Vec<_> = notes.iter().map(worded).collect();
        let mut verdict =
            if_passed.unwrap_or_else(|| Headline::of_failure(about.checker, &problems, unlisted));
        verdict.add_steps(about.checker, &problems, &notes);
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
            problems,
            notes,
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
