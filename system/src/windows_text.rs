//! How Windows reads names, paths and commands. This is only text, so every system tests it.

#![cfg_attr(not(windows), expect(unreachable_pub))]

/// Why Windows cannot even open a file with this name. `:` names a stream or a drive.
pub(crate) fn character_flaw(name: &str) -> Option<&'static str> {
    name.contains(|character| character < ' ' || r#"<>:"\|?*"#.contains(character))
        .then_some(r#"Windows allows no control character and none of <>:"\|?* in a name"#)
}

/// Why the usual programs of Windows cannot use a file with this name.
pub fn name_flaw(name: &str) -> Option<&'static str> {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let is_port = ["COM", "LPT"]
        .iter()
        .filter_map(|port| stem.strip_prefix(port))
        .any(|number| number.chars().count() == 1 && "123456789¹²³".contains(number));
    if is_port || ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&&*stem) {
        Some("Windows keeps this name for a device")
    } else if name.ends_with(['.', ' ']) {
        Some("Windows drops a dot or a space at the end of a name")
    } else {
        character_flaw(name)
    }
}

/// A symlink's target as Unix would have it. One that starts with a drive is absolute.
pub(crate) fn link_text(target: &[u8]) -> Vec<u8> {
    let root = matches!(target, [_, b':', ..]).then_some(b'/');
    root.into_iter()
        .chain(target.iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }))
        .collect()
}

/// Windows drops `name/..` from a symlink's text. Unix first follows `name`, if that is a symlink too.
pub(crate) fn link_flaw(text: &[u8]) -> Option<&'static str> {
    let segments = text.split(|&byte| byte == b'/');
    let mut from_first_name = segments.skip_while(|name| matches!(*name, b"" | b"." | b".."));
    (!text.starts_with(b"/") && from_first_name.any(|name| name == b"..")).then_some(
        "it is a symlink with `..` after a name, which Windows and Unix follow differently",
    )
}

/// The reverse of [`link_text`].
pub(crate) fn link_target(text: &str) -> String {
    let has_drive = matches!(text.as_bytes(), [b'/', _, b':', ..]);
    text[usize::from(has_drive)..].replace('/', "\\")
}

/// A backslash separates folders, unless it escapes a character that a name can contain.
pub fn with_slashes(typed: &str) -> String {
    let mut parts = typed.split('\\');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| {
        text + if part.starts_with(['[', ']', '{', '}', ',', '!']) { "\\" } else { "/" } + part
    })
}

/// Double quotes serve both `cmd` and PowerShell, but each acts on some characters inside them. A
/// word with one of those is quoted for PowerShell, which also takes curved quotes for quotes.
pub fn quoted(word: &str) -> String {
    if !word.contains(['"', '“', '”', '„', '$', '`', '%', '!']) && !word.ends_with('\\') {
        return format!("\"{word}\"");
    }
    let times = |character| 1 + usize::from("'‘’‚‛".contains(character));
    let inside: String = word
        .chars()
        .flat_map(|character| std::iter::repeat_n(character, times(character)))
        .collect();
    format!("'{inside}'")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_mean_something_else_are_known() {
        let flawed =
            "a:b|C:x|a\\b|a?|a\tb|a.|a |NUL|nul.txt|aux.tar.gz|Con .html|com1|LPT².x|CONIN$";
        flawed.split('|').for_each(|name| assert!(name_flaw(name).is_some(), "{name}"));
        let fine = "a.b|.a| a|null|com|com10|a.nul|console.html|契約書.txt|a#%&'~[1]";
        fine.split('|').for_each(|name| assert_eq!(name_flaw(name), None, "{name}"));
    }

    #[test]
    fn a_link_has_the_text_that_it_has_on_unix_and_a_drive_is_a_root() {
        for (target, text) in [
            (r"..\a\b.html", "../a/b.html"),
            (r"\etc\hosts", "/etc/hosts"),
            (r"C:\site\a", "/C:/site/a"),
            (r"C:a", "/C:a"),
            (r"\\server\share", "//server/share"),
        ] {
            assert_eq!(link_text(target.as_bytes()), text.as_bytes());
            assert_eq!(link_target(text), target);
        }
    }

    #[test]
    fn a_link_that_climbs_out_of_a_named_folder_is_known() {
        for text in ["sub/../../page.html", "../a/b/.."] {
            assert!(link_flaw(text.as_bytes()).is_some(), "{text}");
        }
        for text in ["../../a", "./../a/b", "a/..b", "/a/../b"] {
            assert_eq!(link_flaw(text.as_bytes()), None, "{text}");
        }
    }

    #[test]
    fn a_typed_backslash_separates_folders_unless_it_escapes() {
        assert_eq!(with_slashes(r".\drafts\*.html"), "./drafts/*.html");
        assert_eq!(with_slashes(r"drafts\"), "drafts/");
        assert_eq!(with_slashes(r"\!a\b\[1\]"), r"\!a/b\[1\]");
    }

    #[test]
    fn a_quoted_word_runs_nothing() {
        assert_eq!(quoted("/a & b's.html"), "\"/a & b's.html\"");
        assert_eq!(quoted("/$(a)'b’c"), "'/$(a)''b’’c'");
    }
}
