//! The `base-uri` of a Content Security Policy, which can make a browser ignore a sealed `<base>`.

use super::Site;
use crate::support::Run;

/// A policy, a base, and whether that base applies on a page that is served over plain HTTP.
const CASES: [(&str, &str, bool); 24] = [
    ("base-uri 'SELF'", "/a/", true),
    ("base-uri 'self'", "https://a.example/", false),
    ("BASE-URI 'none'", "/a/", false),
    ("base-uri", "/a/", false),
    ("default-src 'none' 'self'", "https://a.example/", true),
    ("base-uri *", "https://a.example/", true),
    ("base-uri http:", "https://a.example/", true),
    ("base-uri https:", "http://a.example/", false),
    ("base-uri A.example", "https://a.example/b/", true),
    ("base-uri a.example", "https://a.example:8443/", false),
    ("base-uri a.example:*", "https://a.example:8443/", true),
    ("base-uri https://a.example:443", "https://a.example/", true),
    ("base-uri https://*.a.example", "https://b.c.a.example/", true),
    ("base-uri *.a.example", "https://a.example/", false),
    ("base-uri *.a.example:*", "https://b.a.example:8/", true),
    ("base-uri https://a.example/b", "https://a.example/b/", false),
    ("base-uri https://a.example/b", "https://a.example/b?c", true),
    ("base-uri https://a.example/b/", "https://a.example/b/c/", true),
    ("base-uri https://a.example/b/", "https://a.example/b", false),
    ("base-uri https://a.example/B/", "https://a.example/b/", false),
    ("base-uri a.example/%62/", "https://a.example/b/", true),
    ("base-uri *; base-uri 'none'", "/a/", true),
    ("base-uri 'none'; base-uri *", "/a/", false),
    ("base-uri *, base-uri 'none'", "/a/", false),
];

/// Each case, as a page in HTML and as one in XHTML.
fn pages() -> impl Iterator<Item = (String, &'static str, bool)> {
    let cases = CASES.into_iter().enumerate();
    cases.flat_map(|(number, (_, base, applies))| {
        ["html", "xhtml"].map(|kind| (format!("{number:02}.{kind}"), base, applies))
    })
}

fn site() -> Site {
    let site = Site::serving(&[("index.html", "")], |path, _, usual| {
        let Some((number, kind)) = path.split_once('.') else { return usual };
        let Ok(number) = number.parse::<usize>() else { return usual };
        let kind = if kind == "html" { "text/html" } else { "application/xhtml+xml" };
        usual.header("Content-Type", kind).header("Content-Security-Policy", CASES[number].0)
    });
    let mut index = "<!doctype html><script>onload = () => document.body.textContent = \
        Array.from(frames, page => +(page.document.baseURI != page.document.URL)).join('')</script>"
        .to_owned();
    for (name, base, _) in pages() {
        let head = format!("<head><base href='{base}'/></head>");
        let page = format!(
            "<html xmlns='http://www.w3.org/1999/xhtml'>{head}<body><a href='#a'/></body></html>"
        );
        site.sandbox.write(&format!("site/{name}"), page);
        index += &format!("<iframe src={name}></iframe>");
    }
    site.sandbox.write("site/index.html", index);
    site.seal("");
    site
}

#[test]
fn a_page_is_changed_exactly_if_its_base_is_ignored() {
    let ignored = pages().filter(|page| !page.2).map(|page| format!("changed {}", page.0));
    assert_eq!(site().problems(), Vec::from_iter(ignored));
}

#[test]
#[ignore = "needs chromium"]
fn chromium_applies_the_same_bases() {
    let site = site();
    let mut chromium = site.sandbox.program("chromium");
    chromium.args(["--headless", "--no-sandbox", "--user-data-dir=profile", "--dump-dom"]);
    chromium.arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    let expected = String::from_iter(pages().map(|page| if page.2 { '1' } else { '0' }));
    Run::of(chromium.arg(site.server.url("/docs/"))).says(&format!("<body>{expected}</body>"));
}
