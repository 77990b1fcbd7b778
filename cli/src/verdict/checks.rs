//! What a command demands of a seal, beyond its signers.

use refseal_manifest::Digest;
use refseal_manifest::seal::Claim;
use refseal_manifest::trust::Policy;
use refseal_manifest::verify::Checks;

#[derive(clap::Args)]
pub struct CheckArgs {
    /// Demand the seal with this id, so that an older one cannot stand in
    #[arg(long, value_name = "ID")]
    pub id: Option<Digest>,

    /// Demand that the seal makes this claim; may be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    claim: Vec<Claim>,

    /// Accept an excerpt: some files of a bundle, proven under its signatures
    #[arg(long)]
    excerpt: bool,
}

impl CheckArgs {
    pub fn of<'a>(&'a self, policy: &'a Policy, found_at: Option<&'a str>) -> Checks<'a> {
        let Self { id, excerpt, ref claim } = *self;
        Checks { found_at, id, excerpt, claims: claim, ..Checks::new(policy) }
    }
}
