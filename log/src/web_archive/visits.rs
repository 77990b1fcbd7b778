//! Which responses of an archive belong to one visit of a page.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};

use super::recorded::Recorded;
use crate::http;

/// After this long with no response, a browser or a crawler has been started anew. What it gets then
/// says nothing of what an earlier page showed, or the other way round.
const SESSION_GAP: SignedDuration = SignedDuration::from_mins(30);

/// The answers of an archive in the order of their times. A *moment* is a position in that order.
pub(super) struct Timeline<'a> {
    pub answers: Vec<TimedAnswer<'a>>,
    /// The moments of the answers to GET for each URL, for any page (`None`) and for each named one.
    by_url: HashMap<(String, Option<&'a str>), Vec<usize>>,
}

pub(super) struct TimedAnswer<'a> {
    pub recorded: &'a Recorded,
    /// Its number in the archive, from 1.
    pub number: u64,
    time: Timestamp,
    pub session: usize,
    /// How many pages came before it.
    pages_before: usize,
}

/// The URL that is requested for `url`, by which answers are found.
pub(super) fn url_key(url: &str) -> String {
    http::request_url(url).map_or_else(|| url.to_owned(), |url| url.uri().to_owned())
}

impl<'a> Timeline<'a> {
    pub(super) fn new(responses: &'a [Recorded]) -> Self {
        let (mut answers, mut time) = (Vec::new(), Timestamp::UNIX_EPOCH);
        for (number, recorded) in (1..).zip(responses).filter(|(_, recorded)| recorded.is_answer())
        {
            time = recorded.timestamp().unwrap_or(time);
            answers.push(TimedAnswer { recorded, number, time, session: 0, pages_before: 0 });
        }
        answers.sort_by_key(|answer| answer.time);
        let mut by_url = HashMap::<_, Vec<_>>::new();
        let (mut session, mut pages, mut last) = (0, 0, None);
        for (moment, answer) in answers.iter_mut().enumerate() {
            let recorded = answer.recorded;
            let pause = last.replace(answer.time).map(|last| answer.time.duration_since(last));
            session += usize::from(pause.is_some_and(|pause| pause > SESSION_GAP));
            (answer.session, answer.pages_before) = (session, pages);
            pages += usize::from(recorded.is_navigation().unwrap_or(recorded.looks_like_page()));
            if recorded.is_get() {
                let url = url_key(&recorded.url);
                if let Some(page) = &recorded.request.page {
                    by_url.entry((url.clone(), Some(&**page))).or_default().push(moment);
                }
                by_url.entry((url, None)).or_default().push(moment);
            }
        }
        Self { answers, by_url }
    }

    /// The last answer for `url` before `moment`, and the first after it, within its session.
    fn around(
        &self,
        url: &str,
        page: Option<&str>,
        moment: usize,
    ) -> (Option<usize>, Option<usize>) {
        let all = self.by_url.get(&(url_key(url), page)).map_or(&[][..], Vec::as_slice);
        let in_session =
            |other: &usize| self.answers[*other].session == self.answers[moment].session;
        let before = all[..all.partition_point(|other| *other < moment)].last();
        let after = all.get(all.partition_point(|other| *other <= moment));
        (before.copied().filter(in_session), after.copied().filter(in_session))
    }

    /// The answer that the page or redirect at `moment` got for `url`. It is never one of a later visit.
    pub(super) fn answer_for(&self, url: &str, moment: usize) -> Option<usize> {
        let (own, at) = (&self.answers[moment], |moment: usize| &self.answers[moment]);
        let page = own.recorded.request.page.as_deref();
        let (_, next_visit) = self.around(&own.recorded.url, page, moment);
        let is_of_next_visit = |after: usize| {
            next_visit.is_some_and(|next| {
                after > next
                    || (after < next
                        && at(after).time == at(next).time
                        && at(after).time > own.time)
            })
        };
        let after = self.around(url, page, moment).1.filter(|after| !is_of_next_visit(*after));
        // An earlier answer is what the browser had in its cache, or what the crawler fetched once for all.
        let (before, _) = self.around(url, None, moment);
        let (Some(before), Some(after)) = (before, after) else { return after.or(before) };
        // Times in a WARC are often whole seconds, and a page may be written after its resources.
        let is_at_once = |other: usize| at(other).time == own.time;
        let follows_another_page = at(after).pages_before > own.pages_before + 1;
        let was_fetched_before = is_at_once(before) && !is_at_once(after);
        Some(if page.is_none() && (was_fetched_before || follows_another_page) {
            before
        } else {
            after
        })
    }
}
