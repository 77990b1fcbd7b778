//! A fetch takes what a browser loads to show the page. Every URL here is of the test's own server.

use std::collections::HashMap;
use std::io::Write;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::{assert_no_password, records};
use crate::support::{Response, Run, Sandbox, Server};

/// The status, the headers and the body at each path.
type Pages = HashMap<String, (u16, Vec<(String, String)>, Vec<u8>)>;

/// A server whose pages can be changed, and that lists the paths it was asked for.
pub struct Site {
    pub server: Server,
    state: Arc<Mutex<(Pages, Vec<String>)>>,
}

/// An image that is as wide as the price.
pub fn price(amount: u32) -> String {
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="{amount}" height="9"/>"#)
}

impl Site {
    pub fn empty() -> Self {
        let state = Arc::new(Mutex::new((Pages::new(), Vec::new())));
        let shared = state.clone();
        let server = Server::start(move |request| {
            let (pages, asked) = &mut *shared.lock().unwrap();
            asked.push(request.path.clone());
            let (status, headers, body) =
                pages.get(&request.path).cloned().unwrap_or((404, Vec::new(), Vec::new()));
            let response = Response::new(status, body);
            headers.iter().fold(response, |response, (name, value)| response.header(name, value))
        });
        Self { server, state }
    }

    /// A shop whose page is behind a redirect, and loads things in every usual way.
    pub fn shop() -> Self {
        Self::shop_with("<script src=app.js></script>")
    }

    /// The same, but its script is only fetched in advance.
    pub fn shop_without_scripts() -> Self {
        Self::shop_with("<link rel=prefetch href=app.js>")
    }

    fn shop_with(script: &str) -> Self {
        let site = Self::empty();
        site.answer("/old", 301, &[("Location", "shop/prices.html")], "");
        let page = "<title>Prices</title><base href=../assets/><link rel=stylesheet href=main.css>
            <img src=price.svg><img src='price.svg#again'>SCRIPT
            <iframe src=/frame></iframe><img src='data:,inline'><a href=/link ping=/ping></a>
            <form action=/order></form>";
        let headers = [("Content-Type", "text/html"), ("Set-Cookie", "id=hunter2"), ("ETag", "1")];
        site.answer("/shop/prices.html", 200, &headers, page.replace("SCRIPT", script));
        site.put("/assets/main.css", "text/css", "@import 'parts/more.css';");
        site.put("/assets/parts/more.css", "text/css", "body { background: url(../dot.svg) }");
        site.put("/assets/dot.svg", "image/svg+xml", price(1));
        site.put("/assets/price.svg", "image/svg+xml", price(100));
        site.put("/assets/app.js", "text/javascript", "");
        site.put("/frame", "text/html", "<img src=assets/price.svg>");
        site
    }

    pub fn put(&self, path: &str, media_type: &str, body: impl Into<Vec<u8>>) {
        self.answer(path, 200, &[("Content-Type", media_type)], body);
    }

    pub fn answer(
        &self,
        path: &str,
        status: u16,
        headers: &[(&str, &str)],
        body: impl Into<Vec<u8>>,
    ) {
        let headers = headers.iter().map(|(name, value)| ((*name).into(), (*value).into()));
        let page = (status, headers.collect(), body.into());
        self.state.lock().unwrap().0.insert(path.to_owned(), page);
    }

    /// The paths that were asked for since the last call.
    pub fn asked(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().unwrap().1)
    }

    #[track_caller]
    pub fn fetch(&self, sandbox: &Sandbox, path: &str, more: &str) -> Run {
        let url = self.server.url(path);
        sandbox.run(&format!("log add log --reference {url} --fetch {more}")).exits(0)
    }

    /// Its URL under a spelling that the user did not type, and that the guard therefore refuses.
    fn untyped(&self, path: &str) -> String {
        self.server.url(path).replace("127.0.0.1", "[::ffff:7f00:1]")
    }
}

fn each(list: &Value, pointer: &str) -> Value {
    list.as_array()
        .unwrap()
        .iter()
        .map(|it| it.pointer(pointer).cloned().unwrap_or_default())
        .collect()
}

fn recheck(sandbox: &Sandbox, status: i32) -> Value {
    sandbox.run("log recheck log --json").exits(status).json()["targets"][0].clone()
}

#[test]
fn each_resource_is_fetched_once_and_bound_under_the_document_that_loads_it() {
    let (site, sandbox) = (Site::shop(), Sandbox::new());
    assert_no_password(&sandbox, &site.fetch(&sandbox, "/old", "").says("`price.svg` at"));
    let loaded = ["/assets/main.css", "/assets/price.svg", "/assets/app.js", "/frame"];
    let deeper = ["/assets/parts/more.css", "/assets/dot.svg"];
    assert_eq!(site.asked(), [&["/old", "/shop/prices.html"][..], &loaded, &deeper].concat());

    let [record] = &records(&sandbox)[..] else { panic!() };
    let resources = &record["resources"];
    assert_eq!(each(resources, "/parent"), json!([null, null, null, null, 0, 4]));
    assert_eq!(
        [&resources[1]["base_source"], &resources[1]["bases"][1]["declared"]],
        ["embedded", "../assets/"]
    );
    let (sheet, dot) = (site.server.url(deeper[0]), site.server.url(deeper[1]));
    assert_eq!(
        ["reference", "base", "target"].map(|key| &resources[5][key]),
        ["../dot.svg", &sheet, &dot]
    );
    assert_eq!(record["left_out"], json!([{ "count": 1, "reason": "scripts" }]));

    let response = &record["response"];
    assert_eq!(json!([response["server"], response["omitted"]]), json!(["127.0.0.1", 1]));
    assert!(response["headers"].as_array().unwrap().contains(&json!(["etag", "1"])));
    assert_eq!(record["redirects"][0]["response"]["server"], "127.0.0.1");

    let image = format!("log/content/{}", resources[1]["sha256"].as_str().unwrap());
    assert_eq!(sandbox.read(&image), price(100).as_bytes());
    sandbox.write(&image, price(900));
    sandbox.run("log verify log").exits(1).says("its content has changed");
}

#[test]
fn a_refresh_a_compressed_page_and_one_with_no_type_are_followed() {
    let (site, sandbox) = (Site::empty(), Sandbox::new());
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(b"<meta http-equiv=refresh content='0; url=second'>").unwrap();
    let headers = [("Content-Type", "text/html"), ("Content-Encoding", "gzip")];
    site.answer("/first", 200, &headers, packed.finish().unwrap());
    site.answer("/second", 200, &[("Refresh", "1;url=third?a&lt;")], "plain");
    site.answer("/third?a&lt;", 200, &[], "<html><img src=last>");
    site.put("/last", "text/plain", "<img src=never>");
    site.fetch(&sandbox, "/first", "");
    assert_eq!(site.asked(), ["/first", "/second", "/third?a&lt;", "/last"]);
}

#[test]
fn what_a_module_imports_is_part_of_the_page() {
    let (site, sandbox) = (Site::empty(), Sandbox::new());
    site.put("/", "text/html", "<script type=module src=js/a.js></script>");
    site.put("/js/a.js", "text/javascript", "import { price } from './price.js';");
    site.put("/js/price.js", "text/javascript", "export const price = 100;");
    site.fetch(&sandbox, "/", "");
    assert_eq!(recheck(&sandbox, 0)["verdict"], "scripts-not-run");
    site.put("/js/price.js", "text/javascript", "export const price = 900;");
    sandbox.run("log recheck log").exits(1).says("price.js: other content");
}

#[test]
fn a_page_that_comes_in_place_of_an_image_loads_nothing() {
    let (site, sandbox) = (Site::empty(), Sandbox::new());
    ["/", "/img/a"].iter().for_each(|path| site.put(path, "text/html", "<img src=img/a>"));
    site.fetch(&sandbox, "/", "");
    assert_eq!(site.asked(), ["/", "/img/a"]);
}

#[test]
fn the_guard_holds_for_each_resource_and_what_is_left_out_is_recorded() {
    let (site, sandbox) = (Site::empty(), Sandbox::new());
    let secret = site.server.url("/secret").replace("//", "//me:hunter2@");
    let page = format!(
        "<img src='{}'><img src=hop><img src='{secret}'><img src='ftp:x'><iframe src=broken></iframe>",
        site.untyped("/inner")
    );
    site.put("/", "text/html", page);
    site.answer("/hop", 302, &[("Location", &site.untyped("/inner"))], "");
    site.answer(
        "/broken",
        200,
        &[("Content-Type", "text/html"), ("Content-Encoding", "gzip")],
        "no",
    );
    assert_no_password(&sandbox, &site.fetch(&sandbox, "/", "").says("--allow-private"));
    assert_eq!(site.asked(), ["/", "/hop", "/broken"]);
    let record = &records(&sandbox)[0];
    assert_eq!(
        each(&record["resources"], "/failure/kind"),
        json!(["private-address", "private-address", null])
    );
    assert_eq!(each(&record["left_out"], "/reason"), json!(["password", "unread", "not-http"]));
    assert_eq!(recheck(&sandbox, 1)["verdict"], "unchecked");
}

#[test]
fn a_page_cannot_load_without_end() {
    let (site, sandbox) = (Site::empty(), Sandbox::new());
    for step in 0..12 {
        site.put(&format!("/{step}"), "text/css", format!("@import '{}';", step + 1));
    }
    site.put("/", "text/html", "<link rel=stylesheet href=1>");
    site.fetch(&sandbox, "/", "").says("1 resource past the limits");
    assert_eq!(site.asked().len(), 9);
    // These are refused before any connection, and count like any other.
    let images =
        (0..1_003).map(|number| format!("<img src='{}'>", site.untyped(&format!("/{number}"))));
    site.put("/many", "text/html", String::from_iter(images));
    site.fetch(&sandbox, "/many", "").says("3 resources past the limits");
}

#[test]
fn recheck_names_what_changed() {
    let changed = |change: &dyn Fn(&Site)| {
        let (site, sandbox) = (Site::shop_without_scripts(), Sandbox::new());
        site.fetch(&sandbox, "/old", "");
        assert_eq!(recheck(&sandbox, 0)["differences"], json!([]));
        change(&site);
        let target = recheck(&sandbox, 1);
        let text = sandbox.run("log recheck log").stdout.replace(&site.server.url(""), "");
        (json!([target["verdict"], each(&target["differences"], "/part")]), text)
    };
    let (verdict, text) =
        changed(&|site| site.put("/assets/price.svg", "image/svg+xml", price(900)));
    assert_eq!(verdict, json!(["changed", ["content"]]));
    assert!(text.contains("/assets/price.svg: other content"), "{text}");

    let (verdict, text) = changed(&|site| site.put("/assets/app.js", "text/plain", ""));
    assert_eq!(verdict, json!(["changed", ["media-type"]]));
    assert!(text.contains("was text/javascript, and is text/plain"), "{text}");

    let (verdict, _) = changed(&|site| {
        site.answer("/old", 302, &[("Location", "/via")], "");
        site.answer("/via", 302, &[("Location", "shop/prices.html")], "");
    });
    assert_eq!(verdict, json!(["moved", ["redirects"]]));
    let (verdict, _) = changed(&|site| site.answer("/assets/dot.svg", 404, &[], ""));
    assert_eq!(verdict, json!(["changed", ["content"]]));
    let (verdict, _) = changed(&|site| site.answer("/assets/main.css", 503, &[], ""));
    assert_eq!(verdict, json!(["unchecked", ["content", "resources", "resources"]]));
}

#[test]
fn other_headers_are_named_and_are_no_change() {
    let (site, sandbox) = (Site::empty(), Sandbox::new());
    site.answer("/", 200, &[("ETag", "1"), ("Date", "today")], "same");
    site.fetch(&sandbox, "/", "");
    site.answer("/", 200, &[("ETag", "2"), ("Date", "tomorrow")], "same");
    sandbox.run("log recheck log").exits(0).says("these headers differ: etag\n");
}

#[test]
fn a_page_whose_resources_were_not_pinned_is_never_unchanged() {
    let (site, sandbox) = (Site::shop(), Sandbox::new());
    site.fetch(&sandbox, "/old", "--no-resources").says("4 resources, as only the target");
    assert_eq!(site.asked().len(), 2);
    sandbox.run("log recheck log").exits(1).says("price.svg: it was never pinned");
    sandbox.run("log recheck log --no-resources").exits(1).says("1 unchecked");
}

#[test]
fn a_host_that_was_skipped_is_not_contacted_by_a_recheck_either() {
    let (site, sandbox) = (Site::empty(), Sandbox::new());
    site.put("/", "text/html", format!("<img src='{}'>", site.untyped("/tracker")));
    site.fetch(&sandbox, "/", "--allow-private --skip-host [::ffff:7f00:1]").says("is excluded");
    sandbox.run("log recheck log --allow-private").exits(1).says("1 unchecked");
    assert_eq!(site.asked(), ["/", "/"]);
}
