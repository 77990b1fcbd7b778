//! End-to-end tests of the `refseal` binary. Those that need an outside program or data set are
//! ignored by default; `.ci/run` installs what they need and runs them.

mod config;
mod conformance;
mod documents;
mod file_systems;
mod formats;
mod log;
mod released;
mod resolve;
mod review;
mod seal;
mod site;
mod stated_limits;
mod support;
mod transcripts;
mod trust;
mod windows;
