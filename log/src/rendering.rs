//! What a record says of a page that a browser showed.

use refseal_core::{BaseSource, Derivation, Rules};
use serde::{Deserialize, Serialize};

use crate::credentials::{contains_password, without_credentials};
use crate::limits::CAPTURE_BYTES;
use crate::{
    Capture, Fetch, Fixity, LeftOut, Omission, RecordError, RecordedBinding, Resource, cbor,
};

/// How a browser showed a target. A target that is no page has no text, outline or picture.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rendering {
    /// The text of the page and then of its frames, in UTF-8, a line for each block.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<Fixity>,
    /// The width of the window, in CSS pixels.
    pub width: u32,
    /// Its height.
    pub height: u32,
    /// What the page was kept from, such as a WebSocket or a dialog, in words.
    pub blocked: Vec<String>,
    /// The browser's name and version.
    pub browser: String,
    /// Why the page was not seen to its end, in words.
    pub cut_off: Vec<String>,
    /// An [`Outline`], as JSON.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outline: Option<Fixity>,
    /// The whole page, as a PNG.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub picture: Option<Fixity>,
    /// Whether the browser had a person's cookies and storage. The log has neither.
    pub profile: bool,
    /// The language that was asked for.
    pub language: String,
    /// The `User-Agent` that was sent.
    pub user_agent: String,
    /// The number of links to which refseal gives another target than the browser did.
    pub differing_links: u64,
}

impl Rendering {
    /// The name and the content of each file that the log stores for it.
    pub fn files(&self) -> impl Iterator<Item = (&'static str, Fixity)> {
        let all = [("picture", self.picture), ("text", self.text), ("outline", self.outline)];
        all.into_iter().filter_map(|(name, file)| Some((name, file?)))
    }

    /// Whatever was blocked or cut off, in words.
    pub fn gaps(&self) -> impl Iterator<Item = String> {
        self.blocked
            .iter()
            .map(|what| format!("blocked {what}"))
            .chain(self.cut_off.iter().cloned())
    }
}

/// The links and images of a page as it was shown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline {
    /// The page's address, after redirects and whatever its scripts did.
    pub address: String,
    /// Each link, in order.
    pub links: Vec<ShownLink>,
    /// The digest of each image that is shown, in order, and then those of its other media.
    pub images: Vec<String>,
}

/// A link, as a binding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShownLink {
    /// The reference, as it is written.
    pub reference: String,
    /// The base that the browser used.
    pub base: String,
    /// The target that the browser gave it, if any.
    pub target: Option<String>,
    /// What refseal makes of the reference and the base, if that differs. It is empty for no target.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replayed: Option<String>,
}

impl ShownLink {
    /// Replays the link of a document in `encoding`. There is none if it contains a password.
    pub fn new(reference: &str, base: &str, target: Option<&str>, encoding: &str) -> Option<Self> {
        if [reference, base, target.unwrap_or_default()].into_iter().any(contains_password) {
            return None;
        }
        let replayed = Derivation::recorded(BaseSource::Retrieval, None, Some(encoding))
            .outermost(base, Rules::Whatwg);
        let replayed = replayed.ok().and_then(|base| base.resolve(reference).ok());
        let differs = replayed.as_deref() != target;
        Some(Self {
            reference: without_credentials(reference),
            base: without_credentials(base),
            target: target.map(without_credentials),
            replayed: differs.then(|| without_credentials(&replayed.unwrap_or_default())),
        })
    }
}

/// The resources that a browser asked for, as far as a record has room for them.
#[derive(Default)]
pub struct RequestedResources {
    resources: Vec<Resource>,
    left_out: Vec<Omission>,
    listed: usize,
    stored: u64,
}

impl RequestedResources {
    /// Whether there is room for another. If not, that one is counted as left out.
    pub fn admit(&mut self) -> bool {
        let is_full = Capture::is_full(self.resources.len(), self.listed)
            || CAPTURE_BYTES.check(self.stored).is_err();
        self.left_out.extend(is_full.then_some(Omission::Limit));
        !is_full
    }

    /// Adds what `url` gave. Only the request is known, so it is bound as an absolute URL.
    pub fn add(&mut self, url: &str, fetch: Fetch, content: Option<Fixity>) {
        if !self.admit() {
            return;
        }
        match RecordedBinding::absolute(url, Rules::Whatwg) {
            Ok(binding) => {
                let resource = Resource { fetch, parent: None, binding, content };
                self.listed += cbor::encode(&resource).len();
                self.stored += content.map_or(0, |content| content.size);
                self.resources.push(resource);
            }
            Err(RecordError::Password(_)) => self.left_out.push(Omission::Password),
            Err(_) => self.left_out.push(Omission::Limit),
        }
    }

    /// Puts them into `capture`, in the order of their addresses.
    pub fn complete(mut self, capture: &mut Capture) {
        self.resources.sort_by(|a, b| a.binding.target().cmp(b.binding.target()));
        capture.resources = self.resources;
        self.left_out.sort();
        for same in self.left_out.chunk_by(|a, b| a == b) {
            capture.left_out.push(LeftOut { count: same.len() as u64, reason: same[0] });
        }
    }
}
