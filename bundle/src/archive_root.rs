//! Where in an archive a sealed bundle starts. `zip -r site.zip site` puts it one folder down.

use crate::SEAL_NAME;
use crate::archive::{Body, Members, has_apple_name};

/// A folder with its final slash, or nothing for the top.
pub(super) struct Root(String);

impl Root {
    pub(crate) const TOP: Self = Self(String::new());

    /// The folder that contains the archive's own seal, if it has one.
    pub(crate) fn of_seal(members: &Members) -> Option<Self> {
        let mut roots = [Self::TOP].into_iter().chain(Self::wrapper(members));
        roots.find(|root| {
            matches!(members.body(&root.member(SEAL_NAME)), Some(Body::File(_) | Body::Special(_)))
        })
    }

    /// The top, unless more of the `sealed` paths are found one folder down.
    pub(crate) fn of_files(members: &Members, sealed: &[&str]) -> Self {
        let found = |root: &Self| {
            sealed.iter().filter(|path| members.file(&root.member(path)).is_some()).count()
        };
        Self::wrapper(members).filter(|root| found(root) > found(&Self::TOP)).unwrap_or(Self::TOP)
    }

    /// The one folder that contains everything but what macOS may have put beside it.
    fn wrapper(members: &Members) -> Option<Self> {
        let paths = members.all().iter().filter(|member| !has_apple_name(&member.path));
        let mut tops = paths.filter_map(|member| member.path.split('/').next());
        let top = tops.next()?;
        tops.all(|other| other == top).then(|| Self(format!("{top}/")))
    }

    /// `folder` has its final slash.
    pub(crate) fn inside(&self, folder: &str) -> Self {
        Self(self.member(folder))
    }

    /// The member at a path of the bundle.
    pub(crate) fn member(&self, path: &str) -> String {
        [&self.0, path].concat()
    }

    /// The path in the bundle of a member, if it lies inside.
    pub(crate) fn path<'a>(&self, member: &'a str) -> Option<&'a str> {
        member.strip_prefix(&self.0)
    }
}
