//! `log add --fetch`.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::sync::{Arc, Barrier};
use std::thread;

use serde_json::{Value, json};

use super::forge::sha256;
use super::{add, assert_no_password, records};
use crate::support::{Response, Sandbox, Server};

/// Fetches `url`, and gives the record of it.
#[track_caller]
fn fetch(sandbox: &Sandbox, url: &str, more: &str) -> Value {
    let run =
        sandbox.run(&format!("log add log --base {url} --reference= --fetch {more}")).exits(0);
    assert_no_password(sandbox, &run);
    records(sandbox).pop().unwrap()
}

#[track_caller]
fn assert_failed(sandbox: &Sandbox, record: &Value, kind: &str) {
    assert_eq!(
        [&record["failure"]["kind"], &record["sha256"]],
        [&json!(kind), &Value::Null],
        "{record}"
    );
    let kept = std::fs::read_dir(sandbox.path("log/content")).map_or(0, Iterator::count);
    assert_eq!(kept, 0);
}

/// The URL of a server that treats its connections, one after another, as `serve` says.
fn raw_server(count: usize, serve: impl Fn(TcpStream) + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    thread::spawn(move || listener.incoming().flatten().take(count).for_each(serve));
    url
}

fn read_request(stream: &mut TcpStream) -> Vec<u8> {
    let (mut request, mut byte) = (Vec::new(), [0]);
    while !request.ends_with(b"\r\n\r\n") && stream.read_exact(&mut byte).is_ok() {
        request.extend(byte);
    }
    request
}

#[test]
fn each_redirect_is_a_binding() {
    let server = Server::start(|request| match request.path.as_str() {
        "/a/start" => Response::new(301, "").header("Location", "../b/next?x=1#part"),
        "/b/next?x=1" => Response::redirect("café au lait"),
        "/b/caf%C3%A9%20au%20lait" => {
            Response::new(200, "found").header("Content-Type", "text/plain")
        }
        _ => Response::new(500, ""),
    });
    let sandbox = Sandbox::new();
    let mut record = fetch(&sandbox, &server.url("/a/start"), "");
    for hop in record["redirects"].as_array_mut().unwrap() {
        assert_eq!(hop.as_object_mut().unwrap().remove("response").unwrap()["server"], "127.0.0.1");
    }
    let hop = |status, reference, base, target| {
        json!({
            "status": status, "reference": reference, "base": server.url(base),
            "base_source": "retrieval", "rules": "whatwg", "target": server.url(target),
        })
    };
    let hops = [
        hop(301, "../b/next?x=1#part", "/a/start", "/b/next?x=1#part"),
        hop(302, "café au lait", "/b/next?x=1", "/b/caf%C3%A9%20au%20lait"),
    ];
    assert_eq!(record["redirects"], json!(hops));
    assert_eq!(record["target"], server.url("/a/start"));
    assert_eq!(
        json!([record["status"], record["media_type"], record["action"]]),
        json!([200, "text/plain", "fetch"])
    );
    assert_eq!(
        sandbox.read(&format!("log/content/{}", record["sha256"].as_str().unwrap())),
        b"found"
    );
}

#[test]
fn a_location_that_is_not_utf_8_is_followed_byte_for_byte() {
    let url = raw_server(2, |mut stream| {
        let answer: &[u8] = match read_request(&mut stream).starts_with(b"GET /caf%E9 ") {
            true => b"HTTP/1.1 200 OK\r\n\r\nfound",
            false => b"HTTP/1.1 302 Found\r\nLocation: /caf\xe9\r\n\r\n",
        };
        stream.write_all(answer).unwrap();
    });
    let record = fetch(&Sandbox::new(), &url, "");
    assert_eq!(record["redirects"][0]["reference"], "/caf%E9");
    assert_eq!(record["sha256"], hex::encode(sha256(b"found")));
}

#[test]
fn any_whole_answer_is_recorded_as_it_came() {
    let server = Server::start(|request| match request.path.as_str() {
        "/gone" => Response::new(404, "no such page"),
        "/nowhere" => Response::new(302, "no location"),
        "/created" => Response::new(201, "made").header("Location", "/gone"),
        _ => Response::new(200, "packed").header("Content-Encoding", "gzip"),
    });
    let sandbox = Sandbox::new();
    for (path, status, body) in [
        ("/gone", 404, "no such page"),
        ("/nowhere", 302, "no location"),
        ("/created", 201, "made"),
    ] {
        let record = fetch(&sandbox, &server.url(path), "");
        assert_eq!(json!([record["status"], record["failure"]]), json!([status, null]));
        assert_eq!(record["sha256"], hex::encode(sha256(body.as_bytes())));
    }
    assert_eq!(fetch(&sandbox, &server.url("/packed"), "")["content_coding"], "gzip");
}

#[test]
fn a_redirect_that_cannot_be_followed_ends_the_fetch() {
    let server = Server::start(|request| {
        let authority = request.path.split_once('?').map_or("", |(_, authority)| authority);
        match &request.path[..5] {
            "/loop" => Response::redirect("#again"),
            "/long" => Response::redirect(&format!("#{}", "é".repeat(30_000))),
            "/ftp_" => Response::redirect(&format!("ftp://{authority}/")),
            "/pass" => Response::redirect(&format!("http://me:hunter2@{authority}/")),
            "/typo" => Response::redirect("http://me:hunter2@[/"),
            "/bad_" => Response::redirect("http://[/"),
            _ => Response::redirect("/one").header("Location", "/two"),
        }
    });
    let (sandbox, authority) = (Sandbox::new(), server.url("").replace("http://", ""));
    for (path, kind, hops) in [
        ("/loop", "too-many-redirects", 20),
        ("/long", "too-many-redirects", 5),
        ("/ftp_", "not-http", 1),
        ("/pass", "password", 0),
        ("/typo", "password", 0),
        ("/bad_", "bad-redirect", 0),
        ("/both", "bad-redirect", 0),
    ] {
        let record = fetch(&sandbox, &server.url(&format!("{path}?{authority}")), "");
        assert_failed(&sandbox, &record, kind);
        assert_eq!(record["redirects"].as_array().unwrap().len(), hops, "{path}");
    }
}

#[test]
fn a_part_of_a_body_is_never_the_content() {
    let server = Server::start(|request| match request.path.as_str() {
        "/short" => Response::new(200, "12345").header("Content-Length", "9"),
        "/chunks" => Response::new(200, "5\r\n12345\r\n").header("Transfer-Encoding", "chunked"),
        "/range" => Response::new(206, "12345"),
        "/stated" => Response::new(200, "0123456789a"),
        "/unstated" => Response::new(200, "b\r\n0123456789a\r\n0\r\n\r\n")
            .header("Transfer-Encoding", "chunked"),
        _ => Response::new(200, "a\r\n0123456789\r\n0\r\n\r\n")
            .header("Transfer-Encoding", "chunked"),
    });
    let sandbox = Sandbox::new();
    for (path, kind) in [
        ("/short", "cut-short"),
        ("/chunks", "cut-short"),
        ("/range", "cut-short"),
        ("/stated", "too-large"),
        ("/unstated", "too-large"),
    ] {
        assert_failed(&sandbox, &fetch(&sandbox, &server.url(path), "--max-size 10"), kind);
    }
    assert_eq!(fetch(&sandbox, &server.url("/just-fits"), "--max-size 10")["size"], 10);
}

#[test]
fn a_reset_is_not_the_end_of_a_body() {
    // Closing a socket with the request unread resets the connection.
    let url = raw_server(1, |mut stream| {
        stream.read_exact(&mut [0]).unwrap();
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\nthe first half").unwrap();
    });
    let record = fetch(&Sandbox::new(), &url, "");
    assert!(record["failure"].is_object() && record["sha256"].is_null(), "{record}");
}

#[test]
fn silence_and_a_body_that_never_ends_are_recorded() {
    let sandbox = Sandbox::new();
    let hangs_up = raw_server(1, |mut stream| drop(read_request(&mut stream)));
    assert_failed(&sandbox, &fetch(&sandbox, &hangs_up, ""), "unreachable");
    let drips = raw_server(1, |mut stream| {
        read_request(&mut stream);
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
        while stream.write_all(b".").is_ok() {
            thread::sleep(std::time::Duration::from_millis(50));
        }
    });
    assert_failed(&sandbox, &fetch(&sandbox, &drips, "--timeout 1"), "timeout");
}

#[test]
fn a_slow_fetch_holds_up_no_other_writer() {
    let meeting = Arc::new(Barrier::new(2));
    let waits = meeting.clone();
    let server = Server::start(move |_| {
        waits.wait();
        waits.wait();
        Response::new(200, "at last")
    });
    let sandbox = Sandbox::new();
    let mut slow = sandbox.command(&["log", "add", "log", "--fetch", "--reference", "slow"]);
    slow.args(["--base", &server.url("/")]).stdout(Stdio::null()).stderr(Stdio::null());
    let mut slow = slow.spawn().unwrap();
    meeting.wait();
    add(&sandbox, "quick", "");
    meeting.wait();
    assert!(slow.wait().unwrap().success());
    let records = records(&sandbox);
    assert_eq!(json!([records[0]["reference"], records[1]["status"]]), json!(["quick", 200]));
}
