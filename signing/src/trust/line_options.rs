//! The options of an `allowed_signers` line, as ssh-keygen(1) defines them.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

use super::judgement::Standing;
use super::pattern;
use crate::ssh::NAMESPACE;

#[derive(Clone, Debug, Default)]
pub(super) struct LineOptions {
    pub cert_authority: bool,
    namespaces: Option<String>,
    valid_after: Option<Timestamp>,
    valid_before: Option<Timestamp>,
    unknown: Option<String>,
}

impl LineOptions {
    /// Refuses all that OpenSSH refuses, except an unknown option: that makes the line grant nothing.
    pub(super) fn parse(field: &str) -> Result<Self, String> {
        let (mut options, mut rest) = (Self::default(), field);
        if field.ends_with(',') {
            return Err("its options end with a comma".into());
        }
        while !rest.is_empty() {
            let option;
            (option, rest) = split_unquoted(rest, |character| character == ',')?;
            options.add(option)?;
        }
        match (options.valid_after, options.valid_before) {
            (Some(start), Some(end)) if end <= start => {
                Err("its `valid-before` is not later than its `valid-after`".into())
            }
            _ => Ok(options),
        }
    }

    fn add(&mut self, option: &str) -> Result<(), String> {
        let (name, text) = option.split_once('=').unwrap_or((option, ""));
        let value = || {
            let inside = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
            let inside = inside.filter(|inside| !inside.replace("\\\"", "").contains('"'));
            inside.ok_or_else(|| format!("the value of `{name}` must be in quotation marks"))
        };
        let is_repeated = match name.to_ascii_lowercase().as_str() {
            "namespaces" => self.namespaces.replace(value()?.to_owned()).is_some(),
            "valid-after" => self.valid_after.replace(time(value()?)?).is_some(),
            "valid-before" => self.valid_before.replace(time(value()?)?).is_some(),
            "cert-authority" if name != option => return Err(format!("`{name}` takes no value")),
            "cert-authority" => std::mem::replace(&mut self.cert_authority, true),
            _ => {
                self.unknown = Some(name.to_owned());
                false
            }
        };
        if is_repeated { Err(format!("the option `{name}` is given twice")) } else { Ok(()) }
    }

    /// Whether these options let a signature count at `time`.
    pub(super) fn standing(&self, time: Timestamp) -> Standing {
        if let Some(option) = &self.unknown {
            return Standing::UnknownOption { option: option.clone() };
        }
        if let Some(list) = &self.namespaces
            && !pattern::matches_list(list.split(','), NAMESPACE)
        {
            return Standing::OtherNamespace { namespaces: list.clone() };
        }
        within_lifetime(time, self.valid_after, self.valid_before)
    }
}

/// Compares `time` with the first and the last second of a lifetime.
pub(super) fn within_lifetime(
    time: Timestamp,
    first: Option<Timestamp>,
    last: Option<Timestamp>,
) -> Standing {
    if let Some(valid_before) = last.filter(|last| time.as_second() > last.as_second()) {
        return Standing::Expired { valid_before };
    }
    match first.filter(|first| time < *first) {
        Some(valid_after) => Standing::NotYetValid { valid_after },
        None => Standing::Trusted,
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
        .filter(|time| *time > Timestamp::UNIX_EPOCH)
        .ok_or_else(|| {
            format!(
                "`{text}` is not a time after 1970 of the form YYYYMMDD[Z] or YYYYMMDDHHMM[SS][Z]"
            )
        })
}
