//! Patterns for the targets that a bundle may depend on.
//!
//! A pattern is matched part by part, so that no `*` reaches from a path into a host or a query.

use globset::{GlobBuilder, GlobMatcher};
use percent_encoding::percent_decode_str;
use refseal_core::{Base, BaseSource, Components, Rules};
use refseal_manifest::Location;

use super::GateError;
use crate::audit::{Finding, FindingKind};

/// The kinds that say no more than where one target lies. The others are about a base, a second
/// target or a file's content, of which a pattern says nothing.
const KINDS: [FindingKind; 5] = [
    FindingKind::UnsealedResource,
    FindingKind::Escapes,
    FindingKind::Dangling,
    FindingKind::NearMiss,
    FindingKind::MissingFragment,
];

/// Targets whose findings are accepted.
#[derive(Clone, Debug, Default)]
pub struct Allowed(Vec<TargetPattern>);

#[derive(Clone, Debug)]
struct TargetPattern {
    /// As an absolute URL.
    text: String,
    /// It matches all that lies below its path too, with any query.
    is_prefix: bool,
    paths: Vec<GlobMatcher>,
    query: Option<GlobMatcher>,
    fragment: Option<GlobMatcher>,
    is_used: bool,
}

impl Allowed {
    /// Each pattern is written as a link at the top of the bundle at `location` would be.
    ///
    /// `*` stays within a segment and `**` crosses segments. A host may start with `*.`. A pattern
    /// that ends in `/` or `*` matches all that lies below it, with any query.
    pub fn new(patterns: &[impl AsRef<str>], location: &Location) -> Result<Self, GateError> {
        let compile = |text: &str| {
            TargetPattern::new(text, location)
                .map_err(|reason| GateError::Pattern { pattern: text.to_owned(), reason })
        };
        patterns.iter().map(|text| compile(text.as_ref())).collect::<Result<_, _>>().map(Self)
    }

    /// The patterns that have matched no finding, as absolute URLs.
    pub fn unused(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|pattern| !pattern.is_used).map(|pattern| &*pattern.text)
    }

    /// The patterns as absolute URLs, and for each whether it matches all below it.
    pub(in crate::audit) fn urls(&self) -> impl Iterator<Item = (&str, bool)> {
        self.0.iter().map(|pattern| (&*pattern.text, pattern.is_prefix))
    }

    pub(super) fn covers(&mut self, finding: &Finding) -> bool {
        if self.0.is_empty() || !KINDS.contains(&finding.kind) {
            return false;
        }
        let Some(Ok(url)) = finding.target.as_deref().map(|target| requested(target, target))
        else {
            return false;
        };
        let target = Components::split(&url);
        // Some servers decode `..%2F` before they remove dot segments.
        let decoded = percent_decode_str(target.path).decode_utf8_lossy();
        if decoded.split(['/', '\\', ';']).any(|segment| segment == "..") {
            return false;
        }
        let matching = self.0.iter_mut().filter(|pattern| pattern.matches(&target));
        matching.map(|pattern| pattern.is_used = true).count() > 0
    }
}

impl TargetPattern {
    fn new(text: &str, location: &Location) -> Result<Self, String> {
        // An unset variable must not stand for the whole bundle.
        if text.trim().is_empty() {
            return Err("it is empty".to_owned());
        }
        let text = requested(location.uri(), text)?;
        let Components { authority, path, query, fragment, .. } = Components::split(&text);
        let host = authority.filter(|host| *host != "*").unwrap_or_default();
        if host.strip_prefix("*.").unwrap_or(host).contains('*') {
            return Err("a host can have `*` only in front, as in https://*.example.org/".into());
        }
        let is_prefix = query.or(fragment).is_none() && path.ends_with(['/', '*']);
        let below = is_prefix.then(|| format!("{}/**", path.strip_suffix('/').unwrap_or(path)));
        let paths = [Some(path), below.as_deref()].into_iter().flatten();
        Ok(Self {
            paths: paths.map(|path| glob(path, true)).collect::<Result<_, _>>()?,
            query: query.map(|query| glob(query, false)).transpose()?,
            fragment: fragment.map(|fragment| glob(fragment, false)).transpose()?,
            is_prefix,
            text,
            is_used: false,
        })
    }

    fn matches(&self, target: &Components) -> bool {
        let own = Components::split(&self.text);
        let is_host = match own.authority.and_then(|host| host.strip_prefix('*')) {
            Some(end) => target.authority.is_some_and(|host| host.ends_with(end)),
            None => own.authority == target.authority,
        };
        let fits =
            |glob: &GlobMatcher, part: Option<&str>| part.is_some_and(|text| glob.is_match(text));
        let without_query = self.is_prefix || target.query.is_none();
        own.scheme == target.scheme
            && is_host
            && self.paths.iter().any(|path| path.is_match(target.path))
            && self.query.as_ref().map_or(without_query, |glob| fits(glob, target.query))
            && self.fragment.as_ref().is_none_or(|glob| fits(glob, target.fragment))
    }
}

/// The URL as a browser spells it.
fn requested(base: &str, reference: &str) -> Result<String, String> {
    let base = Base::new(base, BaseSource::Retrieval, Rules::Whatwg);
    base.map_err(|cause| cause.to_string())?.resolve(reference).map_err(|cause| cause.to_string())
}

/// Only `*` is special, since `?`, `[` and `{` are plain characters of URLs.
fn glob(text: &str, has_segments: bool) -> Result<GlobMatcher, String> {
    let escaped = text.split('*').map(globset::escape).collect::<Vec<_>>().join("*");
    let glob =
        GlobBuilder::new(&escaped).literal_separator(has_segments).backslash_escape(false).build();
    Ok(glob.map_err(|error| error.kind().to_string())?.compile_matcher())
}
