//! The escapes of strings and templates (ECMA-262 §12.9.4).

/// The value of what stands between the quotes.
pub(super) fn value(literal: &str) -> String {
    let literal = literal.replace("\r\n", "\n").replace('\r', "\n");
    let (mut units, mut rest) = (Vec::new(), &*literal);
    while let Some((plain, escape)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let (code, length) = escaped(escape);
        match code.map(|code| (char::from_u32(code), code)) {
            Some((Some(character), _)) => units.extend(&*character.encode_utf16(&mut [0; 2])),
            Some((None, surrogate)) => units.push(surrogate.try_into().unwrap_or(0xFFFD)),
            None => {}
        }
        rest = &escape[length..];
    }
    units.extend(rest.encode_utf16());
    String::from_utf16_lossy(&units)
}

/// The code and the length of the escape after a backslash. A line break stands for nothing.
fn escaped(text: &str) -> (Option<u32>, usize) {
    let hex = |from: usize, digits: usize, length: usize| {
        Some((Some(u32::from_str_radix(text.get(from..from + digits)?, 16).ok()?), length))
    };
    let Some(first) = text.chars().next() else { return (None, 0) };
    let number = match text.as_bytes() {
        [b'u', b'{', rest @ ..] => {
            let digits = rest.iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
            hex(2, digits, digits + 3).filter(|_| rest.get(digits) == Some(&b'}'))
        }
        [b'u', ..] => hex(1, 4, 5),
        [b'x', ..] => hex(1, 2, 3),
        _ => None,
    };
    let code = match "0btnvfr".find(first) {
        Some(index) => Some([0, 8, 9, 10, 11, 12, 13][index]),
        None => (!matches!(first, '\n' | '\u{2028}' | '\u{2029}')).then_some(first.into()),
    };
    number.unwrap_or((code, first.len_utf8()))
}
