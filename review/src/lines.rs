//! Finds the line of a signed binding in its document. A seal holds no line numbers.

use std::sync::OnceLock;

use refseal_manifest::bundle::Bundle;
use refseal_manifest::seal::Seal;
use refseal_manifest::verify::Retargeted;
use refseal_manifest::{Error, Survey};

/// Looks up lines in a bundle that has been verified. Each look-up reads one file.
pub struct Lines<'a>(Survey<'a>);

impl<'a> Lines<'a> {
    /// Prepares to read `bundle` as it was read for `seal`.
    pub fn new(bundle: &'a Bundle, seal: &Seal) -> Result<Self, Error> {
        Survey::as_sealed(bundle, seal).map(Self)
    }

    /// The first line that holds the reference under its old base, if the format has lines.
    pub fn find(&self, binding: &Retargeted) -> Result<Option<u32>, Error> {
        let Retargeted { document, reference, old_base, .. } = binding;
        let containers = document.match_indices("!/").map(|(at, _)| &document[..at]);
        let paths: Vec<_> = containers.chain([&**document]).collect();
        let line = OnceLock::new();
        self.0.read(&paths, true, &(), &|item| {
            if let Some(read) = item.document.filter(|_| item.name.to_string() == *document) {
                let uses = read
                    .references()
                    .filter(|it| it.text == reference && it.base.base.uri() == old_base);
                if let Some(first) = uses.filter_map(|it| it.occurrence.line).min() {
                    line.get_or_init(|| first);
                }
            }
            Ok(())
        })?;
        Ok(line.into_inner())
    }
}
