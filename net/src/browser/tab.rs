//! A browser with no network, and the one tab that it has open at a time.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::events::{Events, PageRequest, Reply, Traffic, reply_to};
use super::limits::{PAGE_REQUESTS, PAGES_PER_BROWSER, START};
use super::pipe::{BROWSER, Pipe, text};
use super::process::{Launch, Process};
use super::{BrowserError, Chromium};

/// The width and the height of a tab: those of a small laptop.
pub(crate) const WINDOW: (u32, u32) = (1280, 800);

/// The language that pages are asked for.
pub(crate) const LANGUAGE: &str = "en-US";

/// Closing a tab takes milliseconds. A browser that needs longer is ended.
const CLOSING: Duration = Duration::from_secs(3);

/// Answers a page's request in the network's place. `None` ends the request.
pub(super) type Answer<'a> = &'a (dyn Fn(PageRequest) -> Option<Reply> + Sync);

/// A browser that shows one page at a time, so that each of its requests is that page's.
pub(crate) struct Browser {
    process: Process,
    /// Its name and version, such as `Chrome/140.0.7339.80`.
    pub product: String,
    pub user_agent: String,
    /// Whether its last tab was closed in good order.
    is_sound: bool,
    tabs_opened: u64,
}

/// A tab that shares no cookies, storage or cache with any other.
pub(super) struct Tab<'a> {
    pipe: &'a Pipe,
    pub events: Events<'a>,
    pub session: String,
    /// No command is waited for after this.
    pub deadline: Instant,
}

impl Browser {
    pub(crate) fn start(chromium: &Chromium) -> Result<Self, BrowserError> {
        let (process, version) = chromium.start(Launch::Offline)?;
        let deadline = Instant::now() + Duration::from_secs(START.most);
        // In the browser's own session, this covers frames and workers in every process.
        process.pipe.call(BROWSER, "Fetch.enable", json!({}), deadline)?;
        process.pipe.call(
            BROWSER,
            "Target.setDiscoverTargets",
            json!({ "discover": true }),
            deadline,
        )?;
        let user_agent = text(&version["userAgent"]).replace("HeadlessChrome", "Chrome");
        let user_agent = format!("{user_agent} refseal/{}", env!("CARGO_PKG_VERSION"));
        Ok(Self {
            process,
            product: text(&version["product"]).to_owned(),
            user_agent,
            is_sound: true,
            tabs_opened: 0,
        })
    }

    /// Whether it is to show another page.
    pub(crate) fn is_reusable(&self) -> bool {
        self.is_sound && self.tabs_opened < PAGES_PER_BROWSER.most
    }

    /// Opens a tab for `work`, and closes it. `answer` is called on several threads.
    pub(super) fn with_tab<T>(
        &mut self,
        deadline: Instant,
        answer: Answer,
        work: impl FnOnce(&mut Tab) -> Result<T, BrowserError>,
    ) -> Result<T, BrowserError> {
        self.tabs_opened += 1;
        let (pipe, traffic) = (&self.process.pipe, &Traffic::new());
        let (commands, (requests, waiting)) = (&pipe.commands, mpsc::channel::<PageRequest>());
        let waiting = Mutex::new(waiting);
        let serve = || {
            while let Some(request) = waiting.lock().ok().and_then(|waiting| waiting.recv().ok()) {
                let id = request.id.clone();
                reply_to(commands, &id, answer(request));
                traffic.count(-1);
            }
        };
        thread::scope(|scope| {
            let events = Events {
                commands,
                requests,
                traffic,
                context: String::new(),
                senders: HashSet::new(),
                unclaimed: HashMap::new(),
                main_frame: String::new(),
                sessions: Vec::new(),
                is_loading: false,
                blocked: BTreeSet::new(),
            };
            for _ in 0..PAGE_REQUESTS.most {
                let started = thread::Builder::new().spawn_scoped(scope, serve);
                started.map_err(|error| BrowserError::Refused(error.to_string()))?;
            }
            let mut tab = Tab { pipe, events, session: String::new(), deadline };
            let result = tab.open(&self.user_agent).and_then(|()| work(&mut tab));
            let close = json!({ "browserContextId": tab.events.context });
            self.is_sound = result.is_ok()
                && pipe
                    .call(BROWSER, "Target.disposeBrowserContext", close, Instant::now() + CLOSING)
                    .is_ok();
            result
        })
    }
}

impl Tab<'_> {
    fn open(&mut self, user_agent: &str) -> Result<(), BrowserError> {
        let created = self.call_in(BROWSER, "Target.createBrowserContext", json!({}))?;
        self.events.context = text(&created["browserContextId"]).to_owned();
        let deny = json!({ "behavior": "deny", "browserContextId": self.events.context, "eventsEnabled": true });
        self.call_in(BROWSER, "Browser.setDownloadBehavior", deny)?;
        let blank = json!({ "url": "about:blank", "browserContextId": self.events.context });
        let target = self.call_in(BROWSER, "Target.createTarget", blank)?["targetId"].take();
        let attached = self.call_in(
            BROWSER,
            "Target.attachToTarget",
            json!({ "targetId": target, "flatten": true }),
        )?;
        self.session = text(&attached["sessionId"]).to_owned();
        self.events.main_frame = text(&target).to_owned();
        self.events.watch(&self.session, true);
        let identity = json!({ "userAgent": user_agent, "acceptLanguage": LANGUAGE });
        self.events.commands.send(&self.session, "Emulation.setUserAgentOverride", identity);
        self.set_height(WINDOW.1.into())
    }

    pub(super) fn set_height(&mut self, height: u64) -> Result<(), BrowserError> {
        let size =
            json!({ "width": WINDOW.0, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", size).map(drop)
    }

    /// Runs a command in the tab's own session.
    pub(super) fn call(&mut self, method: &str, parameters: Value) -> Result<Value, BrowserError> {
        self.call_in(&self.session.clone(), method, parameters)
    }

    pub(super) fn call_in(
        &mut self,
        session: &str,
        method: &str,
        parameters: Value,
    ) -> Result<Value, BrowserError> {
        let id = self.pipe.commands.send(session, method, parameters);
        self.pipe.result(id, self.deadline, |event| self.events.handle(event))
    }

    /// Runs a command whose result is a file.
    pub(super) fn call_for_file(
        &mut self,
        method: &str,
        parameters: Value,
    ) -> Result<Vec<u8>, BrowserError> {
        let result = self.call(method, parameters)?;
        STANDARD
            .decode(text(&result["data"]))
            .map_err(|error| BrowserError::Refused(error.to_string()))
    }

    /// Runs `script` on a frame's document, where the page's own scripts cannot change what it sees.
    pub(super) fn evaluate(
        &mut self,
        session: &str,
        frame: &str,
        script: &str,
    ) -> Result<Value, BrowserError> {
        let world =
            self.call_in(session, "Page.createIsolatedWorld", json!({ "frameId": frame }))?;
        let parameters = json!({
            "expression": script,
            "contextId": world["executionContextId"],
            "awaitPromise": true,
            "returnByValue": true,
        });
        let mut result = self.call_in(session, "Runtime.evaluate", parameters)?;
        if result["exceptionDetails"].is_object() {
            return Err(BrowserError::Refused(format!(
                "{:.200}",
                text(&result["result"]["description"])
            )));
        }
        Ok(result["result"]["value"].take())
    }

    /// Handles events until `is_done`, and gives whether that was before `deadline`.
    pub(super) fn wait_until(
        &mut self,
        deadline: Instant,
        is_done: impl Fn(&Events) -> bool,
    ) -> Result<bool, BrowserError> {
        while !is_done(&self.events) {
            if Instant::now() >= deadline {
                return Ok(false);
            }
            match self.pipe.receive(Instant::now() + Duration::from_millis(20)) {
                Err(BrowserError::Timeout) => {}
                event => self.events.handle(event?)?,
            }
        }
        Ok(true)
    }

    /// Starts to load `url`, and gives whether the browser shows a document for it.
    pub(super) fn navigate(&mut self, url: &str) -> Result<bool, BrowserError> {
        let result = self.call("Page.navigate", json!({ "url": url }))?;
        Ok(text(&result["errorText"]).is_empty())
    }
}
