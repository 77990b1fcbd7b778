//! `refseal log extract`.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use refseal_manifest::Count;
use refseal_manifest::log::{Extracted, Index, Summary};

use super::line::cell;
use super::verify::LogArgs;
use crate::outcome::{Outcome, Verdict};
use crate::spreadsheet::Sheet;
use crate::terminal::{self, GOOD, Out};

/// Write what a log stores as files with their real names and types, and an index of them
///
/// The log or excerpt is verified first. The files are copies for reading: they carry no signature.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal log extract evidence --output exhibits
  refseal log extract record-7 --trust signer.pub --output exhibit-7")]
pub struct Args {
    #[command(flatten)]
    log: LogArgs,

    /// The folder to make
    #[arg(long, value_name = "DIR")]
    output: PathBuf,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    let log = args.log.verified()?;
    let Csv { files, .. } = log.extract(&args.output, |file| {
        let sheet = Some(Sheet::new(file, &COLUMNS.map(|(name, _)| name))?);
        Ok(Csv { sheet, summary: log.summary(), files: HashSet::new() })
    })?;
    let (files, records) =
        (Count::of(files.len(), "file"), Count::of(log.summary().records, "record"));
    let index = args.output.join("index.csv");
    out.labelled(
        GOOD,
        "extracted",
        format_args!("{files} of {records}, listed in {}", index.display()),
    )?;
    out.flush()?;
    log.report().notes().iter().for_each(terminal::note);
    Ok(Verdict::Passes)
}

struct Csv<'a> {
    sheet: Option<Sheet<File>>,
    summary: &'a Summary,
    files: HashSet<String>,
}

impl Index for Csv<'_> {
    fn add(&mut self, row: &Extracted) -> io::Result<()> {
        self.files.extend(row.file.clone());
        let cells = COLUMNS.map(|(_, cell)| cell(row, self.summary).unwrap_or_default());
        self.sheet.iter_mut().try_for_each(|sheet| sheet.row(&cells.each_ref().map(String::as_str)))
    }

    fn finish(&mut self) -> io::Result<()> {
        self.sheet.take().map_or(Ok(()), Sheet::finish)
    }
}

type Cell = fn(&Extracted, &Summary) -> Option<String>;

const COLUMNS: [(&str, Cell); 19] = [
    ("file", |row, _| row.file.clone()),
    ("record", |row, _| cell(row.signed.number)),
    ("kind", |row, _| cell(row.kind)),
    ("time", |row, _| cell(format_args!("{:.3}", row.signed.record.time))),
    ("proven_time", |row, log| cell(log.proven_time(row.signed.number)?)),
    ("action", |row, _| cell(&row.signed.record.action)),
    ("reference", |row, _| cell(row.binding.reference())),
    ("base", |row, _| cell(&row.binding.base().uri)),
    ("base_source", |row, _| cell(row.binding.base().source)),
    ("rules", |row, _| cell(row.binding.rules())),
    ("encoding", |row, _| row.binding.base().encoding.clone()),
    ("target", |row, _| cell(row.binding.target())),
    ("redirected_to", |row, _| cell(row.fetch?.redirects.last()?.binding.target())),
    ("status", |row, _| cell(row.fetch?.status?)),
    ("media_type", |row, _| row.fetch?.media_type.clone()),
    ("size", |row, _| cell(row.content?.size)),
    ("sha256", |row, _| cell(row.content?.sha256)),
    ("signer", |row, _| cell(&row.signed.signer)),
    ("remark", |row, _| row.remark.clone()),
];
