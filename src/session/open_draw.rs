//! A bootstrap draw whose expression is being worked out. What was made before it, a model, a table
//! or a list, is replaced by its counterpart in the draw when it is first read.

use crate::error::Result;
use crate::model::{Fit, Value, cached};
use crate::table::Table;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

/// A model, a table or a list that was there before the bootstrap began.
#[derive(Clone)]
pub struct Earlier {
    pub name: String,
    pub value: Value,
    /// For a model, the table that takes the place of its own.
    pub data: Option<Table>,
}

/// Gives the counterpart of an earlier value, or `None` to leave it as it is.
pub type Substitute = Box<dyn Fn(&Earlier) -> Result<Option<Value>> + Send + Sync>;

pub(super) struct OpenDraw {
    earlier: Arc<[Earlier]>,
    /// One for each of `earlier`, which is set once that has been read.
    counterparts: Vec<OnceLock<Option<Value>>>,
    substitute: Substitute,
    models: Mutex<ModelsSeen>,
}

#[derive(Clone, Default)]
pub struct ModelsSeen {
    /// Those that were read or fitted.
    pub all: Vec<Arc<Fit>>,
    /// How many coefficients were read whose meaning depends on which aliased column was left out.
    pub ambiguous_coefficients: usize,
}

impl Earlier {
    /// For a model, the table that it is to be fitted on.
    pub fn table_of(&self, model: &Fit) -> Result<Table> {
        match &self.data {
            Some(table) => Ok(table.clone()),
            None => Ok(model.sample()?.rows.table.clone()),
        }
    }
}

impl OpenDraw {
    pub fn new(earlier: Arc<[Earlier]>, substitute: Substitute) -> Self {
        Self {
            counterparts: vec![OnceLock::new(); earlier.len()],
            earlier,
            substitute,
            models: Mutex::default(),
        }
    }

    /// `None` for a value that stays as it is.
    pub fn counterpart(&self, value: &Value) -> Result<Option<Value>> {
        if let Value::Record(fields) = value.plain() {
            return self.counterpart_of_record(fields);
        }
        let Some(index) = self
            .earlier
            .iter()
            .position(|it| it.value.is(value.plain()))
        else {
            return Ok(None);
        };
        let make = || {
            let counterpart = (self.substitute)(&self.earlier[index])?;
            self.note_model(counterpart.as_ref().unwrap_or(value));
            Ok(counterpart)
        };
        cached(&self.counterparts[index], make).cloned()
    }

    fn counterpart_of_record(&self, fields: &[(String, Value)]) -> Result<Option<Value>> {
        let mut changed = None;
        for (index, (_, field)) in fields.iter().enumerate() {
            if let Some(counterpart) = self.counterpart(field)? {
                changed.get_or_insert_with(|| fields.to_vec())[index].1 = counterpart;
            }
        }
        Ok(changed.map(Value::record))
    }

    pub fn note_model(&self, value: &Value) {
        if let Value::Model(model) = value.plain() {
            self.models().all.push(model.clone());
        }
    }

    pub fn note_field(&self, owner: &Value, path: &str) {
        if let Value::Model(model) = owner.plain()
            && let Some(coefficients) = model.coefficients()
            && path.split('.').next() == Some("coef")
        {
            let marks = coefficients.depends_on_aliased();
            self.models().ambiguous_coefficients += marks.iter().filter(|is| **is).count();
        }
    }

    pub fn models(&self) -> MutexGuard<'_, ModelsSeen> {
        self.models.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn read(&self) -> Vec<Earlier> {
        let pairs = self.earlier.iter().zip(&self.counterparts);
        let read = pairs.filter(|(_, counterpart)| counterpart.get().is_some());
        read.map(|(earlier, _)| earlier.clone()).collect()
    }
}
