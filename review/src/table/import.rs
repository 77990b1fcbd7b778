//! The records that a table adds to a log. A table is read twice, so that none of it is signed until
//! all of it is known to be readable, and neither reading keeps more than a row of text.

use std::collections::BTreeSet;
use std::error::Error;
use std::io::Read;

use jiff::Timestamp;
use refseal_core::{Binding, Rules, has_password};
use refseal_manifest::log::{Action, Imported, Record, RecordError, RecordedBinding};
use refseal_manifest::{Fixity, check_base};
use serde::Serialize;

use super::header::FIELDS;
use super::{RowVerdict, Table, TableError, TableFault, TableOptions, TableRow};

/// Each row of JSON Lines can bring new names.
const NAMED_COLUMNS: usize = 100;

/// A table that was judged to its end.
pub struct TableImport {
    options: TableOptions,
    action: Action,
    time: Timestamp,
    table: Fixity,
    was_erased: Box<dyn Fn(&str) -> bool>,
    complete: u64,
    columns: BTreeSet<String>,
    skipped_sheets: Vec<String>,
}

/// A row that is not imported.
#[derive(Serialize)]
pub struct LeftOutRow {
    /// The line on which it starts.
    pub line: u64,
    /// Its verdict, or `refused` for a complete row that a log does not take.
    pub verdict: String,
    /// Its reference, unless the row contains a password.
    pub reference: Option<String>,
    /// The cause, where there is more to say than the verdict.
    pub message: Option<String>,
}

impl TableImport {
    /// Reads all of `file`, whose size and digest are `table`, and hands over each row that is left
    /// out. Its records will be dated `time`, and have `action` where a row has none. A row is left
    /// out if its target `was_erased` from the log.
    pub fn new(
        (file, table): (impl Read, Fixity),
        options: TableOptions,
        action: Action,
        time: Timestamp,
        was_erased: impl Fn(&str) -> bool + 'static,
        mut left_out: impl FnMut(LeftOutRow),
    ) -> Result<Self, TableError> {
        let (rows, columns) = (Table::with(file, &options)?, BTreeSet::new());
        let (complete, skipped_sheets) = (0, rows.skipped_sheets().to_vec());
        let mut import = Self {
            options,
            action,
            time,
            table,
            was_erased: Box::new(was_erased),
            complete,
            columns,
            skipped_sheets,
        };
        for row in rows {
            let row = row?;
            match import.judge(&row)? {
                Ok(record) => {
                    import.complete += 1;
                    let names = record.imported.into_iter().flat_map(|imported| imported.columns);
                    for (name, _) in names {
                        import
                            .columns
                            .extend((import.columns.len() < NAMED_COLUMNS).then_some(name));
                    }
                }
                Err(row) => left_out(row),
            }
        }
        Ok(import)
    }

    /// The number of its records.
    pub fn complete(&self) -> u64 {
        self.complete
    }

    /// The names of up to a hundred of the columns that fill no field, and are kept as written.
    pub fn further_columns(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(String::as_str)
    }

    /// The sheets of a workbook that give no records because they have no header.
    pub fn skipped_sheets(&self) -> &[String] {
        &self.skipped_sheets
    }

    /// A record of each complete row. `file` must give the same bytes as before.
    pub fn records<'a>(
        &'a self,
        file: impl Read + 'a,
    ) -> Result<impl Iterator<Item = Result<Record, TableError>> + 'a, TableError> {
        let rows = Table::with(file, &self.options)?;
        Ok(rows.filter_map(|row| row.and_then(|row| self.judge(&row)).map(Result::ok).transpose()))
    }

    fn judge(&self, row: &TableRow) -> Result<Result<Record, LeftOutRow>, TableError> {
        // What is said of a row may quote any of these.
        let is_quotable =
            || ![row.reference(), row.base(), row.target()].into_iter().flatten().any(has_password);
        let leave_out = |verdict: &dyn ToString, message| {
            let reference = row.reference().filter(|_| is_quotable()).map(str::to_owned);
            Ok(Err(LeftOutRow {
                line: row.line(),
                verdict: verdict.to_string(),
                reference,
                message,
            }))
        };
        let (RowVerdict::Complete, Some(binding)) = (row.verdict(), row.binding()) else {
            let cause = row.cause().filter(|_| is_quotable()).map(|cause| cause.to_string());
            return leave_out(&row.verdict(), cause);
        };
        match self.record(row, binding).map_err(|error| error.downcast::<TableError>()) {
            Ok(record) => Ok(Ok(record)),
            Err(Ok(error)) if matches!(error.fault, TableFault::SurplusCells) => {
                leave_out(&"refused", Some(error.fault.to_string()))
            }
            // Another encoding or an unclear header is a fault of the whole table.
            Err(Ok(error)) => Err(*error),
            Err(Err(error)) => leave_out(&"refused", Some(error.to_string())),
        }
    }

    fn record(&self, row: &TableRow, binding: &Binding) -> Result<Record, Box<dyn Error>> {
        let recorded = RecordedBinding::new(binding.base(), binding.reference())?;
        if (self.was_erased)(recorded.target()) {
            return Err(RecordError::Withheld.into());
        }
        check_base(row.base().unwrap_or(binding.reference()))?;
        let (action, note) = action_and_note(row)?;
        // Under other rules, `encoding` plays no part in the binding, and is kept like any column.
        let used =
            FIELDS.into_iter().filter(|field| *field != "encoding" || row.rules() == Rules::Whatwg);
        let imported = Some(Imported {
            columns: row.columns_besides(used)?,
            claimed_time: row.column("time")?,
            claimed_sha256: row.column("sha256")?,
            ..Imported::at(self.table, row.line())
        });
        let action = action.unwrap_or_else(|| self.action.clone());
        let record = Record { note, imported, ..Record::at(self.time, action, recorded) };
        Ok(record.check().map(|()| record)?)
    }
}

/// An action that is not one word goes into the note, so that it is not lost.
fn action_and_note(row: &TableRow) -> Result<(Option<Action>, Option<String>), TableError> {
    let (text, note) = (row.column("action")?, row.column("note")?);
    let action = text.as_deref().and_then(|text| text.parse().ok());
    let wordy = text.filter(|_| action.is_none()).map(|text| format!("action: {text}"));
    Ok((action, wordy.into_iter().chain(note).reduce(|action, note| format!("{action}; {note}"))))
}
