//! What a page loads agrees with its bindings, and a script that was read for one page gives the right
//! loads for another. The input is a folder: its first file is the page, and the others answer requests.

#![no_main]

use std::collections::HashSet;

use refseal_core::without_fragment;
use refseal_fuzz::Folder;
use refseal_readers::MarkupText;
use refseal_readers::loading::{Load, Loaded, PageRequest};

const SITE: &str = "https://example.org/a/";
const MOST_REQUESTS: usize = 8;

fn check_against_bindings(loaded: &Loaded) {
    let Some(document) = &loaded.document else { return };
    let references = Vec::from_iter(document.references());
    for load in &loaded.loads {
        assert!(!load.request.url().starts_with("data:"), "{load:?}");
        if let Some(position) = load.position {
            let target = references[position].target().expect("it is loaded");
            assert_eq!(without_fragment(&target), load.request.url());
        }
    }
}

fn check_on_other_page(request: &PageRequest, loaded: &Loaded, path: &str, script: &[u8]) {
    let moved = request.on_page_at("https://example.org/other/page.html");
    let url = |load: &Load| load.request.url().to_owned();
    let reused = loaded.loads.iter().filter_map(|load| load.on_page_of(&moved));
    assert_eq!(
        Vec::from_iter(reused.map(|load| url(&load))),
        Vec::from_iter(moved.read_file(path, script).loads.iter().map(url))
    );
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let folder = Folder::parse(input);
    let Some((name, page)) = folder.0.first() else { return };
    MarkupText::of(&String::from_utf8_lossy(page));
    let (mut waiting, mut seen) =
        (vec![PageRequest::page(&format!("{SITE}{name}"))], HashSet::new());
    while let Some(request) = waiting.pop().filter(|_| seen.len() < MOST_REQUESTS) {
        let Some(path) = request.url().strip_prefix(SITE) else { continue };
        let Some(body) = folder.get(path).filter(|_| seen.insert(request.clone())) else {
            continue;
        };
        let loaded = request.read_file(path, body);
        check_against_bindings(&loaded);
        if request != request.from_any_page() {
            check_on_other_page(&request, &loaded, path, body);
        }
        waiting.extend(loaded.loads.into_iter().map(|load| load.request));
    }
});
