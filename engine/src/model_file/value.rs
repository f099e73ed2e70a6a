//! The value of a field.

use super::report::StoredReport;
use crate::error::Result;
use crate::model::Value;
use crate::stored::{StoredTable, StoredVector};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredValue {
    Nothing,
    Vector(StoredVector),
    Table(StoredTable),
    Record(Vec<(String, StoredValue)>),
    Shown(Box<StoredValue>, StoredReport),
}

impl StoredValue {
    pub fn of(value: &Value) -> Result<Self> {
        Ok(match value {
            Value::Nothing => Self::Nothing,
            Value::Vector(vector) => Self::Vector(StoredVector::of(vector)),
            Value::Table(table) => Self::Table(StoredTable::of(table)),
            Value::Record(fields) => {
                let mut stored = Vec::new();
                for (name, value) in fields.iter() {
                    stored.push((name.clone(), Self::of(value)?));
                }
                Self::Record(stored)
            }
            Value::Shown(shown) => Self::Shown(
                Box::new(Self::of(&shown.value)?),
                StoredReport::of(&shown.report)?,
            ),
            Value::Model(_) => refuse!("a model file cannot hold a second model"),
        })
    }

    pub fn restore(self) -> Result<Value> {
        Ok(match self {
            Self::Nothing => Value::Nothing,
            Self::Vector(vector) => vector.restore()?.into(),
            Self::Table(table) => table.restore()?.into(),
            Self::Record(stored) => {
                let mut fields = Vec::new();
                for (name, value) in stored {
                    fields.push((name, value.restore()?));
                }
                Value::record(fields)
            }
            Self::Shown(value, report) => value.restore()?.shown_as(report.restore()?),
        })
    }
}
