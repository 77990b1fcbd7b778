//! Names the ways in which a well-signed entry differs from the one that the same bytes give.
//!
//! At a revision that today's readers give exactly, each is a false statement by the signer. At an
//! older one, signed bytes and a signed address still fix every target, so only a binding that moved
//! is a failure.

use super::file::Findings;
use super::{Problem, Retargeted};
use crate::entry::{Entry, Group, SignedBinding, differences};
use crate::{Location, Note};

pub(super) struct Comparison<'a> {
    /// Whether the seal has such an older revision.
    pub older: bool,
    pub accept_drift: bool,
    pub location: &'a Location,
    pub findings: &'a mut Findings,
}

impl Comparison<'_> {
    /// Takes in two entries that differ. Only a container's member can be absent on one side.
    pub(crate) fn compare(&mut self, signed: Option<&Entry>, rebuilt: Option<&Entry>) {
        let Some(path) = signed.or(rebuilt).map(|entry| entry.name().to_string()) else { return };
        let before = self.findings.problems.len();
        for (reference, difference) in differences(signed, rebuilt) {
            if difference.old.is_empty() || difference.new.is_empty() {
                self.one_sided(&path, reference, difference.old.first());
            }
            difference.pairs().for_each(|(old, new)| self.two_sided(&path, old, new));
        }
        let said = self.findings.problems.len() > before;
        if let Some(problem) = self.misplaced(&path, signed).filter(|_| self.older || !said) {
            self.findings.problems.push(problem);
        } else if !said {
            self.findings.problems.extend(self.remainder(path, signed, rebuilt));
        }
    }

    fn one_sided(&mut self, path: &str, reference: &str, signed: Option<&SignedBinding>) {
        let (path, reference) = (path.to_owned(), reference.to_owned());
        if self.older {
            let readers =
                if signed.is_some() { "the seal's older readers" } else { "today's readers" };
            return self.findings.notes.push(Note::OlderReader {
                path,
                difference: format!("only {readers} see `{reference}`"),
            });
        }
        self.findings.problems.push(match signed {
            Some(_) => Problem::InventedReference { path, reference },
            None => Problem::UnboundReference { path, reference },
        });
    }

    fn two_sided(&mut self, document: &str, old: SignedBinding, new: SignedBinding) {
        let path = document.to_owned();
        let change = Retargeted::new(document, old, new.group.base, new.target.uri());
        if self.older && !old.group.base.is_empty() {
            match (
                change.old_base == change.new_base && change.old_target == change.new_target,
                self.accept_drift,
            ) {
                (true, _) => {}
                (false, true) => self.findings.notes.push(Note::Drift { path, change }),
                (false, false) => self.findings.problems.push(Problem::Drift { path, change }),
            }
            return;
        }
        let Retargeted {
            reference, new_base: base, old_target: signed, new_target: resolved, ..
        } = change;
        let (claimed, given) = (describe(old.group), describe(new.group));
        self.findings.problems.push(if claimed == given {
            Problem::TargetMismatch { path: Some(path), reference, base, signed, resolved }
        } else {
            let reason = format!(
                "`{reference}` is signed with {claimed}, but its document gives it {given}"
            );
            Problem::BaseNotCovered { path: Some(path), reference: Some(reference), reason }
        });
    }

    /// A file's outermost base is its address, whichever readers made the seal.
    fn misplaced(&self, path: &str, signed: Option<&Entry>) -> Option<Problem> {
        let signed = signed.filter(|entry| entry.header.member.is_none())?;
        let (outermost, address) =
            (signed.groups.first()?, self.location.address(signed.header.path));
        ((outermost.base, outermost.source) != (&address, self.location.source())).then(|| {
            Problem::BaseNotCovered {
                path: Some(path.to_owned()),
                reference: None,
                reason: format!(
                    "it is signed with {}, but its address is {address}",
                    describe(outermost)
                ),
            }
        })
    }

    /// The bindings are the same, so the difference lies in the rest of the entry.
    fn remainder(
        &self,
        path: String,
        signed: Option<&Entry>,
        rebuilt: Option<&Entry>,
    ) -> Option<Problem> {
        let malformed = |reason: &str| {
            Some(Problem::Malformed { path: Some(path.clone()), reason: reason.to_owned() })
        };
        match (signed, rebuilt) {
            _ if self.older => malformed(&format!("its entry {}", signed?.defect()?)),
            (Some(signed), Some(rebuilt)) if signed.header.content != rebuilt.header.content => {
                malformed("its entry does not state the member's content")
            }
            (Some(signed), Some(rebuilt)) if signed.header.treatment != rebuilt.header.treatment => {
                malformed("its entry does not state the reader and rules that the file has")
            }
            (Some(signed), Some(rebuilt)) if !derivation(signed).eq(derivation(rebuilt)) => Some(Problem::BaseNotCovered {
                path: Some(path),
                reference: None,
                reason: "its signed bases do not derive from each other as the document declares them".to_owned(),
            }),
            (Some(signed), Some(_)) => malformed(&format!("its entry {}", signed.defect().unwrap_or("repeats a binding"))),
            (Some(_), None) => malformed("the seal lists this member, which the container does not hold"),
            (None, _) => malformed("the seal does not list this member of the container"),
        }
    }
}

fn derivation<'a>(
    entry: &'a Entry,
) -> impl Iterator<Item = (String, Option<usize>, Option<&'a str>)> {
    entry.groups.iter().map(|group| (describe(group), group.parent, group.declared))
}

fn describe(group: &Group) -> String {
    match (group.base, group.encoding) {
        ("", _) => "no base".to_owned(),
        (base, None) => format!("the base {base} ({})", group.source),
        (base, Some(encoding)) => format!("the base {base} ({}, {encoding})", group.source),
    }
}

#[cfg(test)]
mod tests {
    use refseal_core::{BaseSource, Rules};

    use super::*;
    use crate::Fixity;
    use crate::entry::{Content, Header, Target, Treatment};

    const ADDRESS: &str = "https://example.org/a.html";

    fn entry<'a>(base: &'a str, bindings: &[(&'a str, &'a str)]) -> Entry<'a> {
        let bindings: Vec<_> = bindings
            .iter()
            .map(|&(reference, target)| (reference, Target::Resolved(target)))
            .collect();
        let (content, treatment) = (
            Content::File(Fixity::of(b"")),
            Treatment::Read { rules: Rules::Whatwg, reader: "html" },
        );
        let header = Header {
            path: "a.html",
            member: None,
            content,
            bindings: bindings.len() as u64,
            treatment,
        };
        let group = Group {
            base,
            parent: None,
            source: BaseSource::Retrieval,
            bindings,
            declared: None,
            encoding: None,
        };
        Entry { header, groups: vec![group] }
    }

    /// The kinds of problem and of note for an older seal that signs `signed`.
    fn verdict(signed: &Entry, accept_drift: bool) -> [Vec<String>; 2] {
        fn kinds(items: &[impl serde::Serialize]) -> Vec<String> {
            items
                .iter()
                .map(|item| {
                    serde_json::to_value(item).unwrap()["kind"].as_str().unwrap().to_owned()
                })
                .collect()
        }
        let (location, mut findings) =
            (Location::new(Some("https://example.org/"), None).unwrap(), Findings::default());
        let today = entry(ADDRESS, &[("x", "https://example.org/x")]);
        Comparison { older: true, accept_drift, location: &location, findings: &mut findings }
            .compare(Some(signed), Some(&today));
        [kinds(&findings.problems), kinds(&findings.notes)]
    }

    #[test]
    fn a_reference_that_only_one_revision_sees_is_a_note() {
        let signed = entry(ADDRESS, &[("y", "https://example.org/y")]);
        assert_eq!(verdict(&signed, false), [vec![], vec!["older-reader"; 2]]);
    }

    #[test]
    fn a_target_that_moved_is_drift_unless_accepted() {
        let signed = entry(ADDRESS, &[("x", "https://example.org/X")]);
        assert_eq!(verdict(&signed, false), [vec!["drift"], vec![]]);
        assert_eq!(verdict(&signed, true), [vec![], vec!["drift"]]);
    }

    #[test]
    fn a_wrong_address_fails_at_any_revision() {
        let signed = entry("https://example.net/a.html", &[("x", "https://example.net/x")]);
        assert_eq!(verdict(&signed, true)[0], ["base-not-covered"]);
    }
}
