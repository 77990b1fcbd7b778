//! The ways in which a browser fails.

use std::io;
use std::path::PathBuf;

/// Why a browser did not do what it was asked to.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BrowserError {
    /// None is installed where it was looked for.
    #[error("found no Chromium or Chrome")]
    NotFound,
    /// Its pipe cannot be set up on this system.
    #[error("refseal can drive a browser only on Linux and macOS")]
    Unsupported,
    /// The program did not start, for this reason.
    #[error("the browser {} did not start: {}", .0.display(), .1)]
    Start(PathBuf, String),
    /// The time allowed ran out.
    #[error("the page did not respond within the time limit")]
    Timeout,
    /// The page's process, or the whole browser, ended.
    #[error("the browser crashed")]
    Crashed,
    /// It answered a command with this error.
    #[error("the browser failed: {0}")]
    Refused(String),
    /// A profile's file cannot be read or written.
    #[error("cannot use the profile {}: {}", .0.display(), .1)]
    Profile(PathBuf, io::Error),
}
