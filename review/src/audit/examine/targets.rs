//! Judges where a reference leads.

use refseal_core::{Reach, Rules, Unresolvable, without_fragment};
use refseal_manifest::document::Reference;
use refseal_manifest::host::browser_base;
use refseal_manifest::host::candidates;
use refseal_manifest::readers::Role;

use super::uses::Uses;
use super::{Examiner, Written, other_rules};
use crate::audit::lookup::{AtTarget, Boundary, climbs_past_root};
use crate::audit::names::difference;
use crate::audit::{FindingKind, Undecided, Zone};

impl Examiner<'_> {
    /// Gives the target's zone, and what it counts under there.
    pub(super) fn judge_target<'t>(
        &mut self,
        uses: &Uses,
        written: Written,
        target: &'t str,
        reach: Reach,
    ) -> (Zone, Option<&'t str>) {
        let (base, state) = (self.base(written.base), self.states[written.base]);
        let relative = reach != Reach::Absolute;
        let unknown = relative && (state.unknown || self.audit.needs_real_base(base, reach));
        let address = without_fragment(target);
        let is_schema_id = self.schema_ids.contains(address);
        let is_own = is_schema_id || address == self.base(0).uri() && !unknown;
        let remapped = self.apply_catalog(uses, address);
        let found = match self.itself {
            _ if is_schema_id => AtTarget::Unknown,
            _ if unknown => AtTarget::Outside,
            // A part of a message may have no address of its own, and still refer to itself.
            AtTarget::Outside | AtTarget::NoMember(_) if is_own => AtTarget::Unknown,
            _ if is_own => self.itself.clone(),
            _ => self.audit.look_up(&self.boundary, remapped.as_deref().unwrap_or(address)),
        };
        let outside = matches!(found, AtTarget::Outside);

        self.compare_rules(written, target);
        if relative {
            self.judge_reach(written, reach, outside, unknown);
        }
        let at = |reference: Reference| Written { line: reference.occurrence.line, ..written };
        if let Some(loaded) = uses.unpinned().filter(|_| !is_own) {
            self.judge_resource(at(loaded), &found, target);
        }
        if let Some(path) =
            self.missing_exact_file(uses, &found, remapped.as_deref().unwrap_or(address))
        {
            self.report(FindingKind::Dangling, written, format!("the bundle has no file {path}"));
        } else if let Some(fetched) = uses.fetched() {
            self.judge_found(at(fetched), &found, target);
        }
        if matches!(found, AtTarget::Sealed(_) | AtTarget::Expected(_) | AtTarget::Unknown) {
            self.judge_pointer(uses, written, &found, target);
            self.judge_integrity(uses, written, target);
        }
        if outside {
            let pinned = uses.pinned().filter(|_| self.name.member.is_none());
            self.examined
                .pinned
                .extend(pinned.map(|destination| (destination, address.to_owned())));
            let (zone, destination) = Zone::outside(target, &self.base(0).components());
            (zone, Some(destination))
        } else {
            (if is_own { Zone::SameDocument } else { Zone::Inside }, None)
        }
    }

    /// Where the catalog of the document's package sends `address`, if only schemas are loaded from it.
    fn apply_catalog(&mut self, uses: &Uses, address: &str) -> Option<String> {
        if uses.all.iter().any(|reference| reference.occurrence.role != Role::Schema) {
            return None;
        }
        self.examined.assumed.falls_short |= self.audit.catalogs.is_pending;
        self.audit.catalogs.apply(self.base(0).uri(), address)
    }

    /// A validator or a data tool opens just the file that is named, where a web host would also try a
    /// page or an index. Gives the path, if there is only such a stand-in.
    fn missing_exact_file(&self, uses: &Uses, found: &AtTarget, address: &str) -> Option<String> {
        let is_data = matches!(self.document.reading().reader, "json-ld" | "data-package");
        let needs_file = |role| role == Role::Schema || is_data && role == Role::Resource;
        let has_stand_in =
            matches!(found, AtTarget::Sealed(_) | AtTarget::Expected(_) | AtTarget::Folder(_));
        if !uses.all.iter().any(|reference| needs_file(reference.occurrence.role))
            || !has_stand_in
            || !matches!(self.boundary, Boundary::Bundle)
        {
            return None;
        }
        let path = self.audit.survey.location().path_of(address)?;
        (!path.contains("//") && self.audit.file(&path).is_none()).then(|| path.into_owned())
    }

    fn judge_pointer(&mut self, uses: &Uses, written: Written, found: &AtTarget, target: &str) {
        if !matches!(self.document.reading().reader, "json-schema" | "openapi") {
            return;
        }
        let Some((_, pointer)) = target.split_once('#').filter(|(_, rest)| rest.starts_with('/'))
        else {
            return;
        };
        let is_missing = match found {
            _ if written.text.starts_with('#') => uses.first().occurrence.names_nothing,
            AtTarget::Expected(_) => return self.examined.assumed.falls_short = true,
            AtTarget::Sealed(_) => (self.audit.file_at(&self.boundary, target))
                .is_some_and(|path| self.audit.lacks_pointer(path, pointer)),
            _ => false,
        };
        if is_missing {
            let message = format!("the target's document has nothing at `{pointer}`");
            self.report(FindingKind::MissingFragment, written, message).subject += target;
        }
    }

    /// Programs open many references that have no target here, so it may hide other findings.
    pub(super) fn judge_no_target(&mut self, uses: &Uses, written: Written, why: Unresolvable) {
        let is_harmless = browser_base(self.base(written.base).uri()).is_some_and(|base| {
            let is_link_out = |target: String| {
                let found = self.audit.look_up(&self.boundary, &target);
                !uses.is_loaded() && matches!(found, AtTarget::Outside)
            };
            base.reach(written.text) == Reach::Absolute
                && base.resolve(written.text).map_or(true, is_link_out)
        });
        let undecided = match why {
            Unresolvable::UnresolvableBase => Some(Undecided::NoBase),
            _ => (!is_harmless).then_some(Undecided::NoTarget),
        };
        self.examined.undecided.extend(undecided);
        let finding = self.report(FindingKind::Unresolvable, written, why.to_string());
        finding.subject += written.text;
        finding.undecided = undecided;
    }

    pub(super) fn compare_rules(&mut self, written: Written, target: &str) {
        let base = self.base(written.base);
        if let Some((rules, theirs)) = other_rules::disagreement(base, written.text, target) {
            let who = if rules == Rules::Whatwg { "browsers" } else { "RFC 3986 tools" };
            self.report(FindingKind::Ambiguous, written, format!("{who} take it to {theirs}"));
        }
    }

    fn judge_reach(&mut self, written: Written, reach: Reach, outside: bool, unknown: bool) {
        let (base, noun) = (self.base(written.base), self.boundary.noun());
        let target = || without_fragment(written.target.unwrap_or_default());
        let is_declared = self.states[written.base].foreign;
        // A captured page brings its address along, so its other links are as good as absolute.
        if matches!(self.boundary, Boundary::Capture(_)) && !is_declared {
            return;
        }
        let (message, subject) = match reach {
            _ if !outside && climbs_past_root(base, reach) => {
                let message = "it climbs past the root of the host; browsers drop the surplus `..`, \
                               and RFC 2396 tools keep it";
                self.report(FindingKind::Ambiguous, written, message.to_owned()).subject +=
                    target();
                return;
            }
            _ if !outside => return,
            _ if is_declared => {
                (format!("the declared base takes it out of the {noun}"), base.uri())
            }
            _ if unknown => {
                ("it leaves the bundle, and no base says for where".to_owned(), target())
            }
            Reach::Network => {
                ("it names a host, and takes its scheme from the base".to_owned(), target())
            }
            Reach::Root => {
                (format!("it starts at the root of the host, outside the {noun}"), target())
            }
            _ => (format!("its path leads out of the {noun}"), target()),
        };
        self.report(FindingKind::Escapes, written, message).subject += subject;
    }

    fn judge_resource(&mut self, written: Written, found: &AtTarget, target: &str) {
        let message = match self.audit.why_unsealed(&self.boundary, found, target) {
            Some(message) => message,
            None if !matches!(found, AtTarget::Outside) && self.is_left_at_base(written) => {
                "at the mirror it is loaded from the base, and not from this copy".to_owned()
            }
            None => return,
        };
        self.report(FindingKind::UnsealedResource, written, message).subject +=
            without_fragment(target);
    }

    /// Whether the bundle was found at a mirror, and a target inside it does not follow it there.
    fn is_left_at_base(&self, written: Written) -> bool {
        let bases = self.document.bases();
        let chain = std::iter::successors(Some(written.base), |at| bases[*at].parent);
        let mut texts = chain.filter_map(|at| bases[at].declared.as_deref()).chain([written.text]);
        self.audit.verification.is_at_mirror()
            && matches!(self.boundary, Boundary::Bundle)
            && texts
                .any(|text| matches!(self.base(0).reach(text), Reach::Absolute | Reach::Network))
    }

    fn judge_found(&mut self, written: Written, found: &AtTarget, target: &str) {
        let reader = self.document.reading().reader;
        let is_markdown = reader == "markdown";
        match (found, target.get(without_fragment(target).len() + 1..)) {
            (AtTarget::Expected(file), Some(fragment)) => {
                self.examined.assumed.add_fragment(*file, fragment);
            }
            (AtTarget::Sealed(anchors), Some(fragment)) if anchors.is_missing(fragment) => {
                let message = format!("the target's document has no anchor `{fragment}`");
                self.report(FindingKind::MissingFragment, written, message).subject += target;
            }
            (AtTarget::OutsideExcerpt, _) => {
                self.examined.undecided.push(Undecided::OutsideExcerpt);
            }
            (AtTarget::NoMember(path), _) => {
                let message = format!("{} has no member {path}", self.name.path);
                self.report(FindingKind::Dangling, written, message);
            }
            // Where Markdown is read as it is, a folder is shown as a list of its files. In a
            // crate, it is a dataset.
            (AtTarget::Folder(path), _) if !is_markdown && reader != "json-ld" => {
                let folder = if path.is_empty() { "the bundle" } else { path };
                self.report(FindingKind::Dangling, written, format!("{folder} has no index page"));
            }
            (AtTarget::Absent(path), _) if is_markdown && self.audit.has_source(path) => {}
            (AtTarget::Absent(path), _) => {
                let cause = if is_mailbox(written.text) { "; it may lack `mailto:`" } else { "" };
                let message = format!("the bundle has no file {path}{cause}");
                self.report(FindingKind::Dangling, written, message);
                let names = &self.audit.names;
                let near =
                    |name: &str| names.similar(name).map(|file| (file, difference(name, file)));
                if let Some((file, how)) = candidates(path).find_map(|name| near(&name)) {
                    let message = format!("it misses {file} only by {how}");
                    self.report(FindingKind::NearMiss, written, message);
                }
            }
            _ => {}
        }
    }
}

/// Whether `text` reads as an e-mail address, and not as a name such as `logo@2x.png`.
fn is_mailbox(text: &str) -> bool {
    let is_domain = |host: &str| host.starts_with(char::is_alphabetic) && host.contains('.');
    !text.contains('/') && text.split_once('@').is_some_and(|(_, host)| is_domain(host))
}
