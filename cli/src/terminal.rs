//! Everything that reaches the terminal. Text from documents, seals and servers stays text here.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::io::{self, BufWriter, Write};
use std::sync::{PoisonError, RwLock};

use anstyle::{AnsiColor, Style};

/// The style of a check that passed.
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
/// The style of an error or a failed check.
pub const BAD: Style = AnsiColor::Red.on_default().bold();
/// The style of what a verdict does not cover.
pub const CAUTION: Style = AnsiColor::Yellow.on_default().bold();
/// The style of a hint or a label.
pub const LABEL: Style = AnsiColor::Cyan.on_default().bold();

/// Anything shorter is as likely to be a usual word or number as a credential.
const SHORTEST_HIDDEN: usize = 8;

static HIDDEN: RwLock<Vec<String>> = RwLock::new(Vec::new());

/// Keeps a credential out of all that is printed from now on.
pub fn hide(secret: &str) {
    if secret.len() >= SHORTEST_HIDDEN {
        HIDDEN.write().unwrap_or_else(PoisonError::into_inner).push(secret.to_owned());
    }
}

fn without_hidden(text: &str) -> Cow<'_, str> {
    let hidden = HIDDEN.read().unwrap_or_else(PoisonError::into_inner);
    hidden.iter().fold(text.into(), |text, secret| text.replace(secret, "(not shown)").into())
}

/// Whether a character could move the cursor, reorder or hide text, or start a line.
pub fn is_deceptive(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{ad}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}'
                | '\u{2060}'..='\u{2069}' | '\u{feff}'
        )
}

/// With no early return, many bytes are tested at once.
fn is_plain_ascii(text: &str) -> bool {
    text.bytes().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~'))
}

fn split_at_deceptive(text: &str) -> Option<(&str, char, &str)> {
    if is_plain_ascii(text) {
        return None;
    }
    let (at, found) = text.char_indices().find(|(_, found)| is_deceptive(*found))?;
    Some((&text[..at], found, &text[at + found.len_utf8()..]))
}

/// Prints a value with every [deceptive](is_deceptive) character spelled as an escape.
pub struct Safe<T>(pub T);

impl<T: Display> Display for Safe<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&safe_text(&self.0.to_string()))
    }
}

/// `text` as [`Safe`] prints it.
pub fn safe_text(text: &str) -> Cow<'_, str> {
    let text = without_hidden(text);
    let (mut escaped, mut rest) = (String::new(), &*text);
    while let Some((before, character, after)) = split_at_deceptive(rest) {
        escaped.push_str(before);
        escaped.extend(character.escape_default());
        rest = after;
    }
    if escaped.is_empty() { text } else { (escaped + rest).into() }
}

/// Standard output, for results. Styles are dropped unless it is a terminal that wants colour.
pub struct Out {
    stream: BufWriter<io::Stdout>,
    colour: bool,
    closed: bool,
    used: bool,
}

impl Out {
    pub fn new() -> Self {
        // This also asks a Windows console to take ANSI styles, which an old one will not.
        let choice = anstream::AutoStream::auto(io::stdout()).current_choice();
        Self {
            stream: BufWriter::with_capacity(1 << 16, io::stdout()),
            colour: choice == anstream::ColorChoice::AlwaysAnsi,
            closed: false,
            used: false,
        }
    }

    /// Whether the reader has gone away, so that a long listing can stop.
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    /// Whether anything has been printed.
    pub fn is_used(&self) -> bool {
        self.used
    }

    /// Prints one line of text.
    pub fn line(&mut self, text: impl Display) -> io::Result<()> {
        writeln!(self, "{}", Safe(text))
    }

    /// Prints `label: text` on one line.
    pub fn labelled(&mut self, style: Style, label: &str, text: impl Display) -> io::Result<()> {
        let style = if self.colour { style } else { Style::new() };
        writeln!(self, "{style}{label}:{style:#} {}", Safe(text))
    }

    /// Prints one JSON value on one line. Deceptive characters become `\u` escapes.
    pub fn json(&mut self, value: &impl serde::Serialize) -> io::Result<()> {
        value.serialize(&mut serde_json::Serializer::with_formatter(&mut *self, SafeJson))?;
        self.write_all(b"\n")
    }

    /// A closed pipe is no error, and must not change the exit status of a verdict.
    fn unless_closed(
        &mut self,
        act: impl FnOnce(&mut BufWriter<io::Stdout>) -> io::Result<()>,
    ) -> io::Result<()> {
        if !self.closed {
            match act(&mut self.stream) {
                Err(error) if refseal_system::is_closed_pipe(&error) => self.closed = true,
                Err(error) => {
                    return Err(io::Error::other(format!(
                        "cannot write to standard output: {error}"
                    )));
                }
                Ok(()) => {}
            }
        }
        Ok(())
    }
}

impl Write for Out {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.used = true;
        self.unless_closed(|stream| stream.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.unless_closed(Write::flush)
    }
}

struct SafeJson;

impl serde_json::ser::Formatter for SafeJson {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        let text = without_hidden(text);
        let mut text = &*text;
        while let Some((before, character, after)) = split_at_deceptive(text) {
            write!(out, "{before}\\u{:04x}", u32::from(character))?;
            text = after;
        }
        out.write_all(text.as_bytes())
    }
}

/// A message up to the first private key that it quotes. Where a key ends is unsure, so the rest
/// goes too.
pub fn without_secrets(message: impl Display) -> String {
    let mut message = message.to_string();
    if let Some(start) = refseal_manifest::signing::find_private_key(&message) {
        message.replace_range(start.., "… (a private key, not shown)");
    }
    message
}

/// Prints `label: text` on standard error.
pub fn message(style: Style, label: &str, text: impl Display) {
    say(&format!("{style}{label}:{style:#} {}\n", Safe(without_secrets(text))));
}

/// Prints, on standard error, an indented line under a message.
pub fn detail(text: impl Display) {
    say(&format!("  {}\n", Safe(without_secrets(text))));
}

/// Standard error has no buffer, so it is given whole lines.
fn say(line: &str) {
    // With standard error gone there is nowhere left to say so.
    let _ = anstream::stderr().write_all(line.as_bytes());
}

/// Says, on standard error, something that the user should know.
pub fn note(text: impl Display) {
    message(CAUTION, "note", text);
}

/// Says, on standard error, what the user could do next.
pub fn hint(text: impl Display) {
    message(LABEL, "hint", text);
}
