//! What keeps a client from being set up.

/// Why no request can be made. No message repeats an address, which may contain a password.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// The address cannot be requested, for this reason.
    #[error("{0}")]
    Url(&'static str),
    /// The variable or option of this name does not name a proxy that can be used.
    #[error("{0} is not the URL of an http or https proxy")]
    Proxy(&'static str),
    /// A proxy was named while the guard on private addresses is on.
    #[error("--proxy hides which address is reached, so it needs --allow-private")]
    GuardedProxy,
    /// Credentials would cross a network unencrypted.
    #[error("headers are not sent over plain http, except to this machine")]
    PlainHttp,
    /// Credentials for this host would pass a proxy unencrypted.
    #[error("headers are not sent over plain http through a proxy")]
    PlainProxy(String),
}
