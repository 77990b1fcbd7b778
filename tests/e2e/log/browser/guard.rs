//! A page is hostile input.

use std::net::{TcpListener, UdpSocket};

use serde_json::json;

use super::{HTML, Site, add_flags, capture, list, records, run, text};
use crate::support::Sandbox;

/// A service on this machine that no page may reach.
struct Private {
    tcp: TcpListener,
    udp: UdpSocket,
}

impl Private {
    fn new() -> Self {
        let (tcp, udp) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        tcp.set_nonblocking(true).and(udp.set_nonblocking(true)).unwrap();
        Self { tcp, udp }
    }

    /// Whether a connection came, and whether a datagram did.
    fn was_reached(&self) -> (bool, bool) {
        (self.tcp.accept().is_ok(), self.udp.recv(&mut [0; 2048]).is_ok())
    }

    /// A site whose page tries every route to it.
    fn site(&self) -> Site {
        let (site, tcp, udp) =
            (Site::empty(), self.tcp.local_addr().unwrap(), self.udp.local_addr().unwrap());
        let requests =
            |name: &str| format!("fetch('http://{tcp}/{name}'); new WebSocket('ws://{tcp}/');");
        for name in ["worker", "shared", "service"] {
            site.put(&format!("/{name}.js"), "text/javascript", requests(name));
        }
        site.answer("/away", 302, &[("Location", &format!("http://{tcp}/redirect"))], "");
        let page = format!(
            r#"<iframe src=http://{tcp}/frame></iframe><img src=http://{tcp}/image><img src=/away>
            <link rel=prefetch href=http://{tcp}/prefetch><link rel=preconnect href=http://{tcp}>
            <script type=speculationrules>
              {{"prefetch": [{{"urls": ["http://{tcp}/a"]}}], "prerender": [{{"urls": ["http://{tcp}/b"]}}]}}
            </script>
            <script>
              {}
              navigator.sendBeacon('http://{tcp}/beacon'); open('http://{tcp}/window');
              new EventSource('http://{tcp}/events'); new WebTransport('https://{udp}/');
              new Worker('worker.js'); new SharedWorker('shared.js');
              navigator.serviceWorker.register('service.js');
              const relay = {{urls: 'turn:{tcp}?transport=tcp', username: 'a', credential: 'b'}};
              const peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:{udp}'}}, relay]}});
              peer.createDataChannel(''); peer.setLocalDescription();
              for (const time of [400, 800, 1200]) setTimeout(() => fetch('/wait'), time);
            </script>"#,
            requests("fetch")
        );
        site.put("/", HTML, page);
        site
    }
}

#[test]
#[ignore = "needs chromium"]
fn no_route_leads_to_a_private_address() {
    let (private, sandbox) = (Private::new(), Sandbox::new());
    let site = private.site();
    add_flags(&sandbox, "--allow-loopback-in-peer-connection");
    let record = capture(&sandbox, &site.server.url("/"), "");
    assert_eq!(private.was_reached(), (false, false));

    let resources = record["resources"].as_array().unwrap().iter();
    let refused = resources.filter(|resource| resource["failure"]["kind"] == "private-address");
    let mut refused = Vec::from_iter(
        refused.map(|resource| resource["target"].as_str().unwrap().rsplit('/').next().unwrap()),
    );
    refused.sort();
    // Chromium may ask again for an image that it failed to fetch ahead.
    refused.dedup();
    assert_eq!(
        refused,
        ["away", "beacon", "fetch", "frame", "image", "prefetch", "service", "shared", "worker"]
    );
    let gaps = record["rendering"]["blocked"].to_string();
    for what in ["a WebSocket", "a WebTransport", "an event stream", "a new window"] {
        assert!(gaps.contains(what), "{what} in {gaps}");
    }

    // The page's attempts are real: with refseal's flags undone for this machine, they arrive.
    let open = "--host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' \
        --webrtc-ip-handling-policy=default --force-webrtc-ip-handling-policy=default \
        --allow-loopback-in-peer-connection";
    add_flags(&sandbox, open);
    capture(&sandbox, &site.server.url("/"), "");
    assert_eq!(private.was_reached(), (true, true));
}

#[test]
#[ignore = "needs chromium"]
fn a_page_reaches_neither_the_disk_nor_another_program() {
    let (site, sandbox) =
        (Site::empty(), Sandbox::with(&[("secret.js", "document.write('hunter2')")]));
    for name in ["xdg-email", "xdg-open"] {
        sandbox.write(
            &format!("bin/{name}"),
            format!("#!/bin/sh\ntouch '{}'", sandbox.path("opened").display()),
        );
    }
    sandbox.shell("chmod +x bin/*").exits(0);
    let file = format!("file://{}", sandbox.path("secret.js").display());
    site.answer("/away", 302, &[("Location", &file)], "");
    site.answer(
        "/saved",
        200,
        &[("Content-Disposition", "attachment; filename=saved-by-a-page")],
        "x",
    );
    let page = format!(
        "<p>Text<iframe src={file}></iframe><script src={file}></script><iframe src=/away></iframe>
         <iframe src=/saved></iframe><iframe src=mailto:a@example.org></iframe>
         <script>fetch('{file}').then(got => got.text()).then(text => document.body.append(text))</script>"
    );
    site.put("/", HTML, page);
    let record = capture(&sandbox, &site.server.url("/"), "");
    assert_eq!(text(&sandbox, &record), "Text\n");
    let download = format!("a download at {}", site.server.url(""));
    assert_eq!(record["rendering"]["blocked"], json!([download, "a link to another program"]));
    assert!(!sandbox.path("opened").exists());
    sandbox.shell("grep -r hunter2 log").exits(1);
}

#[test]
#[ignore = "needs chromium"]
fn a_page_leaves_nothing_to_the_next() {
    let (site, sandbox) = (Site::empty(), Sandbox::new());
    // With more pages than browsers, some browser shows two.
    let paths = ["/1", "/2", "/3", "/4", "/5", "/6"];
    let page = "<body><script>
        document.body.append(`[${document.cookie}${localStorage.left ?? ''}]`);
        document.cookie = localStorage.left = 'left';
        onpagehide = () => navigator.sendBeacon('/last-word');
    </script>";
    paths.iter().for_each(|path| site.put(path, HTML, page));
    list(&sandbox, &site, &paths);
    run(&sandbox, "log capture log urls.txt --browser --allow-private --strict").exits(0);
    assert_eq!(
        Vec::from_iter(records(&sandbox).iter().map(|record| text(&sandbox, record))),
        ["[]\n"; 6]
    );
    assert!(!site.asked().contains(&"/last-word".to_owned()));
}

#[test]
#[ignore = "needs chromium"]
fn a_page_that_does_not_end_is_a_recorded_failure() {
    let (site, sandbox) = (Site::empty(), Sandbox::new());
    let pages = [
        ("/busy", "for (;;);", "did not respond"),
        ("/crash", "for (const all = [];;) all.push(new Array(1e5).fill(0.5))", "crashed"),
        ("/dialog", "alert(1)", "a dialog"),
        ("/polling", "setInterval(() => fetch('/more'), 100)", "still loading"),
    ];
    pages
        .iter()
        .for_each(|(path, script, _)| site.put(path, HTML, format!("<script>{script}</script>")));
    site.put("/sound", HTML, "Text");
    list(&sandbox, &site, &["/busy", "/crash", "/dialog", "/polling", "/sound"]);
    add_flags(&sandbox, "--js-flags=--max-old-space-size=32");
    let line = "log capture log urls.txt --browser --allow-private --strict --timeout 12 --json";
    assert_eq!(run(&sandbox, line).exits(1).json()["pinned"], 1);
    let records = records(&sandbox);
    for (path, _, reason) in pages {
        let record =
            records.iter().find(|record| record["target"] == site.server.url(path)).unwrap();
        assert!(record["rendering"].to_string().contains(reason), "{record:#}");
    }
}
