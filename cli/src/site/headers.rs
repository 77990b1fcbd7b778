//! The headers that a private site wants. No message repeats one, or what was typed in its place.

use refseal_net::site::{Credentials, HeaderError};

use crate::outcome::Failure;
use crate::terminal;

#[derive(clap::Args)]
pub struct HeaderArgs {
    /// With a URL, send this header to its origin alone; @FILE reads one from each line of a file;
    /// may be repeated
    #[arg(long, value_name = "NAME: VALUE")]
    header: Vec<String>,

    /// The same, from each line of this environment variable; may be repeated
    #[arg(long, value_name = "VARIABLE")]
    header_env: Vec<String>,
}

impl HeaderArgs {
    pub fn is_given(&self) -> bool {
        !self.header.is_empty() || !self.header_env.is_empty()
    }

    /// Reads the headers for the site at `url`.
    pub fn read(&self, url: &str) -> Result<Credentials, Failure> {
        let mut headers = Credentials::default();
        for given in &self.header {
            match given.strip_prefix('@') {
                None => add(&mut headers, given).map_err(|failure| failure.about("--header"))?,
                Some(path) => {
                    let source = "the file that --header names";
                    let text = std::fs::read(path).map_err(|cause| {
                        Failure::refused(format_args!("cannot read {source}: {cause}"))
                    })?;
                    add_lines(&mut headers, &encoding_rs::UTF_8.decode(&text).0, source)?;
                }
            }
        }
        for name in &self.header_env {
            let text = std::env::var(name).map_err(|_| {
                Failure::refused("the variable that --header-env names is not set, or is not text")
                    .hint("give its name, with no `$`")
            })?;
            add_lines(&mut headers, &text, "the variable that --header-env names")?;
        }
        // A server may repeat them, in a redirect or a page that a verdict then quotes.
        for value in headers.values() {
            let words = value.split(|next: char| !next.is_alphanumeric() && !"-_.".contains(next));
            words.chain([&*value]).filter(|word| !url.contains(word)).for_each(terminal::hide);
        }
        Ok(headers)
    }
}

fn add_lines(headers: &mut Credentials, text: &str, source: &str) -> Result<(), Failure> {
    let text = text.trim_start_matches('\u{feff}');
    if text.trim().is_empty() {
        return Err(Failure::refused(format_args!("{source} is empty")));
    }
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        add(headers, line)
            .map_err(|failure| failure.about(format_args!("line {number} of {source}")))?;
    }
    Ok(())
}

fn add(headers: &mut Credentials, line: &str) -> Result<(), Failure> {
    headers.add(line).map_err(|error| match error {
        HeaderError::Syntax(_) => Failure::refused(error)
            .hint("write it as in 'Authorization: Bearer TOKEN', with the quotes"),
        _ => error.into(),
    })
}
