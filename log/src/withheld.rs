//! Finding the records that withhold others.

use std::collections::BTreeMap;

use refseal_core::without_fragment;

use crate::credentials::without_credentials;
use crate::frame::{Frames, Next, START};
use crate::{Digest, FileError, LogError, RECORDS, Reader, Record, SignedRecord, Span, http};

/// A well-signed record that withholds another. Its place and its signer are not checked.
#[derive(Clone)]
pub(crate) struct WithholdingRecord {
    pub signed: SignedRecord,
    /// The body of its frame.
    pub body: Vec<u8>,
    /// Whether it was added after the log was opened.
    pub is_late: bool,
}

impl WithholdingRecord {
    /// Whether it erases the record, and not only its stored files.
    pub(crate) fn is_whole(&self) -> bool {
        self.signed.record.withheld.as_ref().is_some_and(|withheld| withheld.whole)
    }
}

/// The withholding records of a log, as far as it has been searched.
#[derive(Default)]
pub(crate) struct Withholdings {
    /// By the number and id of the record that they withhold, in the order of the log.
    pub by_record: BTreeMap<(u64, Digest), Vec<WithholdingRecord>>,
    /// Where the search goes on, and the size that the file had then.
    searched: (u64, u64),
}

impl Withholdings {
    /// The first that erases this record, or else the first that withholds its files.
    pub(crate) fn of(&self, signed: &SignedRecord) -> Option<&WithholdingRecord> {
        let all = self.by_record.get(&(signed.number, signed.id))?;
        all.iter().find(|withholding| withholding.is_whole()).or(all.first())
    }

    /// Adds the record in `body`, if it withholds another.
    pub(crate) fn add(&mut self, body: Vec<u8>, is_late: bool) {
        if let Ok(signed) = SignedRecord::decode(&body)
            && let Some(withheld) = &signed.record.withheld
        {
            let all = self.by_record.entry((withheld.record, withheld.id)).or_default();
            all.push(WithholdingRecord { signed, body, is_late });
        }
    }

    /// Searches the frames of `file` that it has not seen. Those past `end` are late.
    fn search(&mut self, file: Span, end: u64) -> std::io::Result<()> {
        if self.searched.1 == file.size() {
            return Ok(());
        }
        // Looking for the key `withheld`, as CBOR, is far quicker than decoding each record.
        let key = memchr::memmem::Finder::new(b"\x68withheld");
        let mut frames = Frames::new(file, self.searched.0.max(START));
        while let Next::Body(body) = frames.next()? {
            if key.find(&body).is_some() {
                self.add(body, frames.offset() > end);
            }
        }
        self.searched = (frames.offset(), file.size());
        Ok(())
    }
}

impl Reader {
    /// The number of each record that is said to be withheld, and of the record that says so.
    pub fn unverified_withheld(&self) -> Result<BTreeMap<u64, u64>, LogError> {
        let by_record = self.withholdings()?.by_record.into_iter();
        let counting = by_record.filter_map(|((number, _), all)| {
            let found = all.iter().find(|withholding| withholding.is_whole()).or(all.first())?;
            Some((number, found.signed.number))
        });
        Ok(counting.collect())
    }

    pub(crate) fn withholdings(&self) -> Result<Withholdings, LogError> {
        let mut found = Withholdings::default();
        if self.end.is_some() {
            self.update(&mut found)?;
            return Ok(found);
        }
        for proved in self.excerpt()?.0.records {
            proved.withholding.into_iter().for_each(|body| found.add(body.into_vec(), false));
        }
        Ok(found)
    }

    /// Brings `found` up to the log as it is now. A record can be withheld while the log is read.
    pub(crate) fn update(&self, found: &mut Withholdings) -> Result<(), FileError> {
        let Ok(end) = self.end_of_frames() else { return Ok(()) };
        let searched = self.files.with_records(|file| found.search(file, end));
        searched.map_err(FileError::at("read", &self.folder.join(RECORDS)))
    }
}

/// What a withholding keeps of an address or a body, so that writers know it again. `id` is that of
/// the withheld record, and `digest` that of the body or of the [address](address_digest).
pub(crate) fn mark(id: Digest, digest: Digest) -> Digest {
    Digest::of(&[id.0, digest.0].concat())
}

/// The digest of the URL that is requested for `target`.
pub(crate) fn address_digest(target: &str) -> Digest {
    let target = without_credentials(target);
    let requested = http::request_url(&target);
    Digest::of(requested.as_ref().map_or(without_fragment(&target), |url| url.uri()).as_bytes())
}

/// The marks of the record with this `id`: those of its target, and of each body that `is_removed`
/// with its address.
pub(crate) fn marks_of(
    id: Digest,
    record: &Record,
    is_removed: impl Fn(Digest) -> bool,
) -> Vec<Digest> {
    let mut digests = vec![address_digest(record.binding.target())];
    let own = (&record.binding, record.fetch.as_ref(), record.content);
    let resources = record.resources.iter();
    let resources = resources.map(|loaded| (&loaded.binding, Some(&loaded.fetch), loaded.content));
    for (binding, fetch, content) in [own].into_iter().chain(resources) {
        // An empty body and an error page are the same at many addresses.
        let is_own = fetch.is_none_or(|fetch| fetch.succeeded());
        if let Some(content) =
            content.filter(|body| is_own && body.size > 0 && is_removed(body.sha256))
        {
            let last = fetch.map_or(binding.target(), |fetch| fetch.final_target(binding.target()));
            digests.extend([content.sha256, address_digest(last)]);
        }
    }
    let mut marks = Vec::from_iter(digests.into_iter().map(|digest| mark(id, digest)));
    marks.sort_unstable();
    marks.dedup();
    marks
}
