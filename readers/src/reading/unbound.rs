//! What may make a browser load something, besides the references that a seal binds. Readers only
//! note these, with detail. [`loading`](crate::loading) works out what they load.

use super::{Destination, Reading, ReadingMark, Role, ScopeId};

/// Why it is not known what something loads. It displays as a clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum UnknownCause {
    #[error("it is loaded as a frame, and its type does not show whether it is a page")]
    FrameType,
    #[error("it is loaded as a transform, and the page that it makes is not known")]
    Transform,
    #[error("a script computes the content of this frame")]
    ComputedFrame,
    #[error("it could not be read as what it is loaded as")]
    Unreadable,
    #[error("an address has bytes that its encoding does not define")]
    Undecodable,
    #[error("a script could not be split into tokens with certainty")]
    ScriptSyntax,
    #[error("browsers disagree on whether the type of this script is one that they run")]
    ScriptType,
    #[error("it is loaded as sound or video, and is a playlist")]
    Playlist,
    #[error("an import map or a list of speculation rules could not be read as JSON")]
    NotJson,
    #[error("speculation rules choose by a pattern which links are loaded")]
    SpeculationPattern,
    #[error(
        "a browser may not apply its import map to every import; give it one map, before all scripts"
    )]
    UncertainImportMap,
    #[error("an import has attributes other than one plain `type`")]
    ImportAttributes,
    #[error("browsers differ on where a malformed `@import` leads")]
    MalformedImport,
    #[error("a browser that fetches ahead takes another `<base>` than the page has")]
    EarlyBase,
    #[error("a web bundle is not read")]
    WebBundle,
    #[error("`image-set()` takes a value from elsewhere, which may be an address")]
    SubstitutedImage,
    #[error("it declares no encoding, and a browser may take it for ISO-2022-JP")]
    GuessedEncoding,
    #[error("it loads too much to follow")]
    TooMany,
    #[error("its `data:` URLs are nested too deeply")]
    Nesting,
}

/// One such thing, where it is written.
#[derive(Clone, Debug)]
pub(crate) struct Unbound {
    pub kind: UnboundKind,
    pub text: String,
    pub scope: ScopeId,
    pub line: Option<u32>,
}

/// What the text of an [`Unbound`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnboundKind {
    /// A URL under the base of its scope. It may be a `data:` or `javascript:` URL.
    Url(Destination),
    /// A URL under the base of the page or worker that runs the script.
    PageUrl(Destination),
    /// The name of a module, which needs an import map.
    Specifier(Destination),
    /// The URL of a refresh.
    Refresh,
    /// The `javascript:` URL of a link or a form.
    ScriptLink,
    /// A script.
    Code,
    /// A value of CSS.
    Css,
    /// An import map, and whether every browser applies it to all imports of its page.
    ImportMap { is_sure: bool },
    /// Nothing.
    Unknown(UnknownCause),
}

/// Whether `code` has a word without which no script has a reference.
pub(crate) fn has_loading_word(code: &str) -> bool {
    // A name can also be written with escapes, as `\u0057orker` is.
    ["import", "export", "Worker", "\\u00", "\\u{"].iter().any(|word| code.contains(word))
}

impl Reading {
    /// Notes something that may load, if detail is wanted.
    pub(crate) fn note(
        &mut self,
        kind: UnboundKind,
        text: &str,
        scope: ScopeId,
        line: Option<u32>,
    ) {
        if !self.detail {
            return;
        }
        // Detail must not get a document refused, so the last entry stands for all the rest.
        if crate::limits::UNBOUND.check(self.unbound.len() + 1).is_err() {
            let kind = UnboundKind::Unknown(UnknownCause::TooMany);
            self.unbound.pop();
            return self.unbound.push(Unbound { kind, text: String::new(), scope, line });
        }
        self.unbound.push(Unbound { kind, text: text.to_owned(), scope, line });
    }

    /// Notes a script whose references are not bound.
    pub(crate) fn note_code(&mut self, code: &str, scope: ScopeId, line: Option<u32>) {
        self.runs_scripts = true;
        if self.detail && has_loading_word(code) {
            self.note(UnboundKind::Code, code, scope, line);
        }
    }

    /// Notes a `data:` or `javascript:` URL. Most are images and fonts, which load nothing more.
    pub(super) fn note_inline(
        &mut self,
        url: &str,
        scope: ScopeId,
        (role, destination): (Role, Destination),
        line: Option<u32>,
    ) {
        let is_script = url.trim_start_matches(|c| c <= ' ').starts_with(['j', 'J']);
        let kind = match role {
            Role::Link if destination == Destination::Document => UnboundKind::Refresh,
            Role::Link | Role::FormAction if is_script => UnboundKind::ScriptLink,
            Role::Resource | Role::Prefix if destination.may_load_more() => {
                UnboundKind::Url(destination)
            }
            _ => return,
        };
        self.note(kind, url, scope, line);
    }

    /// Corrects the destination of what was added after there were so many occurrences and unbound items.
    pub(crate) fn set_destination_from(
        &mut self,
        counts: (usize, usize),
        destination: Destination,
    ) {
        for occurrence in &mut self.occurrences[counts.0..] {
            occurrence.destination = destination;
        }
        for unbound in self.unbound.iter_mut().skip(counts.1) {
            if let UnboundKind::Url(old) | UnboundKind::Specifier(old) = &mut unbound.kind {
                *old = destination;
            }
        }
    }

    /// As [`rewind`](Self::rewind), but what is unbound moves to `scope`.
    pub(crate) fn rewind_but_keep_unbound(&mut self, checkpoint: ReadingMark, scope: ScopeId) {
        let kept = self.unbound.split_off(checkpoint.unbound);
        self.rewind(checkpoint);
        self.unbound.extend(kept.into_iter().map(|unbound| Unbound { scope, ..unbound }));
    }
}
