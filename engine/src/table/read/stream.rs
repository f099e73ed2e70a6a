//! A file's bytes from front to back, out of gzip and UTF-16, in memory that does not grow with it.

use super::errors::damaged;
use super::foreign::{refuse_foreign, shell_word};
use super::format::{Format, SNIFFED_BYTES};
use super::input::Input;
use crate::error::{Error, Result};
use encoding_rs::{Decoder, Encoding};
use flate2::read::MultiGzDecoder;
use serde::{Deserialize, Serialize};
use std::io::{self, Read};

const GZIP_SIGNATURE: &[u8] = b"\x1F\x8B";

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Packing {
    Plain,
    Gzip,
}

/// What its first bytes show of a file.
pub struct Sniffed {
    pub format: Format,
    pub packing: Packing,
    /// What its byte-order mark says.
    pub encoding: Option<&'static Encoding>,
}

/// `None` if it holds nothing. `path` is how other programs would open the file.
pub fn sniff(input: &Input, path: &str) -> Result<Option<Sniffed>> {
    let packing = match &input.slice(0..GZIP_SIGNATURE.len())?[..] {
        GZIP_SIGNATURE => Packing::Gzip,
        _ => Packing::Plain,
    };
    let mut head = Vec::new();
    Stream::new(input, packing, None).append(SNIFFED_BYTES, &mut head)?;
    if head.is_empty() {
        return Ok(None);
    }
    if head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06") {
        refuse!("a workbook or zip archive cannot be scanned";
            "`load` it; or, if it holds delimited text, unpack that:\n  unzip {}", shell_word(path));
    }
    refuse_foreign(&head, path)?;
    let is_packed_again = head.starts_with(GZIP_SIGNATURE);
    let encoding = Encoding::for_bom(&head).map(|(encoding, _)| encoding);
    let format = match packing {
        Packing::Plain => Format::of(input)?,
        Packing::Gzip => Format::of(&Input::Memory(head.into()))?,
    };
    if is_packed_again || (packing == Packing::Gzip && format == Format::Parquet) {
        refuse!("only delimited text can be scanned inside gzip";
            "unpack it first:\n  gunzip {}", shell_word(path));
    }
    Ok(Some(Sniffed {
        format,
        packing,
        encoding,
    }))
}

pub struct Stream<'a> {
    source: Source<'a>,
    /// To UTF-8. It is gone once the text has ended.
    decoder: Option<Decoder>,
}

enum Source<'a> {
    Plain(Place<'a>),
    Gzip(Box<MultiGzDecoder<Place<'a>>>),
}

struct Place<'a> {
    input: &'a Input,
    position: usize,
}

impl<'a> Stream<'a> {
    /// With an encoding, it gives UTF-8.
    pub fn new(input: &'a Input, packing: Packing, encoding: Option<&'static Encoding>) -> Self {
        let place = Place { input, position: 0 };
        Self {
            source: match packing {
                Packing::Plain => Source::Plain(place),
                Packing::Gzip => Source::Gzip(MultiGzDecoder::new(place).into()),
            },
            decoder: encoding.map(Encoding::new_decoder),
        }
    }

    /// Starts at this position if the bytes are the file's own, and gives where it does start.
    pub fn skip_to(&mut self, position: usize) -> usize {
        match (&mut self.source, &self.decoder) {
            (Source::Plain(place), None) => {
                place.position = position;
                position
            }
            _ => 0,
        }
    }

    /// Appends what this many more bytes hold. False if there were not so many.
    pub fn append(&mut self, count: usize, out: &mut Vec<u8>) -> Result<bool> {
        let Some(decoder) = &mut self.decoder else {
            return Ok(self.source.append(count, out)? == count);
        };
        let mut bytes = Vec::new();
        let is_last = self.source.append(count, &mut bytes)? < count;
        let room = decoder.max_utf8_buffer_length(bytes.len());
        let mut text = String::with_capacity(room.expect("a block is far from the largest length"));
        _ = decoder.decode_to_string(&bytes, &mut text, is_last);
        out.extend_from_slice(text.as_bytes());
        if is_last {
            self.decoder = None;
        }
        Ok(!is_last)
    }
}

impl Source<'_> {
    /// Gives how many there were.
    fn append(&mut self, count: usize, out: &mut Vec<u8>) -> Result<usize> {
        match self {
            Self::Plain(place) => place.append(count, out),
            Self::Gzip(packed) => {
                let read = packed.by_ref().take(count as u64).read_to_end(out);
                read.map_err(|cause| {
                    cause
                        .downcast::<Error>()
                        .unwrap_or_else(|_| damaged("gzip"))
                })
            }
        }
    }
}

impl Place<'_> {
    fn append(&mut self, count: usize, out: &mut Vec<u8>) -> Result<usize> {
        let before = out.len();
        self.input.copy(self.position..self.position + count, out)?;
        self.position += out.len() - before;
        Ok(out.len() - before)
    }
}

impl Read for Place<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let mut bytes = Vec::new();
        let count = self
            .append(out.len(), &mut bytes)
            .map_err(io::Error::other)?;
        out[..count].copy_from_slice(&bytes);
        Ok(count)
    }
}
