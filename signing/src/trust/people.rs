//! Counting people rather than keys.

use std::collections::HashSet;
use std::sync::Arc;

use super::identity::Identities;
use super::judgement::SignerReport;
use super::line::TrustLine;
use super::pattern;
use refseal_common::Digest;

/// How many people `signers` are. Lines that share a key or a principal are one person, also by way of
/// other lines, and whether or not those grant anything today.
pub(super) fn count(
    lines: &[TrustLine],
    identities: &Identities,
    signers: &[&SignerReport],
) -> usize {
    let listed = lines.iter().filter(|line| !line.options.cert_authority).map(Owner::of_line);
    let mut unreached: Vec<_> =
        listed.chain(signers.iter().map(|one| Owner::of_signer(one, identities))).collect();
    let mut counted = HashSet::new();
    let mut people = 0;
    for signer in signers {
        people += usize::from(!counted.contains(&signer.key.digest()));
        let mut reached = vec![Owner::of_signer(signer, identities)];
        while let Some(one) = reached.pop() {
            counted.insert(one.key);
            reached.extend(unreached.extract_if(.., |other| one.is_same_person(other)));
        }
    }
    people
}

/// What is known of the owner of one key.
struct Owner {
    key: Digest,
    /// In lower case: two spellings of one address are not two people.
    principals: Vec<String>,
    /// The address at which the key is published without a name.
    address: Option<Arc<str>>,
}

impl Owner {
    fn of_line(line: &TrustLine) -> Self {
        let principals = line.principals.iter().map(|name| name.to_lowercase()).collect();
        let is_unnamed = line.is_published && line.principals.is_empty();
        Self { key: line.key, principals, address: line.listed_in.clone().filter(|_| is_unnamed) }
    }

    /// A certificate is one more line for its key, with all the names that it gives. So is an
    /// identity, with the trusted patterns that it matches.
    fn of_signer(signer: &SignerReport, identities: &Identities) -> Self {
        let names = signer.key.certificate().into_iter().flat_map(|one| &one.principals);
        let names = names.filter(|name| signer.certified_by.is_some() && !name.starts_with('!'));
        let keyless =
            signer.identity.iter().flat_map(|one| identities.matching(one).chain([&one.name]));
        let principals = names.chain(keyless).map(|name| name.to_lowercase()).collect();
        Self { key: signer.key.digest(), principals, address: None }
    }

    fn is_same_person(&self, other: &Self) -> bool {
        self.key == other.key
            || (self.address.is_some() && self.address == other.address)
            || self.may_sign_as(other)
            || other.may_sign_as(self)
    }

    fn may_sign_as(&self, other: &Self) -> bool {
        let mut names = other.principals.iter().filter(|name| !name.starts_with('!'));
        names.any(|name| pattern::matches_list(&self.principals, name))
    }
}
