//! Keeping withheld content from coming back.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;

use super::Log;
use crate::withheld::{address_digest, mark, marks_of};
use crate::{
    Digest, FailureKind, Fetch, FileError, Fixity, LOCK, LeftOut, LogError, Omission, Reader,
    Record, SignedRecord,
};

/// The marks of what is withheld, by the id of the withheld record.
#[derive(Default)]
pub(super) struct Barred {
    marks: BTreeMap<Digest, HashSet<Digest>>,
    /// The ids of those records that are erased.
    erased: HashSet<Digest>,
}

impl Barred {
    fn contains(&self, digest: Digest) -> bool {
        self.marks.iter().any(|(id, marks)| marks.contains(&mark(*id, digest)))
    }
}

impl Log {
    /// Makes [`withhold`](Self::withhold), in any other process, wait until this value is dropped.
    /// Without that, a withholding makes content fail that is being stored at that moment.
    pub fn delay_withholding(&mut self) -> Result<(), LogError> {
        let path = self.folder.join(LOCK);
        if !path.exists() {
            // Another writer may make it first. Any other failure shows when the log is written.
            drop(File::create_new(&path));
        }
        self.delay = refseal_system::pause_writers(&path).map_err(FileError::at("lock", &path))?;
        Ok(())
    }

    /// From now on, [`keep`](Self::keep) stores nothing that was withheld. It searches the whole log.
    pub fn bar_withheld(&mut self) -> Result<(), LogError> {
        self.delay_withholding()?;
        let reader = Reader::open(&self.folder)?;
        let mut unmarked = BTreeMap::new();
        for ((number, id), all) in reader.withholdings()?.by_record {
            for SignedRecord { format, record, .. } in all.into_iter().map(|found| found.signed) {
                if record.withheld.as_ref().is_some_and(|withheld| withheld.whole) {
                    self.barred.erased.insert(id);
                }
                let marks = record.withheld.map(|withheld| withheld.marks).unwrap_or_default();
                self.barred.marks.entry(id).or_default().extend(marks);
                unmarked.extend((format < 3).then_some((number, id)));
            }
        }
        // Format 2 has no marks, but then the withheld record is still there.
        let Some(&last) = unmarked.keys().last() else { return Ok(()) };
        let mut marks = Vec::new();
        reader.each_frame(last, &(), |number, _, body| {
            if let Some(&id) = unmarked.get(&number)
                && let Ok(signed) = SignedRecord::decode(&body)
            {
                marks.push((id, marks_of(id, &signed.record, |file| !self.file(file).exists())));
            }
        })?;
        marks
            .into_iter()
            .for_each(|(id, marks)| self.barred.marks.entry(id).or_default().extend(marks));
        Ok(())
    }

    /// Whether what `url` gave was withheld, so that it should not be fetched into the log again.
    /// It is `false` before [`bar_withheld`](Self::bar_withheld).
    pub fn bars_address(&self, url: &str) -> bool {
        !self.barred.marks.is_empty() && self.barred.contains(address_digest(url))
    }

    /// Whether `url` is also the address of a record that was erased, so that no record should name it.
    pub fn has_erased(&self, url: &str) -> bool {
        let Barred { marks, erased } = &self.barred;
        let digest = (!erased.is_empty()).then(|| address_digest(url));
        digest.is_some_and(|digest| erased.iter().any(|id| marks[id].contains(&mark(*id, digest))))
    }

    /// Whether `content` was withheld, so that [`keep`](Self::keep) does not store it.
    pub fn bars_content(&self, content: Fixity) -> bool {
        self.barred.contains(content.sha256) && !self.file(content.sha256).exists()
    }

    /// Puts a failure in the place of each body of `record` that [`keep`](Self::keep) did not store.
    pub fn leave_out_withheld(&self, record: &mut Record) {
        let leave_out = |fetch: &mut Fetch, content: &mut Option<Fixity>| {
            if content.take_if(|content| self.bars_content(*content)).is_some() {
                fetch.failure = Some(FailureKind::withheld());
            }
        };
        if let Some(fetch) = &mut record.fetch {
            leave_out(fetch, &mut record.content);
        }
        for resource in &mut record.resources {
            leave_out(&mut resource.fetch, &mut resource.content);
        }
        self.leave_out_erased_addresses(record);
    }

    /// Takes out the redirects and resources that name an erased address, and that nothing rests on.
    fn leave_out_erased_addresses(&self, record: &mut Record) {
        let end_before_erased = |fetch: &mut Fetch| {
            let is_stopped = fetch.failure == Some(FailureKind::withheld());
            let Some(hop) =
                fetch.redirects.pop_if(|hop| is_stopped && self.has_erased(hop.binding.target()))
            else {
                return;
            };
            (fetch.status, fetch.response) = (Some(hop.status), hop.response);
            for response in fetch.response.iter_mut() {
                response.omitted +=
                    response.headers.extract_if(.., |(name, _)| name == "location").count() as u64;
            }
        };
        if record.resources.is_empty() {
            record.fetch.iter_mut().for_each(end_before_erased);
        }
        let parents: HashSet<_> =
            record.resources.iter().filter_map(|resource| resource.parent).collect();
        let mut positions = Vec::new();
        for (position, mut resource) in
            std::mem::take(&mut record.resources).into_iter().enumerate()
        {
            positions.push(record.resources.len());
            if !parents.contains(&position) && resource.content.is_none() {
                if self.has_erased(resource.binding.target()) {
                    match record
                        .left_out
                        .iter_mut()
                        .find(|left_out| left_out.reason == Omission::Erased)
                    {
                        Some(left_out) => left_out.count += 1,
                        None => {
                            record.left_out.push(LeftOut { count: 1, reason: Omission::Erased })
                        }
                    }
                    continue;
                }
                end_before_erased(&mut resource.fetch);
            }
            resource.parent =
                resource.parent.map(|parent| positions.get(parent).copied().unwrap_or(parent));
            record.resources.push(resource);
        }
    }
}
