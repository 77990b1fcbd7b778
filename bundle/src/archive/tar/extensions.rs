//! What pax and GNU extended headers say about the next member of a tar.

use std::collections::HashMap;

use super::header::{before_nul, is_zeros};
use refseal_common::ReadError;

/// The pax keys that decide a member's name, type or content.
const DECIDING: [&str; 7] = [
    "path",
    "linkpath",
    "size",
    "GNU.sparse.major",
    "GNU.sparse.minor",
    "GNU.sparse.name",
    "GNU.sparse.realsize",
];

/// The keys that real packers write and that decide none of these. A final dot makes a prefix.
const HARMLESS: &str = "atime ctime mtime uid gid uname gname comment hdrcharset SCHILY.dev \
    SCHILY.devmajor SCHILY.devminor SCHILY.ino SCHILY.nlink SCHILY.fflags SCHILY.acl. SCHILY.xattr. \
    LIBARCHIVE.creationtime LIBARCHIVE.symlinktype LIBARCHIVE.xattr. RHT.security. MSWINDOWS. NODETAR.";

/// At a longer record bsdtar drops the rest of the header.
const LONGEST_RECORD: usize = 999_999;

#[derive(Default)]
pub(super) struct Extensions {
    /// The type flags of the headers so far.
    pub kinds: Vec<u8>,
    values: HashMap<&'static str, Vec<u8>>,
}

impl Extensions {
    /// Takes in the data of an extended header whose type flag is `kind`.
    pub(super) fn take_in(&mut self, kind: u8, mut data: &[u8]) -> Result<(), ReadError> {
        self.kinds.push(kind);
        if !matches!(self.kinds[..], [_] | [b'K', b'L'] | [b'L', b'K']) {
            let kinds = self.kinds.escape_ascii();
            return Err(ReadError::unusual(format!(
                "the extended headers `{kinds}` for one member"
            )));
        }
        if let b'L' | b'K' = kind {
            let name = before_nul(data);
            let name = if is_zeros(&data[name.len()..]) { name } else { data };
            return self.set(if kind == b'L' { "path" } else { "linkpath" }, name);
        }
        while !data.is_empty() {
            let (key, value);
            (key, value, data) = record(data).ok_or_else(damaged)?;
            let is_key = |known: &str| {
                key == known.as_bytes() || known.ends_with('.') && key.starts_with(known.as_bytes())
            };
            if !is_in_range(key, value) {
                return Err(ReadError::unusual("a mode, owner or time that is out of range"));
            }
            let key = key.escape_ascii();
            match DECIDING.into_iter().find(|known| is_key(known)) {
                Some(_) if kind == b'g' => {
                    return Err(ReadError::unusual(format!("a global header that sets `{key}`")));
                }
                Some(key) => self.set(key, value)?,
                None if HARMLESS.split(' ').any(is_key) => {}
                None => return Err(ReadError::unusual(format!("the pax key `{key}`"))),
            }
        }
        Ok(())
    }

    fn set(&mut self, key: &'static str, value: &[u8]) -> Result<(), ReadError> {
        // A sparse file's `path` is a stand-in, but Python takes whichever name comes last.
        if key == "path" && self.values.contains_key("GNU.sparse.name") {
            return Err(ReadError::unusual("a second name after that of a sparse file"));
        }
        if self.values.insert(key, value.to_vec()).is_some() {
            return Err(ReadError::unusual("two names or sizes for one member"));
        }
        match value.is_empty() || value.contains(&0) {
            true => Err(ReadError::unusual(format!("a `{key}` that is empty or contains a NUL"))),
            false => Ok(()),
        }
    }

    pub(super) fn get(&self, key: &str) -> Option<&[u8]> {
        self.values.get(key).map(Vec::as_slice)
    }

    /// The size of the stored data. Packers state it here if it is too large for the header.
    pub(super) fn size(&self, in_header: u64) -> Result<u64, ReadError> {
        match self.get("size").map_or(Some(in_header), decimal).ok_or_else(damaged)? {
            size if size == in_header || size >= 1 << 33 => Ok(size),
            _ => Err(ReadError::unusual("two names or sizes for one member")),
        }
    }

    /// The full size of the file, if it is a sparse one of form 1.0.
    pub(super) fn sparse_size(&self) -> Result<Option<u64>, ReadError> {
        let [_, _, size, sparse @ ..] = DECIDING.map(|key| self.get(key));
        match (size, sparse) {
            (_, [None, None, None, None]) => Ok(None),
            (None, [Some(b"1"), Some(b"0"), Some(_), Some(size)]) => {
                decimal(size).map(Some).ok_or_else(damaged)
            }
            _ => {
                Err(ReadError::unusual("pax keys of a sparse file that are not those of form 1.0"))
            }
        }
    }
}

/// As in a header, Python stops at an owner or a time that the system cannot store.
fn is_in_range(key: &[u8], value: &[u8]) -> bool {
    let time = || str::from_utf8(value).ok()?.parse::<f64>().ok();
    match key {
        b"uid" | b"gid" => decimal(value).is_some_and(|id| id < 1 << 32),
        b"mtime" => time().is_some_and(|time| time.abs() < (1_u64 << 40) as f64),
        _ => true,
    }
}

fn damaged() -> ReadError {
    ReadError::damaged("it has a damaged pax header")
}

/// The key and value of the first `LENGTH KEY=VALUE\n`, and what follows it. A value may contain any
/// byte, a newline included.
fn record(data: &[u8]) -> Option<(&[u8], &[u8], &[u8])> {
    let space = memchr::memchr(b' ', data)?;
    let (record, rest) = data.split_at_checked(decimal(&data[..space])?.try_into().ok()?)?;
    let pair = record.get(space + 1..)?.strip_suffix(b"\n")?;
    let (key, value) = pair.split_at(memchr::memchr(b'=', pair)?);
    (record.len() <= LONGEST_RECORD && !key.contains(&0)).then_some((key, &value[1..], rest))
}

/// Digits alone, and no more of them than every program takes.
pub(super) fn decimal(digits: &[u8]) -> Option<u64> {
    let is_plain = digits.len() < 19 && digits.iter().all(u8::is_ascii_digit);
    str::from_utf8(digits).ok().filter(|_| is_plain)?.parse().ok()
}
