//! Counts of where a bundle's references go, and of what could not be decided.

use std::collections::BTreeMap;

use refseal_core::Components;
use refseal_manifest::{Count, NotRead};
use serde::Serialize;

use super::{Accepted, FindingKind};

/// Where a target lies, seen from its document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Zone {
    /// In the document itself.
    SameDocument,
    /// Elsewhere in the bundle, whether or not a file is there.
    Inside,
    /// Outside the bundle, on its host.
    Leaving,
    /// On another host.
    OtherHost,
    /// At no host, as with `mailto:`.
    OtherScheme,
    /// Nowhere.
    NoTarget,
}

impl Zone {
    /// Every zone, from the nearest to the farthest, with where its targets lie.
    pub(crate) const ALL: [(Self, &str); 6] = [
        (Self::SameDocument, "within their document"),
        (Self::Inside, "inside the bundle"),
        (Self::Leaving, "elsewhere on its host"),
        (Self::OtherHost, "on other hosts"),
        (Self::OtherScheme, "with no host"),
        (Self::NoTarget, "with no target"),
    ];

    /// The zone of a `target` outside the bundle, and the path, host or scheme that it counts under.
    pub(super) fn outside<'a>(target: &'a str, own: &Components) -> (Self, &'a str) {
        let parts = Components::split(target);
        match host(&parts) {
            None | Some("") => (Self::OtherScheme, parts.scheme.unwrap_or_default()),
            found if found == host(own) => (Self::Leaving, parts.path),
            Some(host) => (Self::OtherHost, host),
        }
    }
}

fn host<'a>(parts: &Components<'a>) -> Option<&'a str> {
    parts.authority?.rsplit('@').next()
}

/// Something of which an audit cannot tell what findings it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Undecided {
    /// A document whose references were not read, or not all of what it loads.
    Unread,
    /// A reference under a declared base that does not resolve.
    NoBase,
    /// A reference that has no target, but that a program may still open.
    NoTarget,
    /// A reference to a path that the excerpt does not list.
    OutsideExcerpt,
    /// A digest in an `integrity` attribute that could not be compared with its target.
    UncheckedIntegrity,
}

impl Undecided {
    /// Whether it may hide a finding of this kind.
    pub(crate) fn may_hide(self, kind: FindingKind) -> bool {
        // Each hides what the later ones do, and more.
        match kind {
            FindingKind::Unread | FindingKind::NameClash => false,
            FindingKind::Unresolvable => self == Self::Unread,
            FindingKind::ForeignBase => self <= Self::NoBase,
            FindingKind::Escapes | FindingKind::Ambiguous => self <= Self::NoTarget,
            FindingKind::UnsealedResource
            | FindingKind::Dangling
            | FindingKind::NearMiss
            | FindingKind::MissingFragment => self <= Self::OutsideExcerpt,
            FindingKind::WrongIntegrity => true,
        }
    }
}

/// Counts of a bundle's bindings.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct AuditCounts {
    /// The number of files.
    pub files: u64,
    /// The number of bindings.
    pub bindings: u64,
    /// How many have a target that depends on where the bundle is published. Those that only name a
    /// part of their own document are not counted.
    #[serde(rename = "open")]
    pub relative: u64,
    /// The files in which no reference was looked for.
    pub not_read: NotRead,
    /// How many pages run scripts, which may load from addresses that they compute.
    pub pages_with_scripts: u64,
    /// How many findings are only counted, since their document has too many to list.
    pub unlisted: u64,
    /// How much could not be decided, by cause.
    pub(crate) undecided: BTreeMap<Undecided, u64>,
    /// How many findings were accepted, by cause.
    pub(crate) accepted: BTreeMap<Accepted, u64>,
    /// How many lead to each zone.
    pub(crate) zones: BTreeMap<Zone, u64>,
}

/// The bindings of one document, for [`AuditCounts`].
#[derive(Default)]
pub(super) struct DocumentCounts {
    /// In the order of [`Zone::ALL`].
    pub zones: [u32; Zone::ALL.len()],
    pub relative: u32,
}

impl AuditCounts {
    pub(super) fn add(&mut self, DocumentCounts { zones, relative }: DocumentCounts) {
        self.relative += u64::from(relative);
        for ((zone, _), count) in Zone::ALL.into_iter().zip(zones).filter(|(_, count)| *count > 0) {
            self.bindings += u64::from(count);
            *self.zones.entry(zone).or_default() += u64::from(count);
        }
    }

    /// Where the references go, in one line.
    pub fn describe_zones(&self) -> String {
        let part = |(zone, place): &(Zone, &str)| {
            Some(format!("{} {place}", Count(*self.zones.get(zone)?)))
        };
        let parts: Vec<_> = Zone::ALL.iter().filter_map(part).collect();
        if parts.is_empty() { "none".to_owned() } else { parts.join(", ") }
    }
}
