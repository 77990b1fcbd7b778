//! Judges what a site serves at one address.

use super::fetch::{Answer, CODINGS, Response, escape_plus, unexpected};
use super::links::{self, Links};
use super::media_type::{self, Use};
use super::plan::{Reason, Visit, is_spelling};
use super::server::Site;
use super::{headers, other_origin, purpose};
use crate::FileError;
use crate::bundle::SEAL_NAME;
use crate::entry::Content;
use crate::host::candidates;
use crate::seal::starts_as_seal;
use crate::seal::{Cursor, SealedFile};
use crate::verify::Findings;
use crate::verify::{Cause, Problem};
use crate::{Error, Note};

/// Visits an address once for each content coding that the server offers there, and once for none.
pub(super) fn visit(
    site: &Site,
    visit: &Visit,
    reason: Reason,
    cursor: &mut Cursor,
) -> Result<Findings, Error> {
    let (file, address) = (visit.file.and_then(|path| site.manifest.file(path)), &*visit.address);
    let (mut codings, mut findings) = (CODINGS.to_vec(), Findings::default());
    loop {
        let response = &site.fetch(visit, file, &codings)?;
        let mut seen =
            Seen { site, visit, address, reason, response, cursor, findings: &mut findings };
        match file {
            Some(file) => seen.expect(file)?,
            None => seen.expect_nothing()?,
        }
        let has_more = response.answer == Answer::Content && codings.contains(&&*response.coding);
        if !has_more || !findings.problems.is_empty() {
            return Ok(findings);
        }
        codings.retain(|coding| *coding != response.coding);
    }
}

/// One response, and what is found in it.
struct Seen<'s, 'a, 'c> {
    site: &'s Site<'a>,
    visit: &'s Visit<'s>,
    address: &'s str,
    reason: Reason,
    response: &'s Response,
    cursor: &'s mut Cursor<'c>,
    findings: &'s mut Findings,
}

impl<'a> Seen<'_, 'a, '_> {
    /// The response must be `file`.
    fn expect(&mut self, file: &'a SealedFile) -> Result<(), Error> {
        let Self { site, address, response, .. } = *self;
        // Hosts differ on whether `a` is `a.html` or `a/index.html`.
        let path = site.location.path_of(address).unwrap_or_default();
        let mut copies = site.files_with(response.body.fixity);
        let is_named = |copy: &&SealedFile| candidates(&path).any(|name| *name == *copy.path);
        let is_own = path.eq_ignore_ascii_case(&file.path);
        let file = if is_own { file } else { copies.find(is_named).unwrap_or(file) };
        let is_sealed = Content::File(response.body.fixity) == file.content;
        match response.answer {
            Answer::Content if is_sealed => return self.as_sealed(file),
            Answer::Error(status) => return self.absent(file, is_own, status),
            _ if self.reason == Reason::Likely && site.is_fallback(self.visit, response) => {}
            _ if self.is_hidden_by_fallback(file) => {
                self.expect_nothing()?;
                if self.reason == Reason::Own && self.findings.problems.is_empty() {
                    self.count_unserved(file);
                }
            }
            Answer::OtherOrigin => {
                let signed = site.manifest.location().address(&file.path);
                self.fail(other_origin(&file.path, signed, response.address.clone()));
            }
            Answer::Content if response.is_cut_off => {
                self.fail(Problem::changed(file.path.to_string(), Some(Cause::Longer)));
            }
            Answer::Content => {
                for mut problem in site.compare(file, response)?.0.problems {
                    if let Problem::Changed { cause, .. } = &mut problem {
                        *cause = self.cause().or(cause.take());
                    }
                    self.fail(problem);
                }
            }
        }
        Ok(())
    }

    /// Whether the host may hide `file`, and answers for it as for a path that it does not know.
    fn is_hidden_by_fallback(&self, file: &SealedFile) -> bool {
        let Self { site, visit, response, .. } = *self;
        let is_copy = || site.files_with(response.body.fixity).next().is_some();
        self.reason != Reason::Linked
            && site.manifest.unserved().matches(&file.path)
            && (site.is_fallback(visit, response)
                || (is_copy() && site.is_fallback_nearby(visit, response)))
    }

    fn count_unserved(&mut self, file: &'a SealedFile) {
        self.findings.unserved = 1;
        self.add_other_uses(file);
    }

    /// What may explain that the response has other bytes than the file.
    fn cause(&self) -> Option<Cause> {
        let Response { address, coding, .. } = self.response;
        if address != self.address {
            Some(Cause::Redirected(address.clone()))
        } else if self.reason != Reason::Own {
            Some(Cause::OtherAddress(address.clone()))
        } else {
            (!coding.is_empty()).then(|| Cause::Coding(coding.clone()))
        }
    }

    fn absent(&mut self, file: &'a SealedFile, is_own: bool, status: u16) -> Result<(), Error> {
        let (path, address) = (file.path.to_string(), self.address.to_owned());
        // A host need not serve folders, clean URLs or a bare `+`. But a page that it has for just
        // this address is shown to the visitor, whatever the status. A file that may be hidden was
        // perhaps served nowhere else.
        let may_be_hidden = self.site.manifest.unserved().matches(&path);
        let is_optional = self.reason != Reason::Own
            && !may_be_hidden
            && (!is_own || escape_plus(&address) != address);
        let is_page = || Use::of_response(self.response) == Some(Use::Page);
        let cause = match (self.reason, status) {
            (Reason::Usual | Reason::Likely, _) => return Ok(()),
            _ if is_optional
                && (!is_page() || self.site.is_fallback(self.visit, self.response)) =>
            {
                self.findings.notes.push(Note::UnservedAddress { path, address, status });
                return Ok(());
            }
            (Reason::Linked, _) => Some(Cause::NotAt(address)),
            (_, 401 | 403 | 404 | 410 | 451) if may_be_hidden => {
                self.count_unserved(file);
                return Ok(());
            }
            (_, 404 | 410) => None,
            (_, 401 | 403 | 451) => Some(Cause::Withheld(status)),
            _ => return Err(FileError::at("fetch", &address)(unexpected(status)).into()),
        };
        self.fail(Problem::Missing { path, cause });
        Ok(())
    }

    /// The response has the bytes of `file`, which belongs at this address.
    fn as_sealed(&mut self, file: &'a SealedFile) -> Result<(), Error> {
        let purposes = &self.site.purposes[&*file.path];
        if self.reason == Reason::Own && purposes.get().is_none() {
            let (findings, found) = self.site.compare(file, self.response)?;
            *self.findings = findings;
            if !self.findings.problems.is_empty() {
                return Ok(());
            }
            purposes.get_or_init(|| found);
        }
        let links = self.links(file)?;
        if let Some(problem) = links.problem.or_else(|| self.header_problem(file, &links.bases)) {
            self.fail(problem);
            return Ok(());
        }
        self.add_other_uses(file);
        let mut plan = self.site.plan();
        for (target, destination, expected) in links.targets {
            match expected {
                Some(_) => plan.add_for(expected, &target, destination, Reason::Linked),
                None => plan.add(&target, destination, Reason::Linked),
            }
        }
        Ok(())
    }

    /// Scripts, and other sites, may request the file for anything.
    fn add_other_uses(&self, file: &'a SealedFile) {
        if self.reason == Reason::Own && headers::varies_by(self.response, "accept") {
            for destination in purpose::EACH_ACCEPT {
                self.site.plan().add_for(
                    Some(&file.path),
                    self.address,
                    destination,
                    Reason::Usual,
                );
            }
        }
    }

    /// No file belongs at this address, so the response may hold nothing that is not sealed.
    fn expect_nothing(&mut self) -> Result<(), Error> {
        let Self { site, visit, address, response, .. } = *self;
        let path = site.location.path_of(address).filter(|path| !path.is_empty());
        let path = path.map_or(address.to_owned(), Into::into);
        let usage = Use::of_response(response).unwrap_or(Use::Data);
        match (response.answer, self.allowed_copy()) {
            (Answer::Error(_), _) => {}
            (Answer::Content, Some(copy)) => {
                let links = self.links(copy)?;
                let problem = self.header_problem(copy, &links.bases);
                self.findings.problems.extend(problem);
                // A fallback page has other targets at each address, so this goes only one step.
                if self.reason == Reason::Linked {
                    let mut plan = site.plan();
                    for (target, destination, _) in links.targets {
                        plan.add(&target, destination, Reason::Likely);
                    }
                }
            }
            _ if usage == Use::Data && site.seal.is_copy(response.body.open()) => {}
            _ if usage == Use::Data
                && path == SEAL_NAME
                && starts_as_seal(response.body.open()) =>
            {
                self.findings.notes.push(Note::OtherSeal { path });
            }
            _ if matches!(usage, Use::Page | Use::Data)
                && !media_type::is_applied(visit.destination, response)
                && site.is_fallback(visit, response) =>
            {
                let is_linked = self.reason == Reason::Linked;
                self.findings.notes.extend(is_linked.then_some(Note::FallbackPage { path }));
            }
            _ => self.fail(Problem::Added { path }),
        }
        Ok(())
    }

    /// The sealed file that the response is, if the host has a reason to send that one here.
    fn allowed_copy(&self) -> Option<&'a SealedFile> {
        let Self { site, visit, response, .. } = *self;
        let copies = || site.files_with(response.body.fixity);
        let named_by = |address: &str| {
            let path = site.location.path_of(address)?;
            copies().find(|copy| is_spelling(&path, &copy.path))
        };
        named_by(self.address).or_else(|| {
            let is_plain = |copy: &&SealedFile| self.type_fault(copy).is_none();
            let copy = copies().find(is_plain).or_else(|| copies().next())?;
            let is_fallback =
                || site.is_fallback(visit, response) || site.is_fallback_nearby(visit, response);
            let is_applied = media_type::is_applied(visit.destination, response);
            // A redirect shows a visitor where the page is. Nothing shows which script is run.
            (!is_applied)
                .then(|| named_by(&response.address).or_else(|| is_fallback().then_some(copy)))?
        })
    }

    fn links(&mut self, file: &SealedFile) -> Result<Links<'a>, Error> {
        let Site { manifest, location, purposes, .. } = self.site;
        // A file that failed at its own address leads nowhere: its forms are not known.
        let Some(purposes) = purposes[&*file.path].get() else { return Ok(Links::default()) };
        let own = location.address(&file.path);
        let found = &self.response.address;
        let found = if *found == escape_plus(&own) { &own } else { found };
        Ok(links::resolve((*manifest, self.cursor), location, file, found, purposes)?)
    }

    fn header_problem(&mut self, file: &SealedFile, bases: &[String]) -> Option<Problem> {
        let (path, response) = (&*file.path, self.response);
        let unchecked = headers::unchecked(response).map(|header| Note::UncheckedHeader { header });
        self.findings.notes.extend(unchecked);
        let is_page = Use::of_name(path) == Use::Page;
        let mut fault = self
            .type_fault(file)
            .or_else(|| self.refusal())
            .or_else(|| headers::fault(path, is_page, bases, response))?;
        if self.reason != Reason::Own {
            fault = format!("at {}, {fault}", self.address);
        }
        Some(Problem::changed(path.to_owned(), Some(Cause::Header(fault))))
    }

    fn type_fault(&self, file: &SealedFile) -> Option<String> {
        let revision = self.site.manifest.statement().reader_revision();
        media_type::fault(&file.path, self.response, revision)
    }

    /// Why a browser would refuse the file for what it requested it for. A fallback page
    /// in place of a script is meant to be refused.
    fn refusal(&self) -> Option<String> {
        let is_meant = self.visit.file.is_some() && self.reason != Reason::Usual;
        media_type::refusal(self.visit.destination, self.response).filter(|_| is_meant)
    }

    fn fail(&mut self, problem: Problem) {
        self.findings.problems.push(problem);
    }
}
