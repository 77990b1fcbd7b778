//! `log report`: the data of its timeline. `web/test` drives the page in browsers.

use serde_json::{Value, json};

use super::forge::sha256;
use super::pages::{Site, price};
use super::time::stamp;
use super::{add, log_dated};
use crate::review::report::report_data;
use crate::support::Sandbox;

fn report(sandbox: &Sandbox, options: &str, status: i32) -> Value {
    sandbox.run(&format!("log report log --html log.html {options}")).exits(status);
    report_data(sandbox, "log.html")
}

fn fact(record: &Value, label: &str) -> String {
    record["facts"].as_array().unwrap().iter().find(|it| it[0] == label).unwrap().to_string()
}

#[test]
fn the_timeline_has_each_step_and_what_later_records_say() {
    let (site, sandbox) = (Site::shop_without_scripts(), log_dated(&[2019]));
    stamp(&sandbox, 2020);
    site.fetch(&sandbox, "/old", "");
    sandbox.run("log recheck log --record").exits(0);
    site.put("/assets/price.svg", "image/svg+xml", price(900));
    (0..2).for_each(|_| drop(sandbox.run("log recheck log --record").exits(1)));
    sandbox.write("got", "private");
    add(&sandbox, "a", "--content got");
    sandbox.run("log withhold log 6 --reason order").exits(0);

    let data = report(&sandbox, "--checkpoint cp --tsa-ca root.der", 0);
    let (records, url) = (&data["records"], |path| site.server.url(path));
    assert_eq!(data["verdict"]["title"], "Verified");
    assert!(fact(&records[0], "Proven time").contains("2020-01-01 00:00:00 UTC"));
    assert!(fact(&records[1], "Proven time").contains("none"));
    assert!(fact(&records[1], "Signer").contains("trusted"));
    let [first, last] = [0, 1].map(|hop| &records[1]["link"]["answers"][hop]);
    assert_eq!([&first["address"], &last["address"]], [&url("/old"), &url("/shop/prices.html")]);
    assert!(first["outcome"].to_string().contains("status 30"), "{first}");
    assert!(last["outcome"].to_string().contains("status 200"), "{last}");
    let bases = records[1]["resources"][1]["bases"].as_array().unwrap();
    let bases = Vec::from_iter(bases.iter().map(|base| &base["uri"]));
    assert_eq!(bases, [&url("/shop/prices.html"), &url("/assets/")]);
    let changed = [url("/assets/price.svg") + ": other content"];
    assert_eq!(
        records[1]["later"],
        json!([
            { "record": 3, "verdict": "unchanged", "details": ["fetched again"] },
            { "record": 4, "verdict": "changed", "details": changed },
            { "record": 5, "verdict": "changed", "details": changed },
        ])
    );
    assert_eq!(records[5]["later"][0]["verdict"], "withheld");
    assert!(fact(&records[6], "Withholds").contains("record 6: order"));
    assert_eq!(report(&sandbox, "--strict", 1)["verdict"]["tone"], "bad");
}

#[test]
fn a_report_has_content_only_if_the_log_passes_and_none_that_is_withheld() {
    let sandbox = Sandbox::with(&[("public", "for all"), ("private", "for nobody")]);
    add(&sandbox, "a.txt", "--content public");
    add(&sandbox, "b.txt", "--content private");
    sandbox.run("log withhold log 2 --reason order").exits(0);
    let [public, private] =
        ["public", "private"].map(|name| hex::encode(sha256(&sandbox.read(name))));
    // A backup may bring a withheld file back.
    sandbox.write(&format!("log/content/{private}"), sandbox.read("private"));
    let data = report(&sandbox, "", 0);
    assert_eq!(data["stored"], json!([[public, 7]]));
    assert_eq!(data["records"][0]["link"]["file"], json!({"sha256": public, "name": "1-a.txt"}));
    assert_eq!(data["records"][1]["link"]["file"], json!({"sha256": private, "name": null}));
    assert_eq!(report(&sandbox, "--no-content", 0)["stored"], json!([]));
    sandbox.run("keygen other").exits(0);
    assert_eq!(report(&sandbox, "--trust other.pub", 1)["stored"], json!([]));
}

#[test]
fn the_report_of_a_failing_log_says_so_and_is_not_written_into_it() {
    let sandbox = super::log_of(3);
    sandbox.run("log report log --html log/report.html").exits(2);
    let mut frames = super::frames(&sandbox);
    frames.remove(1);
    super::write_frames(&sandbox, &frames);
    let data = report(&sandbox, "", 1);
    assert_eq!(data["verdict"]["title"], "Verification failed");
    assert_eq!(data["records"].as_array().unwrap().len(), 1);
}
