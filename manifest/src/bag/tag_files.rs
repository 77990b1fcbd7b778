//! The text of a bag's declaration, manifests and `bag-info.txt` (RFC 8493 §2).

use std::collections::BTreeMap;
use std::io::{ErrorKind, Read};

use encoding_rs::{Encoding, UTF_8, UTF_16BE};
use refseal_bundle::{BAG_DECLARATION, Files};
use unicode_normalization::UnicodeNormalization;

use super::algorithm::Algorithm;
use super::invalid;
use crate::limits::TAG_FILE_BYTES;
use crate::{Error, FileError};

fn read(files: &dyn Files, name: &str) -> Result<Option<Vec<u8>>, Error> {
    let (mut file, mut bytes) = match files.open(name) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        opened => (opened.map_err(FileError::at("read", name))?, Vec::new()),
    };
    TAG_FILE_BYTES.check(file.size()).map_err(|exceeded| invalid(format!("{name}: {exceeded}")))?;
    file.read_to_end(&mut bytes).map_err(FileError::at("read", name))?;
    Ok(Some(bytes))
}

/// A line may end in LF, CR or both.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r']).filter(|line| !line.is_empty())
}

pub(super) struct BagDeclaration {
    /// Whether it has version 1.0, where each manifest lists each file once, and `%` is escaped.
    pub is_strict: bool,
    encoding: &'static Encoding,
}

impl BagDeclaration {
    pub(super) fn read(files: &dyn Files) -> Result<Self, Error> {
        let flaw = |what: &str| invalid(format!("{BAG_DECLARATION} {what}"));
        let bytes = read(files, BAG_DECLARATION)?.ok_or_else(|| flaw("is missing"))?;
        if Encoding::for_bom(&bytes).is_some() {
            return Err(flaw("starts with a byte order mark"));
        }
        let text = String::from_utf8_lossy(&bytes);
        let mut lines = lines(&text);
        let mut value = |label: &str| {
            let value = lines.next().and_then(|line| line.strip_prefix(label)?.strip_prefix(": "));
            value.map(str::trim).ok_or_else(|| flaw(&format!("lacks the line `{label}: …`")))
        };
        let is_strict = match value("BagIt-Version")? {
            "1.0" => true,
            "0.96" | "0.97" => false,
            other => {
                return Err(flaw(&format!("has the version `{other}`, and not 1.0, 0.97 or 0.96")));
            }
        };
        let encoding = match value("Tag-File-Character-Encoding")? {
            // RFC 2781: with no byte order mark, it is big-endian.
            label if label.eq_ignore_ascii_case("UTF-16") => Some(UTF_16BE),
            label => Encoding::for_label(label.as_bytes()),
        };
        Ok(Self { is_strict, encoding: encoding.ok_or_else(|| flaw("names an unknown encoding"))? })
    }

    fn text_of(&self, files: &dyn Files, name: &str) -> Result<String, Error> {
        let bytes = read(files, name)?.unwrap_or_default();
        match self.encoding.decode(&bytes) {
            (text, _, false) => Ok(text.into_owned()),
            (_, encoding, true) => Err(invalid(format!("{name} is not valid {}", encoding.name()))),
        }
    }

    /// The bytes and the number of files that `bag-info.txt` states, as `BYTES.FILES`.
    pub(super) fn payload_oxum(&self, files: &dyn Files) -> Result<Option<String>, Error> {
        let text = self.text_of(files, "bag-info.txt")?;
        let mut fields = lines(&text).filter_map(|line| line.split_once(':'));
        let found = fields.find(|(label, _)| label.trim_end().eq_ignore_ascii_case("Payload-Oxum"));
        Ok(found.map(|(_, value)| value.trim().to_owned()))
    }
}

pub(super) struct BagManifest {
    pub name: String,
    pub algorithm: Algorithm,
    /// By path, in Unicode's composed form.
    checksums: BTreeMap<String, String>,
}

impl BagManifest {
    pub(super) fn read(
        files: &dyn Files,
        declaration: &BagDeclaration,
        name: &str,
        algorithm: Algorithm,
    ) -> Result<Self, Error> {
        let mut checksums = BTreeMap::new();
        for line in lines(&declaration.text_of(files, name)?) {
            let damaged =
                || invalid(format!("{name} has a line that is not a checksum and a path"));
            let (checksum, written) = line.split_once([' ', '\t']).ok_or_else(damaged)?;
            let path = path_of(written, declaration.is_strict);
            let checksum = checksum.to_ascii_lowercase();
            let earlier = checksums.insert(path.clone(), checksum.clone());
            if earlier.is_some_and(|earlier| declaration.is_strict || earlier != checksum) {
                return Err(invalid(format!("{name} lists {path} twice")));
            }
        }
        Ok(Self { name: name.to_owned(), algorithm, checksums })
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &String> {
        self.checksums.keys()
    }

    pub(super) fn has(&self, path: &str) -> bool {
        self.checksums.contains_key(path)
    }

    pub(super) fn agrees(&self, path: &str, checksum: &str) -> bool {
        self.checksums.get(path).is_some_and(|stated| stated == checksum)
    }
}

/// §2.1.3. `md5sum` puts a `*` before the path.
fn path_of(written: &str, escapes_percent: bool) -> String {
    let path = written.trim_start_matches([' ', '\t']);
    let path = path.strip_prefix('*').unwrap_or(path);
    let mut path = path.strip_prefix("./").unwrap_or(path).to_owned();
    for (escape, character) in [("%0A", "\n"), ("%0a", "\n"), ("%0D", "\r"), ("%0d", "\r")] {
        path = path.replace(escape, character);
    }
    if escapes_percent {
        path = path.replace("%25", "%");
    }
    path.nfc().collect()
}

/// The bytes of a manifest with the checksum `new` for the file `name`, if it has `old` for that file.
pub(super) fn with_checksum(
    mut bytes: Vec<u8>,
    name: &str,
    old: &str,
    new: &str,
) -> Option<Vec<u8>> {
    // In UTF-16, a zero lies between any two digits, whichever the order of bytes is.
    let (encoding, step) = Encoding::for_bom(&bytes)
        .filter(|(found, _)| *found != UTF_8)
        .map_or((UTF_8, 1), |(found, _)| (found, 2));
    let is_own = |line: &str| {
        let (checksum, path) = line.split_once([' ', '\t']).unwrap_or_default();
        checksum.eq_ignore_ascii_case(old) && path_of(path, true) == name
    };
    let text = encoding.decode(&bytes).0.into_owned();
    let has_old =
        |line: &&str| line.get(..old.len()).is_some_and(|start| start.eq_ignore_ascii_case(old));
    // A copy of the seal has the same checksum, and keeps it.
    let rank = lines(&text).filter(has_old).position(is_own)?;
    let is_at = |at: &usize| {
        let digits = bytes[*at..].iter().step_by(step).take(old.len());
        digits.map(u8::to_ascii_lowercase).eq(old.bytes())
    };
    let at = (0..bytes.len()).filter(is_at).nth(rank)?;
    bytes[at..].iter_mut().step_by(step).zip(new.bytes()).for_each(|(byte, digit)| *byte = digit);
    Some(bytes)
}
