//! Judges where a reference leads.

use refseal_core::{Components, Reach, Rules};

use super::{Examiner, Written};
use crate::document::Reference;
use crate::host::{before, candidates};
use crate::review::audit::bindings::Uses;
use crate::review::audit::finding::difference;
use crate::review::audit::landing::{Home, Landing, climbs_past_root};
use crate::review::audit::{Kind, Zone, rivals};

impl Examiner<'_> {
    /// Gives the target's zone, and what it counts under there.
    pub(super) fn judge_target<'t>(
        &mut self,
        uses: &Uses,
        written: Written,
        target: &'t str,
    ) -> (Zone, Option<&'t str>) {
        let (base, standing) = (self.base(uses.base), self.standings[uses.base]);
        let relative = base.reach(written.text) != Reach::Absolute;
        let invented =
            relative && (standing.invented || self.audit.is_invented(base, written.text));
        let is_own = before(target, &['#']) == self.base(0).uri() && !invented;
        let landing = match self.audit.land(&self.home, target) {
            _ if invented => Landing::Outside,
            // A part of a message may have no address of its own, and still refer to itself.
            Landing::Outside | Landing::NoMember(_) if is_own => Landing::Unknown,
            landing => landing,
        };
        let outside = matches!(landing, Landing::Outside);

        self.compare_rules(written, target);
        if relative {
            self.judge_reach(written, outside, invented);
        }
        let at = |reference: Reference| Written { line: reference.occurrence.line, ..written };
        if let Some(loaded) = uses.loaded.filter(|_| !is_own) {
            self.judge_resource(at(loaded), &landing, target);
        }
        if let Some(fetched) = uses.fetched {
            self.judge_landing(at(fetched), &landing, target);
        }
        if outside {
            let (zone, destination) = Zone::outside(target, &self.base(0).components());
            (zone, Some(destination))
        } else {
            (if is_own { Zone::SameDocument } else { Zone::Inside }, None)
        }
    }

    pub(super) fn compare_rules(&mut self, written: Written, target: &str) {
        let base = self.base(written.base);
        if let Some((rules, rival)) = rivals::disagreement(base, written.text, target) {
            let who = if rules == Rules::Whatwg { "browsers" } else { "RFC 3986 tools" };
            self.report(Kind::Ambiguous, written, format!("{who} take it to {rival}"));
        }
    }

    fn judge_reach(&mut self, written: Written, outside: bool, invented: bool) {
        let (base, noun) = (self.base(written.base), self.home.noun());
        let target = before(written.target.unwrap_or_default(), &['#']);
        let is_declared = self.standings[written.base].foreign;
        // A captured page brings its address along, so its other links are as good as absolute.
        if matches!(self.home, Home::Capture(_)) && !is_declared {
            return;
        }
        let (message, subject) = match base.reach(written.text) {
            _ if !outside && climbs_past_root(base, written.text) => {
                let message = "it climbs past the root of the host; browsers drop the surplus `..`, \
                               and RFC 2396 tools keep it";
                self.report(Kind::Ambiguous, written, message.to_owned()).subject += target;
                return;
            }
            _ if !outside => return,
            _ if is_declared => {
                (format!("the declared base takes it out of the {noun}"), base.uri())
            }
            _ if invented => {
                ("it leaves the bundle, and no base says for where".to_owned(), target)
            }
            Reach::Network => {
                ("it names a host, and takes its scheme from the base".to_owned(), target)
            }
            Reach::Root => {
                (format!("it starts at the root of the host, outside the {noun}"), target)
            }
            _ => (format!("its path leads out of the {noun}"), target),
        };
        self.report(Kind::Escapes, written, message).subject += subject;
    }

    fn judge_resource(&mut self, written: Written, landing: &Landing, target: &str) {
        let is_fetched = !matches!(Components::split(target).scheme, Some("about" | "blob"));
        let message = match landing {
            Landing::Uncovered(reason) => format!("it is loaded, but {reason}"),
            Landing::Outside if is_fetched => {
                format!("it is loaded from outside the {}", self.home.noun())
            }
            _ => return,
        };
        self.report(Kind::UnsealedResource, written, message).subject += before(target, &['#']);
    }

    fn judge_landing(&mut self, written: Written, landing: &Landing, target: &str) {
        let is_markdown = self.document.reading().reader == "markdown";
        match (landing, target.split_once('#')) {
            (Landing::Sealed(anchors), Some((_, fragment))) if anchors.lack(fragment) => {
                let message = format!("the target's document has no anchor `{fragment}`");
                self.report(Kind::MissingFragment, written, message).subject += target;
            }
            (Landing::NoMember(path), _) => {
                let message = format!("{} has no member {path}", self.name.path);
                self.report(Kind::Dangling, written, message);
            }
            // Where Markdown is read as it is, a folder is shown as a list of its files.
            (Landing::Folder(path), _) if !is_markdown => {
                let folder = if path.is_empty() { "the bundle" } else { path };
                self.report(Kind::Dangling, written, format!("{folder} has no index page"));
            }
            (Landing::Absent(path), _) if is_markdown && self.audit.has_source(path) => {}
            (Landing::Absent(path), _) => {
                let cause = if is_mailbox(written.text) { "; it may lack `mailto:`" } else { "" };
                self.report(
                    Kind::Dangling,
                    written,
                    format!("the bundle has no file {path}{cause}"),
                );
                let audit = self.audit;
                let near = |name: &str| audit.namesake(name).map(|it| (it, difference(name, it)));
                if let Some((file, how)) = candidates(path).find_map(|name| near(&name)) {
                    let message = format!("it misses {file} only by {how}");
                    self.report(Kind::NearMiss, written, message);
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
