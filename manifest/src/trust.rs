//! Whose signatures count: trusted and revoked keys, their lifetimes, and how many people must sign.

pub use refseal_signing::{
    FileError, Judgement, ListError, Policy, SignerReport, Standing, TrustNote, TrustProblem,
};
