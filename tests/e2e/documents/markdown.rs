//! Markdown as GitHub and MkDocs render it, MDX, and notebooks.

use serde_json::json;

use super::assert_targets;
use crate::support::{Sandbox, reading};

#[test]
fn what_a_renderer_links_is_a_reference() {
    assert_targets(
        "md",
        &[
            (
                "<desk@example.org> <https://example.com/x> https://example.com/1",
                "mailto:desk@example.org https://example.com/x https://example.com/1",
            ),
            ("[a] [b]()\n\n[a]: x\n[a]: 1\n[a]: y\n[unused]: 2", "x y ."),
            ("![a [b](1) ![c](2)](x) [![d](y)](z)", "x y z"),
            ("[a](javascript:1) ![b](data:,2) [c](&quot;x&amp;amp;)", "%22x&amp;"),
            ("[a](x)\r\r    [b](1)\r\r```\r[c](2)\r```\r[d](y)", "x y"),
            ("\u{FEFF}[a]: x\n\n[a]", "x"),
        ],
    );
}

#[test]
fn front_matter_is_skipped() {
    assert_targets(
        "md",
        &[
            ("---\ntitle: '[a](1)'\n---\n[b](x)", "x"),
            ("\u{FEFF}---\r\ntitle: <a href=1>\r\n...\r\n[b](x)", "x"),
            ("+++\ntitle = '[a](1)'\n+++\n[b](x)", "x"),
            ("---\n\n[a](x)\n\n---\n", "x"),
            ("---\n[a](x)", "x"),
            ("text\n\n---\n[a](x)\n---\n", "x"),
        ],
    );
}

#[test]
fn raw_html_is_read_with_the_text_around_it() {
    assert_targets(
        "md",
        &[
            ("a <img src=x srcset='y 2x'> b\n\n<div style='a:url(z)'>\n[c](1)\n</div>", "x y z"),
            ("> <div><a\n> href=x>", "x"),
            ("<div><!--\n\n[a](1)\n\n<div>-->\n\n[b](x)", "x"),
            ("<div><!--\n\n[a](-->) [b](1)\n\n<div>-->\n\n[c](x>)", "x%3E"),
            ("a <textarea>[b](y)</textarea> [c](x)", "x y"),
            ("<base href=https://example.com/>\n\n[a](x)", "x"),
            ("<style>\n\na{b:url(x)}\n</style>", "x"),
        ],
    );
}

#[test]
fn a_definition_that_is_used_often_hides_no_later_link() {
    let long = "x".repeat(500);
    let text = format!("{}[b]\n\n[a]: {long}\n[b]: y\n", "[a] ".repeat(500));
    assert_targets("md", &[(text, &*format!("{long} y"))]);
}

#[test]
fn the_shared_cases_pass() {
    reading::check("markdown-gfm");
    reading::check("markdown-admonitions");
    reading::check("notebook-mailbox-shortcut");
}

#[test]
fn bare_addresses_are_links() {
    assert_targets(
        "md",
        &[
            (
                "See https://a.example/x_y_z*1*2, or (www.b.example/a_(b)).",
                "https://a.example/x_y_z*1*2 http://www.b.example/a_(b)",
            ),
            (
                "**https://a.example/x** _www.b.example_",
                "https://a.example/x http://www.b.example/",
            ),
            (
                "a.b+c@d.example. x@y xmpp:e@f.example/g",
                "mailto:a.b+c@d.example xmpp:e@f.example/g",
            ),
            (
                "https://u@a.example/?a=1&b=2&hl; https://a_b.example",
                "https://u@a.example/?a=1&b=2",
            ),
            (
                "`https://a.example` [https://b.example](x) awww.c.example\n\n    https://d.example",
                "x",
            ),
            (
                "[https://a.example/x] https://b.example/<b>",
                "https://a.example/x https://b.example/",
            ),
            (
                "|a|b|\n|-|-|\n|https://a.example/x|www.b.example|",
                "https://a.example/x http://www.b.example/",
            ),
        ],
    );
}

#[test]
fn tables_and_footnotes_hold_links() {
    assert_targets(
        "md",
        &[
            ("a | b\n-|-\n` | [a](x) `\n[b](y|z) | c", "x y|z"),
            ("a[^1] b[^n]\n\n[^1]: 1\n[^n]: [a](x)\n\n    [b](y)\n\n        [c](2)", "x y"),
        ],
    );
}

#[test]
fn what_mkdocs_indents_is_no_code() {
    assert_targets(
        "md",
        &[
            (
                "???+ tip \"[a](x)\"\n\n    === \"b\"\n\n        ![c](y)\n\n            [d](1)",
                "x y",
            ),
            (
                "!!! note\r\n\r\n\t[a][b]\r\n\r\n\t[b]: x\r\n\r\n\t```\r\n\t[c](1)\r\n\t```\r\n\t[d](y)",
                "x y",
            ),
            ("- a\n\n    !!! note\n\n        [a](x)\n\n> !!! note\n>\n>     [b](y)", "x y"),
            ("term\n\n:   a\n\n    [a](x)\n\ntext\n\n    [b](1)", "x"),
            ("- a\n  ```\n  b\n  ``` [c](x)\n- d\n\n```\n[e](1)\n```\n~~~\n[f](y)", "x y"),
            ("- a\n\n  ```\n  b\n  ``` [c](x)\n- d\n\n```\n[e](1)\n```", "x"),
            ("[a]\n\n[a]: x\\_y", "x_y x/_y"),
            ("```\n!!! note\n\n    [a](1)\n```", ""),
            ("<figure markdown>\n  ![a](x)\n</figure>\n\n<div>\n\n    <img src=y>\n</div>", "x y"),
            ("<!-- a --> [a](x)\n\n<br>\n[b](y)", "x y"),
            (
                "!!! note\n\n[a](my file.md) ![b](my image.png 'title')\ntext\n[c]: x\n\n[c]",
                "my%20file.md my%20image.png x",
            ),
        ],
    );
}

#[test]
fn mdx_has_imports_and_elements_and_no_indented_code() {
    assert_targets(
        "mdx",
        &[
            (
                "import A from './a.mdx'\nimport B from '@theme/B'\nexport const c = '[c](1)'\n\n[d](x)",
                "a.mdx x",
            ),
            (
                "<Tabs>\n  <TabItem value=\"a\">\n\n      [a](x)\n\n  </TabItem>\n</Tabs>\n<div>\n[b](y)\n</div>",
                "x y",
            ),
            (
                "<img style={{a: 1}} src=\"x\" />\n<a href={b}>{/* [c](1) */}</a> [d](y?z={})",
                "x y?z={}",
            ),
            ("```js\n\nimport './1.js'\n\n```\n\nimport './x.js'", "x.js"),
        ],
    );
}

#[test]
fn a_notebook_has_the_links_of_its_markdown_and_of_its_output() {
    let text = |source| json!({"cell_type": "markdown", "source": source});
    let shown = json!({"text/html": ["<iframe ", "src=y>"], "text/markdown": "[a](z)", "text/plain": "[a](2)"});
    let code = json!({"cell_type": "code", "source": "[a](1)", "outputs": [{"data": shown}]});
    let cells = [text(json!("<!--")), text(json!(["[a]", "(x) ![b](attachment:b.png)"])), code];
    let old = json!({"worksheets": [{"cells": [text(json!("[a](x)")), {"outputs": [{"html": "<a href=y>"}]}]}]});
    assert_targets(
        "ipynb",
        &[(json!({"cells": cells}).to_string(), "x y z"), (old.to_string(), "x y")],
    );
    Sandbox::with(&[("site/a.ipynb", "{\"cells\": [\n<<<<<<< HEAD"), ("site/b.ipynb", "[]")])
        .seal("site")
        .says("it is not JSON: expected value at line 2")
        .says("it is not a notebook");
}

#[test]
fn audit_knows_the_anchors_of_headings() {
    let page = "# Größe & `Co`\n## Twice\n## Twice\n## Own { #mine }\n<a name=raw></a>\n\n!!! note\n\n    ## Inside\n";
    let good =
        "größe--co groe-co twice twice-1 twice_1 Twice mine own raw user-content-raw inside L3";
    let links: String = good.split(' ').map(|name| format!("[a](a.md#{name})\n")).collect();
    let bad = "\n!!! note\n\n    [a](a.md#twice-2) [b](pasted.md#any)\n";
    let sandbox = Sandbox::with(&[
        ("site/a.md", page),
        ("site/b.md", &(links + bad)),
        ("site/pasted.md", "--8<-- \"a.md\""),
    ]);
    let run = sandbox.run("audit site --json --deny missing-fragment").exits(1);
    assert_eq!(run.kinds("findings"), ["missing-fragment"]);
    let finding = &run.json()["findings"][0];
    assert_eq!((&finding["reference"], &finding["line"]), (&json!("a.md#twice-2"), &json!(16)));
}

#[test]
fn a_plain_string_in_braces_is_an_attribute_of_mdx() {
    let page = "<a href={'x?a&copy'}>a</a> <img src={ `y` } /> <a href={'1' + '2'}>b</a> <img src={`${a}`} />";
    assert_targets("mdx", &[(page, "x?a&copy y")]);
}

#[test]
fn markdown_is_read_under_its_rarer_names() {
    assert_targets("mdown", &[("[a](x)", "x")]);
}

#[test]
fn a_raw_cell_is_read_if_it_goes_into_a_page() {
    let cell = |metadata: &str| {
        format!(
            r#"{{"cells": [{{"cell_type": "raw", "metadata": {{{metadata}}}, "source": "<img src=a>"}}]}}"#
        )
    };
    let formats =
        [("", "a"), (r#""format": "text/html""#, "a"), (r#""raw_mimetype": "text/latex""#, "")];
    super::assert_targets("ipynb", &formats.map(|(metadata, targets)| (cell(metadata), targets)));
}

#[test]
fn a_raw_cell_counts_only_inside_a_table_also_one_of_markdown() {
    assert_targets(
        "md",
        &[("[a](x) <td background=1>", "x"), ("| a |\n|---|\n| [b](x) <td background=y> |", "x y")],
    );
}

#[test]
fn a_tag_that_github_shows_as_text_moves_no_line() {
    let page = "<svg></svg>\n\nSee <a title=\"<script> and <style>\"\nhref=z\nclass=c>x</a>\n";
    let found = Sandbox::with(&[("site/a.md", page)]).run("audit site --json").exits(0).json();
    assert_eq!(found["findings"][0]["line"], 4);
}
