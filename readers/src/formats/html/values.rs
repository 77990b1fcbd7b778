//! Attribute values that contain URLs among other things. Each URL comes with its offset.

use std::iter;

fn is_space(c: char) -> bool {
    c.is_ascii_whitespace()
}

/// The URLs of `ping`.
pub(crate) fn space_separated(value: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = value.split(is_space).scan(0, |offset, word| {
        let start = *offset;
        *offset += word.len() + 1;
        Some((start, word))
    });
    words.filter(|(_, word)| !word.is_empty())
}

/// The candidates that HTML's "parse a srcset attribute" keeps.
pub(crate) fn srcset(value: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut rest = value;
    iter::from_fn(move || {
        loop {
            rest = rest.trim_start_matches(|c| is_space(c) || c == ',');
            if rest.is_empty() {
                return None;
            }
            let start = value.len() - rest.len();
            let (url, after) = rest.split_at(rest.find(is_space).unwrap_or(rest.len()));
            let length = if url.ends_with(',') { 0 } else { descriptors_length(after) };
            rest = &after[length..];
            if are_valid_descriptors(&after[..length]) {
                return Some((start, url.trim_end_matches(',')));
            }
        }
    })
}

/// Descriptors run to the first comma outside parentheses.
fn descriptors_length(text: &str) -> usize {
    let mut inside = false;
    let end = text.bytes().position(|byte| {
        inside = if inside { byte != b')' } else { byte == b'(' };
        byte == b',' && !inside
    });
    end.unwrap_or(text.len())
}

fn are_valid_descriptors(text: &str) -> bool {
    let is_size = |word: &str, unit| {
        word.strip_suffix(unit).is_some_and(|n| is_digits(n) && n.bytes().any(|d| d != b'0'))
    };
    let mut words = text.split_ascii_whitespace();
    match (words.next(), words.next(), words.next()) {
        (None, ..) => true,
        (Some(one), None, _) => is_size(one, 'w') || one.strip_suffix('x').is_some_and(is_density),
        (Some(a), Some(b), None) => {
            is_size(a, 'w') && is_size(b, 'h') || is_size(a, 'h') && is_size(b, 'w')
        }
        _ => false,
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A valid floating-point number that is not negative. Rust also takes `+1`, `1.` and `inf`.
fn is_density(text: &str) -> bool {
    let mantissa = text.split(['e', 'E']).next().unwrap_or_default();
    !text.starts_with('+')
        && mantissa.ends_with(|c: char| c.is_ascii_digit())
        && text.parse::<f64>().is_ok_and(|density| density >= 0.0)
}

/// The URL that HTML's "shared declarative refresh steps" take from `content`, if it gives one.
pub(crate) fn refresh(value: &str) -> Option<(usize, &str)> {
    let time = value.trim_ascii_start();
    let rest = time.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    if rest.len() == time.len() || !rest.starts_with(|c| is_space(c) || c == ';' || c == ',') {
        return None;
    }
    let rest = rest.trim_ascii_start();
    let rest = rest.strip_prefix([';', ',']).unwrap_or(rest).trim_ascii_start();
    let after_keyword = (rest.split_at_checked(3))
        .filter(|(keyword, _)| keyword.eq_ignore_ascii_case("url"))
        .and_then(|(_, after)| after.trim_ascii_start().strip_prefix('='));
    let quoted = after_keyword.map_or(rest, str::trim_ascii_start);
    let url = match quoted.chars().next()? {
        quote @ ('"' | '\'') => quoted[1..].split(quote).next()?,
        _ => quoted,
    };
    Some((value.len() - quoted.len(), url))
}
