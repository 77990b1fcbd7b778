//! What a browser makes of an HTTP response. The caller makes the requests.

pub mod limits;
mod link;
mod media_type;
mod syntax;

use refseal_core::{Base, BaseSource, Binding, Components, Rules, has_password};

use self::limits::REDIRECTS;
pub use self::link::Link;
pub use self::media_type::MediaType;
pub use self::syntax::{parameters, split};

/// The status and the headers of a response.
#[derive(Clone, Debug, Default)]
pub struct Head {
    /// The status code.
    pub status: u16,
    /// The name of each header, in lower case, and its value.
    pub headers: Vec<(String, String)>,
}

impl Head {
    /// The value of each header called `name`.
    pub fn values<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.headers.iter().filter(move |(found, _)| found == name).map(|(_, value)| &**value)
    }

    /// Those values as one list, if there are any.
    pub fn joined(&self, name: &str) -> Option<String> {
        self.values(name).map(str::to_owned).reduce(|list, value| format!("{list}, {value}"))
    }

    /// The media type, unless a browser would have to sniff it.
    pub fn media_type(&self) -> Option<MediaType> {
        MediaType::extract(&self.joined("content-type")?)
    }

    /// The links in all `Link` headers.
    pub fn links(&self) -> impl Iterator<Item = Link> {
        self.values("link").flat_map(Link::parse_all)
    }

    /// Whether a firewall answered in the site's place, with a test that only a browser can pass.
    /// These are the headers by which Cloudflare, Vercel and AWS WAF say so.
    pub fn is_bot_challenge(&self) -> bool {
        let is_challenge = |value: &str| matches!(value.trim(), "challenge" | "captcha");
        let names = ["cf-mitigated", "x-vercel-mitigated", "x-amzn-waf-action"];
        self.status != 200 && names.iter().any(|name| self.values(name).any(is_challenge))
    }

    /// Whether the status sends the client to the `Location`.
    pub fn is_redirect(&self) -> bool {
        matches!(self.status, 301..=303 | 307 | 308) && self.values("location").next().is_some()
    }
}

/// Why a redirect is not followed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RedirectError {
    /// There are more than [`REDIRECTS`].
    #[error("there were more than {} redirects", REDIRECTS.most)]
    TooMany,
    /// Its `Location` headers differ.
    #[error("a redirect has several locations")]
    SeveralLocations,
    /// Its `Location` is no URL.
    #[error("the location of a redirect does not resolve")]
    Unresolvable,
    /// Its `Location` contains a password.
    #[error("a redirect leads to a URL with a password in it")]
    Password,
}

impl From<RedirectError> for std::io::Error {
    fn from(error: RedirectError) -> Self {
        Self::other(error)
    }
}

/// Whether `url` is an `http` or `https` URL with a host. Browsers would find one in `http:g` and
/// `http:///g` too, which is not what those say under the RFCs.
pub fn is_http(url: &str) -> bool {
    let Components { scheme, authority, .. } = Components::split(url);
    let is_named = |name| scheme.is_some_and(|scheme| scheme.eq_ignore_ascii_case(name));
    (is_named("http") || is_named("https")) && authority.is_some_and(|found| !found.is_empty())
}

/// The URL that is requested for `target`, which is also the base of a `Location` in the response.
pub fn request_url(target: &str) -> Option<Base> {
    Base::new(target, BaseSource::Retrieval, Rules::Whatwg).ok()
}

/// Calls `request` for `url`, and again for each redirect, with that redirect's status and binding.
/// Gives the first response that is not a redirect.
pub fn follow<T, E: From<RedirectError>>(
    url: &str,
    mut request: impl FnMut(&str, Option<(u16, &Binding)>) -> Result<(Head, T), E>,
) -> Result<(Head, T), E> {
    let (mut url, mut count) = (url.to_owned(), 0);
    let mut response = request(&url, None)?;
    while response.0.is_redirect() {
        let head = response.0;
        let location = head.values("location").next().unwrap_or_default();
        if head.values("location").any(|other| other != location) {
            return Err(RedirectError::SeveralLocations.into());
        }
        count += 1;
        REDIRECTS.check(count).map_err(|_| RedirectError::TooMany)?;
        let binding = request_url(&url).ok_or(RedirectError::Unresolvable)?.bind(location);
        if has_password(location) || binding.target().is_ok_and(has_password) {
            return Err(RedirectError::Password.into());
        }
        url = binding.target().map_err(|_| RedirectError::Unresolvable)?.to_owned();
        response = request(&url, Some((head.status, &binding)))?;
    }
    Ok(response)
}
