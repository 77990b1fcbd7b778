//! `refseal relocate`.

use refseal_manifest::bundle::Globs;
use refseal_manifest::verify::Problem;
use refseal_manifest::verify::{self, Report};
use refseal_manifest::{Count, Location};
use refseal_review::{Change, Changes, Effect, Release, relocate};
use serde_json::json;

use crate::json_list::JsonList;
use crate::keys::TrustArgs;
use crate::outcome::{Failure, Outcome, Verdict};
use crate::progress::Bar;
use crate::report::{self, BytesOnlyArgs, LimitArgs, changes, excerpt};
use crate::sealed::BundleArgs;
use crate::terminal::{BAD, CAUTION, GOOD, LABEL, Out};
use crate::verdict::{self, CheckArgs, Json, VerdictArgs};

/// Show what publishing a sealed bundle at another address would do to each reference
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal relocate site --to https://example.org/archive/2026/ --trust signer.pub
  refseal relocate site --to https://mirror.example/docs/ --json

The bundle is verified first, and nothing is moved or fetched. It exits 1 if any reference would be
retargeted, or if that cannot be decided.")]
pub struct Args {
    #[command(flatten)]
    bundle: BundleArgs,

    /// Where the bundle would be published
    #[arg(long, value_name = "URL")]
    to: String,

    #[command(flatten)]
    trust: TrustArgs,

    #[command(flatten)]
    checks: CheckArgs,

    #[command(flatten)]
    bytes_only: BytesOnlyArgs,

    #[command(flatten)]
    shown: LimitArgs,

    /// Print the result as one JSON value
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    let (policy, name) = (args.trust.policy()?, args.bundle.bundle.display().to_string());
    let verdict = VerdictArgs { json: args.json, strict: false };
    let bundle = args.bundle.open_bundle()?;
    let seal = match args.bundle.find_seal(&bundle) {
        Ok(seal) => seal,
        Err(reason) => {
            return Ok(verdict.print_damage::<refseal_manifest::verify::Summary>(
                &name,
                &Problem::of_error(reason)?,
                out,
            )?);
        }
    };
    let from = seal.unverified_manifest().location();
    let to = from.moved_to(&args.to).map_err(|error| {
        Failure::refused(error)
            .about("--to")
            .hint("give a full URL, as in --to https://example.org/docs/")
    })?;
    // The move starts from the signed base, wherever the files are now.
    let checks = args.checks.of(&policy, Some(from.uri()));
    let report = verify::verify(&bundle, &seal, &checks, &Bar::new("verifying", "files"))?;
    let seal = match seal.trusted_by(&policy) {
        Ok(seal) if report.passed() => seal,
        _ => return verdict.print(&name, &report, out),
    };
    let (release, bytes_only) = (Release::new(&seal, Some(&bundle)), args.bytes_only.patterns()?);
    if args.json {
        print_json(&release, &to, &bytes_only, &report, out)
    } else {
        print_text(&release, &to, &bytes_only, &report, args.shown, out)
    }
}

fn print_text(
    release: &Release,
    to: &Location,
    bytes_only: &Globs,
    report: &Report,
    shown: LimitArgs,
    out: &mut Out,
) -> Outcome {
    let changes = relocate(release, to, bytes_only, None)?;
    out.labelled(LABEL, "from", release.seal().manifest().location().uri())?;
    out.labelled(LABEL, "to", to.uri())?;
    report.signers().iter().try_for_each(|signer| out.labelled(LABEL, "signer", signer))?;
    verdict::readers(report.unverified_summary(), out)?;
    if let Some(excerpt) = excerpt(report) {
        let text = format!("{excerpt}; the references of the other files are not known");
        out.labelled(CAUTION, "note", text)?;
    }
    verdict::notes(report.notes(), |line| out.labelled(CAUTION, "note", line))?;
    changes::print(&changes, Some(release), shown, out)?;

    let (style, label) = if changes.passes() { (GOOD, "ok") } else { (BAD, "failed") };
    out.labelled(style, label, conclusion(&changes))?;
    Ok(Verdict::of(changes.passes()))
}

fn conclusion(changes: &Changes) -> String {
    let [retargeted, behind] =
        [Effect::Retargeted, Effect::LeftBehind].map(|effect| changes.count(effect));
    let behind =
        if behind > 0 { format!(", {} left behind", Count(behind)) } else { String::new() };
    format!(
        "of {}, {} would be retargeted{behind}{}; {} would follow the bundle, {} stay as before",
        Count::of(changes.references(), "reference"),
        Count(retargeted),
        changes.describe_undecided(),
        Count(changes.count(Effect::Follows)),
        Count(changes.count(Effect::Stays)),
    )
}

fn print_json(
    release: &Release,
    to: &Location,
    bytes_only: &Globs,
    report: &Report,
    out: &mut Out,
) -> Outcome {
    JsonList::fill("changes", out, |list, out| {
        // The seal is replayed once for each list, so that neither is kept in memory.
        let is_change = |change: &Change| change.effect != Effect::LeftBehind;
        let changes = report::list((list, out), is_change, |each| {
            relocate(release, to, bytes_only, Some(each))
        })?;
        list.next("left_behind", out)?;
        if !changes.groups.is_empty() {
            report::list((list, out), Change::is_left_behind, |each| {
                relocate(release, to, bytes_only, Some(each))
            })?;
        }
        let mut fields = serde_json::to_value(Json::of(report, changes.passes()))?;
        fields["from"] = json!(release.seal().manifest().location().uri());
        fields["to"] = json!(to.uri());
        let effects = [Effect::Follows, Effect::Stays, Effect::LeftBehind];
        fields["counts"] = changes::counts(&changes, &effects);
        Ok(fields)
    })
}
