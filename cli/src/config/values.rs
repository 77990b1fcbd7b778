//! Turns a value of a settings file into what would be typed after its option.

use std::any::TypeId;
use std::error::Error;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, Command};
use toml::Value;

use crate::keys;
use crate::outcome::Failure;

/// The values that `value` gives `option`, with paths taken from `folder`.
pub(super) fn of(value: &Value, option: &Arg, folder: &Path) -> Result<Vec<OsString>, Failure> {
    let items = match (option.get_action(), value) {
        (ArgAction::SetTrue, Value::Boolean(is_set)) => return Ok(vec![is_set.to_string().into()]),
        (ArgAction::SetTrue, _) => return Err(Failure::refused("it must be true or false")),
        (ArgAction::Append, Value::Array(items)) => items,
        (_, Value::Array(_)) => return Err(Failure::refused("it takes one value, not a list")),
        (_, item) => std::slice::from_ref(item),
    };
    let one = |item: &Value| {
        let text = match item {
            Value::String(text) => placed(text, option, folder),
            Value::Integer(number) => number.to_string().into(),
            _ => return Err(Failure::refused("it must be text in quotes, or a whole number")),
        };
        let long = format!("--{}", option.get_long().unwrap_or_default());
        keys::check_file_of_secret(&long, Path::new(&text))?;
        check(&text, option).map(|()| text)
    };
    items.iter().map(one).collect()
}

/// `text`, or the path that it means from the working folder.
fn placed(text: &str, option: &Arg, folder: &Path) -> OsString {
    let path = |text: &str| match text.strip_prefix("~/").zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest).into_os_string(),
        None => folder.join(text).into_os_string(),
    };
    let is_path = option.get_value_parser().type_id() == TypeId::of::<PathBuf>()
        && !(text.is_empty() || keys::is_key_text(text) || refseal_net::is_url(text));
    match text.strip_prefix('@').filter(|_| option.get_long() == Some("header")) {
        Some(file) => OsString::from_iter(["@".into(), path(file)]),
        None if is_path => path(text),
        None => text.into(),
    }
}

/// Has the option's own parser judge `text` now, while an error can still name the file.
fn check(text: &OsString, option: &Arg) -> Result<(), Failure> {
    let alone = Arg::new("value")
        .num_args(1..)
        .value_parser(option.get_value_parser().clone())
        .value_delimiter(option.get_value_delimiter())
        .ignore_case(option.is_ignore_case_set());
    let words: [OsString; 3] = ["".into(), "--".into(), text.clone()];
    let Err(error) = Command::new("").arg(alone).try_get_matches_from(words) else { return Ok(()) };
    let possible = option.get_possible_values();
    let possible: Vec<_> = possible.iter().map(|value| value.get_name()).collect();
    Err(Failure::refused(match error.source() {
        Some(cause) => cause.to_string(),
        None if possible.is_empty() => "it must not be empty".to_owned(),
        None => format!("`{}` is none of {}", text.display(), possible.join(", ")),
    }))
}
