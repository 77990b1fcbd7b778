//! A record as people read it.

use std::io;

use refseal_manifest::Count;
use refseal_manifest::log::{
    Imported, Record, RecordedBase, Rendering, Resource, SourceDocument, Withheld,
};

use super::wording;
use crate::terminal::{LABEL, Out};

/// Prints one line of a record.
pub fn field(out: &mut Out, name: &str, value: impl std::fmt::Display) -> io::Result<()> {
    out.line(format_args!("  {name:<9}  {value}"))
}

/// Prints a record for people.
pub fn text(out: &mut Out, number: u64, record: &Record) -> io::Result<()> {
    let Record { time, action, binding, .. } = record;
    out.labelled(LABEL, &format!("record {number}"), format_args!("{action} at {time:.3}"))?;
    if let Some(Withheld { record, whole, reason, .. }) = &record.withheld {
        let what = if *whole { "all" } else { "the content" };
        return field(out, "withholds", format_args!("{what} of record {record}: {reason}"));
    }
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
    if let Some(SourceDocument { content, path, address, .. }) = &record.document {
        let path =
            path.as_ref().or(address.as_ref()).map_or(String::new(), |path| format!("{path}, "));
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
        if fetch.recoded {
            field(out, "recoded", "the content is the text that a browser decoded, in UTF-8")?;
        }
        if let Some(response) = &fetch.response {
            let certificates =
                response.certificates.map(|file| format!("certificates sha256 {}", file.sha256));
            let facts: Vec<_> = response.server.clone().into_iter().chain(certificates).collect();
            if !facts.is_empty() {
                field(out, "server", facts.join(", "))?;
            }
        }
    }
    if let Some(content) = record.content {
        let size = Count::of(content.size, "byte");
        field(out, "content", format_args!("{size}, sha256 {}", content.sha256))?;
    }
    for Resource { binding, fetch, .. } in &record.resources {
        let (reference, target) = (binding.reference(), binding.target());
        let written =
            if binding.has_no_base() { String::new() } else { format!("`{reference}` at ") };
        let method = fetch.method.as_ref().map_or(String::new(), |method| format!("{method} "));
        field(out, "loads", format_args!("{written}{method}{target}: {}", wording::ending(fetch)))?;
    }
    record.left_out.iter().try_for_each(|left_out| field(out, "left out", left_out))?;
    record.rendering.iter().try_for_each(|seen| rendering(out, seen))?;
    if let Some(imported @ Imported { columns, .. }) = &record.imported {
        field(out, "imported", imported.origin(record.fetch.is_some()))?;
        columns
            .iter()
            .try_for_each(|(name, text)| field(out, "column", format_args!("{name}: {text}")))?;
    }
    if !record.removed.is_empty() {
        field(out, "removed", format_args!("the value of {}", record.removed.join(", ")))?;
    }
    record.note.iter().try_for_each(|note| field(out, "note", note))
}

fn rendering(out: &mut Out, rendering: &Rendering) -> io::Result<()> {
    let Rendering { browser, width, height, language, differing_links, .. } = rendering;
    let profile = if rendering.profile { ", signed in with a profile" } else { "" };
    field(out, "browser", format_args!("{browser}, {width}x{height}, {language}{profile}"))?;
    for (name, file) in rendering.files() {
        field(out, name, format_args!("{}, sha256 {}", Count::of(file.size, "byte"), file.sha256))?;
    }
    if *differing_links > 0 {
        let links = Count::of(*differing_links, "link");
        field(
            out,
            "differs",
            format_args!(
                "refseal resolves {links} otherwise than the browser; the outline has both targets"
            ),
        )?;
    }
    rendering.gaps().try_for_each(|gap| field(out, "left out", gap))
}
