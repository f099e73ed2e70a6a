//! A group whose expression is being worked out.

use crate::model::{Fit, Value};
use crate::numeric::columns::Picks;
use crate::table::Table;
use std::sync::{Arc, Weak};

#[derive(Clone)]
pub(super) struct OpenGroup {
    pub table: Table,
    /// Its rows' positions in the whole table.
    pub rows: Vec<u32>,
    pub whole_height: usize,
    /// How many calls of the user's functions were open before it.
    pub call_depth: usize,
    /// The models fitted since it opened, which keep their own rows.
    pub fitted: Vec<Weak<Fit>>,
}

impl OpenGroup {
    pub fn has_fitted(&self, model: &Arc<Fit>) -> bool {
        let mut latest_first = self.fitted.iter().rev();
        latest_first.any(|own| own.as_ptr() == Arc::as_ptr(model))
    }

    pub fn narrowed(&self, value: Value) -> Value {
        match value.plain() {
            Value::Vector(list) if !list.is_scalar && list.len() == self.whole_height => {
                list.pick(&Picks::List(&self.rows)).into()
            }
            _ => value,
        }
    }
}
