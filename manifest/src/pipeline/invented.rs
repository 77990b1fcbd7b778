//! Finds the references whose targets a made-up base would invent.

use refseal_core::{BaseSource, Reach, without_query};

use super::Item;
use crate::document::Document;
use crate::{DEFAULT_BASE, Invented, Location};

/// How a base stands to the made-up one.
#[derive(Clone, Copy, PartialEq)]
enum BaseKind {
    /// It owes nothing to it.
    Real,
    /// It lies this many folders down in the bundle.
    Inside(usize),
    /// It depends on what lies around the bundle, which nobody has said.
    Outside,
}

impl BaseKind {
    fn of(uri: &str) -> Self {
        let depth = |path: &str| without_query(path).matches('/').count();
        uri.strip_prefix(DEFAULT_BASE).map_or(Self::Real, |path| Self::Inside(depth(path)))
    }

    /// Whether a reference of this reach gets outside. Surplus `..` leaves no trace in a target, so
    /// the reach decides and not the target.
    fn is_left_by(self, reach: Reach) -> bool {
        match (self, reach) {
            (Self::Real, _) | (_, Reach::Absolute) | (Self::Inside(_), Reach::Document) => false,
            (Self::Inside(depth), Reach::Path { up }) => up > depth,
            (Self::Outside, _) | (_, Reach::Network | Reach::Root) => true,
        }
    }
}

/// The distinct references of `document` that leave the bundle, sorted.
fn references(document: &Document) -> Vec<&str> {
    let mut kinds = vec![BaseKind::of(document.bases()[0].base.uri())];
    // Two declarations can come to one base by different ways, so each scope is followed by itself.
    for (id, parent) in document.reading().scopes().skip(1) {
        let outer = kinds[parent.0 as usize];
        let reach = document.declared_in(id).map(|text| document.base_of(parent).base.reach(text));
        kinds.push(match reach {
            Some(Reach::Absolute) => BaseKind::Real,
            Some(reach) if outer.is_left_by(reach) => BaseKind::Outside,
            Some(_) if outer != BaseKind::Real => BaseKind::of(document.base_of(id).base.uri()),
            _ => outer,
        });
    }
    let mut leaving: Vec<_> = document
        .references()
        .filter(|found| {
            kinds[found.occurrence.scope.0 as usize].is_left_by(found.base.base.reach(found.text))
        })
        .filter(|found| found.obstacle().is_none())
        .collect();
    leaving.sort_unstable_by_key(|found| found.text);
    leaving.dedup_by_key(|found| found.text);
    leaving.into_iter().filter(|found| found.target().is_ok()).map(|found| found.text).collect()
}

/// The references of `item` that leave a bundle which was given no base.
pub(crate) fn invented(location: &Location, item: &Item) -> Vec<Invented> {
    let document = item.document.filter(|_| location.source() == BaseSource::Default);
    let found = document.map(references).unwrap_or_default().into_iter();
    found.map(|text| Invented { document: item.name.to_string(), reference: text.into() }).collect()
}
