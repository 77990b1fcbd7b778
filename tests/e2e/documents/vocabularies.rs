//! The XML of schemas, filings, books and maps.

use super::{assert_targets, assert_unread, findings};
use crate::formats::build::zip;
use crate::review::{NONE, found};
use crate::support::{BASE, Sandbox, reading};

const XSI: &str = "xmlns:i='http://www.w3.org/2001/XMLSchema-instance'";

fn report(schema: &str) -> String {
    format!(
        "<html xmlns='http://www.w3.org/1999/xhtml' xmlns:ix='http://www.xbrl.org/2013/inlineXBRL'>\
         <l:schemaRef xmlns:l='http://www.xbrl.org/2003/linkbase' \
         xmlns:x='http://www.w3.org/1999/xlink' x:href='{schema}'/></html>"
    )
}

#[test]
fn the_samples_have_their_targets() {
    for name in ["docbook", "xbrl", "xml-schemas", "inner-archive"] {
        reading::check(name);
    }
}

#[test]
fn each_vocabulary_has_its_references() {
    let wsdl = "<definitions xmlns='http://schemas.xmlsoap.org/wsdl/'><import location='a' namespace='no'/>\
        <address xmlns='http://schemas.xmlsoap.org/wsdl/soap/' location='b'/></definitions>";
    let catalog = "<catalog xmlns='urn:oasis:names:tc:entity:xmlns:xml:catalog'><group xml:base='v/'>\
        <system systemId='no' uri='a'/><rewriteURI uriStartString='no' rewritePrefix='b/'/></group>\
        <nextCatalog catalog='c'/></catalog>";
    let book = "<!DOCTYPE book PUBLIC 'no' 'a' [<!ENTITY one SYSTEM 'b'><!ENTITY % more PUBLIC 'no' 'c'>\
        <!ENTITY text 'SYSTEM'>]><book xml:base='v/'>&one;<graphic fileref='d'/></book>";
    let map = "<kml xmlns='http://earth.google.com/kml/2.1'><Icon><href> a b </href></Icon>\
        <styleUrl>c#d</styleUrl><description><![CDATA[<img src=e>]]></description></kml>";
    assert_targets(
        "xml",
        &[
            (wsdl, "a b"),
            (catalog, "v/a v/b/ c"),
            (book, "a b c v/d"),
            (map, "a%20b c#d e"),
            (
                &format!(
                    "<d {XSI} i:noNamespaceSchemaLocation=' a '><e i:schemaLocation='no b\nno'/></d>"
                ),
                "a b",
            ),
            ("<opml><outline xmlUrl='a' htmlUrl='b' text='no'/></opml>", "a b"),
            ("<map><topicref href='a'><p conref='b#t/p'/></topicref></map>", "a b#t/p"),
            (
                "<!DOCTYPE own PUBLIC '-//X//DTD DITA Own//EN' 'a'><own><xref href='b'/></own>",
                "a b",
            ),
            ("<other><xref href='no'/></other>", ""),
        ],
    );
}

#[test]
fn a_file_with_an_xml_declaration_is_xml_unless_a_browser_takes_it_for_a_page() {
    let text = "<?xml version='1.0'?><!DOCTYPE d SYSTEM 'a'><d/>";
    let utf16: Vec<_> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let large = format!("{text}{}", " ".repeat(100_000));
    let others = [" <?xml version='1.0'?>", "<?xmlish"].map(|text| (text.as_bytes(), ""));
    assert_targets("gpx", &[(text.as_bytes(), "a"), (&utf16, "a"), (large.as_bytes(), "a")]);
    assert_targets("txt", &others);
    assert_targets("dtd", &[(b"<?xml version='1.0'?><!ELEMENT d EMPTY>".as_slice(), "")]);
    assert_targets("html", &[("<?xml version='1.0'?><p><a href=a>/inlineXBRL", "a")]);
    assert_unread("a.plist", "<?xml version='1.0'?><d>", "not well-formed");
    assert_unread("a.htm", &report("a").replace("</html>", ""), "not well-formed");
}

#[test]
fn a_schema_is_loaded_but_not_by_a_browser_or_a_feed_reader() {
    let outside = "https://w.example/s";
    let named = |root: &str| {
        format!("<!DOCTYPE d SYSTEM '{outside}'><{root} {XSI} i:schemaLocation='n {outside}'/>")
    };
    assert_eq!(findings(&[("a.xml", &named("d"))]), [format!("unsealed-resource {outside}")]);
    let svg = named("svg xmlns='http://www.w3.org/2000/svg'");
    assert_eq!(findings(&[("a.xml", &named("urlset")), ("b.svg", &svg)]), NONE);
    assert_eq!(findings(&[("r.htm", &report("deleted.xsd"))]), ["dangling deleted.xsd"]);
}

#[test]
fn the_catalog_of_a_package_is_applied_to_its_own_schemas() {
    let catalog = "<catalog xmlns='urn:oasis:names:tc:entity:xmlns:xml:catalog'>\
        <rewriteURI uriStartString='https://t.example/' rewritePrefix='../tax/'/>\
        <rewriteURI uriStartString='https://t.example/far/' rewritePrefix='https://far.example/'/></catalog>";
    let reports = ["a.xsd#e", "lost.xsd", "far/a.xsd"]
        .map(|name| report(&format!("https://t.example/{name}")));
    let files = [
        ("r/META-INF/catalog.xml", catalog),
        ("r/reports/1.xhtml", &reports[0]),
        ("r/reports/2.xhtml", &reports[1]),
        ("r/reports/3.xhtml", &reports[2]),
        ("r/tax/a.xsd", "<schema/>"),
        ("r/tax/far/a.xsd", "<schema/>"),
        ("z/other.xhtml", &reports[0]),
    ];
    let expected = [
        "dangling https://t.example/lost.xsd",
        "unsealed-resource https://t.example/far/a.xsd",
        "unsealed-resource https://t.example/a.xsd#e",
    ];
    assert_eq!(findings(&files), expected);
    let sandbox = Sandbox::new();
    sandbox.write("site/r.xbri", zip(&files));
    assert_eq!(found(&sandbox, "site"), expected);
    sandbox.seal("site");
    let targets = sandbox.bindings("site/manifest.seal");
    assert!(targets.iter().any(|binding| binding["target"] == format!("{BASE}r.xbri!/r/tax/")));
}
