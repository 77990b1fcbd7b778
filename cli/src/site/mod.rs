//! Checks a published site against its seal, over HTTP.

mod client;
mod limits;
mod pace;

use std::path::Path;
use std::time::Duration;

use refseal_manifest::Error;
use refseal_manifest::seal::Seal;
use refseal_manifest::verify::site::{self, Published};
use refseal_manifest::verify::{Checks, Problem};
use refseal_manifest::{Location, LocationError};

use self::client::Client;
use crate::fetch;
use crate::http::proxy;
use crate::outcome::{Failure, Outcome};
use crate::progress::Bar;
use crate::sealed::or_problem;
use crate::terminal::Out;
use crate::verdict::VerdictArgs;

#[derive(clap::Args)]
pub struct SiteArgs {
    /// With a URL, give up on a request when the server is silent for this long
    #[arg(long, value_name = "SECONDS", default_value_t = limits::SILENCE.most,
          value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
}

impl SiteArgs {
    /// Checks the site at `url` against the seal in the file `seal`, or else the one that it serves.
    pub fn verify(
        &self,
        url: &str,
        seal: Option<&Path>,
        checks: &Checks,
        verdict: VerdictArgs,
        out: &mut Out,
    ) -> Outcome {
        // This comes first so that no message repeats a URL with a password in it.
        let (site, stated) = (spelled(url)?, checks.found_at.map(spelled).transpose()?);
        let bare = |location: &Location| location.uri().trim_end_matches('/').to_owned();
        if stated.is_some_and(|stated| bare(&stated) != bare(&site)) {
            return Err(Failure::refused(
                "--base is not the URL, which is where the site is found",
            )
            .hint("leave --base out; to check a copy for another address, verify its folder"));
        }
        let proxy = proxy::from_environment(&fetch::request(url).map_err(Failure::refused)?)?;
        let client = Client::new(Duration::from_secs(self.timeout), proxy);
        let seal = match seal {
            Some(path) => or_problem(Seal::find(path))?,
            None => published_seal(url, &client)?,
        };
        let seal = match seal {
            Ok(seal) => seal,
            Err(problem) => return Ok(verdict.print_damage(url, &problem, out)?),
        };
        let report = site::verify(url, &seal, checks, &client, &Bar::new("fetching", "addresses"))?;
        Ok(verdict.print(url, &report, out)?)
    }
}

fn spelled(url: &str) -> Result<Location, Failure> {
    Location::new(Some(url), Some("")).map_err(|error| match error {
        LocationError::Password => Failure::refused("the URL holds a password, and none is sent")
            .hint("for a site that needs one, download it and verify the folder with --base URL"),
        other => other.into(),
    })
}

fn published_seal(url: &str, client: &Client) -> Result<Result<Seal, Problem>, Failure> {
    match site::fetch_seal(url, client)? {
        Published::Seal { bytes, beside } => {
            let seal = Seal::from_bytes(bytes).map_err(|error| Error::SealAt(url.into(), error));
            let is_of_archive =
                |seal: &Seal| seal.unverified_manifest().statement().archive.is_some();
            if beside && seal.as_ref().is_ok_and(is_of_archive) {
                return Err(Failure::refused(format_args!("{url} is an archive, not a site"))
                    .hint("download it with the seal beside it, and verify the file"));
            }
            Ok(or_problem(seal)?)
        }
        Published::Other(problem) => Ok(Err(problem)),
        Published::Absent(places) => {
            Err(Failure::refused(format_args!("there is no seal at {}", places.join(" or ")))
                .hint("for a sealed folder, give the folder's address, not that of a page in it")
                .hint("--seal FILE names a copy that you hold"))
        }
    }
}
