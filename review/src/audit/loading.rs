//! Findings about what pages load, beyond the bindings that each file has by its name: the content
//! of `data:` URLs, imports that a map redirects, and files that are loaded in another role.

use std::collections::{BTreeMap, HashMap, HashSet};

use refseal_manifest::Error;
use refseal_manifest::entry::Name;
use refseal_manifest::readers::loading::{Load, Loaded, PageRequest, UnknownCause};

use super::index::FileState;
use super::lookup::{AtTarget, Boundary};
use super::purpose;
use super::{Audit, Finding, FindingKind, Undecided};
use crate::crawl::{Crawl, Crawled, is_followed};

/// The requests whose answers can load more.
pub(super) fn requests_to_follow(loaded: Loaded) -> impl Iterator<Item = PageRequest> {
    loaded.loads.into_iter().map(|load| load.request).filter(is_followed)
}

impl Audit {
    /// Reads each file that pages load in that role. Gives the findings by the file's path.
    pub(super) fn follow_loads(
        &self,
        requests: HashSet<PageRequest>,
    ) -> Result<HashMap<String, Vec<Finding>>, Error> {
        let file_at = |url: &str| {
            let path = self.file_at(&Boundary::Bundle, url)?;
            let FileState::Read(fixity) = self.file(&path)?.state else { return None };
            Some((path, fixity))
        };
        let mut found = HashMap::<String, BTreeMap<_, Finding>>::new();
        let mut add = |path: &str, crawled: Crawled| {
            let name = Name { path, member: None };
            let finding = match crawled {
                Crawled::Load(load) => self.judge_load(name, &Boundary::Bundle, load),
                Crawled::Unknown(cause, line) => Some(unknown_load(name, cause, line)),
            };
            let Some(finding) = finding else { return };
            let key = (
                finding.line,
                finding.message.clone(),
                finding.target.clone(),
                finding.uses.clone(),
            );
            found.entry(path.to_owned()).or_default().entry(key).or_insert(finding);
        };
        let mut requests = Vec::from_iter(requests);
        requests.retain(|request| !self.is_visit_to_a_page(request));
        requests.sort_by(|one, other| one.url().cmp(other.url()));
        Crawl::new(&self.survey, &file_at).follow(requests, &mut add)?;
        Ok(found.into_iter().map(|(path, all)| (path, all.into_values().collect())).collect())
    }

    /// Whether `request` is a refresh to the very address of a page. Every page is examined in that role.
    fn is_visit_to_a_page(&self, request: &PageRequest) -> bool {
        let (location, url) = (self.survey.location(), request.url());
        let is_page = |path: &str| {
            self.file(path).is_some_and(|file| file.is_page) && location.address(path) == url
        };
        *request == PageRequest::page(url)
            && location.path_of(url).is_some_and(|path| is_page(&path))
    }

    /// The finding about `load`, which the document `name` makes, if there is one.
    pub(super) fn judge_load(
        &self,
        name: Name,
        boundary: &Boundary,
        load: &Load,
    ) -> Option<Finding> {
        if load.request.leaves_page() {
            return None;
        }
        let target = load.request.url();
        let found = self.look_up(boundary, target);
        let (kind, message) = match (self.why_unsealed(boundary, &found, target), found) {
            (Some(_), _) if load.is_pinned => return None,
            (Some(message), _) => (FindingKind::UnsealedResource, message),
            (None, AtTarget::Absent(path)) => {
                (FindingKind::Dangling, format!("the bundle has no file {path}"))
            }
            (None, _) => return None,
        };
        let mut finding = Finding {
            line: load.line,
            reference: Some(load.reference.clone()),
            base: Some(load.base.uri().to_owned()),
            base_source: Some(load.base.source()),
            rules: Some(load.base.rules()),
            target: Some(target.to_owned()),
            uses: vec![(purpose::of_resource(load.request.destination()), 1)],
            ..Finding::of_file(kind, name, message)
        };
        if kind == FindingKind::UnsealedResource {
            finding.subject += target;
        }
        Some(finding)
    }
}

pub(super) fn unknown_load(name: Name, cause: UnknownCause, line: Option<u32>) -> Finding {
    let finding = Finding::of_file(FindingKind::Unread, name, cause.to_string());
    Finding { line, undecided: Some(Undecided::Unread), ..finding }
}

/// Adds to the `findings` of one document those of `more` that tell something new. A known finding
/// gains the purposes that it lacks, so that a baseline notices them.
pub(super) fn merge(findings: &mut Vec<Finding>, more: Vec<Finding>) {
    if more.is_empty() {
        return;
    }
    let is_unread =
        findings.iter().any(|known| known.kind == FindingKind::Unread && known.line.is_none());
    let no_target: HashSet<_> = findings
        .iter()
        .filter(|known| known.kind == FindingKind::Unresolvable)
        .map(|known| known.line)
        .collect();
    let undecodable = UnknownCause::Undecodable.to_string();
    let mut positions: HashMap<_, _> = findings.iter().map(merge_key).zip(0..).collect();
    for finding in more {
        let is_explained = finding.message == undecodable && no_target.contains(&finding.line);
        if finding.kind == FindingKind::Unread && (is_unread || is_explained) {
            continue;
        }
        let position = *positions.entry(merge_key(&finding)).or_insert(findings.len());
        let Some(known) = findings.get_mut(position) else {
            findings.push(finding);
            continue;
        };
        for purpose in finding.uses {
            if !known.uses.iter().any(|(name, _)| *name == purpose.0) {
                known.uses.push(purpose);
            }
        }
        known.uses.sort_unstable();
    }
    findings.sort_by_key(|finding| finding.line);
}

fn merge_key(finding: &Finding) -> (FindingKind, Option<String>, String) {
    let target = finding.target.as_deref().map(refseal_core::without_fragment);
    (finding.kind, finding.reference.clone(), target.unwrap_or(&finding.message).to_owned())
}
