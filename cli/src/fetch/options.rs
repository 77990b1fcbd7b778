//! The options of every command that fetches.

use std::time::Duration;

use super::fetcher::Fetcher;
use super::hosts::HostArgs;
use super::{agent, limits};
use crate::http::proxy;
use crate::outcome::Failure;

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

    #[command(flatten)]
    pub hosts: HostArgs,
}

impl FetchArgs {
    pub fn fetcher(&self) -> Result<Fetcher, Failure> {
        // Either may come from a settings file, which clap's `requires` does not see.
        if self.proxy.is_some() && !self.allow_private {
            return Err(Failure::refused(
                "--proxy hides which address is reached, so it needs --allow-private",
            ));
        }
        Ok(Fetcher {
            guarded: (!self.allow_private).then(agent::guarded),
            unguarded: agent::unguarded(),
            proxy: self.proxy.as_deref().map(|url| proxy::parse("--proxy", url)).transpose()?,
            timeout: Duration::from_secs(self.timeout),
            max_size: self.max_size,
            no_resources: self.no_resources,
            hosts: self.hosts.clone(),
        })
    }
}
