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

/// A file in one role.
#[derive(Default)]
struct ReadFile {
    path: String,
    /// Those of its loads that are followed or compared.
    loads: Vec<Load>,
    /// For a script, the positions of the scripts that load it.
    loaded_by: Vec<usize>,
    /// For a script, the requests that pages and workers make for it themselves.
    requests: Vec<PageRequest>,
}

pub(crate) struct Crawl<'a> {
    survey: &'a Survey,
    file_at: FileAt<'a>,
    files: Vec<ReadFile>,
    /// The position in `files` of each request from any page, and by whether it knows its page.
    positions: HashMap<(PageRequest, bool), usize>,
    /// The positions of the scripts with a load that depends on the page.
    page_dependent: Vec<usize>,
    cost: u64,
}

fn key(request: &PageRequest) -> (PageRequest, bool) {
    let from_any_page = request.from_any_page();
    let has_page = from_any_page != *request;
    (from_any_page, has_page)
}

impl<'a> Crawl<'a> {
    pub(crate) fn new(survey: &'a Survey, file_at: FileAt<'a>) -> Self {
        let (files, positions, page_dependent) = Default::default();
        Self { survey, file_at, files, positions, page_dependent, cost: 0 }
    }

    /// Follows `requests`, and calls `each` with the path of a file and what was found in it.
    pub(crate) fn follow(
        &mut self,
        mut requests: Vec<PageRequest>,
        each: &mut dyn FnMut(&str, Crawled),
    ) -> Result<(), FileError> {
        let mut resolved = HashSet::new();
        while !requests.is_empty() {
            self.read_all(std::mem::take(&mut requests), each)?;
            for &position in &self.page_dependent {
                let file = &self.files[position];
                let has_room = CRAWL_BYTES.check(self.cost).is_ok();
                let (pages, steps) = if has_room {
                    pages_that_run(&self.files, position)
                } else {
                    Default::default()
                };
                let loads: Vec<_> = file.loads.iter().filter(|load| load.depends_on_page).collect();
                let steps = steps + pages.len() * loads.len();
                self.cost += REQUEST_BYTES * steps as u64;
                if CRAWL_BYTES.check(self.cost).is_err() {
                    each(&file.path, Crawled::Unknown(UnknownCause::TooMany, None));
                    continue;
                }
                let on_pages = pages
                    .iter()
                    .flat_map(|page| loads.iter().filter_map(|load| load.on_page_of(page)));
                for load in
                    on_pages.filter(|load| resolved.insert((position, load.request.clone())))
                {
                    each(&file.path, Crawled::Load(&load));
                    requests.push(load.request);
                }
            }
        }
        Ok(())
    }

    /// Reads each file that `requests` lead to, but for the loads that depend on the page.
    fn read_all(
        &mut self,
        requests: Vec<PageRequest>,
        each: &mut dyn FnMut(&str, Crawled),
    ) -> Result<(), FileError> {
        let mut waiting: Vec<_> = requests.into_iter().map(|request| (request, None)).collect();
        while let Some((request, script)) = waiting.pop() {
            let key = key(&request);
            let has_page = key.1;
            let position = *self.positions.entry(key).or_insert(self.files.len());
            if position == self.files.len() {
                let file = self.read_file(&request, has_page, each)?.unwrap_or_default();
                let (later, now): (Vec<_>, _) =
                    file.loads.iter().partition(|load| has_page && load.depends_on_page);
                if !later.is_empty() {
                    self.page_dependent.push(position);
                }
                waiting.extend(
                    now.into_iter()
                        .map(|load| (load.request.clone(), has_page.then_some(position))),
                );
                self.files.push(file);
            }
            match script {
                Some(script) => self.files[position].loaded_by.push(script),
                None => self.files[position].requests.push(request),
            }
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
        if self.read_all(requests.to_vec(), &mut |_, _| ()).is_err() {
            // A request may now have a position and no file.
            self.positions.retain(|_, position| *position < self.files.len());
            return false;
        }
        let (mut waiting, mut visited) = (Vec::from_iter(requests), HashSet::new());
        while let Some(request) = waiting.pop() {
            let Some(&position) = self.positions.get(&key(request)) else { return false };
            if CRAWL_BYTES.check(self.cost).is_err() {
                return false;
            }
            if !visited.insert(position) {
                continue;
            }
            let file = &self.files[position];
            self.cost += REQUEST_BYTES * file.loads.len() as u64;
            for load in file.loads.iter().filter(|load| load.is_import) {
                each(&file.path, load);
                waiting.push(&load.request);
            }
        }
        true
    }

    fn read_file(
        &mut self,
        request: &PageRequest,
        has_page: bool,
        each: &mut dyn FnMut(&str, Crawled),
    ) -> Result<Option<ReadFile>, FileError> {
        let Some((path, fixity)) = (self.file_at)(request.url()) else { return Ok(None) };
        self.cost += REQUEST_BYTES;
        if CRAWL_BYTES.check(self.cost).is_err() {
            each(&path, Crawled::Unknown(UnknownCause::TooMany, None));
            return Ok(None);
        }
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
        for load in loads.iter().filter(|load| !has_page || !load.depends_on_page) {
            each(&path, Crawled::Load(load));
        }
        loads.retain(|load| is_followed(&load.request) || load.is_import);
        Ok(Some(ReadFile { path, loads, ..ReadFile::default() }))
    }
}

/// The requests of pages and workers that lead to the script at `position`, and how many steps
/// finding them took.
fn pages_that_run(files: &[ReadFile], position: usize) -> (Vec<&PageRequest>, usize) {
    let (mut waiting, mut visited) = (vec![position], HashSet::new());
    let (mut pages, mut steps) = (Vec::new(), 0);
    while let Some(position) = waiting.pop() {
        steps += 1;
        if visited.insert(position) {
            pages.extend(&files[position].requests);
            waiting.extend(&files[position].loaded_by);
        }
    }
    (pages, steps)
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
