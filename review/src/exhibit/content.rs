//! What a record's target looked like: its picture, or else its text.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use refseal_manifest::Fixity;
use refseal_manifest::log::{LogError, Shown, SignedRecord, VerifiedLog};

use super::html::text;
use crate::limits::EXHIBIT_FILE_BYTES;

/// The height of the room for a picture on one sheet, in hundredths of its width.
const SHEET_HEIGHT: u64 = 110;

/// Each sheet repeats this much of the one before, in hundredths of the width, so that no line is lost in a cut.
const OVERLAP: u64 = 4;

/// About thirty sheets.
const TEXT_BYTES: usize = 100_000;

/// The rows that show the content of `signed`.
pub(super) fn rows(log: &VerifiedLog, signed: &SignedRecord) -> Result<String, LogError> {
    let (record, notice) =
        (&signed.record, |words: &str| format!("<tr><td><p class=notice>{words}</p>\n"));
    if let Some(by) = log.summary().withheld.get(&signed.number) {
        return Ok(notice(&format!(
            "Its content was removed from the log on purpose, as record {by} says."
        )));
    }
    let picture = record.rendering.as_ref().and_then(|rendering| rendering.picture);
    let Some(file) = picture.or(record.content) else {
        return Ok(notice("The record has no content."));
    };
    let Some(bytes) = read(log, file)? else {
        return Ok(notice("Its content is too large to show here. It is in the excerpt."));
    };
    if let Some((width, height)) = png_size(&bytes) {
        return Ok(slices(signed.number, &bytes, width, height));
    }
    let images: [(&[u8], _); 2] = [(b"\xff\xd8\xff", "jpeg"), (b"GIF8", "gif")];
    if let Some((_, format)) = images.iter().find(|(start, _)| bytes.starts_with(start)) {
        let data = BASE64_STANDARD.encode(&bytes);
        return Ok(format!(
            "<tr class=slice><td><img alt=\"The image\" src=\"data:image/{format};base64,{data}\">\n"
        ));
    }
    let shown = match record.capture() {
        Some(capture) => Shown::in_body(&capture, record.binding.target(), &bytes)
            .map(|shown| without_blank_lines(shown.text())),
        None => String::from_utf8(bytes)
            .ok()
            .filter(|text| !text.contains('\0') && !text.starts_with("%PDF")),
    };
    let Some(shown) = shown else {
        return Ok(notice(
            "Its content is a file that cannot be shown here. It is in the excerpt.",
        ));
    };
    let start = &shown[..shown.floor_char_boundary(TEXT_BYTES)];
    let end = if start.len() < shown.len() {
        notice("The text goes on. All of it is in the excerpt.")
    } else {
        String::new()
    };
    let about = notice(
        "No browser took a picture for this record. This is the text of its content, without layout or images.",
    );
    Ok(format!("{about}<tr><td class=shown>{}</td>\n{end}", text(start)))
}

/// Markup has many, between its blocks.
fn without_blank_lines(text: &str) -> String {
    text.lines().filter(|line| !line.trim().is_empty()).flat_map(|line| [line, "\n"]).collect()
}

fn read(log: &VerifiedLog, file: Fixity) -> Result<Option<Vec<u8>>, LogError> {
    if EXHIBIT_FILE_BYTES.check(file.size).is_err() {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    log.reader().copy_stored(file, &mut bytes).map(|()| Some(bytes))
}

/// The width and height in a PNG's header. Its sides are short enough that a hundred sheets show it.
fn png_size(bytes: &[u8]) -> Option<(u64, u64)> {
    let header = bytes.strip_prefix(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")?;
    let side = |at: usize| Some(u64::from(u32::from_be_bytes(*header.get(at..)?.first_chunk()?)));
    Some((side(0)?, side(4)?))
        .filter(|(width, height)| *width > 0 && (1..=100 * width.max(&700)).contains(height))
}

/// The picture, a sheet at a time. It is in the page once, and each sheet is a window on it.
fn slices(record: u64, png: &[u8], width: u64, height: u64) -> String {
    // A narrow picture is not enlarged.
    let room = width.max(700);
    let (slice, overlap) = (room * SHEET_HEIGHT / 100, room * OVERLAP / 100);
    let count = height.saturating_sub(overlap).div_ceil(slice - overlap).max(1);
    let data = BASE64_STANDARD.encode(png);
    let image = format!(
        "<image id=\"picture-{record}\" width=\"{width}\" height=\"{height}\" href=\"data:image/png;base64,{data}\"/>"
    );
    String::from_iter((0..count).map(|index| {
        let top = index * (slice - overlap);
        let shown = slice.min(height - top);
        let picture = if index == 0 { &image } else { &format!("<use href=\"#picture-{record}\"/>") };
        format!(
            "<tr class=slice><td><p>Picture, part {} of {count}</p>\
             <svg role=img aria-label=\"The picture\" width=\"{}%\" viewBox=\"0 {top} {width} {shown}\">{picture}</svg>\n",
            index + 1,
            (100 * width / room).max(1)
        )
    }))
}
