//! Where the references of a file lead from the address that it was served at, which is its base.

use refseal_core::without_query;
use refseal_manifest::Location;
use refseal_manifest::entry::{Entry, Relocate};
use refseal_manifest::limits::DOCUMENT_BYTES;
use refseal_manifest::seal::{Cursor, SealError, SealedFile};
use refseal_manifest::verify::{Problem, Retargeted};
use refseal_readers::Destination;
use refseal_readers::loading::{Loaded, Served};

use crate::fetch::{Response, escape_plus};
use crate::media_type::Use;
use crate::plan::{Target, Visit};
use crate::purpose::Purposes;
use crate::server::Site;

/// Enough to show what the other address does.
const EXAMPLES: usize = 20;

/// What a file's references come to at one address.
#[derive(Default)]
pub(crate) struct Links<'a> {
    pub targets: Vec<Target<'a>>,
    /// The mismatch, if a reference no longer means what it was sealed as.
    pub problem: Option<Problem>,
}

/// A sealed file, at an address.
struct Placed<'s, 'a> {
    site: &'s Site<'a>,
    path: &'s str,
    /// That address, as if the file were a bundle by itself.
    at: Location,
}

/// What a target names, whichever way it is spelled.
#[derive(PartialEq, Eq)]
enum Named {
    File(String),
    Member(String),
    Outside(String),
}

/// What becomes of a reference at the address where its file was found.
enum Meaning<'a> {
    /// It has the same meaning. This sealed file must be at its target, if that is spelled otherwise.
    Kept(Option<&'a str>),
    Changed,
}

/// A file at its own address, and where it was found.
struct Places<'s, 'a> {
    own: Placed<'s, 'a>,
    found: Placed<'s, 'a>,
    links: Links<'a>,
    moved: u64,
    examples: Vec<Retargeted>,
    is_unread: bool,
}

impl Placed<'_, '_> {
    fn names(&self, target: &str) -> Named {
        if without_query(target) == without_query(self.at.uri()) {
            Named::File(self.path.to_owned())
        } else if let Some(member) = target.strip_prefix(&self.at.container_root(self.path)) {
            Named::Member(member.to_owned())
        } else if let Some(path) = self.site.location.path_of(target) {
            Named::File(self.site.manifest.served(&path).to_owned())
        } else {
            Named::Outside(target.to_owned())
        }
    }
}

impl<'s, 'a> Places<'s, 'a> {
    fn new(site: &'s Site<'a>, file: &'s SealedFile, found: &str) -> Self {
        let own = site.location.address(&file.path);
        let found = if found == escape_plus(&own) { &own } else { found };
        let [own, found] = [&own, found].map(|address| Placed {
            site,
            path: &file.path,
            at: Location::of_document(&file.path, address),
        });
        Self {
            own,
            found,
            links: Links::default(),
            moved: 0,
            examples: Vec::new(),
            is_unread: false,
        }
    }

    /// Compares a reference's target at the own address with that at the other.
    fn meaning(&self, old: Option<&str>, new: Option<&str>) -> Meaning<'a> {
        if old == new {
            return Meaning::Kept(None);
        }
        let Some((old, new)) = old.zip(new) else { return Meaning::Changed };
        let named = self.own.names(old);
        let is_same = named == self.found.names(new);
        match named {
            // Netlify serves pages in lower case. The visit shows whether the file is there too.
            Named::File(path) if is_same || old.eq_ignore_ascii_case(new) => {
                Meaning::Kept(self.own.site.manifest.file(&path).map(|file| &*file.path))
            }
            _ if is_same => Meaning::Kept(None),
            _ => Meaning::Changed,
        }
    }

    fn add(&mut self, entry: &Entry, purposes: &Purposes) {
        self.is_unread |= entry.is_unread();
        let signed = self.own.site.manifest.location();
        let Some(own) = entry.address_after_move(signed, &self.own.at) else { return };
        let Some(found) = entry.address_after_move(signed, &self.found.at) else { return };
        let mut meant = Vec::new();
        entry.replay_at(&own, |at| meant.push(at.new_target.map(str::to_owned)));
        let mut meant = meant.into_iter();
        entry.replay_at(&found, |at| {
            let file = match self.meaning(meant.next().flatten().as_deref(), at.new_target) {
                Meaning::Kept(file) => file,
                Meaning::Changed => {
                    self.moved += 1;
                    if self.examples.len() < EXAMPLES {
                        let base = at.new_base.map_or("", |base| base.uri());
                        self.examples.push(Retargeted::new(
                            &entry.name().to_string(),
                            at.binding,
                            base,
                            at.new_target,
                        ));
                    }
                    None
                }
            };
            let Some(url) = at.new_target else { return };
            let uses = purposes.of(at.binding.reference);
            self.links.targets.extend(uses.map(|destination| Target {
                url: url.to_owned(),
                destination,
                file,
            }));
        });
    }

    fn is_in_other_folder(&self) -> bool {
        !folder(self.own.at.uri()).eq_ignore_ascii_case(folder(self.found.at.uri()))
    }

    fn mismatch(&mut self) -> Problem {
        Problem::BaseMismatch {
            path: Some(self.own.path.to_owned()),
            signed: self.own.site.manifest.location().address(self.own.path),
            found: self.found.at.uri().to_owned(),
            moved: self.moved,
            targets: std::mem::take(&mut self.examples),
        }
    }
}

/// Resolves the references that today's readers find in `file`, at the address `found`.
pub(crate) fn resolve<'a>(
    site: &Site<'a>,
    cursor: &mut Cursor,
    file: &SealedFile,
    found: &str,
) -> Result<Links<'a>, SealError> {
    // A file that failed at its own address leads nowhere: which references are forms is not known.
    let Some(references) = site.references[&*file.path].get() else { return Ok(Links::default()) };
    let mut places = Places::new(site, file, found);
    match &references.todays_entries {
        Some(entries) => {
            for entry in entries {
                places.add(&Entry::decode(entry)?, &references.purposes);
            }
        }
        None => {
            for number in file.entries.clone() {
                places.add(&cursor.entry(number)?, &references.purposes);
            }
        }
    }
    // Nothing shows that references which were never read are safe in another folder.
    if places.moved > 0 || (places.is_unread && places.is_in_other_folder()) {
        places.links.problem = Some(places.mismatch());
    }
    Ok(places.links)
}

/// What a browser goes on to load, if it gets `response` from `address`.
pub(crate) fn loads(visit: &Visit, response: &Response, address: &str) -> Loaded {
    let is_inert = visit.destination() == Destination::Document
        && matches!(Use::of_response(response), Some(Use::Data | Use::Pdf));
    if is_inert
        || !visit.request.may_load_more()
        || DOCUMENT_BYTES.check(response.body.fixity.size).is_err()
    {
        return Loaded::default();
    }
    let (media_type, body) =
        (response.head.joined("content-type"), response.body.bytes().unwrap_or_default());
    visit.request.on_page_at(address).read(&Served {
        address,
        media_type: media_type.as_deref(),
        body: &body,
    })
}

/// The mismatch, if a redirect gives other targets to loads that no entry has, such as the imports
/// of a script that is named as a text file. `loaded` is what `response` loads where it was found.
pub(crate) fn moved_loads(
    site: &Site,
    file: &SealedFile,
    visit: &Visit,
    response: &Response,
    loaded: &Loaded,
) -> Option<Problem> {
    let mut places = Places::new(site, file, &response.address);
    if loaded.loads.is_empty() || !places.is_in_other_folder() {
        return None;
    }
    let meant = loads(visit, response, places.own.at.uri());
    let pairs = meant.loads.iter().zip(&loaded.loads).filter(|(load, _)| !load.depends_on_page);
    let meanings =
        pairs.map(|(old, new)| places.meaning(Some(old.request.url()), Some(new.request.url())));
    places.moved = meanings.filter(|meaning| matches!(meaning, Meaning::Changed)).count() as u64;
    (places.moved > 0).then(|| places.mismatch())
}

fn folder(address: &str) -> &str {
    without_query(address).rsplit_once('/').map_or("", |(folder, _)| folder)
}
