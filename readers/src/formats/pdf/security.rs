//! The standard security handler (ISO 32000-2 §7.6.4). A file that is encrypted only to state its
//! permissions has the empty password, which viewers try without asking. No other is tried.

use aes::cipher::{Block, BlockModeEncrypt, KeyInit, KeyIvInit, StreamCipher};
use aes::{Aes128, Aes256};
use md5::Md5;
use rc4::Rc4;
use sha2::{Digest, Sha256, Sha384, Sha512};

use super::cipher::{Cipher, Ciphers, cbc_decrypt};
use super::file::PdfFile;
use super::object::{Dictionary, Object};
use crate::ReadError;

/// What Algorithm 2 pads a password with.
const EMPTY_PASSWORD: &[u8; 32] =
    b"\x28\xBF\x4E\x5E\x4E\x75\x8A\x41\x64\x00\x4E\x56\xFF\xFA\x01\x08\
    \x2E\x2E\x00\xB6\xD0\x68\x3E\x80\x2F\x0C\xA9\xFE\x64\x53\x69\x7A";

/// About how many of the parser's steps take as long as finding a key.
const STEPS_PER_KEY: u64 = 1 << 20;

fn unknown() -> ReadError {
    ReadError::Encrypted("it is encrypted for certain readers, or in an unknown way".into())
}

impl PdfFile<'_> {
    /// Sets the ciphers that `trailer` calls for.
    pub(crate) fn unlock(&mut self, trailer: &Dictionary) -> Result<(), ReadError> {
        let Object::Dictionary(encrypt) = self.get(trailer, b"Encrypt")? else { return Ok(()) };
        if self.get(&encrypt, b"Filter")?.name() != b"Standard" {
            return Err(unknown());
        }
        self.source.budget.spend_steps(STEPS_PER_KEY)?;
        let version = self.get(&encrypt, b"V")?.integer().unwrap_or(0);
        let key = match self.get(&encrypt, b"R")?.integer() {
            Some(revision @ 2..=4) => self.md5_key(trailer, &encrypt, version, revision)?,
            Some(revision @ 5..=6) => self.sha_key(&encrypt, revision)?,
            _ => return Err(unknown()),
        };
        let key = key.ok_or_else(|| ReadError::Encrypted("it needs a password".into()))?;
        self.ciphers = if version < 4 {
            let [strings, streams, attachments] = [(); 3].map(|()| Cipher::Rc4(key.clone()));
            Ciphers { strings, streams, attachments, ..Ciphers::default() }
        } else {
            self.crypt_filters(&encrypt, &key)?
        };
        Ok(())
    }

    /// §7.6.6.
    fn crypt_filters(&mut self, encrypt: &Dictionary, key: &[u8]) -> Result<Ciphers, ReadError> {
        let (filters, mut ciphers) =
            (self.get(encrypt, b"CF")?.into_dictionary(), Ciphers::default());
        let mut cipher = |role: &[u8]| {
            let name = self.get(encrypt, role)?;
            if let b"" | b"Identity" = name.name() {
                return Ok(Cipher::None);
            }
            let filter = self.get(&filters, name.name())?.into_dictionary();
            let cipher = match self.get(&filter, b"CFM")?.name() {
                b"None" => Cipher::None,
                b"V2" => Cipher::Rc4(key.to_vec()),
                b"AESV2" => Cipher::Aes128(key.to_vec()),
                b"AESV3" => Cipher::Aes256(key.to_vec()),
                _ => return Err(unknown()),
            };
            ciphers.named.insert(name.name().to_vec(), cipher.clone());
            Ok(cipher)
        };
        let (strings, streams) = (cipher(b"StrF")?, cipher(b"StmF")?);
        let attachments = cipher(if encrypt.has(b"EFF") { b"EFF" } else { b"StmF" })?;
        Ok(Ciphers { strings, streams, attachments, ..ciphers })
    }

    /// The first `length` bytes of one of the handler's strings.
    fn field(
        &mut self,
        encrypt: &Dictionary,
        key: &[u8],
        length: usize,
    ) -> Result<Vec<u8>, ReadError> {
        self.string_of(encrypt, key)?
            .and_then(|bytes| Some(bytes.get(..length)?.to_vec()))
            .ok_or_else(unknown)
    }

    /// Algorithm 2, if the key passes Algorithm 6.
    fn md5_key(
        &mut self,
        trailer: &Dictionary,
        encrypt: &Dictionary,
        version: i64,
        revision: i64,
    ) -> Result<Option<Vec<u8>>, ReadError> {
        let length = match (version, self.get(encrypt, b"Length")?.integer()) {
            (4.., _) => 16,
            (2.., Some(bits @ 40..=128)) if revision > 2 => bits as usize / 8,
            _ => 5,
        };
        let id = match self.get(trailer, b"ID")? {
            Object::Array(ids) => self.follow(ids.into_iter().next().unwrap_or(Object::Null))?,
            other => other,
        };
        let id = self.string(id)?.unwrap_or_default();
        let permissions = self.get(encrypt, b"P")?.integer().ok_or_else(unknown)? as u32;
        let mut input =
            [&EMPTY_PASSWORD[..], &self.field(encrypt, b"O", 32)?, &permissions.to_le_bytes(), &id]
                .concat();
        if revision == 4 && matches!(self.get(encrypt, b"EncryptMetadata")?, Object::False) {
            input.extend([0xff; 4]);
        }
        let (hashes, rounds, mut check) = match revision {
            2 => (1, 1, EMPTY_PASSWORD.to_vec()),
            _ => (51, 20, Md5::digest([&EMPTY_PASSWORD[..], &id].concat()).to_vec()),
        };
        let key = (0..hashes).fold(input, |input, _| Md5::digest(input)[..length].to_vec());
        for round in 0..rounds {
            let key: Vec<u8> = key.iter().map(|byte| byte ^ round).collect();
            Rc4::new_from_slice(&key).map_err(|_| unknown())?.apply_keystream(&mut check);
        }
        Ok((self.field(encrypt, b"U", check.len())? == check).then_some(key))
    }

    /// Algorithm 2.A, if the password passes Algorithm 11.
    fn sha_key(
        &mut self,
        encrypt: &Dictionary,
        revision: i64,
    ) -> Result<Option<Vec<u8>>, ReadError> {
        let hash =
            |salt| if revision == 5 { Sha256::digest(salt).to_vec() } else { slow_hash(salt) };
        let (user, mut key) = (self.field(encrypt, b"U", 48)?, self.field(encrypt, b"UE", 32)?);
        cbc_decrypt::<cbc::Decryptor<Aes256>>(&hash(&user[40..]), &[0; 16])?(&mut key);
        Ok((hash(&user[32..40]) == user[..32]).then_some(key))
    }
}

/// Algorithm 2.B, for the empty user password.
fn slow_hash(salt: &[u8]) -> Vec<u8> {
    let mut hash = Sha256::digest(salt).to_vec();
    for round in 1.. {
        let mut data = hash.repeat(64);
        cbc::Encryptor::<Aes128>::new_from_slices(&hash[..16], &hash[16..32])
            .expect("both have AES's length")
            .encrypt_blocks(Block::<Aes128>::slice_as_chunks_mut(&mut data).0);
        // A number and the sum of its bytes leave the same remainder by three.
        hash = match data[..16].iter().map(|&byte| u32::from(byte)).sum::<u32>() % 3 {
            0 => Sha256::digest(&data).to_vec(),
            1 => Sha384::digest(&data).to_vec(),
            _ => Sha512::digest(&data).to_vec(),
        };
        if round >= 64 && u32::from(data[data.len() - 1]) + 32 <= round {
            break;
        }
    }
    hash.truncate(32);
    hash
}
