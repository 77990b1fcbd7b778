//! The hosts that the user lets a command contact.

use crate::url;

/// The hosts that may be contacted. Each name also stands for its subdomains.
#[derive(Clone, Debug, Default)]
pub struct HostFilter {
    /// If there are any, only these.
    pub only: Vec<String>,
    /// Never these.
    pub skip: Vec<String>,
}

impl HostFilter {
    /// Reads a name for either list. A URL, a port or a pattern would match no host, and so would
    /// skip nothing.
    pub fn name(text: &str) -> Result<String, &'static str> {
        let is_bare = !text.contains(['/', '@', '*', '?', '#', ','])
            && (!text.contains(':') || text.ends_with(']'));
        let host = url::host(&format!("http://{}/", text.trim_matches('.'))).filter(|_| is_bare);
        host.ok_or("give one host name, such as example.org, with no scheme, port, path or pattern")
    }

    /// Whether `url` may be requested.
    pub fn allow(&self, url: &str) -> bool {
        let host = format!(".{}", url::host(url).unwrap_or_default().trim_end_matches('.'));
        let covers = |name: &String| host.ends_with(&format!(".{name}"));
        (self.only.is_empty() || self.only.iter().any(covers)) && !self.skip.iter().any(covers)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_covers_its_subdomains_in_any_spelling() {
        let [only, skip] = ["Example.ORG", ".bücher.example.org"]
            .map(|name| vec![HostFilter::name(name).unwrap()]);
        let hosts = HostFilter { only, skip };
        for url in ["http://example.org/", "https://a.EXAMPLE.org.:8/"] {
            assert!(hosts.allow(url), "{url}");
        }
        for url in
            ["http://notexample.org/", "http://example.org@b/", "http://a.bücher.example.org/"]
        {
            assert!(!hosts.allow(url), "{url}");
        }
        for text in ["https://example.org", "example.org:80", "*.example.org", "a,b", ""] {
            assert!(HostFilter::name(text).is_err(), "{text}");
        }
    }
}
