//! The verifier that `web/build` puts into a page. It checks what a browser was given as
//! `refseal verify` or `refseal log verify` would, and answers with the viewer's data.

#![forbid(unsafe_code)]
#![warn(unreachable_pub)]

mod browser;
mod check;
mod files;
mod request;

pub use browser::{Browser, Message};

/// Why no check could be made.
type Refusal = Box<dyn std::error::Error>;

/// Reads the request, which is the browser's file 0, and sends the answers.
pub fn run(browser: Browser) {
    let checked = request::Request::read(browser).and_then(|it| check::check(&it, browser));
    if let Err(refusal) = checked {
        (browser.send)(Message::Refusal, refusal.to_string().as_bytes());
    }
}
