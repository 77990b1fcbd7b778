//! How the vectors with claims and an expiry are made.

use super::recipes::Recipe;
use crate::support::forge::{At, number, text};

const CLAIMS: &str = "--claim version=2.0 --claim commit=0d71314 --claim doi=10.5281/zenodo.1";

pub const RECIPES: &[Recipe] = &[
    ("valid-claims", "A seal with claims, of which one is demanded, and a distant expiry.", |s| {
        s.seal(&format!("{CLAIMS} --expires 9000-01-01"));
        s.with("--claim version=2.0");
    }),
    ("claim-other-value", "The demanded claim has another value.", |s| {
        s.seal(CLAIMS);
        s.with("--claim version=1.0").fails("wrong-claim");
    }),
    ("claim-absent", "The seal does not make the demanded claim.", |s| {
        s.with("--claim version=1.0").fails("wrong-claim");
    }),
    ("claim-odd-name", "A claim's name has a space.", |s| {
        s.seal(CLAIMS);
        s.misstate(|statement| *statement.at("claims").at("a b") = text("c")).fails("malformed");
    }),
    ("claims-in-format-2", "A statement of format 2 has claims.", |s| {
        s.seal(CLAIMS);
        s.misstate(|statement| *statement.at("version") = number(2)).fails("malformed");
    }),
    ("expired", "The seal's expiry has passed.", |s| {
        s.seal("--expires 1d");
        s.fails("expired");
    }),
];
