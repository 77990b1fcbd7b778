//! `verify URL`.

mod addresses;
mod base_uri;
mod codings;
mod files;
mod headers;
mod hosts;
mod jobs;
mod loads;
mod private;
mod proxy;
mod releases;
mod server;
mod walk_through;

use std::sync::{Arc, Mutex};

use crate::review::{self, Files, NONE, links, listed};
use crate::support::{Request, Response, Run, Sandbox, Server};

/// A sealed folder that a server on loopback publishes under `/docs/`, with index pages.
pub struct Site {
    pub sandbox: Sandbox,
    pub server: Server,
    requested: Arc<Mutex<Vec<String>>>,
}

impl Site {
    /// `answer` is asked first, with the path and query under `/docs/`.
    pub fn new(
        files: Files,
        answer: impl Fn(&str) -> Option<Response> + Send + Sync + 'static,
    ) -> Self {
        Self::serving(files, move |path, _, usual| answer(path).unwrap_or(usual))
    }

    /// `answer` gets that path, the request, and the response of a plain host.
    fn serving(
        files: Files,
        answer: impl Fn(&str, &Request, Response) -> Response + Send + Sync + 'static,
    ) -> Self {
        let (sandbox, requested) = (review::site(files), Arc::new(Mutex::new(Vec::new())));
        let (folder, seen) = (sandbox.path("site"), requested.clone());
        let server = Server::start(move |request| {
            let path = request.path.strip_prefix("/docs/").unwrap_or(&request.path);
            seen.lock().unwrap().push(path.to_owned());
            let name = path.split('?').next().unwrap().trim_start_matches('/');
            let file =
                folder.join(name.replace("%20", " ").replace("%23", "#").replace("%2B", "+"));
            let is_folder = name.is_empty() || name.ends_with('/');
            let bytes = std::fs::read(if is_folder { file.join("index.html") } else { file });
            answer(
                path,
                request,
                bytes.map_or(Response::new(404, "gone"), |it| Response::new(200, it)),
            )
        });
        let site = Self { sandbox, server, requested };
        site.seal("");
        site
    }

    pub fn seal(&self, options: &str) {
        let base = self.server.url("/docs/");
        self.sandbox.run(&format!("seal site --force --base {base} {options}")).exits(0);
    }

    fn verify(&self, options: &str) -> Run {
        self.sandbox.run(&format!("verify {} {options}", self.server.url("/docs/")))
    }

    #[track_caller]
    pub fn problems(&self) -> Vec<String> {
        problems(self.verify("--json"))
    }

    fn has_requested(&self, path: &str) -> bool {
        self.requested.lock().unwrap().iter().any(|requested| requested == path)
    }
}

/// Each problem of a run with `--json`, as `kind path`.
#[track_caller]
fn problems(run: Run) -> Vec<String> {
    assert_ne!(run.status, Some(2), "{run:#?}");
    let found = listed(&run.json()["problems"], &["kind", "path"]);
    run.exits(i32::from(!found.is_empty()));
    found
}

fn page(status: u16, text: &str) -> Response {
    Response::new(status, text).header("Content-Type", "text/html")
}
