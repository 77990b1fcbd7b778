//! What a bundle's documents cite outside it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::io::{self, Read};
use std::sync::{Mutex, PoisonError};

use refseal_core::{Rules, without_fragment};
use refseal_readers::http;

use super::typed::{TextForm, TypedAddresses, with_scheme};
use super::{RecordError, RecordedBinding, SourceDocument};
use crate::bundle::Bundle;
use crate::entry::{Content, Treatment};
use crate::limits::DOCUMENT_BYTES;
use crate::seal::Seal;
use crate::verify::{self, Checks, Report};
use crate::{Digest, Error, Fixity, Item, Location, Note, Observer, Progress, Settings, Survey};

/// How a bundle is searched for what it cites.
pub struct CitedOptions<'a> {
    /// Whether to take the targets in mail. A request for one can tell the sender that it was
    /// read, or end a subscription.
    pub with_mail: bool,
    /// Gives the text of a PDF, a line for each line on its pages.
    pub pdf_text: &'a dyn Fn(&[u8]) -> io::Result<String>,
}

/// The distinct targets outside a bundle, but for those of forms and pings.
#[derive(Default)]
pub struct Cited {
    /// For each `http` or `https` URL, a binding of each target that is that URL but for a fragment.
    /// It is the first binding, in the first document by name that has one.
    pub by_url: BTreeMap<String, Vec<(RecordedBinding, SourceDocument)>>,
    /// The number of further such targets that only mail cites, unless mail was asked for.
    pub in_mail: usize,
    /// The document of each such target that no record may contain, and why not.
    pub refused: Vec<(String, RecordError)>,
    /// The number of targets in other schemes.
    pub other_schemes: usize,
    /// How often a reference has no target.
    pub unresolved: usize,
    /// The parts of the bundle whose references are not known.
    pub notes: Vec<Note>,
    /// Each document whose text was not searched for typed addresses, and why not.
    pub unsearched: Vec<(String, io::Error)>,
    /// The number of lines of a list that are no `http` or `https` address.
    pub other_lines: usize,
}

/// Collects the targets of a bundle's items, as several threads read them.
struct Collector<'a> {
    location: &'a Location,
    seal: Option<Digest>,
    with_mail: bool,
    state: Mutex<Collected>,
}

#[derive(Default)]
struct Collected {
    all: Targets,
    /// What the members of each container cite, until the container itself is met.
    containers: HashMap<String, Targets>,
    /// The files whose text may have typed addresses.
    with_text: BTreeMap<String, (TextForm, Fixity)>,
    unread: Vec<Note>,
}

impl Collector<'_> {
    fn add(&self, item: &Item) {
        let found = Targets {
            is_mail: !self.with_mail && is_mail(item),
            ..Targets::of(item, self.location, self.seal)
        };
        let (path, state) =
            (item.name.path, &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner));
        if let Treatment::Unread(reason) = &item.treatment {
            state
                .unread
                .push(Note::Unread { path: item.name.to_string(), reason: reason.to_string() });
        }
        if item.name.member.is_some() {
            let container = state.containers.entry(path.to_owned()).or_default();
            container.members.extend(item.address.into_iter().chain(item.content_id).map(key));
            container.is_mail |= found.is_mail;
            return container.add(found);
        }
        // A container comes after its members, which are cited with the digest of its file.
        let Content::File(content) = item.content else { return };
        let mut members = state.containers.remove(path).unwrap_or_default();
        members.http.values_mut().for_each(|(_, document)| document.content = content);
        let is_mail = found.is_mail || members.is_mail;
        for targets in [found, members] {
            if is_mail {
                let outside =
                    targets.http.into_keys().filter(|url| !targets.members.contains(&key(url)));
                state.all.mail.extend(outside);
            } else {
                state.all.add(targets);
            }
        }
        let is_skipped = matches!(item.treatment, Treatment::BytesOnly | Treatment::Unread(_));
        if let Some(form) =
            TextForm::of(path, self.location.document().is_some()).filter(|_| !is_skipped)
        {
            state.with_text.insert(path.to_owned(), (form, content));
        }
    }

    /// Adds the typed addresses in the files of `survey`. `notes` are those of a verdict, if there is one.
    fn finish(self, survey: &Survey, options: &CitedOptions, notes: Option<&[Note]>) -> Cited {
        let Collected { mut all, with_text, unread, .. } =
            self.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        let (mut unsearched, mut other_lines) = (Vec::new(), 0);
        for (path, (form, content)) in with_text {
            let bytes = read_again(survey, &path, content);
            match bytes.and_then(|bytes| form.search(&bytes, options.pdf_text)) {
                Ok(typed) => {
                    other_lines += typed.other_lines;
                    let document = SourceDocument {
                        content,
                        seal: self.seal,
                        address: None,
                        path: Some(path),
                    };
                    all.add_typed(typed, form, &document, self.location);
                }
                Err(cause) => unsearched.push((path, cause)),
            }
        }
        Cited { unsearched, other_lines, ..Cited::new(all, notes.unwrap_or(&unread)) }
    }
}

/// What is recorded must be about the bytes whose digest it names.
fn read_again(survey: &Survey, path: &str, content: Fixity) -> io::Result<Vec<u8>> {
    DOCUMENT_BYTES.check(content.size).map_err(io::Error::other)?;
    let mut bytes = Vec::new();
    survey.open(path)?.take(content.size + 1).read_to_end(&mut bytes)?;
    if Fixity::of(&bytes) != content {
        return Err(io::Error::other("it changed while it was being read"));
    }
    Ok(bytes)
}

impl Cited {
    /// Verifies `bundle`, and gives what it cites, or else the report of why it fails.
    pub fn by(
        bundle: &Bundle,
        seal: &Seal,
        checks: &Checks,
        options: &CitedOptions,
        progress: &dyn Progress,
    ) -> Result<Result<Self, Box<Report>>, Error> {
        let (location, with_mail) = (seal.unverified_manifest().location(), options.with_mail);
        let collector =
            Collector { location, seal: Some(seal.id()), with_mail, state: Mutex::default() };
        let observer = Observer { detail: false, each: &|item| collector.add(item) };
        match verify::verify_observed(bundle, seal, checks, Some(observer), progress)?.verified() {
            Ok(verified) => Ok(Ok(collector.finish(
                &Survey::as_sealed(bundle, seal)?,
                options,
                Some(verified.report().notes()),
            ))),
            Err(report) => Ok(Err(report)),
        }
    }

    /// What a bundle with no seal cites. `base` is where it was found, if that is known.
    pub fn by_unsealed(
        bundle: &Bundle,
        base: Option<&str>,
        options: &CitedOptions,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let survey = Survey::new(bundle, Settings::at(bundle.location(base)?))?;
        let collector = Collector {
            location: survey.location(),
            seal: None,
            with_mail: options.with_mail,
            state: Mutex::default(),
        };
        survey.read_all(Observer { detail: false, each: &|item| collector.add(item) }, progress)?;
        Ok(collector.finish(&survey, options, None))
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
            in_mail: targets.mail.iter().filter(|url| !targets.http.contains_key(*url)).count(),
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
    /// A saved page has its images under their web addresses, so those are not outside it.
    members: HashSet<Digest>,
    /// Whether they are those of mail, which is to be left out.
    is_mail: bool,
    /// The targets that were left out for that reason.
    mail: HashSet<String>,
}

impl Targets {
    fn of(item: &Item, location: &Location, seal: Option<Digest>) -> Self {
        let mut found = Self::default();
        let (Some(document), Content::File(content)) = (item.document, item.content) else {
            return found;
        };
        let source =
            SourceDocument { content, seal, address: None, path: Some(item.name.to_string()) };
        let container = location.container_root(item.name.path);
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

    /// Takes in the addresses in the text of `document`, but for those that are links already.
    fn add_typed(
        &mut self,
        typed: TypedAddresses,
        form: TextForm,
        document: &SourceDocument,
        location: &Location,
    ) {
        let is_own = |other: &SourceDocument| other.content == document.content;
        let linked = self.http.iter().filter(|(_, (_, other))| is_own(other));
        let linked = BTreeSet::from_iter(linked.map(|(target, _)| target.clone()));
        for address in typed.addresses {
            // Markdown makes a link of a bare `www.`, with the scheme `http`.
            if linked.contains(&format!("http://{address}")) {
                continue;
            }
            let binding = RecordedBinding::absolute(&with_scheme(&address), Rules::Whatwg);
            let target = binding.as_ref().map_or(address, |binding| binding.target().to_owned());
            // In a PDF, the text of a link may break off at the end of a line.
            let is_start_of_link = form == TextForm::Pdf
                && linked
                    .range(target.clone()..)
                    .next()
                    .is_some_and(|link| link.starts_with(&target));
            if !is_start_of_link && location.path_of(&target).is_none() {
                self.http.entry(target).or_insert((binding, document.clone()));
            }
        }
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
