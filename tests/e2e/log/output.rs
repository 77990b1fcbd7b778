//! `log extract` and `log export`.

use std::collections::BTreeMap;
use std::io::{Read, Write};

use serde_json::json;

use super::pages::{Site, price};
use super::{add, records};
use crate::support::Sandbox;

/// A log of the shop, a file that was handed in, and a citation with no content.
fn case() -> (Site, Sandbox) {
    let (site, sandbox) = (Site::shop(), Sandbox::with(&[("got", "%PDF-1.7 secret")]));
    site.fetch(&sandbox, "/old", "");
    add(&sandbox, "../Terms%20of%20sale", "--content got");
    add(&sandbox, "=cited", "");
    (site, sandbox)
}

fn index(sandbox: &Sandbox, folder: &str) -> Vec<BTreeMap<String, String>> {
    let reader = csv::Reader::from_path(sandbox.path(folder).join("index.csv"));
    reader.unwrap().deserialize().map(Result::unwrap).collect()
}

fn warc(sandbox: &Sandbox, name: &str) -> String {
    let mut text = String::new();
    flate2::read::MultiGzDecoder::new(&*sandbox.read(name)).read_to_string(&mut text).unwrap();
    text
}

#[test]
fn files_come_out_under_their_names_and_types_with_an_index() {
    let (site, sandbox) = case();
    sandbox.run("log extract log --output out").exits(0).says("8 files of 3 records");
    let rows = index(&sandbox, "out");
    let files = Vec::from_iter(rows.iter().map(|row| &*row["file"]));
    assert_eq!(files[..3], ["1-prices.html", "1-resources/1-main.css", "1-resources/2-price.svg"]);
    assert_eq!(files[4], "1-resources/4-frame.html");
    assert_eq!(files[7..], ["2-Terms_of_sale.pdf", ""]);
    assert_eq!(sandbox.read("out/1-resources/2-price.svg"), price(100).as_bytes());
    assert_eq!(rows[0]["redirected_to"], site.server.url("/shop/prices.html"));
    assert_eq!(rows[2]["base"], site.server.url("/assets/"));
    assert_eq!(rows[8]["reference"], "'=cited");
    sandbox.run("check out/index.csv").exits(0).says("9 rows");
    sandbox.run("log extract log --output out").exits(2).says("in the way");
}

#[test]
fn a_compressed_body_comes_out_as_a_browser_saves_it() {
    let (site, sandbox) = (Site::empty(), Sandbox::new());
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(b"plain").unwrap();
    let headers = [("Content-Type", "text/plain"), ("Content-Encoding", "gzip")];
    site.answer("/a", 200, &headers, packed.finish().unwrap());
    site.fetch(&sandbox, "/a", "");
    sandbox.run("log extract log --output out").exits(0);
    assert_eq!(sandbox.read("out/1-a.txt"), b"plain");
    assert!(index(&sandbox, "out")[0]["remark"].starts_with("decoded from gzip"));
}

#[test]
fn what_is_withheld_does_not_come_out_even_if_its_file_is_put_back() {
    let (_site, sandbox) = case();
    sandbox.shell("cp -R log/content saved").exits(0);
    sandbox.run("log withhold log 2 --reason order").exits(0);
    sandbox.run("log verify log").exits(0).says("as record 4 says: order");
    sandbox.run("log excerpt log 2 --output proof").exits(0);
    sandbox.shell("cp saved/* log/content").exits(0);
    sandbox.run("log verify log").exits(0).says("but is still stored here: order");
    sandbox.shell("mkdir -p proof/content; cp $(grep -l secret saved/*) proof/content").exits(0);
    sandbox.run("log verify proof --excerpt").exits(0).says("but is still stored here: order");
    sandbox.run("log extract log --output out").exits(0).says("7 files").says("order");
    assert_eq!(index(&sandbox, "out")[7]["remark"], "withheld, as record 4 says");
    sandbox.shell("grep -r secret out").exits(1);
    sandbox.run("log export log --output out.warc.gz").exits(0);
    let text = warc(&sandbox, "out.warc.gz");
    assert!(text.contains(r#""withheld_by":4"#) && !text.contains("secret"));
}

#[test]
fn nothing_comes_out_of_a_log_that_fails_and_no_file_is_replaced() {
    let (_site, sandbox) = case();
    sandbox.write("mine.wacz", "mine");
    sandbox.run("log export log --output mine.wacz").exits(2).says("exists already");
    sandbox.run("log export log --output out.zip").exits(2).says(".warc.gz or .wacz");
    sandbox.shell("for file in log/content/*; do echo >> $file; done").exits(0);
    for command in ["extract log --output out", "export log --output out.wacz"] {
        sandbox.run(&format!("log {command}")).exits(1).says("does not verify");
    }
    assert!(!sandbox.path("out").exists() && !sandbox.path("out.wacz").exists());
    assert_eq!(sandbox.read("mine.wacz"), b"mine");
}

#[test]
fn an_export_imports_as_the_same_page() {
    let (_site, sandbox) = case();
    sandbox.run("log excerpt log 1 --output proof").exits(0);
    for name in ["page.warc.gz", "page.wacz"] {
        sandbox.run(&format!("log export proof --output {name}")).exits(0).says("8 responses");
        sandbox.run(&format!("log import log {name}")).exits(0).says("1 of 1 target");
    }
    let page = |record: &serde_json::Value| {
        let resources = record["resources"].as_array().unwrap().iter();
        let loads = resources.map(|it| json!([it["reference"], it["base"], it["sha256"]]));
        json!([record["sha256"], record["redirects"][0]["target"], Vec::from_iter(loads)])
    };
    let all = records(&sandbox);
    assert_eq!([page(&all[3]), page(&all[4])], [page(&all[0]), page(&all[0])]);
    assert_eq!(all[3]["imported"]["claimed_time"], all[0]["time"]);
}

#[test]
fn no_copy_is_written_into_what_it_is_a_copy_of() {
    let sandbox = super::log_of(1);
    sandbox.run("log excerpt log 1 --output proof").exits(0);
    for command in ["extract proof --output proof/new/files", "export proof --output proof/a.wacz"]
    {
        sandbox.run(&format!("log {command}")).exits(2).says("must be outside proof");
    }
    sandbox.run("log extract proof --output proof/../files").exits(0);
    sandbox.run("log verify proof --excerpt").exits(0);
}

#[test]
fn the_index_does_not_pass_an_import_off_as_the_act_itself() {
    let table = "reference,base,target,action,time\na,http://a/,http://a/a,download,3 May\n";
    let sandbox = Sandbox::with(&[("t.csv", table)]);
    sandbox.run("log import log t.csv").exits(0);
    sandbox.run("log extract log --output out").exits(0);
    let remark = &index(&sandbox, "out")[0]["remark"];
    assert_eq!(remark, "imported from line 2 of a table, which claims 3 May");
}
