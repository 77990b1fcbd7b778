//! Compares the bindings of feeds with the links that Python's feedparser gives.

use std::collections::{BTreeMap, BTreeSet};

use refseal_core::{Base, BaseSource, Rules};

use crate::support::{BASE, Run, Sandbox, repository};

/// Each `URL` is replaced by one of [`URLS`], with a number of its own.
const FEEDS: [&str; 3] = [
    "<rss version='2.0' xmlns:content='http://purl.org/rss/1.0/modules/content/'><channel>\
     <link>URL</link><image><url>URL</url></image><item><link>\n URL\n</link>\
     <comments>URL</comments><enclosure url='URL' type='audio/mpeg' length='1'/>\
     <description>&lt;a href='URL'>a&lt;/a></description>\
     <content:encoded><![CDATA[<img src='URL'>]]></content:encoded></item></channel></rss>",
    "<feed xmlns='http://www.w3.org/2005/Atom' xml:base='news/'><link href='URL'/>\
     <entry xml:base='2026/'><link rel='enclosure' href='URL'/>\
     <summary type='html'>&lt;a href='URL'>a&lt;/a></summary><content type='xhtml'>\
     <div xmlns='http://www.w3.org/1999/xhtml'><img src='URL'/></div></content></entry></feed>",
    "<rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#' \
     xmlns='http://purl.org/rss/1.0/'><channel><link>URL</link></channel>\
     <item><link>URL</link></item></rdf:RDF>",
];

const URLS: [&str; 6] = [
    "https://a.example/#.html",
    "../#.html",
    "https://a.example/Episode #.mp3",
    "https://a.example/#?f[0]=A|B",
    "café-#.html",
    " https://a.example/# ",
];

#[test]
#[ignore = "needs REFSEAL_PYTHON"]
fn feeds_bind_just_the_links_that_feedparser_finds() {
    let (sandbox, mut count) = (Sandbox::new(), 0);
    for start in ["", "<?xml version='1.0'?>", "\n\n<?xml version='1.0' encoding='utf-8'?>\n"] {
        for (feed, url) in FEEDS.iter().flat_map(|feed| URLS.map(|url| (feed, url))) {
            let urls = (0..).map(|number| url.replace('#', &number.to_string()));
            let mut parts = feed.split("URL");
            let first = parts.next().unwrap();
            let rest: String = urls.zip(parts).map(|(url, part)| url + part).collect();
            count += 1;
            sandbox.write(&format!("site/{count}.xml"), format!("{start}{first}{rest}"));
        }
    }
    let mut python = sandbox.program(&std::env::var("REFSEAL_PYTHON").unwrap());
    python.arg(repository("tests/oracles/feed_links.py")).args(["site", BASE]);
    let theirs: BTreeMap<String, Vec<String>> =
        serde_json::from_value(Run::of(&mut python).exits(0).json()).unwrap();
    assert_eq!(theirs.len(), count);

    sandbox.seal("site");
    let bindings = sandbox.bindings("site/manifest.seal");
    for (name, links) in theirs {
        // feedparser hands its links to a browser as they are, and leaves some of them relative.
        let base = Base::located(&format!("{BASE}{name}"), BaseSource::Retrieval, Rules::Whatwg);
        let base = base.unwrap();
        let expected: BTreeSet<_> = links.iter().map(|link| base.resolve(link).unwrap()).collect();
        let own = bindings.iter().filter(|binding| binding["document"] == name);
        let found: BTreeSet<_> = own.map(|it| it["target"].as_str().unwrap().to_owned()).collect();
        assert!(!found.is_empty());
        assert_eq!(found, expected, "in {name}");
    }
}
