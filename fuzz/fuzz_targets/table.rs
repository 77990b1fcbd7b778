//! Reading a table never panics, and a row is complete only if its target follows.

#![no_main]

use refseal_review::{RowVerdict, Table};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let bytes = refseal_fuzz::zip_if_folder(input);
    for row in Table::new(&bytes[..]).into_iter().flatten().flatten() {
        let expected = row.binding().and_then(|binding| binding.target().ok());
        let follows = expected.is_some() && expected == row.target();
        assert_eq!(row.verdict() == RowVerdict::Complete, follows);
        assert!(row.cause().is_none() || !follows);
    }
});
