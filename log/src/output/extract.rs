//! A log's stored files, under names that say what they are.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use refseal_readers::limits::DOCUMENT_BYTES;

use crate::names;
use crate::{
    CONTENT, Digest, Fetch, FileError, Fixity, LogError, RecordedBinding, SignedRecord,
    VerifiedLog, new_folder,
};

/// One row of the index: a file that was written, or what stands in its place.
pub struct Extracted<'a> {
    /// The record that it belongs to.
    pub signed: &'a SignedRecord,
    /// `content`, `resource`, `certificates`, `table`, or a browser's `picture`, `text` or `outline`.
    pub kind: &'static str,
    /// Its path in the folder. There is none if nothing was stored, or if that is withheld.
    pub file: Option<String>,
    /// The reference that led to it.
    pub binding: &'a RecordedBinding,
    /// Its fetch, if it is content or a resource and was fetched.
    pub fetch: Option<&'a Fetch>,
    /// The size and digest that are signed.
    pub content: Option<Fixity>,
    /// Where it was imported from, why there is no file, or why the file does not have that digest.
    pub remark: Option<String>,
}

/// Writes the index of an extraction. How it keeps text from running as a formula is its own affair.
pub trait Index {
    /// Adds a row.
    fn add(&mut self, row: &Extracted) -> io::Result<()>;

    /// Writes what is still buffered.
    fn finish(&mut self) -> io::Result<()>;
}

impl VerifiedLog {
    /// Makes the folder `output`, with each stored file that is not withheld. `start` gets the empty
    /// file `index.csv` in it. After an error nothing is left.
    pub fn extract<I: Index>(
        &self,
        output: &Path,
        start: impl FnOnce(File) -> io::Result<I>,
    ) -> Result<I, LogError> {
        self.reader().refuse_inside(output)?;
        new_folder(output, |folder| {
            let unwritable = FileError::at("write", output);
            let mut index =
                File::create(folder.join("index.csv")).and_then(start).map_err(&unwritable)?;
            let mut extractor = Extractor { log: self, folder, shared: HashMap::new() };
            self.try_each(|signed| {
                let rows = extractor.record(&signed)?;
                Ok::<_, LogError>(
                    rows.iter().try_for_each(|row| index.add(row)).map_err(&unwritable)?,
                )
            })?;
            index.finish().map_err(&unwritable)?;
            Ok(index)
        })
    }
}

struct Extractor<'a> {
    log: &'a VerifiedLog,
    folder: &'a Path,
    /// The certificates and tables that have a file already.
    shared: HashMap<Digest, String>,
}

impl Extractor<'_> {
    fn record<'a>(&mut self, signed: &'a SignedRecord) -> Result<Vec<Extracted<'a>>, LogError> {
        let (number, record) = (signed.number, &signed.record);
        let row = |kind, binding, fetch: Option<&'a Fetch>, content| {
            let remark = fetch.and_then(|fetch| Some(fetch.failure.as_ref()?.reason.clone()));
            Extracted { signed, kind, file: None, binding, fetch, content, remark }
        };
        let mut rows = vec![row("content", &record.binding, record.fetch.as_ref(), record.content)];
        let left_out = record.left_out.iter().map(|left_out| format!("left out: {left_out}"));
        let withholds = record
            .withheld
            .iter()
            .map(|other| format!("withholds record {}: {}", other.record, other.reason));
        let origin = record.imported.iter().map(|imported| imported.origin(record.fetch.is_some()));
        let imported = origin.map(|origin| format!("imported {origin}"));
        let remarks = imported.chain(rows[0].remark.take()).chain(left_out).chain(withholds);
        let remarks = remarks.chain(record.rendering.iter().flat_map(|rendering| rendering.gaps()));
        let remarks = remarks.chain(signed.erased.then(|| "erased".to_owned()));
        rows[0].remark = remarks.reduce(|all, one| format!("{all}; {one}"));
        rows.extend(
            record.resources.iter().map(|loaded| {
                row("resource", &loaded.binding, Some(&loaded.fetch), loaded.content)
            }),
        );
        let rendered = record.rendering.iter().flat_map(|rendering| rendering.files());
        rows.extend(rendered.map(|(kind, file)| row(kind, &record.binding, None, Some(file))));
        for (binding, fetch, _) in record.fetches() {
            for content in fetch.responses().filter_map(|response| response.certificates) {
                if !rows.iter().any(|row| row.content == Some(content)) {
                    rows.push(row("certificates", binding, None, Some(content)));
                }
            }
        }
        let is_excerpt = self.log.summary().excerpt.is_some();
        let table = record.imported.as_ref().filter(|imported| imported.kept && !is_excerpt);
        rows.extend(
            table.map(|imported| row("table", &record.binding, None, Some(imported.table))),
        );

        for (position, row) in rows.iter_mut().enumerate() {
            match (row.content, self.log.summary().withheld.get(&number)) {
                (None, _) => {}
                (_, Some(by)) => row.remark = Some(format!("withheld, as record {by} says")),
                (Some(content), None) => self.write(row, content, position)?,
            }
        }
        Ok(rows)
    }

    fn write(
        &mut self,
        row: &mut Extracted,
        content: Fixity,
        position: usize,
    ) -> Result<(), LogError> {
        let is_shared = matches!(row.kind, "certificates" | "table");
        if let Some(file) = self.shared.get(&content.sha256).filter(|_| is_shared) {
            row.file = Some(file.clone());
            return Ok(());
        }
        let is_recoded = row.fetch.is_some_and(|fetch| fetch.recoded);
        let coding = row.fetch.and_then(|fetch| fetch.content_coding.as_ref());
        let decoded = self.decoded(row.fetch, content)?;
        let start = decoded
            .as_ref()
            .map_or_else(|| self.start(content), |bytes| bytes[..bytes.len().min(128)].to_vec());
        let (number, target) = (row.signed.number, row.binding.target());
        let url = row.fetch.map_or(target, |fetch| fetch.final_target(target));
        let mut name = names::file_name(url, row.fetch, &start);
        if let Some(coding) = coding.filter(|coding| !coding.eq_ignore_ascii_case("identity")) {
            let state = if decoded.is_some() { "decoded from" } else { "not decoded from" };
            let remark = format!("{state} {coding}; size and sha256 are of what was sent");
            row.remark = Some(
                row.remark.take().map_or(remark.clone(), |earlier| format!("{earlier}; {remark}")),
            );
            name += if decoded.is_some() { "" } else { ".bin" };
        }
        let file = match row.kind {
            "content" => format!("{number}-{name}"),
            "resource" => format!("{number}-resources/{position}-{name}"),
            "picture" => format!("{number}-shown/picture.png"),
            "text" => format!("{number}-shown/text.txt"),
            "outline" => format!("{number}-shown/links.json"),
            "table" => format!("tables/{number}-table.{}", names::of_table(&start)),
            _ => format!("certificates/{number}-{position}.pem"),
        };
        let unwritable = FileError::at("write", Path::new(&file));
        let path = refseal_system::path_in(self.folder, &file).map_err(&unwritable)?;
        fs::create_dir_all(path.parent().unwrap_or(self.folder)).map_err(&unwritable)?;
        let mut out = File::create_new(&path).map_err(&unwritable)?;
        if is_recoded {
            // The text may declare the encoding that it was sent in. A byte order mark wins over that.
            out.write_all("\u{feff}".as_bytes()).map_err(&unwritable)?;
            row.remark = Some("text as a browser decoded it, in UTF-8; size and sha256 are without the byte order mark".to_owned());
        }
        match decoded {
            Some(bytes) => out.write_all(&bytes).map_err(&unwritable)?,
            None => self.log.reader().copy_stored(content, &mut out)?,
        }
        self.shared.extend(is_shared.then(|| (content.sha256, file.clone())));
        row.file = Some(file.clone());
        Ok(())
    }

    /// The content as a browser saves it, if it came in a coding that can be undone.
    fn decoded(&self, fetch: Option<&Fetch>, content: Fixity) -> Result<Option<Vec<u8>>, LogError> {
        let is_coded =
            |fetch: &&Fetch| fetch.content_coding.is_some() && content.size <= DOCUMENT_BYTES.most;
        let (Some(fetch), mut sent) = (fetch.filter(is_coded), Vec::new()) else { return Ok(None) };
        self.log.reader().copy_stored(content, &mut sent)?;
        Ok(fetch.decoded(&sent).map(Into::into))
    }

    /// The first bytes of a stored file. If they cannot be read, copying it fails and says why.
    fn start(&self, content: Fixity) -> Vec<u8> {
        let name = format!("{CONTENT}/{}", content.sha256);
        self.log.summary().reader.files.read(&name, 128).unwrap_or_default()
    }
}
