//! Parquet, whose columns bring their own types.

use super::dates::{self, MILLISECONDS_PER_DAY};
use super::files::Bytes;
use super::frame::Table;
use super::vector::{Kind, Vector};
use crate::context::{Context, require_length};
use crate::error::{Error, Result};
use crate::syntax::name_as_typed;
use polars::prelude::{Column, DataFrame, DataType, IntoColumn, ParquetWriter, Series, TimeUnit};
use polars_arrow::array::{Array, PrimitiveArray};
use polars_arrow::datatypes::{ArrowDataType, Field};
use polars_arrow::types::NativeType;
use polars_parquet::parquet::page::CompressedPage;
use polars_parquet::read::{
    BasicDecompressor, ColumnChunkMetadata, FileMetadata, PageReader, column_iter_to_arrays,
    infer_schema, read_metadata,
};
use std::io::{Cursor, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A column exists as arrays and as a cast of them while it is converted.
const WORKING_COLUMNS: usize = 2;
/// Pages are about a megabyte, so one that claims more than this is damaged.
const MAX_PAGE_BYTES: usize = 1 << 30;
/// From 2⁵³ on, not every whole number is a floating-point number.
const FIRST_INEXACT_INTEGER: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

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
        match read_column(bytes, &metadata, field)? {
            Some(vector) => columns.push((field.name.as_str(), vector)),
            None => notes.push(format!(
                "left out {}, which holds neither numbers, text, true/false nor dates",
                name_as_typed(&field.name)
            )),
        }
    }
    Table::with_height(height, columns)
}

/// `None` for a type that rgs has no kind for.
fn read_column(bytes: &Bytes, metadata: &FileMetadata, field: &Field) -> Result<Option<Vector>> {
    let dtype = field.dtype();
    if dtype.is_nested() && !matches!(dtype, ArrowDataType::Dictionary(..)) {
        return Ok(None);
    }
    let arrays = || read_arrays(bytes, metadata, field);
    let vector = match dtype {
        ArrowDataType::Int8 => widened::<i8>(&arrays()?, f64::from),
        ArrowDataType::Int16 => widened::<i16>(&arrays()?, f64::from),
        ArrowDataType::UInt8 => widened::<u8>(&arrays()?, f64::from),
        ArrowDataType::UInt16 => widened::<u16>(&arrays()?, f64::from),
        ArrowDataType::Decimal(_, scale) => {
            let divisor = 10f64.powi(*scale as i32);
            widened::<i128>(&arrays()?, |value| value as f64 / divisor)
        }
        _ if metadata.num_rows == 0 => Vector::numbers([]),
        _ => return to_vector(&Series::try_from((field, arrays()?))?.into_column()),
    };
    Ok(Some(vector))
}

fn read_arrays(
    bytes: &Bytes,
    metadata: &FileMetadata,
    field: &Field,
) -> Result<Vec<Box<dyn Array>>> {
    let row_groups = metadata.row_groups.iter();
    let chunks = row_groups.filter_map(|group| group.columns_under_root_iter(&field.name)?.next());
    let mut arrays = Vec::new();
    for chunk in chunks {
        check_value_counts(bytes, chunk, metadata.num_rows)?;
        let decompressor = BasicDecompressor::new(pages(bytes, chunk), Vec::new());
        let leaf_type = &chunk.descriptor().descriptor.primitive_type;
        let (decoded, _) =
            column_iter_to_arrays(vec![decompressor], vec![leaf_type], field.clone(), None)?;
        arrays.extend(decoded);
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

fn widened<T: NativeType>(arrays: &[Box<dyn Array>], widen: impl Fn(T) -> f64) -> Vector {
    let values = arrays
        .iter()
        .filter_map(|array| array.as_any().downcast_ref::<PrimitiveArray<T>>())
        .flat_map(PrimitiveArray::iter);
    Vector::numbers(values.map(|value| value.map_or(f64::NAN, |value| widen(*value))))
}

fn to_vector(column: &Column) -> Result<Option<Vector>> {
    let vector = match column.dtype() {
        DataType::Boolean => Vector::new(Kind::Bool, to_numbers(column)?),
        DataType::Date => to_dates(column, 1.0)?,
        DataType::Datetime(unit, _) => to_dates(column, ticks_per_day(*unit))?,
        dtype if dtype.is_primitive_numeric() || dtype.is_null() => {
            let values = to_numbers(column)?;
            let is_inexact = |value: &f64| value.abs() >= FIRST_INEXACT_INTEGER;
            if dtype.is_integer() && values.iter().any(is_inexact) {
                to_text(column)?
            } else {
                Vector::numbers(values)
            }
        }
        dtype if dtype.is_nested() || dtype.is_binary() => return Ok(None),
        _ => return Ok(to_text(column).ok()),
    };
    Ok(Some(vector))
}

fn to_numbers(column: &Column) -> Result<Vec<f64>> {
    let floats = column.cast(&DataType::Float64)?;
    let values = floats.f64()?.iter().map(|value| value.unwrap_or(f64::NAN));
    Ok(values.collect())
}

fn to_text(column: &Column) -> Result<Vector> {
    let strings = column.cast(&DataType::String)?;
    Ok(Vector::optional_texts(strings.str()?.iter()))
}

fn to_dates(column: &Column, ticks_per_day: f64) -> Result<Vector> {
    let ticks = to_numbers(&column.to_physical_repr())?;
    let days = ticks.into_iter().map(|ticks| ticks / ticks_per_day);
    Ok(Vector::new(Kind::Date, days.collect()))
}

fn ticks_per_day(unit: TimeUnit) -> f64 {
    match unit {
        TimeUnit::Milliseconds => MILLISECONDS_PER_DAY,
        TimeUnit::Microseconds => MILLISECONDS_PER_DAY * 1e3,
        TimeUnit::Nanoseconds => MILLISECONDS_PER_DAY * 1e6,
    }
}

pub fn write(table: &Table, out: &mut dyn Write, context: &Context) -> Result<()> {
    let mut columns = Vec::new();
    for (name, vector) in table.columns() {
        context.checkpoint()?;
        columns.push(to_typed_column(name, &vector)?);
    }
    let mut frame = DataFrame::new(table.height(), columns)?;
    ParquetWriter::new(out).finish(&mut frame)?;
    Ok(())
}

fn to_typed_column(name: &str, vector: &Vector) -> Result<Column> {
    let values = vector.values().iter();
    let cells = values.map(|value| (!value.is_nan()).then_some(*value));
    let numbers = || Column::new(name.into(), cells.clone().collect::<Vec<_>>());
    Ok(match &vector.kind {
        Kind::Number => numbers(),
        Kind::Bool => numbers().cast(&DataType::Boolean)?,
        Kind::Date if cells.clone().flatten().all(|days| days.fract() == 0.0) => {
            numbers().cast(&DataType::Int32)?.cast(&DataType::Date)?
        }
        Kind::Date => {
            let milliseconds: Vec<Option<i64>> = cells
                .map(|days| Some(dates::to_moment(days?)?.and_utc().timestamp_millis()))
                .collect();
            let dtype = DataType::Datetime(TimeUnit::Milliseconds, None);
            Column::new(name.into(), milliseconds).cast(&dtype)?
        }
        Kind::Text(levels) => {
            let texts: Vec<Option<&str>> = cells
                .map(|code| Some(levels[code? as usize].as_str()))
                .collect();
            Column::new(name.into(), texts)
        }
    })
}
