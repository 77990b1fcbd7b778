//! Finds a site's own seal.

use std::io;

use refseal_common::FileError;
use refseal_core::without_query;
use refseal_manifest::bundle::SEAL_NAME;
use refseal_manifest::seal::starts_as_seal;
use refseal_manifest::verify::Problem;
use refseal_manifest::{Error, Location};
use refseal_readers::Destination;

use crate::fetch::{Answer, CODINGS, Web, escape_plus, fetch, unexpected};
use crate::limits::FETCHED_SEAL_BYTES;
use crate::media_type;
use crate::report::{SiteCause, SiteProblem};

/// What a site has where its seal should be.
pub enum Published {
    /// These bytes, which nothing has checked yet.
    Seal {
        /// The bytes.
        bytes: Vec<u8>,
        /// Whether they lay beside the URL, as a file's seal does, and not under it.
        beside: bool,
    },
    /// Nothing, at any of its addresses.
    Absent {
        /// Those addresses.
        addresses: Vec<String>,
        /// How the server names itself.
        server: Option<String>,
    },
    /// A redirect to another origin, or bytes that are no seal, which amount to this problem.
    Other(SiteProblem),
}

/// Fetches the seal of the folder or the single document at `url`, or the seal that `url` names.
///
/// If the seal `is_demanded`, as by its id, then a site that has none has failed the check.
pub fn fetch_seal(url: &str, is_demanded: bool, web: &dyn Web) -> Result<Published, Error> {
    let (mut addresses, mut server) = (Vec::new(), None);
    // A host may answer for a missing file with a refusal, a redirect or a page of its own. So those
    // count only if no place has a seal.
    let mut second_best = None;
    for (address, beside) in seal_addresses(url)? {
        match fetch_seal_at(&address, beside, is_demanded, web) {
            Ok(seal @ Published::Seal { .. }) => return Ok(seal),
            Ok(Published::Absent { server: name, .. }) => server = name,
            other => second_best = second_best.or(Some(other)),
        }
        addresses.push(address);
    }
    if let Some(answer) = second_best {
        return answer;
    }
    if is_demanded {
        return Ok(Published::Other(SiteProblem::missing(file_name(&addresses[0]), None)));
    }
    Ok(Published::Absent { addresses, server })
}

fn file_name(address: &str) -> &str {
    without_query(address).rsplit('/').next().unwrap_or_default()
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

fn fetch_seal_at(
    address: &str,
    beside: bool,
    is_demanded: bool,
    web: &dyn Web,
) -> Result<Published, Error> {
    let failed = FileError::at("fetch", address);
    let request = (&*escape_plus(address), Destination::Document);
    let response =
        fetch(web, request, &CODINGS, FETCHED_SEAL_BYTES.most, |_| false).map_err(&failed)?;
    let (found, body) = (&response.address, &response.body);
    let problem = match response.answer {
        Answer::Content if !starts_as_seal(body.open()) => Problem::malformed(format_args!(
            "what the server sends from {found} is not a seal; it may be an error or login page"
        )).into(),
        Answer::Content if !media_type::shows_no_seal_content(&response) => Problem::malformed(format_args!(
            "the seal at {found} is served as a page, and not as plain data; serve `.seal` as application/octet-stream"
        )).into(),
        Answer::Content => {
            let size = FETCHED_SEAL_BYTES.check(body.fixity.size).map_err(io::Error::other);
            return Ok(Published::Seal { bytes: size.and_then(|()| body.bytes()).map_err(failed)?, beside });
        }
        Answer::Error(404 | 410) => {
            return Ok(Published::Absent { addresses: Vec::new(), server: response.head.joined("server") });
        }
        // S3 answers 403 for a file that it does not have.
        Answer::Error(status @ (403 | 451)) if is_demanded => SiteProblem::missing(file_name(address), Some(SiteCause::Withheld(status))),
        Answer::Error(status) => return Err(failed(unexpected(status)).into()),
        Answer::OtherOrigin => SiteProblem::other_origin(SEAL_NAME, address.to_owned(), found.clone()),
    };
    Ok(Published::Other(problem))
}
