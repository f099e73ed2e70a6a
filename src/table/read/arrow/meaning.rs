//! What a column's stored values stand for.

use polars::prelude::DataType;
use polars_arrow::datatypes::{ArrowDataType, ExtensionType, Field, IntervalUnit, TimeUnit};
use polars_arrow::temporal_conversions::MILLISECONDS_IN_DAY;

#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    Null,
    Truth,
    Whole,
    Number,
    /// A floating-point number of 16 bits.
    Half,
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
    /// pandas counts months, quarters and years from 1970.
    Period {
        months: i64,
    },
    Moment {
        unit: TimeUnit,
        zone: Option<String>,
    },
    /// Or a time of day.
    Duration(TimeUnit),
    /// Months, days and a time.
    Interval,
    Category(Box<Meaning>, LevelOrder),
}

#[derive(Clone, Debug, PartialEq)]
pub enum LevelOrder {
    /// That of the file's dictionaries.
    Dictionary { is_ranking: bool },
    /// polars' `Categorical` is in alphabetical order, whatever its dictionary's is.
    Sorted,
    /// polars' `Enum`.
    Listed(Vec<String>),
}

impl Meaning {
    /// `None` for what a table cannot hold.
    pub fn of(field: &Field) -> Option<Self> {
        let ArrowDataType::Dictionary(_, values, is_ranking) = field.dtype.to_storage() else {
            return Self::of_type(&field.dtype);
        };
        let values = Self::of_type(values)?;
        Some(Self::Category(
            values.into(),
            level_order(field, *is_ranking),
        ))
    }

    fn of_type(dtype: &ArrowDataType) -> Option<Self> {
        use ArrowDataType as Arrow;
        Some(match *dtype {
            Arrow::Null => Self::Null,
            Arrow::Boolean => Self::Truth,
            Arrow::Int8 | Arrow::Int16 | Arrow::Int32 | Arrow::Int64 => Self::Whole,
            Arrow::UInt8 | Arrow::UInt16 | Arrow::UInt32 => Self::Whole,
            Arrow::UInt64 | Arrow::Int128 => Self::Decimal { scale: 0 },
            Arrow::Float16 => Self::Half,
            Arrow::Float32 | Arrow::Float64 => Self::Number,
            Arrow::Decimal32(_, scale)
            | Arrow::Decimal64(_, scale)
            | Arrow::Decimal(_, scale)
            | Arrow::Decimal256(_, scale) => Self::Decimal { scale },
            Arrow::Utf8 | Arrow::LargeUtf8 | Arrow::Utf8View => Self::Text,
            Arrow::Binary | Arrow::LargeBinary | Arrow::BinaryView => Self::Bytes,
            Arrow::FixedSizeBinary(_) => Self::Bytes,
            Arrow::Date32 => Self::Date { ticks_per_day: 1 },
            Arrow::Date64 => Self::Date {
                ticks_per_day: MILLISECONDS_IN_DAY,
            },
            Arrow::Timestamp(unit, ref zone) => Self::Moment {
                unit,
                zone: zone
                    .as_deref()
                    .filter(|zone| !zone.is_empty())
                    .map(str::to_owned),
            },
            Arrow::Time32(unit) | Arrow::Time64(unit) | Arrow::Duration(unit) => {
                Self::Duration(unit)
            }
            Arrow::Interval(IntervalUnit::MonthDayNano | IntervalUnit::MonthDayMillis) => {
                Self::Interval
            }
            Arrow::Extension(ref extension) => return Self::of_extension(extension),
            _ => return None,
        })
    }

    fn of_extension(extension: &ExtensionType) -> Option<Self> {
        match extension.name.as_str() {
            "arrow.uuid" => Some(Self::Uuid),
            "pandas.period" => Self::of_period(extension.metadata.as_deref()?),
            _ => Self::of_type(&extension.inner),
        }
    }

    fn of_period(description: &str) -> Option<Self> {
        let description: serde_json::Value = serde_json::from_str(description).ok()?;
        match description["freq"].as_str()? {
            "D" => Some(Self::Date { ticks_per_day: 1 }),
            "M" => Some(Self::Period { months: 1 }),
            "Q-DEC" => Some(Self::Period { months: 3 }),
            "Y-DEC" | "A-DEC" => Some(Self::Period { months: 12 }),
            _ => None,
        }
    }
}

fn level_order(field: &Field, is_ranking: bool) -> LevelOrder {
    if field.is_enum()
        && let DataType::Enum(levels, _) = DataType::from_arrow_field(field)
    {
        let levels = levels.categories().values_iter();
        LevelOrder::Listed(levels.map(str::to_owned).collect())
    } else if field.is_categorical() {
        LevelOrder::Sorted
    } else {
        LevelOrder::Dictionary { is_ranking }
    }
}
