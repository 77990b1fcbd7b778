//! Patterns, as ssh_config(5) defines them.

/// Whether `name` matches a pattern of `list`, and none of those that `!` negates.
pub(super) fn matches_list(list: impl IntoIterator<Item: AsRef<str>>, name: &str) -> bool {
    let mut matched = false;
    for pattern in list {
        let pattern = pattern.as_ref();
        match pattern.strip_prefix('!') {
            Some(negated) if matches(negated.as_bytes(), name.as_bytes()) => return false,
            Some(_) => {}
            None => matched |= matches(pattern.as_bytes(), name.as_bytes()),
        }
    }
    matched
}

/// `*` stands for any bytes and `?` for one. Only the latest `*` ever needs to take more.
pub(super) fn matches(mut pattern: &[u8], mut name: &[u8]) -> bool {
    let mut latest_star: Option<(&[u8], &[u8])> = None;
    loop {
        (pattern, name) = match (pattern, name, latest_star) {
            ([b'*', after @ ..], ..) => *latest_star.insert((after, name)),
            ([], [], _) => return true,
            ([wanted, after @ ..], [found, rest @ ..], _) if wanted == found || *wanted == b'?' => {
                (after, rest)
            }
            (_, _, Some((after, [_, rest @ ..]))) => *latest_star.insert((after, rest)),
            _ => return false,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_needs_one_match_and_no_negated_one() {
        let matches = |list: &str| matches_list(list.split(','), "refseal");
        for list in ["refseal", "git,refseal", "*", "ref*", "r?fseal", "*e*l*", "!git,*", "**l"] {
            assert!(matches(list), "{list}");
        }
        for list in
            ["", "git", "Refseal", "refsea", "refseal?", "*e", "*,!ref*", "!git", " refseal"]
        {
            assert!(!matches(list), "{list}");
        }
    }
}
