//! Each check of a token, and of the certificates behind it.

use refseal_manifest::signing::{Envelope, Head, Kind, PrivateKey};
use refseal_manifest::timestamp::TimestampRequest;
use serde_json::Value;

use super::authority::{Authority, Fault, Subject, TIME_STAMPING, extension, purposes, year};
use super::der::{item, oid, sequence, short_items};
use super::envelope::with_tokens;
use super::{SEAL, signed_by, signer, verify};
use crate::support::{Run, Sandbox};

const SERVER_AUTH: &str = "1.3.6.1.5.5.7.3.1";

fn authority(change: impl FnOnce(&mut Authority)) -> Authority {
    let mut authority = Authority::new("tsa", year(2020));
    change(&mut authority);
    authority
}

/// Verifies a seal that holds a token of `authority`, whether or not `timestamp` would take it.
fn verify_planted(sandbox: &Sandbox, authority: &Authority, trusted: &[u8]) -> Run {
    let seal = sandbox.read(SEAL);
    let head = Head::read(&[Kind::Seal], &*seal);
    let requests = TimestampRequest::for_each_signature(&head.unwrap().envelope);
    let query = requests.unwrap()[0].encode();
    let token = authority.token(short_items(&query)[1], short_items(&query)[2]);
    sandbox.write(SEAL, with_tokens(&seal, |tokens| tokens.push(token)));
    sandbox.write("trusted", trusted);
    let run = verify(sandbox, "--trust a.pub --tsa-ca trusted");
    sandbox.write(SEAL, seal);
    run
}

#[test]
fn a_faulty_token_is_neither_taken_nor_believed() {
    let sandbox = signed_by(&["a"]);
    let faulty = |fault| authority(|it| it.fault = Some(fault));
    let extended = |extensions| authority(|it| it.chain[0].extensions = extensions);
    let only_enciphers = extension("2.5.29.15", true, &item(0x03, &[5, 0x20]));
    for (authority, cause) in [
        (faulty(Fault::Imprint), "made for another signature"),
        (faulty(Fault::ContentType), "signed content type"),
        (faulty(Fault::MessageDigest), "not what its authority signed"),
        (faulty(Fault::CertificateHash), "does not carry the certificate"),
        (faulty(Fault::SignerName), "two different signers"),
        (faulty(Fault::Signature), "signature is wrong"),
        (extended(Subject::issuer("").extensions), "key usage"),
        (extended(purposes(false, &[TIME_STAMPING])), "key usage"),
        (extended(purposes(true, &[SERVER_AUTH])), "key usage"),
        (extended(purposes(true, &[TIME_STAMPING, SERVER_AUTH])), "key usage"),
        (extended([purposes(true, &[TIME_STAMPING]), only_enciphers].concat()), "key usage"),
    ] {
        authority.stamp(&sandbox, SEAL).exits(2).says(cause);
        let run = verify_planted(&sandbox, &authority, &authority.root()).exits(1).says(cause);
        assert_eq!(run.kinds("problems"), ["bad-signature"]);
        assert_eq!(signer(&run, "proven_time"), Value::Null);
    }
    faulty(Fault::Nonce).stamp(&sandbox, SEAL).exits(2).says("nonce");
    authority(|it| it.chain[0].years.1 = 2019)
        .stamp(&sandbox, SEAL)
        .exits(2)
        .says("expired at 2019");
}

#[test]
fn a_token_with_no_sound_chain_proves_no_time() {
    let sandbox = signed_by(&["a"]);
    let extend =
        |index: usize, more: Vec<u8>| authority(|it| it.chain[index].extensions.extend(more));
    let only_signs = || extension("2.5.29.15", true, &item(0x03, &[7, 0x80]));
    let not_a_ca = |index: usize| authority(|it| it.chain[index].extensions = only_signs());
    for (authority, cause) in [
        (not_a_ca(1), "is not trusted"),
        (not_a_ca(2), "is not trusted"),
        (extend(1, only_signs()), "is not trusted"),
        (extend(1, purposes(false, &[SERVER_AUTH])), "is not for timestamping"),
        (extend(0, extension("1.2.3.4", true, &[5, 0])), "critical extension"),
        (authority(|it| it.chain[0].years.0 = 2021), "not valid until 2021"),
        (Authority::new("tsa", year(8000)), "it is dated 8000"),
    ] {
        let run = verify_planted(&sandbox, &authority, &authority.root()).exits(0).says(cause);
        assert_eq!(run.kinds("notes"), ["unchecked-timestamp"]);
        assert_eq!(signer(&run, "proven_time"), Value::Null);
    }
}

#[test]
fn attributes_may_be_signed_sorted_or_in_the_order_sent() {
    let sandbox = signed_by(&["a"]);
    for (unsorted, is_valid) in
        [((true, true), true), ((true, false), true), ((false, true), false)]
    {
        let authority = authority(|it| it.unsorted = unsorted);
        let run = verify_planted(&sandbox, &authority, &authority.root());
        assert_eq!(signer(&run.exits(i32::from(!is_valid)), "proven_time").is_string(), is_valid);
    }
}

#[test]
fn critical_policies_are_accepted_only_as_their_issuer_signed_them() {
    let sandbox = signed_by(&["a"]);
    let policies = extension("2.5.29.32", true, &sequence(&[&sequence(&[&oid("0.4.0.2023.1.1")])]));
    for index in 0..3 {
        let authority = authority(|it| it.chain[index].extensions.extend(&policies));
        let run = verify_planted(&sandbox, &authority, &authority.root()).exits(0);
        assert_eq!(signer(&run, "proven_time"), "2020-01-01T00:00:00Z");
    }

    // An intermediate's certificate is under no signature but its issuer's.
    let qualified = authority(|it| it.chain[1].extensions.extend(&policies));
    sandbox.write("root", qualified.root());
    qualified.stamp(&sandbox, SEAL).exits(0);
    let altered = with_tokens(&sandbox.read(SEAL), |tokens| {
        let start = tokens[0].windows(policies.len()).position(|found| found == policies).unwrap();
        tokens[0][start + policies.len() - 1] ^= 2;
    });
    sandbox.write(SEAL, altered);
    let run = verify(&sandbox, "--trust a.pub --tsa-ca root").says("is not trusted");
    assert_eq!(signer(&run, "proven_time"), Value::Null);
}

#[test]
fn the_date_for_renewal_is_the_first_end_in_the_chain() {
    let sandbox = signed_by(&["a"]);
    for index in 0..3 {
        let run = authority(|it| it.chain[index].years.1 = 2031).stamp(&sandbox, SEAL).exits(0);
        run.says("expires, at 2031-01-01T00:00:00Z\n");
    }
    let run = authority(|it| it.chain[1].years.1 = 2019).stamp(&sandbox, SEAL).exits(0);
    run.says("expired at 2019-01-01T00:00:00Z, so its root cannot prove this time");
}

#[test]
fn a_root_of_the_same_name_with_another_key_vouches_for_nothing() {
    let (sandbox, authority) = (signed_by(&["a"]), authority(|_| {}));
    let mut root = authority.root();
    let key = root.windows(3).position(|start| start == [0x03, 33, 0]).unwrap() + 3;
    root[key..key + 32].copy_from_slice(&[0x58; 32]);
    let run = verify_planted(&sandbox, &authority, &root).says("is not trusted");
    assert_eq!(signer(&run, "proven_time"), Value::Null);
}

#[test]
fn any_certificate_of_the_chain_can_be_the_trusted_one() {
    let (sandbox, chained) = (signed_by(&["a"]), authority(|_| {}));
    let self_signed = authority(|it| {
        it.chain.truncate(1);
        it.chain[0].extensions.extend(Subject::issuer("").extensions);
    });
    let several = [Authority::new("other", year(2020)).root(), chained.root()].concat();
    for (authority, trusted) in [
        (&chained, chained.certificate(0)),
        (&chained, chained.certificate(1)),
        (&chained, several),
        (&self_signed, self_signed.root()),
    ] {
        let run = verify_planted(&sandbox, authority, &trusted).exits(0);
        assert_eq!(signer(&run, "proven_time"), "2020-01-01T00:00:00Z");
    }
}

#[test]
fn a_file_of_roots_is_read_in_full_or_refused() {
    let (sandbox, authority) = (signed_by(&["a"]), authority(|_| {}));
    authority.stamp(&sandbox, SEAL).exits(0);
    sandbox.write("root.der", authority.root());
    sandbox.write("other.der", Authority::new("other", year(2020)).root());
    sandbox.write("cut.der", &authority.root()[..100]);
    let pem = |name| {
        let body = sandbox.shell(&format!("base64 < {name}.der")).exits(0).stdout;
        format!("subject={name}\n-----BEGIN CERTIFICATE-----\n{body}-----END CERTIFICATE-----\n")
    };
    sandbox
        .write("all.pem", format!("\u{feff}{}{}", pem("other"), pem("root")).replace('\n', "\r\n"));
    verify(&sandbox, "--trust a.pub --tsa-ca all.pem --strict").exits(0);

    sandbox.write("cut.pem", pem("root") + &pem("cut"));
    sandbox.write("mixed.pem", pem("root") + &pem("other").replace("CERT", "TRUSTED CERT"));
    sandbox.write("chain.p7b", pem("root").replace("CERTIFICATE", "PKCS7"));
    for (file, cause) in [
        ("mixed.pem", "`openssl x509` prints those"),
        ("chain.p7b", "`openssl pkcs7 -print_certs` prints those"),
        ("cut.pem", "cut.pem: certificate 2 is damaged"),
        ("cut.der", "cut.der: certificate 1 is damaged"),
        ("a.pub", "has no X.509 certificate"),
        ("absent.pem", "cannot read absent.pem"),
    ] {
        verify(&sandbox, &format!("--trust a.pub --tsa-ca {file}")).exits(2).says(cause);
    }
}

#[test]
fn no_damage_to_a_reply_panics_or_changes_the_time() {
    let envelope = Envelope::sign(Kind::Seal, Vec::new(), &PrivateKey::from_seed([0; 32])).unwrap();
    let request = &TimestampRequest::for_each_signature(&envelope).unwrap()[0];
    let reply = authority(|it| it.chain.truncate(1)).reply(&request.encode());
    let mut random = fastrand::Rng::with_seed(3161);
    for at in 0..reply.len() {
        assert!(request.accept(&reply[..at]).is_err());
        let mut altered = reply.clone();
        altered[at] ^= random.u8(1..);
        assert!(request.accept(&altered).ok().is_none_or(|stamp| stamp.claimed_time == year(2020)));
    }
}
