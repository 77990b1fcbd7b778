//! `refseal timestamp`.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use refseal_core::has_password;
use refseal_manifest::bundle::SEAL_NAME;
use refseal_manifest::disk::{self, FileError};
use refseal_manifest::limits::Limit;
use refseal_manifest::log::{Checkpoint, Excerpt, LogError};
use refseal_manifest::seal::{Seal, SealError};
use refseal_manifest::signing::{self, Envelope, Head, Kind};
use refseal_manifest::timestamp::{Request, Stamp, StampError};
use refseal_manifest::trust::{Policy, TrustProblem};
use ureq::http::Uri;

use crate::http;
use crate::outcome::{Failure, Outcome, Verdict};
use crate::terminal::{self, GOOD, Out};

const KINDS: &[Kind] = &[Kind::Seal, Kind::Checkpoint];

const TOKEN_BYTES: Limit =
    Limit { what: "bytes in a timestamp token", most: Request::MAX_REPLY_BYTES };

/// A run starts again when another has timestamped the file first, so this many can run at once.
const ATTEMPTS: usize = 8;

/// Add an RFC 3161 timestamp to each signature of a seal or checkpoint
///
/// A timestamp proves when a signature existed, so it still counts after its key has expired. The
/// authority is sent only a hash. Run this again before the authority's certificate expires: each
/// new timestamp covers the earlier ones.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal timestamp site/manifest.seal --tsa https://tsa.example.org/
  refseal verify site --trust allowed_signers --tsa-ca tsa-root.pem")]
pub struct Args {
    /// The seal or checkpoint to change in place, or the folder of a bundle or excerpt
    #[arg(value_name = "SEAL|CHECKPOINT")]
    file: PathBuf,

    /// The address of the timestamp authority
    #[arg(long, value_name = "URL")]
    tsa: String,

    /// How long to wait for each of the authority's answers
    #[arg(long, value_name = "SECONDS", default_value_t = 20)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=3600))]
    timeout: u64,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    let authority = Authority::new(&args.tsa, args.timeout)?;
    let path = match Excerpt::checkpoint_in(&args.file) {
        _ if !args.file.is_dir() => args.file,
        Some(checkpoint) if !args.file.join(SEAL_NAME).exists() => checkpoint,
        _ => args.file.join(SEAL_NAME),
    };
    let stamps = timestamp(&path, &authority)?;
    for Stamp { key, claimed_time, authority, .. } in &stamps {
        out.labelled(GOOD, "timestamped", format_args!("{key} at {claimed_time} by {authority}"))?;
    }
    out.flush()?;
    terminal::hint("to check the time, verify with the authority's root certificate as --tsa-ca");
    if let Some(expires) = stamps.iter().map(|stamp| stamp.expires).min() {
        terminal::hint(format_args!(
            "timestamp it again before the authority's certificate expires, at {expires}"
        ));
    }
    Ok(Verdict::Holds)
}

/// The file is locked only once every answer is in, and changed only if all of them are good.
fn timestamp(path: &Path, authority: &Authority) -> Result<Vec<Stamp>, Failure> {
    let failure =
        |cause| Failure::refused(format_args!("cannot timestamp {}: {cause}", path.display()));
    let mut envelope = read_intact(path)?;
    for _ in 0..ATTEMPTS {
        let requests = Request::for_each_signature(&envelope)?;
        let stamps: Vec<_> =
            requests.iter().map(|request| authority.ask(request)).collect::<Result<_, _>>()?;
        let newer = signing::amend(path, KINDS, |current| {
            if current.payload() != envelope.payload() {
                return Err(failure(StampError::Stale));
            }
            if *current != envelope {
                return Ok(Some(current.clone()));
            }
            stamps.iter().try_for_each(|stamp| stamp.add_to(current)).map_err(failure)?;
            Ok(None)
        })?;
        match newer {
            Some(newer) => envelope = newer,
            None => return Ok(stamps),
        }
    }
    Err(failure(StampError::Stale))
}

/// A fresh timestamp on a damaged file would only look like reassurance.
fn read_intact(path: &Path) -> Result<Envelope, Failure> {
    let (file, _) = disk::open_regular(path).map_err(FileError::at("read", path))?;
    let damaged = |cause: SealError| Failure::from(cause).about(path.display());
    let beside = path.with_added_extension("seal");
    let Head { envelope, .. } = Head::read(KINDS, file).map_err(|cause| {
        let advice = beside.is_file().then(|| format!("its seal is {}", beside.display()));
        advice.into_iter().fold(damaged(cause.into()), Failure::hint)
    })?;
    if envelope.kind() == Kind::Seal {
        Seal::open(path).map_err(damaged)?;
    } else {
        Checkpoint::read(path).map_err(|error| match error {
            LogError::Failed { .. } => Failure::check_failed(error),
            _ => error.into(),
        })?;
    }
    let problems = Policy::new(jiff::Timestamp::now()).judge(&envelope).problems;
    match problems.iter().find(|problem| matches!(problem, TrustProblem::BadSignature { .. })) {
        Some(problem) => Err(Failure::check_failed(problem).about(path.display())),
        None => Ok(envelope),
    }
}

/// The transport of RFC 3161 §3.4.
struct Authority {
    url: Uri,
    agent: ureq::Agent,
    seconds: u64,
}

impl Authority {
    fn new(url: &str, seconds: u64) -> Result<Self, Failure> {
        let url = url.parse::<Uri>().ok();
        let url = url
            .filter(|url| matches!(url.scheme_str(), Some("http" | "https")))
            .ok_or_else(|| Failure::refused("--tsa needs an http:// or https:// address"))?;
        let proxy = http::proxy::from_environment(&url)?;
        let agent =
            http::config(proxy).timeout_global(Some(Duration::from_secs(seconds))).build().into();
        Ok(Self { url, agent, seconds })
    }

    fn ask(&self, request: &Request) -> Result<Stamp, Failure> {
        let accept = |reply: Vec<u8>| request.accept(&reply).map_err(|error| error.to_string());
        self.post(&request.encode()).and_then(accept).map_err(|cause| {
            // The rest of the address may hold a password or an API key.
            let host = self.url.authority().and_then(|all| all.as_str().rsplit('@').next());
            let host = host.unwrap_or_default();
            Failure::refused(format_args!("no timestamp from the authority at {host}: {cause}"))
                .hint("nothing was changed; try again later, or give --tsa another authority")
        })
    }

    fn post(&self, query: &[u8]) -> Result<Vec<u8>, String> {
        let explain = |error| match error {
            ureq::Error::Timeout(_) => format!("it did not answer within {} s", self.seconds),
            ureq::Error::Io(error) => error.to_string(),
            other => other.to_string(),
        };
        let request = self.agent.post(&self.url).content_type("application/timestamp-query");
        let response = request.send(query).map_err(explain)?;
        if !response.status().is_success() {
            let location = response.headers().get("location").and_then(|to| to.to_str().ok());
            // It may repeat the password or the API key that the request had.
            let location = location.filter(|to| !has_password(to));
            let location = location.and_then(|to| to.split('?').next());
            let location = location.map(|to| format!(", pointing to {to}")).unwrap_or_default();
            return Err(format!("it answered HTTP {}{location}", response.status()));
        }
        let mut reply = Vec::new();
        let mut body = response.into_body().into_reader().take(TOKEN_BYTES.most + 1);
        body.read_to_end(&mut reply).map_err(|error| explain(error.into()))?;
        TOKEN_BYTES.check(reply.len()).map_err(|past| format!("its answer is too long: {past}"))?;
        Ok(reply)
    }
}
