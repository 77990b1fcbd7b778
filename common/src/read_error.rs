//! Why a document, a container or an archive could not be read.

use std::io::{self, ErrorKind};

use crate::Exceeded;

/// The reason for a file that ends too soon.
pub const CUT_SHORT: &str = "it is cut short";

/// Why something could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The bytes do not follow the format.
    #[error("{0}")]
    Damaged(String),
    /// It is encrypted.
    #[error("{0}")]
    Encrypted(String),
    /// Its container says that it does not contain all of it.
    #[error("{0}")]
    Incomplete(String),
    /// It uses a feature of its format that is not read.
    #[error("{0}")]
    Unsupported(String),
    /// The names of its members mean different things to different programs.
    #[error("{0}")]
    Ambiguous(String),
    /// Its name is that of many kinds of file, and its content is of none that has references.
    #[error("its content is of no format that contains references")]
    OtherFormat,
    /// It is past a limit.
    #[error(transparent)]
    Limit(#[from] Exceeded),
    /// The member with this path is past a limit.
    #[error("its member `{0}`: {1}")]
    LimitInMember(String, Exceeded),
    /// The system failed, which says nothing about the bytes.
    #[error(transparent)]
    Io(io::Error),
    /// The caller stopped the work, with this error of its own.
    #[error(transparent)]
    Stop(Box<dyn std::error::Error + Send + Sync>),
}

impl ReadError {
    /// The code that a seal signs for a document that this error leaves unread. Unlike the
    /// message, it changes only with the reader revision. [`OtherFormat`](Self::OtherFormat) leaves a
    /// file as bytes, and the other errors stop the work.
    pub fn code(&self) -> Option<&'static str> {
        match self {
            Self::Damaged(_) => Some("damaged"),
            Self::Encrypted(_) => Some("encrypted"),
            Self::Incomplete(_) => Some("incomplete"),
            Self::Unsupported(_) => Some("unsupported"),
            Self::Ambiguous(_) => Some("ambiguous"),
            Self::OtherFormat => None,
            Self::Limit(_) | Self::LimitInMember(..) | Self::Io(_) | Self::Stop(_) => None,
        }
    }

    /// Damage, for this reason.
    pub fn damaged(reason: impl Into<String>) -> Self {
        Self::Damaged(reason.into())
    }

    /// An archive has `what`, which is none of the forms that are accepted.
    pub fn unusual(what: impl std::fmt::Display) -> Self {
        Self::Damaged(format!("it has {what}, which not all programs unpack the same way"))
    }

    /// For `map_err`: says that damage lies in the member `name`.
    pub fn in_member<E: Into<Self>>(name: &str) -> impl Fn(E) -> Self {
        move |error| error.into().reworded(|reason| format!("its member `{name}`: {reason}"))
    }

    /// The same error, with more said about where the document is damaged or not supported.
    pub fn reworded(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        if let Self::Damaged(reason) | Self::Unsupported(reason) = &mut self {
            *reason = reword(reason);
        }
        self
    }
}

/// Whether reading a member failed because of the archive's bytes, and not of the system.
pub fn is_damage(error: &io::Error) -> bool {
    matches!(error.get_ref().and_then(|inner| inner.downcast_ref()), Some(ReadError::Damaged(_)))
}

/// An error travels through decompressors as an I/O error, and comes out as it went in.
impl From<ReadError> for io::Error {
    fn from(own: ReadError) -> Self {
        match own {
            ReadError::Io(error) if error.raw_os_error().is_some() => error,
            own => Self::other(own),
        }
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        match error.downcast() {
            Ok(own) => own,
            Err(error) if error.raw_os_error().is_some() => Self::Io(error),
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => Self::damaged(CUT_SHORT),
            Err(_) => Self::damaged("its compressed data is damaged"),
        }
    }
}
