//! Where references go: one bar, and the most used places outside the bundle.

use refseal_review::{Counts, Zone};

use crate::count::Count;

/// How many places of a zone are named.
const NAMED: usize = 5;

/// The least share of the bar, in percent, that keeps a few references visible beside millions.
const SLIVER: f64 = 0.8;

pub struct Part<'a> {
    /// The zone's position in [`Zone::ALL`].
    pub zone: usize,
    pub name: &'static str,
    pub count: Count,
    pub share: String,
    /// Its place in the bar, in percent.
    pub start: f64,
    pub width: f64,
    pub places: Vec<(&'a str, u64)>,
    pub rest: Count,
}

pub fn parts(counts: &Counts) -> Vec<Part<'_>> {
    let share = |zone| 100.0 * counts.of(zone) as f64 / counts.bindings as f64;
    let used = || Zone::ALL.into_iter().enumerate().filter(|(_, (zone, _))| counts.of(*zone) > 0);
    let whole: f64 = used().map(|(_, (zone, _))| share(zone).max(SLIVER)).sum();
    let mut end = 0.0;
    let part = |(position, (zone, name)): (usize, (Zone, &'static str))| {
        let (start, width) = (end, 100.0 * share(zone).max(SLIVER) / whole);
        end += width;
        let mut places = counts.destinations(zone);
        places.truncate(NAMED);
        let named: u64 = places.iter().map(|(_, count)| count).sum();
        Part {
            zone: position,
            name,
            count: Count(counts.of(zone)),
            share: if share(zone) < 0.1 {
                "<0.1%".to_owned()
            } else {
                format!("{:.1}%", share(zone))
            },
            start,
            width,
            rest: Count(if places.is_empty() { 0 } else { counts.of(zone) - named }),
            places,
        }
    };
    used().map(part).collect()
}
