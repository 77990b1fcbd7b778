//! The members of an archive, under names that mean one thing to every program.

use super::data::Packing;
use super::{Data, limits};
use refseal_common::ReadError;

/// One thing that an archive contains.
pub struct Member {
    /// Relative and `/`-separated, with no empty, `.` or `..` segment.
    pub path: String,
    /// What is there.
    pub body: Body,
}

/// What a member is.
#[derive(Clone)]
pub enum Body {
    /// A regular file.
    File(Data),
    /// A folder.
    Folder,
    /// A symlink, with its text.
    Link(Box<[u8]>),
    /// Something whose content cannot be read, and why.
    Special(&'static str),
}

/// Members in the archive's own order, with an index by path.
#[derive(Default)]
pub struct Members {
    list: Vec<Member>,
    /// Positions in `list`, sorted by path.
    sorted: Vec<u32>,
    name_bytes: usize,
    /// The first name in a ZIP that is not UTF-8, with escapes for its other bytes.
    pub legacy_name: Option<String>,
}

impl Members {
    /// Adds the member that the archive calls `name`.
    pub(super) fn add(&mut self, name: &[u8], body: Body) -> Result<(), ReadError> {
        limits::MEMBERS.check(self.list.len() + 1)?;
        let path = path_of(name)?;
        let body = match body {
            Body::Folder if path.is_empty() => return Ok(()),
            _ if path.is_empty() => return Err(ReadError::damaged("it has a member with no name")),
            Body::File(data) if name.ends_with(b"/") && data.size == 0 => Body::Folder,
            Body::File(_) | Body::Link(_) if name.ends_with(b"/") => return Err(both(&path)),
            _ if str::from_utf8(name).is_err() => Body::Special("its name is not UTF-8"),
            body => body,
        };
        self.name_bytes += path.len();
        self.name_bytes += match &body {
            Body::Link(text) => text.len(),
            Body::File(Data { packing: Packing::Sparse(sparse), .. }) => sparse.memory(),
            _ => 0,
        };
        limits::NAME_BYTES.check(self.name_bytes)?;
        self.list.push(Member { path, body });
        Ok(())
    }

    /// Builds the index, and refuses paths that unpacking would settle by order or by program.
    pub(super) fn index(mut self) -> Result<Self, ReadError> {
        self.sorted = (0..self.list.len() as u32).collect();
        self.sorted.sort_by_key(|&index| &self.list[index as usize].path);
        for (rank, &index) in self.sorted.iter().enumerate() {
            let Member { path, body } = &self.list[index as usize];
            let next = self.ranked(rank + 1).filter(|next| next.path == *path);
            match (body, next.map(|next| &next.body)) {
                (Body::Folder, None | Some(Body::Folder)) => continue,
                (Body::Folder, _) | (_, Some(Body::Folder)) => return Err(both(path)),
                (_, Some(_)) => {
                    return Err(ReadError::Ambiguous(format!("it contains `{path}` twice")));
                }
                (_, None) => {}
            }
            match (body, self.first_under(path)) {
                (_, None) => {}
                (Body::Link(_), Some(Member { path: inner, .. })) => {
                    let reason = format!("its member `{inner}` lies under the symlink `{path}`");
                    return Err(ReadError::Ambiguous(reason));
                }
                (_, Some(_)) => return Err(both(path)),
            }
        }
        Ok(self)
    }

    /// Every member.
    pub fn all(&self) -> &[Member] {
        &self.list
    }

    /// The content of the file at `path`.
    pub fn file(&self, path: &str) -> Option<&Data> {
        if let Body::File(data) = self.body(path)? { Some(data) } else { None }
    }

    /// What is at `path`.
    pub fn body(&self, path: &str) -> Option<&Body> {
        self.first_from(path).filter(|member| member.path == path).map(|member| &member.body)
    }

    /// Whether there is a member at `path`, or under it.
    pub(super) fn has(&self, path: &str) -> bool {
        self.body(path).is_some() || self.first_under(path).is_some()
    }

    fn first_under(&self, path: &str) -> Option<&Member> {
        let folder = format!("{path}/");
        self.first_from(&folder).filter(|member| member.path.starts_with(&folder))
    }

    fn ranked(&self, rank: usize) -> Option<&Member> {
        self.sorted.get(rank).map(|&index| &self.list[index as usize])
    }

    fn first_from(&self, path: &str) -> Option<&Member> {
        self.ranked(self.sorted.partition_point(|&index| *self.list[index as usize].path < *path))
    }
}

fn both(path: &str) -> ReadError {
    ReadError::Ambiguous(format!("it contains `{path}` both as a file and as a folder"))
}

/// Refuses `a/` and `a/.` as the name of anything but a folder.
pub(super) fn check_file_name(name: &[u8]) -> Result<(), ReadError> {
    match name.rsplit(|&byte| byte == b'/').next() {
        Some(b"" | b".") => Err(ReadError::unusual("the name of a folder for a file")),
        _ => Ok(()),
    }
}

/// Packers keep a `./` or a `//` that was typed, as in `./site/.`. More of them only make a name
/// longer than its path, until unpackers cut it short or pass over it.
pub(super) fn check_padding(name: &[u8]) -> Result<(), ReadError> {
    let segments = name.strip_suffix(b"/").unwrap_or(name).split(|&byte| byte == b'/');
    match segments.filter(|segment| matches!(*segment, b"" | b".")).count() {
        ..=4 => Ok(()),
        _ => Err(ReadError::unusual("a name with more than four empty or `.` segments")),
    }
}

/// A member's name without the segments that say nothing, such as a leading `./`.
pub(super) fn path_of(name: &[u8]) -> Result<String, ReadError> {
    let text = str::from_utf8(name).map_or_else(|_| name.escape_ascii().to_string(), str::to_owned);
    let flaw = match name {
        [b'/', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', b'/' | b'\\', ..] => "is absolute",
        _ if text.split(['/', '\\']).any(|segment| segment == "..") => "has a `..` segment",
        _ if name.contains(&0) => "has a NUL, at which only some programs end it",
        _ => {
            let segments = text.split('/').filter(|segment| !matches!(*segment, "" | "."));
            return Ok(segments.collect::<Vec<_>>().join("/"));
        }
    };
    Err(ReadError::Ambiguous(format!("the path of its member `{text}` {flaw}")))
}
