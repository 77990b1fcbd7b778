//! `integrity=`: where it pins a resource, and where it is wrong.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use sha2::{Digest, Sha256, Sha384, Sha512};

use super::{NONE, found, site};
use crate::support::{BASE, Response, Sandbox, Server};

/// Puts the digests of `content` in place of `$256`, `$384`, `$512` and `$url`.
fn with_digests(text: &str, content: &str) -> String {
    text.replace("$256", &STANDARD.encode(Sha256::digest(content)))
        .replace("$384", &STANDARD.encode(Sha384::digest(content)))
        .replace("$512", &STANDARD.encode(Sha512::digest(content)))
        .replace("$url", &URL_SAFE_NO_PAD.encode(Sha512::digest(content)))
}

const PINNED: [&str; 10] = [
    "<script src=URL integrity=sha256-$256></script>",
    "<script src=URL type=module INTEGRITY=' md5-x\n sha384-$384?option '></script>",
    "<script src=URL integrity=sha512-$url></script>",
    "<script src=URL integrity='sha256-! sha512-$512'></script>",
    "<script src=URL integrity=sha256-$256 integrity=''></script>",
    "<link href=URL rel=StyleSheet integrity=sha512-$512>",
    "<link href=URL rel=modulepreload integrity=sha384-$384>",
    "<link href=URL rel=preload as=script integrity=sha384-$384>",
    "<link href=URL rel=preload as=style integrity=sha384-$384>",
    "<table><script src=URL integrity=sha256-$256></script><b></table>",
];

/// Chromium loads any content for these.
const IGNORED: [&str; 8] = [
    "<script src=URL></script>",
    "<script src=URL integrity='' integrity=sha256-$256></script>",
    "<script src=URL integrity=sha1-$256></script>",
    "<script src=URL integrity=SHA256-$256></script>",
    "<script src=URL integrity=sha256-!$256></script>",
    "<img src=URL integrity=sha256-$256>",
    "<iframe src=URL integrity=sha256-$256></iframe>",
    "<link href=URL rel=preload as=image integrity=sha256-$256>",
];

/// No standard has every browser check these, or each of their uses.
const UNSURE: [&str; 8] = [
    "<svg><script href=URL integrity=sha256-$256></script></svg>",
    "<script src=URL integrity=sha384-$256></script>",
    "<script src=URL integrity='sha256-$256 sha512-!'></script>",
    "<script src=URL integrity=sha-256-$256></script>",
    "<script src=URL integrity=sha256-$256></script><script src=URL></script>",
    "<link href=URL rel='stylesheet icon' integrity=sha256-$256>",
    "<link href=URL rel=prefetch integrity=sha256-$256>",
    "<link href=a.css imagesrcset=URL rel=stylesheet integrity=sha256-$256>",
];

#[test]
fn a_resource_is_pinned_only_where_every_browser_checks_it() {
    let url = "https://cdn.test/a";
    let audit = |element: &str| {
        let page = with_digests(element, "").replace("URL", url);
        found(&site(&[("index.html", &page), ("a.css", "")]), "site")
    };
    PINNED.iter().for_each(|element| assert_eq!(audit(element), NONE, "{element}"));
    for element in IGNORED.iter().chain(&UNSURE) {
        assert_eq!(audit(element), [format!("unsealed-resource {url}")], "{element}");
    }
}

#[test]
#[ignore = "needs chromium"]
fn chromium_refuses_other_content_where_it_is_pinned() {
    const CONTENT: &str = "/**/";
    const IMAGE: &str = "<svg xmlns='http://www.w3.org/2000/svg' width='1' height='1'/>";
    let loaded = |elements: &[&'static str], pinned_content: &str| {
        let element = |(number, text): (usize, &&str)| {
            let source = format!("/{number} onload=document.title+='+'");
            with_digests(text, pinned_content).replace("URL", &source)
        };
        let page: String = elements.iter().enumerate().map(element).collect();
        let server = Server::start(move |request| {
            let (kind, body) = match request.header("sec-fetch-dest") {
                "document" => ("text/html", &*page),
                "style" => ("text/css", CONTENT),
                "image" | "iframe" => ("image/svg+xml", IMAGE),
                _ => ("text/javascript", CONTENT),
            };
            Response::new(200, body).header("Content-Type", kind)
        });
        let run = Sandbox::new().shell(&format!(
            "timeout 300 chromium --headless --no-sandbox --disable-gpu --user-data-dir=profile \
             --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' --no-proxy-server \
             --virtual-time-budget=5000 --dump-dom {}",
            server.url("/")
        ));
        let dom = run.exits(0).stdout;
        dom.split_once("<title>").map_or(0, |(_, title)| title.find('<').unwrap())
    };
    assert_eq!(loaded(&PINNED, CONTENT), PINNED.len());
    assert_eq!(loaded(&PINNED, "other"), 0);
    assert_eq!(loaded(&IGNORED, "other"), IGNORED.len());
}

#[test]
fn a_digest_of_a_file_in_the_bundle_is_checked() {
    let content = "run();".repeat(20_000);
    let (right, wrong) = (|text| with_digests(text, &content), |text| with_digests(text, ""));
    for (integrity, is_wrong) in [
        (right("sha256-$256"), false),
        (right("sha384-$384"), false),
        (right("sha512-$url"), false),
        (wrong("sha384-$384 ") + &right("sha384-$384"), false),
        (wrong("sha256-$256 ") + &right("sha512-$512"), false),
        (wrong("md5-$256"), false),
        (wrong("sha256-$256"), true),
        (wrong("sha512-$512 ") + &right("sha256-$256"), true),
        (right("sha384-$256"), true),
    ] {
        let page =
            format!("<script src=a.js?1></script><script src=a.js?1 integrity='{integrity}'>");
        let sandbox = site(&[("index.html", &page), ("a.js", &content)]);
        sandbox.shell("tar czf site.tar.gz -C site .").exits(0);
        let expected = Vec::from_iter(is_wrong.then_some("wrong-integrity a.js?1"));
        for bundle in ["site", "site.tar.gz"] {
            assert_eq!(found(&sandbox, bundle), expected, "{integrity}");
        }
        if is_wrong {
            let audit = format!("audit site --base {BASE} --deny all --allow a.js*");
            sandbox.run(&audit).exits(1).says("; the file has sha");
        }
    }
}

#[test]
fn a_digest_of_a_part_of_a_container_is_undecided() {
    let part = |kind, name, body| {
        format!(
            "--b\nContent-Type: text/{kind}\nContent-Location: https://a.test/{name}\n\n{body}\n"
        )
    };
    let page = with_digests("<link rel=stylesheet href=s.css integrity=sha256-$256>", "");
    let parts = [part("html", "", &*page), part("css", "s.css", "p {}")].concat();
    let saved =
        format!("MIME-Version: 1.0\nContent-Type: multipart/related; boundary=b\n\n{parts}--b--\n");
    let sandbox = site(&[("a.mhtml", &saved)]);
    sandbox.run("audit site --deny wrong-integrity").exits(1).says("1 unchecked `integrity`");
    sandbox.run("audit site --deny dangling,unsealed-resource").exits(0);
}
