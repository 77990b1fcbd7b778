//! OpenDocument (ODF 1.3). A package counts as a folder (part 2, "Usage of IRIs Within Packages"), so
//! its first `..` leads to the folder that contains the file.

use std::io::Read;

use percent_encoding::percent_decode_str;
use refseal_core::{BaseSource, Rules, encode_path, without_query};

use super::xml::{self, Wanted, XmlElement};
use super::{changes, formula, windows};
use crate::container::{Container, ContainerMember, FormatReader, Method, Package};
use crate::{Declaration, ReadError, Reading, Role, ScopeId};

const NAME: &str = "opendocument";
const MANIFEST: &str = "META-INF/manifest.xml";
const XLINK: &str = "http://www.w3.org/1999/xlink";

pub(super) fn read(document: &mut Container, package: &Package) -> Result<(), ReadError> {
    let encrypted =
        package.read_file(MANIFEST, |xml| xml::find_all(xml, "encryption-data", |_| Some(())))?;
    match encrypted {
        None => return Err(ReadError::Damaged(format!("it has no `{MANIFEST}`"))),
        Some(parts) if !parts.is_empty() => {
            return Err(ReadError::Encrypted("it needs a password".into()));
        }
        Some(_) => {}
    }
    let (own, root) = (document.own, package_folder(document.own.base));
    for (path, data) in package.files() {
        let base = root.clone() + &encode_path(path);
        // An embedded object has the same parts in a folder of its own.
        let member =
            if let Some("content.xml" | "styles.xml" | "meta.xml") = path.rsplit('/').next() {
                let reader = FormatReader { name: NAME, method: Method::Streamed(read_xml) };
                ContainerMember::new(path, Some(reader), &base, BaseSource::Encapsulating)
            } else {
                let reader = document.formats.by_path(path).filter(|reader| reader.is_embeddable());
                ContainerMember::new(path, reader, own.base, own.source)
            };
        document.add_file(member, package, data)?;
    }
    Ok(())
}

/// The folder that the OpenDocument package at `address` counts as.
pub fn package_folder(address: &str) -> String {
    let file = without_query(address);
    // The base of an attachment may be a folder, in which it must still take one level.
    format!("{file}{}/", if file.ends_with('/') { "package" } else { "" })
}

/// Reads a part of a package, or a whole document in the flat form.
pub(super) fn read_xml(
    xml: &mut dyn Read,
    part: &ContainerMember,
    out: &mut Reading,
) -> Result<(), ReadError> {
    out.begin(NAME, Rules::Whatwg);
    let package = part.package.filter(|_| is_part(part));
    let mut formula_scope = package.is_none().then_some(ScopeId::DOCUMENT);
    let wanted = Wanted::Named(&["href", "image-data", "formula"]);
    xml::stream_elements(xml, wanted, "", |element| {
        for (reference, role) in references(element) {
            let is_internal = reference.is_empty()
                || reference.starts_with('#')
                || package.is_some_and(|package| names_a_part(package, part.name, reference));
            if !is_internal {
                out.push(&windows::as_url(reference), ScopeId::DOCUMENT, role, None)?;
            }
        }
        if let Some(formula) =
            element.value("formula").filter(|_| out.since(changes::OTHER_WORKBOOKS))
        {
            for book in formula::workbooks(formula) {
                out.push(&windows::as_url(&book), ScopeId::DOCUMENT, Role::Resource, None)?;
            }
        }
        for link in element.value("formula").map(formula::links).unwrap_or_default() {
            // A formula is evaluated at the address of the file, and not inside the package.
            let scope = match formula_scope {
                Some(scope) => scope,
                None => {
                    let up = "../".repeat(part.name.split('/').count());
                    *formula_scope.insert(out.declare_base(
                        ScopeId::DOCUMENT,
                        Declaration::Strict,
                        &up,
                        None,
                    )?)
                }
            };
            out.push(&windows::as_url(&link), scope, Role::Link, None)?;
        }
        Ok(())
    })
}

/// A flat document may itself be a file in some package.
fn is_part(member: &ContainerMember) -> bool {
    member.name.ends_with(".xml")
}

fn references(element: &XmlElement) -> impl Iterator<Item = (&str, Role)> {
    let role = match &*element.name {
        // Its `href` says whether the data is its own or that of the document around it.
        "chart" => None,
        // Word writes the name of a template, such as `Normal.dotm`, and finds it among its own.
        "template" if element.value("href").is_some_and(|href| !href.contains('/')) => {
            Some(Role::Name)
        }
        "form" => Some(Role::FormAction),
        "a" | "area-rectangle" | "area-circle" | "area-polygon" | "event-listener" | "button"
        | "template" | "auto-reload" | "bibliography-mark" => Some(Role::Link),
        _ => Some(Role::Resource),
    };
    let href = element.attribute(Some(XLINK), "href").map(|href| &*href.value).zip(role);
    href.into_iter().chain(element.value("image-data").map(|image| (image, Role::Resource)))
}

/// Whether `reference`, in the part at `from`, names a file of the package or an embedded object.
fn names_a_part(package: &Package, from: &str, reference: &str) -> bool {
    let folder = from.rsplit_once('/').map_or("", |(folder, _)| folder);
    let mut segments = Vec::from_iter(folder.split_terminator('/'));
    for segment in reference.split('/').filter(|segment| !matches!(*segment, "" | ".")) {
        match segment {
            ".." if segments.pop().is_none() => return false,
            ".." => {}
            name => segments.push(name),
        }
    }
    let path = segments.join("/");
    let is_there =
        |path: &str| package.find(path).or(package.find(&format!("{path}/content.xml"))).is_some();
    !reference.starts_with('/')
        && (is_there(&path) || is_there(&percent_decode_str(&path).decode_utf8_lossy()))
}
