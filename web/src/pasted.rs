//! Keys as people paste them from mail: wrapped, quoted, or after a label.

use std::collections::BTreeSet;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use refseal_manifest::signing::PublicKey;
use refseal_manifest::trust::Policy;

use crate::Refusal;

/// What a verdict says that a pasted name comes from.
const SOURCE: &str = "the text that you pasted";

/// The length of `SHA256:` and a digest in Base64.
const FINGERPRINT_LENGTH: usize = 50;

/// A key or a fingerprint in a text.
struct Mention {
    fingerprint: String,
    /// The key as a line of a list of keys, unless only its fingerprint was given.
    line: Option<String>,
    /// Whether its line starts with it, as in a `.pub` or `allowed_signers` file.
    starts_line: bool,
}

/// Trusts the keys in `text`, or the timestamp authorities if it is their certificates.
pub(crate) fn trust(policy: &mut Policy, text: &str) -> Result<(), Refusal> {
    let unquote = |line| str::trim_start_matches(line, |c: char| c == '>' || c.is_whitespace());
    let lines: Vec<&str> = text.lines().map(unquote).collect();
    let unquoted = lines.join("\n");
    if unquoted.contains("-----BEGIN CERTIFICATE-----") {
        return Ok(policy.trust_certificates(unquoted.as_bytes())?);
    }
    let lines: Vec<&str> = lines.into_iter().filter(|line| !line.starts_with('#')).collect();
    // An option limits trust, so it must never be skipped as if it were prose.
    let has_options = lines.iter().flat_map(|line| line.split_whitespace()).any(is_option);
    let mentions = if has_options { Vec::new() } else { mentions(&lines)? };
    if mentions.is_empty() {
        return Ok(policy.trust_named_list(SOURCE, unquoted.as_bytes())?);
    }
    // A message may name a key in order to warn of it.
    let keys = BTreeSet::from_iter(mentions.iter().map(|mention| &mention.fingerprint)).len();
    if keys > 1 && !mentions.iter().all(|mention| mention.starts_line) {
        let advice = "Keep only those that you trust, each at the start of a line";
        return Err(format!("this text mentions {keys} keys. {advice}").into());
    }
    for Mention { fingerprint, line, .. } in mentions {
        match line {
            Some(line) => policy.trust_named_list(SOURCE, line.as_bytes())?,
            None => policy.trust_fingerprint(&fingerprint)?,
        }
    }
    Ok(())
}

/// Whether `word` can be a marker, an option or a negated name of an `allowed_signers` line.
fn is_option(word: &str) -> bool {
    let has_value = word.trim_end_matches(['=', '"', '”', '.', ',', ')']).contains('=');
    let word = word.to_ascii_lowercase();
    word.starts_with('@')
        || word.contains("cert-authority")
        || word.split(',').any(|name| name.starts_with('!') && name.len() > 1)
        || has_value && !word.contains("://")
}

fn mentions(lines: &[&str]) -> Result<Vec<Mention>, Refusal> {
    let words: Vec<(usize, &str)> =
        lines.iter().flat_map(|line| line.split_whitespace().enumerate()).collect();
    let mut mentions = Vec::new();
    for (at, &(column, word)) in words.iter().enumerate() {
        let later = words[at + 1..].iter().map(|(_, word)| *word);
        let before = (column == 1).then(|| words[at - 1].1).filter(|word| !word.ends_with(':'));
        if let Some(start) = word.find("SHA256:") {
            let starts_line = column == 0 || before.is_some_and(|bits| bits.parse::<u16>().is_ok());
            let fingerprint = fingerprint(&word[start..], later)?;
            mentions.push(Mention { fingerprint, line: None, starts_line });
        } else if is_key_type(word) && later.clone().next().is_some_and(|b| b.starts_with("AAAA")) {
            let key = key(later).ok_or("it is cut short or mistyped. Paste all of it")?;
            let line = format!("{} {}", before.unwrap_or_default(), key.to_openssh());
            let starts_line = column == 0 || before.is_some();
            mentions.push(Mention {
                fingerprint: key.fingerprint(),
                line: Some(line),
                starts_line,
            });
        }
    }
    Ok(mentions)
}

/// The type is also in the key's bytes, so a label or a quotation mark may be joined to this word.
fn is_key_type(word: &str) -> bool {
    word.contains("ssh-") || word.contains("ecdsa-sha2-")
}

/// Joins the pieces of a wrapped key. Its own encoding says where it ends.
fn key<'a>(pieces: impl Iterator<Item = &'a str>) -> Option<PublicKey> {
    let mut text = String::new();
    for piece in pieces {
        text += base64_start(piece);
        let blob = BASE64_STANDARD.decode(&text).unwrap_or_default();
        if let Ok(key) = PublicKey::from_ssh_blob(&blob) {
            return Some(key);
        }
    }
    None
}

/// Joins the pieces of a wrapped fingerprint.
fn fingerprint<'a>(
    start: &'a str,
    mut later: impl Iterator<Item = &'a str>,
) -> Result<String, Refusal> {
    let mut text = format!("SHA256:{}", base64_start(&start["SHA256:".len()..]));
    while text.len() < FINGERPRINT_LENGTH {
        text += later.next().map(base64_start).ok_or("it is cut short. Paste all of it")?;
    }
    Ok(text)
}

/// `word` without the quotation mark or the full stop that may follow Base64.
fn base64_start(word: &str) -> &str {
    let is_other = |c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c);
    word.split(is_other).next().unwrap_or_default()
}
