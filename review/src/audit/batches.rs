//! Hands on every file's findings in order. Files that the first reading has not settled are read
//! again, many at once.

use std::collections::BTreeMap;
use std::io;
use std::sync::Mutex;

use refseal_manifest::FileError;
use refseal_manifest::entry::Content;
use refseal_manifest::{Error, Item, Progress};

use super::examine::{Examined, examine, loads_of};
use super::index::FileState;
use super::loading::merge;
use super::policy::PolicySources;
use super::rows::{FileRow, Rows};
use super::{Accepted, Audit, AuditCounts, AuditOptions, Audited, Finding, Keep, Undecided, lock};

/// The weight of the files whose findings wait for those of earlier files.
const BATCH_WEIGHT: usize = 64 << 20;

/// A file that waits for its turn.
struct Turn<'a> {
    path: &'a str,
    weight: usize,
    is_read_again: bool,
    settled: Option<Box<Examined>>,
}

impl Audit {
    /// Judges every reference, and calls `each` with every finding, by path and line.
    pub fn examine(
        mut self,
        mut options: AuditOptions,
        progress: &dyn Progress,
        mut each: impl FnMut(&Finding) + Send,
    ) -> Result<Audited, Error> {
        let (mut findings, mut counts) = (BTreeMap::new(), AuditCounts::default());
        let wants_rows = self.keep == Keep::Rows;
        let mut rows = wants_rows.then(Rows::default);
        let requests = std::mem::take(&mut self.requests);
        let in_roles = Mutex::new(self.follow_loads(requests)?);
        let mut sources = PolicySources::default();
        let take = Mutex::new(|examined: Examined| {
            counts.pages_with_scripts += u64::from(examined.runs_scripts);
            sources.add_document(examined.pinned, examined.declared_bases);
            let mut is_unread = false;
            for mut finding in examined.findings {
                options.judge(&mut finding);
                sources.add_finding(&finding);
                is_unread |= finding.undecided == Some(Undecided::Unread)
                    && finding.accepted != Some(Accepted::BytesOnly);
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
            counts.add(examined.bindings);
            for what in examined.undecided.into_iter().chain(is_unread.then_some(Undecided::Unread))
            {
                *counts.undecided.entry(what).or_default() += 1;
            }
            if let Some((rows, file)) = rows.as_mut().zip(examined.row) {
                rows.add_file(&file);
            }
        });
        let settled = std::mem::take(&mut self.settled);
        let all = self.survey.paths().zip(&self.index.0).zip(settled);
        let mut files: Vec<_> = (all.filter(|((_, file), _)| file.state != FileState::Unknown))
            .map(|((path, file), settled)| Turn {
                path,
                weight: if settled.is_some() { 0 } else { file.weight },
                is_read_again: file.has_references && settled.is_none(),
                settled,
            })
            .collect();
        progress.start(files.iter().filter(|file| file.is_read_again).count() as u64);

        // The findings of a batch's first file wait for nothing, so that one may be of any weight.
        let mut weight = 0;
        let batches = files.chunk_by_mut(|_, next| {
            weight += next.weight;
            let fits = weight <= BATCH_WEIGHT;
            weight = if fits { weight } else { 0 };
            fits
        });
        for batch in batches {
            let (paths, waiting): (Vec<&str>, _) =
                (batch.iter().map(|file| file.path).collect(), Mutex::new(Vec::new()));
            let put = |position, examined: Box<Examined>| match position {
                0 => lock(&take)(*examined),
                _ => lock(&waiting).push((position, examined)),
            };
            let put_file = |position: usize, mut examined: Box<Examined>| {
                let more = lock(&in_roles).remove(paths[position]);
                merge(&mut examined.findings, more.unwrap_or_default());
                put(position, examined);
            };
            let mut unsettled = Vec::new();
            for (position, file) in batch.iter_mut().enumerate() {
                if let Some(clash) = self.names.clash(file.path) {
                    put(position, Examined { findings: vec![clash], ..Examined::default() }.into());
                }
                match file.settled.take() {
                    Some(examined) => put_file(position, examined),
                    None if file.is_read_again => unsettled.push(file.path),
                    None => put_file(position, self.plain_file(file.path).into()),
                }
            }
            self.survey.read(&unsettled, true, progress, &|item| {
                let position = paths.partition_point(|path| *path < item.name.path);
                match item.name.member {
                    Some(_) => put(position, self.examine_again(item)?.into()),
                    None => put_file(position, self.examine_again(item)?.into()),
                }
                Ok(())
            })?;
            let mut waiting = std::mem::take(&mut *lock(&waiting));
            waiting.sort_by_key(|(position, _)| *position);
            waiting.into_iter().for_each(|(_, examined)| lock(&take)(*examined));
        }
        for (path, file) in self.survey.paths().zip(&self.index.0) {
            if let (FileState::Read(fixity), false) = (file.state, file.has_references) {
                counts.not_read.add(path, Content::File(fixity), Default::default());
            }
        }
        counts.files = files.len() as u64;
        let location = self.survey.location().clone();
        Ok(Audited {
            location,
            options,
            verification: self.verification,
            findings,
            counts,
            rows,
            sources,
        })
    }

    fn plain_file(&self, path: &str) -> Examined {
        let row = || FileRow { name: path.to_owned(), ..FileRow::default() };
        Examined { row: (self.keep == Keep::Rows).then(row), ..Examined::default() }
    }

    fn examine_again(&self, item: &Item) -> Result<Examined, Error> {
        let (path, member) = (item.name.path, item.name.member);
        // Findings must be about the very bytes that were verified.
        if member.is_none() && self.file(path).is_none_or(|file| file.state != FileState::of(item))
        {
            let cause = io::Error::other("it changed while it was being read");
            return Err(FileError::at("read", path)(cause).into());
        }
        examine(self, item, &loads_of(item)).map_err(|exceeded| Error::Document {
            path: path.to_owned(),
            member: member.map(str::to_owned),
            exceeded,
        })
    }
}
