//! `audit --sarif`.

use std::io;
use std::path::{Component, Path};

use refseal_manifest::bundle::Bundle;
use refseal_review::{AuditOptions, Audited, Finding, Sarif};

use crate::outcome::Failure;
use crate::report::page::Destination;

/// A log that is written only when the audit has come to its end.
pub struct SarifFile {
    destination: Destination,
    log: Sarif,
}

impl SarifFile {
    pub fn new(
        destination: Destination,
        bundle: &Bundle,
        options: &AuditOptions,
    ) -> io::Result<Self> {
        Ok(Self { destination, log: start_log(bundle, options)? })
    }

    pub fn add(&mut self, finding: &Finding) {
        self.log.add(finding);
    }

    pub fn finish(self, audited: &Audited) -> Result<(), Failure> {
        self.destination.replace(self.log.finish(audited).as_bytes())
    }
}

/// Code scanning wants paths from the top of the checkout, where a job runs. A path that leads
/// elsewhere would only tell of this machine.
fn start_log(bundle: &Bundle, options: &AuditOptions) -> io::Result<Sarif> {
    let (path, here) = (std::path::absolute(bundle.path())?, std::env::current_dir()?);
    let is_inside =
        |path: &&Path| path.components().all(|part| matches!(part, Component::Normal(_)));
    let name = path.file_name().filter(|_| path.is_file()).unwrap_or_default();
    let shown = path.strip_prefix(here).ok().filter(is_inside).unwrap_or(name.as_ref());
    let shown = shown.iter().map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/");
    Ok(match (path.is_file(), bundle.is_archive()) {
        (false, _) => Sarif::of_folder(shown, options),
        (true, true) => Sarif::of_archive(shown, options),
        (true, false) => {
            Sarif::of_folder(shown.rsplit_once('/').unwrap_or_default().0.to_owned(), options)
        }
    })
}
