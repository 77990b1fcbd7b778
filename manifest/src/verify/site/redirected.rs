//! What it means that a file is served from another address than its own. That address is its base.

use crate::Location;
use crate::entry::Treatment;
use crate::host::{before, served};
use crate::seal::{Cursor, Manifest, SealError, SealedFile};
use crate::verify::{Problem, Retargeted};

/// Enough to show what the redirect does.
const EXAMPLES: usize = 20;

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
        if before(target, &['?', '#']) == before(self.at.uri(), &['?']) {
            Named::File(self.path.to_owned())
        } else if let Some(member) = target.strip_prefix(&self.at.container_root(self.path)) {
            Named::Member(member.to_owned())
        } else if let Some(path) = self.site.path_of(target) {
            Named::File(served(self.manifest, &path).to_owned())
        } else {
            Named::Outside(target.to_owned())
        }
    }
}

/// The problem, if `file` means something else at the address `found` than at its own in `site`.
pub(super) fn check(
    (manifest, cursor): (&Manifest, &mut Cursor),
    site: &Location,
    file: &SealedFile,
    found: &str,
) -> Result<Option<Problem>, SealError> {
    let asked = site.address(&file.path);
    let [own, other] = [&asked, found].map(|address| {
        let (uri, document) = (address.to_owned(), Some(file.path.to_string()));
        Placed { manifest, site, path: &file.path, at: Location { uri, document, ..*site } }
    });
    let (mut moved, mut targets, mut unknown) = (0, Vec::new(), false);
    for number in file.entries.clone() {
        let entry = cursor.entry(number)?;
        unknown |= matches!(entry.header.treatment, Treatment::BytesOnly | Treatment::Unread(_));
        let base = |placed: &Placed| entry.address_after_move(manifest.location(), &placed.at);
        let Some((was, is)) = base(&own).zip(base(&other)) else { continue };
        let mut meant = Vec::new();
        entry.replay_at(&was, |at| {
            meant.push(at.new_target.map(|it| (it.to_owned(), own.names(it))))
        });
        let mut meant = meant.into_iter();
        entry.replay_at(&is, |at| {
            let (target, named) = meant.next().flatten().unzip();
            if target.as_deref() == at.new_target
                || named == at.new_target.map(|it| other.names(it))
            {
                return;
            }
            moved += 1;
            if targets.len() < EXAMPLES {
                let (document, base) = (entry.name().to_string(), at.new_base.map(|it| it.uri()));
                targets.push(Retargeted::new(
                    &document,
                    at.binding,
                    base.unwrap_or(""),
                    at.new_target,
                ));
            }
        });
    }
    // Nothing shows that references which were never read are safe in another folder.
    let differs = moved > 0 || (unknown && folder(&asked) != folder(found));
    Ok(differs.then(|| Problem::BaseMismatch {
        path: Some(file.path.to_string()),
        signed: manifest.location().address(&file.path),
        found: found.to_owned(),
        moved,
        targets,
    }))
}

fn folder(address: &str) -> Option<&str> {
    before(address, &['?']).rsplit_once('/').map(|(folder, _)| folder)
}
