//! PDF (ISO 32000): the actions and file specifications that the catalog leads to.
//!
//! lopdf supplies the values, filters and text strings. Objects are found and parsed here, one at a
//! time, since lopdf, `pdf` and hayro-syntax inflate streams with no bound on the total, and cannot
//! work without the whole file in memory.

mod file;
mod syntax;
mod xref;

use std::collections::HashSet;

use file::File;
use lopdf::{Dictionary, Object};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use refseal_core::{Components, Rules, encode_path};

use crate::container::limits::HELD_BYTES;
use crate::container::{Budget, Member, header};
use crate::limits::Limit;
use crate::{Declaration, ReadError, Reading, Role, ScopeId};

pub(super) const LARGEST: Limit = HELD_BYTES;

/// What browsers leave in a path, but RFC 3986 does not allow there.
const NOT_IN_PATH: &AsciiSet = &CONTROLS.add(b'[').add(b']').add(b'|');

pub(super) fn read(
    bytes: &[u8],
    _: &Member,
    budget: &Budget,
    out: &mut Reading,
) -> Result<(), ReadError> {
    let mut file = File::new(bytes, budget)?;
    let trailer = file.read_cross_references()?;
    if trailer.has(b"Encrypt") {
        return Err(ReadError::Encrypted("it is encrypted".into()));
    }
    let Object::Dictionary(catalog) = file.get(&trailer, b"Root")? else {
        return Err(ReadError::damaged("it has no catalog"));
    };
    out.begin("pdf", Rules::Rfc3986);
    let uri_scope = uri_base(&mut file, &catalog, out)?;
    let mut search = Search { file, out, uri_scope, seen: HashSet::new(), pending: Vec::new() };
    search.dictionary(&catalog)?;
    while let Some(id) = search.pending.pop() {
        let object = search.file.load(id)?;
        search.value(&object)?;
    }
    // Many small PDFs in one archive must not each take the most steps.
    Ok(budget.spend_steps(search.file.steps.get())?)
}

/// The scope of URI actions, which alone take the catalog's base (§12.6.4.8).
fn uri_base(
    file: &mut File,
    catalog: &Dictionary,
    out: &mut Reading,
) -> Result<ScopeId, ReadError> {
    let Object::Dictionary(uri) = file.get(catalog, b"URI")? else { return Ok(ScopeId::DOCUMENT) };
    let Some(base) = uri_text(&file.get(&uri, b"Base")?).filter(|base| !base.is_empty()) else {
        return Ok(ScopeId::DOCUMENT);
    };
    Ok(out.declare_base(ScopeId::DOCUMENT, Declaration::Strict, &base, None)?)
}

struct Search<'a, 'o> {
    file: File<'a>,
    out: &'o mut Reading,
    uri_scope: ScopeId,
    seen: HashSet<u32>,
    pending: Vec<u32>,
}

impl Search<'_, '_> {
    fn value(&mut self, value: &Object) -> Result<(), ReadError> {
        match value {
            Object::Reference((id, _)) if self.file.has(*id) && self.seen.insert(*id) => {
                self.pending.push(*id);
            }
            Object::Array(values) => values.iter().try_for_each(|value| self.value(value))?,
            Object::Dictionary(dictionary) => self.dictionary(dictionary)?,
            _ => {}
        }
        Ok(())
    }

    fn dictionary(&mut self, dictionary: &Dictionary) -> Result<(), ReadError> {
        if [&b"URI"[..], b"F", b"Win"].iter().any(|key| dictionary.has(key)) {
            self.action(dictionary)?;
        }
        dictionary.iter().try_for_each(|(_, value)| self.value(value))
    }

    /// Pushes what `dictionary` names, if it is an action (§12.6.4).
    fn action(&mut self, dictionary: &Dictionary) -> Result<(), ReadError> {
        let role = match self.file.get(dictionary, b"S")?.as_name().unwrap_or_default() {
            b"URI" => {
                let uri = uri_text(&self.file.get(dictionary, b"URI")?);
                return Ok(uri.map_or(Ok(()), |uri| {
                    self.out.push(&uri, self.uri_scope, Role::Link, None)
                })?);
            }
            b"GoToR" | b"GoToE" | b"Launch" | b"Thread" => Role::Link,
            b"ImportData" => Role::Resource,
            b"SubmitForm" => Role::FormAction,
            _ => return Ok(()),
        };
        let windows = self.file.get(dictionary, b"Win")?;
        for holder in [dictionary].into_iter().chain(windows.as_dict().ok()) {
            let specification = self.file.get(holder, b"F")?;
            self.specification(&specification, role, role == Role::FormAction)?;
        }
        Ok(())
    }

    /// Pushes each name in a file specification (§7.11), since viewers differ on which they take.
    fn specification(&mut self, value: &Object, role: Role, is_url: bool) -> Result<(), ReadError> {
        let (names, is_url) = match value {
            Object::Dictionary(entries) if entries.has(b"EF") => return Ok(()),
            Object::Dictionary(entries) => {
                let system = self.file.get(entries, b"FS")?;
                let keys = [&b"UF"[..], b"F", b"Unix", b"Mac", b"DOS"];
                let names: Result<_, _> =
                    keys.iter().map(|key| self.file.get(entries, key)).collect();
                (names?, is_url || system.as_name().is_ok_and(|name| name == b"URL"))
            }
            name => (vec![name.clone()], is_url),
        };
        for name in &names {
            let reference = if is_url { uri_text(name) } else { file_reference(name) };
            if let Some(reference) = reference.filter(|reference| !reference.is_empty()) {
                self.out.push(&reference, ScopeId::DOCUMENT, role, None)?;
            }
        }
        Ok(())
    }
}

/// A URI is in UTF-8, though some writers make it a text string in UTF-16.
fn uri_text(value: &Object) -> Option<String> {
    let bytes = value.as_str().ok()?;
    Some(match encoding_rs::Encoding::for_bom(bytes) {
        Some((encoding, _)) => encoding.decode(bytes).0.into_owned(),
        None => header::escape_undecodable(bytes).collect(),
    })
}

/// A file's name is a path and no URI, so it is percent-encoded, unless it is plainly a URL.
fn file_reference(value: &Object) -> Option<String> {
    let bytes = value.as_str().ok()?;
    let is_legacy = str::from_utf8(bytes).is_err();
    let name = is_legacy.then(|| lopdf::decode_text_string(value).ok()).flatten();
    let name = name.or_else(|| uri_text(value))?;
    Some(match Components::split(&name).scheme {
        Some(scheme) if scheme.len() > 1 => name,
        _ => utf8_percent_encode(&encode_path(&name), NOT_IN_PATH).to_string(),
    })
}
