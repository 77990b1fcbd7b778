//! `log capture`.

use std::sync::{Arc, Mutex};

use serde_json::json;

use super::forge::sha256;
use super::{assert_no_password, records};
use crate::support::{Response, Sandbox, Server};

type Requests = Arc<Mutex<Vec<String>>>;

/// A site whose every outside HTTP link leads to the server, and the paths that the server was asked for.
fn site() -> (Sandbox, Server, Requests) {
    let requests = Requests::default();
    let seen = requests.clone();
    let server = Server::start(move |request| {
        seen.lock().unwrap().push(request.path.clone());
        Response::new(if request.path == "/lost" { 404 } else { 200 }, request.path.clone())
    });
    let outside = server.url("");
    let secret = outside.replace("//", "//me:hunter2@");
    let index = format!(
        "<a href='{outside}/paper#one' ping='{outside}/ping'></a><a href='{outside}/paper#two'></a>
         <form action='{outside}/order'></form><img src='{outside}/logo'><a href='{outside}/lost'></a>
         <a href='more.html'></a><a href='absent.html'></a><a href='mailto:a@example.org'></a>
         <a href='{secret}/secret'></a>"
    );
    let more = format!("<base href='{outside}/v2/'><a href='../logo'></a><a href='data'></a>");
    (Sandbox::with(&[("site/index.html", &index), ("site/more.html", &more)]), server, requests)
}

fn sorted(requests: &Requests) -> Vec<String> {
    let mut paths = requests.lock().unwrap().clone();
    paths.sort();
    paths
}

#[test]
fn each_outside_target_is_fetched_once_but_for_forms_and_pings() {
    let (sandbox, server, requests) = site();
    sandbox.seal("site");
    let planned = sandbox.run("log capture log site --dry-run").exits(0);
    assert_eq!(planned.stdout.lines().count(), 4);
    assert!(!sandbox.path("log").exists());
    let run = sandbox.run("log capture log site --allow-private").exits(0).says("status 404");
    assert_no_password(&sandbox, &run.says("contains a password"));
    assert_eq!(sorted(&requests), ["/logo", "/lost", "/paper", "/v2/data"]);

    let records = records(&sandbox);
    let targets: Vec<_> = records.iter().map(|record| &record["target"]).collect();
    let expected = ["/logo", "/lost", "/paper#one", "/paper#two", "/v2/data"];
    assert_eq!(json!(targets), json!(expected.map(|path| server.url(path))));
    let data = &records[4];
    assert_eq!(
        [&data["reference"], &data["base_source"], &data["action"]],
        ["data", "embedded", "capture"]
    );
    assert_eq!(data["from"]["path"], "more.html");
    assert_eq!(
        data["from"]["content"]["sha256"],
        hex::encode(sha256(&sandbox.read("site/more.html")))
    );
    assert_eq!(data["sha256"], hex::encode(sha256(b"/v2/data")));
    sandbox.run("log recheck log --allow-private").exits(0).says("4 unchanged");
}

#[test]
fn the_host_in_a_seal_counts_as_typed_only_if_it_is_typed_again() {
    let (sandbox, server, requests) = site();
    let base = server.url("/site/");
    sandbox.run(&format!("seal site --base {base}")).exits(0);
    sandbox.run("log capture log site").exits(0).says("--allow-private");
    assert!(records(&sandbox).iter().all(|record| record["failure"]["kind"] == "private-address"));
    assert!(sorted(&requests).is_empty());

    sandbox.run(&format!("log capture log site --base {base}")).exits(0);
    assert_eq!(sorted(&requests).len(), 4);
    sandbox.run("log recheck log").exits(0);
}

#[test]
fn a_target_that_neither_the_seal_nor_the_log_pins_is_named() {
    let sandbox = Sandbox::with(&[("site/index.html", "<a href=big.iso>"), ("site/big.iso", "")]);
    sandbox.run("seal site --exclude *.iso").exits(0);
    sandbox.run("log capture log site --dry-run").exits(0).says("the excluded path big.iso");
}

#[test]
fn nothing_is_fetched_for_a_bundle_that_does_not_verify() {
    let (sandbox, _server, requests) = site();
    sandbox.seal("site");
    sandbox.run("keygen other").exits(0);
    sandbox.run("log capture log site --allow-private --trust other.pub").exits(1);
    sandbox.write("site/added.txt", "");
    sandbox.run("log capture log site --allow-private").exits(1);
    assert!(sorted(&requests).is_empty() && !sandbox.path("log").exists());
}

#[test]
fn strict_fails_unless_all_is_pinned_and_hosts_can_be_chosen() {
    let (site, sandbox) = (super::pages::Site::shop_without_scripts(), Sandbox::new());
    let other = site.server.url("/elsewhere").replace("127.0.0.1", "[::ffff:7f00:1]");
    sandbox.write(
        "site/a.html",
        format!("<a href={}></a><a href='{other}'>", site.server.url("/old")),
    );
    sandbox.seal("site");
    sandbox.run("log capture log site --strict").exits(1).says("0 of 2 URLs pinned");
    sandbox
        .run("log capture log site --strict --only-host localhost")
        .exits(1)
        .says("was left out");
    let capture = "log capture log site --allow-private --strict --json";
    for filter in ["--only-host 127.0.0.1", "--skip-host [::ffff:127.0.0.1]"] {
        let report = sandbox.run(&format!("{capture} {filter}")).exits(0).json();
        let counts = [
            &report["pinned"],
            &report["targets"][0]["resources"],
            &report["left_out"]["excluded_hosts"],
        ];
        assert_eq!(counts, [1, 6, 1]);
    }
    assert!(!site.asked().contains(&"/elsewhere".to_owned()));
    site.answer("/assets/price.svg", 500, &[], "");
    let run = sandbox.run(&format!("{capture} --only-host 127.0.0.1")).exits(1);
    assert_eq!(run.says("price.svg: status 500").json()["ok"], false);
    sandbox.run(&format!("{capture} --skip-host http://127.0.0.1/")).exits(2).says("no scheme");
}

#[test]
fn the_targets_in_mail_are_left_alone_unless_they_are_asked_for() {
    let (sandbox, server, requests) = site();
    let (pixel, paper) = (server.url("/pixel"), server.url("/paper"));
    let mail = format!(
        "From: a@example.org\r\nContent-Type: text/html\r\n\r\n<img src={pixel}><a href={paper}>"
    );
    sandbox.write("box/offer.EML", mail);
    sandbox.write("box/notes.html", format!("<a href={paper}>"));
    sandbox.seal("box");
    sandbox
        .run("log capture log box --allow-private")
        .exits(0)
        .says("1 target in mail")
        .says("--mail");
    assert_eq!(sorted(&requests), ["/paper"]);
    sandbox.run("log capture log box --allow-private --mail").exits(0);
    assert_eq!(sorted(&requests), ["/paper", "/paper", "/pixel"]);
    sandbox.run("log capture log box --allow-private --strict").exits(1).says("1 target in mail");
}
