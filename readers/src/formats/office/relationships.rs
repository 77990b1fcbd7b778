//! What a part's relationships name outside the package (ECMA-376 part 2 §9.3).

use std::collections::{HashMap, HashSet};

use super::links::PartLinks;
use crate::container::{Budget, ContainerMember};
use crate::formats::changes;
use crate::formats::xml::{self, Wanted, XmlElement};
use crate::{ReadError, Reading, Role};

/// The end of the namespace of the attributes that name a relationship.
const RELATIONSHIPS: &str = "/relationships";

struct External {
    id: String,
    target: String,
    role: Role,
}

pub(super) fn read(
    bytes: &[u8],
    part: &ContainerMember,
    _: &Budget,
    out: &mut Reading,
) -> Result<(), ReadError> {
    let all = xml::find_all(bytes, "Relationship", |found| {
        found.value("TargetMode").filter(|mode| mode.eq_ignore_ascii_case("External"))?;
        let role = if type_of(found) == "hyperlink" { Role::Link } else { Role::Resource };
        let id = found.value("Id").unwrap_or_default().to_owned();
        Some(External { id, target: found.value("Target")?.to_owned(), role })
    })?;
    let mut links = PartLinks::begin(part, out);
    let replaced = if links.out.since(changes::OFFICE_FRAGMENTS) {
        with_fragments(&all, part, &mut links)?
    } else {
        HashSet::new()
    };
    let mut rest = all.iter().enumerate().filter(|(index, _)| !replaced.contains(index));
    rest.try_for_each(|(_, External { target, role, .. })| links.push(target, *role))
}

/// The last segment of a relationship's type.
pub(super) fn type_of(relationship: &XmlElement) -> &str {
    relationship.value("Type").and_then(|uri| uri.rsplit('/').next()).unwrap_or_default()
}

/// Word and Excel keep a link's fragment with the element that uses the relationship. This pushes
/// those links, and gives the positions of the relationships that are never used without a fragment.
fn with_fragments(
    all: &[External],
    part: &ContainerMember,
    links: &mut PartLinks,
) -> Result<HashSet<usize>, ReadError> {
    let hyperlinks = all.iter().enumerate().filter(|(_, found)| found.role == Role::Link);
    let by_id: HashMap<_, _> = hyperlinks.map(|(index, found)| (&*found.id, index)).collect();
    let (mut with, mut without) = (HashSet::new(), HashSet::new());
    let Some((package, source)) =
        part.package.zip(source_of(part.name)).filter(|_| !by_id.is_empty())
    else {
        return Ok(with);
    };
    let mut each = |element: &XmlElement| {
        let fragment = element.value("anchor").or(element.value("location"));
        let fragment = fragment.filter(|text| &*element.name == "hyperlink" && !text.is_empty());
        let ids = element.attributes.iter().filter(|attribute| {
            attribute.namespace.as_ref().is_some_and(|uri| uri.ends_with(RELATIONSHIPS))
        });
        for &index in ids.filter_map(|id| by_id.get(&*id.value)) {
            if let Some(fragment) = fragment {
                with.insert(index);
                links.push(&format!("{}#{fragment}", all[index].target), Role::Link)?;
            } else {
                without.insert(index);
            }
        }
        Ok(())
    };
    let wanted = Wanted::InNamespace(RELATIONSHIPS);
    if let Some(source) = package.find(&source) {
        package.stream_file(source, |xml| xml::stream_elements(xml, wanted, "", &mut each))?;
    }
    Ok(&with - &without)
}

/// The part that has the relationships at `path`, if it is of a kind that keeps fragments.
fn source_of(path: &str) -> Option<String> {
    let (folder, name) = path.get(..path.len() - ".rels".len())?.rsplit_once("_rels/")?;
    let is_under =
        |top: &str| folder.get(..top.len()).is_some_and(|start| start.eq_ignore_ascii_case(top));
    let is_xml = name.to_ascii_lowercase().ends_with(".xml");
    (is_xml && (is_under("word/") || is_under("xl/worksheets/"))).then(|| format!("{folder}{name}"))
}
