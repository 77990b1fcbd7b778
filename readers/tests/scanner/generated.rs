//! Generated pages full of odd markup, on which the scanner must agree with html5ever or hand over.

use fastrand::Rng;

use super::compare_html_parsers;

const PLAIN: &str = "p div span b i font nobr li ul dd h1 pre br hr center select option table \
    caption colgroup tbody tr td th head marquee applet rt x-y se li2 section code";

const NOTABLE: &str = "a a a area audio blockquote body button del embed form frame html iframe \
    image img input ins link meta object q script source style title textarea track video xmp \
    noembed noframes";

const TRICKY: &str = "base base noscript noscript template template svg svg math col frameset \
    plaintext foreignObject desc g use linearGradient mi mtext mglyph annotation-xml";

const ATTRIBUTES: &str = "href href href src src class class title id name action formaction cite \
    data poster ping srcset imagesrcset background longdesc itemid style style xlink:href fill \
    marker-start rel=stylesheet type=hidden type=text/less http-equiv=refresh content color \
    encoding=text/html charset=koi8-r shadowrootmode=open type=importmap name=og:image property=og:url";

/// Each `%` becomes a number that the page has not used yet.
#[rustfmt::skip]
const VALUES: &[&str] = &[
    "%", "%", "%", "%", "", "url(%)", "url(%)", "0;url=%", "% 2x,\n%", "%&amp;%", "%&copy=&notit;&not",
    "%&#x80;&#0;&#xD800;&#99999999999&#", "%\r\n%\r", "%\0", "é%", "data:%", "%>%", "%=", "<a href=%>",
    "</noscript><base href=%>", "%'", "%\"", "%/", "%&acE;&;&lt", "<!--", "-->",
];

#[rustfmt::skip]
const SCRAPS: &[&str] = &[
    "text", " ", "\n", "\r\n", "\r", "\0", "a = \"b", "it's", "<", "</", ">", "</>", "<3", "< a href=%>",
    "<!--", "-->", "--!>", "<!-->", "<!--->", "<!-- <a href=%> -->", "<!", "<?", "<?x <a href=%>?>",
    "<![CDATA[", "]]>", "<!doctype html>", "&amp", "&#32;", "&", "url(%)", "@import '%';", "é", "\u{FEFF}",
    "<iframe srcdoc='<a href=%><base href=%>'></iframe>", "<script><!--<script></script>",
    "import './%'", "import(`./%\r\n\0`)", "{\"imports\":{\"a\":\"./%\"}}",
    "a run of text that is longer than one block, so that skipping starts and goes on",
];

struct Generator {
    random: Rng,
    page: String,
    /// One in this many choices is an odd one.
    oddness: u32,
}

impl Generator {
    fn is_odd(&mut self) -> bool {
        self.random.u32(..self.oddness) == 0
    }

    fn pick<'a>(&mut self, options: &[&'a str]) -> &'a str {
        options[self.random.usize(..options.len())]
    }

    fn word(&mut self, words: &str) -> String {
        let word = self.pick(&words.split(' ').collect::<Vec<_>>());
        if self.is_odd() { word.to_uppercase() } else { word.into() }
    }

    fn write(&mut self, text: &str) {
        for character in text.chars() {
            match character {
                '%' => self.page += &self.page.len().to_string(),
                _ => self.page.push(character),
            }
        }
    }

    /// Writes the first option, or at times any of them.
    fn usually(&mut self, options: &[&str]) {
        let option = if self.is_odd() { self.pick(options) } else { options[0] };
        self.write(option);
    }

    fn attributes(&mut self) {
        for _ in 0..self.random.usize(..3) {
            self.usually(&[" ", "\n", "/", "", "\x0C", "\x0B", " = ", "\r"]);
            let name = self.word(ATTRIBUTES);
            self.write(&name);
            if !name.contains('=') {
                self.usually(&["=", " =", "= ", "==", "", "\n=\n"]);
                let quote = if self.is_odd() { self.pick(&["'", ""]) } else { "\"" };
                let value = self.pick(VALUES);
                self.write(&[quote, value].concat());
                self.usually(&[quote, quote, quote, ""]);
            }
        }
    }

    fn content(&mut self, depth: u32) {
        for _ in 0..self.random.u32(..5) {
            match self.random.u32(..8) {
                0 => self.usually(&["text", "url(%)"]),
                1 => {
                    let scrap = self.pick(SCRAPS);
                    self.write(scrap);
                }
                _ if depth < 4 => self.element(depth),
                _ => {}
            }
        }
    }

    fn element(&mut self, depth: u32) {
        let names = self.pick(&[PLAIN, PLAIN, PLAIN, NOTABLE, NOTABLE, TRICKY]);
        let name = self.word(names);
        self.usually(&["<", "<", "</"]);
        self.write(&name);
        self.attributes();
        self.usually(&[">", "/>", " >", "/ >", ""]);
        let skip = self.random.u32(1..4);
        self.content(depth + skip);
        self.usually(&[&format!("</{name}>"), "", "", &format!("</{name} a='>'>")]);
    }
}

fn page(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let mut generator = Generator { oddness: random.u32(2..20), random, page: String::new() };
    for _ in 0..3 {
        generator.content(0);
    }
    // The last bytes of a page are never skipped.
    generator.page + &" ".repeat(70 * (seed as usize % 2))
}

fn check(pages: u64) {
    let taken = (0..pages).filter(|&seed| compare_html_parsers(page(seed).as_bytes())).count();
    assert!(taken as u64 > pages / 3, "the scanner took only {taken} of {pages} pages");
    assert!((taken as u64) < pages, "the scanner handed no page over");
}

#[test]
fn the_scanner_agrees_with_html5ever() {
    check(2_000);
}

#[test]
#[ignore = "needs a minute"]
fn the_scanner_agrees_with_html5ever_at_length() {
    check(40_000);
}
