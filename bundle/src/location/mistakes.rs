//! Bases that are valid URLs and still plainly not what was meant. They are refused when something
//! is signed, and never when it is verified.

use refseal_core::{Components, without_query};

/// What is wrong with a base, as it was typed.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BaseMistake {
    /// Its scheme is a misspelling of a usual one, or is there twice.
    #[error("the base does not start with a usual scheme; did you mean {0}?")]
    Scheme(String),
    /// It starts with a host name.
    #[error("the base is not a full URL, as it has no scheme; did you mean {0}?")]
    NoScheme(String),
    /// It is a path with no host, on a disk or on a site.
    #[error(
        "the base is not a full URL but a path; it must be the address where the documents are published"
    )]
    Path,
    /// It starts with a drive letter, or names a Windows share.
    #[error("the base is a path on a disk, not the address where the documents are published")]
    DiskPath,
    /// It contains this variable of a shell or a template.
    #[error("the base contains `{0}`, a variable that was not replaced by its value")]
    Variable(String),
    /// A part of its host name is empty.
    #[error("the base's host name, or a part of it, is empty; is a variable not set?")]
    EmptyHost,
    /// It is this DOI, which redirects to a page and has no files under it.
    #[error(
        "the base is a DOI, which redirects and has no files under it; give the address of the files, and state the DOI with `--claim doi={0}`"
    )]
    Doi(String),
    /// It is a folder's base, and names a file in that folder.
    #[error("the base of a folder ends in its file {file}; did you mean {folder}?")]
    OwnFile {
        /// The file's path in the bundle.
        file: String,
        /// The base without it.
        folder: String,
    },
}

/// Refuses `url` if it is plainly a mistake. Any scheme that is no misspelling is allowed.
pub fn check_base(url: &str) -> Result<(), BaseMistake> {
    if let Some(variable) = variable(url) {
        return Err(BaseMistake::Variable(variable.to_owned()));
    }
    let Some((scheme, rest)) = url.trim().split_once(':') else { return Ok(()) };
    let (scheme, address) = (scheme.to_ascii_lowercase(), rest.trim_start_matches('/'));
    let host = address.split(['/', ':', '?', '#']).next().unwrap_or_default();
    let meant = |scheme: &str, rest: &str| Err(BaseMistake::Scheme(format!("{scheme}:{rest}")));
    match &*scheme {
        "http" | "https" if matches!(host, "http" | "https") => {
            meant(host, address[host.len()..].trim_start_matches(':'))
        }
        "http" | "https"
            if rest.starts_with("///") || host.starts_with('.') || host.contains("..") =>
        {
            Err(BaseMistake::EmptyHost)
        }
        "http" | "https" | "file" => Ok(()),
        _ if scheme.len() == 1 => Err(BaseMistake::DiskPath),
        // `localhost:8000/a.html` parses with `localhost` as its scheme.
        _ if is_host_and_port(&scheme, rest) => meant("https", &format!("//{scheme}:{rest}")),
        _ if is_misspelt_http(&scheme) => {
            meant(if scheme.contains('s') { "https" } else { "http" }, rest)
        }
        "flie" | "fiel" | "ifle" | "fil" => meant("file", rest),
        _ => Ok(()),
    }
}

/// Refuses a DOI as the address of a bundle. As a reference in a log, one is no mistake.
pub fn check_is_no_doi(base: &str) -> Result<(), BaseMistake> {
    let Components { scheme, authority, path, .. } = Components::split(base);
    let host = authority.unwrap_or_default().trim_end_matches('.').to_ascii_lowercase();
    let name = path.trim_matches('/');
    let is_doi = scheme.is_some_and(|scheme| scheme.eq_ignore_ascii_case("doi"))
        || matches!(&*host, "doi.org" | "dx.doi.org" | "www.doi.org")
        || host == "hdl.handle.net" && name.starts_with("10.");
    if is_doi { Err(BaseMistake::Doi(name.to_owned())) } else { Ok(()) }
}

/// What `url` is instead, if it cannot be a base at all.
pub(super) fn explain(url: &str) -> Option<BaseMistake> {
    let url = url.trim();
    let has_drive = matches!(url.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    if has_drive || url.starts_with('\\') {
        Some(BaseMistake::DiskPath)
    } else if let Some(full) = with_scheme(url) {
        Some(BaseMistake::NoScheme(full))
    } else {
        let is_path = url.starts_with(['.', '~']) || url.contains(['/', '\\']);
        (is_path && !url.contains(':')).then_some(BaseMistake::Path)
    }
}

/// `text` as a full URL, if it is an address that lacks only its scheme.
pub fn with_scheme(text: &str) -> Option<String> {
    let address = text.strip_prefix("//").unwrap_or(text);
    let authority = address.split('/').next()?;
    let (host, port) = authority.split_once(':').unwrap_or((authority, "0"));
    let is_label =
        |it: &str| !it.is_empty() && it.chars().all(|it| it.is_alphanumeric() || it == '-');
    let is_local = host == "localhost" || host.parse::<std::net::Ipv4Addr>().is_ok();
    let is_domain = host.split('.').all(is_label)
        && host.rsplit_once('.').is_some_and(|(_, top)| top.starts_with(char::is_alphabetic));
    ((is_local || is_domain) && port.parse::<u16>().is_ok())
        .then(|| format!("{}://{address}", if is_local { "http" } else { "https" }))
}

/// Refuses a folder's base that is the address of one of its `files`, as copied from a browser.
/// `typed` is the URL that `base` was read from.
///
/// A folder may also be named like a file in it, such as `chart.js/` or a program's `refseal`. So
/// only a name with an extension counts, and before a final slash only that of a page.
pub(crate) fn check_names_no_file(
    typed: &str,
    base: &str,
    files: impl FnOnce() -> Vec<String>,
) -> Result<(), BaseMistake> {
    let address = base.strip_suffix('/').unwrap_or(base);
    // The first two slashes come before the host.
    let starts: Vec<_> = address.match_indices('/').skip(2).map(|(slash, _)| slash + 1).collect();
    let name = starts.last().map_or("", |start| &address[*start..]);
    let is_page = name.ends_with(".html") || name.ends_with(".htm");
    if !is_page && (!name.contains('.') || typed.ends_with('/')) {
        return Ok(());
    }
    let files = files();
    starts.into_iter().try_for_each(|start| {
        let file = percent_encoding::percent_decode_str(&address[start..]).decode_utf8_lossy();
        match files.iter().any(|path| *path == file) {
            true => {
                Err(BaseMistake::OwnFile { file: file.into(), folder: address[..start].into() })
            }
            false => Ok(()),
        }
    })
}

fn is_host_and_port(host: &str, rest: &str) -> bool {
    let port = rest.split('/').next().unwrap_or_default();
    (host == "localhost" || host.contains('.')) && port.parse::<u16>().is_ok()
}

/// One slip of a finger, the right letters in a wrong order or number, or a defanged `hxxp`.
fn is_misspelt_http(scheme: &str) -> bool {
    let is_near = |usual| strsim::damerau_levenshtein(scheme, usual) == 1;
    let is_jumbled = scheme.bytes().all(|letter| b"htpsx".contains(&letter))
        && ['h', 'p'].iter().all(|letter| scheme.contains(*letter));
    is_near("http") || is_near("https") || is_jumbled
}

/// The first segment of `url` that contains `${A}`, `$(A)`, `$A`, `{{ a }}`, `{a}`, `<a>` or `%NAME%`.
fn variable(url: &str) -> Option<&str> {
    let starts_name = |rest: &str| rest.starts_with(|first: char| first.is_ascii_alphabetic());
    // In `%C3%A9`, two hex digits follow each sign.
    let is_escape =
        |rest: &str| rest.get(..2).is_some_and(|hex| hex.bytes().all(|it| it.is_ascii_hexdigit()));
    without_query(url).split('/').find(|segment| {
        let after = |sign| segment.split(sign).skip(1);
        segment.contains(['{', '}', '<', '>'])
            || after('$').any(|rest| rest.starts_with('(') || starts_name(rest))
            || (after('%').count() >= 2
                && after('%').any(starts_name)
                && !after('%').all(is_escape))
    })
}
