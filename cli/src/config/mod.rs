//! `--config`: a TOML file whose keys are the long options.
//!
//! Its values become the defaults of clap's own definitions, so the command line wins, and a new
//! option needs no code here.

mod file;
mod values;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::Resettable;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command, Id};

use self::file::File;
use crate::outcome::Failure;
use crate::terminal;

/// The option whose values in the file always apply. Revoking one more key must restore no other.
const REVOKED: &str = "revoked";

/// The options that contain credentials for the project's own site.
const HEADERS: [&str; 2] = ["header", "header_env"];

#[derive(clap::Args)]
pub struct ConfigArgs {
    /// Take options from this TOML file, whose keys are the long options [default: the file that
    /// REFSEAL_CONFIG names]
    #[arg(long, value_name = "FILE", global = true, help_heading = "Settings")]
    config: Option<PathBuf>,
}

/// Parses the command line, and fills what it leaves open from the file that is named, if any.
pub fn matches(define: fn() -> Command) -> Result<ArgMatches, Failure> {
    let (mut command, mut words) = (define(), Vec::from_iter(std::env::args_os()));
    // The file may contain a required option. Other mistakes come up again in the second parse.
    let first = define().ignore_errors(true).try_get_matches_from(&words).unwrap_or_default();
    let (mut names, mut typed) = (Vec::new(), &first);
    while let Some((name, inner)) = typed.subcommand() {
        names.push(name);
        typed = inner;
    }
    let from_variable = std::env::var_os("REFSEAL_CONFIG").filter(|path| !path.is_empty());
    let named = typed.try_get_one::<PathBuf>("config").ok().flatten().cloned();
    if let Some(path) = named.or(from_variable.map(PathBuf::from)) {
        let file = File::read(&path, &command)?;
        let own = names.iter().fold(&mut command, |outer, name| {
            outer.find_subcommand_mut(name).expect("clap has just matched it")
        });
        let (urls, typed) = (named_urls(typed), Typed::of(typed));
        for option in own.get_arguments().cloned().collect::<Vec<_>>() {
            let Some(values) = file.values(&names, &option)? else { continue };
            if option.get_id() == REVOKED {
                let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
                let word = |value| OsString::from_iter([format!("--{REVOKED}=").into(), value]);
                words.splice(end..end, values.into_iter().map(word));
            } else if HEADERS.contains(&option.get_id().as_str())
                && !typed.has("staging")
                && !are_at_base(&urls, &file, &names)?
            {
                terminal::note(format_args!(
                    "the headers in {} are not sent: they go only to the origin of its base, or to \
                     a --staging copy",
                    path.display()
                ));
            } else if !typed.overrides(own, &option) && !values.is_empty() {
                *own = std::mem::take(own).mut_arg(option.get_id(), |it| with_default(it, values));
            }
        }
    }
    Ok(command.get_matches_from(words))
}

/// The URLs that stand in the place of a bundle or a seal.
fn named_urls(matches: &ArgMatches) -> Vec<&str> {
    let paths = matches.ids().filter_map(|id| matches.try_get_many::<PathBuf>(id.as_str()).ok()?);
    paths
        .flatten()
        .filter_map(|path| path.to_str())
        .filter(|text| refseal_net::is_url(text))
        .collect()
}

/// Whether each of `urls` has the origin of the base that `file` gives the command with these `names`.
fn are_at_base(urls: &[&str], file: &File, names: &[&str]) -> Result<bool, Failure> {
    let base = file.values(names, &Arg::new("base").long("base"))?.unwrap_or_default();
    let base = base.first().and_then(|base| base.to_str()).unwrap_or_default();
    Ok(urls.iter().all(|url| refseal_net::have_one_origin([url, base]) == Some(true)))
}

fn with_default(option: Arg, values: Vec<OsString>) -> Arg {
    let values = values.into_iter().map(|value| &*value.leak());
    // A value may be a credential, which --help must not show.
    let has_value = option.get_action().takes_values();
    let option = option.required_unless_present(Resettable::<Id>::Reset);
    option.default_values(values).required(false).hide_default_value(has_value)
}

/// Which arguments stand on the command line itself. A command that refuses an option in some cases
/// flattens this first, so that it can pass over one that the file gives to every command.
pub struct Typed(Vec<Id>);

impl Typed {
    fn of(matches: &ArgMatches) -> Self {
        let is_typed =
            |id: &&Id| matches.value_source(id.as_str()) == Some(ValueSource::CommandLine);
        Self(matches.ids().filter(is_typed).cloned().collect())
    }

    /// Whether the field of this name was typed, or any field of the struct of this name.
    pub fn has(&self, id: &str) -> bool {
        self.0.iter().any(|typed| typed == id)
    }

    /// Whether a typed option cannot be used with `option`.
    fn overrides(&self, command: &Command, option: &Arg) -> bool {
        let bars = |one: &Arg, other: &Arg| command.get_arg_conflicts_with(one).contains(&other);
        let mut typed = command.get_arguments().filter(|it| self.has(it.get_id().as_str()));
        typed.any(|typed| bars(typed, option) || bars(option, typed))
    }
}

impl clap::FromArgMatches for Typed {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self::of(matches))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::of(matches);
        Ok(())
    }
}

impl clap::Args for Typed {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}
