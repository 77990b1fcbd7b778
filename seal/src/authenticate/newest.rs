//! The newest seal that a verifier has accepted at each address, which no older one may replace.

use std::collections::BTreeMap;

use jiff::Timestamp;
use refseal_common::Digest;
use serde::{Deserialize, Serialize};

use crate::{Problem, Statement};

/// What a verifier remembers from one check to the next. It serializes as the file of `--remember`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewestSeals {
    newest: BTreeMap<String, Release>,
}

/// As much of a seal as decides its order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Release {
    #[serde(deserialize_with = "hexadecimal")]
    id: Digest,
    created: Timestamp,
    serial: i64,
    supersedes: Option<String>,
}

fn hexadecimal<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Digest, D::Error> {
    String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
}

impl Release {
    fn new(id: Digest, statement: &Statement) -> Self {
        let supersedes = statement.supersedes.map(|id| id.to_string());
        Self { id, created: statement.created, serial: statement.serial(), supersedes }
    }

    /// Seals before format 3 have only their dates for serials, so a direct link comes first.
    fn may_replace(&self, earlier: &Self) -> bool {
        let names = |one: &Self, other: &Self| one.supersedes == Some(other.id.to_string());
        self.id == earlier.id
            || names(self, earlier)
            || (!names(earlier, self) && self.serial > earlier.serial)
    }
}

impl NewestSeals {
    /// Takes a seal that has passed for the newest at its base, and at the `mirror` where it was found.
    pub fn remember(&mut self, id: Digest, statement: &Statement, mirror: Option<&str>) {
        let release = Release::new(id, statement);
        for address in mirror.into_iter().chain([&*statement.base]) {
            if self.newest.get(address).is_none_or(|known| release.may_replace(known)) {
                self.newest.insert(address.to_owned(), release.clone());
            }
        }
    }

    /// The problem, unless the seal is the newest both at its base and where it was `found`.
    pub(super) fn check(
        &self,
        id: Digest,
        statement: &Statement,
        found: Option<&str>,
    ) -> Option<Problem> {
        let release = Release::new(id, statement);
        found.into_iter().chain([&*statement.base]).find_map(|address| {
            let known = self.newest.get(address).filter(|known| !release.may_replace(known))?;
            Some(Problem::Rollback {
                base: address.to_owned(),
                created: release.created,
                newest: known.id,
                newest_created: known.created,
            })
        })
    }
}
