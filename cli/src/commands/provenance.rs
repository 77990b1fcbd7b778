//! The options of `seal` that say where a release comes from, what it replaces, and how long it lasts.

use std::path::PathBuf;
use std::str::FromStr;

use jiff::civil::Date;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};
use refseal_manifest::seal::{Claim, Request, Seal};
use refseal_manifest::signing::PublicKey;

use crate::keys::{self, OWN_KEY, TrustArgs};
use crate::outcome::Failure;
use crate::site::SiteArgs;
use crate::terminal;

#[derive(clap::Args)]
pub struct ProvenanceArgs {
    /// Sign a statement of your own, such as commit=HASH, version=2.0 or doi=…; may be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    claim: Vec<Claim>,

    /// Make the seal fail after this day in UTC (2030-12-31), this time (2030-12-31T12:00Z), or this
    /// many days after its own date (30d)
    #[arg(long, value_name = "DATE|30d")]
    expires: Option<Expiry>,

    /// Link the new seal to the one that it replaces, by its path or its URL; your key or a trusted
    /// one must have signed that
    #[arg(long, value_name = "SEAL")]
    supersedes: Option<PathBuf>,

    #[command(flatten, next_help_heading = "Who may have signed the seal of --supersedes")]
    trust: TrustArgs,
}

#[derive(Clone, Copy)]
enum Expiry {
    At(Timestamp),
    AfterDays(u16),
}

impl FromStr for Expiry {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let days = text.strip_suffix('d').and_then(|days| days.parse().ok());
        // `Date` would also read the start of a time that has no offset.
        let day = text.parse::<Date>().ok().filter(|_| text.len() <= "2030-12-31".len());
        let end_of_day = day.and_then(|day| Offset::UTC.to_timestamp(day.at(23, 59, 59, 0)).ok());
        let time = end_of_day.or_else(|| text.parse().ok());
        days.map(Self::AfterDays).or(time.map(Self::At)).ok_or(
            "expected a day (2030-12-31), a time with its offset (2030-12-31T12:00Z), or days (30d)",
        )
    }
}

impl ProvenanceArgs {
    /// Puts all of it into `request`, and gives the seal that is replaced, whose signers are still open.
    pub fn add_to(&self, request: &mut Request, site: &SiteArgs) -> Result<Option<Seal>, Failure> {
        for claim in &self.claim {
            request.claims.add(claim.clone()).map_err(Failure::refused)?;
        }
        request.expires = match self.expires {
            None => None,
            Some(Expiry::At(time)) => Some(time),
            Some(Expiry::AfterDays(days)) => Some(
                request.created.checked_add(SignedDuration::from_hours(24 * i64::from(days)))?,
            ),
        };
        if let Some(expires) = request.expires {
            if expires.as_second() <= request.created.as_second() {
                return Err(Failure::refused(format_args!(
                    "--expires is {expires:.0}, which is not after the seal's own date, {:.0}",
                    request.created
                )));
            }
            if expires < Timestamp::now() {
                terminal::note(format_args!(
                    "the seal expires at {expires:.0}, which has passed already"
                ));
            }
        }
        let earlier = self.supersedes.as_deref().map(|typed| site.open_seal(typed)).transpose()?;
        earlier.iter().for_each(|earlier| request.supersede(earlier));
        Ok(earlier)
    }

    /// Refuses to vouch for a stranger's seal as an earlier release.
    pub fn check_superseded(&self, earlier: &Seal, own_key: PublicKey) -> Result<(), Failure> {
        let mut policy = self.trust.policy_for(&Vec::from_iter(self.supersedes.as_deref()))?;
        policy.trust_key(own_key, OWN_KEY);
        // A new key's first release replaces the old key's last.
        policy.count_retired_keys();
        let Err(judgement) = earlier.trusted_by(&policy) else { return Ok(()) };
        let refusal = Failure::refused("the seal that --supersedes names is not trusted");
        let refusal = judgement.problems.iter().fold(refusal, Failure::detail);
        Err(judgement.problems.iter().flat_map(keys::trust_hints).fold(refusal, Failure::hint))
    }
}
