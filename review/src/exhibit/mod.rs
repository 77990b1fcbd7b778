//! An exhibit: records of a verified log as sheets of paper, for people who will run no program.

mod content;
mod html;
mod record;

use std::collections::BTreeSet;

use jiff::Timestamp;
use refseal_manifest::log::{LogError, SignedRecord, VerifiedLog, name_records};

use self::html::{code, text, time};

/// One HTML page that prints as an exhibit. It runs no script and loads nothing.
pub fn exhibit(
    log: &VerifiedLog,
    numbers: &BTreeSet<u64>,
    made: Timestamp,
) -> Result<String, LogError> {
    let records = log.fold(Vec::new(), |records, signed| {
        records.extend(numbers.contains(&signed.number).then_some(signed));
    })?;
    let found = BTreeSet::from_iter(records.iter().map(|signed| signed.number));
    if let Some(absent) = numbers.difference(&found).next() {
        return Err(LogError::Refused(format!("it has no record {absent}")));
    }
    let named = name_records(&Vec::from_iter(found));
    let sheets =
        records.iter().map(|signed| record::sheets(log, signed)).collect::<Result<String, _>>()?;
    let keys = BTreeSet::from_iter(records.iter().map(|signed| code(&signed.signer)));
    let certification = include_str!("certification.html")
        .replace("{records}", &named)
        .replace("{keys}", &Vec::from_iter(keys).join(", "));
    let (style, method) = (include_str!("style.css"), include_str!("method.html"));
    let cover = cover(log, &records, made);
    Ok(format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Exhibit: {named}</title>
<style>{style}</style>
{cover}{sheets}{method}{certification}</html>
"#
    ))
}

fn cover(log: &VerifiedLog, records: &[SignedRecord], made: Timestamp) -> String {
    let rows = String::from_iter(records.iter().map(|signed| {
        let address =
            if signed.erased { "erased".to_owned() } else { code(signed.record.binding.target()) };
        format!("<tr><td>{}<td>{address}<td>{}\n", signed.number, time(signed.record.time))
    }));
    let (version, made) = (env!("CARGO_PKG_VERSION"), text(time(made)));
    let source =
        if log.reader().is_excerpt() { "an excerpt of an evidence log" } else { "an evidence log" };
    format!(
        r#"<h1>Exhibit <span class=blank></span></h1>
<p>These sheets show the following records from {source}. refseal {version} verified it, and made this exhibit, on {made}.</p>
<table class=list><thead><tr><th>Record<th>Address<th>Time, by the signer’s clock</thead>
{rows}</table>
<p class=notice><b>This exhibit is a copy for reading. The excerpt is the proof.</b> The excerpt is a file with these records, their
content and their signatures, which anyone can check. The last sheets give the method, and a draft of a certification that no
lawyer has reviewed.</p>
"#
    )
}
