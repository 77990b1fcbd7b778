//! What `recheck` says of pages that a browser showed.

use serde_json::Value;

use super::super::pages::price;
use super::{HTML, Site, capture, run};
use crate::review::listed;
use crate::support::{Sandbox, repository};

/// The verdict on the only target, and its differences that count, as `part message`.
fn recheck(sandbox: &Sandbox, options: &str) -> (String, Vec<String>) {
    let report = run(sandbox, &format!("log recheck log --json {options}")).json();
    let target = &report["targets"][0];
    let differences = target["differences"].as_array().unwrap().iter();
    let counted = differences.filter(|difference| {
        !difference["verdict"].is_null() && difference["verdict"] != "same-text"
    });
    (
        target["verdict"].as_str().unwrap().to_owned(),
        listed(&Value::from_iter(counted.cloned()), &["part", "message"]),
    )
}

#[test]
#[ignore = "needs chromium"]
fn a_lazy_article_is_the_same_text_until_a_word_a_link_or_an_image_changes() {
    let (site, sandbox) = (Site::empty(), Sandbox::new());
    let publish = |token: &str, base: &str, rest: &str| {
        let script = "new IntersectionObserver(async ([seen]) => {
            if (seen.isIntersecting) end.innerHTML = await (await fetch('/rest')).text()
        }).observe(end)";
        let form =
            format!("<input type=hidden name=csrf value={token}><script src=/{token}.js></script>");
        site.put(&format!("/{token}.js"), "text/javascript", "");
        site.put("/", HTML, format!("<base href={base}>{form}<p style=height:4000px>News<div id=end></div><script>{script}</script>"));
        site.put("/rest", HTML, format!("{rest} <a href=terms>Terms</a><img src=/price.svg>"));
    };
    publish("one", "/v1/", "Return it within 30 days.");
    site.put("/price.svg", "image/svg+xml", price(100));
    capture(&sandbox, &site.server.url("/"), "");
    run(&sandbox, "log recheck log --strict").exits(0).says("1 unchanged");

    publish("two", "/v1/", "Return it within 30 days.");
    run(&sandbox, "log recheck log").exits(1).says("1 same-text").says("--allow same-text");
    run(&sandbox, "log recheck log 1 --allow same-text").exits(0);

    publish("two", "/v2/", "Return it within 7 days.");
    site.put("/price.svg", "image/svg+xml", price(900));
    let url = |path| site.server.url(path);
    let expected = [
        "text News Return it within [-30-]{+7+} days. Terms".to_owned(),
        format!("links `terms` led to {}, and leads to {}", url("/v1/terms"), url("/v2/terms")),
        "images it shows other images".to_owned(),
    ];
    assert_eq!(recheck(&sandbox, "--allow same-text"), ("changed".to_owned(), expected.to_vec()));
}

#[test]
#[ignore = "needs chromium, and `npm ci` in tests/web/vite"]
fn a_vite_application_is_captured_and_its_change_is_named() {
    let (site, sandbox) = (Site::empty(), Sandbox::new());
    sandbox.write("app/index.html", "<div id=app></div><script type=module src=/main.js></script>");
    sandbox.write("app/main.js", "import('./news.js').then(({ news }) => app.innerHTML = news)");
    let publish = |news: &str| {
        sandbox.write("app/news.js", format!("export const news = '{news}'"));
        let vite = repository("tests/web/vite/node_modules/.bin/vite");
        sandbox.shell(&format!("'{}' build app", vite.display())).exits(0);
        site.put("/", HTML, sandbox.read("app/dist/index.html"));
        for file in std::fs::read_dir(sandbox.path("app/dist/assets")).unwrap() {
            let name = format!("assets/{}", file.unwrap().file_name().display());
            site.put(
                &format!("/{name}"),
                "text/javascript",
                sandbox.read(&format!("app/dist/{name}")),
            );
        }
    };
    publish("<h1>Press</h1><p><a href=/recall>We recall the toaster</a><p>Contact");
    capture(&sandbox, &site.server.url("/"), "");
    publish("<h1>Press</h1><p>Contact");
    let expected = [
        "text Press [-We recall the toaster-] Contact".to_owned(),
        format!("links the link to {} is gone", site.server.url("/recall")),
    ];
    assert_eq!(recheck(&sandbox, ""), ("changed".to_owned(), expected.to_vec()));
}

#[test]
#[ignore = "needs chromium"]
fn text_that_comes_after_a_timer_is_seen_and_so_is_a_change_of_style() {
    let (site, sandbox) = (Site::empty(), Sandbox::new());
    let script =
        "setTimeout(async () => late.textContent = await (await fetch('/late')).text(), 2500)";
    let publish = |days: u32| {
        let style = format!("<style>p::after {{ content: '{days} days' }}</style>");
        site.put("/", HTML, format!("{style}<p id=late>Loading</p><script>{script}</script>"));
    };
    publish(30);
    site.put("/late", "text/plain", "Within");
    let record = capture(&sandbox, &site.server.url("/"), "");
    assert_eq!(super::text(&sandbox, &record), "Within\n");
    publish(7);
    let (verdict, differences) = recheck(&sandbox, "--allow same-text");
    assert_eq!(verdict, "changed");
    assert!(differences.len() == 1 && differences[0].starts_with("picture "), "{differences:?}");
}
