//! DOCX, XLSX and PPTX.

use super::build::{rezip, zip};
use super::{Subject, fixture};
use crate::support::BASE;
use crate::support::reading::check;

#[test]
fn the_hyperlink_base_is_the_embedded_base() {
    assert_eq!(
        Subject::sealed("a.xlsx", fixture("register.xlsx")).lines(),
        [
            "xl/worksheets/_rels/sheet1.xml.rels: https://example.org/register -> https://example.org/register (embedded)",
            "xl/worksheets/_rels/sheet1.xml.rels: minutes.html -> https://example.net/records/2026/minutes.html (embedded)",
        ]
    );
}

#[test]
fn a_changed_hyperlink_base_is_explained() {
    let subject = Subject::sealed("a.xlsx", fixture("register.xlsx"));
    let problem =
        &subject.problems_of(rezip(&fixture("register.xlsx"), "records/2026", "other"))[0];
    assert_eq!(problem["members"][1], "docProps/app.xml");
    assert_eq!(problem["targets"][0]["new_target"], "https://example.net/other/minutes.html");
}

#[test]
fn words_fields_are_references_however_they_are_split() {
    let fields = r#"<w:body><w:fldSimple w:instr=' HYPERLINK "a.html" \l "top" \o "tip"'/>
        <w:fldSimple w:instr='HYPERLINK \l "bookmark"'/><w:fldSimple w:instr="PAGE"/>
        <w:fldChar w:fldCharType="begin"/><w:instrText>INCLUDEPICTURE "b</w:instrText>
        <w:instrText>.png" \d</w:instrText><w:fldChar w:fldCharType="end"/>"#;
    let lines =
        Subject::sealed("a.docx", rezip(&fixture("report.docx"), "<w:body>", fields)).lines();
    assert_eq!(
        lines[..2],
        [
            "word/document.xml: a.html#top -> ~/a.html#top (retrieval)",
            "word/document.xml: b.png -> ~/b.png (retrieval)",
        ]
    );
    assert_eq!(lines.len(), 8);
}

#[test]
fn what_was_pasted_as_a_link_names_its_file() {
    let field = r#"<w:body><w:fldSimple w:instr='LINK Excel.Sheet.12 "..\\a.xlsx" "Sheet1!R1C1" \a \f 4'/>"#;
    let lines =
        Subject::sealed("a.docx", rezip(&fixture("report.docx"), "<w:body>", field)).lines();
    assert_eq!(lines[0], r"word/document.xml: ..\a.xlsx -> https://example.org/a.xlsx (retrieval)");
}

#[test]
fn its_targets_move_with_the_file() {
    let Subject { sandbox, .. } = Subject::sealed("a.docx", fixture("report.docx"));
    let run = sandbox.run("verify a.docx --base https://example.net/a/b/").exits(1);
    run.says("meant https://example.org/source/policy.txt, now means https://example.net/a/source/policy.txt");
}

#[test]
fn an_encrypted_one_is_unread() {
    let unread = Subject::sealed("a.docx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1 and so on").unread();
    assert_eq!(unread, ["a.docx: it is encrypted, or in Office's older binary format"]);
}

#[test]
fn fragments_windows_paths_and_formulas_are_read() {
    ["office-fragments", "office-windows-paths", "excel-formula"].into_iter().for_each(check);
}

/// The targets of a package that has one part, with these elements and these hyperlinks.
fn targets(part: &str, elements: &str, hyperlinks: &[&str]) -> Vec<String> {
    let (folder, name) = part.rsplit_once('/').unwrap();
    let relationships = String::from_iter(hyperlinks.iter().enumerate().map(|(id, target)| {
        format!(
            "<Relationship Id='{id}' Type='a/hyperlink' Target='{target}' TargetMode='External'/>"
        )
    }));
    let package = zip(&[
        ("_rels/.rels", "<a/>".to_owned()),
        (
            part,
            format!(
                "<a xmlns:r='urn:a/relationships' xmlns:v='urn:schemas-microsoft-com:vml'>{elements}</a>"
            ),
        ),
        (&format!("{folder}/_rels/{name}.rels"), format!("<a>{relationships}</a>")),
    ]);
    let lines = Subject::sealed("a.docx", package).lines();
    lines
        .iter()
        .map(|line| line.split_once(" -> ").unwrap().1.replace(" (retrieval)", ""))
        .collect()
}

#[test]
fn a_relationship_is_bound_once_for_each_way_in_which_it_is_used() {
    let elements =
        "<hyperlink r:id='0' anchor='x'/><hyperlink r:id='0' anchor='y'/><hyperlink anchor='z'/>
        <hyperlink r:id='1' anchor='x'/><hlinkClick r:id='1'/><v:shape href='shape'/>";
    assert_eq!(
        targets("word/footnotes.xml", elements, &["a", "b", "unused"]),
        ["~/shape", "~/a#x", "~/a#y", "~/b", "~/b#x", "~/unused"]
    );
}

#[test]
fn drives_and_servers_are_files() {
    assert_eq!(
        targets(
            "word/document.xml",
            "",
            &[r"C:\a b\c.pdf", r"\\one\share\a", r"file:///\\two\share\a"]
        ),
        ["file:///C:/a%20b/c.pdf", "file://one/share/a", "file://two/share/a"]
    );
}

#[test]
fn a_formula_is_bound_only_if_its_address_is_text() {
    let formulas = [
        r#"IF(A1,hyperlink( "a""b" ),HYPERLINK("c/" &amp; "d","é"))"#,
        r#"HYPERLINK("[e.xlsx]Sheet1!A1")"#,
        r##"HYPERLINK("f/"&amp;A1)+HYPERLINK(A1,"g")+HYPERLINK("#Sheet1!A1")+MY.HYPERLINK("h")"##,
        r#"'HYPERLINK("i")'!A1&amp;"HYPERLINK(""j"")"&amp;HYPERLINK("k"#,
    ];
    let elements = formulas.map(|formula| format!("<f>{formula}</f>")).concat();
    assert_eq!(
        targets("xl/worksheets/sheet1.xml", &elements, &[]),
        ["~/a%22b", "~/c/d", "~/e.xlsx#Sheet1!A1"]
    );
}

#[test]
fn two_parts_for_properties_must_agree() {
    let unread = |other: &str| {
        let root = "<a><Relationship Type='a/extended-properties' Target='one.xml'/>
            <Relationship Type='a/extendedProperties' Target='two.xml'/></a>";
        Subject::sealed(
            "a.pptx",
            zip(&[("_rels/.rels", root), ("one.xml", "<a/>"), ("two.xml", other)]),
        )
        .unread()
    };
    assert_eq!(unread("<b/>"), [""; 0]);
    assert_eq!(
        unread("<HyperlinkBase>b/</HyperlinkBase>"),
        ["a.pptx: its two parts for properties differ on the hyperlink base"]
    );
}

#[test]
fn a_formula_may_name_another_workbook() {
    let formulas = [
        r"[a.xlsx]Sheet1!A1+'..\in\[b c.xlsx]It''s'!A1:B2",
        r"SUM('C:\data\[d.xlsx]S'!A:A,'e.xlsx'!Total)",
        r#"[1]Sheet1!A1+'[2]A b'!A1+Table[no]+Table[[no],[no]]+[@no]+'No sheet'!A1&amp;"[no]S!A1""#,
    ];
    let elements = formulas.map(|formula| format!("<f>{formula}</f>")).concat();
    let mut found = targets("xl/worksheets/sheet1.xml", &elements, &[]);
    found.sort();
    assert_eq!(
        found,
        ["file:///C:/data/d.xlsx", "https://example.org/in/b%20c.xlsx", "~/a.xlsx", "~/e.xlsx"]
    );
}

#[test]
fn a_workbook_with_a_backslash_in_a_name_is_unread_and_the_rest_is_sealed() {
    let sandbox = crate::review::site(&[("a.html", "<a href=b.xlsx>")]);
    sandbox.write("site/b.xlsx", zip(&[("_rels/.rels", "<a/>"), (r"xl\workbook.xml", "<a/>")]));
    sandbox.seal("site").says("b.xlsx: unread").says("backslash");
    assert_eq!(sandbox.bindings("site/manifest.seal").len(), 1);
    assert_eq!(
        sandbox.run(&format!("verify site --base {BASE} --json")).exits(0).kinds("notes"),
        ["unread"]
    );
}

/// Why a Word document with this at the start of its body is unread.
fn flaws(body: &str) -> Vec<String> {
    let document = rezip(&fixture("report.docx"), "<w:body>", &format!("<w:body>{body}"));
    Subject::sealed("a.docx", document).unread()
}

#[test]
fn an_element_with_no_link_is_checked_each_time_under_the_prefixes_around_it() {
    let declared = r#"<p xmlns:q="urn:a" xmlns:z="urn:b"><e q:a="1" z:a="2"/></p>"#;
    assert_eq!(flaws(&declared.repeat(2)), [""; 0]);
    for (later, flaw) in [
        (r#"<e q:a="1" z:a="2"/>"#, "an undeclared namespace prefix"),
        (r#"<p xmlns:q="urn:a" xmlns:z="urn:a"><e q:a="1" z:a="2"/></p>"#, "a repeated attribute"),
        (r#"<e a="&none;"/>"#, "an undeclared entity"),
        ("<e 1a='1'/>", "a name that XML forbids"),
    ] {
        let found = flaws(&format!("{declared}{later}"));
        assert!(found.first().is_some_and(|first| first.contains(flaw)), "{later}: {found:?}");
    }
}

#[test]
fn a_flaw_far_into_a_part_has_its_line_and_column() {
    let place = |body: &str| flaws(body)[0].rsplit_once(" at line ").unwrap().1.to_owned();
    let line: usize = place("\n<e a/>").strip_suffix(", column 1").unwrap().parse().unwrap();
    let (lines, long_tag) =
        ("<e/>\n".repeat(40_000), format!("<e b='{}' a/>", "x".repeat(200_000)));
    let body = format!("\n{lines}{}{long_tag}", "é".repeat(70_000));
    assert_eq!(place(&body), format!("{}, column 70001", line + 40_000));
}
