//! `refseal completions`.

use std::io::Write;

use clap::CommandFactory;

use super::Cli;
use crate::outcome::{Outcome, Verdict};
use crate::terminal::Out;

/// Print a script that completes refseal's commands in a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal completions bash > ~/.local/share/bash-completion/completions/refseal
  refseal completions fish > ~/.config/fish/completions/refseal.fish")]
pub struct Args {
    /// The shell
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    // The generator panics on a failed write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "refseal", &mut script);
    out.write_all(&script)?;
    Ok(Verdict::Passes)
}
