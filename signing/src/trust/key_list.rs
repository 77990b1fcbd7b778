//! Files that list public keys: `.pub` files, `allowed_signers` and lists of revoked keys.

use super::options::{Options, split_unquoted};
use crate::error::{KeyError, ListError};
use crate::key::text::{self, Item};
use crate::key::{find_private_key, pem};
use refseal_common::Digest;

const NO_KEY: &str =
    "expected a public key (`ssh-ed25519 AAAA…`), alone or after principals and options";

/// A line that lists a key.
#[derive(Clone, Debug)]
pub(super) struct Line {
    /// What the key's fingerprint spells.
    pub key: Digest,
    /// None for a bare key. Its comment is no principal: unrelated keys often share one.
    pub principals: Vec<String>,
    pub options: Options,
    pub comment: String,
}

impl Line {
    pub(super) fn bare(key: Digest, comment: &str) -> Self {
        Self { key, principals: Vec::new(), options: Options::default(), comment: comment.into() }
    }

    /// Whether every principal is negated, so that OpenSSH takes the key for nobody's.
    pub(super) fn names_nobody(&self) -> bool {
        !self.principals.is_empty() && self.principals.iter().all(|name| name.starts_with('!'))
    }
}

/// A line that was understood. A key of another type is an `Err`: it cannot have signed.
struct Listed {
    number: usize,
    is_bare: bool,
    line: Result<Line, KeyError>,
}

/// The lines of a trust file. Keys of other types are skipped, unless such a `.pub` is all that
/// there is, which is a mistake worth naming.
pub(super) fn trusted(bytes: &[u8]) -> Result<Vec<Line>, ListError> {
    let (mut lines, mut mistake) = (Vec::new(), None);
    for Listed { number, is_bare, line } in read(bytes)? {
        match line {
            Ok(line) => lines.push(line),
            Err(cause) if is_bare => mistake = Some(ListError::Line(number, cause.to_string())),
            Err(_) => {}
        }
    }
    mistake.filter(|_| lines.is_empty()).map_or(Ok(lines), Err)
}

/// The keys of a revocation list, whatever principals and options they have.
pub(super) fn revoked(bytes: &[u8]) -> Result<Vec<Digest>, ListError> {
    let keys = read(bytes)?.into_iter().filter_map(|Listed { number, line, .. }| match line {
        Ok(line) => Some(Ok(line.key)),
        // There is a key inside, which skipping the line could leave trusted.
        Err(cause @ (KeyError::Certificate | KeyError::Unreadable(_))) => {
            Some(Err(ListError::Line(number, cause.to_string())))
        }
        Err(_) => None,
    });
    keys.collect()
}

fn read(bytes: &[u8]) -> Result<Vec<Listed>, ListError> {
    if bytes.starts_with(b"SSHKRL\n\0") {
        return Err(ListError::Krl);
    }
    text::items(&text::decode(bytes)).map(|(number, item)| parse(number, item)).collect()
}

fn parse(number: usize, item: Item<'_>) -> Result<Listed, ListError> {
    let (line, is_bare) = match item {
        // Each field of a line can end up in a report.
        Item::Line(text) if find_private_key(text).is_some() => {
            return Err(ListError::PrivateKey(number));
        }
        Item::Block { label, .. } if label.contains("PRIVATE KEY") => {
            return Err(ListError::PrivateKey(number));
        }
        Item::Line(text) => parse_line(text).map_err(|why| ListError::Line(number, why))?,
        Item::Block { label: "PUBLIC KEY", bytes } => {
            let key = bytes.and_then(|der| pem::public_key(&der));
            (key.map(|key| Line::bare(key.digest(), "")), true)
        }
        Item::Block { .. } => return Err(ListError::Line(number, NO_KEY.into())),
    };
    match line {
        Err(cause @ KeyError::Damaged) => Err(ListError::Line(number, cause.to_string())),
        line => Ok(Listed { number, is_bare, line }),
    }
}

/// Reads `[principals [options]] type base64 [comment]`, and says whether the key is bare.
fn parse_line(text: &str) -> Result<(Result<Line, KeyError>, bool), String> {
    let (mut fields, mut rest) = (Vec::new(), text);
    let key = loop {
        match text::ssh_public_key(rest) {
            Some(key) => break key,
            None if fields.len() == 2 => return Err(NO_KEY.into()),
            None => {
                let field;
                (field, rest) = split_unquoted(rest, char::is_whitespace)?;
                fields.push(field);
            }
        }
    };
    if text::has_second_key(rest) {
        return Err("it holds two keys, and each needs a line of its own".into());
    }
    let mut line = key.map(|(key, comment)| Line::bare(key.digest(), comment));
    if let (Ok(line), [principals, options @ ..]) = (&mut line, &fields[..]) {
        let principals = principals.replace('"', "");
        line.principals =
            principals.split(',').filter(|name| !name.is_empty()).map(String::from).collect();
        // Taken for a principal, the options would restrict nothing.
        if line.principals.is_empty() || Options::is_option(&principals) {
            return Err("it has options but no principal before them".into());
        }
        line.options = Options::parse(options.first().unwrap_or(&""))?;
    }
    Ok((line, fields.is_empty()))
}
