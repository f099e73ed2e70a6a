//! Numbers as a model file holds them: one, a list, a matrix.

use crate::context::require_memory;
use crate::error::Result;
use crate::numeric::Matrix;
use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;

/// On its way to a file a number is held a few times as parsed JSON, and once as text.
pub const WORDS_PER_STORED_NUMBER: f64 = 40.0;

/// What JSON has no number for is written as text. So is -0, whose sign some tools drop.
#[derive(Clone, Copy)]
pub struct Number(pub f64);

const NUMBERS_IN_WORDS: [(&str, f64); 4] = [
    ("NaN", f64::NAN),
    ("Infinity", f64::INFINITY),
    ("-Infinity", f64::NEG_INFINITY),
    ("-0", -0.0),
];

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let value = if self.0.is_nan() { f64::NAN } else { self.0 };
        let mut words = NUMBERS_IN_WORDS.iter();
        match words.find(|(_, known)| known.to_bits() == value.to_bits()) {
            Some((word, _)) => serializer.serialize_str(word),
            None => serializer.serialize_f64(value),
        }
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(NumberVisitor)
    }
}

struct NumberVisitor;

impl Visitor<'_> for NumberVisitor {
    type Value = Number;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a number")
    }

    fn visit_f64<E>(self, value: f64) -> std::result::Result<Number, E> {
        Ok(Number(value))
    }

    fn visit_i64<E>(self, value: i64) -> std::result::Result<Number, E> {
        Ok(Number(value as f64))
    }

    fn visit_u64<E>(self, value: u64) -> std::result::Result<Number, E> {
        Ok(Number(value as f64))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> std::result::Result<Number, E> {
        match NUMBERS_IN_WORDS.iter().find(|(word, _)| *word == text) {
            Some(&(_, value)) => Ok(Number(value)),
            None => Err(E::invalid_value(de::Unexpected::Str(text), &self)),
        }
    }
}

impl Number {
    /// Its value, which must be finite and above zero.
    pub fn positive(self, what: &str) -> Result<f64> {
        if !(self.0.is_finite() && self.0 > 0.0) {
            refuse!("{what} is not a positive number");
        }
        Ok(self.0)
    }

    /// Its value, which must be finite and zero or more.
    pub fn not_negative(self, what: &str) -> Result<f64> {
        if !(self.0.is_finite() && self.0 >= 0.0) {
            refuse!("{what} is not a number of zero or more");
        }
        Ok(self.0)
    }

    /// Its value, which must be from 0 to 1.
    pub fn share(self, what: &str) -> Result<f64> {
        if !(0.0..=1.0).contains(&self.0) {
            refuse!("{what} is not between 0 and 1");
        }
        Ok(self.0)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct Numbers(Vec<Number>);

impl Numbers {
    pub fn of(values: &[f64]) -> Self {
        Self(values.iter().copied().map(Number).collect())
    }

    pub fn to_vec(&self) -> Vec<f64> {
        self.0.iter().map(|number| number.0).collect()
    }

    /// The values, which must be this many.
    pub fn exactly(&self, length: usize, what: &str) -> Result<Vec<f64>> {
        if self.0.len() != length {
            refuse!("{what} should have {length} numbers, not {}", self.0.len());
        }
        Ok(self.to_vec())
    }
}

/// A list of columns, so that no size is claimed that the file does not bear out.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct StoredMatrix(Vec<Numbers>);

impl StoredMatrix {
    pub fn of(matrix: &Matrix, what: &str) -> Result<Self> {
        let words = WORDS_PER_STORED_NUMBER * matrix.len() as f64;
        require_memory(words, &format!("saving {what}"))?;
        let columns = matrix.column_iter();
        Ok(Self(columns.map(|it| Numbers::of(it.as_slice())).collect()))
    }

    pub fn restore(&self, rows: usize, most_columns: usize, what: &str) -> Result<Matrix> {
        if self.0.len() > most_columns {
            refuse!("{what} has too many columns");
        }
        let mut values = Vec::new();
        for column in &self.0 {
            values.extend(column.exactly(rows, what)?);
        }
        Ok(Matrix::from_vec(rows, self.0.len(), values))
    }
}
