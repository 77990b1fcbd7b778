//! What can go wrong. Each message reads after the name of the file or authority that it is about.

use std::io;

/// Why bytes are not an [`Envelope`](crate::Envelope), or a file has no [`Head`](crate::Head).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EnvelopeError {
    /// The file cannot be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is empty, not refseal's, damaged or of another kind, as the text says.
    #[error("{0}")]
    Malformed(String),
    /// A signature or its timestamp was altered, or what it signs was.
    #[error("{0}")]
    BadSignature(String),
    /// It is in this later version of the format.
    #[error("it is in format {0}, which is newer than this refseal")]
    Newer(u64),
}

impl EnvelopeError {
    pub(crate) fn malformed(reason: impl ToString) -> Self {
        Self::Malformed(reason.to_string())
    }
}

/// Why something could not be signed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SignError {
    /// The signer, such as an agent, failed.
    #[error("cannot sign: {0}")]
    Signer(String),
    /// The envelope would be more than a reader accepts.
    #[error("cannot sign: {0}")]
    Limit(refseal_common::Exceeded),
}

impl SignError {
    pub(crate) fn not_ed25519() -> Self {
        Self::Signer("this signer makes no plain Ed25519 signatures".to_owned())
    }
}

/// Why some text gives no usable key.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum KeyError {
    /// It is a key, of the type that the text names.
    #[error("it is {0}, and refseal uses Ed25519, ECDSA, FIDO, and RSA of 2,048 to 8,192 bits")]
    OtherType(String),
    /// It is an SSH certificate, not the key itself.
    #[error("it is an SSH certificate; list its authority's key, with the option `cert-authority`")]
    Certificate,
    /// It is in no form that is known.
    #[error("it contains no key in OpenSSH or PEM form")]
    NoKey,
    /// It starts as a key does, but cannot be decoded.
    #[error("the key is damaged or cut short")]
    Damaged,
    /// It contains more than one key, and there is no telling which is meant.
    #[error("it contains several keys")]
    Several,
    /// It must be converted first.
    #[error("{0}, which refseal cannot read")]
    Unreadable(#[from] KeyForm),
    /// The passphrase does not decrypt it.
    #[error("the passphrase is wrong")]
    WrongPassphrase,
    /// Decrypting it would take too long.
    #[error("{0}")]
    Limit(refseal_common::Exceeded),
}

/// A form of key file that other programs read and can convert.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum KeyForm {
    /// OpenSSH's, with a cipher such as `3des-cbc`.
    #[error("it is encrypted with a cipher other than AES or ChaCha20")]
    OpenSshCipher,
    /// PEM with the encryption of RFC 1421, which `ssh-keygen` wrote until 2018.
    #[error("it is encrypted in OpenSSL's old PEM form")]
    PemCipher,
    /// PKCS #8 with other algorithms than AES and SHA-2.
    #[error("it is encrypted with DES, SHA-1 or another old algorithm")]
    Pkcs8Cipher,
    /// DER with unusual fields, such as a curve's parameters in place of its name.
    #[error("it has an unusual layout")]
    Layout,
    /// A `.ppk` file.
    #[error("it is in PuTTY's form")]
    Putty,
    /// What `gpg --export` writes.
    #[error("it is an OpenPGP key")]
    OpenPgp,
}

/// Why a list of keys or certificates cannot be used. Lines are counted from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ListError {
    /// This line is not understood, for this reason.
    #[error("line {0}: {1}")]
    Line(usize, String),
    /// A private key starts on this line.
    #[error("line {0}: it is a private key, where a public key is needed")]
    PrivateKey(usize),
    /// The text is no fingerprint.
    #[error("a fingerprint is `SHA256:` and 43 more characters, as `ssh-keygen -l` prints it")]
    Fingerprint,
    /// The list is one that `ssh-keygen -k` wrote.
    #[error(
        "it is a binary key revocation list (KRL), and refseal reads only lists of public keys"
    )]
    Krl,
    /// It contains no certificates, damaged ones, or ones in another form, as the text says.
    #[error("{0}")]
    Certificates(String),
}

/// Why there is no usable timestamp.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TimestampError {
    /// The authority cannot answer now. Only this may go away by itself.
    #[error("{0}")]
    Unavailable(String),
    /// The authority does not take the request, or answers with something else.
    #[error("{0}")]
    Refused(String),
    /// The token breaks the rule that the text gives.
    #[error("{0}")]
    Invalid(String),
    /// The token may be valid, but uses what the text names.
    #[error("it uses {0}, which refseal does not accept")]
    Unsupported(String),
    /// The envelope has changed since the request was made.
    #[error("its signatures changed while the authority was being asked")]
    Changed,
    /// With the token, the envelope would be more than a reader accepts.
    #[error("{0}")]
    Limit(refseal_common::Exceeded),
}

impl TimestampError {
    pub(crate) fn invalid(reason: impl ToString) -> Self {
        Self::Invalid(reason.to_string())
    }

    pub(crate) fn not_a_token() -> Self {
        Self::invalid("it is not an RFC 3161 token")
    }
}

impl From<der::Error> for TimestampError {
    fn from(_: der::Error) -> Self {
        Self::not_a_token()
    }
}
