//! Step 3 of verifying: says more about the problems that step 1 found. It decides nothing.

use refseal_bundle::{Bundle, Listed, ListedKind, Listing};
use refseal_common::{Fixity, parallel};
use refseal_seal::entry::Content;
use refseal_seal::{Cause, Manifest, Problem};

use super::edit::Edit;
use super::findings::Findings;
use super::list_limit::ListLimit;
use super::old_unread::OldUnread;
use super::reread::{FoundFile, Rereader};
use super::{moved, names};
use crate::{Note, Observer, limits};

/// Adds causes and evidence to `problems`. Gives the notes on the changed files.
pub(super) fn explain(
    problems: &mut [Problem],
    bundle: &Bundle,
    manifest: &Manifest,
    listing: &Listing,
    observer: Option<Observer>,
) -> Findings {
    problems.iter_mut().for_each(|problem| moved::explain(problem, manifest));
    names::explain_missing(problems, bundle, manifest, listing);

    let mut all = Findings::default();
    for problem in problems.iter().filter(|problem| matches!(problem, Problem::Changed { .. })) {
        if let Some(file) = problem.path().and_then(|path| manifest.file(path))
            && let Content::Link(_) = file.content
            && let Some(Listed { path, kind: ListedKind::Link(_, reason) }) =
                listing.find(&file.path)
        {
            all.notes.push(Note::UnfollowedLink { path: path.clone(), reason: *reason });
        }
    }

    let is_unexplained =
        |problem: &&mut Problem| matches!(problem, Problem::Changed { cause: None, .. });
    let changed: Vec<_> = problems.iter_mut().filter(is_unexplained).collect();
    let list_limit = ListLimit::default();
    let reader = || Rereader::new(manifest, listing, observer);
    let Ok(explained) = parallel::map(parallel::cores(), changed.len(), reader, |reader, index| {
        let found =
            changed[index].path().and_then(|path| manifest.file(path).zip(listing.find(path)));
        Ok::<_, std::convert::Infallible>(found.map(|(sealed, listed)| {
            let file = FoundFile { sealed, listed, open: &|| listing.open(listed) };
            let (mut problem, findings) = explain_change(reader, file, listing);
            list_limit.admit(std::slice::from_mut(&mut problem));
            (problem, findings)
        }))
    });

    for (problem, explained) in changed.into_iter().zip(explained) {
        if let Some((explained, findings)) = explained {
            *problem = explained;
            all.add(findings);
        }
    }
    list_limit.settle(problems);
    all
}

/// The problem of a file whose bytes are not the signed ones, and the notes on it.
pub(super) fn explain_change(
    reader: &mut Rereader,
    file: FoundFile,
    listing: &Listing,
) -> (Problem, Findings) {
    let path = file.listed.path.clone();
    let mut edit = Edit::default();
    let compared = reader.read(file, listing, &OldUnread::default()).and_then(|reread| {
        reader.pair(file, &reread.digests, |signed, rebuilt| edit.add(signed, rebuilt))?;
        Ok(reread.findings)
    });
    match compared {
        Ok(findings) => (edit.into_problem(path, changed_line_endings(file)), findings),
        Err(error) => {
            (Problem::changed(path, Some(Cause::Refused(error.to_string()))), Findings::default())
        }
    }
}

/// The cause, if the file has the signed bytes once its line endings are converted back.
fn changed_line_endings(file: FoundFile) -> Option<Cause> {
    let Content::File(signed) = file.sealed.content else { return None };
    let (mut opened, mut buffer) = ((file.open)().ok()?, Vec::new());
    limits::DOCUMENT_BYTES.check(opened.size()).ok()?;
    let bytes = opened.read_into(&mut buffer).ok()?;
    let (then, now) =
        if signed.size < bytes.len() as u64 { ("\n", "CRLF") } else { ("\r\n", "LF") };
    let mut restored = Vec::with_capacity(bytes.len());
    for line in bytes.split_inclusive(|byte| *byte == b'\n') {
        let bare = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n"));
        restored.extend_from_slice(bare.unwrap_or(line));
        restored.extend_from_slice(bare.map_or("", |_| then).as_bytes());
    }
    (Fixity::of(&restored) == signed).then_some(Cause::LineEndings(now))
}
