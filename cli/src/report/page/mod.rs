//! An audit as one HTML file that loads nothing.

mod destination;
mod findings;
mod head;
mod picture;
mod table;

use std::fmt::{self, Display};

use askama::Template;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
pub use destination::Destination;
use refseal_manifest::{Count, Digest};
use refseal_review::Audited;

use crate::outcome::Failure;
use crate::terminal::Safe;

const STYLE: &str = include_str!("../../../templates/report.css");
const SCRIPT: &str = include_str!("../../../templates/report.js");

#[derive(Template)]
#[template(path = "report.html")]
struct Page {
    policy: String,
    head: head::Head,
    picture: picture::Picture,
    sections: Vec<findings::Section>,
    table: table::Table,
}

/// Text from a document, a seal or a user, with its control and bidi characters spelled out. The
/// template escapes its markup.
#[derive(Clone, Default, PartialEq, Eq, Hash, serde::Serialize)]
struct Text(String);

impl Text {
    fn of(text: impl Display) -> Self {
        Self(Safe(text).to_string())
    }
}

impl Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The page for the bundle that the user calls `name`.
pub fn render(name: &str, audited: &Audited) -> Result<String, Failure> {
    // The page's own style and script are all that a browser will take, should an escape ever fail.
    let [style, script] =
        [STYLE, SCRIPT].map(|text| BASE64_STANDARD.encode(Digest::of(text.as_bytes()).0));
    let page = Page {
        policy: format!(
            "default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'; \
             img-src data:; base-uri 'none'; form-action 'none'"
        ),
        head: head::Head::of(name, audited)?,
        picture: picture::Picture::of(audited),
        sections: findings::sections(audited),
        table: table::Table::of(audited)?,
    };
    Ok(page.render()?)
}
