//! DOCX, XLSX and PPTX (ECMA-376). What a package names outside itself is resolved against its
//! hyperlink base, and else against the package's own address, whichever part names it. Elements and
//! attributes go by local name, as the strict and transitional namespaces differ.

mod word;

use std::collections::BTreeSet;

use refseal_core::Rules;

use super::xml::{self, Element};
use crate::container::{Container, Member, Method, Package, Reader, Table};
use crate::limits::DOCUMENT_BYTES;
use crate::{Declaration, ReadError, Reading, Role, ScopeId};

const ROOT_RELATIONSHIPS: &str = "_rels/.rels";

pub(super) fn read(office: &mut Container, package: &Package) -> Result<(), ReadError> {
    let declared = hyperlink_base(package)?;
    package.files().try_for_each(|(path, data)| {
        let part =
            Member::new(path, reader_of(path, office.formats), office.own.base, office.own.source);
        office.add_file(Member { declared: declared.as_deref(), ..part }, package, data)
    })
}

/// Other parts name what is outside only through their relationships, unless they are whole
/// documents that were embedded.
fn reader_of(path: &str, formats: Table) -> Option<Reader> {
    let path = path.to_ascii_lowercase();
    let own = |read| Some(Reader { name: "office", method: Method::Binary(DOCUMENT_BYTES, read) });
    let by_name = formats.by_path(&path);
    match by_name.map(|reader| reader.name) {
        None if path.ends_with(".rels") => {
            own(|xml, part, _, out| bind(external_relationships(xml)?, part, out))
        }
        Some("xml") if path.starts_with("word/") => {
            own(|xml, part, _, out| bind(word::fields(xml)?, part, out))
        }
        Some("html" | "mime" | "pdf" | "office") => by_name,
        _ => None,
    }
}

fn bind(
    references: Vec<(String, Role)>,
    part: &Member,
    out: &mut Reading,
) -> Result<(), ReadError> {
    out.begin("office", Rules::Rfc3986);
    // The hyperlink base is recorded only with the parts that use it.
    let scope = match part.declared.filter(|_| !references.is_empty()) {
        Some(base) => out.declare_base(ScopeId::DOCUMENT, Declaration::Strict, base, None)?,
        None => ScopeId::DOCUMENT,
    };
    Ok(references
        .iter()
        .try_for_each(|(reference, role)| out.push(reference, scope, *role, None))?)
}

/// The last segment of a relationship's type.
fn type_of(relationship: &Element) -> &str {
    relationship.value("Type").and_then(|uri| uri.rsplit('/').next()).unwrap_or_default()
}

fn hyperlink_base(package: &Package) -> Result<Option<String>, ReadError> {
    let part = |name: &str| {
        let name = name.trim_start_matches("./").trim_start_matches('/');
        package.files().map(|(path, _)| path).find(|path| path.eq_ignore_ascii_case(name))
    };
    let missing = || ReadError::Damaged(format!("it has no `{ROOT_RELATIONSHIPS}`"));
    let named = package.read_file(part(ROOT_RELATIONSHIPS).ok_or_else(missing)?, |bytes| {
        let targets = BTreeSet::from_iter(xml::find_all(bytes, "Relationship", |found| {
            let is_properties =
                matches!(type_of(found), "extended-properties" | "extendedProperties");
            found.value("Target").filter(|_| is_properties).map(str::to_owned)
        })?);
        if targets.len() > 1 {
            return Err(ReadError::damaged("it names two parts for its properties"));
        }
        Ok(part(targets.first().map_or("docProps/app.xml", String::as_str)))
    })?;
    let Some(properties) = named.flatten() else { return Ok(None) };
    let bases = package.read_file(properties, |bytes| {
        xml::find_all(bytes, "HyperlinkBase", |found| Some(found.leading_text().trim().to_owned()))
    })?;
    Ok(bases.into_iter().flatten().next().filter(|base| !base.is_empty()))
}

fn external_relationships(bytes: &[u8]) -> Result<Vec<(String, Role)>, ReadError> {
    xml::find_all(bytes, "Relationship", |found| {
        found.value("TargetMode").filter(|mode| mode.eq_ignore_ascii_case("External"))?;
        let role = if type_of(found) == "hyperlink" { Role::Link } else { Role::Resource };
        Some((found.value("Target")?.to_owned(), role))
    })
}
