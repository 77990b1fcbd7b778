//! `refseal log capture`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use refseal_manifest::Count;
use refseal_manifest::log::{Capture, Cited, Record, RecordedBinding, SourceDocument};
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

    /// Fail unless every URL is pinned with all that it loads, and no document or mail was left out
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
        let urls: Vec<_> = requests.iter().map(|(url, _)| url).collect();
        match args.json {
            true => out.json(&json!({ "urls": urls, "left_out": left_out }))?,
            false => urls.iter().try_for_each(|url| out.line(url))?,
        }
        return Ok(Verdict::Holds);
    }

    let results = if requests.is_empty() { Vec::new() } else { capture(&args, &requests)? };
    let unasked = cited.notes.len() + cited.refused.len() + cited.in_mail;
    // Hosts are excluded on purpose, but a filter that leaves nothing is a mistake.
    let all_excluded = results.is_empty() && !excluded.is_empty();
    let is_whole = results.iter().all(|it| it.pinned) && unasked == 0 && !all_excluded;
    let ok = is_whole || !args.strict;
    if args.json {
        let pinned = results.iter().filter(|result| result.pinned).count();
        out.json(&json!({ "ok": ok, "pinned": pinned, "targets": results, "left_out": left_out }))?;
    } else {
        print(&results, is_whole, ok, out)?;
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

/// Only problems of trust are spelled out: the others quote targets, which may hold passwords.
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
#[derive(serde::Serialize)]
struct Captured<'a> {
    url: &'a str,
    records: Vec<u64>,
    /// Whether it and all that it loads are in the log.
    pinned: bool,
    status: Option<u16>,
    resources: usize,
    /// What is not, in words.
    missed: Vec<String>,
    #[serde(skip)]
    remedies: Vec<&'static str>,
}

impl<'a> Captured<'a> {
    fn new(url: &'a str, records: Vec<u64>, capture: &Capture) -> Self {
        let own = (!capture.fetch.succeeded()).then(|| wording::ending(&capture.fetch));
        let resources = capture.missed().map(|resource| {
            format!("it loads {}: {}", resource.binding.target(), wording::ending(&resource.fetch))
        });
        let gaps = capture.gaps().map(|left_out| format!("left out: {left_out}"));
        Self {
            url,
            records,
            pinned: capture.is_whole(),
            status: capture.fetch.status,
            resources: capture.resources.len(),
            missed: own.into_iter().chain(resources).chain(gaps).collect(),
            remedies: capture.fetches().filter_map(wording::remedy).collect(),
        }
    }
}

/// Each fetch is recorded as soon as it ends, so an interrupted capture keeps what it got.
fn capture<'a>(args: &Args, requests: &'a [Request]) -> Result<Vec<Captured<'a>>, Failure> {
    let (fetcher, writer) = (args.fetching.fetcher()?, Writer::open(&args.log, &args.key)?);
    let typed_hosts = &Vec::from_iter(args.base.as_deref().and_then(fetch::host));
    let job =
        |target| Job { target, typed_hosts, skipped_hosts: Vec::new(), log: Some(&writer.log) };
    let jobs: Vec<_> = requests.iter().map(|(url, _)| job(url)).collect();
    let mut results = BTreeMap::new();
    fetcher.fetch_all(&jobs, |position, fetched| {
        let (url, bindings) = &requests[position];
        let mut records = Vec::new();
        for (binding, document) in bindings.iter().cloned() {
            let record = Record::now("capture".parse()?, binding);
            records.push(fetched.complete(Record { document: Some(document), ..record }));
        }
        let numbers = writer.append(&records)?.collect();
        results.insert(position, Captured::new(url, numbers, &fetched.capture));
        Ok(())
    })?;
    Ok(results.into_values().collect())
}

fn print(results: &[Captured], is_whole: bool, ok: bool, out: &mut Out) -> io::Result<()> {
    for Captured { url, missed, .. } in results {
        missed.iter().try_for_each(|why| {
            out.labelled(CAUTION, "not pinned", format_args!("{url}: {why}"))
        })?;
    }
    let pinned = results.iter().filter(|result| result.pinned).count();
    let records = Count::of(results.iter().map(|it| it.records.len()).sum::<usize>(), "record");
    let summary = match results.len() {
        0 if is_whole => "nothing: the bundle has no outside target to fetch".to_owned(),
        0 => "nothing: what the bundle may cite was left out".to_owned(),
        urls => {
            format!("{} of {} pinned, in {records}", Count(pinned as u64), Count::of(urls, "URL"))
        }
    };
    match ok {
        true => out.labelled(if is_whole { GOOD } else { CAUTION }, "captured", summary),
        false => out.labelled(BAD, "failed", format_args!("under --strict: {summary}")),
    }
}
