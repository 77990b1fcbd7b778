//! Fetches a published seal, and checks a published site against it, over HTTP.

mod headers;
mod hints;

use std::path::Path;
use std::time::Duration;

use refseal_manifest::bundle::SEAL_NAME;
use refseal_manifest::readers::Format;
use refseal_manifest::seal::Seal;
use refseal_manifest::verify::{Checks, Problem, Summary};
use refseal_manifest::{Error, Location, LocationError, with_scheme};
use refseal_net::site::{SiteClient, limits};
use refseal_net::{SetupError, have_one_origin, is_url};
use refseal_site::{Published, SiteProblem, SiteSummary};

use self::headers::HeaderArgs;
use crate::outcome::{Failure, Outcome};
use crate::progress::Bar;
use crate::sealed::or_problem;
use crate::terminal::Out;
use crate::verdict::{self, VerdictArgs};

const PRIVATE_HINT: &str = "for a private site, --header 'NAME: VALUE' sends credentials";

#[derive(clap::Args)]
pub struct SiteArgs {
    #[command(flatten)]
    headers: HeaderArgs,

    /// With a URL, give up on a request when the server is silent for this long
    #[arg(long, value_name = "SECONDS", default_value_t = limits::SILENCE.most,
          value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
}

/// What was typed, if it is a URL and not a path.
pub fn as_url(typed: &Path) -> Result<Option<&str>, Failure> {
    let Some(text) = typed.to_str() else { return Ok(None) };
    let first = text.split('/').next().unwrap_or_default();
    let is_file_name = || {
        let endings = [".seal", ".zip", ".tar", ".gz", ".tgz", ".txt"];
        Format::from_path(first).is_some() || endings.iter().any(|ending| first.ends_with(ending))
    };
    match with_scheme(text) {
        Some(url) if !first.is_empty() && !Path::new(first).exists() && !is_file_name() => {
            Err(Failure::refused(format_args!("there is no file or folder {text}"))
                .hint(format_args!("if that is a site, give its scheme too: {url}")))
        }
        _ => Ok(is_url(text).then_some(text)),
    }
}

impl SiteArgs {
    fn client(&self, url: &str) -> Result<SiteClient, Failure> {
        // This comes first so that no message repeats a URL with a password in it.
        let credentials = self.headers.read(spelled(url)?.uri())?;
        let client = SiteClient::new(url, Duration::from_secs(self.timeout), credentials);
        client.map_err(|error| match &error {
            SetupError::PlainHttp => Failure::refused(error).hint("use the site's https address"),
            SetupError::PlainProxy(host) => {
                Failure::refused(&error).hint(format_args!("list {host} in no_proxy"))
            }
            _ => error.into(),
        })
    }

    /// Refuses to send one site's credentials to another.
    pub fn check_one_origin(&self, typed: [&Path; 2]) -> Result<(), Failure> {
        match have_one_origin(typed.map(|path| path.to_str().unwrap_or_default())) {
            Some(false) if self.headers.is_given() => {
                Err(Failure::refused("headers go to one origin alone, and the URLs have two")
                    .hint("download one of the seals, and give its file"))
            }
            _ => Ok(()),
        }
    }

    /// The seal at a path or a URL, or that of the bundle there; else the check that fails instead.
    pub fn find_seal(&self, typed: &Path) -> Result<Result<Seal, Problem>, Failure> {
        match as_url(typed)? {
            Some(url) => Ok(self
                .published_seal(url, false, &self.client(url)?)?
                .0
                .map_err(|found| found.problem)),
            None => Ok(or_problem(Seal::find(typed))?),
        }
    }

    /// The same, for a command that has no verdict in which to put a failed check.
    pub fn open_seal(&self, typed: &Path) -> Result<Seal, Failure> {
        match as_url(typed)? {
            Some(url) => {
                self.find_seal(typed)?.map_err(|problem| Failure::check_failed(problem).about(url))
            }
            None => Ok(Seal::find(typed)?),
        }
    }

    /// Checks the site at `url` against the seal that is named, or else the one that it serves.
    pub fn verify(
        &self,
        url: &str,
        seal: Option<&Path>,
        (checks, is_staging): (&Checks, bool),
        verdict: VerdictArgs,
        on_pass: &dyn Fn(&Summary) -> Result<(), Failure>,
        out: &mut Out,
    ) -> Outcome {
        let folder = url.strip_suffix(SEAL_NAME).filter(|folder| folder.ends_with('/'));
        let url = folder.or(url.strip_suffix(".seal")).unwrap_or(url);
        let (site, stated) = (spelled(url)?, checks.found_at.map(spelled).transpose()?);
        let bare = |location: &Location| location.uri().trim_end_matches('/').to_owned();
        if !is_staging && stated.is_some_and(|stated| bare(&stated) != bare(&site)) {
            return Err(Failure::refused(
                "--base is not the URL, which is where the site is found",
            )
            .hint("leave --base out, or pass --staging to check a copy that is meant for it"));
        }
        let client = self.client(url)?;
        let (seal, beside) = match seal {
            Some(path) => (or_problem(Seal::find(path))?.map_err(Into::into), false),
            None => self.published_seal(url, checks.id.is_some(), &client)?,
        };
        let seal = match seal {
            Ok(seal) => seal,
            Err(problem) => return Ok(verdict.print_damage::<SiteSummary>(url, &problem, out)?),
        };
        if beside && seal.unverified_manifest().statement().archive.is_some() {
            return Err(Failure::refused(format_args!("{url} is an archive, not a site"))
                .hint("download it with the seal beside it, and verify the file"));
        }
        let check = if is_staging { refseal_site::verify_staging } else { refseal_site::verify };
        let report = check(url, &seal, checks, &client, &Bar::new("fetching", "addresses"))?;
        if report.passed() {
            on_pass(&report.unverified_summary().seal)?;
        }
        let outcome = verdict.print(url, &report, out)?;
        verdict::give_hints(
            report.problems().iter().flat_map(|found| hints::for_problem(found, is_staging)),
        );
        Ok(outcome)
    }

    /// Also gives whether it lay beside `url`, as a file's seal does.
    fn published_seal(
        &self,
        url: &str,
        is_demanded: bool,
        client: &SiteClient,
    ) -> Result<(Result<Seal, SiteProblem>, bool), Failure> {
        let advised = |error: Error| match &error {
            Error::File(file) if file.cause.kind() == std::io::ErrorKind::PermissionDenied => {
                let sent = "the headers were sent; check that the site accepts them";
                Failure::from(error).hint(if self.headers.is_given() { sent } else { PRIVATE_HINT })
            }
            _ => error.into(),
        };
        match refseal_site::fetch_seal(url, is_demanded, client).map_err(advised)? {
            Published::Seal { bytes, beside } => {
                let seal = Seal::from_bytes(bytes).map_err(|error| error.at(url));
                Ok((or_problem(seal)?.map_err(Into::into), beside))
            }
            Published::Other(problem) => Ok((Err(problem), false)),
            Published::Absent { addresses, server } => Err(Failure::refused(format_args!(
                "there is no seal at {}",
                addresses.join(" or ")
            ))
            .hint(hints::for_absent_seal(server.as_deref()))
            .hint("`verify --seal FILE` names a copy of your own")),
        }
    }
}

fn spelled(url: &str) -> Result<Location, Failure> {
    Location::new(Some(url), Some("")).map_err(|error| match error {
        LocationError::Password => {
            Failure::refused("the URL contains a password, and none is sent").hint(PRIVATE_HINT)
        }
        other => other.into(),
    })
}
