//! The vectors of mirrors and unserved files.

use super::recipes::Recipe;
use super::scene::Scene;
use crate::support::BASE;
use crate::support::forge::{At, number, text};

const MIRROR: &str = "https://mirror.example/copy/";

impl Scene {
    /// Signs these mirrors, whatever they do.
    fn mirrors(&mut self, mirrors: &[&str]) -> &mut Self {
        let mirrors: Vec<_> = mirrors.iter().map(|mirror| text(mirror)).collect();
        self.forge(|forgery| *forgery.statement.at("mirrors") = mirrors.into())
    }

    fn at(&mut self, base: &str) -> &mut Self {
        self.only(&format!("bundle --base {base}"))
    }

    /// Adds a document with this reference, under RFC 3986, and seals the bundle again.
    fn linking(&mut self, reference: &str, options: &str) -> &mut Self {
        let link = format!("<a xmlns:x='http://www.w3.org/1999/xlink' x:href='{reference}'/>");
        self.sandbox.write("vector/bundle/link.xml", link);
        self.seal(options);
        self
    }
}

pub const RECIPES: &[Recipe] = &[
    ("valid-mirror", "The folder is found at a signed mirror.", |s| {
        s.seal(&format!("--mirror {MIRROR} --mirror https://example.net/"));
        s.at(MIRROR);
    }),
    ("valid-mirror-left-behind", "An absolute reference leads from the mirror to the base.", |s| {
        s.linking(&format!("{BASE}notes.txt"), &format!("--mirror {MIRROR}")).at(MIRROR);
    }),
    (
        "valid-mirror-same-outside",
        "A reference leaves the bundle for the same target at both.",
        |s| {
            s.linking("../up", "--mirror https://example.org/other/")
                .at("https://example.org/other/");
        },
    ),
    ("valid-mirror-excerpt", "An excerpt is found at a mirror of its bundle.", |s| {
        s.seal(&format!("--mirror {MIRROR}"));
        s.at(MIRROR).excerpt();
    }),
    ("mirror-unsigned", "The folder is found at neither its base nor its mirror.", |s| {
        s.seal(&format!("--mirror {MIRROR}"));
        s.at("https://mirror.example/").fails("base-mismatch");
    }),
    ("mirror-retargets", "A reference has another outside target at a signed mirror.", |s| {
        s.linking("../up", "").mirrors(&[MIRROR]).at(MIRROR).fails("bad-mirror");
    }),
    ("mirror-retargets-elsewhere", "Such a seal fails at its base too.", |s| {
        s.linking("../up", "").mirrors(&[MIRROR]).fails("bad-mirror");
    }),
    (
        "mirror-loses-bundle",
        "A path from the root keeps its target, which is not the mirror's.",
        |s| {
            s.linking("/docs/notes.txt", "")
                .mirrors(&["https://example.org/other/"])
                .forge(|forgery| *forgery.statement.at("revision") = number(2))
                .fails("bad-mirror");
        },
    ),
    ("valid-mirror-from-root", "From revision 3, such a path may lead to the base.", |s| {
        s.linking("/docs/notes.txt", "--mirror https://example.org/other/")
            .at("https://example.org/other/");
    }),
    ("mirror-no-target", "A relative reference has no target to compare at a mirror.", |s| {
        s.linking("a b", "").mirrors(&[MIRROR]).fails("bad-mirror");
    }),
    ("mirror-unread", "A seal with a mirror has a document whose references are unknown.", |s| {
        s.seal("--bytes-only *.xml");
        s.mirrors(&[MIRROR]).notes("bytes-only").fails("bad-mirror");
    }),
    ("mirror-unsorted", "The mirrors are not sorted.", |s| {
        s.mirrors(&[MIRROR, "https://example.net/"]).fails("malformed");
    }),
    ("mirror-none", "The list of mirrors is empty.", |s| s.mirrors(&[]).fails("malformed")),
    ("mirror-is-base", "The base is among the mirrors.", |s| s.mirrors(&[BASE]).fails("malformed")),
    ("mirror-no-folder", "A folder's mirror lacks its final slash.", |s| {
        s.mirrors(&["https://mirror.example/copy"]).fails("malformed");
    }),
    ("mirror-revision-1", "A seal with a mirror claims readers that find less.", |s| {
        s.mirrors(&[MIRROR])
            .forge(|it| *it.statement.at("revision") = number(1))
            .fails("malformed");
    }),
    ("valid-unserved", "A file that a host need not serve.", |s| {
        s.seal("--unserved notes.txt");
    }),
    ("valid-unserved-document", "The links of an unserved document are not in the seal.", |s| {
        s.linking("../hidden", "--unserved *.xml");
    }),
    ("unserved-missing", "In a folder, such a file must be there.", |s| {
        s.seal("--unserved notes.txt").shell("rm notes.txt");
        s.fails("missing");
    }),
    ("unserved-format-1", "Format 1 has no unserved files.", |s| {
        s.seal("--unserved notes.txt");
        s.forge(|it| {
            ["version", "revision"].into_iter().for_each(|key| *it.statement.at(key) = number(1))
        });
        s.fails("malformed");
    }),
];
