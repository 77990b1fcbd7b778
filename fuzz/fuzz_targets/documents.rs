//! No reader panics, and gathering detail changes no binding. The first byte picks the format.

#![no_main]

use refseal_core::{BaseSource, Unresolvable};
use refseal_fuzz::FORMATS;
use refseal_manifest::document::{Address, Document};
use refseal_manifest::readers::{Format, ReadOptions};

type Bindings = Vec<(String, String, Result<String, Unresolvable>)>;

fn bindings(format: Format, bytes: &[u8], detail: bool) -> Result<Bindings, String> {
    let address =
        Address { uri: "https://example.org/a/b", source: BaseSource::Retrieval, rules: None };
    let document = Document::read(format, bytes, ReadOptions { detail, ..Default::default() }, address);
    let document = document.map_err(|error| error.to_string())?;
    let found = document.references();
    Ok(found.map(|one| (one.text.into(), one.base.base.uri().into(), one.target())).collect())
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, bytes)) = input.split_first() else { return };
    let format = FORMATS[usize::from(choice) % FORMATS.len()];
    assert_eq!(bindings(format, bytes, false), bindings(format, bytes, true));
});
