//! What a page does while it is open: its requests, its frames, and what it is kept from.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::mpsc::Sender;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use refseal_core::Components;
use refseal_readers::http::Head;
use serde_json::{Value, json};

use super::BrowserError;
use super::limits::BLOCKED;
use super::pipe::{BROWSER, Commands, text};

/// A request that the browser wants to make.
pub(crate) struct PageRequest {
    pub id: String,
    /// The id of the request whose redirect led to this one.
    pub redirected_from: Option<String>,
    /// Whether it is for the tab's own document.
    pub is_page: bool,
    pub method: String,
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

/// The answer to a [`PageRequest`], with its body decoded.
pub(crate) struct Reply {
    pub head: Head,
    pub body: Vec<u8>,
}

/// Gives the browser `reply` to the request `id`, or else ends that request.
pub(super) fn reply_to(commands: &Commands, id: &str, reply: Option<Reply>) {
    // After any other reason, a navigation would replace the page with an error page.
    let abort = json!({ "requestId": id, "errorReason": "Aborted" });
    if let Some(Reply { head, body }) = reply {
        let lines =
            Vec::from_iter(head.headers.iter().map(|(name, value)| format!("{name}: {value}\0")));
        let mut parameters = json!({
            "requestId": id,
            "responseCode": head.status,
            "responsePhrase": "-",
            "binaryResponseHeaders": STANDARD.encode(lines.concat()),
        });
        parameters["body"] = STANDARD.encode(body).into();
        commands.send(BROWSER, "Fetch.fulfillRequest", parameters);
    } else {
        commands.send(BROWSER, "Fetch.failRequest", abort);
    }
}

/// The number of requests that have no answer yet, and when that last changed.
pub(super) struct Traffic(Mutex<(usize, Instant)>);

impl Traffic {
    pub(super) fn new() -> Self {
        Self(Mutex::new((0, Instant::now())))
    }

    pub(super) fn count(&self, change: isize) {
        let mut state = self.state();
        *state = (state.0.saturating_add_signed(change), Instant::now());
    }

    pub(super) fn idle_for(&self) -> Duration {
        match *self.state() {
            (0, since) => since.elapsed(),
            _ => Duration::ZERO,
        }
    }

    fn state(&self) -> MutexGuard<'_, (usize, Instant)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Acts on the events of one tab.
pub(super) struct Events<'a> {
    pub commands: &'a Commands,
    pub requests: Sender<PageRequest>,
    pub traffic: &'a Traffic,
    /// The id of the tab's browser context, which has its cookies and its workers.
    pub context: String,
    /// The ids of its frames and workers.
    pub senders: HashSet<String>,
    /// Requests whose sender is not known to be one of those, by its id. A page that was closed
    /// can still send some, which must not become part of the next one.
    pub unclaimed: HashMap<String, Vec<Value>>,
    /// The id of the tab's own frame.
    pub main_frame: String,
    /// The tab's session, and then that of each frame in another process.
    pub sessions: Vec<String>,
    pub is_loading: bool,
    /// What the page was kept from, in words.
    pub blocked: BTreeSet<String>,
}

impl Events<'_> {
    pub(super) fn handle(&mut self, message: Value) -> Result<(), BrowserError> {
        let (session, event) = (text(&message["sessionId"]), &message["params"]);
        let is_main = event["frameId"] == self.main_frame;
        match text(&message["method"]) {
            "Fetch.requestPaused" if self.senders.contains(text(&event["frameId"])) => {
                self.request(event)
            }
            "Fetch.requestPaused" => self
                .unclaimed
                .entry(text(&event["frameId"]).to_owned())
                .or_default()
                .push(event.clone()),
            "Page.frameAttached" if self.is_own(session) => self.claim(text(&event["frameId"])),
            "Target.targetCreated" if event["targetInfo"]["browserContextId"] == self.context => {
                self.claim(text(&event["targetInfo"]["targetId"]));
            }
            "Target.attachedToTarget" if session != BROWSER => self.attach(event),
            "Target.detachedFromTarget" => {
                self.sessions.retain(|known| event["sessionId"] != *known)
            }
            "Page.frameStartedLoading" if is_main => self.is_loading = true,
            "Page.frameStoppedLoading" if is_main => self.is_loading = false,
            "Page.javascriptDialogOpening" => {
                self.commands.send(
                    session,
                    "Page.handleJavaScriptDialog",
                    json!({ "accept": false }),
                );
                self.block("a dialog", "");
            }
            "Page.frameRequestedNavigation" if is_for_another_program(text(&event["url"])) => {
                self.block("a link to another program", "");
            }
            "Page.windowOpen" => self.block("a new window", text(&event["url"])),
            "Browser.downloadWillBegin" => self.block("a download", text(&event["url"])),
            "Network.webSocketCreated" => self.block("a WebSocket", text(&event["url"])),
            "Network.webTransportCreated" => self.block("a WebTransport", text(&event["url"])),
            "Inspector.targetCrashed" if self.is_own(session) => {
                return Err(BrowserError::Crashed);
            }
            _ => {}
        }
        Ok(())
    }

    /// Asks for the events of a page, a frame or a worker, and of those that it starts.
    pub(super) fn watch(&mut self, session: &str, has_document: bool) {
        if has_document {
            self.sessions.push(session.to_owned());
            self.commands.send(session, "Page.enable", json!({}));
        }
        let keep_nothing = json!({ "maxTotalBufferSize": 1, "maxResourceBufferSize": 1 });
        self.commands.send(session, "Network.enable", keep_nothing);
        let all = json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true });
        self.commands.send(session, "Target.setAutoAttach", all);
    }

    fn is_own(&self, session: &str) -> bool {
        self.sessions.iter().any(|known| known == session)
    }

    fn claim(&mut self, sender: &str) {
        self.senders.insert(sender.to_owned());
        for request in self.unclaimed.remove(sender).unwrap_or_default() {
            self.request(&request);
        }
    }

    fn attach(&mut self, event: &Value) {
        let session = text(&event["sessionId"]);
        self.claim(text(&event["targetInfo"]["targetId"]));
        self.watch(session, event["targetInfo"]["type"] == "iframe");
        self.commands.send(session, "Runtime.runIfWaitingForDebugger", json!({}));
    }

    fn request(&mut self, event: &Value) {
        let (id, request) = (text(&event["requestId"]), &event["request"]);
        let headers = request["headers"].as_object().into_iter().flatten();
        let headers = Vec::from_iter(
            headers.map(|(name, value)| (name.to_ascii_lowercase(), text(value).to_owned())),
        );
        // The browser asks for a tab's icon by itself, at no set time. It is no part of the page.
        if event["resourceType"] == "Other"
            && headers.iter().any(|(name, value)| name == "accept" && value.starts_with("image/"))
        {
            return reply_to(self.commands, id, None);
        }
        // It has no end, so the page would never be quiet.
        if event["resourceType"] == "EventSource"
            || headers.contains(&("accept".into(), "text/event-stream".into()))
        {
            self.block("an event stream", text(&request["url"]));
            return reply_to(self.commands, id, None);
        }
        let parts = request["postDataEntries"].as_array().into_iter().flatten();
        self.traffic.count(1);
        // The receiver lives as long as the tab.
        let _ = self.requests.send(PageRequest {
            id: id.to_owned(),
            redirected_from: event["redirectedRequestId"].as_str().map(str::to_owned),
            is_page: event["resourceType"] == "Document" && event["frameId"] == self.main_frame,
            method: text(&request["method"]).to_owned(),
            url: text(&request["url"]).to_owned(),
            headers,
            body: parts
                .flat_map(|part| STANDARD.decode(text(&part["bytes"])).unwrap_or_default())
                .collect(),
        });
    }

    /// Only the origin of `url` is kept, because the rest often contains a token.
    fn block(&mut self, what: &str, url: &str) {
        let parts = Components::split(url);
        let host = parts.authority.and_then(|authority| authority.rsplit('@').next());
        let origin =
            parts.scheme.zip(host).map(|(scheme, host)| format!(" at {scheme:.20}://{host:.260}"));
        if BLOCKED.check(self.blocked.len() + 1).is_ok() {
            self.blocked.insert(format!("{what}{}", origin.unwrap_or_default()));
        }
    }
}

fn is_for_another_program(url: &str) -> bool {
    let scheme = Components::split(url).scheme.unwrap_or_default();
    !["http", "https", "about", "blob", "data", "javascript"].contains(&scheme)
}
