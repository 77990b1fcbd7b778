//! The content codings of HTTP.

use std::io::{self, BufRead, Read};

use flate2::bufread::{DeflateDecoder, GzDecoder, ZlibDecoder};

use crate::ReadError;
use crate::archive::GZIP_MAGIC;

/// RFC 9659 §3 lets a client refuse a larger window, which it would have to allocate.
const ZSTD_WINDOW_LOG: u32 = 23;

/// The first seven bits of brotli's large-window form, which is not part of `br` (RFC 7932 §9.1).
const BROTLI_LARGE_WINDOW: u8 = 0x11;

/// What a browser gets from a body in the content coding `coding`, which is in lower case.
pub fn decode_content<'a>(
    coding: &str,
    mut body: impl BufRead + 'a,
) -> Result<Box<dyn Read + 'a>, ReadError> {
    let first = body.fill_buf()?.first().copied().unwrap_or_default();
    Ok(match coding {
        "gzip" | "x-gzip" => Box::new(GzDecoder::new(body)),
        // Servers send this with and without zlib's header, and browsers take both.
        "deflate" if first & 0x8f == 8 => Box::new(ZlibDecoder::new(body)),
        "deflate" => Box::new(DeflateDecoder::new(body)),
        "br" if first & 0x7f != BROTLI_LARGE_WINDOW => {
            Box::new(brotli_decompressor::Decompressor::new(body, 1 << 13))
        }
        "zstd" => {
            let mut decoder = zstd::Decoder::with_buffer(body)?;
            decoder.window_log_max(ZSTD_WINDOW_LOG)?;
            Box::new(decoder)
        }
        _ => return Err(ReadError::Unsupported("its content coding is unknown".into())),
    })
}

/// A gzip stream of any number of members. As in browsers, other bytes after one are passed over.
pub(crate) struct GzipMembers<R>(Option<GzDecoder<R>>);

impl<R: BufRead> GzipMembers<R> {
    pub(crate) fn new(input: R) -> Self {
        Self(Some(GzDecoder::new(input)))
    }

    /// Reads to the end of one member.
    pub(crate) fn current(&mut self) -> &mut GzDecoder<R> {
        self.0.as_mut().expect("it is absent only while it is replaced")
    }

    /// What follows, once the current member has been read.
    pub(crate) fn rest(&mut self) -> &mut R {
        self.current().get_mut()
    }

    pub(crate) fn advance(&mut self) {
        self.0 = self.0.take().map(|ended| GzDecoder::new(ended.into_inner()));
    }
}

impl<R: BufRead> Read for GzipMembers<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.current().read(buffer)?;
            if count > 0
                || buffer.is_empty()
                || self.rest().fill_buf()?.first() != GZIP_MAGIC.first()
            {
                return Ok(count);
            }
            self.advance();
        }
    }
}
