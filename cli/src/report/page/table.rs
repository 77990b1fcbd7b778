//! The bindings, as data for the page's script. It lays out only the rows that are in view.

use std::collections::HashMap;

use refseal_manifest::Count;
use refseal_review::{Audited, ReportRow, Zone};
use serde_json::json;

use super::Text;

pub struct Table {
    /// JSON that is safe inside a `<script>` element.
    pub data: String,
    pub held: Count,
    pub total: Count,
}

impl Table {
    pub fn of(audited: &Audited) -> serde_json::Result<Self> {
        // Documents and bases repeat in row after row, so each text is stored once.
        let (mut texts, mut numbers) = (Vec::new(), HashMap::new());
        let mut number = |text: &str| {
            *numbers.entry(text.to_owned()).or_insert_with(|| {
                texts.push(Text::of(text));
                texts.len() - 1
            })
        };
        let row = |row: &ReportRow| {
            let zone = Zone::ALL.iter().position(|(zone, _)| *zone == row.zone);
            let source = row.base_source.name();
            let cells = [
                &*row.document,
                &row.reference,
                &row.base,
                source,
                &row.from_base,
                &row.from_reference,
            ];
            json!([cells.map(&mut number), row.line, zone, row.kinds])
        };
        let rows: Vec<_> = audited.rows.iter().map(row).collect();
        let data = json!({"texts": texts, "rows": rows});
        Ok(Self {
            // Only `</script` and `<!--` mean anything there (HTML §4.12.1.3).
            data: serde_json::to_string(&data)?.replace('<', r"\u003c"),
            held: Count(audited.rows.len() as u64),
            total: Count(audited.counts.bindings),
        })
    }
}
