//! Vectors and tables as a model file holds them.

use super::{Numbers, all_differ, require};
use crate::error::Result;
use crate::table::{Kind, Table, Type, Vector};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredType {
    Number,
    Bool,
    Date,
    Text,
}

/// A narrower type, in a field of its own so that a reader that does not know it has the wider.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredSubtype {
    Whole,
    Category,
    DateTime,
}

#[derive(Serialize, Deserialize)]
pub struct StoredVector {
    r#type: StoredType,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    subtype: Option<StoredSubtype>,
    /// Only those that occur: the others are of rows that a file must not hold.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    levels: Vec<String>,
    values: Numbers,
    /// Whole numbers that `values` has rounded, as text because many tools would round them too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    digits: Vec<Option<String>>,
    scalar: bool,
}

impl StoredVector {
    pub fn of(vector: &Vector) -> Self {
        let (r#type, compact) = match vector.kind {
            Kind::Number => (StoredType::Number, vector.with_kind(Kind::Number)),
            Kind::Bool => (StoredType::Bool, vector.clone()),
            Kind::Date => (StoredType::Date, vector.clone()),
            Kind::Text(_) => (StoredType::Text, vector.to_categories()),
        };
        let subtype = match vector.column_type() {
            Type::Whole => Some(StoredSubtype::Whole),
            Type::Category => Some(StoredSubtype::Category),
            Type::DateTime => Some(StoredSubtype::DateTime),
            Type::Number | Type::Truth | Type::Text | Type::Date => None,
        };
        let mut digits = Vec::new();
        if vector.has_long_wholes() {
            digits.extend((0..vector.len()).map(|index| vector.label(index)));
        }
        Self {
            r#type,
            subtype,
            digits,
            levels: compact.levels().unwrap_or_default().to_vec(),
            values: Numbers::of(compact.values()),
            scalar: vector.is_scalar,
        }
    }

    pub fn restore(&self) -> Result<Vector> {
        let (kind, code_count) = match self.r#type {
            StoredType::Number => (Kind::Number, None),
            StoredType::Date => (Kind::Date, None),
            StoredType::Bool => (Kind::Bool, Some(2)),
            StoredType::Text => (Kind::Text(self.levels[..].into()), Some(self.levels.len())),
        };
        let values = self.values.to_vec();
        if let Some(count) = code_count {
            let is_code = |code: &f64| code.fract() == 0.0 && (0.0..count as f64).contains(code);
            let are_codes = values.iter().all(|code| code.is_nan() || is_code(code));
            require(are_codes, "a value is not the code of a level")?;
        }
        require(all_differ(&self.levels), "a level is listed twice")?;
        require(
            !self.scalar || values.len() == 1,
            "a single value is a list",
        )?;
        let vector = match (&self.subtype, kind) {
            (None, kind) => Vector::new(kind, values),
            (Some(StoredSubtype::Whole), Kind::Number) => self.restore_wholes(&values)?,
            (Some(StoredSubtype::Category), Kind::Text(levels)) => {
                Vector::categories(levels, values)
            }
            (Some(StoredSubtype::DateTime), Kind::Date) => Vector::date_times(values),
            _ => refuse!("a subtype does not go with its type"),
        };
        Ok(vector.scalar(self.scalar))
    }

    fn restore_wholes(&self, values: &[f64]) -> Result<Vector> {
        let mut wholes = Vec::with_capacity(values.len());
        for (index, &value) in values.iter().enumerate() {
            let whole = match self.digits.get(index) {
                Some(digits) => digits.as_ref().and_then(|digits| digits.parse().ok()),
                None => (!value.is_nan()).then_some(value as i64),
            };
            let agrees = whole.map_or(value.is_nan(), |whole| whole as f64 == value);
            require(agrees, "a value is not the whole number that it should be")?;
            wholes.push(whole);
        }
        Ok(Vector::wholes(wholes))
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredTable {
    name: String,
    columns: Vec<StoredColumn>,
}

#[derive(Serialize, Deserialize)]
struct StoredColumn {
    name: String,
    vector: StoredVector,
}

impl StoredTable {
    pub fn of(table: &Table) -> Self {
        let column = |(name, vector): (&str, Vector)| StoredColumn {
            name: name.to_owned(),
            vector: StoredVector::of(&vector),
        };
        Self {
            name: table.name.to_string(),
            columns: table.columns().map(column).collect(),
        }
    }

    pub fn restore(&self) -> Result<Table> {
        let mut columns = Vec::new();
        for column in &self.columns {
            columns.push((&column.name, column.vector.restore()?));
        }
        let height = columns.first().map_or(0, |(_, vector)| vector.len());
        let is_even = columns.iter().all(|(_, vector)| vector.len() == height);
        require(is_even, "a table's columns differ in length")?;
        Ok(Table::with_height(height, columns)?.named(&self.name))
    }
}
