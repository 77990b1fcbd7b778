//! `refseal excerpt`.

use std::path::PathBuf;

use crate::keys::TrustArgs;
use crate::outcome::{Failure, Outcome, Verdict};
use crate::progress::Bar;
use crate::sealed::BundleArgs;
use crate::terminal::{self, Out};
use crate::verdict::VerdictArgs;

/// Copy chosen files out of a sealed bundle, with proof that tells nothing of the others
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal excerpt site index.html img/ --output proof --trust signer.pub
  refseal verify proof --excerpt --trust signer.pub

No private key is needed. An excerpt shows the base, the counts, and the chosen files with their
bindings.")]
pub struct Args {
    #[command(flatten)]
    bundle: BundleArgs,

    /// A file or folder, by its path inside the bundle
    #[arg(required = true, value_name = "PATH", value_parser = crate::sealed::inside)]
    paths: Vec<String>,

    /// The folder to make
    #[arg(long, value_name = "DIR")]
    output: PathBuf,

    #[command(flatten)]
    trust: TrustArgs,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    let policy = args.trust.policy()?;
    let (bundle, seal) = args.bundle.open()?;
    let report = refseal_manifest::excerpt(
        &bundle,
        &seal,
        &args.paths,
        &args.output,
        &policy,
        &Bar::new("verifying", "files"),
    )?;
    if VerdictArgs::default().print(&args.output.display().to_string(), &report, out)?
        == Verdict::Fails
    {
        return Err(Failure::check_failed("no excerpt was written"));
    }
    terminal::hint("its reader checks it with `refseal verify --excerpt`");
    Ok(Verdict::Passes)
}
