//! BagIt bags: the payload is sealed, and the tag files may change.

use std::fs;
use std::path::PathBuf;

use jiff::Timestamp;
use refseal_manifest::Digest;
use serde_json::json;

use crate::formats::build::{tar, zip};
use crate::support::{BASE, Run, Sandbox};
use crate::trust::Authority;

const DECLARATION: &str = "BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n";
const PAYLOAD: [(&str, &str); 3] =
    [("a.html", "<a href=50%25.csv>"), ("50%.csv", "1"), (".DS_Store", "")];

fn line(path: &str, content: impl AsRef<[u8]>) -> String {
    let digest = Digest::of(content.as_ref()).to_string();
    format!("{digest}  {}\n", path.replace('%', "%25"))
}

fn bag() -> Sandbox {
    let sandbox = Sandbox::with(&[
        ("bag/bagit.txt", DECLARATION),
        ("bag/bag-info.txt", "Payload-Oxum: 19.3\n"),
    ]);
    PAYLOAD.iter().for_each(|(path, text)| sandbox.write(&format!("bag/data/{path}"), text));
    sandbox.write(
        "bag/manifest-sha256.txt",
        PAYLOAD.map(|(path, text)| line(&format!("data/{path}"), text)).concat(),
    );
    sandbox
}

fn seal(sandbox: &Sandbox) -> Run {
    sandbox.run(&format!("seal bag --bag --base {BASE} --force"))
}

fn verify(sandbox: &Sandbox, bundle: &str) -> Run {
    sandbox.run(&format!("verify {bundle} --base {BASE} --strict --json"))
}

fn timestamp(sandbox: &Sandbox) {
    let server =
        Authority::new("tsa", Timestamp::from_second(Timestamp::now().as_second()).unwrap())
            .serve();
    sandbox.run(&format!("timestamp bag --tsa {}", server.url("/"))).exits(0);
}

#[test]
fn tag_files_may_change_and_the_payload_may_not() {
    let sandbox = bag();
    seal(&sandbox).exits(0);
    assert_eq!(sandbox.bindings("bag/manifest.seal")[0]["target"], format!("{BASE}50%25.csv"));
    sandbox.write("bag/bag-info.txt", "External-Identifier: doi:10.1234/x\n");
    sandbox.write("bag/metadata/datacite.xml", "<resource/>");
    let verdict = verify(&sandbox, "bag").exits(0).json();
    let files = ["bag-info.txt", "bagit.txt", "manifest-sha256.txt", "metadata/datacite.xml"];
    assert_eq!(
        (&verdict["notes"][0]["kind"], &verdict["notes"][0]["files"]),
        (&json!("tag-files"), &json!(files))
    );
    assert_eq!(
        verify(&sandbox, "bag/data --seal bag/manifest.seal").exits(0).kinds("notes"),
        [""; 0]
    );
    sandbox.run(&format!("audit bag --base {BASE} --deny all --strict")).exits(0);
    sandbox.run("excerpt bag a.html --output part").exits(0);

    sandbox.write("bag/data/50%.csv", "2");
    sandbox.write("bag/data/more/.DS_Store", "");
    assert_eq!(verify(&sandbox, "bag").exits(1).kinds("problems"), ["changed", "added"]);
}

#[test]
fn a_bag_verifies_as_a_zip_or_a_tar_and_no_tag_file_can_replace_its_payload() {
    let sandbox = bag();
    seal(&sandbox).exits(0);
    for top in ["", "bag/"] {
        let mut files = Vec::from_iter(
            PAYLOAD.map(|(path, text)| (format!("{top}data/{path}"), text.as_bytes().to_vec())),
        );
        files.extend(
            ["bagit.txt", "manifest.seal"]
                .map(|path| (format!("{top}{path}"), sandbox.read(&format!("bag/{path}")))),
        );
        let pack = |files: &[(String, Vec<u8>)]| {
            sandbox.write(
                "a.zip",
                zip(&Vec::from_iter(files.iter().map(|(path, bytes)| (&**path, bytes)))),
            );
        };
        pack(&files);
        assert_eq!(
            verify(&sandbox, "a.zip").exits(0).json()["notes"][0]["files"],
            json!(["bagit.txt"])
        );
        verify(&sandbox, "a.zip --seal bag/manifest.seal").exits(0);
        files[1].1 = b"2".to_vec();
        pack(&files);
        assert_eq!(verify(&sandbox, "a.zip").exits(1).kinds("problems"), ["changed"]);
    }
    let mut members = vec![(b'0', "bagit.txt", DECLARATION), (b'0', "data/a.html", PAYLOAD[0].1)];
    members.extend([(b'0', "data/50%.csv", "1"), (b'0', "data/.DS_Store", "")]);
    sandbox.write("a.tar", tar(&members));
    verify(&sandbox, "a.tar --seal bag/manifest.seal").exits(0);
    members.push((b'0', "DATA/50%.csv", "2"));
    sandbox.write("a.tar", tar(&members));
    sandbox.run("verify a.tar --seal bag/manifest.seal").exits(2).says("DATA/50%.csv");
}

#[test]
fn the_seal_of_a_folder_cannot_be_passed_off_as_that_of_a_bag() {
    let sandbox = bag();
    sandbox.run(&format!("seal bag/data --base {BASE} --seal bag/manifest.seal")).exits(0);
    assert!(verify(&sandbox, "bag").exits(1).kinds("problems").contains(&"added".to_owned()));
}

#[test]
fn an_invalid_bag_is_refused_with_the_cause() {
    for (path, text, cause) in [
        ("data/50%.csv", "2", "data/50%.csv does not have the checksum in manifest-sha256.txt"),
        ("data/b.csv", "", "manifest-sha256.txt does not list data/b.csv"),
        ("manifest-md5.txt", "", "manifest-md5.txt does not list"),
        ("manifest-md5.txt", "00 data/../../x", "lists data/../../x, which is not in the payload"),
        ("manifest-md4.txt", "", "the algorithm of manifest-md4.txt is unknown"),
        ("tagmanifest-md5.txt", "00 bagit.txt", "bagit.txt does not have the checksum"),
        ("bag-info.txt", "Payload-Oxum: 19.4", "the Payload-Oxum 19.4"),
        ("bagit.txt", "BagIt-Version: 1.0\n", "Tag-File-Character-Encoding"),
    ] {
        let sandbox = bag();
        sandbox.write(&format!("bag/{path}"), text);
        seal(&sandbox).exits(2).says(cause);
        assert!(!sandbox.path("bag/manifest.seal").exists());
    }
    bag().run("seal bag/data --bag").exits(2).says("bagit.txt is missing");
    bag().run("seal bag --bag --seal bag/data/a.seal").exits(2).says("in the bag's payload");
}

#[test]
fn a_tag_manifest_that_lists_the_seal_follows_it() {
    let utf16 = |text: String| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect()
    };
    for encode in [String::into_bytes, utf16] {
        let sandbox = bag();
        seal(&sandbox).exits(0);
        let copy = line("copy.seal", sandbox.read("bag/manifest.seal"));
        sandbox.write("bag/copy.seal", sandbox.read("bag/manifest.seal"));
        let manifest =
            || encode(copy.clone() + &line("manifest.seal", sandbox.read("bag/manifest.seal")));
        sandbox.write("bag/tagmanifest-sha256.txt", manifest());
        sandbox.fixed_key("second", 2);
        let changes: [&dyn Fn(); 3] = [
            &|| timestamp(&sandbox),
            &|| drop(sandbox.run("sign bag --key second --yes").exits(0)),
            &|| drop(seal(&sandbox).exits(0)),
        ];
        for change in changes {
            let before = manifest();
            change();
            assert_ne!(manifest(), before);
            assert_eq!(sandbox.read("bag/tagmanifest-sha256.txt"), manifest());
        }
    }
}

#[test]
#[ignore = "needs the suites in $REFSEAL_SUITES"]
fn the_conformance_suite_has_its_valid_bags_sealed_and_its_invalid_ones_refused() {
    let suite = PathBuf::from(std::env::var("REFSEAL_SUITES").expect("see docs/development.md"))
        .join("bagit");
    let (sandbox, mut count) = (Sandbox::new(), 0);
    for version in ["v0.97", "v1.0"] {
        for (verdict, status) in [("valid", 0), ("invalid", 2)] {
            for bag in fs::read_dir(suite.join(version).join(verdict)).unwrap() {
                let bag = bag.unwrap().path();
                let run = |line: &[&str]| {
                    Run::of(sandbox.command(line).args(["--seal", "a.seal"]).arg(&bag))
                };
                let sealed = run(&["seal", "--bag", "--force"]);
                assert_eq!(sealed.status, Some(status), "{bag:?}: {}", sealed.stderr);
                match status {
                    0 => run(&["verify", "--strict"]).exits(0),
                    _ => sealed.says("not a valid bag"),
                };
                count += 1;
            }
        }
    }
    assert!(count >= 26);
}

#[test]
#[ignore = "needs bagit in $REFSEAL_PYTHON"]
fn bagit_py_validates_a_bag_after_sealing_and_after_a_renewal() {
    let sandbox = Sandbox::with(&[
        ("bag/a b.html", "<a href=é.csv>"),
        ("bag/é.csv", "1"),
        ("bag/50%25.txt", ""),
    ]);
    let python = |code: &str| {
        let mut command =
            sandbox.program(&std::env::var("REFSEAL_PYTHON").expect("see docs/development.md"));
        Run::of(command.args(["-c", &format!("import bagit; {code}; bagit.Bag('bag').validate()")]))
            .exits(0)
    };
    python("bagit.make_bag('bag', checksums=['md5', 'sha1', 'sha512'])");
    seal(&sandbox).exits(0);
    timestamp(&sandbox);
    python(
        "bag = bagit.Bag('bag'); bag.validate(); bag.info['External-Identifier'] = '10.1234/x'; bag.save()",
    );
    assert!(
        String::from_utf8(sandbox.read("bag/tagmanifest-md5.txt"))
            .unwrap()
            .contains("manifest.seal")
    );
    timestamp(&sandbox);
    python("pass");
    sandbox.run("verify bag").exits(0);
}
