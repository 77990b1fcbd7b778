//! `refseal log import`.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use refseal_core::has_password;
use refseal_manifest::FileError;
use refseal_manifest::Fixity;
use refseal_manifest::log::{Action, Imported, Record, RecordedBinding};
use refseal_review::{self as table, Row, Table, TableError};
use serde::Serialize;

use super::input;
use super::limits::{IMPORTED_BYTES, IMPORTED_ROWS};
use super::writing::Writer;
use crate::commands::check::refuse;
use crate::count::Count;
use crate::keys::KeyArgs;
use crate::outcome::{Failure, Outcome, Verdict};
use crate::terminal::{self, BAD, GOOD, Out};

/// Sign the complete rows of a table into a log, marked as imported, and list the rest
///
/// The table is one that `refseal check` reads. The columns action, note, time and sha256 are kept
/// too; the last two only as what the table claims. The exit status is 1 if any row is left out.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal check citations.csv
  refseal log import evidence citations.csv")]
pub struct Args {
    /// The log's folder, which is made if it is missing
    log: PathBuf,

    /// The table, or - for standard input
    table: PathBuf,

    /// The action of the rows that give none
    #[arg(long, value_name = "WORD", default_value = "import")]
    action: Action,

    #[command(flatten)]
    key: KeyArgs,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

/// A row that is not imported.
#[derive(Serialize)]
struct LeftOut {
    line: u64,
    /// The row's verdict, or `refused` for a complete one that a log does not take.
    verdict: String,
    reference: Option<String>,
    message: Option<String>,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    let (rows, table) = read(&args.table)?;
    let (mut records, mut left_out) = (Vec::new(), Vec::new());
    for row in rows {
        match record(&row, table, &args.action) {
            Ok(record) => records.push(record),
            Err(reason) => left_out.push(reason),
        }
    }
    let mut numbers = 0..0;
    if !records.is_empty() {
        numbers = Writer::open(&args.log, &args.key)?.append(&records)?;
    }

    let (ok, first) = (left_out.is_empty(), numbers.next());
    if args.json {
        let imported = records.len();
        out.json(&serde_json::json!({
            "ok": ok, "imported": imported, "first_record": first, "left_out": left_out
        }))?;
    } else {
        print(records.len(), first, &left_out, out)?;
    }
    if !ok && first.is_some() {
        out.flush()?;
        terminal::hint("mend those rows in a table of their own: this one would be imported again");
    }
    Ok(Verdict::of(ok))
}

/// Every row, and the size and digest of the bytes that they were read from.
fn read(path: &Path) -> Result<(Vec<Row>, Fixity), Failure> {
    let (name, source) = input::open(path)?;
    let (mut source, mut bytes) = (source.take(IMPORTED_BYTES.most + 1), Vec::new());
    source.read_to_end(&mut bytes).map_err(FileError::at("read", name))?;
    let past = |limit| {
        Failure::refused(format_args!("cannot import {}: {limit}", name.display()))
            .hint("split the table, and import its parts one after another")
    };
    IMPORTED_BYTES.check(bytes.len()).map_err(past)?;
    let rows: Vec<_> = Table::new(&*bytes)
        .and_then(|table| table.take(IMPORTED_ROWS.most as usize + 1).collect())
        .map_err(refuse(name))?;
    IMPORTED_ROWS.check(rows.len()).map_err(past)?;
    Ok((rows, Fixity::of(&bytes)))
}

fn record(row: &Row, table: Fixity, default_action: &Action) -> Result<Record, LeftOut> {
    // What is said of a row may quote any of its cells.
    let quotable =
        ![row.reference(), row.base(), row.target()].into_iter().flatten().any(has_password);
    let left_out = |verdict: String, message| LeftOut {
        line: row.line(),
        verdict,
        reference: row.reference().filter(|_| quotable).map(str::to_owned),
        message,
    };
    let (table::Verdict::Complete, Some(binding)) = (row.verdict(), row.binding()) else {
        let cause = row.cause().filter(|_| quotable).map(|cause| cause.to_string());
        return Err(left_out(row.verdict().to_string(), cause));
    };
    let build = || -> Result<Record, Failure> {
        let (action, note) = action_and_note(row)?;
        let binding = RecordedBinding::new(binding.base(), binding.reference())?;
        let (claimed_time, claimed_sha256) = (row.column("time")?, row.column("sha256")?);
        let record = Record {
            note,
            imported: Some(Imported {
                claimed_time,
                claimed_sha256,
                ..Imported::at(table, row.line())
            }),
            ..Record::now(action.unwrap_or_else(|| default_action.clone()), binding)
        };
        Ok(record.check().map(|()| record)?)
    };
    build().map_err(|failure| left_out("refused".to_owned(), Some(failure.message().to_owned())))
}

/// An action that is not one word goes into the note, so that it is not lost.
fn action_and_note(row: &Row) -> Result<(Option<Action>, Option<String>), TableError> {
    let (text, note) = (row.column("action")?, row.column("note")?);
    let action = text.as_deref().and_then(|text| text.parse().ok());
    let wordy = text.filter(|_| action.is_none()).map(|text| format!("action: {text}"));
    Ok((action, wordy.into_iter().chain(note).reduce(|action, note| format!("{action}; {note}"))))
}

fn print(count: usize, first: Option<u64>, left_out: &[LeftOut], out: &mut Out) -> io::Result<()> {
    for LeftOut { line, verdict, reference, message } in left_out {
        let reference = reference.as_ref().map_or(String::new(), |text| format!(", `{text}`"));
        let message = message.as_ref().map_or(String::new(), |text| format!(": {text}"));
        out.labelled(BAD, verdict, format_args!("line {line}{reference}{message}"))?;
    }
    let rows = Count::of(count + left_out.len(), "row");
    let place = first.map_or(String::new(), |first| format!(", from record {first} on"));
    let style = if left_out.is_empty() { GOOD } else { BAD };
    out.labelled(style, "imported", format_args!("{} of {rows}{place}", Count(count as u64)))
}
