//! Pages that make Chromium load something from another host.

/// What the audit can tell of a page.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Audit {
    /// It names the outside target.
    Names,
    /// It knows that it cannot tell.
    Undecided,
    /// A script computes the address, so only a policy stops the load.
    Blind,
}
use Audit::{Blind, Names, Undecided};

pub struct Case {
    pub name: &'static str,
    pub audit: Audit,
    /// The text of `index.html`, after a doctype. `OUT` stands for the outside address.
    page: &'static str,
    files: &'static [(&'static str, &'static str)],
}

impl Case {
    /// Its files, with `outside` in the place of `OUT`. One with `16` in its name is in UTF-16.
    pub fn files(&self, outside: &str) -> Vec<(&'static str, Vec<u8>)> {
        let page = format!("<!doctype html>{}", self.page);
        let encode = |name: &'static str, text: &str| {
            let text = text.replace("OUT", outside);
            let wide = || text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            (name, if name.contains("16") { wide() } else { text.clone().into_bytes() })
        };
        let others = self.files.iter().map(|(name, text)| encode(name, text));
        others.chain([encode("index.html", &page)]).collect()
    }
}

const fn case(
    name: &'static str,
    audit: Audit,
    page: &'static str,
    files: &'static [(&'static str, &'static str)],
) -> Case {
    Case { name, audit, page, files }
}

const IMPORT: &str = "import('OUT')";
const XHTML_SCRIPT: &str = "<a><script xmlns='http://www.w3.org/1999/xhtml' src='OUT'/></a>";
const REFRESH: &str = "<meta http-equiv=refresh content='0;url=OUT'>";
const XSLT: &str = "<xsl:stylesheet version='1.0' xmlns:xsl='http://www.w3.org/1999/XSL/Transform'>\
    <xsl:output method='html'/><xsl:template match='/'><html><body><script src='OUT'></script></body></html>\
    </xsl:template></xsl:stylesheet>";

#[rustfmt::skip]
pub const CASES: &[Case] = &[
    // Documents inside the page.
    case("data-frame", Names, "<iframe src=\"data:text/html,<script src='OUT'></script>\"></iframe>", &[]),
    case("data-module", Names, "<script type=module src=\"data:text/javascript,import 'OUT'\"></script>", &[]),
    case("data-stylesheet", Names, "<link rel=stylesheet href='data:text/css,@import url(OUT);'>", &[]),
    case("data-script-of-no-type", Names, "<script src=\"data:,import('OUT')\"></script>", &[]),
    case("data-object", Names, "<object data='data:text/html,%3Cimg src=OUT%3E'></object>", &[]),
    case("data-svg-embed", Names, "<embed src=\"data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'><image href='OUT'/></svg>\">", &[]),
    case("data-in-data", Names, "<iframe src=\"data:text/html,<link rel=stylesheet href='data:text/css,@import url(OUT);'>\"></iframe>", &[]),
    case("data-with-a-base", Names, "<iframe src='data:text/html,<base href=OUT/><img src=a.png>'></iframe>", &[]),
    case("data-import-in-css", Names, "<link rel=stylesheet href=a.css>", &[("a.css", "@import 'data:text/css,@import url(OUT);';")]),
    case("data-import-in-a-module", Names, "<script type=module src=m.js></script>", &[("m.js", "import \"data:text/javascript,import 'OUT'\"")]),
    case("data-worker", Names, "<script>new Worker(\"data:text/javascript,importScripts('OUT')\")</script>", &[]),
    case("data-in-a-map", Names, "<script type=importmap>{\"imports\":{\"a\":\"data:text/javascript,import 'OUT'\"}}</script><script type=module>import 'a'</script>", &[]),
    case("javascript-frame", Names, "<iframe src=\"javascript:'<script src=OUT></script>'\"></iframe>", &[]),
    case("javascript-frame-computed", Undecided, "<iframe src=\"javascript:'<img src='+'OUT>'\"></iframe>", &[]),
    case("frame-that-refreshes", Names, "<iframe srcdoc=\"<meta http-equiv=refresh content='0;url=OUT'>\"></iframe>", &[]),
    case("framed-file-that-refreshes", Names, "<iframe src=f.html></iframe>", &[("f.html", REFRESH)]),
    case("frame-that-refreshes-twice", Names, "<iframe src=f.html></iframe>", &[("f.html", "<meta http-equiv=refresh content='0;url=g.html'>"), ("g.html", REFRESH)]),
    // Files in another role than their names suggest.
    case("script-named-txt", Names, "<script src=lib.txt></script>", &[("lib.txt", IMPORT)]),
    case("script-named-css", Names, "<script src=lib.css></script>", &[("lib.css", IMPORT)]),
    case("script-named-html", Names, "<script src=lib.html></script>", &[("lib.html", IMPORT)]),
    case("script-in-utf-16", Names, "<script src=m16.js charset=utf-16le></script>", &[("m16.js", IMPORT)]),
    case("style-in-utf-16", Names, "<link rel=stylesheet href=s16.css charset=utf-16le>", &[("s16.css", "@import url(OUT);")]),
    case("script-of-a-page-in-utf-16", Names, "<iframe src=f16.html></iframe>", &[("f16.html", "\u{FEFF}<script src=m16.js></script>"), ("m16.js", IMPORT)]),
    case("style-named-txt", Names, "<iframe src=quirks.html></iframe>", &[("quirks.html", "<link rel=stylesheet href=s.txt>"), ("s.txt", "@import url(OUT);")]),
    case("worker-of-the-page", Names, "<script src=js/a.js></script>", &[("js/a.js", "new Worker('w.js')"), ("w.js", "importScripts(\"data:text/javascript,importScripts('OUT')\")")]),
    case("frame-of-unknown-type", Undecided, "<iframe src=p.xbl></iframe>", &[("p.xbl", XHTML_SCRIPT)]),
    case("frame-with-no-type", Undecided, "<iframe src=page></iframe>", &[("page", "<html><img src=OUT>")]),
    case("xml-with-a-base", Names, "<iframe src=p.xml></iframe>", &[("p.xml", "<a xmlns:h='http://www.w3.org/1999/xhtml'><h:base href='OUT/'/><h:script src='m.js'/></a>"), ("m.js", "")]),
    case("feed-with-xslt", Undecided, "<iframe src=feed.xml></iframe>", &[("feed.xml", "<?xml-stylesheet type='text/xsl' href='t.xsl'?><rss version='2.0'><channel/></rss>"), ("t.xsl", XSLT)]),
    // Syntax.
    case("import-after-a-number", Names, "<script type=module src=m.js></script>", &[("m.js", "const x = 1.\nimport 'OUT'\n")]),
    case("import-after-a-pattern", Undecided, "<script type=module src=m.js></script>", &[("m.js", "debugger\n/'/; import \"OUT\" //'\n")]),
    case("import-after-a-step", Undecided, "<script type=module>let a = 1\n++/'/.lastIndex; import \"OUT\" //'</script>", &[]),
    case("import-after-a-comment", Undecided, "<script type=module>debugger/*\n*//[//]/; import 'OUT'</script>", &[]),
    case("import-after-await", Undecided, "<script>var await = 1; await /1; import('OUT'); 1/1</script>", &[]),
    case("import-with-an-html-comment", Names, "<script>import(<!--\n'OUT')</script>", &[]),
    case("script-type-with-a-wide-space", Undecided, "<meta charset=utf-8><script type='\u{3000}text/javascript'>import('OUT')</script>", &[]),
    case("ahead-in-a-style-of-another-type", Names, "<style type='text/css;charset=utf-8'>@import 'OUT';</style>", &[]),
    case("ahead-in-a-style-in-mathml", Names, "<math><style>@import 'OUT';</style></math>", &[]),
    case("playlist-named-txt", Undecided, "<video autoplay muted src=v.txt></video>", &[("v.txt", "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\nOUT\n")]),
    case("svg-set", Names, "<svg><image width=9 height=9><set attributeName=href to='OUT'/></image></svg>", &[]),
    case("svg-animate", Names, "<iframe src=a.svg></iframe>", &[("a.svg", "<svg xmlns='http://www.w3.org/2000/svg'><image width='9' height='9'><animate attributeName='href' values='OUT;OUT' dur='9s'/></image></svg>")]),
    case("embed-code", Names, "<embed type=text/html code=OUT>", &[]),
    case("handler", Names, "<img src=data:, onerror=\"import('OUT')\">", &[]),
    case("handler-on-a-plain-element", Names, "<p>Enough text for the scanner to pass over whole blocks of it.</p><details open=\"\" onclick=\"\" ontoggle=\"import('OUT')\"></details><p>And as much text after it, so that the tag is not in the last block of the page.</p>", &[]),
    case("image-set-of-a-variable", Undecided, "<p style=\"--a:'OUT';background:image-set(var(--a) 1x)\">a", &[]),
    case("import-in-brackets", Names, "<script>import(('OUT'))</script>", &[]),
    case("worker-as-a-member", Names, "<script>new window.Worker(\"data:text/javascript,importScripts('OUT')\")</script>", &[]),
    case("worker-from-the-location", Names, "<script>new Worker(new URL('w.js', location))</script>", &[("w.js", "\\u0069mportScripts('OUT')")]),
    case("import-with-two-types", Undecided, "<script>import('./s.css', {with: {type: 'json', type: 'css'}}); import('./m.js', {with: {type: 'json'}, with: {}})</script>", &[("s.css", ""), ("m.js", "import(['OUT'][0])")]),
    case("refresh-with-a-vertical-tab", Names, "<iframe src=f.html></iframe>", &[("f.html", "<meta http-equiv=refresh content='0\x0B;url=OUT'>")]),
    // What Chromium fetches ahead of its parser.
    case("ahead-in-svg", Names, "<svg><link rel=stylesheet href=OUT></svg>", &[]),
    case("ahead-in-cdata", Names, "<svg><![CDATA[><img src=OUT>]]></svg>", &[]),
    case("ahead-in-a-frameset", Names, "<frameset><img src=OUT></frameset>", &[]),
    case("ahead-under-a-second-base", Undecided, "<base href='http://['><base href=OUT/><img src=a.png>", &[("a.png", "")]),
    case("ahead-in-a-malformed-import", Undecided, "<style>@import url(OUT'a);</style>", &[]),
    // Import maps.
    case("map-after-a-script", Undecided, "<script src=l.txt></script><script type=importmap>{\"imports\":{\"OUT\":\"./m.js\"}}</script>", &[("l.txt", IMPORT), ("m.js", "")]),
    case("map-in-noscript", Undecided, "<noscript><script type=importmap>{\"imports\":{\"OUT\":\"./m.js\"}}</script></noscript><script src=l.txt></script>", &[("l.txt", IMPORT), ("m.js", "")]),
    case("map-with-a-prefix", Names, "<script type=importmap>{\"imports\":{\"up/\":\"./\"}}</script><script type=module>import 'up/m.js'</script>", &[("m.js", "import \"data:text/javascript,import 'OUT'\"")]),
    case("map-with-a-scope", Names, "<script type=importmap>{\"scopes\":{\"./js/\":{\"x/\":\"./lib/\"}}}</script><script type=module src=js/a.js></script>", &[("js/a.js", "import 'x/b.js'"), ("lib/b.js", "import \"data:text/javascript,import 'OUT'\"")]),
    // Computed addresses.
    case("computed-import", Blind, "<script>import(['OUT'][0])</script>", &[]),
    case("computed-fetch", Blind, "<script>fetch('OUT')</script>", &[]),
    case("computed-request", Blind, "<script>r = new XMLHttpRequest(); r.open('GET', 'OUT'); r.send()</script>", &[]),
    case("computed-beacon", Blind, "<script>navigator.sendBeacon('OUT')</script>", &[]),
    case("computed-events", Blind, "<script>new EventSource('OUT')</script>", &[]),
    case("computed-socket", Blind, "<script>new WebSocket('OUT'.replace('http', 'ws'))</script>", &[]),
    case("computed-image", Blind, "<script>new Image().src = 'OUT'</script>", &[]),
    case("computed-audio", Blind, "<script>new Audio('OUT').load()</script>", &[]),
    case("computed-font", Blind, "<script>new FontFace('a', 'url(OUT)').load()</script>", &[]),
    case("computed-markup", Blind, "<script>document.write('<iframe src=OUT></iframe><object data=OUT></object>')</script>", &[]),
    case("computed-style", Blind, "<body><script>document.body.innerHTML = '<link rel=stylesheet href=OUT>'</script>", &[]),
    case("computed-base", Blind, "<script>document.write('<base href=OUT/>')</script><script src=m.js></script>", &[("m.js", "")]),
    case("computed-eval", Blind, "<script>eval('imp' + 'ort(`OUT`)')</script>", &[]),
    case("computed-worker", Blind, "<script>new Worker(URL.createObjectURL(new Blob(['fetch(`OUT`)'])))</script>", &[]),
    case("computed-in-a-worker", Blind, "<script>new Worker('w.js')</script>", &[("w.js", "fetch('OUT')")]),
    case("computed-form", Blind, "<iframe name=f></iframe><form target=f></form><script>f = document.forms[0]; f.action = 'OUT'; f.submit()</script>", &[]),
];
