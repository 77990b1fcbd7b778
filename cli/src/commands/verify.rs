//! `refseal verify`.

use refseal_manifest::verify;
use refseal_manifest::verify::Problem;

use crate::keys::TrustArgs;
use crate::outcome::Outcome;
use crate::progress::Bar;
use crate::sealed::BundleArgs;
use crate::site::SiteArgs;
use crate::terminal::Out;
use crate::verdict::{CheckArgs, VerdictArgs};

/// Check a bundle, or a published site, against its seal
#[derive(clap::Args)]
#[command(
    mut_arg("bundle", |arg| arg.value_name("BUNDLE|URL").help("A folder, an archive, a single document, or the http(s) address of a site")),
    after_help = "\
Examples:
  refseal verify site --trust signer.pub --base https://example.org/docs/
  refseal verify site.zip --trust allowed_signers --threshold 2 --base https://example.org/docs/
  refseal verify https://example.org/docs/ --trust signer.pub"
)]
pub struct Args {
    #[command(flatten)]
    bundle: BundleArgs,

    /// Where the bundle was found; it must be the signed base
    #[arg(long, value_name = "URL")]
    base: Option<String>,

    #[command(flatten)]
    trust: TrustArgs,

    #[command(flatten)]
    checks: CheckArgs,

    #[command(flatten)]
    site: SiteArgs,

    #[command(flatten)]
    verdict: VerdictArgs,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    let policy = args.trust.policy()?;
    let checks = args.checks.of(&policy, args.base.as_deref());
    let name = args.bundle.bundle.display().to_string();
    if crate::http::is_url(&name) {
        return args.site.verify(&name, args.bundle.seal.as_deref(), &checks, args.verdict, out);
    }
    let bundle = args.bundle.open_bundle()?;
    let seal = match args.bundle.find_seal(&bundle) {
        Ok(seal) => seal,
        Err(reason) => {
            return Ok(args.verdict.print_damage(&name, &Problem::of_error(reason)?, out)?);
        }
    };
    let report = verify::verify(&bundle, &seal, &checks, &Bar::new("verifying", "files"))?;
    Ok(args.verdict.print(&name, &report, out)?)
}
