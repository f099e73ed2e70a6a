//! A column in polars' own type and as a numeric view, and the way from each to the other.

use super::dates::{MAX_DAYS, from_microseconds, to_microseconds};
use super::pieces::Pieces;
use super::types::{Kind, Type};
use super::vector::Vector;
use crate::error::Result;
use crate::numeric::columns::Picks;
use polars::prelude::{
    BooleanChunked, CategoricalPhysical, ChunkTake, Column, DataType, Float64Chunked,
    FrozenCategories, IdxCa, Int32Chunked, Int64Chunked, IntoColumn, NewChunkedArray, Series,
    StringChunked, TimeUnit,
};
use polars::prelude::{Categorical8Chunked, Categorical16Chunked, Categorical32Chunked};
use polars::prelude::{IntoSeries, UInt8Chunked, UInt16Chunked};
use polars_arrow::array::PrimitiveArray;
use polars_arrow::bitmap::Bitmap;
use polars_arrow::datatypes::ArrowDataType;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

/// It starts in one form, and makes another when that is first asked for, so a table that is only
/// fitted, or only joined, holds its values once. Copies share them all.
#[derive(Clone, Debug)]
pub struct SharedColumn {
    forms: Arc<Forms>,
    pub is_model_output: bool,
}

#[derive(Debug, Default)]
struct Forms {
    typed: OnceLock<Column>,
    view: OnceLock<Vector>,
    /// Of a column that was stacked, until they are joined into its view.
    pieces: Mutex<Option<Pieces>>,
}

impl Forms {
    fn pieces(&self) -> MutexGuard<'_, Option<Pieces>> {
        self.pieces.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl SharedColumn {
    pub fn of_vector(vector: Vector) -> Self {
        Self {
            is_model_output: vector.is_model_output,
            forms: Arc::new(Forms {
                view: vector.into(),
                ..Forms::default()
            }),
        }
    }

    pub fn of_polars(column: Column) -> Result<Self> {
        // Numbers go by their view, so that both forms have one buffer and NaN is null. So do
        // times, so that both forms are rounded alike.
        let is_stored_type = matches!(
            column.dtype(),
            DataType::Int64
                | DataType::Boolean
                | DataType::String
                | DataType::Enum(..)
                | DataType::Date
        );
        if !is_stored_type {
            return Ok(Self::of_vector(Vector::from_polars(&column)?));
        }
        Ok(Self {
            is_model_output: false,
            forms: Arc::new(Forms {
                typed: column.into(),
                ..Forms::default()
            }),
        })
    }

    /// One under another, unless their types take all the values to settle.
    pub fn stacked(columns: &[SharedColumn]) -> Option<Self> {
        let pieces_of = |column: &SharedColumn| {
            let pieces = column.forms.pieces().clone();
            pieces.unwrap_or_else(|| Pieces::of(column.view()))
        };
        let pieces = Pieces::stacked(columns.iter().map(pieces_of).collect())?;
        Some(Self {
            is_model_output: columns.iter().any(|column| column.is_model_output),
            forms: Arc::new(Forms {
                pieces: Some(pieces).into(),
                ..Forms::default()
            }),
        })
    }

    pub fn view(&self) -> Vector {
        let view = self.forms.view.get_or_init(|| {
            // An interrupt may end the joining, so they stay until the view is made.
            let pieces = self.forms.pieces().clone();
            if let Some(pieces) = pieces {
                return pieces.joined();
            }
            let typed = self.forms.typed.get().expect("a column has some form");
            Vector::from_polars(typed).expect("every stored type has a view")
        });
        *self.forms.pieces() = None;
        view.clone().model_output(self.is_model_output)
    }

    pub fn typed(&self, name: &str) -> Column {
        let typed = self.forms.typed.get_or_init(|| self.view().to_polars(name));
        typed.clone().with_name(name.into())
    }

    /// The address and the size in bytes of each block of memory that it holds.
    pub fn buffers(&self) -> Vec<(usize, usize)> {
        let mut buffers = self.forms.view.get().map_or(Vec::new(), Vector::buffers);
        buffers.extend(self.forms.pieces().iter().flat_map(Pieces::buffers));
        if let Some(typed) = self.forms.typed.get()
            && !typed.dtype().is_float()
        {
            let bytes = typed.as_materialized_series().estimated_size();
            buffers.push((Arc::as_ptr(&self.forms).addr(), bytes));
        }
        buffers
    }

    pub fn take(&self, rows: &[u32]) -> Self {
        Self::of_vector(self.view().pick(&Picks::List(rows)))
    }
}

impl Vector {
    /// Missing values are nulls. A column of numbers shares the vector's buffer.
    pub(super) fn to_polars(&self, name: &str) -> Column {
        let series = match self.column_type() {
            Type::Number => self.to_floats().into_series(),
            Type::Whole => {
                let wholes = (0..self.len()).map(|index| self.whole(index));
                wholes.collect::<Int64Chunked>().into_series()
            }
            Type::Truth => {
                let truths: BooleanChunked = self.cells(|value| value != 0.0).collect();
                truths.into_series()
            }
            Type::Text => self.to_strings().into_series(),
            Type::Category => self.to_enum(),
            Type::Date => {
                let days: Int32Chunked = self.in_calendar(|days| days as i32).collect();
                days.into_date().into_series()
            }
            Type::DateTime => {
                let days = self.values().iter().copied();
                let ticks: Int64Chunked = days.map(to_microseconds).collect();
                let moments = ticks.into_datetime(TimeUnit::Microseconds, None);
                moments.into_series()
            }
        };
        series.with_name(name.into()).into_column()
    }

    fn cells<T>(&self, convert: impl Fn(f64) -> T) -> impl Iterator<Item = Option<T>> {
        let values = self.values().iter();
        values.map(move |&value| (!value.is_nan()).then(|| convert(value)))
    }

    /// Arithmetic can lead past any calendar, and such a date is missing.
    fn in_calendar<T>(&self, convert: impl Fn(f64) -> T) -> impl Iterator<Item = Option<T>> {
        let values = self.values().iter();
        values.map(move |&days| (days.abs() <= MAX_DAYS).then(|| convert(days)))
    }

    fn to_floats(&self) -> Float64Chunked {
        let is_present = self.values().iter().map(|value| !value.is_nan());
        let validity = (self.missing_count() > 0).then(|| is_present.collect::<Bitmap>());
        let array = PrimitiveArray::new(ArrowDataType::Float64, self.values.clone(), validity);
        Float64Chunked::with_chunk("".into(), array)
    }

    fn to_strings(&self) -> StringChunked {
        let levels = self.levels().unwrap_or_default();
        if levels.len() > self.len() {
            let texts = self.cells(|code| levels[code as usize].as_str());
            return StringChunked::from_iter_options("".into(), texts);
        }
        // Gathered, the rows of one level share its bytes.
        let texts = StringChunked::from_iter_values("".into(), levels.iter().map(String::as_str));
        let codes: IdxCa = self.cells(|code| code as u32).collect();
        texts.take(&codes).expect("codes are positions of levels")
    }

    /// polars knows an Enum by its levels and forgets it with its last column, so equal levels
    /// give one type and no others meet.
    fn to_enum(&self) -> Series {
        let levels = self.levels().unwrap_or_default().iter();
        let levels = FrozenCategories::new(levels.map(String::as_str)).expect("levels differ");
        let physical = levels.physical();
        let dtype = DataType::from_frozen_categories(levels);
        match physical {
            CategoricalPhysical::U8 => {
                let codes: UInt8Chunked = self.cells(|code| code as u8).collect();
                Categorical8Chunked::from_cats_and_dtype(codes, dtype).into_series()
            }
            CategoricalPhysical::U16 => {
                let codes: UInt16Chunked = self.cells(|code| code as u16).collect();
                Categorical16Chunked::from_cats_and_dtype(codes, dtype).into_series()
            }
            CategoricalPhysical::U32 => {
                let codes: IdxCa = self.cells(|code| code as u32).collect();
                Categorical32Chunked::from_cats_and_dtype(codes, dtype).into_series()
            }
        }
    }

    /// Narrower numbers are widened, and finer times are cut to the microsecond.
    pub(super) fn from_polars(column: &Column) -> Result<Self> {
        let series = column.as_materialized_series();
        Ok(match series.dtype() {
            DataType::Boolean => Self::bools(series.bool()?.iter()),
            DataType::String => Self::optional_texts(series.str()?.iter()),
            DataType::Enum(levels, _) => {
                let codes = match levels.physical() {
                    CategoricalPhysical::U8 => widened(series.cat8()?.physical().iter()),
                    CategoricalPhysical::U16 => widened(series.cat16()?.physical().iter()),
                    CategoricalPhysical::U32 => widened(series.cat32()?.physical().iter()),
                };
                let levels = levels.categories().values_iter().map(str::to_owned);
                Self::categories(levels.collect(), codes)
            }
            DataType::Date => Self::new(Kind::Date, widened(series.date()?.physical().iter())),
            DataType::Datetime(unit, _) => from_ticks(series.to_physical_repr().i64()?, *unit),
            dtype if dtype.is_integer() => {
                Self::wholes(series.strict_cast(&DataType::Int64)?.i64()?.iter())
            }
            dtype if dtype.is_float() || dtype.is_null() => {
                from_floats(series.cast(&DataType::Float64)?.f64()?)
            }
            dtype => refuse!("a table cannot hold values of type {dtype}"),
        })
    }
}

/// With NaN for null.
fn widened<T: Into<f64>>(cells: impl Iterator<Item = Option<T>>) -> Vec<f64> {
    cells.map(|cell| cell.map_or(f64::NAN, T::into)).collect()
}

fn from_floats(floats: &Float64Chunked) -> Vector {
    if floats.has_nulls() || floats.is_empty() {
        return Vector::new(Kind::Number, widened(floats.iter()));
    }
    let mut vector = Vector::numbers([]);
    vector.values = floats.rechunk().downcast_as_array().values().clone();
    vector
}

fn from_ticks(ticks: &Int64Chunked, unit: TimeUnit) -> Vector {
    let to_days = |ticks: i64| match unit {
        TimeUnit::Milliseconds => from_microseconds(ticks.saturating_mul(1000)),
        TimeUnit::Microseconds => from_microseconds(ticks),
        TimeUnit::Nanoseconds => from_microseconds(ticks.div_euclid(1000)),
    };
    let days = ticks.iter().map(|ticks| ticks.map_or(f64::NAN, to_days));
    Vector::date_times(days.collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::context::Context;
    use crate::pulse::interruptibly;

    #[test]
    fn a_stacked_column_survives_an_interrupt_while_it_is_joined() {
        let many = Vector::texts((0..40_000).map(|row| format!("row {row}")));
        let parts = [many, Vector::texts(["last"])].map(SharedColumn::of_vector);
        let column = SharedColumn::stacked(&parts).unwrap();
        let context = Context::default();
        context.interrupt();
        assert!(interruptibly(&context, || Ok(column.view())).is_err());
        assert_eq!(column.view().label(40_000).unwrap(), "last");
    }
}
