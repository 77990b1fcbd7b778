//! tar, in the forms that real packers write. Every other form is refused by name.
//!
//! The tar crate is not used, because it merges or passes over the very headers that must be judged.

mod extensions;
mod header;
mod sparse;

use std::collections::HashMap;
use std::io::Read;

use extensions::Extensions;
pub(super) use header::check_is_no_tar;
use header::{BLOCK, Form, Header, is_zeros};
pub(super) use sparse::Sparse;

use super::data::Packing;
use super::members::{check_file_name, check_padding, path_of};
use super::{Body, CUT_SHORT, Data, Members, Span, limits};
use refseal_common::READ_STEP;
use refseal_common::ReadError;

/// Lists the members of a tar that is not compressed.
pub fn read_tar(archive: Span) -> Result<Members, ReadError> {
    let (members, positions) = Default::default();
    let mut scan = Scan { size: archive.size(), rest: archive, members, positions };
    let mut extensions = Extensions::default();
    loop {
        let (at, mut block) = (scan.position(), [0; BLOCK]);
        scan.rest.read_exact(&mut block)?;
        match (header::has_checksum(&block), at) {
            _ if is_zeros(&block) => break,
            (true, 0) => header::check_first_name(&block)?,
            (true, _) => {}
            (false, 0) => return Err(ReadError::damaged("it is not a tar archive")),
            (false, _) => {
                return Err(ReadError::Damaged(format!("its header at byte {at} is damaged")));
            }
        }
        let name = String::from_utf8_lossy(header::before_nul(&block[..100]));
        let header = Header::parse(&block).map_err(ReadError::in_member(&name))?;
        match header.kind {
            b'g' if at == 0 => Extensions::default().take_in(b'g', &scan.extension(&header)?)?,
            b'g' => return Err(ReadError::unusual("a global header that is not its first header")),
            b'x' | b'L' | b'K' => extensions.take_in(header.kind, &scan.extension(&header)?)?,
            _ => scan.member(&block, &header, &std::mem::take(&mut extensions))?,
        }
    }
    if !extensions.kinds.is_empty() {
        return Err(ReadError::unusual("an extended header with no member after it"));
    }
    check_end(scan.rest)?;
    scan.members.index()
}

struct Scan<'a> {
    size: u64,
    rest: Span<'a>,
    members: Members,
    /// Where each path is in `members`, for hard links.
    positions: HashMap<String, usize>,
}

impl Scan<'_> {
    fn position(&self) -> u64 {
        self.size - self.rest.size()
    }

    fn extension(&mut self, header: &Header) -> Result<Vec<u8>, ReadError> {
        limits::TAR_HEADER_BYTES.check(header.size)?;
        let mut bytes = vec![0; (header.size as usize).next_multiple_of(BLOCK)];
        self.rest.read_exact(&mut bytes)?;
        // GNU tar and Python read on into the padding.
        match is_zeros(&bytes.split_off(header.size as usize)) && header.form != Form::V7 {
            true => Ok(bytes),
            false => Err(ReadError::unusual(
                "an extended header in V7 form, or with data in its padding",
            )),
        }
    }

    fn member(
        &mut self,
        block: &[u8; BLOCK],
        header: &Header,
        extensions: &Extensions,
    ) -> Result<(), ReadError> {
        let name = extensions.get("GNU.sparse.name").or(extensions.get("path"));
        let name = name.unwrap_or(&header.name);
        let body = check_padding(name).and_then(|()| self.body(block, header, extensions));
        let body = body.and_then(|body| match body {
            Body::Folder => Ok(body),
            _ => check_file_name(name).map(|()| body),
        });
        let position = self.members.all().len();
        self.members
            .add(name, body.map_err(ReadError::in_member(&String::from_utf8_lossy(name)))?)?;
        if let Some(member) = self.members.all().get(position) {
            self.positions.insert(member.path.clone(), position);
        }
        Ok(())
    }

    /// What the member of `header` is. The input is left at the next header.
    fn body(
        &mut self,
        block: &[u8; BLOCK],
        header: &Header,
        extensions: &Extensions,
    ) -> Result<Body, ReadError> {
        let (size, sparse_size) = (extensions.size(header.size)?, extensions.sparse_size()?);
        let link = extensions.get("linkpath").unwrap_or(&header.link);
        let is_old_folder = header.kind == 0 && header.name.ends_with(b"/");
        let fits_extensions = match (header.kind, &extensions.kinds[..]) {
            (b'S', [] | [b'L']) => header.form == Form::Gnu,
            (_, []) => true,
            (b'S', _) => false,
            (kind, _) => {
                header.form != Form::V7 && !is_old_folder && (kind == b'0' || sparse_size.is_none())
            }
        };
        match if is_old_folder { b'5' } else { header.kind } {
            kind if !matches!(kind, 0 | b'0'..=b'6' | b'S') => {
                Err(ReadError::unusual(format!("the type flag `{}`", kind.escape_ascii())))
            }
            _ if !fits_extensions => Err(ReadError::unusual("headers of two forms for one member")),
            kind if link.is_empty() == matches!(kind, b'1' | b'2') => {
                Err(ReadError::unusual("a link with no target, or a target and no link"))
            }
            // Some programs skip such data, and others read it as further members.
            b'1'..=b'6' if size > 0 => Err(ReadError::damaged("it has data, but is no file")),
            b'1' => self.linked(link),
            b'2' => Ok(Body::Link(link.into())),
            b'3' | b'4' => Ok(Body::Special("it is a device, not a regular file")),
            b'5' => Ok(Body::Folder),
            b'6' => Ok(Body::Special("it is a FIFO, not a regular file")),
            kind => {
                let map = (kind == b'S').then(|| Sparse::of_gnu(block, &mut self.rest));
                self.file(size, map.transpose()?, sparse_size).map(Body::File)
            }
        }
    }

    /// A file for which `size` bytes are stored. In pax form 1.0 its map is among them.
    fn file(
        &mut self,
        size: u64,
        map: Option<(Sparse, u64)>,
        sparse_size: Option<u64>,
    ) -> Result<Data, ReadError> {
        if size > self.rest.size() {
            return Err(ReadError::damaged(CUT_SHORT));
        }
        let (end, mut data) = (self.position() + size, self.rest.part(0..size));
        self.rest = self.rest.part(size.next_multiple_of(BLOCK as u64)..u64::MAX);
        let map = match sparse_size {
            Some(full) => Some((Sparse::of_pax(&mut data)?, full)),
            None => map,
        };
        let (packing, size) = match map {
            Some((map, full)) => (Packing::Sparse(map.checked(data.size(), full)?), full),
            None => (Packing::Plain, size),
        };
        Ok(Data::new(end - data.size()..end, size, packing))
    }

    fn linked(&self, name: &[u8]) -> Result<Body, ReadError> {
        let path = check_file_name(name).and(check_padding(name)).and_then(|()| path_of(name))?;
        match self.positions.get(&path).map(|&position| &self.members.all()[position].body) {
            None | Some(Body::Folder) => {
                Err(ReadError::Damaged(format!("it is a hard link to `{path}`, which is no file")))
            }
            Some(body) => Ok(body.clone()),
        }
    }
}

/// Only zeros may follow the first block of the end marker: `tar -i` would unpack anything else.
fn check_end(rest: Span) -> Result<(), ReadError> {
    for start in (0..rest.size()).step_by(READ_STEP as usize) {
        if !is_zeros(&rest.bytes_in(start..start + READ_STEP)?) {
            return Err(ReadError::damaged("it has data after its end marker"));
        }
    }
    if rest.size() < BLOCK as u64 { Err(ReadError::damaged(CUT_SHORT)) } else { Ok(()) }
}
