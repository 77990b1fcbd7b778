//! The names in a ZIP. Windows writes them in the code page of its language, and does not say which.

use std::fmt;
use std::str::FromStr;

use encoding_rs::{BIG5, EUC_JP, EUC_KR, Encoding, GBK, SHIFT_JIS};
use oem_cp::code_table::DECODING_TABLE_CP_MAP as DOS_PAGES;

use super::header::{UTF8, ZipHeader};
use crate::archive::members::{check_padding, path_of};
use crate::archive::{Members, limits};
use refseal_common::ReadError;

/// The encoding of the names in a ZIP that are not UTF-8: a DOS code page such as `cp850`, or an
/// encoding of the web such as `shift_jis`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NameEncoding(Table);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Table {
    Dos(u16),
    Web(&'static Encoding),
}

/// A label that names no [`NameEncoding`].
#[derive(Debug, thiserror::Error)]
#[error("it is no encoding of file names, such as cp437, cp850, cp866, shift_jis, gbk or big5")]
pub struct UnknownEncoding;

impl NameEncoding {
    /// What the ZIP standard says that such names are in.
    pub const CP437: Self = Self(Table::Dos(437));

    pub(super) fn decode(self, name: &[u8]) -> Option<String> {
        match self.0 {
            Table::Dos(page) => DOS_PAGES.get(&page)?.decode_string_checked(name),
            Table::Web(encoding) => {
                encoding.decode_without_bom_handling_and_without_replacement(name).map(Into::into)
            }
        }
    }
}

impl FromStr for NameEncoding {
    type Err = UnknownEncoding;

    fn from_str(label: &str) -> Result<Self, UnknownEncoding> {
        let label = label.to_ascii_lowercase();
        Ok(Self(match label.strip_prefix("cp").and_then(|page| page.parse().ok()) {
            Some(page) if DOS_PAGES.contains_key(&page) => Table::Dos(page),
            Some(932) => Table::Web(SHIFT_JIS),
            Some(936) => Table::Web(GBK),
            Some(949) => Table::Web(EUC_KR),
            Some(950) => Table::Web(BIG5),
            _ => Encoding::for_label(label.as_bytes())
                .filter(|encoding| encoding.is_ascii_compatible())
                .map(Table::Web)
                .ok_or(UnknownEncoding)?,
        }))
    }
}

impl fmt::Display for NameEncoding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            Table::Dos(page) => write!(out, "cp{page}"),
            Table::Web(encoding) => out.write_str(&encoding.name().to_ascii_lowercase()),
        }
    }
}

/// Decodes the names of one archive.
pub(super) struct Names {
    /// If there is none, a name is UTF-8 if it can be, and else code page 437.
    encoding: Option<NameEncoding>,
    /// The encodings in which every name so far is its own Unicode path.
    possible: Vec<NameEncoding>,
}

impl Names {
    pub(super) fn new(encoding: Option<NameEncoding>) -> Self {
        let dos = DOS_PAGES.keys().map(|&page| NameEncoding(Table::Dos(page)));
        let windows = (1250..=1258).filter_map(|page| format!("cp{page}").parse().ok());
        let asian = [SHIFT_JIS, EUC_JP, GBK, BIG5, EUC_KR].map(|it| NameEncoding(Table::Web(it)));
        let possible = dos.chain(windows).chain(asian).collect();
        Self { encoding: encoding.filter(|&encoding| encoding != NameEncoding::CP437), possible }
    }

    /// The name in `header`, with slashes between its segments.
    pub(super) fn decode(&mut self, header: &ZipHeader) -> Result<String, ReadError> {
        let (name, is_marked) = (&header.name, header.flags & UTF8 != 0);
        let utf8 = |name: &Vec<u8>| String::from_utf8(name.clone()).ok();
        let text = match (&header.unicode_name, self.encoding) {
            // Python and Java go by the name, and unzip and bsdtar by the Unicode path.
            (Some(unicode), _) if unicode != name => {
                self.possible.retain(|encoding| encoding.decode(name) == utf8(unicode));
                if is_marked || self.possible.is_empty() {
                    return Err(ReadError::unusual("a Unicode path that is not its name"));
                }
                utf8(unicode)
            }
            (None, Some(encoding)) if !is_marked => encoding.decode(name),
            (None, None) if !is_marked => utf8(name).or_else(|| NameEncoding::CP437.decode(name)),
            _ => utf8(name),
        };
        let text = text.ok_or_else(|| {
            let stated = self.encoding.filter(|_| !is_marked);
            let stated = stated.map_or("UTF-8".to_owned(), |encoding| encoding.to_string());
            ReadError::Damaged(format!("its name is not valid {stated}"))
        })?;
        // unzip and bsdtar take backslashes for slashes only from DOS, and in a name with no slash.
        match text.contains('\\') && (header.system != 0 || text.contains('/')) {
            true => {
                Err(ReadError::unusual("a backslash that is not the separator of a Windows packer"))
            }
            false => Ok(text.replace('\\', "/")),
        }
    }
}

/// Whether the name in `header` is in an encoding that the archive does not state.
pub(super) fn is_legacy(header: &ZipHeader) -> bool {
    header.unicode_name.is_none() && str::from_utf8(&header.name).is_err()
}

/// The file in which the Finder keeps a folder's icon, and its AppleDouble file.
const ICONS: [&str; 2] = ["Icon\r", "._Icon\r"];

/// Refuses a name that unzip changes: it cuts a long one short, and drops control characters and
/// the version number of VMS. `name` is the decoded one.
pub(super) fn check_spelling(header: &ZipHeader, name: &str) -> Result<(), ReadError> {
    let unicode = header.unicode_name.as_ref().map_or(0, Vec::len);
    limits::ZIP_NAME_BYTES.check(header.name.len().max(unicode))?;
    check_padding(name.as_bytes())?;
    let last = name.rsplit('/').next().unwrap_or_default();
    let plain = if ICONS.contains(&last) { &name[..name.len() - 1] } else { name };
    if plain.contains(|it: char| it.is_ascii_control()) {
        Err(ReadError::unusual("a name with a control character"))
    } else if last.trim_end_matches(|it: char| it.is_ascii_digit()).ends_with(';') {
        Err(ReadError::unusual("a name that ends in `;` or in a version such as `;1`"))
    } else {
        Ok(())
    }
}

/// The name that unzip may write for `header`, if that is another. It takes the names of DOS for
/// code page 850, and writes ASCII or nothing for some of its letters.
pub(super) fn in_unzip(header: &ZipHeader) -> Option<Vec<u8>> {
    let written = |&byte: &u8| match byte {
        b'\r' | 152 | 255 => None,
        187 | 188 | 191 | 192 | 195 | 197 | 200 | 201 | 206 | 217 | 218 => Some(b'+'),
        193 | 194 | 196 | 202 | 203 | 205 => Some(b'-'),
        213 => Some(b'i'),
        220 => Some(b'_'),
        242 => Some(b'='),
        _ => Some(byte),
    };
    let name: Vec<_> = header.name.iter().filter_map(written).collect();
    (name != header.name).then_some(name)
}

/// Refuses a name from [`in_unzip`] that takes the place of a file, or puts a folder there.
pub(super) fn check_is_free(name: &[u8], members: &Members) -> Result<(), ReadError> {
    let path = path_of(String::from_utf8_lossy(name).replace('\\', "/").as_bytes())? + "/";
    let mut taken = path.match_indices('/').map(|(end, _)| &path[..end]);
    taken.find(|path| members.file(path).is_some()).map_or(Ok(()), |path| {
        Err(ReadError::Ambiguous(format!("unzip writes another of its members at `{path}`")))
    })
}
