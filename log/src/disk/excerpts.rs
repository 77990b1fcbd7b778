//! Writing excerpts, as folders or as ZIP files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use refseal_common::disk::folder_of;
use refseal_signing::{Head, Signer};
use refseal_system::{self as system, PartialFile};
use serde_bytes::ByteBuf;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::store::{self, PARTIAL};
use crate::checkpoint::LogRoots;
use crate::excerpt::{Excerpt, ProvedRecord};
use crate::limits::EXCERPT_BYTES;
use crate::signed::FORMAT;
use crate::walk::Walk;
use crate::{
    CHECKPOINT, CONTENT, Checkpoint, EXCERPT, FileError, Fixity, LogError, Progress, Reader,
    SignedRecord, cbor,
};

/// What an excerpt proves its records against.
#[derive(Clone, Copy)]
pub enum Proof<'a> {
    /// A checkpoint that exists, with whatever timestamps it has.
    Under(&'a Checkpoint),
    /// A new checkpoint of the whole log, signed by this signer.
    SignedBy(&'a dyn Signer),
}

/// One file of an excerpt.
enum ExcerptFile {
    Bytes(Vec<u8>),
    Stored(Fixity),
}

type ExcerptFiles = BTreeMap<String, ExcerptFile>;

impl Proof<'_> {
    /// Writes the records with these `numbers`, from the log in `folder`, to `output`: a ZIP if its
    /// name ends in `.zip`, or else a folder. Gives the checkpoint that it contains.
    ///
    /// Unless it is `with_notes`, it has only the facts of each record that is in format 3.
    pub fn write_excerpt(
        self,
        folder: &Path,
        numbers: &BTreeSet<u64>,
        with_notes: bool,
        output: &Path,
        progress: &dyn Progress,
    ) -> Result<Checkpoint, LogError> {
        let name = output.to_string_lossy().to_ascii_lowercase();
        if [".tar", ".tar.gz", ".tgz", ".7z"].iter().any(|ending| name.ends_with(ending)) {
            let reason = "an excerpt is written as a folder, or as a ZIP if its name ends in .zip";
            return Err(LogError::Refused(format!("cannot write {}: {reason}", output.display())));
        }
        let reader = Reader::open(folder)?;
        reader.refuse_inside(output)?;
        let gather = || self.gather(&reader, numbers, with_notes, output, progress);
        if !name.ends_with(".zip") {
            return store::new_folder(output, |partial| {
                let (checkpoint, files) = gather()?;
                write_folder(&reader, &files, partial).map(|()| checkpoint)
            });
        } else if output.symlink_metadata().is_ok() {
            return Err(store::in_the_way(output, "it exists already"));
        }
        let (checkpoint, files) = gather()?;
        write_zip(&reader, &files, output).map(|()| checkpoint)
    }

    fn gather(
        self,
        reader: &Reader,
        numbers: &BTreeSet<u64>,
        with_notes: bool,
        output: &Path,
        progress: &dyn Progress,
    ) -> Result<(Checkpoint, ExcerptFiles), LogError> {
        let (roots, bodies) = self.read_log(reader, numbers, progress)?;
        let (walk, withholdings) = (Walk::new(reader, true, &()), reader.withholdings()?);
        let (mut excerpt, mut files) =
            (Excerpt { format: FORMAT, records: Vec::new() }, ExcerptFiles::new());
        for ((number, body), path) in numbers.iter().zip(bodies).zip(roots.tree.proofs()) {
            let signed = walk.check(&body, *number)?.into_record(reader, *number)?;
            let withholding = withholdings.of(&signed);
            let parts = match withholding {
                Some(withholding) if withholding.is_whole() => 0,
                _ => 1 + usize::from(with_notes),
            };
            for file in signed.record.own_files().filter(|_| withholding.is_none()) {
                files.insert(format!("{CONTENT}/{}", file.sha256), ExcerptFile::Stored(file));
            }
            let withholding = withholding.map(|found| {
                let is_erased =
                    withholdings.of(&found.signed).is_some_and(|later| later.is_whole());
                with_parts(&found.body, &found.signed, usize::from(!is_erased))
            });
            excerpt.records.push(ProvedRecord {
                path,
                record: with_parts(&body, &signed, parts),
                withholding,
            });
        }
        let encoded = cbor::encode(&excerpt);
        EXCERPT_BYTES
            .check(encoded.len())
            .map_err(|limit| LogError::Refused(format!("choose fewer records: {limit}")))?;
        let checkpoint = match self {
            Self::Under(checkpoint) => checkpoint.clone(),
            Self::SignedBy(signer) => {
                Checkpoint::sign(&reader.folder, &roots, &output.join(CHECKPOINT), signer)?
            }
        };
        let own = [
            (EXCERPT.to_owned(), encoded),
            (CHECKPOINT.to_owned(), Head::encode(&checkpoint.envelope)),
        ];
        let small = own.into_iter().chain(excerpt.aids(&checkpoint));
        files.extend(small.map(|(name, bytes)| (name, ExcerptFile::Bytes(bytes))));
        Ok((checkpoint, files))
    }

    /// The tree of the records that the checkpoint covers, and the frames with these `numbers`.
    fn read_log(
        self,
        reader: &Reader,
        numbers: &BTreeSet<u64>,
        progress: &dyn Progress,
    ) -> Result<(LogRoots, Vec<Vec<u8>>), LogError> {
        let given = if let Self::Under(checkpoint) = self { Some(checkpoint) } else { None };
        let (mut roots, mut bodies) = (LogRoots::under(given), Vec::new());
        let mut add = |number, id, body| {
            roots.push(id, numbers.contains(&number));
            bodies.extend(numbers.contains(&number).then_some(body));
        };
        if let Some(checkpoint) = given {
            // Whoever signed the root has checked the records under it.
            reader.each_frame(checkpoint.size(), progress, add)?;
            if let Some(problem) = checkpoint.problem(&roots) {
                return Err(reader.failed(problem));
            }
        } else {
            for record in Walk::new(reader, true, progress).records() {
                let (signed, step) = record?;
                add(signed.number, signed.id, step.body);
            }
        }
        let (whole, last) = (if given.is_some() { "checkpoint" } else { "log" }, roots.tree.size());
        match numbers.iter().find(|number| !(1..=last).contains(number)) {
            Some(absent) => {
                Err(LogError::Refused(format!("the {whole} has records 1 to {last}, not {absent}")))
            }
            None if numbers.is_empty() => Err(LogError::Refused("no record is chosen".to_owned())),
            None => Ok((roots, bodies)),
        }
    }
}

/// The envelope in `body`, and up to `count` of the parts that follow it.
fn with_parts(body: &[u8], signed: &SignedRecord, count: usize) -> ByteBuf {
    let end =
        signed.parts.iter().take(count).next_back().map_or(signed.envelope_end, |part| part.end);
    body[..end].to_vec().into()
}

impl ExcerptFile {
    fn write(&self, reader: &Reader, name: &str, out: &mut dyn Write) -> Result<(), LogError> {
        match self {
            Self::Bytes(bytes) => {
                Ok(out.write_all(bytes).map_err(FileError::at("write", Path::new(name)))?)
            }
            Self::Stored(content) => reader.copy_stored(*content, out),
        }
    }
}

fn write_folder(reader: &Reader, files: &ExcerptFiles, folder: &Path) -> Result<(), LogError> {
    for (name, file) in files {
        let (path, unwritable) = (folder.join(name), FileError::at("write", Path::new(name)));
        fs::create_dir_all(folder_of(&path)).map_err(&unwritable)?;
        let mut out = File::create(&path).map_err(&unwritable)?;
        file.write(reader, name, &mut out)?;
        system::sync(&out).map_err(&unwritable)?;
    }
    Ok(())
}

fn write_zip(reader: &Reader, files: &ExcerptFiles, output: &Path) -> Result<(), LogError> {
    let unwritable = FileError::at("write", output);
    store::create_folder(folder_of(output))?;
    let partial = PartialFile::new(folder_of(output), PARTIAL).map_err(&unwritable)?;
    let mut zip = ZipWriter::new(BufWriter::new(partial.file()));
    for (name, file) in files {
        let size = if let ExcerptFile::Stored(content) = file { content.size } else { 0 };
        // A reader refuses an archive that expands too far, and a long file may compress that well.
        let method =
            if size > 1 << 20 { CompressionMethod::Stored } else { CompressionMethod::Deflated };
        let options = SimpleFileOptions::default()
            .compression_method(method)
            .large_file(size >= u32::MAX.into());
        zip.start_file(name, options).map_err(io::Error::from).map_err(&unwritable)?;
        file.write(reader, name, &mut zip)?;
    }
    let written = zip.finish().map_err(io::Error::from).and_then(|mut file| file.flush());
    written.map_err(&unwritable)?;
    Ok(partial.rename_if_free(output).map_err(&unwritable)?)
}
