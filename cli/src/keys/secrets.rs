//! Keeps a private key or a passphrase that was put in the wrong place out of all that is printed.

use std::path::Path;

use refseal_manifest::signing::find_private_key;

use crate::outcome::Failure;

/// The options that take a secret's file, each with what to do with the secret itself.
const FILES_OF_SECRETS: [(&str, &str); 2] = [
    ("--key", "to use a key from a variable: printenv NAME | refseal … --key /dev/stdin"),
    ("--passphrase-file", "to use a passphrase from a variable, set REFSEAL_PASSPHRASE"),
];

/// Refuses a command line that contains a secret. This comes before the arguments are parsed, because
/// the parser's errors quote them, and a command could sign one or make it the name of a file.
pub fn check_arguments() -> Result<(), Failure> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    // Without quotes, a shell splits a key into several arguments.
    let line = arguments.join(" ".as_ref());
    let variable = |name| (name, std::env::var_os(name).unwrap_or_default());
    let places = [("the command line", line), variable("REFSEAL_HOME"), variable("REFSEAL_CONFIG")];
    for (place, text) in places {
        if find_private_key(&text.to_string_lossy()).is_some() {
            return Err(Failure::refused(format_args!("{place} contains a private key"))
                .hint("give the path of a key's file, never its text")
                .hint(FILES_OF_SECRETS[0].1));
        }
    }
    for (index, argument) in arguments.iter().take_while(|word| *word != "--").enumerate() {
        for (option, _) in FILES_OF_SECRETS {
            let value = match argument.to_str().and_then(|word| word.strip_prefix(option)) {
                Some("") => arguments.get(index + 1).map(Path::new),
                rest => rest.and_then(|rest| rest.strip_prefix('=')).map(Path::new),
            };
            value.map(|value| check_file_of_secret(option, value)).transpose()?;
        }
    }
    Ok(())
}

/// Anything can be a passphrase or a seed, so the value of an option that takes a secret's file is
/// shown only if it is a file.
pub fn check_file_of_secret(option: &str, value: &Path) -> Result<(), Failure> {
    let Some((_, hint)) = FILES_OF_SECRETS.iter().find(|(name, _)| *name == option) else {
        return Ok(());
    };
    refseal_system::find_input(value).map_err(|cause| {
        Failure::refused(format_args!("cannot read the file that {option} names: {cause}"))
            .hint("its value is not shown, in case it is the secret itself")
            .hint(hint)
    })
}
