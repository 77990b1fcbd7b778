//! The findings, a section for each kind.

use refseal_manifest::Count;
use refseal_review::{Audited, Finding, Group, Kind, cut};

use super::Text;
use crate::report::limits::GROUPS;
use crate::report::{extent, findings, place};

/// How many groups of a kind are in view before the reader unfolds the rest.
const UNFOLDED: usize = 3;

pub struct Section {
    pub kind: Kind,
    pub count: Count,
    pub is_denied: bool,
    /// Whether the table has bindings with this finding.
    pub has_rows: bool,
    pub cards: Vec<Card>,
    pub folded: Vec<Card>,
    /// The findings in no card.
    pub rest: Count,
}

/// One group, by its first finding.
pub struct Card {
    pub place: Text,
    pub message: Text,
    /// The source before the reference, the reference, and the source after it.
    pub snippet: Option<[Text; 3]>,
    pub facts: Vec<(&'static str, Text)>,
    pub extent: Option<Text>,
}

pub fn sections(audited: &Audited) -> Vec<Section> {
    let sections = audited.findings.iter().map(|(&kind, groups)| {
        let (shown, rest) = groups.largest(GROUPS.most as usize);
        let mut cards = shown.into_iter().map(card);
        Section {
            kind,
            count: Count(groups.count()),
            is_denied: audited.options.deny.contains(&kind),
            has_rows: audited.rows.iter().any(|row| row.kinds.contains(&kind)),
            cards: cards.by_ref().take(UNFOLDED).collect(),
            folded: cards.collect(),
            rest: Count(rest),
        }
    });
    sections.collect()
}

fn card(group: &Group<Finding>) -> Card {
    let finding = &group.first;
    let others = match &group.named[1..] {
        [] => String::new(),
        others if group.documents > group.named.len() as u64 => {
            format!(": also {}, …", others.join(", "))
        }
        others => format!(": also {}", others.join(", ")),
    };
    Card {
        place: Text::of(place(&cut(&finding.document), finding.line)),
        message: Text::of(cut(&finding.message)),
        snippet: finding
            .snippet
            .as_ref()
            .map(|it| [&it.before, &it.marked, &it.after].map(Text::of)),
        facts: findings::facts(finding)
            .into_iter()
            .map(|(name, text)| (name, Text::of(text)))
            .collect(),
        extent: extent(group).map(|extent| Text::of(cut(&(extent + &others)))),
    }
}
