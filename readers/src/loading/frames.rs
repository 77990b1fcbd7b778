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
    /// The lines of the import maps that change an import's target, and that a browser may not apply.
    pub uncertain_maps: Vec<Option<u32>>,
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
        let mut frames = Self {
            of_scope: vec![ScopeId::DOCUMENT],
            requests: HashMap::new(),
            uncertain_maps: Vec::new(),
        };
        frames.requests.insert(ScopeId::DOCUMENT, own);
        for (scope, id) in reading.scopes.iter().zip(0..).skip(1) {
            if scope.declaration == Declaration::Inherited {
                frames.of_scope.push(ScopeId(id));
                frames.requests.insert(ScopeId(id), srcdoc.clone());
            } else {
                frames.of_scope.push(frames.of_scope[scope.parent.0 as usize]);
            }
        }
        let mut has_earlier_code = false;
        for map in &reading.unbound {
            has_earlier_code |= map.kind == UnboundKind::Code;
            let UnboundKind::ImportMap { is_sure } = map.kind else { continue };
            let frame = frames.requests.get_mut(&frames.of_scope[map.scope.0 as usize]);
            let merged = &mut frame.expect("every frame has a request").import_map;
            let is_second = merged.is_some();
            let merged = Arc::make_mut(merged.get_or_insert_default());
            merged.add(&map.text, &document.base_of(map.scope).base);
            // Without its only map, the import of a bare name just fails.
            if is_second || (!is_sure || has_earlier_code) && merged.redirects_urls() {
                frames.uncertain_maps.push(map.line);
            }
        }
        frames
    }

    pub(super) fn around(&self, scope: ScopeId) -> &PageRequest {
        &self.requests[&self.of_scope[scope.0 as usize]]
    }
}
