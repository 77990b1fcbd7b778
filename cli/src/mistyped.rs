//! Command lines on which the parser's own error would mislead, or show a secret.

use clap::Command;
use clap::error::{ContextKind, ErrorKind};

use crate::outcome::Failure;

/// What other programs call the key that a signature is checked with.
const FOR_TRUST: [&str; 3] = ["--key", "--pubkey", "--public-key"];

/// Refuses those. Any other error is left to the parser.
pub fn check(program: &Command) -> Result<(), Failure> {
    let parsed = program.clone().try_get_matches().err();
    let error = parsed.filter(|error| error.kind() == ErrorKind::UnknownArgument);
    let Some(word) = error.and_then(|it| Some(it.get(ContextKind::InvalidArg)?.to_string())) else {
        return Ok(());
    };
    let words: Vec<_> = std::env::args_os().skip(1).collect();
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
        return Err(Failure::refused(
            "there is an argument too many, which may be a part of a header",
        )
        .hint("put the header in quotes, as in --header 'Authorization: Bearer TOKEN'"));
    }
    Ok(())
}
