//! What polars takes on trust in Parquet's pages. It allocates for whatever count the file claims,
//! and a failed allocation ends the process. Nor does it verify checksums.

use super::footer::{damaged, thrift};
use crate::error::Result;
use crate::syntax::name_as_typed;
use crate::table::files::Bytes;
use crate::table::read::Input;
use polars_parquet::parquet::read::PageMetaData;
use polars_parquet::read::{BasicDecompressor, ColumnChunkMetadata, PageReader, PhysicalType};
use polars_parquet_format::{PageHeader, PageType};
use std::io::Cursor;
use std::ops::Range;

const USUAL_HEADER_BYTES: usize = 1 << 10;
/// A header may hold its page's least and greatest text. Arrow reads none that is longer.
const LONGEST_HEADER_BYTES: usize = 16 << 20;

/// Checks the pages that hold `rows` rows of a column, and gives the most bytes that they unpack to.
pub fn check_pages(file: &[u8], chunk: &ColumnChunkMetadata, rows: usize) -> Result<f64> {
    let pages = file.get(bytes_of(chunk)).ok_or_else(damaged)?;
    if chunk.num_values() != rows as i64 {
        return Err(damaged());
    }
    check_run(pages, chunk, rows)
}

/// As [`check_pages`], for some of a chunk's pages.
pub fn check_run(mut rest: &[u8], chunk: &ColumnChunkMetadata, rows: usize) -> Result<f64> {
    let mut rows_left = rows;
    let mut unpacked = 0.0;
    while rows_left > 0 {
        let (header, body) = next_page(&mut rest).ok_or_else(damaged)?;
        if header
            .crc
            .is_some_and(|crc| crc.cast_unsigned() != crc32fast::hash(body))
        {
            let name = name_as_typed(&chunk.descriptor().path_in_schema[0]);
            refuse!("the values of {name} do not match their checksum";
                "the file is damaged: copy or export it again");
        }
        let page_rows = rows_in(&header).ok_or_else(damaged)?;
        rows_left = rows_left.checked_sub(page_rows).ok_or_else(damaged)?;
        unpacked += f64::from(header.uncompressed_page_size.cast_unsigned());
    }
    // Even a missing value takes the full width.
    if let PhysicalType::FixedLenByteArray(width) = chunk.physical_type() {
        unpacked += width as f64 * rows as f64;
    }
    Ok(unpacked)
}

/// What its header says of a page.
pub struct PageSize {
    /// With the header's own.
    pub bytes: usize,
    pub rows: usize,
    pub is_dictionary: bool,
}

/// Of the first page among these bytes of the file.
pub fn first_page(input: &Input, within: Range<usize>) -> Result<PageSize> {
    for most in [USUAL_HEADER_BYTES, LONGEST_HEADER_BYTES] {
        let start = input.slice(within.start..within.end.min(within.start.saturating_add(most)))?;
        let mut rest = &start[..];
        let Ok(header) = PageHeader::read_from_in_protocol(&mut thrift(&mut rest)) else {
            continue;
        };
        let body = usize::try_from(header.compressed_page_size).map_err(|_| damaged())?;
        let bytes = start.len() - rest.len() + body;
        if bytes > within.len() {
            break;
        }
        return Ok(PageSize {
            bytes,
            rows: rows_in(&header).ok_or_else(damaged)?,
            is_dictionary: header.type_ == PageType::DICTIONARY_PAGE,
        });
    }
    Err(damaged())
}

pub fn bytes_of(chunk: &ColumnChunkMetadata) -> Range<usize> {
    let range = chunk.byte_range();
    range.start as usize..range.end as usize
}

/// Unpacks some of a chunk's pages, which hold this many rows, into `buffer`.
pub fn unpacker(
    pages: Bytes,
    chunk: &ColumnChunkMetadata,
    rows: usize,
    buffer: Vec<u8>,
) -> BasicDecompressor {
    let run = PageMetaData {
        num_values: rows as i64,
        ..chunk.into()
    };
    let pages = PageReader::new_with_page_meta(Cursor::new(pages), run, Vec::new(), usize::MAX);
    BasicDecompressor::new(pages, buffer)
}

fn next_page<'a>(rest: &mut &'a [u8]) -> Option<(PageHeader, &'a [u8])> {
    let header = PageHeader::read_from_in_protocol(&mut thrift(rest)).ok()?;
    let body = rest.split_off(..usize::try_from(header.compressed_page_size).ok()?)?;
    Some((header, body))
}

/// `None` for a header that cannot be right.
fn rows_in(header: &PageHeader) -> Option<usize> {
    let count = match header.type_ {
        PageType::DATA_PAGE => header.data_page_header.as_ref()?.num_values,
        PageType::DATA_PAGE_V2 => header.data_page_header_v2.as_ref()?.num_values,
        _ => {
            let entries = header.dictionary_page_header.as_ref()?.num_values;
            return (0..=header.uncompressed_page_size)
                .contains(&entries)
                .then_some(0);
        }
    };
    count.try_into().ok()
}
