//! How each vector is made, and the verdict that it must get.

use serde_cbor::Value;

use super::scene::{LIST, SEAL, Scene};
use crate::support::BASE;
use crate::support::forge::{At, encode, number, text};

pub type Recipe = (&'static str, &'static str, fn(&mut Scene));

pub fn all() -> impl Iterator<Item = &'static Recipe> {
    [VALID, FILES, TRUST, DAMAGED, MISSTATED, DISHONEST, EXCERPTS].into_iter().flatten()
}

fn binding(reference: &str, target: &str) -> Value {
    Value::Array(vec![text(reference), text(target)])
}

fn unread(reason: &str) -> Value {
    Value::Map([(text("unread"), text(reason))].into())
}

impl Scene {
    /// Adds a document that does not parse, and signs this reason for it in this format.
    fn unread_as(&mut self, version: usize, reason: &str) -> &mut Self {
        self.shell("echo '<a>' > broken.xml").seal("");
        self.forge(|forgery| {
            *forgery.statement.at("version") = number(version);
            *forgery.statement.at("revision") = number(version);
            *forgery.entry("broken.xml")[0].at("treatment") = unread(reason);
        })
    }
}

/// Flips a bit of the first byte of `needle`.
fn flip(bytes: &mut [u8], needle: &[u8]) {
    bytes[bytes.windows(needle.len()).position(|window| window == needle).unwrap()] ^= 1;
}

const VALID: &[Recipe] = &[
    ("valid-folder", "A folder at its signed base.", |_| {}),
    ("valid-location-unchecked", "The verifier is not told where the folder was found.", |s| {
        s.only("bundle").notes("unchecked-location");
    }),
    (
        "valid-base-spelled-otherwise",
        "The base is given in capitals, with its port and no final slash.",
        |s| {
            s.only("bundle --base HTTPS://EXAMPLE.ORG:443/docs");
        },
    ),
    ("valid-default-base", "The signer gave no base.", |s| {
        s.run(&format!("seal vector/bundle --seal {SEAL} --key author --force"));
        s.only("bundle").notes("unchecked-location");
    }),
    ("valid-document", "A bundle that is one document.", |s| {
        s.run(&format!(
            "seal vector/bundle/{LIST} --seal {SEAL} --base {BASE} --key author --force"
        ));
        s.only(&format!("bundle/{LIST} --base {BASE}list.xml"));
    }),
    ("valid-odd-names", "Names that are percent-encoded in their addresses.", |s| {
        s.shell("cp data/list.xml 'data/a b#%41é.xml'").seal("");
    }),
    ("valid-no-target", "A reference that RFC 3986 cannot resolve is bound with a reason.", |s| {
        s.shell(r#"echo '<a xmlns:x="http://www.w3.org/1999/xlink" x:href="a b"/>' > odd.xml"#)
            .seal("");
    }),
    ("valid-exclusions", "Files under signed exclusions come and go.", |s| {
        s.seal("--exclude *.log --exclude /tmp")
            .shell("mkdir tmp; echo x | tee tmp/a data/run.log data/Thumbs.db");
    }),
    (
        "valid-symlink",
        "A symlink inside the bundle is sealed as the folder that it leads to.",
        |s| {
            s.shell("ln -s data latest").seal("");
        },
    ),
    ("valid-symlink-outside", "A symlink that leaves the bundle is sealed by its text.", |s| {
        s.shell("ln -s ../elsewhere out").seal("");
        s.notes("unfollowed-link");
    }),
    ("valid-unread", "A document that does not parse is sealed as bytes.", |s| {
        s.shell("echo '<a>' > broken.xml").seal("");
        s.notes("unread");
    }),
    ("valid-unread-code", "Format 2 signs a code for a document that does not parse.", |s| {
        s.unread_as(2, "damaged").notes("unread");
    }),
    ("valid-unread-sentence", "The sentence that format 1 signs for it is never compared.", |s| {
        s.unread_as(1, "some parser once said so").notes("unread");
    }),
    ("valid-bytes-only", "The signer asked that a document not be read.", |s| {
        s.seal("--bytes-only *.xml");
        s.notes("bytes-only");
    }),
    ("valid-overridden-rules", "Every format is resolved by RFC 3986.", |s| {
        s.seal("--rules rfc3986");
        s.notes("overridden-rules");
    }),
    ("valid-supersedes", "A seal that names the one before it.", |s| {
        s.seal(&format!("--supersedes {SEAL}"));
    }),
    ("valid-other-writer", "Another writer's salts and blocks.", |s| {
        s.forge(|_| {});
    }),
    ("valid-algorithm-19", "The algorithm is named as RFC 9864 names it.", |s| {
        s.forge(|forgery| forgery.algorithm = -19);
    }),
];

const FILES: &[Recipe] = &[
    ("file-changed", "A file has other bytes of the same length.", |s| {
        s.shell(r"printf 'one\nTWO\n' > notes.txt");
        s.fails("changed");
    }),
    ("file-missing", "A file is gone.", |s| {
        s.shell("rm notes.txt");
        s.fails("missing");
    }),
    ("file-added", "A file is there that the seal does not list.", |s| {
        s.shell("echo x > data/extra.txt");
        s.fails("added");
    }),
    ("file-renamed", "A file has another name.", |s| {
        s.shell("mv notes.txt data/notes.txt");
        s.fails("added missing");
    }),
    ("file-named-as-seal", "A file that is no seal has the seal's name.", |s| {
        s.shell("echo x > manifest.seal");
        s.fails("added");
    }),
    ("file-symlink-changed", "A symlink that is not followed has other text.", |s| {
        s.shell("ln -s ../elsewhere out").seal("").shell("rm out; ln -s ../other out");
        s.notes("unfollowed-link").fails("changed");
    }),
    ("moved", "The same bytes at another base.", |s| {
        s.only("bundle --base https://example.org/other/").fails("base-mismatch")
    }),
    ("wrong-id", "Another seal is demanded.", |s| {
        s.with(&format!("--id {}", "0".repeat(64))).fails("wrong-seal")
    }),
];

const TRUST: &[Recipe] = &[
    ("valid-two-signers", "Two people sign, and two must.", |s| {
        s.cosign().trust(&[("author@example.org", "author"), ("reviewer@example.org", "reviewer")]);
        s.with("--threshold 2");
    }),
    ("trust-unknown-signer", "The signer's key is not listed.", |s| {
        s.trust(&[("reviewer@example.org", "reviewer")]);
        s.fails("untrusted");
    }),
    (
        "trust-expired",
        "The key expired after the time that the seal claims, and no timestamp proves that time.",
        |s| {
            s.trust(&[("author@example.org valid-before=\"20260601\"", "author")]);
            s.fails("untrusted");
        },
    ),
    ("trust-other-namespace", "The key is allowed for git only.", |s| {
        s.trust(&[("author@example.org namespaces=\"git\"", "author")]);
        s.fails("untrusted");
    }),
    ("trust-too-few", "One person signs, and two must.", |s| {
        s.with("--threshold 2").fails("threshold")
    }),
    ("trust-one-person-two-keys", "Two keys sign, but they share a principal.", |s| {
        s.cosign().trust(&[("author@example.org", "author"), ("author@example.org", "reviewer")]);
        s.with("--threshold 2").fails("threshold");
    }),
];

const DAMAGED: &[Recipe] = &[
    ("damaged-empty", "The seal has no bytes.", |s| s.damage(Vec::clear).fails("malformed")),
    ("damaged-magic", "The magic is not refseal's.", |s| {
        s.damage(|bytes| flip(bytes, b"refseal")).fails("malformed")
    }),
    ("damaged-version", "The unsigned version differs from the signed one.", |s| {
        s.damage(|bytes| bytes[8] = 3).fails("malformed")
    }),
    ("damaged-head-cut", "The seal ends inside its envelope.", |s| {
        s.damage(|bytes| bytes.truncate(100)).fails("malformed")
    }),
    ("damaged-body-cut", "The seal lacks its last byte.", |s| {
        s.damage(|bytes| bytes.truncate(bytes.len() - 1)).fails("malformed")
    }),
    ("damaged-trailing-byte", "A byte follows the last block.", |s| {
        s.damage(|bytes| bytes.push(0)).fails("malformed")
    }),
    ("damaged-base", "The statement's base is altered.", |s| {
        s.damage(|bytes| flip(bytes, b"example.org")).fails("bad-signature")
    }),
    ("damaged-block", "A bit of the last block is flipped.", |s| {
        s.damage(|bytes| *bytes.last_mut().unwrap() ^= 1).fails("bad-signature")
    }),
];

const MISSTATED: &[Recipe] = &[
    ("statement-no-base", "The statement leaves the base out.", |s| {
        s.misstate(|it| it.without("base")).fails("base-not-covered")
    }),
    ("statement-wrong-root", "The root is not that of the leaves.", |s| {
        s.misstate(|it| *it.at("root") = Value::Bytes(vec![0; 32])).fails("malformed");
    }),
    ("statement-wrong-count", "The number of bindings is wrong.", |s| {
        s.misstate(|it| *it.at("bindings") = number(9)).fails("malformed")
    }),
    ("statement-wrong-size", "The blocks are larger than stated.", |s| {
        s.misstate(|it| *it.at("size") = number(9)).fails("malformed")
    }),
    ("statement-unknown-field", "The statement has a key that no rule names.", |s| {
        s.misstate(|it| *it.at("comment") = text("x")).fails("malformed");
    }),
    ("statement-revision-zero", "A reader revision that never existed.", |s| {
        s.misstate(|it| *it.at("revision") = number(0)).fails("malformed")
    }),
    ("statement-later-revision", "A reader revision from the future.", |s| {
        s.misstate(|it| *it.at("revision") = number(9999)).cannot_be_judged()
    }),
    ("statement-later-field", "A later format has a field that is not known yet.", |s| {
        s.misstate(|statement| {
            let Value::Map(fields) = statement else { panic!("a statement is a map") };
            fields.extend([(text("version"), number(9999)), (text("new field"), number(1))]);
        })
        .cannot_be_judged()
    }),
    ("statement-not-canonical", "The statement is a map of indefinite length.", |s| {
        s.forge_whole(|forgery, key| {
            let body = forgery.settle();
            [forgery.head([&[0xbf], &encode(&forgery.statement)[1..], &[0xff]].concat(), key), body]
                .concat()
        })
        .fails("malformed");
    }),
    ("statement-as-checkpoint", "The envelope has a checkpoint's content type.", |s| {
        s.forge(|forgery| forgery.content_type = "application/vnd.refseal.checkpoint+cbor")
            .fails("malformed");
    }),
    ("entries-unsorted", "The entries are not in the order of their paths.", |s| {
        s.forge(|forgery| forgery.entries.swap(0, 1)).fails("malformed")
    }),
    ("entries-duplicate", "One path has two entries.", |s| {
        s.forge(|forgery| forgery.entries.push(forgery.entries[2].clone())).fails("malformed")
    }),
    ("entries-path-outside", "A path climbs out of the bundle.", |s| {
        s.forge(|forgery| *forgery.entry(LIST)[0].at("path") = text("../list.xml"))
            .fails("malformed");
    }),
];

const DISHONEST: &[Recipe] = &[
    (
        "dishonest-default-base",
        "The signer gave no base, and a signed reference leaves the bundle.",
        |s| {
            s.shell(r#"echo '<a xmlns:x="http://www.w3.org/1999/xlink" x:href="../x"/>' > up.xml"#);
            s.run(&format!(
                "seal vector/bundle --seal {SEAL} --base https://bundle.invalid/ --key author --force"
            ));
            s.only("bundle").notes("unchecked-location").forge(|forgery| {
                *forgery.statement.at("source") = text("default");
                for path in [LIST, "index.html", "up.xml"] {
                    *forgery.group(path, 0).at("source") = text("default");
                }
            });
            s.fails("base-not-covered");
        },
    ),
    ("dishonest-no-base", "A reference is signed with its target and no base.", |s| {
        s.forge(|forgery| forgery.group(LIST, 1).without("base")).fails("base-not-covered");
    }),
    (
        "dishonest-wrong-address",
        "A document is signed as if it lay elsewhere, with targets to match.",
        |s| {
            s.forge(|forgery| {
                *forgery.group("index.html", 0).at("base") = text("https://example.net/index.html");
                forgery.group("index.html", 0).at("bindings").items()[0] =
                    binding(LIST, "https://example.net/data/list.xml");
            })
            .fails("base-not-covered");
        },
    ),
    (
        "dishonest-wrong-embedded-base",
        "An embedded base does not follow from its declaration.",
        |s| {
            s.forge(|forgery| {
                *forgery.group(LIST, 1).at("base") = text("https://example.net/");
                forgery.group(LIST, 1).at("bindings").items()[0] =
                    binding("item", "https://example.net/item");
            })
            .fails("base-not-covered");
        },
    ),
    (
        "dishonest-ignored-declaration",
        "A reference is bound to the address, though the document declares a base.",
        |s| {
            s.forge(|forgery| {
                forgery.entry(LIST)[1].items().pop();
                forgery
                    .group(LIST, 0)
                    .at("bindings")
                    .items()
                    .push(binding("item", "https://example.org/docs/data/item"));
            })
            .fails_when_read("base-not-covered");
        },
    ),
    (
        "dishonest-wrong-declaration",
        "The base is right, but the document does not declare it in these words.",
        |s| {
            s.forge(|forgery| *forgery.group(LIST, 1).at("declared") = text("./shelf/"))
                .fails_when_read("base-not-covered");
        },
    ),
    ("dishonest-wrong-target", "A target does not follow from its base and reference.", |s| {
        s.forge(|forgery| {
            forgery.group(LIST, 0).at("bindings").items()[0] =
                binding("../source", "https://example.org/source")
        })
        .fails("target-mismatch");
    }),
    ("dishonest-withheld-target", "A reference that resolves is signed as if it did not.", |s| {
        let none = Value::Map([(text("reason"), text("invalid"))].into());
        s.forge(|forgery| forgery.group(LIST, 0).at("bindings").items()[0].items()[1] = none)
            .fails("target-mismatch");
    }),
    ("dishonest-omitted-reference", "A reference of the document is not bound.", |s| {
        s.forge(|forgery| forgery.group(LIST, 0).at("bindings").items().clear())
            .fails_when_read("unbound-reference");
    }),
    ("dishonest-unread-code", "An unread document is signed with the wrong code.", |s| {
        s.unread_as(2, "encrypted").notes("unread").fails_when_read("malformed");
    }),
    ("dishonest-document-as-unread", "A document that parses is signed as unread.", |s| {
        s.forge(|forgery| {
            let [header, groups] = forgery.entry(LIST);
            *header.at("treatment") = unread("damaged");
            groups.items().clear();
        })
        .fails_when_read("unbound-reference");
    }),
    ("dishonest-document-as-bytes", "A document is signed as if it were of no format.", |s| {
        s.forge(|forgery| {
            let [header, groups] = forgery.entry(LIST);
            *header.at("treatment") = text("bytes");
            groups.items().clear();
        })
        .fails_when_read("unbound-reference");
    }),
    (
        "dishonest-invented-reference",
        "A reference is bound that the document does not hold.",
        |s| {
            s.forge(|forgery| {
                forgery
                    .group(LIST, 0)
                    .at("bindings")
                    .items()
                    .push(binding("x", "https://example.org/docs/data/x"))
            })
            .fails_when_read("invented-reference");
        },
    ),
    (
        "dishonest-wrong-rules",
        "An entry names other rules than its format's, with no override.",
        |s| {
            s.forge(|forgery| {
                *forgery.entry("index.html")[0].at("treatment").at("read").at("rules") =
                    text("rfc3986")
            })
            .fails_when_read("malformed");
        },
    ),
];

const EXCERPTS: &[Recipe] = &[
    ("valid-excerpt", "One file of three, with its proof.", |s| {
        s.excerpt();
    }),
    ("excerpt-as-whole", "An excerpt is offered as the whole bundle.", |s| {
        s.excerpt().only(&format!("bundle --base {BASE}")).fails("excerpt")
    }),
    ("excerpt-altered-entry", "An excerpt's entry is altered.", |s| {
        s.excerpt().damage(|bytes| flip(bytes, b"shelf")).fails("bad-signature")
    }),
    ("excerpt-changed-file", "An excerpt's file is changed.", |s| {
        s.excerpt().shell("echo >> data/list.xml");
        s.fails("changed");
    }),
    (
        "excerpt-claimed-for-full-seal",
        "A file is dropped from a full bundle, which is then called an excerpt.",
        |s| {
            s.shell("rm notes.txt");
            s.with("--excerpt").fails("missing");
        },
    ),
];
