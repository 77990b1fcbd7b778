//! The anchors that renderers give to a document. None of them is signed.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::Reading;

/// Whether no snippet, template, API listing or other document is pasted in, with headings of its own.
pub(super) fn can_be_known(markdown: &str) -> bool {
    !markdown.lines().map(str::trim_ascii).any(|line| {
        ["--8<--", "::: ", "{% include", "{%- include", "{{#include", "{!"]
            .iter()
            .any(|start| line.starts_with(start))
            || line.starts_with("import ") && line.contains(".md")
    })
}

/// How often each anchor has been given to a heading, by the sign before the number of a repeat.
#[derive(Default)]
pub(super) struct Headings(HashMap<(String, char), u32>);

impl Headings {
    pub(super) fn add(&mut self, headings: &[String], out: &mut Reading) {
        for heading in headings {
            let attributes = heading.rfind(" {").filter(|_| heading.ends_with('}'));
            let title = without_icons(&heading[..attributes.unwrap_or(heading.len())]);
            let ascii: String = title.nfkd().filter(char::is_ascii).collect();
            let mut slugs = vec![
                (github_slug(heading), '-'),
                (python_slug(&ascii), '_'),
                // The slugs of PyMdown Extensions, and of Jupyter.
                (github_slug(title.trim()), '_'),
                (heading.replace(' ', "-"), '-'),
            ];
            slugs.sort();
            slugs.dedup();
            for (slug, sign) in slugs {
                let repeats =
                    self.0.entry((slug.clone(), sign)).or_insert(u32::from(slug.is_empty()));
                out.anchor(&if *repeats == 0 { slug } else { format!("{slug}{sign}{repeats}") });
                *repeats += 1;
            }
        }
    }
}

fn github_slug(heading: &str) -> String {
    let is_kept = |&c: &char| c.is_alphanumeric() || is_combining_mark(c) || " -_".contains(c);
    heading.to_lowercase().chars().filter(is_kept).collect::<String>().replace(' ', "-")
}

fn python_slug(heading: &str) -> String {
    let kept = heading.replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "");
    let mut slug: Vec<_> = github_slug(kept.trim()).chars().collect();
    slug.dedup_by(|a, b| (*a, *b) == ('-', '-'));
    slug.into_iter().collect()
}

/// MkDocs turns `:smile:` into an image.
fn without_icons(heading: &str) -> String {
    let is_icon = |word: &&str| word.len() > 2 && word.starts_with(':') && word.ends_with(':');
    heading.split(' ').filter(|word| !is_icon(word)).collect::<Vec<_>>().join(" ")
}

/// Adds the anchors of attribute lists (`{ #name }`) and of footnotes.
pub(super) fn add_written(markdown: &str, out: &mut Reading) {
    let between = |open, close| {
        markdown.split(open).skip(1).filter_map(move |rest: &str| Some(rest.split_once(close)?.0))
    };
    for word in
        between("{", '}').flat_map(|list| list.trim_start_matches(':').split_ascii_whitespace())
    {
        if let Some(name) = word.strip_prefix('#').or_else(|| word.strip_prefix("id=")) {
            out.anchor(name.trim_matches(['"', '\'']));
        }
    }
    for label in between("[^", ']') {
        ["fn:", "fnref:", "fn-", "fnref-"]
            .iter()
            .for_each(|kind| out.anchor(&format!("{kind}{label}")));
    }
}
