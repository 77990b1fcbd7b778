//! Gets one file from a site, without leaving the site's origin.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;

use flate2::read::MultiGzDecoder;
use refseal_core::{Base, BaseSource, Rules};

use super::limits::{GZIP_FRAMING, REDIRECTS};
use crate::bundle::Opened;
use crate::host::before;

/// Larger bodies wait in a temporary file.
const IN_MEMORY: u64 = 4 << 20;

/// What a server answered to one request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// It sent the content, which has been read.
    Content,
    /// It has nothing there.
    Absent,
    /// It will not give what is there, and says so with this status.
    Refused(u16),
    /// It sends the client to this reference.
    Redirect(String),
}

/// A way to make HTTP requests, which this crate does not have itself.
pub trait Web: Sync {
    /// Asks for `url` with no content coding, and follows no redirect. `read` takes the content, of
    /// which it wants about `size` bytes; if the request is tried again, so is `read`. Any other
    /// answer is an error, of the kind [`TimedOut`](io::ErrorKind::TimedOut) if the server is too
    /// slow or too busy to be asked for more.
    fn get(&self, url: &str, size: u64, read: Receiver) -> io::Result<Answer>;
}

/// Takes a response's body as it was sent, and its `Content-Encoding` in lower case or `""`.
pub type Receiver<'a> = &'a mut dyn FnMut(&mut dyn Read, &str) -> io::Result<()>;

/// Where a request ended, after redirects.
pub(super) enum Fetched<T> {
    Found {
        address: String,
        body: T,
    },
    Absent,
    Refused(u16),
    /// A redirect to this address, at another origin.
    Elsewhere(String),
}

/// Fetches `url`. `keep` is given one byte more than `size`, if the server sends as many.
pub(super) fn fetch<T>(
    web: &dyn Web,
    url: &str,
    size: u64,
    keep: impl Fn(&mut dyn Read) -> io::Result<T>,
) -> io::Result<Fetched<T>> {
    let start = Base::new(url, BaseSource::Retrieval, Rules::Whatwg).map_err(io::Error::other)?;
    let (mut address, mut redirects) = (start.clone(), 0);
    loop {
        let mut body = None;
        let answer = web.get(address.uri(), size, &mut |sent, coding| {
            let content = decode(sent, coding, url, size)?;
            keep(&mut content.take(size.saturating_add(1))).map(|kept| body = Some(kept))
        })?;
        let reference = match (answer, body) {
            (Answer::Content, Some(body)) => {
                return Ok(Fetched::Found { address: address.uri().to_owned(), body });
            }
            (Answer::Redirect(reference), _) => reference,
            (Answer::Refused(status), _) => return Ok(Fetched::Refused(status)),
            _ => return Ok(Fetched::Absent),
        };
        redirects += 1;
        REDIRECTS.check(redirects).map_err(io::Error::other)?;
        address = address.embedded(&reference).map_err(|reason| {
            io::Error::other(format!("the server's redirect does not resolve: {reason}"))
        })?;
        if address.has_password() {
            return Err(io::Error::other("the server redirects to an address with a password"));
        }
        if origin(&address) != origin(&start) {
            return Ok(Fetched::Elsewhere(address.uri().to_owned()));
        }
    }
}

/// Object stores send a file in the coding that it was uploaded in, whatever was asked for.
fn decode<'a>(
    sent: &'a mut dyn Read,
    coding: &str,
    url: &str,
    size: u64,
) -> io::Result<Box<dyn Read + 'a>> {
    // Servers label these with the coding that is their own format.
    let path = before(url, &['?']).to_ascii_lowercase();
    let is_named = |endings: &[&str]| endings.iter().any(|ending| path.ends_with(ending));
    match coding {
        "" | "identity" => Ok(Box::new(sent)),
        "gzip" | "x-gzip" if is_named(&[".gz", ".tgz", ".svgz"]) => Ok(Box::new(sent)),
        "br" if is_named(&[".br"]) => Ok(Box::new(sent)),
        "gzip" | "x-gzip" => {
            let most = size.saturating_add(size / 8).saturating_add(GZIP_FRAMING.most);
            Ok(Box::new(MultiGzDecoder::new(sent.take(most))))
        }
        _ => Err(io::Error::new(
            io::ErrorKind::Unsupported,
            format!("the server sends it in the coding `{coding}`, which was not asked for"),
        )),
    }
}

fn origin(address: &Base) -> (Option<&str>, Option<&str>) {
    let parts = address.components();
    (parts.scheme, parts.authority.and_then(|authority| authority.rsplit('@').next()))
}

/// A body that can be read more than once.
pub(super) enum Body {
    Memory(Vec<u8>),
    Disk(File, u64),
}

impl Body {
    pub fn keep(content: &mut dyn Read) -> io::Result<Self> {
        let mut start = Vec::new();
        if (content.take(IN_MEMORY).read_to_end(&mut start)? as u64) < IN_MEMORY {
            return Ok(Self::Memory(start));
        }
        let mut file = tempfile::tempfile()?;
        let size = io::copy(&mut start.as_slice().chain(content), &mut file)?;
        Ok(Self::Disk(file, size))
    }

    pub fn size(&self) -> u64 {
        match self {
            Self::Memory(bytes) => bytes.len() as u64,
            Self::Disk(_, size) => *size,
        }
    }

    pub fn open(&self) -> Opened<'_> {
        match self {
            Self::Memory(bytes) => Opened::stream(self.size(), bytes.as_slice()),
            Self::Disk(file, size) => Opened::stream(*size, Reader { file, offset: 0 }),
        }
    }
}

/// Reads a file from a position of its own.
struct Reader<'a> {
    file: &'a File,
    offset: u64,
}

impl Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read_at(buffer, self.offset).inspect(|count| self.offset += *count as u64)
    }
}
