//! `refseal log add`.

use std::io::Write;
use std::path::PathBuf;

use refseal_core::{Base, BaseSource, Rules, has_password};
use refseal_manifest::bundle::Bundle;
use refseal_manifest::log::{Action, Choice, LogError, Record, RecordError, RecordedBinding};
use refseal_manifest::readers::http::is_http;
use refseal_manifest::{FileError, check_base};

use super::text::text;
use super::writing::Writer;
use super::{input, wording};
use crate::fetch::{self, BrowserArgs, Browsing, FetchArgs, Job};
use crate::keys::KeyArgs;
use crate::outcome::{Failure, Outcome, Verdict};
use crate::terminal::Out;
use crate::verdict;

/// Record one reference with its base and target
///
/// The exit status is 0 once the record is on the disk, also when it records a fetch that failed.
#[derive(clap::Args)]
#[command(
    mut_group("FetchArgs", |group| group.requires("fetch")),
    mut_group("BrowserArgs", |group| group.requires("fetch")),
    after_help = "\
Examples:
  refseal log add evidence --base https://example.org/a/b/ --reference ../source --action cite
  refseal log add evidence --reference https://example.org/prices.html --fetch
  refseal log add evidence --base https://example.org/report.html --from saved.html \\
      --reference data.csv --fetch"
)]
pub struct Args {
    /// The log's folder, which is made if it is missing
    log: PathBuf,

    /// The base, used as it is given; with --from, the address that the document was retrieved from.
    /// An absolute reference needs none
    #[arg(long, value_name = "URL")]
    base: Option<String>,

    /// The reference, as it is written
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reference: String,

    /// The document that contains the reference. A base that it declares wins, and its digest is recorded
    #[arg(long, value_name = "DOCUMENT", requires = "base")]
    from: Option<PathBuf>,

    /// Which base is meant, if the document contains the reference under several
    #[arg(long, value_name = "URL", requires = "from")]
    under: Option<String>,

    /// The rules to resolve by [default: rfc3986, or those of the document's format]
    #[arg(long, value_name = "RULES")]
    rules: Option<Rules>,

    /// One word for what was done [default: fetch with --fetch, else cite]
    #[arg(long, value_name = "WORD")]
    action: Option<String>,

    /// Text to sign with the record
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,

    /// What was got from the target, to keep in the log; `-` is standard input
    #[arg(long, value_name = "FILE", conflicts_with = "fetch")]
    content: Option<PathBuf>,

    /// Retrieve the target and what a browser loads to show it, with redirects and headers
    #[arg(long)]
    fetch: bool,

    /// Fetch and store even what was withheld from this log
    #[arg(long, requires = "fetch")]
    again: bool,

    #[command(flatten)]
    browser: BrowserArgs,

    #[command(flatten)]
    fetching: FetchArgs,

    #[command(flatten)]
    key: KeyArgs,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    // Whatever can be refused is refused before a key or a log is made, or a request is sent.
    let mut record = args.record()?;
    let target = record.binding.target().to_owned();
    if args.fetch && !is_http(&target) {
        let message = format!("cannot fetch {target}: only http and https URLs are fetched");
        return Err(Failure::refused(message).hint("--content FILE records what you got yourself"));
    }
    let fetcher = args.fetch.then(|| args.fetching.fetcher()).transpose()?;
    let browser = args.browser.open()?;
    let content = args.content.as_deref().map(input::open).transpose()?;
    let writer = Writer::open_to_fetch(&args.log, &args.key, args.again || !args.fetch)?;
    let log = &writer.log;
    if log.bars_address(&target) {
        return Err(
            Failure::from(RecordError::Withheld).hint("--again fetches and stores it once more")
        );
    }

    if let Some(fetcher) = fetcher {
        let typed_hosts = &args.typed_hosts(&target);
        let job = Job {
            target: &target,
            typed_hosts,
            skipped_hosts: Vec::new(),
            accepts_anything: false,
            browser: browser.as_ref().map(Browsing::with_profile),
            log: Some(log),
        };
        record = fetcher.fetch(&job)?.complete(record);
    } else if let Some((name, content)) = content {
        record.content = Some(log.keep(content).map_err(|error| match error {
            LogError::Content(cause) => FileError::at("read", name)(cause).into(),
            other => other,
        })?);
    }
    let numbers = writer.append(std::slice::from_mut(&mut record))?;
    text(out, numbers.start, &record).and_then(|()| out.flush()).map_err(|error| {
        Failure::from(error).hint(format_args!("record {} is in the log anyway", numbers.start))
    })?;
    let remedies = record.fetches().filter_map(|(_, fetch, _)| wording::remedy(fetch));
    verdict::give_hints(remedies.map(str::to_owned));
    Ok(Verdict::Passes)
}

impl Args {
    fn record(&self) -> Result<Record, Failure> {
        // From here on, messages may quote these.
        let [base, under] = [&self.base, &self.under].map(|url| url.as_deref().unwrap_or_default());
        for (part, url) in [("base", base), ("reference", &self.reference), ("base", under)] {
            if has_password(url) {
                return Err(RecordError::Password(part).into());
            }
        }
        // With no base, the reference is the address that was typed.
        check_base(self.base.as_deref().unwrap_or(&self.reference))?;
        let action: Action =
            self.action.as_deref().unwrap_or(if self.fetch { "fetch" } else { "cite" }).parse()?;
        let (binding, document) = match &self.from {
            None => (self.typed_binding()?, None),
            Some(path) => {
                let (address, reference, under) = (base, &self.reference, self.under.as_deref());
                let choice = Choice { address, rules: self.rules, reference, under };
                let (binding, document) = choice.find(&Bundle::open(path)?)?;
                (binding, Some(document))
            }
        };
        let record = Record { document, note: self.note.clone(), ..Record::now(action, binding) };
        record.check()?;
        Ok(record)
    }

    fn typed_binding(&self) -> Result<RecordedBinding, Failure> {
        let rules = self.rules.unwrap_or(Rules::Rfc3986);
        let bind = |rules| -> Result<_, Failure> {
            let Some(base) = &self.base else {
                return RecordedBinding::absolute(&self.reference, rules).map_err(
                    |error| match error {
                        RecordError::NoBase => {
                            Failure::from(error).hint("--base URL says where it was found")
                        }
                        other => other.into(),
                    },
                );
            };
            let base = Base::new(base, BaseSource::Retrieval, rules)
                .map_err(|cause| Failure::refused(format_args!("cannot use the base: {cause}")))?;
            Ok(RecordedBinding::new(&base, &self.reference)?)
        };
        bind(rules).map_err(|failure| match bind(Rules::Whatwg) {
            Ok(binding) => failure.hint(format_args!(
                "--rules whatwg resolves it as browsers do, to {}",
                binding.target()
            )),
            Err(_) => failure,
        })
    }

    /// A reference that is picked out of a document came from that document, not from the user.
    fn typed_hosts(&self, target: &str) -> Vec<String> {
        let typed = [self.base.as_deref(), self.from.is_none().then_some(target)];
        let mut hosts: Vec<_> = typed.into_iter().flatten().filter_map(fetch::host).collect();
        hosts.dedup();
        hosts
    }
}
