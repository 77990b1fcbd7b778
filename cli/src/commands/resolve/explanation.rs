//! What `--explain` prints.

use std::fmt::Display;
use std::io;

use refseal_core::{Binding, Explanation, Rules, Step};
use refseal_manifest::Count;
use serde::Serialize;

use super::{Args, Resolved};
use crate::terminal::{CAUTION, LABEL, Out};

/// Another rule set, and the other target that it gives.
#[derive(Serialize)]
pub struct Disagreement {
    rules: Rules,
    target: Option<String>,
    #[serde(skip)]
    why_none: String,
}

impl Disagreement {
    /// Each rule set reads the base as it was typed, since they differ on bases too.
    pub fn all(args: &Args, binding: &Binding) -> Vec<Self> {
        let under = |rules| {
            let base =
                args.base_under(rules).map_err(|error| format!("the base is refused: {error}"));
            let target =
                base.and_then(|base| base.resolve(binding.reference()).map_err(|r| r.to_string()));
            Self { rules, why_none: target.clone().err().unwrap_or_default(), target: target.ok() }
        };
        let all = Rules::ALL.into_iter().map(under);
        all.filter(|other| other.target.as_deref() != binding.target().ok()).collect()
    }
}

pub fn print(resolved: &Resolved, out: &mut Out) -> io::Result<()> {
    field("reference", format_args!("\"{}\"", resolved.reference), out)?;
    field("base", resolved.base, out)?;
    field("rules", resolved.rules, out)?;
    if let Some(explanation) = &resolved.explanation {
        let same = if resolved.same_document { ", to the same document" } else { "" };
        field("form", format_args!("{}{same}", explanation.form), out)?;
        print_work(explanation, out)?;
    }
    match resolved.reason {
        Some(reason) => field("target", format_args!("none: {reason}"), out)?,
        None => field("target", resolved.target.unwrap_or(""), out)?,
    }
    match resolved.disagreements.as_deref() {
        None => Ok(()),
        Some([]) => out.line("every other rule set agrees"),
        Some(others) => others.iter().try_for_each(|other| {
            let none = format!("no target: {}", other.why_none);
            let label = format!("under {}", other.rules);
            out.labelled(CAUTION, &label, other.target.as_ref().unwrap_or(&none))
        }),
    }
}

fn print_work(explanation: &Explanation, out: &mut Out) -> io::Result<()> {
    for part in &explanation.components {
        let text = if part.text.is_empty() { "(empty)" } else { &part.text };
        out.line(format_args!("  {:<9}  {:<9}  {text}", part.name, part.origin))?;
    }
    for (number, step) in (1..).zip(&explanation.steps) {
        let (action, path) = match step {
            Step::Merge { folder, path } => {
                (format!("merge with the base's folder \"{folder}\""), path)
            }
            Step::Dot { path } => ("\".\" is removed".into(), path),
            Step::Up { removed, path } => (format!("\"..\" removes \"{removed}\""), path),
            Step::SurplusDropped { path } => ("surplus \"..\" is dropped".into(), path),
            Step::SurplusKept { path } => ("surplus \"..\" is kept".into(), path),
        };
        field(&format!("step {number}"), format_args!("{action}: {path}"), out)?;
    }
    match explanation.steps_omitted {
        0 => Ok(()),
        omitted => out.line(format_args!("and {}", Count::of(omitted, "more step"))),
    }
}

fn field(label: &str, text: impl Display, out: &mut Out) -> io::Result<()> {
    let padding = "reference".len().saturating_sub(label.len());
    out.labelled(LABEL, label, format_args!("{:padding$}{text}", ""))
}
