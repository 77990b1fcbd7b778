//! The filters of a stream, other than those for images (ISO 32000 §7.4).

use std::io::Read;

use flate2::bufread::{DeflateDecoder, ZlibDecoder};
use weezl::BitOrder::Msb;
use weezl::decode::Decoder;

use super::object::Dictionary;
use crate::ReadError;
use crate::container::limits::PDF_STREAM_BYTES;

/// Decoding stops here, which shows that the limit is passed.
const TOO_LONG: usize = PDF_STREAM_BYTES.most as usize + 1;

pub(super) fn decode(
    name: &[u8],
    parameters: &Dictionary,
    data: &[u8],
) -> Result<Vec<u8>, ReadError> {
    let mut out = Vec::new();
    let (is_sound, is_predicted) = match name {
        b"FlateDecode" | b"Fl" => {
            // Viewers do not mind a wrong zlib header.
            if !read(ZlibDecoder::new(data), &mut out) && out.is_empty() {
                read(DeflateDecoder::new(data.get(2..).unwrap_or_default()), &mut out);
            }
            (true, true)
        }
        b"LZWDecode" | b"LZW" => {
            let mut decoder = match parameters.get(b"EarlyChange").integer() {
                Some(0) => Decoder::new(Msb, 8),
                _ => Decoder::with_tiff_size_switch(Msb, 8),
            };
            for piece in data.chunks(1024) {
                let is_sound = decoder.into_vec(&mut out).decode(piece).status.is_ok();
                if !is_sound || decoder.has_ended() || out.len() >= TOO_LONG {
                    break;
                }
            }
            (true, true)
        }
        b"BrotliDecode" => {
            (read(brotli_decompressor::Decompressor::new(data, 4096), &mut out), false)
        }
        b"ASCII85Decode" | b"A85" => (ascii85(data, &mut out).is_some(), false),
        b"ASCIIHexDecode" | b"AHx" => (hexadecimal(data).map(|bytes| out = bytes).is_some(), false),
        b"RunLengthDecode" | b"RL" => {
            run_length(data, &mut out);
            (true, false)
        }
        _ => (false, false),
    };
    PDF_STREAM_BYTES.check(out.len())?;
    let out = if is_predicted { without_prediction(out, parameters) } else { Some(out) };
    out.filter(|_| is_sound).ok_or_else(|| ReadError::damaged("a stream in it cannot be decoded"))
}

/// Whether `decoder` met no damage.
fn read(decoder: impl Read, out: &mut Vec<u8>) -> bool {
    decoder.take(TOO_LONG as u64).read_to_end(out).is_ok()
}

/// §7.4.2, which is also the form of a string in hexadecimal.
pub(super) fn hexadecimal(data: &[u8]) -> Option<Vec<u8>> {
    let digits = data.iter().copied().take_while(|&byte| byte != b'>');
    let mut digits: Vec<_> =
        digits.filter(|byte| !byte.is_ascii_whitespace() && *byte != 0).collect();
    digits.resize(digits.len().next_multiple_of(2), b'0');
    hex::decode(digits).ok()
}

/// §7.4.3.
fn ascii85(data: &[u8], out: &mut Vec<u8>) -> Option<()> {
    let digits = data.iter().copied().filter(|byte| !byte.is_ascii_whitespace());
    let mut digits = digits.take_while(|byte| matches!(byte, b'!'..=b'u' | b'z')).peekable();
    while digits.peek().is_some() && out.len() < TOO_LONG {
        if digits.next_if_eq(&b'z').is_some() {
            out.extend([0; 4]);
            continue;
        }
        let (mut value, mut count) = (0_u32, 0);
        for _ in 0..5 {
            let digit = digits.next().inspect(|_| count += 1).unwrap_or(b'u');
            let digit = (digit != b'z').then(|| u32::from(digit - b'!'))?;
            value = value.checked_mul(85)?.checked_add(digit)?;
        }
        out.extend(&value.to_be_bytes()[..count - 1]);
    }
    Some(())
}

/// §7.4.5.
fn run_length(mut data: &[u8], out: &mut Vec<u8>) {
    while let [length @ (0..=127 | 129..), first, ..] = *data
        && out.len() < TOO_LONG
    {
        let length = usize::from(length);
        let end = if length < 128 { data.len().min(length + 2) } else { 2 };
        match length {
            ..128 => out.extend(&data[1..end]),
            _ => out.resize(out.len() + 257 - length, first),
        }
        data = &data[end..];
    }
}

/// §7.4.4.4.
fn without_prediction(mut data: Vec<u8>, parameters: &Dictionary) -> Option<Vec<u8>> {
    let number = |key: &[u8], default| {
        usize::try_from(parameters.get(key).integer().unwrap_or(default).max(1)).ok()
    };
    let (colors, bits) = (number(b"Colors", 1)?, number(b"BitsPerComponent", 8)?);
    let samples = number(b"Columns", 1)?.checked_mul(colors)?;
    let row_bytes = samples.checked_mul(bits)?.div_ceil(8);
    match number(b"Predictor", 1)? {
        2 => matches!(bits, 1 | 2 | 4 | 8 | 16).then(|| {
            data.chunks_mut(row_bytes).for_each(|row| tiff_row(row, samples, colors, bits));
            data
        }),
        10..=15 => png_rows(&data, row_bytes, (colors * bits).div_ceil(8)),
        _ => Some(data),
    }
}

/// Adds to each sample the one of its colour to the left, bit by bit since samples differ in width.
fn tiff_row(row: &mut [u8], samples: usize, colors: usize, bits: usize) {
    for sample in colors..samples.min(row.len() * 8 / bits) {
        let mut sum = 0;
        for at in (sample * bits..(sample + 1) * bits).rev() {
            let bit = |at: usize| row[at / 8] >> (7 - at % 8) & 1;
            let own = bit(at);
            sum = (sum >> 1) + own + bit(at - colors * bits);
            row[at / 8] ^= (own ^ sum & 1) << (7 - at % 8);
        }
    }
}

/// PNG §9.2.
fn png_rows(data: &[u8], row_bytes: usize, pixel_bytes: usize) -> Option<Vec<u8>> {
    let mut out: Vec<u8> = Vec::with_capacity(data.len());
    for row in data.chunks(row_bytes + 1) {
        let (kind, row) = row.split_first().filter(|(_, row)| row.len() == row_bytes)?;
        for (column, byte) in row.iter().enumerate() {
            let back =
                |distance| out.len().checked_sub(distance).map_or(0, |at| i16::from(out[at]));
            let leftwards = |distance| if column < pixel_bytes { 0 } else { back(distance) };
            let (left, above) = (leftwards(pixel_bytes), back(row_bytes));
            let predicted = match kind {
                0 => 0,
                1 => left,
                2 => above,
                3 => (left + above) / 2,
                4 => {
                    let corner = leftwards(row_bytes + pixel_bytes);
                    let distance = |near: &i16| (left + above - corner - near).abs();
                    [left, above, corner].into_iter().min_by_key(distance)?
                }
                _ => return None,
            };
            out.push(byte.wrapping_add(predicted as u8));
        }
    }
    Some(out)
}
