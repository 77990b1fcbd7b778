//! The `Link` header (RFC 8288).

use super::syntax::{parameters, split};

/// The relations whose targets a browser loads.
const LOADED: [&str; 6] =
    ["stylesheet", "preload", "modulepreload", "prefetch", "icon", "manifest"];

/// One element of a `Link` header.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    /// The reference as written. `None` if the element does not start with one in angle brackets.
    pub reference: Option<String>,
    /// Each parameter's name, in lower case, and its value.
    pub parameters: Vec<(String, String)>,
}

impl Link {
    /// Reads the value of one header, as RFC 8288 §B.2 does.
    pub fn parse_all(mut value: &str) -> Vec<Self> {
        let mut links = Vec::new();
        loop {
            value = value.trim_start_matches(|first: char| first == ',' || first.is_whitespace());
            if value.is_empty() {
                return links;
            }
            let bracketed = value.strip_prefix('<').and_then(|rest| rest.split_once('>'));
            let rest = bracketed.map_or(value, |(_, rest)| rest).trim_start();
            let own = split(rest, ',').next().unwrap_or_default();
            links.push(Self {
                reference: bracketed.map(|(reference, _)| reference.to_owned()),
                parameters: parameters(own).map(|(name, value)| (name, value.into())).collect(),
            });
            value = &rest[own.len()..];
        }
    }

    /// The value of the first parameter called `name`. Later ones do not count.
    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.parameters.iter().find(|(found, _)| found == name).map(|(_, value)| &**value)
    }

    /// The words of `rel`, in lower case.
    pub fn relations(&self) -> impl Iterator<Item = String> {
        self.parameter("rel").unwrap_or_default().split_whitespace().map(str::to_ascii_lowercase)
    }

    /// Whether a browser loads the target without being asked.
    pub fn is_loaded(&self) -> bool {
        self.relations().any(|relation| LOADED.contains(&&*relation))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_in_references_and_quotes_do_not_end_a_link() {
        let links =
            Link::parse_all(r#"<a,b;c>; title="x\", <y>" ; REL="Next Icon"; rel=up ,, d; rel=e"#);
        let read =
            |link: &Link| (link.reference.clone(), Vec::from_iter(link.relations()).join("+"));
        let expected = [(Some("a,b;c".to_owned()), "next+icon".to_owned()), (None, "e".to_owned())];
        assert_eq!(Vec::from_iter(links.iter().map(read)), expected);
    }
}
