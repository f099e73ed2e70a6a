//! Parquet, whose columns bring their own types.

use super::{Kind, Table, Vector, dates};
use crate::error::Result;
use crate::syntax::name_as_typed;
use polars::prelude::{Column, DataFrame, DataType, ParquetReader, ParquetWriter, SerReader, TimeUnit};
use std::io::{Cursor, Write};

pub fn read(bytes: &[u8], notes: &mut Vec<String>) -> Result<Table> {
    // polars panics on some damaged files, and on types that it was built without.
    let frame = std::panic::catch_unwind(|| {
        ParquetReader::new(Cursor::new(bytes.to_vec())).finish().map_err(crate::error::Error::from)
    });
    let frame = frame.unwrap_or_else(|_| Err(error!("it is damaged, or has a column of an unusual type"))).map_err(
        |cause| {
            cause
                .within("the Parquet file cannot be read")
                .hint("write it again with columns of numbers, text, true/false and dates")
        },
    )?;
    let mut columns = Vec::new();
    for column in frame.columns() {
        match to_vector(column)? {
            Some(vector) => columns.push((column.name().as_str(), vector)),
            None => notes.push(format!("left out {}, whose type is {}", name_as_typed(column.name()), column.dtype())),
        }
    }
    Table::with_height(frame.height(), columns)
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
    let text = || -> Result<Vector> { Ok(Vector::optional_texts(column.cast(&DataType::String)?.str()?.iter())) };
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
            let loses_digits = dtype.is_integer() && values.iter().any(|value| value.abs() >= 2f64.powi(53));
            if loses_digits { text()? } else { Vector::numbers(values) }
        }
        dtype if dtype.is_nested() || dtype.is_binary() => return Ok(None),
        _ => return Ok(text().ok()),
    }))
}

pub fn write(table: &Table, out: &mut dyn Write) -> Result<()> {
    let mut columns = Vec::new();
    for (name, vector) in table.columns() {
        let present = || vector.values().iter().map(|value| (!value.is_nan()).then_some(*value));
        let numbers = || Column::new(name.into(), present().collect::<Vec<_>>());
        columns.push(match &vector.kind {
            Kind::Number => numbers(),
            Kind::Bool => numbers().cast(&DataType::Boolean)?,
            Kind::Date if present().flatten().all(|days| days.fract() == 0.0) => {
                numbers().cast(&DataType::Int32)?.cast(&DataType::Date)?
            }
            Kind::Date => {
                let moments = present().map(|days| Some(dates::to_moment(days?)?.and_utc().timestamp_millis()));
                Column::new(name.into(), moments.collect::<Vec<_>>())
                    .cast(&DataType::Datetime(TimeUnit::Milliseconds, None))?
            }
            Kind::Text(levels) => Column::new(
                name.into(),
                present().map(|code| code.map(|code| &levels[code as usize][..])).collect::<Vec<_>>(),
            ),
        });
    }
    ParquetWriter::new(out).finish(&mut DataFrame::new(table.height(), columns)?)?;
    Ok(())
}
