//! DOCX, XLSX and PPTX (ECMA-376). What a package names outside itself is resolved against its
//! hyperlink base, and else against the package's own address, whichever part names it. Elements and
//! attributes go by local name, as the strict and transitional namespaces differ.

mod links;
mod relationships;
mod word;

use std::collections::BTreeSet;
use std::io::Read;

use links::PartLinks;

use super::xml::{self, Wanted};
use super::{changes, formula};
use crate::container::Method::{Binary, Streamed};
use crate::container::{Container, ContainerMember, FormatReader, FormatTable, Package};
use crate::limits::DOCUMENT_BYTES;
use crate::{ReadError, Reading, Revision, Role};

const ROOT_RELATIONSHIPS: &str = "_rels/.rels";

pub(super) fn read(office: &mut Container, package: &Package) -> Result<(), ReadError> {
    let declared = hyperlink_base(package)?;
    package.files().try_for_each(|(path, data)| {
        let reader = reader_of(path, office.formats, office.revision);
        let part = ContainerMember::new(path, reader, office.own.base, office.own.source);
        office.add_file(ContainerMember { declared: declared.as_deref(), ..part }, package, data)
    })
}

/// Other parts name what is outside only through their relationships, unless they are whole
/// documents that were embedded.
fn reader_of(path: &str, formats: FormatTable, revision: Revision) -> Option<FormatReader> {
    let path = path.to_ascii_lowercase();
    let own = |method| Some(FormatReader { name: "office", method });
    let (by_name, has_fields_only) =
        (formats.by_path(&path), !revision.has(changes::MORE_OFFICE_PARTS));
    match by_name.map(|reader| reader.name) {
        None if path.ends_with(".rels") => own(Binary(DOCUMENT_BYTES, relationships::read)),
        Some("xml") if path.starts_with("word/") && has_fields_only => {
            own(Binary(DOCUMENT_BYTES, word::read_fields))
        }
        Some("html" | "mime" | "pdf" | "office") => by_name,
        _ if has_fields_only => None,
        Some("xml") if path.starts_with("word/") => own(Streamed(word::read)),
        Some("xml") if path.starts_with("xl/worksheets/") => own(Streamed(read_sheet)),
        _ => by_name.filter(|reader| reader.is_embeddable()),
    }
}

fn read_sheet(
    xml: &mut dyn Read,
    part: &ContainerMember,
    out: &mut Reading,
) -> Result<(), ReadError> {
    let mut links = PartLinks::begin(part, out);
    xml::stream_elements(xml, Wanted::Named(&["f"]), "f", |element| {
        let formula = if &*element.name == "f" { element.leading_text() } else { "" };
        formula::links(formula).iter().try_for_each(|link| links.push(link, Role::Link))?;
        if links.out.since(changes::OTHER_WORKBOOKS) {
            formula::workbooks(formula)
                .iter()
                .try_for_each(|book| links.push(book, Role::Resource))?;
        }
        Ok(())
    })
}

fn hyperlink_base(package: &Package) -> Result<Option<String>, ReadError> {
    let part = |name: &str| package.find(name.trim_start_matches("./").trim_start_matches('/'));
    let missing = || ReadError::Damaged(format!("it has no `{ROOT_RELATIONSHIPS}`"));
    let named = package.read_file(part(ROOT_RELATIONSHIPS).ok_or_else(missing)?, |bytes| {
        let targets = BTreeSet::from_iter(xml::find_all(bytes, "Relationship", |found| {
            let kind = relationships::type_of(found);
            let is_properties = matches!(kind, "extended-properties" | "extendedProperties");
            found.value("Target").filter(|_| is_properties).map(str::to_owned)
        })?);
        // Some writers have one for each of the two types.
        if targets.len() > 2 {
            return Err(ReadError::damaged("it names too many parts for its properties"));
        }
        Ok(targets)
    })?;
    let named = named
        .filter(|named| !named.is_empty())
        .unwrap_or_else(|| ["docProps/app.xml".into()].into());
    let mut bases = BTreeSet::new();
    for properties in named.iter().filter_map(|name| part(name)) {
        let found = package.read_file(properties, |bytes| {
            xml::find_all(bytes, "HyperlinkBase", |found| {
                Some(found.leading_text().trim().to_owned())
            })
        })?;
        bases.insert(found.into_iter().flatten().next().unwrap_or_default());
    }
    if bases.len() > 1 {
        return Err(ReadError::damaged(
            "its two parts for properties differ on the hyperlink base",
        ));
    }
    Ok(bases.pop_first().filter(|base| !base.is_empty()))
}
