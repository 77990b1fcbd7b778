//! `refseal log import`.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use refseal_manifest::log::{Action, Log, LogError, Record, WebArchive};
use refseal_manifest::{Count, FileError, Fixity};
use refseal_review::{LeftOutRow, TableImport};
use serde_json::{Value, json};

use super::input;
use super::writing::Writer;
use crate::commands::check::{TableArgs, refuse};
use crate::json_list::JsonList;
use crate::keys::KeyArgs;
use crate::outcome::{Failure, Outcome, Verdict};
use crate::terminal::{self, BAD, GOOD, Out};

/// Sign the complete rows of a table, or the pages in a web archive, into a log, marked as imported
///
/// A table is one that `refseal check` reads. Every column is kept, and so is the table; the columns
/// time and sha256 only as what the table claims. A web archive is a WARC, WACZ or HAR file, such as a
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

    /// Say what would be imported, and change nothing
    #[arg(long)]
    dry_run: bool,

    /// Import a file that the log has imported before
    #[arg(long)]
    again: bool,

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
            let (Added { records, first }, left_out) = import(&mut |row| list.push(row, out))?;
            let (ok, dry_run) = (left_out == 0, args.dry_run);
            Ok(json!({ "ok": ok, "imported": records, "first_record": first, "dry_run": dry_run }))
        });
    }
    let (whole, place) = if is_archive { ("target", "response") } else { ("row", "line") };
    let (Added { records, first }, left_out) = import(&mut |row| print(row, place, out))?;
    let (ok, all) = (left_out == 0, Count::of(records + left_out, whole));
    let start = first.map_or(String::new(), |first| format!(", from record {first} on"));
    let label = if args.dry_run { "would import" } else { "imported" };
    let summary = format!("{} of {all}{start}", Count(records));
    out.labelled(if ok { GOOD } else { BAD }, label, summary)?;
    if !ok && first.is_some() && !is_archive {
        out.flush()?;
        terminal::hint("mend those rows in a table of their own: this one would be imported again");
    }
    Ok(Verdict::of(ok))
}

impl Args {
    fn import_table(&self, source: &Source, list: Listing) -> Result<Added, Failure> {
        let (file, mut listed) = ((source.read()?, source.fixity), Ok(()));
        let (options, action) = (self.reading.options(), self.action.clone());
        let import = TableImport::new(file, options, action, Timestamp::now(), |row| {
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
        if !import.keeps_table() {
            terminal::note("the table holds a password, so the log keeps only its digest");
        }
        self.add(import.complete(), |writer| {
            if import.keeps_table() {
                writer.log.keep(source.read()?)?;
            }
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
        let archive = WebArchive::read(source.read()?).map_err(|cause| refusal(&cause))?;
        let import = archive.import(&self.action, Timestamp::now());
        if import.records.is_empty() && import.refused.is_empty() {
            return Err(refusal(&"it holds no answer to a GET request"));
        }
        if import.not_fetches > 0 {
            let items = Count::of(import.not_fetches, "item");
            terminal::note(format_args!("left out: {items} other than answers to GET requests"));
        }
        let fetches = import.records.iter().flat_map(Record::fetches);
        if let lacking @ 1.. = fetches.filter(|(.., content)| content.is_none()).count() {
            let urls = Count::of(lacking, "URL");
            terminal::note(format_args!("the archive has no whole answer for {urls}"));
        }
        for (line, cause) in &import.refused {
            let (verdict, message) = ("refused".to_owned(), Some(cause.to_string()));
            list(&LeftOutRow { line: *line, verdict, reference: None, message })?;
        }
        self.add(import.records.len() as u64, |writer| {
            import.bodies.values().try_for_each(|body| writer.log.keep(*body).map(drop))?;
            Ok(writer.append(&import.records)?.start)
        })
    }

    /// Has `write` add this many `records`, and give the number of the first.
    fn add(
        &self,
        records: u64,
        write: impl FnOnce(&Writer) -> Result<u64, Failure>,
    ) -> Result<Added, Failure> {
        let writes = records > 0 && !self.dry_run;
        let first = writes.then(|| write(&Writer::open(&self.log, &self.key)?)).transpose()?;
        Ok(Added { records, first })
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

fn print(row: &LeftOutRow, place: &str, out: &mut Out) -> io::Result<()> {
    let LeftOutRow { line, verdict, reference, message } = row;
    let reference = reference.as_ref().map_or(String::new(), |text| format!(", `{text}`"));
    let message = message.as_ref().map_or(String::new(), |text| format!(": {text}"));
    out.labelled(BAD, verdict, format_args!("{place} {line}{reference}{message}"))
}
