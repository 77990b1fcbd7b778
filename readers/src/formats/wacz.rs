//! WACZ: a ZIP of WARC files, with indexes that say nothing which those do not.

use crate::ReadError;
use crate::container::{Container, ContainerMember, Package};

pub(super) fn read(wacz: &mut Container, package: &Package) -> Result<(), ReadError> {
    let mut has_warc = false;
    for (path, data) in package.files() {
        let warc = wacz.formats.by_path(path).filter(|reader| reader.name == "warc");
        has_warc |= warc.is_some();
        wacz.add_file(
            ContainerMember::new(path, warc, wacz.own.base, wacz.own.source),
            package,
            data,
        )?;
    }
    if has_warc { Ok(()) } else { Err(ReadError::damaged("it contains no WARC file")) }
}
