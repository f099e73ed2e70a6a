//! What the stored forms of a model's parts are made of; see `docs/model-format.md`.
//!
//! A stored form is a promise to later releases, so it is a type of its own and never the one in
//! memory. `of` makes it. `restore` goes back, and trusts nothing that it finds.

mod numbers;
mod tables;

pub use numbers::{Number, Numbers, StoredMatrix, WORDS_PER_STORED_NUMBER};
pub use tables::{StoredTable, StoredVector};

use crate::error::{Error, Result};
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};
use std::collections::BTreeSet;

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
