//! Vectors and tables on their way to another process of the same program. Unlike their stored
//! forms, these keep every level, and promise nothing to later releases.

use super::frame::Table;
use super::types::{Kind, Type};
use super::vector::Vector;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
enum Cells {
    Number(Vec<f64>),
    Whole(Vec<Option<i64>>),
    Truth(Vec<f64>),
    Text(Arc<[String]>, Vec<f64>),
    Category(Arc<[String]>, Vec<f64>),
    Date(Vec<f64>),
    DateTime(Vec<f64>),
}

impl Cells {
    fn of(vector: &Vector) -> Self {
        let values = vector.values().to_vec();
        let levels = || vector.levels().unwrap_or_default().into();
        match vector.column_type() {
            Type::Number => Self::Number(values),
            Type::Whole => Self::Whole((0..vector.len()).map(|at| vector.whole(at)).collect()),
            Type::Truth => Self::Truth(values),
            Type::Text => Self::Text(levels(), values),
            Type::Category => Self::Category(levels(), values),
            Type::Date => Self::Date(values),
            Type::DateTime => Self::DateTime(values),
        }
    }

    fn into_vector(self) -> Vector {
        match self {
            Self::Number(values) => Vector::new(Kind::Number, values),
            Self::Whole(values) => Vector::wholes(values),
            Self::Truth(values) => Vector::new(Kind::Bool, values),
            Self::Text(levels, codes) => Vector::new(Kind::Text(levels), codes),
            Self::Category(levels, codes) => Vector::categories(levels, codes),
            Self::Date(days) => Vector::new(Kind::Date, days),
            Self::DateTime(days) => Vector::date_times(days),
        }
    }
}

impl Serialize for Vector {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (Cells::of(self), self.is_scalar, self.is_model_output).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Vector {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (cells, is_scalar, is_model_output) = <(Cells, bool, bool)>::deserialize(deserializer)?;
        let vector = cells.into_vector().scalar(is_scalar);
        Ok(vector.model_output(is_model_output))
    }
}

impl Serialize for Table {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let columns: Vec<(&str, Vector)> = self.columns().collect();
        (&self.name, self.height(), columns).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Table {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (name, height, columns) =
            <(String, usize, Vec<(String, Vector)>)>::deserialize(deserializer)?;
        let table = Table::with_height(height, columns).map_err(D::Error::custom)?;
        Ok(table.named(&name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_type_comes_back_with_its_values_and_unused_levels() {
        let vectors = [
            Vector::numbers([f64::NAN, f64::INFINITY]),
            Vector::wholes([Some(i64::MAX), None]),
            Vector::bools([Some(true), None]),
            Vector::text("a"),
            Vector::categories(["low".into(), "high".into()].into(), vec![1.0]),
            Vector::new(Kind::Date, vec![3.0]),
            Vector::date_times(vec![3.0]),
        ];
        for vector in vectors {
            let bytes = postcard::to_stdvec(&vector).unwrap();
            let back: Vector = postcard::from_bytes(&bytes).unwrap();
            assert_eq!(format!("{back:?}"), format!("{vector:?}"));
        }
    }
}
