//! The checks that need no file: who signed, which seal it is, whether it is out of date, and
//! where the bundle was found.

use refseal_bundle::Location;
use refseal_common::Digest;
use refseal_signing::{Judgement, Policy};

use super::{NewestSeals, address};
use crate::{Claim, Problem, Seal, SealError};

/// What is demanded of a bundle, beyond its being as it was signed.
#[derive(Clone, Copy)]
pub struct Checks<'a> {
    /// Who must have signed.
    pub policy: &'a Policy,
    /// Where the bundle was found. It must be the signed base or a signed mirror, or the address of
    /// one of the bundle's pages there.
    pub found_at: Option<&'a str>,
    /// The one seal that will do.
    pub id: Option<Digest>,
    /// The claims that the seal must make.
    pub claims: &'a [Claim],
    /// The seals that have passed before. An older one will not do.
    pub newest: Option<&'a NewestSeals>,
    /// Whether an excerpt will do.
    pub excerpt: bool,
    /// Whether a note fails the check, if a change to the bundle or to these checks could avoid it.
    pub strict: bool,
}

impl<'a> Checks<'a> {
    /// Demands a full seal that meets `policy`.
    pub fn new(policy: &'a Policy) -> Self {
        Self {
            policy,
            found_at: None,
            id: None,
            claims: &[],
            newest: None,
            excerpt: false,
            strict: false,
        }
    }
}

/// What [`check_statement`] found, besides problems.
#[non_exhaustive]
pub struct StatementCheck {
    /// Who signed, and what their signatures do not cover.
    pub judgement: Judgement,
    /// Where the bundle was found, if that was given.
    pub found: Option<Location>,
}

/// Makes checks 5 and 6 of [`authenticate`](super::authenticate).
pub fn check_statement(
    seal: &Seal,
    checks: &Checks,
) -> Result<(StatementCheck, Vec<Problem>), SealError> {
    let manifest = seal.unverified_manifest();
    let statement = manifest.statement();

    let judgement = checks.policy.judge(seal.envelope());
    let mut problems: Vec<_> = judgement.problems.iter().cloned().map(Problem::Trust).collect();

    if let Some(expected) = checks.id
        && expected != seal.id()
    {
        problems.push(Problem::WrongSeal { expected, found: seal.id() });
    }
    for claim in checks.claims {
        let found = statement.claims.get(claim.name());
        if found != Some(claim.value()) {
            let (name, expected) = (claim.name().to_owned(), claim.value().to_owned());
            problems.push(Problem::WrongClaim { name, expected, found: found.map(String::from) });
        }
    }
    if let Some(expires) = statement.expires
        && checks.policy.now().as_second() > expires.as_second()
    {
        problems.push(Problem::Expired { expires });
    }
    if manifest.is_excerpt() && !checks.excerpt {
        problems
            .push(Problem::Excerpt { files: manifest.files().len() as u64, of: statement.files });
    }

    let found = checks.found_at.map(|url| address::location_found_at(manifest, url)).transpose()?;
    if let Some(found) = &found
        && !statement.is_published_at(found)
    {
        let (signed, found) = (statement.base.clone(), found.uri().to_owned());
        problems.push(Problem::BaseMismatch {
            path: None,
            signed,
            found,
            moved: 0,
            targets: Vec::new(),
        });
    }
    if let Some(newest) = checks.newest {
        problems.extend(newest.check(seal.id(), statement, found.as_ref().map(Location::uri)));
    }
    Ok((StatementCheck { judgement, found }, problems))
}
