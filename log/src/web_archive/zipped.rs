//! Web archives in a ZIP: a WACZ, or Playwright's HAR file with its bodies.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::io::Read;

use refseal_bundle::archive::limits::expanded_from;
use refseal_bundle::archive::{Body, Data, read_zip};
use refseal_readers::{Format, ReadError};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::{WebArchive, har, warc};
use crate::limits::ARCHIVE_BYTES;
use crate::{Digest, Span};

const PACKAGE: &str = "datapackage.json";
const PACKAGE_DIGEST: &str = "datapackage-digest.json";

pub(super) fn is_one(start: &[u8], end: &[u8]) -> bool {
    let lists = |name: &str| memchr::memmem::find(end, name.as_bytes()).is_some();
    start.starts_with(b"PK") && (lists(PACKAGE) || lists("har.har"))
}

#[derive(Deserialize)]
struct DataPackage {
    resources: Vec<HashedFile>,
}

#[derive(Deserialize)]
struct HashedFile {
    path: String,
    hash: String,
    #[serde(rename = "signedData")]
    signature: Option<IgnoredAny>,
}

struct ZipFiles<'a> {
    span: Span<'a>,
    files: BTreeMap<&'a str, &'a Data>,
    /// How many bytes have been inflated.
    inflated: Cell<u64>,
}

impl ZipFiles<'_> {
    fn read(&self, path: &str) -> Result<Vec<u8>, ReadError> {
        let data =
            self.files.get(path).ok_or_else(|| ReadError::Damaged(format!("it lacks {path}")))?;
        self.inflated.update(|inflated| inflated.saturating_add(data.size));
        expanded_from(self.span.size()).check(self.inflated.get())?;
        ARCHIVE_BYTES.check(data.size)?;
        let mut bytes = Vec::new();
        data.open(self.span).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The bytes of `file`, if they have its hash.
    fn read_checked(
        &self,
        HashedFile { path, hash, .. }: &HashedFile,
    ) -> Result<Vec<u8>, ReadError> {
        let bytes = self.read(path)?;
        match hash.strip_prefix("sha256:").and_then(|hex| hex.parse::<Digest>().ok()) {
            Some(digest) if digest == Digest::of(&bytes) => Ok(bytes),
            Some(_) => Err(ReadError::Damaged(format!(
                "{path} does not have the hash that the archive states"
            ))),
            None => Err(ReadError::Damaged(format!("the hash of {path} is not a SHA-256"))),
        }
    }
}

fn parse<T: DeserializeOwned>(name: &str, bytes: &[u8]) -> Result<T, ReadError> {
    serde_json::from_slice(bytes)
        .map_err(|_| ReadError::Damaged(format!("its {name} is not valid")))
}

pub(super) fn read(bytes: Vec<u8>, archive: &mut WebArchive) -> Result<(), ReadError> {
    let span = Span::new(&bytes);
    let members = read_zip(span, None)?;
    let files = members.all().iter().filter_map(|member| match &member.body {
        Body::File(data) => Some((&*member.path, data)),
        _ => None,
    });
    let zip = ZipFiles { span, files: files.collect(), inflated: Cell::new(0) };
    if zip.files.contains_key(PACKAGE) {
        return read_wacz(&zip, archive);
    }
    archive.is_har = true;
    archive.responses = har::read(&zip.read("har.har")?, &|name| zip.read(name).ok())?;
    Ok(())
}

/// WACZ 1.1.1 §5.2.4 and §5.2.5.
fn read_wacz(zip: &ZipFiles, archive: &mut WebArchive) -> Result<(), ReadError> {
    let package = if zip.files.contains_key(PACKAGE_DIGEST) {
        let hashed: HashedFile = parse(PACKAGE_DIGEST, &zip.read(PACKAGE_DIGEST)?)?;
        archive.is_signed = hashed.signature.is_some();
        zip.read_checked(&HashedFile { path: PACKAGE.to_owned(), ..hashed })?
    } else {
        zip.read(PACKAGE)?
    };
    let DataPackage { resources } = parse(PACKAGE, &package)?;
    let listed = BTreeMap::from_iter(resources.iter().map(|file| (&*file.path, file)));
    let is_warc = |path: &str| Format::from_path(path) == Some(Format::Warc);
    if let Some(path) = zip.files.keys().find(|path| is_warc(path) && !listed.contains_key(*path)) {
        return Err(ReadError::Damaged(format!("its {PACKAGE} does not list {path}")));
    }
    let (warcs, others): (Vec<_>, Vec<_>) =
        listed.into_values().partition(|file| is_warc(&file.path));
    others.into_iter().try_for_each(|file| zip.read_checked(file).map(drop))?;
    archive.responses = warc::read(warcs.into_iter().map(|file| zip.read_checked(file)))?;
    Ok(())
}
