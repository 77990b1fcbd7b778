//! `refseal log excerpt`.

use std::io::Write;
use std::path::PathBuf;

use refseal_manifest::Count;
use refseal_manifest::log::{Checkpoint, LogError, Proof, Reader};

use crate::keys::KeyArgs;
use crate::outcome::{Outcome, Verdict};
use crate::progress::Bar;
use crate::terminal::{self, GOOD, Out};

/// Prove one record to someone else, without showing the others
///
/// The excerpt is a folder with the record, its content, a checkpoint, and the proof that the
/// checkpoint covers the record.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal log excerpt evidence 7 --output record-7 --checkpoint evidence.checkpoint
  refseal log verify record-7 --excerpt --trust signer.pub")]
pub struct Args {
    /// The log's folder
    log: PathBuf,

    /// The record's number, as `log show` gives it
    record: u64,

    /// The folder to make
    #[arg(long, value_name = "DIR")]
    output: PathBuf,

    /// Prove it against this checkpoint, with its timestamps [default: sign a new one]
    #[arg(long, value_name = "FILE", conflicts_with = "KeyArgs")]
    checkpoint: Option<PathBuf>,

    #[command(flatten)]
    key: KeyArgs,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    let (given, signer);
    let proof = if let Some(path) = &args.checkpoint {
        given = Checkpoint::read(path)?;
        Proof::Under(&given)
    } else {
        signer = args.key.signer()?;
        Proof::SignedBy(&*signer)
    };
    let Args { log, record, output, .. } = &args;
    let checkpoint = proof.write_excerpt(log, *record, output, &Bar::new("checking", "bytes"))?;
    let (output, size) = (output.display(), Count(checkpoint.size()));
    out.labelled(GOOD, "excerpt", format_args!("{output} proves record {record} of {size}"))?;
    out.flush()?;
    Reader::open(&args.output)?.unverified_records(|signed| {
        if !checkpoint.envelope().keys().any(|key| key == signed.signer) {
            terminal::note(format_args!(
                "the record's key, {}, did not sign the checkpoint, so whoever checks the excerpt \
                 must trust both keys",
                signed.signer
            ));
        }
        Ok::<_, LogError>(())
    })?;
    Ok(Verdict::Holds)
}
