//! No reader of text panics, and gathering detail changes no binding.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| refseal_fuzz::read_twice(refseal_fuzz::TEXTS, input));
