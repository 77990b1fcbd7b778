//! Judges what one document loads besides the targets of its bindings.

use refseal_manifest::readers::loading::{Load, Loaded};

use super::Examiner;
use crate::audit::loading::{merge, unknown_load};
use crate::audit::lookup::Boundary;
use crate::audit::{Finding, FindingKind, Undecided};

impl Examiner<'_> {
    pub(super) fn judge_loads(&mut self, loaded: &Loaded) {
        let is_page = !matches!(self.document.reading().reader, "css" | "script");
        self.examined.runs_scripts = loaded.runs_scripts && is_page;
        let unknown = loaded.unknown.iter();
        let mut more: Vec<_> =
            unknown.map(|load| unknown_load(self.name, load.cause, load.line)).collect();
        for load in &loaded.loads {
            // Otherwise it was judged as a binding. To that, the refresh of a frame is only a link.
            if load.position.is_none() || load.is_refresh {
                more.extend(self.audit.judge_load(self.name, &self.boundary, load));
            }
            more.extend(self.unread_member(load));
        }
        merge(&mut self.examined.findings, more);
    }

    /// A file of the bundle is read again in the role in which it is loaded. A member of a container
    /// is not, so it must have been read in that role.
    fn unread_member(&self, load: &Load) -> Option<Finding> {
        let (Boundary::Package(file, _) | Boundary::Capture(file)) = &self.boundary else {
            return None;
        };
        let request = &load.request;
        let address = match self.boundary {
            Boundary::Package(..) => refseal_core::without_query(request.url()),
            _ => request.url(),
        };
        if !request.may_load_more() || request.leaves_page() {
            return None;
        }
        if file.is_member_read_as(address, request.destination())? && !request.has_import_map() {
            return None;
        }
        let message = format!("it loads the member {address}, which was not read in that role");
        let finding = Finding::of_file(FindingKind::Unread, self.name, message);
        Some(Finding { line: load.line, undecided: Some(Undecided::Unread), ..finding })
    }
}
