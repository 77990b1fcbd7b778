//! A target together with what a browser loads to show it. The requests are the caller's.

use std::collections::HashSet;

use refseal_core::BaseSource;
use serde::{Deserialize, Serialize};

use crate::LogProblem;
use crate::limits::{CAPTURE_BYTES, RESOURCE_LIST_BYTES};
use crate::resources::{Load, Retrieved, Search, Wanted};
use crate::{Fetch, LeftOut, Omission, Record, RecordedBinding};
use crate::{Fixity, cbor, http};

/// Something that a page loads: an image, a style, a script, a frame or the target of a refresh.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resource {
    /// What happened when it was retrieved.
    pub fetch: Fetch,
    /// The position of the earlier resource that refers to it, from 0, unless the page itself does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<usize>,
    /// That reference, its base and its target.
    pub binding: RecordedBinding,
    /// Its body, if the whole of one came.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content: Option<Fixity>,
}

/// The parts of a [`Record`] that say what a target gave.
#[derive(Clone, Debug)]
pub struct Capture {
    /// The fetch of the target itself.
    pub fetch: Fetch,
    /// Its body.
    pub content: Option<Fixity>,
    /// What it loads.
    pub resources: Vec<Resource>,
    /// What it loads and was not fetched.
    pub left_out: Vec<LeftOut>,
    /// The URLs that it shows as pages. A record does not keep them.
    pub(crate) frames: HashSet<String>,
}

impl Capture {
    /// Calls `get` for `target`, and then for each URL that a browser loads to show it. Before
    /// each of those, `stop` may give a reason to leave it out.
    pub fn of<E>(
        target: &str,
        mut get: impl FnMut(&str) -> Result<Retrieved, E>,
        stop: impl Fn() -> Option<Omission>,
    ) -> Result<Self, E> {
        let (page, mut search) = (get(target)?, Search::default());
        search.read(target, &page, None, Load::TARGET);
        let (mut resources, mut listed, mut stored) =
            (Vec::new(), cbor::encode(&page.fetch).len(), 0);
        while let Some(Wanted { binding, parent, load }) = search.next_wanted() {
            let is_full =
                RESOURCE_LIST_BYTES.check(listed).and(CAPTURE_BYTES.check(stored)).is_err();
            if let Some(reason) = stop().or(is_full.then_some(Omission::Limit)) {
                search.leave_out(reason);
                continue;
            }
            let got = get(binding.target())?;
            listed += binding.size() + cbor::encode(&(&got.fetch, got.content)).len();
            if RESOURCE_LIST_BYTES.check(listed).is_err() {
                search.leave_out(Omission::Limit);
                continue;
            }
            stored += got.content.map_or(0, |content| content.size);
            search.read(binding.target(), &got, Some(resources.len()), load);
            resources.push(Resource { fetch: got.fetch, parent, binding, content: got.content });
        }
        let left_out = search.left_out.into_iter().map(|(reason, count)| LeftOut { count, reason });
        Ok(Self {
            fetch: page.fetch,
            content: page.content,
            resources,
            left_out: left_out.collect(),
            frames: search.frames,
        })
    }

    /// The fetch of the target, and then that of each resource.
    pub fn fetches(&self) -> impl Iterator<Item = &Fetch> {
        [&self.fetch].into_iter().chain(self.resources.iter().map(|resource| &resource.fetch))
    }

    /// What a browser would have got, and the capture lacks because it was left out.
    pub fn gaps(&self) -> impl Iterator<Item = &LeftOut> {
        self.left_out.iter().filter(|left_out| left_out.reason != Omission::NotHttp)
    }

    /// The resources of which nothing is known: they gave neither content nor "not found".
    pub fn missed(&self) -> impl Iterator<Item = &Resource> {
        self.resources.iter().filter(|it| !it.fetch.succeeded() && !it.fetch.is_absent())
    }

    /// Whether the target gave content, and nothing that it loads is missed or left out.
    pub fn is_whole(&self) -> bool {
        self.fetch.succeeded() && self.missed().count() + self.gaps().count() == 0
    }

    /// `record`, with this in it.
    pub fn complete(self, record: Record) -> Record {
        let Self { fetch, content, resources, left_out, .. } = self;
        Record { fetch: Some(fetch), content, resources, left_out, ..record }
    }
}

impl Record {
    /// What its target gave, if that was fetched.
    pub fn capture(&self) -> Option<Capture> {
        Some(Capture {
            fetch: self.fetch.clone()?,
            content: self.content,
            resources: self.resources.clone(),
            left_out: self.left_out.clone(),
            frames: HashSet::new(),
        })
    }

    /// What is wrong, unless each resource is bound under the address of the document that loads it.
    pub(crate) fn resource_problem(&self) -> Option<LogProblem> {
        let own = self.fetch.as_ref().map(|fetch| (fetch, &self.binding));
        self.resources.iter().enumerate().find_map(|(position, resource)| {
            let Resource { fetch, parent, binding, content } = resource;
            let earlier = |at| self.resources[..position].get(at);
            let holder =
                parent.map_or(own, |at| earlier(at).map(|it: &Resource| (&it.fetch, &it.binding)));
            let Some((holder, cited)) = holder else {
                return Some(LogProblem::malformed(
                    "a resource has no fetched document that loads it",
                ));
            };
            let address = holder.final_target(cited.target());
            let is_under_it = binding.bases().next().zip(http::request_url(address)).is_some_and(
                |(outermost, requested)| {
                    outermost.source == BaseSource::Retrieval && outermost.uri == requested.uri()
                },
            );
            let reason = || format!("`{}` is not resolved in {address}", binding.reference());
            (binding.problem())
                .or_else(|| (!is_under_it).then(|| binding.base_not_covered(reason())))
                .or_else(|| fetch.problem(binding.target(), content.is_some()))
        })
    }
}
