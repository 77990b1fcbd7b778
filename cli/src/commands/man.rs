//! `refseal man`.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Command, CommandFactory};
use clap_mangen::Man;
use refseal_manifest::FileError;

use super::Cli;
use crate::outcome::{Outcome, Verdict};
use crate::terminal::Out;

/// Print refseal's man page, or write one for every command
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal man | man -l -
  refseal man ~/.local/share/man/man1")]
pub struct Args {
    /// The folder to write all the pages to
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    match args.folder {
        None => out.write_all(page(&Man::new(command))?.as_bytes())?,
        Some(folder) => fs::create_dir_all(&folder)
            .and_then(|()| write_pages(&command, &folder))
            .map_err(FileError::at("write to", &folder))?,
    }
    Ok(Verdict::Passes)
}

fn write_pages(command: &Command, folder: &Path) -> io::Result<()> {
    let man = Man::new(command.clone());
    fs::write(folder.join(man.get_filename()), page(&man)?)?;
    command.get_subcommands().try_for_each(|command| write_pages(command, folder))
}

/// clap_mangen knows the examples only as extra text, and would run their lines together.
fn page(man: &Man) -> io::Result<String> {
    let mut roff = Vec::new();
    man.render(&mut roff)?;
    Ok(String::from_utf8_lossy(&roff).replace(".SH EXTRA\nExamples:\n", ".SH EXAMPLES\n.nf\n"))
}
