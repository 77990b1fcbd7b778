//! XBRL, where it is not plain XML: an inline report that is named as HTML, and a report package.

use memchr::{memchr, memmem};
use refseal_core::{BaseSource, encode_path};

use super::{changes, html, xml};
use crate::container::{Container, ContainerMember, Package};
use crate::{ReadError, ReadOptions, Reading};

/// How the namespaces of Inline XBRL 1.0 and 1.1 end.
const INLINE: &[u8] = b"/inlineXBRL";

/// How much of a page is searched for the start of its root element.
const START_BYTES: usize = 4096;

/// Reads a page as browsers do. If it is also a report, an XBRL processor reads it as XML, and loads
/// its taxonomy.
pub(super) fn read_page(
    bytes: &[u8],
    options: ReadOptions,
    out: &mut Reading,
) -> Result<(), ReadError> {
    html::read(bytes, options, out)?;
    let is_declared = memmem::find(root_tag(bytes), INLINE).is_some();
    let may_be_report =
        is_declared || xml::is_declared(bytes) && memmem::find(bytes, INLINE).is_some();
    if !may_be_report || !out.since(changes::INLINE_XBRL_IN_HTML) {
        return Ok(());
    }
    let checkpoint = out.checkpoint();
    match xml::add_schemas(bytes, options, out) {
        Err(ReadError::Damaged(_)) if !is_declared => {
            out.rewind(checkpoint);
            Ok(())
        }
        outcome => outcome,
    }
}

fn root_tag(page: &[u8]) -> &[u8] {
    let start = memmem::find(&page[..page.len().min(START_BYTES)], b"<html");
    let rest = start.map_or(&[][..], |start| &page[start..]);
    &rest[..memchr(b'>', rest).unwrap_or(0)]
}

/// Report Package 1.0. Its files refer to each other as those of a folder do.
pub(super) fn read_package(report: &mut Container, package: &Package) -> Result<(), ReadError> {
    let root = report.root();
    for (path, data) in package.files() {
        let address = root.clone() + &encode_path(path);
        let member = ContainerMember::new(
            path,
            report.formats.by_path(path),
            &address,
            BaseSource::Encapsulating,
        );
        report.add_file(ContainerMember { address: Some(&address), ..member }, package, data)?;
    }
    Ok(())
}
