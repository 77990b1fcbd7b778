//! The DevTools protocol on a pipe: JSON messages that each end in NUL.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{ChildStdin, ChildStdout};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Instant;

use serde_json::{Value, json};

use super::BrowserError;
use super::limits::MESSAGE_BYTES;

/// The session of the browser itself, and not of a page in it.
pub(super) const BROWSER: &str = "";

/// The end of the pipe on which any thread can send commands.
#[derive(Clone)]
pub(super) struct Commands(Arc<Mutex<(ChildStdin, u64)>>);

impl Commands {
    /// Sends a command without waiting for its result, and gives its id.
    pub(super) fn send(&self, session: &str, method: &str, parameters: Value) -> u64 {
        let (pipe, id) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *id += 1;
        let mut message = json!({ "id": id, "method": method });
        message["params"] = parameters;
        if session != BROWSER {
            message["sessionId"] = session.into();
        }
        // A browser that has ended is noticed where its messages are read.
        let _ = pipe.write_all(format!("{message}\0").as_bytes());
        *id
    }
}

/// Both ends of the pipe.
pub(super) struct Pipe {
    pub commands: Commands,
    messages: Receiver<Value>,
}

impl Pipe {
    pub(super) fn new(input: ChildStdin, output: ChildStdout) -> io::Result<Self> {
        let (sender, messages) = mpsc::sync_channel(16);
        let mut output = BufReader::with_capacity(1 << 16, output);
        thread::Builder::new().spawn(move || {
            std::iter::from_fn(|| read_message(&mut output)).try_for_each(|next| sender.send(next))
        })?;
        Ok(Self { commands: Commands(Arc::new(Mutex::new((input, 0)))), messages })
    }

    /// The next event or result.
    pub(super) fn receive(&self, deadline: Instant) -> Result<Value, BrowserError> {
        let left = deadline.checked_duration_since(Instant::now()).ok_or(BrowserError::Timeout)?;
        self.messages.recv_timeout(left).map_err(|error| match error {
            RecvTimeoutError::Timeout => BrowserError::Timeout,
            RecvTimeoutError::Disconnected => BrowserError::Crashed,
        })
    }

    /// Waits for the result of the command `id`, and hands `other` each message that comes first.
    pub(super) fn result(
        &self,
        id: u64,
        deadline: Instant,
        mut other: impl FnMut(Value) -> Result<(), BrowserError>,
    ) -> Result<Value, BrowserError> {
        loop {
            let mut message = self.receive(deadline)?;
            if message["id"] != id {
                other(message)?;
            } else if let Some(reason) = message["error"]["message"].as_str() {
                return Err(BrowserError::Refused(reason.to_owned()));
            } else {
                return Ok(message["result"].take());
            }
        }
    }

    /// Runs a command, and drops the events that come before its result.
    pub(super) fn call(
        &self,
        session: &str,
        method: &str,
        parameters: Value,
        deadline: Instant,
    ) -> Result<Value, BrowserError> {
        self.result(self.commands.send(session, method, parameters), deadline, |_| Ok(()))
    }
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let mut bytes = Vec::new();
    output.take(MESSAGE_BYTES.most).read_until(0, &mut bytes).ok()?;
    // A page can put half a surrogate pair into an event, which is then skipped.
    Some(serde_json::from_slice(bytes.strip_suffix(b"\0")?).unwrap_or_default())
}

/// The text in a field of a message, or nothing.
pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
