//! The options that say which findings fail an audit.

use std::fs::File;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser};
use refseal_manifest::{FileError, Location};
use refseal_review::{Allowed, AuditOptions, Baseline, FindingKind, GateError};

use crate::outcome::Failure;

const ALL: &str = "all";

#[derive(clap::Args)]
pub struct GateArgs {
    /// Exit 1 on a finding of these kinds; may be repeated, or separated by commas
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = kinds())]
    deny: Vec<String>,

    /// Accept the findings about these targets, as in `https://cdn.example/lib/*` or `app/*`; may
    /// be repeated
    #[arg(long, value_name = "GLOB")]
    allow: Vec<String>,

    /// Accept the findings in this earlier output of --json, wherever their lines have moved
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
}

fn kinds() -> PossibleValuesParser {
    let kinds = FindingKind::ALL.into_iter().map(|(_, name, meaning)| (name, meaning));
    let value = |(name, meaning)| PossibleValue::new(name).help(meaning);
    PossibleValuesParser::new(kinds.chain([(ALL, "every kind")]).map(value))
}

impl GateArgs {
    /// The options for a bundle at `location`.
    pub fn options(&self, location: &Location) -> Result<AuditOptions, Failure> {
        let is_denied =
            |kind: &FindingKind| self.deny.iter().any(|name| name == ALL || name == kind.name());
        Ok(AuditOptions {
            deny: FindingKind::ALL.into_iter().map(|(kind, ..)| kind).filter(is_denied).collect(),
            allowed: Allowed::new(&self.allow, location)?,
            baseline: self.baseline.as_deref().map(baseline).transpose()?,
            ..AuditOptions::default()
        })
    }
}

fn baseline(path: &Path) -> Result<Baseline, Failure> {
    let read = File::open(path).map_err(GateError::Io).and_then(Baseline::read);
    read.map_err(|error| match error {
        GateError::Io(cause) => Failure::from(FileError::at("read", path)(cause)),
        other => Failure::from(other).about(path.display()),
    })
    .map_err(|failure| {
        failure.hint(format_args!("`refseal audit … --json > {}` writes one", path.display()))
    })
}
