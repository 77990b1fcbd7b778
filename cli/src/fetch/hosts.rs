//! The hosts that the user lets a command contact.

use super::url;

#[derive(Clone, clap::Args)]
pub struct HostArgs {
    /// Contact only this host and its subdomains, also for redirects and resources; may be repeated
    #[arg(long, value_name = "HOST", value_parser = host)]
    only_host: Vec<String>,

    /// Never contact this host or its subdomains; may be repeated
    #[arg(long, value_name = "HOST", value_parser = host)]
    skip_host: Vec<String>,
}

/// A URL, a port or a pattern would match no host, and so would skip nothing.
fn host(text: &str) -> Result<String, &'static str> {
    let is_bare = !text.contains(['/', '@', '*', '?', '#', ','])
        && (!text.contains(':') || text.ends_with(']'));
    let host = url::host(&format!("http://{}/", text.trim_matches('.'))).filter(|_| is_bare);
    host.ok_or("give one host name, such as example.org, with no scheme, port, path or pattern")
}

impl HostArgs {
    /// Whether `url` may be requested.
    pub fn allow(&self, url: &str) -> bool {
        let host = format!(".{}", url::host(url).unwrap_or_default().trim_end_matches('.'));
        let covers = |name: &String| host.ends_with(&format!(".{name}"));
        (self.only_host.is_empty() || self.only_host.iter().any(covers))
            && !self.skip_host.iter().any(covers)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_covers_its_subdomains_in_any_spelling() {
        let [only_host, skip_host] =
            ["Example.ORG", ".bücher.example.org"].map(|it| vec![host(it).unwrap()]);
        let hosts = HostArgs { only_host, skip_host };
        for url in ["http://example.org/", "https://a.EXAMPLE.org.:8/"] {
            assert!(hosts.allow(url), "{url}");
        }
        for url in
            ["http://notexample.org/", "http://example.org@b/", "http://a.bücher.example.org/"]
        {
            assert!(!hosts.allow(url), "{url}");
        }
        for text in ["https://example.org", "example.org:80", "*.example.org", "a,b", ""] {
            assert!(host(text).is_err(), "{text}");
        }
    }
}
