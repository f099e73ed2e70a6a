//! What a statement can give.

use super::fit::Fit;
use crate::report::Report;
use crate::table::{Table, Vector};
use crate::words::{counted, listed};
use std::any::Any;
use std::sync::Arc;

#[derive(Clone)]
pub enum Value {
    Nothing,
    Vector(Vector),
    Table(Table),
    Record(Arc<[(String, Value)]>),
    Model(Arc<Fit>),
    Shown(Arc<Shown>),
}

/// A value with its own way of being shown.
pub struct Shown {
    pub value: Value,
    pub report: Report,
    /// What other commands need to go on from it: the components for `predict`, the matrix for `plot`.
    pub source: Option<Arc<dyn Any + Send + Sync>>,
}

impl Value {
    /// Whether one is a copy of the other, as against an equal value that was made apart.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Nothing, Self::Nothing) => true,
            (Self::Vector(a), Self::Vector(b)) => std::ptr::eq(a.values(), b.values()),
            (Self::Table(a), Self::Table(b)) => a.is(b),
            (Self::Record(a), Self::Record(b)) => Arc::ptr_eq(a, b),
            (Self::Model(a), Self::Model(b)) => Arc::ptr_eq(a, b),
            (Self::Shown(a), Self::Shown(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }

    pub fn record<S: Into<String>, V: Into<Value>>(
        fields: impl IntoIterator<Item = (S, V)>,
    ) -> Self {
        Self::Record(
            fields
                .into_iter()
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
        )
    }

    pub fn shown_as(self, report: Report) -> Self {
        Self::Shown(Arc::new(Shown {
            value: self,
            report,
            source: None,
        }))
    }

    pub fn shown_with_source(self, report: Report, source: Arc<dyn Any + Send + Sync>) -> Self {
        Self::Shown(Arc::new(Shown {
            value: self,
            report,
            source: Some(source),
        }))
    }

    /// The value without its way of being shown.
    pub fn plain(&self) -> &Value {
        match self {
            Self::Shown(shown) => shown.value.plain(),
            _ => self,
        }
    }

    pub fn source<T: Any>(&self) -> Option<&T> {
        match self {
            Self::Shown(shown) => shown.source.as_deref()?.downcast_ref(),
            _ => None,
        }
    }

    /// "a table of 3 rows", for messages.
    pub fn description(&self) -> String {
        match self.plain() {
            Self::Vector(vector) => vector.description(),
            Self::Table(table) => {
                let kind = if table.is_scanned() {
                    "scanned table"
                } else {
                    "table"
                };
                let columns = counted(table.width(), "column");
                match table.known_height() {
                    Some(height) => format!("a {kind} of {} and {columns}", counted(height, "row")),
                    None => format!("a {kind} of {columns}"),
                }
            }
            Self::Record(fields) => {
                format!(
                    "a record of {}",
                    listed(fields.iter().map(|(name, _)| name))
                )
            }
            Self::Model(fit) => {
                format!("the model {}", fit.procedure().call(&fit.formula().text))
            }
            _ if matches!(self, Self::Shown(_)) => "a figure or a page".into(),
            _ => "nothing".into(),
        }
    }
}

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        Self::Vector(Vector::number(value))
    }
}

impl From<Vector> for Value {
    fn from(vector: Vector) -> Self {
        Self::Vector(vector)
    }
}

impl From<Table> for Value {
    fn from(table: Table) -> Self {
        Self::Table(table)
    }
}

impl From<Fit> for Value {
    fn from(fit: Fit) -> Self {
        Self::Model(Arc::new(fit))
    }
}
