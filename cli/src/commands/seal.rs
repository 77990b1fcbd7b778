//! `refseal seal`.

use std::io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};
use std::path::PathBuf;

use refseal_core::{BaseSource, Rules};
use refseal_manifest::bundle::{Exclusions, Globs};
use refseal_manifest::seal::Seal;
use refseal_manifest::seal::{self, Request, Sealed};
use refseal_manifest::{Error, Location, Settings};

use crate::count::Count;
use crate::keys::{self, KeyArgs};
use crate::outcome::{Failure, Outcome, Verdict};
use crate::progress::Bar;
use crate::sealed::BundleArgs;
use crate::terminal::{self, GOOD, LABEL, Out};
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

    #[command(flatten)]
    key: KeyArgs,

    #[command(flatten)]
    reading: ReadingArgs,

    /// Link the new seal to the one that it replaces
    #[arg(long, value_name = "SEAL")]
    supersedes: Option<PathBuf>,

    /// Replace an existing seal; one with other signatures or timestamps is kept in refseal's home
    #[arg(long)]
    force: bool,
}

/// How a bundle that has no seal yet is read.
#[derive(clap::Args)]
pub struct ReadingArgs {
    /// Leave these paths out; may be repeated
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,

    /// Keep a top-level .git, and files named .DS_Store, Thumbs.db or desktop.ini
    #[arg(long)]
    pub no_default_exclusions: bool,

    /// Take the bytes of these documents without reading their references; `FILE!/MEMBER` names a
    /// member of a container; may be repeated
    #[arg(long, value_name = "GLOB")]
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

pub fn run(args: Args, out: &mut Out) -> Outcome {
    let bundle = args.bundle.open_bundle()?;
    let output = args.bundle.seal.unwrap_or_else(|| bundle.seal_path());
    let replaced = args.force.then(keys::home).transpose()?.map(|home| home.join("replaced"));
    let request = Request {
        settings: args.reading.settings(bundle.location(args.base.as_deref())?)?,
        output: &output,
        replace: args.force,
        keep_replaced_in: replaced.as_deref(),
        created: clock::creation_time()?,
        supersedes: args.supersedes.as_deref().map(Seal::find).transpose()?.map(|seal| seal.id()),
    };
    // A refusal should come before a key is made or a passphrase asked for.
    request.check(&bundle)?;
    if let Some(path) = args.key.private_path().and_then(|key| bundle.path_within(&key))
        && bundle.path().is_dir()
        && !request.settings.exclusions.covers_file(&path)
    {
        return Err(Error::HoldsKey(path).into());
    }
    let signer = args.key.signer()?;
    let Sealed { id, statement, unresolved, excluded, apple_double, notes, canonical_base, kept } =
        seal::create(&bundle, &request, &*signer, &Bar::new("sealing", "files"))
            .map_err(with_advice)?;

    verdict::notes(&notes, |line| {
        terminal::note(line);
        Ok(())
    })?;
    if statement.source == BaseSource::Default {
        terminal::note(
            "no --base was given, so the seal does not say where the bundle is published",
        );
    }
    if apple_double > 0 {
        let files = Count::of(apple_double, "AppleDouble file");
        terminal::note(format_args!("the packing of macOS has no entries in the seal: {files}"));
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
    out.labelled(LABEL, "seal", id)?;
    out.labelled(LABEL, "base", &statement.base)?;
    out.labelled(LABEL, "signer", signer.public_key())?;
    let exclusions = &request.settings.exclusions;
    if excluded > 0 || !exclusions.all().eq(Exclusions::default().all()) {
        let all: Vec<_> = exclusions.all().map(str::to_owned).collect();
        crate::verdict::exclusions(&all, Some(excluded), out)?;
    }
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
        format_args!("{files} and {bindings}{unresolved} in {}", output.display()),
    )?;
    Ok(Verdict::Holds)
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
