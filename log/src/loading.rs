//! What one answer makes a browser load, as bindings that a record can have.

use std::collections::HashSet;

use encoding_rs::Encoding;
use refseal_core::{Components, Rules};
use refseal_readers::Destination;
use refseal_readers::loading::{Load, Loaded, PageRequest, Served};

use crate::http::{self, Link, MediaType};
use crate::{Fetch, Fixity, Omission, RecordError, RecordedBinding, Response};

/// HTTP Live Streaming (RFC 8216 §4), MPEG-DASH and Smooth Streaming.
const PLAYLIST_TYPES: [&str; 3] = ["mpegurl", "dash+xml", "ms-sstr+xml"];
const PLAYLIST_EXTENSIONS: [&str; 3] = [".m3u8", ".m3u", ".mpd"];

/// Words in the address of a login form. Many forms ask for a name first, and have no password field yet.
const LOGIN_WORDS: &str = "login log-in log_in logon signin sign-in sign_in sso saml oauth oauth2 \
    authorize authwall servicelogin wp-login";

const READ_AS: [Destination; 4] =
    [Destination::Document, Destination::Style, Destination::Script, Destination::Module];

/// One fetch, as the caller hands it in.
pub struct Retrieved {
    /// What happened.
    pub fetch: Fetch,
    /// The size and digest of the body, if the whole of one came.
    pub content: Option<Fixity>,
    /// That body as it was sent, if it [is needed](Fetch::needs_body).
    pub body: Vec<u8>,
}

/// A resource that a document loads.
pub(crate) struct WantedResource {
    pub request: PageRequest,
    /// Its binding, or why it cannot be fetched.
    pub binding: Result<RecordedBinding, Omission>,
}

/// What one answer loads.
#[derive(Default)]
pub(crate) struct AnswerLoads {
    /// With no repeats.
    pub wanted: Vec<WantedResource>,
    /// What is not known of it, or is not among `wanted`.
    pub omissions: Vec<Omission>,
    /// Whether it would load other addresses for a page in another folder.
    pub depends_on_page: bool,
}

impl Fetch {
    /// Whether its body must be read to tell what it loads, as the answer to `request`.
    pub fn needs_body(&self, request: &PageRequest) -> bool {
        let may_be_shown =
            |essence: String| essence.starts_with("text/") || essence.ends_with("xml");
        let is_page = request.destination() == Destination::Document;
        matches!(self.status, Some(200..300))
            && request.may_load_more()
            && (!is_page || self.essence().is_none_or(may_be_shown))
    }

    /// Its type and subtype, unless a browser would have to sniff them.
    pub(crate) fn essence(&self) -> Option<String> {
        Some(MediaType::extract(self.media_type.as_deref()?)?.essence)
    }
}

impl Retrieved {
    /// What it loads, as the answer to `request`.
    pub(crate) fn loads(&self, request: &PageRequest) -> AnswerLoads {
        let (fetch, mut loads) = (&self.fetch, AnswerLoads::default());
        let address = http::request_url(fetch.final_target(request.url()));
        let Some(address) = address.filter(|_| fetch.succeeded()) else { return loads };
        let mut seen = HashSet::new();
        if let Some(response) = &fetch.response
            && request.destination() == Destination::Document
        {
            loads.omissions.extend(response.omitted_load);
            let (html, media_type) = (headers_as_html(response), Some("text/html; charset=utf-8"));
            let served = Served { address: address.uri(), media_type, body: html.as_bytes() };
            loads.add(request.read(&served), &mut seen);
        }
        let body =
            if fetch.needs_body(request) { fetch.decoded(&self.body) } else { Some([][..].into()) };
        let Some(body) = body else {
            loads.omissions.push(Omission::Unread);
            return loads;
        };
        if is_playlist(fetch, address.components().path, &body) {
            loads.omissions.push(Omission::Segments);
        } else if request.may_load_more() {
            let served = Served {
                address: address.uri(),
                media_type: fetch.media_type.as_deref(),
                body: &body,
            };
            let loaded = request.read(&served);
            if loaded.runs_scripts && request.destination() == Destination::Document {
                loads.omissions.push(Omission::Scripts);
            }
            loads.add(loaded, &mut seen);
        }
        // What is preloaded and then read is fetched once.
        let is_read =
            |url: &str| READ_AS.iter().any(|role| seen.contains(&(url.to_owned(), *role)));
        loads
            .wanted
            .retain(|wanted| wanted.request.may_load_more() || !is_read(wanted.request.url()));
        loads
    }

    /// Whether `page` sent its visitor to a login form at another address.
    ///
    /// This is the answer for `target`, which is `page` itself or where a refresh sent its visitor.
    pub(crate) fn leads_to_login(&self, page: &str, target: &str) -> bool {
        self.fetch.is_login_at(page, self.fetch.final_target(target), &self.body)
    }
}

impl Fetch {
    /// Whether a visitor of `target`, who got `body` and ended up at `address`, was sent to a login form.
    pub fn is_login_at(&self, target: &str, address: &str, body: &[u8]) -> bool {
        let place = |url: &str| {
            let url = http::request_url(url)?;
            let Components { authority, path, .. } = url.components();
            Some((authority?.to_owned(), path.trim_end_matches('/').to_ascii_lowercase()))
        };
        let (Some(asked), Some(got)) = (place(target), place(address)) else {
            return false;
        };
        let names_login = |(host, path): &(String, String)| {
            let mut words = host.split('.').take(1).chain(path.split(['/', '.', ';']));
            words.any(|word| LOGIN_WORDS.split(' ').any(|known| known == word))
        };
        if !self.succeeded() || names_login(&asked) {
            return false;
        }
        let has_password_field = || {
            let mut text = self.decoded(body).unwrap_or_default().to_ascii_lowercase();
            text.retain(|byte| !byte.is_ascii_whitespace() && !b"\"'".contains(byte));
            memchr::memmem::find(&text, b"type=password").is_some()
        };
        // A site that only moves to HTTPS or to `www` may well have a login box beside its text.
        names_login(&got) || (asked.1 != got.1 && has_password_field())
    }
}

impl AnswerLoads {
    fn add(&mut self, loaded: Loaded, seen: &mut HashSet<(String, Destination)>) {
        self.depends_on_page |= loaded.loads.iter().any(|load| load.depends_on_page);
        if !loaded.unknown.is_empty() {
            self.omissions.push(Omission::Unread);
        }
        let document = loaded.document.as_ref();
        let references = Vec::from_iter(document.iter().flat_map(|document| document.references()));
        for Load { request, position, .. } in loaded.loads {
            let is_inline =
                matches!(Components::split(request.url()).scheme, Some("data" | "about"));
            if is_inline || !seen.insert((request.url().to_owned(), request.destination())) {
                continue;
            }
            let binding = match document.zip(position) {
                Some((document, position)) => {
                    RecordedBinding::in_document(document, references[position])
                }
                // It comes from a `data:` document or an import map, which give it no base of the page's.
                None => RecordedBinding::absolute(request.url(), Rules::Whatwg),
            };
            let binding = match binding {
                _ if !http::is_http(request.url()) => Err(Omission::NotHttp),
                Ok(binding) => Ok(binding),
                Err(RecordError::Password(_)) => Err(Omission::Password),
                Err(_) => Err(Omission::Limit),
            };
            self.wanted.push(WantedResource { request, binding });
        }
    }
}

/// The encoding that `<meta>`, `@charset` or an XML declaration names in the first 1,024 bytes of `text`.
pub(crate) fn declared_encoding(text: &[u8]) -> Option<&'static Encoding> {
    let start = String::from_utf8_lossy(&text[..text.len().min(1024)]).to_ascii_lowercase();
    let (_, rest) = start.split_once("charset").or_else(|| start.split_once(" encoding="))?;
    let label = rest
        .trim_start_matches([' ', '=', '"', '\''])
        .split([' ', '"', '\'', ';', '>', '/'])
        .next()?;
    Encoding::for_label(label.as_bytes())
}

fn is_playlist(fetch: &Fetch, path: &str, body: &[u8]) -> bool {
    let (essence, path) = (fetch.essence().unwrap_or_default(), path.to_ascii_lowercase());
    let is_named_so = PLAYLIST_EXTENSIONS.iter().any(|extension| path.ends_with(extension));
    PLAYLIST_TYPES.iter().any(|ending| essence.ends_with(ending))
        || body.starts_with(b"#EXTM3U")
        || (is_named_so && essence != "text/html")
}

/// The elements that load what the headers `Refresh` and `Link` do. HTML defines both alike.
fn headers_as_html(response: &Response) -> String {
    let quoted = |text: &str| format!("\"{}\"", text.replace('&', "&amp;").replace('"', "&quot;"));
    let mut html = String::new();
    if let Some(value) = response.header("refresh") {
        html += &format!("<meta http-equiv=refresh content={}>", quoted(value));
    }
    let values = response.headers.iter().filter(|(name, _)| name == "link");
    for link in values.flat_map(|(_, value)| Link::parse_all(value)).filter(Link::is_loaded) {
        let [relation, role] =
            ["rel", "as"].map(|name| quoted(link.parameter(name).unwrap_or_default()));
        if let Some(reference) = &link.reference {
            html += &format!("<link rel={relation} as={role} href={}>", quoted(reference));
        }
    }
    html
}
