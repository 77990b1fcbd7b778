//! Runs the binary as a user would, in a scratch folder with a home of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;

/// Where test bundles are published.
pub const BASE: &str = "https://example.org/docs/";

/// A path in the checkout.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// The program under test: the one that `REFSEAL_PROGRAM` names, or else the one that cargo built.
pub fn refseal() -> String {
    std::env::var("REFSEAL_PROGRAM").unwrap_or(env!("CARGO_BIN_EXE_refseal").to_owned())
}

/// Whether that is the Windows program, under Wine.
pub fn is_wine() -> bool {
    refseal().ends_with("wine/refseal")
}

/// A shell command that allows what follows a gigabyte of memory. Only Linux enforces that.
pub const LIMIT_MEMORY: &str = if cfg!(target_os = "linux") { "ulimit -v 1000000" } else { ":" };

pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A sandbox that holds these files.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self::new();
        files.iter().for_each(|(path, text)| sandbox.write(path, text));
        sandbox
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    #[track_caller]
    pub fn symlink(&self, text: &str, path: &str) {
        refseal_system::make_link(text.as_bytes(), &self.path(path)).unwrap();
    }

    pub fn read(&self, path: &str) -> Vec<u8> {
        fs::read(self.path(path)).unwrap()
    }

    /// Any program, set to run in the sandbox and cut off from the user's keys and proxies.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .stdin(Stdio::null())
            .env("REFSEAL_HOME", self.path("home"))
            .env_remove("REFSEAL_CONFIG");
        for name in ["SSH_AUTH_SOCK", "REFSEAL_PASSPHRASE", "SOURCE_DATE_EPOCH", "CLICOLOR_FORCE"] {
            command.env_remove(name);
        }
        for name in ["http_proxy", "https_proxy", "all_proxy"] {
            command.env_remove(name).env_remove(name.to_uppercase());
        }
        command
    }

    /// The binary with these arguments, not yet started.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(&refseal());
        command.args(arguments);
        command
    }

    /// Runs the binary with the words of `line` as its arguments.
    pub fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(&line.split_whitespace().collect::<Vec<_>>()))
    }

    /// Runs a shell script, in which `$REFSEAL` is the binary.
    pub fn shell(&self, script: &str) -> Run {
        Run::of(self.program("sh").args(["-ec", script]).env("REFSEAL", refseal()))
    }

    /// Seals `bundle` at [`BASE`].
    #[track_caller]
    pub fn seal(&self, bundle: &str) -> Run {
        self.run(&format!("seal {bundle} --base {BASE} --force")).exits(0)
    }

    /// The lines of `show --format jsonl`.
    #[track_caller]
    pub fn bindings(&self, seal: &str) -> Vec<Value> {
        self.run(&format!("show {seal} --format jsonl")).exits(0).json_lines()
    }
}

/// A finished process.
#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}")).into()
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "\n{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that standard output or standard error holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        // Windows joins the paths on its disk with backslashes.
        let is_windows = cfg!(windows) || is_wine();
        let holds =
            |it: &str| it.contains(text) || (is_windows && it.replace('\\', "/").contains(text));
        let said = holds(&self.stdout) || holds(&self.stderr);
        assert!(said, "no {text:?} in:\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:#?}"))
    }

    pub fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The `kind` of each item in the list `key` of the JSON on standard output.
    #[track_caller]
    pub fn kinds(&self, key: &str) -> Vec<String> {
        let json = self.json();
        json[key]
            .as_array()
            .unwrap()
            .iter()
            .map(|item| item["kind"].as_str().unwrap().to_owned())
            .collect()
    }
}
