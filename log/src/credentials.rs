//! Credentials in URLs and in text. A log shows its records to every reader, so it signs none.

use std::collections::BTreeSet;
use std::ops::Range;

use percent_encoding::percent_decode_str;
use refseal_core::has_password;

/// What a record has in place of a credential's value.
const REMOVED: &str = "REMOVED";

// Names are compared in lower case, with only their letters and digits.

/// A parameter with one of these names is a credential.
const NAMES: &str = "auth jwt otp pin sig phpsessid assertion samlresponse";

/// So is one whose name ends in one of these, such as `access_token` or `X-Amz-Signature`.
const ENDINGS: &str = "token secret signature credential \
    credentials authorization apikey accesskey accesskeyid authkey privatekey secretkey sessionkey \
    subscriptionkey sessionid verifier";

/// So is one that has one of these anywhere in its name, or `pass` or `pw` as a word of it.
const PASSWORDS: &str = "password passwd passphrase passcode pwd";

/// These name a page of results, and let nobody in.
const PAGING: &str = "pagetoken nexttoken continuationtoken paginationtoken";

/// These also name ordinary things, as in `code=US`. Only a long value is taken for a credential.
const AMBIGUOUS_NAMES: &str = "code key session sid ticket";
const LONG_VALUE: usize = 16;

/// No credential has a longer name, even when it is percent-encoded.
const NAME_BYTES: usize = 96;

/// Whether `value` is a credential, going by the `name` that it is given.
pub(crate) fn is_credential(name: &str, value: &str) -> bool {
    let mut name = percent_decode_str(name).decode_utf8_lossy().to_ascii_lowercase();
    let mut words = name.split(|character: char| !character.is_ascii_alphabetic());
    let names_password = words.any(|word| word == "pass" || word == "pw")
        || PASSWORDS.split(' ').any(|part| name.contains(part));
    name.truncate(name.trim_end_matches(|character: char| character.is_ascii_digit()).len());
    name.retain(|character| character.is_ascii_alphanumeric());
    let is_in = |list: &str| list.split(' ').any(|word| name == word);
    let ends_in = |list: &str| list.split(' ').any(|word| name.ends_with(word));
    if value.is_empty() || ends_in(PAGING) {
        return false;
    }
    names_password
        || is_in(NAMES)
        || ends_in(ENDINGS)
        || (is_in(AMBIGUOUS_NAMES) && value.len() >= LONG_VALUE)
}

/// Whether `json` is the answer to a login, or to a request for a token (RFC 6749 §5.1).
pub fn hands_out_credential(json: &[u8], is_get: bool) -> bool {
    // Data that is merely shown has members such as `signature` or `code` too.
    let is_secret = |name: &str, value: &str| {
        let mut plain = name.to_ascii_lowercase();
        plain.retain(|character| character.is_ascii_alphabetic());
        let always = ["accesstoken", "refreshtoken", "idtoken", "clientsecret"].contains(&&*plain);
        let after_post = !is_get
            && ["token", "jwt", "sessionid", "apikey"].iter().any(|ending| plain.ends_with(ending));
        (always || after_post) && is_credential(name, value)
    };
    let mut rest = Vec::from_iter(serde_json::from_slice::<serde_json::Value>(json).ok());
    while let Some(value) = rest.pop() {
        match value {
            serde_json::Value::Array(items) => rest.extend(items),
            serde_json::Value::Object(members) => {
                if members
                    .iter()
                    .any(|(name, value)| value.as_str().is_some_and(|text| is_secret(name, text)))
                {
                    return true;
                }
                rest.extend(members.into_iter().map(|(_, value)| value));
            }
            _ => {}
        }
    }
    false
}

/// Whether any URL in `text` contains a password. One may start anywhere in a word, as after a bracket.
pub fn contains_password(text: &str) -> bool {
    let mut urls = text.split_whitespace().flat_map(|word| word.split("//").skip(1));
    urls.any(|url| has_password(&format!("//{url}")))
}

/// `url` as a record has it: with `REMOVED` as the value of each parameter that is named as a credential.
pub fn without_credentials(url: &str) -> String {
    let mut url = url.to_owned();
    Removal::default().in_url(&mut url);
    url
}

/// Whether `url` has a credential, or had one before it was recorded.
pub(crate) fn needs_credential(url: &str) -> bool {
    url.contains(&format!("={REMOVED}")) || !find(url, false).is_empty()
}

/// Whether [`Removal`] could find anything in `text`. This is far quicker than looking.
pub(crate) fn may_have_credential(text: &str) -> bool {
    text.contains(['?', '&', '#', ';', '%'])
}

/// Removes credentials, and remembers their names.
#[derive(Default)]
pub(crate) struct Removal(pub BTreeSet<String>);

impl Removal {
    pub(crate) fn in_url(&mut self, url: &mut String) {
        self.replace(url, false);
    }

    /// In text, a URL ends at a space, a quotation mark or an angle bracket.
    pub(crate) fn in_text(&mut self, text: &mut String) {
        self.replace(text, true);
    }

    pub(crate) fn in_cell(&mut self, column: &str, cell: &mut String) {
        if is_credential(column, cell) && cell != REMOVED {
            self.0.insert(column.to_owned());
            REMOVED.clone_into(cell);
        }
        self.in_text(cell);
    }

    fn replace(&mut self, text: &mut String, is_text: bool) {
        let (mut kept, mut from) = (String::new(), 0);
        for (name, value) in find(text, is_text) {
            self.0.insert(percent_decode_str(name).decode_utf8_lossy().into_owned());
            kept.extend([&text[from..value.start], REMOVED]);
            from = value.end;
        }
        if from > 0 {
            *text = kept + &text[from..];
        }
    }
}

/// The name of each credential in `text`, and the place of its value.
fn find(text: &str, is_text: bool) -> Vec<(&str, Range<usize>)> {
    let mut found = Vec::new();
    let mut characters = Characters { text, at: 0 };
    // Where the name of the present parameter starts, and the delimiter before it.
    let mut parameter = None;
    while let Some(character) = characters.next() {
        if matches!(character.byte, b'?' | b'&' | b'#' | b';') {
            parameter = Some((characters.at, character.byte));
        } else if character.byte == b'='
            && let Some((start, delimiter)) = parameter.take()
            && character.start - start <= NAME_BYTES
        {
            let name = &text[start..character.start];
            // Most names are harmless, and their values are then searched for URLs of their own.
            if (is_text && name.contains(' ')) || !is_credential(name, &"x".repeat(LONG_VALUE)) {
                continue;
            }
            let ends_value = |next: &Character| match next.byte {
                _ if next.depth > character.depth => false,
                b'&' | b'#' => true,
                b';' | b'?' | b'/' => delimiter == b';',
                byte => is_text && next.depth == 0 && (byte <= b' ' || b"\"<>".contains(&byte)),
            };
            let end = characters.clone().find(ends_value).map_or(text.len(), |next| next.start);
            let value = characters.at..end;
            if is_credential(name, &text[value.clone()]) {
                characters.at = end;
                found.push((name, value));
            }
        }
    }
    found
}

/// One byte of a URL. A URL inside another has been percent-encoded once more.
struct Character {
    byte: u8,
    start: usize,
    /// How many times it is encoded.
    depth: u8,
}

#[derive(Clone)]
struct Characters<'a> {
    text: &'a str,
    at: usize,
}

impl Iterator for Characters<'_> {
    type Item = Character;

    fn next(&mut self) -> Option<Character> {
        let (bytes, start) = (self.text.as_bytes(), self.at);
        let mut character = Character { byte: *bytes.get(start)?, start, depth: 0 };
        self.at += 1;
        let digit = |at: usize| char::from(*bytes.get(at)?).to_digit(16);
        while character.byte == b'%'
            && character.depth < 4
            && let (Some(high), Some(low)) = (digit(self.at), digit(self.at + 1))
        {
            (character.byte, character.depth) = ((high * 16 + low) as u8, character.depth + 1);
            self.at += 2;
        }
        Some(character)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_value_of_a_credential_is_removed_wherever_it_stands() {
        for url in [
            "/a?access_token=@&b=1",
            "/a?b=1&user%5Bpassword%5D=@#top",
            "/a#id_token=@&state=1",
            "/a;jsessionid=@?b=1",
            "/a?X-Amz-Signature=@",
            "/in?next=%2Fa%3Fapi_key%3D@%26b%3D1&c=1",
            "/in?next=%252Fa%253Ftoken%253D@",
            "/in?next=/a?token=@&é",
            "/a?code=@",
            "/a?password_confirmation=@&password1=@&user_pass=@&newPwd=@&token2=@",
        ] {
            let removed = without_credentials(&url.replace('@', "0123456789abcdef%2Bé"));
            assert_eq!(removed, url.replace('@', REMOVED));
            assert_eq!(without_credentials(&removed), removed);
            assert!(needs_credential(&removed));
        }
    }

    #[test]
    fn ordinary_parameters_stay() {
        for url in [
            "/?code=US&key=title",
            "/?q=token&passage=1&bypass=1",
            "/?pageToken=x",
            "/?token=",
            "/token=1",
        ] {
            assert_eq!(without_credentials(url), url);
            assert!(!needs_credential(url));
        }
    }

    #[test]
    fn in_text_the_value_ends_with_its_url() {
        let mut text = "see <https://a/?token=x%20y>; the password=strong rule".to_owned();
        Removal::default().in_text(&mut text);
        assert_eq!(text, "see <https://a/?token=REMOVED>; the password=strong rule");
    }
}
