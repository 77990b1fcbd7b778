//! The options of an `allowed_signers` line, as ssh-keygen(1) defines them.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

use super::judgement::Standing;
use super::pattern;
use crate::ssh::NAMESPACE;

#[derive(Clone, Debug, Default)]
pub(super) struct Options {
    pub cert_authority: bool,
    namespaces: Option<String>,
    valid_after: Option<Timestamp>,
    valid_before: Option<Timestamp>,
    unknown: Option<String>,
}

impl Options {
    pub(super) fn parse(mut text: &str) -> Result<Self, String> {
        let mut options = Self::default();
        while !text.is_empty() {
            let option;
            (option, text) = split_unquoted(text, |character| character == ',')?;
            let (name, value) = option.split_once('=').unwrap_or((option, ""));
            let quoted = value.strip_prefix('"').and_then(|value| value.strip_suffix('"'));
            let value = quoted.unwrap_or(value);
            let repeated = match name.to_ascii_lowercase().as_str() {
                "namespaces" => options.namespaces.replace(value.to_owned()).is_some(),
                "valid-after" => options.valid_after.replace(time(value)?).is_some(),
                "valid-before" => options.valid_before.replace(time(value)?).is_some(),
                "cert-authority" => std::mem::replace(&mut options.cert_authority, true),
                _ => {
                    options.unknown = Some(name.to_owned());
                    false
                }
            };
            if repeated {
                return Err(format!("the option `{name}` is given twice"));
            }
        }
        Ok(options)
    }

    /// Whether `field` starts with an option that is implemented.
    pub(super) fn is_option(field: &str) -> bool {
        let name = field.split(['=', ',']).next().unwrap_or(field).to_ascii_lowercase();
        matches!(&*name, "cert-authority" | "namespaces" | "valid-after" | "valid-before")
    }

    /// What the line grants its key at `time`, to the second.
    pub(super) fn standing(&self, time: Timestamp) -> Standing {
        let admits = |list: &str| pattern::matches_list(list.split(','), NAMESPACE);
        match self {
            Self { cert_authority: true, .. } => Standing::CertAuthority,
            Self { unknown: Some(option), .. } => {
                Standing::UnknownOption { option: option.clone() }
            }
            Self { namespaces: Some(list), .. } if !admits(list) => {
                Standing::OtherNamespace { namespaces: list.clone() }
            }
            &Self { valid_before: Some(valid_before), .. }
                if time.as_second() > valid_before.as_second() =>
            {
                Standing::Expired { valid_before }
            }
            &Self { valid_after: Some(valid_after), .. } if time < valid_after => {
                Standing::NotYetValid { valid_after }
            }
            _ => Standing::Trusted,
        }
    }
}

/// Splits at the first separator that is outside double quotes.
pub(super) fn split_unquoted(
    text: &str,
    is_separator: impl Fn(char) -> bool,
) -> Result<(&str, &str), String> {
    let (mut quoted, mut escaped) = (false, false);
    for (at, character) in text.char_indices() {
        if !quoted && is_separator(character) {
            return Ok((&text[..at], text[at + character.len_utf8()..].trim_start()));
        }
        quoted ^= character == '"' && !escaped;
        escaped = character == '\\';
    }
    if quoted { Err("a quotation mark is not closed".into()) } else { Ok((text, "")) }
}

/// `YYYYMMDD[HHMM[SS]][Z]`. OpenSSH reads one without `Z` in the local zone, but a verdict must not
/// depend on where it is reached, so here it is UTC.
fn time(text: &str) -> Result<Timestamp, String> {
    let upper = text.to_ascii_uppercase();
    let digits = upper.strip_suffix('Z').or(upper.strip_suffix("UTC")).unwrap_or(&upper);
    Some(digits)
        .filter(|digits| matches!(digits.len(), 8 | 12 | 14))
        .filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))
        .and_then(|digits| DateTime::strptime("%Y%m%d%H%M%S", format!("{digits:0<14}")).ok())
        // The last two days of 9999, a usual way to write "never", are past `Timestamp::MAX`.
        .map(|time| Offset::UTC.to_timestamp(time).unwrap_or(Timestamp::MAX))
        .ok_or_else(|| {
            format!("`{text}` is not a time of the form YYYYMMDD[Z] or YYYYMMDDHHMM[SS][Z]")
        })
}
