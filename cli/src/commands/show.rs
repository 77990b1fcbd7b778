//! `refseal show`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use refseal_core::{BaseSource, Rules, Unresolvable};
use refseal_manifest::entry::{Content, Entry, Target, Treatment};
use refseal_manifest::log::Checkpoint;
use refseal_manifest::seal::{Manifest, Seal};
use refseal_manifest::verify::Summary;
use refseal_manifest::{Count, Fixity};
use serde::Serialize;

use crate::outcome::{Failure, Outcome, Verdict};
use crate::site::SiteArgs;
use crate::spreadsheet::Sheet;
use crate::terminal::{self, LABEL, Out};
use crate::verdict;

/// List what a seal or a checkpoint contains, without asking who signed it or looking at any file
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal show site/manifest.seal
  refseal show https://example.org/docs/
  refseal show site/manifest.seal --format jsonl | jq -r .target
  cd site && refseal show manifest.seal --format sha256sum | sha256sum -c")]
pub struct Args {
    /// The seal or the bundle that it belongs to, by its path or its URL; or a checkpoint of a log
    seal: PathBuf,

    /// How to list it
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,

    #[command(flatten)]
    site: SiteArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// Each file with its bases, references and targets
    #[default]
    Text,
    /// A JSON object for each binding
    Jsonl,
    /// A row for each binding
    Csv,
    /// A line for each file, as `sha256sum -c` reads it
    Sha256sum,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    if Checkpoint::is_at(&args.seal) {
        return checkpoint(&Checkpoint::read(&args.seal)?, args.format, out);
    }
    let seal = args.site.open_seal(&args.seal)?;
    let manifest = seal.unverified_manifest();
    terminal::note(
        "unverified: the seal is whole, but whether its signers are trusted was not checked, nor any file",
    );
    if manifest.is_excerpt() {
        let (shown, all) =
            (Count(manifest.files().len() as u64), Count::of(manifest.statement().files, "file"));
        terminal::note(format_args!("this is an excerpt, {shown} of {all}"));
    }
    match args.format {
        Format::Text => text(&seal, out)?,
        Format::Jsonl => for_each_entry(manifest, |entry| {
            Row::all(entry, &entry.name().to_string()).try_for_each(|row| out.json(&row))?;
            Ok(!out.is_closed())
        })?,
        Format::Csv => csv(manifest, out)?,
        Format::Sha256sum => checksums(manifest, out)?,
    }
    Ok(Verdict::Passes)
}

fn checkpoint(checkpoint: &Checkpoint, format: Format, out: &mut Out) -> Outcome {
    let envelope = checkpoint.envelope();
    let timestamps: Vec<_> = envelope.unchecked_timestamps().map(|it| it.key).collect();
    match format {
        Format::Text => {
            super::log::checkpoint::facts(checkpoint, out)?;
            for key in envelope.keys() {
                let count =
                    Count::of(timestamps.iter().filter(|it| **it == key).count(), "timestamp");
                out.labelled(
                    LABEL,
                    "signer",
                    format_args!("{key}, with {count}, trust not checked"),
                )?;
            }
        }
        Format::Jsonl => out.json(&serde_json::json!({
            "records": checkpoint.size(), "root": checkpoint.root(), "time": checkpoint.time(),
            "signers": Vec::from_iter(envelope.keys()), "timestamps": timestamps.len(),
        }))?,
        _ => {
            return Err(Failure::refused(
                "a checkpoint lists no files, so it is shown as text or jsonl",
            ));
        }
    }
    out.flush()?;
    terminal::note(
        "unverified: the checkpoint is whole, but its signers, timestamps and log were not checked",
    );
    terminal::hint("`refseal log verify LOG --checkpoint FILE` checks those");
    Ok(Verdict::Passes)
}

/// Goes on for as long as `each` says so.
fn for_each_entry(
    manifest: &Manifest,
    mut each: impl FnMut(&Entry) -> io::Result<bool>,
) -> Result<(), Failure> {
    let mut cursor = manifest.cursor();
    for number in manifest.entries() {
        if !each(&cursor.entry(number)?)? {
            break;
        }
    }
    Ok(())
}

#[derive(Serialize)]
struct Row<'a> {
    document: &'a str,
    reference: &'a str,
    base: &'a str,
    base_source: BaseSource,
    rules: Rules,
    target: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Unresolvable>,
    #[serde(skip_serializing_if = "Option::is_none")]
    encoding: Option<&'a str>,
}

impl<'a> Row<'a> {
    fn all(entry: &'a Entry, document: &'a str) -> impl Iterator<Item = Self> {
        entry.rules().into_iter().flat_map(move |rules| {
            entry.bindings().map(move |binding| Self {
                document,
                reference: binding.reference,
                base: binding.group.base,
                base_source: binding.group.source,
                rules,
                target: binding.target.uri(),
                reason: if let Target::None { reason } = binding.target {
                    Some(reason)
                } else {
                    None
                },
                encoding: binding.group.encoding,
            })
        })
    }
}

fn csv(manifest: &Manifest, out: &mut Out) -> Result<(), Failure> {
    let mut sheet = Sheet::new(
        out,
        &["document", "reference", "base", "base_source", "rules", "target", "reason", "encoding"],
    )?;
    for_each_entry(manifest, |entry| {
        for row in Row::all(entry, &entry.name().to_string()) {
            let (target, reason) = (
                row.target.unwrap_or_default(),
                row.reason.map(|reason| reason.to_string()).unwrap_or_default(),
            );
            sheet.row(&[
                row.document,
                row.reference,
                row.base,
                row.base_source.name(),
                row.rules.name(),
                target,
                &reason,
                row.encoding.unwrap_or_default(),
            ])?;
        }
        Ok(!sheet.out().is_closed())
    })?;
    Ok(sheet.finish()?)
}

fn text(seal: &Seal, out: &mut Out) -> Result<(), Failure> {
    let summary = Summary::unverified(seal);
    let signers: Vec<_> =
        seal.envelope().keys().map(|key| format!("{key}, trust not checked")).collect();
    verdict::facts(&summary, &signers, None, out)?;
    if let Some(Fixity { size, sha256 }) = summary.statement.archive {
        let size = Count::of(size, "byte");
        out.labelled(LABEL, "archive", format_args!("{size}, SHA-256 {sha256}"))?;
    }
    out.labelled(
        LABEL,
        "holds",
        format_args!(
            "{} and {}",
            Count::of(summary.files, "file"),
            Count::of(summary.bindings, "binding")
        ),
    )?;
    out.line("")?;
    for_each_entry(seal.unverified_manifest(), |entry| {
        out.line(format_args!("{} ({})", entry.name(), describe(entry)))?;
        for group in
            entry.groups.iter().filter(|group| !group.bindings.is_empty() || group.parent.is_some())
        {
            let declared =
                group.declared.map(|text| format!(", declared as `{text}`")).unwrap_or_default();
            let encoding =
                group.encoding.map(|name| format!(", queries in {name}")).unwrap_or_default();
            out.line(format_args!("  base {} ({}{declared}{encoding})", group.base, group.source))?;
            group.bindings.iter().try_for_each(|(reference, target)| match target {
                Target::Resolved(target) => out.line(format_args!("    `{reference}` -> {target}")),
                Target::None { reason } => {
                    out.line(format_args!("    `{reference}` has no target: {reason}"))
                }
            })?;
        }
        Ok(!out.is_closed())
    })
}

fn describe(entry: &Entry) -> String {
    let Content::File(fixity) = entry.header.content else {
        return "a symlink that is not followed".to_owned();
    };
    let size = Count::of(fixity.size, "byte");
    match &entry.header.treatment {
        Treatment::Bytes => size,
        Treatment::BytesOnly => format!("{size}, bytes only"),
        Treatment::Unserved => format!("{size}, unserved"),
        Treatment::Unread(reason) => format!("{size}, unread: {reason}"),
        Treatment::Read { reader, rules } => format!("{size}, {reader}, {rules} rules"),
        Treatment::Container(kind) => format!("{size}, {kind} container"),
    }
}

fn checksums(manifest: &Manifest, out: &mut Out) -> io::Result<()> {
    // A checker needs a name's very bytes, and a terminal must not get them.
    let for_reading = io::stdout().is_terminal();
    for file in manifest.files() {
        let Content::File(fixity) = file.content else {
            terminal::note(format_args!(
                "{}: left out, as a symlink that is not followed",
                file.path
            ));
            continue;
        };
        // As coreutils writes them: a line with an escape starts with a backslash, and `-` is stdin.
        let name = file.path.replace('\\', r"\\").replace('\n', r"\n").replace('\r', r"\r");
        let (mark, folder) =
            (if *name == *file.path { "" } else { "\\" }, if name == "-" { "./" } else { "" });
        let line = format!("{mark}{}  {folder}{name}", fixity.sha256);
        if for_reading { out.line(line) } else { writeln!(out, "{line}") }?;
    }
    Ok(())
}
