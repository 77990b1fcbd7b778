//! No ZIP or tar makes listing or reading it panic, and no path of one leaves its folder.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let name = if input.starts_with(b"PK") { "a.zip" } else { "a.tar" };
    let mut bytes = input.to_vec();
    // With their checksums set right, changed tar headers are read on.
    for header in bytes.chunks_exact_mut(512).filter(|block| &block[257..262] == b"ustar") {
        header[148..156].fill(b' ');
        let sum: u32 = header.iter().copied().map(u32::from).sum();
        header[148..155].copy_from_slice(format!("{sum:06o}\0").as_bytes());
    }
    for (path, _) in refseal_fuzz::read(name, bytes, false).unwrap_or_default() {
        // A member's name follows `!/`, and a folder may be named `!`.
        let file = path.find("!/").map_or(&*path, |at| &path[..=at]);
        assert!(file.split('/').all(|segment| !matches!(segment, "" | "." | "..")), "{path}");
    }
});
