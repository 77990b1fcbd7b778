//! The options that choose a key to sign with and the keys to trust.

mod agent;
mod certified;
mod cosign;
mod hints;
mod identities;
mod limits;
mod passphrase;
mod published;
mod secrets;
mod signer;
mod ssh_keygen;
mod store;
mod trust;

pub use cosign::SignerArgs;
pub use hints::{TSA_CA_HINT, refuse_if_undecided, trust_hints};
pub use secrets::{check_arguments, check_file_of_secret};
pub use signer::KeyArgs;
pub use store::{create, default_key, home, public_path};
pub use trust::{OWN_KEY, TrustArgs, is_key_text};
