//! AppleDouble files, in which macOS packs what other systems have no place for: the Finder's
//! flags, extended attributes and resource forks. RFC 1740, appendix B, gives the layout.

use std::io::Read;

use super::{Body, Member, Members, Span};

/// What the Finder puts beside the folder that it compresses.
const FINDER_FOLDER: &str = "__MACOSX/";

/// Whether the first segment of `path` is one that only macOS's packing should have.
pub fn has_apple_name(path: &str) -> bool {
    path.starts_with("._") || format!("{path}/").starts_with(FINDER_FOLDER)
}

/// Whether `member` is named for another member, and is laid out as macOS writes such files: a
/// header, the Finder's information, a resource fork, and nothing else.
pub fn is_apple_double(member: &Member, members: &Members, archive: Span) -> bool {
    let path = member.path.strip_prefix(FINDER_FOLDER).unwrap_or(&member.path);
    let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    let (Body::File(data), Some(owner)) = (&member.body, name.strip_prefix("._")) else {
        return false;
    };
    let mut header = [0; 50];
    if !(path == "._." || members.has(&[folder, owner].concat()))
        || data.open(archive).read_exact(&mut header).is_err()
    {
        return false;
    }
    let (numbers, _) = header[26..].as_chunks();
    let numbers: Vec<_> = numbers.iter().map(|it| u64::from(u32::from_be_bytes(*it))).collect();
    header[..26] == *b"\0\x05\x16\x07\0\x02\0\0Mac OS X        \0\x02"
        && matches!(numbers[..], [9, 50, info @ (32..), 2, fork_at, fork]
            if fork_at == 50 + info && fork_at + fork == data.size)
}
