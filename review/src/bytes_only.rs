//! The documents that a reviewer accepts although they are not read.

use refseal_manifest::bundle::Globs;
use refseal_manifest::entry::Name;

/// Whether a pattern matches the `document`, or the file at `path` that is it or contains it.
pub(crate) fn is_bytes_only(patterns: &Globs, document: &str, path: &str) -> bool {
    let member = document[path.len()..].strip_prefix("!/");
    patterns.matches(path) || patterns.matches_name(Name { path, member })
}
