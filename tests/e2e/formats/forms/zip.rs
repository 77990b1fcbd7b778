//! A ZIP whose every header can be changed.

use std::io::Write;

use flate2::write::DeflateEncoder;
use flate2::{Compression, Crc};

use super::{EXCLUDED, FORGED, Form};

const FULL: u32 = u32::MAX;

/// What a local header and one of the directory have in common.
#[derive(Clone)]
pub struct Header {
    /// From the version needed to the size.
    pub fixed: [u8; 22],
    name: Vec<u8>,
    extra: Vec<u8>,
}

const FLAGS: usize = 2;
const METHOD: usize = 4;
const CRC: usize = 10;
const SIZES: usize = 14;

impl Header {
    fn set(&mut self, at: usize, bytes: &[u8]) {
        self.fixed[at..][..bytes.len()].copy_from_slice(bytes);
    }

    fn add(&mut self, id: u16, data: &[u8]) {
        self.extra.extend([&id.to_le_bytes(), &(data.len() as u16).to_le_bytes(), data].concat());
    }

    fn add_unicode(&mut self, name: &[u8]) {
        self.add(0x7075, &[&[1], &crc(&self.name)[..], name].concat());
    }

    fn start(&self) -> Vec<u8> {
        let lengths = [&self.name, &self.extra].map(|it| (it.len() as u16).to_le_bytes());
        [&self.fixed[..], lengths.as_flattened()].concat()
    }
}

#[derive(Clone)]
pub struct Entry {
    pub local: Header,
    pub listed: Header,
    pub system: u8,
    pub attributes: u32,
    comment: Vec<u8>,
    data: Vec<u8>,
    after: Vec<u8>,
}

fn crc(bytes: &[u8]) -> [u8; 4] {
    let mut crc = Crc::new();
    crc.update(bytes);
    crc.sum().to_le_bytes()
}

impl Entry {
    fn new(name: &str, data: &[u8]) -> Self {
        let size = (data.len() as u32).to_le_bytes();
        let fixed = [&[20, 0, 0, 0, 0, 0, 0, 0, 33, 0], &crc(data)[..], &size, &size].concat();
        let local = Header { fixed: fixed.try_into().unwrap(), name: name.into(), extra: vec![] };
        let attributes = if name.ends_with('/') { 0o040755 << 16 | 0x10 } else { 0o100644 << 16 };
        let (listed, data, (comment, after)) = (local.clone(), data.to_vec(), Default::default());
        Self { local, listed, system: 3, attributes, comment, data, after }
    }

    fn both(&mut self, change: impl Fn(&mut Header)) -> &mut Self {
        change(&mut self.local);
        change(&mut self.listed);
        self
    }

    /// Deflates it, and stores `more` after the end of the compressed data.
    fn deflate(&mut self, more: &[u8]) -> &mut Self {
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
        encoder.write_all(&self.data).unwrap();
        self.data = [&encoder.finish().unwrap(), more].concat();
        let size = (self.data.len() as u32).to_le_bytes();
        self.both(|it| it.set(METHOD, &[8])).both(|it| it.set(SIZES, &size))
    }

    fn stream(&mut self) -> &mut Self {
        self.after = [b"PK\x07\x08", &self.listed.fixed[CRC..]].concat();
        self.local.set(CRC, &[0; 12]);
        self.both(|it| it.fixed[FLAGS] |= 8)
    }

    fn zip64(&mut self) -> &mut Self {
        self.both(|it| {
            let [stored, size] = [SIZES, SIZES + 4].map(|at| it.fixed[at..][..4].to_vec());
            it.add(1, &[size, vec![0; 4], stored, vec![0; 4]].concat());
            it.set(SIZES, &[0xff; 8]);
        })
    }

    /// The local header and all that follows it.
    fn bytes(&self) -> Vec<u8> {
        let Header { name, extra, .. } = &self.local;
        [b"PK\x03\x04", &self.local.start()[..], name, extra, &self.data, &self.after].concat()
    }
}

#[derive(Default)]
pub struct Zip {
    pub entries: Vec<Entry>,
    before: Vec<u8>,
    is_zip64: bool,
    comment: Vec<u8>,
    after: Vec<u8>,
    /// Bytes to change, each by its distance from the end of the end record.
    pub end_changes: Vec<(usize, u8)>,
}

impl Zip {
    pub fn of(files: &[(&str, Vec<u8>)]) -> Self {
        let entries = files.iter().map(|(name, data)| Entry::new(name, data)).collect();
        Self { entries, ..Self::default() }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let (mut out, mut directory) = (self.before.clone(), Vec::new());
        for entry @ Entry { listed, comment, .. } in &self.entries {
            directory.extend([&b"PK\x01\x02\x1e"[..], &[entry.system], &listed.start()].concat());
            let numbers = [entry.attributes, out.len() as u32].map(u32::to_le_bytes);
            directory
                .extend([&[comment.len() as u8, 0, 0, 0, 0, 0], numbers.as_flattened()].concat());
            directory.extend([&listed.name[..], &listed.extra, comment].concat());
            out.extend(entry.bytes());
        }
        let [count, size, start] =
            [self.entries.len(), directory.len(), out.len()].map(|it| it as u64);
        out.extend(directory);
        if self.is_zip64 {
            out.extend(b"PK\x06\x06\x2c\0\0\0\0\0\0\0\x2d\0\x2d\0");
            out.extend([0, count, count, size, start].map(u64::to_le_bytes).as_flattened());
            out.extend(
                [&b"PK\x06\x07\0\0\0\0"[..], &(start + size).to_le_bytes(), &[1, 0, 0, 0]].concat(),
            );
        }
        let start = if self.is_zip64 { FULL } else { start as u32 };
        out.extend(b"PK\x05\x06");
        out.extend(
            [0, count as u32 * 0x10001, size as u32, start].map(u32::to_le_bytes).as_flattened(),
        );
        out.extend((self.comment.len() as u16).to_le_bytes());
        let end = out.len();
        self.end_changes.iter().for_each(|&(back, byte)| out[end - back] = byte);
        [&out[..], &self.comment, &self.after].concat()
    }

    fn at(&mut self, at: usize) -> &mut Entry {
        &mut self.entries[at]
    }

    fn push(&mut self, name: &str, data: &[u8]) -> &mut Entry {
        self.entries.push(Entry::new(name, data));
        self.entries.last_mut().unwrap()
    }

    /// A whole member with forged content, under the name of the one `at`.
    fn forged(&self, at: usize) -> Vec<u8> {
        Entry::new(&String::from_utf8_lossy(&self.entries[at].local.name), FORGED).bytes()
    }

    /// The end of a member that holds `x`, and then a forged one.
    fn early_end(&self, at: usize, is_deflated: bool) -> Vec<u8> {
        let mut entry = Entry::new("", b"x");
        let entry = if is_deflated { entry.deflate(b"") } else { &mut entry };
        [entry.stream().after.clone(), self.forged(at)].concat()
    }
}

/// Makes the first 512 bytes a tar header, which only a long first name can.
fn start_as_tar(zip: &mut Zip) {
    let name = |sum: u32| {
        format!("{:a<94}{:011} {:a<12}{sum:07o} {:a<100}/{:a<200}/{:a<200}/", "", 0, "", "", "", "")
    };
    zip.entries.insert(0, Entry::new(&name(0), b""));
    let sum = zip.bytes()[..512].iter().map(|&byte| u32::from(byte)).sum::<u32>() - 7 * 16;
    zip.entries[0] = Entry::new(&name(sum), b"");
}

pub const FORMS: &[Form<Zip>] = &[
    (None, |zip, at| _ = zip.at(at).deflate(b"")),
    (None, |zip, at| _ = zip.at(at).deflate(b"").stream()),
    (None, |zip, at| _ = zip.at(at).stream()),
    (None, |zip, at| _ = zip.at(at).zip64()),
    (None, |zip, _| zip.is_zip64 = true),
    (None, |zip, at| zip.at(at).local.set(6, &[1, 1])),
    (None, |zip, at| _ = zip.at(at).both(|it| it.fixed[FLAGS + 1] |= 8)),
    (None, |zip, at| _ = zip.at(at).both(|it| it.add(0x5455, &[1, 0, 0, 0, 96]))),
    (None, |zip, at| _ = zip.at(at).both(|it| it.add_unicode(&it.name.clone()))),
    (None, |zip, at| (zip.at(at).system, zip.at(at).attributes) = (0, 0x20)),
    (None, |zip, at| zip.at(at).comment = b"a comment".into()),
    (None, |zip, _| zip.comment = b"0d71314".into()),
    (None, |zip, _| zip.after = vec![0; 9000]),
    (None, |zip, _| _ = zip.push("sub/", b"").deflate(b"").stream()),
    (None, |zip, at| {
        let inner = zip.forged(at);
        zip.push(EXCLUDED, &inner);
    }),
    (None, |zip, at| {
        let inner = zip.forged(at);
        zip.push(EXCLUDED, &inner).stream();
    }),
    (Some("descriptor inside its data"), |zip, at| {
        let inner = [b"x", &zip.early_end(at, false)[..]].concat();
        zip.push(EXCLUDED, &inner).stream();
    }),
    (Some("after the end of its compressed data"), |zip, at| {
        let more = zip.early_end(at, true);
        zip.push(EXCLUDED, b"x").deflate(&more).stream();
    }),
    (Some("after the end of its compressed data"), |zip, at| {
        let more = zip.forged(at);
        zip.push("sub/", b"").deflate(&more);
    }),
    (Some("inside data that cannot be read"), |zip, at| {
        let inner = zip.forged(at);
        zip.push(EXCLUDED, &inner).both(|it| it.set(METHOD, &[12]));
    }),
    (Some("in no member"), |zip, at| zip.at(at).after = zip.forged(at)),
    (Some("in no member"), |zip, _| zip.before = b"#!/bin/sh\n".into()),
    (Some("after its end record"), |zip, _| zip.after = b"more".into()),
    (Some("end records that disagree"), |zip, _| zip.end_changes.push((14, 1))),
    (Some("end records that disagree"), |zip, _| {
        zip.entries.last_mut().unwrap().comment = [&b"PK\x06\x07"[..], &[0; 16]].concat()
    }),
    (Some("local header and the central"), |zip, at| zip.at(at).local.name[0] ^= 1),
    (Some("local header and the central"), |zip, at| zip.at(at).local.set(SIZES, &[0; 8])),
    (Some("local header and the central"), |zip, at| zip.at(at).local.add_unicode(b"other")),
    (Some("data descriptor and the central"), |zip, at| zip.at(at).stream().after[4] ^= 1),
    (Some("only one size"), |zip, at| zip.at(at).local.set(SIZES, &[0xff; 4])),
    (Some("two names or sizes"), |zip, at| _ = zip.at(at).zip64().zip64()),
    (Some("Unicode path that is not its name"), |zip, at| {
        let name = zip.at(at).local.name.clone();
        zip.push(&String::from_utf8_lossy(&name), FORGED)
            .both(|it| it.add_unicode(EXCLUDED.as_bytes()));
    }),
    (Some("extra field 0x6c78"), |zip, at| {
        zip.at(at).local.add(0x6c78, &[5, 30, 3, 0, 0, 0xff, 0xa1])
    }),
    (Some("flags 0x0020"), |zip, at| _ = zip.at(at).both(|it| it.fixed[FLAGS] |= 0x20)),
    (Some("version above 4.5"), |zip, at| _ = zip.at(at).both(|it| it.set(0, &[63]))),
    (Some("do not fit its name"), |zip, at| zip.at(at).attributes = 0o040755 << 16),
    (Some("do not fit its name"), |zip, at| (zip.at(at).system, zip.at(at).attributes) = (0, 0x08)),
    (Some("do not fit its name"), |zip, at| {
        (zip.at(at).system, zip.at(at).attributes) = (0, 0o120777 << 16)
    }),
    (Some("system 2"), |zip, at| zip.at(at).system = 2),
    (Some("`..` after a name"), |zip, _| {
        zip.push(EXCLUDED, b"<script>/../index.html").attributes = 0o120777 << 16
    }),
    (Some("a backslash"), |zip, _| _ = zip.push("sub\\.DS_Store", b"")),
    (Some("name of a folder"), |zip, at| _ = zip.at(at).both(|it| it.name.extend(b"/."))),
    (Some("also a tar header"), |zip, _| start_as_tar(zip)),
    (Some("ISO image"), |zip, _| {
        zip.entries.insert(0, Entry::new(EXCLUDED, &[&[0; 32_730][..], b"CD001"].concat()))
    }),
];
