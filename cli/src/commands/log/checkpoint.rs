//! `refseal log checkpoint`.

use std::path::PathBuf;

use refseal_manifest::Count;
use refseal_manifest::log::{Checkpoint, LogError};

use crate::keys::SignerArgs;
use crate::outcome::{Failure, Outcome, Verdict};
use crate::progress::Bar;
use crate::terminal::{self, GOOD, LABEL, Out};

/// Sign a log's size and Merkle root, so that it cannot be shortened or rewritten unseen
///
/// The log must pass every check but that of trust. Keep the checkpoint where those who can write
/// to the log cannot. With a timestamp it also dates the records, which then outlive their key.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal log checkpoint evidence --output evidence.checkpoint
  refseal timestamp evidence.checkpoint --tsa https://tsa.example.org/")]
pub struct Args {
    /// The log's folder
    log: PathBuf,

    /// The file to write. An earlier checkpoint of this log is replaced, unless it has a timestamp
    #[arg(long, value_name = "FILE")]
    output: PathBuf,

    #[command(flatten)]
    key: SignerArgs,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    let signer = args.key.signer()?;
    let written =
        Checkpoint::write(&args.log, &args.output, &*signer, &Bar::new("checking", "bytes"));
    let (checkpoint, keys) = written.map_err(|error| match error {
        LogError::Refused(_) => Failure::from(error).hint("give --output another name"),
        _ => error.into(),
    })?;
    let (records, root) = (Count::of(checkpoint.size(), "record"), checkpoint.root());
    let output = args.output.display();
    out.labelled(GOOD, "checkpoint", format_args!("{output} covers {records}, with root {root}"))?;
    let mut others = keys.iter().filter(|key| !key.is_same_key(&signer.public_key()));
    if let Some(first) = others.next() {
        let more = match others.count() {
            0 => String::new(),
            more => format!(" and {}", Count::of(more, "more key")),
        };
        terminal::note(format_args!(
            "it covers records signed by {first}{more}, and does not make those trusted"
        ));
    }
    Ok(Verdict::Passes)
}

/// Prints what a checkpoint states.
pub fn facts(checkpoint: &Checkpoint, out: &mut Out) -> std::io::Result<()> {
    let (records, time) = (Count::of(checkpoint.size(), "record"), checkpoint.time());
    out.labelled(LABEL, "checkpoint", format_args!("{records}, dated {time:.0} by its signer"))?;
    out.labelled(LABEL, "root", checkpoint.root())
}
