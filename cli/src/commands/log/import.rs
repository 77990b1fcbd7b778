//! `refseal log import`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use refseal_manifest::log::{Action, FailureKind, Log, LogError, Record, RecordError, WebArchive};
use refseal_manifest::{Count, FileError, Fixity};
use refseal_net::capture::HostFilter;
use refseal_review::{LeftOutRow, TableImport};
use serde_json::{Value, json};

use super::input;
use super::writing::Writer;
use crate::commands::check::{TableArgs, refuse};
use crate::json_list::JsonList;
use crate::keys::KeyArgs;
use crate::outcome::{Failure, Outcome, Verdict};
use crate::terminal::{self, BAD, CAUTION, GOOD, Out};

/// Sign the complete rows of a table, or the pages in a web archive, into a log, marked as imported
///
/// A table is one that `refseal check` reads. The cells of each imported row are kept, and the
/// digest of the file; the columns time and sha256 only as what the table claims. A web archive is a WARC, WACZ or HAR file, such as a
/// browser records of a page that needs scripts. The exit status is 1 if any row is left out.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal log import evidence citations.xlsx --column time='Date accessed' --dry-run
  refseal log import evidence citations.csv
  refseal log import evidence visit.har")]
pub struct Args {
    /// The log's folder, which is made if it is missing
    log: PathBuf,

    /// The table or web archive, or - for standard input
    #[arg(value_name = "FILE")]
    table: PathBuf,

    /// The action of the rows that give none
    #[arg(long, value_name = "WORD", default_value = "import")]
    action: Action,

    /// List the addresses that would be imported from a web archive, count the rows of a table, and
    /// change nothing
    #[arg(long)]
    dry_run: bool,

    /// Import a file that the log has imported before, and content that was withheld from it
    #[arg(long)]
    again: bool,

    /// Of a web archive, import only this host and its subdomains; may be repeated
    #[arg(long, value_name = "HOST", value_parser = HostFilter::name)]
    only_host: Vec<String>,

    /// Of a web archive, leave out this host and its subdomains; may be repeated
    #[arg(long, value_name = "HOST", value_parser = HostFilter::name)]
    skip_host: Vec<String>,

    #[command(flatten)]
    reading: TableArgs,

    #[command(flatten)]
    key: KeyArgs,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

/// The file to import, in a copy that can be read again and that nobody changes.
struct Source<'a> {
    name: &'a Path,
    copy: File,
    fixity: Fixity,
}

impl<'a> Source<'a> {
    fn open(path: &'a Path) -> Result<Self, Failure> {
        let (name, mut input) = input::open(path)?;
        let mut copy = || -> io::Result<Self> {
            let mut copy = tempfile::tempfile()?;
            io::copy(&mut input, &mut copy).and_then(|_| copy.rewind())?;
            Ok(Self { name, fixity: Fixity::of_reader(&copy)?, copy })
        };
        Ok(copy().map_err(FileError::at("make a temporary copy of", name))?)
    }

    fn read(&self) -> Result<&File, FileError> {
        (&self.copy).rewind().map(|()| &self.copy).map_err(FileError::at("read", self.name))
    }
}

/// What an import added, or would add.
struct Added {
    records: u64,
    first: Option<u64>,
    /// How many of those records say that their target gave no content.
    failures: usize,
    /// In a dry run of a web archive, the target of each record and the addresses of its resources.
    addresses: Vec<(String, Vec<String>)>,
}

type Listing<'a> = &'a mut dyn FnMut(&LeftOutRow) -> io::Result<()>;

pub fn run(args: Args, out: &mut Out) -> Outcome {
    let source = Source::open(&args.table)?;
    args.refuse_repeat(&source)?;
    let is_archive =
        WebArchive::is_one(source.read()?).map_err(FileError::at("read", source.name))?;
    let import = |list: Listing| {
        let mut left_out = 0;
        let counted = &mut |row: &LeftOutRow| list(row).map(|()| left_out += 1);
        let import = if is_archive { Args::import_archive } else { Args::import_table };
        import(&args, &source, counted).map(|added| (added, left_out))
    };
    if args.json {
        return JsonList::fill("left_out", out, |list, out| -> Result<Value, Failure> {
            let (Added { records, first, failures, addresses }, left_out) =
                import(&mut |row| list.push(row, out))?;
            let (ok, dry_run) = (left_out == 0, args.dry_run);
            let targets = addresses
                .iter()
                .map(|(url, resources)| json!({ "url": url, "resources": resources }));
            let targets = Vec::from_iter(targets);
            Ok(
                json!({ "ok": ok, "imported": records, "failures": failures, "first_record": first, "dry_run": dry_run, "targets": targets }),
            )
        });
    }
    let (whole, place) = if is_archive { ("target", "response") } else { ("row", "line") };
    let (Added { records, first, failures, addresses }, left_out) =
        import(&mut |row| print(row, place, out))?;
    for (target, resources) in &addresses {
        out.line(target)?;
        resources.iter().try_for_each(|url| out.line(format_args!("  {url}")))?;
    }
    let (ok, all) = (left_out == 0, Count::of(records + left_out, whole));
    let start = first.map_or(String::new(), |first| format!(", from record {first} on"));
    let label = if args.dry_run { "would import" } else { "imported" };
    let failed = if failures > 0 {
        format!("; {failures} only as a failure, with no content")
    } else {
        String::new()
    };
    let summary = format!("{} of {all}{start}{failed}", Count(records));
    out.labelled(
        if !ok {
            BAD
        } else if failures > 0 {
            CAUTION
        } else {
            GOOD
        },
        label,
        summary,
    )?;
    if !ok && first.is_some() && !is_archive {
        out.flush()?;
        terminal::hint("fix those rows in a table of their own: this one would be imported again");
    }
    Ok(Verdict::of(ok))
}

impl Args {
    fn import_table(&self, source: &Source, list: Listing) -> Result<Added, Failure> {
        if !self.only_host.is_empty() || !self.skip_host.is_empty() {
            return Err(Failure::refused(
                "--only-host and --skip-host are for web archives, and this is a table",
            ));
        }
        let (file, mut listed) = ((source.read()?, source.fixity), Ok(()));
        let (options, action) = (self.reading.options(), self.action.clone());
        let log = self.barring_log()?;
        let was_erased = move |url: &str| log.as_ref().is_some_and(|log| log.has_erased(url));
        let import = TableImport::new(file, options, action, Timestamp::now(), was_erased, |row| {
            if listed.is_ok() {
                listed = list(&row);
            }
        });
        let import = import.map_err(refuse(source.name))?;
        listed?;
        if let columns @ [_, ..] = &*Vec::from_iter(import.further_columns()) {
            terminal::note(format_args!(
                "further columns, kept as written: {}",
                columns.join(", ")
            ));
        }
        for name in import.skipped_sheets() {
            terminal::note(format_args!("left out: the sheet `{name}`, which has no header"));
        }
        self.add(import.complete(), |writer| {
            let records = import.records(source.read()?).map_err(refuse(source.name))?;
            let unread = |error| LogError::Content(io::Error::other(error));
            Ok(writer.append_all(records.map(|record| record.map_err(unread)))?.start)
        })
    }

    fn import_archive(&self, source: &Source, list: Listing) -> Result<Added, Failure> {
        let refusal = |cause: &dyn std::fmt::Display| {
            Failure::refused(format_args!("cannot import {}: {cause}", source.name.display()))
        };
        if self.reading.is_given() {
            return Err(refusal(&"it is a web archive")
                .hint("--column, --rules, --encoding and --sheet are for tables"));
        }
        let beside = (self.table != Path::new("-")).then(|| refseal_system::folder_of(&self.table));
        let archive = WebArchive::read(source.read()?, beside).map_err(|cause| refusal(&cause))?;
        let hosts = HostFilter { only: self.only_host.clone(), skip: self.skip_host.clone() };
        let mut import = archive.import(&self.action, Timestamp::now(), &|url| hosts.allow(url));
        if import.records.is_empty() && import.refused.is_empty() {
            return Err(refusal(if import.excluded > 0 {
                &"you have excluded all its hosts"
            } else {
                &"it contains no answer to a GET request"
            }));
        }
        if archive.has_unchecked_signature() {
            terminal::note("the archive's hashes are right, but its signature was not checked");
        }
        if import.excluded > 0 {
            terminal::note(format_args!(
                "left out: {} from hosts that you excluded",
                Count::of(import.excluded, "response")
            ));
        }
        if let Some(log) = self.barring_log()? {
            for record in
                import.records.extract_if(.., |record| log.bars_address(record.binding.target()))
            {
                let line = record.imported.map_or(0, |imported| imported.line);
                import.refused.push((line, RecordError::Withheld.to_string()));
            }
        }
        if import.not_fetches > 0 {
            let items = Count::of(import.not_fetches, "item");
            terminal::note(format_args!(
                "left out: {items} other than answers to GET, or to a POST that a page made"
            ));
        }
        note_failures(&import.records);
        for (line, cause) in &import.refused {
            let (verdict, message) = ("refused".to_owned(), Some(cause.to_string()));
            list(&LeftOutRow { line: *line, verdict, reference: None, message })?;
        }
        let addresses = import.records.iter().filter(|_| self.dry_run).map(|record| {
            let resources =
                record.resources.iter().map(|resource| resource.binding.target().to_owned());
            (record.binding.target().to_owned(), resources.collect())
        });
        let addresses = addresses.collect();
        let added = self.add(import.records.len() as u64, |writer| {
            let named: BTreeSet<_> =
                import.records.iter().flat_map(Record::stored).map(|body| body.sha256).collect();
            named.iter().try_for_each(|digest| writer.log.keep(import.bodies[digest]).map(drop))?;
            Ok(writer.append(&mut import.records)?.start)
        })?;
        let failures = import.records.iter().filter(|record| record.content.is_none()).count();
        Ok(Added { addresses, failures, ..added })
    }

    /// The log with what it has withheld, unless it is new or that is wanted again.
    fn barring_log(&self) -> Result<Option<Log>, LogError> {
        if self.again || !Log::is_in(&self.log) {
            return Ok(None);
        }
        let mut log = Log::open_or_create(&self.log)?;
        log.bar_withheld().map(|()| Some(log))
    }

    /// Has `write` add this many `records`, and give the number of the first.
    fn add(
        &self,
        records: u64,
        write: impl FnOnce(&Writer) -> Result<u64, Failure>,
    ) -> Result<Added, Failure> {
        let writes = records > 0 && !self.dry_run;
        let first = writes
            .then(|| write(&Writer::open_to_fetch(&self.log, &self.key, self.again)?))
            .transpose()?;
        Ok(Added { records, first, failures: 0, addresses: Vec::new() })
    }

    /// Records cannot be taken out again, so a warning after the fact would come too late.
    fn refuse_repeat(&self, Source { name, fixity, .. }: &Source) -> Result<(), Failure> {
        if self.again || !Log::is_in(&self.log) {
            return Ok(());
        }
        Log::open_or_create(&self.log)?.imported_from(*fixity)?.map_or(Ok(()), |record| {
            let name = name.display();
            Err(Failure::refused(format_args!(
                "{name} was imported before, as record {record} shows"
            ))
            .hint("nothing was added; --again imports it a second time"))
        })
    }
}

/// Says for how many URLs the records have no content, and why. Each reason comes with one of them.
fn note_failures(records: &[Record]) {
    let mut by_reason = BTreeMap::<_, (&str, usize)>::new();
    for (binding, fetch, _) in records.iter().flat_map(Record::fetches) {
        if let Some(failure) =
            fetch.failure.as_ref().filter(|failure| failure.kind != FailureKind::ExcludedHost)
        {
            by_reason.entry(&failure.reason).or_insert((binding.target(), 0)).1 += 1;
        }
    }
    if by_reason.is_empty() {
        return;
    }
    let urls = Count::of(by_reason.values().map(|(_, count)| count).sum::<usize>(), "URL");
    terminal::note(format_args!(
        "the archive has no whole answer for {urls}, so each is recorded as a failure"
    ));
    for (reason, (first, count)) in by_reason {
        let more = if count > 1 {
            format!(" and {} more", Count(count as u64 - 1))
        } else {
            String::new()
        };
        terminal::note(format_args!("{first}{more}: {reason}"));
    }
}

fn print(row: &LeftOutRow, place: &str, out: &mut Out) -> io::Result<()> {
    let LeftOutRow { line, verdict, reference, message } = row;
    let reference = reference.as_ref().map_or(String::new(), |text| format!(", `{text}`"));
    let message = message.as_ref().map_or(String::new(), |text| format!(": {text}"));
    out.labelled(BAD, verdict, format_args!("{place} {line}{reference}{message}"))
}
