//! `refseal log capture`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use refseal_manifest::Count;
use refseal_manifest::log::{
    Capture, Cited, Log, LogError, Pin, Pins, Reader, Record, RecordedBinding, SourceDocument,
    TargetState, without_credentials,
};
use refseal_manifest::verify::{Checks, Problem, Report};
use serde_json::{Value, json};

use super::wording;
use super::writing::Writer;
use crate::fetch::{self, FetchArgs, Job};
use crate::keys::{KeyArgs, TrustArgs};
use crate::outcome::{Failure, Outcome, Verdict};
use crate::progress::Bar;
use crate::sealed::BundleArgs;
use crate::terminal::{self, BAD, CAUTION, GOOD, Out};
use crate::verdict;

/// Fetch and record each target outside a sealed bundle, so that what it cites is pinned
///
/// The bundle is verified first. Forms, pings and the targets in mail are left alone. Without
/// --strict, the exit status is 0 once every fetch is recorded, whatever it got.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal log capture evidence site --dry-run
  refseal log capture evidence site --trust signer.pub
  refseal log recheck evidence")]
pub struct Args {
    /// The log's folder, which is made if it is missing
    log: PathBuf,

    #[command(flatten)]
    bundle: BundleArgs,

    /// Where the bundle was found. It must be the signed base, and its host may then be private
    #[arg(long, value_name = "URL")]
    base: Option<String>,

    /// List the URLs that would be requested, and stop
    #[arg(long)]
    dry_run: bool,

    /// Fetch the targets in mail too. That can tell the sender that it was read, or unsubscribe you
    #[arg(long)]
    mail: bool,

    /// Fetch and store even what was withheld from this log
    #[arg(long)]
    again: bool,

    /// Fail unless there are URLs, each is pinned with all that it loads and is as it was pinned before,
    /// and no document or mail was left out
    #[arg(long, conflicts_with = "dry_run")]
    strict: bool,

    /// Print the result as one JSON value
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    trust: TrustArgs,

    #[command(flatten)]
    fetching: FetchArgs,

    #[command(flatten)]
    key: KeyArgs,
}

/// A URL, and each binding in the bundle that leads to it.
type Request = (String, Vec<(RecordedBinding, SourceDocument)>);

pub fn run(args: Args, out: &mut Out) -> Outcome {
    let policy = args.trust.policy()?;
    let (bundle, seal) = args.bundle.open()?;
    let checks = Checks { found_at: args.base.as_deref(), ..Checks::new(&policy) };
    let mut cited = Cited::by(&bundle, &seal, &checks, args.mail, &Bar::new("verifying", "files"))?
        .map_err(|report| unverified(bundle.path(), &report))?;
    let (requests, excluded): (Vec<Request>, Vec<_>) = std::mem::take(&mut cited.by_url)
        .into_iter()
        .partition(|it| args.fetching.hosts().allow(&it.0));
    let left_out = note_left_out(&cited, excluded.len());
    if args.dry_run {
        let urls: Vec<_> = requests.iter().map(|(url, _)| without_credentials(url)).collect();
        match args.json {
            true => out.json(&json!({ "urls": urls, "left_out": left_out }))?,
            false => urls.iter().try_for_each(|url| out.line(url))?,
        }
        return Ok(Verdict::Holds);
    }

    let results = if requests.is_empty() { Vec::new() } else { capture(&args, &requests)? };
    let unasked = cited.notes.len() + cited.refused.len() + cited.in_mail;
    let is_whole = results.iter().all(|result| result.pinned) && unasked == 0;
    let ok = !args.strict || (is_whole && !results.is_empty());
    if args.json {
        let pinned = results.iter().filter(|result| result.pinned).count();
        out.json(&json!({ "ok": ok, "pinned": pinned, "targets": results, "left_out": left_out }))?;
    } else {
        print(&results, is_whole && (excluded.is_empty() || !results.is_empty()), ok, out)?;
    }
    out.flush()?;
    verdict::give_hints(results.into_iter().flat_map(|result| result.remedies).map(str::to_owned));
    Ok(Verdict::of(ok))
}

/// Says what the bundle cites and is not fetched, and gives the same as JSON.
fn note_left_out(cited: &Cited, excluded: usize) -> Value {
    cited.notes.iter().for_each(terminal::note);
    for (path, cause) in &cited.refused {
        terminal::note(format_args!("a target in {path} is left out: {cause}"));
    }
    let mut json = json!({ "unread": cited.notes.len(), "refused": cited.refused.len() });
    for (key, count, noun, reason) in [
        ("other_schemes", cited.other_schemes, "target", "in schemes other than http and https"),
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

/// What came of one URL.
#[derive(Default, serde::Serialize)]
struct Captured {
    url: String,
    records: Vec<u64>,
    /// Whether it and all that it loads are in the log, and later fetches are compared with that.
    pinned: bool,
    /// `pinned`, or the name under which it is counted instead.
    outcome: &'static str,
    status: Option<u16>,
    resources: usize,
    /// What is not in the log, in words.
    missed: Vec<String>,
    /// The earlier record that it differs from, and that it does not replace.
    differs_from: Option<u64>,
    differences: Vec<String>,
    #[serde(skip)]
    remedies: Vec<&'static str>,
}

impl Captured {
    /// `new` is the first of its `records`, and `earlier` what the log had pinned of the URL before.
    fn new(records: Vec<u64>, new: &Pin, earlier: Option<&Pin>) -> Self {
        let capture = &new.capture;
        let comparison = earlier
            .filter(|earlier| !new.replaces(earlier))
            .map(|earlier| earlier.compare(capture));
        let is_change =
            |state| matches!(state, TargetState::Moved | TargetState::Changed | TargetState::Gone);
        let change = comparison.filter(|comparison| is_change(comparison.verdict));
        let differences = change.iter().flat_map(|change| &change.differences);
        let differences =
            differences.filter(|difference| difference.verdict.is_some_and(is_change));
        let outcome = match (&change, capture.blind_spot()) {
            (Some(change), _) => change.verdict.name(),
            (None, Some(reason)) => TargetState::of_gap(reason).name(),
            (None, None) if capture.is_whole() => "pinned",
            (None, None) => "incomplete",
        };
        Self {
            url: new.target().to_owned(),
            records,
            pinned: outcome == "pinned",
            outcome,
            status: capture.fetch.status,
            resources: capture.resources.len(),
            missed: missed(capture),
            differences: differences.map(ToString::to_string).collect(),
            differs_from: change.map(|change| change.record),
            remedies: capture.fetches().filter_map(wording::remedy).collect(),
        }
    }

    fn withheld(url: &str) -> Self {
        Self {
            url: without_credentials(url),
            outcome: "withheld",
            missed: vec!["it was withheld from this log, so it was not fetched".to_owned()],
            remedies: vec!["--again stores content that was withheld"],
            ..Self::default()
        }
    }
}

fn missed(capture: &Capture) -> Vec<String> {
    let own = (!capture.fetch.succeeded()).then(|| wording::ending(&capture.fetch));
    let resources = capture.missed().map(|resource| {
        format!("it loads {}: {}", resource.binding.target(), wording::ending(&resource.fetch))
    });
    let gaps = capture.gaps().map(|left_out| format!("left out: {left_out}"));
    own.into_iter().chain(resources).chain(gaps).collect()
}

/// What the log in `folder` has pinned so far.
fn pins(folder: &Path, log: &Log) -> Result<Pins, LogError> {
    let mut pins = Pins::default();
    if !log.is_empty()? {
        Reader::open(folder)?.unverified_records(|signed| {
            pins.add(signed);
            Ok::<_, LogError>(())
        })?;
    }
    Ok(pins)
}

/// Each fetch is recorded as soon as it ends, so an interrupted capture keeps what it got.
fn capture(args: &Args, requests: &[Request]) -> Result<Vec<Captured>, Failure> {
    let fetcher = args.fetching.fetcher()?;
    let writer = Writer::open_to_fetch(&args.log, &args.key, args.again)?;
    let earlier = pins(&args.log, &writer.log)?;
    let (withheld, requests): (Vec<_>, Vec<_>) =
        requests.iter().partition(|(url, _)| writer.log.bars_address(url));
    let typed_hosts = &Vec::from_iter(args.base.as_deref().and_then(fetch::host));
    let log = Some(&writer.log);
    let job = |target| Job {
        target,
        typed_hosts,
        skipped_hosts: Vec::new(),
        accepts_anything: false,
        log,
    };
    let jobs: Vec<_> = requests.iter().map(|(url, _)| job(url)).collect();
    let mut results = Vec::from_iter(withheld.iter().map(|(url, _)| Captured::withheld(url)));
    fetcher.fetch_all(&jobs, |position, fetched| {
        let (url, bindings) = requests[position];
        let mut records = Vec::new();
        for (binding, document) in bindings.iter().cloned() {
            let record = Record::now(Pin::CAPTURE.parse()?, binding);
            records.push(fetched.complete(Record { document: Some(document), ..record }));
        }
        let numbers = writer.append(&mut records)?;
        let new = Pin::of(numbers.start, records.swap_remove(0)).expect("it has a fetch");
        results.push(Captured::new(numbers.collect(), &new, earlier.of(url)));
        Ok(())
    })?;
    results.sort_by(|one, other| one.url.cmp(&other.url));
    Ok(results)
}

fn print(results: &[Captured], is_whole: bool, ok: bool, out: &mut Out) -> io::Result<()> {
    let mut others = BTreeMap::<_, u64>::new();
    for Captured { url, missed, outcome, differs_from, differences, .. } in results {
        if !["pinned", "incomplete"].contains(outcome) {
            *others.entry(*outcome).or_default() += 1;
        }
        if let Some(record) = differs_from {
            out.labelled(
                CAUTION,
                outcome,
                format_args!(
                    "{url} differs from record {record}, which rechecks still compare with"
                ),
            )?;
            differences
                .iter()
                .try_for_each(|difference| out.line(format_args!("  {difference}")))?;
        }
        missed.iter().try_for_each(|why| {
            out.labelled(CAUTION, "not pinned", format_args!("{url}: {why}"))
        })?;
    }
    let pinned = results.iter().filter(|result| result.pinned).count();
    let records =
        Count::of(results.iter().map(|result| result.records.len()).sum::<usize>(), "record");
    let summary = match results.len() {
        0 if is_whole => "nothing: the bundle has no outside target to fetch".to_owned(),
        0 => "nothing: what the bundle may cite was left out".to_owned(),
        urls => {
            let others = String::from_iter(
                others.iter().map(|(name, count)| format!("; {} {name}", Count(*count))),
            );
            format!(
                "{} of {} pinned, in {records}{others}",
                Count(pinned as u64),
                Count::of(urls, "URL")
            )
        }
    };
    match ok {
        true => out.labelled(if is_whole { GOOD } else { CAUTION }, "captured", summary),
        false => out.labelled(BAD, "failed", format_args!("under --strict: {summary}")),
    }
}
