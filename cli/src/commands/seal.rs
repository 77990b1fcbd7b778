//! `refseal seal`.

use std::io;
use std::io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};

use refseal_core::{BaseSource, Rules};
use refseal_manifest::bundle::{Exclusions, Globs};
use refseal_manifest::seal::{self, Request, Sealed};
use refseal_manifest::{Count, Error, Location, Settings};

use super::provenance::ProvenanceArgs;
use crate::keys::{self, SignerArgs};
use crate::outcome::{Failure, Outcome, Verdict};
use crate::progress::Bar;
use crate::sealed::BundleArgs;
use crate::site::SiteArgs;
use crate::terminal::{self, GOOD, LABEL, Out};
use crate::verdict::Worded;
use crate::{clock, verdict};

/// Sign a bundle's files, with each reference bound to its base and target
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal seal site --base https://example.org/docs/
  refseal seal site --base https://example.org/docs/ --exclude drafts/ --key ~/.ssh/id_ed25519
  refseal seal report.pdf --base https://example.org/2026/report.pdf

GLOBs are read as in .gitignore: `*.log` matches at any depth, `/build` only at the top.")]
pub struct Args {
    #[command(flatten)]
    bundle: BundleArgs,

    /// Where the bundle is published: its folder, or a single document's own address
    #[arg(long, value_name = "URL")]
    base: Option<String>,

    /// Another address where it is published; refused if a reference would mean something else
    /// there; may be repeated
    #[arg(long, value_name = "URL")]
    mirror: Vec<String>,

    /// Seal these files, and let a site hide them, as hosts do with _redirects; may be repeated
    #[arg(long, value_name = "GLOB", value_parser = crate::sealed::inside)]
    unserved: Vec<String>,

    #[command(flatten)]
    signer: SignerArgs,

    #[command(flatten)]
    reading: ReadingArgs,

    /// Check that the folder is a valid BagIt bag, and seal all of its payload; --base is then the
    /// address of the files in data/
    #[arg(long)]
    bag: bool,

    /// Replace an existing seal; one with other signatures or timestamps is kept in refseal's home
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    site: SiteArgs,

    /// Print the result as one JSON value
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    provenance: ProvenanceArgs,
}

/// How a bundle that has no seal yet is read.
#[derive(clap::Args)]
pub struct ReadingArgs {
    /// Leave these paths out; may be repeated
    #[arg(long, value_name = "GLOB", value_parser = crate::sealed::inside)]
    pub exclude: Vec<String>,

    /// Keep a top-level .git, and files named .DS_Store, Thumbs.db or desktop.ini
    #[arg(long)]
    pub no_default_exclusions: bool,

    /// Take the bytes of these documents without reading their references; `FILE!/MEMBER` names a
    /// member of a container; may be repeated
    #[arg(long, value_name = "GLOB", value_parser = crate::sealed::inside)]
    pub bytes_only: Vec<String>,

    /// Resolve by these rules, not by each format's own: rfc1630, rfc1808, rfc2396, rfc3986,
    /// rfc3986-nonstrict or whatwg
    #[arg(long, value_name = "R")]
    pub rules: Option<Rules>,
}

impl ReadingArgs {
    pub fn settings(&self, location: Location) -> Result<Settings, Failure> {
        let exclusions =
            if self.no_default_exclusions { Exclusions::only } else { Exclusions::new };
        Ok(Settings {
            exclusions: exclusions(&self.exclude)?,
            bytes_only: Globs::new(&self.bytes_only)?,
            rules: self.rules,
            ..Settings::at(location)
        })
    }
}

pub fn run(mut args: Args, out: &mut Out) -> Outcome {
    // A bag's manifests list every file.
    args.reading.no_default_exclusions |= args.bag;
    let bundle = args.bundle.open_bundle()?;
    let output = args.bundle.seal.unwrap_or_else(|| bundle.seal_path());
    // A user with no home, as in a container, has the working folder.
    let replaced = args.force.then(|| keys::home().unwrap_or_default().join("replaced"));
    let mirror =
        |url: &String| bundle.location(Some(url)).map_err(|it| Failure::from(it).about("--mirror"));
    let settings = args.reading.settings(bundle.location(args.base.as_deref())?)?;
    let mut request = Request {
        replace: args.force,
        bag: args.bag,
        keep_replaced_in: replaced.as_deref(),
        created: clock::creation_time()?,
        mirrors: args.mirror.iter().map(mirror).collect::<Result<_, _>>()?,
        unserved: Globs::new(&args.unserved)?,
        ..Request::new(settings, &output)
    };
    let earlier = args.provenance.add_to(&mut request, &args.site)?;
    // A refusal should come before a key is made or a passphrase asked for.
    request.check(&bundle)?;
    if let Some(path) = args.signer.key.private_path().and_then(|key| bundle.path_within(&key))
        && bundle.path().is_dir()
        && !request.settings.exclusions.covers_file(&path)
    {
        return Err(Error::ContainsKey(path).into());
    }
    let signer = args.signer.signer()?;
    if let Some(earlier) = &earlier {
        args.provenance.check_superseded(earlier, signer.public_key())?;
    }
    let sealed = seal::create(&bundle, &request, &*signer, &Bar::new("sealing", "files"))
        .map_err(with_advice)?;
    print_notes(&sealed)?;
    let print = if args.json { print_json } else { print_text };
    print(&sealed, &request, &args.signer.describe(&signer.public_key()), out)?;
    Ok(Verdict::Passes)
}

fn print_notes(sealed: &Sealed) -> io::Result<()> {
    let Sealed { ref statement, apple_double, ref notes, ref canonical_base, ref kept, .. } =
        *sealed;
    verdict::notes(notes, |line| {
        terminal::note(line);
        Ok(())
    })?;
    if statement.source == BaseSource::Default {
        terminal::note(
            "no --base was given, so the seal does not say where the bundle is published",
        );
    }
    for found in sealed.mirrors.iter().filter(|found| found.left_behind > 0) {
        let references = Count::of(found.left_behind, "reference");
        terminal::note(format_args!(
            "at the mirror {}, {references} will still lead to the base",
            found.mirror
        ));
    }
    if apple_double > 0 {
        let files = Count::of(apple_double, "macOS metadata file");
        terminal::note(format_args!("skipped {files}"));
    }
    if let Some(other) = canonical_base {
        terminal::note(format_args!(
            "the pages' canonical links name {other}, not {}",
            statement.base
        ));
        terminal::hint("if that is where they are published, seal again with it as --base");
    }
    if let Some(kept) = kept {
        terminal::note(format_args!(
            "the old seal had signatures or timestamps that the new one lacks, and is kept as {}",
            kept.display()
        ));
    }
    Ok(())
}

fn print_text(sealed: &Sealed, request: &Request, signer: &str, out: &mut Out) -> io::Result<()> {
    let Sealed { id, ref statement, unresolved, excluded, .. } = *sealed;
    out.labelled(LABEL, "seal", id)?;
    out.labelled(LABEL, "base", &statement.base)?;
    statement.mirrors.iter().try_for_each(|mirror| out.labelled(LABEL, "mirror", mirror))?;
    out.labelled(LABEL, "signer", signer)?;
    verdict::provenance(statement, out)?;
    let exclusions = &request.settings.exclusions;
    if excluded > 0 || !exclusions.all().eq(Exclusions::default().all()) {
        let all: Vec<_> = exclusions.all().map(str::to_owned).collect();
        crate::verdict::exclusions(&all, Some(excluded), out)?;
    }
    if !request.unserved.patterns().is_empty() {
        let patterns = request.unserved.patterns().join(", ");
        out.labelled(
            LABEL,
            "unserved",
            format_args!("{patterns} (their names, sizes and digests are public in the seal)"),
        )?;
    }
    verdict::not_read(&sealed.not_read, out)?;
    let (files, bindings) =
        (Count::of(statement.files, "file"), Count::of(statement.bindings, "binding"));
    let unresolved = if unresolved > 0 {
        format!(" ({} with no target)", Count(unresolved))
    } else {
        String::new()
    };
    out.labelled(
        GOOD,
        "sealed",
        format_args!("{files} and {bindings}{unresolved} in {}", request.output.display()),
    )
}

fn print_json(sealed: &Sealed, request: &Request, signer: &str, out: &mut Out) -> io::Result<()> {
    let statement = &sealed.statement;
    out.json(&serde_json::json!({
        "ok": true,
        "id": sealed.id,
        "seal": request.output.to_string_lossy(),
        "base": statement.base,
        "base_source": statement.source,
        "mirrors": statement.mirrors,
        "signer": signer,
        "created": statement.created,
        "claims": statement.claims,
        "expires": statement.expires,
        "supersedes": statement.supersedes,
        "files": statement.files,
        "bindings": statement.bindings,
        "unresolved": sealed.unresolved,
        "exclusions": request.settings.exclusions.all().collect::<Vec<_>>(),
        "excluded": sealed.excluded,
        "apple_double": sealed.apple_double,
        "not_read": sealed.not_read,
        "unserved_patterns": request.unserved.patterns(),
        "notes": Worded::all(&sealed.notes),
        "canonical_base": sealed.canonical_base,
        "kept": sealed.kept.as_deref().map(|path| path.to_string_lossy()),
    }))
}

/// Installed documents and mounted evidence are often read-only.
fn with_advice(error: Error) -> Failure {
    let Error::File(file) = &error else { return error.into() };
    match (file.action, file.cause.kind()) {
        ("write", PermissionDenied | ReadOnlyFilesystem) => {
            Failure::from(error).hint("--seal FILE puts the seal elsewhere")
        }
        _ => error.into(),
    }
}
