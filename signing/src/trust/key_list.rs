//! Files that list public keys: `.pub` files, `allowed_signers` and lists of revoked keys.

use super::options::{Options, split_unquoted};
use crate::key::text::{self, Item};
use crate::{KeyError, PublicKey, find_private_key};

/// Why a list of keys cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct KeyListError {
    /// The number of the line at fault, from 1.
    pub line: usize,
    /// What is wrong with it.
    pub cause: LineError,
}

/// What is wrong with one line of a list of keys.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LineError {
    /// Its key is damaged or of another type.
    #[error(transparent)]
    Key(#[from] KeyError),
    /// It has no key where one belongs.
    #[error("expected a public key (`ssh-ed25519 AAAA…`), alone or after principals and options")]
    NoKey,
    /// A private key starts here.
    #[error("it is a private key, where a public key is needed")]
    Private,
    /// The file is one that `ssh-keygen -k` wrote.
    #[error(
        "it is a binary key revocation list (KRL), and refseal reads only lists of public keys"
    )]
    Krl,
    /// A second key follows the first, as when files with no final line break are joined.
    #[error("it holds two keys, and each needs a line of its own")]
    TwoKeys,
    /// It starts with options, which would be taken for a principal and restrict nothing.
    #[error("it has options but no principal before them")]
    NoPrincipal,
    /// A double quote is not closed.
    #[error("a quotation mark is not closed")]
    OpenQuote,
    /// This option is given twice.
    #[error("the option `{0}` is given twice")]
    Repeated(String),
    /// This is not a time.
    #[error("`{0}` is not a time of the form YYYYMMDD[Z] or YYYYMMDDHHMM[SS][Z]")]
    Time(String),
}

/// A line that lists an Ed25519 key.
#[derive(Clone, Debug)]
pub(super) struct Line {
    pub key: PublicKey,
    /// None for a bare key. Its comment is no principal: unrelated keys often share one.
    pub principals: Vec<String>,
    pub options: Options,
    pub comment: String,
}

impl Line {
    pub fn bare(key: PublicKey, comment: &str) -> Self {
        Self { key, principals: Vec::new(), options: Options::default(), comment: comment.into() }
    }
}

enum Listed {
    Ed25519(Line),
    /// A key of another type, which cannot have signed.
    Other {
        bare: bool,
        cause: KeyError,
    },
}

/// The lines of a trust file. Keys of other types are passed over, unless such a `.pub` is all that
/// there is, which is a mistake worth naming.
pub(super) fn trusted(bytes: &[u8]) -> Result<Vec<Line>, KeyListError> {
    let (mut lines, mut mistake) = (Vec::new(), None);
    for (number, listed) in read(bytes)? {
        match listed {
            Listed::Ed25519(line) => lines.push(line),
            Listed::Other { bare: true, cause } => mistake = Some(at(number, cause.into())),
            Listed::Other { .. } => {}
        }
    }
    mistake.filter(|_| lines.is_empty()).map_or(Ok(lines), Err)
}

/// The keys of a revocation list, whatever principals and options they have.
pub(super) fn revoked(bytes: &[u8]) -> Result<Vec<PublicKey>, KeyListError> {
    let keys = read(bytes)?.into_iter().filter_map(|(number, listed)| match listed {
        Listed::Ed25519(line) => Some(Ok(line.key)),
        // OpenSSH would revoke the key inside, so passing over it could leave that key trusted.
        Listed::Other { cause: cause @ KeyError::Certificate, .. } => {
            Some(Err(at(number, cause.into())))
        }
        Listed::Other { .. } => None,
    });
    keys.collect()
}

fn at(line: usize, cause: LineError) -> KeyListError {
    KeyListError { line, cause }
}

fn read(bytes: &[u8]) -> Result<Vec<(usize, Listed)>, KeyListError> {
    if bytes.starts_with(b"SSHKRL\n\0") {
        return Err(at(1, LineError::Krl));
    }
    text::items(&text::decode(bytes))
        .map(|(number, item)| Ok((number, parse(item).map_err(|cause| at(number, cause))?)))
        .collect()
}

fn parse(item: Item<'_>) -> Result<Listed, LineError> {
    match item {
        // Each field of a line can end up in a report.
        Item::Line(text) if find_private_key(text).is_some() => Err(LineError::Private),
        Item::Line(text) => parse_line(text),
        Item::Block { label: "PUBLIC KEY", bytes } => {
            let key = text::pem_public_key(&bytes.ok_or(KeyError::Damaged)?);
            listed(key.map(|key| Line::bare(key, "")), true)
        }
        Item::Block { label, .. } if label.contains("PRIVATE KEY") => Err(LineError::Private),
        Item::Block { .. } => Err(LineError::NoKey),
    }
}

/// `[principals [options]] type base64 [comment]`.
fn parse_line(text: &str) -> Result<Listed, LineError> {
    let (mut fields, mut rest) = (Vec::new(), text);
    let key = loop {
        match text::ssh_public_key(rest) {
            Some(key) => break key,
            None if fields.len() == 2 => return Err(LineError::NoKey),
            None => {
                let field;
                (field, rest) = split_unquoted(rest, char::is_whitespace)?;
                fields.push(field);
            }
        }
    };
    // Every Ed25519 key starts with these characters.
    if rest.matches("AAAAC3NzaC1lZDI1NTE5").count() > usize::from(rest.starts_with("ssh-ed25519")) {
        return Err(LineError::TwoKeys);
    }
    let mut line = key.map(|(key, comment)| Line::bare(key, comment));
    if let (Ok(line), [principals, options @ ..]) = (&mut line, &fields[..]) {
        let principals = principals.replace('"', "");
        line.principals =
            principals.split(',').filter(|name| !name.is_empty()).map(String::from).collect();
        if line.principals.is_empty() || Options::is_option(&principals) {
            return Err(LineError::NoPrincipal);
        }
        line.options = Options::parse(options.first().unwrap_or(&""))?;
    }
    listed(line, fields.is_empty())
}

fn listed(line: Result<Line, KeyError>, bare: bool) -> Result<Listed, LineError> {
    match line {
        Ok(line) => Ok(Listed::Ed25519(line)),
        Err(cause @ (KeyError::OtherType(_) | KeyError::Certificate)) => {
            Ok(Listed::Other { bare, cause })
        }
        Err(cause) => Err(cause.into()),
    }
}
