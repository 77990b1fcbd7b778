//! The second reading: examines many files at once, and hands on their findings in order.

use std::collections::BTreeMap;
use std::io;
use std::sync::Mutex;

use refseal_manifest::FileError;
use refseal_manifest::{Error, Item, Progress};

use super::examine::{Examined, examine};
use super::rows::{FileRow, Rows};
use super::{Audit, AuditOptions, Audited, Counts, Finding, lock};

/// The weight of the files whose findings wait for those of earlier files.
const BATCH_WEIGHT: usize = 64 << 20;

impl Audit<'_> {
    /// Judges every reference, and calls `each` with every finding, by path and line.
    pub fn examine(
        self,
        mut options: AuditOptions,
        progress: &dyn Progress,
        mut each: impl FnMut(&Finding) + Send,
    ) -> Result<Audited, Error> {
        let (mut findings, mut counts) = (BTreeMap::new(), Counts::default());
        let wants_rows = options.rows;
        let mut rows = wants_rows.then(Rows::default);
        let take = Mutex::new(|examined: Examined| {
            for mut finding in examined.findings {
                options.judge(&mut finding);
                each(&finding);
                rows.iter_mut().for_each(|rows| rows.add_finding(&finding));
                if let Some(why) = finding.accepted {
                    *counts.accepted.entry(why).or_default() += 1;
                    continue;
                }
                let groups: &mut crate::Groups<_> = findings.entry(finding.kind).or_default();
                groups
                    .add(&finding.subject, &finding.document, finding.bytes(), || finding.clone());
            }
            for (kind, count) in examined.unlisted {
                findings.entry(kind).or_default().add_unlisted(count);
                counts.unlisted += count;
            }
            examined.bindings.into_iter().for_each(|binding| counts.count(binding));
            for what in examined.undecided {
                *counts.undecided.entry(what).or_default() += 1;
            }
            if let Some((rows, file)) = rows.as_mut().zip(examined.row) {
                rows.add_file(&file);
            }
        });
        let files: Vec<_> =
            self.survey.paths().filter_map(|path| Some((path, self.index.file(path)?))).collect();
        progress.start(files.iter().filter(|(_, file)| file.has_references).count() as u64);

        // The findings of a batch's first file wait for nothing, so that one may be of any weight.
        let mut weight = 0;
        let batches = files.chunk_by(|_, (_, next)| {
            weight += next.weight;
            let fits = weight <= BATCH_WEIGHT;
            weight = if fits { weight } else { 0 };
            fits
        });
        for batch in batches {
            let waiting = Mutex::new(Vec::new());
            let put = |path: &str, examined| match batch.partition_point(|(it, _)| *it < path) {
                0 => lock(&take)(examined),
                position => lock(&waiting).push((position, examined)),
            };
            for (path, file) in batch {
                let findings = self.names.clash(path).into_iter().collect();
                let row = (wants_rows && !file.has_references)
                    .then(|| FileRow { name: (*path).to_owned(), ..FileRow::default() });
                put(path, Examined { findings, row, ..Examined::default() });
            }
            let documents = batch.iter().filter(|(_, file)| file.has_references);
            let documents: Vec<_> = documents.map(|(path, _)| *path).collect();
            self.survey.read(&documents, true, progress, &|item| {
                put(item.name.path, self.examine_item(item, wants_rows)?);
                Ok(())
            })?;
            let mut waiting = std::mem::take(&mut *lock(&waiting));
            waiting.sort_by_key(|(position, _)| *position);
            waiting.into_iter().for_each(|(_, examined)| lock(&take)(examined));
        }
        counts.files = files.len() as u64;
        let location = self.survey.location().clone();
        Ok(Audited { location, options, verification: self.verification, findings, counts, rows })
    }

    fn examine_item(&self, item: &Item, wants_row: bool) -> Result<Examined, Error> {
        let (path, member) = (item.name.path, item.name.member);
        // Findings must be about the very bytes that were verified.
        if member.is_none() && self.index.file(path).and_then(|it| it.content) != Some(item.content)
        {
            let cause = io::Error::other("it changed while it was being read");
            return Err(FileError::at("read", path)(cause).into());
        }
        examine(self, item, wants_row).map_err(|exceeded| Error::Document {
            path: path.to_owned(),
            member: member.map(str::to_owned),
            exceeded,
        })
    }
}
