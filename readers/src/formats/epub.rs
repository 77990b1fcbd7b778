//! EPUB: each file has an address under the container's root (EPUB 3.3, "URLs in the OCF abstract
//! container"), and the package document says what it is.

use std::collections::{BTreeSet, HashMap, HashSet};

use percent_encoding::percent_decode_str;
use refseal_core::{Base, BaseSource, Rules, encode_path, without_query};

use super::xml;
use crate::ReadError;
use crate::container::{Container, ContainerMember, FormatReader, FormatTable, Package};

const CONTAINER: &str = "META-INF/container.xml";
const ENCRYPTION: &str = "META-INF/encryption.xml";

/// Stands for the root of any book while its own names for its files are resolved.
const ANY_ROOT: &str = "https://bundle.invalid/";

pub(super) fn read(epub: &mut Container, package: &Package) -> Result<(), ReadError> {
    let root = epub.root();
    // Without its package document the files are still read, by their extensions.
    let mut contents =
        Contents { files: package.files().map(|(path, _)| path).collect(), ..Contents::default() };
    let declared = match contents.read(package, epub.formats) {
        Err(error) if error.code().is_none() => return Err(error),
        declared => declared,
    };
    let encrypted = ReadError::Encrypted("it is encrypted".into());
    for (path, data) in package.files() {
        let address = root.clone() + &encode_path(path);
        let base = if path.starts_with("META-INF/") { &root } else { &address };
        let reader = contents.readers.get(path).copied().or_else(|| epub.formats.by_path(path));
        let member = ContainerMember {
            address: Some(&address),
            rules: reader.is_some_and(FormatReader::is_text).then_some(Rules::Whatwg),
            unread: (reader.is_some() && contents.encrypted.contains(path)).then_some(&encrypted),
            ..ContainerMember::new(path, reader, base, BaseSource::Encapsulating)
        };
        epub.add_file(member, package, data)?;
    }
    declared
}

/// What the container and package documents declare about the files.
#[derive(Default)]
struct Contents<'a> {
    files: HashSet<&'a str>,
    readers: HashMap<&'a str, FormatReader>,
    encrypted: HashSet<&'a str>,
}

/// Files that a document names, each with the media type that it gives.
type NamedFiles<'a> = Vec<(&'a str, String)>;

impl<'a> Contents<'a> {
    fn read(&mut self, package: &Package, formats: FormatTable) -> Result<(), ReadError> {
        let encrypted = self.named(package, ENCRYPTION, "", ("CipherReference", "URI"));
        let roots = self.named(package, CONTAINER, "", ("rootfile", "full-path"));
        self.encrypted.extend(encrypted?.into_iter().flatten().map(|(path, _)| path));
        let roots = roots?.ok_or_else(|| ReadError::Damaged(format!("it has no `{CONTAINER}`")))?;
        if roots.is_empty() {
            return Err(ReadError::damaged(
                "it does not contain the package document that it names",
            ));
        }
        // A container may offer a PDF as another rendition.
        let is_xml = |root: &&str| formats.by_path(root).is_none_or(|reader| reader.name != "pdf");
        for root in roots.into_iter().map(|(path, _)| path).filter(is_xml).collect::<BTreeSet<_>>()
        {
            self.readers.extend(formats.by_media_type("application/xml").map(|xml| (root, xml)));
            for (path, media_type) in
                self.named(package, root, root, ("item", "href"))?.into_iter().flatten()
            {
                if let Some(reader) = formats.by_media_type(&media_type) {
                    self.readers.entry(path).or_insert(reader);
                }
            }
        }
        Ok(())
    }

    /// The files that `attribute` of each `element` in `document` names, resolved against the path `from`.
    fn named(
        &self,
        package: &Package,
        document: &str,
        from: &str,
        (element, attribute): (&str, &str),
    ) -> Result<Option<NamedFiles<'a>>, ReadError> {
        let base = Base::located(
            &[ANY_ROOT, &encode_path(from)].concat(),
            BaseSource::Default,
            Rules::Whatwg,
        )
        .ok();
        let file = |reference: &str| -> Option<&'a str> {
            let target = base.as_ref()?.resolve(reference).ok()?;
            let path = without_query(target.strip_prefix(ANY_ROOT)?);
            self.files.get(&*percent_decode_str(path).decode_utf8_lossy()).copied()
        };
        package.read_file(document, |bytes| {
            xml::find_all(bytes, element, |found| {
                Some((
                    file(found.value(attribute)?)?,
                    found.value("media-type").unwrap_or_default().into(),
                ))
            })
        })
    }
}
