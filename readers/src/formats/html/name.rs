//! The attribute names that matter, and how to recognise one without a branch for each letter.

use std::ops::Range;

use wide::u8x16;

use super::lexer::within;

macro_rules! names {
    ($($variant:ident $text:literal),*) => {
        /// The name of an attribute.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum Attr { $($variant),* }

        const NAMES: &[(&str, Attr)] = &[$(($text, Attr::$variant)),*];
    };
}

// The attributes that contain a reference or an anchor, or that say what another attribute means.
names! {
    Action "action", As "as", Background "background", Cite "cite", ClipPath "clip-path",
    Content "content", Cursor "cursor", Data "data", Fill "fill", Filter "filter",
    FormAction "formaction", Href "href", HttpEquiv "http-equiv", Id "id",
    ImageSrcset "imagesrcset", Integrity "integrity", ItemId "itemid", LongDesc "longdesc",
    MarkerEnd "marker-end", MarkerMid "marker-mid", MarkerStart "marker-start", Mask "mask",
    Anchor "name", Ping "ping", Poster "poster", Property "property", Rel "rel", Src "src",
    Srcdoc "srcdoc", Srcset "srcset", Stroke "stroke", Style "style", Type "type",
    XlinkHref "xlink:href",
    // Those below change no binding. They are gathered only with detail.
    Animated "attributename", AttributionSrc "attributionsrc", Charset "charset", Code "code",
    From "from", To "to", Values "values",
    // It stands for every event handler, such as `onload`.
    Handler "on"
}

/// The set of names that are gathered only with detail.
pub(crate) const ONLY_WITH_DETAIL: u64 =
    Attr::Id.bit() | Attr::Integrity.bit() | Attr::As.bit() | u64::MAX << Attr::Animated as u32;

/// A name is looked up as one number: its bytes, and its length in the highest byte.
type Word = u128;

const fn word(bytes: [u8; 16], length: usize) -> Word {
    Word::from_le_bytes(bytes) & ((1 << (8 * length)) - 1) | (length as Word) << 120
}

/// Any multiplier will do that gives each name a slot of its own, which [`SLOTS`] checks.
const fn slot(word: Word) -> usize {
    let folded = word as u64 ^ (word << 8 >> 72) as u64;
    (folded.wrapping_mul(0x12CB_2F3F_C47A_DDC9) >> 57) as usize
}

static SLOTS: [(Word, Option<Attr>); 128] = {
    assert!(NAMES.len() <= u64::BITS as usize, "a set of names is a `u64`");
    let mut slots = [(0, None); 128];
    let mut index = 0;
    while index < NAMES.len() {
        let (text, name) = NAMES[index];
        let mut bytes = [0; 16];
        bytes.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        let word = word(bytes, text.len());
        assert!(slots[slot(word)].1.is_none(), "two names share a slot");
        slots[slot(word)] = (word, Some(name));
        index += 1;
    }
    slots
};

impl Attr {
    /// Recognises a name as a tree has it: in lower case, but for SVG's own spelling.
    pub(crate) fn of(name: &str) -> Option<Self> {
        if name == "attributeName" {
            return Some(Self::Animated);
        }
        if Self::is_handler(name.as_bytes()) {
            return Some(Self::Handler);
        }
        let is_lower = !name.bytes().any(|byte| byte.is_ascii_uppercase());
        Self::in_any_case(name.as_bytes(), 0..name.len()).filter(|_| is_lower)
    }

    /// Recognises the name at `span` of `bytes`, in any letter case.
    #[inline(always)]
    pub(crate) fn in_any_case(bytes: &[u8], span: Range<usize>) -> Option<Self> {
        let length = Some(span.len()).filter(|&length| length < 16)?;
        let chunk = bytes[span.start..].first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; 16];
            padded[..length].copy_from_slice(&bytes[span]);
            padded
        });
        let chunk = u8x16::from_array(chunk);
        let lower = chunk | within(chunk, b'A', b'Z') & u8x16::splat(0x20);
        let word = word(lower.to_array(), length);
        let (known, name) = SLOTS[slot(word)];
        name.filter(|_| known == word)
    }

    /// Whether an attribute with this name may be an event handler. An element can have several.
    pub(crate) fn is_handler(name: &[u8]) -> bool {
        matches!(name, [b'o' | b'O', b'n' | b'N', _, ..])
    }

    pub(crate) const fn text(self) -> &'static str {
        NAMES[self as usize].0
    }

    /// This name's place in a set of names.
    #[inline]
    pub(crate) const fn bit(self) -> u64 {
        1 << self as u32
    }
}
