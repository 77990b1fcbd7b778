//! The addresses that `log capture` is to fetch, and what it leaves out.

use std::io::{self, Seek, Write};
use std::path::Path;
use std::process::Command;

use refseal_manifest::Count;
use refseal_manifest::log::{Cited, CitedOptions};
use refseal_manifest::seal::{Seal, SealError};
use refseal_manifest::verify::{Checks, Problem, Report};
use serde_json::{Value, json};

use crate::keys::TrustArgs;
use crate::outcome::Failure;
use crate::progress::Bar;
use crate::sealed::BundleArgs;
use crate::terminal;

/// What `source` cites. It is verified if it has a seal, and needs one if signers are named.
pub fn read(
    source: &BundleArgs,
    trust: &TrustArgs,
    base: Option<&str>,
    with_mail: bool,
) -> Result<Cited, Failure> {
    let (bundle, options) =
        (source.open_bundle()?, CitedOptions { with_mail, pdf_text: &pdf_text });
    let seal = match Seal::of_bundle(&bundle, source.seal.as_deref()) {
        Err(SealError::Missing { .. }) if !trust.is_given() => {
            return Ok(Cited::by_unsealed(&bundle, base, &options, &Bar::new("reading", "files"))?);
        }
        seal => seal.map_err(refseal_manifest::Error::from)?,
    };
    let policy = trust.policy_at(bundle.path(), base)?;
    let checks = Checks { found_at: base, ..Checks::new(&policy) };
    Cited::by(&bundle, &seal, &checks, &options, &Bar::new("verifying", "files"))?
        .map_err(|report| unverified(bundle.path(), &report))
}

/// The text of a PDF, by Poppler's `pdftotext`. With `-raw` it keeps a hyphen at the end of a line.
fn pdf_text(pdf: &[u8]) -> io::Result<String> {
    let mut input = tempfile::tempfile()?;
    input.write_all(pdf).and_then(|()| input.rewind())?;
    let output =
        Command::new("pdftotext").args(["-raw", "-enc", "UTF-8", "-", "-"]).stdin(input).output();
    let output = output.map_err(|cause| {
        io::Error::other(format!("that needs Poppler's pdftotext, which did not start: {cause}"))
    })?;
    if !output.status.success() {
        return Err(io::Error::other("pdftotext cannot read it"));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Only problems of trust are spelled out: the others quote targets, which may contain passwords.
fn unverified(bundle: &Path, report: &Report) -> Failure {
    let problems = Count::of(report.problems().len(), "problem");
    let message =
        format!("{} does not verify, with {problems}, so nothing was fetched", bundle.display());
    let of_trust = report.problems().iter().filter(|problem| matches!(problem, Problem::Trust(_)));
    of_trust
        .fold(Failure::check_failed(message), Failure::detail)
        .hint("`refseal verify` says more")
}

/// Says what the source cites and is not fetched, and gives the same as JSON.
pub fn note_left_out(cited: &Cited, excluded: usize) -> Value {
    cited.notes.iter().for_each(terminal::note);
    for (path, cause) in &cited.refused {
        terminal::note(format_args!("a target in {path} is left out: {cause}"));
    }
    for (path, cause) in &cited.unsearched {
        terminal::note(format_args!("{path}: its text was not searched for addresses: {cause}"));
    }
    let mut json = json!({ "unread": cited.notes.len(), "refused": cited.refused.len(), "unsearched": cited.unsearched.len() });
    for (key, count, noun, reason) in [
        ("other_schemes", cited.other_schemes, "target", "in schemes other than http and https"),
        ("other_lines", cited.other_lines, "line", "of the list with no http:// or https://"),
        ("unresolved", cited.unresolved, "reference", "with no target"),
        ("excluded_hosts", excluded, "URL", "on hosts that you excluded"),
        ("mail", cited.in_mail, "target", "in mail, where a request can alert the sender"),
    ] {
        json[key] = count.into();
        if count > 0 {
            terminal::note(format_args!("left out: {} {reason}", Count::of(count, noun)));
        }
    }
    if cited.in_mail > 0 {
        terminal::hint("--mail fetches those too, tracking pixels and unsubscribe links included");
    }
    json
}
