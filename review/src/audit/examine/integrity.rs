//! Compares the digests that a page states with the files of the bundle.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::uses::Uses;
use super::{Examiner, Written};
use crate::audit::index::FileState;
use crate::audit::{FindingKind, Undecided};

impl Examiner<'_> {
    /// Judges the `integrity` attributes of a binding whose `target` the seal covers.
    pub(super) fn judge_integrity(&mut self, uses: &Uses, written: Written, target: &str) {
        for reference in uses.all {
            let Some(stated) = self.document.reading().integrity(reference.occurrence) else {
                continue;
            };
            let path = self.audit.file_at(&self.boundary, target);
            if path
                .as_ref()
                .and_then(|path| self.audit.file(path))
                .is_some_and(|file| file.state == FileState::Expected)
            {
                self.examined.assumed.falls_short = true;
                return;
            }
            let Some(digest) = path.and_then(|path| self.audit.digest(path, stated.function))
            else {
                return self.examined.undecided.push(Undecided::UncheckedIntegrity);
            };
            if !stated.digests.contains(&digest) {
                let fault = if stated.pins() { "names other content" } else { "is misspelled" };
                let (function, digest) = (stated.function.name(), STANDARD.encode(digest));
                let message = format!("its `integrity` {fault}; the file has {function}-{digest}");
                let written = Written { line: reference.occurrence.line, ..written };
                self.report(FindingKind::WrongIntegrity, written, message).subject += target;
                return;
            }
        }
    }
}
