//! What polars takes on trust in Parquet's pages. It allocates for whatever count the file claims,
//! and a failed allocation ends the process. Nor does it verify checksums.

use super::footer::{damaged, thrift};
use crate::error::Result;
use crate::syntax::name_as_typed;
use polars_parquet::read::{ColumnChunkMetadata, PhysicalType};
use polars_parquet_format::{PageHeader, PageType};

/// Checks the pages that hold `rows` rows of a column, and gives the most bytes that they unpack to.
pub fn check_pages(file: &[u8], chunk: &ColumnChunkMetadata, rows: usize) -> Result<f64> {
    let range = chunk.byte_range();
    let mut rest = file
        .get(range.start as usize..range.end as usize)
        .ok_or_else(damaged)?;
    if chunk.num_values() != rows as i64 {
        return Err(damaged());
    }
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
