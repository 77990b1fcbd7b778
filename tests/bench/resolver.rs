//! The resolver beside oxiri, fluent-uri and url, on the references of the Python docs.
//!
//! Every contender gets each base already parsed, validates each reference, and reuses a buffer if its
//! interface allows. They take turns, and the best round of each counts.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use refseal_core::{Base, BaseSource, Rules};
use refseal_manifest::readers::{Address, Document, Format, ReadOptions};

const DOCUMENTS: &str = "/usr/share/doc/python3.11/html";
const PUBLISHED_AT: &str = "https://docs.python.org/3.11/";
const ROUNDS: usize = 25;

struct Page {
    address: String,
    references: Vec<String>,
}

/// Resolves every reference, and shows each target to its argument.
type Pass<'a> = Box<dyn FnMut(&mut dyn FnMut(&str)) + 'a>;

pub fn run() {
    let pages = pages();
    let references: usize = pages.iter().map(|page| page.references.len()).sum();
    println!("{references} references in {} documents\n", pages.len());
    println!("| resolver | ns a reference | refseal's time / its time | targets that differ |");
    println!("|---|---|---|---|");
    let rfc3986 = vec![
        ("refseal rfc3986", refseal(&pages, Rules::Rfc3986)),
        ("oxiri", oxiri(&pages)),
        ("fluent-uri", fluent_uri(&pages)),
    ];
    compare(rfc3986, references);
    compare(
        vec![("refseal whatwg", refseal(&pages, Rules::Whatwg)), ("url", url(&pages))],
        references,
    );
}

/// Prints a row for each contender, measured against the first.
fn compare(mut contenders: Vec<(&str, Pass)>, references: usize) {
    let mut best = vec![Duration::MAX; contenders.len()];
    for _ in 0..ROUNDS {
        for ((_, pass), best) in contenders.iter_mut().zip(&mut best) {
            let start = Instant::now();
            pass(&mut |target| _ = black_box(target));
            *best = start.elapsed().min(*best);
        }
    }
    let ours = targets(&mut contenders[0].1);
    for ((name, pass), time) in contenders.iter_mut().zip(&best) {
        let differing =
            targets(pass).iter().zip(&ours).filter(|(theirs, ours)| theirs != ours).count();
        let each = time.as_nanos() as f64 / references as f64;
        println!("| {name} | {each:.0} | {:.2} | {differing} |", best[0].div_duration_f64(*time));
    }
}

fn targets(pass: &mut Pass) -> Vec<String> {
    let mut targets = Vec::new();
    pass(&mut |target| targets.push(target.to_owned()));
    targets
}

/// A pass in which `resolve` writes a target to the buffer, or returns its own. No target is an empty one.
fn pass<'a, B: 'a, T: AsRef<str>>(
    pages: &'a [Page],
    parse: impl Fn(&'a str) -> B,
    resolve: impl Fn(&B, &'a str, &mut String) -> Option<T> + 'a,
) -> Pass<'a> {
    let bases: Vec<B> = pages.iter().map(|page| parse(&page.address)).collect();
    let mut buffer = String::new();
    Box::new(move |show| {
        for (page, base) in pages.iter().zip(&bases) {
            for reference in &page.references {
                buffer.clear();
                let own = resolve(base, reference, &mut buffer);
                show(own.as_ref().map_or(&buffer, T::as_ref));
            }
        }
    })
}

fn refseal(pages: &[Page], rules: Rules) -> Pass<'_> {
    let parse = |address| Base::new(address, BaseSource::Retrieval, rules).unwrap();
    pass(pages, parse, |base, reference, out| base.resolve_into(reference, out).err().map(|_| ""))
}

fn oxiri(pages: &[Page]) -> Pass<'_> {
    let parse = |address| oxiri::Iri::parse(address).unwrap();
    pass(pages, parse, |base, reference, out| {
        let resolved = oxiri::IriRef::parse(reference).and_then(|r| base.resolve_into(&r, out));
        resolved.err().map(|_| "")
    })
}

fn fluent_uri(pages: &[Page]) -> Pass<'_> {
    let parse = |address| fluent_uri::Iri::parse(address).unwrap();
    pass(pages, parse, |base, reference, _| {
        fluent_uri::IriRef::parse(reference).ok()?.resolve_against(base).ok()
    })
}

fn url(pages: &[Page]) -> Pass<'_> {
    let parse = |address| url::Url::parse(address).unwrap();
    pass(pages, parse, |base, reference, _| base.join(reference).ok())
}

fn pages() -> Vec<Page> {
    let page = |path: PathBuf| {
        let name = path.strip_prefix(DOCUMENTS).ok()?.to_str()?;
        let format = Format::from_path(name)?;
        let uri = format!("{PUBLISHED_AT}{name}");
        let address = Address { uri: &uri, source: BaseSource::Retrieval, rules: None };
        let bytes = std::fs::read(&path).ok()?;
        let document = Document::read(format, &bytes, ReadOptions::default(), address).ok()?;
        let references = document.references().map(|found| found.text.to_owned()).collect();
        Some(Page { address: uri, references })
    };
    files(Path::new(DOCUMENTS)).into_iter().filter_map(page).collect()
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().expect("the package python3.11-doc should be installed");
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
        .into_iter()
        .flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] })
        .collect()
}
