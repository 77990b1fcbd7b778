//! `refseal diff`.

mod text;

use std::path::{Path, PathBuf};

use refseal_manifest::bundle::{Bundle, Globs};
use refseal_manifest::seal::{Seal, VerifiedSeal};
use refseal_manifest::trust::Policy;
use refseal_manifest::verify::{Problem, Summary};
use refseal_review::{Change, Effect, Page, Release, SealOrder, diff};
use serde_json::{Value, json};

use crate::json_list::JsonList;
use crate::keys::TrustArgs;
use crate::outcome::{Outcome, Verdict};
use crate::report::page::{self, Destination};
use crate::report::{self, BytesOnlyArgs, LimitArgs, changes};
use crate::sealed;
use crate::site::SiteArgs;
use crate::terminal::{BAD, Out};
use crate::verdict::{self, Worded};

/// Compare two seals: files, signers, and references that read the same but lead elsewhere
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal diff v1.seal v2.seal --trust signer.pub
  refseal diff 2025 2026 --trust signer.pub --html changes.html
  refseal diff https://example.org/docs/ site --trust allowed_signers --json

Both seals need a trusted signer. It exits 1 if any reference is retargeted, or if that cannot be
decided, or if OLD supersedes NEW. Given bundles and not only seals, it also follows import maps, and
names links that have become scripts or the like.")]
pub struct Args {
    /// The earlier seal, or a folder or an archive that contains it, by its path or its URL
    old: PathBuf,

    /// The later one
    new: PathBuf,

    #[command(flatten)]
    trust: TrustArgs,

    /// Accept an excerpt, whose other files cannot be compared
    #[arg(long)]
    excerpt: bool,

    /// Also write a self-contained report to this file, outside both bundles
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    #[command(flatten)]
    bytes_only: BytesOnlyArgs,

    #[command(flatten)]
    shown: LimitArgs,

    #[command(flatten)]
    site: SiteArgs,

    /// Print the result as one JSON value
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    let policy = args.trust.policy_for(&[&args.old, &args.new])?;
    let bytes_only = args.bytes_only.patterns()?;
    args.site.check_one_origin([&args.old, &args.new])?;
    let own = [&args.old, &args.new].map(|path| [path.clone(), sealed::bundle_of(path)]).concat();
    let own: Vec<_> = own.iter().map(PathBuf::as_path).collect();
    let html = args.html.as_deref().map(|path| Destination::new(path, &own)).transpose()?;
    let find_seal = |path| {
        let advice = "give the seal's own path if it is elsewhere; `refseal seal` makes one";
        args.site.find_seal(path).map_err(|failure| failure.without_option("--seal", advice))
    };
    let (old, new) = (find_seal(&args.old)?, find_seal(&args.new)?);
    let (old, new) = match [trusted(&old, &policy), trusted(&new, &policy)] {
        [Ok(old), Ok(new)] => (old, new),
        [old, new] => {
            let [old, new] = [old, new].map(|side| side.err().unwrap_or_default());
            return print_problems(
                [("old", &args.old, old), ("new", &args.new, new)],
                args.json,
                out,
            );
        }
    };
    let [old_bundle, new_bundle] =
        [&args.old, &args.new].map(|path| Bundle::open(sealed::bundle_of(path)).ok());
    let (old, new) =
        (Release::new(&old, old_bundle.as_ref()), Release::new(&new, new_bundle.as_ref()));
    if let Some(html) = html {
        let name = format!("{} and {}", page::name(&args.old)?, page::name(&args.new)?);
        html.write(&Page::of_diff(&old, &new, &bytes_only, args.excerpt, &page::about(&name)?)?)?;
    }
    if args.json {
        print_json(&old, &new, &bytes_only, args.excerpt, out)
    } else {
        text::print(old.seal(), new.seal(), &diff(&old, &new, &bytes_only, None)?, &args, out)
    }
}

fn trusted<'a>(
    seal: &'a Result<Seal, Problem>,
    policy: &Policy,
) -> Result<VerifiedSeal<'a>, Vec<Problem>> {
    let seal = seal.as_ref().map_err(|damage| vec![damage.clone()])?;
    seal.trusted_by(policy)
        .map_err(|judged| judged.problems.into_iter().map(Problem::Trust).collect())
}

/// Nothing that an unverified seal says is printed.
fn print_problems(sides: [(&str, &Path, Vec<Problem>); 2], json: bool, out: &mut Out) -> Outcome {
    if let Some(Problem::Trust(first)) = sides.iter().find_map(|(.., problems)| problems.first()) {
        crate::keys::refuse_if_undecided(first)?;
    }
    let mut listed = Vec::new();
    for (side, path, problems) in &sides {
        for (problem, worded) in problems.iter().zip(Worded::all(problems)) {
            if json {
                listed.push_mut(serde_json::to_value(worded)?)["seal"] = json!(side);
            } else {
                let kind = verdict::kind(problem);
                out.labelled(BAD, &kind, format_args!("{}: {problem}", path.display()))?;
            }
        }
    }
    if json {
        out.json(&json!({"ok": false, "problems": listed}))?;
    } else {
        out.labelled(BAD, "failed", "the seals were not compared")?;
    }
    std::io::Write::flush(out)?;
    verdict::give_hints(sides.iter().flat_map(|(.., problems)| problems).flat_map(verdict::hints));
    Ok(Verdict::Fails)
}

fn print_json(
    old: &Release,
    new: &Release,
    bytes_only: &Globs,
    excerpt: bool,
    out: &mut Out,
) -> Outcome {
    JsonList::fill("changes", out, |list, out| {
        // The seals are compared once for each list, so that neither is kept in memory.
        let is_in_one = |change: &Change| matches!(change.effect, Effect::Added | Effect::Removed);
        let found = report::list(
            (list, out),
            |change| !is_in_one(change),
            |each| diff(old, new, bytes_only, Some(each)),
        )?;
        let [added, removed] =
            [Effect::Added, Effect::Removed].map(|effect| found.changes.count(effect));
        list.next("references", out)?;
        if added + removed > 0 {
            report::list((list, out), is_in_one, |each| diff(old, new, bytes_only, Some(each)))?;
        }
        let mut fields = serde_json::to_value(&found)?;
        fields["ok"] = json!(found.passes(excerpt));
        fields["problems"] = json!([]);
        fields["counts"] = changes::counts(&found.changes, &[Effect::Follows]);
        (fields["references_added"], fields["references_removed"]) = (json!(added), json!(removed));
        fields["supersedes"] = json!(found.order == SealOrder::Supersedes);
        fields["reversed"] = json!(found.order == SealOrder::Reversed);
        let [was, is] = [old, new].map(|release| &release.seal().manifest().statement().claims);
        fields["claims"] = json!(was.changes(is));
        (fields["old"], fields["new"]) = (side(old.seal()), side(new.seal()));
        Ok(fields)
    })
}

fn side(seal: &VerifiedSeal) -> Value {
    let Summary { id, statement, exclusions, unserved_patterns, excerpt, files, bindings, .. } =
        Summary::unverified(seal.seal());
    json!({
        "id": id,
        "created": statement.created,
        "claims": statement.claims,
        "expires": statement.expires,
        "supersedes": statement.supersedes,
        "base": statement.base,
        "mirrors": statement.mirrors,
        "unserved_patterns": unserved_patterns,
        "rules": statement.rules,
        "exclusions": exclusions,
        "excerpt": excerpt,
        "files": files,
        "bindings": bindings,
        "signers": seal.judgement().signers,
        "notes": Worded::all(&seal.judgement().notes),
    })
}
