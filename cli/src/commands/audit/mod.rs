//! `refseal audit`.

mod gate;
mod print;
mod sarif;

use std::path::PathBuf;

use refseal_core::BaseSource;
use refseal_manifest::bundle::{Bundle, Globs};
use refseal_manifest::seal::SealError;
use refseal_manifest::verify::{Checks, Problem};
use refseal_review::{Audit, AuditOptions, Audited, Finding, Keep, Page, Sarif};

use self::gate::GateArgs;
use self::sarif::SarifFile;
use super::seal::ReadingArgs;
use crate::config::Typed;
use crate::json_list::JsonList;
use crate::keys::TrustArgs;
use crate::outcome::{Failure, Outcome};
use crate::progress::Bar;
use crate::report::page::{self, Destination};
use crate::report::{self, LimitArgs};
use crate::sealed::BundleArgs;
use crate::terminal::Out;
use crate::verdict::{self, CheckArgs, VerdictArgs};

/// Verify a bundle, and list what a reviewer should know of its references
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal audit site --base https://example.org/docs/ --trust signer.pub --html report.html
  refseal audit site --trust signer.pub --deny dangling,foreign-base
  refseal audit site --deny all --allow 'https://cdn.example/*' --baseline old.json
  refseal audit site --deny all --csp policy.txt
  refseal audit unsealed-site --base https://example.org/docs/

It exits 1 only if verification fails, or if there is or may be a denied finding that is not accepted.")]
pub struct Args {
    #[command(flatten)]
    typed: Typed,

    #[command(flatten)]
    bundle: BundleArgs,

    /// Where the bundle is published; if it has a seal, this must be the signed base or a mirror
    #[arg(long, value_name = "URL")]
    base: Option<String>,

    /// Also write a self-contained report to this file, outside the bundle
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// Also write the findings to this file as SARIF 2.1.0, outside the bundle
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,

    /// Also write the value of a Content-Security-Policy header to this file, outside the bundle.
    /// It allows the base, the accepted targets and what `integrity` pins
    #[arg(long, value_name = "FILE")]
    csp: Option<PathBuf>,

    #[command(flatten)]
    gate: GateArgs,

    #[command(flatten)]
    shown: LimitArgs,

    #[command(flatten)]
    verdict: VerdictArgs,

    #[command(flatten, next_help_heading = "With a seal")]
    trust: TrustArgs,

    #[command(flatten)]
    checks: CheckArgs,

    #[command(flatten, next_help_heading = "With no seal")]
    reading: ReadingArgs,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    let name = args.bundle.bundle.display().to_string();
    if refseal_net::is_url(&name) {
        return Err(Failure::refused("`audit` reads files, not a URL").hint(
            "audit the site's folder; `refseal verify URL` shows that the site is the same",
        ));
    }
    let bundle = args.bundle.open_bundle()?;
    let seal_path = bundle.seal_path();
    let own = [bundle.path(), &seal_path, args.bundle.seal.as_deref().unwrap_or(&seal_path)];
    let destination = |path| Destination::new(path, &own);
    let html = args.html.as_deref().map(destination).transpose()?;
    let destination = |path| Destination::of_kind(path, &own, ("--sarif", Sarif::START));
    let sarif = args.sarif.as_deref().map(destination).transpose()?;
    let destination = |path| Destination::of_kind(path, &own, ("--csp", "default-src "));
    let csp = args.csp.as_deref().map(destination).transpose()?;
    check_distinct([("--html", &html), ("--sarif", &sarif), ("--csp", &csp)])?;
    let audit = read(&args, &bundle)?;
    if csp.is_some() && audit.location().source() == BaseSource::Default {
        return Err(Failure::refused("--csp needs to know where the bundle is published")
            .hint("give --base URL; if the bundle has a seal, seal it with that base"));
    }

    let bytes_only = Globs::new(&args.reading.bytes_only)?;
    let options = AuditOptions { bytes_only, ..args.gate.options(audit.location())? };
    let mut sarif = sarif.map(|file| SarifFile::new(file, &bundle, &options)).transpose()?;
    let mut hints = Vec::new();
    let examine = |each: &mut (dyn FnMut(&Finding) + Send)| {
        let audited = audit.examine(options, &Bar::new("auditing", "files"), |finding| {
            sarif.iter_mut().for_each(|sarif| sarif.add(finding));
            each(finding);
        })?;
        sarif.map(|sarif| sarif.finish(&audited)).transpose()?;
        if let Some(csp) = csp {
            csp.replace(policy(&audited)?.as_bytes())?;
        }
        hints.extend(audited.verification.problems().iter().flat_map(verdict::hints));
        if let Some(html) = html {
            let name = page::name(bundle.path())?;
            let mut page = Page::of_audit(&audited, &page::about(&name)?);
            page.add_archive(&bundle)?;
            if audited.fails_verification()
                && let Ok(seal) = args.bundle.find_seal(&bundle)
            {
                page.list_moves(&seal);
            }
            html.write(&page)?;
        }
        Ok::<_, Failure>(audited)
    };
    let outcome = if args.verdict.json {
        JsonList::fill("findings", out, |list, out| {
            print::fields(&report::list((list, out), |_| true, examine)?)
        })
    } else {
        print::text(&name, &examine(&mut |_| ())?, args.shown.limit(), args.html.as_deref(), out)
    };
    std::io::Write::flush(out)?;
    verdict::give_hints(hints.into_iter());
    outcome
}

fn check_distinct(outputs: [(&str, &Option<Destination>); 3]) -> Result<(), Failure> {
    let given: Vec<_> =
        outputs.iter().filter_map(|(option, file)| Some((option, file.as_ref()?))).collect();
    for (position, (option, file)) in given.iter().enumerate() {
        if let Some((earlier, _)) = given[..position].iter().find(|(_, other)| other.is_also(file))
        {
            return Err(Failure::refused(format_args!(
                "{earlier} and {option} name the same file"
            )));
        }
    }
    Ok(())
}

fn policy(audited: &Audited) -> Result<String, Failure> {
    let Some(policy) = audited.content_security_policy() else {
        let base = audited.location.uri();
        return Err(Failure::refused(format_args!("a policy cannot name the base {base}"))
            .hint("it needs http or https, and a host of letters, digits, hyphens and dots"));
    };
    Ok(policy + "\n")
}

/// Reads the bundle once: against its seal if it has one that opens, else as sealing would.
fn read(args: &Args, bundle: &Bundle) -> Result<Audit, Failure> {
    let base = args.base.as_deref();
    let keep = if args.html.is_some() { Keep::Rows } else { Keep::Counts };
    let expects_seal = args.trust.is_given() || args.checks.id.is_some() || args.verdict.strict;
    let damage = match args.bundle.find_seal(bundle) {
        Ok(seal) => {
            if ["exclude", "no_default_exclusions", "rules"].iter().any(|name| args.typed.has(name))
            {
                return Err(Failure::refused("the bundle has a seal, which says how it is read")
                    .hint("--exclude, --no-default-exclusions and --rules are for a bundle with no seal"));
            }
            let (policy, bar) =
                (args.trust.policy_at(bundle.path(), base)?, Bar::new("verifying", "files"));
            let checks = Checks { strict: args.verdict.strict, ..args.checks.of(&policy, base) };
            return Ok(Audit::sealed(bundle, &seal, &checks, keep, &bar)?);
        }
        // Deleting the seal must not turn a job that names its signer green.
        Err(SealError::Missing(_)) if !expects_seal => None,
        Err(reason) => Some(Problem::of_error(reason)?),
    };
    let settings = args.reading.settings(bundle.location(base)?)?;
    Ok(Audit::unsealed(bundle, settings, damage, keep, &Bar::new("reading", "files"))?)
}
