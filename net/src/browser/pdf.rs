//! Prints a page to PDF.

use std::time::{Duration, Instant};

use refseal_readers::http::Head;
use serde_json::json;

use super::{Browser, BrowserError, Chromium, PageRequest, Reply};

/// Where the page seems to be. RFC 6761 reserves the name.
const ADDRESS: &str = "https://page.invalid/";

/// Prints `html` within `timeout`. The page can load only `data:` URLs, and its CSS sets the paper.
pub fn print_to_pdf(
    chromium: &Chromium,
    html: &str,
    timeout: Duration,
) -> Result<Vec<u8>, BrowserError> {
    let answer = |request: PageRequest| {
        let headers = vec![("content-type".to_owned(), "text/html; charset=utf-8".to_owned())];
        (request.url == ADDRESS)
            .then(|| Reply { head: Head { status: 200, headers }, body: html.into() })
    };
    let mut browser = Browser::start(chromium)?;
    browser.with_tab(Instant::now() + timeout, &answer, |tab| {
        if !tab.navigate(ADDRESS)? {
            return Err(BrowserError::Refused("it did not load the page".to_owned()));
        }
        tab.wait_until(tab.deadline, |events| !events.is_loading)?;
        tab.call_for_file(
            "Page.printToPDF",
            json!({ "printBackground": true, "preferCSSPageSize": true }),
        )
    })
}
