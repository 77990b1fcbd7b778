//! An Internet shortcut of Windows, which has the form of an INI file.

use mail_parser::decoders::charsets::map::charset_decoder;
use refseal_core::Components;

use super::windows;
use crate::{ReadError, ReadOptions, Reading, Role, ScopeId};

pub(super) fn read(bytes: &[u8], options: ReadOptions, out: &mut Reading) -> Result<(), ReadError> {
    let text = out.begin_text("shortcut", bytes, options, |_| None)?;
    let (mut section, mut has_url) = (String::new(), false);
    let lines = text.lines().flat_map(|line| line.split('\r'));
    for (number, line) in (1..).zip(lines.map(str::trim)) {
        if let Some(name) = line.strip_prefix('[') {
            section = name.split(']').next().unwrap_or_default().trim().to_ascii_lowercase();
        }
        let Some((key, value)) = line.split_once('=') else { continue };
        let value = value.trim();
        let value =
            value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(value);
        let value = match &*section {
            "internetshortcut" => value.to_owned(),
            // Windows repeats here, in UTF-7, what its code page cannot express.
            "internetshortcut.w" => charset_decoder(b"utf-7")
                .map_or_else(String::new, |decode| decode(value.as_bytes())),
            _ => continue,
        };
        let url = windows::as_url(&value);
        let role = match &*key.trim().to_ascii_lowercase() {
            "url" if !url.is_empty() => Role::Link,
            // Other icons are found through the variables and folders of Windows.
            "iconfile" if Components::split(&url).scheme.is_some() => Role::Resource,
            _ => continue,
        };
        has_url |= role == Role::Link;
        out.push(&url, ScopeId::DOCUMENT, role, options.detail.then_some(number))?;
    }
    if has_url {
        Ok(())
    } else {
        Err(ReadError::damaged("it has no `URL` under `[InternetShortcut]`"))
    }
}
