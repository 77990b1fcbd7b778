//! A tar whose every header can be changed.

use super::{EXCLUDED, FORGED, Form};

#[derive(Clone)]
pub struct Entry {
    pub header: [u8; 512],
    data: Vec<u8>,
}

impl Entry {
    fn new(kind: u8, name: &str, data: impl AsRef<[u8]>) -> Self {
        let mut entry = Self { header: [0; 512], data: Vec::new() };
        entry.set(0, name).set(100, "0000755 0000000 0000000 ").set(136, "14000000000\0");
        entry.set(156, [kind]).set(257, "ustar\x0000").hold(data);
        entry
    }

    fn pax(kind: u8, pairs: &[(&str, &str)]) -> Self {
        let record = |(key, value): &(&str, &str)| {
            let rest = format!(" {key}={value}\n");
            let fits = |length: &usize| length.to_string().len() + rest.len() == *length;
            format!("{}{rest}", (rest.len()..).find(fits).unwrap())
        };
        Self::new(kind, "PaxHeader", pairs.iter().map(record).collect::<String>())
    }

    fn long(kind: u8, name: &str) -> Self {
        Self::new(kind, "././@LongLink", format!("{name}\0")).set(257, GNU).clone()
    }

    pub fn set(&mut self, at: usize, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.header[at..][..bytes.as_ref().len()].copy_from_slice(bytes.as_ref());
        self
    }

    fn hold(&mut self, data: impl AsRef<[u8]>) -> &mut Self {
        self.data = data.as_ref().to_vec();
        self.set(124, format!("{:011o}\0", data.as_ref().len()))
    }

    fn name(&self) -> String {
        String::from_utf8_lossy(&self.header[..100]).split('\0').next().unwrap().to_owned()
    }

    fn rename(&mut self, name: &str) -> &mut Self {
        self.set(0, [0; 100]).set(0, name)
    }
}

const GNU: &str = "ustar  \0";

pub struct Tar {
    pub entries: Vec<Entry>,
}

impl Tar {
    pub fn of(files: &[(&str, Vec<u8>)]) -> Self {
        Self { entries: files.iter().map(|(name, data)| Entry::new(b'0', name, data)).collect() }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        for mut entry in self.entries.iter().cloned() {
            let sum: u32 = entry.set(148, [b' '; 8]).header.iter().map(|&it| u32::from(it)).sum();
            out.extend(entry.set(148, format!("{sum:06o}\0")).header);
            out.extend(entry.data);
            out.resize(out.len().next_multiple_of(512), 0);
        }
        [out, vec![0; 1024]].concat()
    }

    fn at(&mut self, at: usize) -> &mut Entry {
        &mut self.entries[at]
    }

    /// Puts what `make` makes of the name of a member before that member.
    fn before<const N: usize>(
        &mut self,
        at: usize,
        make: impl Fn(&str) -> [Entry; N],
    ) -> &mut Entry {
        let made = make(&self.entries[at].name());
        self.entries.splice(at..at, made);
        self.at(at + N)
    }

    /// Appends forged content under the name of a member, after headers that call it excluded.
    fn forge<const N: usize>(&mut self, at: usize, headers: [Entry; N]) -> &mut Entry {
        let forged = Entry::new(b'0', &self.entries[at].name(), FORGED);
        self.entries.extend(headers.into_iter().chain([forged]));
        self.entries.last_mut().unwrap()
    }

    /// Stores a member as a sparse file of form 1.0, with the map that `map` makes of its size.
    fn sparse(&mut self, at: usize, keys: std::ops::Range<usize>, map: fn(usize) -> String) {
        let data = self.entries[at].data.clone();
        let (size, map) = (data.len().to_string(), format!("{:\0<512}", map(data.len())));
        self.before(at, |name| {
            let pairs = [
                ("GNU.sparse.major", "1"),
                ("GNU.sparse.minor", "0"),
                ("GNU.sparse.name", name),
                ("GNU.sparse.realsize", &size),
                ("path", "GNUSparseFile.0/late"),
            ];
            [Entry::pax(b'x', &pairs[keys.clone()])]
        })
        .hold([map.as_bytes(), &data].concat());
    }
}

fn path(name: &str) -> Entry {
    Entry::pax(b'x', &[("path", name)])
}

fn label() -> Entry {
    Entry::new(b'V', "label", "").set(257, GNU).clone()
}

fn whole(size: usize) -> String {
    format!("1\n0\n{size}\n")
}

pub const FORMS: &[Form<Tar>] = &[
    (None, |tar, at| _ = tar.at(at).set(257, GNU)),
    (None, |tar, at| _ = tar.at(at).set(257, [0; 8]).set(156, [0])),
    (None, |tar, at| _ = tar.at(at).set(100, "   644 \0").set(108, b"\x80\0\0\0\0\x40\0\0")),
    (None, |tar, at| {
        let size = tar.at(at).data.len() as u64;
        tar.at(at).set(124, [0x80, 0, 0, 0]).set(128, size.to_be_bytes());
    }),
    (None, |tar, at| _ = tar.at(at).set(345, ".")),
    (None, |tar, at| _ = tar.before(at, |name| [path(name)]).rename("cut")),
    (None, |tar, at| {
        _ = tar.before(at, |name| [Entry::long(b'L', name)]).rename("cut").set(257, GNU)
    }),
    (None, |tar, at| {
        _ = tar.before(at, |_| {
            [Entry::pax(b'x', &[("mtime", "1.5"), ("SCHILY.xattr.user.a", "\n9 path=x")])]
        })
    }),
    (None, |tar, at| {
        _ = tar.before(at, |_| [Entry::new(b'5', "./", ""), Entry::new(b'5', "sub/", "")])
    }),
    (None, |tar, at| _ = tar.before(at, |_| [Entry::new(0, "sub/", "")])),
    (None, |tar, _| tar.entries.insert(0, Entry::pax(b'g', &[("comment", "0d71314")]))),
    (None, |tar, at| tar.sparse(at, 0..4, whole)),
    (None, |tar, at| _ = tar.forge(at, [path(EXCLUDED)])),
    (None, |tar, at| _ = tar.forge(at, [Entry::long(b'L', EXCLUDED)])),
    (None, |tar, at| {
        let name = tar.at(at).name();
        tar.entries.push(Entry::new(b'1', "sub/.DS_Store", "").set(157, name).clone());
    }),
    (Some("headers `xx`"), |tar, at| {
        _ = tar.forge(at, [path(EXCLUDED), Entry::pax(b'x', &[("comment", "x")])])
    }),
    (Some("headers `LL`"), |tar, at| {
        _ = tar.before(at, |name| [Entry::long(b'L', name), Entry::long(b'L', EXCLUDED)])
    }),
    (Some("headers `xL`"), |tar, at| {
        _ = tar.before(at, |name| [path(name), Entry::long(b'L', EXCLUDED)])
    }),
    (Some("type flag `V`"), |tar, at| _ = tar.forge(at, [path(EXCLUDED), label()])),
    (Some("type flag `V`"), |tar, at| _ = tar.forge(at, []).set(156, "V")),
    (Some("type flag `D`"), |tar, at| _ = tar.forge(at, []).rename("new.html").set(156, "D")),
    (Some("type flag `7`"), |tar, at| _ = tar.at(at).set(156, "7")),
    (Some("type flag `X`"), |tar, at| {
        _ = tar.before(at, |name| [Entry::pax(b'X', &[("path", name)])])
    }),
    (Some("not its first header"), |tar, _| {
        tar.entries.insert(1, Entry::pax(b'g', &[("comment", "x")]))
    }),
    (Some("global header that sets `path`"), |tar, _| {
        tar.entries.insert(0, Entry::pax(b'g', &[("path", "x")]))
    }),
    (Some("no member after it"), |tar, _| tar.entries.push(path("x"))),
    (Some("two names or sizes"), |tar, at| {
        _ = tar.before(at, |name| [Entry::pax(b'x', &[("path", "x"), ("path", name)])])
    }),
    (Some("two names or sizes"), |tar, at| {
        _ = tar.before(at, |_| [Entry::pax(b'x', &[("size", "0")])])
    }),
    (Some("pax key `SCHILY.realsize`"), |tar, at| {
        _ = tar.before(at, |_| [Entry::pax(b'x', &[("SCHILY.realsize", "1")])])
    }),
    (Some("pax key `GNU.sparse.map`"), |tar, at| {
        _ = tar.before(at, |_| [Entry::pax(b'x', &[("GNU.sparse.map", "0,1")])])
    }),
    (Some("empty or contains a NUL"), |tar, at| _ = tar.before(at, |_| [path("")])),
    (Some("data in its padding"), |tar, at| {
        tar.before(at, |_| [Entry::pax(b'x', &[("uid", "1")])]);
        tar.at(at).data.extend(b"9 path=x\n");
    }),
    (Some("not those of form 1.0"), |tar, at| tar.sparse(at, 3..4, whole)),
    (Some("not those of form 1.0"), |tar, at| {
        _ = tar.forge(at, [Entry::pax(b'x', &[("GNU.sparse.name", EXCLUDED)])])
    }),
    (Some("a second name after"), |tar, at| tar.sparse(at, 0..5, whole)),
    (Some("out of range"), |tar, at| _ = tar.at(at).set(100, [0x80])),
    (Some("out of range"), |tar, at| _ = tar.at(at).set(136, [0x80, 0, 0, 0, 0x70])),
    (Some("out of range"), |tar, at| {
        _ = tar.before(at, |_| [Entry::pax(b'x', &[("mtime", "nan")])])
    }),
    (None, |tar, at| _ = tar.at(at).set(136, [0xff; 12])),
    (Some("map of holes"), |tar, at| {
        tar.sparse(at, 0..4, |size| format!("2\n0\n1\n1\n{}\n", size.saturating_sub(1)))
    }),
    (Some("V7, ustar or GNU"), |tar, at| _ = tar.at(at).set(263, [0, 0]).set(345, "sub")),
    (Some("incremental dump"), |tar, at| _ = tar.at(at).set(257, GNU).set(345, "14000000000")),
    (Some("two forms"), |tar, at| {
        _ = tar.before(at, |name| [path(name)]).rename("cut/").set(156, [0])
    }),
    (Some("neither octal nor binary"), |tar, at| _ = tar.at(at).set(108, "9")),
    (Some("neither octal nor binary"), |tar, at| _ = tar.at(at).set(124, [0])),
    (Some("a target and no link"), |tar, at| {
        _ = tar.before(at, |_| [Entry::pax(b'x', &[("linkpath", "x")])])
    }),
    (Some("name of a folder"), |tar, at| {
        let name = tar.at(at).name() + "/.";
        tar.at(at).rename(&name);
    }),
    (Some("first name"), |tar, _| tar.entries.insert(0, Entry::new(b'5', "BZh91AY&SY", ""))),
];
