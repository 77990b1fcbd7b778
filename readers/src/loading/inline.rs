//! The content of `data:` and `javascript:` URLs.

use data_url::DataUrl;
use percent_encoding::percent_decode_str;

use crate::formats::script;

pub(super) enum InlineContent {
    Data { media_type: String, body: Vec<u8> },
    Script(String),
}

impl InlineContent {
    /// `None` if a browser cannot decode it either. `url` has one of the two schemes.
    pub(super) fn of(url: &str) -> Option<Self> {
        let url = url.trim_matches(|character| character <= ' ');
        if url.starts_with(['j', 'J']) {
            let code = url.split_once(':')?.1.replace(['\t', '\n', '\r'], "");
            return Some(Self::Script(percent_decode_str(&code).decode_utf8_lossy().into_owned()));
        }
        let data = DataUrl::process(url).ok()?;
        let (body, _) = data.decode_to_vec().ok()?;
        Some(Self::Data { media_type: data.mime_type().to_string(), body })
    }
}

/// The HTML that a `javascript:` URL with this `code` puts into a frame. `None` if it is computed.
pub(super) fn frame_content(code: &str) -> Option<String> {
    let code = code.trim().trim_end_matches(';');
    if matches!(code, "" | "false" | "true" | "null" | "undefined" | "void(0)" | "void 0") {
        return Some(String::new());
    }
    script::single_literal(code)
}
