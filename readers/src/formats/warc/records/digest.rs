//! The labelled digests of a WARC record, such as `sha1:` and 32 letters (ISO 28500 §5.8).

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use data_encoding::BASE32_NOPAD;
use sha2::Digest;

/// Whether `bytes` have the digest that `labelled` states. `None` if its algorithm is not known.
pub(super) fn matches(labelled: &str, bytes: &[u8]) -> Option<bool> {
    let (algorithm, stated) = labelled.trim().split_once(':')?;
    let digest = match &*algorithm.to_ascii_lowercase().replace('-', "") {
        "md5" => md5::Md5::digest(bytes).to_vec(),
        "sha1" => sha1::Sha1::digest(bytes).to_vec(),
        "sha256" => sha2::Sha256::digest(bytes).to_vec(),
        "sha512" => sha2::Sha512::digest(bytes).to_vec(),
        _ => return None,
    };
    // The standard leaves the encoding open, and all three are in use.
    let unpadded = stated.trim_end_matches('=');
    Some(
        unpadded.eq_ignore_ascii_case(&BASE32_NOPAD.encode(&digest))
            || unpadded.eq_ignore_ascii_case(&hex::encode(&digest))
            || unpadded.replace('-', "+").replace('_', "/")
                == STANDARD.encode(&digest).trim_end_matches('='),
    )
}
