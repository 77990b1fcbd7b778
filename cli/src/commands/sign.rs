//! `refseal sign`.

use std::io::{self, IsTerminal, Write};

use refseal_manifest::verify::{self, Checks};

use crate::count::Count;
use crate::keys::{KeyArgs, TrustArgs};
use crate::outcome::{Failure, Outcome, Verdict};
use crate::progress::Bar;
use crate::sealed::BundleArgs;
use crate::terminal::{self, GOOD, Out};
use crate::verdict::VerdictArgs;

/// Verify a bundle, then add your signature to its seal
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal sign site --trust allowed_signers --key ~/.ssh/id_ed25519
  refseal sign site --trust author.pub --base https://example.org/docs/ --yes")]
pub struct Args {
    #[command(flatten)]
    bundle: BundleArgs,

    /// Sign only if this is the signed base
    #[arg(long, value_name = "URL")]
    base: Option<String>,

    #[command(flatten)]
    key: KeyArgs,

    #[command(flatten)]
    trust: TrustArgs,

    /// Do not ask for confirmation on a terminal
    #[arg(long)]
    yes: bool,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    let policy = args.trust.policy()?;
    let (bundle, seal) = args.bundle.open()?;
    let path = seal.path_to_sign()?;

    let checks = Checks { found_at: args.base.as_deref(), ..Checks::new(&policy) };
    let report = verify::verify(&bundle, &seal, &checks, &Bar::new("verifying", "files"))?;
    if VerdictArgs::default().print(&bundle.path().display().to_string(), &report, out)?
        == Verdict::Fails
    {
        return Err(Failure::check_failed("nothing was signed"));
    }
    if !args.yes && io::stdin().is_terminal() && !confirmed()? {
        return Err(Failure::refused("nothing was signed"));
    }

    let signer = args.key.signer()?;
    let (added, count) = seal.add_signature(&*signer)?;
    let (key, signatures) = (signer.public_key(), Count::of(count, "signature"));
    let already = if added { "" } else { "already " };
    out.labelled(
        GOOD,
        "signed",
        format_args!("{already}by {key}; {} has {signatures}", path.display()),
    )?;
    out.flush()?;
    let standing = policy.standing(&key, None);
    if added && !standing.counts() {
        terminal::note(format_args!("with these trust files, the key that signed is {standing}"));
    }
    Ok(Verdict::Holds)
}

fn confirmed() -> io::Result<bool> {
    write!(io::stderr(), "add your signature to this seal? [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    if !answer.ends_with('\n') {
        writeln!(io::stderr())?;
    }
    Ok(matches!(&*answer.trim().to_lowercase(), "y" | "yes"))
}
