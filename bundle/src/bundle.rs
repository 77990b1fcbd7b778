//! A folder, an archive or a single document, and how it is listed.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use refseal_common::{FileError, Fixity, SharedBytes};

use crate::files::OneFile;
use crate::location::check_names_no_file;
use crate::packed::Archive;
use crate::payload::{BAG_DECLARATION, PAYLOAD_FOLDER, Payload};
use crate::symlinks::Tree;
use crate::{
    BundleError, Exclusions, Files, Listed, ListedKind, Listing, Location, LocationError,
    NameEncoding, Node, NodeKind, SEAL_NAME, Scratch, SealLayout, check_base,
};

enum Shape {
    Folder(Arc<dyn Files>),
    Archive(Archive),
    Document(Arc<OneFile>),
}

/// A folder, an archive or a single document.
pub struct Bundle {
    path: PathBuf,
    shape: Shape,
}

/// How a bundle is listed for one seal.
pub struct ListOptions<'a> {
    /// What is left out.
    pub exclusions: &'a Exclusions,
    /// The path in the bundle at which that seal is, or will be.
    pub seal_path: Option<&'a str>,
    /// Whether a file that is named as a seal is one. Any other is a file of the bundle.
    pub is_seal: fn(&mut dyn Read) -> bool,
    /// What that seal says about an archive, if the seal exists.
    pub layout: Option<SealLayout<'a>>,
}

impl Bundle {
    /// The folder with these `files`, which messages call `name`.
    pub fn of_folder(name: &Path, files: impl Files + 'static) -> Self {
        Self { path: name.to_owned(), shape: Shape::Folder(Arc::new(files)) }
    }

    /// The archive or the single document with these `bytes`. Its `name` says which it is.
    pub fn of_file(name: &Path, bytes: SharedBytes, scratch: Scratch) -> Result<Self, BundleError> {
        let path = name.to_owned();
        if Archive::is_named(name) {
            return Ok(Self { path, shape: Shape::Archive(Archive::new(name, bytes, scratch)) });
        }
        let not_text = || FileError::at("read", name)(io::Error::other("its name is not UTF-8"));
        let name = name.file_name().and_then(|name| name.to_str()).ok_or_else(not_text)?;
        let file = OneFile { name: name.to_owned(), bytes };
        Ok(Self { path, shape: Shape::Document(Arc::new(file)) })
    }

    /// Says which encoding the names of a ZIP are in, where they are not UTF-8. Sealing such a ZIP
    /// needs this, and its seal then states it.
    pub fn with_name_encoding(self, encoding: NameEncoding) -> Self {
        let shape = match self.shape {
            Shape::Archive(archive) => Shape::Archive(archive.with_encoding(encoding)),
            other => other,
        };
        Self { shape, ..self }
    }

    /// The path that the bundle was opened by.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where its seal is kept by default: inside a folder, beside a file.
    pub fn seal_path(&self) -> PathBuf {
        match self.shape {
            Shape::Folder(_) => self.path.join(SEAL_NAME),
            _ => self.path.with_added_extension("seal"),
        }
    }

    /// Whether it is a ZIP or a tar, whose members are its files.
    pub fn is_archive(&self) -> bool {
        self.archive().is_some()
    }

    fn archive(&self) -> Option<&Archive> {
        if let Shape::Archive(archive) = &self.shape { Some(archive) } else { None }
    }

    /// The size and digest of its own bytes, if it is an archive.
    pub fn archive_fixity(&self) -> Result<Option<Fixity>, FileError> {
        self.archive().map(Archive::fixity).transpose()
    }

    /// The encoding of names that a seal of it must state. Names that are not UTF-8 are never signed
    /// on a guess, and code page 437 is what a seal that states none means.
    pub fn encoding_to_seal(&self) -> Result<Option<NameEncoding>, BundleError> {
        self.archive().map_or(Ok(None), Archive::encoding_to_seal)
    }

    /// The bytes of the seal inside it, if it is an archive that carries one. An archive of one
    /// folder may carry it in that folder.
    pub fn inner_seal(&self) -> Result<Option<Vec<u8>>, BundleError> {
        self.archive().map_or(Ok(None), Archive::inner_seal)
    }

    /// Its files as they are stored, with no symlink followed and nothing excluded.
    pub fn files(&self) -> Result<Arc<dyn Files>, BundleError> {
        Ok(match &self.shape {
            Shape::Folder(files) => files.clone(),
            Shape::Archive(archive) => Arc::new(archive.files(None)?),
            Shape::Document(file) => file.clone(),
        })
    }

    /// The bundle's location if it is published at `url`, or its default one. A URL that is plainly
    /// a [mistake](crate::BaseMistake) is refused.
    pub fn location(&self, url: Option<&str>) -> Result<Location, LocationError> {
        let document =
            if let Shape::Document(file) = &self.shape { Some(&*file.name) } else { None };
        let location = Location::new(url, document)?;
        url.map_or(Ok(()), check_base)?;
        if let (Some(url), None) = (url, document) {
            check_names_no_file(url, location.uri(), || self.stored_paths())?;
        }
        Ok(location)
    }

    /// What cannot be listed has no paths here. It is reported when the bundle is read.
    fn stored_paths(&self) -> Vec<String> {
        let nodes = self.files().and_then(|files| files.nodes(&Exclusions::default()));
        let nodes = nodes.unwrap_or_default().into_iter();
        nodes.filter(|node| !matches!(node.kind, NodeKind::Folder)).map(|node| node.path).collect()
    }

    /// Lists its files as a reader gets them.
    pub fn list(&self, options: &ListOptions) -> Result<Listing, BundleError> {
        match &self.shape {
            Shape::Folder(files) => list_folder(files.clone(), options),
            Shape::Document(file) => Ok(Listing {
                files: vec![Listed { path: file.name.clone(), kind: ListedKind::File }],
                source: Some(file.clone()),
                ..Listing::default()
            }),
            Shape::Archive(archive) => {
                let files = Arc::new(archive.files(options.layout)?);
                files.complete(list_folder(files.clone(), options)?)
            }
        }
    }

    /// Lists the payload, if it is a bag. Any other bundle is taken for a payload that was copied out.
    pub fn list_payload(&self, options: &ListOptions) -> Result<Listing, BundleError> {
        // An earlier seal in the payload is a file like any other.
        let has_earlier_seal =
            options.layout.is_some_and(|layout| layout.paths.contains(&SEAL_NAME));
        let is_seal = if has_earlier_seal { |_: &mut dyn Read| false } else { options.is_seal };
        let options = &ListOptions { is_seal, ..*options };
        let is_bag = |files: &dyn Files| files.open(BAG_DECLARATION).is_ok();
        match &self.shape {
            Shape::Folder(files) if is_bag(&**files) => list_bag(files.clone(), options),
            Shape::Archive(archive) => {
                let sealed = options.layout.iter().flat_map(|layout| layout.paths);
                let paths: Vec<_> = sealed.map(|path| [PAYLOAD_FOLDER, path].concat()).collect();
                let paths =
                    &paths.iter().map(String::as_str).chain([BAG_DECLARATION]).collect::<Vec<_>>();
                let files = Arc::new(
                    archive.files(options.layout.map(|layout| SealLayout { paths, ..layout }))?,
                );
                if !is_bag(&*files) {
                    return self.list(options);
                }
                files.inside(PAYLOAD_FOLDER).complete(list_bag(files.clone(), options)?)
            }
            _ => self.list(options),
        }
    }
}

fn list_bag(files: Arc<dyn Files>, options: &ListOptions) -> Result<Listing, BundleError> {
    let payload = Payload(files);
    let (nodes, mut tag_files) = payload.split()?;
    tag_files.retain(|path| options.seal_path != Some(path));
    let options = &ListOptions { seal_path: None, is_seal: |_| false, ..*options };
    let listing = list_nodes(Arc::new(payload), nodes, options)?;
    Ok(Listing { tag_files, ..listing })
}

fn list_folder(files: Arc<dyn Files>, options: &ListOptions) -> Result<Listing, BundleError> {
    let nodes = files.nodes(options.exclusions)?;
    list_nodes(files, nodes, options)
}

fn list_nodes(
    files: Arc<dyn Files>,
    mut nodes: Vec<Node>,
    options: &ListOptions,
) -> Result<Listing, BundleError> {
    let (exclusions, mut listing) = (options.exclusions, Listing::default());

    // Where the seal is a symlink, what it leads to is a file like any other: a seal has room
    // for unsigned bytes, which must not become a page.
    let is_default_seal = |node: &Node| {
        node.path == SEAL_NAME
            && matches!(node.kind, NodeKind::File)
            && files.open(&node.path).is_ok_and(|mut file| (options.is_seal)(&mut file))
    };
    nodes.retain(|node| {
        let is_in_use = options.seal_path == Some(&node.path);
        let is_other = !is_in_use && is_default_seal(node);
        listing.has_other_seal |= is_other;
        !is_in_use && !is_other
    });
    nodes.sort_unstable_by(|a, b| a.path.cmp(&b.path));

    let mut tree = Tree::new(&nodes, exclusions);
    for link in nodes.iter().filter(|node| matches!(node.kind, NodeKind::Link(_))) {
        tree.expand(link, &mut listing)?;
    }
    for Node { path, kind } in nodes {
        match kind {
            NodeKind::Folder | NodeKind::Link(_) => {}
            NodeKind::File => listing.add(exclusions, path, ListedKind::File)?,
            NodeKind::Special(reason) => {
                listing.add(exclusions, path, ListedKind::Special(reason))?
            }
        }
    }
    // A name that is not UTF-8 is listed with escapes, which another file's name may spell out.
    let is_sealable = |file: &Listed| !matches!(file.kind, ListedKind::Special(_));
    listing.files.sort_by(|a, b| a.path.cmp(&b.path).then(is_sealable(a).cmp(&is_sealable(b))));
    listing.files.dedup_by(|later, first| later.path == first.path);
    listing.source = Some(files);
    Ok(listing)
}
