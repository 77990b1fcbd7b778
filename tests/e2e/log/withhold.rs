//! `log withhold`.

use super::pages::Site;
use super::{add, frames, problem, problems, records, write_frames};
use crate::support::Sandbox;

fn log_with(contents: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for content in contents {
        sandbox.write("got", content);
        add(&sandbox, "a", "--content got");
    }
    sandbox
}

fn stored(sandbox: &Sandbox, folder: &str) -> String {
    sandbox.shell(&format!("cat {folder}/content/* 2>/dev/null || true")).stdout
}

#[test]
fn the_content_is_gone_and_the_log_goes_on() {
    let sandbox = log_with(&["personal", "public"]);
    sandbox.run("log checkpoint log --output early").exits(0);
    for _ in 0..2 {
        sandbox
            .run("log withhold log 1 --reason order")
            .exits(0)
            .says("record 1, as record 3 says");
    }
    assert_eq!((stored(&sandbox, "log").as_str(), records(&sandbox).len()), ("public", 3));
    assert_eq!(records(&sandbox)[0]["withheld_by"], 3);
    sandbox.run("log checkpoint log --output late").exits(0);
    let verify = "log verify log --checkpoint early --checkpoint late";
    sandbox.run(verify).exits(0).says("withheld, as record 3 says: order").says("1 withheld");
    assert_eq!(
        sandbox.run(&format!("{verify} --strict --json")).exits(1).kinds("notes"),
        ["withheld"]
    );

    sandbox.run("log excerpt log 2 --output other").exits(0);
    sandbox.run("log excerpt log 1 --output proof --checkpoint early").exits(0);
    sandbox.run("log verify proof --excerpt").exits(0).says("withheld, as record 3 says: order");

    write_frames(&sandbox, &frames(&sandbox)[..2]);
    assert_eq!(problems(&sandbox, "log"), [problem("missing", 1)]);
}

#[test]
fn it_mends_a_log_whose_file_was_deleted_and_excuses_no_other() {
    let sandbox = log_with(&["one", "two"]);
    sandbox.shell("rm log/content/*").exits(0);
    sandbox.run("log verify log").exits(1).says("log withhold");
    sandbox.run("log withhold log 1 --reason lost").exits(0);
    assert_eq!(problems(&sandbox, "log"), [problem("missing", 2)]);
}

#[test]
fn a_stranger_cannot_withhold() {
    let sandbox = log_with(&["one"]);
    sandbox
        .shell("$REFSEAL keygen other; $REFSEAL log withhold log 1 --reason no --key other")
        .exits(0);
    assert_eq!(problems(&sandbox, "log"), [problem("untrusted", 2)]);
    sandbox.run("log excerpt log 1 --output proof").exits(0);
    assert_eq!(problems(&sandbox, "proof --excerpt"), [problem("untrusted", 2)]);
}

#[test]
fn nothing_is_signed_if_the_content_would_stay_or_there_is_none() {
    let sandbox = log_with(&["same", "same"]);
    add(&sandbox, "cited", "");
    sandbox.run("log withhold log 1 --reason x").exits(2).says("name record 2 as well");
    sandbox.run("log withhold log 3 --reason x").exits(2).says("no stored content");
    sandbox.run("log withhold log 1 2 4 --reason x").exits(2).says("records 1 to 3, not 4");
    sandbox.run("log withhold log 1 2 --reason=").exits(2).says("the reason is empty");
    sandbox.run("log withhold absent 1 --reason x").exits(2);
    assert!(records(&sandbox).len() == 3 && !sandbox.path("absent").exists());
    sandbox.run("log withhold log 1 2 --reason x").exits(0);
    assert_eq!(stored(&sandbox, "log"), "");
}

#[test]
fn resources_go_too_unless_another_page_has_them_and_a_recheck_brings_nothing_back() {
    let (site, sandbox) = (Site::empty(), Sandbox::new());
    site.put("/person", "text/html", "private<img src=photo><img src=logo>");
    site.put("/about", "text/html", "<img src=logo>");
    site.put("/photo", "image/png", "private photo");
    site.put("/logo", "image/png", "the logo");
    site.fetch(&sandbox, "/person", "");
    site.fetch(&sandbox, "/about", "");
    let run = sandbox.run("log withhold log 1 --reason order").exits(0).says("2 stored files");
    run.says("1 file in use by record 2");
    sandbox.run("log recheck log --record").exits(0).says("compared but not recorded");
    let stored = stored(&sandbox, "log");
    assert!(stored.contains("the logo") && !stored.contains("private"));
    assert_eq!(records(&sandbox).len(), 4);
}
