//! Decrypts a PDF's strings and streams (ISO 32000-2 §7.6.3).

use std::collections::HashMap;
use std::io::{self, Cursor, Read};

use aes::cipher::{Block, BlockModeDecrypt, KeyInit, KeyIvInit, StreamCipher};
use aes::{Aes128, Aes256};
use md5::{Digest, Md5};
use rc4::Rc4;

use super::object::ObjectId;
use crate::ReadError;
use crate::archive::Span;

/// How much is decrypted at once.
const PIECE_BYTES: u64 = 1 << 16;

const AES_BLOCK: usize = 16;

/// A cipher with its key.
#[derive(Clone, Default)]
pub(super) enum Cipher {
    #[default]
    None,
    Rc4(Vec<u8>),
    Aes128(Vec<u8>),
    Aes256(Vec<u8>),
}

/// The cipher of each kind of data in a file.
#[derive(Default)]
pub(super) struct Ciphers {
    pub strings: Cipher,
    pub streams: Cipher,
    pub attachments: Cipher,
    /// Those that a stream can name.
    pub named: HashMap<Vec<u8>, Cipher>,
}

fn undecryptable() -> ReadError {
    ReadError::damaged("its encrypted data is damaged")
}

impl Cipher {
    /// Algorithm 1: the older ciphers have a key for each object.
    pub(crate) fn for_object(&self, (id, generation): ObjectId) -> Self {
        let derive = |key: &[u8], salt: &[u8]| {
            let input = [key, &id.to_le_bytes()[..3], &generation.to_le_bytes(), salt].concat();
            Md5::digest(input)[..(key.len() + 5).min(16)].to_vec()
        };
        match self {
            Self::Rc4(key) => Self::Rc4(derive(key, b"")),
            Self::Aes128(key) => Self::Aes128(derive(key, b"sAlT")),
            other => other.clone(),
        }
    }

    pub(crate) fn decrypt(&self, stored: &Vec<u8>) -> Result<Vec<u8>, ReadError> {
        let mut plain = Vec::new();
        self.open(Span::new(stored))?.read_to_end(&mut plain)?;
        Ok(plain)
    }

    pub(crate) fn open<'a>(&self, mut stored: Span<'a>) -> Result<Box<dyn Read + 'a>, ReadError> {
        let mut iv = [0; AES_BLOCK];
        let is_aes = matches!(self, Self::Aes128(_) | Self::Aes256(_));
        if is_aes && stored.size() > 0 {
            stored.read_exact(&mut iv).map_err(|_| undecryptable())?;
        }
        let decrypt: Decrypt = match self {
            Self::None => return Ok(Box::new(stored)),
            Self::Rc4(key) => {
                let mut rc4 = Rc4::new_from_slice(key).map_err(|_| undecryptable())?;
                Box::new(move |piece| rc4.apply_keystream(piece))
            }
            Self::Aes128(key) => cbc_decrypt::<cbc::Decryptor<Aes128>>(key, &iv)?,
            Self::Aes256(key) => cbc_decrypt::<cbc::Decryptor<Aes256>>(key, &iv)?,
        };
        Ok(Box::new(Decrypting { stored, decrypt, is_padded: is_aes, piece: Cursor::default() }))
    }
}

/// Decrypts the next piece in place.
pub(super) type Decrypt = Box<dyn FnMut(&mut [u8])>;

pub(super) fn cbc_decrypt<Mode: BlockModeDecrypt + KeyIvInit + 'static>(
    key: &[u8],
    iv: &[u8],
) -> Result<Decrypt, ReadError> {
    let mut mode = Mode::new_from_slices(key, iv).map_err(|_| undecryptable())?;
    Ok(Box::new(move |piece| mode.decrypt_blocks(Block::<Mode>::slice_as_chunks_mut(piece).0)))
}

struct Decrypting<'a> {
    stored: Span<'a>,
    decrypt: Decrypt,
    is_padded: bool,
    piece: Cursor<Vec<u8>>,
}

impl Read for Decrypting<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.piece.position() == self.piece.get_ref().len() as u64 && self.stored.size() > 0 {
            let mut piece = self.stored.bytes_in(0..PIECE_BYTES)?;
            self.stored = self.stored.part(PIECE_BYTES..u64::MAX);
            (self.decrypt)(&mut piece);
            if self.is_padded && self.stored.size() == 0 {
                let padding = piece.last().map_or(0, |&last| usize::from(last));
                if piece.len() % AES_BLOCK != 0 || !(1..=AES_BLOCK).contains(&padding) {
                    return Err(undecryptable().into());
                }
                piece.truncate(piece.len() - padding);
            }
            self.piece = Cursor::new(piece);
        }
        self.piece.read(buffer)
    }
}
