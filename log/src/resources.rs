//! The order in which the resources of one page are fetched, and where that stops.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::rc::Rc;

use refseal_core::without_fragment;
use refseal_readers::Destination;
use refseal_readers::loading::PageRequest;

use crate::limits::{RESOURCE_DEPTH, RESOURCE_REFERENCES, RESOURCES};
use crate::loading::AnswerLoads;
use crate::{Fetch, Omission, RecordedBinding};

/// A resource that is to be fetched now.
pub(crate) struct NextResource {
    pub request: PageRequest,
    pub binding: RecordedBinding,
    /// The position of the resource that loads it, unless the page does.
    pub parent: Option<usize>,
    /// The number of steps from the page to it.
    pub depth: u64,
}

/// A document whose resources are still to be fetched, from the one at `next` on.
struct Pending {
    loads: Rc<AnswerLoads>,
    next: usize,
    position: Option<usize>,
    depth: u64,
}

/// What the documents of one capture load. A URL is fetched again only if it is then read otherwise,
/// as a frame is that was first prefetched.
#[derive(Default)]
pub(crate) struct ResourceQueue {
    pending: VecDeque<Pending>,
    answered: HashSet<PageRequest>,
    /// Each URL that was fetched, and whether it gave content.
    fetched: HashMap<String, bool>,
    /// How many references were looked at, and how many of those were handed out.
    looked_at: u64,
    handed_out: u64,
    pub left_out: BTreeMap<Omission, u64>,
    /// The URLs that are shown as pages, in a frame or after a refresh.
    pub frames: HashSet<String>,
}

impl ResourceQueue {
    pub(crate) fn leave_out(&mut self, reason: Omission, count: u64) {
        if count > 0 {
            *self.left_out.entry(reason).or_default() += count;
        }
    }

    /// Takes in the answer to `request`, which is the resource at `position`, `depth` steps from the page.
    pub(crate) fn add(
        &mut self,
        request: &PageRequest,
        fetch: &Fetch,
        loads: Rc<AnswerLoads>,
        position: Option<usize>,
        depth: u64,
    ) {
        for url in [request.url(), without_fragment(fetch.final_target(request.url()))] {
            self.fetched.insert(url.to_owned(), fetch.succeeded());
            if request.destination() == Destination::Document {
                self.answered.insert(PageRequest::page(url));
            }
        }
        self.answered.insert(if loads.depends_on_page {
            request.clone()
        } else {
            request.from_any_page()
        });
        loads.omissions.iter().for_each(|reason| self.leave_out(*reason, 1));
        self.pending.push_back(Pending { loads, next: 0, position, depth });
    }

    fn is_settled(&self, request: &PageRequest) -> bool {
        let Some(&gave_content) = self.fetched.get(request.url()) else { return false };
        let is_page = request.destination() == Destination::Document;
        !gave_content
            || !request.may_load_more()
            || self.answered.contains(request)
            || self.answered.contains(&if is_page {
                PageRequest::page(request.url())
            } else {
                request.from_any_page()
            })
    }

    /// The next resource, nearest to the page first.
    pub(crate) fn next(&mut self) -> Option<NextResource> {
        loop {
            let document = self.pending.front_mut()?;
            let (loads, index) = (document.loads.clone(), document.next);
            let (parent, depth) = (document.position, document.depth + 1);
            let Some(wanted) = loads.wanted.get(index) else {
                self.pending.pop_front();
                continue;
            };
            self.looked_at += 1;
            if RESOURCE_REFERENCES.check(self.looked_at).is_err() {
                self.give_up(Omission::Limit);
                return None;
            }
            document.next += 1;
            let request = &wanted.request;
            if request.destination() == Destination::Document {
                self.frames.insert(request.url().to_owned());
            }
            match &wanted.binding {
                _ if self.is_settled(request) => {}
                Err(reason) => self.leave_out(*reason, 1),
                Ok(_) if RESOURCE_DEPTH.check(depth).is_err() => self.leave_out(Omission::Limit, 1),
                Ok(_) if RESOURCES.check(self.handed_out + 1).is_err() => {
                    self.leave_out(Omission::Limit, 1);
                    self.give_up(Omission::Limit);
                }
                Ok(binding) => {
                    self.handed_out += 1;
                    return Some(NextResource {
                        request: request.clone(),
                        binding: binding.clone(),
                        parent,
                        depth,
                    });
                }
            }
        }
    }

    /// Leaves out all that is still to be fetched.
    pub(crate) fn give_up(&mut self, reason: Omission) {
        let rest =
            self.pending.drain(..).map(|document| document.loads.wanted.len() - document.next);
        let count = rest.sum::<usize>() as u64;
        self.leave_out(reason, count);
    }
}
