//! Parquet, whose columns bring their own types.

use super::column::ticks_per_millisecond;
use super::files::Bytes;
use super::frame::Table;
use super::text::Encoder;
use super::vector::Vector;
use crate::context::{Context, require_length};
use crate::error::{Error, Result};
use crate::syntax::name_as_typed;
use polars::prelude::{Column, DataFrame, DataType, IntoColumn, ParquetWriter, Series};
use polars_arrow::array::{Array, PrimitiveArray, new_empty_array};
use polars_arrow::datatypes::{ArrowDataType, Field};
use polars_arrow::types::NativeType;
use polars_parquet::parquet::page::CompressedPage;
use polars_parquet::read::{
    BasicDecompressor, ColumnChunkMetadata, FileMetadata, PageReader, column_iter_to_arrays,
    infer_schema, read_metadata,
};
use std::io::{Cursor, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

/// A column exists as arrays and as a cast of them while it is converted.
const WORKING_COLUMNS: usize = 2;
/// Pages are about a megabyte, so one that claims more than this is damaged.
const MAX_PAGE_BYTES: usize = 1 << 30;

pub fn read(bytes: &Bytes, notes: &mut Vec<String>, context: &Context) -> Result<Table> {
    // polars panics on some damaged files.
    let outcome = catch_unwind(AssertUnwindSafe(|| read_columns(bytes, notes, context)));
    outcome.unwrap_or_else(|_| Err(damaged())).map_err(|cause| {
        cause
            .within("the Parquet file cannot be read")
            .hint("copy or export it again")
    })
}

fn damaged() -> Error {
    error!("it is damaged")
}

/// Column by column, because polars is built without its rarer types and would refuse the whole
/// file for one of them.
fn read_columns(bytes: &Bytes, notes: &mut Vec<String>, context: &Context) -> Result<Table> {
    let metadata = read_metadata(&mut Cursor::new(&bytes[..]))?;
    let schema = infer_schema(&metadata)?;
    let height = metadata.num_rows;
    require_length(height as f64, schema.len() + WORKING_COLUMNS, "this table")?;
    let mut columns = Vec::new();
    for field in schema.iter_values() {
        context.checkpoint()?;
        match read_column(bytes, &metadata, field, notes)? {
            Some(vector) => columns.push((field.name.as_str(), vector)),
            None => notes.push(format!(
                "left out {}, which holds neither numbers, text, true/false nor dates",
                name_as_typed(&field.name)
            )),
        }
    }
    Table::with_height(height, columns)
}

/// `None` for a type that a table cannot hold.
fn read_column(
    bytes: &Bytes,
    metadata: &FileMetadata,
    field: &Field,
    notes: &mut Vec<String>,
) -> Result<Option<Vector>> {
    let arrays = || read_arrays(bytes, metadata, field);
    let vector = match field.dtype() {
        ArrowDataType::Dictionary(..) => read_category(bytes, metadata, field)?,
        dtype if dtype.is_nested() => return Ok(None),
        ArrowDataType::Int8 => widened::<i8>(&arrays()?),
        ArrowDataType::Int16 => widened::<i16>(&arrays()?),
        ArrowDataType::UInt8 => widened::<u8>(&arrays()?),
        ArrowDataType::UInt16 => widened::<u16>(&arrays()?),
        ArrowDataType::Decimal(_, scale) => from_decimals(&arrays()?, *scale),
        _ => {
            let column = Series::try_from((field, arrays()?))?.into_column();
            if is_finer_than_milliseconds(&column)? {
                let name = name_as_typed(&field.name);
                notes.push(format!("times in {name} are cut to the millisecond"));
            }
            return Ok(to_vector(&column));
        }
    };
    Ok(Some(vector))
}

/// Read as plain text, because polars would put the levels into a list that all files share, and
/// lose their order.
fn read_category(bytes: &Bytes, metadata: &FileMetadata, field: &Field) -> Result<Vector> {
    let plain = Field::new(field.name.clone(), ArrowDataType::Utf8View, true);
    let strings = Series::try_from((&plain, read_arrays(bytes, metadata, &plain)?))?;
    let texts = Vector::from_polars(&strings.into_column())?;
    let levels = match DataType::from_arrow_field(field) {
        DataType::Enum(levels, _) => {
            let levels = levels.categories().values_iter();
            levels.map(str::to_owned).collect()
        }
        // polars' other categorical type is in alphabetical order, whatever its dictionary's is.
        _ if field.is_categorical() => return Ok(texts.to_categories()),
        _ => dictionary_levels(bytes, metadata, field)?,
    };
    Vector::concat(&[Vector::categories(levels, Vec::new()), texts])
}

/// Arrow writes every level, in order, as the dictionary of each row group.
fn dictionary_levels(
    bytes: &Bytes,
    metadata: &FileMetadata,
    field: &Field,
) -> Result<Arc<[String]>> {
    let mut encoder = Encoder::default();
    for chunk in chunks(metadata, field) {
        let mut decompressor = BasicDecompressor::new(pages(bytes, chunk), Vec::new());
        let Some(page) = decompressor.read_dict_page().map_err(|_| damaged())? else {
            continue;
        };
        let mut rest = &page.buffer[..];
        while let Some((length, tail)) = rest.split_first_chunk() {
            let length = u32::from_le_bytes(*length) as usize;
            let (level, tail) = tail.split_at_checked(length).ok_or_else(damaged)?;
            encoder.encode(str::from_utf8(level).map_err(|_| damaged())?);
            rest = tail;
        }
    }
    Ok(encoder.into_levels())
}

fn chunks<'a>(
    metadata: &'a FileMetadata,
    field: &Field,
) -> impl Iterator<Item = &'a ColumnChunkMetadata> {
    let row_groups = metadata.row_groups.iter();
    row_groups.filter_map(|group| group.columns_under_root_iter(&field.name)?.next())
}

/// At least one, so that a column without rows has its type.
fn read_arrays(
    bytes: &Bytes,
    metadata: &FileMetadata,
    field: &Field,
) -> Result<Vec<Box<dyn Array>>> {
    let mut arrays = Vec::new();
    for chunk in chunks(metadata, field).filter(|_| metadata.num_rows > 0) {
        check_value_counts(bytes, chunk, metadata.num_rows)?;
        let decompressor = BasicDecompressor::new(pages(bytes, chunk), Vec::new());
        let leaf_type = &chunk.descriptor().descriptor.primitive_type;
        let (decoded, _) =
            column_iter_to_arrays(vec![decompressor], vec![leaf_type], field.clone(), None)?;
        arrays.extend(decoded);
    }
    if metadata.num_rows == 0 {
        arrays.push(new_empty_array(field.dtype().clone()));
    }
    Ok(arrays)
}

fn pages(bytes: &Bytes, chunk: &ColumnChunkMetadata) -> PageReader {
    let range = chunk.byte_range();
    let chunk_bytes = bytes
        .clone()
        .sliced(range.start as usize..range.end as usize);
    PageReader::new(Cursor::new(chunk_bytes), chunk, Vec::new(), MAX_PAGE_BYTES)
}

/// polars allocates for whatever count a page claims, and a failed allocation ends the process.
fn check_value_counts(bytes: &Bytes, chunk: &ColumnChunkMetadata, height: usize) -> Result<()> {
    let mut rows_left = height;
    for page in pages(bytes, chunk) {
        if let CompressedPage::Data(page) = page.map_err(|_| damaged())? {
            rows_left = rows_left
                .checked_sub(page.num_values())
                .ok_or_else(damaged)?;
        }
    }
    if chunk.num_values() != (height - rows_left) as i64 {
        return Err(damaged());
    }
    Ok(())
}

fn cells<T: NativeType>(arrays: &[Box<dyn Array>]) -> impl Iterator<Item = Option<T>> {
    arrays
        .iter()
        .filter_map(|array| array.as_any().downcast_ref::<PrimitiveArray<T>>())
        .flat_map(PrimitiveArray::iter)
        .map(Option::<&T>::copied)
}

fn widened<T: NativeType + Into<i64>>(arrays: &[Box<dyn Array>]) -> Vector {
    Vector::wholes(cells::<T>(arrays).map(|cell| cell.map(T::into)))
}

/// Databases export their identifiers as decimals without a fraction.
fn from_decimals(arrays: &[Box<dyn Array>], scale: usize) -> Vector {
    let decimals = || cells::<i128>(arrays);
    if scale > 0 {
        let divisor = 10f64.powi(scale as i32);
        let to_number = |value: i128| value as f64 / divisor;
        Vector::numbers(decimals().map(|cell| cell.map_or(f64::NAN, to_number)))
    } else if decimals()
        .flatten()
        .all(|value| i64::try_from(value).is_ok())
    {
        Vector::wholes(decimals().map(|cell| cell.map(|value| value as i64)))
    } else {
        Vector::numbers(decimals().map(|cell| cell.map_or(f64::NAN, |value| value as f64)))
    }
}

fn is_finer_than_milliseconds(column: &Column) -> Result<bool> {
    let DataType::Datetime(unit, _) = column.dtype() else {
        return Ok(false);
    };
    let divisor = ticks_per_millisecond(*unit);
    let ticks = column.to_physical_repr();
    Ok(ticks
        .i64()?
        .iter()
        .flatten()
        .any(|tick| tick % divisor != 0))
}

/// What has no type of its own here, such as a whole number past 64 bits, is text if it can be.
fn to_vector(column: &Column) -> Option<Vector> {
    if column.dtype().is_nested() || column.dtype().is_binary() {
        return None;
    }
    let as_text = |_| Vector::from_polars(&column.cast(&DataType::String)?);
    Vector::from_polars(column).or_else(as_text).ok()
}

/// The typed columns are made anew, so that the table does not hold them afterwards.
pub fn write(table: &Table, out: &mut dyn Write, context: &Context) -> Result<()> {
    let mut columns = Vec::new();
    for (name, vector) in table.columns() {
        context.checkpoint()?;
        columns.push(vector.to_polars(name));
    }
    let mut frame = DataFrame::new(table.height(), columns)?;
    ParquetWriter::new(out).finish(&mut frame)?;
    Ok(())
}
