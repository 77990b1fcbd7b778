//! Files that list public keys: `.pub` files, `allowed_signers` and lists of revoked keys.

use super::line::TrustLine;
use super::line_options::{LineOptions, split_unquoted};
use super::principals;
use crate::error::{KeyError, ListError};
use crate::key::text::{self, TextPart};
use crate::key::{PublicKey, pem};
use crate::secret::find_private_key;
use refseal_common::Digest;

const NO_KEY: &str =
    "expected a public key (`ssh-ed25519 AAAA…`), alone or after principals and options";

/// A line or a PEM block, taken apart.
struct ListedKey<'a> {
    /// The principals and the options, as far as it has them.
    fields: Vec<&'a str>,
    /// A key of another type is an `Err`: it cannot have signed.
    key: Result<PublicKey, KeyError>,
    comment: &'a str,
}

/// The lines of a trust file. Keys of other types are skipped, unless such a `.pub` is all that
/// there is, which is a mistake worth naming.
pub(super) fn trusted(bytes: &[u8]) -> Result<Vec<TrustLine>, ListError> {
    let (mut lines, mut mistake) = (Vec::new(), None);
    for_each_key(bytes, |number, ListedKey { fields, key, comment }| {
        let principals = fields.first().map(|field| principals::parse(field)).transpose()?;
        let options = fields.get(1).map(|field| LineOptions::parse(field)).transpose()?;
        match key {
            Ok(key) if key.is_certified() => return Err(KeyError::Certificate.to_string()),
            Ok(key) => lines.push(TrustLine {
                principals: principals.unwrap_or_default(),
                options: options.unwrap_or_default(),
                ..TrustLine::bare(key.digest(), comment)
            }),
            Err(cause) if fields.is_empty() => {
                mistake = Some(ListError::Line(number, cause.to_string()));
            }
            Err(_) => {}
        }
        Ok(())
    })?;
    check_spacing(&text::decode(bytes))?;
    mistake.filter(|_| lines.is_empty()).map_or(Ok(lines), Err)
}

/// Refuses white space that OpenSSH does not take for the end of a line or a field. There, a key after
/// it is part of a comment or a name, and is not trusted.
fn check_spacing(text: &str) -> Result<(), ListError> {
    for (number, line) in (1..).zip(text.lines().map(str::trim_end)) {
        // Every SSH key starts with these letters. What follows its word is a comment.
        let key = line.rfind("AAAA").unwrap_or(line.len());
        let fields =
            &line[..line[key..].find([' ', '\t']).map_or(line.len(), |length| key + length)];
        let is_comment = line.trim_start_matches([' ', '\t', '\u{feff}']).starts_with('#');
        let is_odd = |letter: &char| letter.is_whitespace() && !matches!(letter, ' ' | '\t');
        let in_fields = fields.chars().find(is_odd).filter(|_| !is_comment);
        if let Some(odd) = in_fields.or(line.contains('\r').then_some('\r')) {
            let reason = format!(
                "it has the character U+{:04X}; end lines with LF or CRLF, and part fields with spaces or tabs",
                u32::from(odd)
            );
            return Err(ListError::Line(number, reason));
        }
    }
    Ok(())
}

/// The keys of a revocation list, whatever comes before them. A certificate stands for its key.
pub(super) fn revoked(bytes: &[u8]) -> Result<Vec<Digest>, ListError> {
    let mut keys = Vec::new();
    for_each_key(bytes, |_, listed| {
        match listed.key {
            Ok(key) => keys.push(key.digest()),
            // There is a key inside, which skipping the line could leave trusted.
            Err(cause @ KeyError::Unreadable(_)) => return Err(cause.to_string()),
            Err(_) => {}
        }
        Ok(())
    })?;
    Ok(keys)
}

fn for_each_key(
    bytes: &[u8],
    mut take: impl FnMut(usize, ListedKey<'_>) -> Result<(), String>,
) -> Result<(), ListError> {
    if bytes.starts_with(b"SSHKRL\n\0") {
        return Err(ListError::Krl);
    }
    let text = text::decode(bytes);
    for (number, part) in text::parts(&text) {
        // Each field of a line can end up in a report.
        let is_private = match part {
            TextPart::Line(line) => find_private_key(line).is_some(),
            TextPart::Block { label, .. } => label.contains("PRIVATE KEY"),
        };
        if is_private {
            return Err(ListError::PrivateKey(number));
        }
        let taken = parse(part).and_then(|listed| take(number, listed));
        taken.map_err(|reason| ListError::Line(number, reason))?;
    }
    Ok(())
}

fn parse(part: TextPart<'_>) -> Result<ListedKey<'_>, String> {
    let listed = match part {
        TextPart::Line(line) => parse_line(line)?,
        TextPart::Block { label: "PUBLIC KEY", bytes } => {
            let key = bytes.and_then(|der| pem::public_key(&der));
            ListedKey { fields: Vec::new(), key, comment: "" }
        }
        TextPart::Block { .. } => return Err(NO_KEY.into()),
    };
    if listed.key == Err(KeyError::Damaged) {
        return Err(KeyError::Damaged.to_string());
    }
    Ok(listed)
}

/// Reads `[principals [options]] type base64 [comment]`.
fn parse_line(line: &str) -> Result<ListedKey<'_>, String> {
    let (mut fields, mut rest) = (Vec::new(), line);
    loop {
        if let Some((key, comment)) = text::ssh_public_key(rest) {
            if text::has_key(comment) {
                return Err("it has two keys, and each needs a line of its own".into());
            }
            return Ok(ListedKey { fields, key, comment });
        }
        if fields.len() == 2 {
            return Err(NO_KEY.into());
        }
        let field;
        (field, rest) = split_unquoted(rest, char::is_whitespace)?;
        fields.push(field);
    }
}
