//! SSH's wire format (RFC 4251 §5) and its signatures over files (OpenSSH's PROTOCOL.sshsig), for
//! a [`Signer`](crate::Signer) that talks to an agent.

use sha2::{Digest, Sha512};

/// What `ssh-keygen -Y` and `allowed_signers` files call refseal's signatures.
pub const NAMESPACE: &str = "refseal";

/// The 99 bytes that an SSH key signs in place of `message`.
pub fn signed_data(message: &[u8]) -> Vec<u8> {
    let fields = join(&[NAMESPACE.as_bytes(), b"", b"sha512", &Sha512::digest(message)]);
    [b"SSHSIG", &fields[..]].concat()
}

/// Each field as a `string`: after its length.
pub fn join(fields: &[&[u8]]) -> Vec<u8> {
    // Growing would leave copies of a private key behind.
    let mut bytes = Vec::with_capacity(fields.iter().map(|field| 4 + field.len()).sum());
    for field in fields {
        bytes.extend((field.len() as u32).to_be_bytes());
        bytes.extend(*field);
    }
    bytes
}

/// The `string`s that `bytes` start with.
pub fn strings(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || take(&mut bytes))
}

/// Takes one `string` from the start of `bytes`.
pub(crate) fn take<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (string, rest) = rest.split_at_checked(u32::from_be_bytes(*length) as usize)?;
    *bytes = rest;
    Some(string)
}

/// The content of the `mpint` for an unsigned big-endian number.
pub(crate) fn mpint(number: &[u8]) -> Vec<u8> {
    let digits = unsigned(number);
    let sign: &[u8] = if digits.first().is_some_and(|first| *first >= 0x80) { &[0] } else { &[] };
    [sign, digits].concat()
}

/// A big-endian number without its leading zeros.
pub(crate) fn unsigned(number: &[u8]) -> &[u8] {
    &number[number.iter().take_while(|byte| **byte == 0).count()..]
}

/// A big-endian number in exactly `width` bytes, if it fits.
pub(crate) fn padded(number: &[u8], width: usize) -> Option<Vec<u8>> {
    let digits = unsigned(number);
    Some([&vec![0; width.checked_sub(digits.len())?], digits].concat())
}
