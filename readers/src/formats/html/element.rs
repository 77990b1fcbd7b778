//! An element as the readers see it, whichever parser found it.

use std::borrow::Cow;

use super::name::Attr;

/// An element's namespace, as far as it matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Space {
    Html,
    Svg,
    MathMl,
}

/// What the text of a `<script>` is (HTML §4.12.1.1).
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ScriptKind {
    Code,
    ImportMap,
    SpeculationRules,
    /// Data, which no browser acts on.
    JsonLd,
    /// Chromium's way to load many resources from one file.
    WebBundle,
}

impl ScriptKind {
    /// What a `<script>` with this trimmed `type` is. `None` if a browser ignores it.
    pub(crate) fn of(kind: &str) -> Option<Self> {
        let kind = kind.to_ascii_lowercase();
        let is_javascript = |subtype: &str| {
            let language =
                subtype.trim_start_matches("x-").trim_end_matches(|c| matches!(c, '.' | '0'..='9'));
            matches!(language, "javascript" | "ecmascript" | "jscript" | "livescript")
        };
        match (&*kind, kind.split_once('/')) {
            ("" | "module", _) => Some(Self::Code),
            ("importmap", _) => Some(Self::ImportMap),
            ("speculationrules", _) => Some(Self::SpeculationRules),
            (other, _) if other.starts_with("application/ld+json") => Some(Self::JsonLd),
            ("webbundle", _) => Some(Self::WebBundle),
            (_, Some(("text" | "application", subtype))) => {
                is_javascript(subtype).then_some(Self::Code)
            }
            _ => None,
        }
    }
}

/// An attribute with its value unescaped.
pub(crate) struct HtmlAttribute<'a> {
    pub name: Attr,
    pub value: Cow<'a, str>,
    /// The offset of the value as written.
    pub at: usize,
}

impl HtmlAttribute<'_> {
    pub(crate) fn to_static(&self) -> HtmlAttribute<'static> {
        HtmlAttribute { name: self.name, value: self.value.to_string().into(), at: self.at }
    }
}

pub(crate) struct HtmlElement<'a> {
    pub space: Space,
    /// The local name. HTML's parsers give it in lower case.
    pub name: &'a [u8],
    /// The offset of the start tag.
    pub at: usize,
    /// Whether it is inside a `<template>`, where no base is set.
    pub inert: bool,
    /// Whether it is inside one that declares no shadow tree, where nothing is loaded either.
    pub dormant: bool,
    pub attributes: &'a [HtmlAttribute<'a>],
}

impl HtmlElement<'_> {
    pub(crate) fn attribute(&self, name: Attr) -> Option<&HtmlAttribute<'_>> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    /// Whether the attribute is there, and is `keyword` in any letter case.
    pub(crate) fn has(&self, name: Attr, keyword: &str) -> bool {
        self.attribute(name).is_some_and(|found| found.value.eq_ignore_ascii_case(keyword))
    }

    /// The `href` of a `<base>` that can set the document's base.
    pub(crate) fn base(&self) -> Option<&HtmlAttribute<'_>> {
        let is_base = self.space == Space::Html && self.name == b"base" && !self.inert;
        self.attribute(Attr::Href).filter(|_| is_base)
    }

    /// What the text is, if this is a `<script>` that a browser takes it from.
    pub(crate) fn script(&self) -> Option<ScriptKind> {
        let sources: &[Attr] = match (self.name, self.space) {
            (b"script", Space::Html) => &[Attr::Src],
            (b"script", Space::Svg) => &[Attr::Href, Attr::XlinkHref],
            _ => return None,
        };
        if sources.iter().any(|&name| self.attribute(name).is_some()) {
            return None;
        }
        ScriptKind::of(self.attribute(Attr::Type).map_or("", |kind| kind.value.trim_ascii()))
    }

    /// Whether this is a `<script>` whose `type` has spaces around it that only Chromium ignores.
    pub(crate) fn has_oddly_spaced_type(&self) -> bool {
        let is_odd = |kind: &HtmlAttribute| kind.value.trim() != kind.value.trim_ascii();
        self.name == b"script" && self.attribute(Attr::Type).is_some_and(is_odd)
    }

    /// Whether this is a `<style>` whose text is CSS.
    pub(crate) fn is_stylesheet(&self) -> bool {
        let is_css =
            |kind: &HtmlAttribute| kind.value.is_empty() || self.has(Attr::Type, "text/css");
        self.name == b"style"
            && self.space != Space::MathMl
            && self.attribute(Attr::Type).is_none_or(is_css)
    }
}
