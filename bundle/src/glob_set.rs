//! Matches paths against globs, in the same way on every system.

use std::sync::OnceLock;

use globset::Glob;
use regex_automata::meta::Regex;
use regex_automata::util::syntax;

/// On Windows, `globset` reads a backslash in a path as a slash. A path that has one is therefore
/// matched against each glob's own regular expression.
#[derive(Clone, Debug, Default)]
pub(super) struct GlobSet {
    set: globset::GlobSet,
    globs: Vec<Glob>,
    regexes: OnceLock<Vec<Option<Regex>>>,
}

impl GlobSet {
    pub(super) fn new(globs: Vec<Glob>) -> Result<Self, globset::Error> {
        Ok(Self { set: globset::GlobSet::new(&globs)?, globs, regexes: OnceLock::new() })
    }

    pub(super) fn is_match(&self, path: &str) -> bool {
        !self.globs.is_empty()
            && if path.contains('\\') {
                !self.matches(path).is_empty()
            } else {
                self.set.is_match(path)
            }
    }

    /// The index of each glob that matches.
    pub(super) fn matches(&self, path: &str) -> Vec<usize> {
        if !path.contains('\\') {
            return self.set.matches(path);
        }
        let syntax = syntax::Config::new().utf8(false).dot_matches_new_line(true);
        let compile = |glob: &Glob| Regex::builder().syntax(syntax).build(glob.regex()).ok();
        let regexes = self.regexes.get_or_init(|| self.globs.iter().map(compile).collect());
        let is_match = |&index: &usize| regexes[index].as_ref().is_some_and(|it| it.is_match(path));
        (0..regexes.len()).filter(is_match).collect()
    }
}
