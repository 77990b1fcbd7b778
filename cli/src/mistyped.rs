//! Command lines on which the parser's own error would mislead, or show a secret.

use clap::Command;
use clap::error::{ContextKind, ErrorKind};

use crate::outcome::Failure;
use refseal_net::is_url;

/// What other programs call the key that a signature is checked with.
const FOR_TRUST: [&str; 3] = ["--key", "--pubkey", "--public-key"];

/// Refuses those. Any other error is left to the parser.
pub fn check(program: &Command) -> Result<(), Failure> {
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    let text: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
    // The parser may take the value of a header for a path, which an error would then show.
    let is_split = |at: usize| {
        let is_header = text[at].starts_with("--header=") || (at > 0 && text[at - 1] == "--header");
        let is_value = |next: &str| !next.starts_with("--") && !is_url(next);
        is_header && text[at].ends_with(':') && text.get(at + 1).is_some_and(|it| is_value(it))
    };
    if (0..text.len()).any(is_split) {
        return Err(split_header());
    }
    let parsed = program.clone().try_get_matches().err();
    let error = parsed.filter(|error| error.kind() == ErrorKind::UnknownArgument);
    let Some(word) = error.and_then(|it| Some(it.get(ContextKind::InvalidArg)?.to_string())) else {
        return Ok(());
    };
    let command = words.iter().fold(program, |it, word| it.find_subcommand(word).unwrap_or(it));
    let takes_trust = command.get_arguments().any(|it| it.get_long() == Some("trust"));
    if takes_trust && FOR_TRUST.contains(&&*word) {
        return Err(Failure::refused(format_args!(
            "`{}` has no option {word}",
            command.get_name()
        ))
        .hint("--trust names the public keys whose signatures count"));
    }
    // Without quotes, a shell splits a header into several arguments.
    let has_header = words.iter().any(|it| it.as_encoded_bytes().starts_with(b"--header"));
    if has_header && !word.starts_with("--") {
        return Err(split_header());
    }
    Ok(())
}

fn split_header() -> Failure {
    Failure::refused("there is an argument that may be a part of a header")
        .hint("put the header in quotes, as in --header 'Authorization: Bearer TOKEN'")
}
