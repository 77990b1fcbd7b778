//! Script modules, import maps, web manifests and previews.

use super::assert_targets;
use crate::support::{BASE, Sandbox, reading};

#[test]
fn the_shared_cases_pass() {
    reading::check("script-modules");
    reading::check("web-metadata");
    reading::check("module-specifiers");
}

#[test]
fn literal_imports_are_references() {
    assert_targets(
        "js",
        &[
            (
                "import a,{b as c}from'./x';import*as d from\"./y\";import'/z'",
                "x y https://example.org/z",
            ),
            ("export{a as \"b\"}from/**/'./x';export*from\n//\n'./y' with {type:'json'}", "x y"),
            ("import(/* hint */ './x', {}); import(`./y`); [...import('./z')]", "x y z"),
            (
                "import('./1' + a); import(`./${a}`); a.import('./2'); a?.import('./3'); import 'lit'",
                "",
            ),
            (
                "new URL('x', import.meta.url); new URL(`y`,``+import.meta.url); new URL('1', a)",
                "x y",
            ),
            ("import.meta.resolve('./x'); import.meta.resolve('lit')", "x"),
            ("import '\\x2e/\\u0061\\u{62}\\\r\n\\uD83D\\uDE00\\/'", "ab%F0%9F%98%80/"),
            ("\u{FEFF}#!/bin/node '\nimport\u{A0}'./x'//\u{2028}import './y'", "x y"),
            ("import A from './x'; const a = <p b={c} />, d = <p>e</p>", "x"),
        ],
    );
    let wide = "\u{FEFF}import './x'".encode_utf16().flat_map(u16::to_le_bytes);
    assert_targets("mjs", &[(wide.collect::<Vec<_>>(), "x")]);
}

#[test]
fn strings_comments_templates_and_patterns_hide_only_what_is_in_them() {
    let before = [
        "'import \"./1\"'; \"\\\\\"; /* import './1' **/ // import './1'\n",
        "`import './1' ${ {a: `}`}.a } \\` import './1'`",
        "a < /'/.exec(b).length",
        "a = /import '.\\/1'[/]\"/g",
        "if (a) /'/.test(b); for await (a of /'/) /\"/; {} /`/",
        "a = b / 2 + '/'; (a) / 2 + '/'; a[0] / 2 + '/'; a++ / 2 + '/'; 1. / 2 + '/'",
        "a.return / 2 + '/'; of / 2 + '/'; a.if(b) / 2 + '/'; return /'/",
    ];
    assert_targets("js", &before.map(|code| (format!("{code};import('./x')"), "x")));
    assert_targets("js", &[("`${import('./x')}`", "x")]);
}

#[test]
fn a_slash_after_a_brace_divides_only_a_value() {
    let values = [
        "a = {}",
        "a = b ? c : {d: {}}",
        "a = b?.c ?? d ?.5 : {}",
        "a = [{class: {}}",
        "a = function b(c = {}) { d: {} }",
        "a = () => async function* () {}",
        "a = class extends {}.b { c() {} }",
        "for (; {}",
        "export default {}",
    ];
    assert_targets("js", &values.map(|code| (format!("{code} / 1; import('./x'); b / 1"), "x")));
    let statements = [
        "function a() {}",
        "async function a() {}",
        "class A extends B {}",
        "export default async function () {}",
        "a = () => {}\n",
        "a = function () { if (b) {} else {}",
        "a = {class: 1}; a?.b; c: {}",
        "switch (a) { case b ? c : d: {}",
        "try {} catch {}",
    ];
    assert_targets("js", &statements.map(|code| (format!("{code} /`/; import('./x') // `"), "x")));
}

#[test]
fn comments_of_html_in_a_script_end_with_their_line() {
    let page = "<script><!-- `\nimport('./x'); a-->import('./y')\n --> `\nimport('./z')</script>";
    assert_targets("html", &[(page, "x y z")]);
}

#[test]
fn a_worker_is_bound_where_its_base_is_known() {
    let page = |code| format!("<base href=b/><script>{code}</script>");
    assert_targets(
        "html",
        &[
            (page("new Worker('x'); new SharedWorker(`y`, '1'); new Worker('2' + a)"), "b/x b/y"),
            (page("navigator.serviceWorker?.register('x', {scope: '1'})"), "b/x"),
        ],
    );
    assert_targets(
        "js",
        &[
            ("new Worker('1'); new Worker('./2'); importScripts('3')", ""),
            ("navigator.serviceWorker.register('/x')", "https://example.org/x"),
            (
                "self.importScripts('//a.example/x', a('/1'), '/2' + b, 'https://b.example/'); c('/3')",
                "https://a.example/x https://b.example/",
            ),
        ],
    );
}

#[test]
fn deep_nesting_and_long_tokens_need_no_stack() {
    let code = ["(", "`${", "!", "a=>", "/[", "\\\\"].map(|piece| piece.repeat(200_000) + "\n");
    let page = code.map(|code| (format!("<script>{code};import('./x')</script>"), "x"));
    assert_targets("html", &page);
}

#[test]
fn a_script_that_cannot_be_read_is_noted_if_it_may_import() {
    let sandbox = Sandbox::with(&[("site/a.js", "import './x'\n'a"), ("site/plain.js", "'a")]);
    sandbox.write("site/large.js", vec![b' '; (64 << 20) + 1]);
    let run = sandbox.seal("site").says("a string on line 2 is not closed").says("large.js");
    assert!(!run.says("bytes in a document").stderr.contains("plain.js"));
}

#[test]
fn inline_scripts_take_the_base_of_their_page() {
    assert_targets(
        "html",
        &[
            (
                "<script>import('./x')</script><base href=b/><script type=MODULE>import './y'</script>",
                "x b/y",
            ),
            (
                "<script src=x>import './1'</script><script type=text/plain>import './2'</script>",
                "x",
            ),
            (
                "<meta charset=koi8-r><script type=text/javascript>import('./x?\\u044f')</script>",
                "x?%D1%8F",
            ),
            (
                "<svg><script>a &lt; import('./x')</script><script>import('./y')</script></svg>",
                "x y",
            ),
            ("<iframe srcdoc=\"<script>import('./x')</script>\"></iframe>", "x"),
            (
                r#"<script type=importmap>{"imports": {"a": "./x", "b/": "./y/", "c": "1", "./2": null}, "scopes": {"./3/": {"a": "./z"}}}</script>"#,
                "x y/ z",
            ),
            (r#"<script type=importmap>{"imports": {"a": "./1",}}</script>"#, ""),
            (r#"<script type=speculationrules>{"prefetch": [{"urls": ["x"]}]}</script>"#, "x"),
            (
                "<meta property=og:image content=x><meta content=y name=twitter:image><meta property=og:title content=1>",
                "x y",
            ),
        ],
    );
    let svg =
        "<svg xmlns='http://www.w3.org/2000/svg'><script><![CDATA[import('./x')]]></script></svg>";
    assert_targets("svg", &[(svg, "x")]);
    let page = "<script xmlns='http://www.w3.org/1999/xhtml' type='module'>import './x'</script>";
    assert_targets("xhtml", &[(page, "x")]);
}

#[test]
fn what_is_imported_from_another_host_is_an_unsealed_resource() {
    let map = |to| format!(r#"<script type=importmap>{{"imports": {{"a/": "{to}"}}}}</script>"#);
    for (name, text, status) in [
        ("a.js", "import 'https://cdn.example/x.js'", 1),
        ("a.html", "<script type=module>import '//cdn.example/x.js'</script>", 1),
        ("a.html", &map("https://cdn.example/a/"), 1),
        ("a.js", "importScripts('https://cdn.example/x.js')", 1),
        ("a.html", &map("./lib/"), 0),
        ("a.js", "import './lib/b.js'; import 'node:fs'; new URL('.', import.meta.url)", 0),
        ("a.html", "<meta property=og:image content=https://cdn.example/x.png>", 0),
    ] {
        let sandbox = Sandbox::with(&[(&format!("site/{name}"), text), ("site/lib/b.js", "")]);
        let audit = format!("audit site --base {BASE} --deny unsealed-resource --deny dangling");
        sandbox.run(&audit).exits(status);
    }
}

#[test]
fn a_web_manifest_with_a_comment_is_noted() {
    let sandbox = Sandbox::with(&[("site/manifest.json", "{// app\n\"start_url\": \"x\"}")]);
    sandbox.seal("site").says("manifest.json: unread");
}

#[test]
fn a_web_manifest_is_known_by_its_name_and_members() {
    let manifest = r#"{"name": "1", "start_url": "x", "icons": [{"src": "y"}],
        "shortcuts": [{"url": "z", "icons": [{"src": "w"}]}], "share_target": {"action": "v"}}"#;
    assert_targets("webmanifest", &[(manifest, "v w x y z")]);
    let sandbox = Sandbox::with(&[
        ("site/app/manifest.json", manifest),
        ("site/other.json", manifest),
        ("site/manifest.json", r#"{"manifest_version": 3, "icons": {"16": "1.png"}}"#),
    ]);
    sandbox.seal("site");
    let bindings = sandbox.bindings("site/manifest.seal");
    assert_eq!(
        bindings.iter().map(|it| &it["document"]).collect::<Vec<_>>(),
        ["app/manifest.json"; 5]
    );
}
