//! `refseal check`.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use refseal_core::Rules;
use refseal_manifest::Count;
use refseal_review::{
    Column, RowCause, RowVerdict, Table, TableError, TableFault, TableOptions, TableRow,
    TextEncoding,
};
use serde_json::{Value, json};

use super::log::input;
use crate::json_list::JsonList;
use crate::outcome::{Failure, Outcome, Verdict};
use crate::terminal::{self, BAD, GOOD, Out};

/// Check that each row of a table has a reference, a base and the target that follows from them
///
/// The table is CSV, TSV, JSON Lines, xlsx or ods, with the columns reference, base and target. An optional column,
/// rules, names a rule set other than rfc3986. The exit status is 1 unless every row is complete.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal check citations.csv
  refseal log show evidence --format jsonl | refseal check - --json")]
pub struct Args {
    /// The table, or - for standard input
    table: PathBuf,
    #[command(flatten)]
    reading: TableArgs,
    /// Print one JSON value, with every row
    #[arg(long)]
    json: bool,
}

/// How to read a table.
#[derive(clap::Args)]
pub struct TableArgs {
    /// Take a field from the column of this name, as in reference=href; may be repeated
    #[arg(long, value_name = "FIELD=NAME")]
    column: Vec<Column>,

    /// The rules of the rows that name none [default: rfc3986]
    #[arg(long, value_name = "RULES")]
    rules: Option<Rules>,

    /// The encoding of the table's text, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "ENCODING")]
    encoding: Option<TextEncoding>,

    /// The sheet of a workbook, if several have a table
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

impl TableArgs {
    pub fn options(&self) -> TableOptions {
        let (columns, sheet) = (self.column.clone(), self.sheet.clone());
        TableOptions { rules: self.rules, encoding: self.encoding, columns, sheet }
    }

    pub fn is_given(&self) -> bool {
        !self.column.is_empty()
            || self.rules.is_some()
            || self.encoding.is_some()
            || self.sheet.is_some()
    }
}

/// How many rows have each verdict.
type Tally = BTreeMap<RowVerdict, u64>;

pub fn run(args: Args, out: &mut Out) -> Outcome {
    let (name, source) = input::open(&args.table)?;
    let table = Table::with(source, &args.reading.options()).map_err(refuse(name))?;
    if let Some(column) = table.missing_column() {
        terminal::note(format_args!("the table has no column named {column}"));
    }
    let tally = if args.json {
        let mut list = JsonList::open("rows", out)?;
        let tally = tally(name, table, |row| list.push(&json_row(row), out));
        list.close(tally.as_ref().is_ok_and(all_complete), tally.as_ref().err(), out)?;
        tally?
    } else {
        let tally = tally(name, table, |row| print_if_incomplete(row, out))?;
        print_summary(&tally, out)?;
        tally
    };
    Ok(Verdict::of(all_complete(&tally)))
}

/// For `map_err`: says that the table called `name` cannot be read.
pub fn refuse(name: &Path) -> impl Fn(TableError) -> Failure {
    move |error| {
        let separator = if error.line.is_some() { ',' } else { ':' };
        let refusal =
            Failure::refused(format_args!("cannot read {}{separator} {error}", name.display()));
        let option = match &error.fault {
            TableFault::NoHeader => {
                Some("or say which column is which, as in --column reference=Link".into())
            }
            TableFault::NotUtf8(_) => {
                Some("or name its encoding, as in --encoding windows-1252".into())
            }
            TableFault::UnclearSheet(_) => Some("--sheet NAME chooses one".into()),
            TableFault::UnclearColumn { field, .. } => {
                Some(format!("--column {field}=NAME says which is meant"))
            }
            TableFault::Limit(_) if error.line.is_none() => {
                Some("a table that is saved as CSV may have any size".into())
            }
            _ => None,
        };
        error.fault.hint().map(str::to_owned).into_iter().chain(option).fold(refusal, Failure::hint)
    }
}

fn tally(
    name: &Path,
    table: Table,
    mut print: impl FnMut(&TableRow) -> io::Result<()>,
) -> Result<Tally, Failure> {
    let mut tally = Tally::new();
    for row in table {
        let row = row.map_err(refuse(name))?;
        print(&row)?;
        *tally.entry(row.verdict()).or_default() += 1;
    }
    Ok(tally)
}

fn all_complete(tally: &Tally) -> bool {
    tally.keys().eq([&RowVerdict::Complete])
}

fn print_if_incomplete(row: &TableRow, out: &mut Out) -> io::Result<()> {
    if row.verdict() == RowVerdict::Complete {
        return Ok(());
    }
    out.labelled(BAD, &row.verdict().to_string(), format_args!("line {}", row.line()))?;
    let cause = row.cause().map(|cause| cause.to_string());
    let details = [
        ("reference", row.reference()),
        ("base", row.base()),
        ("target", row.target()),
        ("expected", row.expected()),
        ("cause", cause.as_deref()),
    ];
    for (label, text) in details {
        if let Some(text) = text {
            out.line(format_args!("  {label:<9}  {text}"))?;
        }
    }
    Ok(())
}

fn print_summary(tally: &Tally, out: &mut Out) -> io::Result<()> {
    let rows = Count::of(tally.values().sum::<u64>(), "row");
    if all_complete(tally) {
        return out.labelled(GOOD, "ok", format_args!("{rows}, all complete"));
    }
    let counts = tally.iter().map(|(verdict, &count)| format!("{} {verdict}", Count(count)));
    out.labelled(BAD, "failed", format_args!("{rows}: {}", counts.collect::<Vec<_>>().join(", ")))
}

fn json_row(row: &TableRow) -> Value {
    let cause = row.cause();
    json!({
        "verdict": row.verdict(),
        "line": row.line(),
        "reference": row.reference(),
        "base": row.base(),
        "target": row.target(),
        "rules": row.rules(),
        "expected": row.expected(),
        "cause": cause.as_ref().map(RowCause::name),
        "message": cause.as_ref().map(RowCause::to_string),
    })
}
