//! `refseal log capture`.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::path::PathBuf;

use refseal_manifest::Count;
use refseal_manifest::log::{
    Capture, LogError, Pin, Pins, Reader, Record, RecordedBinding, SourceDocument, TargetState,
    name_records, without_credentials,
};
use serde_json::json;

use super::unfinished::UnfinishedMark;
use super::writing::Writer;
use super::{cited, wording};
use crate::fetch::{self, BrowserArgs, Browsing, FetchArgs, Job};
use crate::keys::{KeyArgs, TrustArgs};
use crate::outcome::{Failure, Outcome, Verdict};
use crate::sealed::BundleArgs;
use crate::terminal::{self, BAD, CAUTION, GOOD, Out};
use crate::verdict;

/// Fetch and record each address in a list, a document or a bundle, so that what it cites is pinned
///
/// A source that has a seal is verified first. Forms, pings and the targets in mail are left alone.
/// After an interruption, the same command goes on where it was. Without --strict, the exit status
/// is 0 once every fetch is recorded, whatever it got.
#[derive(clap::Args)]
#[command(mut_arg("bundle", |arg| arg.value_name("SOURCE").help("A list of URLs, a document, a folder or an archive")), after_help = "\
Examples:
  refseal log capture evidence urls.txt --browser
  refseal log capture evidence brief.docx --dry-run
  refseal log capture evidence site --trust signer.pub
  refseal log recheck evidence")]
pub struct Args {
    /// The log's folder, which is made if it is missing
    log: PathBuf,

    #[command(flatten)]
    bundle: BundleArgs,

    /// Where the source was found; its host may then be private. With a seal, it must be the signed base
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
    browser: BrowserArgs,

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
    let mut cited = cited::read(&args.bundle, &args.trust, args.base.as_deref(), args.mail)?;
    let (requests, excluded): (Vec<Request>, Vec<_>) = std::mem::take(&mut cited.by_url)
        .into_iter()
        .partition(|(url, _)| args.fetching.hosts().allow(url));
    let left_out = cited::note_left_out(&cited, excluded.len());
    if args.dry_run {
        let urls: Vec<_> = requests.iter().map(|(url, _)| without_credentials(url)).collect();
        match args.json {
            true => out.json(&json!({ "urls": urls, "left_out": left_out }))?,
            false => urls.iter().try_for_each(|url| out.line(url))?,
        }
        return Ok(Verdict::Passes);
    }

    let results = if requests.is_empty() { Vec::new() } else { capture(&args, &requests, out)? };
    let unasked = cited.notes.len()
        + cited.refused.len()
        + cited.in_mail
        + cited.unsearched.len()
        + cited.other_lines;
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
    fn new(records: Vec<u64>, new: &Pin, earlier: Option<&Pin>, reader: &Reader) -> Self {
        let capture = &new.capture;
        let comparison = earlier
            .filter(|earlier| !new.replaces(earlier))
            .map(|earlier| earlier.compare_in_detail(capture, reader));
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
            remedies: capture
                .fetches()
                .filter_map(wording::remedy)
                .chain(capture.blind_spot().and_then(wording::remedy_for_blind_spot))
                .collect(),
        }
    }

    fn print(&self, out: &mut Out) -> io::Result<()> {
        let Self { url, outcome, .. } = self;
        let records = match self.records.is_empty() {
            true => String::new(),
            false => format!(" ({})", name_records(&self.records)),
        };
        let differs = self.differs_from.map(|record| {
            format!(" differs from record {record}, which rechecks still compare with")
        });
        let style = if self.pinned { GOOD } else { CAUTION };
        out.labelled(
            style,
            outcome,
            format_args!("{url}{records}{}", differs.unwrap_or_default()),
        )?;
        self.differences
            .iter()
            .chain(&self.missed)
            .try_for_each(|line| out.line(format_args!("  {line}")))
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
    own.into_iter().chain(resources).chain(gaps).chain(capture.browser_gaps()).collect()
}

/// What a log has before a capture starts, or goes on.
#[derive(Default)]
struct Before {
    pins: Pins,
    records: u64,
    /// What this capture recorded before it was interrupted: by URL, its first record and all their numbers.
    done: HashMap<String, (Pin, Vec<u64>)>,
}

impl Before {
    /// `first` is the first record of the interrupted capture, if there is one.
    fn read(reader: &Reader, first: Option<u64>) -> Result<Self, LogError> {
        let mut before = Self::default();
        reader.unverified_records(|signed| {
            let number = signed.number;
            before.records = number;
            if first.is_none_or(|first| number < first)
                || signed.record.action.as_str() != Pin::CAPTURE
            {
                before.pins.add(signed);
            } else if let Some(pin) = Pin::of(number, signed.record) {
                before
                    .done
                    .entry(pin.target().to_owned())
                    .or_insert((pin, Vec::new()))
                    .1
                    .push(number);
            }
            Ok::<_, LogError>(())
        })?;
        Ok(before)
    }
}

/// Each fetch is recorded as soon as it ends, so an interrupted capture keeps what it got.
fn capture(args: &Args, requests: &[Request], out: &mut Out) -> Result<Vec<Captured>, Failure> {
    let (fetcher, browser) = (args.fetching.fetcher()?, args.browser.open()?);
    let browser = browser.as_ref().map(Browsing::with_profile);
    let writer = Writer::open_to_fetch(&args.log, &args.key, args.again)?;
    let urls = Vec::from_iter(requests.iter().map(|(url, _)| &**url));
    let mark = UnfinishedMark::new(
        &args.log,
        &json!([urls, browser.map(|browser| browser.profile.is_some())]).to_string(),
    );
    let (reader, first) = (Reader::open(&args.log)?, mark.first_record());
    let mut before =
        if writer.log.is_empty()? { Before::default() } else { Before::read(&reader, first)? };
    mark.set(first.unwrap_or(before.records + 1))?;
    if !before.done.is_empty() {
        terminal::note(format_args!(
            "going on with an interrupted capture, which has recorded {}",
            Count::of(before.done.len(), "URL")
        ));
    }

    let mut results = Vec::new();
    let mut report = |result: Captured| {
        if !args.json {
            result.print(out).and_then(|()| out.flush())?;
        }
        results.push(result);
        Ok::<_, Failure>(())
    };
    let mut waiting = Vec::new();
    for request @ (url, _) in requests {
        if writer.log.bars_address(url) {
            report(Captured::withheld(url))?;
        } else if let Some((pin, numbers)) = before.done.remove(&without_credentials(url)) {
            report(Captured::new(numbers, &pin, before.pins.of(url), &reader))?;
        } else {
            waiting.push(request);
        }
    }
    let (typed_hosts, log) =
        (&Vec::from_iter(args.base.as_deref().and_then(fetch::host)), Some(&writer.log));
    let job = |target| Job {
        target,
        typed_hosts,
        skipped_hosts: Vec::new(),
        accepts_anything: false,
        browser,
        log,
    };
    let jobs = Vec::from_iter(waiting.iter().map(|(url, _)| job(url)));
    fetcher.fetch_all(&jobs, |position, fetched| {
        let (url, bindings) = waiting[position];
        let mut records = Vec::new();
        for (binding, document) in bindings.iter().cloned() {
            let record = Record::now(Pin::CAPTURE.parse()?, binding);
            records.push(fetched.complete(Record { document: Some(document), ..record }));
        }
        let numbers = writer.append(&mut records)?;
        let mut new = Pin::of(numbers.start, records.swap_remove(0)).expect("it has a fetch");
        new.capture.shown = fetched.capture.shown;
        report(Captured::new(numbers.collect(), &new, before.pins.of(url), &reader))
    })?;
    mark.remove();
    results.sort_by(|one, other| one.url.cmp(&other.url));
    Ok(results)
}

fn print(results: &[Captured], is_whole: bool, ok: bool, out: &mut Out) -> io::Result<()> {
    let mut others = BTreeMap::<_, u64>::new();
    for result in
        results.iter().filter(|result| !["pinned", "incomplete"].contains(&result.outcome))
    {
        *others.entry(result.outcome).or_default() += 1;
    }
    let pinned = results.iter().filter(|result| result.pinned).count();
    let records =
        Count::of(results.iter().map(|result| result.records.len()).sum::<usize>(), "record");
    let summary = match results.len() {
        0 if is_whole => "nothing: the source has no outside target to fetch".to_owned(),
        0 => "nothing: what the source may cite was left out".to_owned(),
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
