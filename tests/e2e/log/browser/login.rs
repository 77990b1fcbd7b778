//! `log login` and `--profile`.

use std::sync::{Arc, Mutex};

use super::{HTML, add_flags, capture, run, text};
use crate::support::{Response, Sandbox, Server};

/// Signs in, dismisses a banner and closes its window, as a person would.
const FORM: &str = "<script>fetch('/session', { method: 'POST' }).then(() => {
    localStorage.banner = 'dismissed'; setTimeout(close, 3000) })</script>";

#[test]
#[ignore = "needs chromium"]
fn a_page_behind_a_login_is_captured_and_its_change_is_named() {
    let days = Arc::new(Mutex::new(30));
    let (shown, sandbox) = (days.clone(), Sandbox::new());
    let server = Server::start(move |request| {
        let page = |text: &str| Response::new(200, text).header("Content-Type", HTML);
        match &*request.path {
            "/login" => page(FORM),
            "/session" => page("").header("Set-Cookie", "id=hunter2; HttpOnly"),
            "/account" if request.header("cookie") == "id=hunter2" => page(&format!(
                "<p>Cancel within {} days<p><script>document.write(localStorage.banner)</script>",
                shown.lock().unwrap()
            )),
            "/account" => page("Sign in"),
            _ => Response::new(404, ""),
        }
    });
    add_flags(&sandbox, "--headless --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'");
    run(&sandbox, &format!("log login --profile me {}", server.url("/login")))
        .exits(0)
        .says("1 cookie");
    sandbox.shell("find me -type f -perm /077 | grep .").exits(1);
    std::fs::remove_file(sandbox.path("browser")).unwrap();

    let record = capture(&sandbox, &server.url("/account"), "--profile me");
    assert_eq!(text(&sandbox, &record), "Cancel within 30 days\ndismissed\n");
    assert_eq!(record["rendering"]["profile"], true);
    sandbox.shell("grep -r hunter2 log").exits(1);

    *days.lock().unwrap() = 7;
    run(&sandbox, "log recheck log --profile me").exits(1).says("within [-30-]{+7+} days");
    let without = run(&sandbox, "log recheck log --json").exits(1).says("--profile");
    assert_eq!(without.json()["targets"][0]["verdict"], "unchecked");
}
