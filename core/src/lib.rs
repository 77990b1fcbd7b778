//! URI references, bases and bindings: pure syntax, with no disk and no network.
//!
//! A reference names nothing until a [`Base`] is chosen. A [`Binding`] keeps the reference, that base and the
//! target together.
//!
//! ```
//! use refseal_core::{Base, BaseSource, Rules};
//!
//! let page = Base::new("https://example.org/reports/q3/", BaseSource::Retrieval, Rules::Whatwg)?;
//! assert_eq!(page.bind("../source").target()?, "https://example.org/reports/source");
//!
//! // The same text, once the page declares a base of its own.
//! let binding = page.embedded("//mirror.example/a/b/")?.bind("../source");
//! assert_eq!(binding.target()?, "https://mirror.example/a/source");
//! assert_eq!(binding.base().source(), BaseSource::Embedded);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(unreachable_pub)]

mod base;
mod binding;
mod components;
mod derivation;
mod error;
mod explain;
mod names;
mod password;
mod plain;
mod reach;
mod rfc;
mod trace;
mod whatwg;

pub use base::Base;
pub use binding::{Binding, is_same_document};
#[doc(hidden)]
pub use components::{Components, encode_path};
pub use components::{without_fragment, without_query};
#[doc(hidden)]
pub use derivation::Derivation;
pub use encoding_rs::Encoding;
pub use error::{BaseError, SyntaxError, Unresolvable};
pub use explain::{Explanation, Form, Origin, Part};
pub use names::{BaseSource, Rules, UnknownName};
pub use password::has_password;
#[doc(hidden)]
pub use reach::Reach;
pub use trace::Step;
#[doc(hidden)]
pub use whatwg::{host_steps, idna_bytes};
