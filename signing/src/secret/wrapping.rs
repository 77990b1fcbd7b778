//! Takes off what pages, logs and URLs put around and between the lines of a key.

/// No escape or tag between a key's letters is longer.
const LONGEST_WRAPPER: usize = 200;

/// Other readings of `bytes`, in which the letters of a key may stand together.
pub(super) fn unwrapped(bytes: &[u8]) -> [Vec<u8>; 3] {
    let narrow: Vec<_> = bytes.iter().copied().filter(|byte| *byte != 0).collect();
    let text = without_markup(&narrow);
    // A log starts each line with a time, and a quoted mail or a listing with a mark or a number.
    let lines = text.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii_end);
    let last_words = lines.filter_map(|line| line.rsplit(u8::is_ascii_whitespace).next());
    let last_words = last_words.flatten().copied().collect();
    [from_hexadecimal(&narrow), last_words, text]
}

/// Leaves out tags, and reads the escapes of URLs, JSON and XML.
fn without_markup(mut bytes: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(bytes.len());
    while let Some(&first) = bytes.first() {
        let (meaning, length) = wrapper(bytes).unwrap_or((Some(first), 1));
        text.extend(meaning);
        bytes = &bytes[length..];
    }
    text
}

/// What the escape or the tag at the start of `bytes` stands for, and its length.
fn wrapper(bytes: &[u8]) -> Option<(Option<u8>, usize)> {
    let end = |last: u8| bytes.iter().take(LONGEST_WRAPPER).position(|byte| *byte == last);
    match bytes {
        [b'\\', b'n' | b'r', ..] => Some((Some(b'\n'), 2)),
        [b'\\', b'u', ..] => Some((Some(number(bytes.get(2..6)?, 16)?), 6)),
        [b'%', ..] => Some((Some(number(bytes.get(1..3)?, 16)?), 3)),
        [b'<', ..] => Some((None, end(b'>')? + 1)),
        [b'&', ..] => {
            let name = &bytes[1..end(b';')?];
            let meaning = match name {
                [b'#', b'x' | b'X', digits @ ..] => number(digits, 16)?,
                [b'#', digits @ ..] => number(digits, 10)?,
                b"nbsp" | b"quot" | b"gt" | b"lt" | b"amp" => b' ',
                _ => return None,
            };
            Some((Some(meaning), name.len() + 2))
        }
        _ => None,
    }
}

fn from_hexadecimal(text: &[u8]) -> Vec<u8> {
    let words = text.split(|byte| !byte.is_ascii_hexdigit());
    // A word may start with letters that are not part of the number, so pairs count from its end.
    let pairs = words.flat_map(|word| word[word.len() % 2..].chunks(2));
    pairs.filter_map(|pair| number(pair, 16)).collect()
}

fn number(digits: &[u8], radix: u32) -> Option<u8> {
    u8::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()
}
