//! Explains how a reference was resolved.

use std::fmt;

use serde::Serialize;

use crate::components::{Components, cut, cut_authority, without_query};
use crate::rfc::{merge, rfc3986};
use crate::trace::{Step, Trace};
use crate::whatwg::input;
use crate::{Base, Reach, Rules, SyntaxError, rfc};

/// How a reference was resolved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Explanation {
    /// The form that the rules see in the reference.
    pub form: Form,
    /// Each component that the base or the target has. There are none without a target.
    pub components: Vec<Part>,
    /// The merge and what became of each dot segment, in order.
    pub steps: Vec<Step>,
    /// How many steps after those are not listed.
    pub steps_omitted: usize,
}

/// The form of a reference, in the terms of RFC 3986 §4.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    /// `https://example.org/a`
    Absolute,
    /// `//example.org/a`
    NetworkPath,
    /// `/a`
    AbsolutePath,
    /// `a`, `../a`
    RelativePath,
    /// `?a`, with or without a fragment
    Query,
    /// `#a`
    Fragment,
    /// Nothing at all.
    Empty,
}

/// One component of a target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Part {
    /// `scheme`, `authority`, `path`, `query` or `fragment`.
    pub name: &'static str,
    /// Where it came from.
    pub origin: Origin,
    /// Its text in the target, or in the base if it was dropped.
    pub text: String,
}

/// Where a component of a target came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// It comes from the base.
    Inherited,
    /// The reference's component replaced the base's.
    Replaced,
    /// It comes from the reference, and the base has none.
    Added,
    /// It is made of both.
    Merged,
    /// The base has one, and the target has none.
    Dropped,
}

impl Base {
    /// Resolves `reference` and tells how.
    pub fn explain(&self, reference: &str) -> Explanation {
        let (mut target, mut trace) = (String::new(), Trace::recording());
        let form = self.form(reference);
        if self.resolve_traced(reference, &mut target, &mut trace).is_err() {
            return Explanation {
                form,
                components: Vec::new(),
                steps: Vec::new(),
                steps_omitted: 0,
            };
        }
        let target = Components::split(&target);
        if self.rules() == Rules::Whatwg {
            trace = whatwg_path_steps(self, reference, &target);
        }
        let components = parts(&self.components(), &target, self.reach(reference), form);
        Explanation { form, components, steps: trace.steps, steps_omitted: trace.omitted }
    }

    /// Why the RFC rules find `reference` [invalid](crate::Unresolvable::Invalid), if they do.
    pub fn syntax_error(&self, reference: &str) -> Option<SyntaxError> {
        (self.rules() != Rules::Whatwg).then(|| rfc::validate(reference, self.rules()).err())?
    }

    fn form(&self, reference: &str) -> Form {
        let text =
            if self.rules() == Rules::Whatwg { input::clean(reference) } else { reference.into() };
        match self.reach(reference) {
            Reach::Absolute => Form::Absolute,
            Reach::Network => Form::NetworkPath,
            Reach::Root => Form::AbsolutePath,
            _ if text.starts_with('?') => Form::Query,
            Reach::Path { .. } => Form::RelativePath,
            // RFC 1808 splits parameters off the path.
            Reach::Document if text.starts_with(';') => Form::RelativePath,
            Reach::Document => match cut(&text, b'#') {
                (before, _) if before.contains('?') => Form::Query,
                (_, Some(_)) => Form::Fragment,
                (_, None) => Form::Empty,
            },
        }
    }
}

/// `ada` shows only its result, so the steps of the WHATWG path state are worked out again.
/// Once slashes and dots have one spelling, the path state removes dot segments as RFC 3986 does.
fn whatwg_path_steps(base: &Base, reference: &str, target: &Components) -> Trace {
    let cleaned = input::clean(reference);
    let rest = without_query(input::scheme(&cleaned).map_or(&*cleaned, |(_, rest)| rest));
    let special = target.scheme.is_some_and(input::is_special);
    let segments = rest.split(|c| c == '/' || (special && c == '\\')).map(input::dots);
    let rest = segments.collect::<Vec<_>>().join("/");

    let mut trace = Trace::recording();
    let path = match base.reach(reference) {
        Reach::Document => return trace,
        // An opaque path has no segments.
        _ if !target.path.starts_with('/') => return trace,
        Reach::Path { .. } => &merge(&base.components(), &rest, &mut trace),
        Reach::Absolute | Reach::Network | Reach::Root => cut_authority(&rest).1,
    };
    let path = rfc3986::remove_dot_segments(path, &mut trace);
    // A Windows drive goes by other rules, and to show no step is better than to show a wrong one.
    if path.matches('/').count() == target.path.matches('/').count() {
        trace
    } else {
        Trace::default()
    }
}

fn parts(base: &Components, target: &Components, reach: Reach, form: Form) -> Vec<Part> {
    // How many components, from the left, the reference leaves to the base.
    let inherited = match (reach, form) {
        (Reach::Absolute, _) => 0,
        (Reach::Network, _) => 1,
        (Reach::Root | Reach::Path { .. }, _) | (_, Form::RelativePath) => 2,
        (_, Form::Query) => 3,
        (_, Form::Fragment) => 4,
        _ => 5,
    };
    let merged = matches!(reach, Reach::Path { .. }) || form == Form::RelativePath;
    let components = [
        ("scheme", base.scheme, target.scheme),
        ("authority", base.authority, target.authority),
        ("path", Some(base.path), Some(target.path)),
        ("query", base.query, target.query),
        ("fragment", base.fragment, target.fragment),
    ];
    let part = |(at, (name, base, target)): (usize, (&'static str, Option<&str>, Option<&str>))| {
        let origin = match (base, target) {
            (_, None) => Origin::Dropped,
            _ if at < inherited => Origin::Inherited,
            _ if name == "path" && merged => Origin::Merged,
            (None, _) => Origin::Added,
            (Some(_), _) => Origin::Replaced,
        };
        Some(Part { name, origin, text: target.or(base)?.to_owned() })
    };
    components.into_iter().enumerate().filter_map(part).collect()
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Absolute => "absolute URI",
            Self::NetworkPath => "network-path reference",
            Self::AbsolutePath => "absolute-path reference",
            Self::RelativePath => "relative-path reference",
            Self::Query => "query-only reference",
            Self::Fragment => "fragment-only reference",
            Self::Empty => "empty reference",
        })
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Inherited => "inherited",
            Self::Replaced => "replaced",
            Self::Added => "added",
            Self::Merged => "merged",
            Self::Dropped => "dropped",
        })
    }
}
