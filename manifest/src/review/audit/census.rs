//! Where a bundle's references go.

use std::collections::{BTreeMap, HashMap};

use refseal_core::Components;
use serde::Serialize;

use crate::host::before;
use crate::review::limits::GROUP_BYTES;

/// Roughly what a destination takes beside its name.
const NAME_OVERHEAD: usize = 64;

/// Where a target lies, seen from its document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Zone {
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
    /// The zone of a `target` outside the bundle, and the path, host or scheme that it counts under.
    pub(super) fn outside<'a>(target: &'a str, own: &Components) -> (Self, &'a str) {
        let parts = Components::split(target);
        match host(&parts) {
            None | Some("") => (Self::OtherScheme, before(target, &[':'])),
            found if found == host(own) => (Self::Leaving, parts.path),
            Some(host) => (Self::OtherHost, host),
        }
    }
}

fn host<'a>(parts: &Components<'a>) -> Option<&'a str> {
    parts.authority?.rsplit('@').next()
}

/// Counts of a bundle's bindings.
#[derive(Clone, Debug, Default)]
pub struct Census {
    /// The number of files.
    pub files: u64,
    /// The number of bindings.
    pub bindings: u64,
    /// How many have a target that depends on where the bundle is, and so is left open by a signature
    /// over bytes alone. Those that only name a part of their own document are not counted.
    pub open: u64,
    /// How many lead to each zone.
    pub zones: BTreeMap<Zone, u64>,
    destinations: BTreeMap<Zone, HashMap<String, u64>>,
    bytes: usize,
}

impl Census {
    pub(super) fn count(&mut self, zone: Zone, destination: Option<&str>, open: bool) {
        self.bindings += 1;
        self.open += u64::from(open);
        *self.zones.entry(zone).or_default() += 1;
        destination.into_iter().for_each(|name| self.note(zone, name, 1));
    }

    fn note(&mut self, zone: Zone, name: &str, count: u64) {
        let known = self.destinations.entry(zone).or_default();
        if let Some(total) = known.get_mut(name) {
            *total += count;
        } else if GROUP_BYTES.check(self.bytes).is_ok() {
            self.bytes += name.len() + NAME_OVERHEAD;
            known.insert(name.to_owned(), count);
        }
    }

    pub(super) fn add(&mut self, other: Self) {
        self.files += other.files;
        self.bindings += other.bindings;
        self.open += other.open;
        for (&zone, count) in &other.zones {
            *self.zones.entry(zone).or_default() += count;
            for (name, count) in other.destinations(zone) {
                self.note(zone, name, count);
            }
        }
    }

    /// How many bindings lead to `zone`.
    pub fn of(&self, zone: Zone) -> u64 {
        self.zones.get(&zone).copied().unwrap_or_default()
    }

    /// The paths, hosts or schemes of a zone outside the bundle, the most used first.
    pub fn destinations(&self, zone: Zone) -> Vec<(&str, u64)> {
        let known = self.destinations.get(&zone).into_iter().flatten();
        let mut all: Vec<_> = known.map(|(name, count)| (&**name, *count)).collect();
        all.sort_unstable_by_key(|&(name, count)| (std::cmp::Reverse(count), name));
        all
    }
}
