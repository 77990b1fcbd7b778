//! Fetches over TLS, from a server on loopback with a certificate that the test makes.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::records;
use crate::support::{Run, Sandbox};

/// Answers one connection with each of the named certificates in turn.
#[expect(deprecated, reason = "ring is the cryptography that the program has")]
fn serve(sandbox: &Sandbox, names: &[&str]) -> String {
    let config = |name: &&str| {
        let certificate = CertificateDer::from_pem_file(sandbox.path(&format!("{name}.pem")));
        let key = PrivateKeyDer::from_pem_file(sandbox.path(&format!("{name}.key"))).unwrap();
        let builder =
            ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
        let builder = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        Arc::new(builder.with_single_cert(vec![certificate.unwrap()], key).unwrap())
    };
    let (configs, listener) =
        (Vec::from_iter(names.iter().map(config)), TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("https://{}/", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for (config, socket) in configs.into_iter().zip(listener.incoming().flatten()) {
            let mut stream = StreamOwned::new(ServerConnection::new(config).unwrap(), socket);
            if stream.read(&mut [0; 4096]).is_ok() {
                stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi").unwrap();
                stream.flush().unwrap();
            }
        }
    });
    url
}

#[test]
#[ignore = "needs openssl"]
fn the_certificate_is_checked_kept_and_compared() {
    let sandbox = Sandbox::new();
    let script = "new='openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256'
        $new -subj /CN=root -keyout root.key -out root.pem
        leaf() { $new -subj /CN=$1 -keyout $1.key -out $1.pem -CA root.pem -CAkey root.key \
            -addext subjectAltName=IP:$2 -addext basicConstraints=CA:false; }
        leaf first 127.0.0.1; leaf second 127.0.0.1; leaf misnamed 127.0.0.2";
    sandbox.shell(script).exits(0);
    let url = serve(&sandbox, &["first", "second", "misnamed", "first"]);
    let run = |roots: &str, line: &str| {
        let mut command = sandbox.command(&line.split(' ').collect::<Vec<_>>());
        Run::of(command.env("SSL_CERT_FILE", roots).env_remove("SSL_CERT_DIR")).exits(0)
    };
    let add = format!("log add log --reference {url} --fetch");
    run("root.pem", &add).says("status 200");
    let kept =
        records(&sandbox)[0]["response"]["certificates"]["sha256"].as_str().unwrap().to_owned();
    assert_eq!(sandbox.read(&format!("log/content/{kept}")), sandbox.read("first.pem"));
    run("root.pem", "log recheck log").says("the server sends other certificates");
    run("root.pem", &add).says("not valid for name");
    run("second.pem", &add).says("UnknownIssuer").says("SSL_CERT_FILE");
}
