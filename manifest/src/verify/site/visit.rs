//! Judges what a site serves at one address.

use super::fetch::{Answer, CODINGS, Response, escape_plus, unexpected};
use super::links::{self, Links};
use super::media_type::{self, Use};
use super::plan::{Reason, Visit};
use super::server::Site;
use super::{headers, other_origin};
use crate::FileError;
use crate::bundle::{SEAL_NAME, starts_as_seal};
use crate::entry::Content;
use crate::host::candidates;
use crate::seal::{Cursor, SealedFile};
use crate::verify::file::Findings;
use crate::verify::{Cause, Problem};
use crate::{Error, Note};

/// Visits an address once for each content coding that the server offers there, and once for none.
pub(super) fn visit(
    site: &Site,
    (path, address): &Visit,
    reason: Reason,
    cursor: &mut Cursor,
) -> Result<Findings, Error> {
    let file = path.and_then(|path| site.manifest.file(path));
    let (mut codings, mut findings) = (CODINGS.to_vec(), Findings::default());
    loop {
        let response = &site.fetch(address, file, &codings)?;
        let mut seen = Seen { site, address, reason, response, cursor, findings: &mut findings };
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
            _ if self.reason == Reason::Likely && site.is_fallback(address, response) => {}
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

    fn absent(&mut self, file: &SealedFile, is_own: bool, status: u16) -> Result<(), Error> {
        let (path, address) = (file.path.to_string(), self.address.to_owned());
        // A host need not serve folders, clean URLs or a bare `+`. But a page that it has for just
        // this address is shown to the visitor, whatever the status.
        let is_optional =
            self.reason != Reason::Own && (!is_own || escape_plus(&address) != address);
        let is_page = || Use::of_response(self.response) == Some(Use::Page);
        let cause = match (self.reason, status) {
            (Reason::Likely, _) => return Ok(()),
            _ if is_optional && (!is_page() || self.site.is_fallback(&address, self.response)) => {
                self.findings.notes.push(Note::UnservedAddress { path, address, status });
                return Ok(());
            }
            (Reason::Linked, _) => Some(Cause::NotAt(address)),
            (_, 404 | 410) => None,
            (_, 401 | 403 | 451) => Some(Cause::Withheld(status)),
            _ => return Err(FileError::at("fetch", &address)(unexpected(status)).into()),
        };
        self.fail(Problem::Missing { path, cause });
        Ok(())
    }

    /// The response has the bytes of `file`, which belongs at this address.
    fn as_sealed(&mut self, file: &'a SealedFile) -> Result<(), Error> {
        let actions = &self.site.actions[&*file.path];
        if self.reason == Reason::Own && actions.get().is_none() {
            let (findings, found) = self.site.compare(file, self.response)?;
            *self.findings = findings;
            if !self.findings.problems.is_empty() {
                return Ok(());
            }
            actions.get_or_init(|| found);
        }
        let links = self.links(file)?;
        if let Some(problem) = links.problem.or_else(|| self.header_problem(file, &links.bases)) {
            self.fail(problem);
            return Ok(());
        }
        let mut plan = self.site.plan();
        for (target, expected) in links.targets {
            match expected {
                Some(_) => plan.add_for(expected, &target, Reason::Linked),
                None => plan.add(&target, Reason::Linked),
            }
        }
        Ok(())
    }

    /// No file belongs at this address, so the response may hold nothing that is not sealed.
    fn expect_nothing(&mut self) -> Result<(), Error> {
        let Self { site, address, response, .. } = *self;
        let path = site.location.path_of(address).filter(|path| !path.is_empty());
        let path = path.map_or(address.to_owned(), Into::into);
        let usage = Use::of_response(response).unwrap_or(Use::Data);
        let is_plain = |copy: &&SealedFile| media_type::fault(&copy.path, response).is_none();
        let copies = || site.files_with(response.body.fixity);
        let copy = copies().find(is_plain).or_else(|| copies().next());
        match (response.answer, copy) {
            (Answer::Error(_), _) => {}
            (Answer::Content, Some(copy)) => {
                let links = self.links(copy)?;
                let problem = self.header_problem(copy, &links.bases);
                self.findings.problems.extend(problem);
                // A fallback page has other targets at each address, so this goes only one step.
                if self.reason == Reason::Linked {
                    let mut plan = site.plan();
                    links.targets.iter().for_each(|(target, _)| plan.add(target, Reason::Likely));
                }
            }
            _ if usage == Use::Data && site.seal.is_copy(response.body.open()) => {}
            _ if usage == Use::Data
                && path == SEAL_NAME
                && starts_as_seal(response.body.open()) =>
            {
                self.findings.notes.push(Note::OtherSeal { path });
            }
            _ if matches!(usage, Use::Page | Use::Data) && site.is_fallback(address, response) => {
                let is_linked = self.reason == Reason::Linked;
                self.findings.notes.extend(is_linked.then_some(Note::FallbackPage { path }));
            }
            _ => self.fail(Problem::Added { path }),
        }
        Ok(())
    }

    fn links(&mut self, file: &SealedFile) -> Result<Links<'a>, Error> {
        let Site { manifest, location, actions, .. } = self.site;
        // A file that failed at its own address leads nowhere: its forms are not known.
        let Some(actions) = actions[&*file.path].get() else { return Ok(Links::default()) };
        let own = location.address(&file.path);
        let found = &self.response.address;
        let found = if *found == escape_plus(&own) { &own } else { found };
        Ok(links::resolve((*manifest, self.cursor), location, file, found, actions)?)
    }

    fn header_problem(&mut self, file: &SealedFile, bases: &[String]) -> Option<Problem> {
        let (path, response) = (&*file.path, self.response);
        let unchecked = headers::unchecked(response).map(|header| Note::UncheckedHeader { header });
        self.findings.notes.extend(unchecked);
        let is_page = Use::of_name(path) == Use::Page;
        let mut fault = media_type::fault(path, response)
            .or_else(|| headers::fault(path, is_page, bases, response))?;
        if self.reason != Reason::Own {
            fault = format!("at {}, {fault}", self.address);
        }
        Some(Problem::changed(path.to_owned(), Some(Cause::Header(fault))))
    }

    fn fail(&mut self, problem: Problem) {
        self.findings.problems.push(problem);
    }
}
