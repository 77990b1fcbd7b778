//! `refseal log recheck`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::PathBuf;

use refseal_manifest::log::{Comparison, Pin, Record, TargetState as State};

use super::{verify, wording};
use crate::count::Count;
use crate::fetch::FetchArgs;
use crate::keys::{KeyArgs, TrustArgs};
use crate::outcome::{Failure, Outcome, Verdict};
use crate::terminal::{self, BAD, GOOD, Out};
use crate::verdict::VerdictArgs;

/// Fetch again what a log fetched, and report what has changed, moved or gone
///
/// The log is verified first. Each target is compared with its latest successful fetch, rechecks
/// aside. A host that was typed for that fetch may be private now too; --allow-private is not
/// remembered. The exit status is 1 unless all are unchanged.
#[derive(clap::Args)]
#[command(
    mut_arg("threshold", |arg| arg.hide(true)),
    mut_group("KeyArgs", |group| group.requires("record")),
    after_help = "\
Examples:
  refseal log recheck evidence
  refseal log recheck evidence --record --json"
)]
pub struct Args {
    /// The log's folder
    log: PathBuf,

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

    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    let report = verify::check(&args.log, &args.trust, &args.checkpoint, !args.record)?;
    let verified = match report.verified() {
        Ok(verified) => verified,
        Err(report) => {
            let verdict = VerdictArgs { json: args.json, strict: false };
            return Ok(verdict.print(&args.log.display().to_string(), &report, out)?);
        }
    };
    let is_excerpt = verified.summary().excerpt.is_some();
    verified.report().notes().iter().filter(|_| is_excerpt).for_each(terminal::note);
    let pins = verified.pins()?;
    if pins.is_empty() {
        let message = format!("{} has no record of a fetch", args.log.display());
        return Err(
            Failure::refused(message).hint("`log add --fetch` and `log capture` make those")
        );
    }
    let fetcher = args.fetching.fetcher()?;
    let recorder = || Ok::<_, Failure>((args.key.signer()?, wording::open(&args.log)?));
    let recorder = args.record.then(recorder).transpose()?;
    let log = recorder.as_ref().map(|(_, log)| log);

    let targets: Vec<_> = pins.iter().map(|pin| (pin.target(), &*pin.fetch.typed_hosts)).collect();
    let (mut comparisons, mut remedies) = (Vec::new(), BTreeSet::new());
    fetcher.fetch_all(&targets, log, |position, fetched| {
        let pin = &pins[position];
        if let Some((signer, log)) = &recorder {
            let record = Record::now(Pin::RECHECK.parse()?, pin.record.binding.clone());
            let record = Record { document: pin.record.document.clone(), ..record };
            wording::append(log, &[fetched.complete(record)], &**signer)?;
        }
        remedies.extend(wording::remedy(&fetched.fetch));
        let comparison = pin.compare(&fetched.fetch, fetched.content);
        if comparison.verdict == State::Unchecked && fetched.fetch.succeeded() {
            remedies.insert("`log add --fetch` or `log capture` pins a target as it is now");
        }
        comparisons.push(comparison);
        Ok(())
    })?;
    comparisons.sort_by_key(|comparison| comparison.record);

    let ok = comparisons.iter().all(|comparison| comparison.verdict == State::Unchanged);
    if args.json {
        out.json(&serde_json::json!({ "ok": ok, "targets": comparisons }))?;
    } else {
        print(&comparisons, ok, out)?;
    }
    out.flush()?;
    remedies.iter().for_each(terminal::hint);
    Ok(Verdict::of(ok))
}

fn print(comparisons: &[Comparison], ok: bool, out: &mut Out) -> io::Result<()> {
    let mut counts = BTreeMap::<_, u64>::new();
    for Comparison { verdict, target, record, then, now } in comparisons {
        *counts.entry(*verdict).or_default() += 1;
        let what = match (verdict, &now.failure) {
            (State::Unchanged, _) => continue,
            (_, Some(failure)) => failure.clone(),
            (State::Moved, _) => "the same content".to_owned(),
            (State::Changed, _) if then.sha256.is_some() => "other content".to_owned(),
            (State::Changed, _) => "content where there was none".to_owned(),
            _ if now.sha256.is_some() => "it answers now, but was never pinned".to_owned(),
            _ => format!("status {}", now.status.unwrap_or_default()),
        };
        let place =
            if then.url == now.url { String::new() } else { format!(", now at {}", now.url) };
        out.labelled(
            BAD,
            verdict.name(),
            format_args!("{target} (record {record}): {what}{place}"),
        )?;
    }
    let counts: Vec<_> =
        counts.iter().map(|(state, count)| format!("{} {}", Count(*count), state.name())).collect();
    let summary = format!("{}: {}", Count::of(comparisons.len(), "target"), counts.join(", "));
    out.labelled(if ok { GOOD } else { BAD }, "rechecked", summary)
}
