//! What a browser requests an address for. Servers choose image formats and fallback pages by it.

use std::collections::{BTreeSet, HashMap};

use refseal_core::Components;
use refseal_readers::Destination::{self, Image, Module, Other, Script, Style};
use refseal_readers::{Document, Role};

/// One for each `Accept` that browsers send.
pub(crate) const EACH_ACCEPT: [Destination; 4] = [Destination::Document, Style, Image, Other];

pub(crate) fn accept(destination: Destination) -> &'static str {
    match destination {
        Destination::Document => "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
        Style => "text/css,*/*;q=0.1",
        Image => "image/avif,image/webp,image/*,*/*;q=0.8",
        _ => "*/*",
    }
}

/// What the file at `url` is most likely requested for, by its name.
pub(crate) fn of_name(url: &str) -> Destination {
    let path = Components::split(url).path;
    let essence = mime_guess::from_path(path).first_raw().unwrap_or_default();
    match essence.split_once('/').unwrap_or_default() {
        _ if path.ends_with(".mjs") => Module,
        (_, kind) if kind.ends_with("javascript") => Script,
        (_, "css") => Style,
        ("image", _) => Image,
        ("audio" | "video" | "font", _) | (_, "json" | "wasm" | "font-woff") => Other,
        _ => Destination::Document,
    }
}

/// What each reference of one file is requested for. A form's or a ping's is not requested.
#[derive(Default)]
pub(crate) struct Purposes(HashMap<Box<str>, BTreeSet<Destination>>);

impl Purposes {
    pub(crate) fn add(&mut self, document: &Document) {
        for reference in document.references() {
            let (role, destination) = (reference.occurrence.role, reference.occurrence.destination);
            let destinations: &[_] = match (role, destination) {
                (role, _) if !role.is_fetched() => &[],
                (Role::Link, _) => &[Destination::Document],
                // A stylesheet does not say which of its URLs are images.
                (_, Other) => match of_name(reference.text) {
                    Destination::Document => &[Image, Other],
                    Script | Module => &[Other],
                    named => &[named],
                },
                _ => &[destination],
            };
            self.0.entry(reference.text.into()).or_default().extend(destinations);
        }
    }

    /// Forgets the plain links, since one of these is kept for every file of a site.
    pub(crate) fn shrunk(mut self) -> Self {
        self.0.retain(|_, destinations| !destinations.iter().eq([&Destination::Document]));
        self.0.shrink_to_fit();
        self
    }

    pub(crate) fn of(&self, reference: &str) -> impl Iterator<Item = Destination> {
        let listed = self.0.get(reference);
        listed
            .into_iter()
            .flatten()
            .copied()
            .chain(listed.is_none().then_some(Destination::Document))
    }
}
