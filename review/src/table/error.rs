//! Why a table cannot be read. A row that is merely wrong gets a verdict instead.

use std::io;

use refseal_core::UnknownName;
use refseal_manifest::limits::Exceeded;

/// A table that cannot be read, or not beyond some line.
#[derive(Debug, thiserror::Error)]
#[error("{}{fault}", line.map(|n| format!("line {n}: ")).unwrap_or_default())]
pub struct TableError {
    /// The line, from 1, if the fault is in one.
    pub line: Option<u64>,
    /// What is wrong.
    pub fault: TableFault,
}

/// What keeps a table from being read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each has its sentence")]
pub enum TableFault {
    /// The system refused.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is past a limit.
    #[error(transparent)]
    Limit(#[from] Exceeded),
    #[error("it has no rows")]
    NoRows,
    #[error("no row near its top names the columns reference, base and target")]
    NoHeader,
    #[error("it is a workbook in the old format of Excel, or one with a password")]
    OldWorkbook,
    #[error("it is a ZIP file, and no xlsx or ods workbook that can be read: {0}")]
    DamagedWorkbook(String),
    /// The sheet that was chosen is not among these.
    #[error("it has no sheet of that name{}", .0.iter().map(|name| format!("; one is `{name}`")).collect::<String>())]
    NoSuchSheet(Vec<String>),
    /// Each of these sheets has a table.
    #[error("several of its sheets have a table: {}", .0.join(", "))]
    UnclearSheet(Vec<String>),
    #[error("it has no column named `{0}`")]
    NoSuchColumn(String),
    #[error("the {field} may be in the column `{}` or in `{}`", columns[0], columns[1])]
    UnclearColumn { field: String, columns: [String; 2] },
    #[error("it is a JSON array, not JSON Lines")]
    JsonArray,
    #[error("other text stands above its JSON Lines")]
    TextAboveJson,
    #[error("more than one column is named {0}")]
    RepeatedColumn(String),
    #[error("a cell opens a quote and does not close it")]
    UnclosedQuote,
    #[error("the row has more cells than the header")]
    SurplusCells,
    #[error("the {0} is not UTF-8")]
    NotUtf8(String),
    #[error("the {0} is neither a string nor null")]
    NotText(String),
    #[error("it is not one JSON object on one line (column {column})")]
    Json { column: usize },
    /// The `rules` or `base_source` column has an unknown name.
    #[error(transparent)]
    Name(#[from] UnknownName),
    #[error("unknown encoding {0:?}")]
    Encoding(String),
}

impl TableFault {
    /// What the user could do about it.
    pub fn hint(&self) -> Option<&'static str> {
        Some(match self {
            Self::NoHeader => "start the table with the line: reference,base,target",
            Self::OldWorkbook => "save it as xlsx, ods or \"CSV UTF-8\", with no password",
            Self::NotUtf8(_) => "save the table as \"CSV UTF-8\"",
            Self::JsonArray | Self::Json { .. } => {
                "give each row a JSON object on a line of its own"
            }
            Self::TextAboveJson => "remove every line that is not a JSON object",
            Self::RepeatedColumn(_) => "rename or remove all but one of them",
            Self::UnclosedQuote | Self::SurplusCells => {
                "put quotes around a cell that contains a separator or a quote, and double the quotes in it"
            }
            _ => return None,
        })
    }

    pub(super) fn on(self, line: u64) -> TableError {
        TableError { line: Some(line), fault: self }
    }
}

impl<F: Into<TableFault>> From<F> for TableError {
    fn from(fault: F) -> Self {
        Self { line: None, fault: fault.into() }
    }
}

pub(super) fn damaged(cause: impl ToString) -> TableFault {
    TableFault::DamagedWorkbook(cause.to_string())
}
