//! Turns the elements of one page into references, each under the base that a browser gives it.

use encoding_rs::{Encoding, UTF_8};

use super::attributes::{self, Syntax, Timing, Usage};
use super::element::{HtmlAttribute, HtmlElement, ScriptKind, Space};
use super::name::Attr;
use super::{unbound, values};
use crate::formats::changes;
use crate::formats::css::{self, CssContext};
use crate::formats::linked_data::json_ld;
use crate::formats::script::{self, ScriptHost, tables};
use crate::limits::Exceeded;
use crate::reading::{Source, UnboundKind, UnknownCause};
use crate::{AmbiguityCause, Declaration, Destination, Integrity, Reading, Role, Scope, ScopeId};

/// What some HTML is to the document that is being read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PageKind {
    /// The document itself.
    Document,
    /// A `srcdoc`: it may have a base of its own, and its anchors are not the document's.
    Frame,
    /// Content that some program will put into a page of its own, in Markdown or a feed.
    Fragment,
}

/// Reads the document in a `srcdoc`, under the scope of its frame.
type ReadFrame = fn(&Source, ScopeId, &mut Reading) -> Result<(), Exceeded>;

pub(crate) struct HtmlPage<'a> {
    pub out: &'a mut Reading,
    pub source: &'a Source<'a>,
    /// The scope without any `<base>`.
    pub own: ScopeId,
    pub kind: PageKind,
    read_frame: ReadFrame,
    /// Each `<base>` that was the first in the tree for a time, by offset. The last one stays.
    bases: Vec<(usize, ScopeId)>,
    /// The text and offset of the one that stays.
    declaration: Option<(String, usize)>,
    /// With detail, whether it has SVG or MathML.
    pub has_foreign_content: bool,
    has_import_map: bool,
    policy_limits_base: bool,
    resource_before_base: bool,
}

impl<'a> HtmlPage<'a> {
    pub(crate) fn new(
        source: &'a Source<'a>,
        own: ScopeId,
        kind: PageKind,
        read_frame: ReadFrame,
        out: &'a mut Reading,
    ) -> Self {
        Self {
            out,
            source,
            own,
            kind,
            read_frame,
            bases: Vec::new(),
            declaration: None,
            has_foreign_content: false,
            has_import_map: false,
            policy_limits_base: false,
            resource_before_base: false,
        }
    }

    /// Makes `href` the base from its offset on. Every base is set before any element is read.
    pub(crate) fn set_base(&mut self, href: &HtmlAttribute) -> Result<(), Exceeded> {
        if self.kind != PageKind::Fragment {
            let line = self.source.line(href.at);
            let scope = self.out.declare_base(self.own, Declaration::Html, &href.value, line)?;
            self.bases.push((href.at, scope));
        }
        self.declaration = Some((href.value.to_string(), href.at));
        Ok(())
    }

    /// Reads the attributes of an element.
    #[inline]
    pub(crate) fn element(&mut self, element: &HtmlElement) -> Result<(), Exceeded> {
        for attribute in element.attributes {
            let Some(usage) = attributes::usage(element, attribute) else { continue };
            let scope = self.scope(usage, element);
            let before = self.out.occurrences.len();
            let is_loaded =
                usage.role == Role::Resource || usage.syntax == Syntax::Refresh && !element.inert;
            let destination = match is_loaded {
                true => attributes::destination(element, attribute.name),
                false => Destination::Other,
            };
            if usage.syntax == Syntax::Url {
                let line = self.source.line(attribute.at);
                self.out.push_as(&attribute.value, scope, (usage.role, destination), line)?;
                if self.out.detail && is_loaded {
                    self.note_demands(element, attribute.name, before);
                }
            } else {
                self.compound(attribute, (usage, destination), scope)?;
                if usage.syntax == Syntax::Canonical
                    && self.kind == PageKind::Document
                    && !element.inert
                {
                    let added = (self.out.occurrences.len() > before).then_some(before);
                    self.out.canonical = self.out.canonical.or(added);
                }
            }
            self.note_resources(usage, element, before);
        }
        if self.out.detail {
            self.has_foreign_content |= element.space != Space::Html;
            self.note_details(element);
            let scope = self.scope(attributes::CSS, element);
            unbound::note(element, self.source, scope, self.out);
        }
        Ok(())
    }

    /// Reads the text, written at `at`, of an element that may be a stylesheet or a script.
    pub(crate) fn text(
        &mut self,
        element: &HtmlElement,
        text: &str,
        at: usize,
    ) -> Result<(), Exceeded> {
        let (scope, before) = (self.scope(attributes::CSS, element), self.out.occurrences.len());
        if element.name == b"style" && css::may_refer(text) {
            if element.is_stylesheet() {
                css::references(
                    &self.source.part(at, text),
                    CssContext::Stylesheet,
                    scope,
                    self.out,
                )?;
            } else {
                // Chromium fetches the imports of any `<style>` ahead of time.
                self.out.note(UnboundKind::Css, text, scope, self.source.line(at));
            }
        } else if let Some(kind) = element.script() {
            self.script(kind, element, (text, at), scope)?;
        } else if element.has_oddly_spaced_type() {
            let unknown = UnboundKind::Unknown(UnknownCause::ScriptType);
            self.out.note(unknown, "", scope, self.source.line(at));
        }
        self.note_resources(attributes::CSS, element, before);
        Ok(())
    }

    fn script(
        &mut self,
        kind: ScriptKind,
        element: &HtmlElement,
        (text, at): (&str, usize),
        scope: ScopeId,
    ) -> Result<(), Exceeded> {
        let line = self.source.line(at);
        match kind {
            ScriptKind::WebBundle => {
                self.out.note(UnboundKind::Unknown(UnknownCause::WebBundle), "", scope, line);
                return Ok(());
            }
            // It may still import a name that only an import map explains.
            ScriptKind::Code if !script::may_refer(text.as_bytes()) => {
                self.out.note_code(text, scope, line);
                return Ok(());
            }
            ScriptKind::Code => self.out.runs_scripts = true,
            ScriptKind::ImportMap if !element.inert => {
                let is_first = !std::mem::replace(&mut self.has_import_map, true);
                let before = self.source.text.get(..element.at).unwrap_or_default();
                let is_sure =
                    self.out.detail && is_first && !unbound::may_disable_import_map(before);
                self.out.note(UnboundKind::ImportMap { is_sure }, text, scope, line);
            }
            // Its IRIs are resolved once the page has been parsed.
            ScriptKind::JsonLd if self.out.since(changes::JSON_LD) => {
                let (source, scope) =
                    (&self.source.part(at, text), self.under_bases(self.bases.len()));
                return self.in_utf8(scope, |scope, out| json_ld::read_script(source, scope, out));
            }
            ScriptKind::JsonLd => return Ok(()),
            ScriptKind::ImportMap | ScriptKind::SpeculationRules => {}
        }
        if !self.out.since(changes::INLINE_SCRIPTS) {
            return Ok(());
        }
        let source = &self.source.part(at, text);
        self.in_utf8(scope, |scope, out| match kind {
            ScriptKind::ImportMap => tables::import_map(source, scope, out),
            ScriptKind::SpeculationRules => tables::speculation_rules(source, scope, out),
            _ => script::references(source, ScriptHost::Page, scope, out).map(drop),
        })
    }

    /// Reads an `<?xml-stylesheet?>` at `at` that has this `href` and `type`.
    pub(crate) fn stylesheet_instruction(
        &mut self,
        href: &str,
        media_type: &str,
        at: usize,
    ) -> Result<(), Exceeded> {
        let is_css = matches!(media_type, "" | "text/css");
        let destination = if is_css { Destination::Style } else { Destination::Transform };
        let (scope, line) = (self.scope_at(at), self.source.line(at));
        self.out.push_as(href, scope, (Role::Resource, destination), line)
    }

    /// Notes the digest and the encoding that `element` demands of the occurrence at `index`.
    fn note_demands(&mut self, element: &HtmlElement, name: Attr, index: usize) {
        let integrity = attributes::integrity(element, name).and_then(Integrity::parse);
        let label = element.attribute(Attr::Charset).map(|charset| charset.value.as_bytes());
        let charset = label.and_then(Encoding::for_label);
        self.out.note_demands(index, integrity, charset);
    }

    /// The scope of what a browser loads as it parses the text at `at`.
    #[inline]
    pub(crate) fn scope_at(&self, at: usize) -> ScopeId {
        self.under_bases(self.bases.partition_point(|&(base, _)| base < at))
    }

    /// The text of the `<base>` that stays.
    pub(super) fn declared_base(&self) -> Option<&str> {
        self.declaration.as_ref().map(|(text, _)| &**text)
    }

    /// Reports how other programs would differ about the base.
    pub(crate) fn finish(self) {
        let Some((text, at)) = self.declaration else { return };
        let causes = [
            (AmbiguityCause::BaseInFragment, self.kind == PageKind::Fragment),
            (AmbiguityCause::ContentSecurityPolicy, self.policy_limits_base),
            (AmbiguityCause::ResourceBeforeBase, self.resource_before_base),
        ];
        for (cause, _) in causes.into_iter().filter(|&(_, applies)| applies) {
            self.out.ambiguous(cause, &text, self.source.line(at));
        }
    }

    #[inline]
    fn scope(&self, usage: Usage, element: &HtmlElement) -> ScopeId {
        match usage.timing {
            Timing::Never => self.own,
            Timing::WhileParsing if !element.dormant => self.scope_at(element.at),
            _ => self.under_bases(self.bases.len()),
        }
    }

    #[inline]
    fn under_bases(&self, known: usize) -> ScopeId {
        self.bases[..known].last().map_or(self.own, |&(_, scope)| scope)
    }

    /// Reads a value that is more than one URL.
    fn compound(
        &mut self,
        attribute: &HtmlAttribute,
        (usage, destination): (Usage, Destination),
        scope: ScopeId,
    ) -> Result<(), Exceeded> {
        let value = &*attribute.value;
        if usage.syntax == Syntax::Css && !css::may_refer(value) {
            return Ok(());
        }
        if usage.syntax == Syntax::Preview && !self.out.since(changes::PAGE_PREVIEWS) {
            return Ok(());
        }
        let source = self.source.part(attribute.at, value);
        let purpose = (usage.role, destination);
        let mut push = |(at, url)| self.out.push_as(url, scope, purpose, source.line(at));
        match usage.syntax {
            Syntax::Url | Syntax::Canonical | Syntax::Preview => push((0, value)),
            Syntax::SpaceSeparated => values::space_separated(value).try_for_each(push),
            Syntax::Srcset => values::srcset(value).try_for_each(push),
            Syntax::Refresh => values::refresh(value).map_or(Ok(()), push),
            Syntax::Srcdoc => (self.read_frame)(&source, scope, self.out),
            Syntax::Css => self.in_utf8(scope, |scope, out| {
                css::references(&source, CssContext::Block, scope, out)
            }),
        }
    }

    /// Chromium encodes the queries of scripts, and of CSS in attributes, as UTF-8 whatever the page is in.
    fn in_utf8(
        &mut self,
        parent: ScopeId,
        read: impl FnOnce(ScopeId, &mut Reading) -> Result<(), Exceeded>,
    ) -> Result<(), Exceeded> {
        let (checkpoint, before) = (self.out.checkpoint(), self.out.occurrences.len());
        let scopes = &self.out.scopes;
        let wanted = Scope { parent, declaration: Declaration::Same, encoding: UTF_8 };
        let scope = if scopes[parent.0 as usize].encoding == UTF_8 {
            parent
        } else if scopes.last() == Some(&wanted) {
            ScopeId(scopes.len() as u32 - 1)
        } else {
            self.out.declare(wanted)
        };
        read(scope, self.out)?;
        // A scope becomes a group of the seal, which `rgb()` is no reason for.
        if self.out.occurrences.len() == before {
            self.out.rewind_but_keep_unbound(checkpoint, parent);
        }
        Ok(())
    }

    /// Notices whether the occurrences from `first` on missed the base, and depend on one.
    #[inline]
    fn note_resources(&mut self, usage: Usage, element: &HtmlElement, first: usize) {
        let early = usage.timing == Timing::WhileParsing && !element.dormant;
        if self.out.detail && early && self.bases.last().is_some_and(|&(at, _)| element.at < at) {
            let has_scheme = |reference: &str| {
                reference.split(['/', '?', '#']).next().is_some_and(|first| first.contains(':'))
            };
            let mut added = self.out.occurrences[first..].iter();
            self.resource_before_base |= added.any(|found| !has_scheme(self.out.reference(found)));
        }
    }

    fn note_details(&mut self, element: &HtmlElement) {
        if element.inert {
            return;
        }
        let is_html = |name: &[u8]| element.space == Space::Html && element.name == name;
        for HtmlAttribute { name, value, .. } in element.attributes {
            let is_anchor = *name == Attr::Id || *name == Attr::Anchor && is_html(b"a");
            if is_anchor && self.kind != PageKind::Frame {
                self.out.anchor(value);
            }
            if *name == Attr::Content && is_html(b"meta") {
                self.policy_limits_base |= element.has(Attr::HttpEquiv, "content-security-policy")
                    && (value.split(';').filter_map(|rule| rule.split_ascii_whitespace().next()))
                        .any(|directive| directive.eq_ignore_ascii_case("base-uri"));
            }
        }
    }
}
