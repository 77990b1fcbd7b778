//! The pieces of an exhibit's markup. All text of others goes through [`text`].

use std::fmt::Display;

/// `value` as HTML text. Controls and marks that reorder text are shown as their code points.
pub(super) fn text(value: impl Display) -> String {
    let mut html = String::new();
    for character in value.to_string().chars() {
        match character {
            '&' => html += "&amp;",
            '<' => html += "&lt;",
            '"' => html += "&quot;",
            '{' => html += "&#123;",
            '\n' | '\t' => html.push(character),
            '\r' => {}
            '\0'..='\u{1f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                html.extend(character.escape_unicode())
            }
            _ => html.push(character),
        }
    }
    html
}

/// An exact value, such as an address or a digest.
pub(super) fn code(value: impl Display) -> String {
    format!("<code>{}</code>", text(value))
}

/// A table with a label and some HTML in each row.
pub(super) fn facts(rows: &[(&str, String)]) -> String {
    let rows = rows.iter().map(|(label, html)| format!("<tr><th>{label}<td>{html}\n"));
    format!("<table class=facts>\n{}</table>", String::from_iter(rows))
}

pub(super) fn time(time: jiff::Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M:%S UTC").to_string()
}
