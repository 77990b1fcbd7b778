//! WACZ 1.1.1: a ZIP with a WARC, its index, a list of pages and the digests of those.

use std::io::{self, Seek, Write};
use std::path::Path;

use jiff::Timestamp;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use refseal_core::Components;
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::warc::{Entry, Exported};
use crate::{Digest, FileError, Fixity, Hashing, LogError};

const WARC_NAME: &str = "data.warc.gz";

pub(super) fn write(
    out: impl Write + Seek,
    path: &Path,
    warc: impl FnOnce(&mut dyn Write) -> Result<(Exported, Vec<Entry>), LogError>,
) -> Result<Exported, LogError> {
    let (mut zip, unwritable) = (ZipWriter::new(out), FileError::at("write", path));
    // A program that replays reads ranges of the WARC, so that must not be compressed again.
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let name = format!("archive/{WARC_NAME}");
    zip.start_file(&name, stored.large_file(true)).map_err(io::Error::from).map_err(&unwritable)?;
    let mut hashed = Hashing::new(&mut zip);
    let (exported, entries) = warc(&mut hashed)?;
    let mut listed = vec![resource(&name, hashed.fixity())];

    let mut add = |name: &str, text: &str| {
        zip.start_file(name, stored).map_err(io::Error::from)?;
        zip.write_all(text.as_bytes())
    };
    for (name, text) in
        [("indexes/index.cdx", index(&entries)), ("pages/pages.jsonl", pages(&entries))]
    {
        add(name, &text).map_err(&unwritable)?;
        listed.push(resource(name, Fixity::of(text.as_bytes())));
    }
    let package = json!({
        "profile": "data-package", "wacz_version": "1.1.1", "resources": listed,
        "created": format!("{:.0}", Timestamp::now()),
        "software": concat!("refseal ", env!("CARGO_PKG_VERSION")),
    })
    .to_string();
    let hash = format!("sha256:{}", Digest::of(package.as_bytes()));
    let digest = json!({ "path": "datapackage.json", "hash": hash }).to_string();
    add("datapackage.json", &package)
        .and_then(|()| add("datapackage-digest.json", &digest))
        .map_err(&unwritable)?;
    zip.finish().map_err(io::Error::from).map_err(&unwritable)?;
    Ok(exported)
}

fn resource(path: &str, Fixity { size, sha256 }: Fixity) -> Value {
    let name = path.rsplit('/').next();
    json!({ "name": name, "path": path, "hash": format!("sha256:{sha256}"), "bytes": size })
}

/// CDXJ 0.1.0, whose lines are sorted so that they can be searched.
fn index(entries: &[Entry]) -> String {
    let line = |entry: &Entry| {
        let fields = json!({
            "url": entry.url, "mime": entry.media_type, "status": entry.status.to_string(),
            "digest": format!("sha256:{}", entry.payload), "filename": WARC_NAME,
            "offset": entry.place.0.to_string(), "length": entry.place.1.to_string(),
        });
        format!("{} {} {fields}\n", search_key(&entry.url), entry.time.strftime("%Y%m%d%H%M%S"))
    };
    let mut lines: Vec<_> = entries.iter().map(line).collect();
    lines.sort_unstable();
    lines.concat()
}

fn pages(entries: &[Entry]) -> String {
    let header = json!({ "format": "json-pages-1.0", "id": "pages", "title": "All Pages" });
    let pages = entries.iter().filter_map(|Entry { url, time, page_of, .. }| {
        let number = (*page_of)?;
        let (id, title) = (format!("record-{number}"), format!("Record {number}: {url}"));
        Some(json!({ "id": id, "url": url, "ts": format!("{time:.3}"), "title": title }))
    });
    [header].into_iter().chain(pages).map(|line| format!("{line}\n")).collect()
}

/// The SURT form of `url`, as the Internet Archive's `surt` library makes it.
fn search_key(url: &str) -> String {
    const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'#').add(b'%');
    let spell = |text| {
        let bytes = Vec::from_iter(percent_decode_str(text));
        percent_encode(&bytes, ESCAPED).to_string().to_ascii_lowercase()
    };
    let Components { authority: Some(authority), path, query, .. } = Components::split(url) else {
        return url.to_owned();
    };
    let authority = authority.rsplit('@').next().unwrap_or_default();
    let colon = authority.rfind(':').filter(|_| !authority.ends_with(']'));
    let (host, port) = authority.split_at(colon.unwrap_or(authority.len()));
    let mut labels: Vec<_> = host.trim_matches(['[', ']', '.']).rsplit('.').collect();
    labels.pop_if(|first| first.trim_end_matches(|c: char| c.is_ascii_digit()) == "www");
    let path = spell(path);
    let path = Vec::from_iter(path.split('/').filter(|segment| !segment.is_empty())).join("/");
    let query = spell(query.unwrap_or_default());
    let mut arguments: Vec<_> = query.split('&').collect();
    arguments.sort_by_key(|argument| {
        argument.split_once('=').map_or((*argument, None), |pair| (pair.0, Some(pair.1)))
    });
    let mark = if query.is_empty() { "" } else { "?" };
    format!("{}{port})/{path}{mark}{}", labels.join(","), arguments.join("&"))
}

#[cfg(test)]
mod tests {
    use super::search_key;

    #[test]
    fn search_keys_are_those_of_the_surt_library() {
        for (url, key) in [
            ("https://www2.example.org/", "org,example)/"),
            (
                "http://a.example.org:81/A//b/?z=1&a-b=3&a=%7E",
                "org,example,a:81)/a/b?a=~&a-b=3&z=1",
            ),
            ("http://127.0.0.1/caf%C3%A9%20x?", "1,0,0,127)/caf%c3%a9%20x"),
        ] {
            assert_eq!(search_key(url), key);
        }
    }
}
