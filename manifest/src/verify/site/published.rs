//! Finds a site's own seal.

use std::io;

use refseal_core::without_query;

use super::fetch::{Answer, CODINGS, escape_plus, fetch, unexpected};
use super::limits::FETCHED_SEAL_BYTES;
use super::media_type::Use;
use super::{Web, other_origin};
use crate::FileError;
use crate::bundle::SEAL_NAME;
use crate::readers::Destination;
use crate::seal::starts_as_seal;
use crate::verify::Problem;
use crate::{Error, Location};

/// What a site has where its seal should be.
pub enum Published {
    /// These bytes, which nothing has checked yet.
    Seal {
        /// The bytes.
        bytes: Vec<u8>,
        /// Whether they lay beside the URL, as a file's seal does, and not under it.
        beside: bool,
    },
    /// Nothing, at any of these addresses.
    Absent(Vec<String>),
    /// A redirect to another origin, or bytes that are no seal, which amount to this problem.
    Other(Problem),
}

/// Fetches the seal of the folder or the single document at `url`, or the seal that `url` names.
pub fn fetch_seal(url: &str, web: &dyn Web) -> Result<Published, Error> {
    let places = seal_addresses(url)?;
    // A host may answer for a missing file with a refusal, a redirect or a page of its own. So those
    // count only if no place has a seal.
    let mut second_best = None;
    for (address, beside) in &places {
        match fetch_seal_at(address, *beside, web) {
            Ok(Some(seal @ Published::Seal { .. })) => return Ok(seal),
            Ok(None) => {}
            other => second_best = second_best.or(Some(other)),
        }
    }
    let absent = || Published::Absent(places.into_iter().map(|(address, _)| address).collect());
    Ok(second_best.transpose()?.flatten().unwrap_or_else(absent))
}

/// Where the seal may be, the likelier place first, and whether each is beside `url`.
fn seal_addresses(url: &str) -> Result<Vec<(String, bool)>, Error> {
    let document = Location::new(Some(url), Some(""))?;
    let (path, query) = document.uri().split_at(without_query(document.uri()).len());
    if path.ends_with(".seal") {
        return Ok(vec![(document.uri().to_owned(), false)]);
    }
    let beside = (format!("{path}.seal{query}"), true);
    if !query.is_empty() {
        return Ok(vec![beside]);
    }
    let under = (Location::new(Some(url), None)?.address(SEAL_NAME), false);
    Ok(match path.rsplit('/').next().unwrap_or_default() {
        "" => vec![under],
        name if name.contains('.') => vec![beside, under],
        _ => vec![under, beside],
    })
}

fn fetch_seal_at(address: &str, beside: bool, web: &dyn Web) -> Result<Option<Published>, Error> {
    let failed = FileError::at("fetch", address);
    let request = (&*escape_plus(address), Destination::Document);
    let response =
        fetch(web, request, &CODINGS, FETCHED_SEAL_BYTES.most, |_| false).map_err(&failed)?;
    // A timestamp can hold any markup, and no signature covers it.
    let is_shown = Use::of_response(&response).is_some_and(|usage| usage != Use::Data);
    let (found, body) = (response.address, response.body);
    Ok(Some(match response.answer {
        Answer::Content if !starts_as_seal(body.open()) => {
            let reason = format!(
                "what the server sends from {found} is not a seal; it may be an error or login page"
            );
            Published::Other(Problem::malformed(reason))
        }
        Answer::Content if is_shown => Published::Other(Problem::malformed(format_args!(
            "the seal at {found} is served as a page or a script, and not as plain data"
        ))),
        Answer::Content => {
            let size = FETCHED_SEAL_BYTES.check(body.fixity.size).map_err(io::Error::other);
            Published::Seal { bytes: size.and_then(|()| body.bytes()).map_err(failed)?, beside }
        }
        Answer::Error(404 | 410) => return Ok(None),
        Answer::Error(status) => return Err(failed(unexpected(status)).into()),
        Answer::OtherOrigin => Published::Other(other_origin(SEAL_NAME, address.to_owned(), found)),
    }))
}
