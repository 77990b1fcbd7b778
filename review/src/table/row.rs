//! One judged row.

use encoding_rs::{Encoding, UTF_8};
use refseal_core::{BaseSource, Binding, Rules};
use refseal_manifest::limits::URL_BYTES;
use refseal_manifest::readers::limits::HOST_STEPS;

use super::claim::Claim;
use super::guard::{unescape, unguard};
use super::record::{RecordFormat, TableRecord, is_blank};
use super::{RowCause, RowVerdict, TableError, TableFault};

/// About how often a row is resolved to judge it and to find a cause.
const ATTEMPTS: u64 = 3;

/// A row of a [`Table`](super::Table), with its verdict.
#[derive(Debug)]
pub struct TableRow {
    record: TableRecord,
    claim: Claim,
    verdict: RowVerdict,
    binding: Option<Binding>,
}

impl TableRow {
    pub(super) fn judge(
        record: TableRecord,
        rules: Rules,
        host_steps: &mut u64,
    ) -> Result<Self, TableError> {
        let readings = readings(&record, rules).map_err(|fault| fault.on(record.line))?;
        *host_steps += readings.iter().map(Claim::host_steps).max().unwrap_or(0) * ATTEMPTS;
        HOST_STEPS.check(*host_steps).map_err(|limit| TableFault::from(limit).on(record.line))?;
        let claim = intended(readings);
        let (verdict, binding) = claim.judge();
        Ok(Self { record, claim, verdict, binding })
    }

    /// The line of the file on which the row starts, from 1.
    pub fn line(&self) -> u64 {
        self.record.line
    }

    /// The reference, if the row gives one.
    pub fn reference(&self) -> Option<&str> {
        self.claim.reference.as_deref()
    }

    /// The base, unless its cell is blank.
    pub fn base(&self) -> Option<&str> {
        self.claim.base.as_deref()
    }

    /// The target that the table records, unless its cell is blank.
    pub fn target(&self) -> Option<&str> {
        self.claim.target.as_deref()
    }

    /// The rules in the `rules` column, or else those of the table.
    pub fn rules(&self) -> Rules {
        self.claim.rules
    }

    /// What the row amounts to.
    pub fn verdict(&self) -> RowVerdict {
        self.verdict
    }

    /// What the reference and the base really give. Every complete row has a binding.
    ///
    /// Its base has the source in the `base_source` column, or `retrieval`. An absolute reference in a row
    /// without a base is bound to `about:blank`, source `default`.
    pub fn binding(&self) -> Option<&Binding> {
        self.binding.as_ref()
    }

    /// The target that the row should have.
    pub fn expected(&self) -> Option<&str> {
        self.binding()?.target().ok()
    }

    /// The likely reason why the row is not complete, where there is more to say than the verdict.
    pub fn cause(&self) -> Option<RowCause> {
        match self.verdict {
            RowVerdict::Complete => None,
            _ if self.record.has_surplus() => Some(RowCause::SurplusCells),
            _ => RowCause::of(&self.claim, self.binding()),
        }
    }

    /// The trimmed cell of another column, unless it is absent or blank. Only the letters and digits of
    /// `name` count, in any case: `sha256` finds `SHA-256`.
    ///
    /// It is an error if the cell is not UTF-8, or if it is not certain which cell is meant.
    pub fn column(&self, name: &str) -> Result<Option<String>, TableError> {
        let cell = match self.record.cell(name) {
            Ok(Some(_)) if self.record.has_surplus() => Err(TableFault::SurplusCells),
            cell => cell,
        };
        Ok(cell.map_err(|fault| fault.on(self.line()))?.map(|cell| self.text(cell)))
    }

    /// The name and the text of each cell that is not blank, and not in one of the columns `fields`.
    pub(super) fn columns_besides(
        &self,
        fields: impl Iterator<Item = &'static str>,
    ) -> Result<Vec<(String, String)>, TableError> {
        let (TableRecord { header, cells, .. }, on_line) =
            (&self.record, |fault: TableFault| fault.on(self.line()));
        let used: Vec<_> =
            fields.map(|field| header.find(field)).collect::<Result<_, _>>().map_err(on_line)?;
        if self.record.has_surplus() {
            return Err(on_line(TableFault::SurplusCells));
        }
        let others = cells
            .iter()
            .enumerate()
            .filter(|(at, cell)| !is_blank(cell) && !used.contains(&Some(*at)));
        let named = others.map(|(at, cell)| match (header.name(at), str::from_utf8(cell)) {
            (name, Ok(text)) if !name.contains(char::REPLACEMENT_CHARACTER) => {
                Ok((name, self.text(text)))
            }
            (name, _) => Err(on_line(TableFault::NotUtf8(format!("column {name}")))),
        });
        named.collect()
    }

    fn text(&self, cell: &str) -> String {
        let cell = cell.trim_ascii();
        if self.record.format == RecordFormat::Csv { unguard(cell) } else { cell.to_owned() }
    }
}

fn claim(record: &TableRecord, rules: Rules) -> Result<Claim, TableFault> {
    let word = |name| record.cell(name).map(|cell| cell.map(str::trim_ascii));
    let rules = word("rules")?.map_or(Ok(rules), str::parse)?;
    // Padding is no part of a URI. Browsers trim it themselves, so for them the reference stays as written.
    let reference =
        if rules == Rules::Whatwg { record.cell("reference") } else { word("reference") };
    let uri = |cell: Option<&str>| {
        URL_BYTES.check(cell.map_or(0, str::len)).map(|()| cell.map(str::to_owned))
    };
    Ok(Claim {
        reference: uri(reference?)?,
        base: uri(word("base")?)?,
        target: word("target")?.map(str::to_owned),
        source: word("base_source")?.map_or(Ok(BaseSource::Retrieval), str::parse)?,
        rules,
        encoding: word("encoding")?
            .filter(|_| rules == Rules::Whatwg)
            .map_or(Ok(UTF_8), encoding)?,
    })
}

fn encoding(label: &str) -> Result<&'static Encoding, TableFault> {
    Encoding::for_label(label.as_bytes()).ok_or_else(|| TableFault::Encoding(label.to_owned()))
}

/// What the row may mean, the likeliest first.
fn readings(record: &TableRecord, rules: Rules) -> Result<Vec<Claim>, TableFault> {
    let written = claim(record, rules)?;
    // An apostrophe or a backslash in CSV may be one that refseal put there, or the URI's own.
    let unguarded = written.map(unguard);
    let unescaped = unguarded.map(unescape);
    let is_plain = record.format != RecordFormat::Csv || unescaped == written;
    let mut readings = if is_plain { vec![written] } else { vec![unguarded, unescaped, written] };
    if let Some(blank) = record.blank_reference()? {
        let reference = Some(blank.to_owned());
        let with_blank = |claim: Claim| Claim { reference: reference.clone(), ..claim };
        readings.extend(readings.clone().into_iter().map(with_blank));
    }
    Ok(readings)
}

/// The reading under which the target follows is the one that was meant. Failing that, the first.
fn intended(mut readings: Vec<Claim>) -> Claim {
    let follows = |claim: &Claim| readings.len() == 1 || claim.judge().0 == RowVerdict::Complete;
    readings.swap_remove(readings.iter().position(follows).unwrap_or(0))
}
