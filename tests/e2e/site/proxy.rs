//! Proxy variables. Every proxy here is a server of the test's own.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use super::Site;
use crate::support::{Response, Run, Server};

#[test]
fn proxy_variables_are_read_as_curl_reads_them() {
    let site = Site::new(&[("a", "1")], |_| None);
    let requests = Arc::new(AtomicUsize::new(0));
    let counted = requests.clone();
    let proxy = Server::start(move |_| {
        counted.fetch_add(1, SeqCst);
        Response::new(404, "")
    });
    let (url, http) = (site.server.url("/docs/"), proxy.url(""));
    let socks = http.replace("http", "socks5");
    let run = |line: &str, variables: &[(&str, &str)]| {
        let mut command = site.sandbox.command(&line.split(' ').collect::<Vec<_>>());
        command.env_remove("no_proxy").env_remove("NO_PROXY").envs(variables.iter().copied());
        (Run::of(&mut command), requests.swap(0, SeqCst) > 0)
    };
    let log = format!("log add log --base {url} --reference a --fetch");
    let lines = [format!("verify {url}"), log, format!("timestamp site --tsa {url}")];
    for (variables, is_used) in [
        (&[("http_proxy", &*http), ("all_proxy", &socks)][..], true),
        (&[("http_proxy", ""), ("ALL_PROXY", &http["http://".len()..])], true),
        (&[("http_proxy", &http), ("no_proxy", "example.org"), ("NO_PROXY", "*")], true),
        (&[("http_proxy", &http), ("NO_PROXY", "example.org, 127.0.0.0/8")], false),
        (&[("HTTP_PROXY", &http), ("https_proxy", &http)], false),
    ] {
        for line in &lines {
            assert_eq!(run(line, variables).1, is_used, "{line} with {variables:?}");
        }
    }
    site.requested.lock().unwrap().clear();
    for line in &lines {
        run(line, &[("all_proxy", &socks)]).0.exits(2).says("all_proxy is not the URL of an http");
    }
    assert!(site.requested.lock().unwrap().is_empty());
}
