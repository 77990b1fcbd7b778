//! The verifier that `web/build` puts into a page. It checks what a browser was given as
//! `refseal verify` or `refseal log verify` would, and answers with the viewer's data.

#![forbid(unsafe_code)]
#![warn(unreachable_pub)]

mod browser;
mod check;
mod files;
mod locate;
mod pasted;
mod received;
mod request;

pub use browser::{Browser, MessageKind};

/// Why no check could be made.
type Refusal = Box<dyn std::error::Error>;

/// Reads the request, which is the browser's file 0, and sends the answers.
pub fn run(browser: Browser) {
    let checked =
        request::FormRequest::read(browser).and_then(|request| check::check(&request, browser));
    if let Err(refusal) = checked {
        (browser.send)(MessageKind::Refusal, refusal.to_string().as_bytes());
    }
}
