//! Keeps a private key or a passphrase that was put in the wrong place out of all that is printed.

use std::path::Path;

use refseal_manifest::signing::find_private_key;

use crate::outcome::Failure;

/// The options that take a secret's file, each with what to do with the secret itself.
const FILES_OF_SECRETS: [(&str, &str); 2] = [
    ("--key", "to use a key from a variable: printenv NAME | refseal … --key /dev/stdin"),
    ("--passphrase-file", "to use a passphrase from a variable, set REFSEAL_PASSPHRASE"),
];

/// Refuses a command line that holds a secret. This comes before the arguments are parsed, because
/// the parser's errors quote them, and a command could sign one or make it the name of a file.
pub fn check_arguments() -> Result<(), Failure> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    // Without quotes, a shell splits a key into several arguments.
    let line = arguments.join(" ".as_ref());
    let home = std::env::var_os("REFSEAL_HOME").unwrap_or_default();
    for (place, text) in [("the command line", line), ("REFSEAL_HOME", home)] {
        if find_private_key(&text.to_string_lossy()).is_some() {
            return Err(Failure::refused(format_args!("{place} holds a private key"))
                .hint("give the path of a key's file, never its text")
                .hint(FILES_OF_SECRETS[0].1));
        }
    }
    // Anything can be a passphrase or a seed, so these values are shown only if they are files.
    for (index, argument) in arguments.iter().take_while(|word| *word != "--").enumerate() {
        for (option, hint) in FILES_OF_SECRETS {
            let value = match argument.to_str().and_then(|word| word.strip_prefix(option)) {
                Some("") => arguments.get(index + 1).map(Path::new),
                rest => rest.and_then(|rest| rest.strip_prefix('=')).map(Path::new),
            };
            if let Some(Err(cause)) = value.map(refseal_system::find_input) {
                let message = format!("cannot read the file that {option} names: {cause}");
                return Err(Failure::refused(message)
                    .hint("its value is not shown, in case it is the secret itself")
                    .hint(hint));
            }
        }
    }
    Ok(())
}
