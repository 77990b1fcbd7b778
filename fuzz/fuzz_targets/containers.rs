//! No web archive, message or package makes its reader panic.

#![no_main]

use refseal_fuzz::{CONTAINERS, read_twice};

libfuzzer_sys::fuzz_target!(|input: &[u8]| read_twice(CONTAINERS, input));
