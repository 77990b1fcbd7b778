//! Making, deriving and comparing bases.

use refseal_core::{
    Base, BaseSource, Derivation, Rules, Unresolvable, has_password, is_same_document,
};
use serde_json::json;

use crate::base;

#[test]
fn a_refused_base_names_the_cause() {
    for (uri, rules, cause) in [
        ("example.org/docs", Rules::Rfc3986, "no scheme"),
        ("//example.org/a:b", Rules::Whatwg, "no scheme"),
        ("", Rules::Rfc1808, "no scheme"),
        ("https://example.org/a b", Rules::Rfc3986, "' ' is not allowed in the path"),
        ("https://example.org:x/", Rules::Rfc3986, "'x' is not allowed in the port"),
        ("https://example.org/%", Rules::Rfc2396, "two hex digits"),
        ("https://[::g]/", Rules::Rfc3986, "not an IP address"),
        ("https://exa mple.org/", Rules::Whatwg, "host or port"),
    ] {
        let error = Base::new(uri, BaseSource::Retrieval, rules).unwrap_err().to_string();
        assert!(error.contains(cause), "{uri}: {error}");
    }
}

#[test]
fn only_rfc1808_keeps_the_fragment_and_only_whatwg_normalises() {
    let uris = Rules::ALL.map(|rules| base("HTTP://A:80#f", rules).uri().to_owned());
    let plain = "HTTP://A:80";
    assert_eq!(uris, [plain, "HTTP://A:80#f", plain, plain, plain, "http://a/"]);
}

#[test]
fn an_address_may_contain_what_browsers_leave_unescaped() {
    for rules in Rules::ALL {
        let page = Base::located("https://a/[id]|/page", BaseSource::Retrieval, rules).unwrap();
        assert_eq!(page.embedded("x/").unwrap().resolve("y").unwrap(), "https://a/[id]|/x/y");
    }
}

#[test]
fn an_embedded_base_keeps_the_rules_and_the_encoding() {
    let page = base("https://a/b/c", Rules::Whatwg).with_encoding(encoding_rs::WINDOWS_1252);
    let embedded = page.embedded("../d/#f").unwrap();
    assert_eq!((embedded.uri(), embedded.source()), ("https://a/d/", BaseSource::Embedded));
    assert_eq!(embedded.resolve("?é").unwrap(), "https://a/d/?%E9");
    assert_eq!(page.embedded("//["), Err(Unresolvable::Invalid));
    let xml = base("https://a/", Rules::Rfc3986).with_encoding(encoding_rs::WINDOWS_1252);
    assert_eq!(xml.encoding(), encoding_rs::UTF_8);
}

#[test]
fn a_derived_base_has_only_the_source_that_its_derivation_can_give() {
    use BaseSource::{Default, Embedded, Encapsulating, Retrieval};
    let outer = base("https://a/b/", Rules::Whatwg);
    for (claimed, declared, uri, source) in [
        (Default, Some("../c#d"), "https://a/c", Embedded),
        (Encapsulating, None, "https://a/b/", Encapsulating),
        (Embedded, None, "https://a/b/", Retrieval),
    ] {
        let inner = Derivation::recorded(claimed, declared, Some("KOI8-R")).inside(&outer).unwrap();
        assert_eq!(
            (inner.uri(), inner.source(), inner.encoding_name()),
            (uri, source, Some("KOI8-R"))
        );
    }
    let unresolvable = Derivation::recorded(Embedded, Some("//["), None).inside(&outer);
    assert_eq!(unresolvable, Err(Unresolvable::Invalid));
}

#[test]
fn same_document_is_judged_after_resolving() {
    let page = base("https://a/b/c?q", Rules::Rfc3986);
    for reference in ["", "#s", "#not valid", "?q", "../b/c?q#s", "https://a/b/c?q"] {
        assert!(page.bind(reference).is_same_document(), "{reference}");
    }
    for reference in ["c", "?", ".", "https://A/b/c?q"] {
        assert!(!page.bind(reference).is_same_document(), "{reference}");
    }
    assert!(is_same_document("#s") && !is_same_document("c#s"));
}

#[test]
fn passwords_are_found_however_they_are_spelled() {
    for text in
        ["x://u:p@h", "//:p@h", "https:u:p@h", " \\\\u:\tp@h", "HTTP:///u:p@[", "//u\\x:p@h"]
    {
        assert!(has_password(text), "{text:?}");
    }
    for text in ["//u@h:1", "//u:@h", "mailto:a:b@c", "/a:b@c", "//h/a:b@c", "//h?a:b@c"] {
        assert!(!has_password(text), "{text:?}");
    }
    assert!(base("https://u:p@h/", Rules::Whatwg).has_password());
}

#[test]
fn signed_names_are_the_printed_names() {
    for rules in Rules::ALL {
        assert_eq!(json!(rules), rules.to_string());
        assert_eq!(rules.name().to_uppercase().parse(), Ok(rules));
    }
    for source in BaseSource::ALL {
        assert_eq!(json!(source), source.to_string());
    }
    assert_eq!(json!(Unresolvable::OpaqueBase), "opaque-base");
    assert!("3986".parse::<Rules>().unwrap_err().to_string().contains("rfc3986-nonstrict, whatwg"));
}
