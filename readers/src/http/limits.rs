//! The limit that sites and logs share.

use crate::limits::Limit;

/// The number at which browsers give up (Fetch Standard, "HTTP-redirect fetch").
pub const REDIRECTS: Limit = Limit { what: "redirects", most: 20 };
