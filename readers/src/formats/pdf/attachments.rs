//! The files that are embedded in a PDF (ISO 32000 §7.11.4) are its members.

use std::collections::BTreeMap;

use super::file::{PdfFile, XrefEntry};
use super::object::{Dictionary, Object};
use super::stream::Stream;
use super::text;
use crate::ReadError;
use crate::container::{Container, ContainerMember, Hashed, MemberNames};

/// Attachments wait in memory until the search ends. This leaves room for about 200,000.
const STEPS_PER_ATTACHMENT: u64 = 4096;

/// By the offsets of their streams.
#[derive(Default)]
pub(super) struct Attachments<'a>(BTreeMap<u64, Attachment<'a>>);

struct Attachment<'a> {
    name: String,
    media_type: String,
    stream: Stream<'a>,
}

impl<'a> Attachments<'a> {
    /// Notes each stream of a file specification.
    pub(crate) fn note(
        &mut self,
        file: &mut PdfFile<'a>,
        specification: &Dictionary,
    ) -> Result<(), ReadError> {
        for value in file.get(specification, b"EF")?.into_dictionary().values() {
            let Object::Reference(id) = *value else { continue };
            let Some(&XrefEntry::At(offset)) = file.table.get(&id) else { continue };
            if self.0.contains_key(&offset) {
                continue;
            }
            let (dictionary, stream) = file.stream_at(offset, Some(id))?;
            let names = file.names_in(specification)?;
            let name =
                names.iter().map(|name| text::file_name(name, true)).find(|name| !name.is_empty());
            let name = name.unwrap_or_else(|| format!("attachment-{id}"));
            let media_type = text::uri(file.get(&dictionary, b"Subtype")?.name());
            file.source
                .spend(STEPS_PER_ATTACHMENT + 16 * (name.len() + media_type.len()) as u64)?;
            self.0.insert(offset, Attachment { name, media_type, stream });
        }
        Ok(())
    }

    pub(crate) fn add_to(self, pdf: &mut Container) -> Result<(), ReadError> {
        let mut names = MemberNames::default();
        for Attachment { name, media_type, stream } in self.0.into_values() {
            // A viewer saves an attachment, and opens it by its name.
            let reader =
                pdf.formats.by_path(&name).or_else(|| pdf.formats.by_media_type(&media_type));
            let name = names.unique(&name);
            let member = ContainerMember::new(&name, reader, pdf.own.base, pdf.own.source);
            match stream
                .open(pdf.budget)
                .and_then(|mut content| pdf.members.add(&member, &mut content))
            {
                Err(why) if why.code().is_some() => {
                    pdf.members.add_unread(
                        &member,
                        Hashed::new(stream.stored).finish()?.0,
                        &why,
                    )?;
                }
                result => result?,
            }
        }
        Ok(())
    }
}
