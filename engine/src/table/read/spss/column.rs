//! One variable's values, as the crate's batches give them.

use crate::table::dates::SECONDS_PER_DAY;
use crate::table::read::labels::{Meaning, Variable};
use crate::table::text::Encoder;
use ambers::{MissingSpec, SpssMetadata, Value};
use arrow_array::cast::AsArray;
use arrow_array::types::{
    Date32Type, DurationMicrosecondType, Float64Type, TimestampMicrosecondType,
};
use arrow_array::{Array, ArrowPrimitiveType, PrimitiveArray};
use std::ops::RangeInclusive;

/// SPSS counts seconds from 14 October 1582.
const DAYS_BEFORE_1970: f64 = 141_428.0;

/// What the crate makes of a variable, by its format.
#[derive(Clone, Copy)]
enum Unit {
    Number,
    Text,
    Days,
    Microseconds,
    MicrosecondsSince1970,
}

impl Unit {
    fn of(array: &dyn Array) -> Self {
        match array.data_type().clone() {
            Float64Type::DATA_TYPE => Self::Number,
            Date32Type::DATA_TYPE => Self::Days,
            DurationMicrosecondType::DATA_TYPE => Self::Microseconds,
            TimestampMicrosecondType::DATA_TYPE => Self::MicrosecondsSince1970,
            _ => Self::Text,
        }
    }

    /// The crate converts the values but not the missing codes, so these go the same way.
    fn convert(self, stored: f64) -> f64 {
        match self {
            Self::Number | Self::Text => stored,
            Self::Days => (stored / SECONDS_PER_DAY - DAYS_BEFORE_1970).trunc(),
            Self::Microseconds => (stored * 1e6).trunc(),
            Self::MicrosecondsSince1970 => {
                ((stored - DAYS_BEFORE_1970 * SECONDS_PER_DAY) * 1e6).trunc()
            }
        }
    }
}

pub struct Column {
    unit: Unit,
    /// For strings, their numbers in order of appearance.
    pub values: Vec<f64>,
    strings: Encoder,
}

impl Column {
    pub fn like(array: &dyn Array) -> Self {
        Self {
            unit: Unit::of(array),
            values: Vec::new(),
            strings: Encoder::default(),
        }
    }

    pub fn append(&mut self, array: &dyn Array) {
        match self.unit {
            Unit::Number => self.extend::<Float64Type>(array.as_primitive(), |it| it),
            Unit::Days => self.extend::<Date32Type>(array.as_primitive(), f64::from),
            Unit::Microseconds => {
                self.extend::<DurationMicrosecondType>(array.as_primitive(), |it| it as f64);
            }
            Unit::MicrosecondsSince1970 => {
                self.extend::<TimestampMicrosecondType>(array.as_primitive(), |it| it as f64);
            }
            Unit::Text => {
                for text in array.as_string_view() {
                    let position = self.strings.encode(text.unwrap_or_default());
                    self.values.push(position as f64);
                }
            }
        }
    }

    fn extend<T: ArrowPrimitiveType>(
        &mut self,
        array: &PrimitiveArray<T>,
        to_number: impl Fn(T::Native) -> f64,
    ) {
        let numbers = array.iter().map(|it| it.map_or(f64::NAN, &to_number));
        self.values.extend(numbers);
    }

    pub fn into_variable(mut self, name: &str, metadata: &SpssMetadata) -> Variable {
        let missing = self.missing_ranges(name, metadata);
        let is_missing = |value: f64| missing.iter().any(|range| range.contains(&value));
        let mut declared_missing = 0;
        for value in self.values.iter_mut().filter(|value| is_missing(**value)) {
            *value = f64::NAN;
            declared_missing += 1;
        }
        let mut labels = self.labels(name, metadata);
        labels.retain(|(code, _)| !is_missing(*code));

        if matches!(self.unit, Unit::Microseconds | Unit::MicrosecondsSince1970) {
            // Seconds since 1582 are not exact to the microsecond.
            for value in &mut self.values {
                *value = (*value / 1e3).round() / (1e3 * SECONDS_PER_DAY);
            }
        }
        Variable {
            name: name.into(),
            meaning: match self.unit {
                Unit::Number => Meaning::Number,
                Unit::Text => Meaning::Text(self.strings.into_levels().to_vec()),
                Unit::Days => Meaning::Date,
                Unit::Microseconds => Meaning::Duration,
                Unit::MicrosecondsSince1970 => Meaning::DateTime,
            },
            values: self.values,
            labels,
            declared_missing,
        }
    }

    fn missing_ranges(&mut self, name: &str, metadata: &SpssMetadata) -> Vec<RangeInclusive<f64>> {
        let unit = self.unit;
        let mut ranges = Vec::new();
        let codes = metadata.variable_missing_values.get(name);
        for code in codes.into_iter().flatten() {
            ranges.push(match code {
                MissingSpec::Value(value) => unit.convert(*value)..=unit.convert(*value),
                // Some programs write LOWEST and HIGHEST as NaN.
                MissingSpec::Range { lo, hi } => {
                    unit.convert(lo.max(f64::MIN))..=unit.convert(hi.min(f64::MAX))
                }
                MissingSpec::StringValue(text) => {
                    let position = self.strings.encode(text) as f64;
                    position..=position
                }
            });
        }
        ranges
    }

    fn labels(&mut self, name: &str, metadata: &SpssMetadata) -> Vec<(f64, String)> {
        let mut labels = Vec::new();
        for (value, label) in metadata.value_labels(name).into_iter().flatten() {
            let code = match (value, self.unit) {
                (Value::Numeric(code), Unit::Number) => *code,
                (Value::String(text), Unit::Text) => self.strings.encode(text) as f64,
                _ => continue,
            };
            labels.push((code, label.clone()));
        }
        labels
    }
}
