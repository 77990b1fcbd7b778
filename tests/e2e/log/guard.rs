//! Which hosts may be private. Every URL here leads to the test's own server, if it leads anywhere.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::records;
use crate::support::{BASE, Response, Run, Sandbox, Server};

/// A server that redirects `/to?URL` to that URL, and counts its other requests.
struct Counting {
    server: Server,
    hits: Arc<AtomicUsize>,
}

impl Counting {
    fn start() -> Self {
        let hits = Arc::new(AtomicUsize::new(0));
        let counted = hits.clone();
        let server = Server::start(move |request| match request.path.strip_prefix("/to?") {
            Some(url) => Response::redirect(url),
            None => Response::new(200, counted.fetch_add(1, Ordering::SeqCst).to_string()),
        });
        Self { server, hits }
    }

    /// The server's URL, with its address spelled as `host`.
    fn url(&self, host: &str) -> String {
        self.server.url("/").replace("127.0.0.1", host)
    }

    fn hits(&self) -> usize {
        self.hits.load(Ordering::SeqCst)
    }
}

fn last_failure(sandbox: &Sandbox) -> Option<String> {
    records(sandbox).pop().unwrap()["failure"]["kind"].as_str().map(str::to_owned)
}

#[test]
fn an_address_from_a_document_is_guarded_however_it_is_spelled() {
    let (inner, sandbox) = (Counting::start(), Sandbox::new());
    for host in ["127.0.0.1", "0x7f.1", "2130706433", "[::ffff:127.0.0.1]", "example.org@127.0.0.1"]
    {
        let url = inner.url(host);
        sandbox.write("page.html", format!("<a href='{url}'>"));
        let line = format!("log add log --base {BASE} --from page.html --reference {url} --fetch");
        sandbox.run(&line).exits(0).says("--allow-private");
        assert_eq!(last_failure(&sandbox).unwrap(), "private-address", "{host}");
    }
    assert_eq!(inner.hits(), 0);
}

#[test]
fn a_base_that_a_document_declares_is_guarded_until_that_is_allowed() {
    let (inner, sandbox) = (Counting::start(), Sandbox::new());
    sandbox.write("page.html", format!("<base href='{}'><a href=a>", inner.url("127.0.0.1")));
    let line = format!("log add log --base {BASE} --from page.html --reference a --fetch");
    sandbox.run(&line).exits(0);
    assert_eq!((last_failure(&sandbox).as_deref(), inner.hits()), (Some("private-address"), 0));
    sandbox.run(&format!("{line} --allow-private")).exits(0);
    assert_eq!((last_failure(&sandbox), inner.hits()), (None, 1));
}

#[test]
fn a_typed_host_is_reached_but_may_not_redirect_to_another() {
    let (inner, sandbox) = (Counting::start(), Sandbox::with(&[("page.html", "<a href=a>")]));
    let typed = inner.url("127.0.0.1");
    for arguments in [
        format!("--base {typed} --reference a --from page.html"),
        format!("--base {BASE} --reference {typed}"),
        format!("--base {typed} --reference to?{typed}"),
    ] {
        sandbox.run(&format!("log add log {arguments} --fetch")).exits(0).says("status 200");
    }
    let other = inner.url("[::ffff:7f00:1]");
    sandbox
        .run(&format!("log add log --base {typed} --reference to?{other} --rules whatwg --fetch"))
        .exits(0);
    assert_eq!((last_failure(&sandbox).as_deref(), inner.hits()), (Some("private-address"), 3));
    assert_eq!(records(&sandbox)[3]["redirects"][0]["target"], other);
}

#[test]
fn a_guarded_host_is_not_reached_through_a_proxy() {
    let (inner, proxy, sandbox) = (Counting::start(), Counting::start(), Sandbox::new());
    let (url, proxy_url) = (inner.url("127.0.0.1"), proxy.server.url(""));
    sandbox.write("page.html", format!("<a href='{url}'>"));
    let line = format!("log add log --base {BASE} --from page.html --reference {url} --fetch");
    let mut command = sandbox.command(&line.split(' ').collect::<Vec<_>>());
    for name in ["http_proxy", "HTTP_PROXY", "ALL_PROXY"] {
        command.env(name, &proxy_url).env_remove("no_proxy").env_remove("NO_PROXY");
    }
    Run::of(&mut command).exits(0).says("is not used");
    assert_eq!(last_failure(&sandbox).unwrap(), "private-address");

    sandbox.run(&format!("{line} --proxy {proxy_url}")).exits(2).says("--allow-private");
    assert_eq!((inner.hits(), proxy.hits()), (0, 0));
    sandbox.run(&format!("{line} --proxy {proxy_url} --allow-private")).exits(0);
    assert_eq!((inner.hits(), proxy.hits()), (0, 1));
}
