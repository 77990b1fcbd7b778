//! Reads a settings file, and checks its keys against the commands and their options.

use std::ffi::OsString;
use std::path::Path;

use clap::{Arg, Command};
use refseal_manifest::signing::{find_private_key, read_small_file};
use toml::{Table, Value};

use super::values;
use crate::outcome::Failure;

/// A key at the top is for every command that has such an option. A table is for one command.
pub(super) struct File<'a> {
    path: &'a Path,
    top: Table,
}

impl<'a> File<'a> {
    pub(super) fn read(path: &'a Path, command: &Command) -> Result<Self, Failure> {
        let bytes = read_small_file(path)?;
        let top = parse(&encoding_rs::UTF_8.decode(&bytes).0)
            .and_then(|top| check_keys(&top, command, "").map(|()| top));
        Ok(Self { path, top: top.map_err(|failure| failure.about(path.display()))? })
    }

    /// What the file gives `option` of the command with these `names`, such as `log` and `add`.
    pub(super) fn values(
        &self,
        names: &[&str],
        option: &Arg,
    ) -> Result<Option<Vec<OsString>>, Failure> {
        let Some(key) = option.get_long() else { return Ok(None) };
        let inner = names.iter().scan(&self.top, |table, name| {
            *table = table.get(*name)?.as_table()?;
            Some(*table)
        });
        // A seal is co-signed because it does not yet have as many signatures as others demand.
        let top = (names != ["sign"] || key != "threshold").then_some(&self.top);
        let given = top.into_iter().chain(inner).filter_map(|table| table.get(key));
        let given: Vec<_> = given.filter(|value| !value.is_table()).collect();
        let overridden = if key == super::REVOKED { 0 } else { given.len().saturating_sub(1) };
        let folder = self.path.parent().unwrap_or(self.path);
        let lists = given[overridden..].iter().map(|value| values::of(value, option, folder));
        let lists = lists.collect::<Result<Vec<_>, _>>();
        let lists = lists.map_err(|failure| failure.about(key).about(self.path.display()))?;
        Ok((!lists.is_empty()).then(|| lists.concat()))
    }
}

/// No error quotes the text, which may be some other file and contain a secret.
fn parse(text: &str) -> Result<Table, Failure> {
    let line = |at: usize| text.bytes().take(at).filter(|byte| *byte == b'\n').count() + 1;
    if let Some(at) = find_private_key(text) {
        return Err(Failure::refused(format_args!("line {} contains a private key", line(at)))
            .hint("give the path of a key's file, never its text"));
    }
    text.parse().map_err(|error: toml::de::Error| {
        let at = error.span().map_or(0, |span| span.start);
        let failure = Failure::refused(format_args!("line {}: {}", line(at), error.message()));
        failure.hint(r#"the file is TOML: base = "https://example.org/", with `/` in paths"#)
    })
}

/// Checks the table for `command`, whose keys are written after `prefix`.
fn check_keys(table: &Table, command: &Command, prefix: &str) -> Result<(), Failure> {
    let options = options(command);
    for (key, value) in table {
        match (value, command.find_subcommand(key)) {
            (Value::Table(inner), Some(command)) => {
                check_keys(inner, command, &format!("{prefix}{key}."))?;
            }
            (Value::Table(_), None) => {
                let failure = Failure::refused(format_args!("no command is named `{prefix}{key}`"));
                return Err(with_nearest(
                    failure,
                    key,
                    command.get_subcommands().map(Command::get_name),
                ));
            }
            _ if options.contains(&&**key) => {}
            _ => {
                let failure = Failure::refused(format_args!("unknown key `{prefix}{key}`"));
                return Err(with_nearest(failure, key, options));
            }
        }
    }
    Ok(())
}

/// The long options of `command` and of the commands under it.
fn options(command: &Command) -> Vec<&str> {
    let own = command.get_arguments().filter(|it| !it.is_global_set()).filter_map(Arg::get_long);
    own.chain(command.get_subcommands().flat_map(options)).collect()
}

fn with_nearest<'a>(
    failure: Failure,
    given: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Failure {
    let given = given.to_lowercase().replace('_', "-");
    let likeness = |name: &str| strsim::jaro_winkler(given.trim_start_matches('-'), name);
    let nearest = known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    nearest.into_iter().fold(failure, |failure, name| {
        Failure::refused(format_args!("{}; the nearest is `{name}`", failure.message()))
    })
}
