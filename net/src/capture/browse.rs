//! One target in a browser, whose every request the fetcher makes in its place.

use std::sync::PoisonError;
use std::time::Instant;

use jiff::Timestamp;
use refseal_manifest::log::{Capture, LeftOut, LogError, Omission, Rendering, Shown, ShownLink};

use super::fetcher::{FetchError, Fetched, Fetcher, Job};
use super::relay::Relay;
use crate::browser::{
    Browser, Chromium, LANGUAGE, Profile, ShownDocument, ShownPage, Visit, WINDOW,
};

/// The browser in which a [`Job`] is to be shown.
#[derive(Clone, Copy)]
pub struct InBrowser<'a> {
    /// The program.
    pub chromium: &'a Chromium,
    /// The state with which it is signed in, if it is to be.
    pub profile: Option<&'a Profile>,
}

impl Fetcher {
    pub(super) fn browse(
        &self,
        job: &Job,
        InBrowser { chromium, profile }: InBrowser,
    ) -> Result<Fetched, FetchError> {
        let idle = || self.idle_browsers.lock().unwrap_or_else(PoisonError::into_inner);
        let used = idle().pop();
        let mut browser = used.map_or_else(|| Browser::start(chromium), Ok)?;
        let mut rendering = Rendering {
            width: WINDOW.0,
            height: WINDOW.1,
            browser: browser.product.clone(),
            profile: profile.is_some(),
            language: LANGUAGE.to_owned(),
            user_agent: browser.user_agent.clone(),
            ..Rendering::default()
        };

        // The last third of the time is for reading the page and taking its picture.
        let (time, start, timeout) = (Timestamp::now(), Instant::now(), self.options.timeout);
        let visit = Visit {
            url: job.target,
            profile,
            loaded_by: start + timeout * 2 / 3,
            deadline: start + timeout,
        };
        let relay = Relay::new(self, job, &visit, &rendering.user_agent);
        let page = browser.visit(&visit, &|request| relay.answer(request));
        if browser.is_reusable() {
            idle().push(browser);
        }

        let (mut capture, page_body) = relay.finish()?;
        let address = page.documents.first().map(|document| &*document.address);
        if address.is_some_and(|address| capture.fetch.is_login_at(job.target, address, &page_body))
        {
            capture.left_out.push(LeftOut { count: 1, reason: Omission::Login });
        }
        keep_page(job, page, &mut capture, &mut rendering)?;
        capture.rendering = Some(rendering);
        Ok(Fetched { time, capture })
    }
}

/// Stores what `page` showed, and names those files in `rendering`.
fn keep_page(
    job: &Job,
    page: ShownPage,
    capture: &mut Capture,
    rendering: &mut Rendering,
) -> Result<(), LogError> {
    let ShownPage { documents, picture, blocked, cut_off } = page;
    (rendering.blocked, rendering.cut_off) = (blocked, cut_off);
    let Some(first) = documents.first() else { return Ok(()) };
    let texts = documents.iter().filter(|document| !document.text.is_empty());
    let text = texts.flat_map(|document| [&*document.text, "\n"]).collect();
    let links = Vec::from_iter(documents.iter().flat_map(links_of));
    let images =
        Vec::from_iter(documents.iter().flat_map(|document| document.images.iter().cloned()));
    rendering.differing_links = links.iter().filter(|link| link.replayed.is_some()).count() as u64;

    let shown = Shown::in_browser(capture, &first.address, text, links, &images);
    let outline = serde_json::to_vec_pretty(shown.outline()).expect("an outline has only text");
    let keep =
        |bytes: &[u8]| Ok::<_, LogError>(Some(job.keep(bytes)?).filter(|file| !job.bars(*file)));
    (rendering.text, rendering.outline) = (keep(shown.text().as_bytes())?, keep(&outline)?);
    if let Some(picture) = picture {
        rendering.picture = keep(&picture)?;
    }
    capture.shown = Some(shown);
    Ok(())
}

fn links_of(document: &ShownDocument) -> impl Iterator<Item = ShownLink> {
    document.links.iter().filter_map(|(reference, target)| {
        ShownLink::new(reference, &document.base, target.as_deref(), &document.encoding)
    })
}
