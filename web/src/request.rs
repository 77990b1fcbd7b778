//! What the reader asks for, and whom they trust.

use std::io::Read;
use std::num::NonZeroUsize;

use jiff::Timestamp;
use refseal_manifest::Digest;
use refseal_manifest::bundle::Span;
use refseal_manifest::signing::{ListError, MAX_ENVELOPE_BYTES};
use refseal_manifest::trust::Policy;
use serde::Deserialize;

use crate::files::{BrowserFile, GivenFile};
use crate::{Browser, Refusal, pasted};

/// `Request` in `verifier/request.js`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct FormRequest {
    pub now: Timestamp,
    pub given: Given,
    pub seal: Option<GivenFile>,
    pub base: Option<String>,
    id: Option<String>,
    pasted_keys: String,
    keys: Vec<GivenFile>,
    revoked: Vec<GivenFile>,
    authorities: Vec<GivenFile>,
    pub checkpoints: Vec<GivenFile>,
    threshold: NonZeroUsize,
    pub excerpt: bool,
    pub strict: bool,
    pub require_timestamp: bool,
}

/// The bundle or the log.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Given {
    File(GivenFile),
    Folder { name: String, files: Vec<GivenFile> },
}

/// Takes a file's name and its bytes.
type AddList = fn(&mut Policy, &str, &[u8]) -> Result<(), ListError>;

impl FormRequest {
    pub(crate) fn read(browser: Browser) -> Result<Self, Refusal> {
        let mut json = Vec::new();
        Span::new(&BrowserFile { browser, number: 0, size: u32::MAX.into() })
            .read_to_end(&mut json)?;
        Ok(serde_json::from_slice(&json)?)
    }

    pub(crate) fn id(&self) -> Result<Option<Digest>, Refusal> {
        let id = self.id.as_deref().map(str::parse::<Digest>).transpose();
        Ok(id.map_err(|error| format!("the seal’s id: {error}"))?)
    }

    /// Trust comes only from the fields for it, and never from the bundle.
    pub(crate) fn policy(&self, browser: Browser) -> Result<Policy, Refusal> {
        let mut policy = Policy::new(self.now);
        policy.set_threshold(self.threshold);
        pasted::trust(&mut policy, &self.pasted_keys)
            .map_err(|error| format!("the signer’s key: {error}"))?;
        let lists: [(_, AddList); 3] = [
            (&self.keys, Policy::trust_named_list),
            (&self.revoked, |policy, _, bytes| policy.revoke_list(bytes)),
            (&self.authorities, |policy, _, bytes| policy.trust_certificates(bytes)),
        ];
        for (files, add) in lists {
            for listed in files {
                let added = read_small(listed.open(browser))
                    .and_then(|bytes| Ok(add(&mut policy, &listed.path, &bytes)?));
                added.map_err(|error| format!("{}: {error}", listed.path))?;
            }
        }
        Ok(policy)
    }
}

fn read_small(file: BrowserFile) -> Result<Vec<u8>, Refusal> {
    if file.size > MAX_ENVELOPE_BYTES as u64 {
        return Err("it is too large to be a key or a certificate".into());
    }
    let mut bytes = Vec::new();
    Span::new(&file).read_to_end(&mut bytes)?;
    Ok(bytes)
}
