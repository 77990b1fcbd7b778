//! Each limit on a document, tried past its edge with 1 GB of address space.

use refseal_manifest::limits::Limit;
use refseal_manifest::readers::limits::*;

use super::assert_targets;
use crate::support::{LIMIT_MEMORY, Sandbox};

/// Markup that only the tree builder can read. The scanner keeps no tree, and needs no such limits.
const TANGLE: &str = "<svg><desc><b></b></desc></svg>";

#[track_caller]
fn assert_refused(limit: Limit, name: &str, document: impl AsRef<[u8]>) {
    let sandbox = Sandbox::new();
    sandbox.write(&format!("site/{name}"), document);
    let run = sandbox
        .shell(&format!("{LIMIT_MEMORY}; exec \"$REFSEAL\" seal site --base https://example.org/"));
    run.exits(2).says(name).says(limit.what).says("--bytes-only");
    assert!(!sandbox.path("site/manifest.seal").exists());
}

/// `text`, once more than the limit allows.
fn past(limit: Limit, text: &str) -> String {
    text.repeat(limit.most as usize + 1)
}

/// `count` copies of `text`, in which `#` is the number of the copy.
fn numbered(count: u64, text: &str) -> String {
    (0..count).map(|number| text.replace('#', &number.to_string())).collect()
}

fn framed(page: String) -> String {
    format!("<iframe srcdoc=\"{}\"></iframe>", page.replace('&', "&amp;").replace('"', "&quot;"))
}

#[test]
fn nesting_is_limited() {
    assert_refused(HTML_DEPTH, "a.html", TANGLE.to_owned() + &past(HTML_DEPTH, "<span>"));
    assert_refused(
        SRCDOC_DEPTH,
        "a.html",
        (0..=SRCDOC_DEPTH.most).fold(String::new(), |page, _| framed(page)),
    );
    assert_refused(CSS_DEPTH, "a.css", past(CSS_DEPTH, "("));
    assert_refused(XML_DEPTH, "a.xml", past(XML_DEPTH, "<a>"));
    assert_refused(XML_ENTITY_DEPTH, "a.xml", "<!DOCTYPE a [<!ENTITY e '&e;'>]><a>&e;</a>");
}

#[test]
fn nesting_up_to_the_limits_is_read() {
    let frames = (0..SRCDOC_DEPTH.most).fold("<a href=x>".into(), |page, _| framed(page));
    assert_targets("html", &[(frames, "x"), ("<div>".repeat(100_000) + "<a href=x>", "x")]);
    assert_targets("css", &[("(".repeat(CSS_DEPTH.most as usize) + "url(x)", "x")]);
    let [open, close] = ["<a>", "</a>"].map(|tag| tag.repeat(XML_DEPTH.most as usize - 2));
    assert_targets("xml", &[(format!("<rss>{open}<link>x</link>{close}</rss>"), "x")]);
    assert_targets("md", &[(">".repeat(20_000) + "[a](x)", "x")]);
}

#[test]
fn sloppy_pages_are_read() {
    let page = |text: &str| (format!("{TANGLE}{}<a href=x>", text.repeat(2_000)), "x");
    assert_targets("html", &["<p>a", "<li>a", "<font size=2>a<br>", "<td><b>a"].map(page));
}

#[test]
fn attributes_and_declarations_are_limited() {
    let attributes = |count| numbered(count, " a#=''");
    assert_refused(ATTRIBUTES, "a.html", format!("<a{}>", attributes(ATTRIBUTES.most + 1)));
    assert_refused(ATTRIBUTES, "a.html", format!("{TANGLE}</></a{}>", attributes(200_000)));
    assert_refused(ATTRIBUTES, "a.xml", format!("<a{}/>", attributes(ATTRIBUTES.most + 1)));
    assert_refused(XML_NAMESPACES, "a.xml", numbered(XML_NAMESPACES.most + 1, "<a xmlns:n#='u'>"));
    assert_refused(
        XML_DECLARATIONS,
        "a.xml",
        format!("<!DOCTYPE a [{}]>", past(XML_DECLARATIONS, "<!ENTITY e ''>")),
    );
}

#[test]
fn multiplication_is_limited() {
    let [long, uses] = ["x".repeat(100_000), "&e;".repeat(200)];
    assert_refused(
        XML_ENTITY_BYTES,
        "a.xml",
        format!("<!DOCTYPE a [<!ENTITY e '<!--{long}-->'>]><a>{uses}</a>"),
    );
    let host: String = ('\u{4E00}'..).take(5_000).collect();
    assert_refused(HOST_STEPS, "a.html", numbered(100, &format!("<a href=//{host}/#>")));
    assert_refused(HOST_STEPS, "a.html", numbered(100, &framed(format!("<base href=//{host}/#>"))));
}

#[test]
fn many_short_international_hosts_are_limited() {
    let link = format!("url(//{}.#)", "\u{3316}".repeat(38));
    assert_refused(HOST_BYTES, "a.css", numbered(75_000, &link));
}

#[test]
fn deep_markdown_times_many_lines_is_limited() {
    let deep = ">".repeat(20_000) + "a";
    assert_refused(MARKDOWN_STEPS, "a.md", deep.clone() + &"\na".repeat(20_000));
    assert_refused(MARKDOWN_STEPS, "a.md", "1.\t".repeat(20_000) + "a" + &"\r".repeat(20_000));
    assert_targets("md", &[(deep + &"\n\na".repeat(20_000) + "[a](x)", "x")]);
}

#[test]
fn many_long_names_in_an_html_tree_are_limited() {
    let tag = |number| format!("<b{}>", numbered(900, &format!(" attribute-{number}-#")));
    let page: String = (0..50).map(tag).collect();
    assert_refused(HTML_STEPS, "a.html", TANGLE.to_owned() + &page);
    let name = "g".repeat(8_000);
    let [open, stray] = [format!("<a{name}>"), format!("</b{name}>")].map(|tag| tag.repeat(800));
    assert_refused(HTML_STEPS, "a.html", format!("<svg>{open}{stray}"));
}

/// These targets are short, so no limit on the size of bindings is met.
#[test]
fn a_long_base_times_many_references_is_limited() {
    let long = "x".repeat(1 << 20);
    assert_refused(
        BASE_STEPS,
        "a.html",
        format!("<base href=/{long}/>{}", numbered(300, "<a href=../#>")),
    );
    let inner = numbered(300, "<a xml:base='../#'/>");
    assert_refused(BASE_STEPS, "a.xml", format!("<r xml:base='/{long}/'>{inner}</r>"));
}

/// Quadratic work on this much would not end within the life of a test run.
#[test]
fn a_long_name_with_many_declared_attributes_is_read() {
    let (name, list) = ("a".repeat(2 << 20), " a CDATA #IMPLIED".repeat(19_000));
    let feed = format!("<!DOCTYPE rss [<!ATTLIST {name}{list}>]><rss><link>x</link></rss>");
    assert_targets("xml", &[(feed, "x")]);
}

#[test]
fn many_long_namespaces_are_read() {
    let long = "x".repeat(20_000);
    let declared = numbered(XML_NAMESPACES.most - 1, &format!(" xmlns:n#='{long}#'"));
    let element = format!("<b xmlns='u'{}/>", numbered(XML_NAMESPACES.most - 1, " n#:a=''"));
    assert_targets(
        "xml",
        &[(format!("<rss{declared}>{}<link>x</link></rss>", element.repeat(100)), "x")],
    );
}

#[test]
#[ignore = "needs a minute, or a release build"]
fn size_and_work_are_limited() {
    assert_refused(
        TEXT_BYTES,
        "a.css",
        [&b"@charset \"latin1\";"[..], &vec![0x80; 30 << 20]].concat(),
    );
    assert_refused(REFERENCES, "a.css", past(REFERENCES, "url(a)"));
    assert_refused(
        SRCDOC_BYTES,
        "a.html",
        (0..8).fold("x".repeat(9 << 20), |page, _| framed(page)),
    );
    assert_refused(HTML_STEPS, "a.html", TANGLE.to_owned() + &numbered(15_000, "<b id=#>"));
    let reopened = numbered(1_000, "<b id=#>") + &"<p>a".repeat(2_001);
    assert_refused(HTML_ELEMENTS, "a.html", format!("{TANGLE}<p>{reopened}"));
    assert_refused(
        XML_BUFFERED_NODES,
        "a.xml",
        "<rss><link>".to_owned() + &past(XML_BUFFERED_NODES, "<a/>"),
    );
    assert_targets(
        "xml",
        &[(format!("<rss>{}<link>x</link></rss>", past(XML_BUFFERED_NODES, "<a/>")), "x")],
    );
    assert_refused(MARKDOWN_MARKS, "a.md", past(MARKDOWN_MARKS, "["));
    let definition = format!("[a]: {}\n\n", "x".repeat(100_000));
    assert_refused(MARKDOWN_DEFINITION_BYTES, "a.md", definition + &"[a] ".repeat(300));
}

#[test]
fn xml_that_is_too_large_to_hold_is_streamed() {
    let filler = format!("<r>{}</r>\n", "x".repeat(1 << 20)).repeat(65);
    let feed = |end: &[u8]| {
        let start = b"<?xml version='1.0' encoding='shift_jis'?><rss xml:base='a/'><link>x</link>";
        [start, filler.as_bytes(), end].concat()
    };
    let whole = feed(b"<link>\x95\x5c</link><link>\xff</link></rss>");
    assert_targets("xml", &[(&whole, "a/x a/%E8%A1%A8 !\u{FFFD}")]);

    let sandbox = Sandbox::new();
    sandbox.write("site/a.xml", feed(b"</other>"));
    sandbox.seal("site").says("an end tag that does not match at line 66, column 1");
    assert_refused(XML_BUFFERED_BYTES, "a.xml", format!("<a>{}</a>", "x".repeat(81 << 20)));
    let page =
        format!("<html xmlns='http://www.w3.org/1999/xhtml'>{filler}<base href='a/'/></html>");
    assert_refused(DOCUMENT_BYTES, "a.xml", page);
}

#[test]
fn xml_may_have_any_number_of_records() {
    let records = "<record id='1'><a>1</a><b>2</b><c/><d/></record>\n".repeat(400_000);
    assert_targets("xml", &[(format!("<rss>{records}<link>x</link></rss>"), "x")]);
}

#[test]
fn markdown_tables_and_footnotes_are_limited() {
    let table = format!("{}\n{}\n{}\n", "|a".repeat(500), "|-".repeat(500), "b\n".repeat(500));
    assert_refused(MARKDOWN_CELLS, "a.md", table.repeat(10));
    assert_refused(MARKDOWN_STEPS, "a.md", "[^a]: - ".repeat(20_000) + &"\n".repeat(20_000));
}

#[test]
fn json_and_yaml_are_limited() {
    let schema = |rest: String| format!(r#"{{"$ref": "a.json", "items": {rest}"#);
    assert_refused(DATA_DEPTH, "a.json", schema(past(DATA_DEPTH, "[")));
    assert_refused(
        DATA_DEPTH,
        "a.yaml",
        "$ref: a.json\nitems:\n".to_owned() + &past(DATA_DEPTH, "- "),
    );
    assert_refused(DATA_VALUES, "a.json", schema("[".to_owned() + &past(DATA_VALUES, "{},")));
    let level = |number| format!("a{0}: &a{0} [*a{1}, *a{1}]\n", number + 1, number);
    let doubled: String = (0..60).map(level).collect();
    assert_refused(YAML_ALIAS_BYTES, "a.yaml", format!("openapi: 3.1.0\na0: &a0 x\n{doubled}"));
}
