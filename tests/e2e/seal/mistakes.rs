//! Arguments that people get wrong, and seals and files in unusual places.

use super::{notes, problems, sealed_paths, site};
use crate::support::{BASE, Sandbox};

#[test]
fn a_pattern_typed_from_outside_the_bundle_or_negated_is_refused() {
    let sandbox = site();
    let absolute = sandbox.path("site/a/").display().to_string();
    let seal = |rest: &str| sandbox.run(&format!("seal site --base {BASE} --force {rest}"));
    for option in ["--exclude", "--bytes-only"] {
        for pattern in ["site/a/", "./site/a/", &absolute] {
            seal(&format!("{option} {pattern}")).exits(2).says("as in `/a/`");
        }
        seal(&format!("{option} !a")).exits(2).says("no negation");
    }
    seal("--exclude site/ --exclude \\!a").exits(0);
    sandbox
        .shell(&format!("cd site; \"$REFSEAL\" seal . --base {BASE} --force --exclude ./a/"))
        .exits(0);
    assert_eq!(sealed_paths(&sandbox), ["index.html"]);
    sandbox.write("site/site/x", "");
    seal("--exclude site/x").exits(0).says("1 file excluded");
}

#[test]
fn a_seal_given_for_its_bundle_or_a_bundle_for_its_seal_is_understood() {
    let sandbox = site();
    sandbox.run("verify site/manifest.seal").exits(0).says("site is as sealed: 3 files");
    sandbox
        .shell("cp site/manifest.seal held.seal; cd site; $REFSEAL verify manifest.seal")
        .exits(0);
    sandbox.run("verify held.seal").exits(2).says("give the folder or file that it seals");
    sandbox.seal("held.seal");
    sandbox.run("verify held.seal").exits(0).says("held.seal is as sealed: 1 file");
    sandbox.run("verify site/a").exits(2).says("there is no seal at site/a/manifest.seal");
    sandbox.seal("site/a/page.html");
    assert_eq!(sandbox.bindings("site/a/page.html"), sandbox.bindings("site/a/page.html.seal"));
    sandbox.run("verify site --base example.org").exits(2).says("the base is not a full URL");
    sandbox.run("verify site/a/page.html.seal").exits(0).says("page.html is as sealed");
    sandbox.run("verify site/manifest.seal").exits(1).says("added: a/page.html.seal");
}

#[test]
fn an_address_with_no_scheme_or_a_path_for_a_base_gets_a_hint() {
    let sandbox = site();
    for (base, said) in [
        ("example.org/docs/", "did you mean https://example.org/docs/?"),
        ("//example.org/docs/", "did you mean https://example.org/docs/?"),
        ("localhost:8000/docs", "did you mean http://localhost:8000/docs?"),
        ("127.0.0.1:8000", "did you mean http://127.0.0.1:8000?"),
        ("/var/www/docs", "not a full URL but a path"),
        ("./site", "not a full URL but a path"),
        ("site/docs", "not a full URL but a path"),
        (r"C:\Users\me\site", "a path on a disk"),
        (r"\\server\share", "a path on a disk"),
    ] {
        for line in ["seal site --force --base", "verify site --base", "relocate site --to"] {
            sandbox.run(&format!("{line} {base}")).exits(2).says(said);
        }
    }
    sandbox.run("verify site --base C:/site").exits(1).says("hint: the base is a path on a disk");
    for line in ["verify", "show", "diff site", "seal site --force --supersedes"] {
        sandbox.run(&format!("{line} example.org/docs")).exits(2).says("https://example.org/docs");
    }
    assert!(!sandbox.run("verify report.pdf").exits(2).stderr.contains("https://"));
}

#[test]
fn a_key_given_to_a_command_that_checks_points_to_trust() {
    let sandbox = site();
    for line in ["verify site --key signer.pub", "log verify log --key=k", "audit site --pubkey k"]
    {
        sandbox.run(line).exits(2).says("--trust names the public keys");
    }
    assert!(!sandbox.run("show site --key home").exits(2).stderr.contains("--trust"));
}

#[test]
fn a_symlink_in_the_place_of_the_seal_is_no_entry() {
    let sandbox = site();
    sandbox.shell("mv site/manifest.seal kept; ln -s ../kept site/manifest.seal").exits(0);
    assert_eq!(notes(&sandbox), [""; 0]);
    sandbox.seal("site");
    assert_eq!(notes(&sandbox), [""; 0]);
    assert!(sandbox.path("site/manifest.seal").is_symlink());
}

#[test]
fn a_seal_is_exempt_only_at_its_own_path() {
    let sandbox = site();
    let script = "cd site; cp manifest.seal .manifest.seal.x7Qp2z
        mv manifest.seal a/index.html; ln -s a/index.html manifest.seal";
    sandbox.shell(script).exits(0);
    assert_eq!(problems(&sandbox), ["added .manifest.seal.x7Qp2z", "added a/index.html"]);
    sandbox
        .run(&format!("seal site --base {BASE} --force"))
        .exits(2)
        .says("symlink to a/index.html");

    sandbox
        .shell("cd site; rm .manifest.seal.* manifest.seal; mv a/index.html ../out.seal")
        .exits(0);
    sandbox.write("site/manifest.seal", [&sandbox.read("out.seal")[..16], b"<script>"].concat());
    sandbox.run("verify site --seal out.seal").exits(1).says("added: manifest.seal");
}

#[test]
fn a_reference_that_reaches_an_excluded_file_through_a_symlink_is_noted() {
    for (reference, is_noted) in [
        ("latest/app.js", true),
        ("latest/old/app.js", true),
        ("latest/draft/", true),
        ("latest/kept.js", false),
    ] {
        let page = format!("<a href={reference}>");
        let sandbox = Sandbox::with(&[
            ("site/index.html", &page),
            ("site/v1/app.js", ""),
            ("site/v2/app.js", ""),
            ("site/v2/kept.js", ""),
            ("site/v2/draft/index.html", ""),
        ]);
        sandbox.shell("ln -s v2 site/latest; ln -s ../v1 site/v2/old").exits(0);
        sandbox
            .run(&format!("seal site --base {BASE} --exclude /v*/app.js --exclude /v2/draft"))
            .exits(0);
        assert_eq!(
            notes(&sandbox),
            Vec::from_iter(is_noted.then_some("excluded-target index.html"))
        );
    }
}

#[test]
fn a_name_that_is_not_utf_8_cannot_hide_behind_a_file_that_spells_its_escapes() {
    let sandbox = site();
    let names = ["a", "b", "c", "d", "e", "f", "g", "h"];
    names.iter().for_each(|name| sandbox.write(&format!("site/{name}\\xff"), ""));
    sandbox.seal("site");
    sandbox
        .shell(r#"for name in a b c d e f g h; do : > "site/$name$(printf '\377')"; done"#)
        .exits(0);
    assert_eq!(problems(&sandbox), names.map(|name| format!("changed {name}\\xff")));
}

#[test]
fn a_doi_is_refused_as_a_base_and_is_no_mistake_in_a_log() {
    let sandbox = Sandbox::with(&[("site/a.html", "<a href=b.csv>")]);
    for doi in [
        "https://doi.org/10.1234/x",
        "http://DX.doi.org/10.1234/x/",
        "https://hdl.handle.net/10.1234/x",
    ] {
        for line in [
            format!("site --base {doi}"),
            format!("site/a.html --base {doi}"),
            format!("site --base {BASE} --mirror {doi}"),
        ] {
            sandbox.run(&format!("seal {line}")).exits(2).says("--claim doi=10.1234/x`");
        }
    }
    sandbox.run(&format!("seal site --base {BASE} --claim doi=10.1234/x")).exits(0);
    sandbox.run("log add log --reference https://doi.org/10.1234/x").exits(0);
}
