//! What a user can do about a problem or a note.

use refseal_manifest::verify::{Cause, Problem};
use refseal_manifest::{Note, check_base};

use crate::terminal;

/// Gives each of `hints` once.
pub fn give_hints(hints: impl Iterator<Item = String>) {
    let mut given = std::collections::HashSet::new();
    hints.filter(|hint| given.insert(hint.clone())).for_each(terminal::hint);
}

/// What the user could do about a problem.
pub fn hints(problem: &Problem) -> Vec<String> {
    use Cause::{LetterCase, LineEndings, UnicodeForm};
    let hint = match problem {
        Problem::Trust(problem) => return crate::keys::trust_hints(problem),
        Problem::Expired { .. } => {
            "ask the signer for a current release; a host may be serving an old one"
        }
        Problem::Rollback { .. } => {
            "to go back on purpose, the signer seals the old files again, with --supersedes naming the newest seal"
        }
        Problem::Excerpt { .. } => "if an excerpt is what you expect, pass --excerpt",
        Problem::BaseMismatch { path: None, found, .. } if let Err(mistake) = check_base(found) => {
            return vec![mistake.to_string()];
        }
        Problem::BadMirror(_) | Problem::BaseMismatch { path: None, moved: 1.., .. } => {
            "`refseal relocate --to URL` lists what a move does to each reference"
        }
        Problem::Changed { cause: Some(LineEndings(_)), .. } => {
            "copy the files unchanged; in git, mark them `-text` in .gitattributes"
        }
        Problem::Missing { cause: Some(LetterCase(_) | UnicodeForm(_)), .. } => {
            "some file systems and archivers respell names; restore the sealed spelling"
        }
        _ => return Vec::new(),
    };
    vec![hint.to_owned()]
}

/// What the user could do about a note. Most are worth saying only if the note makes the check fail.
pub fn note_hint(note: &Note, strict: bool) -> Option<String> {
    let hint = match note {
        Note::Unread { .. } if strict => {
            "fix a damaged document; if its format has no reader, `seal --bytes-only GLOB` accepts that"
        }
        Note::Trust(_) if strict => crate::keys::TSA_CA_HINT,
        Note::UncheckedLocation { .. } if strict => "--base URL says where the bundle was found",
        _ => return None,
    };
    Some(hint.to_owned())
}
