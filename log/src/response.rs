//! What a record keeps of one HTTP response, besides its status and body.

use serde::{Deserialize, Serialize};

use crate::credentials::contains_password;
use crate::http::Head;
use crate::limits::HEADER_BYTES;
use crate::{Fixity, Omission};

/// The response headers whose values let nobody act as the visitor. Servers, proxies and frameworks
/// put credentials under names of their own, so no list of bad names could be complete.
const HARMLESS_IN_RESPONSES: &str = "accept-ranges access-control-allow-credentials \
    access-control-allow-headers access-control-allow-methods access-control-allow-origin \
    access-control-expose-headers access-control-max-age age allow alt-svc cache-control \
    cache-status cf-cache-status connection content-digest content-disposition content-encoding \
    content-language content-length content-location content-range content-security-policy \
    content-type cross-origin-embedder-policy cross-origin-opener-policy \
    cross-origin-resource-policy date digest etag expires keep-alive last-modified link location \
    memento-datetime permissions-policy pragma referrer-policy refresh repr-digest retry-after \
    server strict-transport-security timing-allow-origin transfer-encoding vary via x-cache \
    x-content-type-options x-frame-options x-powered-by x-robots-tag x-xss-protection";

/// The request headers that choose what a server sends, and do not say who asks or from which page.
const HARMLESS_IN_REQUESTS: &str =
    "accept accept-encoding accept-language range sec-fetch-dest sec-fetch-mode user-agent";

/// Some tools keep a whole line as the name of a header that they cannot parse.
fn is_header_name(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}

/// Those of a request's `headers` that a log keeps. Their names are in lower case.
pub fn kept_of_request(
    headers: impl IntoIterator<Item = (String, String)>,
) -> Vec<(String, String)> {
    let mut bytes = 0;
    let is_kept = |(name, value): &(String, String)| {
        let is_harmless = HARMLESS_IN_REQUESTS.split(' ').any(|harmless| harmless == name);
        bytes += if is_harmless { name.len() + value.len() } else { 0 };
        is_harmless && HEADER_BYTES.check(bytes).is_ok()
    };
    headers.into_iter().filter(is_kept).collect()
}

/// The headers of a response, and who sent it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Response {
    /// The names of the headers whose values are left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<String>,
    /// The server's IP address, unless a proxy hid it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    /// The name of each header that is known to be harmless, in lower case, and its value.
    pub headers: Vec<(String, String)>,
    /// How many headers are not among `headers`.
    pub omitted: u64,
    /// The certificates that the server sent, its own first. The log keeps them as one PEM file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub certificates: Option<Fixity>,
    /// Why a header that can load something is left out, if one is. A record keeps that as a
    /// [`LeftOut`](crate::LeftOut), and not here.
    #[serde(skip)]
    pub omitted_load: Option<Omission>,
}

impl Response {
    /// What a log may keep of `head`.
    pub fn of(head: &Head) -> Self {
        let (mut response, mut bytes) = (Self::default(), 0);
        for (name, value) in &head.headers {
            let is_harmless = HARMLESS_IN_RESPONSES.split(' ').any(|harmless| harmless == name);
            let has_password = is_harmless && contains_password(value);
            let with_name = bytes + name.len() + ": \r\n".len();
            if is_harmless && !has_password && HEADER_BYTES.check(with_name + value.len()).is_ok() {
                response.headers.push((name.clone(), value.clone()));
                bytes = with_name + value.len();
                continue;
            }
            response.omitted += 1;
            if is_header_name(name) && HEADER_BYTES.check(with_name).is_ok() {
                response.names.push(name.clone());
                bytes = with_name;
            }
            if name == "refresh" || name == "link" {
                let reason = if has_password { Omission::Password } else { Omission::Limit };
                response.omitted_load = Some(reason);
            }
        }
        response
    }

    /// The last value of the header `name`.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().rfind(|(found, _)| found == name).map(|(_, value)| &**value)
    }
}
