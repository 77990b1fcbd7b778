//! Lists and parameters in the value of a header (RFC 9110 §5.6).

use crate::container::header::unwrapped;

/// Splits `value` at each `separator` that is not in a quoted string, and trims the parts.
pub fn split(value: &str, separator: char) -> impl Iterator<Item = &str> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let is_separator = move |character: char| {
        is_quoted ^= character == '"' && !is_escaped;
        is_escaped = is_quoted && !is_escaped && character == '\\';
        !is_quoted && character == separator
    };
    value.split(is_separator).map(str::trim)
}

/// Each `name=value` between the semicolons of `text`: the name in lower case, and the value
/// without its quotes.
pub fn parameters(text: &str) -> impl Iterator<Item = (String, &str)> {
    let pairs = split(text, ';').filter_map(|parameter| parameter.split_once('='));
    pairs.map(|(name, value)| (name.trim().to_ascii_lowercase(), unwrapped(value.trim())))
}
