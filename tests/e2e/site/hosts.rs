//! Real web servers on loopback.

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::time::Duration;

use super::{NONE, problems, review};
use crate::support::{BASE, Run, Sandbox};

const FILES: [(&str, &str); 9] = [
    (
        "index.html",
        "<!doctype html><link rel=stylesheet href=s.css?v=1><a href=dir>é</a><a href=about></a><a href=app/route></a><a href=c++.txt>",
    ),
    ("about.html", "<!doctype html><a href=./>home</a><img src=i.svg>"),
    ("dir/index.html", "<!doctype html><a href=../about.html></a><script src=../a.js></script>"),
    ("404.html", "<!doctype html><p>Not found"),
    ("s.css", "p {}"),
    ("a.js", "run()"),
    ("i.svg", "<svg xmlns='http://www.w3.org/2000/svg'/>"),
    ("c++.txt", "<script>"),
    ("notes.md", "# Notes"),
];

/// A server that publishes the sealed [`FILES`], until it is dropped.
pub(super) struct Host {
    pub sandbox: Sandbox,
    pub address: SocketAddr,
    process: Child,
}

impl Host {
    /// Runs `line`, with the file `config` made of the address and the folder to serve.
    fn start(line: &str, config: impl Fn(SocketAddr, &str) -> String) -> Self {
        let sandbox = review::site(&FILES);
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        sandbox.shell("gzip -k site/about.html; brotli -k site/about.html").exits(0);
        sandbox.run(&format!("seal site --base http://{address}/")).exits(0);
        sandbox.write("config", config(address, &sandbox.path("site").display().to_string()));
        let words: Vec<_> = line.split(' ').collect();
        let mut command = sandbox.program(words[0]);
        for name in ["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"] {
            command.env(name, sandbox.path("server"));
        }
        let process = command.args(&words[1..]).stderr(Stdio::null()).spawn().unwrap();
        let host = Self { sandbox, address, process };
        let is_up = |_| {
            std::thread::sleep(Duration::from_millis(100));
            TcpStream::connect(address).is_ok()
        };
        assert!((0..600).any(is_up), "{line} did not start");
        host
    }

    pub(super) fn nginx(rules: &str) -> Self {
        Self::start("nginx -p . -c config -e stderr", |address, root| {
            let paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
            let paths = paths.map(|name| format!("{name}_temp_path temp;")).concat();
            format!(
                "daemon off; master_process off; pid pid; events {{}}
                 http {{ {paths} access_log off; include /etc/nginx/mime.types;
                   default_type application/octet-stream; gzip on; gzip_static on;
                   server {{ listen {address}; root {root}; {rules} }} }}"
            )
        })
    }

    /// With the modules and the types that Debian turns on.
    fn apache() -> Self {
        Self::start("/usr/sbin/apache2 -X -d . -f config", |address, root| {
            let modules =
                ["mpm_event", "authz_core", "dir", "mime", "filter", "deflate", "negotiation"];
            let modules = modules
                .map(|name| format!("IncludeOptional /etc/apache2/mods-available/{name}.load\n"));
            let settings = ["dir", "mime", "deflate"]
                .map(|name| format!("Include /etc/apache2/mods-available/{name}.conf\n"));
            let (modules, settings) = (modules.concat(), settings.concat());
            format!(
                "{modules}{settings}ServerName {address}\nListen {address}\nDocumentRoot {root}\nPidFile pid\nErrorLog errors\nDefaultRuntimeDir .\n"
            )
        })
    }

    fn caddy(rules: &str) -> Self {
        Self::start("caddy run --adapter caddyfile --config config", |address, root| {
            format!(
                "{{\nadmin off\nauto_https off\n}}\nhttp://{address} {{\nbind 127.0.0.1\n\
                 root * {root}\nencode zstd gzip\n{rules}\nfile_server {{\nprecompressed br gzip\n}}\n}}\n"
            )
        })
    }

    fn verify(&self, options: &str) -> Run {
        self.sandbox.run(&format!("verify http://{}/ {options}", self.address))
    }

    #[track_caller]
    fn problems(&self) -> Vec<String> {
        problems(self.verify("--json"))
    }

    /// Replaces the gzipped copy of a page, and seals the folder so.
    fn with_stale_gzip(self) -> Self {
        self.sandbox.shell("echo '<p>old' | gzip > site/about.html.gz").exits(0);
        self.sandbox.run(&format!("seal site --force --base http://{}/", self.address)).exits(0);
        self
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[test]
#[ignore = "needs nginx and brotli"]
fn nginx_passes_until_it_serves_something_else() {
    assert_eq!(Host::nginx("").problems(), NONE);
    let clean_urls =
        "location / { try_files $uri $uri.html $uri/ =404; } error_page 404 /404.html;";
    let host = Host::nginx(&format!("charset utf-8; {clean_urls}"));
    host.verify("--strict").exits(0);
    assert_eq!(host.with_stale_gzip().problems(), ["changed about.html"]);
    Host::nginx("location / { try_files $uri $uri.html $uri/ /index.html; }")
        .verify("--strict")
        .exits(0);
    for (rules, problem) in [
        ("index about.html index.html;", "changed index.html"),
        ("location = /about { return 302 /dir/; }", "changed about.html"),
        ("location = /about.html { add_header Refresh '0; url=/dir/'; }", "changed about.html"),
        ("location ~ txt$ { types {} default_type text/html; }", "changed c++.txt"),
        ("charset koi8-r;", "changed index.html"),
        ("location = /app/route { return 200 new; }", "added app/route"),
    ] {
        assert_eq!(Host::nginx(rules).problems(), [problem], "{rules}");
    }
}

#[test]
#[ignore = "needs nginx and brotli"]
fn nginx_as_a_private_staging_host_and_as_a_mirror() {
    let host = Host::nginx(
        "auth_basic staging; auth_basic_user_file users; location = /_headers { deny all; }
         location = /_redirects { return 404; } location = /_other { return 200 other; }",
    );
    host.sandbox.write("users", "ci:{PLAIN}password\n");
    host.sandbox.write("credentials", "Authorization: Basic Y2k6cGFzc3dvcmQ=\n");
    host.sandbox.shell("echo rules | tee site/_headers site/_redirects").exits(0);
    let seal = |more: &str| {
        host.sandbox
            .run(&format!("seal site --force --base {BASE} --unserved /_* {more}"))
            .exits(0);
    };
    seal("");
    host.verify("--staging").exits(2).says("status 401");
    host.verify("--header @credentials").exits(1).says("base-mismatch");
    let staged = host.verify("--header @credentials --staging").exits(0);
    staged.says("2 files not served and not checked; its location was not checked");

    let mirror = format!("--mirror http://{}/", host.address);
    seal(&mirror);
    host.verify("--header @credentials").exits(0).says("(found here)");
    host.sandbox.write("site/_other", "sealed");
    seal(&mirror);
    assert_eq!(problems(host.verify("--header @credentials --json")), ["changed _other"]);
}

#[test]
#[ignore = "needs caddy and brotli"]
fn caddy_passes_until_it_serves_something_else() {
    assert_eq!(Host::caddy("").problems(), NONE);
    let host = Host::caddy("try_files {path} {path}.html {path}/ /index.html");
    host.verify("--strict").exits(0);
    // The brotli copy, which Caddy prefers, is still right.
    assert_eq!(host.with_stale_gzip().problems(), ["changed about.html"]);
    let styled = Host::caddy("header /about.html Link \"</x.css>; rel=stylesheet\"");
    assert_eq!(styled.problems(), ["changed about.html"]);
}

#[test]
#[ignore = "needs apache2 and brotli"]
fn a_stock_apache_passes() {
    let host = Host::apache();
    // Started as root, it serves as another user.
    host.sandbox.shell("chmod a+x .").exits(0);
    host.sandbox.write("site/s.css.map", "{\"version\": 3}");
    host.sandbox.write("site/dir/r.pdf", crate::formats::build::pdf(&["<</Type/Catalog>>"]));
    let root = format!("http://{}", host.address);
    host.sandbox.run(&format!("seal site/dir/r.pdf --base {root}/dir/r.pdf")).exits(0);
    host.sandbox.run(&format!("verify {root}/dir/r.pdf --strict")).exits(0);
    host.sandbox.shell("rm site/about.html.*").exits(0);
    host.sandbox.run(&format!("seal site --force --base {root}/")).exits(0);
    assert_eq!(host.problems(), NONE);
    host.sandbox.write("site/s.css.map", "p { display: none }");
    assert_eq!(host.problems(), ["changed s.css.map"]);
}
