//! What a command demands of a seal, beyond its signers.

use refseal_manifest::Digest;
use refseal_manifest::trust::Policy;
use refseal_manifest::verify::Checks;

#[derive(clap::Args)]
pub struct CheckArgs {
    /// Demand the seal with this id, so that an older one cannot stand in
    #[arg(long, value_name = "ID")]
    pub id: Option<Digest>,

    /// Accept an excerpt: some files of a bundle, proven under its signatures
    #[arg(long)]
    excerpt: bool,
}

impl CheckArgs {
    pub fn of<'a>(&self, policy: &'a Policy, found_at: Option<&'a str>) -> Checks<'a> {
        let Self { id, excerpt } = *self;
        Checks { found_at, id, excerpt, ..Checks::new(policy) }
    }
}
