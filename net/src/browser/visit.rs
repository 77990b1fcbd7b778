//! Loads a page, scrolls to its end, waits until it is quiet, and takes what it shows.

use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};

use super::limits::{BLOCKED, PICTURE_SIDE, QUIET};
use super::pipe::text;
use super::tab::{Answer, Browser, Tab, WINDOW};
use super::{BrowserError, Profile};

/// One page to show.
pub(crate) struct Visit<'a> {
    pub url: &'a str,
    pub profile: Option<&'a Profile>,
    /// When the page is taken as it is, quiet or not.
    pub loaded_by: Instant,
    /// When it is given up.
    pub deadline: Instant,
}

/// What came of a [`Visit`].
#[derive(Default)]
pub(crate) struct ShownPage {
    /// The page's own document, and then those of its frames. There is none if the address gave
    /// nothing to show.
    pub documents: Vec<ShownDocument>,
    /// The whole page as a PNG.
    pub picture: Option<Vec<u8>>,
    /// What the page was kept from, in words.
    pub blocked: Vec<String>,
    /// Why the picture or the documents may lack something, in words.
    pub cut_off: Vec<String>,
}

/// What `read.js` finds in one frame.
#[derive(Deserialize)]
pub(crate) struct ShownDocument {
    pub address: String,
    pub base: String,
    pub encoding: String,
    pub text: String,
    /// Each link as it is written, and its target, if it has one.
    pub links: Vec<(String, Option<String>)>,
    /// The address of each image that is shown, in order.
    pub images: Vec<String>,
}

impl Browser {
    /// Whatever the page does, the result says so.
    pub(crate) fn visit(&mut self, visit: &Visit, answer: Answer) -> ShownPage {
        let mut page = ShownPage::default();
        let result = self.with_tab(visit.deadline, answer, |tab| {
            let result = show(tab, visit, &mut page);
            page.blocked.extend(std::mem::take(&mut tab.events.blocked));
            result
        });
        page.cut_off.extend(result.err().map(|error| error.to_string()));
        page
    }
}

fn show(tab: &mut Tab, visit: &Visit, page: &mut ShownPage) -> Result<(), BrowserError> {
    if let Some(profile) = visit.profile {
        profile.apply_to(tab, visit.url)?;
    }
    let timers = json!({ "source": include_str!("timers.js") });
    tab.call("Page.addScriptToEvaluateOnNewDocument", timers)?;
    if !tab.navigate(visit.url)? {
        return Ok(());
    }
    if !settle(tab, visit.loaded_by)? {
        page.cut_off.push("the page was still loading or growing at the time limit".to_owned());
    }
    for session in tab.events.sessions.clone() {
        let unread = read_frames(tab, &session, &mut page.documents)?;
        if let Some(reason) = unread.filter(|_| tab.events.sessions.contains(&session)) {
            page.cut_off.push(format!("a frame could not be read: {reason}"));
        }
    }
    page.cut_off.dedup();
    page.cut_off.truncate(BLOCKED.most as usize);
    take_picture(tab, page)
}

/// Scrolls and waits in turn until neither changes anything. Gives whether that was before `deadline`.
fn settle(tab: &mut Tab, deadline: Instant) -> Result<bool, BrowserError> {
    let quiet = Duration::from_millis(QUIET.most);
    let (session, frame) = (tab.session.clone(), tab.events.main_frame.clone());
    let mut was_quiet = false;
    tab.wait_until(deadline, |events| !events.is_loading)?;
    while Instant::now() < deadline {
        let scrolled = match tab.evaluate(&session, &frame, include_str!("scroll.js")) {
            // The page has gone on to another.
            Err(BrowserError::Refused(_)) => json!({ "moved": true }),
            scrolled => scrolled?,
        };
        if scrolled["moved"] == true || has_timer(tab)? {
            tab.events.traffic.count(0);
        }
        if scrolled["unfinished"] == true {
            continue;
        }
        if was_quiet && tab.events.traffic.idle_for() >= quiet {
            // An application may scroll a part of itself, which only a taller window shows whole.
            let hidden = scrolled["hidden"].as_u64().unwrap_or_default();
            if hidden > 0 {
                tab.set_height((u64::from(WINDOW.1) + hidden).min(PICTURE_SIDE.most))?;
            }
            return Ok(true);
        }
        was_quiet = tab.wait_until(deadline, |events| {
            !events.is_loading && events.traffic.idle_for() >= quiet
        })?;
    }
    Ok(false)
}

/// Whether the page is waiting for a timer, after which it may show more.
fn has_timer(tab: &mut Tab) -> Result<bool, BrowserError> {
    match tab.call("Runtime.evaluate", json!({ "expression": "window.refsealHasTimer === true" })) {
        // The page has gone on to another.
        Err(BrowserError::Refused(_)) => Ok(true),
        result => Ok(result?["result"]["value"] == true),
    }
}

/// Reads the frames of one process. If one cannot be read, gives the reason.
fn read_frames(
    tab: &mut Tab,
    session: &str,
    documents: &mut Vec<ShownDocument>,
) -> Result<Option<String>, BrowserError> {
    let mut trees = match tab.call_in(session, "Page.getFrameTree", json!({})) {
        Err(BrowserError::Refused(reason)) => return Ok(Some(reason)),
        result => vec![result?["frameTree"].take()],
    };
    let mut unread = None;
    while let Some(mut tree) = trees.pop() {
        if let Value::Array(children) = tree["childFrames"].take() {
            trees.extend(children.into_iter().rev());
        }
        match tab.evaluate(session, text(&tree["frame"]["id"]), include_str!("read.js")) {
            Err(BrowserError::Refused(reason)) => unread = Some(reason),
            found => match serde_json::from_value::<ShownDocument>(found?) {
                // The browser's own error page is not the site's text.
                Ok(document) if document.address.starts_with("chrome-error:") => {}
                Ok(document) => documents.push(document),
                Err(error) => unread = Some(error.to_string()),
            },
        }
    }
    Ok(unread)
}

fn take_picture(tab: &mut Tab, page: &mut ShownPage) -> Result<(), BrowserError> {
    // Headers that stay in view belong at the top of the picture.
    let (session, frame) = (tab.session.clone(), tab.events.main_frame.clone());
    tab.evaluate(&session, &frame, "scrollTo({ top: 0, behavior: 'instant' })")?;
    let metrics = tab.call("Page.getLayoutMetrics", json!({}))?;
    let side =
        |name: &str| metrics["cssContentSize"][name].as_f64().unwrap_or_default().ceil() as u64;
    let (width, height) =
        (side("width").min(2 * u64::from(WINDOW.0)), side("height").min(PICTURE_SIDE.most));
    if height < side("height") {
        page.cut_off
            .push(format!("the picture shows the first {height} of {} pixels", side("height")));
    }
    let parameters = json!({
        "clip": { "x": 0, "y": 0, "width": width, "height": height, "scale": 1 },
        "captureBeyondViewport": width > WINDOW.0.into() || height > WINDOW.1.into(),
        "optimizeForSpeed": true,
    });
    page.picture = Some(tab.call_for_file("Page.captureScreenshot", parameters)?);
    Ok(())
}
