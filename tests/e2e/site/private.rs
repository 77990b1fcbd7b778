//! `--header`. Every server and proxy here is the test's own.

use std::sync::mpsc::channel;

use super::Site;
use crate::support::{BASE, Response, Run, Server};

const TOKEN: &str = "s3cr3t-t0k3n";
const HEADER: &str = "Authorization: Bearer s3cr3t-t0k3n";

/// A site that wants [`HEADER`], and then gives `answer` for its file `a`.
fn private(answer: impl Fn(Response) -> Response + Send + Sync + 'static) -> Site {
    Site::serving(&[("a", "1")], move |path, request, usual| match path {
        _ if !request.header("authorization").ends_with(TOKEN) => Response::new(401, ""),
        "a" => answer(usual),
        _ => usual,
    })
}

impl Site {
    /// Runs the binary with `words`, in which `URL` is the site's. It must not print the token.
    #[track_caller]
    fn run_private(&self, words: &[&str], variables: &[(&str, &str)]) -> Run {
        let url = self.server.url("/docs/");
        let words: Vec<_> = words.iter().map(|&it| if it == "URL" { &url } else { it }).collect();
        let mut command = self.sandbox.command(&words);
        let run = Run::of(
            command.env_remove("no_proxy").env_remove("NO_PROXY").envs(variables.iter().copied()),
        );
        assert!(!run.stdout.contains(TOKEN) && !run.stderr.contains(TOKEN), "{run:#?}");
        run
    }
}

#[test]
fn a_header_comes_from_the_command_line_a_file_or_a_variable() {
    let site = private(|usual| usual);
    site.verify("").exits(2).says("status 401").says("--header 'NAME: VALUE' sends credentials");
    site.verify("--header Authorization:stale").exits(2).says("the headers were sent");
    site.sandbox
        .write("headers", format!("\u{feff}X-Other: 1\r\n\r\n{}\r\n", HEADER.to_lowercase()));
    for source in [["--header", HEADER], ["--header", "@headers"], ["--header-env", "AUTH"]] {
        for command in
            ["verify", "show", "diff site", "seal site/a --seal a.seal --force --supersedes"]
        {
            let words: Vec<_> = command.split(' ').chain(["URL"]).chain(source).collect();
            site.run_private(&words, &[("AUTH", HEADER)]).exits(0);
        }
    }
}

#[test]
fn a_header_reaches_no_other_origin_and_no_proxy() {
    let (sender, requests) = channel();
    let other = Server::start(move |request| {
        sender.send(request.header("authorization").to_owned()).unwrap();
        Response::new(403, "")
    });
    let login = other.url(&format!("/login?token=Bearer%20{TOKEN}"));
    let site = private(move |_| Response::redirect(&login));
    for format in ["--strict", "--json"] {
        let run = site.run_private(&["verify", "URL", "--header", HEADER, format], &[]);
        run.exits(1).says("base-mismatch").says("token=Bearer%20(not shown)");
    }
    let (proxy, tls) = (other.url(""), site.server.url("/").replace("http:", "https:"));
    site.run_private(&["diff", "URL", &proxy, "--header", HEADER], &[]).exits(2).says("one origin");
    let through =
        |url| site.run_private(&["verify", url, "--header", HEADER], &[("all_proxy", &proxy)]);
    through("URL").exits(2).says("not sent over plain http through a proxy");
    assert_eq!(requests.try_iter().count(), 0);

    // The proxy is asked for a tunnel, and refuses.
    through(&tls).exits(2);
    let asked: Vec<_> = requests.try_iter().collect();
    assert!(!asked.is_empty() && asked.iter().all(String::is_empty), "{asked:?}");
}

#[test]
fn a_mistyped_header_is_refused_and_not_repeated() {
    let site = private(|usual| usual);
    site.sandbox.write("bare", format!("X-Other: 1\n{TOKEN}\n"));
    for (words, said) in [
        (&["--header", TOKEN][..], "a header's name and a colon"),
        (&["--header", "Authorization:", "Bearer", TOKEN], "put the header in quotes"),
        (&["--header=X-Key:", TOKEN], "put the header in quotes"),
        (&["--header", &format!("{HEADER}\r\nX: 1")], "a line break"),
        (&["--header", &format!("Host: {TOKEN}")], "`host` would change what is checked"),
        (&["--header", "X-Key: "], "it has no value"),
        (&["--header", &format!("@{TOKEN}")], "cannot read the file that --header names"),
        (&["--header", "@bare"], "line 2 of the file"),
        (&["--header-env", HEADER], "is not set"),
        (&["--header-env", "EMPTY"], "is empty"),
        (&["--header-env", "BARE"], "line 1 of the variable"),
    ] {
        let words = [&["verify", "URL", "--json"], words].concat();
        site.run_private(&words, &[("EMPTY", ""), ("BARE", TOKEN)]).exits(2).says(said);
    }
    for words in
        [&["diff", "--header", "X-Key:", TOKEN, "URL"][..], &["show", "--header=X-Key:", TOKEN]]
    {
        site.run_private(words, &[]).exits(2).says("put the header in quotes");
    }
    assert!(site.requested.lock().unwrap().is_empty());
}

#[test]
fn the_headers_of_a_settings_file_go_to_its_own_site_alone() {
    let site = private(|usual| usual);
    let run = |base: &str, line: &str| {
        site.sandbox.write("settings", format!("{base}\nheader = '{HEADER}'"));
        site.run_private(&line.split(' ').collect::<Vec<_>>(), &[("REFSEAL_CONFIG", "settings")])
    };
    let (own, other) = (format!("base = '{}'", site.server.url("/")), format!("base = '{BASE}'"));
    for line in ["verify URL", "show URL", "diff site URL", "seal site/a --seal x --supersedes URL"]
    {
        for base in [&*other, ""] {
            run(base, line).exits(2).says("are not sent").says("status 401");
        }
        run(&own, line).exits(0);
    }
    run("", "verify URL --staging").exits(0);
}
