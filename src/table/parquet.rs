//! Parquet, whose columns bring their own types.

use super::{Kind, Table, Vector, dates};
use crate::context::{checkpoint, require_length};
use crate::error::{Error, Result};
use crate::syntax::name_as_typed;
use polars::prelude::{Column, DataFrame, DataType, IntoColumn, ParquetWriter, Series, TimeUnit};
use polars_arrow::array::{Array, PrimitiveArray};
use polars_arrow::datatypes::{ArrowDataType, Field};
use polars_arrow::types::NativeType;
use polars_buffer::Buffer;
use polars_parquet::parquet::page::CompressedPage;
use polars_parquet::read::{
    BasicDecompressor, FileMetadata, PageReader, column_iter_to_arrays, infer_schema, read_metadata,
};
use std::io::{Cursor, Write};

pub fn read(bytes: &Buffer<u8>, notes: &mut Vec<String>) -> Result<Table> {
    // polars panics on some damaged files.
    let outcome =
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| read_columns(bytes, notes)));
    outcome.unwrap_or_else(|_| Err(damaged())).map_err(|cause| {
        cause
            .within("the Parquet file cannot be read")
            .hint("copy or export it again")
    })
}

fn damaged() -> Error {
    error!("it is damaged")
}

/// Column by column, because polars is built without its rarer types and would refuse the whole file for one of them.
fn read_columns(bytes: &Buffer<u8>, notes: &mut Vec<String>) -> Result<Table> {
    let metadata = read_metadata(&mut Cursor::new(&bytes[..]))?;
    let schema = infer_schema(&metadata)?;
    require_length(metadata.num_rows as f64, schema.len() + 2, "this table")?;
    let mut columns = Vec::new();
    for field in schema.iter_values() {
        checkpoint()?;
        let arrays = || arrays_of(bytes, &metadata, field);
        let vector = match field.dtype() {
            dtype if dtype.is_nested() && !matches!(dtype, ArrowDataType::Dictionary(..)) => None,
            ArrowDataType::Int8 => Some(widened::<i8>(&arrays()?, f64::from)),
            ArrowDataType::Int16 => Some(widened::<i16>(&arrays()?, f64::from)),
            ArrowDataType::UInt8 => Some(widened::<u8>(&arrays()?, f64::from)),
            ArrowDataType::UInt16 => Some(widened::<u16>(&arrays()?, f64::from)),
            ArrowDataType::Decimal(_, scale) => Some(widened::<i128>(&arrays()?, |value| {
                value as f64 / 10f64.powi(*scale as i32)
            })),
            _ if metadata.num_rows == 0 => Some(Vector::numbers([])),
            _ => to_vector(&Series::try_from((field, arrays()?))?.into_column())?,
        };
        match vector {
            Some(vector) => columns.push((field.name.as_str(), vector)),
            None => notes.push(format!(
                "left out {}, which holds neither numbers, text, true/false nor dates",
                name_as_typed(&field.name)
            )),
        }
    }
    Table::with_height(metadata.num_rows, columns)
}

fn arrays_of(
    bytes: &Buffer<u8>,
    metadata: &FileMetadata,
    field: &Field,
) -> Result<Vec<Box<dyn Array>>> {
    let mut arrays = Vec::new();
    for chunk in metadata
        .row_groups
        .iter()
        .filter_map(|group| group.columns_under_root_iter(&field.name)?.next())
    {
        let own = bytes
            .clone()
            .sliced(chunk.byte_range().start as usize..chunk.byte_range().end as usize);
        let pages = || PageReader::new(Cursor::new(own.clone()), chunk, Vec::new(), 1 << 30);
        // polars allocates for whatever count a page claims, and a failed allocation would end the session.
        let mut rows_left = metadata.num_rows;
        for page in pages() {
            if let CompressedPage::Data(page) = page.map_err(|_| damaged())? {
                rows_left = rows_left
                    .checked_sub(page.num_values())
                    .ok_or_else(damaged)?;
            }
        }
        if chunk.num_values() != (metadata.num_rows - rows_left) as i64 {
            return Err(damaged());
        }
        arrays.extend(
            column_iter_to_arrays(
                vec![BasicDecompressor::new(pages(), Vec::new())],
                vec![&chunk.descriptor().descriptor.primitive_type],
                field.clone(),
                None,
            )?
            .0,
        );
    }
    Ok(arrays)
}

fn widened<T: NativeType>(arrays: &[Box<dyn Array>], widen: impl Fn(T) -> f64) -> Vector {
    let values = arrays
        .iter()
        .filter_map(|array| array.as_any().downcast_ref::<PrimitiveArray<T>>())
        .flat_map(PrimitiveArray::iter);
    Vector::numbers(values.map(|value| value.map_or(f64::NAN, |value| widen(*value))))
}

fn to_vector(column: &Column) -> Result<Option<Vector>> {
    let numbers = |column: &Column, per_unit: f64| -> Result<Vec<f64>> {
        Ok(column
            .cast(&DataType::Float64)?
            .f64()?
            .iter()
            .map(|value| value.map_or(f64::NAN, |value| value / per_unit))
            .collect())
    };
    let text = || -> Result<Vector> {
        Ok(Vector::optional_texts(
            column.cast(&DataType::String)?.str()?.iter(),
        ))
    };
    Ok(Some(match column.dtype() {
        DataType::Boolean => Vector::new(Kind::Bool, numbers(column, 1.0)?),
        DataType::Date => Vector::new(Kind::Date, numbers(&column.to_physical_repr(), 1.0)?),
        DataType::Datetime(unit, _) => {
            let per_day = match unit {
                TimeUnit::Milliseconds => 864e5,
                TimeUnit::Microseconds => 864e8,
                TimeUnit::Nanoseconds => 864e11,
            };
            Vector::new(Kind::Date, numbers(&column.to_physical_repr(), per_day)?)
        }
        dtype if dtype.is_primitive_numeric() || dtype.is_null() => {
            let values = numbers(column, 1.0)?;
            let loses_digits =
                dtype.is_integer() && values.iter().any(|value| value.abs() >= 2f64.powi(53));
            if loses_digits {
                text()?
            } else {
                Vector::numbers(values)
            }
        }
        dtype if dtype.is_nested() || dtype.is_binary() => return Ok(None),
        _ => return Ok(text().ok()),
    }))
}

pub fn write(table: &Table, out: &mut dyn Write) -> Result<()> {
    let mut columns = Vec::new();
    for (name, vector) in table.columns() {
        let present = || {
            vector
                .values()
                .iter()
                .map(|value| (!value.is_nan()).then_some(*value))
        };
        let numbers = || Column::new(name.into(), present().collect::<Vec<_>>());
        columns.push(match &vector.kind {
            Kind::Number => numbers(),
            Kind::Bool => numbers().cast(&DataType::Boolean)?,
            Kind::Date if present().flatten().all(|days| days.fract() == 0.0) => {
                numbers().cast(&DataType::Int32)?.cast(&DataType::Date)?
            }
            Kind::Date => {
                let moments = present()
                    .map(|days| Some(dates::to_moment(days?)?.and_utc().timestamp_millis()));
                Column::new(name.into(), moments.collect::<Vec<_>>())
                    .cast(&DataType::Datetime(TimeUnit::Milliseconds, None))?
            }
            Kind::Text(levels) => Column::new(
                name.into(),
                present()
                    .map(|code| code.map(|code| &levels[code as usize][..]))
                    .collect::<Vec<_>>(),
            ),
        });
    }
    ParquetWriter::new(out).finish(&mut DataFrame::new(table.height(), columns)?)?;
    Ok(())
}
