//! The HTML scanner gives what html5ever gives, or hands the page over.

#![no_main]

use refseal_readers::compare_html_parsers;

libfuzzer_sys::fuzz_target!(|page: &[u8]| {
    compare_html_parsers(page);
});
