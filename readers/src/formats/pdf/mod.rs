//! PDF (ISO 32000): the actions and file specifications that the catalog leads to, and its attachments.
//!
//! Objects are found and parsed here, one at a time, since lopdf, `pdf` and hayro-syntax inflate
//! streams with no bound on the total, and cannot work without the whole file in memory.

mod attachments;
mod cipher;
mod file;
mod filters;
mod object;
mod repair;
mod search;
mod security;
mod source;
mod stream;
mod syntax;
mod text;
mod xref;

use file::PdfFile;
use refseal_core::Rules;
use repair::unless_damaged;
use search::PdfSearch;
use source::PdfSource;

use super::changes;
use crate::archive::Span;
use crate::container::Container;
use crate::{ReadError, Reading};

pub(super) fn read(pdf: &mut Container, bytes: Span, out: &mut Reading) -> Result<(), ReadError> {
    let source = PdfSource::new(bytes, pdf.budget)?;
    let mut file = PdfFile::new(&source);
    out.begin(
        "pdf",
        if out.since(changes::BROWSER_RULES) { Rules::Whatwg } else { Rules::Rfc3986 },
    );
    let mut search = PdfSearch::new(out);
    let stated = file.read_cross_references().and_then(|trailer| {
        file.unlock(&trailer)?;
        search.run(&mut file, &trailer)
    });
    // A viewer follows a damaged table as far as it goes, or builds a new one. Both ways count.
    if unless_damaged(stated)?.is_none() {
        file = PdfFile::new(&source);
        let trailer = file.rebuild_table()?;
        search.run(&mut file, &trailer)?;
    }
    search.attachments.add_to(pdf)?;
    // Many small PDFs in one archive must not each take the most steps.
    Ok(pdf.budget.spend_steps(source.steps.get())?)
}
