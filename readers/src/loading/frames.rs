//! What a document hands on to its loads. Each `srcdoc` in it has its own encoding and import map.

use std::collections::HashMap;
use std::sync::Arc;

use encoding_rs::UTF_8;

use super::request::PageRequest;
use crate::reading::UnboundKind;
use crate::{Declaration, Destination, Document, ScopeId};

/// A document and each `srcdoc` in it, with what they hand on to their loads.
pub(super) struct FrameRequests {
    /// For each scope, the scope that opens its frame.
    of_scope: Vec<ScopeId>,
    requests: HashMap<ScopeId, PageRequest>,
}

impl FrameRequests {
    pub(super) fn of(request: &PageRequest, document: &Document) -> Self {
        let reading = document.reading();
        let mut own = PageRequest { url: String::new(), ..request.clone() };
        own.encoding = reading.encoding.filter(|encoding| *encoding != UTF_8);
        if request.destination == Destination::Worker {
            own.page_folder = document.bases()[0].base.resolve(".").ok();
        }
        let srcdoc = PageRequest { is_framed: true, ..PageRequest::page("") };
        let mut frames = Self { of_scope: vec![ScopeId::DOCUMENT], requests: HashMap::new() };
        frames.requests.insert(ScopeId::DOCUMENT, own);
        for (scope, id) in reading.scopes.iter().zip(0..).skip(1) {
            if scope.declaration == Declaration::Inherited {
                frames.of_scope.push(ScopeId(id));
                frames.requests.insert(ScopeId(id), srcdoc.clone());
            } else {
                frames.of_scope.push(frames.of_scope[scope.parent.0 as usize]);
            }
        }
        for map in reading.unbound.iter().filter(|unbound| unbound.kind == UnboundKind::ImportMap) {
            let frame = frames.requests.get_mut(&frames.of_scope[map.scope.0 as usize]);
            let merged =
                frame.expect("every frame has a request").import_map.get_or_insert_default();
            Arc::make_mut(merged).add(&map.text, &document.base_of(map.scope).base);
        }
        frames
    }

    pub(super) fn around(&self, scope: ScopeId) -> &PageRequest {
        &self.requests[&self.of_scope[scope.0 as usize]]
    }
}
