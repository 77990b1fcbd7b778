//! `refseal log capture`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use refseal_manifest::log::{Cited, Fetch, Record, RecordedBinding, SourceDocument};
use refseal_manifest::verify::{Checks, Problem, Report};

use super::wording;
use crate::count::Count;
use crate::fetch::{self, FetchArgs};
use crate::keys::{KeyArgs, TrustArgs};
use crate::outcome::{Failure, Outcome, Verdict};
use crate::progress::Bar;
use crate::sealed::BundleArgs;
use crate::terminal::{self, CAUTION, GOOD, Out};
use crate::verdict;

/// Fetch and record each target outside a sealed bundle, so that what it cites is pinned
///
/// The bundle is verified first. Forms and pings are left alone. The exit status is 0 once every
/// fetch is recorded, whatever it got.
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

    #[command(flatten)]
    trust: TrustArgs,

    #[command(flatten)]
    fetching: FetchArgs,

    #[command(flatten)]
    key: KeyArgs,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    let requests = cited(&args)?.by_url;
    if args.dry_run {
        requests.keys().try_for_each(|url| out.line(url))?;
    } else if requests.is_empty() {
        out.labelled(GOOD, "captured", "nothing: the bundle has no outside target to fetch")?;
    } else {
        capture(&args, requests.into_iter().collect(), out)?;
    }
    Ok(Verdict::Holds)
}

/// What the bundle cites, if it verifies. It notes what is left out.
fn cited(args: &Args) -> Result<Cited, Failure> {
    let policy = args.trust.policy()?;
    let (bundle, seal) = args.bundle.open()?;
    let checks = Checks { found_at: args.base.as_deref(), ..Checks::new(&policy) };
    let cited = Cited::by(&bundle, &seal, &checks, &Bar::new("verifying", "files"))?
        .map_err(|report| unverified(bundle.path(), &report))?;
    cited.notes.iter().for_each(terminal::note);
    for (path, cause) in &cited.refused {
        terminal::note(format_args!("a target in {path} is left out: {cause}"));
    }
    for (count, noun, reason) in [
        (cited.other_schemes, "target", "in schemes other than http and https"),
        (cited.unresolved, "reference", "with no target"),
    ] {
        if count > 0 {
            terminal::note(format_args!("left out: {} {reason}", Count::of(count, noun)));
        }
    }
    Ok(cited)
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

/// Each fetch is recorded as soon as it ends, so an interrupted capture keeps what it got.
fn capture(
    args: &Args,
    requests: Vec<(String, Vec<(RecordedBinding, SourceDocument)>)>,
    out: &mut Out,
) -> Result<(), Failure> {
    let (fetcher, signer) = (args.fetching.fetcher()?, args.key.signer()?);
    let log = wording::open(&args.log)?;
    let typed_hosts = Vec::from_iter(args.base.as_deref().and_then(fetch::host));
    let targets: Vec<_> = requests.iter().map(|(url, _)| (url.as_str(), &*typed_hosts)).collect();
    let mut missed = BTreeMap::new();
    fetcher.fetch_all(&targets, Some(&log), |position, fetched| {
        let (url, bindings) = &requests[position];
        let mut records = Vec::new();
        for (binding, document) in bindings.iter().cloned() {
            let record = Record::now("capture".parse()?, binding);
            records.push(fetched.complete(Record { document: Some(document), ..record }));
        }
        wording::append(&log, &records, &*signer)?;
        if !fetched.fetch.succeeded() {
            missed.insert(url.as_str(), fetched.fetch);
        }
        Ok(())
    })?;
    let records = requests.iter().map(|(_, records)| records.len()).sum();
    Ok(print(requests.len(), records, &missed, out)?)
}

fn print(
    urls: usize,
    records: usize,
    missed: &BTreeMap<&str, Fetch>,
    out: &mut Out,
) -> io::Result<()> {
    for (url, fetch) in missed {
        out.labelled(CAUTION, "not pinned", format_args!("{url}: {}", wording::ending(fetch)))?;
    }
    let (pinned, records) = (Count((urls - missed.len()) as u64), Count::of(records, "record"));
    let summary = format!("{pinned} of {} pinned, in {records}", Count::of(urls, "URL"));
    out.labelled(if missed.is_empty() { GOOD } else { CAUTION }, "captured", summary)?;
    out.flush()?;
    verdict::give_hints(missed.values().filter_map(wording::remedy).map(str::to_owned));
    Ok(())
}
