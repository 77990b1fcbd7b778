//! A site passes only if each file is served as it was sealed, and no answer makes the check leave the
//! site's origin. The files in `seeds/site` are sealed. The input is a folder of responses: a status,
//! headers and perhaps a body, each under the path that it answers. A missing body is the sealed one.

#![no_main]

use std::io::{self, Read};
use std::sync::LazyLock;

use refseal_core::Components;
use refseal_fuzz::{Folder, key};
use refseal_manifest::Settings;
use refseal_manifest::bundle::Bundle;
use refseal_manifest::seal::{self, Request, Seal};
use refseal_manifest::signing::Signer;
use refseal_manifest::trust::Policy;
use refseal_manifest::verify::Checks;
use refseal_readers::http::Head;
use refseal_site::Web;

const BASE: &str = "https://example.org/a/";

/// The path, the media type and the content of each sealed file.
const FILES: [(&str, &str, &[u8]); 3] = [
    ("index.html", "text/html", include_bytes!("../seeds/site/index.html")),
    ("main.js", "text/javascript", include_bytes!("../seeds/site/main.js")),
    ("style.css", "text/css", include_bytes!("../seeds/site/style.css")),
];

static SEAL: LazyLock<Seal> = LazyLock::new(|| {
    let bundle =
        Bundle::open(concat!(env!("CARGO_MANIFEST_DIR"), "/seeds/site")).expect("a folder");
    let settings = Settings::at(bundle.location(Some(BASE)).expect("it is a base"));
    let scratch = tempfile::tempdir().expect("there is a temporary folder");
    let output = scratch.path().join("site.seal");
    seal::create(&bundle, &Request::new(settings, &output), key(), &()).expect("it can be sealed");
    let seal = Seal::from_bytes(std::fs::read(output).expect("it was written")).expect("a seal");
    assert!(passes(&seal, &Host(Folder::default())));
    seal
});

struct Host(Folder);

impl Host {
    fn answer(&self, path: &str) -> (Head, &[u8]) {
        let name = if path.is_empty() { "index.html" } else { path };
        let sealed = FILES.into_iter().find(|file| file.0 == name);
        let (_, media_type, content) = sealed.unwrap_or(("", "text/plain", b""));
        let Some(response) = self.0.get(path) else {
            let headers = vec![("content-type".to_owned(), media_type.to_owned())];
            return (Head { status: if sealed.is_some() { 200 } else { 404 }, headers }, content);
        };
        match response.windows(2).position(|pair| pair == b"\n\n") {
            Some(end) => (parse_head(&response[..end]), &response[end + 2..]),
            None => (parse_head(response), content),
        }
    }
}

fn parse_head(bytes: &[u8]) -> Head {
    let text = String::from_utf8_lossy(bytes);
    let status = text.lines().next().and_then(|line| line.parse().ok()).unwrap_or(200);
    let headers = text.lines().filter_map(|line| line.split_once(':'));
    let headers = headers.map(|(name, value)| (name.to_ascii_lowercase(), value.trim().to_owned()));
    Head { status, headers: headers.collect() }
}

impl Web for Host {
    fn get(
        &self,
        url: &str,
        _: &[(&str, &str)],
        _: u64,
        receive: &mut dyn FnMut(Head, &mut dyn Read) -> io::Result<()>,
    ) -> io::Result<()> {
        let Components { scheme, authority, .. } = Components::split(url);
        let host = authority.and_then(|authority| authority.rsplit('@').next());
        assert_eq!((scheme, host), (Some("https"), Some("example.org")), "{url}");
        let (head, mut body) = self.answer(url.strip_prefix(BASE).unwrap_or(url));
        receive(head, &mut body)
    }
}

fn passes(seal: &Seal, host: &Host) -> bool {
    let policy = Policy::trusting(key().public_key());
    let report = refseal_site::verify(BASE, seal, &Checks::new(&policy), host, &());
    report.is_ok_and(|report| report.passed())
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let host = Host(Folder::parse(input));
    if !passes(&SEAL, &host) {
        return;
    }
    for (path, _, content) in FILES {
        let (head, body) = host.answer(path);
        if head.is_redirect() {
            continue;
        }
        assert!((200..300).contains(&head.status), "{path}");
        assert!(body == content || head.joined("content-encoding").is_some(), "{path}");
        assert!(path != "index.html" || head.joined("refresh").is_none());
    }
});
