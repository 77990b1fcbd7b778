//! The `refseal` command: arguments, terminal, reports and ssh-agent.

mod advice;
mod clock;
mod commands;
mod config;
mod fetch;
mod json_list;
mod keys;
mod mistyped;
mod outcome;
mod progress;
mod remember;
mod report;
mod sealed;
mod site;
mod spreadsheet;
mod terminal;
mod verdict;

use std::io::Write;
use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches};

use crate::commands::Cli;

fn main() -> ExitCode {
    refseal_system::run_main(run)
}

fn run() -> ExitCode {
    let mut out = terminal::Out::new();
    let checked = mistyped::check(&Cli::command()).and_then(|()| keys::check_arguments());
    let (outcome, json) = match checked.and_then(|()| config::matches(Cli::command)) {
        Ok(matches) => {
            let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
            (cli.command.run(&mut out), wants_json(&matches))
        }
        Err(failure) => (Err(failure), std::env::args_os().any(|word| word == "--json")),
    };
    // A script that asked for JSON gets one value, also from a command that could not run.
    let said = match &outcome {
        Err(failure) if json && !out.is_used() => {
            let error = terminal::without_secrets(failure.message());
            out.json(&serde_json::json!({"ok": false, "error": error}))
        }
        _ => Ok(()),
    };
    let flushed = said.and_then(|()| out.flush());
    outcome::conclude(outcome.and_then(|verdict| Ok(flushed.map(|()| verdict)?)))
}

fn wants_json(matches: &ArgMatches) -> bool {
    match matches.subcommand() {
        Some((_, inner)) => wants_json(inner),
        None => matches!(matches.try_get_one("json"), Ok(Some(true))),
    }
}
