//! The exit status and the hints that go with each of the library's errors.

use std::slice;

use refseal_manifest::bundle::archive::limits::{EXPANDED_BYTES, MEMBERS};
use refseal_manifest::bundle::{BundleError, Globs};
use refseal_manifest::log::LogError;
use refseal_manifest::seal::SealError;
use refseal_manifest::verify::Problem;
use refseal_manifest::{BaseMistake, Count, Error, LocationError};
use refseal_net::browser::BrowserError;
use refseal_system::quoted;

use crate::outcome::Failure;

const EXAMPLE_BASE: &str = "--base https://example.org/docs/";

impl<E: std::error::Error + 'static> From<E> for Failure {
    fn from(error: E) -> Self {
        failure(&error)
    }
}

/// Words any error, with advice where there is some.
fn failure(error: &(dyn std::error::Error + 'static)) -> Failure {
    if let Some(error) = error.downcast_ref() {
        of_manifest(error)
    } else if let Some(error) = error.downcast_ref() {
        of_bundle(error)
    } else if let Some(error) = error.downcast_ref() {
        of_seal(error)
    } else if let Some(error) = error.downcast_ref() {
        of_location(error)
    } else if let Some(error) = error.downcast_ref() {
        of_log(error)
    } else if let Some(error) = error.downcast_ref() {
        of_browser(error)
    } else if let Some(refseal_net::capture::FetchError::Log(error)) = error.downcast_ref() {
        of_log(error)
    } else {
        Failure::refused(error)
    }
}

fn of_browser(error: &BrowserError) -> Failure {
    let refusal = Failure::refused(error);
    match error {
        BrowserError::NotFound => refusal
            .hint("install one: `apt install chromium`, `dnf install chromium` or `brew install --cask google-chrome`")
            .hint("REFSEAL_BROWSER names a program that is elsewhere"),
        BrowserError::Unsupported => refusal.hint("use WSL, or save a HAR file in the browser and `log import` that"),
        BrowserError::Profile(_, cause) if cause.kind() == std::io::ErrorKind::NotFound => {
            refusal.hint("`refseal log login --profile DIR URL` makes one")
        }
        _ => refusal,
    }
}

fn of_log(error: &LogError) -> Failure {
    let refusal = Failure::refused(error);
    match error {
        LogError::Failed { .. } => Failure::check_failed(error),
        LogError::Newer { .. } => refusal.hint("a later release of refseal reads it"),
        LogError::NoSuchReference { remarks, .. } => remarks.iter().fold(refusal, Failure::hint),
        LogError::UnclearBase(_, bases) => bases
            .iter()
            .map(|base| format!("--under {base} chooses one"))
            .fold(refusal, Failure::hint),
        _ => refusal,
    }
}

fn of_manifest(error: &Error) -> Failure {
    let refusal = Failure::refused(error);
    match error {
        Error::Seal(error) => of_seal(error),
        Error::Location(error) => of_location(error),
        Error::Document { .. } => bytes_only(refusal, slice::from_ref(error)),
        Error::Documents(all) => bytes_only(all.iter().fold(refusal, Failure::detail), all),
        Error::Bundle(error) => of_bundle(error),
        Error::NeedsBase { first, total } => {
            let listed = first.iter().fold(refusal, |refusal, invented| {
                refusal.detail(format_args!(
                    "{}: `{}` leaves the bundle",
                    invented.document, invented.reference
                ))
            });
            let listed = match total - first.len() as u64 {
                0 => listed,
                more => listed.detail(format_args!("and {} more", Count(more))),
            };
            listed.hint(format_args!("say where the bundle is published, as in {EXAMPLE_BASE}"))
        }
        Error::BadMirrors(all) => {
            let lines = all.iter().flat_map(|found| {
                let named =
                    crate::verdict::at_mirror(found).into_iter().map(|it| format!("  {it}"));
                [found.to_string()].into_iter().chain(named)
            });
            lines.fold(refusal, Failure::detail).hint(
                "make each reference absolute, or relative within the bundle, and fix or exclude \
                 unread documents; or seal a copy for that address",
            )
        }
        Error::ContainsKey(_) => {
            refusal.hint("move the key out of the bundle; if it was ever published, make a new one")
        }
        Error::SealLinksInside { .. } => refusal.hint("remove the symlink"),
        Error::SealExists(_) => {
            refusal.hint("--force replaces it; `refseal sign` adds a signature to it")
        }
        Error::NotASeal(_) => {
            refusal.hint("give another path with --seal; not even --force replaces this one")
        }
        Error::NotSealed(_) => {
            refusal.hint("paths start at the top of the bundle; `refseal show` lists them")
        }
        _ => refusal,
    }
}

fn of_bundle(error: &BundleError) -> Failure {
    let refusal = Failure::refused(error);
    match error {
        BundleError::Archive { .. } => {
            refusal.hint("an archive that lies inside a folder is sealed as bytes, unopened")
        }
        BundleError::NameEncoding { .. } => refusal.hint(
            "--name-encoding names it: cp437 or cp850 (Western), cp852, cp866, shift_jis, gbk, big5, euc-kr",
        ),
        BundleError::Links { .. } => refusal
            .hint("--exclude GLOB leaves symlinks out; --bytes-only does not lift this limit"),
        BundleError::Unsealable { .. } | BundleError::Limit { .. } => {
            refusal.hint("--exclude GLOB leaves a path out of the seal")
        }
        _ => refusal,
    }
}

/// Says how to seal the files that the readers have refused.
fn bytes_only(failure: Failure, refusals: &[Error]) -> Failure {
    let options = |by_member: bool| {
        let names = refusals.iter().filter_map(|refusal| match refusal {
            // These two limits are on the whole file, in whichever member they are met.
            Error::Document { path, member: Some(member), exceeded }
                if by_member && ![EXPANDED_BYTES.what, MEMBERS.what].contains(&exceeded.0.what) =>
            {
                Some(format!("{path}!/{member}"))
            }
            Error::Document { path, .. } => Some(path.clone()),
            _ => None,
        });
        let option = |name: String| format!(" --bytes-only {}", quoted(&Globs::exactly(&name)));
        names.map(option).collect::<String>()
    };
    let (files, members) = (options(false), options(true));
    let whose = if refusals.len() == 1 {
        "the file's bytes without reading its"
    } else {
        "the files' bytes without reading their"
    };
    let failure = failure.hint(format_args!("`seal{files}` seals {whose} references"));
    if members == files {
        return failure;
    }
    failure.hint(format_args!("`seal{members}` still reads the other members"))
}

fn of_seal(error: &SealError) -> Failure {
    match error {
        SealError::At(path, error) => of_seal(error).about(path.display()),
        SealError::Missing(path) => match path.to_string_lossy().strip_suffix(".seal.seal") {
            Some(given) => {
                Failure::refused(format_args!("{given}.seal is named as a seal, and has none"))
                    .hint("give the folder or file that it seals, and name the seal with --seal")
            }
            None => Failure::refused(error)
                .hint("--seal FILE names one that is elsewhere; `refseal seal` makes one"),
        },
        SealError::InArchive => {
            Failure::refused(error).hint("take it out, and name it with --seal")
        }
        SealError::Bundle(error) => of_bundle(error),
        SealError::Location(error) => of_location(error),
        _ if Problem::of_seal(error).is_some() => Failure::check_failed(error),
        SealError::Newer { .. } => {
            Failure::refused(error).hint("a later release of refseal reads it")
        }
        _ => Failure::refused(error),
    }
}

fn of_location(error: &LocationError) -> Failure {
    Failure::refused(error).hint(match error {
        LocationError::Password => "give the address without `user:password@`".to_owned(),
        LocationError::Mistake(BaseMistake::Variable(_)) => {
            "a shell does not replace variables in single quotes; if the address really has \
             these characters, percent-encode them"
                .to_owned()
        }
        _ => format!("a base is the full URL of the bundle, as in {EXAMPLE_BASE}"),
    })
}
