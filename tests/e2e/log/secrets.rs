//! Credentials are never signed, and never sent again.

use serde_json::json;

use super::pages::Site;
use super::{add, assert_no_password, records};
use crate::support::Sandbox;

#[test]
fn a_credential_is_sent_once_and_the_record_says_that_it_was_removed() {
    let (site, sandbox) = (Site::empty(), Sandbox::new());
    let to = "page?b=1&password=hunter2#access_token=hunter2";
    site.answer("/in?api_key=hunter2", 302, &[("Location", to), ("X-Auth-Key", "hunter2")], "");
    let headers = [
        ("Content-Type", "text/html"),
        ("Link", "</s?sig=hunter2>; rel=stylesheet"),
        ("X-Odd", "hunter2"),
    ];
    site.answer("/page?b=1&password=hunter2", 200, &headers, "<img src=p>");
    assert_no_password(
        &sandbox,
        &site.fetch(&sandbox, "/in?api_key=hunter2", "--note http://a/?token=hunter2"),
    );
    assert_eq!(site.asked()[2..], ["/s?sig=hunter2", "/p"]);

    let record = &records(&sandbox)[0];
    assert_eq!(record["target"], site.server.url("/in?api_key=REMOVED"));
    assert_eq!(record["removed"], json!(["access_token", "api_key", "password", "sig", "token"]));
    assert_eq!(record["redirects"][0]["response"]["names"], json!(["x-auth-key"]));
    assert_eq!(record["response"]["names"], json!(["x-odd"]));
    let report = sandbox.run("log recheck log --json").exits(1).json();
    assert_eq!((&report["targets"][0]["verdict"], site.asked().len()), (&json!("unchecked"), 0));
}

#[test]
fn a_new_token_in_a_redirect_is_no_change_and_is_not_printed() {
    let (site, sandbox) = (Site::empty(), Sandbox::new());
    let hand_out = |token: &str| {
        site.answer("/", 302, &[("Location", &format!("file?X-Amz-Signature={token}"))], "");
        site.put(&format!("/file?X-Amz-Signature={token}"), "text/plain", "same");
    };
    hand_out("hunter2a");
    site.fetch(&sandbox, "/", "");
    hand_out("hunter2b");
    assert_no_password(&sandbox, &sandbox.run("log recheck log --record --strict --json").exits(0));
}

#[test]
fn tables_documents_and_odd_spellings_lose_their_credentials_too() {
    let table = "reference,target,API key,link\nhttp://a/?pwd=hunter2,http://a/?pwd=hunter2,hunter2,http://a/?jwt=hunter2\n";
    let page = "<base href='/v2/?token=hunter2'><a href='#a'></a><a href='?to&#9;ken=hunter2'></a>";
    let sandbox = Sandbox::with(&[("t.csv", table), ("page.html", page)]);
    sandbox.run("log import log t.csv").exits(0);
    add(&sandbox, "#a", "--from page.html");
    sandbox.shell("$REFSEAL log add log --base http://a/ --rules whatwg --reference \"$(printf '?to\\tken=hunter2')\"").exits(0);
    assert_eq!(records(&sandbox)[1]["target"], "https://example.org/v2/?token=REMOVED#a");
    sandbox.shell("grep -r hunter2 log").exits(1);
}

#[test]
fn an_answer_that_hands_out_a_token_is_not_stored() {
    let (site, sandbox) = (Site::empty(), Sandbox::new());
    site.put("/", "application/json", r#"{"access_token": "hunter2"}"#);
    site.fetch(&sandbox, "/", "");
    assert_eq!(records(&sandbox)[0]["failure"]["kind"], "credential");
    sandbox.shell("grep -r hunter2 log").exits(1);
}
