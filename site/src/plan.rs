//! Which addresses are visited, and what a visitor must get at each.

use std::collections::{HashMap, HashSet};

use refseal_manifest::Location;
use refseal_manifest::bundle::{Exclusions, Listing};
use refseal_manifest::entry::Content;
use refseal_manifest::host::{candidates, fold, is_excluded};
use refseal_manifest::seal::Manifest;
use refseal_readers::Destination;
use refseal_readers::loading::{Load, PageRequest};

use crate::fetch::escape_plus;
use crate::purpose;

/// One request, and what it must give.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Visit<'a> {
    /// The path of the sealed file that belongs there, if there is one.
    pub file: Option<&'a str>,
    /// The same from any page, so that a script that many pages share is requested once.
    pub request: PageRequest,
}

impl Visit<'_> {
    pub(crate) fn address(&self) -> &str {
        self.request.url()
    }

    pub(crate) fn destination(&self) -> Destination {
        self.request.destination()
    }

    /// Whether the response is shown by itself, and not as a part of a page.
    pub(crate) fn is_link(&self) -> bool {
        self.request.leaves_page()
    }
}

/// Why an address is visited. Of two reasons, the earlier one counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reason {
    /// It is the file's own address.
    Own,
    /// It is the base, or a reference leads to it.
    Linked,
    /// Visitors ask for it. The host may answer with an error, but not with another page.
    Usual,
    /// Visitors may ask for it, and the host may treat it as any unknown path.
    Likely,
}

/// Where a reference leads, and what for.
pub(crate) struct Target<'a> {
    pub url: String,
    pub destination: Destination,
    /// The sealed file that must be there, if the spelling does not tell.
    pub file: Option<&'a str>,
}

/// A script loads some things relative to the page that runs it.
#[derive(Default)]
struct SharedScript {
    /// The request for it from each folder of pages.
    requests: HashSet<PageRequest>,
    /// Its imports, and its loads that depend on the page, once it has been read.
    loads: Vec<Load>,
}

/// The addresses that are still to be visited.
pub(crate) struct Plan<'a> {
    manifest: &'a Manifest,
    site: &'a Location,
    exclusions: Exclusions,
    listing: &'a Listing,
    waiting: HashMap<Visit<'a>, Reason>,
    visited: HashSet<Visit<'a>>,
    scripts: HashMap<PageRequest, SharedScript>,
}

impl<'a> Plan<'a> {
    /// Plans the own address of each file. `listing` has their paths.
    pub(crate) fn new(manifest: &'a Manifest, site: &'a Location, listing: &'a Listing) -> Self {
        let (waiting, visited, scripts) = Default::default();
        let exclusions = manifest.exclusions_in_force();
        let mut plan = Self { manifest, site, exclusions, listing, waiting, visited, scripts };
        for file in manifest.files().iter().filter(|file| matches!(file.content, Content::File(_)))
        {
            let address = escape_plus(&site.address(&file.path));
            plan.add_for(Some(&file.path), &address, purpose::of_name(&address), Reason::Own);
        }
        plan
    }

    /// Adds the base, `typed` as the user spelled it, and each file's other usual addresses.
    pub(crate) fn add_usual_addresses(&mut self, typed: &str) {
        self.add(self.site.uri(), Destination::Document, Reason::Linked);
        self.add(typed, Destination::Document, Reason::Usual);
        for file in self.manifest.files() {
            let address = self.site.address(&file.path);
            self.add(&address, purpose::of_name(&address), Reason::Likely);
            let folder = &file.path[..file.path.rfind('/').map_or(0, |slash| slash + 1)];
            if candidates(folder).any(|index| *index == *file.path) {
                self.add(&self.site.address(folder), Destination::Document, Reason::Usual);
            }
        }
    }

    /// Adds the `targets` and the `loads` of a sealed file that passed at `visit`.
    pub(crate) fn add_what_follows(
        &mut self,
        visit: &Visit,
        targets: &[Target<'a>],
        mut loads: Vec<Load>,
    ) {
        for Target { url, destination, file } in targets {
            match file {
                Some(_) => self.add_for(*file, url, *destination, Reason::Linked),
                None => self.add(url, *destination, Reason::Linked),
            }
        }
        let bound: HashSet<_> = targets.iter().map(|target| &*target.url).collect();
        let respelled: HashSet<_> = targets
            .iter()
            .filter(|target| target.file.is_some())
            .map(|target| &*target.url)
            .collect();
        // A target's visit does for a load too, unless that may inherit something from the page.
        loads.retain(|load| {
            let planned = if load.request.may_load_more() { &respelled } else { &bound };
            !planned.contains(load.request.url())
        });
        if !matches!(visit.destination(), Destination::Script | Destination::Module) {
            return self.add_loads(loads.into_iter().map(|load| load.request).collect());
        }

        let from_any_page = loads.iter().filter(|load| !load.depends_on_page);
        let mut requests = Vec::from_iter(from_any_page.map(|load| load.request.from_any_page()));
        loads.retain(|load| load.depends_on_page || load.request.destination().is_script());
        let script = self.scripts.entry(visit.request.clone()).or_default();
        script.loads = loads;
        for request in &script.requests {
            requests.extend(script.loads_on_page_of(request));
        }
        self.add_loads(requests);
    }

    /// Adds `requests`, and what the scripts among them are already known to load.
    fn add_loads(&mut self, mut requests: Vec<PageRequest>) {
        while let Some(request) = requests.pop() {
            let shared = request.from_any_page();
            if shared != request {
                let script = self.scripts.entry(shared.clone()).or_default();
                if script.requests.insert(request.clone()) {
                    requests.extend(script.loads_on_page_of(&request));
                }
            }
            self.add_request(shared, Reason::Linked);
        }
    }

    /// Adds `target`, if it lies in the bundle and the seal says what may be there.
    pub(crate) fn add(&mut self, target: &str, destination: Destination, reason: Reason) {
        self.add_request(PageRequest::new(target, destination), reason);
    }

    fn add_request(&mut self, request: PageRequest, reason: Reason) {
        let Some(path) = self.site.path_of(request.url()) else { return };
        let file = candidates(&path).find_map(|name| self.manifest.file(&name));
        let is_checked = match file {
            Some(file) => matches!(file.content, Content::File(_)),
            None => !self.is_left_open(&path),
        };
        if is_checked {
            self.insert(Visit { file: file.map(|file| &*file.path), request }, reason);
        }
    }

    /// Adds `target` as an address of `file`.
    pub(crate) fn add_for(
        &mut self,
        file: Option<&'a str>,
        target: &str,
        destination: Destination,
        reason: Reason,
    ) {
        self.insert(Visit { file, request: PageRequest::new(target, destination) }, reason);
    }

    fn insert(&mut self, visit: Visit<'a>, reason: Reason) {
        if !self.visited.contains(&visit) {
            let kept = self.waiting.entry(visit).or_insert(reason);
            *kept = reason.min(*kept);
        }
    }

    /// Whether the seal allows anything at `path`, where it has no file.
    fn is_left_open(&self, path: &str) -> bool {
        let mut folders = path.match_indices('/').map(|(slash, _)| &path[..slash]);
        let is_link_or_container = |folder: &str| match folder.strip_suffix('!') {
            Some(container) => self.manifest.file(container).is_some(),
            None => self
                .manifest
                .file(folder)
                .is_some_and(|file| matches!(file.content, Content::Link(_))),
        };
        self.manifest.is_excerpt()
            || is_excluded(path, &self.exclusions, self.listing)
            || folders.any(is_link_or_container)
    }

    /// Takes the addresses that are waiting, in order.
    pub(crate) fn take(&mut self) -> Vec<(Visit<'a>, Reason)> {
        let mut round = Vec::from_iter(self.waiting.drain());
        round.sort_by(|(a, _), (b, _)| {
            (a.file, a.address(), a.destination()).cmp(&(b.file, b.address(), b.destination()))
        });
        for (visit, reason) in &round {
            // A host may hide such a file, but not once a link leads to it. That needs another visit.
            let may_be_hidden =
                visit.file.is_some_and(|path| self.manifest.unserved().matches(path));
            if *reason == Reason::Linked || !may_be_hidden {
                self.visited.insert(visit.clone());
            }
        }
        round
    }

    /// The number of addresses that have been taken.
    pub(crate) fn taken(&self) -> u64 {
        self.visited.len() as u64
    }
}

impl SharedScript {
    fn loads_on_page_of(&self, request: &PageRequest) -> impl Iterator<Item = PageRequest> {
        self.loads.iter().filter_map(move |load| Some(load.on_page_of(request)?.request))
    }
}

/// Whether some hosts take `path` for the file at `file`: they ignore letter case and empty
/// segments, add an extension, or have other names for a folder's index.
pub(crate) fn is_spelling(path: &str, file: &str) -> bool {
    let (path, file) = (fold(path), fold(file));
    let path = path.split('/').filter(|segment| !segment.is_empty()).collect::<Vec<_>>().join("/");
    let stem = match file.rsplit_once('.') {
        Some((stem, extension)) if !extension.contains('/') => stem,
        _ => &file,
    };
    let (folder, name) = stem.rsplit_once('/').unwrap_or(("", stem));
    path == file
        || path == stem
        || (path == folder && ["index", "default", "readme"].contains(&name))
}
