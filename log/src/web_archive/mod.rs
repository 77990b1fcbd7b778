//! Records made of what a browser or a crawler recorded, in a WARC, WACZ or HAR file.

mod har;
mod warc;

use std::collections::{BTreeMap, HashMap};
use std::convert::Infallible;
use std::io::{self, Read, Seek, SeekFrom};

use crate::Span;
use jiff::Timestamp;
use refseal_core::Rules;

use super::FailureKind::NotRecorded;
use super::limits::ARCHIVE_BYTES;
use super::{
    Action, Capture, Fetch, FetchFailure, Imported, Record, RecordError, RecordedBinding, Response,
    Retrieved,
};
use crate::http::{self, Head};
use crate::{Digest, Fixity};
use refseal_readers::{Format, ReadError};

/// One response, as its recorder kept it.
struct Recorded {
    url: String,
    /// Whether it answers a GET request. No other is a fetch of its URL.
    is_get: bool,
    time: Option<String>,
    server: Option<String>,
    head: Head,
    /// The media type of `body`, if that is not in the encoding that was sent.
    recoded_as: Option<String>,
    /// With its content codings undone.
    body: Result<Vec<u8>, FetchFailure>,
}

impl Recorded {
    fn may_start_a_page(&self) -> bool {
        let format = self.head.values("content-type").last().and_then(Format::from_media_type);
        matches!(format, Some(Format::Html | Format::Xhtml))
            || (300..400).contains(&self.head.status)
    }
}

/// The responses in a web archive.
pub struct WebArchive {
    file: Fixity,
    responses: Vec<Recorded>,
}

/// What a [`WebArchive`] adds to a log.
#[derive(Default)]
pub struct ArchiveImport<'a> {
    /// A record of each page with its resources, and of each response that belongs to no page.
    pub records: Vec<Record>,
    /// The bodies that those name, which the log must store first.
    pub bodies: BTreeMap<Digest, &'a [u8]>,
    /// The number of each response that no record may hold, from 1, and why not.
    pub refused: Vec<(u64, RecordError)>,
    /// How many responses are not to a GET request for an `http` or `https` URL.
    pub not_fetches: usize,
}

impl WebArchive {
    /// Whether `file` looks like a web archive, and not like a table.
    pub fn is_one(mut file: impl Read + Seek) -> io::Result<bool> {
        // A ZIP lists its names at its end.
        let (mut start, mut end) = (Vec::new(), Vec::new());
        file.by_ref().take(1 << 10).read_to_end(&mut start)?;
        let size = file.seek(SeekFrom::End(0))?;
        file.seek(SeekFrom::Start(size.saturating_sub(1 << 20)))?;
        file.read_to_end(&mut end)?;
        Ok(har::is_one(&start) || warc::is_one(&start, &end))
    }

    /// Reads a WARC, WACZ or HAR file.
    pub fn read(file: impl Read) -> Result<Self, ReadError> {
        let bytes = &mut Vec::new();
        ARCHIVE_BYTES.check(file.take(ARCHIVE_BYTES.most + 1).read_to_end(bytes)?)?;
        let responses =
            if har::is_one(bytes) { har::read(bytes)? } else { warc::read(Span::new(bytes))? };
        Ok(Self { file: Fixity::of(bytes), responses })
    }

    /// Its records, made at `time`. The archive itself is not among the bodies: it holds cookies.
    ///
    /// An archive does not say which reference led to a request. Those that our readers find get
    /// their bindings. Any other response, such as one that a script asked for, gets a record of its
    /// own, with its absolute URL and no base.
    pub fn import(&self, action: &Action, time: Timestamp) -> ArchiveImport<'_> {
        let mut import = ArchiveImport::default();
        let mut unused = vec![false; self.responses.len()];
        let mut by_url = HashMap::<_, Vec<_>>::new();
        for (position, response) in self.responses.iter().enumerate() {
            unused[position] = response.is_get && http::is_http(&response.url);
            import.not_fetches += usize::from(!unused[position]);
            if unused[position] {
                by_url.entry(key(&response.url)).or_default().push(position);
            }
        }
        let mut order = Vec::from_iter(0..self.responses.len());
        order.sort_by_key(|position| !self.responses[*position].may_start_a_page());
        for start in order {
            if !std::mem::take(&mut unused[start]) {
                continue;
            }
            let (response, line) = (&self.responses[start], start as u64 + 1);
            let binding = match RecordedBinding::absolute(&response.url, Rules::Whatwg) {
                Ok(binding) => binding,
                Err(error) => {
                    import.refused.push((line, error));
                    continue;
                }
            };
            // Of several answers at one URL, the next is meant, or else the last before it.
            let find = |url: &str, from: usize| {
                let all = by_url.get(&key(url))?;
                all.get(all.partition_point(|position| *position < from)).or(all.last()).copied()
            };
            let get = |target: &str| {
                let (mut fetch, mut from) = (Fetch::default(), start);
                let body = fetch.follow(target, |url| {
                    let found =
                        find(url, from).ok_or(NotRecorded.because("the archive lacks it"))?;
                    (unused[found], from) = (false, found + 1);
                    Ok(answer(&self.responses[found]))
                });
                let body = body.flatten().map_err(|failure| fetch.failure = Some(failure)).ok();
                let content = body.map(Fixity::of);
                import.bodies.extend(content.map(|content| content.sha256).zip(body));
                let body = body.filter(|_| fetch.may_load_more()).unwrap_or_default().to_vec();
                Ok::<_, Infallible>(Retrieved { fetch, content, body })
            };
            let Ok(capture) = Capture::of(binding.target(), get, || None);
            let imported =
                Imported { claimed_time: response.time.clone(), ..Imported::at(self.file, line) };
            let record =
                Record { imported: Some(imported), ..Record::at(time, action.clone(), binding) };
            let record = capture.complete(record);
            match record.check() {
                Ok(()) => import.records.push(record),
                Err(error) => import.refused.push((line, error)),
            }
        }
        let named = import.records.iter().flat_map(Record::stored).map(|it| it.sha256);
        import.bodies = named.map(|digest| (digest, import.bodies[&digest])).collect();
        import
    }
}

fn key(url: &str) -> Option<String> {
    http::request_url(url).map(|url| url.uri().to_owned())
}

fn answer(recorded: &Recorded) -> (Head, Response, Result<&[u8], FetchFailure>) {
    let response = Response { server: recorded.server.clone(), ..Response::of(&recorded.head) };
    // The body is decoded already.
    let mut head = recorded.head.clone();
    head.headers.retain(|(name, _)| name != "content-encoding");
    head.headers.extend(recorded.recoded_as.clone().map(|it| ("content-type".to_owned(), it)));
    let body = match recorded.head.status {
        206 => Err(super::FailureKind::CutShort.because("the server sent only a part of the body")),
        304 if recorded.body.as_ref().is_ok_and(Vec::is_empty) => {
            Err(NotRecorded.because("its body was in the browser's cache"))
        }
        _ => recorded.body.as_deref().map_err(Clone::clone),
    };
    (head, response, body)
}
