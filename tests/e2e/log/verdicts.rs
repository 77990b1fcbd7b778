//! What a plain fetch cannot see is counted under its own name.

use serde_json::{Value, json};

use super::pages::Site;
use super::records;
use crate::support::{Response, Run, Sandbox, Server};

/// A sandbox whose sealed bundle `site` cites these paths.
fn citing(site: &Site, paths: &[&str]) -> Sandbox {
    let links = String::from_iter(
        paths.iter().map(|path| format!("<a href={}></a>", site.server.url(path))),
    );
    let sandbox = Sandbox::with(&[("site/a.html", &links)]);
    sandbox.seal("site");
    sandbox
}

fn each(run: &Run, key: &str) -> Value {
    run.json()["targets"].as_array().unwrap().iter().map(|target| target[key].clone()).collect()
}

#[test]
fn scripts_playlists_and_login_forms_are_neither_pinned_nor_unchanged() {
    let site = Site::empty();
    site.put("/a", "text/html", "<div id=root></div><script>start()</script>");
    site.put("/b", "application/vnd.apple.mpegurl", "#EXTM3U\n0.ts\n");
    site.answer("/c", 302, &[("Location", "/gate?next=c")], "");
    site.put("/gate?next=c", "text/html", "<form><input type='password'></form>");
    site.answer("/d", 301, &[("Location", "/d/")], "");
    site.put(
        "/d/",
        "text/html",
        "Text<input type=password><script type=application/ld+json>{}</script>",
    );
    let sandbox = citing(&site, &["/a", "/b", "/c", "/d"]);
    let run = sandbox.run("log capture log site --allow-private --strict --json").exits(1);
    assert_eq!(
        each(&run, "outcome"),
        json!(["scripts-not-run", "segments-not-fetched", "login-form", "pinned"])
    );
    assert_eq!(run.json()["pinned"], 1);

    let run = sandbox.run("log recheck log --allow-private --json").exits(0);
    assert_eq!(
        each(&run, "verdict"),
        json!(["scripts-not-run", "segments-not-fetched", "login-form", "unchanged"])
    );
    sandbox.run("log recheck log --allow-private --strict").exits(1);
    site.answer("/d", 302, &[("Location", "/gate?next=c")], "");
    assert_eq!(
        each(&sandbox.run("log recheck log --allow-private --json").exits(1), "verdict")[3],
        "login-form"
    );
}

#[test]
fn a_second_capture_says_what_differs_and_is_not_the_new_reference() {
    let site = Site::empty();
    site.put("/a", "text/plain", "30 days");
    site.put("/b", "text/html", "<img src=p>");
    site.answer("/p", 503, &[], "");
    let (sandbox, capture) = (citing(&site, &["/a", "/b"]), "log capture log site --allow-private");
    sandbox.run(capture).exits(0);
    site.put("/a", "text/plain", "7 days");
    site.put("/p", "image/png", "back");
    let run = sandbox.run(&format!("{capture} --strict --json")).exits(1);
    assert_eq!(
        json!([each(&run, "outcome"), each(&run, "differs_from")]),
        json!([["changed", "pinned"], [1, null]])
    );
    sandbox.run(capture).exits(0).says("differs from record 1").says("other content");
    let run = sandbox.run("log recheck log --allow-private --json").exits(1);
    assert_eq!(
        json!([each(&run, "verdict"), each(&run, "record")]),
        json!([["changed", "unchanged"], [1, 4]])
    );
    site.fetch(&sandbox, "/a", "");
    sandbox.run("log recheck log --allow-private --strict").exits(0);
}

#[test]
fn a_strict_capture_of_nothing_fails() {
    let sandbox = citing(&Site::empty(), &[]);
    sandbox.run("log capture log site").exits(0);
    sandbox.run("log capture log site --strict").exits(1);
}

#[test]
fn a_fetch_asks_as_a_browser_does_and_the_record_says_how() {
    let server = Server::start(|request| match request.header("accept") {
        accept if accept.starts_with("text/html") => {
            Response::new(200, "<img src=p>").header("Content-Type", "text/html")
        }
        accept if accept.starts_with("image/") => {
            Response::new(200, "").header("Content-Type", "image/png")
        }
        _ => Response::new(200, "{}").header("Content-Type", "application/json"),
    });
    let sandbox = Sandbox::new();
    sandbox.run(&format!("log add log --reference {} --fetch", server.url("/"))).exits(0);
    let record = &records(&sandbox)[0];
    assert_eq!(
        [&record["media_type"], &record["resources"][0]["media_type"]],
        ["text/html", "image/png"]
    );
    assert_eq!(record["software"], concat!("refseal ", env!("CARGO_PKG_VERSION")));
    let names = record["request"].as_array().unwrap().iter().map(|header| header[0].clone());
    assert_eq!(Value::from_iter(names), json!(["accept", "accept-encoding", "user-agent"]));
    assert!(record["resources"][0]["fetched"].as_str() >= record["time"].as_str());
}

#[test]
fn a_refresh_to_a_login_form_is_one_too() {
    let (site, sandbox) = (Site::empty(), Sandbox::new());
    site.put("/a", "text/html", "<meta http-equiv=refresh content='0;url=gate'>");
    site.put("/gate", "text/html", "<input type=password>");
    site.fetch(&sandbox, "/a", "");
    assert_eq!(
        each(&sandbox.run("log recheck log --strict --json").exits(1), "verdict")[0],
        "login-form"
    );
}
