//! Acts on what a site serves at one address: reports it, and plans the visits that follow.

use std::cell::LazyCell;

use refseal_common::FileError;
use refseal_manifest::seal::{Cursor, SealedFile};
use refseal_manifest::verify::Problem;
use refseal_manifest::{Error, Note};
use refseal_readers::Destination;
use refseal_readers::loading::{Load, Loaded};

use crate::decide::{AtFile, AtNoFile, Exchange};
use crate::fetch::{Answer, CODINGS, unexpected};
use crate::headers::{self, ServedFile};
use crate::links::{self, Links};
use crate::media_type::{self, Use};
use crate::plan::{Reason, Visit};
use crate::report::{SiteCause, SiteFindings, SiteNote, SiteProblem};
use crate::server::Site;
use crate::tags::PageTags;
use crate::{policy, purpose};

/// Visits an address once for each content coding that the server offers there, and once for none.
pub(crate) fn visit(
    site: &Site,
    visit: &Visit,
    reason: Reason,
    cursor: &mut Cursor,
) -> Result<SiteFindings, Error> {
    let file = visit.file.and_then(|path| site.manifest.file(path));
    let (mut codings, mut findings) = (CODINGS.to_vec(), SiteFindings::default());
    loop {
        let response = &site.fetch(visit, file, &codings)?;
        let exchange = Exchange { site, visit, reason, response };
        let mut visitor = Visitor { exchange, cursor, findings: &mut findings };
        match file {
            Some(file) => visitor.expect_file(exchange.meant_file(file))?,
            None => visitor.expect_no_file()?,
        }
        let has_more = response.answer == Answer::Content && codings.contains(&&*response.coding);
        if !has_more || !findings.problems.is_empty() {
            return Ok(findings);
        }
        codings.retain(|coding| *coding != response.coding);
    }
}

struct Visitor<'e, 'a, 'c> {
    exchange: Exchange<'e, 'a>,
    cursor: &'e mut Cursor<'c>,
    findings: &'e mut SiteFindings,
}

impl<'a> Visitor<'_, 'a, '_> {
    fn expect_file(&mut self, file: &'a SealedFile) -> Result<(), Error> {
        let Exchange { site, visit, reason, response } = self.exchange;
        let (path, address) = (&*file.path, visit.address());
        match self.exchange.at_file(file) {
            AtFile::Sealed => self.check_sealed(file)?,
            AtFile::Optional => {}
            AtFile::UnservedAddress(status) => {
                let (path, address) = (path.to_owned(), address.to_owned());
                self.findings.notes.push(SiteNote::UnservedAddress { path, address, status });
            }
            AtFile::Unserved => self.count_unserved(file),
            AtFile::HiddenByFallback => {
                self.expect_no_file()?;
                if reason == Reason::Own && self.findings.problems.is_empty() {
                    self.count_unserved(file);
                }
            }
            AtFile::Missing(cause) => self.fail(SiteProblem::missing(path, cause)),
            AtFile::NoVerdict(status) => {
                return Err(FileError::at("fetch", address)(unexpected(status)).into());
            }
            AtFile::OtherOrigin => {
                let signed = site.manifest.location().address(path);
                self.fail(SiteProblem::other_origin(path, signed, response.address.clone()));
            }
            AtFile::TooLong => self.fail(SiteProblem::changed(path, SiteCause::Longer)),
            AtFile::OtherBytes => self.explain_change(file)?,
        }
        Ok(())
    }

    fn expect_no_file(&mut self) -> Result<(), Error> {
        let Exchange { site, visit, reason, .. } = self.exchange;
        let path = site.location.path_of(visit.address()).filter(|path| !path.is_empty());
        let path = path.map_or(visit.address().to_owned(), Into::into);
        match self.exchange.at_no_file() {
            AtNoFile::Nothing => {}
            AtNoFile::Copy(copy) => self.check_copy(copy)?,
            AtNoFile::OtherSeal => {
                self.findings.notes.push(SiteNote::Seal(Note::OtherSeal { path }))
            }
            AtNoFile::Fallback if reason == Reason::Linked => {
                self.findings.notes.push(SiteNote::FallbackPage { path })
            }
            AtNoFile::Fallback => {}
            AtNoFile::Added => self.fail(Problem::Added { path }),
        }
        Ok(())
    }

    /// The response has the bytes of `file`, which belongs at this address.
    fn check_sealed(&mut self, file: &'a SealedFile) -> Result<(), Error> {
        let Exchange { site, visit, reason, response } = self.exchange;
        let references = &site.references[&*file.path];
        if reason == Reason::Own && references.get().is_none() {
            let (findings, found) = site.compare(file, response)?;
            self.findings.notes.extend(findings.notes.into_iter().map(SiteNote::Seal));
            self.findings.later = findings.later;
            if !findings.problems.is_empty() {
                self.findings.problems.extend(findings.problems.into_iter().map(Into::into));
                return Ok(());
            }
            references.get_or_init(|| found);
        }
        let (links, loaded) = (self.links(file)?, links::loads(visit, response, &response.address));
        if let Some(moved) =
            links.problem.or_else(|| links::moved_loads(site, file, visit, response, &loaded))
        {
            self.fail(moved);
            return Ok(());
        }
        if let Some(problem) = self.header_problem(file, &loaded) {
            self.fail(problem);
            return Ok(());
        }
        self.note_loads_from_base(&loaded.loads);
        self.add_other_uses(file);
        site.plan().add_what_follows(visit, &links.targets, loaded.loads);
        Ok(())
    }

    /// The response has the bytes of `copy`, and no file belongs at this address.
    fn check_copy(&mut self, copy: &SealedFile) -> Result<(), Error> {
        let Exchange { site, visit, reason, response } = self.exchange;
        let (links, loaded) = (self.links(copy)?, links::loads(visit, response, &response.address));
        let problem = self.header_problem(copy, &loaded);
        self.findings.problems.extend(problem);
        // A fallback page has other targets at each address, so this goes only one step.
        if reason == Reason::Linked {
            let mut plan = site.plan();
            links
                .targets
                .iter()
                .for_each(|target| plan.add(&target.url, target.destination, Reason::Likely));
            for load in loaded.loads.iter().filter(|load| load.request.may_load_more()) {
                plan.add(load.request.url(), load.request.destination(), Reason::Likely);
            }
        }
        Ok(())
    }

    fn explain_change(&mut self, file: &SealedFile) -> Result<(), Error> {
        let Exchange { site, response, .. } = self.exchange;
        for problem in site.compare(file, response)?.0.problems {
            let mut found = SiteProblem::from(problem);
            // What the server did explains more than what the bytes show.
            if let Problem::Changed { cause, .. } = &mut found.problem
                && let Some(by_server) = self.exchange.cause_of_change()
            {
                (*cause, found.cause) = (None, Some(by_server));
            }
            self.fail(found);
        }
        Ok(())
    }

    fn count_unserved(&mut self, file: &'a SealedFile) {
        self.findings.unserved = 1;
        self.add_other_uses(file);
    }

    /// Scripts, and other sites, may request the file for anything.
    fn add_other_uses(&self, file: &'a SealedFile) {
        let Exchange { site, visit, reason, response } = self.exchange;
        if reason == Reason::Own && headers::varies_by(&response.head, "accept") {
            for destination in purpose::EACH_ACCEPT {
                site.plan().add_for(Some(&file.path), visit.address(), destination, Reason::Usual);
            }
        }
    }

    fn note_loads_from_base(&mut self, loads: &[Load]) {
        let site = self.exchange.site;
        for load in
            loads.iter().filter(|load| site.is_mirror && !load.is_pinned && !load.is_refresh)
        {
            let address = load.request.url();
            if site.location.path_of(address).is_none()
                && site.manifest.location().path_of(address).is_some()
            {
                self.findings.notes.push(SiteNote::UncheckedLoad { address: address.to_owned() });
            }
        }
    }

    fn links(&mut self, file: &SealedFile) -> Result<Links<'a>, Error> {
        Ok(links::resolve(self.exchange.site, self.cursor, file, &self.exchange.response.address)?)
    }

    fn header_problem(&mut self, file: &SealedFile, loaded: &Loaded) -> Option<SiteProblem> {
        let Exchange { visit, reason, response, .. } = self.exchange;
        let unchecked = headers::unchecked(&response.head).into_iter();
        self.findings.notes.extend(unchecked.map(|header| SiteNote::UncheckedHeader { header }));
        let mut fault = self
            .exchange
            .type_fault(file)
            .or_else(|| self.refusal())
            .or_else(|| self.changed_by_header(file, loaded))?;
        if reason != Reason::Own {
            fault = format!("at {}, {fault}", visit.address());
        }
        Some(SiteProblem::changed(&file.path, SiteCause::Header(fault)))
    }

    /// Why a browser would refuse the file for what it requested it for. A fallback page in place
    /// of a script is meant to be refused.
    fn refusal(&self) -> Option<String> {
        let Exchange { visit, reason, response, .. } = self.exchange;
        if visit.file.is_none() || reason == Reason::Usual {
            return None;
        }
        media_type::refusal(visit.destination(), response)
    }

    fn changed_by_header(&self, file: &SealedFile, loaded: &Loaded) -> Option<String> {
        let Exchange { site, visit, response, .. } = self.exchange;
        let bases = loaded.document.iter().flat_map(|document| document.bases());
        let bases = Vec::from_iter(
            bases.filter(|base| base.declared.is_some()).map(|base| base.base.uri().to_owned()),
        );
        let is_html = Use::of_response(response) == Some(Use::Page);
        let tags = LazyCell::new(|| match response.body.bytes() {
            Ok(page) if is_html => PageTags::of(&page),
            _ => PageTags::default(),
        });
        // The same reference could be in a frame too, under another base.
        let leads_only_to = |reference: &str, url: &str| {
            let mut loads =
                loaded.loads.iter().filter(|load| load.reference == reference.trim()).peekable();
            loads.peek().is_some() && loads.all(|load| load.request.url() == url)
        };
        let applies_style =
            |url: &str| tags.styles.iter().any(|reference| leads_only_to(reference, url));
        let has_import_map = visit.destination() == Destination::Document
            && loaded.loads.iter().any(|load| load.request.has_import_map());
        let served = ServedFile {
            path: &file.path,
            address: &response.address,
            is_page: Use::of_name(&file.path).is_page(),
            bases: if visit.destination() == Destination::Document { &bases } else { &[] },
            applies_style: &applies_style,
            keeps_import_maps: &|header| {
                !has_import_map || policy::allows_import_maps(header, &tags)
            },
            only_prefetches: &|url| site.only_prefetches(url),
        };
        served.changed_by(&response.head)
    }

    fn fail(&mut self, problem: impl Into<SiteProblem>) {
        self.findings.problems.push(problem.into());
    }
}
