//! `refseal log excerpt`.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;

use refseal_manifest::Count;
use refseal_manifest::log::{Checkpoint, Proof, Reader, Record, SignedRecord, name_records};

use crate::keys::KeyArgs;
use crate::outcome::{Failure, Outcome, Verdict};
use crate::progress::Bar;
use crate::terminal::{self, GOOD, LABEL, Out};

/// Prove some records to someone else, without showing the others
///
/// The excerpt has the records, their content, a checkpoint, and the proof that the checkpoint covers
/// them. It leaves out their notes, and the command lists what it discloses.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal log excerpt evidence 7 9 12 --output exhibits.zip --checkpoint evidence.checkpoint
  refseal log verify exhibits.zip --excerpt --trust signer.pub")]
pub struct Args {
    /// The log's folder
    log: PathBuf,

    /// The number of each record, as `log show` gives it
    #[arg(required = true)]
    record: Vec<u64>,

    /// The folder to make, or a ZIP if the name ends in .zip
    #[arg(long, value_name = "DIR|FILE.zip")]
    output: PathBuf,

    /// Include each record's note, the name and digest of the document that cited it, and imported cells
    #[arg(long)]
    with_notes: bool,

    /// Prove them against this checkpoint, with its timestamps [default: sign a new one]
    #[arg(long, value_name = "FILE", conflicts_with = "KeyArgs")]
    checkpoint: Option<PathBuf>,

    #[command(flatten)]
    key: KeyArgs,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    let (given, signer);
    let proof = if let Some(path) = &args.checkpoint {
        given = Checkpoint::read(path)?;
        Proof::Under(&given)
    } else {
        signer = args.key.signer()?;
        Proof::SignedBy(&*signer)
    };
    let (numbers, bar) = (BTreeSet::from_iter(args.record), Bar::new("checking", "bytes"));
    let checkpoint =
        proof.write_excerpt(&args.log, &numbers, args.with_notes, &args.output, &bar)?;
    drop(bar);
    let (output, records) = (args.output.display(), name_records(&Vec::from_iter(numbers)));
    out.labelled(
        GOOD,
        "excerpt",
        format_args!("{output} proves {records} of {}", Count(checkpoint.size())),
    )?;

    // This is read back from the excerpt, so it is what the other side will see.
    let (mut other_keys, mut older, mut without_notes) = (BTreeSet::new(), Vec::new(), Vec::new());
    Reader::open(&args.output)?.unverified_records(|signed| {
        for line in disclosed(&signed) {
            out.labelled(LABEL, "discloses", format_args!("record {}: {line}", signed.number))?;
        }
        if signed.format < 3 && !args.with_notes && !notes(&signed.record).is_empty() {
            older.push(signed.number);
        }
        without_notes.extend(signed.notes_left_out.then_some(signed.number));
        if !checkpoint.envelope().keys().any(|key| key == signed.signer) {
            other_keys.insert(signed.signer);
        }
        Ok::<_, Failure>(())
    })?;
    if !without_notes.is_empty() {
        let records = name_records(&without_notes);
        out.labelled(
            LABEL,
            "left out",
            format_args!("the notes of {records}; --with-notes includes them"),
        )?;
    }
    out.flush()?;
    if !older.is_empty() {
        terminal::note(format_args!(
            "the notes of {} cannot be left out: in an older format the signature covers their text",
            name_records(&older)
        ));
    }
    for key in other_keys {
        terminal::note(format_args!(
            "a record's key, {key}, did not sign the checkpoint, so whoever checks the excerpt must \
             trust both keys"
        ));
    }
    Ok(Verdict::Passes)
}

/// What a reader of the excerpt learns of one record.
fn disclosed(signed: &SignedRecord) -> Vec<String> {
    if signed.erased {
        return vec!["its time and signer, and why it was erased".to_owned()];
    }
    let (record, binding) = (&signed.record, &signed.record.binding);
    let mut lines = vec![format!(
        "its time, its signer, the action `{}` and the target {}",
        record.action,
        binding.target()
    )];
    if !binding.has_no_base() {
        let bases = Vec::from_iter(binding.bases().map(|base| &*base.uri)).join(", ");
        lines.push(format!("that `{}` was found at {bases}", binding.reference()));
    }
    let answers = record.fetches().count();
    match (answers, record.content) {
        (0, None) => {}
        (0, Some(content)) => {
            lines.push(format!("its content, of {}", Count::of(content.size, "byte")))
        }
        _ => lines.push(format!(
            "the addresses, headers and content of {}",
            Count::of(answers, "response")
        )),
    }
    lines.extend(
        record
            .imported
            .iter()
            .map(|imported| format!("that it was imported {}", imported.origin(answers > 0))),
    );
    lines.extend(
        record
            .withheld
            .iter()
            .map(|other| format!("why record {} is withheld: {}", other.record, other.reason)),
    );
    lines.extend(notes(record));
    lines
}

fn notes(record: &Record) -> Vec<String> {
    let mut lines = Vec::from_iter(record.note.iter().map(|note| format!("the note: {note}")));
    if let Some(document) = &record.document {
        let name = document.path.as_ref().or(document.address.as_ref());
        lines.push(format!(
            "the digest of the citing document{}",
            name.map_or(String::new(), |name| format!(", and its name {name}"))
        ));
    }
    let columns = record.imported.iter().flat_map(|imported| &imported.columns);
    lines.extend(columns.map(|(name, cell)| format!("the cell {name}: {cell}")));
    lines
}
