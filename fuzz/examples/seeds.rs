//! Fills `corpus/` from the repository's own cases and vectors, and from the files in `seeds/`.

use std::fs;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use refseal_fuzz::{
    BODY, CERTIFICATE, CONTAINERS, FACTS, Folder, KEY_LIST, LEAVES, LOG_MAGIC, NOTES, PAYLOAD,
    REMEMBERED, SEPARATOR, TEXTS, WHOLE, first_item, signed, signed_log, with_token,
};
use refseal_manifest::Digest;
use refseal_manifest::seal::{NewestSeals, Seal};
use refseal_manifest::signing::{Envelope, Head, Kind};
use serde_json::json;

fn here(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn add(target: &str, parts: &[&[u8]]) -> io::Result<()> {
    let (folder, input) = (here("corpus").join(target), parts.concat());
    fs::create_dir_all(&folder)?;
    fs::write(folder.join(Digest::of(&input).to_string()), input)
}

/// Every file under `root`, by its path from there.
fn read_folder(root: &Path) -> io::Result<Folder> {
    let mut files = Vec::new();
    for entry in fs::read_dir(root)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.file_type()?.is_dir() {
            let inner = read_folder(&entry.path())?.0.into_iter();
            files.extend(inner.map(|(path, bytes)| (format!("{name}/{path}"), bytes)));
        } else if entry.file_type()?.is_file() {
            files.push((name, fs::read(entry.path())?));
        }
    }
    files.sort();
    Ok(Folder(files))
}

fn add_all(path: &Path) -> io::Result<()> {
    if path.is_symlink() {
        return Ok(());
    } else if !path.is_dir() {
        return add_file(&path.file_name().unwrap_or_default().to_string_lossy(), &fs::read(path)?);
    }
    if path.join("bagit.txt").is_file() {
        add_bag(read_folder(path)?)?;
    } else if path.join("records").is_file() || path.join("excerpt").is_file() {
        add_log(path)?;
    }
    fs::read_dir(path)?.try_for_each(|entry| add_all(&entry?.path()))
}

fn add_file(name: &str, bytes: &[u8]) -> io::Result<()> {
    let (stem, extension) = name.rsplit_once('.').unwrap_or(("", name));
    let members = unzip(bytes).map(|folder| folder.to_input());
    let content = members.as_deref().unwrap_or(bytes);
    add_document(name, extension, content)?;
    let alone = || Folder(vec![(name.to_owned(), bytes.to_vec())]).to_input();
    match extension {
        "html" => add("scanner", &[bytes]).and(add("loading", &[&alone()])),
        "htm" => add_document(name, "html", bytes),
        "svg" | "xhtml" => add("loading", &[&alone()]),
        "ttl" | "rdf" => add_document(name, "owl", bytes),
        "xbrl" => add_document(name, "xbri", &alone()),
        "pdf" => add("pdf", &[bytes]),
        "zip" | "tar" => add("archive", &[bytes]),
        "csv" | "jsonl" | "xlsx" | "ods" => add("table", &[content]),
        "har" => add_har(bytes),
        "warc" => add_warc(bytes),
        "seal" => add_seal(bytes),
        "allowed_signers" | "pub" => add("trust", &[&[KEY_LIST], bytes]),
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

fn add_document(name: &str, extension: &str, content: &[u8]) -> io::Result<()> {
    for (target, names) in [("documents", TEXTS), ("containers", CONTAINERS)] {
        for (choice, known) in (0..).zip(names.split(' ')) {
            if known == name || known.strip_prefix("a.") == Some(extension) {
                add(target, &[&[choice], content])?;
            }
        }
    }
    Ok(())
}

/// The files of a ZIP, without pictures, themes and long styles. The fuzzer cuts a long seed short.
fn unzip(bytes: &[u8]) -> Option<Folder> {
    let (mut zip, mut files) = (zip::ZipArchive::new(Cursor::new(bytes)).ok()?, Vec::new());
    for index in 0..zip.len() {
        let (mut file, mut content) = (zip.by_index(index).ok()?, Vec::new());
        file.read_to_end(&mut content).ok()?;
        let name = String::from_utf8_lossy(file.name_raw()).into_owned();
        let is_design =
            [".png", "/theme/", "/slideLayouts/"].iter().any(|part| name.contains(part));
        if file.is_file() && !is_design && content.len() < 12_000 {
            files.push((name, content));
        }
    }
    Some(Folder(files))
}

/// Adds a bag as it is, and with the tag files that a bag may lack.
fn add_bag(mut bag: Folder) -> io::Result<()> {
    add("bag", &[&bag.to_input()])?;
    let payload = bag.0.iter().filter(|(path, _)| path.starts_with("data/"));
    let sizes = Vec::from_iter(payload.map(|(_, bytes)| bytes.len()));
    let info = format!("Payload-Oxum: {}.{}\r\n", sizes.iter().sum::<usize>(), sizes.len());
    let tags = format!("{}\t*./bag-info.txt\n", Digest::of(info.as_bytes()));
    bag.0.retain(|(path, _)| path != "bag-info.txt");
    bag.0.push(("bag-info.txt".to_owned(), info.into()));
    bag.0.push(("tagmanifest-sha256.txt".to_owned(), tags.into()));
    add("bag", &[&bag.to_input()])
}

/// Adds a HAR file, alone and in a ZIP.
fn add_har(har: &[u8]) -> io::Result<()> {
    add("import", &[har])?;
    add("import", &[&Folder(vec![("har.har".to_owned(), har.to_vec())]).to_input()])
}

/// Adds a WARC file, alone and in a WACZ.
fn add_warc(warc: &[u8]) -> io::Result<()> {
    add("import", &[warc])?;
    let (path, hash) = ("archive/a.warc", format!("sha256:{}", Digest::of(warc)));
    let package = json!({"resources": [{"path": path, "hash": hash}]}).to_string();
    let files = [("datapackage.json", package.as_bytes()), (path, warc)];
    let wacz = Folder(files.map(|(name, bytes)| (name.to_owned(), bytes.to_vec())).into());
    add("import", &[&wacz.to_input()])?;
    add_document("", "wacz", &wacz.to_input())
}

/// Adds a log as it is, and with its records taken apart.
fn add_log(path: &Path) -> io::Result<()> {
    let mut folder = read_folder(path)?;
    let mut with_checkpoint = folder.clone();
    let checkpoint = fs::read(path.with_file_name("checkpoint"));
    with_checkpoint.0.extend(checkpoint.map(|bytes| ("given".to_owned(), bytes)));
    add("log", &[&with_checkpoint.to_input()])?;

    let records = folder.get("records").unwrap_or_default().to_vec();
    folder.0.retain(|(name, _)| name != "records");
    let mut rest = records.strip_prefix(LOG_MAGIC).unwrap_or_default();
    while let Some((body, after)) = first_frame(rest)
        && let Ok((envelope, parts)) = Envelope::decode(Kind::Record, body)
    {
        folder.0.push((PAYLOAD.to_owned(), envelope.payload().to_vec()));
        let parts = [FACTS, NOTES].into_iter().zip(strings(parts));
        folder.0.extend(parts.map(|(name, part)| (name.to_owned(), part.to_vec())));
        rest = after;
    }
    // Were signing to go wrong, the fuzzer would never get into the parts, and would not say so.
    if path.ends_with("valid-parts/log") {
        let again = signed_log(Folder::parse(&folder.to_input()));
        assert!(again.get("records") == Some(&records), "a log signed again is the same");
    }
    add("log", &[&folder.to_input()])
}

/// The body of the frame that `records` start with, and what follows that frame.
fn first_frame(records: &[u8]) -> Option<(&[u8], &[u8])> {
    let length = u32::from_be_bytes(*records.first_chunk()?) as usize;
    let (body, rest) = records.get(8..)?.split_at_checked(length)?;
    Some((body, rest.get(8..)?))
}

/// Adds each key that has signed `seal`, and a file that remembers it.
fn add_trust(seal: &Seal) -> io::Result<()> {
    for key in seal.envelope().keys() {
        add("trust", &[&[CERTIFICATE], &key.to_ssh_blob()])?;
    }
    let mut newest = NewestSeals::default();
    newest.remember(seal.id(), seal.unverified_manifest().statement(), None);
    add("trust", &[&[REMEMBERED], &serde_json::to_vec(&newest)?])
}

fn add_seal(seal: &[u8]) -> io::Result<()> {
    add("seal", &[&[WHOLE], seal])?;
    if let Ok(seal) = Seal::from_bytes(seal.to_vec()) {
        add_trust(&seal)?;
    }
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
    add("keyless", &[&fs::read(here("seeds/keyless/bundle.json"))?])?;
    add("loading", &[&read_folder(&here("seeds/loading"))?.to_input()])?;
    add("site", &[&read_folder(&here("seeds/responses"))?.to_input()])?;
    let tests = ["cases", "fixtures", "imports", "reading", "released"];
    tests.into_iter().try_for_each(|folder| add_all(&here("../tests").join(folder)))?;
    add_all(&here("seeds"))?;
    add_all(&here("../spec/vectors"))
}
