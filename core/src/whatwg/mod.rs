//! The WHATWG URL Standard. `ada` parses; it knows only UTF-8 and does not say how it read its input.

pub(crate) mod input;
mod query;

use ada_url::Url;
use encoding_rs::{Encoding, UTF_8};

use crate::components::{Components, cut};
use crate::{BaseError, Unresolvable};

/// The serialisation of an absolute URL.
pub(crate) fn serialise(url: &str) -> Result<String, BaseError> {
    Url::parse(url, None).map(String::from).map_err(|_| match input::scheme(&input::clean(url)) {
        Some(_) => BaseError::Authority,
        None => BaseError::NoScheme,
    })
}

/// The URL parser, then the URL serializer.
pub(crate) fn resolve(
    base: &str,
    encoding: &'static Encoding,
    reference: &str,
    out: &mut String,
) -> Result<(), Unresolvable> {
    let parse = |text: &str| Url::parse(text, Some(base)).map_err(|_| failure(base, reference));
    let mut url = parse(reference)?;
    // Query state, step 1: any other scheme takes UTF-8.
    if encoding != UTF_8 && matches!(url.protocol(), "http:" | "https:" | "ftp:" | "file:") {
        let cleaned = input::clean(reference);
        let (rest, fragment) = cut(&cleaned, b'#');
        if let (rest, Some(query)) = cut(rest, b'?') {
            let mut encoded = format!("{rest}?");
            query::encode(query, encoding, &mut encoded);
            encoded.extend(fragment.into_iter().flat_map(|fragment| ["#", fragment]));
            url = parse(&encoded)?;
        }
    }
    out.push_str(url.href());
    Ok(())
}

fn failure(base: &str, reference: &str) -> Unresolvable {
    let base = Components::split(base);
    let opaque = base.authority.is_none() && !base.path.starts_with('/');
    if opaque && input::scheme(&input::clean(reference)).is_none() {
        Unresolvable::OpaqueBase
    } else {
        Unresolvable::Invalid
    }
}

/// About how many steps WHATWG rules may spend on the host of `reference`, for callers that keep a budget.
///
/// Resolving is linear in all else, but the cost of IDNA grows with the square of a host that is not plain
/// ASCII: a tenth of a second for 16 KB. Hosts too short to matter count as 0.
#[inline]
pub fn host_steps(reference: &str) -> u64 {
    const NEGLIGIBLE_BYTES: usize = 128;
    /// ada refuses a longer host at once.
    const LONGEST_HOST: usize = 16_384;
    if reference.len() <= NEGLIGIBLE_BYTES {
        return 0;
    }
    match idna_bytes(reference) {
        ..=NEGLIGIBLE_BYTES => 0,
        bytes => (bytes.min(LONGEST_HOST) as u64).pow(2),
    }
}

/// The length of the authority of `reference` if WHATWG rules may put its host through IDNA, else 0.
pub fn idna_bytes(reference: &str) -> usize {
    let cleaned = input::clean(reference);
    let authority = input::special_authority(&cleaned);
    authority.filter(|text| !text.is_ascii() || text.contains('%')).map_or(0, str::len)
}
