//! The shop and the timestamp authority of the case in `docs/evidence.md`.

use std::sync::atomic::{AtomicBool, Ordering};

use jiff::Timestamp;

use super::pages::price;
use crate::support::{Response, Sandbox, Server};
use crate::trust::Authority;

/// Servers on loopback, each with the address that the guide gives it.
pub struct Stage([(&'static str, Server); 2]);

impl Stage {
    /// The shop raises its price after the first visit. The authority's root is `tsa.der`.
    pub fn new(sandbox: &Sandbox) -> Self {
        let was_seen = AtomicBool::new(false);
        let shop = Server::start(move |request| match &*request.path {
            "/offer" => Response::redirect("2026/offer.html"),
            "/2026/offer.html" => Response::new(200, "<h1>Our offer</h1><img src=../price.svg>")
                .header("Content-Type", "text/html"),
            _ => Response::new(
                200,
                price(if was_seen.swap(true, Ordering::SeqCst) { 900 } else { 100 }),
            )
            .header("Content-Type", "image/svg+xml"),
        });
        let authority =
            Authority::new("tsa", Timestamp::from_second(Timestamp::now().as_second()).unwrap());
        sandbox.write("tsa.der", authority.root());
        Self([("https://shop.example", shop), ("https://time.example", authority.serve())])
    }

    /// `command` with the real addresses.
    pub fn real(&self, command: &str) -> String {
        self.0.iter().fold(command.to_owned(), |text, (name, it)| text.replace(name, &it.url("")))
    }

    /// `output` with the guide's addresses.
    pub fn shown(&self, output: &str) -> String {
        self.0.iter().fold(output.to_owned(), |text, (name, it)| text.replace(&it.url(""), name))
    }
}
