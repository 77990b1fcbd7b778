//! Files that Windows PowerShell's `>` wrote: UTF-16 with a byte order mark, and CRLF.

use super::site;
use crate::support::{BASE, Response, Sandbox, Server};

fn redirect(sandbox: &Sandbox, path: &str, text: &[u8]) {
    let text = format!("\u{feff}{}", str::from_utf8(text).unwrap().replace('\n', "\r\n"));
    sandbox.write(path, Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
}

#[test]
fn keys_and_headers_are_read_and_a_seal_is_refused() {
    let sandbox = site();
    sandbox.run("keygen key").exits(0);
    ["key", "key.pub"].iter().for_each(|path| redirect(&sandbox, path, &sandbox.read(path)));
    sandbox.run(&format!("seal site --base {BASE} --key key")).exits(0);
    sandbox.run("verify site --trust key.pub").exits(0);
    sandbox.run("verify site --trust key.pub --revoked key.pub").exits(1);

    let seal = sandbox.read("site/manifest.seal");
    redirect(&sandbox, "garbled.seal", String::from_utf8_lossy(&seal).as_bytes());
    sandbox.run("verify site --trust key.pub --seal garbled.seal").exits(1).says("malformed");

    let server = Server::start(move |request| match request.header("x-token") {
        "open sesame" => Response::new(200, seal.clone()),
        _ => Response::new(403, ""),
    });
    redirect(&sandbox, "headers", b"X-Token: open sesame\n");
    sandbox.run(&format!("show {} --header @headers", server.url("/"))).exits(0);
}

#[test]
#[ignore = "needs OpenSSH"]
fn a_passphrase_is_read() {
    let sandbox = site();
    sandbox.shell("ssh-keygen -q -t ed25519 -a 1 -N 'sésame 😀' -f key").exits(0);
    redirect(&sandbox, "phrase", "sésame 😀\n".as_bytes());
    sandbox.run(&format!("seal site --base {BASE} --key key --passphrase-file phrase")).exits(0);
}
