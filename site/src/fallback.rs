//! What a host answers for paths that it does not know.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use refseal_common::Digest;
use refseal_core::Components;

use crate::fetch::{Answer, CODINGS, Response, Web, fetch};
use crate::limits::EXTRA_BYTES;
use crate::plan::Visit;
use crate::purpose::accept;

type Outline = (Answer, Digest);
type Fetched = Arc<OnceLock<Option<Outline>>>;

/// The answers so far, by address and `Accept`.
#[derive(Default)]
pub(crate) struct Fallbacks(Mutex<HashMap<(String, &'static str), Fetched>>);

impl Fallbacks {
    /// Whether the address `unknown` gives the same `response` as `visit` did.
    pub(crate) fn gives(
        &self,
        web: &dyn Web,
        unknown: String,
        visit: &Visit,
        response: &Response,
    ) -> bool {
        let key = (unknown.clone(), accept(visit.destination()));
        let fetched =
            self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        let fallback = fetched.get_or_init(|| {
            let request = (&*unknown, visit.destination());
            let response = fetch(web, request, &CODINGS, EXTRA_BYTES.most, |_| false).ok()?;
            Some(outline(&unknown, &response))
        });
        response.body.fixity.size < EXTRA_BYTES.most
            && (*fallback == Some(outline(visit.address(), response))
                || *fallback == Some(outline("", response)))
    }
}

/// Error pages and login redirects may repeat the path that was asked for, so that is left out.
fn outline(address: &str, response: &Response) -> Outline {
    let text = match response.answer {
        Answer::OtherOrigin => response.address.as_str().into(),
        _ => String::from_utf8_lossy(&response.body.start),
    };
    let text = text.replace(Components::split(address).path, "");
    (response.answer, Digest::of(text.as_bytes()))
}
