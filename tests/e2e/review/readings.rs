//! An audit reads most documents once, and finds what two readings would find.

use std::sync::atomic::{AtomicU64, Ordering};

use refseal_manifest::bundle::Bundle;
use refseal_manifest::{Progress, Settings};
use refseal_review::{Audit, AuditOptions, Keep};

use super::{links, listed, sealed, site};
use crate::support::BASE;

struct Total(AtomicU64);

impl Progress for Total {
    fn start(&self, total: u64) {
        self.0.store(total, Ordering::Relaxed);
    }
}

#[test]
fn only_a_document_whose_assumption_fails_is_read_again() {
    let sandbox = site(&[
        ("a.html", &(links(&["z.html#end", "#own", "gone.html"]) + "<p ID=\"own\">")),
        ("b.html", &links(&["z.html#absent"])),
        ("c.html", &links(&["#absent"])),
        ("z.html", &format!("{0}<p class=\"x\" id=\"end\">{0}", "<p>text</p>".repeat(20))),
    ]);
    let bundle = Bundle::open(sandbox.path("site")).unwrap();
    let settings = Settings::at(bundle.location(Some(BASE)).unwrap());
    let (again, mut found) = (Total(u64::MAX.into()), Vec::new());
    let audit = Audit::unsealed(&bundle, settings, None, Keep::Counts, &()).unwrap();
    let audited = audit.examine(AuditOptions::default(), &again, |it| {
        found.push(format!("{} {}", it.document, it.kind.name()));
    });
    assert_eq!(audited.unwrap().counts.bindings, 5);
    assert_eq!(found, ["a.html dangling", "b.html missing-fragment", "c.html missing-fragment"]);
    assert_eq!(again.0.into_inner(), 2);
}

#[test]
fn a_listed_file_that_the_seal_lacks_is_not_taken_for_sealed() {
    let sandbox = sealed(&[("a.html", "<script src=z.js></script>")]);
    sandbox.write("site/z.js", "");
    let run = sandbox.run(&format!("audit site --base {BASE} --json")).exits(1);
    assert_eq!(listed(&run.json()["findings"], &["kind", "reference"]), ["unsealed-resource z.js"]);
}

#[test]
fn the_findings_of_one_line_come_in_the_order_of_the_document() {
    let sandbox = site(&[("a.html", "<a href=z></a><a href=m></a><a href=z></a>\n<a href=b></a>")]);
    assert_eq!(super::found(&sandbox, "site"), ["dangling z", "dangling m", "dangling b"]);
}
