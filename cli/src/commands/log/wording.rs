//! What several subcommands say alike.

use refseal_manifest::log::{FailureKind, Fetch};

/// How a fetch ended, in a few words.
pub fn ending(fetch: &Fetch) -> String {
    let status = fetch.status.map(|status| format!("status {status}"));
    let detail =
        fetch.failure.as_ref().map(|failure| &failure.reason).or(fetch.media_type.as_ref());
    status.iter().chain(detail).map(String::as_str).collect::<Vec<_>>().join(", ")
}

/// The option that would have let `fetch` go on, if there is one.
pub fn remedy(fetch: &Fetch) -> Option<&'static str> {
    match fetch.failure.as_ref()?.kind {
        FailureKind::PrivateAddress => {
            Some("--allow-private lets addresses from documents and redirects reach such hosts")
        }
        FailureKind::Withheld => Some("--again stores content that was withheld"),
        FailureKind::Timeout => Some("--timeout SECONDS allows more time"),
        FailureKind::TooLarge => Some("--max-size BYTES allows a longer body"),
        _ => None,
    }
}
