//! The date by which a seal or a checkpoint needs a new timestamp.

use std::io;

use jiff::Timestamp;
use refseal_manifest::Count;

use crate::terminal::{CAUTION, LABEL, Out};

const DAYS_OF_WARNING: i64 = 365;

/// Prints the date, if there is one, and stresses it in its last year.
pub fn renewal(renew_by: Option<Timestamp>, out: &mut Out) -> io::Result<()> {
    let Some(date) = renew_by else { return Ok(()) };
    let days = date.duration_since(Timestamp::now()).as_hours() / 24;
    if days >= DAYS_OF_WARNING {
        return out.labelled(
            LABEL,
            "renew by",
            format_args!("{date:.0}, when a timestamp's certificate expires"),
        );
    }
    let left = Count::of(days.unsigned_abs(), "day");
    out.labelled(
        CAUTION,
        "renew soon",
        format_args!("by {date:.0}, in {left}; without a new `refseal timestamp`, the proven time is then lost"),
    )
}
