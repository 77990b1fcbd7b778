//! Where a bundle is published, and so the address of each of its files.

mod mistakes;

use std::borrow::Cow;

pub(crate) use mistakes::check_names_no_file;
pub use mistakes::{BaseMistake, check_base, check_is_no_doi, with_scheme};
use percent_encoding::percent_decode_str;
use refseal_core::{Base, BaseError, BaseSource, Rules, encode_path, without_query};

/// The base of a bundle for which none is given. RFC 6761 §6.4 keeps `.invalid` from ever resolving.
pub const DEFAULT_BASE: &str = "https://bundle.invalid/";

/// Why a URL cannot be a bundle's base. No variant repeats a URL that contains a password.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LocationError {
    /// It is not an absolute URL.
    #[error("the base is not a full URL: {0}")]
    Invalid(#[from] BaseError),
    /// It contains a password.
    #[error("the base contains a password, which the seal would show to every reader")]
    Password,
    /// It has a query, but stands for a folder.
    #[error("the base of a folder cannot have a query")]
    Query,
    /// It has no hierarchical path, but stands for a folder.
    #[error("the base has no path that files could lie under")]
    Opaque,
    /// It is the address of a page, and the bundle has a page for it in each of these folders.
    #[error("the address is that of a page, and the bundle could be at {}; give that folder", .0.join(" or "))]
    SeveralPages(Vec<String>),
    /// It is plainly not the URL that was meant.
    #[error(transparent)]
    Mistake(#[from] BaseMistake),
}

/// The base of a bundle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    uri: String,
    source: BaseSource,
    document: Option<String>,
}

impl Location {
    /// Reads `url` as a browser does. `document` is the file's name if the bundle is one document:
    /// `url` is then its address, or its folder if it ends in a slash. Otherwise `url` is a folder,
    /// with or without the final slash.
    pub fn new(url: Option<&str>, document: Option<&str>) -> Result<Self, LocationError> {
        let source = if url.is_some() { BaseSource::Retrieval } else { BaseSource::Default };
        let explained =
            |error| url.and_then(mistakes::explain).map_or(error, LocationError::Mistake);
        let base = Base::new(url.unwrap_or(DEFAULT_BASE), source, Rules::Whatwg)
            .map_err(|error| explained(error.into()))?;
        if base.has_password() {
            return Err(LocationError::Password);
        }
        let mut uri = base.uri().to_owned();
        let has_query = uri.contains('?');
        match document {
            Some(name) if uri.ends_with('/') && !has_query => uri.push_str(&encode_path(name)),
            Some(_) => {}
            None if has_query => return Err(LocationError::Query),
            None if base.resolve("file").is_err() => return Err(explained(LocationError::Opaque)),
            None if uri.ends_with('/') => {}
            None => uri.push('/'),
        }
        Ok(Self { uri, source, document: document.map(str::to_owned) })
    }

    /// The same bundle, published at `url`.
    pub fn moved_to(&self, url: &str) -> Result<Self, LocationError> {
        Self::new(Some(url), self.document())
    }

    /// The document called `name` at exactly `uri`, which may follow other rules than a browser's.
    pub fn of_document(name: &str, uri: &str) -> Self {
        Self { uri: uri.to_owned(), source: BaseSource::Retrieval, document: Some(name.to_owned()) }
    }

    /// The same location, with its base spelled as a seal states it.
    pub fn spelled_as(self, uri: &str) -> Self {
        Self { uri: uri.to_owned(), ..self }
    }

    /// The folder, with its final slash, or the single document's own address.
    pub fn uri(&self) -> &str {
        &self.uri
    }

    /// `retrieval` if the base was given, else `default`.
    pub fn source(&self) -> BaseSource {
        self.source
    }

    /// The file's name, if the bundle is one document.
    pub fn document(&self) -> Option<&str> {
        self.document.as_deref()
    }

    /// The address of the file at `path`.
    pub fn address(&self, path: &str) -> String {
        match self.document {
            Some(_) => self.uri.clone(),
            None => [&self.uri, &*encode_path(path)].concat(),
        }
    }

    /// The address under which the members of the container at `path` lie.
    pub fn container_root(&self, path: &str) -> String {
        container_root(&self.address(path))
    }

    /// The path in the bundle that `target` spells, decoded once and without query or fragment.
    /// `None` if it lies outside. Whether a file is there is for the manifest to say.
    pub fn path_of<'a>(&'a self, target: &'a str) -> Option<Cow<'a, str>> {
        if let Some(name) = self.document() {
            return without_query(after(target, &self.uri)?).is_empty().then_some(name.into());
        }
        // A server redirects the folder's address without its slash to the one with it.
        let rest = without_query(after(target, self.uri.strip_suffix('/')?)?);
        Some(match rest.strip_prefix('/').or(rest.is_empty().then_some(rest))? {
            path if memchr::memchr(b'%', path.as_bytes()).is_some() => {
                percent_decode_str(path).decode_utf8_lossy()
            }
            path => Cow::Borrowed(path),
        })
    }
}

/// The address under which the members of the container at `address` lie.
pub fn container_root(address: &str) -> String {
    format!("{}!/", without_query(address))
}

/// What follows `address` in `target`. A server decodes each segment, so `%7E` there is `~`.
fn after<'a>(target: &'a str, address: &str) -> Option<&'a str> {
    target.strip_prefix(address).or_else(|| {
        let path = without_query(target);
        if !path.contains('%') && !address.contains('%') {
            return None;
        }
        let (mut segments, mut length) = (path.split('/'), 0);
        for own in address.split('/') {
            let same = |found: &&str| percent_decode_str(found).eq(percent_decode_str(own));
            length += segments.next().filter(same)?.len() + 1;
        }
        (!address.contains('?')).then(|| &target[length - 1..])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_base_is_read_by_the_shape_of_the_bundle() {
        for (url, document, uri) in [
            ("https://example.org/docs", None, "https://example.org/docs/"),
            ("HTTPS://Example.org:443/my docs/#top", None, "https://example.org/my%20docs/"),
            ("https://example.org/docs/", Some("a b.html"), "https://example.org/docs/a%20b.html"),
            ("https://example.org/docs", Some("a.html"), "https://example.org/docs"),
            ("https://example.org/get?dir=/", Some("a.html"), "https://example.org/get?dir=/"),
        ] {
            assert_eq!(Location::new(Some(url), document).unwrap().uri(), uri);
        }
    }

    #[test]
    fn a_target_is_inside_however_it_encodes_the_base() {
        let folder = Location::new(Some("https://example.org/~bob/café/"), None).unwrap();
        let document = Location::new(Some(folder.uri()), Some("a.js")).unwrap();
        for (target, in_folder, in_document) in [
            ("%7Ebob/caf%c3%a9/a.js?q", Some("a.js"), Some("a.js")),
            ("~bob/café/a%2Ejs", Some("a.js"), Some("a.js")),
            ("%7Ebob/café#top", Some(""), None),
            ("%7Ebob/café/a.js/b", Some("a.js/b"), None),
            ("%7Ebob%2Fcafé/a.js", None, None),
            ("%7Ebob/cafés/a.js", None, None),
            ("%7Ebob?/café/a.js", None, None),
        ] {
            let target = format!("https://example.org/{target}");
            assert_eq!(folder.path_of(&target).as_deref(), in_folder, "{target}");
            assert_eq!(document.path_of(&target).as_deref(), in_document, "{target}");
        }
    }

    #[test]
    fn every_name_survives_the_trip_through_its_address() {
        let location = Location::new(Some("https://example.org/docs/"), None).unwrap();
        for character in (1..=255u8).map(char::from).filter(|character| *character != '/') {
            let path = format!("d{character}/{character}%2e{character}");
            let address = location.address(&path);
            let parsed = Base::new(&address, BaseSource::Retrieval, Rules::Whatwg).unwrap();
            assert_eq!(parsed.uri(), address);
            assert_eq!(location.path_of(&format!("{address}?q#f")).as_deref(), Some(&*path));
        }
        assert_eq!(location.path_of("https://example.org/docs#top").as_deref(), Some(""));
        assert_eq!(location.path_of("https://example.org/docs2/a"), None);
    }
}
