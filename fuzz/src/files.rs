//! Reads bytes as sealing reads a file.

use std::path::Path;
use std::sync::Mutex;

use refseal_manifest::bundle::{Bundle, Scratch};
use refseal_manifest::{Item, Observer, Settings, Survey};

use crate::zip_if_folder;

/// The names that the first byte of an input of `documents` chooses from.
pub const TEXTS: &str = "a.css a.md a.mdx a.svg a.xhtml a.xml a.js a.json a.yaml a.webmanifest a.url \
    a.html a.jsonld a.ttl a.owl a.rdf a.xsd a.xbrl a.fodt a.fods datapackage.json manifest.json";

/// The same for `containers`.
pub const CONTAINERS: &str =
    "a.warc a.eml a.mhtml a.mbox a.ipynb a.docx a.xlsx a.odt a.pptx a.ods a.epub a.wacz a.xbri";

/// Each file and member, with its references and their targets. `None` if it is refused.
pub fn read(name: &str, bytes: Vec<u8>, detail: bool) -> Option<Vec<(String, Vec<String>)>> {
    let in_memory: Scratch = |fill| {
        let mut inflated = Vec::new();
        fill(&mut inflated).map(|()| Box::new(inflated) as _)
    };
    let bundle = Bundle::of_file(Path::new(name), Box::new(bytes), in_memory).ok()?;
    let settings = Settings::at(bundle.location(Some("https://example.org/a/")).ok()?);
    let found = Mutex::new(Vec::new());
    let each = |item: &Item| {
        let references = item.document.into_iter().flat_map(|document| document.references());
        let bindings = references.map(|one| format!("{} {:?}", one.text, one.target())).collect();
        found.lock().expect("nothing has panicked").push((item.name.to_string(), bindings));
    };
    let observer = Observer { detail, each: &each };
    Survey::new(&bundle, settings).ok()?.read_all(observer, &()).ok()?;
    found.into_inner().ok()
}

/// Reads `input` with and without detail, which must give the same. Its first byte picks one of `names`.
pub fn read_twice(names: &str, input: &[u8]) {
    let Some((&choice, rest)) = input.split_first() else { return };
    let name = names.split(' ').cycle().nth(choice.into()).expect("a cycle has no end");
    let bytes = zip_if_folder(rest);
    assert_eq!(read(name, bytes.clone(), false), read(name, bytes, true));
}
