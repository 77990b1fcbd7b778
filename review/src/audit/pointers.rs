//! The JSON Pointers that schemas send into other files. Such a file is parsed only once one does.

use std::collections::HashMap;
use std::io::Read;
use std::sync::Mutex;

use refseal_manifest::Fixity;
use refseal_manifest::limits::DOCUMENT_BYTES;
use refseal_manifest::readers::{Format, JsonPointers, json_pointers};

use super::index::FileState;
use super::{Audit, lock};

/// Once files of this size in all are kept, they are dropped, and are parsed again if they are needed.
const KEPT_BYTES: u64 = 128 << 20;

#[derive(Default)]
pub(super) struct PointerTargets(Mutex<(HashMap<String, Option<JsonPointers>>, u64)>);

impl Audit {
    /// Whether the file at `path` is JSON or YAML, and has nothing at the pointer `fragment`.
    pub(super) fn lacks_pointer(&self, path: String, fragment: &str) -> bool {
        let Some(FileState::Read(verified)) = self.file(&path).map(|file| file.state) else {
            return false;
        };
        let is_data = matches!(Format::from_path(&path), Some(Format::Json | Format::Yaml));
        if !is_data || DOCUMENT_BYTES.check(verified.size).is_err() {
            return false;
        }
        let (known, bytes) = &mut *lock(&self.pointers.0);
        if *bytes > KEPT_BYTES {
            (*known, *bytes) = Default::default();
        }
        let pointers = known.entry(path).or_insert_with_key(|path| {
            *bytes += verified.size;
            self.read_pointers(path, verified)
        });
        pointers.as_ref().is_some_and(|pointers| pointers.lacks(fragment))
    }

    fn read_pointers(&self, path: &str, verified: Fixity) -> Option<JsonPointers> {
        let mut bytes = Vec::new();
        self.survey.open(path).ok()?.take(verified.size).read_to_end(&mut bytes).ok()?;
        (Fixity::of(&bytes) == verified).then(|| json_pointers(path, &bytes))?
    }
}
