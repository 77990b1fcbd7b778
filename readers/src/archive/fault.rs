//! Why an archive or a container could not be read to its end.

use std::io::{self, ErrorKind};

use crate::ReadError;
use crate::limits::Exceeded;

/// The reason for a file that ends too soon.
pub const CUT_SHORT: &str = "it is cut short";

/// The words of a fault may be signed, so they are always ours and never a library's.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// The bytes do not follow the format.
    #[error("{0}")]
    Damaged(String),
    /// The names of its members mean different things to different programs.
    #[error("{0}")]
    Ambiguous(String),
    /// It is past a limit.
    #[error(transparent)]
    Limit(#[from] Exceeded),
    /// The system failed, which says nothing about the bytes.
    #[error(transparent)]
    Io(io::Error),
    /// The work as a whole has failed, and the error says where.
    #[error(transparent)]
    Stop(Box<dyn std::error::Error + Send + Sync>),
}

impl Fault {
    /// Damage, for this reason.
    pub fn damaged(reason: impl Into<String>) -> Self {
        Self::Damaged(reason.into())
    }

    /// An archive has `what`, which is none of the forms that are accepted.
    pub(super) fn unusual(what: impl std::fmt::Display) -> Self {
        Self::Damaged(format!("it has {what}, which not all programs unpack the same way"))
    }

    /// For `map_err`: says that damage lies in the member `name`.
    pub fn in_member<E: Into<Self>>(name: &str) -> impl Fn(E) -> Self {
        move |fault| match fault.into() {
            Self::Damaged(reason) => Self::Damaged(format!("its member `{name}`: {reason}")),
            other => other,
        }
    }
}

/// Whether reading a member failed because of the archive's bytes, and not of the system.
pub fn is_damage(error: &io::Error) -> bool {
    matches!(error.get_ref().and_then(|inner| inner.downcast_ref()), Some(Fault::Damaged(_)))
}

/// A fault travels through decompressors as an I/O error, and comes out as it went in.
impl From<Fault> for io::Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Io(error) if error.raw_os_error().is_some() => error,
            fault => Self::other(fault),
        }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        match error.downcast() {
            Ok(fault) => fault,
            Err(error) if error.raw_os_error().is_some() => Self::Io(error),
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => Self::damaged(CUT_SHORT),
            Err(_) => Self::damaged("its compressed data is damaged"),
        }
    }
}

impl From<ReadError> for Fault {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::Unreadable(reason) => Self::Damaged(reason),
            ReadError::Limit(exceeded) => Self::Limit(exceeded),
        }
    }
}
