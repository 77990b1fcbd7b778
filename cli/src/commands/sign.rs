//! `refseal sign`.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use refseal_manifest::Count;
use refseal_manifest::log::{self, Checkpoint, Reader};
use refseal_manifest::signing::Signer;
use refseal_manifest::trust::{Policy, SignerReport};
use refseal_manifest::verify::{self, Checks, Problem};

use crate::config::Typed;
use crate::keys::{SignerArgs, TrustArgs};
use crate::outcome::{Failure, Outcome, Verdict};
use crate::progress::Bar;
use crate::sealed::BundleArgs;
use crate::terminal::{self, GOOD, LABEL, Out};
use crate::verdict::VerdictArgs;

/// Verify a bundle, then add your signature to its seal
///
/// Given a checkpoint of a log in place of a bundle, it checks and signs that. A signature by
/// a key whose lifetime has ended is accepted here, so that a new key can take over.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal sign site --trust allowed_signers --key ~/.ssh/id_ed25519
  refseal sign site --trust author.pub --base https://example.org/docs/ --yes
  refseal sign evidence.checkpoint --log evidence --trust clerk.pub --key witness")]
pub struct Args {
    #[command(flatten)]
    typed: Typed,

    #[command(flatten)]
    bundle: BundleArgs,

    /// Sign only if this is the signed base
    #[arg(long, value_name = "URL")]
    base: Option<String>,

    /// Sign a checkpoint only if this log verifies and extends it
    #[arg(long, value_name = "DIR", conflicts_with_all = ["base", "seal"])]
    log: Option<PathBuf>,

    #[command(flatten)]
    key: SignerArgs,

    #[command(flatten)]
    trust: TrustArgs,

    /// Do not ask for confirmation on a terminal
    #[arg(long)]
    yes: bool,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    let mut policy = args.trust.policy_at(&args.bundle.bundle, args.base.as_deref())?;
    policy.count_retired_keys();
    if args.log.is_some() || Checkpoint::is_at(&args.bundle.bundle) {
        return sign_checkpoint(&args, &policy, out);
    }
    let (bundle, seal) = args.bundle.open()?;
    let path = seal.path_to_sign()?;

    let checks = Checks { found_at: args.base.as_deref(), ..Checks::new(&policy) };
    let report = verify::verify(&bundle, &seal, &checks, &Bar::new("verifying", "files"))?;
    let verdict =
        VerdictArgs::default().print(&bundle.path().display().to_string(), &report, out)?;
    note_retired_keys(report.signers());
    sign(&args, verdict, path, &policy, out, |signer| {
        Ok(refseal_manifest::bag::keeping_valid(path, || {
            seal.add_signature(signer).map_err(refseal_manifest::Error::from)
        })?)
    })
}

fn sign_checkpoint(args: &Args, policy: &Policy, out: &mut Out) -> Outcome {
    if args.typed.has("base") {
        return Err(Failure::refused("a checkpoint has no base that could be demanded"));
    }
    let path = &args.bundle.bundle;
    let checkpoint = Checkpoint::read(path)?;
    super::log::checkpoint::facts(&checkpoint, out)?;
    let verdict = if let Some(log) = &args.log {
        let (checks, bar) = (log::Checks::new(policy), Bar::new("verifying", "bytes"));
        let report = Reader::open(log)?.verify(&checks, [Ok(checkpoint.clone())], &bar)?;
        drop(bar);
        let verdict = super::log::verdict::print(&report, false, out)?;
        note_retired_keys(report.signers());
        verdict
    } else {
        let judgement = policy.judge(checkpoint.envelope());
        judgement.signers.iter().try_for_each(|signer| out.labelled(LABEL, "signer", signer))?;
        let problems: Vec<_> = judgement.problems.into_iter().map(Problem::Trust).collect();
        problems.iter().try_for_each(|problem| crate::verdict::problem(problem, out))?;
        out.flush()?;
        note_retired_keys(&judgement.signers);
        terminal::note("the log itself was not checked; --log DIR checks it before you sign");
        Verdict::of(problems.is_empty())
    };
    sign(args, verdict, path, policy, out, |signer| Ok(checkpoint.add_signature(signer)?))
}

fn note_retired_keys(signers: &[SignerReport]) {
    for signer in signers.iter().filter(|signer| signer.counts && !signer.standing.counts()) {
        terminal::note(format_args!(
            "the key {} has retired, and nothing proves that it signed in time; your signature \
             vouches for the content anew",
            signer.key
        ));
    }
}

/// Signs the file at `path` through `add`, if it has passed its check and the user agrees.
fn sign(
    args: &Args,
    verdict: Verdict,
    path: &Path,
    policy: &Policy,
    out: &mut Out,
    add: impl FnOnce(&dyn Signer) -> Result<(bool, usize), Failure>,
) -> Outcome {
    if verdict == Verdict::Fails {
        return Err(Failure::check_failed("nothing was signed"));
    }
    if !args.yes && io::stdin().is_terminal() && !confirmed()? {
        return Err(Failure::refused("nothing was signed"));
    }
    let signer = args.key.signer()?;
    let (added, count) = add(&*signer)?;
    let (key, signatures) = (signer.public_key(), Count::of(count, "signature"));
    let already = if added { "" } else { "already " };
    let by = args.key.describe(&key);
    out.labelled(
        GOOD,
        "signed",
        format_args!("{already}by {by}; {} has {signatures}", path.display()),
    )?;
    out.flush()?;
    let standing = policy.standing(&key, None);
    if added && !args.key.keyless && !standing.counts() {
        terminal::note(format_args!("with these trust files, the key that signed is {standing}"));
    }
    Ok(Verdict::Passes)
}

fn confirmed() -> io::Result<bool> {
    write!(io::stderr(), "add your signature? [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    if !answer.ends_with('\n') {
        writeln!(io::stderr())?;
    }
    Ok(matches!(&*answer.trim().to_lowercase(), "y" | "yes"))
}
