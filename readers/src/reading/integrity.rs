//! The value of an `integrity` attribute (W3C Subresource Integrity).

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

/// A hash function that browsers check, the weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "the names say it")]
pub enum HashFunction {
    Sha256,
    Sha384,
    Sha512,
}

impl HashFunction {
    const ALL: [Self; 3] = [Self::Sha256, Self::Sha384, Self::Sha512];

    /// Its name in the attribute.
    pub fn name(self) -> &'static str {
        ["sha256", "sha384", "sha512"][self as usize]
    }

    /// Whether any browser takes `token` for one of its digests. Some ignore letter case, and some
    /// take `sha-256`.
    fn may_start(self, token: &str) -> bool {
        let token = token.to_ascii_lowercase().replacen("sha-", "sha", 1);
        token.strip_prefix(self.name()).is_some_and(|rest| rest.starts_with('-'))
    }

    /// The digest in `token`, if it is spelled so that every browser checks it.
    fn digest(self, token: &str) -> Option<Vec<u8>> {
        let value = token.strip_prefix(self.name())?.strip_prefix('-')?.split('?').next()?;
        let bare = value.strip_suffix("==").or(value.strip_suffix('=')).unwrap_or(value);
        let digest = STANDARD_NO_PAD.decode(bare.replace('-', "+").replace('_', "/")).ok()?;
        (digest.len() == [32, 48, 64][self as usize]).then_some(digest)
    }
}

/// The digests that a page demands of a script or a stylesheet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Integrity {
    /// The strongest function that the attribute names. Browsers ignore the others.
    pub function: HashFunction,
    /// The content must have one of these. It is empty if one is misspelled, since some browsers
    /// then load nothing, and others anything.
    pub digests: Vec<Vec<u8>>,
}

impl Integrity {
    /// `None` if `value` names no function that browsers know, so that they check nothing.
    pub(crate) fn parse(value: &str) -> Option<Self> {
        let tokens = |function: HashFunction| {
            value.split([' ', '\t', '\r', '\n']).filter(move |token| function.may_start(token))
        };
        let function =
            HashFunction::ALL.into_iter().rfind(|known| tokens(*known).next().is_some())?;
        let digests: Option<_> = tokens(function).map(|token| function.digest(token)).collect();
        Some(Self { function, digests: digests.unwrap_or_default() })
    }

    /// Whether every browser refuses all content but what the page names.
    pub fn pins(&self) -> bool {
        !self.digests.is_empty()
    }
}
