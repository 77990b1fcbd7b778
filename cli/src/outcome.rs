//! How a command ends: exit 0 if the check passes, 1 if it fails, 2 if it could not run.

use std::fmt::Display;
use std::process::ExitCode;

use crate::terminal;

/// What every command returns.
pub type Outcome = Result<Verdict, Failure>;

/// The end of a command that ran and has printed its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passes,
    Fails,
}

impl Verdict {
    pub fn of(passed: bool) -> Self {
        if passed { Self::Passes } else { Self::Fails }
    }
}

/// The end of a command that has no result to print. `?` makes a refusal of any error; errors word
/// their own causes, so no chain of sources is printed.
#[derive(Debug)]
pub struct Failure {
    status: u8,
    message: String,
    details: Vec<String>,
    hints: Vec<String>,
}

impl Failure {
    /// The command could not run, or would not.
    pub fn refused(message: impl Display) -> Self {
        Self { status: 2, message: message.to_string(), details: Vec::new(), hints: Vec::new() }
    }

    /// A check failed before there was anything to report on.
    pub fn check_failed(message: impl Display) -> Self {
        Self { status: 1, ..Self::refused(message) }
    }

    /// Says which file it is about.
    #[must_use]
    pub fn about(self, subject: impl Display) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }

    /// Adds a line of evidence.
    #[must_use]
    pub fn detail(mut self, detail: impl Display) -> Self {
        self.details.push(detail.to_string());
        self
    }

    /// Adds a line that says what to do about it.
    #[must_use]
    pub fn hint(mut self, hint: impl Display) -> Self {
        self.hints.push(hint.to_string());
        self
    }

    /// Replaces each hint that names `option`, for a command that does not take it.
    #[must_use]
    pub fn without_option(mut self, option: &str, advice: &str) -> Self {
        for hint in self.hints.iter_mut().filter(|hint| hint.contains(option)) {
            advice.clone_into(hint);
        }
        self
    }

    /// The cause, in words.
    pub fn message(&self) -> &str {
        &self.message
    }
}

/// Prints what is left to say, and gives the exit status.
pub fn conclude(outcome: Outcome) -> ExitCode {
    match outcome {
        Ok(Verdict::Passes) => ExitCode::SUCCESS,
        Ok(Verdict::Fails) => ExitCode::from(1),
        Err(failure) => {
            terminal::message(terminal::BAD, "error", failure.message());
            failure.details.iter().for_each(terminal::detail);
            failure.hints.iter().for_each(terminal::hint);
            ExitCode::from(failure.status)
        }
    }
}
