//! Archives that mean two things are refused, by name.

use zip::CompressionMethod::Stored;

use super::Subject;
use super::build::{epub, find, gzip, replace, response, tar, zip, zip_with};

#[track_caller]
fn refused(name: &str, bytes: impl AsRef<[u8]>, reason: &str) {
    let subject = Subject::of(name, bytes);
    subject.seal().exits(2).says(name).says(reason);
    assert!(!subject.sandbox.path(&format!("{name}.seal")).exists());
}

#[test]
fn a_path_that_is_there_twice_absolute_or_climbing_is_refused() {
    for (second, reason) in [
        ("a/b", "it contains `a/b` twice"),
        ("./a//b", "it contains `a/b` twice"),
        ("a/b/c", "it contains `a/b` both as a file and as a folder"),
        ("/etc/x", "`/etc/x` is absolute"),
        ("C:/x", "`C:/x` is absolute"),
        ("a/../x", "`a/../x` has a `..` segment"),
    ] {
        refused("a.tar", tar(&[(b'0', "a/b", "1"), (b'0', second, "2")]), reason);
        // The library writes no such name, so one of the same length is written over.
        let stand_in = "Q".repeat(second.len());
        refused(
            "a.zip",
            replace(&zip(&[("a/b", "1"), (&stand_in, "2")]), &stand_in, second),
            reason,
        );
    }
    refused("a.tar", tar(&[(b'0', "..\\x", "")]), "has a `..` segment");
    refused("a.zip", zip(&[("a\\b", "")]), "a backslash that is not the separator");
}

#[test]
fn a_tar_that_programs_unpack_differently_is_refused() {
    let file = (b'0', "a", "1");
    refused(
        "a.tar",
        tar(&[(b'2', "l", "/etc"), (b'0', "l/x", "")]),
        "`l/x` lies under the symlink `l`",
    );
    refused("a.tar", tar(&[(b'1', "l", "a"), file]), "a hard link to `a`, which is no file");
    refused("a.tar", tar(&[(b'1', "l", "../a")]), "`../a` has a `..` segment");
    refused("a.tar", tar(&[(b'L', "l", "b"), (b'x', "x", "9 path=c\n"), file]), "headers `Lx`");
    refused("a.tar", tar(&[(b'g', "g", "9 path=c\n"), file]), "a global header");
    refused("a.tar", tar(&[(b'5', "d", "data")]), "it has data, but is no file");
    refused("a.tar", tar(&[file]).repeat(2), "data after its end marker");
    refused(
        "a.tgz",
        [gzip(tar(&[file])), b"more".to_vec()].concat(),
        "after the end of its gzip stream",
    );
}

#[test]
fn a_zip_whose_directory_and_local_headers_differ_is_refused() {
    let bytes = zip_with(Stored, &[("one.html", "1")]);
    let mut renamed = bytes.clone();
    renamed[find(&bytes, "one").unwrap()] = b'x';
    refused("a.zip", renamed, "`one.html`: its local header and the central directory disagree");
    let hidden = zip_with(Stored, &[("two.html", "2")]);
    let hidden = &hidden[..find(&hidden, "PK\x01\x02").unwrap()];
    refused("a.zip", [hidden, &bytes].concat(), "bytes before its first member");
}

#[test]
fn a_zip_whose_directory_can_be_found_in_two_ways_is_refused() {
    // The content of `inner` is a whole member, which lies in no gap and is listed only further on.
    let hidden = zip_with(Stored, &[("one.html", "2")]);
    let [header, end] = ["PK\x01\x02", "PK\x05\x06"].map(|mark| find(&hidden, mark).unwrap());
    let bytes = zip_with(Stored, &[("one.html", &b"1"[..]), ("inner", &hidden[..header])]);
    Subject::sealed("a.zip", &bytes);
    let (body, record) = bytes.split_at(bytes.len() - 22);

    let mut grown = record.to_vec();
    let size = u32::from_le_bytes(record[12..16].try_into().unwrap()) + (end - header) as u32;
    grown[12..16].copy_from_slice(&size.to_le_bytes());
    refused("a.zip", [body, &hidden[header..end], &grown].concat(), "not as long as it states");

    // The library passes over an end record whose comment would reach past the file.
    let mut second = hidden[end..].to_vec();
    second[20] = 200;
    refused("a.zip", [&bytes[..], &second].concat(), "it is cut short");
    Subject::sealed("a.zip", [&bytes[..], &[0; 100]].concat());
}

#[test]
fn a_seal_inside_an_archive_that_cannot_be_read_is_named() {
    for name in ["manifest.seal", "site/manifest.seal"] {
        let mut encrypted = zip_with(Stored, &[(name, "")]);
        let central = find(&encrypted, "PK\x01\x02").unwrap();
        encrypted[6] |= 1;
        encrypted[central + 8] |= 1;
        Subject::of("a.zip", encrypted).verify().exits(2).says("`manifest.seal`: it is encrypted");
    }
}

#[test]
fn a_member_that_cannot_be_read_is_named_and_can_be_excluded() {
    let mut encrypted = zip_with(Stored, &[("odd", ""), ("a", "")]);
    let central = find(&encrypted, "PK\x01\x02").unwrap();
    encrypted[6] |= 1;
    encrypted[central + 8] |= 1;
    for (name, bytes, reason) in [
        ("a.zip", encrypted, "it is encrypted"),
        ("a.tar", tar(&[(b'6', "odd", ""), (b'0', "a", "")]), "it is a FIFO"),
    ] {
        let subject = Subject::of(name, bytes);
        subject.seal().exits(2).says(&format!("odd: {reason}"));
        subject.sandbox.run(&format!("seal {name} --exclude odd")).exits(0);
    }
}

#[test]
fn an_ambiguous_container_is_unread() {
    let bytes = replace(&epub("", &[("one.css", "1"), ("two.css", "2")]), "two.css", "one.css");
    assert_eq!(Subject::sealed("a.epub", &bytes).unread(), ["a.epub: it contains `one.css` twice"]);

    let capture = response("http://a.test/b", "200 OK\nContent-Type: application/epub+zip", bytes);
    assert_eq!(
        Subject::sealed("a.warc", capture).unread(),
        ["http://a.test/b: it contains `one.css` twice"]
    );
}

#[test]
fn a_name_that_unzip_would_change_is_refused_even_if_it_is_excluded() {
    let with = |name: &str| zip(&[("index.html", "1"), ("Icon", ""), (name, "")]);
    let padded = format!("{}index.htmlX/.DS_Store", "./".repeat(2040));
    for (name, reason) in [
        (&*padded, "bytes in a name in a ZIP"),
        (&format!("{}x/.DS_Store", "a/".repeat(400)), "bytes in a name in a ZIP"),
        ("./././././a/.DS_Store", "more than four empty or `.` segments"),
        ("ind\x01ex.html/", "a control character"),
        ("a\x7f/.DS_Store", "a control character"),
        ("new\nline.html", "a control character"),
        ("index.html;1", "a version such as `;1`"),
        ("Icon\r", "unzip writes another of its members at `Icon`"),
    ] {
        refused("a.zip", with(name), reason);
    }
    for name in [&b"\xd5ndex.html/"[..], b"ind\xffex.html/.DS_Store"] {
        let stand_in = format!("{}/", "Q".repeat(name.len() - 1));
        refused("a.zip", replace(&with(&stand_in), &stand_in, name), "members at `index.html`");
    }
    refused("a.tar", tar(&[(b'0', "./././././a", "")]), "more than four empty");
    for name in ["././site/.//a", "site/Icon\r", "a;b", &"a/".repeat(400)] {
        Subject::sealed("a.zip", with(name));
    }
}

#[test]
fn a_zip_is_taken_for_a_tar_only_if_an_unpacker_would_take_it_so() {
    // The first 512 bytes have a signed sum of 0, which some read in a field with no digits.
    let with = |checksum: &[u8; 8], filler: u8| {
        let is_zero = |bytes: &Vec<u8>| {
            let summed = bytes[..148].iter().chain(b"        ").chain(&bytes[156..512]);
            summed.map(|&byte| i32::from(byte as i8)).sum::<i32>() == 0
        };
        let mut random = fastrand::Rng::with_seed(1);
        let zips = std::iter::repeat_with(|| {
            let mut content: Vec<_> = (0..600).map(|_| random.u8(..)).collect();
            // The content follows a header of 30 bytes and the name.
            content[100 - 31..148 - 31].fill(filler);
            content[148 - 31..156 - 31].copy_from_slice(checksum);
            zip_with(Stored, &[("a", content)])
        });
        zips.take(200_000).find(is_zero).unwrap()
    };
    Subject::sealed("a.zip", with(b"no digit", 0));
    Subject::sealed("a.zip", with(b"\0nothing", 1));
    for checksum in [b"\0nothing", b"0000000\0", b"+0o0_0\0 ", b"\x80\0\0\0\0\0\0\0"] {
        refused("a.zip", with(checksum, 0), "also a tar header");
    }
}
