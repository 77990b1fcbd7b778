//! The Content Security Policy with which a browser enforces what the gate accepted. It also stops
//! the addresses that scripts compute, which no reader can follow.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use refseal_core::{BaseSource, Components};
use refseal_manifest::readers::Destination;

use super::{Audited, Finding, FindingKind};

/// All else is escaped, so that no path ends a directive, a header, or a string in a server's settings.
const PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'%')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~')
    .remove(b'@');

/// With more declared bases than this inside the bundle, its own base stands for them. Servers
/// allow a header only a few kilobytes.
const MOST_BASES: usize = 16;

/// Each directive, with the inline code that it allows. That code is sealed, and a `data:` or
/// `blob:` document inherits the policy. The others fall back to these.
const DIRECTIVES: [(&str, &str); 5] = [
    ("default-src", "data: blob:"),
    ("script-src", "data: blob: 'unsafe-inline' 'unsafe-eval'"),
    ("style-src", "data: blob: 'unsafe-inline'"),
    ("frame-src", "data: blob:"),
    ("object-src", "data: blob:"),
];

/// What the documents of a bundle need a policy to allow.
#[derive(Default)]
pub(super) struct PolicySources {
    /// Each directive with a source.
    loads: BTreeSet<(&'static str, String)>,
    bases: BTreeSet<String>,
}

impl PolicySources {
    pub(super) fn add_document(&mut self, pinned: Vec<(Destination, String)>, bases: Vec<String>) {
        for (destination, target) in pinned {
            let purposes: &[_] = match destination {
                Destination::Style => &["style"],
                Destination::Script | Destination::Module => &["script"],
                _ => &["script", "style"],
            };
            purposes.iter().for_each(|purpose| self.allow(purpose, &target));
        }
        self.bases.extend(bases.iter().filter_map(|base| source(base)));
    }

    pub(super) fn add_finding(&mut self, finding: &Finding) {
        let is_accepted = finding.kind == FindingKind::UnsealedResource && finding.is_accepted();
        let is_file = finding.file() == finding.document;
        let Some(target) = finding.target.as_ref().filter(|_| is_accepted && is_file) else {
            return;
        };
        finding.uses.iter().for_each(|(purpose, _)| self.allow(purpose, target));
    }

    fn allow(&mut self, purpose: &str, target: &str) {
        let Some(source) = source(target) else { return };
        let directives: &[_] = match purpose {
            "script" | "scripts" | "transform" => &["script-src"],
            "style" => &["style-src"],
            "frame" => &["frame-src", "object-src"],
            "schema" => &[],
            _ => &["default-src"],
        };
        self.loads.extend(directives.iter().map(|directive| (*directive, source.clone())));
    }
}

impl Audited {
    /// The value of a `Content-Security-Policy` header that allows the bundle's own address, the
    /// accepted targets and those that `integrity` pins. `None` if the bundle has no base, or one
    /// whose host a policy cannot name, such as an IPv6 address.
    pub fn content_security_policy(&self) -> Option<String> {
        if self.location.source() == BaseSource::Default {
            return None;
        }
        let own = source(self.location.uri())?;
        let mirror = self
            .verification
            .report()
            .and_then(|report| report.unverified_summary().found_at_mirror.as_deref());
        // A pattern accepts its targets in any role, also those that only a script names.
        let patterns = self
            .options
            .allowed
            .urls()
            .filter_map(|(url, is_prefix)| pattern_source(url, is_prefix));
        let everywhere: Vec<_> =
            mirror.and_then(source).into_iter().chain([own.clone()]).chain(patterns).collect();

        let mut directives = Vec::new();
        for (directive, inline) in DIRECTIVES {
            let loads = self.sources.loads.iter().filter(|(name, _)| *name == directive);
            let sources = shortest_list(everywhere.iter().chain(loads.map(|(_, source)| source)));
            directives.push(format!("{directive} {sources} {inline}"));
        }
        let mut bases = self.sources.bases.clone();
        if bases.iter().filter(|base| base.starts_with(&own)).count() > MOST_BASES {
            bases.insert(own.clone());
        }
        // A relative declaration gives another base at the mirror.
        let at_mirror =
            |base: &String| Some([&source(mirror?)?, base.strip_prefix(&own)?].concat());
        bases.extend(bases.iter().filter_map(at_mirror).collect::<Vec<_>>());
        let bases =
            if bases.is_empty() { "'none'".to_owned() } else { shortest_list(bases.iter()) };
        directives.push(format!("base-uri {bases}"));
        Some(directives.join("; "))
    }
}

/// The sources, without those that lie in a folder which is among them.
fn shortest_list<'a>(sources: impl Iterator<Item = &'a String>) -> String {
    let mut kept: Vec<&str> = Vec::new();
    for source in BTreeSet::from_iter(sources) {
        if !kept.last().is_some_and(|last| last.ends_with('/') && source.starts_with(last)) {
            kept.push(source);
        }
    }
    kept.join(" ")
}

/// The source expression for `url` (CSP 3 §2.3.1). It has no query, and stands for all in a folder.
fn source(url: &str) -> Option<String> {
    let Components { scheme, authority, path, .. } = Components::split(url);
    let scheme = scheme.filter(|scheme| matches!(*scheme, "http" | "https" | "ws" | "wss"))?;
    let host = authority?.rsplit('@').next()?;
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-.:".contains(&byte);
    if host.is_empty() || !host.bytes().all(is_plain) {
        return None;
    }
    Some(format!("{scheme}://{host}{}", utf8_percent_encode(path, PATH)))
}

/// The source for a pattern of `--allow`, if a policy can say the same and no more.
fn pattern_source(url: &str, is_prefix: bool) -> Option<String> {
    let url = if is_prefix { url.trim_end_matches('*') } else { url };
    let (scheme, rest) = url.split_once("://")?;
    let (wildcard, rest) = rest.strip_prefix("*.").map_or(("", rest), |rest| ("*.", rest));
    if rest.contains(['*', '?']) || is_prefix != rest.ends_with('/') {
        return None;
    }
    Some(source(&format!("{scheme}://{rest}"))?.replacen("://", &format!("://{wildcard}"), 1))
}
