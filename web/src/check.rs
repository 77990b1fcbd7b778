//! Checks a bundle or a log, and sends its page.

use std::path::Path;

use refseal_manifest::bundle::Bundle;
use refseal_manifest::log::{self, Checkpoint, Reader};
use refseal_manifest::seal::{Seal, SealError};
use refseal_manifest::verify::{Checks, Problem, verify};
use refseal_review::{About, Audit, AuditOptions, Checker, Keep, Page, Verification};

use crate::browser::StepProgress;
use crate::locate::some_names;
use crate::received::{BundleOrLog, Received};
use crate::request::FormRequest;
use crate::{Browser, MessageKind, Refusal};

struct Check<'a> {
    request: &'a FormRequest,
    checks: Checks<'a>,
    about: About<'a>,
    /// The names of the files that came with it and are not checked, if there are any.
    beside: Option<String>,
    browser: Browser,
}

pub(crate) fn check(request: &FormRequest, browser: Browser) -> Result<(), Refusal> {
    let policy = request.policy(browser)?;
    let checks = Checks {
        found_at: request.base.as_deref(),
        id: request.id()?,
        excerpt: request.excerpt,
        strict: request.strict,
        ..Checks::new(&policy)
    };
    StepProgress::new(browser, "Opening the seal");
    let Received { name, subject, beside } = Received::open(request, browser)?;
    let beside = (!beside.is_empty()).then(|| some_names(&beside));
    if let Some(others) = beside.as_ref().filter(|_| request.strict) {
        let why = format!("the check is strict, and no seal covers {others}. Give {name} alone");
        return Err(why.into());
    }
    let checker = Checker::Reader { has_keys: policy.listed_keys() > 0 };
    let about = About { name: &name, made: request.now, checker };
    let check = Check { request, checks, about, beside, browser };
    match subject {
        BundleOrLog::Bundle(bundle, seal) => check.bundle(&bundle, *seal),
        BundleOrLog::Log(reader) => check.log(&reader),
    }
}

impl Check<'_> {
    /// Sends the verdict as soon as it is known. Listing references takes longer, and comes after.
    fn bundle(&self, bundle: &Bundle, seal: Result<Seal, SealError>) -> Result<(), Refusal> {
        let about = &self.about;
        if !self.request.checkpoints.is_empty() || self.request.require_timestamp {
            return Err(
                "a checkpoint or a time for each record is for a log, and this is not one".into()
            );
        }
        let seal = match seal {
            Ok(seal) => seal,
            Err(error) => {
                let damaged = Verification::Damaged(Problem::of_error(error)?.into());
                return self.send(Page::of_verification(&damaged, about));
            }
        };
        let report = verify(bundle, &seal, &self.checks, &self.step("Checking the files"))?;
        let verification = Verification::Checked(report.into());
        self.send(Page::of_verification(&verification, about))?;
        self.audit(bundle, &seal).or_else(|refusal| {
            let mut page = Page::of_verification(&verification, about);
            page.add_gap(format!("Its bindings and findings could not be listed: {refusal}."));
            self.send(page)
        })
    }

    fn audit(&self, bundle: &Bundle, seal: &Seal) -> Result<(), Refusal> {
        let reading = self.step("Reading the documents");
        let audit = Audit::sealed(bundle, seal, &self.checks, Keep::Rows, &reading)?;
        let audited =
            audit.examine(AuditOptions::default(), &self.step("Listing the references"), |_| ())?;
        let mut page = Page::of_audit(&audited, &self.about);
        page.add_archive(bundle)?;
        page.list_moves(seal);
        self.send(page)
    }

    fn log(&self, reader: &Reader) -> Result<(), Refusal> {
        // Whoever expects a bundle must not be shown a pass for a log that was put in its place.
        if self.checks.found_at.is_some() || self.checks.id.is_some() {
            return Err("this is a log, and an address or a seal’s id can be checked only for \
                        sealed files. If you expected a log, leave those fields empty"
                .into());
        }
        let checkpoints = self.request.checkpoints.iter();
        let checkpoints = checkpoints
            .map(|file| Checkpoint::new(Path::new(&file.path), &file.open(self.browser)));
        let checks = log::Checks {
            excerpt: self.request.excerpt,
            require_timestamp: self.request.require_timestamp,
            strict: self.request.strict,
            ..log::Checks::new(self.checks.policy)
        };
        let report = reader.verify(&checks, checkpoints, &self.step("Checking the records"))?;
        self.send(Page::of_log(reader, &report, true, &self.about)?)
    }

    fn step(&self, name: &'static str) -> StepProgress {
        StepProgress::new(self.browser, name)
    }

    fn send(&self, mut page: Page) -> Result<(), Refusal> {
        if let Some(names) = &self.beside {
            page.add_unchecked(names);
        }
        (self.browser.send)(MessageKind::Page, &page.data()?);
        Ok(())
    }
}
