//! The lines, anchors and ambiguities that audits are built on.

use std::collections::BTreeSet;

use refseal_core::BaseSource;
use refseal_manifest::document::{Address, Document};
use refseal_manifest::readers::{AmbiguityCause, Format, ReadOptions, Reading, ScopeId};

fn detailed(format: Format, text: &str) -> Reading {
    read(format, text, true).reading().clone()
}

fn read(format: Format, text: &str, detail: bool) -> Document {
    let address = Address { uri: "https://a.test/", source: BaseSource::Retrieval, rules: None };
    Document::read(format, text.as_bytes(), ReadOptions { detail, ..Default::default() }, address)
        .unwrap()
}

/// Checks that there are `count` references, and that each is the number of its own line.
#[track_caller]
fn assert_lines(format: Format, text: &str, count: usize) {
    for ending in ["\n", "\r\n", "\r"] {
        let reading = detailed(format, &text.replace('\n', ending));
        assert_eq!(reading.occurrences.len(), count, "with {ending:?}");
        for found in &reading.occurrences {
            assert_eq!(found.line, reading.reference(found).parse().ok(), "with {ending:?}");
        }
    }
}

#[test]
fn each_reference_has_its_line() {
    let page = "<a href=1>\n\n<img\nsrc=4 srcset='4 1x,&#10;4 2x,\n5 3x'>\n<style>\n\na{b:url(8)}</style>\n\
                <p style='a:&quot;&quot;;\nb:url(10)'>";
    assert_lines(Format::Html, page, 7);
    assert_lines(Format::Html, &format!("{page}<iframe srcdoc='&lt;p>\n\n<a href=12>'>"), 8);
    assert_lines(Format::Css, "@import '1';\n/*\n*/a{b:url(\n'4'),\nurl(5)}", 3);
    let markdown = "---\na: b\n---\n[a](4)\n\n> b\n> ![c\n> d](7) [e](8)\n\n<div>\n<a\nhref=12>\n\n- [f]\n\n[f]: 14";
    assert_lines(Format::Markdown, markdown, 5);
    let xhtml = "<p xmlns='http://www.w3.org/1999/xhtml'>\n<img\nsrcset='3 1x,\n4 2x'/><style><![CDATA[\na{b:url(5)}]]></style></p>";
    assert_lines(Format::Xhtml, xhtml, 3);
    let feed = "<!DOCTYPE rss [\n<!ENTITY e '\n\n<link>5</link>'>]>\n<rss>&e;<link>\n6\n</link><description>&lt;p>\n&lt;a href=8></description></rss>";
    assert_lines(Format::Xml, feed, 3);
}

#[test]
fn a_base_has_its_line() {
    assert_eq!(detailed(Format::Html, "\n<base href=a>").declaration_line(ScopeId(1)), Some(2));
    assert_eq!(detailed(Format::Xml, "<a\n\nxml:base='b'/>").declaration_line(ScopeId(1)), Some(3));
}

#[test]
fn the_canonical_link_is_the_first_of_the_page_itself() {
    let link = |name| format!("<link rel=Canonical href={name}>");
    let (x, y) = (link("x"), link("y"));
    for (format, page, expected) in [
        (Format::Html, format!("<a href=a>{x}{y}<base href=b/>"), Some("https://a.test/b/x")),
        (Format::Html, format!("<iframe srcdoc='{y}'></iframe>{x}"), Some("https://a.test/x")),
        (Format::Html, format!("<template>{x}</template>{}", link("data:")), None),
        (Format::Markdown, x.clone(), None),
    ] {
        let target = read(format, &page, false).canonical().map(|link| link.target().unwrap());
        assert_eq!(target.as_deref(), expected, "{page}");
    }
}

#[test]
fn anchors_are_those_of_the_document_itself() {
    let anchors = |format, text| {
        let names: BTreeSet<_> = detailed(format, text).anchors()?.map(String::from).collect();
        Some(Vec::from_iter(names))
    };
    let page = "<p id=a name=no><a name=b></a><template><p id=no></template><svg id=c></svg>";
    assert_eq!(anchors(Format::Html, page).unwrap(), ["a", "b", "c"]);
    assert_eq!(anchors(Format::Html, "<iframe id=a srcdoc='<p id=no>'>").unwrap(), ["a"]);
    assert_eq!(anchors(Format::Xml, "<r xml:id='a'><s id='b'/></r>").unwrap(), ["a", "b"]);
    assert_eq!(anchors(Format::Markdown, "# Title\n<a id=a>").unwrap(), ["Title", "a", "title"]);
}

#[test]
fn each_ambiguity_has_a_twin_without_it() {
    use AmbiguityCause::*;
    let policy = |rule| {
        format!("<meta http-equiv=Content-Security-Policy content='{rule}'>\n<base href=b/>")
    };
    let svg = |name| format!("<svg xmlns='http://www.w3.org/2000/svg'\n{name}='b/'/>");
    for (cause, format, text, twin) in [
        (
            ScriptsOff,
            Format::Html,
            "<noscript>\n<base href=b/></noscript>",
            "<base href=a><noscript><base href=b/></noscript>",
        ),
        (
            ContentSecurityPolicy,
            Format::Html,
            &policy("img-src *; base-uri none"),
            &policy("img-src base-uri"),
        ),
        (
            ResourceBeforeBase,
            Format::Html,
            "<img src=x>\n<base href=b/>",
            "<img src=https://example.org/><a href=x><base href=b/>",
        ),
        (BaseInFragment, Format::Markdown, "\n<base href=b/>", "`<base href=b/>`"),
        (XmlBaseIgnored, Format::Svg, &svg("xml:base"), &svg("base")),
    ] {
        let found = detailed(format, text).ambiguities;
        let found: Vec<_> = found.iter().map(|a| (a.cause, a.line, &*a.declaration)).collect();
        assert_eq!(found, [(cause, Some(2), "b/")]);
        assert_eq!(detailed(format, twin).ambiguities, []);
    }
}

/// Quadratic work on this much would not end within the life of a test run.
#[test]
fn oddly_escaped_whitespace_is_not_sought_through_the_whole_page() {
    let page = "<a/ping=x&Tab;y>".repeat(20_000) + &"x".repeat(1 << 20);
    let reading = detailed(Format::Html, &page);
    assert_eq!(reading.occurrences.len(), 40_000);
    assert!(reading.occurrences.iter().all(|found| found.line == Some(1)));
}
