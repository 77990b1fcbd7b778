//! Keys, trust files and timestamps.

#[cfg(unix)]
mod agent;
mod allowed_signers;
mod authority;
mod certificates;
mod der;
mod envelope;
mod key_types;
mod keyless;
mod keys;
mod leaks;
mod openssh;
mod openssl;
mod provenance;
mod published;
mod secrets;
mod sign;
mod threshold;
mod timestamps;
mod tokens;

pub use authority::{Authority, year};
pub use envelope::with_signatures;
pub use keyless::Sigstore;
pub use openssh::{ssh_keygen, with_fido};

use serde_json::Value;

use crate::support::{BASE, Run, Sandbox};

const SEAL: &str = "site/manifest.seal";

/// A sandbox with a one-page `site`, and a key from `keygen` under each of these names.
fn site(keys: &[&str]) -> Sandbox {
    let sandbox = Sandbox::with(&[("site/index.html", "<a href=next.html>next</a>")]);
    for key in keys {
        sandbox.run(&format!("keygen {key}")).exits(0);
    }
    sandbox
}

/// A [`site`] that the first key has sealed and the others have signed.
fn signed_by(keys: &[&str]) -> Sandbox {
    let sandbox = site(keys);
    seal_with(&sandbox, keys[0]).exits(0);
    for key in &keys[1..] {
        sandbox.run(&format!("sign site --key {key} --trust {}.pub", keys[0])).exits(0);
    }
    sandbox
}

fn seal_with(sandbox: &Sandbox, key: &str) -> Run {
    sandbox.run(&format!("seal site --base {BASE} --force --key {key}"))
}

/// `ssh-ed25519 AAAA…` from the `.pub` of `key`.
fn public(sandbox: &Sandbox, key: &str) -> String {
    let line = String::from_utf8(sandbox.read(&format!("{key}.pub"))).unwrap();
    line.split_whitespace().take(2).collect::<Vec<_>>().join(" ")
}

/// Writes the file `signers`: each line is the given start, then the named key.
fn allow(sandbox: &Sandbox, lines: &[(&str, &str)]) {
    let lines = lines.iter().map(|(start, key)| format!("{start} {}\n", public(sandbox, key)));
    sandbox.write("signers", lines.collect::<String>());
}

fn verify(sandbox: &Sandbox, options: &str) -> Run {
    sandbox.run(&format!("verify site --base {BASE} --json {options}"))
}

/// One field of the report on the first signer.
#[track_caller]
fn signer(run: &Run, field: &str) -> Value {
    run.json()["signers"][0][field].clone()
}
