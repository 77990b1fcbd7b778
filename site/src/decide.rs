//! Says what one response is. `visit.rs` acts on that. The tables of `spec/site.md` list the same cases.

use refseal_manifest::bundle::SEAL_NAME;
use refseal_manifest::entry::Content;
use refseal_manifest::host::candidates;
use refseal_manifest::seal::{SealedFile, starts_as_seal};

use crate::fetch::{Answer, Response, escape_plus};
use crate::media_type::{self, Use};
use crate::plan::{Reason, Visit, is_spelling};
use crate::report::SiteCause;
use crate::server::Site;

/// One request and its response.
#[derive(Clone, Copy)]
pub(crate) struct Exchange<'e, 'a> {
    pub site: &'e Site<'a>,
    pub visit: &'e Visit<'e>,
    pub reason: Reason,
    pub response: &'e Response,
}

/// What a response is, where a file belongs.
pub(crate) enum AtFile {
    /// It has the file's bytes.
    Sealed,
    /// The host need not serve the file at this address, and does not.
    Optional,
    /// The same, but a link leads here. The host answers with this status.
    UnservedAddress(u16),
    /// The host hides the file, as the seal allows.
    Unserved,
    /// The same, but it answers as for an unknown path. That answer must still be judged.
    HiddenByFallback,
    Missing(Option<SiteCause>),
    /// This status says nothing about the file.
    NoVerdict(u16),
    OtherOrigin,
    TooLong,
    OtherBytes,
}

/// What a response is, where no file belongs.
pub(crate) enum AtNoFile<'a> {
    /// An error, or the seal itself.
    Nothing,
    /// This sealed file, which the host has a reason to send here.
    Copy(&'a SealedFile),
    OtherSeal,
    /// The host's page for unknown paths.
    Fallback,
    Added,
}

impl<'a> Exchange<'_, 'a> {
    /// The file that the response is judged as, where `planned` belongs. Hosts differ on whether
    /// `a` is `a.html` or `a/index.html`.
    pub(crate) fn meant_file(&self, planned: &'a SealedFile) -> &'a SealedFile {
        if self.is_path_of(planned) {
            return planned;
        }
        let path = self.site.location.path_of(self.visit.address()).unwrap_or_default();
        self.copies()
            .find(|copy| candidates(&path).any(|name| *name == *copy.path))
            .unwrap_or(planned)
    }

    pub(crate) fn at_file(&self, file: &SealedFile) -> AtFile {
        let Response { answer, body, is_cut_off, .. } = self.response;
        if let Answer::Error(status) = *answer {
            return self.absence(file, status);
        }
        if *answer == Answer::Content && Content::File(body.fixity) == file.content {
            return AtFile::Sealed;
        }
        if self.reason == Reason::Likely && self.is_fallback() {
            return AtFile::Optional;
        }
        if self.reason != Reason::Linked && self.may_be_hidden(file) && self.is_any_fallback() {
            return AtFile::HiddenByFallback;
        }
        if *answer == Answer::OtherOrigin {
            return AtFile::OtherOrigin;
        }
        if *is_cut_off { AtFile::TooLong } else { AtFile::OtherBytes }
    }

    /// What a status from 400 to 499 means for `file`.
    fn absence(&self, file: &SealedFile, status: u16) -> AtFile {
        match self.reason {
            Reason::Usual | Reason::Likely => AtFile::Optional,
            Reason::Linked if self.may_go_unserved(file) => AtFile::UnservedAddress(status),
            Reason::Linked => {
                AtFile::Missing(Some(SiteCause::NotAt(self.visit.address().to_owned())))
            }
            Reason::Own => match status {
                401 | 403 | 404 | 410 | 451 if self.may_be_hidden(file) => AtFile::Unserved,
                404 | 410 => AtFile::Missing(None),
                401 | 403 | 451 => AtFile::Missing(Some(SiteCause::Withheld(status))),
                _ => AtFile::NoVerdict(status),
            },
        }
    }

    /// Whether an error at this linked address leaves `file` in order. A host need not serve
    /// folders, clean URLs or a bare `+`.
    fn may_go_unserved(&self, file: &SealedFile) -> bool {
        let address = self.visit.address();
        if self.is_path_of(file) && escape_plus(address) == address {
            return false;
        }
        // Such a file was perhaps served nowhere else.
        if self.may_be_hidden(file) {
            return false;
        }
        // A page that the host has for just this address is shown, whatever its status.
        Use::of_response(self.response) != Some(Use::Page) || self.is_fallback()
    }

    /// What may explain that the response has other bytes than the file.
    pub(crate) fn cause_of_change(&self) -> Option<SiteCause> {
        let Response { address, coding, .. } = self.response;
        if address != self.visit.address() {
            return Some(SiteCause::Redirected(address.clone()));
        }
        if self.reason != Reason::Own {
            return Some(SiteCause::OtherAddress(address.clone()));
        }
        if coding.is_empty() { None } else { Some(SiteCause::Coding(coding.clone())) }
    }

    pub(crate) fn at_no_file(&self) -> AtNoFile<'a> {
        let Self { site, visit, response, .. } = *self;
        if let Answer::Error(_) = response.answer {
            return AtNoFile::Nothing;
        }
        if response.answer == Answer::Content
            && let Some(copy) = self.allowed_copy()
        {
            return AtNoFile::Copy(copy);
        }
        let usage = Use::of_response(response).unwrap_or(Use::Data);
        let is_data =
            usage == Use::Data || (visit.is_link() && media_type::shows_no_seal_content(response));
        if is_data && site.seal.is_copy(response.body.open()) {
            return AtNoFile::Nothing;
        }
        let is_at_seal =
            site.location.path_of(visit.address()).is_some_and(|path| path == SEAL_NAME);
        if usage == Use::Data && is_at_seal && starts_as_seal(response.body.open()) {
            return AtNoFile::OtherSeal;
        }
        if matches!(usage, Use::Page | Use::Data) && !self.is_applied() && self.is_fallback() {
            return AtNoFile::Fallback;
        }
        AtNoFile::Added
    }

    /// The sealed file that the response is, if the host has a reason to send that one here.
    fn allowed_copy(&self) -> Option<&'a SealedFile> {
        if let Some(copy) = self.copy_named_by(self.visit.address()) {
            return Some(copy);
        }
        let has_right_type = |copy: &&SealedFile| self.type_fault(copy).is_none();
        let copy = self.copies().find(has_right_type).or_else(|| self.copies().next())?;
        // A redirect shows a visitor where the page is. Nothing shows which script is run.
        if self.is_applied() {
            return None;
        }
        if let Some(copy) = self.copy_named_by(&self.response.address) {
            return Some(copy);
        }
        self.is_any_fallback().then_some(copy)
    }

    pub(crate) fn type_fault(&self, file: &SealedFile) -> Option<String> {
        media_type::fault(&file.path, self.response)
    }

    /// The sealed files that have the bytes of the response.
    fn copies(&self) -> impl Iterator<Item = &'a SealedFile> {
        self.site.files_with(self.response.body.fixity)
    }

    fn copy_named_by(&self, address: &str) -> Option<&'a SealedFile> {
        let path = self.site.location.path_of(address)?;
        self.copies().find(|copy| is_spelling(&path, &copy.path))
    }

    fn is_path_of(&self, file: &SealedFile) -> bool {
        self.site
            .location
            .path_of(self.visit.address())
            .unwrap_or_default()
            .eq_ignore_ascii_case(&file.path)
    }

    fn may_be_hidden(&self, file: &SealedFile) -> bool {
        self.site.manifest.unserved().matches(&file.path)
    }

    fn is_applied(&self) -> bool {
        media_type::is_applied(self.visit.destination(), self.response)
    }

    fn is_fallback(&self) -> bool {
        self.site.is_fallback(self.visit, self.response)
    }

    /// A part of a site may have a fallback of its own, which must be a sealed file.
    fn is_any_fallback(&self) -> bool {
        self.is_fallback()
            || (self.copies().next().is_some()
                && self.site.is_fallback_nearby(self.visit, self.response))
    }
}
