//! The sheets of one record. Its notes are not on them, as they are not in an excerpt.

use refseal_manifest::Count;
use refseal_manifest::log::{Fetch, LogError, Record, SignedRecord, VerifiedLog};

use super::content;
use super::html::{code, facts, text, time};
use crate::audit::why_base_won;

/// A browser repeats the head of a table on each sheet only if that is short. The facts have the whole address.
const STAMPED_ADDRESS_BYTES: usize = 300;

type Facts = Vec<(&'static str, String)>;

pub(super) fn sheets(log: &VerifiedLog, signed: &SignedRecord) -> Result<String, LogError> {
    let (number, content) = (signed.number, content::rows(log, signed)?);
    let mut all = if signed.erased { Facts::new() } else { what_was_got(&signed.record) };
    all.extend(who_and_when(log, signed));
    Ok(format!(
        "<section><table class=record><thead><tr><td><div class=stamp>{}</div></thead>\n{content}\
         <tr class=together><td><h2>The facts of record {number}</h2>\n{}</table></section>\n",
        stamp(signed),
        facts(&all)
    ))
}

/// What stands at the top of each sheet.
fn stamp(signed: &SignedRecord) -> String {
    let (number, record) = (signed.number, &signed.record);
    let when = time(record.time);
    if signed.erased {
        return format!("<b>Record {number}</b>, made {when} and later erased");
    }
    let target = record.binding.target();
    let start = &target[..target.floor_char_boundary(STAMPED_ADDRESS_BYTES)];
    let address = code(format_args!("{start}{}", if start == target { "" } else { "…" }));
    let verb = if record.imported.is_some() { "Imported" } else { "Recorded" };
    let picture = record.rendering.as_ref().and_then(|rendering| rendering.picture);
    let digests = [("content", record.content), ("picture", picture)].into_iter();
    let digests = digests.filter_map(|(name, file)| {
        Some(format!("<br>SHA-256 of the {name}: {}", code(file?.sha256)))
    });
    format!(
        "<b>Record {number}</b> {address}<br>{verb} {when}, by the signer’s clock{}",
        String::from_iter(digests)
    )
}

fn outcome(fetch: &Fetch) -> String {
    let status = fetch.status.map(|status| format!("status {status}"));
    let failure = fetch.failure.as_ref().map(|failure| format!("failed: {}", failure.reason));
    text(
        Vec::from_iter([status, fetch.media_type.clone(), failure].into_iter().flatten())
            .join(", "),
    )
}

fn what_was_got(record: &Record) -> Facts {
    let binding = &record.binding;
    let mut facts = vec![("Reference", code(binding.reference()))];
    if binding.has_no_base() {
        facts.push(("Base", "none: the reference is a full address".to_owned()));
    } else {
        facts.extend(binding.bases().map(|base| {
            ("Base", format!("{}<br>{}", code(&base.uri), text(why_base_won(base.source))))
        }));
    }
    facts.push(("Target", code(binding.target())));
    if let Some(fetch) = &record.fetch {
        let mut asked = binding.target();
        for hop in &fetch.redirects {
            facts.push((
                "Redirect",
                format!(
                    "{} answered {} and led to {}",
                    code(asked),
                    hop.status,
                    code(hop.binding.target())
                ),
            ));
            asked = hop.binding.target();
        }
        facts.push(("Answer", format!("{}<br>{}", code(asked), outcome(fetch))));
        let server = fetch.response.as_ref().and_then(|response| response.server.as_ref());
        facts.extend(server.map(|address| ("Server", code(address))));
    }
    facts.extend(record.content.map(|file| {
        (
            "Content",
            format!("{}, with the SHA-256<br>{}", Count::of(file.size, "byte"), code(file.sha256)),
        )
    }));
    if !record.resources.is_empty() {
        let got = record.resources.iter().filter(|resource| resource.fetch.succeeded()).count();
        let asked = Count::of(record.resources.len(), "further file");
        facts.push((
            "Resources",
            format!(
                "The page asked for {asked}, such as images and styles, and got {got} of them."
            ),
        ));
    }
    facts.extend(record.left_out.iter().map(|left_out| ("Left out", text(left_out))));
    if let Some(rendering) = &record.rendering {
        let profile =
            if rendering.profile { ", with a person’s saved logins and cookies" } else { "" };
        let (browser, width, height) = (&rendering.browser, rendering.width, rendering.height);
        facts.push((
            "Browser",
            text(format_args!("{browser}, in a window of {width} × {height}{profile}")),
        ));
        facts.extend(rendering.gaps().map(|gap| ("Not seen", text(gap))));
    }
    if !record.removed.is_empty() {
        facts.push((
            "Removed",
            format!("the value of {}, as a credential", code(record.removed.join(", "))),
        ));
    }
    facts.extend(
        record
            .imported
            .iter()
            .map(|imported| ("Imported", text(imported.origin(record.fetch.is_some())))),
    );
    facts
}

fn who_and_when(log: &VerifiedLog, signed: &SignedRecord) -> Facts {
    let signer = log.report().signers().iter().find(|signer| signer.key == signed.signer);
    let named = signer.and_then(|signer| {
        Some(format!("<br>{}, {}", text(signer.name()?), text(signer.voucher()?)))
    });
    let summary = log.summary();
    let proven = match summary.proven_time(signed.number) {
        Some(proven) => {
            let authority =
                summary.authorities.get(&proven).map_or("that is trusted", String::as_str);
            format!(
                "The record existed by {}, as a timestamp proves. Its authority is {}.",
                time(proven),
                text(authority)
            )
        }
        None => "None: no trusted timestamp covers this record.".to_owned(),
    };
    let mut facts = vec![
        ("Signer", format!("the key {}{}", code(&signed.signer), named.unwrap_or_default())),
        ("Proven time", proven),
        ("Record’s id", code(signed.id)),
    ];
    facts.extend(signed.software.iter().map(|software| ("Written by", text(software))));
    facts
}
