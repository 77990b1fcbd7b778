//! `refseal timestamp`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use refseal_core::has_password;
use refseal_manifest::log::LogError;
use refseal_manifest::timestamp::{self, AddError, Stamp, TimestampError, TimestampRequest};
use refseal_net::{Endpoint, SetupError};

use crate::outcome::{Failure, Outcome, Verdict};
use crate::terminal::{self, GOOD, Out};

/// Add an RFC 3161 timestamp to each signature of a seal or checkpoint
///
/// A timestamp proves when a signature existed, so it still counts after its key has expired. The
/// authority is sent only a hash. Run this again before a certificate of the authority expires:
/// each new timestamp covers the earlier ones.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal timestamp site/manifest.seal --tsa https://tsa.example.org/
  refseal verify site --trust allowed_signers --tsa-ca tsa-root.pem
  refseal timestamp evidence.checkpoint --export tokens")]
pub struct Args {
    /// The seal or checkpoint to change in place, or the folder of a bundle or excerpt
    #[arg(value_name = "SEAL|CHECKPOINT")]
    file: PathBuf,

    /// The address of the timestamp authority
    #[arg(long, value_name = "URL", required_unless_present = "export")]
    tsa: Option<String>,

    /// Add none, but write each token into this new folder, with the data that it dates
    #[arg(long, value_name = "DIR", conflicts_with_all = ["tsa", "timeout"])]
    export: Option<PathBuf>,

    /// How long to wait for each of the authority's answers
    #[arg(long, value_name = "SECONDS", default_value_t = 20)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=3600))]
    timeout: u64,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    let path = timestamp::signed_file(&args.file);
    if let Some(folder) = &args.export {
        return export(&path, folder, out);
    }
    let authority = Authority::new(&args.tsa.unwrap_or_default(), args.timeout)?;
    let stamps = timestamp::add(&path, |query| authority.post(query))
        .map_err(|error| explain(error, &path, authority.host()))?;
    for Stamp { key, claimed_time, authority, .. } in &stamps {
        out.labelled(GOOD, "timestamped", format_args!("{key} at {claimed_time} by {authority}"))?;
    }
    out.flush()?;
    terminal::hint("to check the time, verify with the authority's root certificate as --tsa-ca");
    if let Some(first) = stamps.iter().min_by_key(|stamp| stamp.expires) {
        terminal::hint(renewal(first));
    }
    Ok(Verdict::Passes)
}

fn export(path: &Path, folder: &Path, out: &mut Out) -> Outcome {
    let written = timestamp::export(path, folder).map_err(|error| explain(error, path, ""))?;
    for (key, token) in &written {
        out.labelled(
            GOOD,
            "exported",
            format_args!("{}, on the signature by {key}", token.display()),
        )?;
    }
    out.flush()?;
    terminal::hint(
        "in that folder, `openssl ts -verify -token_in -in 1.tst -data 1.data -CAfile ROOT.pem` checks the first",
    );
    Ok(Verdict::Passes)
}

fn renewal(Stamp { expires, claimed_time, has_root, .. }: &Stamp) -> String {
    if expires < claimed_time {
        return format!(
            "a certificate above the authority's own expired at {expires}, so its root cannot prove \
             this time; timestamp it again with another authority"
        );
    }
    let root = if *has_root { "" } else { ", or its root does, which it did not send" };
    format!("timestamp it again before a certificate of the authority expires, at {expires}{root}")
}

fn explain(error: AddError, path: &Path, host: &str) -> Failure {
    match error {
        AddError::Seal(cause) => {
            let (failure, seal) = (Failure::from(cause), path.with_added_extension("seal"));
            let hint = seal.is_file().then(|| format!("its seal is {}", seal.display()));
            hint.into_iter().fold(failure.about(path.display()), Failure::hint)
        }
        AddError::Checkpoint(LogError::Failed { .. }) => Failure::check_failed(error),
        AddError::BadTimestamp(_) => Failure::check_failed(error).about(path.display()),
        AddError::Timestamp(TimestampError::Changed | TimestampError::Limit(_)) => {
            Failure::refused(format_args!("cannot timestamp {}: {error}", path.display()))
        }
        AddError::Timestamp(cause) => {
            let may_pass = matches!(cause, TimestampError::Unavailable(_));
            let retry = if may_pass { "try again later, or " } else { "" };
            Failure::refused(format_args!("no timestamp from the authority at {host}: {cause}"))
                .hint(format_args!("nothing was changed; {retry}give --tsa another authority"))
        }
        _ => error.into(),
    }
}

/// The transport of RFC 3161 §3.4.
struct Authority(Endpoint);

impl Authority {
    fn new(url: &str, seconds: u64) -> Result<Self, Failure> {
        match Endpoint::new(url, Duration::from_secs(seconds)) {
            Err(SetupError::Url(_)) => {
                Err(Failure::refused("--tsa needs an http:// or https:// address"))
            }
            endpoint => Ok(Self(endpoint?)),
        }
    }

    fn host(&self) -> &str {
        self.0.host()
    }

    fn post(&self, query: &[u8]) -> Result<Vec<u8>, TimestampError> {
        let answer =
            self.0.post("application/timestamp-query", query, TimestampRequest::MAX_REPLY_BYTES);
        let (head, reply) =
            answer.map_err(|cause| TimestampError::Unavailable(cause.to_string()))?;
        if (200..300).contains(&head.status) {
            return Ok(reply);
        }
        // It may repeat the password or the API key that the request had.
        let location = head.values("location").next().filter(|to| !has_password(to));
        let location = location.and_then(|to| to.split('?').next());
        let location = location.map(|to| format!(", pointing to {to}")).unwrap_or_default();
        let cause = format!("it answered HTTP {}{location}", refseal_net::status_line(head.status));
        Err(match head.status {
            408 | 429 | 500.. => TimestampError::Unavailable(cause),
            _ => TimestampError::Refused(cause),
        })
    }
}
