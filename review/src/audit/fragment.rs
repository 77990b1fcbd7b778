//! Whether a fragment names something in its document.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use foldhash::quality::RandomState;
use percent_encoding::percent_decode_str;
use refseal_core::Rules;
use refseal_manifest::Item;

/// The anchors of a document, as sorted hashes. By default they are unknown, and none is missing.
#[derive(Clone, Default)]
pub(super) struct KnownAnchors {
    hashes: Option<Box<[u64]>>,
    is_markdown: bool,
}

impl KnownAnchors {
    pub(super) fn of(item: &Item) -> Self {
        // In other XML it takes a schema to know an id.
        let reading = item
            .document
            .map(|document| document.reading())
            .filter(|reading| reading.rules == Rules::Whatwg);
        let hashes = reading.and_then(|reading| reading.anchors()).map(|anchors| {
            let mut hashes: Box<[u64]> = anchors.map(hash).collect();
            hashes.sort_unstable();
            hashes
        });
        Self { hashes, is_markdown: reading.is_some_and(|reading| reading.reader == "markdown") }
    }

    /// Whether `fragment` is meant as the name of an anchor, and the document has none of that name.
    /// The steps are HTML's "select the indicated part".
    pub(super) fn is_missing(&self, fragment: &str) -> bool {
        let Some(hashes) = &self.hashes else { return false };
        let has = |name: &str| hashes.binary_search(&hash(name)).is_ok();
        // A browser takes a text directive off before it looks.
        let has_directive = memchr::memchr(b'~', fragment.as_bytes()).is_some();
        let parts = has_directive.then(|| fragment.split_once(":~:")).flatten();
        let fragment = parts.map_or(fragment, |(before, _)| before);
        if fragment.is_empty() || has(fragment) {
            return false;
        }
        let name = percent_decode_str(fragment).decode_utf8_lossy();
        let found = has(&name)
            || name.eq_ignore_ascii_case("top")
            || self.is_markdown && is_found_on_github(&name, has);
        // A script takes the reader on from the anchor that a range or a path starts at.
        let starts = [first_line(&name), first_step(&name), first_step(fragment)];
        !(found || is_instruction(&name) || starts.into_iter().flatten().any(has))
    }
}

fn hash(name: &str) -> u64 {
    static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);
    HASHER.hash_one(name)
}

/// GitHub puts a prefix on each anchor, tries lower case too, and has anchors of its own.
fn is_found_on_github(name: &str, has: impl Fn(&str) -> bool) -> bool {
    let is_line =
        name.strip_prefix('L').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    let name = name.strip_prefix("user-content-").unwrap_or(name);
    is_line || name == "readme" || has(name) || has(&name.to_lowercase())
}

/// A script's route or parameters (`#/page`, `#!page`, `#q=word`), a media fragment (`#xywh=…`), an
/// SVG view or an XPointer (`#svgView(…)`, `#element(…)`).
fn is_instruction(name: &str) -> bool {
    const SCHEMES: [&str; 5] = ["svgView(", "xpointer(", "element(", "xmlns(", "epubcfi("];
    name.starts_with(['/', '!', '?'])
        || name.contains('=')
        || SCHEMES.iter().any(|scheme| name.starts_with(scheme))
}

/// The start of a range of lines in a source listing: `12-34` or `L12-L34`.
fn first_line(name: &str) -> Option<&str> {
    let is_line = |text: &str| text.trim_start_matches('L').parse::<u32>().is_ok();
    name.split_once('-').filter(|(from, to)| is_line(from) && is_line(to)).map(|(from, _)| from)
}

/// The start of a path from an anchor, such as rustdoc's `impl-str/method.len`.
fn first_step(name: &str) -> Option<&str> {
    name.split_once('/').map(|(first, _)| first)
}
