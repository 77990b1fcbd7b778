//! Finds, starts and ends the browser's processes.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::BrowserError;
use super::limits::START;
use super::pipe::{BROWSER, Pipe};

/// The names that are looked for on the `PATH`, and the places where macOS keeps the programs.
const PROGRAMS: [&str; 6] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

/// Gives the browser its pipe as descriptors 3 and 4. The browser ends when the pipe closes, so its
/// folder is removed even if refseal is killed.
const LAUNCHER: &str = r#"exec 3<&0 4>&1 </dev/null >/dev/null
folder=$1; shift; "$@" &
exec 3<&- 4>&-; wait; rm -rf -- "$folder""#;

const ALWAYS: &str = "--remote-debugging-pipe --no-startup-window --no-first-run \
    --no-default-browser-check --disable-background-networking --disable-component-update \
    --disable-sync --disable-extensions --disable-component-extensions-with-background-pages \
    --disable-default-apps --disable-breakpad --password-store=basic --use-mock-keychain";

/// With no host to resolve, the only way out is WebRTC's own UDP, which the next two flags close
/// in Chrome and in its headless shell.
const OFFLINE: [&str; 9] = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--no-proxy-server",
    "--headless",
    "--disable-gpu",
    "--hide-scrollbars",
    "--mute-audio",
    "--disable-features=MediaRouter,WebRtcHideLocalIpsWithMdns,Translate,OptimizationHints,BackForwardCache,SpareRendererForSitePerProcess",
];

/// Chromium hands a `mailto:` or `news:` address to the user's mail program without asking.
const OFFLINE_PREFERENCES: &str =
    r#"{"policy": {"url_blocklist": ["mailto:*", "news:*", "snews:*"]}}"#;

/// An installed Chromium or Chrome.
#[derive(Clone, Debug)]
pub struct Chromium(PathBuf);

/// What a browser is started for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Launch {
    /// It has no window and no network.
    Offline,
    /// A person uses it.
    Window,
}

/// A running browser. Dropping it ends all its processes and removes its files.
pub(super) struct Process {
    pub pipe: Pipe,
    launcher: Child,
    folder: TempDir,
    messages: File,
}

impl Chromium {
    /// The program that `REFSEAL_BROWSER` names, or else the first that is installed.
    pub fn find() -> Result<Self, BrowserError> {
        if !cfg!(unix) {
            return Err(BrowserError::Unsupported);
        }
        if let Some(named) = std::env::var_os("REFSEAL_BROWSER").filter(|name| !name.is_empty()) {
            return Ok(Self(named.into()));
        }
        let path = std::env::var_os("PATH").unwrap_or_default();
        let folders =
            Vec::from_iter(std::env::split_paths(&path).filter(|folder| folder.is_absolute()));
        let mut places =
            PROGRAMS.iter().flat_map(|name| folders.iter().map(move |folder| folder.join(name)));
        places.find(|place| place.is_file()).map(Self).ok_or(BrowserError::NotFound)
    }

    /// Starts it with an empty profile. Also gives the result of `Browser.getVersion`.
    pub(super) fn start(&self, launch: Launch) -> Result<(Process, Value), BrowserError> {
        let failed = |reason: String| BrowserError::Start(self.0.clone(), reason);
        let mut process = self.spawn(launch).map_err(|error| failed(error.to_string()))?;
        let deadline = Instant::now() + Duration::from_secs(START.most);
        match process.pipe.call(BROWSER, "Browser.getVersion", json!({}), deadline) {
            Ok(version) => Ok((process, version)),
            Err(_) => Err(failed(process.last_words())),
        }
    }

    fn spawn(&self, launch: Launch) -> io::Result<Process> {
        let folder = tempfile::Builder::new().prefix("refseal-browser-").tempdir()?;
        let messages = tempfile::tempfile()?;
        let mut command = Command::new("/bin/sh");
        command.args(["-c", LAUNCHER, "sh"]).arg(folder.path()).arg(&self.0);
        command.args(ALWAYS.split(' ')).arg(format!("--user-data-dir={}", folder.path().display()));
        if launch == Launch::Offline {
            command.args(OFFLINE);
            fs::create_dir(folder.path().join("Default"))?;
            fs::write(folder.path().join("Default/Preferences"), OFFLINE_PREFERENCES)?;
        }
        // Chromium cannot start its sandbox as root.
        if refseal_system::is_root() {
            command.arg("--no-sandbox");
        }
        // Crash reports would be kept in the user's own profile.
        command.env("BREAKPAD_DUMP_LOCATION", folder.path().join("crashes"));
        command.env_remove("REFSEAL_PASSPHRASE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(messages.try_clone()?);
        let mut launcher = refseal_system::spawn_group(&mut command)?;
        let ends = launcher.stdin.take().zip(launcher.stdout.take());
        let (input, output) = ends.expect("both are piped");
        Ok(Process { pipe: Pipe::new(input, output)?, launcher, folder, messages })
    }
}

impl Process {
    /// The end of what it wrote to standard error.
    fn last_words(&mut self) -> String {
        let mut bytes = Vec::new();
        let _ = self.messages.rewind().and_then(|()| self.messages.read_to_end(&mut bytes));
        let text = String::from_utf8_lossy(&bytes);
        let lines = Vec::from_iter(text.lines().filter(|line| !line.trim().is_empty()));
        match lines[lines.len().saturating_sub(2)..].join("; ") {
            silence if silence.is_empty() => "it gave no answer".to_owned(),
            words => words,
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Chromium keeps a socket in a folder of its own, which it removes only on a clean exit.
        let socket = fs::read_link(self.folder.path().join("SingletonSocket"));
        refseal_system::kill_group(&mut self.launcher);
        if let Some(folder) = socket.as_deref().ok().and_then(Path::parent) {
            for name in ["SingletonSocket", "SingletonCookie"] {
                let _ = fs::remove_file(folder.join(name));
            }
            let _ = fs::remove_dir(folder);
        }
        // A process that was just killed can still finish writing a file.
        for _ in 0..20 {
            if fs::remove_dir_all(self.folder.path()).is_ok() || !self.folder.path().exists() {
                return;
            }
            std::thread::sleep(Duration::from_millis(25));
        }
    }
}
