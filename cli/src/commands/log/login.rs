//! `refseal log login`.

use std::path::PathBuf;

use refseal_manifest::Count;
use refseal_manifest::readers::http::is_http;
use refseal_net::browser::{Chromium, Profile};
use refseal_system::quoted;

use crate::outcome::{Failure, Outcome, Verdict};
use crate::terminal::{self, GOOD, Out};

/// Open a browser window to sign in to a site, for later captures with --profile
///
/// Sign in, dismiss any cookie banner, and close the window. The folder then has the cookies and the
/// local storage of the sites that you opened. Whoever can read it can act as you.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal log login --profile me https://example.org/login
  refseal log capture evidence urls.txt --browser --profile me")]
pub struct Args {
    /// The folder to keep the profile in, which is made if it is missing. Keep it out of the log
    #[arg(long, value_name = "DIR")]
    profile: PathBuf,

    /// The page to start at
    url: String,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    if !is_http(&args.url) {
        return Err(Failure::refused("the page to start at needs an http:// or https:// address"));
    }
    let chromium = Chromium::find()?;
    terminal::note("sign in, and then close the browser's window");
    let cookies =
        Count::of(Profile::sign_in(&chromium, &args.profile, &args.url)?.cookies(), "cookie");
    let folder = args.profile.display().to_string();
    out.labelled(
        GOOD,
        "saved",
        format_args!("{cookies} in {folder}; use it with --browser --profile {}", quoted(&folder)),
    )?;
    Ok(Verdict::Passes)
}
