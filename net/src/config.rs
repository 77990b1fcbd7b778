//! The settings that every HTTP request shares.

use std::sync::Arc;

use refseal_readers::http::Head;
use ureq::config::ConfigBuilder;
use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;
use ureq::{Body, Proxy};

pub(crate) const USER_AGENT: &str = concat!("refseal/", env!("CARGO_PKG_VERSION"));

/// The cryptography of TLS.
#[expect(
    deprecated,
    reason = "timestamps need ring already, and aws-lc would be a second C library"
)]
pub(crate) fn cryptography() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// A client configuration that trusts the platform's roots, follows no redirect by itself and
/// takes every status as an answer. Callers add their time-outs.
pub(crate) fn shared(proxy: Option<Proxy>) -> ConfigBuilder<AgentScope> {
    let tls = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(cryptography())
        .root_certs(RootCerts::PlatformVerifier)
        .build();
    ureq::Agent::config_builder()
        .tls_config(tls)
        .proxy(proxy)
        .user_agent(USER_AGENT)
        .http_status_as_error(false)
        .max_redirects(0)
}

/// The status and headers of `response`. Bytes that are not UTF-8 are percent-encoded, which is
/// what browsers request when they meet them in a `Location`.
pub(crate) fn head(response: &Response<Body>) -> Head {
    let text = |bytes: &[u8]| {
        bytes.utf8_chunks().fold(String::new(), |text, chunk| {
            let escape = |text, byte| format!("{text}%{byte:02X}");
            chunk.invalid().iter().fold(text + chunk.valid(), escape)
        })
    };
    let headers = response.headers().iter();
    Head {
        status: response.status().as_u16(),
        headers: headers.map(|(name, value)| (name.to_string(), text(value.as_bytes()))).collect(),
    }
}
