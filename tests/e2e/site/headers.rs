//! Response headers that change what a browser shows or loads.

use super::{NONE, Site};
use crate::support::{Response, Run};

/// Verifies a site of one file, which is served with `headers`, one a line.
fn served(name: &'static str, text: impl AsRef<[u8]>, headers: &'static str) -> Run {
    let site = Site::serving(&[(name, "")], move |path, _, usual| {
        let headers =
            headers.lines().filter(|_| path == name).map(|it| it.split_once(": ").unwrap());
        headers.fold(usual, |response, (name, value)| response.header(name, value))
    });
    site.sandbox.write(&format!("site/{name}"), text);
    site.seal("--bytes-only *.{zip,svgz}");
    site.verify("--strict")
}

#[track_caller]
fn assert_fails(run: Run, cause: &str) {
    run.exits(1).says("changed: a.").says(cause);
}

#[test]
fn a_header_that_changes_the_page_is_a_change() {
    for header in [
        "Refresh: 0; url=/other",
        "Link: </x.css>; rel=stylesheet",
        "Link: </a,b>; title=\"x;y\"; rel=canonical, </x.css>; REL = \"alternate StyleSheet\"",
        "Link: </x>; rel=not-yet-invented",
        "Default-Style: other",
        "Content-Disposition: attachment",
        "Content-Security-Policy: default-src 'self'; base-uri 'none'",
        "Content-Security-Policy: base-uri https://example.org",
    ] {
        let name = header.split(':').next().unwrap().to_lowercase();
        assert_fails(served("a.html", "<base href=/><p>", header), &format!("the header `{name}"));
    }
    assert_fails(
        served("a.txt", "", "Content-Disposition: attachment; filename=a.html"),
        "saves it",
    );
}

#[test]
fn the_headers_of_usual_hosts_pass() {
    let headers = "Content-Type: text/html; charset=UTF-8\nCache-Control: max-age=0\nETag: \"1\"\n\
        X-Nf-Request-Id: 1\nCF-Ray: 1\nVary: Accept-Encoding, Origin\nSet-Cookie: a=1\n\
        Content-Disposition: inline; filename=\"a\"\nContent-Security-Policy: base-uri 'self'\n\
        Link: </x;rel=stylesheet>; rel=canonical; title=\"a, rel=icon\", </f.woff2>; rel=preload";
    served("a.html", "<base href=/><p>é", headers).exits(0);
    served("a.pdf.zip", "", "Content-Disposition: attachment; filename*=UTF-8''%C3%A9.ZIP")
        .exits(0);
}

#[test]
fn a_header_whose_effect_is_not_known_is_noted() {
    served("a.html", "", "Shiny-New: 1").exits(1).says("`shiny-new`").says("1 note under --strict");
    served("a.html", "", "Vary: User-Agent").exits(1).says("`vary: User-Agent`");
}

#[test]
fn a_type_that_changes_how_a_file_is_treated_is_a_change() {
    for (name, header) in [
        ("a.txt", "Content-Type: text/html"),
        ("a.txt", "Content-Type: text/plain\nContent-Type: TEXT/HTML"),
        ("a.txt", "Content-Type: text/plain, image/svg+xml"),
        ("a.txt", "Content-Type: application/xml"),
        ("a.txt", "Content-Type: text/css"),
        ("a.png", "Content-Type: multipart/x-mixed-replace; boundary=x"),
        ("a.md", "Content-Type: text/html"),
        ("a.html", "Content-Type: text/plain"),
        ("a.html", "Content-Type: application/xhtml+xml"),
        ("a.css", "Content-Type: text/plain"),
        ("a.js", "Content-Type: text/plain\nX-Content-Type-Options: nosniff"),
    ] {
        assert_fails(served(name, "x", header), "it is served as");
    }
    assert_fails(served("a.txt", " <SCRIPT>", ""), "no Content-Type");
    served("a.txt", " <SCRIPT>", "X-Content-Type-Options: nosniff").exits(0);
    for (name, header) in [
        ("a.md", "Content-Type: text/plain"),
        ("a.md", "Content-Type: application/octet-stream"),
        ("a.js", "Content-Type: application/x-javascript"),
        ("a.kml", "Content-Type: application/vnd.google-earth.kml+xml"),
        ("a.svgz", "Content-Type: image/svg+xml-compressed"),
        ("a.rss", "Content-Type: text/xml"),
        ("a.xsl", "Content-Type: application/octet-stream"),
        ("a.png", "Content-Type: image/png; charset=utf-16"),
    ] {
        served(name, "<x/>", header).exits(0);
    }
}

#[test]
fn a_seal_may_not_be_served_as_a_page() {
    let site = Site::serving(&[("a.html", "")], |_, _, it| it.header("Content-Type", "text/html"));
    site.verify("").exits(1).says("is served as a page");
}

#[test]
fn a_file_is_requested_with_the_accept_header_of_a_browser() {
    let site = Site::serving(&[("a.png", "1"), ("b.css", "2")], |path, request, usual| {
        let is_other = ["image/webp", "text/css"].map(|it| request.header("accept").contains(it));
        if is_other == [path == "a.png", path == "b.css"] && is_other.contains(&true) {
            Response::new(200, "3")
        } else {
            usual
        }
    });
    assert_eq!(site.problems(), ["changed a.png", "changed b.css"]);
}

#[test]
fn a_target_is_requested_for_each_use_that_a_page_has_for_it() {
    for (markup, name, accept) in [
        ("<script src=a.js></script>", "a.js", "*/*"),
        ("<script src=a.txt></script>", "a.txt", "*/*"),
        ("<script src=a></script>", "a", "*/*"),
        ("<link rel=stylesheet href=a>", "a", "text/css"),
        ("<img srcset='a 2x'>", "a", "image/"),
        ("<p style='background: url(a)'>", "a", "image/"),
        ("<a href=a.png>", "a.png", "text/html"),
        ("<iframe src=a.svg></iframe>", "a.svg", "text/html"),
    ] {
        let site =
            Site::serving(&[("index.html", markup), (name, "1")], move |path, request, usual| {
                let is_other = path == name && request.header("accept").starts_with(accept);
                if is_other { Response::new(200, "2") } else { usual }
            });
        assert_eq!(site.problems(), [format!("changed {name}")], "{markup}");
    }
}

#[test]
fn a_file_that_varies_by_accept_is_requested_with_each() {
    let site = Site::serving(&[("a.html", "1"), ("b.html", "1")], |path, request, usual| {
        let is_other = path == "a.html" && request.header("accept") == "*/*";
        if is_other { Response::new(200, "2") } else { usual }.header("Vary", "Origin, Accept")
    });
    assert_eq!(site.problems(), ["changed a.html"]);
}

#[test]
fn a_type_that_a_browser_refuses_for_its_use_is_a_change() {
    const BYTES: &str = "application/octet-stream";
    let loaded = |markup, kind: &'static str| {
        let site = Site::serving(
            &[("index.html", markup), ("a.js", "1"), ("a", "2")],
            move |path, _, usual| {
                if path.starts_with('a') { usual.header("Content-Type", kind) } else { usual }
            },
        );
        site.verify("--strict")
    };
    loaded("<script src=a.js></script>", BYTES).exits(0);
    loaded("<script type=module src=a.js></script>", "text/javascript").exits(0);
    assert_fails(loaded("<script type=module src=a.js></script>", BYTES), "as a module script");
    loaded("<link rel=stylesheet href=a>", BYTES).exits(1).says("refuses it as a stylesheet");
    assert_fails(served("a.mjs", "", "Content-Type: text/plain"), "as a module script");
}

#[test]
fn a_file_may_have_its_own_type_of_xml() {
    const ACTIVE: &str = "<script xmlns='http://www.w3.org/1999/xhtml'/>";
    served("a.opml", "<opml>&#38;</opml>", "Content-Type: text/x-opml+xml").exits(0);
    served("a.mml", "<math/>", "Content-Type: application/mathml+xml").exits(0);
    served("a.rs", "fn main() {}", "Content-Type: application/rls-services+xml").exits(0);
    assert_fails(served("a.txt", ACTIVE, "Content-Type: application/mathml+xml"), "is served as");
}

#[test]
fn a_charset_that_changes_the_text_or_a_target_is_a_change() {
    const LATIN: &str = "Content-Type: text/html; charset=iso-8859-1";
    for (name, text, header) in [
        ("a.html", "<p>é".as_bytes(), LATIN),
        ("a.html", b"<a href=/?&eacute;>", LATIN),
        ("a.html", b"<p>plain.", "Content-Type: text/html;charset=\"utf-16\""),
        ("a.html", b"<meta charset=koi8-r>\xe9", "Content-Type: text/html; charset=utf-8"),
        ("a.txt", b"\x1b$B12", "Content-Type: text/plain; charset=iso-2022-jp"),
        ("a.js", "'é'".as_bytes(), "Content-Type: text/javascript; charset=shift_jis"),
    ] {
        assert_fails(served(name, text, header), "which changes its text");
    }
    for text in
        [&b"<p>plain"[..], "\u{feff}<p>é".as_bytes(), b"<meta charset=latin1>\xe9", b"<p>\xe9."]
    {
        served("a.html", text, LATIN).exits(0);
    }
}

#[test]
fn a_file_of_any_size_may_be_served_in_its_own_encoding() {
    let large = vec![b' '; refseal_manifest::limits::DOCUMENT_BYTES.most as usize + 1];
    served("a.json", large, "Content-Type: application/json; charset=utf-8").exits(0);
    let latin = b"<?xml version='1.0' encoding='latin1'?><a>\xe9</a>";
    served("a.xml", latin, "Content-Type: text/xml; charset=latin1").exits(0);
    assert_fails(
        served("a.xml", latin, "Content-Type: text/xml; charset=utf-8"),
        "changes its text",
    );
}

#[test]
fn speculation_rules_may_only_fetch_ahead() {
    let with_rules = |status, rules: &'static str| {
        let site = Site::serving(&[("a.html", "")], move |path, _, usual| match path {
            "a.html" => usual.header("Speculation-Rules", "\"/rules\""),
            "/rules" => Response::new(status, rules),
            _ => usual,
        });
        site.problems()
    };
    assert_eq!(
        with_rules(200, r#"{"tag": "cf", "prefetch": [{"where": {"href_matches": "/*"}}]}"#),
        NONE
    );
    for rules in [r#"{"prerender": [{"urls": ["/other"]}]}"#, r#"{"prefetch": [], "new": []}"#, "{"]
    {
        assert_eq!(with_rules(200, rules), ["changed a.html"], "{rules}");
    }
    assert_eq!(with_rules(403, "{}"), ["changed a.html"]);
}

#[test]
fn a_link_header_may_repeat_a_stylesheet_that_the_page_always_applies() {
    const LINK: &str =
        "Content-Type: text/html\nLink: <https://cdn.example/s.css?a&b>; rel=stylesheet";
    let page = |more: &str| {
        format!("<link rel=stylesheet href='https://cdn.example/s.css?a&amp;b' {more}>")
    };
    served("a.html", page(""), LINK).exits(0);
    served("a.html", page("media=all data-title=x"), LINK).exits(0);
    for around in ["<noscript>@</noscript>", "<template>@</template>", "<iframe srcdoc=\"@\">"] {
        assert_fails(served("a.html", around.replace('@', &page("")), LINK), "the header `link");
    }
    for page in
        [page("id='>' media=print"), page("disabled"), page("").replace("stylesheet", "help")]
    {
        assert_fails(served("a.html", page, LINK), "the header `link");
    }
}

#[test]
fn only_an_alternative_service_on_another_host_is_noted() {
    served("a.html", "", "Alt-Svc: h3=\":443\"; ma=86400, h2=\":443\"\nAlt-Svc: clear").exits(0);
    served("a.html", "", "Alt-Svc: h3=\":443\", h2=\"b.example:443\"").exits(1).says("b.example");
    served("a.html", "", "Cross-Origin-New: 1").exits(1).says("`cross-origin-new`");
}

#[test]
fn an_inner_extension_may_give_a_type_that_shows_nothing() {
    served("a.css.map", "{}", "Content-Type: text/css").exits(0);
    served("a.pdf.sig", "signature", "Content-Type: application/pdf").exits(0);
    served("a.svg.sig", "signature", "Content-Type: image/svg+xml").exits(0);
    assert_fails(served("a.pdf.sig", "%PDF-1.7", "Content-Type: application/pdf"), "is served as");
    assert_fails(served("a.svg.sig", "<svg/>", "Content-Type: image/svg+xml"), "is served as");
    assert_fails(served("a.html.sig", "signature", "Content-Type: text/html"), "is served as");
}

#[test]
fn a_policy_that_blocks_an_import_map_is_a_change() {
    let page = r#"<script type=importmap nonce=abc>{"imports": {"a": "https://cdn.example/a.js"}}</script>
        <script type=module src=https://cdn.example/main.js></script>"#;
    let with_policy =
        |policy: &str| served("a.html", page, format!("Content-Security-Policy: {policy}").leak());
    for policy in [
        "img-src 'none'",
        "default-src * 'unsafe-inline'",
        "script-src * 'nonce-abc'",
        "script-src * 'sha256-uyS2dTniRnef7CAm8pUnI2y2+ZSMeLCOadSEvSUEdGo='",
    ] {
        with_policy(policy).exits(0);
    }
    for policy in [
        "script-src *",
        "default-src *",
        "script-src * 'unsafe-inline' 'nonce-other'",
        "script-src 'unsafe-inline'; script-src-elem *",
    ] {
        assert_fails(with_policy(policy), "ignore its import map");
    }
}
