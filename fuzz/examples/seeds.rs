//! Fills `corpus/` from the repository's own cases and vectors, and from the files in `seeds/`.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use refseal_fuzz::{
    BODY, CONTAINERS, LEAVES, SEPARATOR, TEXTS, WHOLE, first_item, signed, with_token,
};
use refseal_manifest::Digest;
use refseal_manifest::seal::Seal;
use refseal_manifest::signing::{Envelope, Head, Kind};

fn here(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn add(target: &str, parts: &[&[u8]]) -> io::Result<()> {
    let (folder, input) = (here("corpus").join(target), parts.concat());
    fs::create_dir_all(&folder)?;
    fs::write(folder.join(Digest::of(&input).to_string()), input)
}

fn add_all(path: &Path) -> io::Result<()> {
    if path.is_symlink() {
        return Ok(());
    } else if path.is_dir() {
        return fs::read_dir(path)?.try_for_each(|entry| add_all(&entry?.path()));
    }
    add_file(&path.to_string_lossy(), &fs::read(path)?)
}

fn add_file(name: &str, bytes: &[u8]) -> io::Result<()> {
    let (stem, extension) = name.rsplit_once(['.', '/']).unwrap_or_default();
    for (target, extensions) in [("documents", TEXTS), ("containers", CONTAINERS)] {
        if let Some(choice) = extensions.iter().position(|known| *known == extension) {
            return add(target, &[&[choice as u8], bytes]);
        }
    }
    match extension {
        "html" => add("scanner", &[bytes]),
        "pdf" => add("pdf", &[bytes]),
        "zip" | "tar" => add("archive", &[bytes]),
        "csv" | "jsonl" => add("table", &[bytes]),
        "seal" => add_seal(bytes),
        "records" => add_log(bytes),
        "uris" => String::from_utf8_lossy(bytes)
            .lines()
            .try_for_each(|pair| add("uri", &[pair.replacen(' ', "\n", 1).as_bytes()])),
        "gz" => {
            let mut inflated = Vec::new();
            _ = flate2::read::MultiGzDecoder::new(bytes).read_to_end(&mut inflated);
            add_file(stem, &inflated)
        }
        _ => Ok(()),
    }
}

/// Adds a log, and the payload of each of its records.
fn add_log(records: &[u8]) -> io::Result<()> {
    add("log", &[records])?;
    (0..records.len())
        .filter_map(|at| Envelope::decode(Kind::Record, &records[at..]).ok())
        .try_for_each(|(record, _)| add("log", &[record.payload()]))
}

fn add_seal(seal: &[u8]) -> io::Result<()> {
    add("seal", &[&[WHOLE], seal])?;
    let Ok(head) = Head::read(&[Kind::Seal], seal) else { return Ok(()) };
    let (statement, body) = (head.envelope.payload(), &seal[head.length as usize..]);
    add("seal", &[&[BODY], statement, body])?;
    let mut input = [&[LEAVES], statement].concat();
    for block in strings(body).filter_map(|frame| zstd::decode_all(frame).ok()) {
        let mut rest = &block[..];
        while let Some(((_salt, leaf), after)) = first_item::<(&[u8], &[u8])>(rest) {
            input.extend([&SEPARATOR, leaf].concat());
            rest = after;
        }
    }
    // Were signing to go wrong, the fuzzer would never get past the head, and would not say so.
    if Seal::from_bytes(seal.to_vec()).is_ok_and(|seal| !seal.unverified_manifest().is_excerpt()) {
        Seal::from_bytes(signed(&input).expect("a seal")).expect("a seal signed again opens");
    }
    add("seal", &[&input])
}

fn strings(sequence: &[u8]) -> impl Iterator<Item = &[u8]> {
    serde_cbor::Deserializer::from_slice(sequence).into_iter().map_while(Result::ok)
}

fn main() -> io::Result<()> {
    add("timestamp", &[&with_token(&[]).1])?;
    let folders =
        ["seeds", "../tests/cases", "../tests/fixtures", "../tests/released", "../spec/vectors"];
    folders.into_iter().try_for_each(|folder| add_all(&here(folder)))
}
