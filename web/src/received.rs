//! Opens the bundle or the log in what the reader gave.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use refseal_manifest::bundle::{
    Bundle, Exclusions, Files, ListOptions, NodeKind, SEAL_NAME, SharedBytes,
};
use refseal_manifest::log::Reader;
use refseal_manifest::seal::{Seal, SealError};

use crate::files::{BrowserFolder, Subfolder, in_memory};
use crate::locate::{Signed, is_system_file, locate};
use crate::request::{FormRequest, Given};
use crate::{Browser, Refusal};

const NO_SEAL: &str = "no seal was found, so there is nothing to check the files against. Give all \
                       that you were sent, with any file whose name ends in .seal";

/// What is to be checked.
pub(crate) struct Received {
    /// What the page calls it.
    pub name: String,
    pub subject: BundleOrLog,
    /// The paths of the files that came with it, and that no check covers.
    pub beside: Vec<String>,
}

pub(crate) enum BundleOrLog {
    /// With its seal, or why that does not open.
    Bundle(Bundle, Box<Result<Seal, SealError>>),
    Log(Reader),
}

type OpenFile<'a> = &'a dyn Fn(&str) -> Result<SharedBytes, Refusal>;

impl Received {
    pub(crate) fn open(request: &FormRequest, browser: Browser) -> Result<Self, Refusal> {
        let seal = request.seal.as_ref();
        let seal = seal.map(|seal| read_seal(&seal.path, Box::new(seal.open(browser))));
        match (&request.given, seal) {
            (Given::File(file), Some(seal)) => {
                Ok(Self::sealed(of_file(&file.path, Box::new(file.open(browser)))?, seal))
            }
            (Given::File(file), None) => {
                Self::in_archive(of_file(&file.path, Box::new(file.open(browser)))?, true)
            }
            (Given::Folder { name, files }, Some(seal)) => {
                let folder = BrowserFolder::new(files, browser);
                Ok(Self::sealed(Bundle::of_folder(Path::new(name), folder), seal))
            }
            (Given::Folder { name, files }, None) => {
                let folder = Arc::new(BrowserFolder::new(files, browser));
                Self::among(name, folder.clone(), &|path| Ok(Box::new(folder.file(path)?)), true)
            }
        }
    }

    fn sealed(bundle: Bundle, seal: Result<Seal, SealError>) -> Self {
        let name = bundle.path().display().to_string();
        Self { name, subject: BundleOrLog::Bundle(bundle, seal.into()), beside: Vec::new() }
    }

    /// If `may_nest`, what is sealed may be in an archive in this one.
    fn in_archive(archive: Bundle, may_nest: bool) -> Result<Self, Refusal> {
        match Seal::inside(&archive) {
            Err(SealError::Missing(_)) if archive.is_archive() => {}
            Err(SealError::Missing(_)) => return Err(NO_SEAL.into()),
            seal => return Ok(Self::sealed(archive, seal)),
        }
        // Listing it applies the limits on archives.
        let exclusions = &Exclusions::default();
        archive.list(&ListOptions {
            exclusions,
            seal_path: None,
            is_seal: |_| false,
            layout: None,
        })?;
        let files = archive.files()?;
        let unpack = |path: &str| -> Result<SharedBytes, Refusal> {
            let mut bytes = Vec::new();
            files.open(path)?.read_to_end(&mut bytes)?;
            Ok(Box::new(bytes))
        };
        Self::among(&archive.path().display().to_string(), files.clone(), &unpack, may_nest)
    }

    fn among(
        name: &str,
        files: Arc<dyn Files>,
        open: OpenFile,
        may_nest: bool,
    ) -> Result<Self, Refusal> {
        let mut nodes = files.nodes(&Exclusions::default())?;
        nodes.retain(|node| !matches!(node.kind, NodeKind::Folder));
        let mut paths: Vec<&str> = nodes.iter().map(|node| &*node.path).collect();
        paths.sort_unstable();
        let signed = locate(&paths)?.ok_or(NO_SEAL)?;
        let name = Some(signed.path().trim_end_matches('/'))
            .filter(|path| !path.is_empty())
            .unwrap_or(name);
        let subfolder = Subfolder { files, prefix: signed.path().to_owned() };
        let mut received = match signed {
            Signed::Folder(folder) => {
                let seal = format!("{folder}{SEAL_NAME}");
                let bundle = Bundle::of_folder(Path::new(name), subfolder);
                Self::sealed(bundle, read_seal(&seal, open(&seal)?))
            }
            Signed::File { path, seal } => {
                Self::sealed(of_file(path, open(path)?)?, read_seal(seal, open(seal)?))
            }
            Signed::Archive(path) if may_nest => {
                Self::in_archive(of_file(path, open(path)?)?, false)?
            }
            Signed::Archive(_) => return Err(NO_SEAL.into()),
            Signed::Log(_) | Signed::LogExcerpt(_) => {
                let subject = BundleOrLog::Log(Reader::new(Path::new(name), subfolder)?);
                Self { name: name.to_owned(), subject, beside: Vec::new() }
            }
        };
        let beside = paths.iter().filter(|path| !signed.covers(path) && !is_system_file(path));
        received.beside.extend(beside.map(|path| path.to_string()));
        Ok(received)
    }
}

fn of_file(name: &str, bytes: SharedBytes) -> Result<Bundle, Refusal> {
    Ok(Bundle::of_file(Path::new(name), bytes, in_memory)?)
}

fn read_seal(name: &str, bytes: SharedBytes) -> Result<Seal, SealError> {
    Seal::read(bytes).map_err(|error| error.at(name))
}
