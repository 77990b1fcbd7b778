//! `audit --sarif`.

use serde_json::Value;

use super::site;
use crate::support::{BASE, Run, Sandbox};

/// A sealed site with a finding at each level, one that is undecided, and a changed file.
fn project() -> Sandbox {
    let mail = "MIME-Version: 1.0\nContent-Type: text/html\n\n<img src=cid:gone>";
    let sandbox = site(&[("a é#.html", "<a href=old>"), ("m.eml", mail), ("x.pdf", "%PDF-1.7")]);
    sandbox.write("known.json", sandbox.run(&format!("audit site --base {BASE} --json")).stdout);
    let page =
        "\n<a href=old>\n<img src=https://a.test/>\n<script src='https://b.test/?[x](1){0}'>";
    sandbox.write("site/a é#.html", page);
    sandbox.write("site/notes.txt", "");
    sandbox.seal("site");
    sandbox.write("site/notes.txt", "changed");
    sandbox
}

const GATE: &str = "--deny unsealed-resource --allow https://a.test/ --baseline known.json";

/// Each result as `rule level state uri line`.
fn results(sandbox: &Sandbox, file: &str) -> Vec<String> {
    let log: Value = serde_json::from_slice(&sandbox.read(file)).unwrap();
    let line = |result: &Value| {
        let place = &result["locations"][0]["physicalLocation"];
        let (uri, line) = (&place["artifactLocation"]["uri"], &place["region"]["startLine"]);
        let fields = [&result["ruleId"], &result["level"], &result["baselineState"], uri, line];
        fields.map(Value::to_string).join(" ").replace('"', "")
    };
    log["runs"][0]["results"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn the_log_has_all_that_fails_the_audit_at_paths_from_the_working_folder() {
    let sandbox = project();
    sandbox.run(&format!("audit ./site/ {GATE} --sarif a.sarif")).exits(1);
    let expected = [
        "undecided error new site/ null",
        "verification error new site/ null",
        "unsealed-resource error new site/a%20%C3%A9%23.html 4",
        "unread warning new site/x.pdf null",
    ];
    assert_eq!(results(&sandbox, "a.sarif"), expected);
    let log = sandbox.read("a.sarif");
    assert!(String::from_utf8_lossy(&log).contains(r"?\\[x\\](1){{0}}"));
    sandbox.shell(&format!("$REFSEAL audit $PWD/site {GATE} --sarif a.sarif --json")).exits(1);
    assert!(sandbox.read("a.sarif") == log);

    sandbox.shell("tar cf a.tar -C site 'a é#.html'; cp site/a*.html one.html").exits(0);
    for (bundle, place) in [("a.tar", "a.tar null"), ("one.html", "one.html 3")] {
        sandbox.run(&format!("audit {bundle} --sarif a.sarif")).exits(0);
        let expected = format!("unsealed-resource warning null {place}");
        assert!(results(&sandbox, "a.sarif").contains(&expected), "{bundle}");
    }
}

#[test]
fn past_what_github_accepts_the_denied_findings_come_first_and_the_rest_are_counted() {
    let links: String = (0..25_000).map(|number| format!("<a href={number}>")).collect();
    let sandbox = site(&[("a.html", &links), ("b.html", "<img src=https://a.test/>")]);
    sandbox.run("audit site --deny unsealed-resource --sarif a.sarif --limit 0").exits(1);
    let results = results(&sandbox, "a.sarif");
    assert_eq!(results.len(), 25_000);
    assert_eq!(results[0], "unsealed-resource error null site/b.html 1");
    assert_eq!(results[24_999], "left-out warning null site/ null");
    assert!(String::from_utf8_lossy(&sandbox.read("a.sarif")).contains("2 more results"));
}

#[test]
fn it_replaces_only_an_earlier_log() {
    let sandbox = project();
    let known = sandbox.read("known.json");
    sandbox.run("audit site --sarif known.json").exits(2).says("not replaced").says("--sarif");
    sandbox.run("audit site --sarif site/a.sarif").exits(2).says("is in the bundle");
    sandbox.run("audit site --sarif a --html ./a").exits(2).says("name the same file");
    assert!(sandbox.read("known.json") == known && !sandbox.path("a").exists());
}

#[test]
#[ignore = "needs Sarif.Multitool, from npm's @microsoft/sarif-multitool-linux"]
fn microsofts_validator_accepts_it() {
    let sandbox = project();
    sandbox.write("clean/index.html", "");
    sandbox.run(&format!("audit site {GATE} --sarif gate.sarif")).exits(1);
    sandbox.run("audit site --sarif plain.sarif").exits(1);
    sandbox.run("audit clean --sarif clean.sarif").exits(0);
    let log = String::from_utf8(sandbox.read("gate.sarif")).unwrap();
    sandbox.write("broken.sarif", log.replace("level", "height"));

    // It exits 0 whatever it finds.
    let mut command = sandbox.program("Sarif.Multitool");
    command.args(["validate", "gate.sarif", "plain.sarif", "clean.sarif", "broken.sarif"]);
    let run = Run::of(command.env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1")).exits(0);
    // It says nothing of a log that it cannot load. Of every other, it notes the lack of a home page.
    assert_eq!(run.stdout.matches("warning SARIF2005").count(), 4, "{run:?}");
    let errors: Vec<_> = run.stdout.lines().filter(|line| line.contains(": error ")).collect();
    assert!(!errors.is_empty() && errors.iter().all(|it| it.contains("broken.sarif")), "{run:?}");
}
