//! The headline of a page, and what its reader should do next.
//!
//! Problems and notes are told apart by their kinds, which are the same for bundles and logs.

use refseal_manifest::Count;
use serde::Serialize;
use serde_json::Value;

use super::Checker;

#[derive(Serialize)]
pub(super) struct Headline {
    pub tone: Tone,
    pub title: &'static str,
    pub text: String,
    /// What to do next.
    pub steps: Vec<&'static str>,
}

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Tone {
    Good,
    /// Nothing has failed, and nothing has been shown.
    Caution,
    Bad,
}

impl Headline {
    pub(super) fn new(tone: Tone, title: &'static str, text: impl Into<String>) -> Self {
        Self { tone, title, text: text.into(), steps: Vec::new() }
    }

    /// The headline if verification fails. `unlisted` counts the problems that are not in `problems`.
    pub(super) fn of_failure(checker: Checker, problems: &[Value], unlisted: u64) -> Self {
        let only = |is: fn(&Value) -> bool| !problems.is_empty() && problems.iter().all(is);
        let has_no_keys = checker == Checker::Reader { has_keys: false };
        if only(is_move) {
            let text = "They are unchanged, but they were sealed for another address. A link that \
                        depends on the address may now lead somewhere else.";
            return Self::new(Tone::Bad, "Not verified here: the files were moved", text);
        }
        if has_no_keys && only(|problem| is_unknown_signer(problem) || is_move(problem)) {
            let text = "It is signed with this key, but anyone can make a key and sign anything.";
            return Self::new(
                Tone::Caution,
                "Not verified: you have not said whom you trust",
                text,
            );
        }
        if only(is_keyless) && matches!(checker, Checker::Reader { .. }) {
            let text = "Its signer has an identity at Sigstore, and no key that you could give.";
            return Self::new(
                Tone::Caution,
                "Not verified: this page cannot check a keyless signature",
                text,
            );
        }
        let count = Count::of(problems.len() as u64 + unlisted, "problem");
        let text = if problems.is_empty() {
            "The check was strict, and its verdict does not cover everything.".to_owned()
        } else if only(is_unknown_signer) {
            "It is not signed with a key that was given for this check.".to_owned()
        } else {
            format!("It has {count}. A problem is a check that failed.")
        };
        Self::new(Tone::Bad, "Verification failed", text)
    }

    /// Adds one step for each sort of problem, and for the notes that the reader can act on.
    pub(super) fn add_steps(&mut self, checker: Checker, problems: &[Value], notes: &[Value]) {
        let mut steps = Vec::from_iter(problems.iter().map(|problem| step(checker, problem)));
        if self.tone == Tone::Bad && problems.is_empty() {
            steps.push(
                "Read what the verdict does not cover, and decide whether it matters to you.",
            );
        }
        let has_timestamp = notes.iter().any(|note| note["kind"] == "unchecked-timestamp");
        if has_timestamp && matches!(checker, Checker::Reader { .. }) {
            steps.push(
                "It has a timestamp, which was not checked. To prove its time, get the root \
                 certificate from the timestamp authority’s own site, drop that file on this \
                 page, and check again.",
            );
        }
        for step in steps {
            if !self.steps.contains(&step) {
                self.steps.push(step);
            }
        }
    }
}

pub(super) fn is_move(problem: &Value) -> bool {
    problem["kind"] == "base-mismatch" && problem["path"].is_null()
}

fn is_unknown_signer(problem: &Value) -> bool {
    problem["standing"] == "unknown"
}

fn is_keyless(problem: &Value) -> bool {
    problem["standing"] == "unchecked-identity"
}

fn step(checker: Checker, problem: &Value) -> &'static str {
    if is_keyless(problem) {
        return "Check it with the command `refseal verify --identity NAME --issuer URL`.";
    }
    if is_unknown_signer(problem) && checker == (Checker::Reader { has_keys: false }) {
        return "Ask the sender for their key or its fingerprint, by another route than the files \
                came, such as a call. Enter it under “Signer’s key”, and check again.";
    }
    if is_unknown_signer(problem) {
        return "Do not rely on it yet. Ask the sender whether this key is theirs, by another route \
                than the files came.";
    }
    match problem["kind"].as_str().unwrap_or_default() {
        "changed" | "missing" => {
            "Do not rely on what is listed as changed or missing. Ask the sender for a new copy in \
             one ZIP file, and check that file as it arrives. If it fails too, tell the signer."
        }
        "added" => {
            "Do not rely on what is listed as added: nobody signed it. If you or your computer put \
             it there, move it out and check again."
        }
        "base-mismatch" => {
            "Compare the two addresses below for a typing mistake. If the files did move, take each \
             listed link to mean its target as sealed, or ask the signer to seal them for the new \
             address."
        }
        "untrusted" => {
            "The signer’s key does not count, for the reason below. Ask them to sign again with a \
             key that you trust."
        }
        "threshold" => {
            "Too few trusted people signed. Give the keys of the other signers, or ask for their \
             signatures."
        }
        "malformed" | "bad-signature" => {
            "The seal or the log is damaged, or was altered after it was signed. Do not rely on \
             anything in it. Ask the sender for a new copy."
        }
        "wrong-seal" | "wrong-claim" | "rollback" | "expired" => {
            "This is not the version that you should have. Ask the sender for the current one."
        }
        "excerpt" | "truncated" => {
            "Something is left out. If you need all of it, ask the sender for the whole."
        }
        "no-proven-time" => {
            "Give the root certificate of the timestamp authority, and a checkpoint with its \
             timestamp. If the signer has none, the times are only their own word."
        }
        "false-time" => "Do not rely on the record’s own time. Ask the signer to explain it.",
        _ => {
            "What was signed does not agree with the documents. Do not rely on the listed links, \
             and show this result to the signer."
        }
    }
}
