//! Recorders such as pywb store a body decoded, under the header that it came with.

use std::io::{self, Read};

use encoding_rs::Encoding;

use crate::archive::GZIP_MAGIC;
use crate::decode_content;

/// How much of a body shows whether it is in a coding.
pub(super) const SAMPLE_BYTES: u64 = 32 << 10;

/// What the MIME Sniffing standard looks at to tell text from other data.
const SNIFFED_BYTES: usize = 1445;

/// Whether a body that starts with `sample` is not in `coding`. Other data where text is due is
/// taken to be damaged, since reading it as text would find nothing, and say nothing.
pub(super) fn is_decoded(coding: &str, sample: &[u8], is_text: bool) -> bool {
    if coding == "chunked" {
        let line = sample.trim_ascii_start().split(|byte| matches!(byte, b'\n' | b';')).next();
        let size = line.unwrap_or_default().trim_ascii();
        return size.is_empty() || !size.iter().all(u8::is_ascii_hexdigit);
    }
    if is_text && is_binary(sample) {
        return false;
    }
    match coding {
        "gzip" | "x-gzip" => !sample.starts_with(&GZIP_MAGIC),
        "zstd" => {
            !matches!(sample, [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..0x60, 0x2a, 0x4d, 0x18, ..])
        }
        // These have no signature.
        "br" | "deflate" => !decodes(coding, sample),
        _ => false,
    }
}

fn is_binary(sample: &[u8]) -> bool {
    let is_control = |byte: &u8| matches!(byte, 0..=8 | 0x0b | 0x0e..=0x1a | 0x1c..=0x1f);
    Encoding::for_bom(sample).is_none() && sample.iter().take(SNIFFED_BYTES).any(is_control)
}

fn decodes(coding: &str, sample: &[u8]) -> bool {
    let mut rest = sample;
    let decoded = decode_content(coding, &mut rest)
        .map(|content| io::copy(&mut content.take(4 * SAMPLE_BYTES), &mut io::sink()));
    match decoded {
        // Some first bytes of text are a whole stream of nothing, which takes at most eight.
        Ok(Ok(count)) => count > 0 || sample.len() <= 8,
        Ok(Err(_)) => rest.is_empty() && sample.len() as u64 == SAMPLE_BYTES,
        Err(_) => false,
    }
}
