//! A binding as a record has it: with all that it takes to choose the base and resolve again.

use refseal_core::{Base, BaseSource, Binding, Components, Derivation, Reach, Rules, has_password};
use refseal_readers::{Document, DocumentBase, Reference};
use serde::{Deserialize, Serialize};

use crate::credentials::{Removal, may_have_credential};
use crate::limits::BINDING_BYTES;
use crate::{LogFault, LogProblem, RecordError, cbor};

/// One base of a [`RecordedBinding`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecordedBase {
    /// The base. A record that leaves it out still decodes, so that verification can name the fault.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub uri: String,
    /// Why it won.
    pub source: BaseSource,
    /// The declaration as its document writes it, if one made this base of the one before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub declared: Option<String>,
    /// The encoding of queries, unless it is UTF-8.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
}

impl RecordedBase {
    fn new(base: &Base, declared: Option<&str>) -> Self {
        Self {
            uri: base.uri().to_owned(),
            source: base.source(),
            declared: declared.map(str::to_owned),
            encoding: base.encoding_name().map(str::to_owned),
        }
    }

    /// The base itself, if it is what follows from the one before it.
    fn replay(&self, outer: Option<Base>, rules: Rules) -> Option<Base> {
        let step =
            Derivation::recorded(self.source, self.declared.as_deref(), self.encoding.as_deref());
        let base = match outer {
            Some(outer) => step.inside(&outer).ok()?,
            None => step.outermost(&self.uri, rules).ok().filter(|_| step.declared.is_none())?,
        };
        (Self::new(&base, self.declared.as_deref()) == *self).then_some(base)
    }
}

/// A reference, its base and its target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecordedBinding {
    base: RecordedBase,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    outer: Vec<RecordedBase>,
    rules: Rules,
    target: String,
    reference: String,
}

impl RecordedBinding {
    /// Resolves `reference` against a base that no document declared.
    pub fn new(base: &Base, reference: &str) -> Result<Self, RecordError> {
        Self::of(&base.bind(reference), vec![RecordedBase::new(base, None)])
    }

    /// Records a URL that needs no base, against `about:blank` with the source `default`.
    pub fn absolute(url: &str, rules: Rules) -> Result<Self, RecordError> {
        let base = Self::base_for_absolute(url, rules).ok_or(RecordError::NoBase)?;
        Self::new(&base, url)
    }

    /// The base that stands for none, if every base gives `reference` the same target. A scheme is
    /// not enough: to a browser, `https:x` is relative on a page served over HTTPS.
    pub fn base_for_absolute(reference: &str, rules: Rules) -> Option<Base> {
        let base = |uri: &str| Base::located(uri, BaseSource::Default, rules).ok();
        let scheme = Components::split(reference.trim_ascii()).scheme?;
        let reach = base(&format!("{scheme}://host/"))?.reach(reference);
        base("about:blank").filter(|_| matches!(reach, Reach::Absolute | Reach::Network))
    }

    /// One of the references of `document`, with each base from the document's address inwards.
    pub fn in_document(document: &Document, reference: Reference) -> Result<Self, RecordError> {
        let parent = |base: &&DocumentBase| Some(&document.bases()[base.parent?]);
        let mut bases: Vec<_> = std::iter::successors(Some(reference.base), parent)
            .map(|base| RecordedBase::new(&base.base, base.declared.as_deref()))
            .collect();
        bases.reverse();
        Self::of(&reference.binding()?, bases)
    }

    /// As [`in_document`](Self::in_document), for a document that cites the target. A reference that
    /// needs no base gets none, since that would be the document's address.
    pub fn cited_in(document: &Document, reference: Reference) -> Result<Self, RecordError> {
        let base = &reference.base.base;
        let without_base = Self::base_for_absolute(reference.text, base.rules())
            .map(|none| none.with_encoding(base.encoding()))
            .filter(|none| none.resolve(reference.text).ok() == reference.target().ok());
        match without_base {
            Some(none) => Self::new(&none, reference.text),
            None => Self::in_document(document, reference),
        }
    }

    /// The binding of a record that is about the record with this `number`, and about no address.
    pub(crate) fn of_record(number: u64) -> Self {
        Self::absolute(&format!("urn:refseal:record:{number}"), Rules::Rfc3986)
            .expect("it is a URN")
    }

    /// Whether it is an [absolute](Self::absolute) URL, with no base but the one that stands for none.
    pub fn has_no_base(&self) -> bool {
        self.outer.is_empty()
            && self.base.source == BaseSource::Default
            && self.base.uri == "about:blank"
    }

    pub(crate) fn may_have_credential(&self) -> bool {
        let bases =
            self.bases().flat_map(|base| [Some(&base.uri), base.declared.as_ref()]).flatten();
        bases.chain([&self.reference, &self.target]).any(|url| may_have_credential(url))
    }

    pub(crate) fn remove_credentials(&mut self, removal: &mut Removal) {
        let before = self.may_have_credential().then(|| self.clone());
        for base in self.outer.iter_mut().chain([&mut self.base]) {
            removal.in_url(&mut base.uri);
            base.declared.iter_mut().for_each(|declared| removal.in_url(declared));
        }
        removal.in_url(&mut self.reference);
        removal.in_url(&mut self.target);
        // Resolving can spell a parameter otherwise, as when it drops a tab in its name.
        if before.is_some_and(|before| before != *self && before.problem().is_none())
            && self.problem().is_some()
        {
            self.reference = self.target.clone();
        }
    }

    /// `bases` are those of `binding`, the outermost first.
    fn of(binding: &Binding, mut bases: Vec<RecordedBase>) -> Result<Self, RecordError> {
        refuse_password("reference", binding.reference())?;
        for base in &bases {
            refuse_password("base", &base.uri)?;
            refuse_password("base", base.declared.as_deref().unwrap_or_default())?;
        }
        refuse_password("target", binding.target()?)?;
        let recorded = Self {
            base: bases.pop().expect("a binding has a base"),
            outer: bases,
            rules: binding.base().rules(),
            target: binding.target()?.to_owned(),
            reference: binding.reference().to_owned(),
        };
        BINDING_BYTES
            .check(recorded.size())
            .map_err(|limit| RecordError::TooLong("binding", limit))?;
        Ok(recorded)
    }

    /// The number of bytes that it takes in a record.
    pub(crate) fn size(&self) -> usize {
        cbor::encode(self).len()
    }

    /// The reference as it was written.
    pub fn reference(&self) -> &str {
        &self.reference
    }

    /// The base that the reference was resolved against.
    pub fn base(&self) -> &RecordedBase {
        &self.base
    }

    /// The bases that [`base`](Self::base) derives from, the outermost first, and then that one.
    pub fn bases(&self) -> impl Iterator<Item = &RecordedBase> {
        self.outer.iter().chain([&self.base])
    }

    /// The rules that resolved it.
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// The target.
    pub fn target(&self) -> &str {
        &self.target
    }

    /// What is wrong, unless choosing the base and resolving the reference give the same again.
    pub(crate) fn problem(&self) -> Option<LogProblem> {
        let base =
            self.bases().try_fold(None, |outer, base| base.replay(outer, self.rules).map(Some));
        let Some(base) = base.flatten() else {
            return Some(self.base_not_covered(match self.base.uri.as_str() {
                "" => format!("`{}` has no base under the signature", self.reference),
                base => format!("the base {base} does not follow from what the record says of it"),
            }));
        };
        let resolved = base.resolve(&self.reference).ok();
        (resolved.as_ref() != Some(&self.target)).then(|| {
            LogFault::TargetMismatch {
                reference: self.reference.clone(),
                base: self.base.uri.clone(),
                signed: self.target.clone(),
                resolved,
            }
            .into()
        })
    }

    pub(crate) fn base_not_covered(&self, reason: String) -> LogProblem {
        LogFault::BaseNotCovered { reference: self.reference.clone(), reason }.into()
    }
}

fn refuse_password(part: &'static str, url: &str) -> Result<(), RecordError> {
    if has_password(url) { Err(RecordError::Password(part)) } else { Ok(()) }
}
