//! Where the references of a file lead from the address that it was served at, which is its base.

use refseal_core::without_query;

use super::purpose::Purposes;
use crate::Location;
use crate::entry::Relocate;
use crate::readers::Destination;
use crate::seal::{Cursor, Manifest, SealError, SealedFile};
use crate::verify::{Problem, Retargeted};

/// Enough to show what the other address does.
const EXAMPLES: usize = 20;

/// What a file's references come to at one address.
#[derive(Default)]
pub(super) struct Links<'a> {
    /// Each target and what it is for, with the sealed file that must be there if its spelling does not tell.
    pub targets: Vec<(String, Destination, Option<&'a str>)>,
    /// The bases that the file declares.
    pub bases: Vec<String>,
    /// The mismatch, if a reference no longer means what it was sealed as.
    pub problem: Option<Problem>,
}

/// A sealed file, at an address.
struct Placed<'a> {
    manifest: &'a Manifest,
    site: &'a Location,
    path: &'a str,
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

impl Placed<'_> {
    fn names(&self, target: &str) -> Named {
        if without_query(target) == without_query(self.at.uri()) {
            Named::File(self.path.to_owned())
        } else if let Some(member) = target.strip_prefix(&self.at.container_root(self.path)) {
            Named::Member(member.to_owned())
        } else if let Some(path) = self.site.path_of(target) {
            Named::File(self.manifest.served(&path).to_owned())
        } else {
            Named::Outside(target.to_owned())
        }
    }
}

/// Resolves the references of `file` at the address `found`.
pub(super) fn resolve<'a>(
    (manifest, cursor): (&'a Manifest, &mut Cursor),
    site: &Location,
    file: &SealedFile,
    found: &str,
    purposes: &Purposes,
) -> Result<Links<'a>, SealError> {
    let address = site.address(&file.path);
    let [own, other] = [&address, found].map(|address| Placed {
        manifest,
        site,
        path: &file.path,
        at: Location::of_document(&file.path, address),
    });
    let mut links = Links::default();
    let (mut moved, mut targets, mut is_unread) = (0, Vec::new(), false);
    for number in file.entries.clone() {
        let entry = cursor.entry(number)?;
        is_unread |= entry.is_unread();
        let base = |placed: &Placed| entry.address_after_move(manifest.location(), &placed.at);
        let Some((was, is)) = base(&own).zip(base(&other)) else { continue };
        let declared =
            entry.groups.iter().zip(entry.bases_at(&is)).filter(|it| it.0.declared.is_some());
        links.bases.extend(declared.filter_map(|(_, base)| Some(base?.uri().to_owned())));
        let mut meant = Vec::new();
        entry.replay_at(&was, |at| meant.push(at.new_target.map(str::to_owned)));
        let mut meant = meant.into_iter();
        entry.replay_at(&is, |at| {
            let (old, new) = (meant.next().flatten(), at.new_target);
            let (mut is_same, mut expected) = (old.as_deref() == new, None);
            if let (false, Some(old), Some(new)) = (is_same, &old, new) {
                let named = own.names(old);
                is_same = named == other.names(new);
                // Netlify serves pages in lower case. The visit shows whether the file is there too.
                if let Named::File(path) = &named
                    && (is_same || old.eq_ignore_ascii_case(new))
                {
                    (is_same, expected) = (true, manifest.file(path).map(|file| &*file.path));
                }
            }
            for destination in purposes.of(at.binding.reference) {
                links.targets.extend(new.map(|target| (target.to_owned(), destination, expected)));
            }
            moved += u64::from(!is_same);
            if !is_same && targets.len() < EXAMPLES {
                let base = at.new_base.map_or("", |base| base.uri());
                targets.push(Retargeted::new(&entry.name().to_string(), at.binding, base, new));
            }
        });
    }
    // Nothing shows that references which were never read are safe in another folder.
    let differs = moved > 0 || (is_unread && !folder(&address).eq_ignore_ascii_case(folder(found)));
    links.problem = differs.then(|| Problem::BaseMismatch {
        path: Some(file.path.to_string()),
        signed: manifest.location().address(&file.path),
        found: found.to_owned(),
        moved,
        targets,
    });
    Ok(links)
}

fn folder(address: &str) -> &str {
    without_query(address).rsplit_once('/').map_or("", |(folder, _)| folder)
}
