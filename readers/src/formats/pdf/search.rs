//! Follows every path from a PDF's catalog, and notes the actions and attachments on the way.

use foldhash::HashSet;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use refseal_core::{Components, encode_path};

use super::attachments::Attachments;
use super::file::PdfFile;
use super::object::{Dictionary, Object};
use super::text;
use crate::formats::{changes, windows};
use crate::{Declaration, ReadError, Reading, Role, ScopeId};

/// What browsers leave in a path, but RFC 3986 does not allow there.
const NOT_IN_PATH: &AsciiSet = &CONTROLS.add(b'[').add(b']').add(b'|');

pub(super) struct PdfSearch<'a, 'o> {
    pub out: &'o mut Reading,
    pub attachments: Attachments<'a>,
    /// The scope of URI actions, which alone take the catalog's base (§12.6.4.8).
    uri_scope: ScopeId,
    seen: HashSet<u32>,
    pending: Vec<u32>,
}

impl<'a, 'o> PdfSearch<'a, 'o> {
    pub(crate) fn new(out: &'o mut Reading) -> Self {
        let (attachments, seen, pending) = Default::default();
        Self { out, attachments, uri_scope: ScopeId::DOCUMENT, seen, pending }
    }

    /// Searches all that can be reached. A damaged object fails it only after the others have been searched.
    pub(crate) fn run(
        &mut self,
        file: &mut PdfFile<'a>,
        trailer: &Dictionary,
    ) -> Result<(), ReadError> {
        let Object::Dictionary(catalog) = file.get(trailer, b"Root")? else {
            return Err(ReadError::damaged("it has no catalog"));
        };
        let uri = file.get(&catalog, b"URI")?.into_dictionary();
        let base = file.string_of(&uri, b"Base")?.map(|base| text::uri(&base));
        self.uri_scope = match base.filter(|base| !base.is_empty()) {
            Some(base) => {
                self.out.declare_base(ScopeId::DOCUMENT, Declaration::Strict, &base, None)?
            }
            None => ScopeId::DOCUMENT,
        };
        self.seen.clear();
        self.seen.reserve(file.table.len());
        let mut result = self.value(file, &Object::Dictionary(catalog));
        while matches!(result, Ok(()) | Err(ReadError::Damaged(_)))
            && let Some(id) = self.pending.pop()
        {
            let searched = file.load(id).and_then(|object| self.value(file, &object));
            result = searched.and(result);
        }
        result
    }

    fn value(&mut self, file: &mut PdfFile<'a>, value: &Object) -> Result<(), ReadError> {
        match value {
            Object::Reference(id) if file.table.contains_key(id) && self.seen.insert(*id) => {
                self.pending.push(*id);
            }
            Object::Array(values) => self.values(file, values.iter())?,
            Object::Dictionary(dictionary) => {
                self.values(file, dictionary.values())?;
                if dictionary.keys().any(|key| matches!(key, b"URI" | b"F" | b"Win")) {
                    self.action(file, dictionary)?;
                }
                if dictionary.keys().any(|key| key == b"EF")
                    && self.out.since(changes::PDF_ATTACHMENTS)
                {
                    self.attachments.note(file, dictionary)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn values<'v>(
        &mut self,
        file: &mut PdfFile<'a>,
        values: impl Iterator<Item = &'v Object>,
    ) -> Result<(), ReadError> {
        let leads_on = |value: &&Object| {
            matches!(value, Object::Reference(_) | Object::Array(_) | Object::Dictionary(_))
        };
        values.filter(leads_on).try_for_each(|value| self.value(file, value))
    }

    /// Pushes what `dictionary` names, if it is an action (§12.6.4).
    fn action(&mut self, file: &mut PdfFile, dictionary: &Dictionary) -> Result<(), ReadError> {
        let role = match file.get(dictionary, b"S")?.name() {
            b"URI" => {
                let Some(uri) = file.string_of(dictionary, b"URI")? else { return Ok(()) };
                return Ok(self.out.push(&text::uri(&uri), self.uri_scope, Role::Link, None)?);
            }
            b"GoToR" | b"GoToE" | b"Launch" | b"Thread" => Role::Link,
            b"ImportData" => Role::Resource,
            b"SubmitForm" => Role::FormAction,
            _ => return Ok(()),
        };
        let windows = file.get(dictionary, b"Win")?.into_dictionary();
        for owner in [dictionary, &windows] {
            let specification = file.get(owner, b"F")?;
            self.specification(file, specification, role)?;
        }
        Ok(())
    }

    /// Pushes each name in a file specification (§7.11), since viewers differ on which they take.
    fn specification(
        &mut self,
        file: &mut PdfFile,
        value: Object,
        role: Role,
    ) -> Result<(), ReadError> {
        let mut is_url = role == Role::FormAction;
        let names = match value {
            Object::Dictionary(entries) if entries.has(b"EF") => return Ok(()),
            Object::Dictionary(entries) => {
                is_url |= file.get(&entries, b"FS")?.name() == b"URL";
                file.names_in(&entries)?
            }
            name => Vec::from_iter(file.string(name)?),
        };
        for name in &names {
            let reference = if is_url { text::uri(name) } else { self.file_reference(name) };
            if !reference.is_empty() {
                self.out.push(&reference, ScopeId::DOCUMENT, role, None)?;
            }
        }
        Ok(())
    }

    /// A file's name is a path and no URI, so it is percent-encoded, unless it is plainly a URL.
    fn file_reference(&self, name: &[u8]) -> String {
        let knows_windows = self.out.since(changes::BROWSER_RULES);
        let name = text::file_name(name, knows_windows);
        if Components::split(&name).scheme.is_some_and(|scheme| scheme.len() > 1) {
            return name;
        }
        let encode = |path| utf8_percent_encode(&encode_path(path), NOT_IN_PATH).to_string();
        if knows_windows {
            let path = Vec::from_iter(name.split('\\').map(encode)).join("\\");
            windows::as_url(&path).into_owned()
        } else {
            encode(&name)
        }
    }
}
