//! `refseal log`: one module for each subcommand.

mod add;
mod capture;
pub mod checkpoint;
mod cited;
mod excerpt;
mod exhibit;
mod export;
mod extract;
mod import;
pub mod input;
mod line;
mod login;
mod recheck;
mod report;
mod show;
mod text;
mod unfinished;
pub mod verdict;
mod verify;
mod withhold;
mod wording;
mod writing;

use crate::outcome::Outcome;
use crate::terminal::Out;

/// Keep a signed, append-only log of the references that were acted on
///
/// Each record has a reference, its base and its target, with what was done, when, and the digest
/// of what was got. A log is a folder, which the first record makes.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal log add evidence --base https://example.org/a/b/ --reference ../source --fetch
  refseal log checkpoint evidence --output evidence.checkpoint
  refseal log verify evidence --checkpoint evidence.checkpoint")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Add(add::Args),
    Verify(verify::Args),
    Show(show::Args),
    Checkpoint(checkpoint::Args),
    Excerpt(excerpt::Args),
    Exhibit(exhibit::Args),
    Extract(extract::Args),
    Export(export::Args),
    Report(report::Args),
    Import(import::Args),
    Capture(capture::Args),
    Login(login::Args),
    Recheck(recheck::Args),
    Withhold(withhold::Args),
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    match args.command {
        Command::Add(args) => add::run(args, out),
        Command::Verify(args) => verify::run(args, out),
        Command::Show(args) => show::run(args, out),
        Command::Checkpoint(args) => checkpoint::run(args, out),
        Command::Excerpt(args) => excerpt::run(args, out),
        Command::Exhibit(args) => exhibit::run(args, out),
        Command::Extract(args) => extract::run(args, out),
        Command::Export(args) => export::run(args, out),
        Command::Report(args) => report::run(args, out),
        Command::Import(args) => import::run(args, out),
        Command::Capture(args) => capture::run(args, out),
        Command::Login(args) => login::run(args, out),
        Command::Recheck(args) => recheck::run(args, out),
        Command::Withhold(args) => withhold::run(args, out),
    }
}
