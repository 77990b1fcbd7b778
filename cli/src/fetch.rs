//! The options of every command that fetches.

use std::path::PathBuf;
use std::time::Duration;

use refseal_manifest::Progress;
use refseal_net::browser::{Chromium, Profile};
pub use refseal_net::capture::Job;
use refseal_net::capture::{FetchOptions, Fetched, Fetcher, HostFilter, InBrowser, limits};
pub use refseal_net::host;

use crate::outcome::Failure;
use crate::progress::Bar;
use crate::terminal;

const UNUSED_PROXY: &str = "the proxy in the environment is not used for hosts that you did not type, \
    as it hides whether they are private; with --allow-private it is";

#[derive(clap::Args)]
#[group(args = ["allow_private", "timeout", "max_size", "proxy", "no_resources", "only_host", "skip_host"])]
pub struct FetchArgs {
    /// Let addresses from documents and redirects lead to loopback, private and link-local hosts
    #[arg(long)]
    allow_private: bool,

    /// Give up on a target, redirects included, after this long
    #[arg(long, value_name = "SECONDS", default_value_t = limits::SECONDS.most,
          value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,

    /// Give up on a body that is longer than this
    #[arg(long, value_name = "BYTES", default_value_t = limits::BODY_BYTES.most)]
    max_size: u64,

    /// Fetch through this HTTP proxy. It hides which address is reached, so it needs --allow-private
    #[arg(long, value_name = "URL")]
    proxy: Option<String>,

    /// Fetch the target alone, without the images, styles, scripts and frames that it loads
    #[arg(long)]
    no_resources: bool,

    /// Contact only this host and its subdomains, also for redirects and resources; may be repeated
    #[arg(long, value_name = "HOST", value_parser = HostFilter::name)]
    only_host: Vec<String>,

    /// Never contact this host or its subdomains; may be repeated
    #[arg(long, value_name = "HOST", value_parser = HostFilter::name)]
    skip_host: Vec<String>,
}

impl FetchArgs {
    pub fn hosts(&self) -> HostFilter {
        HostFilter { only: self.only_host.clone(), skip: self.skip_host.clone() }
    }

    pub fn fetcher(&self) -> Result<Fetching, Failure> {
        Ok(Fetching(Fetcher::new(FetchOptions {
            allow_private: self.allow_private,
            proxy: self.proxy.clone(),
            timeout: Duration::from_secs(self.timeout),
            max_size: self.max_size,
            no_resources: self.no_resources,
            hosts: self.hosts(),
        })?))
    }
}

#[derive(clap::Args)]
pub struct BrowserArgs {
    /// Load the page in an installed Chromium or Chrome, and also record its picture, text and links
    #[arg(long, conflicts_with = "no_resources")]
    browser: bool,

    /// Be signed in as in this profile, which `log login` made. Its cookies are sent, and not stored
    #[arg(long, value_name = "DIR", requires = "browser")]
    profile: Option<PathBuf>,
}

impl BrowserArgs {
    /// The browser, if one was asked for.
    pub fn open(&self) -> Result<Option<Browsing>, Failure> {
        self.browser.then(|| Browsing::open(self.profile.as_deref())).transpose()
    }
}

/// An installed browser, and the profile that was named for it.
pub struct Browsing {
    chromium: Chromium,
    profile: Option<Profile>,
}

impl Browsing {
    pub fn open(profile: Option<&std::path::Path>) -> Result<Self, Failure> {
        Ok(Self { chromium: Chromium::find()?, profile: profile.map(Profile::open).transpose()? })
    }

    pub fn with_profile(&self) -> InBrowser<'_> {
        InBrowser { chromium: &self.chromium, profile: self.profile.as_ref() }
    }

    pub fn without_profile(&self) -> InBrowser<'_> {
        InBrowser { chromium: &self.chromium, profile: None }
    }
}

/// A fetcher that reports to the terminal.
pub struct Fetching(Fetcher);

impl Fetching {
    pub fn fetch(&self, job: &Job) -> Result<Fetched, Failure> {
        let fetched = self.0.fetch(job)?;
        self.note_bypassed_proxy();
        Ok(fetched)
    }

    /// Hands `done` the position and the result of each job, as soon as there is one.
    pub fn fetch_all(
        &self,
        jobs: &[Job],
        mut done: impl FnMut(usize, Fetched) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let bar = Bar::new("fetching", "targets");
        bar.start(jobs.len() as u64);
        self.0.fetch_all(jobs, |position, fetched| {
            bar.advance(1);
            let fetched = fetched?;
            bar.suspend(|| done(position, fetched))
        })?;
        self.note_bypassed_proxy();
        Ok(())
    }

    fn note_bypassed_proxy(&self) {
        if self.0.has_bypassed_proxy() {
            terminal::note(UNUSED_PROXY);
        }
    }
}
