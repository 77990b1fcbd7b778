//! What a record keeps of one HTTP response, besides its status and body.

use serde::{Deserialize, Serialize};

use crate::Fixity;
use crate::Omission;
use crate::binding::holds_password;
use crate::http::Head;
use crate::limits::HEADER_BYTES;

/// Whoever reads a header with one of these in its name could act as the visitor. Proxies, frameworks
/// and archives repeat cookies under names of their own, such as `x-middleware-set-cookie`.
const SECRET_WORDS: &str = "cookie authorization authentication token secret password session csrf \
    xsrf jwt api-key apikey";

/// The headers of a response, and who sent it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Response {
    /// The server's IP address, unless a proxy hid it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    /// The name of each header, in lower case, and its value.
    pub headers: Vec<(String, String)>,
    /// How many headers are left out: cookies and tokens, those with a password, and those past the limit.
    pub omitted: u64,
    /// The certificates that the server sent, its own first. The log keeps them as one PEM file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub certificates: Option<Fixity>,
    /// Why a header that can load something is left out, if one is. A record keeps that as a
    /// [`LeftOut`](super::LeftOut), and not here.
    #[serde(skip)]
    pub omitted_load: Option<Omission>,
}

impl Response {
    /// The headers of `head` that a log may keep.
    pub fn of(head: &Head) -> Self {
        let (mut response, mut bytes) = (Self::default(), 0);
        for (name, value) in &head.headers {
            let with_it = bytes + name.len() + value.len() + ": \r\n".len();
            if SECRET_WORDS.split(' ').any(|word| name.contains(word))
                || holds_password(value)
                || HEADER_BYTES.check(with_it).is_err()
            {
                response.omitted += 1;
                if name == "refresh" || name == "link" {
                    let why =
                        if holds_password(value) { Omission::Password } else { Omission::Limit };
                    response.omitted_load = Some(why);
                }
            } else {
                response.headers.push((name.clone(), value.clone()));
                bytes = with_it;
            }
        }
        response
    }

    /// The last value of the header `name`.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().rfind(|(found, _)| found == name).map(|(_, value)| &**value)
    }
}
