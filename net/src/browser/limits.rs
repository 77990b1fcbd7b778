//! The bounds on a browser, each with the reason for its number.

use refseal_manifest::limits::Limit;

/// A first start on a busy machine, which also builds its cache of fonts.
pub const START: Limit = Limit { what: "seconds for a browser to start", most: 60 };

/// Each page has a browser of its own, which takes a few hundred megabytes.
pub const PAGES_AT_ONCE: Limit = Limit { what: "pages in a browser at once", most: 4 };

/// A browser grows with each page, and starting another takes about a second.
pub const PAGES_PER_BROWSER: Limit = Limit { what: "pages that one browser shows", most: 50 };

/// A little more than browsers keep open to one host.
pub const PAGE_REQUESTS: Limit = Limit { what: "requests of one page at a time", most: 8 };

/// The usual measure of an idle page. It outlasts the delays of most lazy loaders.
pub const QUIET: Limit =
    Limit { what: "milliseconds with no request, after which a page is quiet", most: 500 };

/// About forty screens. Image viewers and PDF writers refuse sides that are much longer.
pub const PICTURE_SIDE: Limit =
    Limit { what: "pixels in a side of a page's picture", most: 32_000 };

/// Room for a picture of that size. A longer message ends the browser.
pub const MESSAGE_BYTES: Limit =
    Limit { what: "bytes in a message from a browser", most: 256 << 20 };

/// A page can try without end, and each is signed with its record.
pub const BLOCKED: Limit = Limit { what: "blocked actions listed for one page", most: 100 };
