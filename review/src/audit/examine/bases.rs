//! Judges the bases that a document declares.

use std::collections::HashSet;

use refseal_core::Reach;
use refseal_manifest::document::Document;

use super::{BaseState, Examiner, Written};
use crate::audit::FindingKind;
use crate::audit::lookup::Boundary;

/// The addresses that `$id` gives to parts of a document. A validator finds those with no request.
pub(super) fn schema_ids(document: &Document) -> HashSet<&str> {
    let is_schema = matches!(document.reading().reader, "json-schema" | "openapi");
    let bases = if is_schema { document.bases() } else { &[] };
    bases.iter().filter(|scope| scope.declared.is_some()).map(|scope| scope.base.uri()).collect()
}

impl Examiner<'_> {
    pub(super) fn judge_bases(&mut self) {
        let (document, reading) = (self.document, self.document.reading());
        for (scope, _) in reading.scopes() {
            let base = document.base_of(scope);
            // A base is numbered when the first scope comes to it.
            let is_new = document.bases().element_offset(base) == Some(self.states.len());
            let Some(outer) = base.parent.filter(|_| is_new) else { continue };
            let state = base.declared.as_deref().map_or(self.states[outer], |text| {
                let (line, target) = (reading.declaration_line(scope), base.base.uri());
                self.judge_declaration(
                    Written { text, line, base: outer, target: Some(target) },
                    target,
                )
            });
            self.states.push(state);
            self.limit_findings();
        }
        for ambiguity in &reading.ambiguities {
            let target = self.base(0).resolve(&ambiguity.declaration).ok();
            let (text, line) = (&*ambiguity.declaration, ambiguity.line);
            let written = Written { text, line, base: 0, target: target.as_deref() };
            self.report(FindingKind::Ambiguous, written, ambiguity.cause.to_string());
            self.limit_findings();
        }
    }

    fn judge_declaration(&mut self, written: Written, declared: &str) -> BaseState {
        let (outer, base) = (self.states[written.base], self.base(written.base));
        let reach = base.reach(written.text);
        let absolute = reach == Reach::Absolute;
        let unknown = !absolute && (outer.unknown || self.audit.needs_real_base(base, reach));
        let foreign = unknown || !self.is_inside(declared);
        if foreign {
            let place = if unknown { written.text } else { declared };
            let noun = self.boundary.noun();
            let message = format!("its references resolve against {place}, outside the {noun}");
            self.report(FindingKind::ForeignBase, written, message);
        }
        self.compare_rules(written, declared);
        BaseState { foreign, fixed: outer.fixed || absolute, unknown, line: written.line }
    }

    fn is_inside(&self, declared: &str) -> bool {
        let (own, location) = (self.base(0), self.audit.survey.location());
        let from_own = |reference| own.resolve(reference).unwrap_or_default();
        match &self.boundary {
            Boundary::Package(_, root) => declared.starts_with(root),
            Boundary::Capture(_) => declared.starts_with(&from_own("/")),
            // A single document has no inside, but a base in its own folder moves nothing.
            Boundary::Bundle if location.document().is_some() => {
                let folder = |uri: &str| own.embedded(uri).and_then(|base| base.resolve("./")).ok();
                folder(declared)
                    .is_some_and(|own| Some(own) == folder(&location.address(self.name.path)))
            }
            Boundary::Bundle => declared.starts_with(location.uri()),
        }
    }
}
