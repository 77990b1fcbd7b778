//! The text of a page or of an Office part, without laying it out. Nothing that is signed in a
//! seal depends on this.

use crate::formats::html::unescape;

/// Elements of HTML, Office and OpenDocument at whose start or end a word ends. Any other may lie
/// within a word, as when a part of it is bold.
const WORD_BREAKS: &str = "article blockquote br button c cr dd div dt figcaption footer h h1 h2 h3 \
    h4 h5 h6 header li line-break main nav note-citation option p pre s section si sup tab td th title";

/// Elements whose content a reader does not see as text.
const UNSEEN: &str = "delText instrText posOffset script style";

/// What is between the tags of a document.
#[derive(Default)]
pub struct MarkupText {
    /// The text that a reader may see.
    pub text: String,
    /// Its scripts and styles, and the tags that can change what is seen without any text.
    pub code: String,
}

impl MarkupText {
    /// Reads HTML or XML, well-formed or not.
    pub fn of(markup: &str) -> Self {
        let is_in =
            |list: &str, name: &str| list.split(' ').any(|known| known.eq_ignore_ascii_case(name));
        let (mut found, mut unseen) = (Self::default(), None::<&str>);
        let mut pieces = markup.split('<');
        found.text += pieces.next().unwrap_or_default();
        for piece in pieces {
            let (tag, after) = piece.split_once('>').unwrap_or((piece, ""));
            let name = tag
                .trim_start_matches('/')
                .split([' ', '\t', '\r', '\n', '/'])
                .next()
                .unwrap_or_default();
            let (name, is_end) =
                (name.rsplit(':').next().unwrap_or_default(), tag.starts_with('/'));
            if unseen.is_some_and(|open| !is_end || !open.eq_ignore_ascii_case(name)) {
                found.code += piece;
                continue;
            }
            unseen =
                Some(name).filter(|name| is_in(UNSEEN, name) && !is_end && !tag.ends_with('/'));
            if unseen.is_some() {
                found.code += after;
                continue;
            }
            if can_show_or_hide(name, tag) {
                found.code += tag;
            }
            if is_in(WORD_BREAKS, name) {
                found.text.push('\n');
            }
            found.text += &unescape::attribute(after, 0..after.len());
        }
        found
    }
}

/// Any tag may, by a style sheet. Only these are known not to, and they are where tokens are kept.
fn can_show_or_hide(name: &str, tag: &str) -> bool {
    let tag = tag.to_ascii_lowercase().replace(['"', '\''], "");
    let is_hidden_field = name.eq_ignore_ascii_case("input") && tag.contains("type=hidden");
    let is_metadata = name.eq_ignore_ascii_case("meta") && !tag.contains("http-equiv");
    !is_hidden_field && !is_metadata && !tag.starts_with("!--")
}
