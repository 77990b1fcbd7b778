//! `audit --csp`, and what Chromium loads under that policy.

use std::collections::{BTreeSet, HashMap};
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::pages::CASES;
use super::{gate, site};
use crate::support::{BASE, Sandbox};
use crate::support::{Response, Server};

/// The directive `name` of the policy in `policy.txt`, without what every policy allows.
fn directive(sandbox: &Sandbox, name: &str) -> String {
    let policy = String::from_utf8(sandbox.read("policy.txt")).unwrap();
    let found = policy.trim_end().split("; ").find_map(|directive| directive.strip_prefix(name));
    let is_usual = |source: &&str| source.ends_with(':') || source.starts_with("'unsafe-");
    found
        .unwrap()
        .split_whitespace()
        .filter(|source| !is_usual(source))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn the_policy_allows_the_base_and_what_is_accepted_or_pinned_each_in_its_role() {
    let known = "<img src='https://a.test/a;b,$c\".png?x'><iframe src=https://b.test/f></iframe><img src='https://*/a'>";
    let sandbox = site(&[("index.html", known)]);
    sandbox.write("known.json", gate(&sandbox, "").stdout);
    let digest = "sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=";
    let page = format!(
        "<base href=sub/><script src=https://c.test/lib.js integrity={digest}></script>\
         <script src=https://denied.test/x.js></script><link rel=stylesheet href=https://d.test/s.css>"
    );
    sandbox.write("site/new.html", page);
    let allowed = "--allow https://d.test/*.css --allow https://*.fonts.test/v1/*";
    gate(&sandbox, &format!("--baseline known.json {allowed} --csp policy.txt")).exits(1);
    for (name, sources) in [
        ("default-src", "https://a.test/a%3Bb%2C%24c%22.png "),
        ("script-src", "https://c.test/lib.js "),
        ("style-src", "https://d.test/s.css "),
        ("frame-src", "https://b.test/f "),
    ] {
        assert_eq!(directive(&sandbox, name), format!("https://*.fonts.test/v1/ {sources}{BASE}"));
    }
    assert_eq!(directive(&sandbox, "base-uri"), format!("{BASE}sub/"));
}

#[test]
fn a_policy_needs_a_base_and_replaces_only_an_earlier_one() {
    let sandbox = site(&[("index.html", "")]);
    sandbox.run("audit site --csp policy.txt").exits(2).says("--base");
    sandbox.run("audit site --base http://[::1]/ --csp policy.txt").exits(2).says("cannot name");
    assert!(!sandbox.path("policy.txt").exists());
    for _ in ["new", "replaced"] {
        gate(&sandbox, "--csp policy.txt").exits(0);
        assert_eq!(directive(&sandbox, "base-uri"), "'none'");
    }
    sandbox.write("notes.txt", "mine");
    gate(&sandbox, "--csp notes.txt").exits(2).says("not replaced");
    gate(&sandbox, "--csp site/policy.txt").exits(2).says("is in the bundle");
}

/// Whether the case must report a violation. Chromium drops a fetch ahead of time without a report.
fn is_reported(case: &str) -> bool {
    !case.starts_with("ahead-")
}

/// The names of the cases that a server has heard from.
type Heard = Arc<Mutex<BTreeSet<String>>>;

/// The files of all cases by their paths, each with its policy if there is one.
type Published = Arc<Mutex<HashMap<String, (Vec<u8>, Option<String>)>>>;

fn case_of(path: &str) -> String {
    path.split(['/', '?']).nth(1).unwrap_or_default().to_owned()
}

/// The types that a stock Apache gives.
fn media_type(path: &str) -> Option<&'static str> {
    Some(match path.rsplit_once('.')?.1 {
        "html" => "text/html",
        "js" => "text/javascript",
        "css" => "text/css",
        "svg" => "image/svg+xml",
        "xml" | "xsl" | "xbl" => "application/xml",
        _ => "text/plain",
    })
}

/// Shows every case in Chromium until each has loaded from outside or has reported a violation.
/// Gives the cases that did the one, and those that did the other.
fn browse(with_policy: bool) -> [BTreeSet<String>; 2] {
    let (loaded, reported, published) = (Heard::default(), Heard::default(), Published::default());
    let heard = loaded.clone();
    let outside = Server::start(move |request| {
        heard.lock().unwrap().insert(case_of(&request.path));
        Response::new(404, "")
    });
    let (heard, files) = (reported.clone(), published.clone());
    let host = Server::start(move |request| {
        if request.path.ends_with("/report") {
            heard.lock().unwrap().insert(case_of(&request.path));
        }
        let Some((body, policy)) = files.lock().unwrap().get(&request.path).cloned() else {
            return Response::new(404, "");
        };
        let headers = [
            ("Content-Type", media_type(&request.path)),
            ("Content-Security-Policy", policy.as_deref()),
        ];
        let headers = headers.into_iter().filter_map(|(name, value)| Some((name, value?)));
        headers
            .fold(Response::new(200, body), |response, (name, value)| response.header(name, value))
    });

    let (sandbox, mut frames) = (Sandbox::new(), String::new());
    for case in CASES {
        let (name, base) = (case.name, host.url(&format!("/{}/", case.name)));
        let files = case.files(&outside.url(&format!("/{name}/x")));
        files.iter().for_each(|(path, bytes)| sandbox.write(&format!("{name}/{path}"), bytes));
        let policy = with_policy.then(|| {
            sandbox.run(&format!("audit {name} --base {base} --csp policy.txt")).exits(0);
            let policy = String::from_utf8(sandbox.read("policy.txt")).unwrap();
            format!("{}; report-uri {base}report", policy.trim_end())
        });
        for (path, bytes) in files {
            published.lock().unwrap().insert(format!("/{name}/{path}"), (bytes, policy.clone()));
        }
        frames += &format!("<iframe width=40 height=40 src={base}index.html></iframe>");
    }
    published.lock().unwrap().insert("/all.html".to_owned(), (frames.into_bytes(), None));

    let mut chromium = sandbox.program("chromium");
    chromium.args([
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--no-first-run",
        "--no-proxy-server",
    ]);
    chromium.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--user-data-dir=profile",
    ]);
    chromium
        .arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        .arg(host.url("/all.html"));
    let mut chromium = chromium.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let heard = || [&loaded, &reported].map(|cases| cases.lock().unwrap().clone());
    let start = Instant::now();
    let is_done = |[loaded, reported]: [BTreeSet<String>; 2]| {
        let is_heard = |name| {
            loaded.contains(name) || reported.contains(name) || with_policy && !is_reported(name)
        };
        CASES.iter().all(|case| is_heard(case.name))
    };
    while !is_done(heard()) && start.elapsed().as_secs() < 60 {
        std::thread::sleep(Duration::from_millis(100));
    }
    // A load may follow a violation.
    std::thread::sleep(Duration::from_secs(1));
    chromium.kill().unwrap();
    chromium.wait().unwrap();
    heard()
}

#[test]
#[ignore = "needs chromium"]
fn chromium_loads_from_outside_on_every_page_and_on_none_under_the_policy() {
    let all: BTreeSet<_> = CASES.iter().map(|case| case.name.to_owned()).collect();
    let [loaded, _] = browse(false);
    assert_eq!(&all - &loaded, BTreeSet::new(), "these pages prove nothing");
    let [loaded, reported] = browse(true);
    assert_eq!(loaded, BTreeSet::new(), "these pages got past the policy");
    let silent: Vec<_> = all.difference(&reported).filter(|case| is_reported(case)).collect();
    assert!(silent.is_empty(), "these pages reported no violation: {silent:?}");
}
