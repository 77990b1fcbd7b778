//! `refseal log show`.

use std::io::Write;
use std::path::PathBuf;

use refseal_manifest::log::Reader;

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
    let reader = Reader::open(&args.log)?;
    // The log is read to its end even if a pipe closes, since the exit status speaks for all of it.
    let notes = match args.format {
        Format::Text => reader.unverified_records(|signed| {
            text(out, signed.number, &signed.record)?;
            Ok::<_, Failure>(field(out, "signer", &signed.signer)?)
        }),
        Format::Jsonl => reader.unverified_records(|signed| Ok(out.json(&Line::of(&signed))?)),
        Format::Csv => {
            let mut sheet = Sheet::new(&mut *out, &COLUMNS.map(|(name, _)| name))?;
            let notes = reader.unverified_records(|signed| {
                let line = Line::of(&signed);
                let cells = COLUMNS.map(|(_, cell)| cell(&line).unwrap_or_default());
                Ok(sheet.row(&cells.each_ref().map(String::as_str))?)
            });
            sheet.finish()?;
            notes
        }
    };
    out.flush()?;
    notes?.iter().for_each(terminal::note);
    terminal::note(
        "signatures and chain are valid, but whose keys signed and the stored content were not \
         checked; `refseal log verify` checks those",
    );
    Ok(Verdict::Holds)
}
