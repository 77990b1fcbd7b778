//! Patterns for paths, read as `.gitignore` reads them.

use std::path::Path;

use globset::GlobBuilder;

use crate::glob_set::GlobSet;
use crate::{BundleError, Name};

/// Stands between a container and one of its members.
const INTO_MEMBER: &str = "!/";

/// A set of patterns. `*` stays within a segment and `**` crosses segments. A pattern with a slash
/// before its end starts at the top of the bundle, and any other at every depth. A pattern that
/// matches a folder matches all that is in it; one that ends in a slash matches only folders.
#[derive(Clone, Debug, Default)]
pub struct Globs {
    patterns: Vec<String>,
    /// Plain paths from the top are compared directly: every target is matched against the set.
    plain: Vec<String>,
    set: GlobSet,
    /// For each glob of the set, whether it reaches into a container.
    names_member: Vec<bool>,
}

impl Globs {
    /// Compiles `patterns`.
    pub fn new(patterns: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, BundleError> {
        let patterns: Vec<String> = patterns.into_iter().map(Into::into).collect();
        let (mut plain, mut set) = (Vec::new(), Vec::new());
        let mut names_member = Vec::new();
        for pattern in &patterns {
            let invalid =
                |reason: String| BundleError::Pattern { pattern: pattern.clone(), reason };
            let body = pattern.trim_end_matches('/');
            let anchored = body.contains('/');
            let body = body.strip_prefix("./").unwrap_or(body).trim_start_matches('/');
            // The name of a member may be a URL.
            let file = body.split(INTO_MEMBER).next().unwrap_or_default();
            if file.split('/').any(|segment| matches!(segment, "" | "." | "..")) {
                return Err(invalid("it names nothing inside the bundle".to_owned()));
            }
            if anchored && !pattern.ends_with('/') && !body.contains(['*', '?', '[', '{', '\\']) {
                plain.push(body.to_owned());
                continue;
            }
            let depth = if anchored { "" } else { "**/" };
            for end in if pattern.ends_with('/') { &["/**"][..] } else { &["/**", ""] } {
                let glob = GlobBuilder::new(&format!("{depth}{body}{end}"))
                    .literal_separator(true)
                    .backslash_escape(true)
                    .build();
                set.push(glob.map_err(|error| invalid(error.kind().to_string()))?);
                names_member.push(body.contains(INTO_MEMBER));
            }
        }
        let set = GlobSet::new(set).map_err(|error| BundleError::Pattern {
            pattern: patterns.join(" "),
            reason: error.to_string(),
        })?;
        Ok(Self { patterns, plain, set, names_member })
    }

    /// Refuses a negation, and a path that was typed from outside the bundle at `folder`. Either
    /// would match nothing, and the second would put a path of the signer's disk into a seal.
    pub fn check_for(&self, folder: &Path) -> Result<(), BundleError> {
        for pattern in &self.patterns {
            let reason = if pattern.starts_with('!') {
                "there is no negation; `\\!` matches a name that starts with `!`".to_owned()
            } else if let Some(inside) = after_folder(pattern, folder) {
                format!("patterns start at the top of the bundle, as in `/{inside}`")
            } else {
                continue;
            };
            return Err(BundleError::Pattern { pattern: pattern.clone(), reason });
        }
        Ok(())
    }

    /// The pattern that matches `path` and nothing beside it.
    pub fn exactly(path: &str) -> String {
        format!("/{}", globset::escape(path).replace('\\', "\\\\"))
    }

    /// The patterns as they were given.
    pub fn patterns(&self) -> &[String] {
        &self.patterns
    }

    /// Whether a pattern matches `path` or a folder above it. A folder's path ends in a slash.
    pub fn matches(&self, path: &str) -> bool {
        self.plain.iter().any(|top| is_under(path, top)) || self.set.is_match(path)
    }

    /// Whether a pattern matches a file, or a member. Only one with `!/` in it matches a member, so
    /// that `*.xml` does not reach into every book and Office file.
    pub fn matches_name(&self, name: Name) -> bool {
        if name.member.is_none() {
            return self.matches(name.path);
        }
        let name = name.to_string();
        self.plain.iter().any(|top| top.contains(INTO_MEMBER) && is_under(&name, top))
            || self.set.matches(&name).into_iter().any(|glob| self.names_member[glob])
    }
}

fn is_under(path: &str, top: &str) -> bool {
    matches!(path.as_bytes().get(top.len()), None | Some(b'/')) && path.starts_with(top)
}

/// The rest of `pattern`, if its start is a path to `folder` on disk and to nothing inside it.
fn after_folder<'a>(pattern: &'a str, folder: &Path) -> Option<&'a str> {
    let real = folder.canonicalize().ok()?;
    pattern.trim_end_matches('/').match_indices('/').find_map(|(slash, _)| {
        let start = &pattern[..slash];
        let is_outside = Path::new(start).canonicalize().is_ok_and(|found| found == real)
            && !folder.join(start.trim_start_matches('/')).exists();
        is_outside.then(|| &pattern[slash + 1..])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_in_gitignore() {
        for (pattern, matched, unmatched) in [
            ("*.log", &["a.log", "x/y/a.log", "a.log/z"][..], &["a.logs"][..]),
            ("/.git", &[".git", ".git/config"], &["x/.git/config", ".github/a"]),
            ("drafts/", &["drafts/a", "drafts/", "x/drafts/a"], &["drafts"]),
            ("./drafts", &["drafts", "drafts/a/b"], &["x/drafts"]),
            ("a/*.md", &["a/x.md"], &["a/b/x.md", "b/a/x.md"]),
            ("a/", &[r"a/b\c"], &[r"a\b"]),
            ("a/**", &["a/x", "a/b/x"], &["ab/x"]),
            (
                &Globs::exactly("a[1]*\\{x}.html"),
                &["a[1]*\\{x}.html"],
                &["a1.html", "x/a[1]*\\{x}.html"],
            ),
        ] {
            let globs = Globs::new([pattern]).unwrap();
            matched.iter().for_each(|path| assert!(globs.matches(path), "{pattern} {path}"));
            unmatched.iter().for_each(|path| assert!(!globs.matches(path), "{pattern} {path}"));
        }
    }
}
