//! Whatever archive passes, the programs that people unpack with must give the sealed files.

use fastrand::Rng;

use super::tar::{self, Tar};
use super::zip::{self, Zip};
use super::{EXCLUDED, Form, sealed_site, verify};

/// Each runs in an empty folder, beside the archive.
const TAR_UNPACKERS: [&str; 3] =
    ["tar -xf ../a.tar", "bsdtar -xf ../a.tar", "python3 -m tarfile -e ../a.tar ."];

const ZIP_UNPACKERS: [&str; 5] = [
    "unzip -qo ../a.zip",
    "bsdtar -xf ../a.zip",
    "cat ../a.zip | bsdtar -xf -",
    "python3 -m zipfile -e ../a.zip .",
    // As a stream, jar stops with this error at a stored member with a descriptor, as Python and
    // zip write it to a pipe. Given names, it goes by the directory.
    "jar xf ../a.zip 2>&1 | grep -q 'only DEFLATED entries' && jar xf ../a.zip index sub manifest",
];

/// Mostly forms that pass by themselves, so that their combinations are tried too.
fn pick<T>(forms: &[Form<T>], random: &mut Rng) -> fn(&mut T, usize) {
    let passes = random.u8(..5) > 0;
    let forms: Vec<_> = forms.iter().filter(|form| form.0.is_none() == passes).collect();
    forms[random.usize(..forms.len())].1
}

fn byte(random: &mut Rng) -> u8 {
    let telling = b"\0\0\x01\x08\x80\xff /.01257xgLKS";
    if random.bool() { telling[random.usize(..telling.len())] } else { random.u8(..) }
}

fn compare(
    name: &str,
    unpackers: &[&str],
    count: u64,
    vary: impl Fn(&[(&str, Vec<u8>)], &mut Rng) -> Vec<u8>,
) {
    let (sandbox, files) = sealed_site();
    let first = std::env::var("REFSEAL_SEED").map_or(0, |seed| seed.parse().unwrap());
    let (mut passed, mut refused, mut stopped, mut differences) = (0, 0, 0, Vec::new());
    for seed in first..first + count {
        match verify(&sandbox, name, &vary(&files, &mut Rng::with_seed(seed))).status {
            Some(0) => passed += 1,
            Some(1) => continue,
            status => {
                assert_eq!(status, Some(2), "seed {seed}");
                refused += 1;
                continue;
            }
        }
        for unpacker in unpackers {
            let run = sandbox.shell(&format!(
                "rm -rf out; mkdir out; (cd out; {unpacker}) || true
                 chmod -R u+rwX out; find out -type d -empty -delete; diff -r -x {EXCLUDED} site out"
            ));
            // Debian's unzip misreads a short descriptor in a ZIP64 archive, as Go and Java write
            // it, and stops with an error. What it has written by then must still be right.
            let has_stopped = run.stderr.contains("overlapped components")
                && run.stdout.lines().all(|line| line.starts_with("Only in site"));
            stopped += u64::from(has_stopped);
            if run.status != Some(0) && !has_stopped {
                differences.push(format!("seed {seed}, {unpacker}:\n{}{}", run.stdout, run.stderr));
            }
        }
    }
    println!("{name}: of {count} variants, {passed} passed and {refused} were refused");
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert!(passed > count / 4 && refused > count / 4 && stopped < count / 20);
}

#[test]
#[ignore = "needs GNU tar, bsdtar and python3"]
fn every_tar_that_passes_unpacks_to_the_sealed_files() {
    compare("a.tar", &TAR_UNPACKERS, 400, |files, random| {
        let mut archive = Tar::of(files);
        for _ in 0..random.u8(1..=3) {
            let at = random.usize(..archive.entries.len());
            pick(tar::FORMS, random)(&mut archive, at);
        }
        for _ in 0..random.u8(..3) {
            // The first and last bytes of fields, or any byte.
            let edges =
                [0, 99, 100, 107, 108, 124, 135, 136, 147, 156, 157, 257, 263, 329, 345, 482];
            let offset =
                if random.bool() { edges[random.usize(..16)] } else { random.usize(..512) };
            let at = random.usize(..archive.entries.len());
            archive.entries[at].header[offset] = byte(random);
        }
        archive.bytes()
    });
}

#[test]
#[ignore = "needs unzip, bsdtar, python3 and jar"]
fn every_zip_that_passes_unpacks_to_the_sealed_files() {
    compare("a.zip", &ZIP_UNPACKERS, 200, |files, random| {
        let mut archive = Zip::of(files);
        for _ in 0..random.u8(1..=3) {
            let at = random.usize(..archive.entries.len());
            pick(zip::FORMS, random)(&mut archive, at);
        }
        for _ in 0..random.u8(..3) {
            let (at, offset) = (random.usize(..archive.entries.len()), random.usize(..22));
            let (entry, byte) = (&mut archive.entries[at], byte(random));
            match random.u8(..7) {
                0 => entry.local.fixed[offset] = byte,
                1 => entry.listed.fixed[offset] = byte,
                2 => (entry.local.fixed[offset], entry.listed.fixed[offset]) = (byte, byte),
                3 => entry.system = byte % 20,
                4 => archive.end_changes.push((random.usize(1..=98), byte)),
                _ => entry.attributes ^= 1 << random.u32(..32),
            }
        }
        archive.bytes()
    });
}
