//! Undoes what refseal does to a cell when it writes CSV.

/// Drops the apostrophe that keeps a cell, or what follows a semicolon in it, from running as a formula.
pub(super) fn unguard(cell: &str) -> String {
    let is_formula =
        |part: &&str| part.trim_start_matches([' ', '"', '\'']).starts_with(['=', '+', '-', '@']);
    let parts =
        cell.split(';').map(|part| part.strip_prefix('\'').filter(is_formula).unwrap_or(part));
    parts.collect::<Vec<_>>().join(";")
}

/// Restores the invisible characters that were spelled `\t`, `\n`, `\r` or `\u{…}`.
pub(super) fn unescape(cell: &str) -> String {
    let mut pieces = cell.split('\\');
    let mut text = pieces.next().unwrap_or("").to_owned();
    for piece in pieces {
        let (character, rest) = escape(piece).unwrap_or(('\\', piece));
        text.push(character);
        text.push_str(rest);
    }
    text
}

fn escape(text: &str) -> Option<(char, &str)> {
    match text.split_at_checked(1)? {
        ("t", rest) => Some(('\t', rest)),
        ("n", rest) => Some(('\n', rest)),
        ("r", rest) => Some(('\r', rest)),
        _ => {
            let (hex, rest) = text.strip_prefix("u{")?.split_once('}')?;
            Some((char::from_u32(u32::from_str_radix(hex, 16).ok()?)?, rest))
        }
    }
}
