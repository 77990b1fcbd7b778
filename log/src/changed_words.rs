//! The words in which two texts differ.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline, group_diff_ops};

/// The unchanged words that are shown on each side of a change.
const CONTEXT: usize = 5;

/// The most words that are shown of one removal or addition.
const SHOWN: usize = 60;

/// After this, the rest counts as one change. Texts with little in common take quadratic time.
const SEARCH: Duration = Duration::from_secs(2);

/// Each changed passage, marked as `git diff --word-diff` does: `within [-30-]{+7+} days`.
pub(crate) fn passages(old: &str, new: &str) -> Vec<String> {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.split_whitespace()));
    let steps = capture_diff_slices_deadline(
        Algorithm::Patience,
        &old,
        &new,
        Some(Instant::now() + SEARCH),
    );
    let marked = |step: &similar::DiffOp| {
        let (tag, removed, added) = step.as_tag_tuple();
        match tag {
            DiffTag::Equal => old[removed].join(" "),
            _ => mark("[-", &old[removed], "-]") + &mark("{+", &new[added], "+}"),
        }
    };
    let passage =
        |steps: Vec<_>| Vec::from_iter(steps.iter().map(marked)).join(" ").trim().to_owned();
    group_diff_ops(steps, CONTEXT).into_iter().map(passage).collect()
}

fn mark(open: &str, words: &[&str], close: &str) -> String {
    match words.len() {
        0 => String::new(),
        1..=SHOWN => format!("{open}{}{close}", words.join(" ")),
        all => {
            format!("{open}{} … and {} more words{close}", words[..SHOWN].join(" "), all - SHOWN)
        }
    }
}
