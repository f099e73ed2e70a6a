//! What the stored forms of a model's parts are made of; see `docs/model-files.md`.
//!
//! A stored form is a promise to later releases, so it is a type of its own and never the one in
//! memory. `of` makes it. `restore` goes back, and trusts nothing that it finds.

use crate::context::require_memory;
use crate::error::{Error, Result};
use crate::numeric::Matrix;
use crate::table::{Kind, Table, Type, Vector};
use serde::de::{self, DeserializeOwned, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};
use std::collections::BTreeSet;
use std::fmt;

/// On its way to a file a number is held a few times as parsed JSON, and once as text.
const WORDS_PER_STORED_NUMBER: f64 = 40.0;
/// serde quotes the value that it did not expect, which can be of any length.
const LONGEST_COMPLAINT: usize = 160;

/// `fault` says what is wrong if it does not hold.
pub fn require(holds: bool, fault: &str) -> Result<()> {
    if !holds {
        refuse!("{fault}");
    }
    Ok(())
}

/// A seed is stored as text, since many readers of JSON would round it.
pub fn seed_from(text: &str) -> Result<u64> {
    text.parse().map_err(|_| error!("a seed is no number"))
}

pub fn all_differ<T: Ord>(items: impl IntoIterator<Item = T>) -> bool {
    let mut seen = BTreeSet::new();
    items.into_iter().all(|item| seen.insert(item))
}

pub fn json_fault(error: serde_json::Error) -> Error {
    let complaint = error.to_string();
    let printable = complaint.chars().filter(|letter| !letter.is_control());
    Error::new(printable.take(LONGEST_COMPLAINT).collect::<String>())
}

/// What the person who saves a model should know about its file.
#[derive(Default)]
pub struct Remarks {
    /// The names of lists that followed the rows, whose values are left out.
    pub lists: BTreeSet<String>,
    /// The long constants of formulas, as typed, each with its length.
    pub long_constants: BTreeSet<(String, usize)>,
    /// The calls that learnt a long list from the rows, as `rank` does.
    pub learnt_lists: BTreeSet<String>,
    /// The options whose values are left out.
    pub unstored_options: BTreeSet<&'static str>,
    /// A sentence on the training rows that the file holds, if it holds any.
    pub rows: Option<String>,
}

/// An estimator, a search or a fitted function, which can be written to a model file.
pub trait Store {
    fn store(&self, remarks: &mut Remarks) -> Result<Tagged>;
}

/// An object whose other fields depend on its `kind`.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct Tagged(Value);

impl Tagged {
    /// For a kind that has no fields.
    pub fn bare(kind: &str) -> Result<Self> {
        Self::new(kind, Map::new())
    }

    pub fn new(kind: &str, fields: impl Serialize) -> Result<Self> {
        let Value::Object(fields) = serde_json::to_value(fields).map_err(json_fault)? else {
            refuse!("the stored form of {kind} is not an object");
        };
        if fields.contains_key("kind") {
            refuse!("the stored form of {kind} has a field called kind, which is its tag");
        }
        let mut object = Map::new();
        object.insert("kind".into(), kind.into());
        object.extend(fields);
        Ok(Self(object.into()))
    }

    pub fn kind(&self) -> &str {
        self.0["kind"].as_str().unwrap_or_default()
    }

    pub fn fields<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(&self.0).map_err(json_fault)
    }
}

/// A stored form inside a message to a worker, whose own format cannot hold one.
pub struct AsJson<T>(pub T);

impl<T: Serialize> Serialize for AsJson<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let text = serde_json::to_string(&self.0).map_err(serde::ser::Error::custom)?;
        text.serialize(serializer)
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for AsJson<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        serde_json::from_str(&text)
            .map(Self)
            .map_err(de::Error::custom)
    }
}

/// Sends a type to workers in its stored form.
macro_rules! packed_as_stored {
    ($type:ty, $stored:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(
                &self,
                to: S,
            ) -> std::result::Result<S::Ok, S::Error> {
                let stored = <$stored>::of(self, &mut $crate::stored::Remarks::default());
                $crate::stored::AsJson(stored).serialize(to)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(
                from: D,
            ) -> std::result::Result<Self, D::Error> {
                let stored = $crate::stored::AsJson::<$stored>::deserialize(from)?;
                stored.0.restore().map_err(serde::de::Error::custom)
            }
        }
    };
}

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

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_tagged_object_loses_neither_its_fields_nor_its_tag() {
        assert_eq!(Tagged::new("a", json!({"b": 1})).unwrap().kind(), "a");
        assert!(Tagged::new("a", json!([1])).is_err());
        assert!(Tagged::new("a", json!({"kind": "b"})).is_err());
    }
}
