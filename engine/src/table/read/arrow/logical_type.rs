//! What a column's stored values stand for.

use polars::prelude::DataType;
use polars_arrow::datatypes::{ArrowDataType, ExtensionType, Field, TimeUnit};
use polars_arrow::temporal_conversions::MILLISECONDS_IN_DAY;

/// Parquet calls longer decimals by the same name.
const DIGITS_IN_128_BITS: usize = 38;

#[derive(Clone, Debug, PartialEq)]
pub enum LogicalType {
    Null,
    Truth,
    Whole,
    Number,
    Float16,
    /// Also a whole number that may not fit 64 bits, with a scale of 0.
    Decimal {
        scale: usize,
    },
    Text,
    /// Text, if every value turns out to be.
    Bytes,
    Uuid,
    Date {
        ticks_per_day: i64,
    },
    Timestamp {
        unit: TimeUnit,
        zone: Option<String>,
    },
    /// Or a time of day.
    Duration(TimeUnit),
    Category(Box<LogicalType>, LevelOrder),
}

#[derive(Clone, Debug, PartialEq)]
pub enum LevelOrder {
    /// That of the file's dictionaries.
    Dictionary,
    /// polars' `Categorical` is in alphabetical order, whatever its dictionary's is.
    Sorted,
    /// polars' `Enum`.
    Listed(Vec<String>),
}

impl LogicalType {
    /// `None` for what a table cannot hold.
    pub fn of(field: &Field) -> Option<Self> {
        let ArrowDataType::Dictionary(_, values, _) = field.dtype.to_storage() else {
            return Self::of_type(&field.dtype);
        };
        let values = Self::of_type(values)?;
        Some(Self::Category(values.into(), level_order(field)))
    }

    fn of_type(dtype: &ArrowDataType) -> Option<Self> {
        use ArrowDataType as Arrow;
        Some(match *dtype {
            Arrow::Null => Self::Null,
            Arrow::Boolean => Self::Truth,
            Arrow::Int8 | Arrow::Int16 | Arrow::Int32 | Arrow::Int64 => Self::Whole,
            Arrow::UInt8 | Arrow::UInt16 | Arrow::UInt32 => Self::Whole,
            Arrow::UInt64 | Arrow::Int128 => Self::Decimal { scale: 0 },
            Arrow::Float16 => Self::Float16,
            Arrow::Float32 | Arrow::Float64 => Self::Number,
            Arrow::Decimal32(_, scale) | Arrow::Decimal64(_, scale) => Self::Decimal { scale },
            Arrow::Decimal(precision, scale) if precision <= DIGITS_IN_128_BITS => {
                Self::Decimal { scale }
            }
            Arrow::Utf8 | Arrow::LargeUtf8 | Arrow::Utf8View => Self::Text,
            Arrow::Binary | Arrow::LargeBinary | Arrow::BinaryView => Self::Bytes,
            Arrow::FixedSizeBinary(_) => Self::Bytes,
            Arrow::Date32 => Self::Date { ticks_per_day: 1 },
            Arrow::Date64 => Self::Date {
                ticks_per_day: MILLISECONDS_IN_DAY,
            },
            Arrow::Timestamp(unit, ref zone) => Self::Timestamp {
                unit,
                zone: zone
                    .as_deref()
                    .filter(|zone| !zone.is_empty())
                    .map(|zone| zone.replace("+00:00", "UTC")),
            },
            Arrow::Time32(unit) | Arrow::Time64(unit) | Arrow::Duration(unit) => {
                Self::Duration(unit)
            }
            Arrow::Extension(ref extension) => return Self::of_extension(extension),
            _ => return None,
        })
    }

    fn of_extension(extension: &ExtensionType) -> Option<Self> {
        match extension.name.as_str() {
            "arrow.uuid" => Some(Self::Uuid),
            // Its counts of months or quarters would pass for plain numbers.
            "pandas.period" => None,
            _ => Self::of_type(&extension.inner),
        }
    }
}

fn level_order(field: &Field) -> LevelOrder {
    if field.is_enum()
        && let DataType::Enum(levels, _) = DataType::from_arrow_field(field)
    {
        let levels = levels.categories().values_iter();
        LevelOrder::Listed(levels.map(str::to_owned).collect())
    } else if field.is_categorical() {
        LevelOrder::Sorted
    } else {
        LevelOrder::Dictionary
    }
}
