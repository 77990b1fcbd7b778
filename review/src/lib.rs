//! Reviews of a bundle's references. This crate uses no network or disk, and prints nothing.
//!
//! | question | answer |
//! |---|---|
//! | What should a reviewer know of a bundle? | [`Audit`] |
//! | Which findings are new? | [`Allowed`], [`Baseline`], and [`Sarif`] to report them |
//! | What differs between two seals? | [`diff()`] |
//! | What would a move do? | [`relocate()`] |
//! | Do the targets in a table follow from their bases? | [`Table`] |
//! | How is an audit or a log shown in a browser? | [`Page`] |
//!
//! A review hands each result to a closure and keeps only [`Groups`] of them, so its memory does not
//! grow with the bundle unless a page is wanted. What it cannot decide is counted under a name of its own.
//!
//! ```
//! use refseal_manifest::Settings;
//! use refseal_manifest::bundle::Bundle;
//! use refseal_review::{Audit, AuditOptions, Keep, FindingKind};
//!
//! # let site = tempfile::tempdir()?;
//! std::fs::write(site.path().join("index.html"), r#"<a href="../source">source</a>"#)?;
//! let bundle = Bundle::open(site.path())?;
//! let settings = Settings::at(bundle.location(Some("https://example.org/2026/report/"))?);
//! let options = AuditOptions { deny: vec![FindingKind::Escapes], ..AuditOptions::default() };
//!
//! let mut targets = Vec::new();
//! let audited = Audit::unsealed(&bundle, settings, None, Keep::Counts, &())?
//!     .examine(options, &(), |finding| targets.extend(finding.target.clone()))?;
//! assert_eq!(targets, ["https://example.org/2026/source"]);
//! assert!(!audited.passes());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(unreachable_pub)]

mod audit;
mod bytes_only;
mod change;
mod columns;
mod crawl;
mod diff;
mod exhibit;
mod groups;
mod limits;
mod older;
mod page;
mod release;
mod relocate;
mod table;

use audit::Zone;
#[doc(hidden)]
pub use audit::cut;
pub use audit::{
    Allowed, Audit, AuditCounts, AuditOptions, Audited, Baseline, Finding, FindingKind, GateError,
    Keep, Sarif, Snippet, Verification,
};
pub use change::{Change, ChangeCause, Changes, EachChange};
pub use diff::{Diff, LoadChanges, SealOrder, diff};
pub use exhibit::exhibit;
pub use groups::{Groups, ResultGroup};
pub use page::{About, Checker, Page};
pub use refseal_manifest::entry::Effect;
pub use release::Release;
pub use relocate::relocate;
pub use table::{
    Column, LeftOutRow, RowCause, RowVerdict, Table, TableError, TableFault, TableImport,
    TableOptions, TableRow, TextEncoding,
};

fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
