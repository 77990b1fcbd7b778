//! Making a record of each page of a web archive.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::convert::Infallible;
use std::rc::Rc;

use jiff::Timestamp;
use refseal_core::Rules;
use refseal_readers::loading::PageRequest;

use super::WebArchive;
use super::recorded::{Recorded, RecordedBody};
use super::visits::{Timeline, url_key};
use crate::FailureKind::{ExcludedHost, NotRecorded};
use crate::capture::{Answer, AnswerSource};
use crate::limits::{BORROWED_BYTES, BORROWED_BYTES_PER_BYTE};
use crate::loading::AnswerLoads;
use crate::{
    Action, Capture, Digest, Fetch, Imported, Omission, Record, RecordedBinding, Resource,
    Response, Retrieved, cbor, http, kept_of_request,
};

/// What a [`WebArchive`] adds to a log.
#[derive(Default)]
#[non_exhaustive]
pub struct ArchiveImport<'a> {
    /// A record of each page with its resources, and of each response that belongs to no page.
    pub records: Vec<Record>,
    /// The bodies that those name, which the log must store first.
    pub bodies: BTreeMap<Digest, &'a [u8]>,
    /// The number of each response that no record may have, from 1, and why not.
    pub refused: Vec<(u64, String)>,
    /// How many items are neither an answer to GET, nor one to a POST that a page made.
    pub not_fetches: usize,
    /// How many responses are left out because of their hosts.
    pub excluded: usize,
}

/// One page, or one response that belongs to none.
struct Visit {
    moment: usize,
    binding: RecordedBinding,
    capture: Capture,
    /// The size of its resources' bindings and headers.
    listed: usize,
    has_loads_of_scripts: bool,
}

/// Which answer a request gets.
#[derive(Clone, Copy)]
enum Start {
    /// The one at this moment.
    At(usize),
    /// The one that the page or redirect at this moment got.
    For(usize),
}

struct Importer<'a, 'b> {
    timeline: Timeline<'a>,
    is_har: bool,
    allows: &'b dyn Fn(&str) -> bool,
    /// Whether the answer at each moment is in a record.
    used: Vec<bool>,
    /// What each answer loads, so that a style of many pages is read once.
    loads: HashMap<(usize, PageRequest), Rc<AnswerLoads>>,
    /// Where the next answer for the present page is sought.
    page: Start,
    /// How many more bytes the records may spend on resources that are missing or in another record.
    allowance: i64,
    visits: Vec<Visit>,
    import: ArchiveImport<'a>,
}

impl WebArchive {
    /// Its records, made at `time`, of the URLs that it `allows`. The archive itself is not among the
    /// bodies: it contains cookies.
    ///
    /// An archive does not say which reference led to a request. Those that our readers find get
    /// their bindings. Any other, such as one that a script made, gets its absolute URL and no base.
    pub fn import(
        &self,
        action: &Action,
        time: Timestamp,
        allows: &dyn Fn(&str) -> bool,
    ) -> ArchiveImport<'_> {
        let timeline = Timeline::new(&self.responses);
        let not_fetches = self.responses.len() - timeline.answers.len();
        let mut importer = Importer {
            used: vec![false; timeline.answers.len()],
            timeline,
            is_har: self.is_har,
            allows,
            loads: HashMap::new(),
            page: Start::At(0),
            allowance: BORROWED_BYTES.most as i64,
            visits: Vec::new(),
            import: ArchiveImport { not_fetches, ..ArchiveImport::default() },
        };
        importer.set_aside_unwanted();
        importer.visit_each(|answer| {
            answer.is_navigation().unwrap_or(answer.is_get() && answer.looks_like_page())
        });
        importer.attach_loads_of_scripts();
        importer.visit_each(Recorded::is_get);

        let Importer { timeline, used, mut visits, mut import, .. } = importer;
        import.not_fetches += used.iter().filter(|used| !**used).count();
        visits.sort_by_key(|visit| visit.moment);
        for Visit { moment, binding, mut capture, has_loads_of_scripts, .. } in visits {
            let answer = &timeline.answers[moment];
            if self.is_har || has_loads_of_scripts || answer.recorded.is_navigation().is_some() {
                capture.left_out.retain(|left_out| left_out.reason != Omission::Scripts);
            }
            let imported = Imported {
                claimed_time: answer.recorded.time.clone(),
                ..Imported::at(self.file, answer.number)
            };
            let record =
                Record { imported: Some(imported), ..Record::at(time, action.clone(), binding) };
            let mut record = capture.complete(record);
            record.remove_credentials();
            match record.check() {
                Ok(()) => import.records.push(record),
                Err(error) => import.refused.push((answer.number, error.to_string())),
            }
        }
        import.refused.sort();
        let named: HashSet<_> =
            import.records.iter().flat_map(Record::stored).map(|body| body.sha256).collect();
        import.bodies.retain(|digest, _| named.contains(digest));
        import
    }
}

impl<'a> Importer<'a, '_> {
    fn set_aside_unwanted(&mut self) {
        for (answer, used) in self.timeline.answers.iter().zip(&mut self.used) {
            if !(self.allows)(&answer.recorded.url) {
                self.import.excluded += 1;
                *used = true;
            } else if let (true, Err(failure)) = (answer.recorded.is_damaged, &answer.recorded.body)
            {
                self.import.refused.push((answer.number, failure.reason.clone()));
                *used = true;
            }
        }
    }

    /// Starts a record with each answer that `is_wanted`, and is in none yet.
    fn visit_each(&mut self, is_wanted: impl Fn(&Recorded) -> bool) {
        for moment in 0..self.used.len() {
            let recorded = self.timeline.answers[moment].recorded;
            if self.used[moment] || !is_wanted(recorded) {
                continue;
            }
            let Some(binding) = self.absolute_binding(moment) else { continue };
            self.page = Start::At(moment);
            let Ok(capture) = Capture::gather(binding.target(), self);
            let listed = cbor::encode(&capture.resources).len();
            self.visits.push(Visit {
                moment,
                binding,
                capture,
                listed,
                has_loads_of_scripts: false,
            });
        }
    }

    fn absolute_binding(&mut self, moment: usize) -> Option<RecordedBinding> {
        let answer = &self.timeline.answers[moment];
        let binding = RecordedBinding::absolute(&answer.recorded.url, Rules::Whatwg);
        if let Err(error) = &binding {
            self.import.refused.push((answer.number, error.to_string()));
            self.used[moment] = true;
        }
        binding.ok()
    }

    /// Gives each answer that no reference explains to the page that was open when it was asked for.
    fn attach_loads_of_scripts(&mut self) {
        // The latest visit with each name that a recorder gives it, and at each address that a request
        // can give as its referrer.
        let (mut by_name, mut by_address) = (HashMap::new(), HashMap::new());
        let mut next_visit = 0;
        for moment in 0..self.used.len() {
            let (recorded, session) =
                (self.timeline.answers[moment].recorded, self.timeline.answers[moment].session);
            if let Some(visit) = self.visits.get(next_visit).filter(|visit| visit.moment == moment)
            {
                by_name.extend(recorded.request.page.as_deref().map(|name| (name, next_visit)));
                by_address
                    .extend(visit.referrers().map(|address| ((session, address), next_visit)));
                next_visit += 1;
            }
            let named = recorded.request.page.as_deref().and_then(|name| by_name.get(name));
            let referrer =
                || by_address.get(&(session, url_key(recorded.request_header("referer")?)));
            let Some(&owner) = named.or_else(referrer).filter(|_| !self.used[moment]) else {
                continue;
            };
            let has_scripts = self.visits[owner]
                .capture
                .left_out
                .iter()
                .any(|left_out| left_out.reason == Omission::Scripts);
            // A crawler also names a referrer for each link that it follows.
            let is_from_browser =
                self.is_har || recorded.is_navigation().is_some() || !recorded.is_get();
            if is_from_browser || (has_scripts && recorded.looks_like_resource()) {
                self.attach(moment, owner);
            }
        }
    }

    fn attach(&mut self, moment: usize, owner: usize) {
        let visit = &self.visits[owner];
        if Capture::is_full(visit.capture.resources.len(), visit.listed) {
            return;
        }
        let Some(binding) = self.absolute_binding(moment) else { return };
        let (fetch, body, _) = self.retrieve(binding.target(), Start::At(moment));
        let resource =
            Resource { fetch, parent: None, binding, content: body.map(|body| body.content) };
        let visit = &mut self.visits[owner];
        visit.listed += cbor::encode(&resource).len();
        visit.has_loads_of_scripts = true;
        visit.capture.resources.push(resource);
    }

    /// Follows `target` through the archive. Also gives the moment of the last answer.
    fn retrieve(
        &mut self,
        target: &str,
        from: Start,
    ) -> (Fetch, Option<&'a RecordedBody>, Option<usize>) {
        let (mut fetch, mut from) = (Fetch::default(), from);
        let (mut first, mut last, mut earned) = (None, None, 0);
        let body = fetch.follow(target, |url| {
            if !(self.allows)(url) {
                return Err(ExcludedHost.because("its host is excluded"));
            }
            let found = match from {
                Start::At(moment) => Some(moment),
                Start::For(moment) => self.timeline.answer_for(url, moment),
            };
            let moment = found.ok_or_else(|| NotRecorded.because("the archive lacks it"))?;
            let recorded = self.timeline.answers[moment].recorded;
            if let (true, Err(failure)) =
                (recorded.is_damaged || recorded.head.status == 0, &recorded.body)
            {
                self.used[moment] = true;
                return Err(failure.clone());
            }
            if !std::mem::replace(&mut self.used[moment], true) {
                earned += recorded.size();
            }
            (first, last, from) = (first.or(Some(recorded)), Some(moment), Start::For(moment));
            Ok((
                head_as_stored(recorded),
                response_of(recorded),
                recorded.body.as_ref().map_err(Clone::clone),
            ))
        });
        let body = body.flatten().map_err(|failure| fetch.failure = Some(failure)).ok();
        if let Some(first) = first {
            fetch.time = first.timestamp();
            fetch.method = (!first.is_get()).then(|| first.request.method.clone());
            fetch.request = kept_of_request(first.request.headers.iter().cloned());
        }
        fetch.recoded = body.is_some_and(|body| body.recoded);
        self.import.bodies.extend(body.map(|body| (body.content.sha256, body.bytes.as_slice())));
        self.allowance += (earned * BORROWED_BYTES_PER_BYTE.most) as i64;
        (fetch, body, last)
    }
}

impl AnswerSource for Importer<'_, '_> {
    type Error = Infallible;

    fn answer(&mut self, target: &str, request: &PageRequest) -> Result<Answer, Infallible> {
        let (fetch, body, last) = self.retrieve(target, self.page);
        let mut got = Retrieved { fetch, content: body.map(|body| body.content), body: Vec::new() };
        let is_page = matches!(self.page, Start::At(_));
        if let Start::At(moment) = self.page {
            self.page = Start::For(last.unwrap_or(moment));
        }
        // Each resource also has a binding, which is about as long as its URL three times.
        self.allowance -= (cbor::encode(&got.fetch).len() + 3 * target.len() + 200) as i64;
        let (Some(body), Some(last)) = (body, last) else {
            return Ok(Answer {
                fetch: got.fetch,
                content: None,
                loads: Rc::default(),
                is_login: false,
            });
        };
        let keys = [request.from_any_page(), request.clone()].map(|request| (last, request));
        let known = keys.iter().find_map(|key| self.loads.get(key)).filter(|_| !is_page).cloned();
        if known.is_none() && got.fetch.needs_body(request) {
            got.body = body.bytes.to_vec();
        }
        let loads = known.unwrap_or_else(|| Rc::new(got.loads(request)));
        if !is_page {
            let [any_page, this_page] = keys;
            self.loads
                .insert(if loads.depends_on_page { this_page } else { any_page }, loads.clone());
        }
        let is_login = request.leaves_page() && {
            let (Start::At(moment) | Start::For(moment)) = self.page;
            let page = if is_page { target } else { &self.timeline.answers[moment].recorded.url };
            if got.body.is_empty() && got.fetch.needs_body(request) {
                got.body = body.bytes.to_vec();
            }
            got.leads_to_login(page, target)
        };
        Ok(Answer { fetch: got.fetch, content: got.content, loads, is_login })
    }

    fn reason_to_stop(&self) -> Option<Omission> {
        (self.allowance < 0).then_some(Omission::Limit)
    }
}

impl Visit {
    /// What a request that it made may give as its `Referer`. Between origins, that is just the origin.
    fn referrers(&self) -> impl Iterator<Item = String> {
        let page = self.capture.fetch.final_target(self.binding.target());
        let origin = http::request_url(page).and_then(|page| page.resolve("/").ok());
        let resources = self.capture.resources.iter().filter(|resource| resource.fetch.succeeded());
        let resources =
            resources.map(|resource| resource.fetch.final_target(resource.binding.target()));
        [page].into_iter().chain(resources).map(url_key).chain(origin)
    }
}

impl Recorded {
    /// About how many bytes it takes in its archive.
    fn size(&self) -> u64 {
        let headers: usize =
            self.head.headers.iter().map(|(name, value)| name.len() + value.len()).sum();
        (200 + self.url.len() + headers) as u64
            + self.body.as_ref().map_or(0, |body| body.content.size)
    }
}

fn response_of(recorded: &Recorded) -> Response {
    Response { server: recorded.server.clone(), ..Response::of(&recorded.head) }
}

/// The head that describes the body as it is stored: decoded, and in UTF-8 if it was recoded.
fn head_as_stored(recorded: &Recorded) -> http::Head {
    let mut head = recorded.head.clone();
    head.headers.retain(|(name, _)| name != "content-encoding");
    if recorded.body.as_ref().is_ok_and(|body| body.recoded) {
        let essence =
            head.media_type().map_or("text/plain".to_owned(), |media_type| media_type.essence);
        head.headers.retain(|(name, _)| name != "content-type");
        head.headers.push(("content-type".to_owned(), format!("{essence}; charset=utf-8")));
    }
    head
}
