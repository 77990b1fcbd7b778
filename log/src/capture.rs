//! A target together with what a browser loads to show it. The requests are the caller's.

use std::collections::HashSet;
use std::rc::Rc;

use refseal_core::BaseSource;
use refseal_readers::loading::PageRequest;
use serde::{Deserialize, Serialize};

use crate::credentials::Removal;
use crate::limits::{CAPTURE_BYTES, RESOURCE_LIST_BYTES, RESOURCES};
use crate::loading::AnswerLoads;
use crate::resources::{NextResource, ResourceQueue};
use crate::{
    Fetch, Fixity, LeftOut, LogProblem, Omission, Record, RecordedBinding, Rendering, Retrieved,
    Shown, cbor, http,
};

/// Something that a page loads: an image, a style, a script, a frame or the target of a refresh.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resource {
    /// What happened when it was retrieved.
    pub fetch: Fetch,
    /// The position of the earlier resource that refers to it, from 0, unless the page itself does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<usize>,
    /// That reference, its base and its target. If only the request is known, as for what a script
    /// asked for, this is an [absolute](RecordedBinding::absolute) URL.
    pub binding: RecordedBinding,
    /// Its body, if the whole of one came.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content: Option<Fixity>,
}

impl Resource {
    pub(crate) fn remove_credentials(&mut self, removal: &mut Removal) {
        self.binding.remove_credentials(removal);
        self.fetch.remove_credentials(removal);
    }
}

/// One fetch, and what it loads.
pub(crate) struct Answer {
    pub fetch: Fetch,
    pub content: Option<Fixity>,
    pub loads: Rc<AnswerLoads>,
    /// Whether it is a redirect to a login form.
    pub is_login: bool,
}

/// Where a capture gets its answers: the network, or a web archive.
pub(crate) trait AnswerSource {
    type Error;

    /// The answer to `request`, whose URL is `target` without its fragment.
    fn answer(&mut self, target: &str, request: &PageRequest) -> Result<Answer, Self::Error>;

    /// Why no more resources are to be fetched, if that is so.
    fn reason_to_stop(&self) -> Option<Omission>;
}

/// The two functions of [`Capture::of`], and its target.
struct Network<'a, G, S>(G, S, &'a str);

impl<E, G, S> AnswerSource for Network<'_, G, S>
where
    G: FnMut(&str, &PageRequest) -> Result<Retrieved, E>,
    S: Fn() -> Option<Omission>,
{
    type Error = E;

    fn answer(&mut self, target: &str, request: &PageRequest) -> Result<Answer, E> {
        let got = self.0(target, request)?;
        let is_login = request.leaves_page() && got.leads_to_login(self.2, target);
        Ok(Answer {
            loads: got.loads(request).into(),
            is_login,
            fetch: got.fetch,
            content: got.content,
        })
    }

    fn reason_to_stop(&self) -> Option<Omission> {
        self.1()
    }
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
    /// How a browser showed it, if one did.
    pub rendering: Option<Rendering>,
    /// What a visitor sees of it, if it was fetched just now. A record keeps that in stored files.
    pub shown: Option<Shown>,
    /// The URLs that it shows as pages. A record does not keep them.
    pub(crate) frames: HashSet<String>,
}

impl Capture {
    /// A target that gave this, with no resources yet.
    pub fn new(fetch: Fetch, content: Option<Fixity>) -> Self {
        Self {
            fetch,
            content,
            resources: Vec::new(),
            left_out: Vec::new(),
            rendering: None,
            shown: None,
            frames: HashSet::new(),
        }
    }

    /// Calls `get` for `target`, and then for each URL that a browser loads to show it. Before
    /// each of those, `stop` may give a reason to leave out the rest.
    pub fn of<E>(
        target: &str,
        get: impl FnMut(&str, &PageRequest) -> Result<Retrieved, E>,
        stop: impl Fn() -> Option<Omission>,
    ) -> Result<Self, E> {
        Self::gather(target, &mut Network(get, stop, target))
    }

    pub(crate) fn gather<S: AnswerSource>(target: &str, source: &mut S) -> Result<Self, S::Error> {
        let (request, mut queue) = (PageRequest::page(target), ResourceQueue::default());
        let page = source.answer(target, &request)?;
        queue.add(&request, &page.fetch, page.loads, None, 0);
        let mut is_login = page.is_login;
        let mut capture = Self::new(page.fetch, page.content);
        let (mut listed, mut stored) = (cbor::encode(&capture.fetch).len(), 0);
        while let Some(NextResource { request, binding, parent, depth }) = queue.next() {
            let is_full =
                RESOURCE_LIST_BYTES.check(listed).and(CAPTURE_BYTES.check(stored)).is_err();
            if let Some(reason) = source.reason_to_stop().or(is_full.then_some(Omission::Limit)) {
                queue.leave_out(reason, 1);
                queue.give_up(reason);
                break;
            }
            let Answer { fetch, content, loads, is_login: leads_to_login } =
                source.answer(binding.target(), &request)?;
            listed += binding.size() + cbor::encode(&(&fetch, content)).len();
            if RESOURCE_LIST_BYTES.check(listed).is_err() {
                queue.leave_out(Omission::Limit, 1);
                continue;
            }
            is_login |= leads_to_login;
            stored += content.map_or(0, |content| content.size);
            queue.add(&request, &fetch, loads, Some(capture.resources.len()), depth);
            capture.resources.push(Resource { fetch, parent, binding, content });
        }
        queue.leave_out(Omission::Login, is_login.into());
        capture
            .left_out
            .extend(queue.left_out.into_iter().map(|(reason, count)| LeftOut { count, reason }));
        capture.frames = queue.frames;
        Ok(capture)
    }

    /// Whether a record with this many `resources`, which take `listed` bytes in it, has room for no more.
    pub fn is_full(resources: usize, listed: usize) -> bool {
        RESOURCES.check(resources + 1).and(RESOURCE_LIST_BYTES.check(listed)).is_err()
    }

    /// The same as a record would have it, without the values of credentials.
    pub(crate) fn without_credentials(&self) -> Self {
        let (mut capture, mut removal) = (self.clone(), Removal::default());
        capture.fetch.remove_credentials(&mut removal);
        capture.resources.iter_mut().for_each(|resource| resource.remove_credentials(&mut removal));
        capture.frames = self.frames.iter().map(|url| crate::without_credentials(url)).collect();
        capture
    }

    /// The fetch of the target, and then that of each resource.
    pub fn fetches(&self) -> impl Iterator<Item = &Fetch> {
        [&self.fetch].into_iter().chain(self.resources.iter().map(|resource| &resource.fetch))
    }

    /// What a browser would have got, and the capture lacks because it was left out.
    pub fn gaps(&self) -> impl Iterator<Item = &LeftOut> {
        self.left_out.iter().filter(|left_out| left_out.reason != Omission::NotHttp)
    }

    /// What a browser blocked or cut off, in words.
    pub fn browser_gaps(&self) -> impl Iterator<Item = String> {
        self.rendering.iter().flat_map(Rendering::gaps)
    }

    /// The gravest of its gaps that no plain fetch could close, if it has one.
    pub fn blind_spot(&self) -> Option<Omission> {
        self.left_out
            .iter()
            .map(|left_out| left_out.reason)
            .filter(|reason| reason.is_blind_spot())
            .max()
    }

    /// The resources of which nothing is known: they gave neither content nor "not found".
    pub fn missed(&self) -> impl Iterator<Item = &Resource> {
        self.resources
            .iter()
            .filter(|loaded| !loaded.fetch.succeeded() && !loaded.fetch.is_absent())
    }

    /// Whether the target gave content, and nothing that it loads is missed or left out.
    pub fn is_whole(&self) -> bool {
        self.fetch.succeeded()
            && self.missed().count() + self.gaps().count() + self.browser_gaps().count() == 0
    }

    /// `record`, with this in it.
    pub fn complete(self, record: Record) -> Record {
        let Self { fetch, content, resources, left_out, rendering, .. } = self;
        Record {
            fetch: Some(fetch),
            content,
            resources,
            left_out,
            rendering: rendering.map(Box::new),
            ..record
        }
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
            rendering: self.rendering.as_deref().cloned(),
            shown: None,
            frames: HashSet::new(),
        })
    }

    /// What is wrong, unless each resource is bound under the address of the document that loads it.
    pub(crate) fn resource_problem(&self) -> Option<LogProblem> {
        (0..self.resources.len()).find_map(|position| self.problem_of_resource(position))
    }

    fn problem_of_resource(&self, position: usize) -> Option<LogProblem> {
        let Resource { fetch, parent, binding, content } = &self.resources[position];
        let loader = match parent {
            Some(parent) => self.resources[..position]
                .get(*parent)
                .map(|earlier| (&earlier.fetch, &earlier.binding)),
            None => self.fetch.as_ref().map(|fetch| (fetch, &self.binding)),
        };
        let Some((loader, cited)) = loader else {
            return Some(LogProblem::malformed("a resource has no fetched document that loads it"));
        };
        if let Some(problem) = binding.problem() {
            return Some(problem);
        }
        let address = loader.final_target(cited.target());
        let is_under_it = binding.bases().next().zip(http::request_url(address)).is_some_and(
            |(outermost, requested)| {
                outermost.source == BaseSource::Retrieval && outermost.uri == requested.uri()
            },
        );
        if !is_under_it && !binding.has_no_base() {
            let reason = format!("`{}` is not resolved in {address}", binding.reference());
            return Some(binding.base_not_covered(reason));
        }
        fetch.problem(binding.target(), content.is_some())
    }
}
