//! `refseal log show`.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use refseal_manifest::Note;
use refseal_manifest::log::{Reader, SignedRecord};

use super::line::{COLUMNS, Line};
use super::text::{field, text};
use crate::outcome::{Failure, Outcome, Verdict};
use crate::spreadsheet::Sheet;
use crate::terminal::{self, Out};

/// List a log's records, oldest first
///
/// It checks signatures, the chain and targets, and stops at the first bad record. It needs no
/// trusted signer, so it does not show that the log is anyone's in particular.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal log show evidence
  refseal log show evidence --format csv > evidence.csv")]
pub struct Args {
    /// The log's folder, or an excerpt's
    log: PathBuf,

    /// How to print the records
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Jsonl,
    Csv,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    let notes = match args.format {
        Format::Text => list(&args.log, |signed| {
            text(out, signed.number, &signed.record)?;
            field(out, "signer", signed.signer).map(|()| out.is_closed())
        }),
        Format::Jsonl => {
            list(&args.log, |signed| out.json(&Line::of(signed)).map(|()| out.is_closed()))
        }
        Format::Csv => csv(&args.log, out),
    };
    out.flush()?;
    notes?.iter().for_each(terminal::note);
    terminal::note(
        "signatures and chain are valid, but whose keys signed and the stored content were not \
         checked; `refseal log verify` checks those",
    );
    Ok(Verdict::Holds)
}

/// Prints each record with `print`, which says whether the reader has gone away.
fn list(
    folder: &Path,
    mut print: impl FnMut(&SignedRecord) -> io::Result<bool>,
) -> Result<Vec<Note>, Failure> {
    let mut printed = Ok(false);
    // The rest is still read when the reader has gone, since the exit status speaks for all of it.
    let notes = Reader::open(folder)?.unverified_records(|signed| {
        if matches!(printed, Ok(false)) {
            printed = print(&signed);
        }
        if printed.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    printed?;
    Ok(notes?)
}

/// The header waits for the first record, so that what is not a log prints no table.
fn csv(folder: &Path, out: &mut Out) -> Result<Vec<Note>, Failure> {
    let (mut out, mut sheet) = (Some(out), None);
    let notes = list(folder, |signed| {
        if let Some(out) = out.take() {
            sheet = Some(Sheet::new(out, &COLUMNS.map(|(name, _)| name))?);
        }
        let line = Line::of(signed);
        let cells = COLUMNS.map(|(_, cell)| cell(&line).unwrap_or_default());
        sheet.as_mut().map_or(Ok(true), |sheet| {
            sheet.row(&cells.each_ref().map(String::as_str)).map(|()| sheet.out().is_closed())
        })
    });
    sheet.map_or(Ok(()), Sheet::finish)?;
    notes
}
