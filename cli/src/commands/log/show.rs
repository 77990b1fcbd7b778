//! `refseal log show`.

use std::cell::RefCell;
use std::io::{self, Write};

use refseal_manifest::log::{Mention, Reader, SignedRecord, TextSearch, name_records};

use super::line::{COLUMNS, Line};
use super::text::{field, text};
use super::verify::LogArgs;
use crate::outcome::{Failure, Outcome, Verdict};
use crate::spreadsheet::Sheet;
use crate::terminal::{self, LABEL, Out};

/// List a log's records, oldest first
///
/// It checks signatures, the chain and targets, and stops at the first bad record. It needs no
/// trusted signer, so it does not show that the log is anyone's in particular. With
/// --checkpoint or an option of trust it verifies the log first, and shows each record's proven time.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal log show evidence
  refseal log show evidence --checkpoint evidence.checkpoint --tsa-ca tsa.pem
  refseal log show evidence --grep 'Jane Doe'
  refseal log show evidence --format csv > evidence.csv")]
pub struct Args {
    #[command(flatten)]
    log: LogArgs,

    /// Show only the records that have these words, in any letter case, in an address, a header, a
    /// note or stored text
    #[arg(long, value_name = "TEXT")]
    grep: Option<String>,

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
    let verifies = args.log.trust.is_given() || !args.log.checkpoint.is_empty();
    let verified = verifies.then(|| args.log.verified()).transpose()?;
    let reader = Reader::open(&args.log.log)?;
    let proven = |signed: &SignedRecord| verified.as_ref()?.summary().proven_time(signed.number);
    let no_words = || Failure::refused("--grep needs a letter or a digit to search for");
    let search =
        args.grep.as_ref().map(|words| TextSearch::new(&reader, words).ok_or_else(no_words));
    let (search, unsearched) = (search.transpose()?.map(RefCell::new), RefCell::new(Vec::new()));
    // The log is read to its end even if a pipe closes, since the exit status speaks for all of it.
    let each = |print: &mut dyn FnMut(&SignedRecord, &Line) -> io::Result<()>| {
        let mut withheld = None;
        let mut visit = |signed: SignedRecord| {
            match search.as_ref().map(|search| search.borrow_mut().mention_in(&signed.record)) {
                None | Some(Mention::Yes) => {}
                Some(mention) => {
                    unsearched
                        .borrow_mut()
                        .extend((mention == Mention::Unknown).then_some(signed.number));
                    return Ok(());
                }
            }
            // This searches the whole log, so it waits for a record that has something to withhold.
            if withheld.is_none() && (signed.erased || signed.record.stored().next().is_some()) {
                withheld = Some(reader.unverified_withheld()?);
            }
            let by = withheld.as_ref().and_then(|all| all.get(&signed.number).copied());
            let line = Line::of(&signed, proven(&signed), by);
            Ok::<_, Failure>(print(&signed, &line)?)
        };
        match &verified {
            Some(log) => log.try_each(&mut visit).map(|()| log.report().notes().to_vec()),
            None => reader.unverified_records(&mut visit),
        }
    };
    let notes = match args.format {
        Format::Text => each(&mut |signed, line| {
            if signed.erased {
                let label = format!("record {}", signed.number);
                out.labelled(
                    LABEL,
                    &label,
                    format_args!("made at {:.3}, and erased", signed.record.time),
                )?;
            } else {
                text(out, signed.number, &signed.record)?;
            }
            if let Some(by) = line.withheld_by {
                let what = if signed.erased { "all of it" } else { "its stored content" };
                field(out, "withheld", format_args!("{what}, as record {by} says"))?;
            }
            field(out, "signer", &signed.signer)?;
            match line.proven_time {
                Some(time) => field(out, "proven", format_args!("it existed at {time}")),
                None if verifies => field(out, "proven", "no time: no trusted timestamp covers it"),
                None => field(out, "proven", "no time: no timestamp was checked"),
            }?;
            flush_first(signed, out)
        }),
        Format::Jsonl => {
            each(&mut |signed, line| out.json(line).and_then(|()| flush_first(signed, out)))
        }
        Format::Csv => {
            let mut sheet = Sheet::new(&mut *out, &COLUMNS.map(|(name, _)| name))?;
            let notes = each(&mut |_, line| {
                let cells = COLUMNS.map(|(_, cell)| cell(line).unwrap_or_default());
                sheet.row(&cells.each_ref().map(String::as_str))
            });
            sheet.finish()?;
            notes
        }
    };
    out.flush()?;
    notes?.iter().for_each(terminal::note);
    if let records @ [_, ..] = &*unsearched.into_inner() {
        terminal::note(format_args!(
            "{} may have it too, in a PDF or another file whose text was not searched",
            name_records(records)
        ));
    }
    if !verifies {
        terminal::note(
            "signatures and chain are valid, but whose keys signed and the stored content were not \
             checked; `refseal log verify` checks those",
        );
    }
    Ok(Verdict::Passes)
}

/// The rest of a long log takes a while to check, and the reader should not wait for it.
fn flush_first(signed: &SignedRecord, out: &mut Out) -> io::Result<()> {
    if signed.number == 1 { out.flush() } else { Ok(()) }
}
