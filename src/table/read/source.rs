//! Where bytes come from, and what format they are in.

use crate::context::Context;
use crate::error::Result;
use crate::table::download;
use crate::table::files::{Bytes, locate, read_file};
use std::io::Read;
use std::path::Path;

pub fn is_url(source: &str) -> bool {
    source.starts_with("http://") || source.starts_with("https://")
}

/// The bytes of a URL, of standard input (`-`), or of a path from `folder`.
pub fn fetch(source: &str, folder: &Path, context: &Context) -> Result<Bytes> {
    if is_url(source) {
        download::get(source, context).map(Bytes::from)
    } else if source == "-" {
        read_standard_input()
    } else {
        read_file(&locate(source, folder))
    }
}

fn read_standard_input() -> Result<Bytes> {
    let mut bytes = Vec::new();
    if let Err(cause) = std::io::stdin().read_to_end(&mut bytes) {
        refuse!("cannot read standard input: {cause}");
    }
    Ok(bytes.into())
}

pub enum Format {
    Parquet,
    Workbook,
    Gzip,
    Text,
}

impl Format {
    /// The format is told from the first bytes, since extensions are often wrong.
    pub fn of(bytes: &[u8]) -> Self {
        match bytes {
            [b'P', b'A', b'R', b'1', .., b'P', b'A', b'R', b'1'] => Self::Parquet,
            // One that was cut short is known by the start of its first page.
            [b'P', b'A', b'R', b'1', 0x15, ..] => Self::Parquet,
            // xlsx and ods are zip archives, and xls is a compound document.
            [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] => Self::Workbook,
            [0x1F, 0x8B, ..] => Self::Gzip,
            _ => Self::Text,
        }
    }
}
