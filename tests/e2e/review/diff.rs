use serde_json::json;

use super::{Files, NONE, links, listed};
use crate::support::forge::{At, Forgery, number};
use crate::support::{BASE, Run, Sandbox, repository};

/// Seals two folders as `old.seal` and `new.seal`, the second with `options`, and deletes them.
fn seals(old: Files, new: Files, options: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, files, options) in [("old", old, ""), ("new", new, options)] {
        files.iter().for_each(|(path, text)| sandbox.write(&format!("{name}/{path}"), text));
        sandbox.run(&format!("seal {name} --base {BASE} --seal {name}.seal {options}")).exits(0);
        std::fs::remove_dir_all(sandbox.path(name)).unwrap();
    }
    sandbox
}

const JSON: &str = "diff old.seal new.seal --json";

#[test]
fn files_that_differ_are_listed_and_pass() {
    let sandbox = seals(
        &[("same", "1"), ("gone", "2"), ("was", "3"), ("a.html", &links(&["same", "gone"]))],
        &[("same", "1"), ("come", "4"), ("is", "3"), ("a.html", &links(&["same", "come", "is"]))],
        "--supersedes old.seal",
    );
    let result = sandbox.run(JSON).exits(0).json();
    for (key, value) in [
        ("changes", json!([])),
        ("added", json!(["come"])),
        ("removed", json!(["gone"])),
        ("changed", json!(["a.html"])),
        ("renamed", json!([{"from": "was", "to": "is"}])),
        ("references_added", json!(2)),
        ("references_removed", json!(1)),
        ("supersedes", json!(true)),
    ] {
        assert_eq!(result[key], value, "{key}");
    }
    sandbox
        .run("diff old.seal new.seal")
        .says("the new seal supersedes the old")
        .says("removed: gone");
    assert_eq!(sandbox.run("diff new.seal old.seal --json").json()["supersedes"], false);
    sandbox.run("diff new.seal old.seal").says("reversed");
    sandbox.run("diff old.seal old.seal").exits(0).says("the same seal");
}

#[test]
fn an_inserted_base_is_named_as_the_cause() {
    let page = links(&["policy.txt", "https://other.example/"]);
    let based = format!("<base href='https://evil.example/'>{page}");
    let sandbox = seals(&[("a.html", &page)], &[("a.html", &based)], "");
    assert_eq!(
        sandbox.run(JSON).exits(1).json()["changes"],
        json!([{
            "document": "a.html", "reference": "policy.txt", "effect": "retargeted", "cause": "declared-base",
            "old_base": "https://example.org/docs/a.html", "old_target": "https://example.org/docs/policy.txt",
            "new_base": "https://evil.example/", "new_target": "https://evil.example/policy.txt",
        }])
    );
    sandbox
        .run("diff old.seal new.seal")
        .says("its base was https://example.org/docs/a.html, is now https://evil.example/");
}

#[test]
fn a_base_that_leads_to_another_place_inside_retargets_too() {
    let changes = |old: &str, new: &str| {
        let sandbox = seals(&[("a.html", old)], &[("a.html", new)], "");
        listed(&sandbox.run(JSON).json()["changes"], &["effect", "cause"])
    };
    assert_eq!(changes("<a href=x>", "<base href=v2/><a href=x>"), ["retargeted declared-base"]);
    assert_eq!(changes("<a href=#x>", "<base href=?v=2><a href=#x>"), ["retargeted declared-base"]);
    assert_eq!(
        changes("<a href=x?&eacute;>", "<meta charset=latin1><a href=x?&eacute;>"),
        ["retargeted rules"]
    );
    assert_eq!(changes("<a href=x>", "<base href=./><a href=x>"), NONE);
}

#[test]
fn a_moved_document_keeps_only_what_moved_with_it() {
    let page = links(&["i.png", "../policy.txt"]);
    let sandbox = seals(
        &[("a/p.html", &page), ("a/i.png", "i")],
        &[("b/c/p.html", &page), ("b/c/i.png", "i")],
        "",
    );
    assert_eq!(
        listed(&sandbox.run(JSON).exits(1).json()["changes"], &["reference", "effect", "cause"]),
        ["../policy.txt retargeted document-moved", "i.png follows null"]
    );
}

#[test]
fn what_the_new_seal_no_longer_covers_is_said() {
    let files = [("a.html", "<a href=x>"), ("b.log", "log")];
    let sandbox = seals(&files, &files, "--bytes-only a.html --exclude *.log");
    assert_eq!(sandbox.run(JSON).json()["uncovered"], json!(["a.html"]));
    sandbox.run("diff old.seal new.seal").says("uncovered: a.html").says("is now /.git, *.log");
}

#[test]
fn a_document_that_was_never_read_is_named_if_it_changed_or_moved() {
    let sandbox =
        seals(&[("a.xml", "<a"), ("b.xml", "<b")], &[("a.xml", "<a"), ("b.xml", "<")], "");
    assert_eq!(sandbox.run(JSON).json()["unread"], json!(["b.xml"]));
    sandbox.write("new/a.xml", "<a");
    sandbox.run("seal new --base https://mirror.example/ --seal new.seal --force").exits(0);
    sandbox.run("diff old.seal new.seal").says("could not be compared\n  a.xml\n").exits(1);
}

#[test]
fn both_seals_need_a_trusted_signer() {
    let sandbox = seals(&[("secret", "1")], &[("secret", "2")], "");
    sandbox.fixed_key("other", 1);
    sandbox.write("new/secret", "3");
    sandbox.run(&format!("seal new --base {BASE} --seal new.seal --key other --force")).exits(0);

    let result = sandbox.run(JSON).exits(1).json();
    assert_eq!(listed(&result["problems"], &["seal", "kind"]), ["new untrusted"]);
    let refused = sandbox.run("diff old.seal new.seal").exits(1).says("not compared");
    assert!(!refused.stdout.contains("secret") && result["changed"].is_null());
    sandbox
        .run("diff old.seal new.seal --trust other.pub --trust home/id_ed25519.pub")
        .exits(0)
        .says("of the old seal only")
        .says("of the new seal only");

    let mut bytes = sandbox.read("old.seal");
    *bytes.last_mut().unwrap() ^= 1;
    sandbox.write("old.seal", bytes);
    let result = sandbox.run(&format!("{JSON} --trust other.pub")).exits(1).json();
    assert_eq!(listed(&result["problems"], &["seal", "kind"]), ["old bad-signature"]);
    sandbox.run("diff absent.seal new.seal").exits(2).says("absent.seal");
}

/// The changes that fail, as `effect reference cause`. They alone decide the exit status.
#[track_caller]
fn failures(old: Files, new: Files, options: &str) -> Vec<String> {
    let sandbox = seals(old, new, options);
    let mut changes =
        listed(&sandbox.run(JSON).json()["changes"], &["effect", "reference", "cause"]);
    changes.retain(|change| !change.starts_with("follows"));
    sandbox.run(JSON).exits((!changes.is_empty()).into());
    sandbox.run("diff old.seal new.seal").exits((!changes.is_empty()).into());
    changes
}

#[test]
fn a_page_that_was_moved_and_edited_is_paired_by_its_name() {
    let page = links(&["#top", "i.png", "../policy.txt"]);
    let edited = format!("{page}<p>edited");
    let old = [("a/p.html", &*page), ("a/i.png", "i"), ("policy.txt", "one")];
    let new = [("b/c/p.html", &*edited), ("b/c/i.png", "i"), ("b/policy.txt", "another")];
    assert_eq!(failures(&old, &new, ""), ["retargeted ../policy.txt document-moved"]);
    let result = seals(&old, &new, "").run(JSON).json();
    assert_eq!(listed(&result["renamed"], &["to"]), ["b/c/i.png", "b/c/p.html"]);
    assert_eq!(result["changed"], json!(["b/c/p.html"]));
}

#[test]
fn a_folder_of_edited_pages_may_be_renamed() {
    let [top, inner] = [links(&["x/", "../logo.png"]), links(&["../", "../index.html#a"])];
    let old = [("a/index.html", &*top), ("a/x/index.html", &inner)];
    let new = [("b/index.html", &*format!("{top}!")), ("b/x/index.html", &format!("{inner}!"))];
    assert_eq!(failures(&old, &new, ""), NONE);
}

#[test]
fn where_no_partner_is_sure_references_are_compared_by_their_text() {
    let page = links(&["#top", "../policy.txt", "https://other.example/"]);
    let (old, edited) = ([("a/p.html", &*page)], format!("{page}<p>edited"));
    let undecided = ["undecided ../policy.txt maybe-moved"];
    assert_eq!(failures(&old, &[("b/c/q.html", &edited)], ""), undecided);
    assert_eq!(failures(&old, &[("b/q.html", &edited)], ""), NONE);
    let stub = "<meta http-equiv=refresh content='0;url=../b/c/p.html'>";
    assert_eq!(failures(&old, &[("a/p.html", stub), ("b/c/p.html", &page)], ""), undecided);
    let swapped = [("a/p.html", ""), ("b/c/q.html", &*page)];
    assert_eq!(failures(&[old[0], ("b/c/q.html", "")], &swapped, ""), undecided);
    let twins = [old[0], ("b/c/p.html", &page)];
    assert_eq!(failures(&twins, &[("b/d/p.html", &edited)], ""), undecided);
    seals(&old, &[("b/c/q.html", &edited)], "")
        .run("diff old.seal new.seal")
        .says("meant https://example.org/docs/policy.txt, now means https://example.org/docs/b/")
        .says("failed: 0 references retargeted, 1 undecided;");
}

#[test]
fn a_page_that_leaves_a_stub_with_the_menu_behind_is_still_compared() {
    let menu = links(&["/docs/", "/docs/help.html"]);
    let page = menu.clone() + &links(&["../policy.txt"]);
    let (old, stub, edited) =
        (("a/terms.html", &*page), ("a/terms.html", &*menu), page.clone() + "!");
    let undecided = ["undecided ../policy.txt maybe-moved"];
    assert_eq!(failures(&[old], &[stub, ("b/c/new.html", &edited)], ""), undecided);
    assert_eq!(failures(&[old], &[stub, ("b/new.html", &edited)], ""), NONE);
    // It may also take the place of a page that has the menu.
    let onto = |path, rest: Files| {
        failures(&[old, (path, &menu)], &[rest, &[(path, &*edited)]].concat(), "")
    };
    assert_eq!(onto("b/c/other.html", &[]), undecided);
    assert_eq!(onto("b/terms/index.html", &[stub]), undecided);
    assert_eq!(onto("b/c/other.html", &[stub]), NONE);
}

#[test]
fn a_link_that_becomes_a_script_is_named_where_the_bundles_are_at_hand() {
    let page = "<a href=https://third.example/x.js></a><img src=https://third.example/i>";
    let scripted = format!("{page}<script src=https://third.example/x.js></script>");
    let sandbox = Sandbox::with(&[("old/a.html", page), ("new/a.html", &scripted)]);
    sandbox.seal("old");
    sandbox.seal("new");
    sandbox.shell("cp old/manifest.seal 1.seal; cp new/manifest.seal 2.seal").exits(0);
    let loads =
        |sides| sandbox.run(&format!("diff {sides} --json")).exits(0).json()["loads"].clone();
    let script = json!({"target": "https://third.example/x.js", "documents": ["a.html"]});
    for sides in ["old new", "old/manifest.seal new/manifest.seal"] {
        assert_eq!(loads(sides), json!({"new": [script], "maybe_new": [], "not_compared": []}));
    }
    assert_eq!(loads("1.seal new")["maybe_new"][1], script);
    assert_eq!(loads("1.seal 2.seal")["not_compared"], json!(["a.html"]));
    sandbox.run("diff old new").says("loads: a.html: https://third.example/x.js, which was only");
    sandbox.run("diff 1.seal 2.seal").says("was not compared in 1 edited document");
    sandbox.write("new/a.html", page);
    assert_eq!(loads("old new")["not_compared"], json!(["a.html"]));
}

#[test]
fn a_reference_with_no_target_is_undecided_if_its_base_changes() {
    let page = "<a xmlns:l='http://www.w3.org/1999/xlink' l:href='../Annual Report.pdf'/>";
    let old = [("a/p.xml", page)];
    let undecided = ["undecided ../Annual Report.pdf no-target"];
    assert_eq!(failures(&old, &[("b/c/p.xml", page)], ""), undecided);
    assert_eq!(failures(&old, &[("a/p.xml", &format!("{page}\n"))], ""), NONE);
}

#[test]
fn a_document_that_one_seal_does_not_read_fails_unless_it_is_untouched() {
    let (page, broken) = ([("a.html", "<a href=x>")], [("a.xml", "<a")]);
    let (based, unread) = ([("a.html", "<base href=/><a href=x>")], ["unread null null"]);
    assert_eq!(failures(&page, &page, "--bytes-only a.html"), NONE);
    assert_eq!(failures(&page, &based, "--bytes-only a.html"), unread);
    assert_eq!(failures(&broken, &[("a.xml", "<b")], ""), unread);
    assert_eq!(failures(&broken, &[("b/a.xml", "<a")], ""), unread);
    assert_eq!(failures(&broken, &page, ""), unread);
    assert_eq!(failures(&page, &[page[0], broken[0]], ""), unread);
    assert_eq!(failures(&[page[0], broken[0]], &page, ""), NONE);
}

#[test]
fn an_excerpt_passes_only_where_one_is_expected() {
    let sandbox = super::sealed(&[("a.html", ""), ("b.html", "")]);
    sandbox.run("excerpt site a.html --output proof").exits(0);
    for line in ["diff site proof", "diff proof proof"] {
        sandbox.run(line).exits(1).says("1 file outside an excerpt not compared").says("--excerpt");
        assert_eq!(
            sandbox.run(&format!("{line} --excerpt --json")).exits(0).json()["not_compared"],
            1
        );
    }
}

#[test]
fn added_and_removed_references_are_named() {
    let many: String =
        (0..9).map(|it| format!("<a href=https://{it}.example/><a href={it}>")).collect();
    let script = |host| format!("{many}<script src=https://{host}.example/t></script>");
    let new = [("a.html", &*script("tracker")), ("b.html", &script("z"))];
    let sandbox = seals(&[("a.html", &links(&["gone"]))], &new, "");
    sandbox
        .run("diff old.seal new.seal")
        .exits(0)
        .says("a.html: `https://tracker.example/t`\n")
        .says("b.html: `https://z.example/t`\n")
        .says("a.html: `gone` meant https://example.org/docs/gone")
        .says("38 added, 1 removed");
    let named = listed(
        &sandbox.run(JSON).json()["references"],
        &["effect", "document", "new_target", "cause"],
    );
    assert_eq!(named.len(), 39);
    for item in ["added b.html https://z.example/t outside", "removed a.html null null"] {
        assert!(named.iter().any(|it| it == item), "{named:?}");
    }
}

#[test]
fn a_bundle_of_the_first_release_is_the_same_when_sealed_again() {
    let (released, sandbox) = (repository("tests/released/format-1"), Sandbox::new());
    std::fs::copy(released.join("allowed_signers"), sandbox.path("allowed_signers")).unwrap();
    for bundle in std::fs::read_dir(released.join("bundles")).unwrap() {
        let old = bundle.unwrap().path().display().to_string();
        Run::of(
            &mut sandbox.command(&["seal", &old, "--base", BASE, "--seal", "new.seal", "--force"]),
        )
        .exits(0);
        let trust = ["--trust", "allowed_signers", "--trust", "home/id_ed25519.pub"];
        Run::of(sandbox.command(&["diff", &old, "new.seal"]).args(trust))
            .exits(0)
            .says("0 references retargeted; 0 followed the bundle, 0 added, 0 removed");
    }
}

#[test]
fn a_change_of_reader_is_no_change_of_target() {
    // The older readers follow other rules, under which a reference with a space has no target.
    let page = links(&["my file.html", "../my policy.txt"]);
    let sandbox = super::site(&[("a.html", &page)]);
    let key = sandbox.fixed_key("key", 1);
    sandbox
        .run(&format!("seal site --base {BASE} --key key --rules rfc3986 --seal old.seal"))
        .exits(0);
    let mut older = Forgery::of(&sandbox.read("old.seal"));
    older.statement.without("rules");
    *older.statement.at("revision") = number(1);
    let body = older.settle();
    sandbox.write("old.seal", older.sign(&body, &key));

    for edit in ["", "<p>edited"] {
        sandbox.write("site/a.html", format!("{page}{edit}"));
        let moved = [
            "retargeted https://example.org/my%20policy.txt",
            "follows https://example.org/docs/my%20file.html",
        ];
        for (base, expected) in [(BASE, &[][..]), ("https://example.org/new/docs/", &moved)] {
            sandbox
                .run(&format!("seal site --base {base} --key key --seal new.seal --force"))
                .exits(0);
            let changes = sandbox.run(&format!("{JSON} --trust key.pub")).json()["changes"].take();
            // The old version of an edited page is not at hand, and may have had more references.
            let undecided = Some("undecided null").filter(|_| base != BASE && !edit.is_empty());
            let expected: Vec<_> = undecided.iter().chain(expected).copied().collect();
            assert_eq!(listed(&changes, &["effect", "old_target"]), expected, "{base} {edit}");
        }
    }
}

#[test]
fn an_older_revision_hides_nothing_with_the_files_and_is_undecided_without() {
    let page = |base| format!("<base href={base}><script type=module>import './m.js'</script>");
    let sandbox = Sandbox::new();
    for (release, base, script) in
        [("one", "a/", "import './x.js'"), ("two", "b/", "import './x.js';")]
    {
        sandbox.write(&format!("{release}/index.html"), page(base));
        sandbox.write(&format!("{release}/app.js"), script);
        sandbox.seal_at_revision(release, 1);
        sandbox.shell(&format!("cp {release}/manifest.seal {release}-alone.seal")).exits(0);
    }
    let changes = |sides: &str, status| {
        let run = sandbox.run(&format!("diff {sides} --trust old.pub --json")).exits(status);
        listed(&run.json()["changes"], &["effect", "document", "reference", "cause"])
    };
    assert_eq!(changes("one two", 1), ["retargeted index.html ./m.js declared-base"]);
    let undecided =
        ["app.js", "index.html"].map(|path| format!("undecided {path} null older-revision"));
    for sides in ["one-alone.seal two-alone.seal", "one two-alone.seal", "one-alone.seal two"] {
        assert_eq!(changes(sides, 1), undecided, "{sides}");
    }
    assert_eq!(changes("one-alone.seal one-alone.seal", 0), NONE);
    let accepted =
        changes("one-alone.seal two-alone.seal --bytes-only *.js --bytes-only *.html", 0);
    assert_eq!(accepted, ["bytes-only app.js null null", "bytes-only index.html null null"]);
}

#[test]
fn seals_in_the_wrong_order_fail() {
    let sandbox = super::sealed(&[("a.html", "one")]);
    sandbox.write("next/a.html", "two");
    sandbox.run(&format!("seal next --base {BASE} --supersedes site")).exits(0);
    assert_eq!(sandbox.run("diff site next --json").exits(0).json()["reversed"], false);
    sandbox.run("diff next site").exits(1).says("failed: the seals are reversed");
    let result = sandbox.run("diff next site --json").exits(1).json();
    assert_eq!((&result["ok"], &result["reversed"]), (&json!(false), &json!(true)));
}

#[test]
fn bytes_only_accepts_and_counts_a_document_that_is_not_read() {
    let sandbox =
        seals(&[("a.doc", "one"), ("b.xml", "<a")], &[("a.doc", "two"), ("b.xml", "<b")], "");
    let counts = |options: &str, status| {
        let counts =
            sandbox.run(&format!("{JSON} {options}")).exits(status).json()["counts"].take();
        [counts["unread"].as_u64(), counts["bytes-only"].as_u64()]
    };
    assert_eq!(counts("", 1), [Some(2), None]);
    assert_eq!(counts("--bytes-only *.doc", 1), [Some(1), Some(1)]);
    assert_eq!(counts("--bytes-only *.doc --bytes-only b.xml", 0), [Some(0), Some(2)]);
}

#[test]
fn the_files_of_a_renamed_folder_are_paired_although_they_changed() {
    let release = |year: &str| {
        let page =
            links(&["chart.png", "data/", "data/sales.csv", "gone.pdf", "../policy.txt"]) + year;
        [
            ("index.html", page),
            ("chart.png", year.into()),
            ("data/sales.csv", format!("year\n{year}")),
        ]
        .map(|(path, text)| (format!("ar{year}/{path}"), text))
    };
    fn borrowed(files: &[(String, String)]) -> Vec<(&str, &str)> {
        files.iter().map(|(path, text)| (&**path, &**text)).collect()
    }
    let [old, new] = ["2025", "2026"].map(release);
    assert_eq!(failures(&borrowed(&old), &borrowed(&new), ""), NONE);
    let result = seals(&borrowed(&old), &borrowed(&new), "").run(JSON).json();
    assert_eq!(listed(&result["renamed"], &["from", "to"])[0], "ar2025/chart.png ar2026/chart.png");
    assert_eq!((&result["added"], &result["removed"]), (&json!([]), &json!([])));

    let deeper = release("2026/final");
    let retargeted = ["retargeted ../policy.txt document-moved"];
    assert_eq!(failures(&borrowed(&old), &borrowed(&deeper), ""), retargeted);
}

#[test]
fn the_hint_for_a_missing_seal_names_no_option_that_diff_lacks() {
    let sandbox = super::sealed(&[("a.html", "")]);
    sandbox.shell("tar cf next.tar -C site a.html").exits(0);
    let run = sandbox.run("diff site next.tar").exits(2).says("the seal's own path");
    assert!(!run.stderr.contains("--seal"), "{run:?}");
}

#[test]
fn an_unserved_document_is_compared_with_the_files_and_unread_without() {
    let sandbox =
        Sandbox::with(&[("old/a.html", "<a href=x>"), ("new/a.html", "<base href=/><a href=x>")]);
    for release in ["old", "new"] {
        sandbox.run(&format!("seal {release} --base {BASE} --unserved a.html")).exits(0);
    }
    std::fs::copy(sandbox.path("new/manifest.seal"), sandbox.path("alone.seal")).unwrap();
    let effects = |line: &str| listed(&sandbox.run(line).exits(1).json()["changes"], &["effect"]);
    assert_eq!(effects("diff old new --json"), ["retargeted"]);
    assert_eq!(effects("diff old alone.seal --json"), ["unread"]);
    assert_eq!(effects("relocate new --to https://example.net/docs/ --json"), ["retargeted"]);
}

#[test]
fn the_report_of_a_diff_is_written_outside_both_bundles_also_when_it_fails() {
    let sandbox = super::sealed(&[("a.html", "<a href=x>")]);
    sandbox.write("next/a.html", "<base href=/><a href=x>");
    sandbox.seal("next");
    for inside in ["site/changes.html", "next/changes.html"] {
        sandbox.run(&format!("diff site next/manifest.seal --html {inside}")).exits(2);
        assert!(!sandbox.path(inside).exists());
    }
    for (sides, status, title) in [
        ("site next", 1, "References were retargeted"),
        ("site site --json", 0, "No reference was retargeted"),
    ] {
        sandbox.run(&format!("diff {sides} --html changes.html")).exits(status);
        let page = String::from_utf8(sandbox.read("changes.html")).unwrap();
        assert!(page.contains(&format!("<title>{title}</title>")));
    }
}
