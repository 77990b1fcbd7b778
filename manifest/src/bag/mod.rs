//! BagIt bags (RFC 8493). The seal of a bag covers its payload, and is one of its tag files.

mod algorithm;
mod tag_files;

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::Path;

use algorithm::Algorithm;
use refseal_bundle::{BAG_DECLARATION, Files, ListOptions, ListedKind, Listing, PAYLOAD_FOLDER};
use refseal_common::parallel;
use tag_files::{BagDeclaration, BagManifest};
use unicode_normalization::UnicodeNormalization;

use crate::bundle::{Bundle, Exclusions};
use crate::{Error, FileError, disk};

const PAYLOAD_MANIFEST: &str = "manifest-";
const TAG_MANIFEST: &str = "tagmanifest-";

fn invalid(cause: impl Into<String>) -> Error {
    Error::InvalidBag(cause.into())
}

/// Makes the checks that read no file of the payload. The seal is to be written to `output`.
pub(crate) fn check_request(bundle: &Bundle, output: &Path) -> Result<(), Error> {
    if !bundle.path().is_dir() {
        return Err(invalid("it is not a folder; seal the bag before it is packed"));
    }
    if bundle.path_within(output).is_some_and(|path| path.starts_with(PAYLOAD_FOLDER)) {
        return Err(Error::SealInPayload(output.to_owned()));
    }
    BagDeclaration::read(&*bundle.files()?).map(drop)
}

/// Lists the payload of a bag that is complete and valid (§3), and refuses any other.
pub(crate) fn list_valid(
    bundle: &Bundle,
    exclusions: &Exclusions,
    output: &Path,
) -> Result<Listing, Error> {
    let list = |exclusions, seal_path| {
        bundle.list_payload(&ListOptions {
            exclusions,
            seal_path,
            is_seal: |_| false,
            layout: None,
        })
    };
    let (nothing, seal_path) = (Exclusions::only(&[])?, bundle.name_within(output));
    check(&*bundle.files()?, &list(&nothing, None)?)?;
    Ok(list(exclusions, seal_path.as_deref())?)
}

fn check(files: &dyn Files, listing: &Listing) -> Result<(), Error> {
    let declaration = BagDeclaration::read(files)?;
    let manifests = |kind: &'static str| -> Result<Vec<_>, Error> {
        let names = listing.tag_files.iter().filter(|name| algorithm_in(name, kind).is_some());
        names.map(|name| read_manifest(files, &declaration, name, kind)).collect()
    };
    let payload_manifests = manifests(PAYLOAD_MANIFEST)?;
    if payload_manifests.is_empty() {
        return Err(invalid("it has no payload manifest, such as manifest-sha512.txt"));
    }
    let (bytes, count) = check_payload(listing, &payload_manifests, &declaration)?;
    for manifest in manifests(TAG_MANIFEST)? {
        check_tag_files(files, listing, &manifest)?;
    }
    match declaration.payload_oxum(files)? {
        Some(stated) if stated != format!("{bytes}.{count}") => Err(invalid(format!(
            "bag-info.txt has the Payload-Oxum {stated}, and the payload has {bytes}.{count}"
        ))),
        _ => Ok(()),
    }
}

/// The name of the algorithm, if `name` is that of a manifest of this `kind`.
fn algorithm_in<'a>(name: &'a str, kind: &str) -> Option<&'a str> {
    name.strip_prefix(kind)?.strip_suffix(".txt").filter(|algorithm| !algorithm.contains('/'))
}

fn read_manifest(
    files: &dyn Files,
    declaration: &BagDeclaration,
    name: &str,
    kind: &str,
) -> Result<BagManifest, Error> {
    let algorithm = algorithm_in(name, kind).and_then(Algorithm::named);
    let algorithm =
        algorithm.ok_or_else(|| invalid(format!("the algorithm of {name} is unknown")))?;
    BagManifest::read(files, declaration, name, algorithm)
}

/// Gives the bytes and the number of the payload's files.
fn check_payload(
    listing: &Listing,
    manifests: &[BagManifest],
    declaration: &BagDeclaration,
) -> Result<(u64, usize), Error> {
    // §6.1.1.2: some file systems store a name in another normal form than it was listed in.
    let paths =
        listing.files.iter().map(|file| PAYLOAD_FOLDER.chars().chain(file.path.nfc()).collect());
    let paths: Vec<String> = paths.collect();
    let present: HashSet<_> = paths.iter().collect();
    for manifest in manifests {
        if let Some(path) = manifest.paths().find(|path| !present.contains(path)) {
            return Err(invalid(format!(
                "{} lists {path}, which is not in the payload",
                manifest.name
            )));
        }
    }
    let check_file = |(): &mut (), position: usize| {
        let (file, path) = (&listing.files[position], &paths[position]);
        file.check_sealable()?;
        if let ListedKind::Link(_, why) = file.kind {
            return Err(invalid(format!("{path} is a symlink that {why}")));
        }
        let (listed, lacking): (Vec<_>, Vec<_>) =
            manifests.iter().partition(|manifest| manifest.has(path));
        if let Some(manifest) =
            lacking.first().filter(|_| declaration.is_strict || listed.is_empty())
        {
            return Err(invalid(format!("{} does not list {path}", manifest.name)));
        }
        let content = listing.open(file).map_err(FileError::at("read", path))?;
        let size = content.size();
        compare(content, path, &listed).map(|()| size)
    };
    let sizes = parallel::map(parallel::cores(), paths.len(), || (), check_file)?;
    Ok((sizes.iter().sum(), sizes.len()))
}

fn check_tag_files(
    files: &dyn Files,
    listing: &Listing,
    manifest: &BagManifest,
) -> Result<(), Error> {
    let present: BTreeMap<String, _> =
        listing.tag_files.iter().map(|path| (path.nfc().collect(), path)).collect();
    for path in manifest.paths() {
        let missing = || {
            invalid(format!("{} lists {path}, which is not a tag file of the bag", manifest.name))
        };
        let content = files.open(present.get(path).ok_or_else(missing)?);
        compare(content.map_err(FileError::at("read", path))?, path, &[manifest])?;
    }
    Ok(())
}

fn compare(
    content: impl std::io::Read,
    path: &str,
    manifests: &[&BagManifest],
) -> Result<(), Error> {
    let algorithms = manifests.iter().map(|manifest| manifest.algorithm);
    let found = algorithm::checksums(content, algorithms).map_err(FileError::at("read", path))?;
    match manifests.iter().zip(found).find(|(manifest, found)| !manifest.agrees(path, found)) {
        Some((manifest, _)) => {
            Err(invalid(format!("{path} does not have the checksum in {}", manifest.name)))
        }
        None => Ok(()),
    }
}

/// Runs `change`, which rewrites the seal at `seal`, and keeps the bag around that seal valid.
///
/// A program that updates a bag lists each tag file that it finds, and so the seal. Where a tag manifest
/// beside it has the seal's old checksum, that is replaced. Any other file stays as it is.
pub fn keeping_valid<T, E: From<FileError>>(
    seal: &Path,
    change: impl FnOnce() -> Result<T, E>,
) -> Result<T, E> {
    let folder = disk::folder_of(seal);
    let may_be_listed = folder.join(BAG_DECLARATION).is_file() && seal.is_file();
    let manifest_of =
        |algorithm: Algorithm| folder.join(format!("{TAG_MANIFEST}{}.txt", algorithm.name));
    let algorithms = Algorithm::ALL.into_iter();
    let used = Vec::from_iter(
        algorithms.filter(|&algorithm| may_be_listed && manifest_of(algorithm).is_file()),
    );
    if used.is_empty() {
        return change();
    }
    let checksums = || {
        let found =
            fs::File::open(seal).and_then(|file| algorithm::checksums(file, used.iter().copied()));
        found.map_err(FileError::at("read", seal))
    };
    let before = checksums()?;
    let result = change()?;
    for ((&algorithm, old), new) in used.iter().zip(before).zip(checksums()?) {
        let path = manifest_of(algorithm);
        let text = fs::read(&path).map_err(FileError::at("read", &path))?;
        let name = seal.file_name().unwrap_or_default().to_string_lossy();
        if let Some(text) = tag_files::with_checksum(text, &name, &old, &new) {
            disk::Lock::acquire(&path)?.replace(|out| out.write_all(&text))?;
        }
    }
    Ok(result)
}
