//! What a model's details showed when it was saved, and the details that show it again.

use super::report::StoredReport;
use super::value::StoredValue;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Details, Fields, Fit, PenaltyGeometry, Value, rows_are_needed};
use crate::report::Report;
use crate::stored::require;
use serde::{Deserialize, Serialize};

/// Several times what any model has. Listing them takes the square of their number.
const MOST_FIELDS: usize = 200;

#[derive(Serialize, Deserialize)]
pub struct StoredDetails {
    title: String,
    description: StoredReport,
    notes: Vec<String>,
    fields: Vec<(String, StoredField)>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredField {
    Value(StoredValue),
    PerRow,
    /// Reading it was an error.
    Refused {
        message: String,
        hint: Option<String>,
    },
}

struct LoadedDetails {
    title: String,
    description: Report,
    notes: Vec<String>,
    fields: Vec<(String, LoadedField)>,
}

enum LoadedField {
    Whole(Result<Value>),
    PerRow,
}

impl StoredField {
    fn of(name: &str, fields: &Fields) -> Result<Self> {
        if fields.is_per_row(name) {
            return Ok(Self::PerRow);
        }
        match fields.get(name) {
            Ok(value) => StoredValue::of(&value.unwrap_or(Value::Nothing)).map(Self::Value),
            Err(error) if error.kind == ErrorKind::Failure => Ok(Self::Refused {
                message: error.message,
                hint: error.hint,
            }),
            Err(error) => Err(error),
        }
    }

    fn restore(self) -> Result<LoadedField> {
        Ok(match self {
            Self::Value(value) => LoadedField::Whole(Ok(value.restore()?)),
            Self::PerRow => LoadedField::PerRow,
            Self::Refused { message, hint } => LoadedField::Whole(Err(Error {
                hint,
                ..Error::new(message)
            })),
        })
    }
}

impl StoredDetails {
    pub fn of(fit: &Fit, context: &Context) -> Result<Self> {
        let mut own_fields = Fields::new(Err(rows_are_needed()));
        fit.details.add_fields(fit, &mut own_fields, context);
        let mut fields = Vec::new();
        for name in own_fields.all_names() {
            fields.push((name.to_owned(), StoredField::of(name, &own_fields)?));
        }
        Ok(Self {
            title: fit.details.title(fit),
            description: StoredReport::of(&fit.details.describe(fit, context)?)?,
            notes: fit.details.notes(fit, context)?,
            fields,
        })
    }

    pub fn restore(self) -> Result<impl Details> {
        require(self.fields.len() <= MOST_FIELDS, "it has too many fields")?;
        let mut fields = Vec::new();
        for (name, field) in self.fields {
            fields.push((name, field.restore()?));
        }
        Ok(LoadedDetails {
            title: self.title,
            description: self.description.restore()?,
            notes: self.notes,
            fields,
        })
    }
}

impl Details for LoadedDetails {
    fn title(&self, _: &Fit) -> String {
        self.title.clone()
    }

    fn describe(&self, _: &Fit, _: &Context) -> Result<Report> {
        Ok(self.description.clone())
    }

    fn add_fields<'a>(&'a self, _: &'a Fit, fields: &mut Fields<'a>, _: &'a Context) {
        for (name, field) in &self.fields {
            match field {
                LoadedField::Whole(outcome) => fields.lazy(name, move || outcome.clone()),
                LoadedField::PerRow => fields.per_row(name, || Err(rows_are_needed())),
            }
        }
    }

    fn notes(&self, _: &Fit, _: &Context) -> Result<Vec<String>> {
        Ok(self.notes.clone())
    }

    fn penalty_geometry(&self, _: &Fit, _: &Context) -> Result<Option<PenaltyGeometry>> {
        Err(rows_are_needed())
    }
}
