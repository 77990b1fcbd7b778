//! Follows what pages load through the files of a bundle. Each file is read once for each role in
//! which it is loaded, however many pages load it.

use std::collections::{HashMap, HashSet};
use std::io::{self, Read};

use refseal_manifest::readers::Destination;
use refseal_manifest::readers::limits::DOCUMENT_BYTES;
use refseal_manifest::readers::loading::{Load, Loaded, PLAYLIST_START, PageRequest, UnknownCause};
use refseal_manifest::{FileError, Fixity, Survey};

use crate::limits::CRAWL_BYTES;

/// What one request costs beside its bytes.
const REQUEST_BYTES: u64 = 1024;

/// The file that a host would send for a URL: its path, and its verified size and digest.
pub(crate) type FileAt<'a> = &'a dyn Fn(&str) -> Option<(String, Fixity)>;

/// Something that the crawl found in a file.
pub(crate) enum Crawled<'a> {
    /// The file loads this.
    Load(&'a Load),
    /// What it loads is not known, from this line if there is one.
    Unknown(UnknownCause, Option<u32>),
}

/// A file in one role, with those of its loads that must be followed or resolved again.
struct ReadFile {
    path: String,
    loads: Vec<Load>,
}

pub(crate) struct Crawl<'a> {
    survey: &'a Survey,
    file_at: FileAt<'a>,
    /// By the request from any page.
    read: HashMap<PageRequest, Option<ReadFile>>,
    /// The requests that load the same from every page, and have been followed to their end.
    finished: HashSet<PageRequest>,
    cost: u64,
}

impl<'a> Crawl<'a> {
    pub(crate) fn new(survey: &'a Survey, file_at: FileAt<'a>) -> Self {
        Self { survey, file_at, read: HashMap::new(), finished: HashSet::new(), cost: 0 }
    }

    /// Follows `first`, and calls `each` with a file's path and what is new about that file.
    pub(crate) fn follow(
        &mut self,
        first: PageRequest,
        each: &mut dyn FnMut(&str, Crawled),
    ) -> Result<(), FileError> {
        let (mut waiting, mut visited) = (vec![first], HashSet::new());
        let mut depends_on_page = false;
        while let Some(request) = waiting.pop() {
            let key = request.from_any_page();
            if self.finished.contains(&key) || !visited.insert(request.clone()) {
                continue;
            }
            if CRAWL_BYTES.check(self.cost).is_err() {
                if let Some((path, _)) = (self.file_at)(request.url()) {
                    each(&path, Crawled::Unknown(UnknownCause::TooMany, None));
                }
                continue;
            }
            if !self.read.contains_key(&key) {
                let file = self.read_file(&request, each)?;
                self.read.insert(key.clone(), file);
            }
            let Some(file) = &self.read[&key] else { continue };
            self.cost += REQUEST_BYTES * (1 + file.loads.len() as u64);
            for load in file.loads.iter().filter_map(|load| load.on_page_of(&request)) {
                if load.depends_on_page {
                    depends_on_page |= request != key;
                    each(&file.path, Crawled::Load(&load));
                }
                waiting.push(load.request);
            }
        }
        if !depends_on_page {
            self.finished.extend(visited.iter().map(PageRequest::from_any_page));
        }
        Ok(())
    }

    /// Calls `each` with the path and each import of the scripts that `requests` lead to. Gives
    /// false if not all of them could be read.
    pub(crate) fn imports(
        &mut self,
        requests: &[PageRequest],
        each: &mut dyn FnMut(&str, &Load),
    ) -> bool {
        for request in requests {
            if self.follow(request.clone(), &mut |_, _| ()).is_err() {
                return false;
            }
        }
        let mut waiting: Vec<_> = requests.iter().map(PageRequest::from_any_page).collect();
        let mut visited = HashSet::new();
        while let Some(request) = waiting.pop() {
            let Some(Some(file)) = self.read.get(&request) else { continue };
            if !visited.insert(request) {
                continue;
            }
            self.cost += REQUEST_BYTES * file.loads.len() as u64;
            for load in file.loads.iter().filter(|load| load.is_import) {
                each(&file.path, load);
                waiting.push(load.request.from_any_page());
            }
        }
        CRAWL_BYTES.check(self.cost).is_ok()
    }

    fn read_file(
        &mut self,
        request: &PageRequest,
        each: &mut dyn FnMut(&str, Crawled),
    ) -> Result<Option<ReadFile>, FileError> {
        let Some((path, fixity)) = (self.file_at)(request.url()) else { return Ok(None) };
        let mut body = Vec::new();
        if request.needs_body_of(&path) {
            if DOCUMENT_BYTES.check(fixity.size).is_err() {
                each(&path, Crawled::Unknown(UnknownCause::Unreadable, None));
                return Ok(None);
            }
            self.cost += fixity.size;
            body =
                verified_bytes(self.survey, &path, fixity).map_err(FileError::at("read", &path))?;
        }
        if request.destination() == Destination::Media {
            let length = PLAYLIST_START.len() as u64;
            let read =
                self.survey.open(&path).and_then(|file| file.take(length).read_to_end(&mut body));
            read.map_err(FileError::at("read", &path))?;
        }
        let Loaded { mut loads, unknown, .. } = request.read_file(&path, &body);
        for unknown in unknown {
            each(&path, Crawled::Unknown(unknown.cause, unknown.line));
        }
        for load in loads.iter().filter(|load| !load.depends_on_page) {
            each(&path, Crawled::Load(load));
        }
        loads.retain(|load| is_followed(&load.request) || load.is_import);
        Ok(Some(ReadFile { path, loads }))
    }
}

/// Whether the file that answers `request` may load more.
pub(crate) fn is_followed(request: &PageRequest) -> bool {
    request.may_load_more() || request.destination() == Destination::Media
}

/// What is found must be about the very bytes that were verified.
pub(crate) fn verified_bytes(survey: &Survey, path: &str, verified: Fixity) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    survey.open(path)?.take(verified.size + 1).read_to_end(&mut bytes)?;
    if Fixity::of(&bytes) != verified {
        return Err(io::Error::other("it changed while it was being read"));
    }
    Ok(bytes)
}
