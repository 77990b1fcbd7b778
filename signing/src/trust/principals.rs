//! The first field of an `allowed_signers` line, which says whose key it is.

use super::pattern;

/// The options without a value in `allowed_signers` and in `authorized_keys` (sshd(8)), apart from a
/// leading `no-`.
const FLAGS: [&str; 9] = [
    "agent-forwarding",
    "cert-authority",
    "port-forwarding",
    "pty",
    "restrict",
    "touch-required",
    "user-rc",
    "verify-required",
    "x11-forwarding",
];

/// Reads a list of principals.
///
/// OpenSSH takes any first field for one, but it then asks for the signer's name, which refseal does
/// not. So a restriction in this place would restrict nothing, and it is refused.
pub(super) fn parse(field: &str) -> Result<Vec<String>, String> {
    let quoted = field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let names: Vec<_> =
        quoted.unwrap_or(field).split(',').filter(|name| !name.is_empty()).collect();
    if names.is_empty() {
        return Err("it has no principal".into());
    }
    if quoted.is_none() {
        names.iter().try_for_each(|name| check_unquoted(name))?;
    }
    if names.iter().any(|name| name.contains('"')) {
        return Err("quotation marks must enclose the whole list of principals".into());
    }
    Ok(names.into_iter().map(String::from).collect())
}

fn check_unquoted(name: &str) -> Result<(), String> {
    if name.starts_with('@') {
        return Err(format!(
            "`{name}` is a marker of known_hosts and no principal; revoked keys go in a list of \
             their own, and an authority has the option `cert-authority`"
        ));
    }
    // Such as `//` or `;`, with which other files start a comment.
    if !name
        .trim_start_matches('!')
        .starts_with(|first: char| first.is_alphanumeric() || "*?_".contains(first))
    {
        return Err(format!(
            "`{name}` does not start as a principal does; a comment starts with `#`, and an unusual \
             name needs quotation marks"
        ));
    }
    let lower = name.to_ascii_lowercase();
    if name.contains('=') || FLAGS.contains(&lower.trim_start_matches("no-")) {
        return Err(format!(
            "it has the option `{}` but no principal before it; if that is a name, put the list of \
             principals in quotation marks",
            name.split('=').next().unwrap_or(name)
        ));
    }
    Ok(())
}

/// The principals that the negated ones leave some name to. `a,!*` has none.
pub(super) fn effective(principals: &[String]) -> Vec<String> {
    // Each try is a name that fits the principal and that a negation is unlikely to match.
    let fillers = ["\0".repeat(64), "\0".to_owned(), String::new()];
    let admits_a_name = |principal: &&String| {
        let mut names =
            fillers.iter().map(|filler| principal.replace('*', filler).replace('?', "\0"));
        names.any(|name| !name.is_empty() && pattern::matches_list(principals, &name))
    };
    principals.iter().filter(|name| !name.starts_with('!')).filter(admits_a_name).cloned().collect()
}
