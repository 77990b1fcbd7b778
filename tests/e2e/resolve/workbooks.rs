//! Workbooks: what their cells say, and small ones that stand for very much.

use serde_json::json;

use super::check::{check, column};
use crate::formats::build::zip;
use crate::support::{LIMIT_MEMORY, Sandbox};

const NAMES: [&str; 3] = ["reference", "base", "target"];

fn ods(rows: &str) -> Vec<u8> {
    let header = NAMES.map(|name| ods_cell("", name)).concat();
    let content = format!(
        r#"<o:document-content><o:spreadsheet><t:table t:name="S">
        <t:table-row>{header}</t:table-row>{rows}</t:table></o:spreadsheet></o:document-content>"#
    );
    zip(&[("META-INF/manifest.xml", "<manifest/>"), ("content.xml", &content)])
}

fn ods_cell(attributes: &str, text: &str) -> String {
    format!(r#"<t:table-cell {attributes}><x:p>{text}</x:p></t:table-cell>"#)
}

fn ods_row(repeats: u64, cells: &str) -> String {
    format!(r#"<t:table-row t:number-rows-repeated="{repeats}">{cells}</t:table-row>"#)
}

/// Each of its `sheets` names the one part that has `rows`.
fn xlsx(sheets: usize, strings: &str, rows: &str) -> Vec<u8> {
    let related = |kind, target| {
        format!(r#"<R><Relationship Id="r" Type="x/{kind}" Target="{target}"/></R>"#)
    };
    let sheets: String = (0..sheets).map(|n| format!(r#"<sheet name="S{n}" r:id="r"/>"#)).collect();
    let header = NAMES.map(|name| format!(r#"<c t="inlineStr"><is><t>{name}</t></is></c>"#));
    let styles = r#"<S><numFmt numFmtId="164" formatCode="[$-409]d\.m\.yy h:mm"/>
        <numFmt numFmtId="165" formatCode="[Red]0 &quot;days&quot;"/><numFmt numFmtId="166" formatCode="[h]:mm"/>
        <cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="165"/><xf numFmtId="166"/></cellXfs></S>"#;
    zip(&[
        ("_rels/.rels", related("officeDocument", "/xl/workbook.xml")),
        ("xl/workbook.xml", format!("<workbook>{sheets}</workbook>")),
        ("xl/_rels/workbook.xml.rels", related("worksheet", "sheet.xml")),
        ("xl/styles.xml", styles.to_owned()),
        ("xl/sharedStrings.xml", format!("<sst>{strings}</sst>")),
        ("xl/sheet.xml", format!("<sheetData><row>{}</row>{rows}</sheetData>", header.concat())),
    ])
}

#[test]
fn a_cell_of_excel_is_its_stored_value() {
    let strings = "<si><r><t>a</t></r><r><t>&amp;b_x005F_x0041_</t></r><rPh><t>hint</t></rPh></si>";
    let cases = [
        (r#"<c t="s"><v>0</v></c>"#, "a&b_x0041_"),
        (r#"<c><v>7.0</v></c>"#, "7"),
        (r#"<c t="b"><v>1</v></c>"#, "true"),
        (r#"<c t="e"><f>x</f><v>#N/A</v></c>"#, "#N/A"),
        (r#"<c t="str"><f>x</f><v>g</v></c>"#, "g"),
        (r#"<c><f>x</f><v/></c>"#, "(a formula with no stored result)"),
        (r#"<c s="1"><v>43588</v></c>"#, "2019-05-03"),
        (r#"<c s="2"><v>43588.75</v></c>"#, "2019-05-03T18:00:00"),
        (r#"<c s="2"><v>0.5</v></c>"#, "12:00:00"),
        (r#"<c s="3"><v>43588</v></c>"#, "43588"),
        (r#"<c s="4"><v>1.5</v></c>"#, "1.5"),
    ];
    let rows = cases.map(|(cell, _)| format!("<row>{cell}</row>")).concat();
    let run = check(xlsx(1, strings, &rows), "--json");
    assert_eq!(column(&run, "reference"), json!(cases.map(|(_, text)| text)));
}

#[test]
fn repeats_in_opendocument_are_rows_and_cells_of_their_own() {
    let note = r#"<t:table-cell><o:annotation><x:p>note</x:p></o:annotation>
        <x:p>a<x:s x:c="2"/><x:a>b</x:a></x:p></t:table-cell>"#;
    let rows = [
        ods_row(2, &ods_cell(r#"t:number-columns-repeated="3""#, "http://a/")),
        ods_row(1000, r#"<t:table-cell t:number-columns-repeated="16384"/>"#),
        ods_row(1, note),
        ods_row(1_047_000, r#"<t:table-cell t:number-columns-repeated="16384"/>"#),
    ];
    let run = check(ods(&rows.concat()), "--json");
    assert_eq!(column(&run, "line"), json!([2, 3, 1004]));
    assert_eq!(column(&run, "reference"), json!(["http://a/", "http://a/", "a  b"]));
    assert_eq!(column(&run, "verdict")[1], "complete");
}

#[test]
fn a_small_workbook_that_stands_for_too_much_is_refused() {
    let wide = |columns: u64| ods_cell(&format!(r#"t:number-columns-repeated="{columns}""#), "x");
    let long = "x".repeat(1 << 20);
    let shared = r#"<row><c t="s"><v>0</v></c></row>"#.repeat(300);
    for (workbook, cause) in [
        (ods(&ods_row(1_000_000, &wide(99))), "cells in a workbook"),
        (ods(&ods_row(u64::MAX, &wide(1))), "rows in a workbook"),
        (ods(&ods_row(1, &wide(u64::MAX))), "columns in a sheet"),
        (ods(&ods_row(1_000_000, &ods_cell("", &long))), "bytes in a workbook"),
        (ods(&ods_row(1, &ods_cell("", r#"<x:s x:c="9000000000"/>"#))), "bytes in a row"),
        (ods(&"<a>".repeat(6000)), "levels of nesting"),
        (ods(&format!(r#"<t:table t:name="{long}"/>"#)), "bytes in a name"),
        (xlsx(2000, "", ""), "several of its sheets name the part"),
        (xlsx(10_001, "", ""), "sheets in a workbook"),
        (xlsx(1, &format!("<si><t>{long}</t></si>"), &shared), "bytes in a workbook"),
        (xlsx(1, "", r#"<row><c r="ZZZZZZ2"><v>1</v></c></row>"#), "columns in a sheet"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("table", workbook);
        for command in ["check", "log import log"] {
            sandbox
                .shell(&format!("{LIMIT_MEMORY}; $REFSEAL {command} table"))
                .exits(2)
                .says(cause);
        }
    }
}
