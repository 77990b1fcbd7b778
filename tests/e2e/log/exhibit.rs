//! `log exhibit`.

use super::pages::Site;
use super::{Stage, add};
use crate::support::Sandbox;

fn html(sandbox: &Sandbox, name: &str) -> String {
    String::from_utf8(sandbox.read(name)).unwrap()
}

#[test]
fn it_has_the_bindings_the_signer_and_the_proven_time_with_its_authority() {
    let sandbox = Sandbox::new();
    let stage = Stage::new(&sandbox);
    for line in [
        "log add log --reference https://shop.example/offer --fetch --note private",
        "log checkpoint log --output cp",
        "timestamp cp --tsa https://time.example/",
        "log excerpt log 1 --checkpoint cp --with-notes --output x.zip",
        "log exhibit x.zip 1 --tsa-ca tsa.der --output x.html",
    ] {
        sandbox.run(&stage.real(line)).exits(0);
    }
    let (page, record) = (stage.shown(&html(&sandbox, "x.html")), &super::records(&sandbox)[0]);
    let redirect = "https://shop.example/offer</code> answered 302 and led to <code>https://shop.example/2026/offer.html";
    let [digest, signer] = ["sha256", "signer"].map(|key| record[key].as_str().unwrap());
    for expected in [
        "Our offer",
        redirect,
        digest,
        signer,
        "Its authority is CN=",
        "902(13)",
        "No lawyer has reviewed",
    ] {
        assert!(page.contains(expected), "no {expected} in {page}");
    }
    assert!(!page.contains("<h1>Our offer") && !page.contains(">private"));
}

#[test]
fn content_stays_text_and_withheld_content_is_not_shown() {
    let sandbox = Sandbox::with(&[("a", "</td><script>{keys}</script>"), ("b", "Jane Doe")]);
    add(&sandbox, "a", "--content a");
    add(&sandbox, "b", "--content b");
    sandbox
        .shell(
            "cp -R log/content kept; $REFSEAL log withhold log 2 --reason x; cp kept/* log/content",
        )
        .exits(0);
    sandbox
        .run("log exhibit log 1 2 --output x.html")
        .exits(0)
        .says("no time is proven for records 1-2");
    let page = html(&sandbox, "x.html");
    assert!(
        page.contains("&lt;script>") && !page.contains("<script") && !page.contains("Jane Doe")
    );
}

#[test]
fn it_is_refused_for_a_log_that_fails_and_overwrites_nothing() {
    let sandbox = Sandbox::with(&[("a", "signed"), ("old.html", "mine")]);
    add(&sandbox, "a", "--content a");
    sandbox.run("log exhibit log 1 --output old.html").exits(2);
    sandbox.run("log exhibit log 1 --output x.docx").exits(2).says(".pdf or .html");
    sandbox.run("log exhibit log 2 --output x.html").exits(2).says("no record 2");
    sandbox.shell("echo changed > log/content/$(ls log/content)").exits(0);
    sandbox.run("log exhibit log 1 --output x.html").exits(1);
    assert!(!sandbox.path("x.html").exists() && html(&sandbox, "old.html") == "mine");
}

#[test]
#[ignore = "needs chromium and pdftotext"]
fn each_sheet_of_a_long_picture_has_the_address_and_the_digest() {
    let (site, sandbox) = (Site::empty(), Sandbox::new());
    site.put("/long", "text/html", "<body style='margin:0;height:3500px'>A long page");
    site.fetch(&sandbox, "/long", "--browser");
    sandbox.run("log exhibit log 1 --output x.pdf").exits(0);
    let (text, record) =
        (sandbox.shell("pdftotext x.pdf -").exits(0).stdout, &super::records(&sandbox)[0]);
    let sheets =
        Vec::from_iter(text.split('\u{c}').filter(|sheet| sheet.contains("Picture, part")));
    assert_eq!(sheets.len(), 3, "{text}");
    for stamp in [&site.server.url("/long"), record["sha256"].as_str().unwrap()] {
        assert!(sheets.iter().all(|sheet| sheet.contains(stamp)), "{text}");
    }
}
