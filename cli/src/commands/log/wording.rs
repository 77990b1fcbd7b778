//! What several subcommands say alike.

use refseal_manifest::log::{FailureKind, Fetch};

/// Names records by their rising numbers: `record 4`, or `records 1-3, 7`.
pub fn records(numbers: impl IntoIterator<Item = u64>) -> String {
    let numbers = Vec::from_iter(numbers);
    let run = |run: &[u64]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let runs: Vec<_> = numbers.chunk_by(|one, next| one + 1 == *next).map(run).collect();
    format!("record{} {}", if numbers.len() == 1 { "" } else { "s" }, runs.join(", "))
}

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
        FailureKind::Timeout => Some("--timeout SECONDS allows more time"),
        FailureKind::TooLarge => Some("--max-size BYTES allows a longer body"),
        _ => None,
    }
}
