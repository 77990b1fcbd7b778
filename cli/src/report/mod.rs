//! What reviews print: changes and findings for the terminal, and where an HTML page goes.

pub mod changes;
pub mod findings;
pub mod page;

use refseal_manifest::Count;
use refseal_manifest::bundle::Globs;
use refseal_manifest::verify::Report;
use refseal_review::ResultGroup;

use crate::json_list::JsonList;
use crate::outcome::Failure;
use crate::terminal::Out;

#[derive(Clone, Copy, clap::Args)]
pub struct LimitArgs {
    /// Print at most this many groups of each kind, the largest first; --json lists everything
    /// [default: 5]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

impl LimitArgs {
    pub fn limit(self) -> usize {
        self.limit.unwrap_or(5)
    }
}

#[derive(clap::Args)]
pub struct BytesOnlyArgs {
    /// Accept that the references of these documents are not read, and count them; `FILE!/MEMBER`
    /// names a member of a container; may be repeated
    #[arg(long, value_name = "GLOB", value_parser = crate::sealed::inside)]
    bytes_only: Vec<String>,
}

impl BytesOnlyArgs {
    pub fn patterns(&self) -> Result<Globs, Failure> {
        Ok(Globs::new(&self.bytes_only)?)
    }
}

/// Runs `review`, and adds to `list` each of its results that is `wanted`.
pub fn list<T: serde::Serialize, R, E: Into<Failure>>(
    (list, out): (&mut JsonList, &mut Out),
    wanted: impl Fn(&T) -> bool + Sync,
    review: impl FnOnce(&mut (dyn FnMut(&T) + Send)) -> Result<R, E>,
) -> Result<R, Failure> {
    let mut written = Ok(());
    let result = review(&mut |item| {
        if written.is_ok() && wanted(item) {
            written = list.push(item, out);
        }
    });
    written?;
    result.map_err(Into::into)
}

/// Says that a review is of an excerpt, if it is.
pub fn excerpt(report: &Report) -> Option<String> {
    let summary = report.unverified_summary();
    let (listed, all) = (Count(summary.files), Count::of(summary.statement.files, "file"));
    summary.excerpt.then(|| format!("this is an excerpt, {listed} of {all}"))
}

/// `document:line`, or the document alone where its format has no lines.
fn place(document: &str, line: Option<u32>) -> String {
    line.map_or_else(|| document.to_owned(), |line| format!("{document}:{line}"))
}

/// The size of a group that has more than its first member.
fn extent<T>(group: &ResultGroup<T>) -> Option<String> {
    let documents = Count::of(group.documents, "document");
    (group.count > 1).then(|| format!("first of {} in {documents}", Count(group.count)))
}
