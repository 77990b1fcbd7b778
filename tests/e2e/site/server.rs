//! How a server is treated, and a server that misbehaves.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::{NONE, Site, listed, review};
use crate::support::{Response, Sandbox};

/// A site of one file, whose `n`th request gets `answer(n)`; and the times of those requests.
fn flaky(answer: fn(usize) -> Option<Response>) -> (Site, Arc<Mutex<Vec<Instant>>>) {
    let times = Arc::new(Mutex::new(Vec::new()));
    let log = times.clone();
    let site = Site::new(&[("a", "12345")], move |path| {
        let mut log = (path == "a").then(|| log.lock().unwrap())?;
        log.push(Instant::now());
        answer(log.len())
    });
    (site, times)
}

#[test]
fn retry_after_is_respected_as_seconds_and_as_a_date() {
    let (site, times) = flaky(|n| match n {
        1 => Some(Response::new(429, "").header("Retry-After", "1")),
        2 => Some(
            Response::new(503, "")
                .header("Date", "Sun, 06 Nov 1994 08:49:37 GMT")
                .header("Retry-After", "Sun, 06 Nov 1994 08:49:38 GMT"),
        ),
        _ => None,
    });
    assert_eq!(site.problems(), NONE);
    let waits: Vec<_> = times.lock().unwrap().windows(2).map(|pair| pair[1] - pair[0]).collect();
    assert!(waits.len() == 2 && waits.iter().all(|wait| wait.as_secs() >= 1), "{waits:?}");
}

#[test]
fn a_server_that_keeps_failing_gives_no_verdict() {
    let (site, times) = flaky(|_| Some(Response::new(503, "").header("Retry-After", "0")));
    site.verify("").exits(2).says("/docs/a: the server answers with status 503 (tried 4 times)");
    assert_eq!(times.lock().unwrap().len(), 4);

    let (site, times) = flaky(|_| Some(Response::new(429, "").header("Retry-After", "86400")));
    site.verify("").exits(2).says("a wait of 86,400 seconds");
    assert_eq!(times.lock().unwrap().len(), 1);

    flaky(|_| Some(Response::redirect("a"))).0.verify("").exits(2).says("20 redirects");
}

#[test]
fn only_a_status_that_may_pass_is_tried_again() {
    for status in 519..=525 {
        let requests = AtomicUsize::new(0);
        let site = Site::new(&[("a", "1")], move |path| {
            let is_first = path == "a" && requests.fetch_add(1, SeqCst) == 0;
            is_first.then(|| Response::new(status, "").header("Retry-After", "0"))
        });
        site.verify("").exits(if (520..=524).contains(&status) { 0 } else { 2 });
    }
}

#[test]
fn a_server_that_stays_silent_is_called_too_slow() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let line = format!("verify http://{}/ --timeout 1", listener.local_addr().unwrap());
    Sandbox::new().run(&line).exits(2).says("the server is too slow to answer (tried 4 times)");
}

#[test]
fn a_body_that_breaks_off_or_never_comes_is_fetched_again() {
    let (site, times) = flaky(|n| match n {
        1 => Some(Response::new(200, "12").header("Content-Length", "5")),
        _ => None,
    });
    assert_eq!((site.problems().len(), times.lock().unwrap().len()), (0, 2));

    let first = AtomicUsize::new(0);
    let site = Site::new(&[("a", "1")], move |path| {
        (path == "a" && first.fetch_add(1, SeqCst) == 0).then(|| {
            std::thread::sleep(Duration::from_secs(20));
            Response::new(200, "too late")
        })
    });
    site.verify("--timeout 1").exits(0);
}

#[test]
fn a_file_that_cannot_be_fetched_hides_no_change_in_the_others() {
    let names: Vec<_> = (10..70).map(|number| number.to_string()).collect();
    let files: Vec<_> = names.iter().map(|name| (&**name, "1")).collect();
    let site = Site::new(&files, |path| (path == "10").then(|| Response::new(400, "")));
    site.verify("").exits(2).says("/docs/10: the server answers with status 400");
    site.sandbox.write("site/69", "2");
    assert_eq!(site.problems(), ["changed 69"]);
    let notes = listed(&site.verify("--json").json()["notes"], &["kind", "path"]);
    assert_eq!(notes, ["unfetched 10", "unseen-additions null"]);

    let site = Site::new(&files, |path| {
        (path != "manifest.seal").then(|| Response::new(if path == "10" { 404 } else { 400 }, ""))
    });
    site.verify("").exits(1).says("missing: 10").says("more addresses, as the server kept failing");
}

#[test]
fn a_seal_that_drips_is_given_up() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    let server = std::thread::spawn(move || {
        let answer = |head: &[u8]| {
            let (mut stream, _) = listener.accept().unwrap();
            BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
            stream.write_all(head).unwrap();
            stream
        };
        let mut stream = answer(b"HTTP/1.1 200 OK\r\n\r\n");
        let is_cut_off = (0..600).any(|_| {
            std::thread::sleep(Duration::from_millis(100));
            stream.write_all(b"1").is_err()
        });
        is_cut_off.then(|| answer(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n"));
    });
    let sandbox = review::sealed(&[("a", "1")]);
    sandbox.run(&format!("verify {url} --timeout 1")).exits(2).says("there is no seal at");
    server.join().unwrap();
}

#[test]
fn an_endless_body_is_cut_off() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    let server = std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
        (0..1024).take_while(|_| stream.write_all(&[b'1'; 1 << 20]).is_ok()).count()
    });
    let sandbox = review::site(&[("a", "111")]);
    sandbox.run(&format!("seal site --base {url}")).exits(0);
    sandbox.run(&format!("verify {url} --seal site")).exits(1).says("longer than the sealed file");
    // The sockets' own buffers take a few mebibytes.
    assert!(server.join().unwrap() < 64);
}

#[test]
fn only_a_few_requests_are_open_at_once_and_none_for_an_untrusted_seal() {
    let counts = Arc::new([const { AtomicUsize::new(0) }; 2]);
    let shared = counts.clone();
    let names: Vec<_> = (0..40).map(|number| number.to_string()).collect();
    let files: Vec<_> = names.iter().map(|name| (&**name, "1")).collect();
    let site = Site::new(&files, move |path| {
        let [open, most] = (path != "manifest.seal").then_some(&*shared)?;
        most.fetch_max(open.fetch_add(1, SeqCst) + 1, SeqCst);
        std::thread::sleep(Duration::from_millis(30));
        open.fetch_sub(1, SeqCst);
        None
    });
    site.sandbox.fixed_key("other", 1);
    site.verify("--trust other.pub").exits(1).says("no file was fetched");
    assert_eq!(counts[1].load(SeqCst), 0);
    assert_eq!(site.problems(), NONE);
    assert!((1..=6).contains(&counts[1].load(SeqCst)));
}

#[test]
fn status_429_slows_all_requests_down_until_the_host_answers() {
    let names = Vec::from_iter((0..12).map(|number| format!("{number}.txt")));
    let files = Vec::from_iter(names.iter().map(|name| (&**name, "1")));
    let last_answer = Mutex::new(None::<Instant>);
    let site = Site::new(&files, move |_| {
        let mut last = last_answer.lock().unwrap();
        if last.is_some_and(|last| last.elapsed().as_millis() < 40) {
            return Some(Response::new(429, ""));
        }
        *last = Some(Instant::now());
        None
    });
    site.verify("--strict").exits(0);

    let (site, _) = flaky(|_| Some(Response::new(429, "")));
    site.verify("--timeout 1").exits(2).says("status 429");
}

#[test]
fn a_bot_challenge_gives_no_verdict() {
    for (status, name) in
        [(403, "cf-mitigated"), (429, "x-vercel-mitigated"), (202, "x-amzn-waf-action")]
    {
        for challenged in ["a", "manifest.seal"] {
            let site = Site::new(&[("a", "1")], move |path| {
                (path == challenged)
                    .then(|| Response::new(status, "wait").header(name, "challenge"))
            });
            site.verify("").exits(2).says("bot challenge");
        }
    }
}

#[test]
fn a_seal_that_has_vanished_fails_if_its_id_was_demanded() {
    for status in [403, 404, 410] {
        let site = Site::new(&[("a", "1")], move |path| {
            (path == "manifest.seal").then(|| Response::new(status, ""))
        });
        site.verify("").exits(2);
        let run = site.verify(&format!("--json --id {}", "0".repeat(64)));
        assert_eq!(super::problems(run), ["missing manifest.seal"]);
    }
}

#[test]
fn hosts_that_hide_files_get_hints() {
    let jekyll = Site::new(&[("_static/a.css", "")], |path| {
        path.starts_with('_').then(|| Response::new(404, ""))
    });
    jekyll.verify("").exits(1).says(".nojekyll");
    let iis = Site::new(&[("a", "")], |_| {
        Some(Response::new(404, "").header("Server", "Microsoft-IIS/10.0"))
    });
    iis.verify("").exits(2).says("<mimeMap fileExtension=\".seal\"");
}
