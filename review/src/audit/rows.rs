//! Chooses the bindings that a report lists.

use std::collections::BTreeMap;

use refseal_core::BaseSource;

use super::snippet::shorten;
use super::{Kind, Zone};
use crate::limits::{CELL_BYTES, TABLE_ROWS};

/// One binding. Its texts are [`cut`].
#[derive(Clone, Debug)]
pub struct ReportRow {
    /// Its document.
    pub document: String,
    /// The first line that holds it.
    pub line: Option<u32>,
    /// The reference.
    pub reference: String,
    /// Its base.
    pub base: String,
    /// Why that base won.
    pub base_source: BaseSource,
    /// The start of its target, which came from the base.
    pub from_base: String,
    /// The rest of its target, which came from the reference.
    pub from_reference: String,
    /// Where that lies.
    pub zone: Zone,
    /// The findings about it.
    pub kinds: Vec<Kind>,
}

/// `text` as a report shows it: up to 500 bytes, and then an ellipsis.
pub fn cut(text: &str) -> String {
    shorten(text, CELL_BYTES.most as usize)
}

/// Rows of one kind of finding, or with none and of one zone, compete only with each other.
type Class = Result<Zone, Kind>;

fn class(zone: Zone, kinds: &[Kind]) -> Class {
    kinds.first().map_or(Ok(zone), |kind| Err(*kind))
}

/// How many rows of each class are kept.
#[derive(Clone, Default)]
pub(super) struct RowCounts(BTreeMap<Class, usize>);

impl RowCounts {
    /// Counts a row, if its class has room for one.
    pub(super) fn admit(&mut self, zone: Zone, kinds: &[Kind]) -> bool {
        let held = self.0.entry(class(zone, kinds)).or_default();
        TABLE_ROWS.check(*held + 1).map(|()| *held += 1).is_ok()
    }
}

/// Keeps the first rows of each class, up to the same number for each, so that the table is full and
/// common bindings do not push out the rare ones.
pub(super) fn fill_table(mut rows: Vec<ReportRow>) -> Vec<ReportRow> {
    let mut shares = BTreeMap::<Class, usize>::new();
    rows.iter().for_each(|row| *shares.entry(class(row.zone, &row.kinds)).or_default() += 1);
    let mut sizes: Vec<_> = shares.values_mut().collect();
    sizes.sort();
    let mut room = TABLE_ROWS.most as usize;
    for (classes_left, size) in (1..=sizes.len()).rev().zip(sizes) {
        *size = (*size).min(room / classes_left);
        room -= *size;
    }
    rows.retain(|row| {
        let share = shares.entry(class(row.zone, &row.kinds)).or_default();
        share.checked_sub(1).map(|left| *share = left).is_some()
    });
    rows
}
