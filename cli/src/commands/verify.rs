//! `refseal verify`.

use std::path::PathBuf;

use refseal_manifest::verify;
use refseal_manifest::verify::{Checks, Problem, Summary};

use crate::config::Typed;
use crate::keys::TrustArgs;
use crate::outcome::{Failure, Outcome};
use crate::progress::Bar;
use crate::remember;
use crate::sealed::BundleArgs;
use crate::site::{self, SiteArgs};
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
  refseal verify https://example.org/docs/ --trust signer.pub
  refseal verify https://staging.example.org/ --staging --header-env STAGING_AUTH --trust signer.pub"
)]
pub struct Args {
    #[command(flatten)]
    typed: Typed,

    #[command(flatten)]
    bundle: BundleArgs,

    /// Where the bundle was found; it must be the signed base, or a signed mirror
    #[arg(long, value_name = "URL")]
    base: Option<String>,

    #[command(flatten)]
    trust: TrustArgs,

    #[command(flatten)]
    checks: CheckArgs,

    /// Keep the newest seal that has passed for each base in this file, and fail on an older one
    #[arg(long, value_name = "FILE", conflicts_with = "staging")]
    remember: Option<PathBuf>,

    /// With a URL, check a copy at an address that is not signed; the verdict says so
    #[arg(long)]
    staging: bool,

    #[command(flatten)]
    site: SiteArgs,

    #[command(flatten)]
    verdict: VerdictArgs,
}

pub fn run(mut args: Args, out: &mut Out) -> Outcome {
    let policy = args.trust.policy_at(&args.bundle.bundle, args.base.as_deref())?;
    let newest = args.remember.as_deref().map(remember::read).transpose()?;
    let on_pass =
        |passed: &Summary| args.remember.iter().try_for_each(|path| remember::add(path, passed));
    let checks = args.checks.of(&policy, args.base.as_deref());
    let checks = Checks { strict: args.verdict.strict, newest: newest.as_ref(), ..checks };
    if let Some(url) = site::as_url(&args.bundle.bundle)? {
        // The URL says where the site is found. It may be a mirror of the base in a settings file.
        let found_at = checks.found_at.filter(|_| args.staging || args.typed.has("base"));
        let (checks, seal) = (Checks { found_at, ..checks }, args.bundle.seal.as_deref());
        return args.site.verify(url, seal, (&checks, args.staging), args.verdict, &on_pass, out);
    }
    if args.staging {
        return Err(Failure::refused("--staging is for a URL")
            .hint("without --base, the location of a folder or a file is not checked"));
    }
    args.bundle.take_seal_for_bundle();
    let name = args.bundle.bundle.display().to_string();
    let bundle = args.bundle.open_bundle()?;
    let seal = match args.bundle.find_seal(&bundle) {
        Ok(seal) => seal,
        Err(reason) => {
            return Ok(args.verdict.print_damage::<verify::Summary>(
                &name,
                &Problem::of_error(reason)?,
                out,
            )?);
        }
    };
    let report = verify::verify(&bundle, &seal, &checks, &Bar::new("verifying", "files"))?;
    if report.passed() {
        on_pass(report.unverified_summary())?;
    }
    args.verdict.print(&name, &report, out)
}
