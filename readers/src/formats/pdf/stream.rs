//! The content of a stream (ISO 32000 §7.3.8).

use std::io::{BufRead, BufReader, Cursor, Read};

use flate2::bufread::ZlibDecoder;

use super::cipher::Cipher;
use super::filters;
use super::object::Dictionary;
use crate::ReadError;
use crate::archive::Span;
use crate::container::Budget;
use crate::container::limits::PDF_STREAM_BYTES;

pub(super) struct Stream<'a> {
    pub stored: Span<'a>,
    pub cipher: Cipher,
    /// The name and the parameters of each.
    pub filters: Vec<(Vec<u8>, Dictionary)>,
}

impl<'a> Stream<'a> {
    /// All of its content. As in viewers, damaged compressed data gives what comes before the damage.
    pub(crate) fn content(&self, budget: &Budget) -> Result<Vec<u8>, ReadError> {
        PDF_STREAM_BYTES.check(self.stored.size())?;
        let mut content = Vec::new();
        self.cipher.open(self.stored)?.read_to_end(&mut content)?;
        budget.spend(content.len())?;
        for (name, parameters) in &self.filters {
            content = filters::decode(name, parameters, &content)?;
            budget.spend(content.len())?;
        }
        Ok(content)
    }

    /// Its content, which may be of any size in the forms that attachments usually have.
    pub(crate) fn open(&self, budget: &'a Budget) -> Result<Box<dyn Read + 'a>, ReadError> {
        Ok(match &self.filters[..] {
            [] => self.cipher.open(self.stored)?,
            [(name, parameters)] if name == b"FlateDecode" && !parameters.has(b"Predictor") => {
                let mut data = BufReader::new(self.cipher.open(self.stored)?);
                // qpdf names the filter even for an empty file, for which it writes no data.
                if data.fill_buf()?.is_empty() {
                    Box::new(data)
                } else {
                    Box::new(ZlibDecoder::new(data))
                }
            }
            _ => Box::new(Cursor::new(budget.keep(self.content(budget)?)?)),
        })
    }
}
