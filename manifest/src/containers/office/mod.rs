//! DOCX, XLSX and PPTX (ECMA-376). What a package names outside itself is resolved against its
//! hyperlink base, and else against the package's own address, whichever part names it.

mod word;

use std::collections::BTreeSet;

use refseal_core::Rules;
use roxmltree::{Document, Node};

use super::Kind;
use super::member::Member;
use super::package::Package;
use super::walk::Walk;
use crate::bundle::archive::Fault;
use crate::readers::XmlText;
use crate::readers::{Declaration, Format, Reading, Role, ScopeId};

const ROOT_RELATIONSHIPS: &str = "_rels/.rels";

pub(super) fn read(walk: &mut Walk, office: &Member, package: &Package) -> Result<(), Fault> {
    let declared = hyperlink_base(package)?;
    package.files().try_for_each(|(path, data)| {
        let part = Member::new(path, kind_of(path), office.base, office.source);
        package.walk(walk, Member { declared: declared.as_deref(), ..part }, data)
    })
}

/// Other parts name what is outside only through their relationships, unless they are whole
/// documents that were embedded.
fn kind_of(path: &str) -> Option<Kind> {
    let path = path.to_ascii_lowercase();
    match Kind::of_path(&path) {
        None if path.ends_with(".rels") => Some(Kind::Relationships),
        Some(Kind::Text(Format::Xml)) if path.starts_with("word/") => Some(Kind::WordText),
        kind @ Some(Kind::Text(Format::Html) | Kind::Mime | Kind::Pdf | Kind::Office) => kind,
        _ => None,
    }
}

/// The reader of relationships and of Word's text.
pub(super) fn read_part(part: &Member, xml: &[u8], out: &mut Reading) -> Result<(), Fault> {
    out.begin("office", Rules::Rfc3986);
    // The hyperlink base is recorded only with the parts that use it.
    let (mut declared, mut scope) = (part.declared, ScopeId::DOCUMENT);
    let mut push = |reference: &str, role| {
        if let Some(base) = declared.take() {
            scope = out.declare_base(scope, Declaration::Strict, base, None)?;
        }
        Ok(out.push(reference, scope, role)?)
    };
    match part.kind {
        Some(Kind::WordText) => word::read(xml, &mut push),
        _ => external_relationships(xml, &mut push),
    }
}

type Push<'a> = &'a mut dyn FnMut(&str, Role) -> Result<(), Fault>;

/// Elements and attributes go by local name, as the strict and transitional namespaces differ.
fn elements<'a>(tree: &'a Document, name: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    tree.descendants().filter(move |node| node.tag_name().name() == name)
}

/// The last segment of a relationship's type.
fn type_of<'a>(relationship: Node<'a, '_>) -> &'a str {
    relationship.attribute("Type").and_then(|uri| uri.rsplit('/').next()).unwrap_or_default()
}

fn hyperlink_base(package: &Package) -> Result<Option<String>, Fault> {
    let part = |name: &str| {
        let name = name.trim_start_matches("./").trim_start_matches('/');
        package.files().map(|(path, _)| path).find(|path| path.eq_ignore_ascii_case(name))
    };
    let missing = || Fault::Damaged(format!("it has no `{ROOT_RELATIONSHIPS}`"));
    let named = package.xml(part(ROOT_RELATIONSHIPS).ok_or_else(missing)?, |tree| {
        let is_properties =
            |node: &Node| matches!(type_of(*node), "extended-properties" | "extendedProperties");
        let targets = elements(tree, "Relationship").filter(is_properties);
        let targets: BTreeSet<_> = targets.filter_map(|node| node.attribute("Target")).collect();
        if targets.len() > 1 {
            return Err(Fault::damaged("it names two parts for its properties"));
        }
        Ok(part(targets.first().unwrap_or(&"docProps/app.xml")))
    })?;
    let Some(properties) = named.flatten() else { return Ok(None) };
    let base = package.xml(properties, |tree| {
        let text = elements(tree, "HyperlinkBase").next().and_then(|node| node.text());
        Ok(text.map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned))
    })?;
    Ok(base.flatten())
}

fn external_relationships(xml: &[u8], push: Push) -> Result<(), Fault> {
    let text = XmlText::new(xml, None)?;
    let tree = &text.parse()?;
    let is_external = |node: &Node| {
        node.attribute("TargetMode").is_some_and(|mode| mode.eq_ignore_ascii_case("External"))
    };
    for node in elements(tree, "Relationship").filter(is_external) {
        let role = if type_of(node) == "hyperlink" { Role::Link } else { Role::Resource };
        node.attribute("Target").map_or(Ok(()), |target| push(target, role))?;
    }
    Ok(())
}
