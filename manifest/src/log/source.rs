//! Reading the document that a reference is taken from.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use refseal_core::{Base, BaseSource, Rules};

use super::LogError;
use crate::bundle::Bundle;
use crate::digest::Fixity;
use crate::entry::{Content, Treatment};
use crate::{Item, Location, Observer, Settings, survey};

/// Reads the one document at `path` as if it had been retrieved from `address`, which is used as it
/// is given but for a fragment. `visit` sees it, and each member of it. Gives the size and
/// digest of the file.
pub fn read_source(
    path: &Path,
    address: &str,
    rules: Option<Rules>,
    visit: impl FnMut(&Item) + Send,
) -> Result<Fixity, LogError> {
    let refuse =
        |cause: &str| LogError::Refused(format!("cannot read {}: {cause}", path.display()));
    let failed = |error: crate::Error| LogError::Refused(error.to_string());
    // The paths of a container's members are added to its address, and must not land in a fragment.
    let address = address.split_once('#').map_or(address, |(before, _)| before);
    let source = BaseSource::Retrieval;
    Base::located(address, source, rules.unwrap_or(Rules::Whatwg))
        .map_err(|cause| LogError::Refused(format!("cannot use the base: {cause}")))?;
    let bundle = Bundle::open(path).map_err(failed)?;
    let Ok(Location { document: document @ Some(_), .. }) = bundle.location(None) else {
        return Err(refuse("it is not a single document, but a folder or an archive of files"));
    };
    let settings =
        Settings { rules, ..Settings::at(Location { uri: address.into(), source, document }) };

    let state = Mutex::new((visit, Err(refuse("it holds no document"))));
    let each = |item: &Item| {
        let (visit, outcome) = &mut *state.lock().unwrap_or_else(PoisonError::into_inner);
        visit(item);
        // The file itself comes after its members.
        *outcome = match (&item.treatment, item.content) {
            (Treatment::Read { .. } | Treatment::Container(_), Content::File(file)) => Ok(file),
            (Treatment::Unread(reason), _) => Err(refuse(&reason.to_string())),
            _ => Err(refuse("its extension names no format that holds references")),
        };
    };
    survey(&bundle, &settings, Observer { detail: false, each: &each }, &()).map_err(failed)?;
    state.into_inner().unwrap_or_else(PoisonError::into_inner).1
}
