//! What a bundle's documents cite outside it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Mutex, PoisonError};

use refseal_core::without_fragment;

use super::{RecordError, RecordedBinding, SourceDocument};
use crate::bundle::Bundle;
use crate::entry::{Content, Treatment};
use crate::seal::Seal;
use crate::verify::{self, Checks, Report};
use crate::{Digest, Error, Item, Note, Observer, Progress, http};

/// The distinct targets outside a verified bundle, but for those of forms and pings.
#[derive(Default)]
pub struct Cited {
    /// For each `http` or `https` URL, a binding of each target that is that URL but for a fragment.
    /// It is the first binding, in the first document by name that has one.
    pub by_url: BTreeMap<String, Vec<(RecordedBinding, SourceDocument)>>,
    /// The number of further such targets that only mail cites, unless mail was asked for.
    pub in_mail: usize,
    /// The document of each such target that no record may hold, and why not.
    pub refused: Vec<(String, RecordError)>,
    /// The number of targets in other schemes.
    pub other_schemes: usize,
    /// How often a reference has no target.
    pub unresolved: usize,
    /// The parts of the bundle whose references are not known.
    pub notes: Vec<Note>,
}

impl Cited {
    /// Verifies `bundle`, and gives what it cites, or else the report of why it fails.
    ///
    /// A request for a target in mail can tell the sender that it was read, or end a subscription.
    /// So a file that is or holds mail is left out, unless `with_mail` is set.
    pub fn by(
        bundle: &Bundle,
        seal: &Seal,
        checks: &Checks,
        with_mail: bool,
        progress: &dyn Progress,
    ) -> Result<Result<Self, Box<Report>>, Error> {
        let state = Mutex::new((Targets::default(), HashMap::<String, Targets>::new()));
        let each = |item: &Item| {
            let found = Targets { is_mail: !with_mail && is_mail(item), ..Targets::of(item, seal) };
            let (all, containers) = &mut *state.lock().unwrap_or_else(PoisonError::into_inner);
            if item.name.member.is_some() {
                let container = containers.entry(item.name.path.to_owned()).or_default();
                container.members.extend(item.address.into_iter().chain(item.content_id).map(key));
                container.is_mail |= found.is_mail;
                return container.add(found);
            }
            // A container comes after its members.
            let members = containers.remove(item.name.path).unwrap_or_default();
            let is_mail = found.is_mail || members.is_mail;
            for targets in [found, members] {
                match is_mail {
                    true => all.mail.extend(
                        targets.http.into_keys().filter(|it| !targets.members.contains(&key(it))),
                    ),
                    false => all.add(targets),
                }
            }
        };
        let observer = Some(Observer { detail: false, each: &each });
        let verified =
            verify::verify_observed(bundle, seal, checks, observer, progress)?.verified();
        let (targets, _) = state.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(verified.map(|verified| Self::new(targets, verified.report().notes())))
    }

    fn new(targets: Targets, notes: &[Note]) -> Self {
        let hides_targets = |note: &&Note| {
            use Note::{BytesOnly, ExcludedTarget, NoReader, UnfollowedLink, Unread};
            matches!(
                note,
                Unread { .. }
                    | BytesOnly { .. }
                    | NoReader { .. }
                    | UnfollowedLink { .. }
                    | ExcludedTarget { .. }
            )
        };
        let mut cited = Self {
            in_mail: targets.mail.iter().filter(|it| !targets.http.contains_key(*it)).count(),
            other_schemes: targets.other.len(),
            unresolved: targets.unresolved,
            notes: notes.iter().filter(hides_targets).cloned().collect(),
            ..Self::default()
        };
        for (target, (binding, document)) in targets.http {
            let url = without_fragment(&target).to_owned();
            match binding {
                Ok(binding) => cited.by_url.entry(url).or_default().push((binding, document)),
                Err(cause) => cited.refused.push((document.path.unwrap_or_default(), cause)),
            }
        }
        cited
    }
}

/// Browsers save a page in the format of mail, under one of two extensions.
fn is_mail(item: &Item) -> bool {
    let name = item.name.to_string().to_ascii_lowercase();
    matches!(item.treatment, Treatment::Container("mime" | "mbox"))
        && !(name.ends_with(".mhtml") || name.ends_with(".mht"))
}

/// What sets a target apart, in few bytes however long it is.
fn key(target: &str) -> Digest {
    Digest::of(without_fragment(target).as_bytes())
}

/// The outside targets of one document, one container or the whole bundle.
#[derive(Default)]
struct Targets {
    http: BTreeMap<String, (Result<RecordedBinding, RecordError>, SourceDocument)>,
    other: HashSet<Digest>,
    unresolved: usize,
    /// A saved page holds its images under their web addresses, so those are not outside it.
    members: HashSet<Digest>,
    /// Whether they are those of mail, which is to be left out.
    is_mail: bool,
    /// The targets that were left out for that reason.
    mail: HashSet<String>,
}

impl Targets {
    fn of(item: &Item, seal: &Seal) -> Self {
        let (manifest, name, mut found) = (seal.unverified_manifest(), item.name, Self::default());
        let file = manifest.file(name.path).map(|file| file.content);
        let (Some(document), Some(Content::File(content))) = (item.document, file) else {
            return found;
        };
        let source = SourceDocument {
            content,
            seal: Some(seal.id()),
            path: Some(name.to_string()),
            address: None,
        };
        let (location, container) =
            (manifest.location(), manifest.location().container_root(name.path));
        for reference in document.references() {
            match reference.target() {
                _ if !reference.occurrence.role.is_fetched() => {}
                Err(_) => found.unresolved += 1,
                Ok(target)
                    if location.path_of(&target).is_some() || target.starts_with(&container) => {}
                Ok(target) if !http::is_http(&target) => _ = found.other.insert(key(&target)),
                Ok(target) => {
                    let first = || (RecordedBinding::cited_in(document, reference), source.clone());
                    found.http.entry(target).or_insert_with(first);
                }
            }
        }
        found
    }

    /// Takes in those of `more` that are not its own members.
    fn add(&mut self, more: Self) {
        for (target, (binding, document)) in more.http {
            let is_first =
                self.http.get(&target).is_none_or(|(_, first)| document.path < first.path);
            if is_first && !more.members.contains(&key(&target)) {
                self.http.insert(target, (binding, document));
            }
        }
        self.other.extend(more.other.difference(&more.members));
        self.unresolved += more.unresolved;
    }
}
