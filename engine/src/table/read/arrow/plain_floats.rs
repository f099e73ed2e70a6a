//! A shortcut for the commonest pages of a large file: doubles as they are, with none missing.
//!
//! polars' decoder takes the buffer into which pages are unpacked, and never gives it back. So a new
//! one would be zeroed for each column of each row group.

use super::pages::unpacker;
use crate::table::files::Bytes;
use polars_buffer::Buffer;
use polars_parquet::parquet::encoding::Encoding;
use polars_parquet::parquet::page::split_buffer;
use polars_parquet::read::{ColumnChunkMetadata, PhysicalType};

const WIDTH: usize = size_of::<f64>();
/// The levels that say that no value is missing are a single run.
const MOST_BYTES_OF_LEVELS: usize = 16;

/// `None` unless all the pages are of that kind, and sound.
pub fn decode(
    pages: Bytes,
    chunk: &ColumnChunkMetadata,
    rows: usize,
    scratch: &mut Vec<u8>,
) -> Option<Buffer<f64>> {
    if chunk.physical_type() != PhysicalType::Double || cfg!(target_endian = "big") {
        return None;
    }
    let mut unpacker = unpacker(pages, chunk, rows, std::mem::take(scratch));
    // The system copies bytes faster than a loop does numbers.
    let mut values = Vec::with_capacity(WIDTH * rows);
    while let Some(packed) = unpacker.next() {
        let packed = packed.ok()?;
        let bytes = WIDTH * packed.num_values();
        if packed.page().uncompressed_size().checked_sub(bytes)? > MOST_BYTES_OF_LEVELS {
            return None;
        }
        let page = packed.decompress(&mut unpacker).ok()?;
        let stored = split_buffer(&page).ok()?.values;
        // A missing value takes no room, so the length shows that there is none.
        if page.encoding() != Encoding::Plain || stored.len() != bytes {
            return None;
        }
        values.extend_from_slice(stored);
        unpacker.reuse_page_buffer(page);
    }
    *scratch = unpacker.into_inner();
    let values = Bytes::from(values).try_transmute().ok()?;
    (values.len() == rows).then_some(values)
}
