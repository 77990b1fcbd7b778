//! `log recheck`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::{log_of, records};
use crate::support::{BASE, Response, Run, Sandbox, Server};

fn verdicts(run: &Run) -> Value {
    run.json()["targets"].as_array().unwrap().iter().map(|it| it["verdict"].clone()).collect()
}

#[test]
fn it_reports_what_has_changed_moved_or_gone_for_as_long_as_that_lasts() {
    let later = Arc::new(AtomicBool::new(false));
    let is_later = later.clone();
    let server =
        Server::start(move |request| match (&*request.path, is_later.load(Ordering::SeqCst)) {
            ("/edited", true) => Response::new(200, "second draft"),
            ("/moved", true) => Response::redirect("/elsewhere"),
            ("/gone", true) => Response::new(410, ""),
            ("/down", true) => Response::new(503, ""),
            ("/never", later) => Response::new(404, later.to_string()),
            _ => Response::new(200, "first draft"),
        });
    let sandbox = log_of(1);
    for reference in ["same", "same#part", "edited", "moved", "gone", "down", "never"] {
        let line =
            format!("log add log --base {} --reference {reference} --fetch", server.url("/"));
        sandbox.run(&line).exits(0);
    }
    sandbox
        .run("log recheck log")
        .exits(0)
        .says("6 targets: 6 unchanged")
        .says("not checked: record 1,");

    later.store(true, Ordering::SeqCst);
    let before = sandbox.read("log/records");
    sandbox.run("log recheck log").exits(1).says(&format!("now at {}", server.url("/elsewhere")));
    assert_eq!(sandbox.read("log/records"), before);
    for _ in 0..2 {
        let run = sandbox.run("log recheck log --record --json").exits(1);
        let expected = ["unchanged", "changed", "moved", "gone", "unchecked", "unchanged"];
        assert_eq!(verdicts(&run), json!(expected));
    }
    assert_eq!(records(&sandbox).iter().filter(|it| it["action"] == "recheck").count(), 12);
}

#[test]
fn a_target_that_was_never_pinned_is_not_said_to_have_changed() {
    let hits = AtomicUsize::new(0);
    let server = Server::start(move |request| match hits.fetch_add(1, Ordering::SeqCst) {
        0..3 => Response::new(request.path[1..].parse().unwrap(), "longer than allowed"),
        _ => Response::new(200, "up"),
    });
    let sandbox = Sandbox::new();
    let add = |more: &str| {
        sandbox.run(&format!("log add log --base {} --fetch {more}", server.url("/"))).exits(0);
    };
    ["--reference 503", "--reference 200 --max-size 5", "--reference 404"]
        .into_iter()
        .for_each(add);
    let run = sandbox.run("log recheck log --json").exits(1).says("pins a target as it is now");
    assert_eq!(verdicts(&run), json!(["unchecked", "unchecked", "changed"]));
    sandbox.run("log recheck log").exits(1).says("was never pinned");
    ["--reference 503", "--reference 200", "--reference 404"].into_iter().for_each(add);
    sandbox.run("log recheck log").exits(0);
}

#[test]
fn it_requests_nothing_for_an_untrusted_log_or_from_a_private_host_that_was_not_typed() {
    let hits = Arc::new(AtomicUsize::new(0));
    let counted = hits.clone();
    let server = Server::start(move |_| {
        counted.fetch_add(1, Ordering::SeqCst);
        Response::new(200, "inner")
    });
    let (sandbox, url) = (Sandbox::new(), server.url("/"));
    sandbox.write("page.html", format!("<a href='{url}'>"));
    let line = format!("log add log --base {BASE} --from page.html --reference {url} --fetch");
    sandbox.run(&format!("{line} --allow-private")).exits(0);
    sandbox.run("keygen other").exits(0);

    sandbox.run("log recheck log --allow-private --trust other.pub").exits(1).says("untrusted");
    let run = sandbox.run("log recheck log --json").exits(1).says("--allow-private");
    assert_eq!((verdicts(&run), hits.load(Ordering::SeqCst)), (json!(["unchecked"]), 1));
    sandbox.run("log recheck log --allow-private").exits(0);
}

#[test]
fn a_log_that_fetched_nothing_does_not_pass() {
    log_of(1).run("log recheck log").exits(2).says("no record of a fetch");
}
