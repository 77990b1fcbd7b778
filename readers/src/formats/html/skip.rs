//! Passes over text and plain tags, 64 bytes at a time, with one bit for each byte.
//!
//! A tag is plain if the scanner would do nothing at it but find its end. That end is the first `>`,
//! unless a quoted value contains it. A quoted value can only open after an `=`, so it is enough that
//! each `=` of the tag is followed by a `"`, and that by another `"` before the `>`.

use wide::u8x16;

use super::attributes::ON_PLAIN_ELEMENTS;
use super::lexer::{is, within};
use super::name::Attr;
use super::tags::NOTABLE;

const BLOCK: usize = 64;

/// How far a block looks before and after itself.
const BEHIND: usize = 3;
const AHEAD: usize = 3;

type Window = [u8; BEHIND + BLOCK + AHEAD];

/// The third letter from the end of each name in [`ON_PLAIN_ELEMENTS`]. Few other names have these.
const THIRD_LAST: [u8; ON_PLAIN_ELEMENTS.len()] = {
    let mut letters = [0; ON_PLAIN_ELEMENTS.len()];
    let mut index = 0;
    while index < letters.len() {
        letters[index] = letter_from_end(ON_PLAIN_ELEMENTS[index], 3);
        index += 1;
    }
    letters
};

const fn letter_from_end(name: Attr, distance: usize) -> u8 {
    name.text().as_bytes()[name.text().len() - distance]
}

/// From `at` in HTML content, an offset up to which there is only text and plain tags. Every end tag
/// counts as plain, and so does a tag with an `id` or an event handler, unless `DETAIL` is wanted.
#[inline]
pub(crate) fn skip_plain_markup<const DETAIL: bool>(bytes: &[u8], mut at: usize) -> usize {
    while let Some(window) = bytes.get(at.wrapping_sub(BEHIND)..).and_then(<[u8]>::first_chunk) {
        let masks = Masks::of::<DETAIL>(window);
        let tags = through(masks.opens, masks.closes);
        let unclosed = tags & !masks.closes;
        let starts = masks.opens & !(unclosed << 1);
        let values = through((masks.equals & tags) << 2, masks.quotes | masks.closes);
        let doubts = tags & (masks.odd_equals | masks.handlers | values & masks.closes);
        // The start of the tag that contains this bit.
        let start_of = |bit: u32| bit as usize - (starts << (63 - bit)).leading_zeros() as usize;

        let mut named = starts & !masks.before_slash & (doubts.wrapping_sub(1) & !doubts);
        while named != 0 {
            let start = named.trailing_zeros() as usize;
            let name = &window[BEHIND + start + 1..];
            if !name[0].is_ascii_alphabetic() || is_notable([name[0], name[1], name[2]]) {
                return at + start;
            }
            named &= named - 1;
        }
        if doubts != 0 {
            return at + start_of(doubts.trailing_zeros());
        }
        // Each block starts outside any tag, so one that is cut off starts the next block.
        match if unclosed >> 63 == 0 { BLOCK } else { start_of(63) } {
            0 => break,
            length => at += length,
        }
    }
    at
}

/// The bits from each of `from` through the next of `to`, or through the last bit.
#[inline]
fn through(from: u64, to: u64) -> u64 {
    ((!to).wrapping_add(from & !to) ^ !to) | from
}

#[derive(Default)]
struct Masks {
    opens: u64,
    closes: u64,
    quotes: u64,
    equals: u64,
    before_slash: u64,
    /// Each `=` that is not in `name="`, or whose name may be one of [`ON_PLAIN_ELEMENTS`]. With
    /// detail it may also be `id`.
    odd_equals: u64,
    /// With detail, each place where the name of an event handler may start.
    handlers: u64,
}

impl Masks {
    #[inline]
    fn of<const DETAIL: bool>(window: &Window) -> Self {
        let mut masks = Self::default();
        for lane in (0..BLOCK).step_by(16) {
            let load = |from: usize| u8x16::from_array(window[from + lane..].as_chunks().0[0]);
            let bits = |bytes: u8x16| u64::from(bytes.to_bitmask()) << lane;
            let (previous, here, next) = (load(BEHIND - 1), load(BEHIND), load(BEHIND + 1));
            let lower = |bytes: u8x16| bytes | u8x16::splat(0x20);
            let mut odd = !is(next, b'"') | within(previous, 0, b' ');
            for letter in THIRD_LAST {
                odd |= is(lower(load(BEHIND - 3)), letter);
            }
            if DETAIL {
                odd |= is(lower(previous), letter_from_end(Attr::Id, 1));
                let starts_name = within(previous, 0, b'/');
                masks.handlers |= bits(starts_name & is(lower(here), b'o') & is(lower(next), b'n'));
            }
            masks.opens |= bits(is(here, b'<'));
            masks.closes |= bits(is(here, b'>'));
            masks.quotes |= bits(is(here, b'"'));
            masks.equals |= bits(is(here, b'='));
            masks.before_slash |= bits(is(next, b'/'));
            masks.odd_equals |= bits(is(here, b'=') & odd);
        }
        masks
    }
}

/// Whether a tag that starts with these bytes may be one of [`NOTABLE`].
#[inline]
fn is_notable([first, second, third]: [u8; 3]) -> bool {
    PREFIXES[fold(first)][fold(second)] >> fold(third) & 1 != 0
}

/// Five bits that tell letters apart, in either case.
const fn fold(byte: u8) -> usize {
    (byte & 31) as usize
}

/// For a first and a second byte, the set of third bytes.
static PREFIXES: [[u32; 32]; 32] = {
    const ENDS: &[u8] = b"\t\n\x0C\r />";
    let mut table = [[0; 32]; 32];
    let mut index = 0;
    while index < NOTABLE.len() * ENDS.len() {
        let end = fold(ENDS[index % ENDS.len()]);
        match *NOTABLE[index / ENDS.len()].as_bytes() {
            [first, second, third, ..] => table[fold(first)][fold(second)] |= 1 << fold(third),
            [first, second] => table[fold(first)][fold(second)] |= 1 << end,
            [first] => table[fold(first)][end] = u32::MAX,
            [] => {}
        }
        index += 1;
    }
    table
};
