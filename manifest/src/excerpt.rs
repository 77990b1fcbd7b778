//! Writes an excerpt: chosen files with Merkle proofs, under the original signatures.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use refseal_system as system;

use crate::bundle::{Bundle, Listed, ListedKind, Listing, SEAL_NAME};
use crate::seal::{Manifest, Seal, SealError, SealedFile};
use crate::signing::Head;
use crate::trust::Policy;
use crate::verify::{self, Checks, Report};
use crate::{Error, FileError, Progress, disk};

/// Copies the files and folders at `paths` into the new folder `output`, with a seal that proves
/// them and tells nothing of the others.
///
/// The copy is verified under `policy` before it gets its name, so `output` exists afterwards only
/// if the check passes.
pub fn excerpt(
    bundle: &Bundle,
    seal: &Seal,
    paths: &[String],
    output: &Path,
    policy: &Policy,
    progress: &dyn Progress,
) -> Result<Report, Error> {
    let manifest = seal.unverified_manifest();
    let exclusions = manifest.exclusions().ok_or(SealError::Excerpt)?;
    let chosen = choose(manifest, paths)?;
    let is_free = output.symlink_metadata().is_err()
        || fs::read_dir(output).is_ok_and(|mut inside| inside.next().is_none());
    if !is_free {
        return Err(Error::Exists(output.to_owned()));
    }
    if bundle.path_within(output).is_some_and(|path| !exclusions.covers(&format!("{path}/"))) {
        return Err(Error::InsideBundle(output.to_owned()));
    }
    let body = refseal_seal::write::excerpt_body(manifest, &chosen)?;
    let listing = seal.list(bundle)?;

    let unwritable = FileError::at("write", output);
    fs::create_dir_all(disk::folder_of(output)).map_err(&unwritable)?;
    let staging = tempfile::tempdir_in(disk::folder_of(output)).map_err(&unwritable)?;
    let (folder, seal_path) =
        (staging.path().join("excerpt"), staging.path().join("excerpt").join(SEAL_NAME));
    fs::create_dir(&folder)
        .and_then(|()| fs::write(&seal_path, [Head::encode(seal.envelope()), body].concat()))
        .map_err(&unwritable)?;
    // What the bundle lacks is left for verification to report.
    let found: Vec<_> = chosen.iter().filter_map(|file| listing.find(&file.path)).collect();
    // Where letter case is ignored, a file `a/x` would be written through an earlier symlink `A`.
    let place = |file: &Listed| {
        let to = system::path_in(&folder, &file.path).map_err(FileError::at("copy", &file.path))?;
        fs::create_dir_all(disk::folder_of(&to)).map(|()| to).map_err(&unwritable)
    };
    let places = found.iter().copied().map(place).collect::<Result<Vec<_>, _>>()?;
    for (file, to) in found.into_iter().zip(places) {
        copy(&listing, file, &to).map_err(FileError::at("copy", &file.path))?;
    }

    let checks = Checks { excerpt: true, ..Checks::new(policy) };
    let report =
        verify::verify(&Bundle::open(&folder)?, &Seal::open(&seal_path)?, &checks, progress)?;
    if report.passed() {
        system::rename(&folder, output).map_err(unwritable)?;
    }
    Ok(report)
}

fn choose<'a>(manifest: &'a Manifest, paths: &[String]) -> Result<Vec<&'a SealedFile>, Error> {
    let mut chosen = BTreeMap::new();
    for path in paths {
        let tidy = path
            .split('/')
            .filter(|segment| !matches!(*segment, "" | "."))
            .collect::<Vec<_>>()
            .join("/");
        let folder = if path.starts_with('.') && tidy.is_empty() {
            String::new()
        } else {
            format!("{tidy}/")
        };
        let files =
            &manifest.files()[manifest.files().partition_point(|file| *file.path < *folder)..];
        let found: Vec<_> = manifest
            .file(&tidy)
            .into_iter()
            .chain(files.iter().take_while(|file| file.path.starts_with(&folder)))
            .collect();
        if found.is_empty() {
            return Err(Error::NotSealed(path.clone()));
        }
        chosen.extend(found.into_iter().map(|file| (&file.path, file)));
    }
    Ok(chosen.into_values().collect())
}

fn copy(listing: &Listing, file: &Listed, to: &Path) -> io::Result<()> {
    match &file.kind {
        ListedKind::File | ListedKind::Alias(_) => {
            io::copy(&mut listing.open(file)?, &mut File::create_new(to)?).map(drop)
        }
        ListedKind::Link(text, _) => system::make_link(text, to),
        ListedKind::Special(reason) => Err(io::Error::other(*reason)),
    }
}
