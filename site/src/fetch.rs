//! Requests one address as a browser does, but without leaving the site's origin.

use std::io::{self, Read};

use refseal_common::Fixity;
use refseal_core::{Components, without_fragment};
use refseal_readers::Destination;
use refseal_readers::http::{self, Head};

use crate::body::Body;
use crate::limits::EXTRA_BYTES;
use crate::purpose::accept;

/// The content codings that browsers ask for.
pub(crate) const CODINGS: [&str; 4] = ["gzip", "deflate", "br", "zstd"];

const BOT_CHALLENGE: &str = "a firewall answers with a bot challenge in the site's place; give it \
    a rule that lets this check through, such as one for a secret header";

/// A way to make HTTP requests, which this crate does not have itself.
pub trait Web: Sync {
    /// Sends one GET request with these headers, and hands the response to `receive`, which reads
    /// about `size` bytes of the body as it was sent. If the request is tried again, so is `receive`.
    ///
    /// An error of the kind [`TimedOut`](io::ErrorKind::TimedOut) means that the server is too slow
    /// or too busy to be asked for more.
    fn get(
        &self,
        url: &str,
        headers: &[(&str, &str)],
        size: u64,
        receive: &mut dyn FnMut(Head, &mut dyn Read) -> io::Result<()>,
    ) -> io::Result<()>;
}

/// Where a request ended, after redirects.
pub(crate) struct Response {
    pub address: String,
    pub answer: Answer,
    pub head: Head,
    /// The content coding that it was sent in, or `""`.
    pub coding: String,
    /// The body, decoded.
    pub body: Body,
    /// Whether the body is longer than was wanted, and so was not read to its end.
    pub is_cut_off: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Answer {
    Content,
    /// A status from 400 to 499.
    Error(u16),
    /// A redirect to another origin, which was not followed.
    OtherOrigin,
}

/// Fetches up to `most` bytes from `url`, in one of `codings`.
///
/// Servers label a file such as `a.tar.gz` with the coding that is its own format. So a body is left
/// as it was sent if `is_sealed_archive` says that it is such a file.
pub(crate) fn fetch(
    web: &dyn Web,
    (url, destination): (&str, Destination),
    codings: &[&str],
    most: u64,
    is_sealed_archive: impl Fn(Fixity) -> bool,
) -> io::Result<Response> {
    let wanted = if codings.is_empty() { "identity".to_owned() } else { codings.join(", ") };
    let headers = [("accept", accept(destination)), ("accept-encoding", &wanted)];
    // No coding adds more than an eighth to what it cannot compress.
    let most_sent = most.saturating_add(most / 8);
    let mut address = String::new();
    let (head, sent) = http::follow(url, |next, _| {
        without_fragment(next).clone_into(&mut address);
        let mut response = (Head::default(), Body::empty());
        if origin(next) == origin(url) {
            web.get(next, &headers, most_sent, &mut |head, body| {
                let body = match head.status {
                    200..300 => Body::read(body, most_sent)?,
                    400.. => Body::read(body, EXTRA_BYTES.most)?,
                    _ => Body::empty(),
                };
                response = (head, body);
                Ok(())
            })?;
        }
        Ok::<_, io::Error>(response)
    })?;
    if head.is_bot_challenge() {
        return Err(io::Error::other(BOT_CHALLENGE));
    }
    let answer = match head.status {
        _ if origin(&address) != origin(url) => Answer::OtherOrigin,
        200 | 203 | 204 => Answer::Content,
        status @ 400..500 => Answer::Error(status),
        status => return Err(unexpected(status)),
    };
    let coding = head.joined("content-encoding").unwrap_or_default();
    let coding = coding.to_ascii_lowercase().replace("x-gzip", "gzip").replace("identity", "");
    let body = match answer {
        _ if coding.is_empty() || sent.fixity.size == 0 || is_sealed_archive(sent.fixity) => sent,
        Answer::Content => sent.decoded(&coding, most).map_err(|cause| {
            io::Error::other(format!(
                "it is sent in the coding `{coding}`, and does not decode: {cause}"
            ))
        })?,
        _ => sent.decoded(&coding, EXTRA_BYTES.most).unwrap_or(sent),
    };
    Ok(Response { address, answer, head, coding, is_cut_off: body.fixity.size > most, body })
}

pub(crate) fn unexpected(status: u16) -> io::Error {
    let kind = match status {
        401 | 403 => io::ErrorKind::PermissionDenied,
        _ => io::ErrorKind::Other,
    };
    io::Error::new(kind, format!("the server answers with status {status}"))
}

/// `url` with each `+` in its path escaped. S3 reads a bare one as a space.
pub(crate) fn escape_plus(url: &str) -> String {
    let parts = Components::split(url);
    Components { path: &parts.path.replace('+', "%2B"), ..parts }.to_string()
}

pub(crate) fn origin(url: &str) -> (Option<&str>, Option<&str>) {
    let parts = Components::split(url);
    (parts.scheme, parts.authority.and_then(|authority| authority.rsplit('@').next()))
}
