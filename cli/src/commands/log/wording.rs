//! What several subcommands say alike.

use refseal_manifest::log::{FailureKind, Fetch, Omission};

/// How a fetch ended, in a few words.
pub fn ending(fetch: &Fetch) -> String {
    let status = fetch.status.map(|status| format!("status {status}"));
    let detail =
        fetch.failure.as_ref().map(|failure| &failure.reason).or(fetch.media_type.as_ref());
    status.iter().chain(detail).map(String::as_str).collect::<Vec<_>>().join(", ")
}

/// The option that would have let `fetch` go on, if there is one.
pub fn remedy(fetch: &Fetch) -> Option<&'static str> {
    let failure = fetch.failure.as_ref()?;
    match failure.kind {
        FailureKind::Unreachable if failure.reason.contains("UnknownIssuer") => Some(
            "the site's certificate authority is not known here; if you trust it, add it to the system's store, or on Linux name its PEM file in SSL_CERT_FILE",
        ),
        FailureKind::PrivateAddress => {
            Some("--allow-private lets addresses from documents and redirects reach such hosts")
        }
        FailureKind::Withheld => Some("--again stores content that was withheld"),
        FailureKind::Timeout => Some("--timeout SECONDS allows more time"),
        FailureKind::TooLarge => Some("--max-size BYTES allows a longer body"),
        _ => None,
    }
}

/// The way to see what no plain fetch can, if there is one.
pub fn remedy_for_blind_spot(reason: Omission) -> Option<&'static str> {
    match reason {
        Omission::Scripts => Some("--browser runs the scripts of a page"),
        Omission::Login => {
            Some("`refseal log login` signs in, and --browser --profile DIR uses that")
        }
        _ => None,
    }
}
