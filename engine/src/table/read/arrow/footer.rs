//! A Parquet file's footer, which describes its columns and says where their pages are.

use super::table::repeated_name;
use crate::error::{Error, Result};
use crate::table::read::{Input, errors};
use foldhash::HashSet;
use polars_parquet::parquet::read::deserialize_metadata;
use polars_parquet::read::FileMetadata;
use polars_parquet_format::FileMetaData;
use polars_parquet_format::thrift::protocol::{TCompactInputProtocol, TInputProtocol, TType};
use polars_parquet_format::thrift::{self, ProtocolErrorKind};

/// Thrift's reader charges eight bytes for an entry of a list, which takes at least one to store.
const BUDGET_PER_BYTE: usize = 16;
/// The number of the last annotation that polars knows. Variants and geometries came later.
const LAST_KNOWN_ANNOTATION: i16 = 15;
/// In Thrift's compact encoding: a structure, in a field whose number is 15 past the previous one.
const UNDEFINED_FIELD: u8 = 0xfc;
/// The footer's length, and the signature.
const ENDING_BYTES: usize = 8;

pub fn damaged() -> Error {
    errors::damaged("Parquet")
}

/// Reads no more of the file than its footer.
pub fn read_from(input: &Input) -> Result<FileMetadata> {
    let last = |bytes: usize| input.slice(input.len().saturating_sub(bytes)..input.len());
    let ending = last(ENDING_BYTES)?;
    let length = match ending.strip_suffix(b"PAR1").and_then(<[u8]>::last_chunk) {
        Some(length) => u32::from_le_bytes(*length) as usize,
        None => 0,
    };
    read(&last(length + ENDING_BYTES)?)
}

/// `file` is the file, or enough of its end.
pub fn read(file: &[u8]) -> Result<FileMetadata> {
    if file.ends_with(b"PARE") {
        refuse!("the Parquet file is encrypted"; "export it without encryption");
    }
    let mut footer = locate(file).ok_or_else(damaged)?.to_vec();
    // polars refuses a file for an annotation that it does not know, but skips such a field.
    for position in new_annotations(&footer).map_err(|_| damaged())? {
        footer[position] = UNDEFINED_FIELD;
    }
    if claims_too_much(&footer) {
        return Err(damaged());
    }
    let mut metadata = deserialize_metadata(footer.into()).map_err(|_| damaged())?;
    metadata.row_groups.retain(|group| group.num_rows() > 0);
    let heights = metadata
        .row_groups
        .iter()
        .map(|group| group.num_rows() as u128);
    if heights.sum::<u128>() != metadata.num_rows as u128 {
        return Err(damaged());
    }
    let fields = metadata.schema().fields();
    let names: HashSet<&str> = fields.iter().map(|field| field.name()).collect();
    if names.len() < fields.len() {
        return Err(repeated_name());
    }
    Ok(metadata)
}

fn locate(file: &[u8]) -> Option<&[u8]> {
    let (rest, length) = file.strip_suffix(b"PAR1")?.split_last_chunk()?;
    let start = rest
        .len()
        .checked_sub(u32::from_le_bytes(*length) as usize)?;
    Some(&rest[start..])
}

/// A reader that advances `rest`, and allocates no more than that could hold.
pub fn thrift(rest: &mut &[u8]) -> impl TInputProtocol {
    let budget = BUDGET_PER_BYTE * rest.len();
    TCompactInputProtocol::new(rest, budget)
}

/// Where the annotations start that polars does not know.
fn new_annotations(footer: &[u8]) -> thrift::Result<Vec<usize>> {
    let mut rest = footer;
    let mut positions = Vec::new();
    let entries = enter_schema(&mut thrift(&mut rest))?;
    for _ in 0..entries {
        loop {
            let position = footer.len() - rest.len();
            let field_type = thrift(&mut rest).read_field_begin()?.field_type;
            match field_type {
                TType::Stop => break,
                // The annotation is a column's only structure, and its last field.
                TType::Struct if is_new_annotation(rest)? => positions.push(position),
                _ => {}
            }
            thrift(&mut rest).skip(field_type)?;
        }
    }
    Ok(positions)
}

/// Passes the version, and gives the number of the schema's entries.
fn enter_schema(reader: &mut impl TInputProtocol) -> thrift::Result<u32> {
    let version = reader.read_field_begin()?;
    reader.skip(version.field_type)?;
    reader.read_field_begin()?;
    Ok(reader.read_list_begin()?.size)
}

fn is_new_annotation(mut annotation: &[u8]) -> thrift::Result<bool> {
    let number = thrift(&mut annotation).read_field_begin()?.id;
    Ok(number > Some(LAST_KNOWN_ANNOTATION))
}

/// polars allocates for whatever length a list claims, and a failed allocation ends the process.
/// Other faults are for it to judge, since it forgives those of some writers.
fn claims_too_much(footer: &[u8]) -> bool {
    // It reads some fields as the format defines them, and skips others as they are marked.
    let as_defined = FileMetaData::read_from_in_protocol(&mut thrift(&mut &*footer)).err();
    let as_marked = thrift(&mut &*footer).skip(TType::Struct).err();
    as_defined.iter().chain(&as_marked).any(is_over_budget)
}

fn is_over_budget(error: &thrift::Error) -> bool {
    matches!(error, thrift::Error::Protocol(cause) if cause.kind == ProtocolErrorKind::SizeLimit)
}
