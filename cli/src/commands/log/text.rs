//! A record as people read it.

use std::io;

use refseal_manifest::log::{Imported, Record, RecordedBase, SourceDocument};

use super::wording;
use crate::count::Count;
use crate::terminal::{LABEL, Out};

/// Prints one line of a record.
pub fn field(out: &mut Out, name: &str, value: impl std::fmt::Display) -> io::Result<()> {
    out.line(format_args!("  {name:<9}  {value}"))
}

/// Prints a record for people.
pub fn text(out: &mut Out, number: u64, record: &Record) -> io::Result<()> {
    let Record { time, action, binding, .. } = record;
    out.labelled(LABEL, &format!("record {number}"), format_args!("{action} at {time:.3}"))?;
    field(out, "reference", binding.reference())?;
    let bases: Vec<_> = binding.bases().collect();
    for (depth, RecordedBase { uri, source, declared, encoding }) in
        bases.into_iter().rev().enumerate()
    {
        let declared = declared.as_ref().map_or(String::new(), |text| format!(" as `{text}`"));
        let encoding = encoding.as_ref().map_or(String::new(), |name| format!(", {name}"));
        let name = if depth == 0 { "base" } else { "within" };
        field(out, name, format_args!("{uri} ({source}{declared}{encoding})"))?;
    }
    field(out, "target", format_args!("{} ({})", binding.target(), binding.rules()))?;
    if let Some(SourceDocument { content, path, .. }) = &record.document {
        let path = path.as_ref().map_or(String::new(), |path| format!("{path}, "));
        field(out, "document", format_args!("{path}sha256 {}", content.sha256))?;
    }
    if let Some(fetch) = &record.fetch {
        for redirect in &fetch.redirects {
            let (status, hop) = (redirect.status, &redirect.binding);
            field(
                out,
                "redirect",
                format_args!("{status} `{}` to {}", hop.reference(), hop.target()),
            )?;
        }
        field(
            out,
            if fetch.failure.is_some() { "failed" } else { "answer" },
            wording::ending(fetch),
        )?;
    }
    if let Some(content) = record.content {
        let size = Count::of(content.size, "byte");
        field(out, "content", format_args!("{size}, sha256 {}", content.sha256))?;
    }
    if let Some(Imported { line, claimed_time, .. }) = &record.imported {
        let claim =
            claimed_time.as_ref().map_or(String::new(), |time| format!(", which claims {time}"));
        field(out, "imported", format_args!("from line {line} of a table{claim}"))?;
    }
    record.note.iter().try_for_each(|note| field(out, "note", note))
}
