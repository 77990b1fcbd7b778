//! Keys that OpenSSL writes, and a real timestamp authority backed by `openssl ts -reply`.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::der::{integer, item, oid, sequence};
use super::{SEAL, allow, seal_with, signed_by, signer, site, verify};
use crate::support::{Response, Run, Sandbox, Server};

const RSA: &str = "rsa:2048";
const P256: &str = "ec -pkeyopt ec_paramgen_curve:P-256";
const P384: &str = "ec -pkeyopt ec_paramgen_curve:P-384";
const P521: &str = "ec -pkeyopt ec_paramgen_curve:P-521";

const CONFIG: &str = "
[req]
distinguished_name = name
[name]
[issuer]
basicConstraints = critical, CA:true
keyUsage = critical, keyCertSign
[signer]
keyUsage = critical, digitalSignature
extendedKeyUsage = critical, timeStamping
[qualified]
keyUsage = critical, nonRepudiation
extendedKeyUsage = critical, timeStamping
certificatePolicies = critical, 0.4.0.2023.1.1
[unknown]
extendedKeyUsage = critical, timeStamping
1.2.3.4 = critical, ASN1:NULL
[ca]
default_ca = issuing
[issuing]
database = index
serial = serial
new_certs_dir = .
policy = names
[names]
commonName = supplied
[tsa]
default_tsa = stamping
[stamping]
serial = serial
signer_cert = tsa.pem
signer_key = tsa.key
certs = middle.pem
default_policy = 1.2.3.4
digests = sha256
accuracy = secs:1
ordering = yes
tsa_name = yes
clock_precision_digits = 3
";

/// A root, an intermediate and a signer, in a folder of their own.
struct OpenSsl(Arc<Sandbox>);

impl OpenSsl {
    /// `key` is an argument of `req -newkey`, and `ess` the hash that names the signer's certificate.
    fn new(key: &str, hash: &str, ess: &str) -> Self {
        let config = format!("{CONFIG}signer_digest = {hash}\ness_cert_id_alg = {ess}\n");
        let folder = Sandbox::with(&[("config", &config), ("index", ""), ("serial", "01\n")]);
        let new = format!("openssl req -config config -nodes -{hash} -newkey {key}");
        let script = format!(
            "{new} -x509 -extensions issuer -subj /CN=root -keyout root.key -out root.pem
             {new} -x509 -extensions issuer -subj /CN=middle -keyout middle.key -out middle.pem \
                -CA root.pem -CAkey root.key
             {new} -subj /CN=tsa -keyout tsa.key -out tsa.csr"
        );
        folder.shell(&script).exits(0);
        let authority = Self(Arc::new(folder));
        authority.certify(&format!("-md {hash} -days 1"));
        authority
    }

    /// Issues the signer's certificate, with these options of `openssl ca`.
    fn certify(&self, options: &str) {
        let script = format!(
            ": > index; openssl ca -batch -notext -config config -extensions signer \
             -cert middle.pem -keyfile middle.key -in tsa.csr -out tsa.pem {options}"
        );
        self.0.shell(&script).exits(0);
    }

    fn stamp(&self, sandbox: &Sandbox) -> Run {
        self.stamp_by(sandbox, |folder| {
            folder.shell("openssl ts -reply -config config -queryfile query -out reply").exits(0);
            folder.read("reply")
        })
    }

    fn stamp_by(&self, sandbox: &Sandbox, reply: fn(&Sandbox) -> Vec<u8>) -> Run {
        let folder = self.0.clone();
        let server = Server::start(move |request| {
            folder.write("query", &request.body);
            Response::new(200, reply(&folder))
        });
        sandbox.run(&format!("timestamp {SEAL} --tsa {}", server.url("/")))
    }

    /// Whether `openssl ts -verify` accepts the last reply, at the present or as `options` say.
    fn is_accepted(&self, options: &str) -> bool {
        let verify = "openssl ts -verify -queryfile query -in reply -CAfile root.pem";
        self.0.shell(&format!("{verify} {options}")).status == Some(0)
    }

    fn root(&self) -> Vec<u8> {
        self.0.read("root.pem")
    }
}

#[track_caller]
fn proven_time(sandbox: &Sandbox, options: &str) -> Timestamp {
    let run = verify(sandbox, &format!("{options} --tsa-ca root.pem --strict")).exits(0);
    signer(&run, "proven_time").as_str().unwrap().parse().unwrap()
}

#[test]
#[ignore = "needs openssl"]
fn tokens_of_rsa_and_ecdsa_authorities_prove_their_time() {
    let sandbox = signed_by(&["a"]);
    let unstamped = sandbox.read(SEAL);
    // Its names are those of the others, and its keys are not.
    sandbox.write("impostor.pem", OpenSsl::new(P256, "sha256", "sha1").root());
    for (key, hash, ess) in [
        (RSA, "sha256", "sha1"),
        (RSA, "sha512", "sha256"),
        (P256, "sha256", "sha256"),
        (P256, "sha512", "sha1"),
        (P384, "sha384", "sha512"),
        (P384, "sha512", "sha1"),
        (P521, "sha256", "sha1"),
        (P521, "sha384", "sha1"),
        (P521, "sha512", "sha256"),
    ] {
        let authority = OpenSsl::new(key, hash, ess);
        sandbox.write(SEAL, &unstamped);
        sandbox.write("root.pem", authority.root());
        let start = Timestamp::now() - SignedDuration::from_secs(1);
        authority.stamp(&sandbox).exits(0).says("by CN=tsa");
        assert!((start..Timestamp::now()).contains(&proven_time(&sandbox, "--trust a.pub")));
        let run = verify(&sandbox, "--trust a.pub --tsa-ca impostor.pem").exits(0);
        assert_eq!(signer(&run, "proven_time"), Value::Null);

        let forged = authority.stamp_by(&sandbox, |folder| {
            folder.shell("openssl ts -reply -config config -queryfile query -out reply").exits(0);
            let mut reply = folder.read("reply");
            *reply.last_mut().unwrap() ^= 1;
            reply
        });
        forged.exits(2).says("signature is wrong");
    }
}

#[test]
#[ignore = "needs openssl"]
fn a_token_and_a_certificate_signed_with_rsa_pss_are_checked() {
    let (sandbox, authority) = (signed_by(&["a"]), OpenSsl::new(RSA, "sha256", "sha256"));
    authority.certify("-md sha384 -days 1 -sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:48");
    sandbox.write("root.pem", authority.root());
    // `openssl ts` cannot sign with PSS, so `openssl cms` signs its TSTInfo again.
    let run = authority.stamp_by(&sandbox, |folder| {
        let script = "openssl ts -reply -config config -queryfile query -token_out -out token
            openssl cms -verify -noverify -binary -inform DER -in token -out info
            openssl cms -sign -cades -binary -nodetach -in info -outform DER -out token -keyid \
                -econtent_type 1.2.840.113549.1.9.16.1.4 -md sha256 -certfile middle.pem \
                -signer tsa.pem -inkey tsa.key \
                -keyopt rsa_padding_mode:pss -keyopt rsa_pss_saltlen:32";
        folder.shell(script).exits(0);
        sequence(&[&sequence(&[&integer(0)]), &folder.read("token")])
    });
    run.exits(0);
    proven_time(&sandbox, "--trust a.pub");
}

#[test]
#[ignore = "needs openssl"]
fn a_weak_authority_is_refused() {
    let sandbox = signed_by(&["a"]);
    for (key, hash, cause) in [
        (P256, "sha1", "uses SHA-1"),
        (RSA, "sha1", "uses SHA-1"),
        ("rsa:1024", "sha256", "under 2,048"),
    ] {
        let run = OpenSsl::new(key, hash, "sha1").stamp(&sandbox).exits(2).says(cause);
        assert!(!run.stderr.contains("try again"));
    }
    let authority = OpenSsl::new(P256, "sha256", "sha1");
    authority.certify("-md sha1 -days 1");
    sandbox.write("root.pem", authority.root());
    authority.stamp(&sandbox).exits(0);
    verify(&sandbox, "--trust a.pub --tsa-ca root.pem --strict").exits(1).says("signed with SHA-1");
}

#[test]
#[ignore = "needs openssl"]
fn critical_extensions_are_judged_as_openssl_judges_them() {
    for (extensions, is_valid) in [("qualified", true), ("unknown", false)] {
        let (sandbox, authority) = (signed_by(&["a"]), OpenSsl::new(P256, "sha256", "sha256"));
        authority.certify(&format!("-md sha256 -days 1 -extensions {extensions}"));
        sandbox.write("root.pem", authority.root());
        authority.stamp(&sandbox).exits(0);
        assert_eq!(authority.is_accepted(""), is_valid);
        verify(&sandbox, "--trust a.pub --tsa-ca root.pem --strict").exits(i32::from(!is_valid));
    }
}

#[test]
#[ignore = "needs openssl"]
fn attributes_signed_in_the_order_sent_are_accepted_as_openssl_does() {
    let (sandbox, authority) = (signed_by(&["a"]), OpenSsl::new(RSA, "sha256", "sha256"));
    sandbox.write("root.pem", authority.root());
    let run = authority.stamp_by(&sandbox, |folder| {
        folder.shell("openssl ts -reply -config config -queryfile query -out reply").exits(0);
        let mut reply = folder.read("reply");
        // The content type is the first attribute. The signature, of 256 bytes, ends the reply.
        let id = oid("1.2.840.113549.1.9.3");
        let start = reply.windows(id.len()).rposition(|found| found == id).unwrap() - 2;
        let (first, length) = (2 + usize::from(reply[start + 1]), usize::from(reply[start - 1]));
        reply[start..start + length].rotate_left(first);
        folder.write("signed", item(0x31, &reply[start..start + length]));
        folder.shell("openssl dgst -sha256 -sign tsa.key -out signature signed").exits(0);
        reply.splice(reply.len() - 256.., folder.read("signature"));
        folder.write("reply", &reply);
        reply
    });
    assert!(authority.is_accepted(""));
    run.exits(0);
    proven_time(&sandbox, "--trust a.pub");
}

#[test]
#[ignore = "needs openssl"]
fn the_date_for_renewal_is_when_openssl_stops_accepting_the_token() {
    let (sandbox, authority) = (signed_by(&["a"]), OpenSsl::new(P256, "sha256", "sha256"));
    // The issuers last 30 days.
    authority.certify("-md sha256 -days 1000");
    let run = authority.stamp(&sandbox).exits(0).says("which it did not send");
    let date = run.stderr.split_once("expires, at ").unwrap().1.split(',').next().unwrap();
    let second = date.parse::<Timestamp>().unwrap().as_second();
    assert!(authority.is_accepted(&format!("-attime {}", second - 600)));
    assert!(!authority.is_accepted(&format!("-attime {}", second + 1)));
}

#[test]
#[ignore = "needs openssl"]
fn a_renewed_seal_outlives_its_key_and_its_first_authority() {
    let sandbox = signed_by(&["a"]);
    let (first, second) =
        (OpenSsl::new(RSA, "sha256", "sha1"), OpenSsl::new(P256, "sha256", "sha1"));
    sandbox.write("root.pem", [first.root(), second.root()].concat());
    let end = Timestamp::now() + SignedDuration::from_secs(8);
    let stated = end.strftime("%Y%m%d%H%M%SZ");
    allow(&sandbox, &[(&format!("a@example.org valid-before=\"{stated}\""), "a")]);
    first.certify(&format!("-md sha256 -enddate {stated}"));
    first.stamp(&sandbox).exits(0);
    sandbox.write("unrenewed.seal", sandbox.read(SEAL));
    let proven = proven_time(&sandbox, "--trust signers");
    second.stamp(&sandbox).exits(0);

    let left = Timestamp::now().duration_until(end) + SignedDuration::from_secs(1);
    std::thread::sleep(left.try_into().unwrap_or_default());
    assert_eq!(proven_time(&sandbox, "--trust signers"), proven);
    verify(&sandbox, "--trust signers").exits(1);
    sandbox.write(SEAL, sandbox.read("unrenewed.seal"));
    verify(&sandbox, "--trust signers --tsa-ca root.pem").exits(1).says("CN=tsa expired at");
}

#[test]
#[ignore = "needs openssl"]
fn keys_from_openssl_sign_with_or_without_a_passphrase() {
    let sandbox = site(&[]);
    let script = "openssl genpkey -algorithm ed25519 -text -out plain.pem
        openssl pkey -in plain.pem -pubout -out public.pem
        openssl pkey -in plain.pem -aes256 -passout pass:secret -out locked.pem
        openssl pkey -in plain.pem -des3 -passout pass:secret -out des.pem
        openssl genpkey -algorithm x25519 -out exchange.pem
        echo secret > right; echo other > wrong";
    sandbox.shell(script).exits(0);
    for key in ["plain.pem", "locked.pem --passphrase-file right"] {
        seal_with(&sandbox, key).exits(0);
        verify(&sandbox, "--trust public.pem").exits(0);
    }
    seal_with(&sandbox, "locked.pem").exits(2).says("needs a passphrase");
    seal_with(&sandbox, "locked.pem --passphrase-file wrong").exits(2).says("passphrase is wrong");
    seal_with(&sandbox, "des.pem --passphrase-file right").exits(2).says("encrypted with DES");
    seal_with(&sandbox, "exchange.pem").exits(2).says("an X25519 key");
}
