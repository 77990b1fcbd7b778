//! What a visitor sees of a page, and how that differs between two captures.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use encoding_rs::UTF_8;
use refseal_core::without_fragment;
use refseal_readers::limits::DOCUMENT_BYTES;
use refseal_readers::loading::{PageRequest, Served};
use refseal_readers::{Format, MarkupText, Role};

use crate::changed_words::passages;
use crate::credentials::without_credentials;
use crate::http::MediaType;
use crate::limits::LISTED_CHANGES;
use crate::loading::declared_encoding;
use crate::{Capture, Difference, Digest, Fixity, Outline, Reader, ShownLink, TargetState};

/// The text, links and images of a page.
#[derive(Clone, Debug, Default)]
pub struct Shown {
    text: String,
    outline: Outline,
    /// If no browser ran the page: its own scripts and styles, which could show anything.
    code: String,
}

impl Shown {
    /// What a browser showed of `capture`. `images` are the addresses of its images, in order.
    pub fn in_browser(
        capture: &Capture,
        address: &str,
        text: String,
        links: Vec<ShownLink>,
        images: &[String],
    ) -> Self {
        let outline = Outline {
            address: without_credentials(address),
            links,
            images: media(capture, images),
        };
        Self { text, outline, code: String::new() }
    }

    /// What the `body` of a plain fetch of `target` says, if it is a page or plain text.
    pub fn in_body(capture: &Capture, target: &str, body: &[u8]) -> Option<Self> {
        let fetch = &capture.fetch;
        let media_type = MediaType::extract(fetch.media_type.as_deref()?)?;
        let is_page = matches!(media_type.format(), Some(Format::Html | Format::Xhtml));
        if !is_page && media_type.essence != "text/plain" {
            return None;
        }
        let (body, address) =
            (&*fetch.decoded(body)?, &without_credentials(fetch.final_target(target)));
        let (text, _, is_damaged) = media_type
            .charset
            .or(declared_encoding(body).filter(|_| is_page))
            .unwrap_or(UTF_8)
            .decode(body);
        if is_damaged {
            return None;
        }
        if !is_page {
            return Some(Self { text: text.into_owned(), ..Self::default() });
        }
        let served = Served { address, media_type: fetch.media_type.as_deref(), body };
        let document = PageRequest::page(address).read(&served).document?;
        let (mut links, mut loads) = (Vec::new(), Vec::new());
        for reference in document.references() {
            let target = reference.target().ok().map(|target| without_credentials(&target));
            if reference.occurrence.role == Role::Resource {
                loads.extend(target);
            } else {
                let (reference, base) =
                    (without_credentials(reference.text), reference.base.base.uri().to_owned());
                links.push(ShownLink { reference, base, target, replayed: None });
            }
        }
        let MarkupText { text, code } = MarkupText::of(&text);
        Some(Self {
            text,
            outline: Outline { address: String::new(), links, images: media(capture, &loads) },
            code,
        })
    }

    /// Reads back what a record's `capture` of `target` showed, unless its files are gone.
    pub(crate) fn stored(capture: &Capture, target: &str, reader: &Reader) -> Option<Self> {
        let read = |file: Option<Fixity>| {
            let (file, mut bytes) = (file?, Vec::new());
            DOCUMENT_BYTES.check(file.size).ok()?;
            reader.copy_stored(file, &mut bytes).ok().map(|()| bytes)
        };
        let Some(rendering) = &capture.rendering else {
            return Self::in_body(capture, target, &read(capture.content)?);
        };
        let text = String::from_utf8(read(rendering.text)?).ok()?;
        Some(Self {
            text,
            outline: serde_json::from_slice(&read(rendering.outline)?).ok()?,
            code: String::new(),
        })
    }

    /// Its text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its links and images.
    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    /// How `now` differs in its text, links and images.
    fn changes(&self, now: &Self) -> Vec<Difference> {
        let images =
            (self.outline.images != now.outline.images).then(|| "it shows other images".to_owned());
        let parts = [
            ("text", passages(&self.text, &now.text)),
            ("links", changed_links(&self.outline.links, &now.outline.links)),
            ("images", Vec::from_iter(images)),
        ];
        let mut changes = Vec::new();
        for (part, mut messages) in parts {
            if let Some(more @ 1..) = messages.len().checked_sub(LISTED_CHANGES.most as usize) {
                messages.truncate(LISTED_CHANGES.most as usize);
                messages.push(format!("and {more} more changes"));
            }
            changes.extend(
                messages
                    .into_iter()
                    .map(|message| Difference::of_page(part, TargetState::Changed, message)),
            );
        }
        changes
    }
}

/// What identifies each of `addresses`, and then each other image, sound and video of `capture`.
fn media(capture: &Capture, addresses: &[String]) -> Vec<String> {
    let (mut by_url, mut others) = (HashMap::new(), BTreeSet::new());
    for resource in &capture.resources {
        let essence = resource.fetch.essence().unwrap_or_default();
        let is_medium = ["image/", "audio/", "video/"].iter().any(|kind| essence.starts_with(kind));
        let content = resource
            .content
            .filter(|_| is_medium || resource.fetch.succeeded())
            .map(|content| content.sha256);
        by_url.insert(without_credentials(without_fragment(resource.binding.target())), content);
        others.extend(content.filter(|_| is_medium));
    }
    let mut all = Vec::new();
    for address in addresses {
        // Such an address is made up anew for each visit.
        let address =
            if address.starts_with("blob:") { "blob:" } else { without_fragment(address) };
        let content = by_url.get(&without_credentials(address)).copied().flatten();
        all.push(content.unwrap_or_else(|| Digest::of(address.as_bytes())));
    }
    let shown = BTreeSet::from_iter(all.iter().copied());
    all.iter().chain(others.difference(&shown)).map(Digest::to_string).collect()
}

/// In words: the references that lead elsewhere, and the targets that are gone or new.
fn changed_links(then: &[ShownLink], now: &[ShownLink]) -> Vec<String> {
    let targets =
        |links: &[ShownLink]| Vec::from_iter(links.iter().map(|link| link.target.clone()));
    if targets(then) == targets(now) {
        return Vec::new();
    }
    let (mut gone, mut new) = (only_in(then, now), only_in(now, then));
    let mut messages = Vec::new();
    let mut by_reference: BTreeMap<_, _> =
        new.iter().map(|(target, reference)| (*reference, *target)).collect();
    gone.retain(|old, reference| {
        let Some(moved) = by_reference.remove(reference) else { return true };
        new.remove(moved);
        messages.push(format!("`{reference}` led to {old}, and leads to {moved}"));
        false
    });
    messages.extend(gone.keys().map(|target| format!("the link to {target} is gone")));
    messages.extend(new.keys().map(|target| format!("a link to {target} is new")));
    if messages.is_empty() {
        messages.push("its links have the same targets, in another order or number".to_owned());
    }
    messages
}

/// Each target of `links` that `others` lack, with a reference that leads there.
fn only_in<'a>(links: &'a [ShownLink], others: &[ShownLink]) -> BTreeMap<&'a str, &'a str> {
    let others = BTreeSet::from_iter(others.iter().filter_map(|link| link.target.as_deref()));
    let all = links.iter().filter_map(|link| Some((link.target.as_deref()?, &*link.reference)));
    all.filter(|(target, _)| !others.contains(target)).collect()
}

/// Rewrites `differences`, which are those of the bytes, by what a visitor saw `then` and sees `now`.
pub(crate) fn explain(
    (then, shown): (&Capture, Option<&Shown>),
    now: &Capture,
    differences: &mut Vec<Difference>,
) {
    let is_rendered = now.rendering.is_some();
    if !then.fetch.succeeded() || !now.fetch.succeeded() || then.rendering.is_some() != is_rendered
    {
        return;
    }
    let pages = shown.zip(now.shown.as_ref());
    let files =
        |capture: &Capture| capture.rendering.as_ref().and_then(|seen| seen.text.zip(seen.outline));
    let mut changes = match (pages, files(then).zip(files(now))) {
        (Some((old, new)), _) => old.changes(new),
        // Without the files, their digests still tell whether anything changed.
        (None, Some((old, new))) if old == new => Vec::new(),
        (None, Some(_)) => vec![Difference::of_page(
            "text",
            TargetState::Changed,
            "other text, links or images".to_owned(),
        )],
        (None, None) => return,
    };
    // Styles, canvases and closed shadow trees show only in the picture. With the same bytes, another
    // picture is only another moment of an animation.
    let picture = |capture: &Capture| capture.rendering.as_ref().and_then(|seen| seen.picture);
    let has_other_bytes =
        differences.iter().any(|difference| difference.verdict > Some(TargetState::Moved));
    if changes.is_empty() && has_other_bytes && picture(then) != picture(now) {
        let message = "it has the same text, links and images, but looks different".to_owned();
        changes.push(Difference::of_page("picture", TargetState::Changed, message));
    }
    let has_same_code = pages.is_some_and(|(old, new)| old.code == new.code);
    let missed = BTreeSet::from_iter(
        now.missed().map(|resource| without_fragment(resource.binding.target())),
    );
    for difference in differences.iter_mut().filter(|difference| difference.verdict.is_some()) {
        let is_own_content = difference.resource.is_none() && difference.part == "content";
        let is_missed = difference.resource.as_deref().is_some_and(|url| missed.contains(url));
        // A browser has shown what the other bytes come to. Without one, only the page's own are known.
        let is_explained = match is_rendered {
            true => {
                is_own_content
                    || (difference.resource.is_some() && (changes.is_empty() || !is_missed))
            }
            false => is_own_content && changes.is_empty() && has_same_code,
        };
        if is_explained {
            difference.verdict = changes.is_empty().then_some(TargetState::SameText);
        }
    }
    let is_moved =
        differences.iter().any(|difference| difference.verdict == Some(TargetState::Moved));
    if let Some((old, new)) = pages.filter(|_| !is_moved) {
        let [old, new] = [old, new].map(|page| without_fragment(&page.outline.address));
        if old != new {
            differences.push(Difference::of_page(
                "redirects",
                TargetState::Moved,
                format!("it is now at {new}"),
            ));
        }
    }
    differences.extend(changes);
}
