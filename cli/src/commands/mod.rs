//! The command line: one module for each command.

mod audit;
mod check;
mod completions;
mod diff;
mod excerpt;
mod keygen;
mod log;
mod man;
mod provenance;
mod relocate;
mod resolve;
mod seal;
mod show;
mod sign;
mod timestamp;
mod verify;

use crate::config::ConfigArgs;
use crate::outcome::Outcome;
use crate::terminal::Out;

/// Seal and verify documents with every reference bound to its base and target
#[derive(clap::Parser)]
#[command(
    name = "refseal",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  refseal seal site --base https://example.org/docs/
  refseal verify site --base https://example.org/docs/ --trust signer.pub

Exit status: 0 if the check passes, 1 if it fails, 2 if the command could not run."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,

    #[command(flatten)]
    config: ConfigArgs,
}

#[derive(clap::Subcommand)]
pub enum Command {
    Seal(seal::Args),
    Verify(verify::Args),
    Show(show::Args),
    Resolve(resolve::Args),
    Keygen(keygen::Args),
    Sign(sign::Args),
    Timestamp(timestamp::Args),
    Excerpt(excerpt::Args),
    Log(log::Args),
    Check(check::Args),
    Relocate(relocate::Args),
    Diff(diff::Args),
    Audit(audit::Args),
    Completions(completions::Args),
    Man(man::Args),
}

impl Command {
    pub fn run(self, out: &mut Out) -> Outcome {
        match self {
            Self::Seal(args) => seal::run(args, out),
            Self::Verify(args) => verify::run(args, out),
            Self::Show(args) => show::run(args, out),
            Self::Resolve(args) => resolve::run(args, out),
            Self::Keygen(args) => keygen::run(args, out),
            Self::Sign(args) => sign::run(args, out),
            Self::Timestamp(args) => timestamp::run(args, out),
            Self::Excerpt(args) => excerpt::run(args, out),
            Self::Log(args) => log::run(args, out),
            Self::Check(args) => check::run(args, out),
            Self::Relocate(args) => relocate::run(args, out),
            Self::Diff(args) => diff::run(args, out),
            Self::Audit(args) => audit::run(args, out),
            Self::Completions(args) => completions::run(args, out),
            Self::Man(args) => man::run(args, out),
        }
    }
}
