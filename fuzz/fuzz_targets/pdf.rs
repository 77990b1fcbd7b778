//! No PDF makes its reader panic.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| drop(refseal_fuzz::read(
    "a.pdf",
    input.to_vec(),
    false
)));
