//! What polars takes on trust in a Parquet file. It allocates for whatever count the file claims,
//! and a failed allocation ends the process. Nor does it verify checksums.

use super::damaged;
use crate::context::require_memory;
use crate::error::Result;
use crate::syntax::name_as_typed;
use polars_parquet::read::{ColumnChunkMetadata, PhysicalType};
use polars_parquet_format::thrift::protocol::{TCompactInputProtocol, TInputProtocol, TType};
use polars_parquet_format::thrift::{self, ProtocolErrorKind};
use polars_parquet_format::{FileMetaData, PageHeader, PageType};

/// Thrift's reader charges eight bytes for an entry of a list, which takes at least one to store.
const THRIFT_BUDGET_PER_BYTE: usize = 16;

/// Refuses a footer with a list that is longer than the footer.
pub fn check_footer(file: &[u8]) -> Result<()> {
    if file.ends_with(b"PARE") {
        refuse!("it is encrypted"; "export it without encryption");
    }
    let footer = footer(file).ok_or_else(damaged)?;
    let protocol = || TCompactInputProtocol::new(footer, THRIFT_BUDGET_PER_BYTE * footer.len());
    // polars reads some fields as the format defines them, and skips others as they are marked.
    let as_defined = FileMetaData::read_from_in_protocol(&mut protocol()).err();
    let as_marked = protocol().skip(TType::Struct).err();
    // Other faults are for polars to judge, which forgives those of some writers.
    if as_defined.iter().chain(&as_marked).any(is_over_budget) {
        return Err(damaged());
    }
    Ok(())
}

fn footer(file: &[u8]) -> Option<&[u8]> {
    let (rest, length) = file.strip_suffix(b"PAR1")?.split_last_chunk()?;
    rest.get(
        rest.len()
            .checked_sub(u32::from_le_bytes(*length) as usize)?..,
    )
}

fn is_over_budget(error: &thrift::Error) -> bool {
    matches!(error, thrift::Error::Protocol(cause) if cause.kind == ProtocolErrorKind::SizeLimit)
}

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
            refuse!("the values of {name} do not match their checksum");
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

pub fn require_bytes(bytes: f64) -> Result<()> {
    require_memory(bytes / size_of::<f64>() as f64, "unpacking it")
}

fn next_page<'a>(rest: &mut &'a [u8]) -> Option<(PageHeader, &'a [u8])> {
    let budget = THRIFT_BUDGET_PER_BYTE * rest.len();
    let mut protocol = TCompactInputProtocol::new(&mut *rest, budget);
    let header = PageHeader::read_from_in_protocol(&mut protocol).ok()?;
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
