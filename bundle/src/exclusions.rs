//! What a seal leaves out on purpose.

use refseal_common::Revision;

use crate::{BundleError, Globs};

const DEFAULT_PATTERN: &str = "/.git";

/// What file browsers leave in any folder that they show, each with the revision that brought it.
const DEFAULT_NAMES: [(&str, u64); 3] = [(".DS_Store", 1), ("Thumbs.db", 1), ("desktop.ini", 2)];

/// The paths that are not sealed. They are signed, and verification passes over them too.
#[derive(Clone, Debug)]
pub struct Exclusions {
    globs: Globs,
    names: Vec<String>,
}

impl Exclusions {
    /// The default exclusions and `patterns`, which are read as [`Globs`].
    pub fn new(patterns: &[String]) -> Result<Self, BundleError> {
        let globs =
            Globs::new([DEFAULT_PATTERN].into_iter().chain(patterns.iter().map(String::as_str)))?;
        Ok(Self { globs, names: DEFAULT_NAMES.map(|(name, _)| name.to_owned()).into() })
    }

    /// Just `patterns`, without the defaults.
    pub fn only(patterns: &[String]) -> Result<Self, BundleError> {
        Ok(Self { globs: Globs::new(patterns)?, names: Vec::new() })
    }

    /// The exclusions that a seal stores as these two lists.
    pub fn from_parts(globs: Globs, names: Vec<String>) -> Self {
        Self { globs, names }
    }

    /// The patterns.
    pub fn globs(&self) -> &Globs {
        &self.globs
    }

    /// The names of regular files that are left out at any depth.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The defaults of `revision`, less each one that would leave out one of `paths`.
    pub fn defaults_keeping<'a>(revision: Revision, paths: impl Iterator<Item = &'a str>) -> Self {
        let mut defaults = Self::default();
        let is_known = |name: &str| {
            DEFAULT_NAMES.iter().any(|(known, since)| *known == name && revision.has(*since))
        };
        defaults.names.retain(|name| is_known(name));
        for path in paths.filter(|_| revision.has(2)) {
            defaults.names.retain(|name| !is_named(path, name));
            if defaults.covers(path) {
                defaults.globs = Globs::default();
            }
        }
        defaults
    }

    /// These exclusions with each pattern and name put through `fold`, to match paths that were too.
    pub fn folded(&self, fold: fn(&str) -> String) -> Self {
        // Folding can turn a range such as `[Z-a]` round.
        let patterns = self.globs.patterns().iter().map(|text| fold(text));
        let globs = Globs::new(patterns).unwrap_or_else(|_| self.globs.clone());
        Self { globs, names: self.names.iter().map(|text| fold(text)).collect() }
    }

    /// The patterns, then the names of regular files that are left out at any depth.
    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.globs.patterns().iter().chain(&self.names).map(String::as_str)
    }

    /// Whether anything beyond the defaults is left out.
    pub fn is_custom(&self) -> bool {
        self.globs.patterns().iter().any(|pattern| pattern != DEFAULT_PATTERN)
            || self.names.iter().any(|name| DEFAULT_NAMES.iter().all(|(known, _)| known != name))
    }

    /// Whether `path` is left out, whatever is there.
    pub fn covers(&self, path: &str) -> bool {
        self.globs.matches(path)
    }

    /// Whether a regular file at `path` is left out.
    pub fn covers_file(&self, path: &str) -> bool {
        self.names.iter().any(|name| is_named(path, name)) || self.covers(path)
    }
}

fn is_named(path: &str, name: &str) -> bool {
    // This runs for every binding, and the last bytes nearly always differ.
    path.bytes().last() == name.bytes().last()
        && path.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}

impl Default for Exclusions {
    fn default() -> Self {
        Self::new(&[]).expect("the default pattern is valid")
    }
}
