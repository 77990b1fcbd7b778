//! SVG, XHTML, feeds and other XML.

use std::sync::atomic::{AtomicBool, Ordering};

use super::assert_targets;
use crate::support::{BASE, Response, Sandbox, Server, reading};

const NAMESPACES: [(&str, &str); 7] = [
    ("ATOM", "xmlns='http://www.w3.org/2005/Atom'"),
    ("CONTENT", "xmlns:c='http://purl.org/rss/1.0/modules/content/'"),
    (
        "RSS1",
        "xmlns='http://purl.org/rss/1.0/' xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#'",
    ),
    ("SVG", "xmlns='http://www.w3.org/2000/svg'"),
    ("XHTML", "xmlns='http://www.w3.org/1999/xhtml'"),
    ("XINCLUDE", "xmlns='http://www.w3.org/2001/XInclude'"),
    ("XLINK", "xmlns:l='http://www.w3.org/1999/xlink'"),
];

/// As [`assert_targets`], with each word of [`NAMESPACES`] written out.
#[track_caller]
fn check(extension: &str, cases: &[(&str, &str)]) {
    let expand = |text: &str| {
        NAMESPACES.iter().fold(text.to_owned(), |text, (word, full)| text.replace(word, full))
    };
    let cases: Vec<_> = cases.iter().map(|&(text, targets)| (expand(text), targets)).collect();
    assert_targets(extension, &cases);
}

#[test]
fn svg_and_xhtml_are_read_as_browsers_read_them() {
    let cases = [
        (
            "<svg SVG XLINK xml:base='a/'><use href='x' l:href='1'/><g href='2' stroke='url(y#a)'/></svg>",
            "x y#a",
        ),
        ("<svg SVG><foreignObject><img XHTML src='x'/></foreignObject></svg>", "x"),
        (
            "<html XHTML xml:base='b/'><img src='x'/><a href='y'/><base href='a/'/><base href='c/'/></html>",
            "x a/y",
        ),
        (
            "<html XHTML><template><base href='a/'/></template><noscript><a href='x'/></noscript></html>",
            "x",
        ),
        (
            "<html XHTML><A href='1'/><a HREF='2'/><a href='x\ny'/><style>a{b:url(z?a&amp;b)}</style></html>",
            "x%20y z?a&b",
        ),
        (
            "<?xml-stylesheet title='href' href='x?a&amp;lt;'?><html XHTML><base href='a/'/><?xml-stylesheet href='1'?></html>",
            "x?a&lt;",
        ),
    ];
    for extension in ["svg", "XHTML", "xml"] {
        check(extension, &cases);
    }
}

#[test]
fn the_extension_holds_under_a_foreign_root() {
    let page = "<r xml:base='b/'><base XHTML href='a/'/><img XHTML src='x y'/></r>";
    check("xhtml", &[(page, "a/x%20y")]);
    check("svg", &[(page, "a/x%20y")]);
}

#[test]
fn a_stylesheet_instruction_counts_after_the_root_too() {
    let page = "<html XHTML><base href='a/'/></html><?xml-stylesheet href='x'?>";
    check("xhtml", &[(page, "a/x")]);
}

#[test]
fn feeds_have_urls_in_attributes_text_and_escaped_html() {
    check(
        "xml",
        &[
            (
                "<feed ATOM xml:base='a/'><id>1</id><icon>\n x \n</icon><logo xml:base='b/'>y</logo><author><uri>z</uri></author></feed>",
                "a/x a/b/y a/z",
            ),
            (
                "<entry ATOM><link href='x'/><content src='y'/><generator uri='z'/><category scheme='1'/></entry>",
                "x y z",
            ),
            (
                "<entry ATOM><title type='html'>&lt;base href=a/>&lt;a href=x></title><summary>&lt;a href=1></summary></entry>",
                "x",
            ),
            (
                "<entry ATOM><content type='xhtml'><div XHTML xml:base='a/'><base href='b/'/><a href='x'/></div></content></entry>",
                "a/x",
            ),
            (
                "<rss><channel xml:base='a/'><link>x</link><image><url>y</url></image><item><enclosure url='z'/></item></channel></rss>",
                "a/x a/y a/z",
            ),
            (
                "<rss><guid>x</guid><guid isPermaLink='false'>1</guid><comments><![CDATA[y]]></comments><link/></rss>",
                "x y",
            ),
            (
                "<rss CONTENT><description>&lt;img src=x></description><c:encoded><![CDATA[<a href=y>]]></c:encoded></rss>",
                "x y",
            ),
            ("<r:RDF RSS1><item r:about='y'><link>x</link></item></r:RDF>", "x y"),
            (
                "<list><link>1</link><a href='2'/><description>&lt;a href=3></description></list>",
                "",
            ),
        ],
    );
}

#[test]
fn older_and_sloppy_feeds_are_read() {
    check(
        "xml",
        &[
            (
                "<feed xmlns='http://purl.org/atom/ns#'><link href='x'/><author><url>y</url></author><tagline type='text/html'>&lt;a href=z></tagline></feed>",
                "x y z",
            ),
            ("<feed><entry><link href='x'/></entry></feed>", "x"),
            (
                "<entry ATOM><content type='xhtml'><div>&lt;a href=1><a href='x'/></div></content></entry>",
                "x",
            ),
            (
                "<r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#' xmlns='http://my.netscape.com/rdf/simple/0.9/'><item><link>x</link></item></r:RDF>",
                "x",
            ),
            (
                "<rss xmlns='http://blogs.law.harvard.edu/tech/rss'><channel><link>x</link></channel></rss>",
                "x",
            ),
            (
                "<rss><item><description><p><img src='x'/></p></description><guid isPermalink='false'>1</guid></item></rss>",
                "x",
            ),
            (
                "<rss><item><commentRss xmlns='http://wellformedweb.org/CommentAPI/'>x</commentRss></item></rss>",
                "x",
            ),
        ],
    );
}

#[test]
fn other_xml_has_xlink_and_xinclude_under_xml_base() {
    check(
        "xml",
        &[
            (
                "<r XLINK xml:base='a/'><include XINCLUDE href='x'/><b l:href='y' xml:base=''/></r>",
                "a/x a/y",
            ),
            ("<r XLINK><b l:type='none' l:href='1'/><b l:href='x' l:role='2'/></r>", "x"),
            (
                "<r xmlns='http://www.w3.org/1999/XSL/Transform'><import href='x'/><include href='y'/></r>",
                "x y",
            ),
            ("<?xml-stylesheet href='x'?><r xml:base='a/'/>", "x"),
        ],
    );
}

#[test]
fn a_doctype_gives_entities_and_default_attributes() {
    check(
        "svg",
        &[
            (
                "<!DOCTYPE svg [<!ENTITY n 'http://www.w3.org/2000/svg'><!ENTITY d 'a/'><!ENTITY d '1'>]><a xmlns='&n;' href='&d;x'/>",
                "a/x",
            ),
            (
                "<!DOCTYPE svg [<!-- ] > --><!ENTITY u \"<use href='&x;'/>\"><!ENTITY x \"x'&#38;#38;\">]><svg SVG>&u;<!-- &u; --></svg>",
                "x'&",
            ),
            (
                "<!DOCTYPE svg [<!ATTLIST use id ID #IMPLIED k (a | b) 'a' href CDATA 'x'>]><svg SVG><use/></svg>",
                "x",
            ),
            ("<!DOCTYPE svg [<!ATTLIST use href CDATA '1'>]><svg SVG><use href='x'/></svg>", "x"),
            (
                "<!DOCTYPE html PUBLIC '-//W3C//DTD XHTML 1.1//EN' 'x.dtd'><a XHTML href='caf&eacute;'>&nbsp;</a>",
                "caf%C3%A9",
            ),
        ],
    );
}

#[test]
fn nothing_external_is_read() {
    static FETCHED: AtomicBool = AtomicBool::new(false);
    let server = Server::start(|_| {
        FETCHED.store(true, Ordering::SeqCst);
        Response::new(200, "fetched")
    });
    let feed = format!(
        "<!DOCTYPE rss SYSTEM '{url}' [<!ENTITY e SYSTEM '{url}'><!ENTITY % p SYSTEM '{url}'>%p;]>\
         <rss><title>&e;&other;</title><link>a&e;</link><docs>x</docs></rss>",
        url = server.url("/entity")
    );
    assert_targets("rss", &[(feed, &format!("!a\u{FFFD} x {}", server.url("/entity")))]);
    assert!(!FETCHED.load(Ordering::SeqCst));
}

#[test]
fn malformed_xml_is_sealed_unread_with_the_reason() {
    for (text, reason) in [
        ("<a>\n<b></a>", "an end tag that does not match at line 2, column 4"),
        (
            "<!DOCTYPE a [\n<!ENTITY e '1\n2'>\n]><a>&e;\n&f;</a>",
            "an undeclared entity at line 5, column 1",
        ),
        ("<a>&nbsp;</a>", "an undeclared entity at line 1, column 4"),
        ("<!DOCTYPE a [<!ENTITY", "a syntax error at line 1, column 1"),
        ("<svg><use href='x'/></svg>", "its root element has no namespace"),
        ("", "no root element"),
        ("<!DOCTYPE a [<!WORD>]><a/>", "a damaged doctype"),
        (" <?xml version='1.0'?><a/>", "an XML declaration that is not at the start"),
        ("<?xml encoding='utf-8'?><a/>", "a damaged XML declaration"),
        ("<a/><!DOCTYPE a>", "a misplaced or misspelt doctype"),
        ("<a><b/>", "an element that does not end"),
        ("<a/><a/>", "a second root element"),
        ("<a/>&amp;", "text outside the root element"),
        ("<a>]]></a>", "a ]]> in text"),
        ("<a>&#1;</a>", "a character that XML forbids"),
        ("<a b='x&y'/>", "an & that starts no entity"),
        ("<a b='<'/>", "a < in the value"),
        ("<a b=''c=''/>", "a damaged attribute"),
        ("<1/>", "a name that XML forbids"),
        ("<p:a/>", "an undeclared namespace prefix"),
        ("<a xmlns:xml='u'/>", "a reserved namespace"),
        ("<a xmlns:p='u' xmlns:q='u' p:b='' q:b=''/>", "a repeated attribute"),
    ] {
        let sandbox = Sandbox::with(&[("site/a.svg", text)]);
        sandbox.seal("site").says(reason);
        sandbox.run("verify site").exits(0).says(reason);
    }
}

#[test]
fn feeds_are_repaired_as_feed_readers_repair_them() {
    reading::check("feed-loose-urls");
    let cases = [
        ("<feed ATOM xml:base=' a b/'><link href='\n x|y '/></feed>", "a%20b/x|y"),
        ("\r\n<?xml version='1.0'?><r:RDF RSS1><item><link>x y</link></item></r:RDF>", "x%20y"),
        ("<r XLINK l:href='x|y'/>", "!x|y"),
    ];
    check("xml", &cases);
    let latin = b"\n<?xml version='1.0' encoding='latin1'?><rss><link>\xe9?\xe9</link></rss>";
    assert_targets("rss", &[(latin, "%C3%A9?%C3%A9")]);
}

#[test]
fn sitemaps_name_pages_images_videos_and_other_sitemaps() {
    let sitemap = "<urlset xmlns='http://www.sitemaps.org/schemas/sitemap/0.9' \
        xmlns:i='http://www.google.com/schemas/sitemap-image/1.1' \
        xmlns:v='http://www.google.com/schemas/sitemap-video/1.1'><url><loc> a b </loc>\
        <link XHTML rel='alternate' href='c'/><i:image><i:loc>d</i:loc></i:image>\
        <v:video><v:content_loc>e</v:content_loc><v:title>1</v:title></v:video></url></urlset>";
    let index =
        "\n<?xml version='1.0'?><sitemapindex><sitemap><loc>x</loc></sitemap></sitemapindex>";
    check("xml", &[(sitemap, "a%20b c d e"), (index, "x"), ("<list><loc>1</loc></list>", "")]);
}

#[test]
fn revision_1_reads_some_xml_that_is_not_well_formed() {
    for (text, is_well_formed) in [
        ("<?xml\nversion='1.0'?><rss><link>x</link></rss>", true),
        ("<rss><xml:a/><link>x</link></rss>", true),
        ("<?xml version='1?>0'?><rss><link>x</link></rss>", false),
        ("<rss><:a>y</a><b></:b><link>x</link></rss>", false),
        ("<!DOCTYPE rss [<!ENTITY e\x01 'x'>]><rss a='&e\x01;'><link>&e\x01;</link></rss>", false),
    ] {
        let sandbox = Sandbox::with(&[("site/a.xml", text)]);
        for revision in [1, 2] {
            sandbox.seal_at_revision("site", revision);
            let is_read = is_well_formed || revision == 1;
            assert_eq!(
                sandbox.bindings("site/manifest.seal").len(),
                usize::from(is_read),
                "{text}"
            );
            let verify = format!("verify site --base {BASE} --trust old.pub --strict");
            sandbox.run(&verify).exits((!is_read).into());
        }
    }
}
