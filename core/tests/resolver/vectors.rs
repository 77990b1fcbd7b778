//! The tables that the standards print.

use std::path::PathBuf;

use refseal_core::{Base, BaseSource, Rules};
use serde_json::Value;

use crate::{base, resolve_slowly};

/// Checks every row, and counts them.
fn table(json: &str, rules: Rules) -> usize {
    let table: Value = serde_json::from_str(json).unwrap();
    let cases = table["cases"].as_array().unwrap();
    for case in cases {
        let text = |key: &str| case[key].as_str();
        let nonstrict = text("target_nonstrict").filter(|_| rules == Rules::Rfc3986Nonstrict);
        let expected = nonstrict.or(text("target")).unwrap();
        let (base, reference) = (base(text("base").unwrap(), rules), text("reference").unwrap());
        assert_eq!(base.resolve(reference).as_deref(), Ok(expected), "{case}");
        assert_eq!(resolve_slowly(&base, reference).as_deref(), Some(expected), "{case}");
    }
    cases.len()
}

#[test]
fn rfc1630() {
    assert_eq!(table(include_str!("../vectors/rfc1630.json"), Rules::Rfc1630), 10);
}

#[test]
fn rfc1808() {
    assert_eq!(table(include_str!("../vectors/rfc1808.json"), Rules::Rfc1808), 39);
}

#[test]
fn rfc2396() {
    assert_eq!(table(include_str!("../vectors/rfc2396.json"), Rules::Rfc2396), 42);
}

#[test]
fn rfc3986() {
    for rules in [Rules::Rfc3986, Rules::Rfc3986Nonstrict] {
        assert_eq!(table(include_str!("../vectors/rfc3986.json"), rules), 42);
    }
}

#[test]
#[ignore = "needs urltestdata.json of web-platform-tests in the folder $REFSEAL_VECTORS"]
fn whatwg() {
    let folder = PathBuf::from(std::env::var_os("REFSEAL_VECTORS").expect("REFSEAL_VECTORS"));
    let json = std::fs::read(folder.join("urltestdata.json")).unwrap();
    let cases: Vec<Value> = serde_json::from_slice(&json).unwrap();
    let cases: Vec<&Value> = cases.iter().filter(|case| case.is_object()).collect();
    assert!(cases.len() >= 891);
    for case in cases {
        let (input, href) = (case["input"].as_str().unwrap(), case["href"].as_str());
        let target = match case["base"].as_str() {
            Some(uri) => base(uri, Rules::Whatwg).resolve(input).ok(),
            None => {
                let parsed = Base::new(input, BaseSource::Retrieval, Rules::Whatwg).ok();
                let without_fragment = href.and_then(|href| href.split('#').next());
                assert_eq!(parsed.as_ref().map(Base::uri), without_fragment, "{case}");
                parsed.and_then(|_| base("about:blank", Rules::Whatwg).resolve(input).ok())
            }
        };
        assert_eq!(target.as_deref(), href, "{case}");
    }
}
