//! `refseal log verify`.

use std::path::{Path, PathBuf};

use refseal_manifest::log::{Checkpoint, Checks, LogReport, Reader, VerifiedLog};

use super::verdict;
use crate::keys::TrustArgs;
use crate::outcome::{Failure, Outcome};
use crate::progress::Bar;
use crate::terminal::Out;
use crate::verdict::VerdictArgs;

/// Check a log's signatures, signers, chain, targets and stored content
///
/// Only a checkpoint that was kept elsewhere shows that no records were removed from the end.
#[derive(clap::Args)]
#[command(
    mut_arg("threshold", |arg| arg.hide(true)),
    after_help = "\
Examples:
  refseal log verify evidence --trust signer.pub --checkpoint evidence.checkpoint
  refseal log verify record-7 --excerpt --trust signer.pub"
)]
pub struct Args {
    /// The log's folder, or a ZIP or tar of it
    log: PathBuf,

    /// Fail unless the log extends this checkpoint, whose timestamp dates the records under it; may
    /// be repeated
    #[arg(long, value_name = "FILE")]
    checkpoint: Vec<PathBuf>,

    /// Accept what `log excerpt` makes, which proves some records and no others
    #[arg(long)]
    excerpt: bool,

    /// Fail unless a timestamp from a trusted authority (--tsa-ca) proves a time for every record
    #[arg(long)]
    require_timestamp: bool,

    #[command(flatten)]
    trust: TrustArgs,

    #[command(flatten)]
    verdict: VerdictArgs,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    let policy = args.trust.policy()?;
    let Args { excerpt, require_timestamp, verdict: VerdictArgs { strict, json }, .. } = args;
    let checks = Checks { excerpt, require_timestamp, strict, ..Checks::new(&policy) };
    verdict::print(&check(&args.log, &checks, &args.checkpoint)?, json, out)
}

/// Verifies the log in `folder`, with a progress bar.
pub fn check(
    folder: &Path,
    checks: &Checks,
    checkpoints: &[PathBuf],
) -> Result<LogReport, Failure> {
    let checkpoints = checkpoints.iter().map(|path| Checkpoint::read(path));
    Ok(Reader::open(folder)?.verify(checks, checkpoints, &Bar::new("verifying", "bytes"))?)
}

/// A log or an excerpt to read, with what it takes to verify it.
#[derive(clap::Args)]
#[command(mut_arg("threshold", |arg| arg.hide(true)))]
pub struct LogArgs {
    /// The log's folder, an excerpt's, or a ZIP or tar of either
    pub log: PathBuf,

    /// A checkpoint that the log must extend, whose timestamp dates the records under it; may be
    /// repeated
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Vec<PathBuf>,

    #[command(flatten)]
    pub trust: TrustArgs,
}

impl LogArgs {
    pub fn report(&self, strict: bool) -> Result<LogReport, Failure> {
        let policy = self.trust.policy()?;
        check(
            &self.log,
            &Checks { excerpt: true, strict, ..Checks::new(&policy) },
            &self.checkpoint,
        )
    }

    /// The log, if it verifies.
    pub fn verified(&self) -> Result<VerifiedLog, Failure> {
        self.report(false)?.verified().map_err(|report| {
            let failure =
                Failure::check_failed(format_args!("{} does not verify", self.log.display()));
            let first = &report.problems()[0];
            let failure =
                verdict::hints(first).into_iter().fold(failure.detail(first), Failure::hint);
            failure.hint("`refseal log verify` lists every problem")
        })
    }
}
