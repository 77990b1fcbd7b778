//! What a person's signing in leaves behind: cookies, and the local storage of sites.
//!
//! A profile is one file, and not a folder that Chromium keeps. Each capture starts from a copy, so
//! no page can leave anything in it for another.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::{Duration, Instant};

use refseal_system::PartialFile;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::limits::START;
use super::pipe::{BROWSER, Pipe, text};
use super::process::Launch;
use super::tab::Tab;
use super::{BrowserError, Chromium};
use crate::have_one_origin;

const FILE_NAME: &str = "profile.json";

/// How often the window's state is copied. It cannot be asked for once the browser has ended.
const INTERVAL: Duration = Duration::from_millis(250);

/// The state with which a browser is signed in to sites. Whoever has it can act as that person.
#[derive(Default, Serialize, Deserialize)]
pub struct Profile {
    /// As the DevTools protocol gives them.
    cookies: Vec<Value>,
    /// The keys and values of `localStorage`, by origin.
    storage: BTreeMap<String, Vec<(String, String)>>,
}

impl Profile {
    /// Reads the profile in `folder`.
    pub fn open(folder: &Path) -> Result<Self, BrowserError> {
        let read = || {
            let bytes = std::fs::read(folder.join(FILE_NAME))?;
            // The parser's own message could quote a cookie.
            serde_json::from_slice(&bytes)
                .map_err(|_| io::Error::other(format!("{FILE_NAME} is damaged")))
        };
        read().map_err(|error| BrowserError::Profile(folder.to_owned(), error))
    }

    /// Opens a window at `url`, and saves its state in `folder` once the person has closed it. What
    /// `folder` already has is kept.
    pub fn sign_in(chromium: &Chromium, folder: &Path, url: &str) -> Result<Self, BrowserError> {
        let failed = |error| BrowserError::Profile(folder.to_owned(), error);
        let mut profile = match Self::open(folder) {
            Err(BrowserError::Profile(_, error)) if error.kind() == ErrorKind::NotFound => {
                Self::default()
            }
            opened => opened?,
        };
        std::fs::create_dir_all(folder).map_err(failed)?;
        let (process, _) = chromium.start(Launch::Window)?;
        let deadline = Instant::now() + Duration::from_secs(START.most);
        process.pipe.call(
            BROWSER,
            "Storage.setCookies",
            json!({ "cookies": profile.cookies }),
            deadline,
        )?;
        process.pipe.call(
            BROWSER,
            "Target.createTarget",
            json!({ "url": url, "newWindow": true }),
            deadline,
        )?;
        let mut sessions = HashMap::new();
        loop {
            std::thread::sleep(INTERVAL);
            match profile.copy_from(&process.pipe, &mut sessions) {
                Ok(0) | Err(BrowserError::Crashed) => break,
                // A tab may be busy, or on its way to another page.
                Ok(_) | Err(_) => {}
            }
        }
        profile.save(folder).map_err(failed)?;
        Ok(profile)
    }

    /// The number of its cookies.
    pub fn cookies(&self) -> usize {
        self.cookies.len()
    }

    /// Takes the browser's state, and gives the number of its tabs. `sessions` has those of the
    /// tabs that were met before.
    fn copy_from(
        &mut self,
        pipe: &Pipe,
        sessions: &mut HashMap<String, Value>,
    ) -> Result<usize, BrowserError> {
        let call = |session: &str, method: &str, parameters| {
            pipe.call(session, method, parameters, Instant::now() + 8 * INTERVAL)
        };
        let cookies = call(BROWSER, "Storage.getCookies", json!({}))?["cookies"].take();
        let targets = call(BROWSER, "Target.getTargets", json!({}))?;
        let targets = targets["targetInfos"].as_array().into_iter().flatten();
        let tabs = Vec::from_iter(targets.filter(|target| target["type"] == "page"));
        // Chromium deletes the cookies of a session as its last window closes.
        if let (Value::Array(cookies), false) = (cookies, tabs.is_empty()) {
            self.cookies = cookies;
        }
        for id in tabs.iter().map(|tab| text(&tab["targetId"])) {
            if !sessions.contains_key(id) {
                let mut attached = call(
                    BROWSER,
                    "Target.attachToTarget",
                    json!({ "targetId": id, "flatten": true }),
                )?;
                sessions.insert(id.to_owned(), attached["sessionId"].take());
            }
            let session = text(&sessions[id]);
            // The page cannot redefine `location`, so it can name no origin but its own.
            let read = json!({ "expression": "[location.origin, Object.entries(localStorage)]", "returnByValue": true });
            let found = call(session, "Runtime.evaluate", read)?["result"]["value"].take();
            if let Ok((origin, items)) = serde_json::from_value::<(String, Vec<_>)>(found) {
                // An earlier sign-in's storage is not loaded into the window, so it is added to.
                let mut all = BTreeMap::from_iter(self.storage.remove(&origin).unwrap_or_default());
                all.extend(items);
                self.storage.insert(origin, all.into_iter().collect());
            }
        }
        Ok(tabs.len())
    }

    fn save(&self, folder: &Path) -> io::Result<()> {
        let partial = PartialFile::private(folder)?;
        serde_json::to_writer(partial.file(), self)?;
        partial.rename(&folder.join(FILE_NAME))
    }

    /// Gives `tab` the cookies, and the storage of the origin of `url` alone.
    pub(super) fn apply_to(&self, tab: &mut Tab, url: &str) -> Result<(), BrowserError> {
        let cookies = json!({ "cookies": self.cookies, "browserContextId": tab.events.context });
        tab.call_in(BROWSER, "Storage.setCookies", cookies)?;
        for (origin, items) in &self.storage {
            if have_one_origin([origin, url]) == Some(true) {
                let (origin, items) = (json!(origin), json!(items));
                let source = format!(
                    "if (location.origin === {origin} && localStorage.length === 0)
                       for (const [key, value] of {items}) localStorage.setItem(key, value)"
                );
                tab.call(
                    "Page.addScriptToEvaluateOnNewDocument",
                    json!({ "source": source, "worldName": "refseal" }),
                )?;
            }
        }
        Ok(())
    }
}
