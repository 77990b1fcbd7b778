//! `--trust URL`.

use super::{public, signed_by, signer, verify};
use crate::support::{Response, Sandbox, Server};

fn publish(sandbox: &Sandbox) -> Server {
    let [a, b] = ["a", "b"].map(|key| public(sandbox, key));
    Server::start(move |request| match &*request.path {
        "/ann.keys" => Response::new(200, format!("{a}\n{b}\n")),
        "/a.keys" => Response::new(200, format!("{a} Acme AG\n")),
        "/b.keys" => Response::new(200, format!("{b}\n")),
        "/team" => Response::new(200, format!("ann {a}\nbo {b}\n")),
        "/nobody.keys" => Response::new(200, ""),
        "/login" => Response::new(200, "<!doctype html><p>Sign in"),
        "/endless" => Response::new(200, "#".repeat(2 << 20)),
        "/moved" => Response::redirect("/ann.keys"),
        _ => Response::new(404, ""),
    })
}

#[test]
fn the_verdict_names_the_address_of_the_keys() {
    let sandbox = signed_by(&["a", "b"]);
    let server = publish(&sandbox);
    let url = server.url("/a.keys");
    assert_eq!(signer(&verify(&sandbox, &format!("--trust {url}")).exits(0), "listed_in"), *url);
    sandbox.write("refseal.toml", format!("trust = '{url}'"));
    sandbox.run("verify site --config refseal.toml").exits(0).says(&format!("(from {url}, "));
    verify(&sandbox, &format!("--trust {}", server.url("/nobody.keys"))).exits(1).says("no key");
}

#[test]
fn the_unnamed_keys_at_one_address_are_one_person() {
    let sandbox = signed_by(&["a", "b"]);
    let server = publish(&sandbox);
    for (paths, status) in [(&["/ann.keys"][..], 1), (&["/a.keys", "/b.keys"], 0), (&["/team"], 0)]
    {
        let trust: String =
            paths.iter().map(|path| format!(" --trust {}", server.url(path))).collect();
        verify(&sandbox, &format!("--threshold 2{trust}")).exits(status);
    }
}

#[test]
fn an_address_that_cannot_vouch_gives_no_verdict() {
    let sandbox = signed_by(&["a", "b"]);
    let server = publish(&sandbox);
    for (path, cause) in
        [("/gone", "404"), ("/moved", "redirects to"), ("/login", "line 1"), ("/endless", "limit")]
    {
        verify(&sandbox, &format!("--trust {}", server.url(path))).exits(2).says(cause);
    }
    let keys = server.url("/ann.keys");
    let run = verify(&sandbox, &format!("--trust {}", keys.replace("//", "//ann:secret@")));
    assert!(!run.exits(2).says("password").stderr.contains("secret"));
    // With the test's server as the proxy, even a wrong request would stay on this machine.
    let mut plain = sandbox.command(&["verify", "site", "--trust", "http://keys.invalid/ann.keys"]);
    crate::support::Run::of(plain.env("http_proxy", server.url("/")))
        .exits(2)
        .says("must use https");
    let site = server.url("/docs/").replace("http:", "HTTP:");
    for command in [
        format!("verify {site}"),
        format!("diff site {site}"),
        format!("verify site --base {site}"),
    ] {
        sandbox.run(&format!("{command} --trust {keys}")).exits(2).says("is on the site");
    }
    for base in [format!(" {site}"), site.replace("//", ""), site.replace('/', "\\")] {
        let mut verify = sandbox.command(&["verify", "site", "--base", &base, "--trust", &keys]);
        crate::support::Run::of(&mut verify).exits(2).says("is on the site");
    }
}
