//! A picture that a browser shows never changes unseen, however the page comes to load it.

use super::pages::Site;
use super::{assert_no_password, records};
use crate::support::Sandbox;

/// The verdict on the page that `build` makes, once the picture at `/p` or `/é` has changed.
fn verdict(build: impl Fn(&Site)) -> String {
    let (site, sandbox) = (Site::empty(), Sandbox::new());
    let paint =
        |price| ["/p", "/%C3%A9"].iter().for_each(|path| site.put(path, "image/png", price));
    paint("100");
    build(&site);
    site.fetch(&sandbox, "/", "");
    paint("900");
    let report = sandbox.run("log recheck log --json").json();
    report["targets"][0]["verdict"].as_str().unwrap().to_owned()
}

#[test]
fn a_frame_is_read_although_it_was_first_loaded_as_something_else() {
    for page in ["<iframe src=f></iframe>", "<iframe src=outer></iframe>"] {
        let found = verdict(|site| {
            site.put("/", "text/html", format!("<link rel=prefetch href=f>{page}"));
            site.put("/outer", "text/html", "<iframe src=f></iframe>");
            site.put("/f", "text/html", "<img src=p>");
        });
        assert_eq!(found, "changed", "{page}");
    }
}

#[test]
fn a_style_that_was_preloaded_is_fetched_once() {
    let site = Site::empty();
    let both = "<link rel=preload as=style href=s><link rel=stylesheet href=s>";
    site.put("/", "text/html", format!("{both}<img src=lost><iframe src=lost></iframe>"));
    site.put("/s", "text/css", "");
    site.fetch(&Sandbox::new(), "/", "");
    assert_eq!(site.asked(), ["/", "/s", "/lost"]);
}

#[test]
fn a_page_of_an_unknown_or_repeated_type_is_read() {
    for media_type in ["", "html", "*/*", "unknown/unknown", "text/plain, text/html, */*"] {
        let found = verdict(|site| site.put("/", media_type, "<html><img src=p>"));
        assert_eq!(found, "changed", "{media_type}");
    }
}

#[test]
fn a_style_is_read_under_a_wrong_type_and_in_the_encoding_of_its_page() {
    for (media_type, style, expected) in [
        ("text/plain", &b"a { background: url(p) }"[..], "changed"),
        ("", &b"a { background: url(p) }"[..], "changed"),
        ("text/css", &b"a { background: url(\xe9) }"[..], "changed"),
        ("application/octet-stream", &b"a { background: url(p) }"[..], "changed"),
    ] {
        let found = verdict(|site| {
            site.put("/", "text/html; charset=windows-1252", "<link rel=stylesheet href=s>");
            site.put("/s", media_type, style);
        });
        assert_eq!(found, expected, "{media_type}");
    }
}

#[test]
fn what_a_link_header_loads_is_part_of_the_page() {
    for (link, expected) in [("<s>; rel=stylesheet", "changed"), ("<s>; rel=next", "unchanged")] {
        let found = verdict(|site| {
            site.answer("/", 200, &[("Content-Type", "text/html"), ("Link", link)], "");
            site.put("/s", "text/css", "a { background: url(p) }");
        });
        assert_eq!(found, expected);
    }
}

#[test]
fn what_a_data_url_or_an_import_map_loads_is_fetched_and_a_transform_is_not_counted_as_checked() {
    for (page, expected) in [
        ("<iframe src='data:text/html,<img src=URL>'></iframe>", "changed"),
        ("<link rel=stylesheet href='data:text/css,a{background:url(URL)}'>", "changed"),
        ("<style>@import 'data:text/css,a{background:url(URL)}';</style>", "changed"),
        ("<iframe src='data:text/html,<a href=URL>'></iframe>", "unchanged"),
        ("<img src='data:image/svg+xml,<svg/>'>", "unchanged"),
        (
            r#"<script type=importmap>{"imports":{"lib/":"./"}}</script><script type=module>import "lib/p"</script>"#,
            "changed",
        ),
    ] {
        let build =
            |site: &Site| site.put("/", "text/html", page.replace("URL", &site.server.url("/p")));
        assert_eq!(verdict(build), expected, "{page}");
    }
    let found = verdict(|site| {
        site.put("/", "text/xml", "<?xml-stylesheet type='text/xsl' href='t'?><a/>");
        let names = "xmlns:xsl='http://www.w3.org/1999/XSL/Transform' xsl:version='1.0'";
        site.put("/t", "text/xsl", format!("<html {names}><img src='p'/></html>"));
    });
    assert_eq!(found, "unchecked");
}

#[test]
fn what_is_still_not_found_can_have_moved_or_be_another_image() {
    let (site, sandbox) = (Site::empty(), Sandbox::new());
    site.put("/", "text/html", "<img src=p><img src=hop>");
    site.answer("/p", 404, &[("Content-Type", "image/png")], "100");
    site.answer("/hop", 302, &[("Location", "one")], "");
    site.fetch(&sandbox, "/", "");
    sandbox.run("log recheck log").exits(0);
    site.answer("/hop", 302, &[("Location", "other")], "");
    sandbox.run("log recheck log").exits(1).says("1 moved");
    site.answer("/p", 404, &[("Content-Type", "image/png")], "900");
    sandbox.run("log recheck log").exits(1).says("1 changed");
}

#[test]
fn a_cookie_or_a_token_is_not_kept_under_another_name() {
    let (site, sandbox) = (Site::empty(), Sandbox::new());
    let names = ["X-Middleware-Set-Cookie", "X-Auth-Token", "X-API-Key", "Authentication-Info"];
    site.answer("/", 200, &names.map(|name| (name, "hunter2")), "");
    assert_no_password(&sandbox, &site.fetch(&sandbox, "/", ""));
    assert_eq!(records(&sandbox)[0]["response"]["omitted"], 4);
}

#[test]
fn an_error_page_counts_only_where_a_frame_shows_it() {
    for (page, status) in
        [("<script src=f></script>", 0), ("<img src=f><iframe src=f></iframe>", 1)]
    {
        let (site, sandbox) = (Site::empty(), Sandbox::new());
        site.put("/", "text/html", page);
        site.answer("/f", 404, &[("Content-Type", "text/html")], "100");
        site.fetch(&sandbox, "/", "");
        sandbox.run("log recheck log").exits(0);
        site.answer("/f", 404, &[("Content-Type", "text/html")], "900");
        sandbox.run("log recheck log").exits(status);
    }
}

#[test]
fn a_refresh_that_cannot_be_kept_is_not_counted_as_checked() {
    let found = verdict(|site| {
        let refresh = format!("0; url={}", site.server.url("/p").replace("//", "//a:hunter2@"));
        site.answer("/", 200, &[("Content-Type", "text/html"), ("Refresh", &refresh)], "");
    });
    assert_eq!(found, "unchecked");
}
