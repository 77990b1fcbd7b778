//! How two captures of one target differ.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt;

use refseal_core::without_fragment;
use serde::Serialize;

use crate::http::MediaType;
use crate::{Capture, Fetch, Fixity, Omission, Response};

/// These differ from one request to the next, or are compared under another name.
const PASSING_HEADERS: [&str; 9] = [
    "age",
    "connection",
    "content-length",
    "content-type",
    "date",
    "expires",
    "keep-alive",
    "refresh",
    "transfer-encoding",
];

/// What has become of a target. Of several, the last in this order counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TargetState {
    /// It and all that it loads give the same bytes by the same redirects, or are still not found.
    Unchanged,
    /// Bytes differ, but the page has the same text, links and images.
    SameText,
    /// Nothing was seen to differ, but it has scripts that were not run, so a visitor may see something else.
    ScriptsNotRun,
    /// The same, but it has a playlist whose segments were not fetched.
    SegmentsNotFetched,
    /// It redirects to a login form, so the page behind that was not seen.
    LoginForm,
    /// The bytes are the same, and the redirects are not.
    Moved,
    /// Something could not be compared, because nothing came now or when it was to be pinned.
    Unchecked,
    /// It, or something that it loads, gives other bytes or another media type.
    Changed,
    /// It is no longer found.
    Gone,
}

impl TargetState {
    /// Its name, as in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unchanged => "unchanged",
            Self::SameText => "same-text",
            Self::ScriptsNotRun => "scripts-not-run",
            Self::SegmentsNotFetched => "segments-not-fetched",
            Self::LoginForm => "login-form",
            Self::Moved => "moved",
            Self::Unchecked => "unchecked",
            Self::Changed => "changed",
            Self::Gone => "gone",
        }
    }

    /// What this gap in a capture makes of its target.
    pub fn of_gap(reason: Omission) -> Self {
        match reason {
            Omission::Scripts => Self::ScriptsNotRun,
            Omission::Segments => Self::SegmentsNotFetched,
            Omission::Login => Self::LoginForm,
            _ => Self::Unchecked,
        }
    }

    /// Whether nothing was seen to differ, although not all was seen.
    pub fn is_blind_spot(self) -> bool {
        matches!(self, Self::ScriptsNotRun | Self::SegmentsNotFetched | Self::LoginForm)
    }
}

/// One way in which two captures differ, or could not be compared.
#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    /// What differs: `text`, `links`, `images`, `picture`, `content`, `media-type`, `redirects`, `refresh`, `resources`, `headers`,
    /// `server` or `certificates`.
    pub part: &'static str,
    /// The URL of the resource that it is about, unless it is about the target itself.
    pub resource: Option<String>,
    /// What it makes of the target. The last three parts are no change of what a visitor sees, and
    /// have none.
    pub verdict: Option<TargetState>,
    /// The difference, in words.
    pub message: String,
}

impl Difference {
    pub(crate) fn of_page(part: &'static str, verdict: TargetState, message: String) -> Self {
        Self { part, resource: None, verdict: Some(verdict), message }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.resource.iter().try_for_each(|url| write!(f, "{url}: "))?;
        f.write_str(&self.message)
    }
}

type Got<'a> = (&'a Fetch, Option<Fixity>);

impl Capture {
    /// How `now`, a later capture of `target`, differs from this one.
    pub fn differences(&self, now: &Self, target: &str) -> Vec<Difference> {
        let mut found = Differences { list: Vec::new(), resource: None, frames: &now.frames };
        found.compare(target, (&self.fetch, self.content), (&now.fetch, now.content));
        if !self.fetch.succeeded() || !now.fetch.succeeded() {
            return found.list;
        }
        // A gap in the earlier capture shows below, as resources that were never pinned.
        for left_out in now.gaps() {
            found.add(
                "resources",
                Some(TargetState::of_gap(left_out.reason)),
                format!("left out: {left_out}"),
            );
        }
        if let Some(rendering) = &now.rendering {
            // The page was seen to its end, but it cannot be called unchanged in all that it does.
            for what in &rendering.blocked {
                found.add("resources", Some(TargetState::SameText), format_args!("blocked {what}"));
            }
            rendering
                .cut_off
                .iter()
                .for_each(|reason| found.add("resources", Some(TargetState::Unchecked), reason));
            if let Some(then) = self
                .rendering
                .as_ref()
                .filter(|then| then.text.is_some() != rendering.text.is_some())
            {
                let when = if then.text.is_some() { "this time" } else { "when it was pinned" };
                found.add(
                    "text",
                    Some(TargetState::Unchecked),
                    format_args!("no page was seen {when}"),
                );
            }
        }
        let (mut earlier, later) = (self.by_url(), now.by_url());
        for (url, now) in later {
            found.resource = Some(url);
            match earlier.remove(url) {
                Some(then) => found.compare(url, then, now),
                None => found.add("resources", Some(TargetState::Unchecked), "it was never pinned"),
            }
        }
        for url in earlier.into_keys() {
            found.resource = Some(url);
            found.add("resources", Some(TargetState::Unchecked), "it was not loaded this time");
        }
        found.list
    }

    fn by_url(&self) -> BTreeMap<&str, Got<'_>> {
        let resources = self.resources.iter();
        resources
            .map(|loaded| {
                (without_fragment(loaded.binding.target()), (&loaded.fetch, loaded.content))
            })
            .collect()
    }
}

struct Differences<'a> {
    list: Vec<Difference>,
    resource: Option<&'a str>,
    frames: &'a HashSet<String>,
}

impl Differences<'_> {
    fn add(&mut self, part: &'static str, verdict: Option<TargetState>, message: impl ToString) {
        let (resource, message) = (self.resource.map(str::to_owned), message.to_string());
        self.list.push(Difference { part, resource, verdict, message });
    }

    /// The bodies of error pages say nothing of the target. But a browser shows an image or a frame
    /// whatever its status.
    fn compare(&mut self, url: &str, (then, pinned): Got, (now, content): Got) {
        use TargetState::{Changed, Gone, Unchecked};
        let (is_target, is_frame) = (self.resource.is_none(), self.frames.contains(url));
        let mut differs = |verdict, message: &str| self.add("content", Some(verdict), message);
        let status = format!("status {}", now.status.unwrap_or_default());
        let is_pinned = then.succeeded() || then.is_absent();
        match &now.failure {
            Some(failure) => return differs(Unchecked, &failure.reason),
            None if now.is_absent() && then.is_absent() => {
                let is_image = |fetch: &Fetch| {
                    fetch.essence().is_some_and(|essence| essence.starts_with("image/"))
                };
                if pinned != content && (is_frame || is_image(then) || is_image(now)) {
                    differs(Changed, "other content");
                }
                return self.compare_routes(url, then, now);
            }
            None if now.is_absent() && is_target => return differs(Gone, &status),
            None if now.is_absent() && is_pinned => return differs(Changed, &status),
            None if !now.succeeded() => return differs(Unchecked, &status),
            None if !is_pinned => {
                return differs(Unchecked, "it answers now, but was never pinned");
            }
            None if then.is_absent() => return differs(Changed, "content where there was none"),
            None if pinned != content && then.recoded => {
                return differs(
                    Unchecked,
                    "it was pinned as the text that a browser decoded, not as bytes",
                );
            }
            None if pinned != content => differs(Changed, "other content"),
            None => {}
        }
        let meaning = |fetch: &Fetch| {
            (fetch.media_type.as_deref().and_then(MediaType::extract), fetch.content_coding.clone())
        };
        if meaning(then) != meaning(now) {
            let describe = |fetch: &Fetch| {
                let coding = fetch.content_coding.iter().map(|coding| format!(" in {coding}"));
                format!(
                    "{}{}",
                    fetch.media_type.as_deref().unwrap_or("none"),
                    String::from_iter(coding)
                )
            };
            let message =
                format!("the media type was {}, and is {}", describe(then), describe(now));
            self.add("media-type", Some(Changed), message);
        }
        self.compare_routes(url, then, now);
        if let (Some(then), Some(now)) = (&then.response, &now.response) {
            self.compare_responses(then, now);
        }
    }

    fn compare_routes(&mut self, url: &str, then: &Fetch, now: &Fetch) {
        use TargetState::Moved;
        let route = |fetch: &Fetch| {
            let hops = fetch.redirects.iter();
            let hops = hops.map(|hop| format!("{} to {}", hop.status, hop.binding.target()));
            hops.reduce(|route, hop| format!("{route}, {hop}")).unwrap_or("none".to_owned())
        };
        let [start, end] = [then, now].map(|fetch| without_fragment(fetch.final_target(url)));
        if start != end {
            self.add("redirects", Some(Moved), format_args!("it is now at {end}"));
        } else if route(then) != route(now) {
            let message = format!("the redirects were {}, and are {}", route(then), route(now));
            self.add("redirects", Some(Moved), message);
        }
    }

    fn compare_responses(&mut self, then: &Response, now: &Response) {
        if then.header("refresh") != now.header("refresh") {
            self.add("refresh", Some(TargetState::Changed), "another Refresh header");
        }
        let [earlier, later] = [then, now].map(|response| BTreeSet::from_iter(&response.headers));
        let mut names: BTreeSet<_> =
            earlier.symmetric_difference(&later).map(|(name, _)| &**name).collect();
        // An older record has the values of more headers.
        names.retain(|name| {
            !PASSING_HEADERS.contains(name) && !now.names.iter().any(|other| other == name)
        });
        if !names.is_empty() {
            let names = Vec::from_iter(names).join(", ");
            self.add("headers", None, format_args!("these headers differ: {names}"));
        }
        if let (Some(then), Some(now)) = (&then.server, &now.server)
            && then != now
        {
            self.add("server", None, format_args!("the server was at {then}, and is at {now}"));
        }
        if then.certificates.zip(now.certificates).is_some_and(|(then, now)| then != now) {
            self.add("certificates", None, "the server sends other certificates");
        }
    }
}
