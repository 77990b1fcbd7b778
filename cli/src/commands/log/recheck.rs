//! `refseal log recheck`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::PathBuf;

use refseal_manifest::Count;
use refseal_manifest::log::{
    Capture, Checks, Comparison, Difference, FailureKind, Fetch, Pin, Pins, Record,
    TargetState as State, VerifiedLog, name_records,
};

use super::writing::Writer;
use super::{verdict, verify, wording};
use crate::fetch::{self, Browsing, FetchArgs, Job};
use crate::keys::{KeyArgs, TrustArgs};
use crate::outcome::{Failure, Outcome, Verdict};
use crate::terminal::{self, BAD, CAUTION, GOOD, Out};

/// Fetch again what a log fetched, and report what has changed, moved or gone
///
/// The log is verified first. Each target, with all that it loads, is compared with the fetch that
/// pinned it, in a browser if that was made in one. A host that was typed for that fetch may be private now too; --allow-private is not
/// remembered. The exit status is 1 if anything differs or could not be compared.
#[derive(clap::Args)]
#[command(
    mut_arg("threshold", |arg| arg.hide(true)),
    mut_group("KeyArgs", |group| group.requires("record")),
    after_help = "\
Examples:
  refseal log recheck evidence
  refseal log recheck evidence 12 --allow same-text
  refseal log recheck evidence --record --json"
)]
pub struct Args {
    /// The log's folder
    log: PathBuf,

    /// Compare with these records alone [default: the one that pinned each target]
    #[arg(value_name = "RECORD")]
    records: Vec<u64>,

    /// Pass a page whose bytes differ, if it has the same text, links and images
    #[arg(long, value_name = "VERDICT", value_parser = ["same-text"])]
    allow: Option<String>,

    /// The profile for records that were made with one
    #[arg(long, value_name = "DIR")]
    profile: Option<PathBuf>,

    /// Fail unless the log extends this checkpoint; may be repeated
    #[arg(long, value_name = "FILE")]
    checkpoint: Vec<PathBuf>,

    #[command(flatten)]
    trust: TrustArgs,

    #[command(flatten)]
    fetching: FetchArgs,

    /// Add a record of each fetch to the log, with its content
    #[arg(long)]
    record: bool,

    #[command(flatten)]
    key: KeyArgs,

    /// Fail unless all are unchanged: also on scripts that were not run, playlists and login forms
    #[arg(long)]
    strict: bool,

    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    let policy = args.trust.policy()?;
    let checks = Checks { excerpt: !args.record, ..Checks::new(&policy) };
    let verified = match verify::check(&args.log, &checks, &args.checkpoint)?.verified() {
        Ok(verified) => verified,
        Err(report) => return verdict::print(&report, args.json, out),
    };
    let is_excerpt = verified.summary().excerpt.is_some();
    verified.report().notes().iter().filter(|_| is_excerpt).for_each(terminal::note);
    let (pins, unfetched) = chosen_pins(&verified, &args.records)?;
    let (unsendable, pins): (Vec<_>, Vec<_>) =
        pins.into_iter().partition(|pin| why_unsendable(pin, &args).is_some());
    if pins.is_empty() && unsendable.is_empty() {
        let message = format!("{} has no record of a fetch", args.log.display());
        return Err(
            Failure::refused(message).hint("`log add --fetch` and `log capture` make those")
        );
    }
    let fetcher = args.fetching.fetcher()?;
    let needs_browser = pins.iter().any(|pin| pin.capture.rendering.is_some());
    let browser = needs_browser.then(|| Browsing::open(args.profile.as_deref())).transpose()?;
    let writer =
        args.record.then(|| Writer::open_to_fetch(&args.log, &args.key, false)).transpose()?;
    // To record a withheld target would bring its content back.
    let writer_of =
        |pin: &Pin| writer.as_ref().filter(|writer| !writer.log.bars_address(pin.target()));
    for pin in pins.iter().filter(|pin| args.record && writer_of(pin).is_none()) {
        terminal::note(format_args!(
            "{} is withheld, so it is compared but not recorded",
            pin.target()
        ));
    }

    let jobs = pins.iter().map(|pin| Job {
        target: pin.target(),
        typed_hosts: &pin.capture.fetch.typed_hosts,
        skipped_hosts: pin.excluded().filter_map(fetch::host).collect(),
        accepts_anything: pin.capture.fetch.request.is_empty() && pin.record.imported.is_none(),
        browser: pin.capture.rendering.as_ref().zip(browser.as_ref()).map(
            |(rendering, browser)| match rendering.profile {
                true => browser.with_profile(),
                false => browser.without_profile(),
            },
        ),
        log: writer_of(pin).map(|writer| &writer.log),
    });
    let mut comparisons = Vec::new();
    for pin in &unsendable {
        let failure =
            why_unsendable(pin, &args).map(|reason| FailureKind::Credential.because(reason));
        comparisons.push(pin.compare(&Capture::new(Fetch { failure, ..Fetch::default() }, None)));
    }
    let mut remedies = BTreeSet::new();
    fetcher.fetch_all(&Vec::from_iter(jobs), |position, fetched| {
        let pin = &pins[position];
        if let Some(writer) = writer_of(pin) {
            let record = Record::now(Pin::RECHECK.parse()?, pin.record.binding.clone());
            let record = Record { document: pin.record.document.clone(), ..record };
            writer.append(&mut [fetched.complete(record)])?;
        }
        remedies.extend(
            fetched
                .capture
                .fetches()
                .filter(|fetch| fetch.failure != Some(FailureKind::withheld()))
                .filter_map(wording::remedy),
        );
        let comparison = pin.compare_in_detail(&fetched.capture, verified.reader());
        if comparison.verdict == State::Unchecked
            && fetched.capture.fetch.succeeded()
            && fetched.capture.missed().next().is_none()
        {
            remedies.insert("`log add --fetch` pins a target as it is now");
        }
        if comparison.verdict == State::SameText && args.allow.is_none() {
            remedies.insert("--allow same-text passes a page with the same text, links and images");
        }
        comparisons.push(comparison);
        Ok(())
    })?;
    comparisons.sort_by_key(|comparison| comparison.record);

    let ok =
        comparisons.iter().all(|comparison| comparison.passes(args.strict, args.allow.is_some()));
    if args.json {
        out.json(
            &serde_json::json!({ "ok": ok, "targets": comparisons, "not_checked": unfetched }),
        )?;
    } else {
        print(&comparisons, &unfetched, ok, out)?;
    }
    out.flush()?;
    remedies.iter().for_each(terminal::hint);
    Ok(Verdict::of(ok))
}

/// The pins of these `records`, or of each target if none is named. Also gives the records that
/// have no fetch to compare.
fn chosen_pins(log: &VerifiedLog, records: &[u64]) -> Result<(Vec<Pin>, Vec<u64>), Failure> {
    if records.is_empty() {
        let Pins { by_target, unfetched } = log.pins()?;
        return Ok((by_target.into_values().collect(), unfetched));
    }
    let pins = log.fold(Vec::new(), |pins, signed| {
        if records.contains(&signed.number) {
            pins.extend(Pin::of(signed.number, signed.record));
        }
    })?;
    match records.iter().find(|number| !pins.iter().any(|pin| pin.number == **number)) {
        Some(number) => Err(Failure::refused(format_args!(
            "there is no record {number} with a fetch that can be repeated"
        ))),
        None => Ok((pins, Vec::new())),
    }
}

/// Why the target of `pin` cannot be requested as it was, if that is so.
fn why_unsendable(pin: &Pin, args: &Args) -> Option<&'static str> {
    if pin.needs_credential() {
        return Some("its address had a credential, which is never sent again");
    }
    let had_profile = pin.capture.rendering.as_ref().is_some_and(|rendering| rendering.profile);
    (had_profile && args.profile.is_none())
        .then_some("it was captured signed in, so it needs --profile DIR")
}

fn print(comparisons: &[Comparison], unfetched: &[u64], ok: bool, out: &mut Out) -> io::Result<()> {
    let mut counts = BTreeMap::<_, u64>::new();
    for Comparison { verdict, target, record, differences, .. } in comparisons {
        *counts.entry(*verdict).or_default() += 1;
        let subject = format!("{target} (record {record})");
        if *verdict != State::Unchanged {
            out.labelled(
                if verdict.is_blind_spot() || *verdict == State::SameText { CAUTION } else { BAD },
                verdict.name(),
                &subject,
            )?;
        }
        // JSON also has the headers and servers of resources, which would bury the rest here.
        let is_shown = |found: &&Difference| found.verdict.is_some() || found.resource.is_none();
        differences.iter().filter(is_shown).try_for_each(|difference| match verdict {
            State::Unchanged => {
                out.labelled(CAUTION, "note", format_args!("{subject}: {difference}"))
            }
            _ => out.line(format_args!("  {difference}")),
        })?;
    }
    if !unfetched.is_empty() {
        let records = name_records(unfetched);
        out.labelled(CAUTION, "not checked", format_args!("{records}, with no fetch to compare"))?;
    }
    let counts: Vec<_> =
        counts.iter().map(|(state, count)| format!("{} {}", Count(*count), state.name())).collect();
    let summary = format!("{}: {}", Count::of(comparisons.len(), "target"), counts.join(", "));
    let all_unchanged = comparisons.iter().all(|comparison| comparison.verdict == State::Unchanged);
    out.labelled(
        if all_unchanged {
            GOOD
        } else if ok {
            CAUTION
        } else {
            BAD
        },
        "rechecked",
        summary,
    )
}
