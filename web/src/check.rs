//! Tells a bundle from a log, and checks it.

use std::path::Path;

use refseal_manifest::Count;
use refseal_manifest::bundle::{Bundle, SEAL_NAME};
use refseal_manifest::log::{self, Checkpoint, Reader};
use refseal_manifest::seal::{Seal, SealError};
use refseal_manifest::verify::{Checks, Problem, verify};
use refseal_review::{About, Audit, AuditOptions, Checker, Keep, Page, Verification};

use crate::browser::Step;
use crate::files::{Folder, Listed, in_memory};
use crate::request::{Given, Request};
use crate::{Browser, Message, Refusal};

struct Check<'a> {
    request: &'a Request,
    checks: Checks<'a>,
    about: About<'a>,
    browser: Browser,
}

pub(crate) fn check(request: &Request, browser: Browser) -> Result<(), Refusal> {
    let policy = request.policy(browser)?;
    let checks = Checks {
        found_at: request.base.as_deref(),
        id: request.id()?,
        excerpt: request.excerpt,
        strict: request.strict,
        ..Checks::new(&policy)
    };
    let (Given::File(Listed { path: name, .. }) | Given::Folder { name, .. }) = &request.given;
    let has_keys = policy.listed_keys() > 0;
    let about = About { name, made: request.now, checker: Checker::Reader { has_keys } };
    let (check, name) = (Check { request, checks, about, browser }, Path::new(name));
    match &request.given {
        Given::File(file) => {
            let bundle = Bundle::of_file(name, Box::new(file.open(browser)), in_memory)?;
            check.bundle(&bundle, request.seal.as_ref())
        }
        Given::Folder { files, .. } => {
            let find = |path| files.iter().find(|file| file.path == path);
            let folder = Folder::new(files, browser);
            match request.seal.as_ref().or(find(SEAL_NAME)) {
                None if find("records").or(find("excerpt")).is_some() => check.log(name, folder),
                seal => check.bundle(&Bundle::of_folder(name, folder), seal),
            }
        }
    }
}

impl Check<'_> {
    /// Sends the verdict as soon as it is known. Listing references takes longer, and comes after.
    fn bundle(&self, bundle: &Bundle, seal: Option<&Listed>) -> Result<(), Refusal> {
        let about = &self.about;
        if !self.request.checkpoints.is_empty() || self.request.require_timestamp {
            return Err(
                "a checkpoint or a time for each record is for a log, and this is not one".into()
            );
        }
        let seal = match self.open_seal(bundle, seal) {
            Ok(seal) => seal,
            Err(SealError::Missing(path)) => return Err(no_seal(&path).into()),
            Err(error) => {
                let damaged = Verification::Damaged(Problem::of_error(error)?.into());
                return self.send(&Page::of_verification(&damaged, about));
            }
        };
        let report = verify(bundle, &seal, &self.checks, &self.step("Checking the files"))?;
        let mut page = Page::of_verification(&Verification::Checked(report.into()), about);
        self.send(&page)?;
        self.audit(bundle, &seal).or_else(|refusal| {
            page.add_gap(format!("Its bindings and findings could not be listed: {refusal}."));
            self.send(&page)
        })
    }

    fn open_seal(&self, bundle: &Bundle, seal: Option<&Listed>) -> Result<Seal, SealError> {
        self.step("Opening the seal");
        let Some(seal) = seal else { return Seal::inside(bundle) };
        Seal::read(Box::new(seal.open(self.browser))).map_err(|error| error.at(&seal.path))
    }

    fn audit(&self, bundle: &Bundle, seal: &Seal) -> Result<(), Refusal> {
        let audit = Audit::sealed(
            bundle,
            seal,
            &self.checks,
            Keep::Rows,
            &self.step("Reading the documents"),
        )?;
        let audited =
            audit.examine(AuditOptions::default(), &self.step("Listing the references"), |_| ())?;
        self.send(&Page::of_audit(&audited, &self.about))
    }

    fn log(&self, name: &Path, folder: Folder) -> Result<(), Refusal> {
        // Whoever expects a bundle must not be shown a pass for a log that was put in its place.
        if self.checks.found_at.is_some() || self.checks.id.is_some() {
            return Err("this is a log, and an address or a seal’s id can be checked only for \
                        sealed files. If you expected a log, leave those fields empty"
                .into());
        }
        // In an excerpt, verification itself fails on any other file.
        let own = ["records", "content", "torn"];
        let is_other = |path: &&String| !path.split('/').next().is_some_and(|it| own.contains(&it));
        let is_whole = folder.0.contains_key("records");
        let others = if is_whole { folder.0.keys().filter(is_other).count() } else { 0 };
        let reader = Reader::new(name, folder)?;
        let checkpoints = self.request.checkpoints.iter();
        let checkpoints =
            checkpoints.map(|it| Checkpoint::new(Path::new(&it.path), &it.open(self.browser)));
        let checks = log::Checks {
            excerpt: self.request.excerpt,
            require_timestamp: self.request.require_timestamp,
            strict: self.request.strict,
            ..log::Checks::new(self.checks.policy)
        };
        let report = reader.verify(&checks, checkpoints, &self.step("Checking the records"))?;
        let mut page = Page::of_log(&reader, &report, &self.about)?;
        if others > 0 {
            let others = Count::of(others, "other file");
            page.add_gap(format!("{others} in this folder. Only the log was checked."));
        }
        self.send(&page)
    }

    fn step(&self, name: &'static str) -> Step {
        Step::new(self.browser, name)
    }

    fn send(&self, page: &Page) -> Result<(), Refusal> {
        (self.browser.send)(Message::Page, &page.data()?);
        Ok(())
    }
}

fn no_seal(path: &Path) -> String {
    format!(
        "no seal was found. Add the file {}, or ask the sender for it. Without a seal there is \
         nothing to check the files against",
        path.display()
    )
}
