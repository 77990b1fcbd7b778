//! `refseal log report`.

use std::path::PathBuf;

use refseal_manifest::log::Reader;
use refseal_review::Page;

use super::verify::LogArgs;
use crate::outcome::Outcome;
use crate::report::page::{self, Destination};
use crate::terminal::{LABEL, Out};
use crate::verdict::VerdictArgs;

/// Verify a log, and write its verdict and a timeline of its records as one HTML file
///
/// The report is also written if the log fails, and then says so. If the log passes, the report
/// contains what the records stored, except what is withheld.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal log report evidence --html evidence.html
  refseal log report evidence --checkpoint evidence.checkpoint --tsa-ca tsa.pem --html evidence.html")]
pub struct Args {
    #[command(flatten)]
    log: LogArgs,

    /// The file to write, outside the log
    #[arg(long, value_name = "FILE")]
    html: PathBuf,

    /// Leave the stored pages, pictures and files out of the report
    #[arg(long)]
    no_content: bool,

    #[command(flatten)]
    verdict: VerdictArgs,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    let folder = &args.log.log;
    let destination = Destination::new(&args.html, &[folder])?;
    let (report, name) = (args.log.report(args.verdict.strict)?, page::name(folder)?);
    let (reader, about) = (Reader::open(folder)?, page::about(&name)?);
    destination.write(&Page::of_log(&reader, &report, !args.no_content, &about)?)?;
    if !args.verdict.json {
        out.labelled(LABEL, "report", args.html.display())?;
    }
    super::verdict::print(&report, args.verdict.json, out)
}
